//! The order of paths: depth-first probes of varying length and branch order, from the shallowest pending fork.
//!
//! Starting shallow is fair to every path; the probes find faults that lie hundreds of forks deep.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use cverify_model::interpreter::Interpreter;
use cverify_model::{Budget, Expr, LocationId, LocationKind, Model, Stop, TransitionId, Witness};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::candidates::Candidate;
use super::constraints::Sample;
use super::data::Scalar;
use super::history::History;
use super::live::LiveValues;
use super::machine::{Machine, State};
use super::matching::Matcher;
use super::oracle::{Feasibility, Oracle};
use super::{Answer, SearchGoal};
use crate::tuning::paths::{
    FORKS_PER_SHORTEST_PROBE, MANY_PENDING, MAX_CALL_DEPTH, MAX_CHOICES, MAX_STEPS, STEPS_PER_FORK,
};

enum End {
    Found(Witness),
    Stopped(Stop),
}

impl From<Stop> for End {
    fn from(stop: Stop) -> End {
        End::Stopped(stop)
    }
}

struct Search<'a> {
    machine: &'a Machine<'a>,
    goal: &'a SearchGoal<'a>,
    budget: &'a Budget,
    oracle: Oracle,
    matcher: Matcher,
    history: History,
    /// By the number of forks on the way, then by age.
    pending: BTreeMap<(u64, u64), (Rc<State>, Candidate)>,
    /// By procedure and location: whether paths can meet there.
    joins: Vec<Vec<bool>>,
    bad_states: FxHashMap<Vec<LocationId>, Expr>,
    rng: fastrand::Rng,
    /// Why some path was not followed to its end.
    gap: Option<String>,
    paths: u64,
    forks: u64,
    matches: u64,
    mismatches: u64,
}

pub fn run(model: &Model, goal: &SearchGoal, budget: &Budget) -> (Answer, u64) {
    let machine = Machine::new(model);
    let joins = model.procedures.iter().map(|procedure| {
        let mut entries = vec![0u32; procedure.locations.len()];
        entries[procedure.entry] = 1;
        procedure.transitions.iter().for_each(|step| entries[step.to] += 1);
        entries.into_iter().map(|count| count > 1 || model.processes.len() > 1).collect()
    });
    let mut search = Search {
        machine: &machine,
        goal,
        budget,
        oracle: Oracle::new(budget),
        matcher: Matcher::new(LiveValues::new(&machine, goal)),
        history: History::default(),
        pending: BTreeMap::new(),
        joins: joins.collect(),
        bad_states: FxHashMap::default(),
        rng: fastrand::Rng::with_seed(1),
        gap: None,
        paths: 0,
        forks: 0,
        matches: 0,
        mismatches: 0,
    };
    let answer = match search.explore() {
        Ok(()) => search.gap.take().map_or(Answer::Absent, Answer::Unknown),
        Err(End::Found(witness)) => Answer::Found(witness),
        Err(End::Stopped(stop)) => Answer::Unknown(stop.to_string()),
    };
    (answer, search.paths)
}

impl Search<'_> {
    fn explore(&mut self) -> Result<(), End> {
        let start = self.machine.start();
        (1..start.threads.len()).try_for_each(|thread| self.examine(&start, thread))?;
        self.probe(start, 0, 0)?;
        loop {
            let next =
                if self.pending.len() > MANY_PENDING { self.pending.pop_last() } else { self.pending.pop_first() };
            let Some(((depth, _), (state, mut candidate))) = next else { return Ok(()) };
            if self.history.len() > MAX_CHOICES || self.goal.most_forks.is_some_and(|most| self.forks > most) {
                self.gap = Some("the program has too many paths".into());
                return Ok(());
            }
            if self.settle(&state, &mut candidate, true)? {
                let (mut state, thread) = (Rc::unwrap_or_clone(state), candidate.thread);
                self.take(&mut state, candidate);
                self.probe(state, thread, depth)?;
            }
        }
    }

    /// Follows one path from a state that `mover` has just made, and leaves its alternatives pending.
    fn probe(&mut self, mut state: State, mut mover: usize, mut depth: u64) -> Result<(), End> {
        self.paths += 1;
        if self.paths.is_multiple_of(256) {
            self.budget.report(&format!("paths: {} followed, {} pending", self.paths, self.pending.len()));
        }
        let last_depth = depth + (FORKS_PER_SHORTEST_PROBE << self.paths.trailing_zeros());
        // Some probes keep to the same choice at each place, as it takes to stay in a loop.
        let order_seed = self.rng.bool().then(|| self.rng.u64(..));
        let (mut has_forked, first_step) = (true, state.position.steps);
        loop {
            self.examine(&state, mover)?;
            if self.is_at_end(&state) {
                return Ok(());
            }
            let steps = state.position.steps - first_step;
            let frame = &state.threads[mover];
            // Without forks only a cycle repeats a state; ever longer looks at ever longer intervals find one.
            let looks_for_cycle = steps > 512 && steps - (1 << steps.ilog2()) < steps / 128;
            if self.joins[frame.procedure][frame.location] && (std::mem::take(&mut has_forked) || looks_for_cycle) {
                self.look_for_leak(&state)?;
                if self.has_seen(&mut state)? {
                    return Ok(());
                }
            }
            if steps.is_multiple_of(256) {
                self.budget.spend(if steps == 0 { 4 } else { 64 })?;
            }
            let mut candidates = self.machine.candidates(&state);
            if self.goal.leaks && self.machine.may_stop(&state, &candidates) {
                self.look_for_leak(&state)?;
            }
            let is_due = steps % STEPS_PER_FORK == STEPS_PER_FORK - 1;
            if let [only] = &candidates[..]
                && only.guard.is_true()
                && !is_due
            {
                mover = only.thread;
                self.advance(&mut state, mover, only.transition);
                continue;
            }
            (depth, has_forked) = (depth + 1, true);
            self.order(&state, &mut candidates, order_seed);
            let Some(chosen) = self.fork(&state, candidates, depth, depth < last_depth)? else { return Ok(()) };
            mover = chosen.thread;
            self.take(&mut state, chosen);
        }
    }

    fn is_at_end(&mut self, state: &State) -> bool {
        let frame = &state.threads[0];
        let gap = match &self.machine.location(frame).kind {
            _ if self.machine.has_ended(state) => return true,
            LocationKind::Unsupported(what) => what.clone(),
            LocationKind::Waiting | LocationKind::Idle if self.goal.endless_runs => "the program may block".into(),
            _ if frame.depth > MAX_CALL_DEPTH => format!("calls nest more than {MAX_CALL_DEPTH} deep"),
            _ if state.position.steps > MAX_STEPS => format!("a run has more than {MAX_STEPS} steps"),
            _ => return false,
        };
        self.gap = Some(gap);
        true
    }

    fn has_seen(&mut self, state: &mut State) -> Result<bool, Stop> {
        // A match may close a cycle, which is no end. Where states seldom match, most comparisons are skipped.
        if self.goal.endless_runs || (self.mismatches > 2000 + 200 * self.matches && self.rng.u8(..16) > 0) {
            return Ok(false);
        }
        let is_seen = self.matcher.has_seen(self.machine, state, self.budget)?;
        *(if is_seen { &mut self.matches } else { &mut self.mismatches }) += 1;
        Ok(is_seen)
    }

    fn order(&mut self, state: &State, candidates: &mut [Candidate], order_seed: Option<u64>) {
        match order_seed.filter(|_| self.rng.u8(..64) > 0) {
            Some(order_seed) => candidates.sort_by_key(|candidate| {
                let place = (state.threads[candidate.thread].procedure, candidate.transition);
                fastrand::Rng::with_seed(FxBuildHasher.hash_one((order_seed, place))).u32(..)
            }),
            None => self.rng.shuffle(candidates),
        }
    }

    /// Leaves the candidates pending, but for a feasible one to go on with, if the probe `goes_on`.
    fn fork(
        &mut self,
        state: &State,
        candidates: SmallVec<[Candidate; 2]>,
        depth: u64,
        goes_on: bool,
    ) -> Result<Option<Candidate>, End> {
        self.budget.spend(2 * candidates.len() as u64)?;
        let (mut chosen, mut shared) = (None, None);
        for mut candidate in candidates {
            let is_wanted = goes_on && chosen.is_none();
            if !self.settle(state, &mut candidate, is_wanted)? {
                continue;
            }
            if is_wanted {
                chosen = Some(candidate);
            } else {
                self.forks += 1;
                let state = shared.get_or_insert_with(|| Rc::new(state.clone())).clone();
                self.pending.insert((depth, self.forks), (state, candidate));
            }
        }
        Ok(chosen)
    }

    /// Whether the candidate may be feasible. If `is_thorough`, it then has its sample.
    fn settle(&mut self, state: &State, candidate: &mut Candidate, is_thorough: bool) -> Result<bool, Stop> {
        if candidate.sample.is_none() {
            match self.oracle.ask(&state.constraints, candidate.guard, is_thorough)? {
                Feasibility::Feasible(sample) => candidate.sample = Some(sample),
                Feasibility::Undecided if !is_thorough => {}
                Feasibility::Undecided => return Ok(self.solver_gave_up()),
                Feasibility::Infeasible => return Ok(false),
            }
        }
        Ok(true)
    }

    fn solver_gave_up(&mut self) -> bool {
        self.gap = Some("the solver gave up on a path".into());
        false
    }

    fn take(&mut self, state: &mut State, candidate: Candidate) {
        state.constraints.sample = candidate.sample.expect("a candidate is settled before it is taken");
        self.history.record(&mut state.position, candidate.thread, candidate.transition);
        self.machine.step(state, candidate.thread, candidate.transition, Some(candidate.guard));
    }

    fn advance(&mut self, state: &mut State, thread: usize, transition: TransitionId) {
        if !self.machine.transition(&state.threads[thread], transition).inputs.is_empty() {
            self.history.record(&mut state.position, thread, transition);
        }
        self.machine.step(state, thread, transition, None);
    }

    /// Looks for a fault of the thread that has moved, and for a bad state.
    fn examine(&mut self, state: &State, mover: usize) -> Result<(), End> {
        let machine = self.machine;
        let view = machine.view(state, mover);
        for fault in self.goal.faults_at(machine.location(&state.threads[mover])) {
            self.rule_out(state, view.scalar(fault))?;
        }
        if let Some(bad_state) = self.goal.state {
            let control = state.threads.iter().map(|frame| frame.location).collect();
            let bad = *self.bad_states.entry(control).or_insert_with_key(|control| bad_state(control));
            self.rule_out(state, view.scalar(bad))?;
        }
        Ok(())
    }

    fn rule_out(&mut self, state: &State, bad: Scalar) -> Result<(), End> {
        match bad {
            Scalar::Known(0) => {}
            Scalar::Known(_) => self.found(state, &state.constraints.sample)?,
            Scalar::Open(bad) => match self.oracle.ask(&state.constraints, bad, true)? {
                Feasibility::Feasible(sample) => self.found(state, &sample)?,
                Feasibility::Undecided => _ = self.solver_gave_up(),
                Feasibility::Infeasible => {}
            },
        }
        Ok(())
    }

    /// A lost block stays lost, so it is enough to look where a path may end or be pruned.
    fn look_for_leak(&mut self, state: &State) -> Result<(), End> {
        let machine = self.machine;
        let Some(heap) = machine.model.heap.as_ref().filter(|_| self.goal.leaks) else { return Ok(()) };
        let runs = |frame| matches!(machine.location(frame).kind, LocationKind::Plain | LocationKind::Waiting);
        self.budget.spend(5 + heap.roots.len() as u64 / 4)?;
        if !state.threads.iter().any(runs) || !machine.may_have_lost_block(state, heap) {
            return Ok(());
        }
        self.gap = Some("whether a block is lost depends on pointers that are not fixed".into());
        let sample = &state.constraints.sample;
        let Some((witness, end)) = self.history.witness(machine.model, &machine.arbitrary, state.position, sample)
        else {
            return Ok(());
        };
        self.budget.spend(100 + 2 * state.position.steps)?;
        if Interpreter::new(machine.model).lost_block(&end).is_some() { Err(End::Found(witness)) } else { Ok(()) }
    }

    fn found(&mut self, state: &State, sample: &Sample) -> Result<(), End> {
        match self.history.witness(self.machine.model, &self.machine.arbitrary, state.position, sample) {
            Some((witness, _)) => return Err(End::Found(witness)),
            None => self.gap = Some("a path to a fault could not be run".into()),
        }
        Ok(())
    }
}
