//! The function that is being built: its blocks, temporaries and scopes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::jumps::Jumps;
use super::scope::Scope;
use crate::environment::Carrier;
use crate::error::Problem;
use crate::ir::{Block, BlockId, FunctionId, Instruction, ObjectId, Scalar, Span, TempId, Terminator, Text};
use crate::lower::types::Type;

pub const NO_FUNCTION: FunctionId = FunctionId(u32::MAX);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Run,
    /// The operand of `sizeof` and its like, a prototype, or file scope: nothing that is mentioned is needed.
    Unevaluated,
    /// The initialiser of an object with static storage.
    Static,
    /// A property's atom or a condition to wait for: one expression, with no checks.
    Pure,
}

/// A place in the code that has been emitted.
#[derive(Clone, Copy)]
pub struct Point {
    pub block: BlockId,
    /// How many instructions the block had, and how many blocks there were.
    pub instructions: usize,
    pub blocks: usize,
}

pub struct Body<'a> {
    pub unit: usize,
    /// Where in the unit's text the construct that is being lowered starts.
    pub offset: usize,
    pub mode: Mode,
    pub id: FunctionId,
    pub name: Text,
    pub library: bool,
    pub result: Type,
    /// The parameters that point to where an aggregate result goes, and to the variadic arguments.
    pub result_pointer: Option<ObjectId>,
    pub variadic_pointer: Option<ObjectId>,
    pub parameters: Vec<(ObjectId, Scalar)>,
    pub scopes: Vec<Scope<'a>>,
    /// The names whose address the function may take, and the locals that no pointer can reach.
    pub addressed: FxHashSet<Text>,
    pub private: FxHashSet<ObjectId>,
    pub jumps: Jumps<'a>,
    /// In a driver, where the pointers in temporaries come from.
    pub carriers: FxHashMap<TempId, Carrier>,
    /// The tag and the member whose address was taken last.
    pub addressed_member: (Option<Text>, Option<Text>),
    /// The last builtin of unknown type that unevaluated code has called.
    pub untyped_builtin: Option<&'a str>,
    /// Errors that count only if their block can be reached.
    pub objections: Vec<(BlockId, Problem)>,
    /// The results of calls that end with the statement (C11 6.2.4).
    pub short_lived: Vec<ObjectId>,
    pub current: BlockId,
    pub blocks: Vec<Block>,
    pub temporaries: Vec<Scalar>,
}

impl Body<'_> {
    pub fn outside_functions(unit: usize, offset: usize, mode: Mode) -> Self {
        Body {
            unit,
            offset,
            mode,
            id: NO_FUNCTION,
            name: "".into(),
            library: false,
            result: Type::void(),
            result_pointer: None,
            variadic_pointer: None,
            parameters: Vec::new(),
            scopes: Vec::new(),
            addressed: FxHashSet::default(),
            private: FxHashSet::default(),
            jumps: Jumps::default(),
            carriers: FxHashMap::default(),
            addressed_member: (None, None),
            untyped_builtin: None,
            objections: Vec::new(),
            short_lived: Vec::new(),
            current: BlockId(0),
            blocks: vec![empty_block()],
            temporaries: Vec::new(),
        }
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(empty_block());
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn point(&self) -> Point {
        let instructions = self.blocks[self.current.index()].instructions.len();
        Point { block: self.current, instructions, blocks: self.blocks.len() }
    }

    /// What an expression has emitted since `point`.
    pub fn since(&self, point: Point) -> impl Iterator<Item = &Instruction> {
        let later = self.blocks[point.blocks..].iter().flat_map(|block| &block.instructions);
        self.blocks[point.block.index()].instructions[point.instructions..].iter().chain(later).map(|it| &it.0)
    }

    /// Removes the newest blocks if they are just these stretches, from first to last block, and have no code.
    pub fn retract(&mut self, stretches: &[(BlockId, BlockId)]) -> bool {
        let kept = self.blocks.len() - stretches.len();
        let is_empty = |&(first, last): &(BlockId, BlockId)| {
            first == last && first.index() >= kept && self.blocks[first.index()].instructions.is_empty()
        };
        let unused = stretches.iter().all(is_empty);
        if unused {
            self.blocks.truncate(kept);
            for objection in self.objections.iter_mut().filter(|objection| objection.0.index() >= kept) {
                objection.0 = self.current;
            }
        }
        unused
    }

    pub fn temporary(&mut self, scalar: Scalar) -> TempId {
        self.temporaries.push(scalar);
        TempId::new(self.temporaries.len() - 1)
    }
}

pub fn empty_block() -> Block {
    Block { instructions: Vec::new(), terminator: (Terminator::Return(None), Span::default()) }
}
