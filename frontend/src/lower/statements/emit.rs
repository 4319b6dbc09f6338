//! Adds instructions, blocks and objects to the function that is being built.

use cverify_analysis::FlowGraph;

use cverify_model::{Input, Notation};

use crate::ir::{
    self, Block, BlockId, Expr, FaultKind, FunctionId, Initial, Instruction, Lifetime, Object, ObjectId, Scalar,
    Storage, Terminator, Text,
};
use crate::lower::state::{Body, Lvalue, Mode, NO_FUNCTION, Place, Point, Provenance, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold};

/// Stands for any object in code that is typed and then thrown away.
const NO_OBJECT: ObjectId = ObjectId(u32::MAX);

impl<'a> Lowering<'a> {
    /// Builds function `id` from what `work` emits.
    pub fn build_function(
        &mut self,
        id: FunctionId,
        name: Text,
        place: Place,
        result: Type,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let body = Body { id, name, library: true, result, ..Body::outside_functions(place, Mode::Run) };
        let function = self.within(body, |this| {
            work(this)?;
            this.terminate(Terminator::Return(None));
            let function = ir::Function {
                name: this.body.name.clone(),
                parameters: std::mem::take(&mut this.body.parameters),
                result: this.body.result.scalar(this.abi),
                temporaries: std::mem::take(&mut this.body.temporaries),
                blocks: std::mem::take(&mut this.body.blocks),
                library: this.body.library,
                span: this.unit().span(place.1),
            };
            let reached = std::cell::LazyCell::new(|| function.reached_from([BlockId(0)]));
            let objection = this.body.objections.drain(..).find(|&(block, _)| reached[block]);
            objection.map_or(Ok(function), |(_, problem)| Err(problem))
        })?;
        self.program.functions[id.index()] = Some(function);
        Ok(())
    }

    /// Builds a function that no symbol stands for.
    pub fn new_function(
        &mut self,
        name: Text,
        place: Place,
        result: Type,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<FunctionId> {
        let id = self.program.reserve_function();
        self.build_function(id, name, place, result, work).map(|()| id)
    }

    /// Runs `work` in `mode` and hands back the code that it emitted, which does not become part of the function.
    pub fn aside<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<Block>)> {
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

    pub fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Ok(self.aside(Mode::Unevaluated, work)?.0)
    }

    /// An expression that must come out as one piece.
    pub fn pure(&mut self, work: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (expr, code) = self.aside(Mode::Pure, work)?;
        match &code[..] {
            [only] if only.instructions.is_empty() => Ok(expr),
            [Block { terminator: (Terminator::Unsupported(reason), _), .. }, ..] => Err(self.problem(&**reason)),
            _ => Err(self.problem("the expression must have no side effects and no calls")),
        }
    }

    pub fn emit(&mut self, instruction: Instruction) {
        let span = self.span();
        self.body.blocks[self.body.current.index()].instructions.push((instruction, span));
    }

    /// Inserts what `work` emits, which must not branch, at `point`. Later points of that block no longer hold.
    pub fn back_at<T>(&mut self, point: Point, work: impl FnOnce(&mut Self) -> T) -> T {
        let rest = self.body.blocks[point.block.index()].instructions.split_off(point.instructions);
        let result = self.in_block(point.block, work);
        self.body.blocks[point.block.index()].instructions.extend(rest);
        result
    }

    /// Runs `work` at the end of another block, and comes back.
    pub fn in_block<T>(&mut self, block: BlockId, work: impl FnOnce(&mut Self) -> T) -> T {
        let resume = std::mem::replace(&mut self.body.current, block);
        let result = work(self);
        self.body.current = resume;
        result
    }

    /// Ends the current block. The caller chooses the next.
    pub fn terminate(&mut self, terminator: Terminator) {
        let terminator = match terminator {
            Terminator::Branch(Expr::Bool(truth), then, otherwise) => {
                Terminator::Goto(if truth { then } else { otherwise })
            }
            other => other,
        };
        self.body.blocks[self.body.current.index()].terminator = (terminator, self.span());
    }

    /// Ends the current block; what follows is unreachable until a label.
    pub fn diverge(&mut self, terminator: Terminator) {
        self.terminate(terminator);
        self.body.current = self.body.new_block();
    }

    pub fn fall_into(&mut self, block: BlockId) {
        self.terminate(Terminator::Goto(block));
        self.body.current = block;
    }

    /// Runs what `work` emits only if `condition` holds.
    pub fn when<T>(&mut self, condition: Expr, work: impl FnOnce(&mut Self) -> T) -> T {
        let (then, after) = (self.body.new_block(), self.body.new_block());
        self.terminate(Terminator::Branch(condition, then, after));
        self.body.current = then;
        let result = work(self);
        self.fall_into(after);
        result
    }

    /// Repeats what `work` emits without end.
    pub fn forever(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let head = self.landing().block;
        work(self).map(|()| self.diverge(Terminator::Goto(head)))
    }

    pub fn fault(&mut self, kind: FaultKind, condition: Expr, message: &str, fatal: bool) {
        if !matches!(condition, Expr::Bool(false)) {
            self.emit(Instruction::Fault { kind, condition, message: message.into(), fatal });
        }
    }

    /// Stops any run that gets here, and gives a value of type `ty` for the code that follows.
    pub fn unsupported(&mut self, what: &str, ty: Type) -> Value {
        let block = self.body.current;
        self.diverge(Terminator::Unsupported(format!("{what} is not modelled").into()));
        self.program.resumptions.extend((self.body.mode == Mode::Run).then_some((
            self.body.id,
            block,
            self.body.current,
        )));
        let scalar = self.carrier(&ty);
        Value { ty, expr: Expr::Temp(self.body.temporary(scalar)) }
    }

    /// The scalar in which a value of this type travels.
    pub fn carrier(&self, ty: &Type) -> Scalar {
        ty.scalar(self.abi).unwrap_or(Scalar::Pointer)
    }

    /// Evaluates `expr` here, once. The form of an address is kept, since it says which array is meant.
    pub fn freeze_expr(&mut self, expr: Expr, scalar: Scalar) -> Expr {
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

    pub fn freeze(&mut self, value: Value) -> Value {
        Value { expr: self.freeze_expr(value.expr, self.carrier(&value.ty)), ..value }
    }

    pub fn freeze_place(&mut self, place: Lvalue) -> Lvalue {
        Lvalue { address: self.freeze_expr(place.address, Scalar::Pointer), ..place }
    }

    /// Like [`Self::freeze`], and an aggregate is copied, so that its source may change or die.
    pub fn snapshot(&mut self, value: Value) -> Result<Value> {
        if !value.ty.is_aggregate() {
            return Ok(self.freeze(value));
        }
        let copy = self.scratch_object(&value.ty)?;
        self.store(copy.clone(), value)?;
        Ok(Value { ty: copy.ty, expr: copy.address })
    }

    /// Makes the reads of a value that nobody uses, where they can fail or race.
    pub fn discard(&mut self, value: Value) {
        let matters = |part: &Expr| match part {
            Expr::Load(place) => match place.address {
                Expr::Address(object) => place.volatile || !self.program.is_automatic(object),
                _ => true,
            },
            _ => false,
        };
        if fold::contains(&value.expr, &matters) {
            self.freeze(value);
        }
    }

    pub fn new_object(&mut self, name: Text, ty: &Type, storage: Storage) -> ObjectId {
        if self.body.mode == Mode::Unevaluated {
            return NO_OBJECT;
        }
        let (shape, bytes) = (self.types.shapes.of(ty, self.abi), ty.bytes(self.abi).unwrap_or(0));
        let read_only = ty.element().qualifiers.constant && !matches!(storage, Storage::Automatic(_));
        // As the System V ABI asks for arrays, and gcc does for structs too.
        let is_raised = self.abi.is_x86() && ty.is_aggregate() && bytes >= 16;
        let alignment = ty.preferred_align(self.abi).max(if is_raised { 16 } else { 1 });
        let (change, span) = (None, self.span());
        self.program.objects.push(Object { name, shape, bytes, alignment, storage, read_only, change, span });
        ObjectId::new(self.program.objects.len() - 1)
    }

    /// A variable, with the alignment that its declaration asks for.
    pub fn aligned(&mut self, place: Lvalue, asked: Option<u64>) -> Lvalue {
        if let Expr::Address(object) = place.address
            && let Some(object) = self.program.objects.get_mut(object.index())
        {
            object.alignment = object.alignment.max(asked.unwrap_or(1));
        }
        Lvalue { alignment: asked, ..place }
    }

    pub fn automatic(&mut self, name: Text, ty: &Type) -> ObjectId {
        // Outside a function the code is refused as not constant, but the object must belong somewhere until then.
        let storage = match self.body.id {
            NO_FUNCTION => Storage::Static(Initial::Arbitrary),
            function => Storage::Automatic(function),
        };
        let is_private = self.body.stays_private(&name, ty);
        let object = self.new_object(name, ty, storage);
        self.body.private.extend(is_private.then_some(object));
        object
    }

    /// An unnamed object that lives until the function returns.
    pub fn scratch_object(&mut self, ty: &Type) -> Result<Lvalue> {
        if ty.is_variable_length() {
            return Ok(Lvalue::new(ty.unqualified(), self.allocate(self.size_of(ty)?, false, Lifetime::Stack)));
        }
        self.fixed_size(ty)?;
        Ok(Lvalue::new(ty.unqualified(), Expr::Address(self.automatic("".into(), ty))))
    }

    pub fn word(&self, number: u64) -> Expr {
        fold::int(number.into(), self.pointer_bits())
    }

    pub fn int(&self, number: i32) -> Value {
        Value { ty: Type::int(), expr: fold::int(number as u128, self.abi.int_bits()) }
    }

    /// 1 or 0, as an `int`.
    pub fn int_of(&self, condition: Expr) -> Value {
        Value { ty: Type::int(), expr: fold::from_truth(condition, self.abi.int_bits()) }
    }

    /// A `size_t`.
    pub fn size_value(&self, bytes: u64) -> Value {
        Value { ty: Type::word(false, self.abi), expr: self.word(bytes) }
    }

    /// Any value of type `ty`; `source` names it in traces.
    pub fn arbitrary(&mut self, ty: Type, source: &str) -> Result<Value> {
        let Some(scalar) = ty.scalar(self.abi) else {
            if ty.is_void() {
                return Ok(Value::void());
            }
            let (object, bytes) = (self.scratch_object(&ty)?, self.size_of(&ty)?);
            self.emit(Instruction::Havoc { to: object.address.clone(), bytes: Some(bytes) });
            return Ok(Value { ty, expr: object.address });
        };
        let result = self.body.temporary(if ty.is_bool() { Scalar::Int(1) } else { scalar });
        let is_models =
            (self.provenance() != Provenance::User || self.kernel.is_some()) && source.starts_with("__VERIFIER_");
        let notation = if scalar == Scalar::Pointer { Notation::Pointer } else { ty.notation(self.abi) };
        let notation = (!is_models && !source.is_empty() && !source.starts_with(Input::GUESS)).then_some(notation);
        self.emit(Instruction::Choose { result, source: source.into(), notation });
        let expr = if ty.is_bool() { fold::resize(Expr::Temp(result), 1, 8, false) } else { Expr::Temp(result) };
        Ok(Value { ty, expr })
    }

    /// Either `Bool`.
    pub fn any_truth(&mut self, source: &str) -> Result<Expr> {
        let choice = self.arbitrary(Type::bool(), source)?;
        self.truth(choice)
    }
}
