//! What a pass over the threads has found: who accesses what, and under which locks.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Expr, FaultKind, Location, ProcedureId, VarId};

use super::state::LockMode;
use super::threads::{Kinds, Threads};

#[derive(Default)]
pub struct Found<'a> {
    pub threads: Threads,
    pub writers: BTreeMap<VarId, Kinds>,
    pub accesses: BTreeMap<VarId, BTreeMap<Record, &'a Location>>,
    /// For each global, the scalars that are zero whenever it is given a value that may not be.
    pub set_only_without: BTreeMap<VarId, BTreeSet<VarId>>,
    pub held_at_writes: BTreeMap<VarId, BTreeSet<VarId>>,
    /// The globals that may lose their initial value before a second thread starts.
    pub changed_alone: BTreeSet<VarId>,
    pub not_restored: BTreeSet<(VarId, VarId)>,
    /// For each kind of fault that may happen, a place.
    pub faults: BTreeMap<FaultKind, &'a Location>,
    pub misuse: Misuse,
    /// The locks that were taken to work.
    pub relied_on: BTreeSet<(VarId, LockMode)>,
    pub unsupported: Option<&'a Location>,
}

/// Variables that some write uses against the rules.
#[derive(Default)]
pub struct Misuse {
    pub locks: BTreeSet<(VarId, LockMode)>,
    /// A thread may set another's element.
    pub announcements: BTreeSet<VarId>,
}

/// A cell, in terms that mean the same to any thread that makes an access to the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub variable: VarId,
    /// The index, if all threads agree on it. For a scalar, any constant.
    pub fixed: Option<Expr>,
    /// The index less that of the access.
    pub relative: Option<Expr>,
}

impl Name {
    pub fn is_same(&self, other: &Name) -> bool {
        let agree = |mine: Option<Expr>, theirs| mine.is_some() && mine == theirs;
        self.variable == other.variable && (agree(self.fixed, other.fixed) || agree(self.relative, other.relative))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Protection {
    pub cell: Name,
    pub mode: LockMode,
    pub saw_zero: Vec<Name>,
}

/// An access, with what is known when it is made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    pub kind: ProcedureId,
    pub writes: bool,
    pub atomic: bool,
    pub index: Option<u128>,
    pub protections: Vec<Protection>,
    pub started: Kinds,
    pub announced: BTreeSet<VarId>,
    pub awaited: BTreeSet<(ProcedureId, VarId)>,
}

impl Record {
    pub fn excludes(&self, other: &Record, misuse: &Misuse) -> bool {
        let is_sound = |it: &&Protection| !misuse.locks.contains(&(it.cell.variable, it.mode));
        let waited_for =
            |later: &Protection, earlier: &Protection| later.saw_zero.iter().any(|cell| cell.is_same(&earlier.cell));
        let theirs = || other.protections.iter().filter(is_sound);
        self.protections
            .iter()
            .filter(is_sound)
            .any(|mine| theirs().any(|theirs| waited_for(mine, theirs) && waited_for(theirs, mine)))
    }
}
