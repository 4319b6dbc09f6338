//! What the runs of a search have covered and violated.

use std::sync::Arc;

use cverify_model::{FaultKind, LocationId, ProcedureId, Span, VarId, Witness};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tuning::guided::ATTEMPTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    Fault(FaultKind, Span),
    Race(VarId),
    Deadlock,
    Leak,
}

/// A transition in its calling context, a value of an index, or a fault.
pub type Feature = u64;

/// What all runs so far have shown.
#[derive(Default)]
pub struct Coverage {
    pub covered: FxHashSet<Feature>,
    /// For each procedure and transition, whatever the context.
    pub taken: Vec<Vec<bool>>,
    pub attempts: FxHashMap<Feature, u8>,
    /// How many values of each computed index have been seen.
    pub indices: FxHashMap<u64, u8>,
    pub found: Vec<(Violation, Arc<Witness>)>,
    /// For each violation, whether all its runs hold a guessed event.
    pub met: FxHashMap<Violation, bool>,
    pub unsupported: Option<(ProcedureId, LocationId)>,
}

impl Coverage {
    pub fn is_worth_solving(&self, feature: Feature) -> bool {
        !self.covered.contains(&feature) && self.attempts.get(&feature).is_none_or(|&attempts| attempts < ATTEMPTS)
    }
}
