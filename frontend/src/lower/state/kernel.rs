//! What lowering a driver has learnt, for the environment that is written around it.

use rustc_hash::FxHashSet;

use super::symbol::SymbolId;
use crate::environment::{Environment, Table, Usage};
use crate::ir::FunctionId;

/// What `module_init` and `module_exit` define.
pub const MODULE_INIT: &str = "init_module";

pub const MODULE_EXIT: &str = "cleanup_module";

pub struct Kernel<'a> {
    pub table: &'a Table,
    pub usage: Usage,
    /// The functions whose bodies are the driver's own.
    pub own_functions: FxHashSet<FunctionId>,
    pub environment: Environment,
    pub wanted: Vec<SymbolId>,
    /// Asked for once already.
    pub asked: FxHashSet<SymbolId>,
}

impl<'a> Kernel<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (usage, own_functions, environment, wanted, asked) = Default::default();
        Kernel { table, usage, own_functions, environment, wanted, asked }
    }
}
