//! What stands in for functions and variables that nothing defines.

use crate::ir::{Expr, FunctionId};
use crate::lower::library::intrinsics;
use crate::lower::state::{HOOK, Lvalue, Mode, NO_FUNCTION, Symbol, SymbolId, Value, Written};
use crate::lower::types::{Signature, Type};
use crate::lower::{Lowering, Result, fold, text};
use crate::native::Undefined;

/// The size of an `extern` object whose type gives none.
pub const EXTERN_BYTES: u64 = 1 << 16;

impl<'a> Lowering<'a> {
    /// With `--strict`, refuses a use of a function without a body if control can get here.
    pub fn require_body_if_strict(&mut self, symbol: SymbolId) {
        let entry = &self.symbols[symbol];
        let is_meant = entry.is_nested || entry.name.starts_with("nondet_") || self.is_stub(entry.name);
        let is_built_in = is_meant
            || intrinsics::is_intrinsic(entry.name)
            || entry.name.trim_start_matches('_').starts_with("cverify_");
        if self.options.strict && entry.definition.is_none() && !is_built_in && self.body.mode != Mode::Unevaluated {
            let problem = self.problem(format!("`{}` has no body, which --strict does not allow", text(entry.name)));
            self.body.objections.push((self.body.current, problem));
        }
    }

    pub fn note_undefined_variable(&mut self, symbol: SymbolId, ty: &Type) {
        let entry = &self.symbols.entries[symbol.index()];
        let is_modelled = self.is_derived(symbol) || self.change_of(symbol).is_some();
        if entry.definition.is_none() && self.body.mode != Mode::Unevaluated && !is_modelled {
            let size = if entry.ty.bytes(self.abi).is_none() {
                format!(" and takes {EXTERN_BYTES} bytes")
            } else {
                String::new()
            };
            self.symbols
                .undefined
                .insert(text(entry.name).to_string(), Undefined::Variable { bytes: ty.bytes(self.abi).unwrap_or(0) });
            self.program
                .startup
                .assume(format!("{} is defined nowhere: it starts with any value{size}", text(entry.name)));
        }
    }

    fn note_undefined_function(&mut self, symbol: SymbolId) {
        let Symbol { name, noreturn, .. } = self.symbols[symbol];
        if !intrinsics::is_intrinsic(name) || intrinsics::input_type(name, self.abi).is_some() {
            let kind = match self.symbols[symbol].ty.signature().and_then(|it| it.result.float()) {
                _ if noreturn => Undefined::FunctionThatEndsTheProgram,
                Some(float) => Undefined::FloatingFunction { ty: float.name() },
                None => Undefined::Function,
            };
            self.symbols.undefined.insert(text(name).to_string(), kind);
        }
    }

    /// A direct call of an intrinsic or of a function without a body. The latter gets a stub for these arguments.
    /// `written` are their types before they were converted.
    pub fn call_undefined(
        &mut self,
        symbol: SymbolId,
        result: &Type,
        arguments: Vec<Value>,
        written: &[Type],
    ) -> Result<Value> {
        let name = self.symbols[symbol].name;
        self.note_undefined_function(symbol);
        if intrinsics::is_intrinsic(name) && !intrinsics::is_error_function(name) {
            return self.intrinsic(name, result, arguments);
        }
        if name.starts_with("__CPROVER_") && !name.starts_with("__CPROVER_uninterpreted") && !self.is_stub(name) {
            return Ok(self.unsupported(&format!("`{name}`"), result.clone()));
        }
        self.require_body_if_strict(symbol);
        let as_passed = |argument: &Value| match argument.expr {
            Expr::Null => Type::int(),
            // Nothing may write to a string literal.
            _ if self.program.is_string_literal(&argument.expr) => Type::int(),
            _ => argument.ty.clone(),
        };
        let signature = Signature::fixed(result.clone(), arguments.iter().map(as_passed).collect());
        let stub = if self.body.mode == Mode::Unevaluated { NO_FUNCTION } else { self.program.reserve_function() };
        if self.body.mode != Mode::Unevaluated {
            let origins: Vec<_> = arguments.iter().zip(written).map(|(it, ty)| self.as_written(&it.expr, ty)).collect();
            self.stub(stub, symbol, &signature, &origins)?;
        }
        self.emit_call(Expr::Function(stub), &signature, arguments)
    }

    /// The body of an undefined function whose address is taken.
    pub fn stand_in(&mut self, symbol: SymbolId) -> Result<()> {
        let entry = &self.symbols[symbol];
        let (Some(function), Some(signature)) = (entry.function, entry.ty.signature().cloned()) else { return Ok(()) };
        self.note_undefined_function(symbol);
        self.stub(function, symbol, &signature, &[])
    }

    fn stub(&mut self, id: FunctionId, symbol: SymbolId, signature: &Signature, origins: &[Written]) -> Result<()> {
        let entry = &self.symbols[symbol];
        let (name, noreturn) = (entry.name, entry.noreturn);
        self.build_function(id, text(name), entry.place, signature.result.clone(), |this| {
            this.result_parameter();
            let mut arguments = Vec::new();
            for ty in signature.parameters.iter().flatten() {
                let object = this.automatic("".into(), ty);
                this.receive(ty, object)?;
                arguments.push(this.load(Lvalue::new(ty.clone(), Expr::Address(object))));
            }
            if !noreturn && !this.options.pure_externals && !name.starts_with(HOOK) && !intrinsics::is_intrinsic(name) {
                this.refuse_untyped_arguments(name, signature);
            }
            let result = match name {
                _ if name.starts_with(HOOK) => Value::void(),
                _ if intrinsics::is_intrinsic(name) => this.intrinsic(name, &signature.result, arguments)?,
                _ => this.act_as_external(name, noreturn, arguments, origins)?,
            };
            // A stub has no atomic section to end, whatever its name.
            let name = std::mem::replace(&mut this.body.name, "".into());
            this.return_value(Some(result))?;
            this.body.name = name;
            Ok(())
        })
    }

    /// A call through a pointer does not tell the stub which of the arguments past its prototype are pointers.
    fn refuse_untyped_arguments(&mut self, name: &str, signature: &Signature) {
        let (may_have_some, what) = match signature.parameters {
            None => (Expr::Bool(true), "no body and no prototype, through a pointer"),
            Some(_) if signature.variadic => {
                let is_given = fold::not(fold::equal(self.hidden_parameter(), Expr::Null));
                (is_given, "no body, through a pointer with variadic arguments")
            }
            Some(_) => return,
        };
        let what = format!("calling `{}`, which has {what}", text(name));
        self.when(may_have_some, |this| this.unsupported(&what, Type::void()));
    }
}
