//! The function that is being built: its blocks, temporaries, scopes and jumps.

use rustc_hash::{FxHashMap, FxHashSet};

use super::jumps::{Destination, Goto, Jumps, Obligation, OpenBlock, Owed, Target};
use super::scope::Scope;
use super::symbol::Place;
use crate::environment::Carrier;
use crate::error::Problem;
use crate::ir::{Block, BlockId, Expr, FunctionId, Instruction, ObjectId, Scalar, Span, TempId, Terminator, Text};
use crate::lower::types::Type;

pub const NO_FUNCTION: FunctionId = FunctionId(u32::MAX);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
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

#[derive(Default)]
pub struct Body<'a> {
    pub unit: usize,
    /// Where in the unit's text the construct that is being lowered starts.
    pub offset: usize,
    pub mode: Mode,
    pub id: FunctionId,
    pub name: Text,
    pub library: bool,
    pub result: Type,
    /// Reads of the parameters that point to where an aggregate result goes, and to the variadic arguments.
    pub result_pointer: Option<Expr>,
    pub variadic_pointer: Option<Expr>,
    pub parameters: Vec<(ObjectId, Scalar)>,
    pub scopes: Vec<Scope<'a>>,
    /// The names whose address the function may take, and the locals that no pointer can reach.
    pub addressed: FxHashSet<Text>,
    pub private: FxHashSet<ObjectId>,
    pub jumps: Jumps<'a>,
    /// In a driver, where the pointers in temporaries come from.
    pub carriers: FxHashMap<TempId, Carrier>,
    /// How many uses of `data_race()` are around what is being lowered.
    pub intended_races: u32,
    /// The tag and the member whose address was taken last.
    pub addressed_member: (Option<Text>, Option<Text>),
    /// Where the array of the last `&array[index]` is written. That index may be one past the end.
    pub addressed_array: Option<(usize, usize)>,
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

impl<'a> Body<'a> {
    pub fn outside_functions((unit, offset): Place, mode: Mode) -> Self {
        Body { unit, offset, mode, id: NO_FUNCTION, blocks: vec![empty_block()], ..Body::default() }
    }

    pub fn place(&self) -> Place {
        (self.unit, self.offset)
    }

    /// The end of the current block, as the source or the target of a jump.
    pub fn here(&self) -> Target {
        self.jumps.target(self.current)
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

    pub fn open_scope(&mut self) {
        let jumps = &mut self.jumps;
        jumps.open.push(OpenBlock { serial: jumps.closed_at.len(), owed: jumps.owed, labels: FxHashMap::default() });
        jumps.closed_at.push(usize::MAX);
        self.scopes.push(Scope::default());
    }

    pub fn owe(&mut self, obligation: Obligation) {
        let (jumps, is_object) = (&self.jumps, matches!(obligation, Obligation::Leave(_)));
        // What the function's outermost block declares lives until it returns.
        let lives_on = jumps.open.len() == 1 && is_object;
        let Some(block) = jumps.open.last().filter(|_| !lives_on).map(|block| block.serial) else { return };
        let follows_label = jumps.labels.iter().filter_map(|label| label.target).any(|at| jumps.contains(block, at));
        let kept = (is_object && follows_label).then(|| self.temporary(Scalar::Bool));
        let jumps = &mut self.jumps;
        jumps.tree.push(Owed { obligation, parent: jumps.owed, block, kept });
        jumps.owed = Some(jumps.tree.len() - 1);
    }

    pub fn goto(&mut self, name: &'a str) {
        let label = self.jumps.label(name);
        self.leave_for(Destination::Label(label));
    }

    pub fn leave_for(&mut self, to: Destination) {
        let from = self.here();
        self.jumps.gotos.push(Goto { from, offset: self.offset, to });
        self.current = self.new_block();
    }
}

fn empty_block() -> Block {
    Block { instructions: Vec::new(), terminator: (Terminator::Return(None), Span::default()) }
}
