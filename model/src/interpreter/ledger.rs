//! Notes what a run does to the variables that a trace shows.
//!
//! Data that starts arbitrary has no value in the trace until a step reads it; that read is one of the run's inputs.
//!
//! Invariant: the writes so far, applied in order to the start, give each visible cell the interpreter's value, or none.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::names::{Names, is_region};
use super::{Interpreter, State, Update};
use crate::{Call, Change, Expr, Kind, Owner, Scope, Specification, Value, VarId};

/// The most cells of an array that one assignment tells, and that it notes at all.
const MAX_CELLS_TOLD: usize = 16;
const MAX_CELLS_NOTED: usize = 1024;

#[derive(Clone, Copy)]
pub struct Write {
    pub owner: Owner,
    pub variable: VarId,
    pub cell: Option<u128>,
    pub bits: Option<u128>,
    /// It is among the step's values, and not just in its state.
    pub is_told: bool,
}

pub struct Ledger<'a> {
    interpreter: &'a Interpreter<'a>,
    pub names: Names<'a>,
    pub calls: Vec<Call>,
    /// For each thread, its calls as the interpreter stacks them.
    stacks: Vec<Vec<usize>>,
    /// What is arbitrary, but for these cells.
    arbitrary: FxHashMap<(Owner, VarId), FxHashSet<u128>>,
    /// Those that a property names.
    watched: FxHashSet<VarId>,
    /// The globals that have been looked at or assigned, and those of them that were first made arbitrary.
    touched: IndexSet<VarId, FxBuildHasher>,
    declared_later: FxHashSet<VarId>,
    first: State,
    /// Since they were last taken.
    pub writes: Vec<Write>,
}

/// The scalars, and the cells of arrays, on the branches that are taken.
fn cells_read(expressions: impl Iterator<Item = Expr>, value: &dyn Fn(Expr) -> u128) -> Vec<(VarId, Option<u128>)> {
    let mut pending = Vec::from_iter(expressions.map(|expr| (expr, None)));
    let (mut seen, mut cells) = (FxHashSet::default(), Vec::new());
    pending.reverse();
    while let Some((expr, cell)) = pending.pop() {
        match expr.kind() {
            _ if !seen.insert((expr, cell)) => {}
            Kind::Var(id) if cell.is_some() || !expr.sort().is_array() => cells.push((id, cell)),
            Kind::Ite(test, then, otherwise) => {
                pending.extend([(if value(test) == 1 { then } else { otherwise }, cell), (test, None)])
            }
            Kind::Select(array, index) => pending.extend([(array, Some(value(index))), (index, None)]),
            Kind::Store(array, index, element) => {
                pending.extend((cell != Some(value(index))).then_some((array, cell)));
                pending.extend([(element, None), (index, None)]);
            }
            kind => pending.extend(kind.operands().rev().map(|operand| (operand, None))),
        }
    }
    cells
}

impl Write {
    pub fn key(&self) -> (Owner, VarId, Option<u128>) {
        (self.owner, self.variable, self.cell)
    }

    pub fn change(&self, names: &Names) -> Option<Change> {
        let Write { owner, variable, cell, bits, .. } = *self;
        let (name, value) = (names.cell(variable, cell)?, bits.map(|bits| names.value_of(variable, bits)));
        Some(Change { owner, variable, cell, name, value })
    }
}

impl<'a> Ledger<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, state: &State) -> Ledger<'a> {
        let (model, names) = (interpreter.model, Names::new(interpreter.model));
        let atoms = model.properties.iter().flat_map(|property| match &property.specification {
            Specification::Ctl(formula) => formula.atoms(),
            Specification::Ltl(formula) => formula.atoms(),
            Specification::Check(_) => Vec::new(),
        });
        let is_net = model.dead_ends == crate::DeadEnds::Stop;
        let places = VarId::range(if is_net { model.variables.len() } else { 0 });
        let named = places.chain(atoms.flat_map(Expr::leaves).filter_map(Expr::as_var));
        let touched: IndexSet<_, _> = named.filter(|&id| names.is_visible(id)).collect();
        let watched: FxHashSet<_> = touched.iter().copied().collect();
        let unset = VarId::enumerate(&model.variables).filter(|(id, it)| it.start().is_none() && !watched.contains(id));
        let arbitrary = unset.map(|(id, _)| ((Owner::Program, id), FxHashSet::default())).collect();
        let (calls, stacks, declared_later, writes) = Default::default();
        let first = state.clone();
        let mut ledger =
            Ledger { interpreter, names, calls, stacks, arbitrary, watched, touched, declared_later, first, writes };
        (0..state.threads.len()).for_each(|thread| _ = ledger.follow(state, thread));
        ledger
    }

    /// Keeps up with a thread's calls and returns. Says whether it has entered a procedure.
    pub fn follow(&mut self, state: &State, thread: usize) -> bool {
        let procedures = &self.interpreter.model.procedures;
        self.stacks.resize(self.stacks.len().max(thread + 1), Vec::new());
        let (frames, stack) = (&state.threads[thread].stack, &mut self.stacks[thread]);
        if let Some(ended) = (stack.len() > frames.len()).then(|| stack.pop()).flatten() {
            self.arbitrary.retain(|(owner, _), _| *owner != Owner::Call(ended));
        }
        let Some(frame) = frames.get(stack.len()) else { return false };
        let caller = stack.iter().copied().rfind(|&call| !procedures[self.calls[call].procedure].library);
        stack.push(self.calls.len());
        self.calls.push(Call { procedure: frame.procedure, caller });
        true
    }

    /// The thread's innermost call of a user's function.
    pub fn user_call(&self, thread: usize) -> Option<usize> {
        let procedures = &self.interpreter.model.procedures;
        self.stacks[thread].iter().copied().rfind(|&call| !procedures[self.calls[call].procedure].library)
    }

    pub fn user_calls(&self) -> impl Iterator<Item = Option<usize>> {
        (0..self.stacks.len()).map(|thread| self.user_call(thread))
    }

    /// Under whom the trace lists it.
    fn owner(&self, thread: usize, variable: VarId) -> Owner {
        let model = self.interpreter.model;
        let own = model.variables[variable].local_of.as_ref().and_then(|function| {
            self.stacks[thread].iter().rfind(|&&call| model.procedures[self.calls[call].procedure].name == *function)
        });
        own.map_or_else(|| self.copy(thread, variable), |&call| Owner::Call(call))
    }

    /// Which copy of the variable the thread sees.
    fn copy(&self, thread: usize, variable: VarId) -> Owner {
        match self.interpreter.model.variables[variable].scope {
            Scope::Global => Owner::Program,
            Scope::Thread => Owner::Thread(thread),
            Scope::Local(_) => Owner::Call(*self.stacks[thread].last().expect("a running thread has a frame")),
        }
    }

    /// The visible variables that these may read.
    pub fn reads_in(&mut self, expressions: impl Iterator<Item = Expr>) -> Vec<VarId> {
        let reads = Vec::from_iter(expressions.flat_map(Expr::variables).filter(|&id| self.names.is_visible(id)));
        self.touched.extend(&reads);
        reads
    }

    pub fn has_arbitrary(&self, thread: usize, variables: &[VarId]) -> bool {
        variables.iter().any(|&id| self.arbitrary.contains_key(&(self.copy(thread, id), id)))
    }

    /// Gives their values to the arbitrary cells that these read, and returns them.
    pub fn read(
        &mut self,
        state: &State,
        thread: usize,
        expressions: impl Iterator<Item = Expr>,
        inputs: &[Value],
    ) -> Vec<Write> {
        let (interpreter, mut found) = (self.interpreter, Vec::new());
        for (variable, cell) in
            cells_read(expressions, &|expr| interpreter.evaluate(state, thread, expr, inputs).scalar())
        {
            let (owner, copy) = (self.owner(thread, variable), self.copy(thread, variable));
            let Some(known) = self.arbitrary.get_mut(&(copy, variable)).filter(|_| self.names.is_visible(variable))
            else {
                continue;
            };
            let value = interpreter.value(state, thread, variable);
            let bits = match cell {
                Some(cell) if known.insert(cell) => value.array().get(cell),
                Some(_) => continue,
                None => self.arbitrary.remove(&(copy, variable)).map_or(0, |_| value.scalar()),
            };
            self.names.note(variable, cell, bits);
            found.push(Write { owner, variable, cell, bits: Some(bits), is_told: false });
        }
        self.writes.extend(&found);
        found
    }

    /// The variable gets any value, as an uninitialised one does.
    pub fn forget(&mut self, thread: usize, variable: VarId, update: &Update) {
        if self.watched.contains(&variable) || matches!(update, Update::Cells(_)) {
            return self.write(thread, variable, update, true);
        }
        self.declared_later.extend(self.touched.insert(variable).then_some(variable));
        self.arbitrary.insert((self.copy(thread, variable), variable), FxHashSet::default());
        self.writes.push(Write {
            owner: self.owner(thread, variable),
            variable,
            cell: None,
            bits: None,
            is_told: false,
        });
    }

    pub fn write(&mut self, thread: usize, variable: VarId, update: &Update, is_told: bool) {
        let (owner, copy) = (self.owner(thread, variable), self.copy(thread, variable));
        self.touched.insert(variable);
        let mut note = |cell: Option<u128>, bits: Option<u128>, is_told: bool| {
            if let Some(bits) = bits {
                self.names.note(variable, cell, bits);
            }
            self.writes.push(Write { owner, variable, cell, bits, is_told });
        };
        match update {
            Update::Whole(Value::Scalar(bits)) => note(None, Some(*bits), is_told),
            Update::Whole(Value::Array(array)) => {
                note(None, array.cells().nth(MAX_CELLS_NOTED).is_none().then(|| array.default_element()), false);
                for (count, (cell, bits)) in array.cells().take(MAX_CELLS_NOTED).enumerate() {
                    let is_own = !is_region(&self.interpreter.model.variables[variable]);
                    note(Some(cell), Some(bits), is_told && is_own && count < MAX_CELLS_TOLD);
                }
            }
            Update::Cells(cells) => {
                for (count, &(cell, bits)) in cells.iter().enumerate() {
                    note(Some(cell), Some(bits), is_told && count < MAX_CELLS_TOLD);
                }
                let known = self.arbitrary.get_mut(&(copy, variable));
                return known.into_iter().for_each(|known| known.extend(cells.iter().map(|it| it.0)));
            }
        }
        self.arbitrary.remove(&(copy, variable));
    }

    /// Notes all by which two states with the same calls differ.
    pub fn catch_up(&mut self, before: &State, after: &State) {
        let (interpreter, model) = (self.interpreter, self.interpreter.model);
        for (id, variable) in VarId::enumerate(&model.variables).filter(|it| !it.1.hidden) {
            for thread in 0..if variable.scope == Scope::Global { 1 } else { before.threads.len() } {
                let innermost = before.threads[thread].stack.last().map(|frame| Scope::Local(frame.procedure));
                let exists = !matches!(variable.scope, Scope::Local(_)) || innermost == Some(variable.scope);
                let value = |state| interpreter.value(state, thread, id);
                if exists && self.names.is_visible(id) && value(before) != value(after) {
                    self.write(thread, id, &Update::Whole(value(after).clone()), false);
                }
            }
        }
    }

    /// The globals that matter, as they were at the start.
    pub fn start(&mut self) -> Vec<Write> {
        let (interpreter, first) = (self.interpreter, self.first.clone());
        let mut globals = Vec::from_iter(self.touched.iter().copied());
        globals.retain(|&id| {
            let variable = &interpreter.model.variables[id];
            let is_known = variable.start().is_some() || self.watched.contains(&id);
            let exists = self.names.is_declared(id) && !is_region(variable) && !self.declared_later.contains(&id);
            variable.scope == Scope::Global && variable.local_of.is_none() && is_known && exists
        });
        globals.sort();
        self.writes.clear();
        for id in globals {
            self.write(0, id, &Update::Whole(interpreter.value(&first, 0, id).clone()), false);
        }
        std::mem::take(&mut self.writes)
    }
}
