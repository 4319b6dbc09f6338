//! The abstract state of one thread.

use std::collections::BTreeSet;

use cverify_model::{Expr, Kind, ProcedureId, Sort, VarId};

use super::equalities::{Equalities, mentions};
use super::threads::Kinds;
use crate::tuning::lockset::REMEMBERED_SIZE;

/// A global scalar, or one element of a global array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub variable: VarId,
    pub index: Option<Expr>,
}

impl Cell {
    /// The cell that an expression reads, if that is all that it does.
    pub fn read_by(expr: Expr) -> Option<Cell> {
        match expr.kind() {
            Kind::Var(variable) if !expr.sort().is_array() => Some(Cell { variable, index: None }),
            Kind::Select(array, index) => Some(Cell { variable: array.as_var()?, index: Some(index) }),
            _ => None,
        }
    }

    pub fn carried(self, carry: impl Fn(Expr) -> Option<Expr>) -> Option<Cell> {
        Some(Cell { index: self.index.map_or(Some(None), |index| carry(index).map(Some))?, ..self })
    }
}

/// How a cell is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockMode {
    /// Set from zero, so by one thread at a time.
    Flag,
    /// Counted up by one, like the readers of a lock.
    Counter,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hold {
    pub cell: Cell,
    pub mode: LockMode,
    /// The cells that were zero when it began.
    pub saw_zero: Vec<Cell>,
}

/// What states must have in common to be joined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Situation {
    pub atomic: u32,
    pub holds: BTreeSet<Hold>,
    /// The [`ticket`]s of blocks that this thread allocated and no other can know.
    pub fresh: BTreeSet<Expr>,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub situation: Situation,
    pub equalities: Equalities,
    /// The kinds of thread that this one may have started.
    pub started: Kinds,
    /// The arrays in which it may have written its own element, as a thread does to say that it is done.
    pub announced: BTreeSet<VarId>,
    /// The threads whose elements it has surely seen set.
    pub awaited: BTreeSet<(ProcedureId, VarId)>,
}

/// Stands for the value that an allocation counter had when the thread last counted it up.
pub fn ticket(counter: VarId, sort: Sort) -> Expr {
    Expr::symbol(2 * u64::from(counter.0), sort)
}

/// Stands for the number of the thread of this kind that was started last.
pub fn number_of(kind: ProcedureId) -> Expr {
    Expr::symbol(2 * u64::from(kind.0) + 1, Sort::Bits(32))
}

pub fn numbered_by(expr: Expr) -> Option<ProcedureId> {
    let Kind::Symbol(symbol) = expr.kind() else { return None };
    (symbol % 2 == 1).then_some(ProcedureId((symbol / 2) as u32))
}

impl State {
    /// Other threads may come to know the blocks that this value is made from.
    pub fn publish(&mut self, value: Expr) {
        self.situation.fresh.retain(|ticket| !mentions(value, |leaf| leaf == *ticket));
    }

    /// Gives variables new values, all at once, and forgets the other leaves that `is_gone` names.
    pub fn assign(&mut self, assignments: &[(Expr, Expr)], is_gone: impl Fn(Expr) -> bool) {
        let changes = |leaf: Expr| is_gone(leaf) || assignments.iter().any(|(variable, _)| *variable == leaf);
        // A value that lives on in a variable, perhaps with a constant added, can still be named.
        let heirs = || assignments.iter().filter(|(variable, _)| !is_gone(*variable) && !variable.sort().is_array());
        let heir = |leaf: Expr| {
            let (variable, value) = heirs().find(|(_, value)| value.split_offset().0 == leaf)?;
            Some(if *value == leaf { *variable } else { *variable - (*value - leaf) })
        };
        let carry = |expr: Expr| match mentions(expr, changes) {
            false => Some(expr),
            true if mentions(expr, |leaf| changes(leaf) && heir(leaf).is_none()) => None,
            true => Some(expr.substitute(|leaf| if changes(leaf) { heir(leaf) } else { None })),
        };
        let zeros: Vec<_> = heirs().map(|(_, value)| self.equalities.is_zero(*value)).collect();
        let mut lost = self.equalities.carry(carry);
        for (&(variable, value), is_zero) in heirs().zip(zeros) {
            match carry(value).filter(|value| value.size() <= REMEMBERED_SIZE && *value != variable) {
                Some(value) => self.equalities.define(variable, value),
                None => {
                    self.equalities.define_roughly(variable, is_zero);
                    lost.push(value);
                }
            }
        }
        for value in lost.into_iter() {
            self.publish(value);
        }
        let carried = |Hold { cell, mode, saw_zero }| {
            let saw_zero = saw_zero.into_iter().filter_map(|cell| cell.carried(carry)).collect();
            Some(Hold { cell: cell.carried(carry)?, mode, saw_zero })
        };
        self.situation.holds = std::mem::take(&mut self.situation.holds).into_iter().filter_map(carried).collect();
        self.situation.fresh.retain(|ticket| !is_gone(*ticket));
    }

    /// Covers another state of the same situation too, and says whether that changed this one.
    pub fn join(&mut self, other: &State) -> bool {
        let sizes = |state: &State| {
            (state.started.len(), state.announced.len(), state.awaited.len(), state.situation.fresh.len())
        };
        let before = sizes(self);
        let (lost, forgot) = self.equalities.meet(&other.equalities);
        for value in lost.into_iter() {
            self.publish(value);
        }
        self.started.extend(&other.started);
        self.announced.extend(&other.announced);
        self.awaited.retain(|thread| other.awaited.contains(thread));
        forgot || sizes(self) != before
    }
}
