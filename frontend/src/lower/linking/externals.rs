//! What a function without a body may do.
//!
//! The pointers in its arguments are followed by their types, as far as they are valid. It may write through each that
//! is not `const`, and call each function, at once and at any later time. Where the types or the limits end before the
//! pointers do, the call is not modelled.

use std::collections::VecDeque;

use lang_c::ast::ExternalDeclaration;

use crate::ir::{BinaryOp, Expr, Instruction, Lifetime, Scalar, Terminator};
use crate::lower::state::{Linked, Lvalue, Value, Written};
use crate::lower::types::{Integer, Kind, Length, Qualifiers, Signature, Type};
use crate::lower::{Lowering, Result, fold, text};

/// How many pointers are followed from one call, and how many in a row.
const MAX_POINTERS: usize = 64;
const MAX_DEPTH: usize = 4;
/// Stands for a result of any size, on the runs that show whether it is used or freed after it is freed.
const LENT_BYTES: u64 = 4096;

/// What the arguments lead to.
#[derive(Default)]
struct Reach {
    writable: Vec<Expr>,
    callbacks: Vec<Value>,
    /// The pointers to data with their declared types, from which a callback gets its own.
    data: Vec<Value>,
}

/// Appends the offsets and types of the pointers in an object, but not many more than can be followed.
fn pointers_in(ty: &Type, offset: u64, abi: crate::Target, found: &mut Vec<(u64, Type)>) {
    match &ty.kind {
        _ if found.len() > MAX_POINTERS => {}
        Kind::Pointer(_) => found.push((offset, ty.unqualified())),
        Kind::Array(element, Length::Fixed(length)) => {
            let stride = element.bytes(abi).unwrap_or(0);
            for index in (0..*length).take(MAX_POINTERS + 1) {
                pointers_in(element, offset + index * stride, abi, found);
            }
        }
        Kind::Record(record) => {
            for field in record.fields() {
                pointers_in(&field.ty, offset + field.bit_offset / 8, abi, found);
            }
        }
        _ => {}
    }
}

impl Lowering<'_> {
    pub fn as_written(&self, argument: &Expr, ty: &Type) -> Written {
        let stride = ty.pointee().and_then(|pointee| pointee.bytes(self.abi)).unwrap_or(1).max(1);
        let count = match argument {
            Expr::Address(object) => {
                self.program.objects.get(object.index()).map(|object| (object.bytes / stride).max(1))
            }
            Expr::Offset(..) => Some(1),
            _ => None,
        };
        Written { ty: ty.clone(), count }
    }

    /// Emits the body of a stub, and gives its result.
    pub fn act_as_external(
        &mut self,
        name: &str,
        noreturn: bool,
        arguments: Vec<Value>,
        written: &[Written],
    ) -> Result<Value> {
        let (name, result) = (text(name), self.body.result.clone());
        let arguments: Vec<_> = arguments.into_iter().map(|argument| self.freeze(argument)).collect();
        for argument in arguments.iter().filter(|argument| !argument.ty.is_aggregate()) {
            self.emit(Instruction::Reveal(argument.expr.clone()));
        }
        let reach =
            if self.options.pure_externals { Reach::default() } else { self.follow(&name, arguments, written)? };
        let deeds = [
            (!result.is_void() && !noreturn, "returns any value"),
            (!reach.writable.is_empty() && !noreturn, "may write through its pointer arguments"),
            (!reach.callbacks.is_empty(), "may call its callbacks, then or later"),
            (noreturn, "ends the program"),
        ];
        let deeds: Vec<_> = deeds.into_iter().filter(|deed| deed.0).map(|deed| deed.1).collect();
        let behaviour = if deeds.is_empty() { "does nothing".into() } else { deeds.join(" and ") };
        self.emit(Instruction::Assumption(format!("{name} has no body: it {behaviour}").into()));
        if self.abi.is_bare && !self.options.pure_externals && !noreturn && !name.starts_with("nondet_") {
            self.call_library("__cverify_on_external", Vec::new())?;
        }
        for callback in &reach.callbacks {
            self.call_back(callback.clone(), &reach.data)?;
        }
        if noreturn {
            self.diverge(Terminator::ExitProgram);
        }
        reach.writable.iter().for_each(|to| self.emit(Instruction::Havoc { to: to.clone(), bytes: None }));
        let returned = self.arbitrary(result, &name)?;
        self.perhaps_given_back(&returned, &reach);
        self.perhaps_lent(&returned);
        Ok(returned)
    }

    /// A result may be one of the writable pointers of its own type that the arguments lead to.
    fn perhaps_given_back(&mut self, returned: &Value, reach: &Reach) {
        let (Expr::Temp(result), Some(wanted)) = (&returned.expr, returned.ty.pointee()) else { return };
        let fits = |given: &&Value| {
            let pointee = given.ty.pointee().filter(|it| !it.is_void() && !it.element().qualifiers.constant);
            pointee.is_some_and(|pointee| pointee.unqualified().is_compatible(&wanted.unqualified()))
        };
        for given in reach.data.iter().filter(fits) {
            self.perhaps(|this| this.emit(Instruction::Set(*result, given.expr.clone())));
        }
    }

    fn follow(&mut self, name: &str, arguments: Vec<Value>, written: &[Written]) -> Result<Reach> {
        let (mut reach, mut pending, mut followed) = (Reach::default(), VecDeque::new(), 0);
        for (position, argument) in arguments.into_iter().enumerate() {
            let written = written.get(position).filter(|it| it.ty.pointee().is_some());
            if let Some(declared) = argument.ty.pointee() {
                let shown =
                    written.and_then(|it| it.ty.pointee()).filter(|_| declared.is_void()).unwrap_or(declared).clone();
                if self.options.checks_memory {
                    self.emit(Instruction::Pass { pointer: argument.expr.clone(), keeps: false });
                }
                pending.push_back((argument, shown, written.and_then(|it| it.count), 0));
            } else if argument.ty.is_aggregate() {
                // The copy is the function's own, so writing to it changes nothing.
                let copy = Value {
                    ty: argument.ty.clone().qualified(Qualifiers { constant: true, ..Qualifiers::default() }).pointer(),
                    expr: argument.expr,
                };
                pending.push_back((copy, argument.ty, Some(1), 0));
            }
        }
        while let Some((pointer, pointee, count, depth)) = pending.pop_front() {
            if pointee.signature().is_some() {
                reach.callbacks.push(Value { ty: pointee.pointer(), expr: pointer.expr });
                continue;
            }
            let mut slots = Vec::new();
            pointers_in(&pointee.clone().array(Length::Fixed(count.unwrap_or(1))), 0, self.abi, &mut slots);
            if pointee.is_void() || (!slots.is_empty() && (depth == MAX_DEPTH || followed + slots.len() > MAX_POINTERS))
            {
                let reason = format!(
                    "what `{name}`, which has no body, does with all that its arguments lead to is not modelled; see --externals"
                );
                self.emit(Instruction::Hand { pointer: pointer.expr.clone(), reason: reason.into() });
            } else if !slots.is_empty() {
                let mut starts = vec![pointer.expr.clone()];
                if count.is_none() && depth == 0 {
                    starts.push(self.any_element(&pointer.expr, &pointee)?);
                }
                for (start, (offset, ty)) in starts.iter().flat_map(|start| slots.iter().map(move |slot| (start, slot)))
                {
                    let inner = self.load_if_own(fold::offset(start.clone(), *offset), ty);
                    pending.extend(ty.pointee().map(|pointee| (inner, pointee.clone(), None, depth + 1)));
                    followed += 1;
                }
            }
            reach.writable.extend(
                pointer.ty.pointee().filter(|it| !it.element().qualifiers.constant).map(|_| pointer.expr.clone()),
            );
            reach.data.push(pointer);
        }
        Ok(reach)
    }

    fn any_element(&mut self, first: &Expr, element: &Type) -> Result<Expr> {
        let index = self.arbitrary(Integer::with_bits(8, false, self.abi).into(), "")?;
        let first = Value { ty: element.clone().pointer(), expr: first.clone() };
        let any = self.advance(first, index, false, None)?;
        Ok(self.freeze(any).expr)
    }

    /// The pointer at an address, or null if the program has none there.
    fn load_if_own(&mut self, address: Expr, ty: &Type) -> Value {
        let result = self.body.temporary(Scalar::Pointer);
        self.emit(Instruction::Set(result, Expr::Null));
        self.when(Expr::IsOwn(Box::new(address.clone()), (self.pointer_bits() / 8).into()), |this| {
            this.emit(Instruction::Set(result, this.load(Lvalue::new(ty.clone(), address)).expr));
        });
        Value { ty: ty.clone(), expr: Expr::Temp(result) }
    }

    /// Perhaps calls the function now, and leaves a thread behind that may do so any number of times.
    fn call_back(&mut self, callback: Value, data: &[Value]) -> Result<()> {
        let Some(signature) = callback.ty.callee().cloned() else { return Ok(()) };
        let mut unused = data.to_vec();
        let mut given = |parameter: &Type| {
            let fits = |it: &Value| {
                it.ty.pointee().zip(parameter.pointee()).is_some_and(|(one, other)| one.is_compatible(other))
            };
            unused.iter().position(fits).map(|position| unused.remove(position).expr)
        };
        let given: Vec<_> = signature.parameters.iter().flatten().map(&mut given).collect();
        let later = self.new_function("__cverify_call_later".into(), self.body.place(), Type::void(), |this| {
            let function = this.hidden_parameter();
            let given: Vec<_> =
                given.iter().map(|pointer| pointer.is_some().then(|| this.hidden_parameter())).collect();
            this.forever(|this| {
                this.emit(Instruction::Optionally);
                this.call_with(function, &signature, &given)
            })
        })?;
        self.when(Expr::IsOwn(Box::new(callback.expr.clone()), 0), |this| {
            this.perhaps(|this| this.call_with(callback.expr.clone(), &signature, &given))?;
            this.spawn([Expr::Function(later), callback.expr].into_iter().chain(given.into_iter().flatten()).collect());
            Ok(())
        })
    }

    /// A parameter that is not `given` gets any value, and a pointer one that is not null.
    fn call_with(&mut self, function: Expr, signature: &Signature, given: &[Option<Expr>]) -> Result<()> {
        let mut arguments = Vec::new();
        for (ty, given) in signature.parameters.iter().flatten().zip(given) {
            let argument = match given {
                Some(pointer) => Value { ty: ty.clone(), expr: pointer.clone() },
                None => self.arbitrary(ty.clone(), "an argument of a callback")?,
            };
            if given.is_none() && ty.pointee().is_some() {
                let address = fold::to_integer(argument.expr.clone(), self.pointer_bits());
                let is_valid = fold::binary(BinaryOp::LessOrEqual { signed: false }, self.word(4096), address);
                self.emit(Instruction::Assume(is_valid));
            }
            arguments.push(argument);
        }
        self.emit_call(function, signature, arguments).map(drop)
    }

    fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let choice = self.body.temporary(Scalar::Bool);
        self.emit(Instruction::Choose { result: choice, source: "".into(), notation: None });
        self.when(Expr::Temp(choice), work)
    }

    /// In a program that frees, a returned pointer is on some runs a block that can be freed once.
    fn perhaps_lent(&mut self, returned: &Value) {
        let is_data = returned.ty.pointee().is_some_and(|pointee| pointee.signature().is_none());
        let frees = |linked: &Linked| {
            linked.unit.tree.0.iter().any(|item| {
                matches!(item.node, ExternalDeclaration::FunctionDefinition(_))
                    && linked.unit.mentions(item.span, " free ")
            })
        };
        let is_wanted = is_data && self.options.checks_memory && !self.options.pure_externals;
        if let Expr::Temp(result) = returned.expr
            && is_wanted
            && self.symbols.units.iter().take(self.options.files.len()).any(frees)
        {
            self.perhaps(|this| {
                let block = this.allocate(this.word(LENT_BYTES), false, Lifetime::Lent);
                this.emit(Instruction::Set(result, block));
            });
        }
    }
}
