//! What the threads that work on a net have found out, and the questions that are still open.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cverify_checker::symbolic::NO_SHORT_RUN;
use cverify_model::{Budget, Expr, Fairness, Outcome, Query, Stop};
use cverify_petri::{Answer, Facts, Group, Net, Reduced, Sighting, Simplified, Wish, reduce};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::nets::Origin;

/// Those that work on all questions at once, and post their answers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Prover {
    StateSpace,
    ReducedStateSpace,
    Walks,
    Equation,
}

pub struct Known {
    pub net: Net,
    /// The work of one pass over it.
    pub size: u64,
    pub origin: Origin,
    pub fairness: Fairness,
    /// That of the whole run, for work whose result is kept.
    pub budget: Budget,
    board: Mutex<Board>,
}

pub struct Board {
    pub facts: Facts,
    pub open: Vec<Query>,
    /// The most tokens of each place, and whether the net is bounded, once that is known.
    pub bounds: Option<Arc<Vec<u64>>>,
    pub is_bounded: Option<bool>,
    /// To the goals of safety queries, with who found them.
    runs: FxHashMap<Expr, (Prover, Answer)>,
    cases: FxHashMap<Query, Case>,
}

#[derive(Default)]
pub struct Case {
    simplified: Option<Arc<Simplified>>,
    /// With the simplified query that it is for.
    reduced: Option<(Query, Arc<Reduced>)>,
    pub group: Option<Option<Arc<Group>>>,
    /// The searches so far, each of which has a seed of its own.
    pub searches: u64,
    posts: FxHashMap<Prover, Outcome>,
}

impl Board {
    pub fn case(&mut self, query: &Query) -> &mut Case {
        self.cases.entry(query.clone()).or_default()
    }

    /// Whether a run to the condition would answer an open query.
    pub fn is_goal(&self, condition: Expr) -> bool {
        self.open.iter().any(|query| matches!(*query, Query::Safety(goal) if self.facts.condition(goal) == condition))
    }
}

impl Known {
    pub fn new(net: Net, origin: Origin, fairness: Fairness, budget: &Budget) -> Known {
        let (open, bounds, is_bounded, runs, cases) = Default::default();
        let board = Board { facts: Facts::new(&net), open, bounds, is_bounded, runs, cases }.into();
        let arcs: usize = net.transitions.iter().map(|it| 1 + it.rule.tests.len() + it.rule.effects.len()).sum();
        Known { size: (net.places.len() + arcs / 4) as u64, net, origin, fairness, budget: budget.clone(), board }
    }

    pub fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_fair(&self, query: &Query) -> bool {
        !matches!(query, Query::Safety(_)) && !self.fairness.recurring.is_empty()
    }

    pub fn simplified(&self, query: &Query) -> Arc<Simplified> {
        let mut board = self.board();
        let (earlier, facts) = (board.case(query).simplified.clone(), &board.facts);
        let is_outdated = |it: &Arc<Simplified>| {
            it.wishes.keys().any(|wish| facts.reachable.contains_key(wish))
                || (it.asks_termination && facts.terminates.is_some())
        };
        let simplified = earlier.filter(|it| !is_outdated(it)).unwrap_or_else(|| {
            Arc::new(if self.is_fair(query) { Simplified::as_it_is(query) } else { facts.simplify(query) })
        });
        board.case(query).simplified.insert(simplified).clone()
    }

    /// The net for the simplified query, which must have no fairness.
    pub fn reduced(&self, query: &Query, simplified: &Query) -> Result<Arc<Reduced>, Stop> {
        if let Some((_, reduced)) = self.board().case(query).reduced.as_ref().filter(|it| it.0 == *simplified) {
            return Ok(reduced.clone());
        }
        let reduced = Arc::new(reduce(&self.net, simplified, &self.budget)?);
        self.board().case(query).reduced = Some((simplified.clone(), reduced.clone()));
        Ok(reduced)
    }

    /// The outcome on a reduced net, with a run of the whole one.
    pub fn lift(&self, reduced: &Reduced, outcome: Outcome) -> Outcome {
        let mut outcome = outcome.map_run(|run| reduced.expand(&self.net, run));
        outcome.statistics.push(("places after reduction", reduced.net.places.len() as u64));
        outcome.statistics.push(("transitions after reduction", reduced.net.transitions.len() as u64));
        outcome
    }

    /// The open queries on which the prover has not had its last word.
    pub fn open_for(&self, prover: Prover) -> Vec<Query> {
        let mut board = self.board();
        board.open.clone().into_iter().filter(|query| !board.case(query).posts.contains_key(&prover)).collect()
    }

    /// Those of all open queries, and whether one asks if every run ends.
    pub fn wishes(&self) -> (IndexMap<Expr, Wish>, bool) {
        let (open, mut all, mut asks_termination) = (self.board().open.clone(), IndexMap::<Expr, Wish>::new(), false);
        for simplified in open.iter().map(|query| self.simplified(query)).filter(|it| it.verdict.is_none()) {
            simplified
                .wishes
                .iter()
                .for_each(|(&condition, &wish)| all.entry(condition).or_insert(wish).is_part &= wish.is_part);
            asks_termination |= simplified.asks_termination;
        }
        (all, asks_termination)
    }

    pub fn record(&self, prover: Prover, sightings: impl IntoIterator<Item = (Expr, Sighting)>) {
        let mut board = self.board();
        for (condition, sighting) in sightings {
            board.facts.reachable.insert(condition, matches!(sighting, Sighting::Reached(_)));
            if let Sighting::Reached(Some(answer)) = sighting {
                board.runs.entry(condition).or_insert((prover, *answer));
            }
        }
    }

    pub fn post(&self, query: &Query, prover: Prover, outcome: Outcome) {
        self.board().case(query).posts.insert(prover, outcome);
    }

    /// `None` while the prover is still at work.
    pub fn answer(&self, query: &Query, prover: Prover) -> Option<Answer> {
        if let Some(holds) = (prover == Prover::Equation).then(|| self.simplified(query).verdict).flatten() {
            let explanation = (!holds && matches!(query, Query::Ltl(_))).then(|| NO_SHORT_RUN.into());
            return Some(Outcome { explanation, ..Outcome::exhaustive(holds, None) }.into());
        }
        let mut board = self.board();
        let goal = if let &Query::Safety(goal) = query { Some(board.facts.condition(goal)) } else { None };
        let run = goal.and_then(|goal| board.runs.get(&goal)).filter(|run| run.0 == prover).map(|run| run.1.clone());
        run.or_else(|| board.case(query).posts.get(&prover).cloned().map(Answer::from))
    }

    pub fn has_verdict(&self, query: &Query) -> bool {
        let provers = [Prover::StateSpace, Prover::ReducedStateSpace, Prover::Walks, Prover::Equation];
        provers.into_iter().any(|prover| self.answer(query, prover).is_some_and(|answer| answer.outcome.is_decided()))
    }
}
