//! The function that is being built: its blocks, temporaries and objects, and the values of its expressions.

use std::ops::Range;

use cverify_analysis::FlowGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jumps::Jumps;
use super::scope::Scope;
use super::types::Type;
use super::{Lowering, Result, fold};
use crate::environment::Carrier;
use crate::error::Problem;
use crate::ir::{
    self, Atomicity, Block, BlockId, Expr, FaultKind, FunctionId, Initial, Instruction, Object, ObjectId, Scalar, Span,
    Storage, TempId, Terminator, Text,
};

/// An rvalue. An aggregate's `expr` is its address, and that of `void` means nothing.
///
/// The loads in `expr` happen where it is used, so it may be used only once, and no sequence point that orders its
/// reads may come before that use. [`Lowering::freeze`] lifts both limits.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub expr: Expr,
}

impl Value {
    pub fn void() -> Value {
        Value { ty: Type::void(), expr: Expr::Null }
    }

    pub fn int(number: i32) -> Value {
        Value { ty: Type::int(), expr: fold::int(number as u128, 32) }
    }

    pub fn from_truth(condition: Expr) -> Value {
        Value { ty: Type::int(), expr: fold::from_truth(condition, 32) }
    }
}

/// An object or function that an expression designates.
#[derive(Clone)]
pub struct Lvalue {
    pub ty: Type,
    pub address: Expr,
    /// The first bit past `address`, and the width.
    pub bit_field: Option<(u32, u32)>,
    /// As [`Place::location`](crate::ir::Place::location).
    pub location: Option<Range<i64>>,
    pub member: Option<Text>,
    /// The tag of the struct that has the member.
    pub record: Option<Text>,
    /// It is a member of a struct, and another comes after it.
    pub is_followed: bool,
    /// That of a member, or of a variable that asks for one.
    pub alignment: Option<u64>,
    /// What the address must be a multiple of. It is 1 where the compiler has chosen the address.
    pub aligned_to: u64,
    /// Of an atomic access to it, unless that is sequentially consistent.
    pub order: Option<Atomicity>,
}

impl Lvalue {
    pub fn new(ty: Type, address: Expr) -> Lvalue {
        Lvalue {
            ty,
            address,
            bit_field: None,
            location: None,
            member: None,
            record: None,
            is_followed: false,
            alignment: None,
            aligned_to: 1,
            order: None,
        }
    }
}

/// Stands for any object in code that is typed and then thrown away.
const NO_OBJECT: ObjectId = ObjectId(u32::MAX);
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
    instructions: usize,
    blocks: usize,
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
    blocks: Vec<Block>,
    temporaries: Vec<Scalar>,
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

fn empty_block() -> Block {
    Block { instructions: Vec::new(), terminator: (Terminator::Return(None), Span::default()) }
}

impl<'a> Lowering<'a> {
    /// Builds function `id` from what `work` emits. `place` is a unit and an offset in it.
    pub(super) fn build_function(
        &mut self,
        id: FunctionId,
        name: Text,
        place: (usize, usize),
        result: Type,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (unit, offset) = place;
        let body = Body { id, name, library: true, result, ..Body::outside_functions(unit, offset, Mode::Run) };
        let function = self.within(body, |this| {
            work(this)?;
            this.terminate(Terminator::Return(None));
            let function = ir::Function {
                name: this.body.name.clone(),
                parameters: std::mem::take(&mut this.body.parameters),
                result: this.body.result.scalar(this.model),
                temporaries: std::mem::take(&mut this.body.temporaries),
                blocks: std::mem::take(&mut this.body.blocks),
                library: this.body.library,
                span: this.unit().span(offset),
            };
            let reached = std::cell::LazyCell::new(|| function.reached_from([BlockId(0)]));
            let objection = this.body.objections.drain(..).find(|&(block, _)| reached[block]);
            objection.map_or(Ok(function), |(_, problem)| Err(problem))
        })?;
        self.functions[id.index()] = Some(function);
        Ok(())
    }

    /// Runs `work` in `mode` and hands back the code that it emitted, which does not become part of the function.
    pub(super) fn aside<T>(
        &mut self,
        mode: Mode,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Block>)> {
        let (outer_mode, outer_block, objections) = (self.body.mode, self.body.current, self.body.objections.len());
        let mark = self.body.jumps.set_aside();
        let first = self.body.new_block();
        self.body.current = first;
        self.body.mode = if outer_mode == Mode::Unevaluated { outer_mode } else { mode };
        let result = work(self);
        self.body.jumps.take_back(mark);
        self.body.objections[objections..].iter_mut().for_each(|objection| objection.0 = outer_block);
        (self.body.mode, self.body.current) = (outer_mode, outer_block);
        let code = self.body.blocks.split_off(first.index());
        Ok((result?, code))
    }

    pub(super) fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Ok(self.aside(Mode::Unevaluated, work)?.0)
    }

    /// An expression that must come out as one piece.
    pub(super) fn pure(&mut self, work: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (expr, code) = self.aside(Mode::Pure, work)?;
        match &code[..] {
            [only] if only.instructions.is_empty() => Ok(expr),
            [Block { terminator: (Terminator::Unsupported(reason), _), .. }, ..] => Err(self.problem(&**reason)),
            _ => Err(self.problem("the expression must have no side effects and no calls")),
        }
    }

    pub(super) fn emit(&mut self, instruction: Instruction) {
        let span = self.span();
        self.body.blocks[self.body.current.index()].instructions.push((instruction, span));
    }

    /// Inserts what `work` emits, which must not branch, at `point`. Later points of that block no longer hold.
    pub(super) fn back_at<T>(&mut self, point: Point, work: impl FnOnce(&mut Self) -> T) -> T {
        let rest = self.body.blocks[point.block.index()].instructions.split_off(point.instructions);
        let resume = std::mem::replace(&mut self.body.current, point.block);
        let result = work(self);
        self.body.blocks[point.block.index()].instructions.extend(rest);
        self.body.current = resume;
        result
    }

    /// Ends the current block. The caller chooses the next.
    pub(super) fn terminate(&mut self, terminator: Terminator) {
        let terminator = match terminator {
            Terminator::Branch(Expr::Bool(truth), then, otherwise) => {
                Terminator::Goto(if truth { then } else { otherwise })
            }
            other => other,
        };
        self.body.blocks[self.body.current.index()].terminator = (terminator, self.span());
    }

    /// Ends the current block; what follows is unreachable until a label.
    pub(super) fn diverge(&mut self, terminator: Terminator) {
        self.terminate(terminator);
        self.body.current = self.body.new_block();
    }

    pub(super) fn fall_into(&mut self, block: BlockId) {
        self.terminate(Terminator::Goto(block));
        self.body.current = block;
    }

    /// Runs what `work` emits only if `condition` holds.
    pub(super) fn when(&mut self, condition: Expr, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (then, after) = (self.body.new_block(), self.body.new_block());
        self.terminate(Terminator::Branch(condition, then, after));
        self.body.current = then;
        work(self)?;
        self.fall_into(after);
        Ok(())
    }

    pub(super) fn fault(&mut self, kind: FaultKind, condition: Expr, message: &str, fatal: bool) {
        if !matches!(condition, Expr::Bool(false)) {
            self.emit(Instruction::Fault { kind, condition, message: message.into(), fatal });
        }
    }

    /// Stops any run that gets here, and gives a value of type `ty` for the code that follows.
    pub(super) fn unsupported(&mut self, what: &str, ty: Type) -> Value {
        self.diverge(Terminator::Unsupported(format!("{what} is not modelled").into()));
        let scalar = self.carrier(&ty);
        Value { ty, expr: Expr::Temp(self.body.temporary(scalar)) }
    }

    /// The scalar in which a value of this type travels.
    pub(super) fn carrier(&self, ty: &Type) -> Scalar {
        ty.scalar(self.model).unwrap_or(Scalar::Pointer)
    }

    /// Evaluates `expr` here, once. The form of an address is kept, since it says which array is meant.
    pub(super) fn freeze_expr(&mut self, expr: Expr, scalar: Scalar) -> Expr {
        match expr {
            Expr::Bool(_) | Expr::Int { .. } | Expr::Null | Expr::Address(_) | Expr::Function(_) | Expr::Temp(_) => {
                expr
            }
            _ if self.body.mode == Mode::Static && fold::is_static(&expr) => expr,
            Expr::ToPointer(ref number) if fold::constant(number).is_some() => expr,
            Expr::Offset(base, bytes) => Expr::Offset(Box::new(self.freeze_expr(*base, Scalar::Pointer)), bytes),
            Expr::Index { base, index, stride, length } => {
                let base = Box::new(self.freeze_expr(*base, Scalar::Pointer));
                let index = Box::new(self.freeze_expr(*index, Scalar::Int(self.pointer_bits())));
                Expr::Index { base, index, stride, length }
            }
            _ => {
                let (temporary, carrier) = (self.body.temporary(scalar), self.carrier_of(&expr));
                self.body.carriers.extend(carrier.map(|carrier| (temporary, carrier)));
                self.emit(Instruction::Set(temporary, expr));
                Expr::Temp(temporary)
            }
        }
    }

    pub(super) fn freeze(&mut self, value: Value) -> Value {
        Value { expr: self.freeze_expr(value.expr, self.carrier(&value.ty)), ..value }
    }

    /// Like [`Self::freeze`], and an aggregate is copied, so that its source may change or die.
    pub(super) fn snapshot(&mut self, value: Value) -> Result<Value> {
        if !value.ty.is_aggregate() {
            return Ok(self.freeze(value));
        }
        let copy = self.scratch_object(&value.ty)?;
        self.store(copy.clone(), value)?;
        Ok(Value { ty: copy.ty, expr: copy.address })
    }

    /// Makes the reads of a value that nobody uses, where they can fail or race.
    pub(super) fn discard(&mut self, value: Value) {
        let matters = |part: &Expr| match part {
            Expr::Load(place) => match place.address {
                Expr::Address(object) => {
                    let is_local = |object: &Object| matches!(object.storage, Storage::Automatic(_));
                    place.volatile || !self.objects.get(object.index()).is_some_and(is_local)
                }
                _ => true,
            },
            _ => false,
        };
        if fold::contains(&value.expr, &matters) {
            self.freeze(value);
        }
    }

    pub(super) fn new_object(&mut self, name: Text, ty: &Type, storage: Storage) -> ObjectId {
        if self.body.mode == Mode::Unevaluated {
            return NO_OBJECT;
        }
        let (shape, bytes) = (self.shapes.of(ty, self.model), ty.bytes(self.model).unwrap_or(0));
        let read_only = ty.element().qualifiers.constant && !matches!(storage, Storage::Automatic(_));
        // As the System V ABI asks for arrays, and gcc does for structs too.
        let alignment = ty.preferred_align(self.model).max(if ty.is_aggregate() && bytes >= 16 { 16 } else { 1 });
        self.objects.push(Object { name, shape, bytes, alignment, storage, read_only, span: self.span() });
        ObjectId::new(self.objects.len() - 1)
    }

    /// A variable, with the alignment that its declaration asks for.
    pub(super) fn aligned(&mut self, place: Lvalue, asked: Option<u64>) -> Lvalue {
        if let Expr::Address(object) = place.address
            && let Some(object) = self.objects.get_mut(object.index())
        {
            object.alignment = object.alignment.max(asked.unwrap_or(1));
        }
        Lvalue { alignment: asked, ..place }
    }

    pub(super) fn automatic(&mut self, name: Text, ty: &Type) -> ObjectId {
        // Outside a function the code is refused as not constant, but the object must belong somewhere until then.
        let storage = match self.body.id {
            NO_FUNCTION => Storage::Static(Initial::Arbitrary),
            function => Storage::Automatic(function),
        };
        let is_private = self.stays_private(&name, ty);
        let object = self.new_object(name, ty, storage);
        self.body.private.extend(is_private.then_some(object));
        object
    }

    /// An unnamed object that lives until the function returns.
    pub(super) fn scratch_object(&mut self, ty: &Type) -> Result<Lvalue> {
        self.fixed_size(ty)?;
        Ok(Lvalue::new(ty.unqualified(), Expr::Address(self.automatic("".into(), ty))))
    }

    pub(super) fn word(&self, number: u64) -> Expr {
        fold::int(number.into(), self.pointer_bits())
    }

    /// Any value of type `ty`; `source` names it in traces.
    pub(super) fn arbitrary(&mut self, ty: Type, source: &str) -> Result<Value> {
        let Some(scalar) = ty.scalar(self.model) else {
            if ty.is_void() {
                return Ok(Value::void());
            }
            let (object, bytes) = (self.scratch_object(&ty)?, self.size_of(&ty)?);
            self.emit(Instruction::Havoc { to: object.address.clone(), bytes: Some(bytes) });
            return Ok(Value { ty, expr: object.address });
        };
        let result = self.body.temporary(if ty.is_bool() { Scalar::Int(1) } else { scalar });
        self.emit(Instruction::Choose { result, source: source.into(), signed: ty.is_signed() });
        let expr = if ty.is_bool() { fold::resize(Expr::Temp(result), 1, 8, false) } else { Expr::Temp(result) };
        Ok(Value { ty, expr })
    }
}
