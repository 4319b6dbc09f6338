//! The IR that has been made so far.

use rustc_hash::{FxHashMap, FxHashSet};

use super::initial::InitialValues;
use super::startup::Startup;
use super::value::Lvalue;
use crate::ir::{BlockId, Expr, Function, FunctionId, Object, ObjectId, Span, Storage, TempId, Text};

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Option<Function>>,
    pub objects: Vec<Object>,
    /// What the `const` objects start with.
    pub constants: FxHashMap<ObjectId, InitialValues>,
    pub strings: FxHashMap<(u32, Vec<u32>), ObjectId>,
    pub startup: Startup,
    /// The models of the processor's registers that the program accesses.
    pub controlled: FxHashSet<&'static str>,
    pub landings: Vec<Landing>,
    pub members_passed: FxHashMap<Span, String>,
    /// How many of the user's calls of each name have become something other than a call of that function.
    pub calls_in_place: FxHashMap<Text, usize>,
    /// For each function, the blocks that are not modelled, each with the one that would come next.
    pub resumptions: Vec<(FunctionId, BlockId, BlockId)>,
    /// Whether signed arithmetic wraps, for each function with an attribute that says.
    pub wrapping: FxHashMap<FunctionId, bool>,
    /// What `function::name` may mean in a property: the locals, and how deep their blocks lie.
    pub named_locals: FxHashMap<(FunctionId, Text), Vec<(usize, Lvalue)>>,
}

/// Where a call of `setjmp` returns.
pub struct Landing {
    pub function: FunctionId,
    /// A local whose address tells this call from all others.
    pub anchor: ObjectId,
    pub result: TempId,
    /// The block that ends with the call, and the one after it.
    pub blocks: (BlockId, BlockId),
    pub restores_registers: bool,
}

impl Program {
    pub fn reserve_function(&mut self) -> FunctionId {
        self.functions.push(None);
        FunctionId::new(self.functions.len() - 1)
    }

    pub fn is_string_literal(&self, expr: &Expr) -> bool {
        let Expr::Address(object) = expr else { return false };
        let object = self.objects.get(object.index());
        object.is_some_and(|object| object.name.is_empty() && matches!(object.storage, Storage::Static(_)))
    }

    pub fn is_automatic(&self, object: ObjectId) -> bool {
        self.objects.get(object.index()).is_some_and(|object| matches!(object.storage, Storage::Automatic(_)))
    }
}
