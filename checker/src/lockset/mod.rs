//! Proves that a model has no data race, for any number of threads, by looking at one kind of thread at a time.
//!
//! An abstract interpretation finds, for each access, the locks that are surely held and the threads that may exist
//! (lock sets as in Savage et al., "Eraser", TOCS 1997, computed statically). Two accesses cannot race if their locks
//! exclude each other, their threads never run together, both are atomic, or one is to a block that is not yet shared.
//!
//! Locks are not declared but inferred, so that homemade ones count too. A thread *holds* a cell from the moment at which
//! it atomically finds it zero and sets it, or counts it up, until it undoes that. As long as no other write can make
//! the cell zero, a held cell is not zero; so two holds cannot coexist if each began while the other's cell was zero.

mod conflicts;
mod effects;
mod equalities;
mod flow;
mod found;
mod guarded;
mod interference;
mod state;
mod threads;

use cverify_model::{Budget, Check, Model};
use found::Found;
use interference::Interference;

use flow::Flow;
use guarded::Guarded;
use state::LockMode;

/// `Err` says why there is no proof. There may be no race all the same.
pub fn prove_race_freedom(model: &Model, budget: &Budget) -> Result<(), String> {
    if !model.is_concurrent() {
        return model.locations().try_for_each(flow::require_modelled);
    }
    let (found, _) = find_locks(model, budget)?;
    conflicts::rule_out(model, &found, budget)
}

/// Proves a check from what threads know of their own variables and of those that their locks guard.
pub fn prove_no_faults(model: &Model, check: Check, budget: &Budget) -> Result<(), String> {
    let (found, mut interference) = find_locks(model, budget)?;
    interference.guarded = Guarded::new(model, &found);
    loop {
        let found = Flow::explore(model, &interference, budget)?;
        let is_needed = |&(lock, mode): &(_, LockMode)| mode == LockMode::Flag && interference.guarded.relies_on(lock);
        if found.misuse.locks.iter().any(|lock| found.relied_on.contains(lock) || is_needed(lock)) {
            return Err("a lock may be released by a thread that does not hold it".into());
        }
        // Fewer guesses would only allow more.
        if let Some((_, place)) = found.faults.iter().find(|(kind, _)| check.is_violated_by(**kind)) {
            return Err(format!("the locks alone do not rule out a failure at {}", model.place(place.span)));
        }
        if found.not_restored.is_empty() {
            return Ok(());
        }
        interference.guarded.restored.retain(|guess| !found.not_restored.contains(guess));
    }
}

fn find_locks<'a>(model: &'a Model, budget: &Budget) -> Result<(Found<'a>, Interference), String> {
    // The first pass finds out who writes what, so that the next can rely on the variables that stay as they are.
    let mut interference = Interference::new(Flow::explore(model, &Interference::default(), budget)?);
    loop {
        let found = Flow::explore(model, &interference, budget)?;
        if found.relied_on.is_disjoint(&found.misuse.locks) {
            found.unsupported.into_iter().try_for_each(flow::require_modelled)?;
            return Ok((found, interference));
        }
        interference.distrusted.extend(found.misuse.locks);
    }
}
