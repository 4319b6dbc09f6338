//! What properties see in a state.

use std::collections::BTreeSet;

use super::{Interpreter, State};
use crate::{Access, Check, Fault, Heap, LocationKind, MarkId, Scope, Span, Value, VarId};

/// Two threads that are about to access the same bytes.
pub struct Race<'a> {
    pub first: (usize, &'a Access),
    pub second: (usize, &'a Access),
}

/// How a state violates a check.
pub(super) enum Violation<'a> {
    Race(Race<'a>),
    Deadlock,
    /// With its thread.
    Fault(usize, &'a Fault),
    /// With the block that is lost.
    Leak(u128),
}

impl<'a> Interpreter<'a> {
    /// Faults at the `known` places are passed over. A leak has no place, and counts only while none is known.
    pub(super) fn violation(&self, state: &State, check: Check, known: &BTreeSet<Span>) -> Option<Violation<'a>> {
        let is_new = |&(thread, _): &(usize, &Fault)| !known.contains(&self.user_span(state, thread));
        match (check, self.faults(state, check).find(is_new)) {
            (_, Some((thread, fault))) => Some(Violation::Fault(thread, fault)),
            (Check::Race, _) => self.race(state).map(Violation::Race),
            (Check::Deadlock, _) if self.is_deadlocked(state) || self.has_wait_cycle(state) => {
                Some(Violation::Deadlock)
            }
            (Check::Memory | Check::Leak, _) if known.is_empty() => self.lost_block(state).map(Violation::Leak),
            _ => None,
        }
    }

    pub fn thread_at(&self, state: &State, mark: MarkId) -> Option<usize> {
        (0..state.threads.len()).find(|&thread| self.location(state, thread).is_some_and(|at| at.marks.contains(&mark)))
    }

    fn kind(&self, state: &State, thread: usize) -> &'a LocationKind {
        self.location(state, thread).map_or(&LocationKind::ThreadEnd, |location| &location.kind)
    }

    /// The thread is not blocked or ended, whether or not another one is in an atomic section.
    pub fn is_ready(&self, state: &State, thread: usize) -> bool {
        match self.kind(state, thread) {
            LocationKind::Plain | LocationKind::Unsupported(_) => true,
            LocationKind::ThreadEnd | LocationKind::ProgramEnd => false,
            LocationKind::Waiting | LocationKind::Idle => self
                .transitions(state, thread)
                .any(|(_, step)| !step.optional && self.is_true(state, thread, step.guard, &[])),
        }
    }

    /// The thread is ready, and no other one keeps it from stepping.
    pub fn can_move(&self, state: &State, thread: usize) -> bool {
        self.is_ready(state, thread) && self.may_step(state, thread)
    }

    pub fn has_ended(&self, state: &State) -> bool {
        let rests = |thread| {
            matches!(self.kind(state, thread), LocationKind::ThreadEnd | LocationKind::Idle)
                && !self.is_ready(state, thread)
        };
        let mut threads = 0..state.threads.len();
        threads.clone().any(|thread| *self.kind(state, thread) == LocationKind::ProgramEnd) || threads.all(rests)
    }

    /// Ended or deadlocked.
    pub fn stutters(&self, state: &State) -> bool {
        !(0..state.threads.len()).any(|thread| self.can_move(state, thread))
    }

    pub fn is_deadlocked(&self, state: &State) -> bool {
        self.stutters(state) && !self.has_ended(state)
    }

    /// Whether threads wait in a cycle for each other's locks or ends.
    pub fn has_wait_cycle(&self, state: &State) -> bool {
        let awaited = |&thread: &usize| {
            let awaited = self.location(state, thread)?.awaited.filter(|_| !self.is_ready(state, thread))?;
            let other = self.evaluate(state, thread, awaited.thread, &[]).scalar() as usize;
            (other < state.threads.len()).then_some(other)
        };
        let count = state.threads.len();
        (0..count).any(|first| std::iter::successors(Some(first), awaited).nth(count).is_some())
    }

    /// A fault that violates the check, with its thread.
    pub fn fault(&self, state: &State, check: Check) -> Option<(usize, &'a Fault)> {
        self.faults(state, check).next()
    }

    fn faults<'s>(&'s self, state: &'s State, check: Check) -> impl Iterator<Item = (usize, &'a Fault)> + 's {
        (0..state.threads.len()).flat_map(move |thread| {
            let faults = self.location(state, thread).into_iter().flat_map(|location| &location.faults);
            let occurs = move |fault: &&Fault| {
                check.is_violated_by(fault.kind)
                    && self.is_true(state, thread, fault.condition, &[])
                    && self.may_step(state, thread)
            };
            faults.filter(occurs).map(move |fault| (thread, fault))
        })
    }

    pub fn race(&self, state: &State) -> Option<Race<'a>> {
        let mut earlier: Vec<(usize, &Access, Option<Value>)> = Vec::new();
        for thread in 0..state.threads.len() {
            let accesses = self.location(state, thread).into_iter().flat_map(|location| &location.accesses);
            for access in accesses.filter(|it| !it.intended && self.is_true(state, thread, it.condition, &[])) {
                let cell = access.index.map(|index| self.evaluate(state, thread, index, &[]));
                let is_atomic = |thread: usize, access: &Access| access.atomic || state.threads[thread].atomic > 0;
                let rival = earlier.iter().find(|(other, rival, rival_cell)| {
                    *other != thread
                        && rival.variable == access.variable
                        && (cell.is_none() || rival_cell.is_none() || cell == *rival_cell)
                        && (rival.writes || access.writes)
                        && !(is_atomic(*other, rival) && is_atomic(thread, access))
                });
                if let Some(&(other, rival, _)) = rival {
                    return Some(Race { first: (other, rival), second: (thread, access) });
                }
                earlier.push((thread, access, cell));
            }
        }
        None
    }

    /// A heap block to which the running program has no pointer left.
    pub fn lost_block(&self, state: &State) -> Option<u128> {
        let heap = self.model.heap.as_ref().filter(|_| !self.has_ended(state))?;
        let global = |variable| self.value(state, 0, variable);
        let roots = heap.roots.iter().flat_map(|&root| self.copies(state, root));
        Heap::lost_block(global(heap.blocks), roots, heap.regions.iter().map(|&region| global(region)))
    }

    /// The values of a variable in every thread and call that has one.
    fn copies<'s>(&self, state: &'s State, variable: VarId) -> Vec<&'s Value> {
        let slot = self.slots[variable];
        match self.model.variables[variable].scope {
            Scope::Global => vec![&state.globals[slot]],
            Scope::Thread => state.threads.iter().map(|thread| &thread.own[slot]).collect(),
            Scope::Local(owner) => {
                let frames = state.threads.iter().flat_map(|thread| &thread.stack);
                frames.filter(|frame| frame.procedure == owner).map(|frame| &frame.locals[slot]).collect()
            }
        }
    }
}
