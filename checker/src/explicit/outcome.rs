//! Why a search has no answer, and how far it got.

use cverify_model::{Outcome, Stop};

use crate::automaton::Untranslated;

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GiveUp {
    #[error("an input or uninitialised data has too many values to try them all")]
    Sampled,
    #[error("the explicit engine takes no variable wider than 64 bits and compares no whole arrays")]
    Unsupported,
    #[error("the explicit engine takes fewer than 128 fair threads, fairness conditions and eventualities")]
    TooManyConditions,
    #[error(transparent)]
    Untranslated(#[from] Untranslated),
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl From<GiveUp> for Outcome {
    fn from(why: GiveUp) -> Outcome {
        Outcome::unknown(why.to_string())
    }
}

pub fn statistics(states: u32, steps: u64) -> Vec<(&'static str, u64)> {
    vec![("states", states.into()), ("transitions", steps)]
}
