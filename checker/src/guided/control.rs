//! Threads and calls: what a transition does to a [`Machine`].

use cverify_model::{Action, Location, ProcedureId, Scope, Transition, TransitionId};
use smallvec::SmallVec;

use super::inputs::mix;
use super::machine::{Frame, Machine, Scalar, Slot, Thread, apply};

impl<'a> Machine<'a> {
    fn frame(&mut self, procedure: ProcedureId, arguments: Vec<Slot>, context: u64) -> Frame {
        let (code, mut locals) = (&self.code.model.procedures[procedure], self.fresh(Scope::Local(procedure)));
        for (&parameter, value) in code.parameters.iter().zip(arguments) {
            locals[self.code.slots[parameter]] = value;
        }
        Frame { procedure, location: code.entry, call: None, context, locals }
    }

    pub fn start_thread(&mut self, procedure: ProcedureId, arguments: Vec<Slot>, origin: u64) {
        let is_taken = |identity: &u64| self.threads.iter().any(|thread| thread.identity == *identity);
        let identity =
            (0..).map(|count| mix(origin, count)).find(|identity| !is_taken(identity)).expect("threads are few");
        let (stack, own) = (vec![self.frame(procedure, arguments, 0)], self.fresh(Scope::Thread));
        self.threads.push(Thread { identity, own, stack, atomic: 0, has_children: false });
    }

    /// Where a thread is, unless it has ended. Expressions are then evaluated for its next step.
    pub fn visit(&mut self, thread: usize) -> Option<(&'a Location, &'a [TransitionId], &'a [Transition])> {
        let &Frame { procedure, location, .. } = self.threads[thread].stack.last()?;
        self.begin_step(thread, mix(procedure.index() as u64, location.index() as u64));
        let code = &self.code.model.procedures[procedure];
        Some((&code.locations[location], &self.code.outgoing[procedure][location], &code.transitions))
    }

    /// Moves the thread that was visited last. `context` is that of a call or thread that the step starts.
    pub fn execute(&mut self, procedure: ProcedureId, id: TransitionId, context: u64) {
        let (procedures, thread) = (&self.code.model.procedures, self.thread);
        let Transition { action, assignments, to, .. } = &procedures[procedure].transitions[id];
        let operands: Vec<_> = action.operands().iter().map(|&operand| self.whole(operand)).collect();
        let updates: SmallVec<[_; 8]> =
            assignments.iter().map(|&(variable, value)| self.update(value, Some(variable))).collect();
        for (&(variable, _), (base, cells)) in assignments.iter().zip(updates) {
            let slot = self.slot(variable);
            if let Some(base) = base {
                *slot = base;
            }
            apply(slot, cells);
        }
        let number = self.threads.len();
        let mover = &mut self.threads[thread];
        let frame = mover.stack.last_mut().expect("it is running");
        frame.location = *to;
        match action {
            Action::None => {}
            Action::AtomicBegin => mover.atomic += 1,
            Action::AtomicEnd => mover.atomic = mover.atomic.saturating_sub(1),
            Action::Call { procedure, .. } => {
                frame.call = Some(id);
                let callee = self.frame(*procedure, operands, context);
                self.threads[thread].stack.push(callee);
            }
            Action::Return { .. } => {
                mover.stack.pop();
                let call = mover.stack.last_mut().and_then(|caller| Some((caller.procedure, caller.call.take()?)));
                let action = call.map(|(caller, call)| &procedures[caller].transitions[call].action);
                if let Some(Action::Call { results, .. }) = action {
                    results.iter().zip(operands).for_each(|(&result, value)| *self.slot(result) = value);
                }
            }
            Action::Spawn { procedure, number: receiver, .. } => {
                mover.has_children = true;
                let origin = mix(mover.identity, context);
                if let Some(it) = *receiver {
                    *self.slot(it) = Slot::Scalar(Scalar::constant(number as u128));
                }
                self.start_thread(*procedure, operands, origin);
            }
        }
    }
}
