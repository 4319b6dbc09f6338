//! Shares the time among a net's goals, in rounds that each give twice the counted work of the last.
//!
//! At first everything takes turns, so that a small net's results repeat exactly. Later the decision diagrams and the
//! state equation go on beside the searches.

use std::collections::BTreeSet;
use std::time::Duration;

use cverify_model::{Budget, Outcome};
use cverify_petri::Walker;

use super::known::Prover;
use super::{SharedNet, query_of};
use crate::tuning::{FIRST_NET_ROUND, NET_WORK_IN_TURNS, RANDOM_RUNS_WORK, TIME_PER_SHOWN_STEP};
use crate::verify::agenda::Agenda;
use crate::verify::portfolio::Effort;
use crate::verify::{Engine, InternalError, Options, share};

/// How long to wait for the other threads once no search is left.
const PAUSE: Duration = Duration::from_millis(2);

struct Rounds<'a, 'b> {
    agenda: &'a mut Agenda<'b>,
    net: &'a SharedNet,
    whole: &'a Budget,
    /// That, less the time to write out the runs that have been found.
    budget: Budget,
    walks: u64,
    /// The goals that have been told of a posted verdict.
    told: BTreeSet<usize>,
}

pub fn work_through(agenda: &mut Agenda, net: &SharedNet, budget: &Budget) -> Result<(), InternalError> {
    let done = Rounds { agenda, net, whole: budget, budget: budget.clone(), walks: 0, told: BTreeSet::new() }.run();
    [&net.diagrams, &net.equation].into_iter().for_each(super::Lane::stop);
    done
}

impl Rounds<'_, '_> {
    fn run(&mut self) -> Result<(), InternalError> {
        let Options { engine, compare, jobs, .. } = *self.agenda.options;
        if let Some(work) = compare {
            let (open, half) = (self.open(), share(&self.budget, 2));
            self.net.diagrams.advance(work.min(NET_WORK_IN_TURNS), true);
            self.learn(work.min(NET_WORK_IN_TURNS), true);
            for (done, &goal) in open.iter().enumerate() {
                self.agenda.advance(
                    goal,
                    Effort::Compare(work),
                    &share(&half, (open.len() - done) as u32),
                    self.whole,
                )?;
            }
        }
        let started = self.whole.spent();
        for work in crate::nets::rounds(self.whole) {
            let (open, before) = (self.open(), self.whole.spent());
            if open.is_empty() || self.budget.check().is_err() {
                break;
            }
            let whole = self.whole;
            let waits = || jobs == Some(1) || whole.spent() - started < NET_WORK_IN_TURNS;
            // The first round is left to those that give the shortest runs. Without an expansion, one step may take long.
            if work > FIRST_NET_ROUND
                || !self.net.is_expanded()
                || matches!(engine, Engine::Simulation | Engine::StateEquation)
            {
                self.learn(work, waits());
            }
            self.net.diagrams.advance(work, waits());
            for goal in open {
                self.collect()?;
                if self.agenda.is_needed(goal) {
                    self.agenda.advance(goal, Effort::Quick(work / FIRST_NET_ROUND), &self.budget, self.whole)?;
                }
            }
            if self.whole.spent() == before || work > 1 << 40 {
                std::thread::sleep(PAUSE);
            }
        }
        // Those that are still open say why.
        self.open()
            .into_iter()
            .try_for_each(|goal| self.agenda.advance(goal, Effort::Quick(1), &self.budget, self.whole))
    }

    /// Also tells the other threads.
    fn open(&self) -> Vec<usize> {
        let open = Vec::from_iter((0..self.agenda.goal_count()).filter(|&goal| self.agenda.is_needed(goal)));
        self.net.known.board().open = open.iter().map(|&goal| query_of(&self.agenda.job(goal).question)).collect();
        open
    }

    /// So that no verdict is lost to the end of the time while its goal waits for a turn.
    fn collect(&mut self) -> Result<(), InternalError> {
        let shown = TIME_PER_SHOWN_STEP * self.agenda.shown_steps() as u32;
        self.budget = self
            .whole
            .deadline()
            .and_then(|end| end.checked_sub(shown))
            .map_or(self.whole.clone(), |end| self.whole.until(end));
        for goal in self.open() {
            if !self.told.contains(&goal) && self.net.known.has_verdict(&query_of(&self.agenda.job(goal).question)) {
                self.told.insert(goal);
                self.agenda.advance(goal, Effort::Quick(1), &self.budget, self.whole)?;
            }
        }
        Ok(())
    }

    /// Random runs for all conditions that the open queries ask about, and then the state equation for the rest.
    fn learn(&mut self, work: u64, waits: bool) {
        let (known, engine) = (&self.net.known, self.agenda.options.engine);
        if !known.origin.growing.is_empty() {
            return;
        }
        let turn = self.budget.with_work(work.saturating_mul(2 + known.board().open.len() as u64 / 4));
        if matches!(engine, Engine::Auto | Engine::Explicit | Engine::Simulation) && turn.spend(2 * known.size).is_ok()
        {
            let conditions = Vec::from_iter(known.wishes().0.into_keys().map(|it| (it, known.board().is_goal(it))));
            if let Ok(mut walker) = Walker::new(&known.net, known.origin.rules(), &conditions) {
                let mut is_going = true;
                while is_going {
                    self.walks += 1;
                    is_going = !walker.is_done() && walker.walk(self.walks, &turn).is_ok();
                    known.record(Prover::Walks, walker.sightings.drain(..));
                }
            }
        }
        if engine != Engine::Auto && work > RANDOM_RUNS_WORK / 4 {
            let gives_up = |query| known.post(query, Prover::Walks, Outcome::unknown("no random run met a violation"));
            known.open_for(Prover::Walks).iter().for_each(gives_up);
        }
        if matches!(engine, Engine::Auto | Engine::StateEquation) {
            self.net.equation.advance(work, waits);
        }
    }
}
