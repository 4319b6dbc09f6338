//! Calls that are lowered in place: gcc's builtins, cverify's intrinsics, CBMC's primitives, and formatted input and output.

mod atomics;
pub mod builtins;
mod cbmc;
mod format;
pub mod intrinsics;
mod math;
mod print;
mod scan;
