//! The IR that has been made so far.

use rustc_hash::FxHashMap;

use super::initial::InitialValues;
use super::startup::Startup;
use super::value::Lvalue;
use crate::ir::{Function, FunctionId, Object, ObjectId, Text};

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Option<Function>>,
    pub objects: Vec<Object>,
    /// What the `const` objects start with.
    pub constants: FxHashMap<ObjectId, InitialValues>,
    pub strings: FxHashMap<(u32, Vec<u32>), ObjectId>,
    pub startup: Startup,
    /// Whether signed arithmetic wraps, for each function with an attribute that says.
    pub wrapping: FxHashMap<FunctionId, bool>,
    /// What `function::name` may mean in a property: the locals, and how deep their blocks lie.
    pub named_locals: FxHashMap<(FunctionId, Text), Vec<(usize, Lvalue)>>,
}
