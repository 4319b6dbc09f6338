//! Breadth-first search for a bad state.
//!
//! The table of states is also the queue. A state whose expansion reads an unset variable is split, there and then,
//! into one state for each value that matters. Only parents are kept; a counterexample's steps are found again.

mod parallel;

use std::collections::VecDeque;

use cverify_model::{Budget, Goal, NodeKind, Outcome, Query, Run, System, VarId};

use super::goal::BadStates;
use super::machine::{Machine, Settings, Successors};
use super::outcome::{GiveUp, statistics};
use super::recorder::Recorder;
use super::reduction::{Asleep, PartialOrder, SleepSets, Symmetry};
use super::table::Table;
use super::{Options, shorten};
use crate::tuning::explicit::{
    FEW_STATES_WHEN_SAMPLED, ITERATIONS, MAX_STATES_WHEN_SAMPLED, QUEUE_FOR_WORKERS, TRIAL_STATES,
};

pub fn check(system: &System, goal: Goal, options: &Options, budget: &Budget) -> Result<Outcome, GiveUp> {
    let mut search = Search::new(system, goal, options, budget)?;
    let mut outcome = match search.run() {
        Ok(Some(bad)) => Outcome::violated(shorten::shorten(system, goal, search.run_to(bad)?)),
        Ok(None) if search.is_sampled() => GiveUp::Sampled.into(),
        Ok(None) => Outcome::holds(),
        Err(why) => why.into(),
    };
    outcome.statistics = statistics(search.visited.states.len(), search.visited.steps);
    Ok(outcome)
}

struct Visited {
    states: Table,
    /// An initial state is its own.
    parents: Vec<u32>,
    /// The values given to unset variables of the state at hand.
    chosen: Vec<(VarId, u64)>,
    /// Those that were given to a parent, by its child.
    splits: Vec<(u32, (VarId, u64))>,
    /// For the states that are still to be expanded.
    asleep: VecDeque<Asleep>,
    /// No state has been reduced or split.
    is_full: bool,
    steps: u64,
}

impl Visited {
    fn new(machine: &Machine) -> Visited {
        let states = Table::new(machine.layout.words);
        let (parents, chosen, splits, asleep) = Default::default();
        Visited { states, parents, chosen, splits, asleep, is_full: true, steps: 0 }
    }

    /// The number of the first state that is still to be expanded.
    fn next(&self) -> u32 {
        self.states.len() - self.asleep.len() as u32
    }

    #[inline]
    fn add(&mut self, state: &[u64], parent: u32, asleep: impl FnOnce() -> Asleep) -> u32 {
        let (number, is_new) = self.states.insert(state);
        if is_new {
            self.parents.push(parent);
            self.splits.extend(self.chosen.iter().map(|&choice| (number, choice)));
            self.asleep.push_back(asleep());
        }
        number
    }
}

struct Search<'a> {
    machine: Machine<'a>,
    goal: Goal,
    options: Options,
    budget: &'a Budget,
    bad: BadStates<'a>,
    order: Option<PartialOrder>,
    /// Whether steps may be put off for ever: that hides no deadlock.
    may_ignore: bool,
    sleep: Option<SleepSets>,
    symmetry: Option<Symmetry>,
    initial: Vec<Vec<u64>>,
    visited: Visited,
    successors: Successors,
    is_copy: Vec<bool>,
}

impl<'a> Search<'a> {
    fn new(system: &'a System, goal: Goal, options: &Options, budget: &'a Budget) -> Result<Search<'a>, GiveUp> {
        let (query, reductions) = (Query::Safety(goal), options.reductions);
        let retires = !matches!(goal, Goal::Deadlock | Goal::Leak);
        let settings = Settings { merges: reductions.merge, retires, iterations: ITERATIONS, ..Settings::default() };
        let mut machine = Machine::new(system, Some(&query), &settings, budget)?;
        let symmetry = reductions.symmetry.then(|| Symmetry::new(&machine)).flatten();
        let mut nodes = system.processes.iter().flat_map(|process| &process.nodes);
        Ok(Search {
            bad: BadStates::new(&mut machine, goal),
            order: PartialOrder::new(&mut machine, &query, reductions),
            may_ignore: goal == Goal::Deadlock && !nodes.any(|node| node.kind == NodeKind::Error),
            sleep: (reductions.sleep && symmetry.is_none()).then(|| SleepSets::new(&machine)).flatten(),
            symmetry,
            visited: Visited::new(&machine),
            successors: Successors::new(&machine),
            is_copy: vec![false; system.processes.len()],
            initial: machine.initial_states(),
            machine,
            goal,
            options: options.clone(),
            budget,
        })
    }

    fn is_sampled(&self) -> bool {
        self.machine.has_sampled || self.machine.evaluator.has_guessed
    }

    /// The number of a bad state, if there is one.
    fn run(&mut self) -> Result<Option<u32>, GiveUp> {
        for state in self.initial.clone() {
            let number = self.visited.states.len();
            let sorted = self.sorted(state);
            self.visited.add(&sorted, number, || 0);
            if self.machine.processes().any(|process| self.machine.has_failed(&sorted, process)) {
                return Ok(Some(number));
            }
        }
        let mut state = vec![0; self.machine.layout.words];
        let mut may_share = self.can_share();
        loop {
            if may_share && self.order.is_none() && self.visited.asleep.len() >= QUEUE_FOR_WORKERS {
                may_share = self.expand_on_all_cores()?;
            }
            let number = self.visited.next();
            let Some(asleep) = self.visited.asleep.pop_front() else { break };
            let may_restart = self.sleep.is_some() && TRIAL_STATES.contains(&number);
            if may_restart && self.order.take_if(|order| order.is_fruitless()).is_some() {
                self.visited = Visited::new(&self.machine);
                return self.run();
            }
            if number.is_multiple_of(1 << 16) {
                self.budget.report(&format!("explicit: {} states", self.visited.states.len()));
            }
            state.copy_from_slice(self.visited.states.row(number));
            if let Some(bad) = self.expand_cases(&state, number, asleep)? {
                return Ok(Some(bad));
            }
        }
        Ok(None)
    }

    fn sorted(&mut self, mut state: Vec<u64>) -> Vec<u64> {
        self.symmetry.iter_mut().for_each(|symmetry| symmetry.sort(&mut self.machine, &mut state));
        state
    }

    /// Expands the state, or if that reads an unset variable, its case for each value of that.
    fn expand_cases(&mut self, state: &[u64], number: u32, asleep: Asleep) -> Result<Option<u32>, GiveUp> {
        self.machine.charge(self.budget)?;
        let most = if self.options.is_for_proofs { FEW_STATES_WHEN_SAMPLED } else { MAX_STATES_WHEN_SAMPLED };
        if self.is_sampled() && self.visited.states.len() > most {
            return Err(GiveUp::Sampled);
        }
        let bad = self.expand(state, number, asleep);
        let Some((variable, choice)) = self.machine.take_unset() else { return Ok(bad) };
        let choice = choice.clone();
        self.visited.is_full = false;
        self.machine.has_sampled |= !choice.is_exact;
        for value in choice.values {
            let mut case = state.to_vec();
            self.machine.choose(&mut case, variable, value);
            self.visited.chosen.push((variable, value));
            if let Some(bad) = self.expand_cases(&case, number, asleep)? {
                return Ok(Some(bad));
            }
            self.visited.chosen.pop();
        }
        Ok(None)
    }

    /// Stores the successors, unless an unset variable is read. Returns the number of a bad state.
    fn expand(&mut self, state: &[u64], number: u32, asleep: Asleep) -> Option<u32> {
        if self.bad.meets_goal(&mut self.machine, state) || self.machine.evaluator.unset.is_some() {
            return Some(number);
        }
        self.successors.clear();
        if self.order.as_mut().is_some_and(|order| order.reduce(&mut self.machine, state, &mut self.successors)) {
            self.visited.is_full = false;
            // A step to a state that is still to be expanded cannot close a cycle that ignores the other steps.
            match self.store(state, number, 0) {
                Err(bad) => return Some(bad),
                Ok(latest) if latest > number || self.may_ignore => return None,
                Ok(_) => self.successors.clear(),
            }
        }
        let asleep = if self.visited.is_full { asleep } else { 0 };
        self.add_all_successors(state, asleep);
        self.store(state, number, asleep).err()
    }

    fn add_all_successors(&mut self, state: &[u64], asleep: Asleep) {
        self.symmetry.iter_mut().for_each(|symmetry| symmetry.mark_copies(&self.machine, state, &mut self.is_copy));
        for process in self.machine.movers(state) {
            if !self.is_copy[process] && asleep.checked_shr(process.0).unwrap_or(0) & 1 == 0 {
                self.machine.add_successors(state, process, &mut self.successors);
            }
        }
    }

    /// Sorts the successors, and gives the position of one that has failed.
    fn sort_successors(&mut self) -> Option<usize> {
        let Search { machine, successors, .. } = self;
        let failed = (0..successors.len()).find(|&at| machine.has_failed(successors.state(at), successors.movers[at]));
        if let Some(symmetry) = &mut self.symmetry {
            (0..successors.len()).for_each(|at| symmetry.sort(machine, successors.state_mut(at)));
        }
        failed
    }

    /// The highest number of a successor; as an error, that of one which has failed.
    fn store(&mut self, state: &[u64], parent: u32, asleep: Asleep) -> Result<u32, u32> {
        if self.machine.evaluator.unset.is_some() {
            return Ok(u32::MAX);
        }
        if let Some(at) = self.sort_successors() {
            return Err(self.visited.add(self.successors.state(at), parent, || 0));
        }
        let Search { machine, successors, visited, .. } = self;
        visited.states.anticipate(successors.states());
        visited.steps += successors.len() as u64;
        let (sleep, mut latest) = (self.sleep.as_ref().filter(|_| visited.is_full), 0);
        for (next, asleep) in with_sleepers(machine, sleep, state, asleep, successors) {
            latest = latest.max(visited.add(next, parent, asleep));
        }
        Ok(latest)
    }

    fn run_to(&mut self, last: u32) -> Result<Run, GiveUp> {
        let parent = |&number: &u32| Some(self.visited.parents[number as usize]).filter(|&parent| parent != number);
        let mut path: Vec<u32> = std::iter::successors(Some(last), parent).collect();
        let first = path.pop().map(|first| self.visited.states.row(first).to_vec());
        let starts = self.initial.clone().into_iter().find(|state| Some(self.sorted(state.clone())) == first);
        let mut state = starts.expect("a path begins in an initial state");
        let mut recorder = Recorder::new(&self.machine, &state);
        self.successors = Successors::with_steps(&self.machine);
        for &next in path.iter().rev() {
            self.machine.charge(self.budget)?;
            let splits = &self.visited.splits[self.visited.splits.partition_point(|&(child, _)| child < next)..];
            let chosen = splits.iter().take_while(|&&(child, _)| child == next).map(|&(_, choice)| choice).collect();
            self.repeat_choices(&mut state, chosen, &mut recorder);
            let at = self.step_to(&state, next).expect("a state is a successor of its parent");
            self.successors.take_steps(at).into_iter().for_each(|step| recorder.step(step));
            state.copy_from_slice(self.successors.state(at));
        }
        let chosen = std::mem::take(&mut self.visited.chosen);
        if !self.machine.processes().any(|process| self.machine.has_failed(&state, process)) {
            self.repeat_choices(&mut state, chosen, &mut recorder);
        }
        Ok(recorder.run)
    }

    /// Makes in a state the choices that were made in its sorted form.
    fn repeat_choices(&mut self, state: &mut [u64], mut chosen: Vec<(VarId, u64)>, recorder: &mut Recorder) {
        if let Some(symmetry) = &mut self.symmetry {
            for (variable, _) in chosen.iter_mut() {
                *variable = symmetry.unsorted(&self.machine, state, *variable);
            }
        }
        for (variable, value) in chosen {
            self.machine.choose(state, variable, value);
            recorder.choose(variable, value);
        }
    }

    /// The position of a successor that sorts to the state of this number.
    fn step_to(&mut self, state: &[u64], next: u32) -> Option<usize> {
        self.machine.movers(state).map(Some).chain([None]).find_map(|process| {
            self.successors.clear();
            match process {
                Some(process) => self.machine.add_successors(state, process, &mut self.successors),
                None => self.order.as_mut()?.add_successors(&mut self.machine, state, &mut self.successors),
            }
            let count = if self.machine.evaluator.unset.take().is_some() { 0 } else { self.successors.len() };
            (0..count).find(|&at| self.sorted(self.successors.state(at).to_vec()) == self.visited.states.row(next))
        })
    }
}

/// Each successor, with a way to work out which processes sleep in it.
#[inline]
fn with_sleepers<'s>(
    machine: &'s Machine,
    sleep: Option<&'s SleepSets>,
    state: &'s [u64],
    asleep: Asleep,
    successors: &'s Successors,
) -> impl Iterator<Item = (&'s [u64], impl FnOnce() -> Asleep)> {
    let (sleep, mut covered, mut uncovered) = (sleep.filter(|_| machine.exclusive(state).is_none()), asleep, 0);
    successors.states().zip(&successors.movers).map(move |(next, &mover)| {
        // From inside an atomic section the others' steps are not taken.
        let sleep = sleep.filter(|_| {
            let is_inside = machine.place(next, mover).exclusive;
            *(if is_inside { &mut uncovered } else { &mut covered }) |= 1 << mover.0;
            !is_inside
        });
        let earlier = covered & !uncovered;
        (next, move || sleep.map_or(0, |sleep| sleep.after(machine, state, mover, earlier)))
    })
}
