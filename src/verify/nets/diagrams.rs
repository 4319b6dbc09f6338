//! The work with decision diagrams: one state space for all questions, and until that is built, one for each reduced net.

use cverify_checker::symbolic::{Halt, StateSpace};
use cverify_model::{Budget, Outcome, Query, Stop, System};

use super::known::{Known, Prover};
use super::lane::Turns;
use crate::nets::{Boundedness, state_space};
use crate::verify::Engine;

struct Diagrams<'a> {
    known: &'a Known,
    engine: Engine,
    space: StateSpace<'a>,
    boundedness: Boundedness,
    /// `None` while more work could build the state space.
    exploration: Option<Result<(), String>>,
}

pub fn serve(known: &Known, engine: Engine, turns: Turns) {
    if !known.origin.is_exact() {
        return turns.take(|_, _| false);
    }
    let system = System { fairness: known.fairness.clone(), ..known.net.to_system() };
    let (space, boundedness) = (state_space(&system), Boundedness::default());
    let mut diagrams = Diagrams { known, engine, space, boundedness, exploration: None };
    turns.take(|work, budget| diagrams.turn(work, budget));
}

impl Diagrams<'_> {
    fn turn(&mut self, work: u64, budget: &Budget) -> bool {
        let (known, builds) = (self.known, matches!(self.engine, Engine::Auto | Engine::Symbolic));
        if self.exploration.is_none() && builds {
            let sharing = known.board().open.len().min(16) as u64;
            self.exploration = match self.space.explore(&budget.with_work(work.saturating_mul(4 + sharing))) {
                Err(Halt::Budget(_)) => None,
                finished => Some(finished.map_err(|halt| halt.to_string())),
            };
            tracing::info!(exploration = ?self.exploration, work);
        }
        self.find_bounds(work, budget);
        let mut is_unfinished = known.board().is_bounded.is_none() || (builds && self.exploration.is_none());
        if let Some(exploration) = self.exploration.clone() {
            is_unfinished |=
                self.answer(
                    Prover::StateSpace,
                    work.saturating_mul(4),
                    budget,
                    |space, query, share| match &exploration {
                        Ok(()) => Ok(space.check(&known.simplified(query).query, share)),
                        Err(obstacle) => Ok(Outcome::unknown(obstacle)),
                    },
                );
        }
        let (is_forced, is_building) = (self.engine == Engine::ReducedSymbolic, self.exploration.is_none());
        if (builds || is_forced) && self.exploration != Some(Ok(())) {
            is_unfinished |= self.answer(Prover::ReducedStateSpace, work, budget, |_, query, share| {
                if known.is_fair(query) {
                    return Ok(Outcome::unknown("reduction does not keep fairness"));
                }
                share.spend(4 * known.size)?;
                let reduced = known.reduced(query, &known.simplified(query).query)?;
                if !is_forced && 4 * reduced.net.places.len() > 3 * known.net.places.len() {
                    // It may shrink further once more is known.
                    return if is_building { Err(Stop::Work) } else { Ok(Outcome::unknown("the net hardly shrinks")) };
                }
                Ok(known.lift(&reduced, state_space(&reduced.net.to_system()).check(&reduced.query, share)))
            });
        }
        is_unfinished
    }

    /// Gives each open query a turn. False if none is left.
    fn answer(
        &mut self,
        prover: Prover,
        work: u64,
        budget: &Budget,
        decide: impl Fn(&mut StateSpace, &Query, &Budget) -> Result<Outcome, Stop>,
    ) -> bool {
        for query in self.known.open_for(prover).iter().filter(|&query| self.known.board().open.contains(query)) {
            let share = budget.with_work(work);
            let outcome =
                decide(&mut self.space, query, &share).ok().filter(|it| it.is_decided() || share.check().is_ok());
            if let Some(outcome) = outcome {
                self.known.post(query, prover, outcome);
            }
        }
        !self.known.open_for(prover).is_empty()
    }

    fn find_bounds(&mut self, work: u64, budget: &Budget) {
        let net = &self.known.net;
        if self.known.board().is_bounded.is_some() {
            return;
        }
        let bounds = if self.exploration == Some(Ok(())) {
            self.space.bounds(budget).ok()
        } else {
            _ = self.boundedness.examine(net, &budget.with_work(work));
            let covered = self.boundedness.coverage.complete.as_ref().and_then(|it| it.0.iter().copied().collect());
            self.boundedness.bounds().map(Vec::from).or(covered)
        };
        let mut board = self.known.board();
        (board.is_bounded, board.bounds) = (bounds.as_ref().map(|_| true), bounds.map(Into::into));
        if let Some(pump) = &self.boundedness.coverage.pump {
            let place = &net.places[pump.place].name;
            self.exploration = Some(Err(format!("the net is unbounded: `{place}` can hold any number of tokens")));
            board.is_bounded = Some(false);
        }
    }
}
