//! Which kinds of thread there are and who starts them. A kind is the procedure that its threads start in.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Model, ProcedureId, VarId};

use super::flow::Found;
use super::guarded::Guarded;
use super::state::Manner;

pub type Kinds = BTreeSet<ProcedureId>;

#[derive(Default)]
pub struct Threads {
    initial: Vec<ProcedureId>,
    children: BTreeMap<ProcedureId, Kinds>,
    /// Those that one thread may start twice.
    repeated: Kinds,
}

impl Threads {
    pub fn new(model: &Model) -> Threads {
        Threads { initial: model.processes.clone(), ..Threads::default() }
    }

    pub fn note_start(&mut self, parent: ProcedureId, child: ProcedureId, again: bool) {
        self.children.entry(parent).or_default().insert(child);
        self.repeated.extend(again.then_some(child));
    }

    /// The kinds of which a run has at most one thread.
    pub fn unique(&self) -> Kinds {
        let mut starts: BTreeMap<ProcedureId, usize> = BTreeMap::new();
        self.initial
            .iter()
            .chain(self.children.values().flatten())
            .for_each(|kind| *starts.entry(*kind).or_default() += 1);
        let (mut unique, mut pending) = (Kinds::new(), self.initial.clone());
        while let Some(kind) = pending.pop() {
            if starts[&kind] == 1 && !self.repeated.contains(&kind) && unique.insert(kind) {
                pending.extend(self.children.get(&kind).into_iter().flatten());
            }
        }
        unique
    }

    /// The kinds that can exist while the only thread of `kind` has started no more than `started`.
    pub fn existing(&self, kind: ProcedureId, started: &Kinds) -> Kinds {
        let (mut existing, mut pending) = (Kinds::new(), self.initial.clone());
        while let Some(next) = pending.pop() {
            if existing.insert(next) {
                pending
                    .extend(if next == kind { Some(started) } else { self.children.get(&next) }.into_iter().flatten());
            }
        }
        existing
    }
}

/// Which globals change under a thread's feet. By default, all may.
#[derive(Default)]
pub struct Interference {
    unique: Kinds,
    /// Who writes each variable while there may be other threads. `None` if that is not known.
    writers: Option<BTreeMap<VarId, Kinds>>,
    set_only_without: BTreeMap<VarId, BTreeSet<VarId>>,
    pub guarded: Guarded,
    /// Locks that turned out not to work.
    pub distrusted: BTreeSet<(VarId, Manner)>,
}

impl Interference {
    pub fn new(found: Found) -> Interference {
        let Found { threads, writers, set_only_without, .. } = found;
        Interference { unique: threads.unique(), writers: Some(writers), set_only_without, ..Interference::default() }
    }

    /// Whether nobody sets `other` while `lock` is held.
    pub fn keeps_zero(&self, lock: VarId, manner: Manner, other: VarId) -> bool {
        !self.distrusted.contains(&(lock, manner))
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
