//! Tells how a run ends: in a fault, a race, a deadlock or a state that stays.

use super::narrate::Narrator;
use super::observe::Violation;
use super::{Race, State};
use crate::{Action, DeadEnds, LocationKind, LockEvent, LockEventKind, OFFSET_BITS};

impl<'a> Narrator<'a> {
    fn line_of(&self, state: &State, thread: usize) -> String {
        self.interpreter.model.place(self.interpreter.user_span(state, thread))
    }

    /// Puts the threads in the order of telling, in which the one that moved last goes first, and tells their next steps.
    fn fail_all<T>(&mut self, state: &State, threads: &mut [T], number: fn(&T) -> usize) {
        threads.sort_by_key(|thread| self.last_mover() != Some(number(thread)));
        for thread in threads {
            self.about_to(state, number(thread), true);
        }
    }

    pub(super) fn violation(&mut self, state: &State, violation: Violation) {
        match violation {
            Violation::Race(race) => self.race(state, &race),
            Violation::Deadlock => self.deadlock(state),
            Violation::Fault(thread, fault) => {
                self.about_to(state, thread, true);
                self.trace.finding = Some(fault.message.clone());
                self.trace.fault_site = Some(self.interpreter.user_span(state, thread));
            }
            Violation::Leak(block) => {
                let (span, name) = (self.allocations.get(&block), self.ledger.names.block(block << OFFSET_BITS));
                let place = span.map(|&span| format!(", allocated at {},", self.interpreter.model.place(span)));
                self.trace.finding = Some(format!("the last pointer to {name}{} is lost", place.unwrap_or_default()));
            }
        }
    }

    fn race(&mut self, state: &State, race: &Race) {
        let mut sides = [race.first, race.second];
        self.fail_all(state, &mut sides, |&(thread, _)| thread);
        let [first, second] = sides.map(|(thread, access)| {
            let verb = if access.writes { "writes" } else { "reads" };
            format!("thread {thread} {verb} it at {}", self.line_of(state, thread))
        });
        let ((thread, access), names) = (race.first, &self.ledger.names);
        let cell = access.index.map(|index| self.interpreter.evaluate(state, thread, index, &[]).scalar());
        let is_declared = names.is_declared(access.variable) && !access.name.contains("[]");
        let name = if is_declared { access.name.clone() } else { names.cell_or_variable(access.variable, cell) };
        self.trace.raced = Some(access.variable);
        self.trace.finding = Some(format!("data race on {name}: {first} while {second}"));
    }

    fn deadlock(&mut self, state: &State) {
        let interpreter = self.interpreter;
        let waits = |&thread: &usize| {
            interpreter.location(state, thread).is_some_and(|at| at.kind == LocationKind::Waiting)
                && (interpreter.stutters(state) || !interpreter.is_ready(state, thread))
        };
        let mut waiting: Vec<usize> = (0..state.threads.len()).filter(waits).collect();
        if interpreter.model.dead_ends == DeadEnds::Stop {
            self.trace.finding = Some("no transition is enabled".into());
            return;
        }
        let accounts: Vec<String> = waiting.iter().map(|&thread| self.blocked(state, thread)).collect();
        self.trace.finding = Some(format!("deadlock: {}", accounts.join("; ")));
        self.fail_all(state, &mut waiting, |&thread| thread);
    }

    fn blocked(&mut self, state: &State, thread: usize) -> String {
        let own: Vec<&str> = self.locks.held.iter().filter(|it| it.thread == thread).map(|it| &*it.lock).collect();
        let holds = if own.is_empty() { String::new() } else { format!(" holds {} and", own.join(", ")) };
        let wanted = self.wanted_lock(state, thread).map(|(address, event)| {
            let holder = self.locks.holder(address).map(|holder| format!(", which thread {holder} holds,"));
            format!(" for {}{}", self.locks.name(address, event, &self.ledger.names), holder.unwrap_or_default())
        });
        format!("thread {thread}{holds} waits{} at {}", wanted.unwrap_or_default(), self.line_of(state, thread))
    }

    /// The lock that the thread would take in the atomic section that it waits to enter.
    fn wanted_lock(&self, state: &State, thread: usize) -> Option<(u128, &'a LockEvent)> {
        let frame = state.threads[thread].stack.last()?;
        let transitions = &self.interpreter.model.procedures[frame.procedure].transitions;
        let mut locations = indexmap::IndexSet::from([frame.location]);
        let mut next = 0;
        while let Some(&location) = locations.get_index(next) {
            next += 1;
            for step in self.interpreter.outgoing[frame.procedure][location].iter().map(|&id| &transitions[id]) {
                match (&step.lock, &step.action) {
                    (Some(event), _) if event.kind != LockEventKind::Release && !event.lock.has_inputs() => {
                        return Some((self.interpreter.evaluate(state, thread, event.lock, &[]).scalar(), event));
                    }
                    // A first step that begins no section is the whole of the wait.
                    (_, Action::None) if location == frame.location => {}
                    (_, Action::None | Action::AtomicBegin) => _ = locations.insert(step.to),
                    _ => {}
                }
            }
        }
        None
    }

    /// The loop of a lasso whose last state repeats itself.
    pub fn stutter(&mut self, state: &State) {
        self.trace.stops = true;
        if !self.interpreter.has_ended(state) {
            self.deadlock(state);
        } else {
            self.trace.finding = Some("the program ends, and its last state repeats for ever".into());
        }
    }
}
