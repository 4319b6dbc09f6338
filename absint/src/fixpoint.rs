//! Runs one thread on abstract states until nothing changes.
//!
//! A procedure is summarised for each state in which it is called, and a call in an equal state uses that summary (Sharir
//! and Pnueli, 1981). Past some number of summaries, the states of further calls are widened into one. A thread's
//! main loop starts from what the last run found there, which saves most of its iterations.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::rc::Rc;

use cverify_model::{LocationId, LocationKind, ProcedureId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::GaveUp;
use crate::guarantee::Start;
use crate::partition::Partition;
use crate::program::Program;
use crate::rely::Rely;
use crate::state::State;
use crate::step::{Machine, Next};
use crate::tuning::{CONTEXTS_PER_SUMMARY, JOINS_OF_CALLS, LARGEST_TABLE};
use crate::value::{Symbol, Value};
use crate::variant;

/// All that a call does from one state. It is inductive: see [`crate::check`].
pub struct Summary {
    pub entry: State,
    context: u64,
    /// The states at the loop heads, and wherever else some were joined.
    pub states: FxHashMap<LocationId, Partition>,
    pub exits: Partition,
}

/// A hash of the variant, and of the blocks that the registers point to.
fn context(entry: &State, program: &Program) -> u64 {
    let blocks =
        entry.registers.values.iter().flat_map(|(id, value)| value.symbols().iter().map(move |it| (id, it.base)));
    FxBuildHasher.hash_one((variant::of(&entry.store, program), Vec::from_iter(blocks)))
}

/// A table has few entries, so a pointer into one need not be widened.
fn widened_entry(old: &State, new: &State, rely: &Rely) -> State {
    let is_entry =
        |it: &Symbol| it.offset.read(false).high < LARGEST_TABLE && variant::is_table(it, &new.store, rely.program);
    old.combine(new, rely, &|own, theirs| match theirs.number.is_none() && theirs.symbols().iter().all(is_entry) {
        true => own.join(theirs),
        false => own.combine(theirs, &|own, theirs| own.widen(theirs, &[])),
    })
}

#[derive(Default)]
pub struct Summaries {
    /// For each procedure, those for exact states and those for widened ones.
    known: FxHashMap<ProcedureId, [Vec<Rc<Summary>>; 2]>,
    active: Vec<ProcedureId>,
    /// Those of the thread's first procedure, in this run and in the last.
    pub outermost: Vec<Rc<Summary>>,
    pub earlier: Vec<Rc<Summary>>,
}

impl Summaries {
    pub fn find(&self, procedure: ProcedureId, entry: &State, program: &Program) -> Option<&Rc<Summary>> {
        let [exact, widened] = self.known.get(&procedure)?;
        exact
            .iter()
            .find(|it| it.entry == *entry)
            .or_else(|| widened.iter().find(|it| entry.is_within(&it.entry, program)))
    }

    pub fn call(
        &mut self,
        machine: &mut Machine,
        procedure: ProcedureId,
        mut entry: State,
    ) -> Result<Rc<Summary>, GaveUp> {
        let (rely, program) = (machine.rely, machine.rely.program);
        if let Some(known) = self.find(procedure, &entry, program) {
            return Ok(known.clone());
        }
        if self.active.contains(&procedure) {
            return Err(GaveUp::Recursion(program.model.procedures[procedure].name.clone()));
        }
        let [exact, widened] = self.known.entry(procedure).or_default();
        let is_widened = exact.len() >= program.precision.summaries;
        let (own, room) = (context(&entry, program), program.precision.summaries);
        let is_alike = |it: &&Rc<Summary>| {
            (it.entry.view == entry.view || widened.len() >= room)
                && (it.context == own || widened.len() >= CONTEXTS_PER_SUMMARY * room)
                && it.entry.is_joinable(&entry)
        };
        if let Some(last) = widened.iter().rfind(is_alike) {
            entry = match widened.iter().filter(is_alike).count() > JOINS_OF_CALLS {
                true => widened_entry(&last.entry, &entry, rely),
                false => last.entry.combine(&entry, rely, &Value::join),
            };
        }
        self.active.push(procedure);
        let summary = Rc::new(self.summarise(machine, procedure, entry)?);
        self.active.pop();
        if self.active.is_empty() {
            self.outermost.push(summary.clone());
        }
        self.known.entry(procedure).or_default()[usize::from(is_widened)].push(summary.clone());
        Ok(summary)
    }

    fn summarise(&mut self, machine: &mut Machine, id: ProcedureId, entry: State) -> Result<Summary, GaveUp> {
        let (rely, program) = (machine.rely, machine.rely.program);
        let (procedure, flow) = (&program.model.procedures[id], program.flow(id, machine.budget)?);
        let mut summary = Summary {
            entry: entry.clone(),
            context: context(&entry, program),
            states: FxHashMap::default(),
            exits: Partition::default(),
        };
        // A loop starts again once all its body has been run, the inner ones first.
        let mut pending: BTreeMap<(usize, Reverse<usize>), Vec<State>> = [((1, Reverse(0)), vec![entry])].into();
        while let Some(((_, Reverse(position)), mut states)) = pending.pop_first() {
            let (location, is_head) = (flow.loops.order[position], flow.loops.end[position].is_some());
            if flow.is_join[location] || states.len() > 1 {
                let earlier = self.earlier.iter().filter(|_| is_head && self.active.len() == 1);
                for earlier in earlier.filter_map(|it| it.states.get(&location)) {
                    states = states.into_iter().map(|state| earlier.warmed(state, rely)).collect();
                }
                let partition = summary.states.entry(location).or_default();
                partition.begin_pass();
                let changed: BTreeSet<_> = states
                    .drain(..)
                    .filter_map(|state| {
                        partition.add(state, flow.progress.widenings.get(&location), rely, &flow.progress.at[location])
                    })
                    .collect();
                states.extend(changed.into_iter().map(|index| partition.get(index).clone()));
            }
            let mut arrive = |to: LocationId, state: State| {
                let target = flow.loops.position[to];
                let turn = flow.loops.end[target].filter(|_| target <= position).map_or(2 * target + 1, |end| 2 * end);
                pending.entry((turn, Reverse(target))).or_default().push(state);
            };
            for state in &states {
                if procedure.locations[location].kind == LocationKind::ThreadEnd {
                    machine.end_thread(state);
                }
                for &step in &flow.outgoing[location] {
                    let transition = &procedure.transitions[step];
                    for next in machine.step((id, step), flow, state)? {
                        match next {
                            Next::Stay(state) => arrive(transition.to, state),
                            Next::Return(state) => drop(summary.exits.add(state, None, rely, &Default::default())),
                            Next::Call(callee, entry, caller) => {
                                let called = self.call(machine, callee, entry)?;
                                let resumed = called
                                    .exits
                                    .states()
                                    .filter_map(|exit| machine.resume(transition, flow, &caller, exit));
                                resumed.for_each(|state| arrive(transition.to, state));
                            }
                        }
                    }
                }
            }
        }
        Ok(summary)
    }
}

impl<'a> Machine<'a> {
    /// A thread that ends leaves its atomic sections.
    pub fn end_thread(&mut self, state: &State) -> State {
        let mut ended = state.clone();
        if std::mem::take(&mut ended.section.depth) > 0 {
            self.end_step(&mut ended);
        }
        ended
    }

    /// The state in which the thread's first procedure starts.
    pub fn begin_thread(&mut self, procedure: ProcedureId, start: &'a Start) -> Result<Option<State>, GaveUp> {
        self.start = start;
        let mut state = self.first_state();
        Ok(self.enter(&mut state, procedure, &start.arguments)?.then_some(state))
    }
}
