//! Symbolic states of a model, and what a transition does to one.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cverify_model::expr::Substitution;
use cverify_model::{
    Action, ArrayValue, Expr, Heap, Kind, Location, LocationId, LocationKind, Model, Notation, OFFSET_BITS,
    POINTER_BITS, Procedure, ProcedureId, Transition, TransitionId, Value, VarId,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constants::Constants;
use super::constraints::Constraints;
use super::data::{Datum, Memory, Scalar};
use super::history::Position;
use crate::tuning::paths::MAX_CELLS_TO_REWRITE;

/// Forks share the globals in chunks of this many.
const CHUNK: usize = 16;

#[derive(Clone)]
pub struct State {
    globals: Vec<Rc<Vec<Datum>>>,
    /// The innermost call of each thread.
    pub threads: SmallVec<[Frame; 1]>,
    /// The thread that is in atomic sections, and in how many.
    pub atomic: Option<(usize, u32)>,
    /// The only thread has returned from its first procedure.
    pub has_returned: bool,
    pub constraints: Constraints,
    pub position: Position,
}

#[derive(Clone)]
pub struct Frame {
    pub procedure: ProcedureId,
    pub location: LocationId,
    pub locals: Vec<Datum>,
    /// The frame below, and its call.
    pub caller: Option<(Rc<Frame>, TransitionId)>,
    pub depth: u32,
}

/// A frame without its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Call {
    pub procedure: ProcedureId,
    pub location: LocationId,
    /// The caller's transition.
    pub call: Option<TransitionId>,
}

impl Frame {
    /// The innermost first.
    pub fn calls(&self) -> Vec<Call> {
        let call = |frame: &Frame| frame.caller.as_ref().map(|&(_, call)| call);
        self.stack()
            .map(|frame| Call { procedure: frame.procedure, location: frame.location, call: call(frame) })
            .collect()
    }

    pub fn stack(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(self), |frame| frame.caller.as_ref().map(|(caller, _)| &**caller))
    }
}

#[derive(Clone, Copy)]
pub enum Slot {
    Global(usize),
    Local(ProcedureId, usize),
}

/// Only a sequential model may have variables that are not global.
pub struct Machine<'a> {
    pub model: &'a Model,
    pub slots: Vec<Slot>,
    pub outgoing: Vec<Vec<Vec<TransitionId>>>,
    /// By procedure and transition: the conditions that choose between pointers or arrays. A path takes one side.
    pub choices: Vec<Vec<Vec<Expr>>>,
    /// The symbol of each variable that starts arbitrary.
    pub arbitrary: Vec<(VarId, Expr)>,
    pub locals_of: Vec<Vec<VarId>>,
    /// What large expressions came to, each in the last view that asked.
    pub values: RefCell<FxHashMap<Expr, (u64, Scalar)>>,
    pub constants: Constants,
    views: Cell<u64>,
    globals: Vec<Datum>,
    locals: Vec<Vec<Datum>>,
}

/// A thread's view of a state, with fresh symbols for the inputs of its next step.
pub struct View<'a> {
    pub machine: &'a Machine<'a>,
    pub state: &'a State,
    pub thread: usize,
    /// Conditions that are true besides the state's constraints.
    pub given: Vec<Expr>,
    /// No other view of the machine has it.
    pub number: u64,
}

impl<'a> Machine<'a> {
    pub fn new(model: &'a Model) -> Machine<'a> {
        let choices_in = |procedure: &Procedure| procedure.transitions.iter().map(|it| choices(model, it)).collect();
        let mut machine = Machine {
            model,
            slots: Vec::new(),
            outgoing: model.procedures.iter().map(Procedure::outgoing).collect(),
            choices: model.procedures.iter().map(choices_in).collect(),
            arbitrary: Vec::new(),
            locals_of: vec![Vec::new(); model.procedures.len()],
            values: RefCell::default(),
            constants: Constants::default(),
            views: Cell::new(0),
            globals: Vec::new(),
            locals: vec![Vec::new(); model.procedures.len()],
        };
        for (id, variable) in VarId::enumerate(&model.variables) {
            let start = variable.start().map(Datum::closed).unwrap_or_else(|| {
                let symbol = Expr::symbol(machine.arbitrary.len() as u64, variable.sort);
                machine.arbitrary.push((id, symbol));
                Datum::of(symbol)
            });
            if let cverify_model::Scope::Local(owner) = variable.scope {
                machine.slots.push(Slot::Local(owner, machine.locals[owner].len()));
                machine.locals[owner].push(start);
                machine.locals_of[owner].push(id);
            } else {
                machine.slots.push(Slot::Global(machine.globals.len()));
                machine.globals.push(start);
            }
        }
        machine
    }

    pub fn start(&self) -> State {
        let mut position = Position::default();
        position.symbols = self.arbitrary.len() as u64;
        State {
            globals: self.globals.chunks(CHUNK).map(|chunk| Rc::new(chunk.to_vec())).collect(),
            threads: self.model.processes.iter().map(|&module| self.frame(module)).collect(),
            atomic: None,
            has_returned: false,
            constraints: Constraints::default(),
            position,
        }
    }

    /// A state of a sequential model with these calls, and with every variable at its start.
    pub fn resume(&self, calls: &[Call]) -> State {
        let top = calls.iter().rev().zip(0..).fold(None, |below: Option<Frame>, (call, depth)| {
            let caller = below.map(Rc::new).zip(call.call);
            Some(Frame { location: call.location, caller, depth, ..self.frame(call.procedure) })
        });
        State { threads: top.into_iter().collect(), ..self.start() }
    }

    fn frame(&self, procedure: ProcedureId) -> Frame {
        let location = self.model.procedures[procedure].entry;
        Frame { procedure, location, locals: self.locals[procedure].clone(), caller: None, depth: 0 }
    }

    pub fn view(&'a self, state: &'a State, thread: usize) -> View<'a> {
        View { machine: self, state, thread, given: Vec::new(), number: self.views.replace(self.views.get() + 1) }
    }

    pub fn location(&self, frame: &Frame) -> &'a Location {
        &self.model.procedures[frame.procedure].locations[frame.location]
    }

    pub fn transition(&self, frame: &Frame, id: TransitionId) -> &'a Transition {
        &self.model.procedures[frame.procedure].transitions[id]
    }

    /// No thread moves again.
    pub fn has_ended(&self, state: &State) -> bool {
        let kinds = || state.threads.iter().map(|frame| &self.location(frame).kind);
        state.has_returned
            || kinds().any(|kind| *kind == LocationKind::ProgramEnd)
            || kinds().all(|kind| *kind == LocationKind::ThreadEnd)
    }

    /// Makes the step, and assumes the `case` of its open guard and choices, which the state's sample satisfies.
    pub fn step(&self, state: &mut State, thread: usize, id: TransitionId, case: Option<Expr>) {
        let step = self.transition(&state.threads[thread], id);
        let view = View { given: case.map(Expr::conjuncts).unwrap_or_default(), ..self.view(state, thread) };
        let operands: SmallVec<[Datum; 4]> = step.action.operands().iter().map(|&it| view.datum(it)).collect();
        let values: SmallVec<[Datum; 8]> = step.assignments.iter().map(|&(_, value)| view.datum(value)).collect();
        step.assignments.iter().zip(values).for_each(|(&(to, _), value)| self.write(state, thread, to, value));
        state.position.steps += 1;
        state.position.symbols += step.inputs.len() as u64;
        let frame = &mut state.threads[thread];
        if !matches!(step.action, Action::Return { .. }) {
            frame.location = step.to;
        }
        match &step.action {
            Action::None => {}
            Action::Return { .. } => self.leave(state, thread, operands),
            Action::AtomicBegin => state.atomic = Some((thread, state.atomic.map_or(1, |(_, depth)| depth + 1))),
            Action::AtomicEnd => {
                state.atomic = state.atomic.filter(|it| it.1 > 1).map(|(_, depth)| (thread, depth - 1))
            }
            Action::Call { procedure, .. } => {
                let caller = std::mem::replace(frame, self.frame(*procedure));
                (frame.depth, frame.caller) = (caller.depth + 1, Some((Rc::new(caller), id)));
                let parameters = &self.model.procedures[*procedure].parameters;
                parameters.iter().zip(operands).for_each(|(&to, value)| self.write(state, thread, to, value));
            }
            Action::Spawn { .. } => unreachable!("threads are searched in a flat system"),
        }
        if let Some(case) = case {
            state.assume(case);
        }
    }

    fn leave(&self, state: &mut State, thread: usize, results: SmallVec<[Datum; 4]>) {
        let Some((caller, call)) = state.threads[thread].caller.take() else { return state.has_returned = true };
        state.threads[thread] = Rc::unwrap_or_clone(caller);
        if let Action::Call { results: targets, .. } = &self.transition(&state.threads[thread], call).action {
            targets.iter().zip(results).for_each(|(&to, value)| self.write(state, thread, to, value));
        }
    }

    pub fn write_copy(&self, state: &mut State, copy: super::live::Instance, value: Datum) {
        let Slot::Local(_, at) = self.slots[copy.variable] else { return self.write(state, 0, copy.variable, value) };
        let mut frame = &mut state.threads[0];
        while frame.depth > copy.depth {
            frame = Rc::make_mut(&mut frame.caller.as_mut().expect("a deep frame has a caller").0);
        }
        frame.locals[at] = value;
    }

    pub fn write(&self, state: &mut State, thread: usize, variable: VarId, value: Datum) {
        match self.slots[variable] {
            Slot::Global(at) => Rc::make_mut(&mut state.globals[at / CHUNK])[at % CHUNK] = value,
            Slot::Local(_, at) => state.threads[thread].locals[at] = value,
        }
    }

    /// False only if no block is lost, whatever the open values are.
    pub fn may_have_lost_block(&self, state: &State, heap: &Heap) -> bool {
        let bits = |scalar: Scalar| match scalar {
            Scalar::Known(bits) => bits,
            Scalar::Open(open) => surely_points_into(open),
        };
        let value = |datum: &Datum| match datum {
            Datum::Scalar(scalar) => Value::Scalar(bits(*scalar)),
            Datum::Array(memory) => {
                let mut array = ArrayValue::filled(0);
                memory.cells.iter().for_each(|(&index, &cell)| array.set(index, bits(cell)));
                array.into()
            }
        };
        let copies = |&variable: &VarId| -> Vec<Value> {
            match self.slots[variable] {
                Slot::Global(at) => vec![value(state.global(at))],
                Slot::Local(owner, at) => {
                    let frames = state.threads.iter().flat_map(Frame::stack).filter(|frame| frame.procedure == owner);
                    frames.map(|frame| value(&frame.locals[at])).collect()
                }
            }
        };
        let [roots, regions] = [&heap.roots, &heap.regions].map(|ids| ids.iter().flat_map(copies).collect::<Vec<_>>());
        !self.knows_blocks(state, heap) || Heap::lost_block(&copies(&heap.blocks)[0], &roots, &regions).is_some()
    }

    /// Whether the cells of the heap's table of blocks say exactly which are live.
    fn knows_blocks(&self, state: &State, heap: &Heap) -> bool {
        let blocks = self.view(state, 0).array(self.model.var(heap.blocks));
        matches!(blocks.base.kind(), Kind::Filled(default) if default.as_const() == Some(0))
            && blocks.cells.values().all(|cell| matches!(cell, Scalar::Known(_)))
    }
}

fn choices(model: &Model, step: &Transition) -> Vec<Expr> {
    let mut conditions = Vec::new();
    for &(variable, value) in &step.assignments {
        let is_pointer =
            |part: Expr| model.variables[variable].notation == Notation::Pointer && part.width() == POINTER_BITS;
        value.visit(|part| {
            if let Kind::Ite(condition, ..) = part.kind()
                && (part.sort().is_array() || is_pointer(part))
                && !conditions.contains(&condition)
            {
                conditions.push(condition);
            }
            !part.is_closed()
        });
    }
    conditions
}

/// An open pointer's block where that is fixed, and else null.
fn surely_points_into(pointer: Expr) -> u128 {
    let block_bits = pointer.width().checked_sub(OFFSET_BITS).filter(|&bits| bits > 0);
    block_bits.and_then(|bits| pointer.extract(OFFSET_BITS, bits).as_const()).unwrap_or(0) << OFFSET_BITS
}

impl State {
    pub fn global(&self, at: usize) -> &Datum {
        &self.globals[at / CHUNK][at % CHUNK]
    }

    pub fn fresh(&mut self, sort: cverify_model::Sort) -> Expr {
        self.position.symbols += 1;
        Expr::symbol(self.position.symbols - 1, sort)
    }

    /// Goes on under a condition that the sample satisfies. A symbol that has one value left becomes that value.
    fn assume(&mut self, condition: Expr) {
        let mut fixed = self.constraints.add(condition);
        fixed.retain(|(unknown, _)| unknown.is_free_leaf());
        if fixed.is_empty() {
            return;
        }
        let value_of = |leaf: Expr| Some(Expr::constant(fixed.iter().find(|it| it.0 == leaf)?.1, leaf.sort()));
        let mut substitution = Substitution::new(value_of);
        let mut changed = |scalar: Scalar| match scalar {
            Scalar::Open(old) => Some(substitution.apply(old)).filter(|&new| new != old).map(Scalar::of),
            Scalar::Known(_) => None,
        };
        let mut rewritten = |datum: &Datum| match datum {
            Datum::Scalar(scalar) => changed(*scalar).map(Datum::Scalar),
            Datum::Array(memory) if memory.cells.size() > MAX_CELLS_TO_REWRITE => None,
            Datum::Array(memory) => {
                let mut copy: Option<Memory> = None;
                for (&index, new) in memory.cells.iter().filter_map(|(index, &old)| Some((index, changed(old)?))) {
                    copy.get_or_insert_with(|| (**memory).clone()).cells.insert_mut(index, new);
                }
                copy.map(|memory| Datum::Array(Rc::new(memory)))
            }
        };
        for chunk in &mut self.globals {
            for at in 0..chunk.len() {
                if let Some(new) = rewritten(&chunk[at]) {
                    Rc::make_mut(chunk)[at] = new;
                }
            }
        }
        for local in self.threads.iter_mut().flat_map(|frame| &mut frame.locals) {
            if let Some(new) = rewritten(local) {
                *local = new;
            }
        }
    }
}
