//! Keeps the runs apart in which a driver has chosen another chip's description, so that a table stays with its length.
//!
//! A *table* is a block that nothing has written, such as a constant or a function. A state's *variant* is the pointers to
//! tables that the program has stored. States of two variants are not joined while there is room, nor are the starts of the
//! threads that they spawn. Any variant is sound for any state.

use std::hash::{BuildHasher, Hash, Hasher};

use cverify_model::{Expr, Kind, Transition, VarId};
use rustc_hash::FxBuildHasher;

use crate::evaluate::{Evaluator, Facts};
use crate::program::{Owner, Program, Role};
use crate::state::State;
use crate::step::Machine;
use crate::store::Store;
use crate::tuning::LARGEST_REFINED;
use crate::value::{Base, Symbol, Value};

pub fn is_table(symbol: &Symbol, store: &Store, program: &Program) -> bool {
    matches!(symbol.base, Base::Fixed(_))
        && store.entry(program.slot(Owner::Base(symbol.base))).is_none_or(|entry| entry.cells.is_empty())
}

/// The kernel's own pointers say only how a device was matched.
fn describes(variable: VarId, program: &Program) -> bool {
    program.precision.variants > 1 && program.is_pointer(variable) && !program.model.variables[variable].hidden
}

pub fn of(store: &Store, program: &Program) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    let entries = store.entries().take_while(|_| program.precision.variants > 1);
    for (cell, value) in entries.flat_map(|(_, entry)| &entry.cells) {
        let is_kept = || describes(cell.variable, program) && program.roles[cell.variable] == Role::Data;
        if let Some(table) = value.only_symbol().filter(|it| is_kept() && is_table(it, store, program)) {
            (cell.variable, cell.offset, table.base, table.offset).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// What an assignment gives, or reads that from, if it is one of several tables; and each of those.
fn open_choice(evaluator: &mut Evaluator, variable: VarId, value: Expr) -> Option<(Expr, Vec<Value>)> {
    let (program, value) = (evaluator.rely.program, evaluator.chosen(value));
    let given = if let Kind::Store(_, _, element) = value.kind() { element } else { value };
    (!given.sort().is_array() && given.size() <= LARGEST_REFINED).then_some(())?;
    let tables = Some(evaluator.value(given)).filter(|it| it.has_symbols() && !it.is_single())?;
    tables.symbols().iter().all(|it| is_table(it, &evaluator.state.store, program)).then_some(())?;
    // The description that it is read from has further members.
    let holder = if let Kind::Select(_, index) = given.kind() { evaluator.choice_in(index) } else { None };
    match holder {
        Some((holder, descriptions)) => Some((holder, descriptions.parts().collect())),
        None if program.roles[variable] == Role::Register => {
            (tables.symbols().len() > 1).then(|| (given, tables.parts().collect()))
        }
        None => Some((given, tables.members(program.precision.variants).filter(|it| it.len() > 1)?)),
    }
}

impl Machine<'_> {
    /// Splits the state by the table that the transition chooses.
    pub fn by_variants(&self, state: &State, facts: &Facts, transition: &Transition) -> Option<Vec<(State, Facts)>> {
        let mut pointers = transition.assignments.iter().filter(|it| describes(it.0, self.rely.program));
        let (choice, members) =
            pointers.find_map(|&(id, value)| open_choice(&mut self.evaluator(state, facts.clone()), id, value))?;
        let given = |member| {
            let mut evaluator = self.evaluator(state, facts.clone());
            evaluator.refine(choice, &member).then(|| self.commit(state, evaluator.facts))?
        };
        Some(members.into_iter().filter_map(given).collect())
    }
}
