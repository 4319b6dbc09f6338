//! The checkers: bounded, symbolic and explicit-state. They work on a flat system and know no C.

pub mod automaton;
pub mod bounded;
<<<<<<< HEAD
pub mod paths;
=======
pub mod explicit;
>>>>>>> b9063de (Add the explicit-state engine)
pub mod symbolic;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
