//! The reference interpreter: what a model means, on concrete values.
//!
//! It is plain and slow on purpose and shares no search code with an engine, since it is the judge of their evidence.

mod ending;
mod inputs;
mod ledger;
mod locks;
mod names;
mod narrate;
mod observe;
mod reorder;
mod repeat;
mod replay;
mod walk;

pub use observe::Race;
pub use reorder::{Conclusion, Sight, Sighting, replay_reordered};
pub use replay::{Claim, Rejection, iterations_until_repetition, renumbered, replay, replay_keeping};
pub use walk::{Chooser, Walk, random_walk};

use crate::{
    Action, Expr, Kind, Location, LocationId, LocationKind, Model, Move, ProcedureId, Scope, Transition, TransitionId,
    Value, VarId,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    globals: Vec<Value>,
    pub threads: Vec<Thread>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thread {
    own: Vec<Value>,
    /// Empty once the thread has returned.
    pub stack: Vec<Frame>,
    /// How many atomic sections it is in.
    pub atomic: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub procedure: ProcedureId,
    pub location: LocationId,
    /// The call that this frame waits for.
    pub call: Option<TransitionId>,
    locals: Vec<Value>,
}

/// Why a move cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IllegalMove {
    #[error("the thread cannot be scheduled")]
    NotScheduled,
    #[error("the transition does not start where the thread is")]
    Elsewhere,
    #[error("the values do not fit the transition's inputs")]
    Inputs,
    #[error("the guard is false")]
    Guard,
}

pub struct Interpreter<'a> {
    pub model: &'a Model,
    /// Each variable's position among those of its scope.
    slots: Vec<usize>,
    globals: Vec<Value>,
    own: Vec<Value>,
    locals: Vec<Vec<Value>>,
    outgoing: Vec<Vec<Vec<TransitionId>>>,
}

impl<'a> Interpreter<'a> {
    /// The model must be valid.
    pub fn new(model: &'a Model) -> Interpreter<'a> {
        let (mut globals, mut own, mut locals) = (Vec::new(), Vec::new(), vec![Vec::new(); model.procedures.len()]);
        let mut slots = Vec::new();
        for variable in &model.variables {
            let scope = match variable.scope {
                Scope::Global => &mut globals,
                Scope::Thread => &mut own,
                Scope::Local(procedure) => &mut locals[procedure],
            };
            slots.push(scope.len());
            scope.push(variable.initial.and_then(Expr::closed_value).unwrap_or_else(|| Value::zero(variable.sort)));
        }
        let outgoing = model.procedures.iter().map(|procedure| procedure.outgoing()).collect();
        Interpreter { model, slots, globals, own, locals, outgoing }
    }

    /// The initial state with these values for globals that start arbitrary, and zero for the other such globals.
    /// `None` if a value is for any other variable or has another sort.
    pub fn start(&self, arbitrary: &[(VarId, Value)]) -> Option<State> {
        let threads = self.model.processes.iter().map(|&module| self.thread(module, Vec::new())).collect();
        let mut state = State { globals: self.globals.clone(), threads };
        for (id, value) in arbitrary {
            self.model.variables.get(id.index()).filter(|it| it.start().is_none() && value.has_sort(it.sort))?;
            state.globals[self.slots[*id]] = value.clone();
        }
        Some(state)
    }

    /// The state after these moves from that start, if they can be made.
    pub fn run(&self, arbitrary: &[(VarId, Value)], moves: &[Move]) -> Option<State> {
        let mut state = self.start(arbitrary)?;
        moves.iter().try_for_each(|step| self.step(&mut state, step)).ok().map(|()| state)
    }

    fn thread(&self, module: ProcedureId, arguments: Vec<Value>) -> Thread {
        Thread { own: self.own.clone(), stack: vec![self.frame(module, arguments)], atomic: 0 }
    }

    fn frame(&self, id: ProcedureId, arguments: Vec<Value>) -> Frame {
        let procedure = &self.model.procedures[id];
        let mut locals = self.locals[id].clone();
        for (&parameter, argument) in procedure.parameters.iter().zip(arguments) {
            locals[self.slots[parameter]] = argument;
        }
        Frame { procedure: id, location: procedure.entry, call: None, locals }
    }

    /// The variable as the thread sees it in its innermost call.
    pub fn value<'s>(&self, state: &'s State, thread: usize, variable: VarId) -> &'s Value {
        let scope = match self.model.variables[variable].scope {
            Scope::Global => &state.globals,
            Scope::Thread => &state.threads[thread].own,
            Scope::Local(_) => &state.threads[thread].stack.last().expect("a running thread has a frame").locals,
        };
        &scope[self.slots[variable]]
    }

    fn value_mut<'s>(&self, state: &'s mut State, thread: usize, variable: VarId) -> &'s mut Value {
        let scope = match self.model.variables[variable].scope {
            Scope::Global => &mut state.globals,
            Scope::Thread => &mut state.threads[thread].own,
            Scope::Local(_) => {
                &mut state.threads[thread].stack.last_mut().expect("a running thread has a frame").locals
            }
        };
        &mut scope[self.slots[variable]]
    }

    pub fn evaluate(&self, state: &State, thread: usize, expr: Expr, inputs: &[Value]) -> Value {
        expr.evaluate(&mut |leaf| match leaf.kind() {
            Kind::Var(variable) => self.value(state, thread, variable).clone(),
            Kind::Input(number) => inputs[number as usize].clone(),
            Kind::Thread => Value::Scalar(thread as u128),
            Kind::At(mark) => Value::Scalar(self.thread_at(state, mark).is_some().into()),
            Kind::Terminated => Value::Scalar(self.has_ended(state).into()),
            _ => unreachable!("{leaf:?} in a valid model"),
        })
    }

    fn is_true(&self, state: &State, thread: usize, condition: Expr, inputs: &[Value]) -> bool {
        self.evaluate(state, thread, condition, inputs).scalar() == 1
    }

    /// The truth of a property's atom.
    pub fn holds(&self, state: &State, atom: Expr) -> bool {
        self.is_true(state, 0, atom, &[])
    }

    /// Where the thread is; `None` once it has returned.
    pub fn location(&self, state: &State, thread: usize) -> Option<&'a Location> {
        let frame = state.threads[thread].stack.last()?;
        Some(&self.model.procedures[frame.procedure].locations[frame.location])
    }

    /// The transitions that leave the thread's location, enabled or not.
    pub fn transitions<'s>(
        &'s self,
        state: &'s State,
        thread: usize,
    ) -> impl Iterator<Item = (TransitionId, &'a Transition)> + 's {
        state.threads[thread].stack.last().into_iter().flat_map(|frame| {
            let transitions = &self.model.procedures[frame.procedure].transitions;
            self.outgoing[frame.procedure][frame.location].iter().map(move |&id| (id, &transitions[id]))
        })
    }

    /// No other thread is in an atomic section or has ended the program.
    pub fn may_step(&self, state: &State, thread: usize) -> bool {
        (0..state.threads.len()).filter(|&other| other != thread).all(|other| match self.location(state, other) {
            None | Some(Location { kind: LocationKind::ThreadEnd, .. }) => true,
            Some(location) => state.threads[other].atomic == 0 && location.kind != LocationKind::ProgramEnd,
        })
    }

    /// The transition that the move takes, if the move can be made.
    pub fn check(&self, state: &State, step: &Move) -> Result<&'a Transition, IllegalMove> {
        if step.thread >= state.threads.len() || !self.may_step(state, step.thread) {
            return Err(IllegalMove::NotScheduled);
        }
        let frame = state.threads[step.thread].stack.last().ok_or(IllegalMove::Elsewhere)?;
        let chosen = self.model.procedures[frame.procedure].transitions.get(step.transition.index());
        let transition = chosen.filter(|it| it.from == frame.location).ok_or(IllegalMove::Elsewhere)?;
        let fit = step.inputs.iter().zip(&transition.inputs).all(|(value, input)| value.has_sort(input.sort));
        if !fit || step.inputs.len() != transition.inputs.len() {
            return Err(IllegalMove::Inputs);
        }
        self.is_true(state, step.thread, transition.guard, &step.inputs).then_some(transition).ok_or(IllegalMove::Guard)
    }

    /// Makes a move, or leaves the state as it is.
    pub fn step(&self, state: &mut State, step: &Move) -> Result<(), IllegalMove> {
        let transition = self.check(state, step)?;
        let evaluate = |expr| self.evaluate(state, step.thread, expr, &step.inputs);
        let operands: Vec<Value> = transition.action.operands().iter().map(|&operand| evaluate(operand)).collect();
        let updates: Vec<_> = transition
            .assignments
            .iter()
            .map(|&(variable, value)| (variable, Update::of(variable, value, &evaluate)))
            .collect();
        for (variable, update) in updates {
            match (update, self.value_mut(state, step.thread, variable)) {
                (Update::Whole(value), target) => *target = value,
                (Update::Cells(cells), target) => {
                    for (at, cell) in cells.into_iter() {
                        target.array_mut().set(at, cell);
                    }
                }
            }
        }
        self.act(state, step, transition, operands);
        Ok(())
    }

    fn act(&self, state: &mut State, step: &Move, transition: &Transition, operands: Vec<Value>) {
        let thread = &mut state.threads[step.thread];
        let frame = thread.stack.last_mut().expect("a running thread has a frame");
        frame.location = transition.to;
        match &transition.action {
            Action::None => {}
            Action::AtomicBegin => thread.atomic += 1,
            Action::AtomicEnd => thread.atomic = thread.atomic.saturating_sub(1),
            Action::Call { procedure, .. } => {
                frame.call = Some(step.transition);
                thread.stack.push(self.frame(*procedure, operands));
            }
            Action::Return { .. } => {
                thread.stack.pop();
                let Some(caller) = thread.stack.last_mut() else { return };
                let call = caller.call.take().expect("a caller waits for a call");
                if let Action::Call { results, .. } = &self.model.procedures[caller.procedure].transitions[call].action
                {
                    for (&result, value) in results.iter().zip(operands) {
                        *self.value_mut(state, step.thread, result) = value;
                    }
                }
            }
            Action::Spawn { procedure, number, .. } => {
                if let Some(number) = number {
                    *self.value_mut(state, step.thread, *number) = Value::Scalar(state.threads.len() as u128);
                }
                state.threads.push(self.thread(*procedure, operands));
            }
        }
    }
}

/// An assignment, evaluated. Stores into the array itself are kept apart, so that a step does not copy the array.
enum Update {
    Whole(Value),
    Cells(Vec<(u128, u128)>),
}

impl Update {
    fn of(variable: VarId, value: Expr, evaluate: &dyn Fn(Expr) -> Value) -> Update {
        match value.kind() {
            Kind::Var(same) if same == variable && value.sort().is_array() => Update::Cells(Vec::new()),
            Kind::Ite(condition, then, otherwise) if value.sort().is_array() => {
                Update::of(variable, if evaluate(condition).scalar() == 1 { then } else { otherwise }, evaluate)
            }
            Kind::Store(array, index, element) => {
                let mut update = Update::of(variable, array, evaluate);
                let (index, element) = (evaluate(index).scalar(), evaluate(element).scalar());
                match &mut update {
                    Update::Whole(array) => array.array_mut().set(index, element),
                    Update::Cells(cells) => cells.push((index, element)),
                }
                update
            }
            _ => Update::Whole(evaluate(value)),
        }
    }
}
