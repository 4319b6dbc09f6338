//! The program as a whole: which definition a name means, and what runs around the entry.

mod aliases;
mod atoms;
pub mod constructors;
mod dead_code;
mod externals;
mod gaps;
mod harness;
mod link;
mod long_jumps;
mod namesakes;
mod replacements;
mod sections;
mod start;
mod unknown;
