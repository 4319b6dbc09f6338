//! What a driver needs besides: its environment, and the kernel's assembly and formats.

mod assembly;
mod changes;
mod environment;
mod print;
pub mod usage;
