//! What all threads must agree on: their names, which cells synchronise or count, and how arrays are indexed.
//!
//! The interpreter starts by assuming the best, and gives an assumption up where a step breaks it. Each such change is
//! counted, and what was worked out before the last one is worked out again.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cverify_model::{ProcedureId, TransitionId, VarId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::guarantee::{Digest, DigestId};
use crate::program::{Program, Role, STARTED};
use crate::store::Cell;
use crate::value::ThreadId;

/// Ways to index an array, as bits. The store keeps their cells apart, which is wrong for ways that can meet.
pub type Ways = u8;
/// A number, other than zero, that points into no block.
pub const BY_NUMBER: Ways = 1;
/// A number that may point into some block.
pub const BY_ADDRESS: Ways = 2;
pub const BY_THREAD: Ways = 4;
pub const BY_BLOCK: Ways = 8;

pub fn may_meet(first: Ways, second: Ways) -> bool {
    let meets = |one: Ways, other: Ways| {
        (one & BY_THREAD != 0 && other & (BY_NUMBER | BY_ADDRESS) != 0)
            || (one & BY_BLOCK != 0 && other & BY_ADDRESS != 0)
    };
    meets(first, second) || meets(second, first)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// With its number.
    Process(usize),
    /// One of the first few threads that a unique one starts with this transition.
    Child(u16, (ProcedureId, TransitionId), u8),
    /// Any other thread that this transition starts.
    Many((ProcedureId, TransitionId)),
}

#[derive(Default)]
pub struct Protocol {
    /// With the procedure that each starts in.
    pub threads: IndexMap<Origin, ProcedureId, FxBuildHasher>,
    pub digests: IndexSet<Rc<Digest>, FxBuildHasher>,
    pub changes: u32,
    /// How each array is read, and how it is written.
    ways: FxHashMap<VarId, (Ways, Ways)>,
    demoted: BTreeSet<VarId>,
    uncounted: BTreeSet<Cell>,
    /// The shares that a thread's parent gives it.
    pub gifts: BTreeMap<(u16, Cell), u8>,
}

impl Protocol {
    pub fn thread(&mut self, origin: Origin, procedure: ProcedureId) -> ThreadId {
        let index = self.threads.insert_full(origin, procedure).0;
        self.thread_at(index)
    }

    pub fn thread_at(&self, index: usize) -> ThreadId {
        ThreadId { index: index as u16, is_unique: !matches!(self.origin(index), Origin::Many(_)) }
    }

    pub fn origin(&self, index: usize) -> Origin {
        *self.threads.get_index(index).expect("it is a thread's index").0
    }

    pub fn digest(&mut self, digest: Digest) -> DigestId {
        self.digests.insert_full(Rc::new(digest)).0 as DigestId
    }

    pub fn synchronises(&self, variable: VarId, program: &Program) -> bool {
        variable == STARTED || (program.roles[variable] == Role::Synchronising && !self.demoted.contains(&variable))
    }

    pub fn demote(&mut self, variable: VarId, program: &Program) {
        if variable != STARTED && program.roles[variable] == Role::Synchronising && self.demoted.insert(variable) {
            tracing::debug!("{} does not synchronise", program.model.variables[variable].name);
            self.changes += 1;
        }
    }

    pub fn counts(&self, cell: Cell) -> bool {
        cell.variable != STARTED && !self.uncounted.contains(&cell)
    }

    pub fn stop_counting(&mut self, cell: Cell) {
        self.changes += u32::from(cell.variable != STARTED && self.uncounted.insert(cell));
    }

    /// Notes a read, and says whether it may meet a write that the store has elsewhere.
    pub fn is_blurred(&mut self, variable: VarId, ways: Ways) -> bool {
        let (read, written) = self.ways.entry(variable).or_default();
        *read |= ways;
        may_meet(ways, *written)
    }

    pub fn written(&self, variable: VarId) -> Ways {
        self.ways.get(&variable).map_or(0, |(_, written)| *written)
    }

    pub fn note_write(&mut self, variable: VarId, ways: Ways, program: &Program) {
        let (read, written) = self.ways.entry(variable).or_default();
        let added = ways & !*written;
        *written |= ways;
        let is_mixed = may_meet(*written, *written);
        self.changes += u32::from(may_meet(added, *read));
        if is_mixed {
            self.demote(variable, program);
        }
    }
}
