//! `scanf` with a literal format of integers and characters, and `sscanf` with a literal format.
//!
//! The library's model reads the format in a loop and stores through untyped pointers, so its targets become bytes in
//! memory. This makes the same choices in the same order with neither, and they stay plain variables. For
//! `sscanf` it calls the model of each directive in turn.

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use super::format::{integer_bits, number, take};
use super::intrinsics;
use crate::ir::Expr;
use crate::lower::state::{Lvalue, SymbolId, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result};
use crate::syntax::literal::terminated;
use crate::target::Target;

const CHOICE: &str = "__VERIFIER_nondet_bool";

/// The input function of each conversion, if all are simple.
fn inputs(format: &str, abi: Target) -> Option<Vec<&'static str>> {
    let input = |conversion: &str| {
        let rest = conversion.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let (modifier, letter) = rest.split_at(rest.find(|letter| !"hljzt".contains(letter))?);
        Some(match integer_bits(modifier.as_bytes(), abi) {
            _ if conversion.starts_with('c') => "__VERIFIER_nondet_char",
            _ if !letter.starts_with(['d', 'i', 'u', 'o', 'x', 'X']) => return None,
            bits if bits == abi.int_bits() => "__VERIFIER_nondet_int",
            8 => "__VERIFIER_nondet_char",
            16 => "__VERIFIER_nondet_short",
            32 => "__VERIFIER_nondet_long",
            _ => "__VERIFIER_nondet_longlong",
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

/// `None` if the format has a conversion that is left to the model.
fn directives(mut rest: &[u8], abi: Target) -> Option<Vec<Directive<'_>>> {
    let mut directives = Vec::new();
    while let Some(first) = rest.split_off_first() {
        if *first != b'%' {
            directives.push(if matches!(first, b' ' | b'\t'..=b'\r') {
                Directive::Spaces
            } else {
                Directive::Plain(*first)
            });
            continue;
        }
        let is_skipped = rest.starts_with(b"*");
        rest = &rest[is_skipped.into()..];
        let (width, size, letter) = (number(&mut rest)?, take(&mut rest, b"hlLjzt"), *rest.split_off_first()?);
        if !(b"diuoxXaAeEfFgGn%".contains(&letter) || (b"cs[".contains(&letter) && size.is_empty())) {
            return None;
        }
        let least = if rest.starts_with(b"^") { 2 } else { 1 };
        let length =
            if letter == b'[' { least + 1 + rest.get(least..)?.iter().position(|it| *it == b']')? } else { 0 };
        let (set, bytes) = (rest.split_off(..length)?, integer_bits(size, abi) / 8);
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
        let format = match self.symbols[symbol].name.trim_start_matches("__isoc99_") {
            _ if !self.may_specialise(symbol) => return Ok(None),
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
        let sources = inputs(&literal, self.abi);
        let Some(sources) = sources.filter(|sources| format + 1 + sources.len() == arguments.len()) else {
            return Ok(None);
        };
        let scan = |this: &mut Self, parameters: &[Expr]| {
            let stream = Value::pointer(if format == 1 { parameters[0].clone() } else { Expr::Null });
            if format == 1 {
                this.call_library("__cverify_use_stream", vec![stream.clone()])?;
            }
            let fails = this.call_library("__cverify_scan_fails", vec![stream])?;
            let fails = this.truth(fails)?;
            this.when(fails, |this| this.return_value(Some(this.int(-1))))?;
            for (stored, (source, target)) in sources.iter().zip(&parameters[format + 1..]).enumerate() {
                if stored > 0 || !starts_surely {
                    let stops = this.any_truth(CHOICE)?;
                    this.when(stops, |this| this.return_value(Some(this.int(stored as i32))))?;
                }
                let ty = intrinsics::input_type(source, this.abi).expect("it is an input function");
                let value = this.arbitrary(ty.clone(), source)?;
                this.store(Lvalue::new(ty, target.clone()), value)?;
            }
            this.return_value(Some(this.int(sources.len() as i32)))
        };
        self.call_specialised(symbol, Type::int(), arguments, scan).map(Some)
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
        let Some(directives) = format.as_ref().and_then(|it| directives(it, self.abi)).filter(has_targets) else {
            return Ok(None);
        };
        let scan = |this: &mut Self, parameters: &[Expr]| {
            let (source, mut targets) = (Value::pointer(parameters[0].clone()), parameters[2..].iter());
            let (mut used, mut stored) = (this.call_library("__cverify_scan_start", vec![source.clone()])?, 0);
            for directive in directives {
                let (mut passed, before) = (vec![source.clone(), used], stored);
                let model = match directive {
                    Directive::Spaces => "__cverify_scan_spaces",
                    Directive::Plain(wanted) => {
                        passed.push(this.int(wanted.into()));
                        "__cverify_scan_plain"
                    }
                    Directive::Field { letter, modifier, bytes, width, set, stores } => {
                        let set = match set {
                            [] => Expr::Null,
                            _ => this.string_object(Type::char(), terminated(set)).address,
                        };
                        let to = stores.then(|| targets.next()).flatten().map_or(Expr::Null, Expr::clone);
                        passed.extend(
                            [letter.into(), modifier.into(), bytes as i32, width].map(|number| this.int(number)),
                        );
                        passed.extend([Value::pointer(set), this.int(stores.into()), Value::pointer(to)]);
                        stored += i32::from(stores && letter != b'n');
                        "__cverify_scan_field"
                    }
                };
                used = this.call_library(model, passed)?;
                let fails = this.binary(&BinaryOperator::Less, used.clone(), this.int(0))?;
                let fails = this.truth(fails)?;
                this.when(fails, |this| {
                    let result = this.call_library("__cverify_scan_result", vec![used.clone(), this.int(before)])?;
                    this.return_value(Some(result))
                })?;
            }
            this.return_value(Some(this.int(stored)))
        };
        self.call_specialised(symbol, Type::int(), arguments, scan).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_integers_and_single_characters_are_simple() {
        let kinds = |format, abi| inputs(format, abi).map(|all| all.join(" ").replace("__VERIFIER_nondet_", ""));
        assert_eq!(kinds("%d, %3hx%c %hhu %zu", Target::default()).unwrap(), "int short char char longlong");
        assert_eq!(kinds("%ld %lld", crate::DataModel::Ilp32.into()).unwrap(), "int longlong");
        for format in ["%s", "%d%n", "%*d", "%2c", "%lc", "%f", "%%d", "%[0-9]", "%"] {
            assert_eq!(kinds(format, Target::default()), None, "{format}");
        }
    }
}
