//! Tells a run in the user's terms: statements rather than transitions, names rather than ids.

use std::collections::BTreeMap;

use super::observe::Violation;
use super::{IllegalMove, Interpreter, Race, State, Update};
use crate::expr::{mask, signed};
use crate::{
    Action, DeadEnds, Heap, LocationKind, LockEventKind, Move, Notation, OFFSET_BITS, POINTER_BITS, Scope, Sort, Span,
    Trace, TraceStep, Transition, Value, VarId, Witness,
};

/// The most cells of an array that one step lists.
const MAX_CELLS_SHOWN: usize = 16;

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

pub struct Narrator<'a> {
    interpreter: &'a Interpreter<'a>,
    steps: Vec<TraceStep>,
    /// How many steps to keep at each end of the stem and of the loop, if not all.
    kept: Option<usize>,
    loop_start: Option<usize>,
    finding: Option<String>,
    fault_site: Option<Span>,
    raced: Option<VarId>,
    /// By address: the lock's name and its holders.
    held: BTreeMap<u128, (String, Vec<usize>)>,
    /// Where each heap block was allocated.
    allocations: BTreeMap<u128, Span>,
}

impl<'a> Narrator<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, kept: Option<usize>) -> Narrator<'a> {
        let (held, allocations) = Default::default();
        Narrator {
            interpreter,
            steps: Vec::new(),
            kept,
            loop_start: None,
            finding: None,
            fault_site: None,
            raced: None,
            held,
            allocations,
        }
    }

    pub fn finish(mut self, witness: Witness) -> Trace {
        self.abridge(0);
        let loop_start = self.loop_start.map(|start| start.min(self.steps.len().saturating_sub(1)));
        Trace {
            steps: self.steps,
            loop_start,
            finding: self.finding,
            fault_site: self.fault_site,
            raced: self.raced,
            is_reordered: false,
            notes: Vec::new(),
            witness,
        }
    }

    pub fn told(&self) -> usize {
        self.steps.len()
    }

    /// The steps since `told` were told happen `more` times again.
    pub fn repeated(&mut self, told: usize, more: u128) {
        let steps = self.steps.len().saturating_sub(told).max(1);
        if let Some(last) = self.steps.last_mut() {
            last.repeats = Some((steps, more));
        }
    }

    pub fn begin_loop(&mut self) {
        self.abridge(0);
        self.loop_start = Some(self.steps.len());
    }

    /// Drops the middle of the stem or loop that is being told, if that is more than `slack` steps.
    fn abridge(&mut self, slack: usize) {
        let Some(kept) = self.kept else { return };
        let middle = self.loop_start.unwrap_or(0) + kept..self.steps.len().saturating_sub(kept);
        if middle.len() > slack {
            let omitted: usize = self.steps.drain(middle.clone()).map(|step| 1 + step.omitted_before).sum();
            self.steps[middle.start].omitted_before += omitted;
        }
    }

    /// Opens a step for what the thread does next, unless that goes on with the statement of the last one.
    fn open(&mut self, state: &State, thread: usize, transition: Option<&Transition>) {
        let model = self.interpreter.model;
        let place = self.interpreter.user_place(state, thread);
        let span = transition.map(|it| it.span).filter(|span| span.line > 0 && !place.in_library).unwrap_or(place.span);
        let starts_statement = self.interpreter.location(state, thread).is_some_and(|at| model.starts_statement(at));
        let fired = transition.and_then(|transition| transition.name.clone());
        let goes_on = self.steps.last().is_some_and(|last| {
            let same_statement = (last.span.file, last.span.line, last.depth) == (span.file, span.line, place.depth);
            let is_closed = self.loop_start == Some(self.steps.len()) || last.repeats.is_some();
            last.thread == thread && same_statement && !starts_statement && !is_closed
        });
        if fired.is_some() || !(goes_on || span.line == 0 && !model.files.is_empty()) {
            let (function, depth) = (place.function.to_owned(), place.depth);
            self.steps.push(TraceStep { thread, function, depth, span, fired, ..TraceStep::default() });
            self.abridge(self.kept.unwrap_or(0));
        }
    }

    pub fn about_to(&mut self, state: &State, thread: usize) {
        self.open(state, thread, None);
    }

    /// The same for several threads, which are put in the order of telling: the one that moved last goes first.
    fn about_to_all<T>(&mut self, state: &State, threads: &mut [T], number: fn(&T) -> usize) {
        threads.sort_by_key(|thread| self.steps.last().is_none_or(|last| last.thread != number(thread)));
        for thread in threads {
            self.about_to(state, number(thread));
        }
    }

    /// Makes the move and tells it.
    pub fn step(&mut self, state: &mut State, step: &Move) -> Result<(), IllegalMove> {
        let (interpreter, thread) = (self.interpreter, step.thread);
        let transition = interpreter.check(state, step)?;
        self.open(state, thread, Some(transition));
        let span = interpreter.user_span(state, thread);
        let evaluate = |expr| interpreter.evaluate(state, thread, expr, &step.inputs);
        let mut values = Vec::new();
        for &(variable, value) in &transition.assignments {
            let update = Update::of(variable, value, &evaluate);
            self.note_allocations(variable, &update, span);
            values.extend(self.describe(variable, &update));
        }
        for (target, &value) in self.receivers(state, thread, transition).iter().zip(transition.action.operands()) {
            values.extend(self.describe(*target, &Update::Whole(evaluate(value))));
        }
        if let Some(event) = &transition.lock {
            let (_, holders) =
                self.held.entry(evaluate(event.lock).scalar()).or_insert_with(|| (event.name.clone(), Vec::new()));
            match event.kind {
                LockEventKind::Release => holders.retain(|&holder| holder != thread),
                LockEventKind::Acquire => *holders = vec![thread],
                LockEventKind::AcquireShared => holders.push(thread),
            }
        }
        if let Some(told) = self.steps.last_mut().filter(|told| told.thread == thread) {
            for (name, value) in values {
                told.values.retain(|(earlier, _)| *earlier != name);
                told.values.push((name, value));
            }
            let inputs = transition.inputs.iter().zip(&step.inputs);
            told.inputs.extend(inputs.filter_map(|(input, value)| Some((input.source.clone()?, value.clone()))));
            told.locks.extend(transition.lock.iter().map(|event| (event.kind, event.name.clone())));
        }
        interpreter.step(state, step)
    }

    /// The last step has read a value that is overwritten already.
    pub fn saw(&mut self, name: &str, value: String) {
        if let Some(told) = self.steps.last_mut().filter(|_| !name.is_empty()) {
            told.values.insert(0, (format!("stale read of {name}"), value));
        }
    }

    /// The variables that get a call's arguments or a return's values.
    fn receivers(&self, state: &State, thread: usize, transition: &Transition) -> &'a [VarId] {
        let procedures = &self.interpreter.model.procedures;
        match (&transition.action, &state.threads[thread].stack[..]) {
            (Action::Call { procedure, .. }, _) => &procedures[*procedure].parameters,
            (Action::Return { .. }, [.., caller, _]) => {
                match caller.call.map(|call| &procedures[caller.procedure].transitions[call].action) {
                    Some(Action::Call { results, .. }) => results,
                    _ => &[],
                }
            }
            _ => &[],
        }
    }

    fn note_allocations(&mut self, variable: VarId, update: &Update, span: Span) {
        let is_block_table = self.interpreter.model.heap.as_ref().is_some_and(|heap| heap.blocks == variable);
        if let (true, Update::Cells(cells)) = (is_block_table, update) {
            self.allocations
                .extend(cells.iter().filter(|(_, state)| *state == Heap::OWNED).map(|&(block, _)| (block, span)));
        }
    }

    pub(super) fn describe(&self, id: VarId, update: &Update) -> Vec<(String, String)> {
        let model = self.interpreter.model;
        let variable = &model.variables[id];
        if variable.hidden || matches!(variable.scope, Scope::Local(owner) if model.procedures[owner].library) {
            return Vec::new();
        }
        let show = |bits: u128| match variable.notation {
            Notation::Signed => signed(bits, variable.sort.width()).to_string(),
            Notation::Float(format) => format.spell(bits),
            Notation::Pointer if variable.sort.width() == POINTER_BITS => self.pointer(bits),
            _ => bits.to_string(),
        };
        let is_region = variable.length.is_none() && matches!(variable.sort, Sort::Array { index: POINTER_BITS, .. });
        let cell = |(index, bits): (u128, u128)| {
            let index = if is_region { self.pointer(index) } else { index.to_string() };
            (format!("{}[{index}]", variable.name), show(bits))
        };
        match update {
            Update::Whole(Value::Scalar(bits)) => vec![(variable.name.clone(), show(*bits))],
            Update::Whole(Value::Array(array)) => array.cells().take(MAX_CELLS_SHOWN).map(cell).collect(),
            Update::Cells(cells) => cells.iter().copied().take(MAX_CELLS_SHOWN).map(cell).collect(),
        }
    }

    fn pointer(&self, address: u128) -> String {
        let (block, offset) = (address >> OFFSET_BITS, address & mask(OFFSET_BITS));
        let variables = &self.interpreter.model.variables;
        let object = match variables.iter().find(|variable| variable.block.map(u128::from) == Some(block)) {
            _ if address == 0 => return "NULL".into(),
            _ if block == 0 => return format!("{offset:#x}"),
            Some(variable) => format!("&{}", variable.name.split(['.', '[']).next().unwrap_or_default()),
            None => format!("block#{block}"),
        };
        if offset == 0 { object } else { format!("{object}{:+}", signed(offset, OFFSET_BITS)) }
    }

    fn line_of(&self, state: &State, thread: usize) -> String {
        self.interpreter.model.place(self.interpreter.user_span(state, thread))
    }

    pub(super) fn violation(&mut self, state: &State, violation: Violation) {
        match violation {
            Violation::Race(race) => self.race(state, &race),
            Violation::Deadlock => self.deadlock(state),
            Violation::Fault(thread, fault) => {
                self.about_to(state, thread);
                self.finding = Some(fault.message.clone());
                self.fault_site = Some(self.interpreter.user_span(state, thread));
            }
            Violation::Leak(block) => {
                let span = self.allocations.get(&block);
                let place = span.map(|&span| format!(", allocated at {},", self.interpreter.model.place(span)));
                self.finding = Some(format!("the last pointer to block#{block}{} is lost", place.unwrap_or_default()));
            }
        }
    }

    fn race(&mut self, state: &State, race: &Race) {
        let mut sides = [race.first, race.second];
        self.about_to_all(state, &mut sides, |&(thread, _)| thread);
        let [first, second] = sides.map(|(thread, access)| {
            format!(
                "thread {thread} {} it at {}",
                if access.writes { "writes" } else { "reads" },
                self.line_of(state, thread)
            )
        });
        self.raced = Some(race.first.1.variable);
        self.finding = Some(format!("data race on {}: {first} while {second}", race.first.1.name));
    }

    fn deadlock(&mut self, state: &State) {
        let waits = |&thread: &usize| {
            self.interpreter.location(state, thread).is_some_and(|at| at.kind == LocationKind::Waiting)
                && (self.interpreter.stutters(state) || !self.interpreter.is_ready(state, thread))
        };
        let mut waiting: Vec<usize> = (0..state.threads.len()).filter(waits).collect();
        if self.interpreter.model.dead_ends == DeadEnds::Stop {
            self.finding = Some("no transition is enabled".into());
            return;
        }
        let accounts: Vec<String> = waiting.iter().map(|&thread| self.blocked(state, thread)).collect();
        self.finding = Some(format!("deadlock: {}", accounts.join("; ")));
        self.about_to_all(state, &mut waiting, |&thread| thread);
    }

    fn blocked(&self, state: &State, thread: usize) -> String {
        let own: Vec<&str> =
            self.held.values().filter(|(_, holders)| holders.contains(&thread)).map(|(name, _)| &name[..]).collect();
        let holds = if own.is_empty() { String::new() } else { format!(" holds {} and", own.join(", ")) };
        let wanted = self.wanted_lock(state, thread).map(|(address, name)| match self.held.get(&address) {
            Some((name, holders)) if !holders.is_empty() => format!(" for {name}, which thread {} holds,", holders[0]),
            _ => format!(" for {name}"),
        });
        format!("thread {thread}{holds} waits{} at {}", wanted.unwrap_or_default(), self.line_of(state, thread))
    }

    /// The lock that the thread would take in the atomic section that it waits to enter.
    fn wanted_lock(&self, state: &State, thread: usize) -> Option<(u128, &'a str)> {
        let frame = state.threads[thread].stack.last()?;
        let transitions = &self.interpreter.model.procedures[frame.procedure].transitions;
        let mut locations = indexmap::IndexSet::from([frame.location]);
        let mut next = 0;
        while let Some(&location) = locations.get_index(next) {
            next += 1;
            for step in self.interpreter.outgoing[frame.procedure][location].iter().map(|&id| &transitions[id]) {
                match (&step.lock, &step.action) {
                    (Some(event), _) if event.kind != LockEventKind::Release && !event.lock.has_inputs() => {
                        return Some((self.interpreter.evaluate(state, thread, event.lock, &[]).scalar(), &event.name));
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
        if !self.interpreter.has_ended(state) {
            self.deadlock(state);
        } else {
            self.finding = Some("the program ends, and its last state repeats for ever".into());
        }
    }
}
