//! Confirms the invariants, and reads off them which sites are left open.
//!
//! It shares the abstract steps with the analysis, and none of its iteration, widening or choice of what to join. From each
//! thread's start it follows every step once. The state at a loop head, at a call and at a return must be covered by one
//! that the invariants list, and all that the thread does by its guarantee. So the invariants are inductive, whatever found
//! them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cverify_model::text::Printer;
use cverify_model::{Awaited, Budget, Expr, Heap, Kind, Location, LocationId, LocationKind, ProcedureId, TransitionId};
use rustc_hash::FxHashSet;

use crate::deadlocks::{Stopped, Stops};
use crate::evaluate::Facts;
use crate::fixpoint::{Summaries, Summary};
use crate::guarantee::Guarantee;
use crate::protocol::may_meet;
use crate::races::Accesses;
use crate::state::State;
use crate::step::{Machine, Next};
use crate::threads::{Invariants, Thread, starts_of};
use crate::{GaveUp, Place};

/// What no run does, as the little that some may.
#[derive(Clone, Debug, Default)]
pub struct Sites {
    pub reached: BTreeSet<Place>,
    pub taken: BTreeSet<(ProcedureId, TransitionId)>,
    /// The faults that may happen, by their positions at their locations.
    pub faults: BTreeSet<(Place, usize)>,
    /// The accesses that may race, each with one that it may race with.
    pub races: BTreeMap<(Place, usize), (Place, usize)>,
    /// Where a thread may wait while no other can move; where threads may wait for each other.
    pub deadlocks: BTreeSet<Place>,
    pub wait_cycles: BTreeSet<Place>,
    /// Where a block may have been lost.
    pub leaks: BTreeSet<Place>,
    /// Whether all this is true under a weak memory model too: threads synchronise only by sequentially consistent
    /// accesses. For races it is true only if none is left.
    pub is_robust: bool,
    /// Whether no relaxed access can overlap another to its cell. Else a race may be left that no interleaving has.
    pub orders_accesses: bool,
}

struct Checker<'a, 'b> {
    machine: Machine<'a>,
    summaries: &'a Summaries,
    visited: FxHashSet<*const Summary>,
    sites: &'b mut Sites,
    accesses: &'b mut Accesses,
    stops: &'b mut Stops,
}

pub fn check(invariants: &Invariants, budget: &Budget) -> Result<Sites, GaveUp> {
    let Invariants { program, protocol, table, .. } = invariants;
    let (mut sites, mut accesses, mut stops) = (Sites::default(), Accesses::default(), Stops::default());
    let changes = protocol.borrow().changes;
    for index in 0..table.len() {
        let starts = starts_of(index, table, program, &protocol.borrow());
        let Some(first) = starts.first() else { continue };
        let Some(Thread { rely, summaries, .. }) =
            invariants.threads[index].as_ref().filter(|_| invariants.is_current(index))
        else {
            return Err(GaveUp::Rejected("a thread's invariants rest on other guarantees"));
        };
        let mut machine = Machine::new(rely, first, program.is_concurrent, budget);
        // Joins in another order could give more, so each effect is held against the guarantee on its own.
        machine.guarantee = Guarantee::clone(&table[index]);
        let (sites, accesses, stops) = (&mut sites, &mut accesses, &mut stops);
        let mut checker = Checker { machine, summaries, visited: FxHashSet::default(), sites, accesses, stops };
        let procedure = protocol.borrow().threads[index];
        for start in &starts {
            let Some(state) = checker.machine.begin_thread(procedure, start)? else { continue };
            let place = (procedure, program.model.procedures[procedure].entry);
            for exit in checker.call(procedure, &state)?.exits.states() {
                checker.end(place, exit);
            }
        }
        if !checker.machine.guarantee.is_within(&table[index], program) {
            return Err(GaveUp::Rejected("a thread does more than it guarantees"));
        }
    }
    let protocol = protocol.borrow();
    if protocol.changes != changes || protocol.threads.len() != table.len() {
        return Err(GaveUp::Rejected("a step breaks the protocol"));
    }
    accesses.compare(program, &protocol, &mut sites, budget)?;
    (sites.deadlocks, sites.wait_cycles) = stops.possible(program, &protocol, budget)?;
    if let Some(heap) = &program.model.heap {
        let starts_owned =
            program.initial_register(heap.blocks).meets(&crate::value::Value::exactly(Heap::OWNED as u64, 2));
        if starts_owned || heap.variables().any(|it| may_meet(protocol.written(it), protocol.written(it))) {
            sites.leaks.extend(sites.reached.first());
        }
    }
    Ok(sites)
}

impl<'a> Checker<'a, '_> {
    fn call(&mut self, id: ProcedureId, entry: &State) -> Result<&'a Summary, GaveUp> {
        let (rely, program) = (self.machine.rely, self.machine.rely.program);
        let summary = self.summaries.find(id, entry, program).ok_or(GaveUp::Rejected("no summary covers a call"))?;
        if !self.visited.insert(Rc::as_ptr(summary)) {
            return Ok(summary);
        }
        let (procedure, flow) = (&program.model.procedures[id], program.flow(id, self.machine.budget)?);
        let (mut pending, mut followed) = (vec![(procedure.entry, summary.entry.clone())], FxHashSet::default());
        while let Some((location, arrived)) = pending.pop() {
            let partition = summary.states.get(&location);
            let state = match partition.and_then(|partition| {
                Some((partition, partition.covering(&arrived, rely, &flow.progress.at[location])?))
            }) {
                Some((partition, index)) if followed.insert((location, index)) => partition.get(index),
                Some(_) => continue,
                None if flow.loops.end[flow.loops.position[location]].is_none() => &arrived,
                None => return Err(GaveUp::Rejected("no invariant covers a state at a loop head")),
            };
            self.observe((id, location), &procedure.locations[location], &flow.outgoing[location], state);
            for &step in &flow.outgoing[location] {
                let transition = &procedure.transitions[step];
                for next in self.machine.step((id, step), flow, state)? {
                    self.sites.taken.insert((id, step));
                    match next {
                        Next::Stay(state) => pending.push((transition.to, state)),
                        Next::Return(state) => {
                            summary
                                .exits
                                .covering(&state, rely, &Default::default())
                                .ok_or(GaveUp::Rejected("no exit covers a return"))?;
                        }
                        Next::Call(callee, entry, caller) => {
                            for exit in self.call(callee, &entry)?.exits.states() {
                                pending.extend(
                                    self.machine.resume(transition, flow, &caller, exit).map(|it| (transition.to, it)),
                                );
                            }
                        }
                    }
                }
            }
        }
        Ok(summary)
    }

    fn observe(&mut self, place: Place, location: &Location, outgoing: &[TransitionId], state: &State) {
        let machine = &self.machine;
        self.sites.reached.insert(place);
        for (index, fault) in location.faults.iter().enumerate() {
            if !self.sites.faults.contains(&(place, index))
                && !machine.enabled(state, fault.condition, Facts::new()).is_empty()
            {
                self.sites.faults.insert((place, index));
                tracing::debug!(
                    "{} at line {}: {}",
                    fault.message,
                    location.span.line,
                    self.reads(state, fault.condition)
                );
            }
        }
        if state.anchors.may_be_lost() && location.kind != LocationKind::ProgramEnd {
            self.sites.leaks.insert(place);
        }
        if machine.is_concurrent {
            self.accesses.note(machine, place, location, outgoing, state);
        }
        let transitions = &machine.rely.program.model.procedures[place.0].transitions;
        let required = outgoing.iter().map(|&step| &transitions[step]).filter(|step| !step.optional);
        match location.kind {
            LocationKind::Waiting | LocationKind::Idle => {
                for (blocked, facts) in
                    machine.enabled(state, !Expr::any(required.map(|step| step.guard)), Facts::new())
                {
                    let (thread, waits) = (machine.rely.thread, location.kind == LocationKind::Waiting);
                    let Some(Awaited { thread: awaited, .. }) = location.awaited else {
                        self.stops.add(Stopped::new(thread, &blocked, place, waits, None));
                        continue;
                    };
                    // Who holds the lock is part of what the thread knows.
                    for holder in machine.evaluator(&blocked, facts.clone()).value(awaited).parts() {
                        let mut evaluator = machine.evaluator(&blocked, facts.clone());
                        let known =
                            evaluator.refine(awaited, &holder).then(|| machine.commit(&blocked, evaluator.facts));
                        if let Some((state, _)) = known.flatten() {
                            self.stops.add(Stopped::new(thread, &state, place, waits, Some(holder)));
                        }
                    }
                }
            }
            LocationKind::ThreadEnd => self.end(place, state),
            _ => {}
        }
    }

    /// The condition, and the values that it reads.
    fn reads(&self, state: &State, condition: Expr) -> String {
        let printer = Printer::of_model(self.machine.rely.program.model);
        let (mut evaluator, mut seen) = (self.machine.evaluator(state, Facts::new()), FxHashSet::default());
        let mut text = printer.expression(condition);
        condition.visit(|part| {
            let is_new = seen.insert(part);
            if is_new && matches!(part.kind(), Kind::Var(_) | Kind::Select(..)) && !part.sort().is_array() {
                text += &format!("; {} is {:?}", printer.expression(part), evaluator.value(part));
            }
            is_new
        });
        text
    }

    fn end(&mut self, place: (ProcedureId, LocationId), state: &State) {
        let ended = self.machine.end_thread(state);
        if ended.anchors.may_be_lost() {
            self.sites.leaks.insert(place);
        }
        self.stops.add(Stopped::new(self.machine.rely.thread, &ended, place, false, None));
    }
}
