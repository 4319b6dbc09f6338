//! Which kinds of thread there are and who starts them. A kind is the procedure that its threads start in.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Model, ProcedureId};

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
