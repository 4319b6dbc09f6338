//! The checkers: bounded, symbolic and explicit-state. They work on a flat system and know no C.

pub mod automaton;
pub mod bounded;
pub mod explicit;
pub mod lockset;
pub mod paths;
pub mod symbolic;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
