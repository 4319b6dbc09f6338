//! Variables that a lock guards. They keep still while it is held, and may have their initial value whenever it is free.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Model, VarId};

use super::found::Found;
use super::state::{LockMode, State};

/// The scalars that a thread holds as flags.
pub fn plain_locks(state: &State) -> BTreeSet<VarId> {
    let holds = state.situation.holds.iter().filter(|hold| hold.mode == LockMode::Flag && hold.cell.index.is_none());
    holds.map(|hold| hold.cell.variable).collect()
}

#[derive(Default)]
pub struct Guarded {
    /// For each variable, the locks that every write holds while there may be other threads.
    locks: BTreeMap<VarId, BTreeSet<VarId>>,
    /// Guesses that a variable has its initial value whenever a lock is free, as (lock, variable).
    pub restored: BTreeSet<(VarId, VarId)>,
}

impl Guarded {
    pub fn new(model: &Model, found: &Found) -> Guarded {
        let mut guarded = Guarded { locks: found.held_at_writes.clone(), restored: BTreeSet::new() };
        for (&id, locks) in &mut guarded.locks {
            locks.retain(|lock| !found.misuse.locks.contains(&(*lock, LockMode::Flag)));
            let is_known = model.variables[id].initial.is_some_and(|initial| initial.as_const().is_some());
            if is_known && !found.changed_alone.contains(&id) {
                guarded.restored.extend(locks.iter().map(|lock| (*lock, id)));
            }
        }
        guarded
    }

    pub fn keeps_still(&self, variable: VarId, held: &BTreeSet<VarId>) -> bool {
        self.locks.get(&variable).is_some_and(|locks| !locks.is_disjoint(held))
    }

    pub fn relies_on(&self, lock: VarId) -> bool {
        self.locks.values().any(|locks| locks.contains(&lock))
    }
}
