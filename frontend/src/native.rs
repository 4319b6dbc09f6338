//! What it takes to build the program with a C compiler, in the environment that its model assumes.

use std::collections::BTreeMap;

/// The units are preprocessed C with line markers.
pub struct NativeProgram {
    /// The user's, in the order given.
    pub units: Vec<Vec<u8>>,
    /// The library's models that the program uses. They call the intrinsics of `intrinsics.h`.
    pub library: Vec<Vec<u8>>,
    /// What the program uses and no unit defines, intrinsics aside.
    pub undefined: BTreeMap<String, Undefined>,
    /// The files that line markers name.
    pub files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// Its result is an input with the function's name as its source.
    Function,
    FunctionThatEndsTheProgram,
    Variable {
        bytes: u64,
    },
}
