//! `scanf` with a literal format of integers and characters.
//!
//! The library's model reads the format in a loop and stores through untyped pointers, so its targets become bytes in
//! memory. This makes the same choices in the same order with neither, and they stay plain variables.

use lang_c::ast::Expression;
use lang_c::span::Node;

use super::body::{Lvalue, Mode, Value};
use super::symbols::{Strength, SymbolId};
use super::types::{Signature, Type};
use super::{Lowering, Result, intrinsics, text};
use crate::ir::Expr;
use crate::target::DataModel;

const CHOICE: &str = "__VERIFIER_nondet_bool";

/// The input function of each conversion, if all are simple.
fn inputs(format: &str, model: DataModel) -> Option<Vec<&'static str>> {
    let input = |conversion: &str| {
        let rest = conversion.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let (modifier, letter) = rest.split_at(rest.find(|letter| !"hljzt".contains(letter))?);
        Some(match modifier {
            _ if conversion.starts_with('c') => "__VERIFIER_nondet_char",
            _ if !letter.starts_with(['d', 'i', 'u', 'o', 'x', 'X']) => return None,
            "hh" => "__VERIFIER_nondet_char",
            "h" => "__VERIFIER_nondet_short",
            "" => "__VERIFIER_nondet_int",
            "l" | "z" | "t" if model == DataModel::Ilp32 => "__VERIFIER_nondet_int",
            "l" | "z" | "t" | "ll" | "j" => "__VERIFIER_nondet_longlong",
            _ => return None,
        })
    };
    format.split('\0').next()?.split('%').skip(1).map(input).collect()
}

impl Lowering<'_> {
    /// The result of the call, if it is such a `scanf`. `arguments` are the values of `written`.
    pub(super) fn simple_scan(
        &mut self,
        symbol: SymbolId,
        written: &[Node<Expression>],
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let entry = &self.symbols[symbol.0];
        let is_model = matches!(entry.definition, Some((_, Strength::Library)));
        let format = match entry.name.trim_start_matches("__isoc99_") {
            _ if !is_model || self.is_for_compiler || self.body.mode != Mode::Run => return Ok(None),
            "scanf" => 0,
            "fscanf" => 1,
            "sscanf" if self.kernel.is_some() && written.first().is_some_and(|it| self.literal_text(it).is_err()) => {
                return self.call_library("__cverify_scan_user_text", arguments.to_vec()).map(Some);
            }
            _ => return Ok(None),
        };
        let Some(literal) = written.get(format).and_then(|format| self.literal_text(format).ok()) else {
            return Ok(None);
        };
        // It matches whatever comes, so it fails only with `EOF`.
        let starts_surely = literal.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']).starts_with("%c");
        let sources = inputs(&literal, self.model);
        let Some(sources) = sources.filter(|sources| format + 1 + sources.len() == arguments.len()) else {
            return Ok(None);
        };
        let (name, place, function) = (text(entry.name), entry.place, self.reserve_function());
        self.build_function(function, name, place, Type::int(), |this| {
            let parameters: Vec<_> = arguments.iter().map(|_| this.hidden_parameter()).collect();
            let expr = if format == 1 { this.hidden_value(parameters[0]) } else { Expr::Null };
            let stream = Value { ty: Type::void().pointer(), expr };
            if format == 1 {
                this.call_library("__cverify_use_stream", vec![stream.clone()])?;
            }
            let fails = this.call_library("__cverify_scan_fails", vec![stream])?;
            this.return_if(fails, -1)?;
            for (stored, (source, &target)) in sources.iter().zip(&parameters[format + 1..]).enumerate() {
                if stored > 0 || !starts_surely {
                    let choice = this.arbitrary(Type::bool(), CHOICE)?;
                    this.return_if(choice, stored as i32)?;
                }
                let ty = intrinsics::input_type(source, this.model).expect("it is an input function");
                let value = this.arbitrary(ty.clone(), source)?;
                this.store(Lvalue::new(ty, this.hidden_value(target)), value)?;
            }
            this.return_value(Some(Value::int(sources.len() as i32)))
        })?;
        let parameters = Some(vec![Type::void().pointer(); arguments.len()]);
        let signature = Signature { result: Type::int(), parameters, variadic: false };
        self.emit_call(Expr::Function(function), &signature, arguments.to_vec()).map(Some)
    }

    fn return_if(&mut self, choice: Value, result: i32) -> Result<()> {
        let choice = self.truth(choice)?;
        self.when(choice, |this| this.return_value(Some(Value::int(result))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_integers_and_single_characters_are_simple() {
        let kinds = |format, model| inputs(format, model).map(|all| all.join(" ").replace("__VERIFIER_nondet_", ""));
        assert_eq!(kinds("%d, %3hx%c %hhu %zu", DataModel::Lp64).unwrap(), "int short char char longlong");
        assert_eq!(kinds("%ld %lld", DataModel::Ilp32).unwrap(), "int longlong");
        for format in ["%s", "%d%n", "%*d", "%2c", "%lc", "%f", "%%d", "%[0-9]", "%"] {
            assert_eq!(kinds(format, DataModel::Lp64), None, "{format}");
        }
    }
}
