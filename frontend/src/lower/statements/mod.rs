//! Statements, and the blocks and jumps that they become.

mod branches;
mod emit;
mod jumps;
mod statement;
