//! Calls that are lowered in place: gcc's builtins, cverify's intrinsics, and formatted input and output.

mod assembly;
mod atomics;
pub mod builtins;
pub mod intrinsics;
mod print;
mod scan;
