//! Traversals of the IR.

use cverify_analysis::FlowGraph;
use cverify_model::expr::signed;
use smallvec::{SmallVec, smallvec};

use crate::ir::{
    Atomicity, Block, BlockId, Expr, Function, Instruction, MemoryRef, ObjectId, Program, Scalar, TempId, Terminator,
};

/// Defines a function that lists parts of a node, and its twin that lists them for changing.
macro_rules! parts {
    ($shared:ident, $unique:ident: $node:ty => $part:ty, |$this:ident, $borrow:ident| $body:expr) => {
        pub fn $shared($this: &$node) -> SmallVec<[&$part; 3]> {
            macro_rules! $borrow {
                ($place:expr) => {
                    &$place
                };
            }
            $body
        }

        pub fn $unique($this: &mut $node) -> SmallVec<[&mut $part; 3]> {
            macro_rules! $borrow {
                ($place:expr) => {
                    &mut $place
                };
            }
            $body
        }
    };
}

parts!(children, children_mut: Expr => Expr, |expr, borrow| match expr {
    Expr::Bool(_) | Expr::Int { .. } | Expr::Null => smallvec![],
    Expr::Address(_) | Expr::Function(_) | Expr::Temp(_) | Expr::Thread => smallvec![],
    Expr::Load(place) => smallvec![borrow!(place.address)],
    Expr::Not(only)
    | Expr::Negate(only)
    | Expr::Resize { value: only, .. }
    | Expr::Offset(only, _)
    | Expr::ToInteger(only)
    | Expr::ToPointer(only)
    | Expr::IsOwn(only, _)
    | Expr::Expected(only, _)
    | Expr::Block(_, only) => smallvec![borrow!(**only)],
    Expr::Binary(_, left, right) | Expr::Distance(left, right) | Expr::Index { base: left, index: right, .. } => {
        smallvec![borrow!(**left), borrow!(**right)]
    }
    Expr::Select(condition, then, otherwise) => smallvec![borrow!(**condition), borrow!(**then), borrow!(**otherwise)],
});

parts!(operands, operands_mut: Instruction => Expr, |instruction, borrow| match instruction {
    Instruction::Set(_, only)
    | Instruction::Allocate { bytes: only, .. }
    | Instruction::Free { pointer: only, .. }
    | Instruction::Hand { pointer: only, .. }
    | Instruction::Pass { pointer: only, .. }
    | Instruction::Aligned { address: only, .. }
    | Instruction::Changes { address: only, .. }
    | Instruction::Reveal(only)
    | Instruction::Assume(only)
    | Instruction::Fault { condition: only, .. }
    | Instruction::Wait(only, _)
    | Instruction::Acquired { lock: only, .. }
    | Instruction::Released { lock: only } => smallvec![only],
    Instruction::Awaits { thread, lock } => smallvec![thread, lock],
    Instruction::Store(place, value) => smallvec![borrow!(place.address), value],
    Instruction::Copy { to, from: source, bytes, .. } | Instruction::Fill { to, byte: source, bytes } => {
        smallvec![to, source, bytes]
    }
    Instruction::Havoc { to, bytes } => std::iter::once(to).chain(bytes).collect(),
    Instruction::Call { callee: function, arguments, .. } | Instruction::Spawn { function, arguments, .. } => {
        std::iter::once(function).chain(arguments).collect()
    }
    _ => smallvec![],
});

parts!(tested, tested_mut: Terminator => Expr, |terminator, _borrow| match terminator {
    Terminator::Branch(value, ..) | Terminator::Switch { value, .. } => smallvec![value],
    Terminator::Return(Some(value)) => smallvec![value],
    _ => smallvec![],
});

parts!(successors, successors_mut: Terminator => BlockId, |terminator, _borrow| match terminator {
    Terminator::Goto(next) => smallvec![next],
    Terminator::Branch(_, then, otherwise) => smallvec![then, otherwise],
    Terminator::Switch { cases, default, .. } => {
        IntoIterator::into_iter(cases).map(|(_, _, block)| block).chain([default]).collect()
    }
    _ => smallvec![],
});

parts!(defined, defined_mut: Instruction => TempId, |instruction, _borrow| match instruction {
    Instruction::Set(result, _)
    | Instruction::Choose { result, .. }
    | Instruction::Allocate { result, .. }
    | Instruction::Call { result: Some(result), .. }
    | Instruction::Spawn { result: Some(result), .. } => smallvec![result],
    _ => smallvec![],
});

fn visit<'a>(expr: &'a Expr, visitor: &mut impl FnMut(&'a Expr)) {
    for child in children(expr) {
        visit(child, visitor);
    }
    visitor(expr);
}

/// The expressions and all their parts, with operands before what they are operands of.
pub fn nodes<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> impl Iterator<Item = &'a Expr> {
    roots.into_iter().flat_map(|root| {
        let mut nodes = SmallVec::<[_; 16]>::new();
        visit(root, &mut |node| nodes.push(node));
        nodes
    })
}

pub fn loads<'a>(roots: impl IntoIterator<Item = &'a Expr>) -> impl Iterator<Item = &'a MemoryRef> {
    nodes(roots).filter_map(|node| if let Expr::Load(place) = node { Some(&**place) } else { None })
}

pub fn rewrite(expr: &mut Expr, visitor: &mut impl FnMut(&mut Expr)) {
    for child in children_mut(expr) {
        rewrite(child, visitor);
    }
    visitor(expr);
}

pub fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks.iter().flat_map(|block| &block.instructions).map(|(instruction, _)| instruction)
}

/// Each instruction after the number of its block and its position there.
pub fn positioned(function: &Function) -> impl Iterator<Item = (usize, usize, &Instruction)> {
    function.blocks.iter().enumerate().flat_map(|(block, code)| {
        code.instructions.iter().enumerate().map(move |(position, (instruction, _))| (block, position, instruction))
    })
}

/// The locals whose lives an instruction of the function begins.
pub fn entered(function: &Function) -> impl Iterator<Item = ObjectId> {
    instructions(function).filter_map(|it| if let Instruction::Enter(object) = it { Some(*object) } else { None })
}

pub fn spawns(program: &Program) -> bool {
    program.functions.iter().flat_map(instructions).any(|it| matches!(it, Instruction::Spawn { .. }))
}

/// What an instruction calls or starts as a thread.
pub fn callee(instruction: &Instruction) -> Option<&Expr> {
    match instruction {
        Instruction::Call { callee, .. } | Instruction::Spawn { function: callee, .. } => Some(callee),
        _ => None,
    }
}

/// The outermost expressions of a function.
pub fn expressions(function: &Function) -> impl Iterator<Item = &Expr> {
    instructions(function)
        .flat_map(operands)
        .chain(function.blocks.iter().flat_map(|block| tested(&block.terminator.0)))
}

pub fn expressions_mut(block: &mut Block) -> impl Iterator<Item = &mut Expr> {
    let operands = block.instructions.iter_mut().flat_map(|(instruction, _)| operands_mut(instruction));
    operands.chain(tested_mut(&mut block.terminator.0))
}

/// The object that an address is written as a part of.
pub fn root(address: &Expr) -> Option<ObjectId> {
    match address {
        Expr::Address(object) => Some(*object),
        Expr::Offset(base, _) | Expr::Index { base, .. } => root(base),
        _ => None,
    }
}

/// The objects whose addresses the function uses for anything but accessing them there and then, with repetitions.
pub fn exposed_by(function: &Function) -> Vec<ObjectId> {
    let mut found = Vec::new();
    for instruction in instructions(function) {
        let addresses = match instruction {
            Instruction::Store(..)
            | Instruction::Fill { .. }
            | Instruction::Havoc { .. }
            | Instruction::Aligned { .. }
            | Instruction::Changes { .. } => 1,
            Instruction::Copy { .. } => 2,
            _ => 0,
        };
        for (position, operand) in operands(instruction).into_iter().enumerate() {
            exposed_in(operand, position < addresses, &mut found);
        }
    }
    for value in function.blocks.iter().flat_map(|block| tested(&block.terminator.0)) {
        exposed_in(value, false, &mut found);
    }
    found
}

pub fn exposed_in(expr: &Expr, accessed: bool, found: &mut impl Extend<ObjectId>) {
    match expr {
        Expr::Address(object) if !accessed => found.extend([*object]),
        Expr::Load(place) => exposed_in(&place.address, true, found),
        Expr::Offset(base, _) => exposed_in(base, accessed, found),
        Expr::Index { base, index, .. } => {
            exposed_in(base, accessed, found);
            exposed_in(index, false, found);
        }
        _ => children(expr).into_iter().for_each(|child| exposed_in(child, false, found)),
    }
}

/// The whole of an object that holds one scalar.
pub fn whole(object: ObjectId, scalar: Scalar) -> MemoryRef {
    let address = Expr::Address(object);
    MemoryRef {
        address,
        scalar,
        bit_offset: 0,
        location: None,
        volatile: false,
        alignment: 1,
        atomicity: Atomicity::Plain,
        notation: Default::default(),
        member: None,
        record: None,
    }
}

/// The constant that an expression is, read as a signed number.
pub fn constant(expr: &Expr) -> Option<i64> {
    let Expr::Int { value, bits } = *expr else { return None };
    i64::try_from(signed(value, bits)).ok()
}

pub fn scalar_of(expr: &Expr, temporaries: &[Scalar], pointer_bits: u32) -> Scalar {
    use crate::ir::BinaryOp::{AddOverflows, Equal, Less, LessOrEqual, MultiplyOverflows, SubtractOverflows};
    match expr {
        Expr::Bool(_)
        | Expr::IsOwn(..)
        | Expr::Binary(
            Equal | Less { .. } | LessOrEqual { .. } | AddOverflows | SubtractOverflows | MultiplyOverflows,
            ..,
        ) => Scalar::Bool,
        Expr::Int { bits, .. } | Expr::Resize { bits, .. } => Scalar::Int(*bits),
        Expr::Null
        | Expr::Address(_)
        | Expr::Function(_)
        | Expr::Offset(..)
        | Expr::Index { .. }
        | Expr::ToPointer(_) => Scalar::Pointer,
        Expr::Temp(temp) => temporaries[*temp],
        Expr::Load(place) => place.scalar,
        Expr::Not(like) | Expr::Negate(like) | Expr::Binary(_, _, like) | Expr::Select(_, like, _) => {
            scalar_of(like, temporaries, pointer_bits)
        }
        Expr::Distance(..) | Expr::Expected(..) | Expr::ToInteger(_) | Expr::Block(..) => Scalar::Int(pointer_bits),
        Expr::Thread => Scalar::Int(32),
    }
}

/// A value as a parameter or a result of another type than the call expected.
pub fn converted(value: Expr, from: Scalar, to: Scalar, pointer_bits: u32) -> Expr {
    let int = |value, bits| Box::new(Expr::Int { value, bits });
    let word = Scalar::Int(pointer_bits);
    match (from, to) {
        _ if from == to => value,
        (Scalar::Pointer, _) => converted(Expr::ToInteger(Box::new(value)), word, to, pointer_bits),
        (_, Scalar::Pointer) => Expr::ToPointer(Box::new(converted(value, from, word, pointer_bits))),
        (Scalar::Int(_), Scalar::Int(bits)) => Expr::Resize { value: Box::new(value), bits, signed: false },
        (_, Scalar::Int(bits)) => Expr::Select(Box::new(value), int(1, bits), int(0, bits)),
        (Scalar::Int(bits), _) => {
            Expr::Not(Box::new(Expr::Binary(crate::ir::BinaryOp::Equal, Box::new(value), int(0, bits))))
        }
        (Scalar::Bool, Scalar::Bool) => value,
    }
}

/// Identifies a node of the IR for as long as the program is borrowed.
pub fn identity<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

impl FlowGraph for Function {
    type Node = BlockId;

    fn node_count(&self) -> usize {
        self.blocks.len()
    }

    fn entry(&self) -> BlockId {
        BlockId(0)
    }

    fn arcs(&self) -> impl Iterator<Item = (BlockId, BlockId)> {
        let blocks = BlockId::enumerate(&self.blocks);
        blocks.flat_map(|(from, block)| successors(&block.terminator.0).into_iter().map(move |&to| (from, to)))
    }
}
