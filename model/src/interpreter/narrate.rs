//! Tells a run in the user's terms: statements rather than transitions, names rather than ids.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::{self, Drawn};
use super::ledger::{Ledger, Write};
use super::locks::Locks;
use super::{IllegalMove, Interpreter, State, Update};
use crate::{
    Action, Expr, Heap, Kind, Move, Owner, ProcedureId, Span, Trace, TraceStep, Transition, TransitionId, Value, VarId,
    Witness,
};

/// Where a thread is, with library code folded into its call.
pub struct Position<'a> {
    pub function: &'a str,
    pub depth: usize,
    pub span: Span,
    pub in_library: bool,
}

impl<'a> Interpreter<'a> {
    /// Where the thread is, with library code folded into its call.
    pub fn user_span(&self, state: &State, thread: usize) -> Span {
        self.user_place(state, thread).span
    }

    pub(super) fn user_place(&self, state: &State, thread: usize) -> Position<'a> {
        let procedures = &self.model.procedures;
        let stack = &state.threads[thread].stack;
        let mut own = stack.iter().filter(|frame| !procedures[frame.procedure].library);
        let Some(frame) = own.next_back() else {
            return Position { function: "", depth: 0, span: Span::default(), in_library: true };
        };
        let procedure = &procedures[frame.procedure];
        let span = frame.call.map_or(procedure.locations[frame.location].span, |call| procedure.transitions[call].span);
        Position { function: &procedure.name, depth: own.count(), span, in_library: frame.call.is_some() }
    }
}

/// A step whose values have no names yet, since a block may get its name later.
#[derive(Default)]
struct Draft<'a> {
    step: TraceStep,
    writes: Vec<Write>,
    drawn: Vec<Drawn<'a>>,
}

pub struct Narrator<'a> {
    pub(super) interpreter: &'a Interpreter<'a>,
    pub(super) ledger: Ledger<'a>,
    pub(super) locks: Locks,
    /// All but the steps and what is worked out from them.
    pub(super) trace: Trace,
    /// Where each heap block was allocated.
    pub(super) allocations: BTreeMap<u128, Span>,
    drafts: Vec<Draft<'a>>,
    /// How many steps to keep at each end of the stem and of the loop, if not all.
    kept: Option<usize>,
    moves: usize,
    /// For each thread, the last call without a caller that it has had a step in, and what it has drawn outside of steps.
    outermost: FxHashMap<usize, usize>,
    unplaced: FxHashMap<usize, Vec<Drawn<'a>>>,
    /// The parameters of calls that a library makes. They are told with the call's first step.
    arguments: Vec<Write>,
    reads: FxHashMap<(ProcedureId, TransitionId), Rc<[VarId]>>,
}

/// Whether the value is just an input that no function gives, and that nothing else in the step constrains.
fn is_arbitrary(transition: &Transition, value: Expr) -> bool {
    let is_unnamed =
        |leaf: &Expr| matches!(leaf.kind(), Kind::Input(it) if transition.inputs[it as usize].source.is_none());
    value.has_inputs() && !transition.guard.has_inputs() && value.leaves().iter().all(is_unnamed)
}

/// The last write to each cell, in their order.
fn latest(mut writes: Vec<Write>) -> Vec<Write> {
    let mut seen = FxHashSet::default();
    writes.reverse();
    writes.retain(|write| seen.insert(write.key()));
    writes.reverse();
    writes
}

impl<'a> Narrator<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, state: &State, kept: Option<usize>) -> Narrator<'a> {
        let (locks, trace, allocations, drafts, outermost, unplaced, arguments, reads) = Default::default();
        let ledger = Ledger::new(interpreter, state);
        Narrator {
            interpreter,
            ledger,
            locks,
            trace,
            allocations,
            drafts,
            kept,
            moves: 0,
            outermost,
            unplaced,
            arguments,
            reads,
        }
    }

    pub fn finish(mut self, witness: Witness) -> Trace {
        self.flush(false);
        self.abridge(0);
        let (start, model, mut items) = (self.ledger.start(), self.interpreter.model, Vec::new());
        let names = &self.ledger.names;
        let tell = |Draft { mut step, writes, drawn }| {
            items.extend(inputs::items(step.span, &drawn, &writes, names, |it| {
                model.variables[it.variable].sort.width()
            }));
            let told = latest(writes.iter().copied().filter(|write| write.is_told).collect());
            step.values
                .extend(told.iter().filter_map(|it| it.change(names)).filter_map(|it| Some((it.name, it.value?))));
            TraceStep { changes: latest(writes).iter().filter_map(|write| write.change(names)).collect(), ..step }
        };
        let mut trace = self.trace;
        trace.steps = self.drafts.into_iter().map(tell).collect();
        trace.loop_start = trace.loop_start.map(|start| start.min(trace.steps.len().saturating_sub(1)));
        trace.start = start.iter().filter_map(|write| write.change(names)).collect();
        Trace { inputs: inputs::join(&items), calls: self.ledger.calls, witness, ..trace }
    }

    pub fn told(&self) -> usize {
        self.drafts.len()
    }

    /// The steps since `told` were told happen `more` times again, and lead from the one state to the other.
    pub fn repeated(&mut self, told: usize, more: u128, before: &State, after: &State) {
        let steps = self.drafts.len().saturating_sub(told).max(1);
        self.ledger.catch_up(before, after);
        self.flush(false);
        if let Some(last) = self.drafts.last_mut() {
            last.step.repeats = Some((steps, more));
        }
    }

    pub fn begin_loop(&mut self) {
        self.abridge(0);
        self.trace.loop_start = Some(self.drafts.len());
    }

    /// Drops the middle of the stem or loop that is being told, if that is more than `slack` steps.
    fn abridge(&mut self, slack: usize) {
        let Some(kept) = self.kept else { return };
        let middle = self.trace.loop_start.unwrap_or(0) + kept..self.drafts.len().saturating_sub(kept);
        if middle.len() <= slack {
            return;
        }
        let dropped: Vec<_> = self.drafts.drain(middle.clone()).collect();
        let later = &mut self.drafts[middle.start..];
        let mut calls: FxHashSet<usize> = FxHashSet::default();
        for mut call in later.iter().map(|draft| draft.step.call).chain(self.ledger.user_calls()) {
            while let Some(own) = call.filter(|&own| calls.insert(own)) {
                call = self.ledger.calls[own].caller;
            }
        }
        let matters = |write: &&Write| !matches!(write.owner, Owner::Call(call) if !calls.contains(&call));
        let writes = dropped.iter().flat_map(|draft| &draft.writes).filter(matters);
        later[0].writes.splice(..0, latest(writes.map(|&write| Write { is_told: false, ..write }).collect()));
        later[0].step.omitted_before += dropped.iter().map(|draft| 1 + draft.step.omitted_before).sum::<usize>();
    }

    /// Hands what has been written to the last step.
    fn flush(&mut self, is_own: bool) {
        if let Some(last) = self.drafts.last_mut() {
            last.writes.extend(self.ledger.writes.drain(..).map(|it| Write { is_told: it.is_told && is_own, ..it }));
            last.step.held = self.locks.held.clone();
        }
    }

    /// Opens a step for what the thread does next, unless that goes on with the last one. Says whether a step shows it.
    fn open(&mut self, state: &State, thread: usize, transition: Option<&Transition>) -> bool {
        let (model, place) = (self.interpreter.model, self.interpreter.user_place(state, thread));
        let span = transition.map(|it| it.span).filter(|span| span.line > 0 && !place.in_library).unwrap_or(place.span);
        let starts_statement = self.interpreter.location(state, thread).is_some_and(|at| model.starts_statement(at));
        let (fired, call) = (transition.and_then(|transition| transition.name.clone()), self.ledger.user_call(thread));
        let is_entered = place.depth == 0 && call.is_some() && self.outermost.get(&thread) != call.as_ref();
        let is_closed = self.trace.loop_start == Some(self.drafts.len());
        let goes_on = self.drafts.last_mut().filter(|Draft { step: last, writes, drawn }| {
            let is_same =
                (last.thread, last.call, last.span.file, last.span.line) == (thread, call, span.file, span.line);
            // A macro's statements make one step.
            let is_silent = drawn.is_empty() && last.locks.is_empty() && writes.iter().all(|write| !write.is_told);
            let is_within = !starts_statement || is_silent;
            is_same && is_within && !is_closed && last.repeats.is_none() && fired.is_none()
        });
        // What follows the return of the first function stands at its head, where it would look like a new start.
        let entry =
            call.map(|call| &model.procedures[self.ledger.calls[call].procedure]).map(|it| &it.locations[it.entry]);
        let head = entry.filter(|entry| !model.starts_statement(entry)).map(|entry| entry.span);
        let is_over =
            place.depth == 0 && !is_entered && !starts_statement && head == Some(span) && transition.is_some();
        match goes_on {
            Some(last) if starts_statement => last.step.span = span,
            Some(_) => {}
            None if fired.is_none() && (span.line == 0 || is_over) && !model.files.is_empty() => return false,
            None => {
                let (function, depth, moves) = (place.function.to_owned(), place.depth, self.moves..self.moves);
                let called_by = model.environment.clone().filter(|_| is_entered);
                let step =
                    TraceStep { thread, function, depth, span, call, called_by, moves, fired, ..TraceStep::default() };
                self.outermost.extend(call.filter(|_| is_entered).map(|call| (thread, call)));
                let writes =
                    self.arguments.extract_if(.., |write| Some(write.owner) == call.map(Owner::Call)).collect();
                self.drafts.push(Draft { step, writes, drawn: self.unplaced.remove(&thread).unwrap_or_default() });
                self.abridge(self.kept.unwrap_or(0));
            }
        }
        self.flush(false);
        true
    }

    /// The thread's next statement is where the run ends, and if it `fails`, why.
    pub fn about_to(&mut self, state: &State, thread: usize, fails: bool) {
        let faults = self.interpreter.location(state, thread).into_iter().flat_map(|at| &at.faults);
        let conditions = faults.map(|fault| fault.condition);
        self.ledger.reads_in(conditions.clone());
        if self.open(state, thread, None) {
            let found = self.ledger.read(state, thread, conditions, &[]);
            self.flush(false);
            let last = self.drafts.last_mut().expect("a step is open");
            last.drawn.extend(found.into_iter().map(Drawn::Found));
            last.step.fails |= fails;
        }
    }

    pub(super) fn last_mover(&self) -> Option<usize> {
        self.drafts.last().map(|last| last.step.thread)
    }

    /// Makes the move and tells it.
    pub fn step(&mut self, state: &mut State, step: &Move) -> Result<(), IllegalMove> {
        let (interpreter, thread) = (self.interpreter, step.thread);
        let transition = interpreter.check(state, step)?;
        let is_shown = self.open(state, thread, Some(transition));
        let frame = state.threads[thread].stack.last().expect("a running thread has a frame");
        let reads = self.reads.entry((frame.procedure, step.transition));
        let reads = reads.or_insert_with(|| self.ledger.reads_in(transition.expressions()).into()).clone();
        let chosen = transition.inputs.iter().zip(&step.inputs).filter(|it| it.0.source.is_some());
        let mut drawn = Vec::from_iter(chosen.filter_map(|(input, value)| match value {
            Value::Scalar(bits) if is_shown || input.notation.is_some() => Some(Drawn::Chosen(input, *bits)),
            _ => None,
        }));
        if self.ledger.has_arbitrary(thread, &reads) {
            let found = self.ledger.read(state, thread, transition.expressions(), &step.inputs);
            drawn.extend(found.into_iter().map(Drawn::Found));
        }
        let guess =
            || transition.inputs.iter().zip(&step.inputs).find_map(|it| it.0.guess_with(it.1).map(String::from));
        self.trace.guess = self.trace.guess.take().or_else(guess);
        self.trace.has_change |=
            transition.inputs.iter().zip(&step.inputs).any(|it| it.0.is_change() && it.0.guess_with(it.1).is_some());
        self.assign(state, step, transition);
        let event = transition.lock.as_ref().map(|event| {
            let address = interpreter.evaluate(state, thread, event.lock, &step.inputs).scalar();
            let name = self.locks.name(address, event, &self.ledger.names);
            // The locks of the environment are not the program's.
            if is_shown || self.locks.holder(address).is_some() {
                self.locks.note(thread, address, event.kind, name.clone());
            }
            (event.kind, name)
        });
        let (receivers, is_users) =
            (self.receivers(state, thread, transition), !interpreter.user_place(state, thread).in_library);
        interpreter.step(state, step)?;
        self.moves += 1;
        let receiver = if matches!(transition.action, Action::Spawn { .. }) { state.threads.len() - 1 } else { thread };
        let has_entered = self.ledger.follow(state, receiver);
        let written = self.ledger.writes.len();
        for &variable in receivers.iter().filter(|&&id| self.ledger.names.is_visible(id)).collect::<Vec<_>>() {
            let value = Update::Whole(interpreter.value(state, receiver, variable).clone());
            self.ledger.write(receiver, variable, &value, true);
        }
        if has_entered && !(is_shown && is_users && receiver == thread) {
            self.arguments.extend(self.ledger.writes.drain(written..));
        }
        if !is_shown {
            self.unplaced.entry(thread).or_default().extend(drawn);
            return Ok(());
        }
        self.flush(true);
        let last = self.drafts.last_mut().expect("a step is open");
        last.step.moves.end = self.moves;
        last.step.locks.extend(event);
        last.drawn.extend(drawn);
        Ok(())
    }

    fn assign(&mut self, state: &State, step: &Move, transition: &Transition) {
        let (interpreter, thread) = (self.interpreter, step.thread);
        let evaluate = |expr| interpreter.evaluate(state, thread, expr, &step.inputs);
        for &(variable, value) in &transition.assignments {
            let update = || Update::of(variable, value, &evaluate);
            if self.ledger.names.is_visible(variable) {
                match is_arbitrary(transition, value) {
                    true => self.ledger.forget(thread, variable, &update()),
                    false => self.ledger.write(thread, variable, &update(), true),
                }
            } else if interpreter.model.heap.as_ref().is_some_and(|heap| heap.blocks == variable)
                && let Update::Cells(cells) = update()
            {
                let allocated = cells.iter().filter(|(_, state)| *state == Heap::OWNED);
                self.allocations.extend(allocated.map(|&(block, _)| (block, interpreter.user_span(state, thread))));
            }
        }
    }

    /// The last step has read a value that is overwritten already.
    pub fn saw(&mut self, name: &str, value: String) {
        if let Some(last) = self.drafts.last_mut().filter(|_| !name.is_empty()) {
            last.step.values.insert(0, (format!("stale read of {name}"), value));
        }
    }

    /// The variables that get a call's arguments or a return's values.
    fn receivers(&self, state: &State, thread: usize, transition: &Transition) -> &'a [VarId] {
        let procedures = &self.interpreter.model.procedures;
        match (&transition.action, &state.threads[thread].stack[..]) {
            (Action::Call { procedure, .. } | Action::Spawn { procedure, .. }, _) => &procedures[*procedure].parameters,
            (Action::Return { .. }, [.., caller, _]) => {
                match caller.call.map(|call| &procedures[caller.procedure].transitions[call].action) {
                    Some(Action::Call { results, .. }) => results,
                    _ => &[],
                }
            }
            _ => &[],
        }
    }
}
