//! Calls (C11 6.5.2.2), and the caller's side of the convention that `declarations::function` describes.

use lang_c::ast::{CallExpression, Expression, VaArgExpression};
use lang_c::span::Node;

use crate::ir::{Expr, Instruction};
use crate::lower::library::builtins::library_result;
use crate::lower::library::intrinsics;
use crate::lower::state::{Binding, HOOK, Lvalue, Mode, Operand, Provenance, SymbolId, Value};
use crate::lower::text;
use crate::lower::tree::{identifier, member_spelling};
use crate::lower::types::{Integer, Layout, Rank, Signature, Type, function_type};
use crate::lower::{Lowering, Result, fold};

impl<'a> Lowering<'a> {
    pub fn call_expression(&mut self, call: &'a CallExpression) -> Result<Operand> {
        let arguments = &call.arguments[..];
        let name = identifier(&call.callee);
        match name.map(|name| (name, self.lookup(name).cloned())) {
            Some((name, Some(Binding::Symbol(symbol, ty))))
                if ty.signature().is_some() && !self.symbols[symbol].is_nested =>
            {
                self.call_name(name, Some((symbol, ty)), arguments)
            }
            Some((name, None)) => self.call_name(name, None, arguments),
            _ => {
                let (callee, point, arguments) =
                    (self.value(&call.callee)?, self.body.point(), self.arguments(arguments)?);
                let is_overtaken = arguments.iter().any(|argument| self.body.reads_shared(&argument.expr));
                let callee = self.read_at(point, callee, is_overtaken);
                self.call_pointer(callee, arguments).map(Operand::Value)
            }
        }
    }

    fn call_name(
        &mut self,
        name: &'a str,
        declared: Option<(SymbolId, Type)>,
        arguments: &'a [Node<Expression>],
    ) -> Result<Operand> {
        // `data_race()` puts its operand between these two (include/linux/compiler.h).
        match name {
            "__kcsan_disable_current" => self.body.intended_races += 1,
            "__kcsan_enable_current" => self.body.intended_races = self.body.intended_races.saturating_sub(1),
            _ => {}
        }
        let counted = usize::from(self.provenance() == Provenance::User && self.body.mode != Mode::Unevaluated);
        *self.program.calls_in_place.entry(text(name)).or_default() += counted;
        let is_defined = declared.as_ref().is_some_and(|(symbol, _)| self.symbols[*symbol].definition.is_some());
        if !is_defined && let Some(result) = self.special_form(name, arguments)? {
            return Ok(result);
        }
        if self.body.mode == Mode::Pure && declared.is_none() {
            return Err(self.unknown_name(name));
        }
        let (written, mut arguments) = (arguments, self.arguments(arguments)?);
        if self.provenance() == Provenance::User
            && let [(only, _)] =
                Vec::from_iter(written.iter().zip(&arguments).filter(|it| it.1.ty.pointee().is_some()))[..]
            && let Some(member) = member_spelling(only).filter(|it| it.contains(['.', '>']))
        {
            self.program.members_passed.insert(self.span(), member);
        }
        if !is_defined
            && self.kernel.is_none()
            && let Some(result) = self.set_jump(name, &arguments)?
        {
            return Ok(Operand::Value(result));
        }
        // Any other builtin is the library function of that name.
        let plain = name.strip_prefix("__builtin_").filter(|_| !is_defined);
        if !is_defined && let Some(result) = self.builtin(plain.unwrap_or(name), plain.is_some(), &arguments)? {
            return Ok(Operand::Value(result));
        }
        if let Some(own) = declared.as_ref().filter(|_| is_defined).and_then(|it| self.compilers_own(it.0)) {
            let remark = format!("gcc replaces each call of {name} with its own code, unless it is given -fno-builtin");
            self.emit(Instruction::Assumption(remark.into()));
            return self.call_library(own, arguments).map(Operand::Value);
        }
        let (symbol, ty) = match (declared, plain) {
            (Some((symbol, ty)), None) => (symbol, Some(ty)),
            _ => (self.implicit_function(plain.unwrap_or(name)), None),
        };
        let resolved = self.resolve(symbol)?;
        if self.kernel.is_some() {
            self.note_arguments(name, &arguments);
            if self.symbols[resolved].never_called {
                return self.arbitrary(Type::int(), name).map(Operand::Value);
            }
            if let Some(result) = self.kernel_print(resolved, written, &mut arguments)? {
                return Ok(Operand::Value(result));
            }
        }
        // The model takes typed parameters, so that the arguments need not go through memory.
        if name == "syscall" && self.may_specialise(resolved) {
            arguments.resize(7, self.int(0));
            return self.call_library("__cverify_system_call", arguments).map(Operand::Value);
        }
        if let Some(result) = self.print_for_count(resolved, written, &mut arguments)? {
            return Ok(Operand::Value(result));
        }
        if let Some(result) = self.simple_scan(resolved, written, &arguments)? {
            return Ok(Operand::Value(result));
        }
        // The file scope is read whole, but a prototype binds only the calls after it.
        let (unit, offset) = self.symbols[resolved].place;
        let ty = ty.filter(|ty| {
            let fits =
                ty.signature().is_some_and(|signature| self.check_argument_count(signature, arguments.len()).is_ok());
            fits || unit != self.body.unit || offset < self.body.offset
        });
        if plain.is_some() && self.symbols[resolved].definition.is_none() && self.body.mode != Mode::Unevaluated {
            return Ok(Operand::Value(self.unsupported(&format!("`{name}`"), Type::int())));
        }
        let is_implicit = self.symbols[resolved].ty.signature().is_some_and(|it| it.parameters.is_none());
        if is_implicit
            && plain.is_some_and(|it| library_result(it, self.abi).is_none() && self.library.definer(it).is_none())
        {
            self.body.untyped_builtin = Some(name);
        }
        let declared = ty.as_ref().and_then(Type::signature).map(|signature| &**signature);
        if !intrinsics::is_lowered_in_place(name, is_defined) {
            *self.program.calls_in_place.entry(text(name)).or_default() -= counted;
        }
        let result = self.call_symbol(resolved, declared, arguments)?;
        self.note_result(name, written, &result);
        Ok(Operand::Value(result))
    }

    /// The model of a function that gcc folds at every level of optimisation, even where the program defines it.
    fn compilers_own(&self, symbol: SymbolId) -> Option<&'static str> {
        let entry = &self.symbols[symbol];
        let (model, rank) = match entry.name {
            "abs" => ("__cverify_abs", Rank::Int),
            "labs" => ("__cverify_labs", Rank::Long),
            "llabs" => ("__cverify_llabs", Rank::LongLong),
            _ => return None,
        };
        let ty = Type::from(Integer { rank, signed: true });
        let is_folded = entry.external
            && !self.options.dialect.no_builtins
            && self.kernel.is_none()
            && self.symbols.units[entry.place.0].provenance == Provenance::User
            && entry.ty.is_compatible(&function_type(ty.clone(), Some(vec![ty]), false));
        is_folded.then_some(model)
    }

    /// A function that is called without a declaration.
    pub fn implicit_function(&mut self, name: &'a str) -> SymbolId {
        let result = intrinsics::input_type(name, self.abi).or_else(|| library_result(name, self.abi));
        self.symbol_named(name, &function_type(result.unwrap_or_else(Type::int), None, false), true)
    }

    /// Calls a resolved symbol. The arguments end up with the definition's types, and the result with the declaration's.
    pub fn call_symbol(
        &mut self,
        symbol: SymbolId,
        declared: Option<&Signature>,
        mut arguments: Vec<Value>,
    ) -> Result<Value> {
        if let Some(result) = self.call_without_code(symbol)? {
            return Ok(result);
        }
        let entry = &self.symbols[symbol];
        let (name, definition, known) = (entry.name, entry.function_definition(), entry.ty.signature().cloned());
        let written: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        if let Some(signature) = declared {
            self.check_argument_count(signature, arguments.len())?;
            self.convert_arguments(signature, &mut arguments)?;
        }
        let known = known.expect("only functions are called");
        let result = match definition {
            Some((syntax, signature)) if !intrinsics::ignores_definition(name) => {
                if signature.variadic && !self.symbols.unit(symbol).mentions(syntax.span, "va_start") {
                    self.discard_further(&signature, &mut arguments);
                }
                let callee = Expr::Function(self.function_of(symbol));
                self.emit_call(callee, &signature, arguments)?
            }
            _ if name.starts_with(HOOK) || self.is_derived(symbol) => {
                self.require_body_if_strict(symbol);
                if known.variadic && !self.is_read_by_row(name) {
                    self.discard_further(&known, &mut arguments);
                }
                let callee = Expr::Function(self.function_of(symbol));
                self.emit_call(callee, &known, arguments)?
            }
            _ => self.call_undefined(symbol, &declared.unwrap_or(&known).result, arguments, &written)?,
        };
        match declared {
            Some(signature) if result.ty.is_void() => self.arbitrary(signature.result.clone(), name),
            Some(signature) => self.convert(result, &signature.result),
            None => Ok(result),
        }
    }

    fn convert_arguments(&mut self, signature: &Signature, arguments: &mut [Value]) -> Result<()> {
        let pairs = arguments.iter_mut().zip(signature.parameters.iter().flatten());
        for (argument, parameter) in pairs.filter(|(_, parameter)| !parameter.is_aggregate()) {
            *argument = self.convert_implicitly(std::mem::replace(argument, Value::void()), parameter, None)?;
        }
        Ok(())
    }

    /// Drops the variadic arguments, for a body that never reads them.
    fn discard_further(&mut self, signature: &Signature, arguments: &mut Vec<Value>) {
        let fixed = signature.parameters.as_ref().map_or(arguments.len(), Vec::len).min(arguments.len());
        arguments.drain(fixed..).for_each(|unused| self.discard(unused));
    }

    fn check_argument_count(&self, signature: &Signature, given: usize) -> Result<()> {
        match signature.parameters.as_ref().map(Vec::len) {
            Some(wanted) if given < wanted || (given > wanted && !signature.variadic) => {
                Err(self.problem(format!("this call has {given} arguments, but the function takes {wanted}")))
            }
            _ => Ok(()),
        }
    }

    pub fn call_pointer(&mut self, callee: Value, mut arguments: Vec<Value>) -> Result<Value> {
        let Some(signature) = callee.ty.callee() else {
            return Err(self.problem(format!("`{}` is not a function", callee.ty)));
        };
        self.check_argument_count(signature, arguments.len())?;
        self.convert_arguments(signature, &mut arguments)?;
        self.emit_call(callee.expr, signature, arguments)
    }

    /// An object with temporary lifetime (C11 6.2.4). Only an array's address can be kept past it.
    fn short_lived_object(&mut self, ty: &Type) -> Result<Lvalue> {
        let place = self.scratch_object(ty)?;
        if let Expr::Address(object) = place.address
            && self.body.mode == Mode::Run
            && ty.has_array()
        {
            self.emit(Instruction::Enter(object));
            self.body.short_lived.push(object);
        }
        Ok(place)
    }

    /// The object whose member is taken from a struct that is no lvalue, as in `(a = b).items`.
    pub fn temporary_object(&mut self, value: Value) -> Result<Lvalue> {
        let is_one = matches!(value.expr, Expr::Address(object) if self.body.short_lived.contains(&object));
        if is_one || self.body.mode != Mode::Run || !value.ty.has_array() {
            return Ok(Lvalue::new(value.ty, value.expr));
        }
        let place = self.short_lived_object(&value.ty)?;
        self.store(place.clone(), value)?;
        Ok(place)
    }

    pub fn emit_call(&mut self, callee: Expr, signature: &Signature, arguments: Vec<Value>) -> Result<Value> {
        let aggregate =
            signature.result.is_aggregate().then(|| self.short_lived_object(&signature.result)).transpose()?;
        let mut passed: Vec<Expr> = aggregate.iter().map(|object| object.address.clone()).collect();
        let mut arguments = arguments.into_iter();
        for parameter in signature.parameters.iter().flatten() {
            let argument =
                arguments.next().map_or_else(|| self.arbitrary(parameter.clone(), "a missing argument"), Ok)?;
            let argument = self.convert(argument, parameter)?;
            passed.push(self.as_passed(argument));
        }
        if signature.variadic {
            passed.push(self.pack_variadic(arguments.collect())?);
        } else {
            for argument in arguments {
                match signature.parameters {
                    Some(_) => self.discard(argument),
                    None => {
                        let argument = self.promote_argument(argument)?;
                        passed.push(self.as_passed(argument));
                    }
                }
            }
        }
        let result = signature.result.scalar(self.abi).map(|scalar| self.body.temporary(scalar));
        self.emit(Instruction::Call { result, callee, arguments: passed });
        let expr = result.map(Expr::Temp).or(aggregate.map(|object| object.address)).unwrap_or(Expr::Null);
        Ok(Value { ty: signature.result.clone(), expr })
    }

    fn as_passed(&self, argument: Value) -> Expr {
        match self.passed_member(&argument.ty) {
            Some(member) => self.load(Lvalue::new(member.unqualified(), argument.expr)).expr,
            None => argument.expr,
        }
    }

    /// The bytes that a variadic argument takes: whole words, one after another.
    fn slot_bytes(&self, ty: &Type) -> Result<u64> {
        Ok(self.fixed_size(ty)?.next_multiple_of(u64::from(self.pointer_bits() / 8)))
    }

    fn pack_variadic(&mut self, arguments: Vec<Value>) -> Result<Expr> {
        if arguments.is_empty() {
            return Ok(Expr::Null);
        }
        let arguments =
            arguments.into_iter().map(|argument| self.promote_argument(argument)).collect::<Result<Vec<_>>>()?;
        if self.body.mode == Mode::Run && arguments.iter().any(|it| it.ty.float().is_some()) {
            self.call_library("__cverify_passes_float", Vec::new())?;
        }
        let mut layout = Layout { alignment: 8, ..Layout::default() };
        for (index, argument) in arguments.iter().enumerate() {
            layout.append(format!("argument{index}").into(), argument.ty.clone(), self.slot_bytes(&argument.ty)?, 1);
        }
        let (fields, record) = (layout.fields.clone(), layout.into_type());
        let address = self.scratch_object(&record)?.address;
        for (field, argument) in fields.into_iter().zip(arguments) {
            self.store(Lvalue::new(field.ty, fold::offset(address.clone(), field.bit_offset / 8)), argument)?;
        }
        Ok(address)
    }

    pub fn variadic_argument(&mut self, syntax: &'a VaArgExpression) -> Result<Value> {
        let (list, ty) = (self.place(&syntax.va_list)?, self.type_name(&syntax.type_name)?);
        if list.ty.pointee().is_none() {
            return Err(self.problem("this must be a `va_list`"));
        }
        let list = self.freeze_place(list);
        let next = self.freeze(self.load(list.clone()));
        self.store(list, Value { ty: next.ty, expr: fold::offset(next.expr.clone(), self.slot_bytes(&ty)?) })?;
        Ok(self.load(Lvalue::new(ty, next.expr)))
    }
}
