//! `scanf` with a literal format of integers and characters, and `sscanf` with a literal format.
//!
//! The library's model reads the format in a loop and stores through untyped pointers, so its targets become bytes in
//! memory. This makes the same choices in the same order with neither, and they stay plain variables. For
//! `sscanf` it calls the model of each directive in turn.

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use super::intrinsics;
use crate::ir::{Expr, FunctionId};
use crate::lower::state::{Lvalue, Mode, Strength, SymbolId, Value};
use crate::lower::types::{Signature, Type};
use crate::lower::{Lowering, Result, text};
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

#[derive(Debug, PartialEq)]
enum Directive<'a> {
    Spaces,
    Plain(u8),
    /// The `modifier` is the last letter of the size, and the `set` all that follows the conversion's letter.
    Field {
        letter: u8,
        modifier: u8,
        bytes: u32,
        width: i32,
        set: &'a [u8],
        stores: bool,
    },
}

fn split_while(bytes: &[u8], test: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().take_while(|it| test(it)).count())
}

/// `None` if the format has a conversion that is left to the model.
fn directives(mut rest: &[u8], long_bytes: u32) -> Option<Vec<Directive<'_>>> {
    let mut directives = Vec::new();
    while let [first, tail @ ..] = rest {
        rest = tail;
        if *first != b'%' {
            directives.push(if matches!(first, b' ' | b'\t'..=b'\r') {
                Directive::Spaces
            } else {
                Directive::Plain(*first)
            });
            continue;
        }
        let is_skipped = rest.starts_with(b"*");
        let (digits, tail) = split_while(&rest[is_skipped.into()..], u8::is_ascii_digit);
        let width = if digits.is_empty() { 0 } else { str::from_utf8(digits).ok()?.parse().ok()? };
        let (size, tail) = split_while(tail, |it| b"hlLjzt".contains(it));
        let bytes = match size {
            b"hh" => 1,
            b"h" => 2,
            b"" => 4,
            b"l" | b"z" | b"t" => long_bytes,
            _ => 8,
        };
        let (&letter, tail) = tail.split_first()?;
        if !(b"diuoxXaAeEfFgGn%".contains(&letter) || (b"cs[".contains(&letter) && size.is_empty())) {
            return None;
        }
        let least = if tail.starts_with(b"^") { 2 } else { 1 };
        let length =
            if letter == b'[' { least + 1 + tail.get(least..)?.iter().position(|it| *it == b']')? } else { 0 };
        let set;
        (set, rest) = tail.split_at(length);
        let (modifier, stores) = (size.last().copied().unwrap_or(0), !is_skipped && letter != b'%');
        directives.push(Directive::Field { letter, modifier, bytes, width, set, stores });
    }
    Some(directives)
}

impl Lowering<'_> {
    /// The result of the call, if it is such a `scanf`. `arguments` are the values of `written`.
    pub fn simple_scan(
        &mut self,
        symbol: SymbolId,
        written: &[Node<Expression>],
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let entry = &self.symbols[symbol];
        let is_model = matches!(entry.definition, Some((_, Strength::Library)));
        let format = match entry.name.trim_start_matches("__isoc99_") {
            _ if !is_model || self.is_for_compiler || self.body.mode != Mode::Run => return Ok(None),
            "scanf" => 0,
            "fscanf" => 1,
            "sscanf" if self.kernel.is_some() && written.first().is_some_and(|it| self.literal_text(it).is_err()) => {
                return self.call_library("__cverify_scan_user_text", arguments.to_vec()).map(Some);
            }
            "sscanf" => return self.scan_text(symbol, written, arguments),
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
        self.call_with_pointers(function, arguments)
    }

    fn scan_text(
        &mut self,
        symbol: SymbolId,
        written: &[Node<Expression>],
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let format = written.get(1).and_then(|format| self.literal_bytes(format));
        let has_targets = |all: &Vec<Directive>| {
            2 + all.iter().filter(|it| matches!(it, Directive::Field { stores: true, .. })).count() == arguments.len()
        };
        let Some(directives) =
            format.as_ref().and_then(|it| directives(it, self.pointer_bits() / 8)).filter(has_targets)
        else {
            return Ok(None);
        };
        let (function, entry) = (self.reserve_function(), &self.symbols[symbol]);
        self.build_function(function, text(entry.name), entry.place, Type::int(), |this| {
            let parameters: Vec<_> = arguments.iter().map(|_| this.hidden_parameter()).collect();
            let pointer = |expr| Value { ty: Type::void().pointer(), expr };
            let (source, mut targets) = (pointer(this.hidden_value(parameters[0])), parameters[2..].iter());
            let (mut used, mut stored) = (this.call_library("__cverify_scan_start", vec![source.clone()])?, 0);
            for directive in directives {
                let (mut passed, before) = (vec![source.clone(), used], stored);
                let model = match directive {
                    Directive::Spaces => "__cverify_scan_spaces",
                    Directive::Plain(wanted) => {
                        passed.push(Value::int(wanted.into()));
                        "__cverify_scan_plain"
                    }
                    Directive::Field { letter, modifier, bytes, width, set, stores } => {
                        let set = match set {
                            [] => Expr::Null,
                            _ => {
                                this.string_object(
                                    Type::char(),
                                    set.iter().map(|it| u32::from(*it)).chain([0]).collect(),
                                )
                                .address
                            }
                        };
                        let to =
                            stores.then(|| targets.next()).flatten().map_or(Expr::Null, |it| this.hidden_value(*it));
                        passed.extend([letter.into(), modifier.into(), bytes as i32, width].map(Value::int));
                        passed.extend([pointer(set), Value::int(stores.into()), pointer(to)]);
                        stored += i32::from(stores && letter != b'n');
                        "__cverify_scan_field"
                    }
                };
                used = this.call_library(model, passed)?;
                let fails = this.binary(&BinaryOperator::Less, used.clone(), Value::int(0))?;
                let fails = this.truth(fails)?;
                this.when(fails, |this| {
                    let result = this.call_library("__cverify_scan_result", vec![used.clone(), Value::int(before)])?;
                    this.return_value(Some(result))
                })?;
            }
            this.return_value(Some(Value::int(stored)))
        })?;
        self.call_with_pointers(function, arguments)
    }

    fn call_with_pointers(&mut self, function: FunctionId, arguments: &[Value]) -> Result<Option<Value>> {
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
