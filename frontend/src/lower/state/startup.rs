//! What runs before and after the entry function.

use rustc_hash::FxHashSet;

use super::symbol::SymbolId;
use crate::ir::{Block, Expr, Instruction, Span, Terminator, Text};

#[derive(Default)]
pub struct Startup {
    pub entry: Option<SymbolId>,
    /// The locals that properties name.
    pub observed: Vec<Text>,
    /// In the order of the linker's tables.
    pub constructors: Vec<Handler>,
    pub destructors: Vec<Handler>,
    pub assumed: FxHashSet<String>,
    /// The faults and assumptions of static initialisation.
    pub instructions: Vec<(Instruction, Span)>,
    /// A static initialiser that is not modelled.
    pub unsupported: Option<(Terminator, Span)>,
}

impl Startup {
    pub fn assume(&mut self, assumption: String) {
        if self.assumed.insert(assumption.clone()) {
            self.instructions.push((Instruction::Assumption(assumption.into()), Span::default()));
        }
    }

    /// Takes over what matters of a static initialiser's code, and says whether all so far are modelled.
    pub fn adopt(&mut self, code: Vec<Block>) -> bool {
        for Block { instructions, terminator } in code {
            let is_certain = |(instruction, _): &(Instruction, Span)| {
                matches!(instruction, Instruction::Fault { condition: Expr::Bool(true), .. })
            };
            self.instructions.extend(instructions.into_iter().filter(is_certain));
            if matches!(terminator.0, Terminator::Unsupported(_)) {
                self.unsupported.get_or_insert(terminator);
            }
        }
        self.unsupported.is_none()
    }
}

/// A function, or a variable that holds pointers to functions.
#[derive(Clone, Copy)]
pub struct Handler {
    pub symbol: SymbolId,
    pub table: Table,
    pub unit: usize,
    pub is_backwards: bool,
}

/// One of the sections that the linker joins into the list of constructors, or into that of destructors.
#[derive(Clone, Copy, PartialEq)]
pub struct Table {
    pub is_final: bool,
    /// `None` for `.preinit_array`, which comes before all others.
    pub priority: Option<u64>,
    /// `.ctors` and `.dtors` are read backwards.
    pub is_reversed: bool,
}
