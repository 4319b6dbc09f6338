//! Calls that are lowered in place: gcc's builtins, cverify's intrinsics, assembly, and formatted input and output.

mod assembly;
mod atomics;
pub mod builtins;
mod format;
pub mod intrinsics;
mod print;
mod scan;
