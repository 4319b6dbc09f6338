//! One attempt of one thread: a step or an atomic section that others can see, and the local steps that follow it.
//!
//! Invariant: an attempt is a function of the state and of its decisions, so running it again with the last decision
//! changed gives each of its alternatives once.

use std::hash::BuildHasher;

use cverify_model::{
    Action, Budget, Expr, FaultKind, Kind, Location, LocationKind, LockEventKind, Model, Notation, Order, ProcedureId,
    Sort, Span, Stop, Transition, TransitionId, VarId,
};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::memory::Touch;
use super::program::{Place, Program, Storage};
use super::state::{Clocks, Frame, Move, State, Status, Thread};
use super::value::{Tainted, Val};
use super::{Findings, Node, Violation};
use crate::MemoryModel;
use crate::run::Ending;
use crate::tuning::{LARGEST_CHOICE, MOST_STEPS, MOST_THREADS};

/// Why an attempt leads nowhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    /// The step cannot be made in this way.
    Impossible,
    /// It was only made to show a violation.
    Shown,
    /// The step has been made, and the thread cannot get anywhere from there.
    Stuck,
    Stopped(Stop),
}

#[derive(Clone, Copy)]
pub struct Decision {
    pub taken: usize,
    pub count: usize,
    /// What the solver said, where that is all that it records.
    answer: u128,
}

#[derive(Default)]
pub struct Attempt {
    pub thread: usize,
    pub decisions: Vec<Decision>,
    pub made: usize,
    pub halt: Option<Halt>,
    /// The position of its first move, and whether its events are in the graph yet.
    pub first: usize,
    pub site: u64,
    pub is_committed: bool,
    /// Reads take the last write and leave no trace.
    pub is_peeking: bool,
    pub touches: Vec<Touch>,
    pub fences: SmallVec<[(Order, Span); 1]>,
    pub children: SmallVec<[usize; 2]>,
    pub lock: Option<LockEventKind>,
    /// It has missed a write, assumed something of the symbols, or taken a step that no run relies on.
    pub is_stale: bool,
    pub is_conditional: bool,
    pub is_optional: bool,
    pub taint: u32,
    pub hypotheses: Vec<Expr>,
    pub inputs: SmallVec<[(u32, Sort, Val); 2]>,
    /// It differs for each step whose expressions are evaluated.
    pub step: u64,
}

pub struct Machine<'a> {
    pub model: &'a Model,
    pub memory: MemoryModel,
    pub program: &'a Program,
    pub state: &'a mut State,
    pub nodes: &'a mut Vec<Node>,
    pub findings: &'a mut Findings,
    pub attempt: Attempt,
    /// Values of expressions, by their hashes, with the step for which they hold.
    pub remembered: Vec<Option<(Expr, u64, Tainted)>>,
    pub solver: Option<cverify_smt::Solver>,
    pub budget: &'a Budget,
    /// That the budget has not been charged for.
    pub work: u64,
}

impl<'a> Machine<'a> {
    pub fn thread(&mut self) -> &mut Thread {
        &mut self.state.threads[self.attempt.thread]
    }

    pub fn here(&self) -> (&'a Location, &'a Place, &'a [Transition]) {
        let thread = &self.state.threads[self.attempt.thread];
        let id = self.state.frames[thread.frame].procedure;
        let procedure = &self.model.procedures[id];
        (&procedure.locations[thread.location], &self.program.places[id][thread.location], &procedure.transitions)
    }

    pub fn register(&self, storage: Storage) -> usize {
        let thread = &self.state.threads[self.attempt.thread];
        match storage {
            Storage::Local(slot) => self.state.frames[thread.frame].base + slot,
            Storage::Thread(slot) => thread.own + slot,
            Storage::Counter(slot) => slot,
            Storage::Memory(..) => unreachable!("memory is no register"),
        }
    }

    fn decide(&mut self, first: impl FnOnce(&mut Self) -> Decision) -> Option<Decision> {
        if self.attempt.made == self.attempt.decisions.len() {
            let decision = first(self);
            self.attempt.halt.is_none().then(|| self.attempt.decisions.push(decision))?;
        }
        self.attempt.made += 1;
        Some(self.attempt.decisions[self.attempt.made - 1])
    }

    pub fn choose(&mut self, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        self.decide(|_| Decision { taken: 0, count, answer: 0 }).map_or(0, |it| it.taken)
    }

    /// The solver is asked once, since it might not say the same again.
    pub fn recall(&mut self, ask: impl FnOnce(&mut Self) -> u128) -> u128 {
        self.decide(|this| Decision { taken: 0, count: 1, answer: ask(this) }).map_or(0, |it| it.answer)
    }

    pub fn doubt(&mut self, why: &str) {
        let span = self.here().0.span;
        self.findings.doubt.get_or_insert_with(|| format!("{}: {why}", self.model.place(span)));
    }

    pub fn check(&self) -> Result<(), Halt> {
        self.attempt.halt.map_or(Ok(()), Err)
    }

    pub fn begin(&mut self, thread: usize) {
        let attempt = &mut self.attempt;
        (attempt.thread, attempt.made, attempt.halt, attempt.first, attempt.lock) =
            (thread, 0, None, self.state.moves.len(), None);
        (attempt.is_committed, attempt.is_peeking, attempt.is_stale, attempt.is_conditional, attempt.is_optional) =
            Default::default();
        let Thread { frame, location, .. } = self.state.threads[thread];
        attempt.site = FxBuildHasher.hash_one((self.state.frames[frame].context, location));
        attempt.touches.clear();
        attempt.fences.clear();
        attempt.children.clear();
        self.state.save(thread);
    }

    pub fn run(&mut self) -> Result<(), Halt> {
        for _ in 0..MOST_STEPS {
            self.work += 1;
            let has_moved = self.step()?;
            if !self.attempt.is_committed
                && (self.thread().depth == 0 || !has_moved || self.thread().status == Status::Ended)
            {
                self.commit()?;
            }
            if self.attempt.is_committed && self.thread().status != Status::Ready {
                return Ok(());
            }
            if !self.attempt.is_committed {
                continue;
            }
            self.lap()?;
            if !self.here().1.is_local {
                return Ok(());
            }
        }
        self.doubt("a loop is too long to follow");
        Err(self.blocked())
    }

    fn blocked(&self) -> Halt {
        if self.attempt.is_committed { Halt::Stuck } else { Halt::Impossible }
    }

    /// Says whether there was one to make.
    fn step(&mut self) -> Result<bool, Halt> {
        let ((location, place, transitions), decisions) = (self.here(), self.attempt.made);
        self.attempt.inputs.clear();
        self.attempt.step += 1;
        let mut written = self.declare_accesses(location);
        for &mark in &place.watched {
            self.offer(Violation::Mark(mark), Expr::bool(true), Ending::Mark(mark))?;
        }
        for fault in &location.faults {
            self.offer(
                Violation::Fault(fault.kind, location.span),
                fault.condition,
                Ending::Fault(self.attempt.thread, fault.kind),
            )?;
        }
        if !matches!(location.kind, LocationKind::Plain | LocationKind::Waiting | LocationKind::Idle) {
            return self.stop_at(location).map(|()| false);
        }
        let is_enabled = |this: &mut Self| {
            place.outgoing.iter().copied().filter(|&it| this.is_true(transitions[it].guard)).collect()
        };
        let (enabled, taint): (SmallVec<[TransitionId; 2]>, _) = self.tainted(is_enabled);
        self.check()?;
        if enabled.is_empty() && self.thread().depth > 0 && location.kind != LocationKind::Plain {
            self.doubt("a thread waits inside an atomic section");
        }
        let &id = enabled.get(self.choose(enabled.len())).ok_or(self.blocked())?;
        let has_decided = self.attempt.made > decisions;
        let thread = self.thread();
        (thread.control, thread.activity) = (thread.control.max(taint), thread.activity + u32::from(has_decided));
        written.drain(..).for_each(|touch| self.attempt.touches[touch].is_written = true);
        self.take(id, &transitions[id]);
        self.check().map(|()| true)
    }

    fn stop_at(&mut self, location: &Location) -> Result<(), Halt> {
        if let LocationKind::Unsupported(what) = &location.kind {
            self.findings.unsupported.get_or_insert_with(|| (location.span, what.clone()));
        }
        if location.kind != LocationKind::ThreadEnd && self.thread().depth > 0 {
            return Err(self.blocked());
        }
        // The other threads may still move before the program ends.
        if location.kind == LocationKind::ProgramEnd && self.state.moves.len() > self.attempt.first {
            self.state.moves.pop();
        }
        (self.thread().status, self.thread().can_retract) =
            (if location.kind == LocationKind::ThreadEnd { Status::Ended } else { Status::Stuck }, false);
        Ok(())
    }

    /// Where the condition can be true, one alternative of the attempt ends here to show that.
    fn offer(&mut self, violation: Violation, condition: Expr, ending: Ending) -> Result<(), Halt> {
        let condition = self.value(condition);
        self.check()?;
        if condition == Val::Known(0) || self.choose(2) == 1 {
            return Ok(());
        }
        let condition = condition.expr(Sort::Bool);
        if self.recall(|this| (!this.findings.has(violation) && !this.solve(Some(condition)).is_unsat()).into()) == 1 {
            self.state.path.push(condition);
            if self.attempt.is_committed || self.commit().is_ok() {
                self.report(violation, ending);
            }
        }
        Err(self.attempt.halt.filter(|halt| matches!(halt, Halt::Stopped(_))).unwrap_or(Halt::Shown))
    }

    /// The last read that gave a pointer which the step checks.
    pub fn dereferenced(&self, location: &Location) -> u32 {
        let checked = location
            .faults
            .iter()
            .filter(|fault| fault.kind == FaultKind::Memory)
            .flat_map(|fault| fault.condition.variables());
        let pointers = checked
            .filter(|&it| self.model.variables[it].notation == Notation::Pointer)
            .map(|it| self.program.storage[it]);
        pointers
            .filter(|it| !matches!(it, Storage::Memory(..)))
            .map(|it| self.state.registers[self.register(it)].1)
            .max()
            .unwrap_or(0)
    }

    fn take(&mut self, id: TransitionId, transition: &'a Transition) {
        let (mut registers, mut cells) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
        for &(variable, value) in &transition.assignments {
            match self.program.storage[variable] {
                Storage::Memory(..) => self.stores(variable, value, &mut cells),
                storage => registers.push((self.register(storage), self.tainted(|this| this.value(value)))),
            }
        }
        let operands: SmallVec<[_; 4]> =
            transition.action.operands().iter().map(|&it| self.tainted(|this| this.value(it))).collect();
        registers.into_iter().for_each(|(register, value)| self.state.set(register, value));
        cells.into_iter().for_each(|(variable, index, value)| self.store(variable, index, value));
        self.attempt.is_optional |= transition.optional;
        self.attempt.lock = transition.lock.as_ref().map(|event| event.kind).or(self.attempt.lock);

        let (thread, frame) = (self.attempt.thread, self.thread().frame);
        let (procedure, inputs) = (self.state.frames[frame].procedure, self.state.inputs.len());
        self.state.moves.push(Move { thread, transition: id, first: self.attempt.first, procedure, inputs });
        let used = |(input, number): (&cverify_model::Input, u32)| {
            self.attempt.inputs.iter().find(|it| (it.0, it.1) == (number, input.sort)).map(|it| it.2)
        };
        self.state.inputs.extend(transition.inputs.iter().zip(0..).map(used));
        self.thread().location = transition.to;
        self.act(id, &transition.action, &operands);
    }

    /// The cells that an assignment writes, with their values.
    fn stores(&mut self, variable: VarId, value: Expr, cells: &mut SmallVec<[(VarId, u128, Tainted); 4]>) {
        match (value.kind(), value.sort()) {
            (Kind::Var(same), _) if same == variable => {}
            (Kind::Ite(condition, then, otherwise), sort) if sort.is_array() || keeps(variable, value) => {
                let chosen = if self.is_true(condition) { then } else { otherwise };
                self.stores(variable, chosen, cells);
            }
            (Kind::Store(before, index, element), _) => {
                self.stores(variable, before, cells);
                let at = self.value(index);
                cells.push((variable, self.concrete(at, index.sort()), self.tainted(|this| this.value(element))));
            }
            (_, Sort::Array { index, .. }) => {
                for at in self.indices(variable) {
                    cells.push((
                        variable,
                        at,
                        self.tainted(|this| this.element(value, Val::Known(at), Sort::Bits(index))),
                    ));
                }
            }
            _ => cells.push((variable, 0, self.tainted(|this| this.value(value)))),
        }
    }

    fn act(&mut self, id: TransitionId, action: &Action, operands: &[Tainted]) {
        match action {
            Action::None => {}
            Action::AtomicBegin => self.thread().depth += 1,
            Action::AtomicEnd => self.thread().depth = self.thread().depth.saturating_sub(1),
            Action::Call { procedure, .. } => {
                let caller = Some((self.thread().frame, id, self.thread().lap));
                (self.thread().frame, self.thread().location) =
                    (self.enter(*procedure, operands, caller), self.model.procedures[*procedure].entry);
                let callers = |&frame: &usize| self.state.frames[frame].caller.map(|it| it.0);
                let frames = std::iter::successors(caller.map(|it| it.0), callers);
                let depth = frames.filter(|&frame| self.state.frames[frame].procedure == *procedure).count();
                if depth > self.findings.laps as usize {
                    (self.findings.is_cut, self.attempt.halt) = (true, self.attempt.halt.or(Some(self.blocked())));
                }
            }
            Action::Return { .. } => {
                let Some((frame, call, lap)) = self.state.frames[self.state.threads[self.attempt.thread].frame].caller
                else {
                    return self.thread().status = Status::Ended;
                };
                let call = &self.model.procedures[self.state.frames[frame].procedure].transitions[call];
                (self.thread().frame, self.thread().location, self.thread().lap) = (frame, call.to, lap);
                if let Action::Call { results, .. } = &call.action {
                    results.iter().zip(operands).for_each(|(&result, &value)| self.receive(result, value));
                }
            }
            Action::Spawn { .. } if self.state.threads.len() == MOST_THREADS => {
                _ = self.decline("there are too many threads", Sort::Bool)
            }
            Action::Spawn { procedure, number, .. } => {
                let child = self.add_thread(*procedure, operands);
                self.attempt.children.push(child);
                if let Some(number) = *number {
                    self.receive(number, (Val::Known(child as u128), 0));
                }
            }
        }
    }

    fn receive(&mut self, variable: VarId, value: Tainted) {
        match self.program.storage[variable] {
            Storage::Memory(..) if self.attempt.is_committed || self.model.variables[variable].sort.is_array() => {
                self.decline("a call's result goes straight to shared memory", Sort::Bool);
            }
            Storage::Memory(..) => self.store(variable, 0, value),
            storage => self.state.set(self.register(storage), value),
        }
    }

    fn enter(
        &mut self,
        procedure: ProcedureId,
        arguments: &[Tainted],
        caller: Option<(usize, TransitionId, Option<usize>)>,
    ) -> usize {
        let base = self.state.registers.len();
        self.state.registers.extend(self.program.locals[procedure].iter().map(|&value| (value, 0)));
        for (&parameter, &argument) in self.model.procedures[procedure].parameters.iter().zip(arguments) {
            let Storage::Local(slot) = self.program.storage[parameter] else { unreachable!("a parameter is a local") };
            self.state.registers[base + slot] = argument;
        }
        let context = FxBuildHasher
            .hash_one((procedure, caller.map(|(frame, call, _)| (self.state.frames[frame].context, call))));
        self.state.frames.push(Frame { procedure, base, caller, context });
        self.state.frames.len() - 1
    }

    pub fn add_thread(&mut self, procedure: ProcedureId, arguments: &[Tainted]) -> usize {
        let (frame, own) = (self.enter(procedure, arguments, None), self.state.registers.len());
        self.state.registers.extend(self.program.own.iter().map(|&value| (value, 0)));
        let (location, status, clocks) = (self.model.procedures[procedure].entry, Status::Ready, Clocks::default());
        let (depth, start, lap, activity, control, can_retract) = Default::default();
        self.state.threads.push(Thread {
            frame,
            location,
            own,
            depth,
            status,
            clocks,
            start,
            lap,
            activity,
            control,
            can_retract,
        });
        self.state.threads.len() - 1
    }
}

/// Whether the assignment may leave the variable alone.
fn keeps(variable: VarId, value: Expr) -> bool {
    match value.kind() {
        Kind::Ite(_, then, otherwise) if value.size() <= LARGEST_CHOICE => {
            keeps(variable, then) || keeps(variable, otherwise)
        }
        _ => value.as_var() == Some(variable),
    }
}
