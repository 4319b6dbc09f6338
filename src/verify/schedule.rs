//! Shares the time among the goals, the easy ones first, so that a hard one keeps no verdict from the user.

use std::time::{Duration, Instant};

use cverify_model::Budget;

use super::absint::Background;
use super::agenda::Agenda;
use super::job::Shared;
use super::portfolio::Effort;
use super::{Engine, InternalError, share};
use crate::tuning::{
    FIRST_GRAPH_TURNS, FIRST_SEARCH_TURN, FIRST_TURN, GRAPH_TURNS, LARGE_DRIVER_TRANSITIONS, LAST_PASSES,
    LONGEST_SEARCH, LONGEST_SEARCH_TURN, TURN_GROWTH, WORK_TO_COLLECT,
};

pub fn work_through(agenda: &mut Agenda, budget: &Budget) -> Result<(), InternalError> {
    if let Some(net) = &agenda.shared.net {
        return super::nets::work_through(agenda, net, budget);
    }
    let is_searched = agenda.options.is_driver && agenda.options.engine == Engine::Auto;
    let has_quick_pass = !is_searched
        || agenda.options.compare.is_some()
        || agenda.model.transitions().count() <= LARGE_DRIVER_TRANSITIONS;
    let goes_first = !is_searched || agenda.options.compare.is_some();
    let mut schedule = Schedule { agenda, budget, has_quick_pass: goes_first };
    schedule.explore_graphs(if schedule.agenda.options.compare.is_none() { FIRST_GRAPH_TURNS } else { 0 })?;
    // It goes on from one goal's turn to the next.
    let is_beside =
        (is_searched || schedule.agenda.options.engine == Engine::Absint) && schedule.agenda.options.jobs != Some(1);
    let analysing = is_beside.then(|| Background::start(schedule.agenda.jobs(), budget)).transpose()?;
    if is_searched {
        schedule.search_driver(is_beside, share(budget, 2))?;
        if !goes_first && schedule.agenda.is_beyond_proof() {
            return schedule.finish_search(is_beside);
        }
    }
    // A quick look at what nobody has asked would wait for the analysis to end.
    let _analysing = analysing.filter(|_| schedule.needed(0).next().is_some());
    schedule.has_quick_pass = has_quick_pass;
    schedule.try_new_goals()?;
    schedule.explore_graphs(GRAPH_TURNS)?;
    if schedule.agenda.options.engine == Engine::Auto {
        let third = share(budget, 3);
        let open: Vec<usize> = schedule.needed(0).collect();
        for (done, &goal) in open.iter().enumerate() {
            schedule.agenda.advance_by_site(goal, &share(&third, (open.len() - done) as u32), budget)?;
        }
    }
    let mut turn = FIRST_TURN;
    while schedule.can_afford(turn) {
        schedule.pass(Effort::Full, |_| budget.until(Instant::now() + turn))?;
        turn *= TURN_GROWTH;
    }
    (0..LAST_PASSES).try_for_each(|_| schedule.pass(Effort::Full, |waiting| share(budget, waiting)))
}

struct Schedule<'a, 'b> {
    agenda: &'a mut Agenda<'b>,
    budget: &'a Budget,
    has_quick_pass: bool,
}

impl Schedule<'_, '_> {
    /// Among the other engines, the abstract interpreter and the search for faults would get little of the processor.
    fn search_driver(&mut self, is_resumable: bool, time: Budget) -> Result<(), InternalError> {
        let time = time.until(Instant::now() + LONGEST_SEARCH);
        // One search serves all goals, so a fault must not wait for the end of another goal's turn to be reported.
        let mut turn = if is_resumable { FIRST_SEARCH_TURN } else { LONGEST_SEARCH };
        while time.check().is_ok() {
            let started = Instant::now();
            self.pass(Effort::Search, |_| time.until(Instant::now() + turn))?;
            let Shared { search, analysis, .. } = self.agenda.shared;
            if started.elapsed() < turn || (search.has_ended() && analysis.has_tried()) {
                break;
            }
            turn = turn.max(LONGEST_SEARCH_TURN.min(turn * 2));
        }
        // The later goals learn what was found while the search was asked about an earlier one.
        for goal in 0..self.agenda.goal_count() {
            if self.agenda.is_of_interest(goal) {
                self.agenda.advance(goal, Effort::Search, &self.budget.with_work(WORK_TO_COLLECT), self.budget)?;
            }
        }
        Ok(())
    }

    /// Where nothing can be proved, the other engines hardly ever find a fault that the search has missed.
    fn finish_search(&mut self, is_resumable: bool) -> Result<(), InternalError> {
        match self.agenda.shared.search.has_ended() {
            true => Ok(()),
            false => self.search_driver(is_resumable, self.budget.clone()),
        }
    }

    /// One search answers all of these goals, so they need not share the time. A program that loops is left to its turns.
    fn explore_graphs(&mut self, turns: usize) -> Result<(), InternalError> {
        let (graphs, now) = (self.agenda.shared.graphs.clone(), Instant::now());
        let most = self
            .budget
            .deadline()
            .map_or(self.budget.clone(), |end| self.budget.until(end - end.duration_since(now) / 8));
        for _ in (0..turns).take_while(|_| most.check().is_ok() && !graphs.seems_endless()) {
            let Some(goal) = self.agenda.open_about_graphs() else { break };
            self.agenda.advance(goal, Effort::Quick(1), &most, self.budget)?;
        }
        self.try_new_goals()
    }

    fn try_new_goals(&mut self) -> Result<(), InternalError> {
        while let Some(goal) = self.agenda.untried().filter(|_| self.has_quick_pass) {
            let (effort, turn) = match self.agenda.options.compare {
                Some(work) => (Effort::Compare(work), share(self.budget, self.needed(goal).count() as u32 + 1)),
                None => (Effort::Quick(1), self.budget.clone()),
            };
            self.agenda.advance(goal, effort, &turn, self.budget)?;
        }
        Ok(())
    }

    fn needed(&self, first: usize) -> impl Iterator<Item = usize> {
        (first..self.agenda.goal_count()).filter(|&goal| self.agenda.is_needed(goal))
    }

    fn can_afford(&self, turn: Duration) -> bool {
        let count = self.needed(0).count() as u32;
        let is_ample = |end: Instant| Instant::now() + turn * TURN_GROWTH * count <= end;
        count > 1 && self.budget.check().is_ok() && self.budget.deadline().is_none_or(is_ample)
    }

    /// A turn for each goal that is needed. `turn` makes its budget from the number of goals that still wait for one.
    fn pass(&mut self, effort: Effort, turn: impl Fn(u32) -> Budget) -> Result<(), InternalError> {
        let mut next = 0;
        while let [goal, later @ ..] = &self.needed(next).collect::<Vec<_>>()[..] {
            self.agenda.advance(*goal, effort, &turn(1 + later.len() as u32), self.budget)?;
            self.try_new_goals()?;
            next = goal + 1;
        }
        Ok(())
    }
}
