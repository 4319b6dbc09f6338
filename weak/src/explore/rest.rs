//! What is checked where no thread moves any more: deadlocks and lost blocks. Memory then has the last write of each cell.

use cverify_model::{ArrayValue, Heap, LocationKind, Scope, Value, VarId};

use super::Violation;
use super::machine::Machine;
use super::program::Storage;
use super::state::Status;
use super::value::Val;
use crate::run::Ending;

impl Machine<'_> {
    pub fn check_at_rest(&mut self, has_leaks: bool) {
        let count = self.state.threads.len();
        // For each thread that is blocked: whether it keeps the program alive, and whom it waits for.
        let blocked: Vec<_> = (0..count).map(|thread| self.blocked_on(thread)).collect();
        let is_still = |thread: usize| blocked[thread].is_some() || self.state.threads[thread].status == Status::Ended;
        let awaited = |&thread: &usize| blocked.get(thread).copied().flatten()?.1;
        let has_cycle = (0..count).any(|first| std::iter::successors(Some(first), awaited).nth(count).is_some());
        if has_cycle || ((0..count).all(is_still) && blocked.iter().flatten().any(|it| it.0)) {
            self.report(Violation::Deadlock, Ending::Deadlock);
        }
        if has_leaks && self.model.heap.as_ref().is_some_and(|heap| self.has_lost_block(heap)) {
            self.report(Violation::Leak, Ending::Leak);
        }
    }

    fn blocked_on(&mut self, thread: usize) -> Option<(bool, Option<usize>)> {
        matches!(self.state.threads[thread].status, Status::Asleep(..)).then_some(())?;
        self.begin(thread);
        self.attempt.is_peeking = true;
        self.attempt.step += 1;
        let (location, place, transitions) = self.here();
        matches!(location.kind, LocationKind::Waiting | LocationKind::Idle).then_some(())?;
        for step in place.outgoing.iter().map(|&it| &transitions[it]).filter(|step| !step.optional) {
            match self.value(step.guard) {
                Val::Known(0) => {}
                Val::Known(_) => return None,
                Val::Open(_) => {
                    self.findings.has_open_wait = true;
                    return None;
                }
            }
        }
        let awaited = location.awaited.map(|it| self.value(it.thread));
        self.findings.has_open_wait |= matches!(awaited, Some(Val::Open(_))) || !self.attempt.decisions.is_empty();
        Some((
            location.kind == LocationKind::Waiting,
            if let Some(Val::Known(thread)) = awaited { Some(thread as usize) } else { None },
        ))
    }

    fn has_lost_block(&self, heap: &Heap) -> bool {
        let (state, history) = (&self.state, &self.state.history);
        // An unknown pointer may be null.
        let closed = |value: Val| match value {
            Val::Known(bits) => Value::Scalar(bits),
            Val::Open(expr) => expr.evaluate(&mut |leaf| Value::zero(leaf.sort())),
        };
        let global = |variable: VarId| {
            let mut whole = closed(Val::of(self.model.variables[variable].initial.unwrap_or(self.model.var(variable))));
            for (number, cell) in history.cells.iter().enumerate().filter(|(_, it)| it.variable == Some(variable)) {
                let last = closed(history.content(number, history.last_write(number))[0]);
                match &mut whole {
                    Value::Array(array) => ArrayValue::set(std::sync::Arc::make_mut(array), cell.index, last.scalar()),
                    scalar => *scalar = last,
                }
            }
            whole
        };
        let mut roots = Vec::new();
        for &root in &heap.roots {
            let living = state.threads.iter().filter(|thread| thread.status != Status::Ended);
            let frames = living.flat_map(|thread| {
                std::iter::successors(Some(state.frames[thread.frame]), |it| Some(state.frames[it.caller?.0]))
            });
            let value = |register: usize| closed(state.registers[register].0);
            match self.program.storage[root] {
                Storage::Local(slot) => {
                    roots.extend(
                        frames
                            .filter(|it| self.model.variables[root].scope == Scope::Local(it.procedure))
                            .map(|it| value(it.base + slot)),
                    );
                }
                Storage::Thread(slot) => roots.extend(state.threads.iter().map(|thread| value(thread.own + slot))),
                Storage::Counter(_) | Storage::Memory(..) => roots.push(global(root)),
            }
        }
        let regions: Vec<Value> = heap.regions.iter().map(|&region| global(region)).collect();
        Heap::lost_block(&global(heap.blocks), &roots, &regions).is_some()
    }
}
