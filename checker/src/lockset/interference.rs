//! What a thread may assume of the others, from what an earlier pass has found.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{ProcedureId, VarId};

use super::found::Found;
use super::guarded::Guarded;
use super::state::LockMode;
use super::threads::Kinds;

/// Which globals change under a thread's feet. By default, all may.
#[derive(Default)]
pub struct Interference {
    unique: Kinds,
    /// Who writes each variable while there may be other threads. `None` if that is not known.
    writers: Option<BTreeMap<VarId, Kinds>>,
    set_only_without: BTreeMap<VarId, BTreeSet<VarId>>,
    pub guarded: Guarded,
    /// Locks that turned out not to work.
    pub distrusted: BTreeSet<(VarId, LockMode)>,
}

impl Interference {
    pub fn new(found: Found) -> Interference {
        let Found { threads, writers, set_only_without, .. } = found;
        Interference { unique: threads.unique(), writers: Some(writers), set_only_without, ..Interference::default() }
    }

    /// Whether nobody sets `other` while `lock` is held.
    pub fn keeps_zero(&self, lock: VarId, mode: LockMode, other: VarId) -> bool {
        !self.distrusted.contains(&(lock, mode))
            && self.set_only_without.get(&other).is_some_and(|zeros| zeros.contains(&lock))
    }

    /// It keeps one value from the start of the second thread on.
    pub fn is_fixed(&self, variable: VarId) -> bool {
        self.writers.as_ref().is_some_and(|writers| !writers.contains_key(&variable))
    }

    /// No other thread writes it.
    pub fn is_own(&self, variable: VarId, kind: ProcedureId) -> bool {
        let is_only_writer = |kinds: &Kinds| self.unique.contains(&kind) && kinds.iter().all(|writer| *writer == kind);
        self.writers.as_ref().is_some_and(|writers| writers.get(&variable).is_none_or(is_only_writer))
    }
}
