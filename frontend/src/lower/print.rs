//! The strings that `printf` reads, where its format is a literal.
//!
//! The library's model drops all output. Reading each string's first character here finds one that dangles.

use lang_c::ast::Expression;
use lang_c::span::Node;

use super::body::{Mode, Value};
use super::symbols::{Strength, SymbolId};
use super::{Lowering, Result};
use crate::ir::Expr;

/// For each argument after the format, whether it is a string of which something is read.
fn strings(format: &str) -> Vec<bool> {
    let (mut strings, mut rest) = (Vec::new(), format.split('\0').next().unwrap_or_default());
    while let Some((_, conversion)) = rest.split_once('%') {
        let tail = conversion.trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #'.*hlLqjzt".contains(it));
        let (options, mut letters) = (&conversion[..conversion.len() - tail.len()], tail.chars());
        strings.extend(options.matches('*').map(|_| false));
        match letters.next() {
            Some('%' | 'm') => {}
            None | Some('$') => break,
            // A precision may be zero.
            Some(letter) => strings.push(letter == 's' && !options.contains('.')),
        }
        rest = letters.as_str();
    }
    strings
}

impl Lowering<'_> {
    /// `arguments` are the values of `written`.
    pub(super) fn read_printed_strings(
        &mut self,
        symbol: SymbolId,
        written: &[Node<Expression>],
        arguments: &mut [Value],
    ) -> Result<()> {
        let entry = &self.symbols[symbol.0];
        let format = match entry.name {
            _ if !matches!(entry.definition, Some((_, Strength::Library))) || self.body.mode != Mode::Run => {
                return Ok(());
            }
            "printf" => 0,
            "fprintf" | "dprintf" | "__printf_chk" => 1,
            "__fprintf_chk" => 2,
            _ => return Ok(()),
        };
        let Some(text) = written.get(format).and_then(|format| self.literal_text(format).ok()) else { return Ok(()) };
        for (argument, is_string) in arguments.iter_mut().skip(format + 1).zip(strings(&text)) {
            if is_string && argument.ty.pointee().is_some() && !matches!(argument.expr, Expr::Address(_)) {
                *argument = self.freeze(argument.clone());
                self.call_library("__cverify_print_string", vec![argument.clone()])?;
            }
        }
        Ok(())
    }
}

#[test]
fn only_strings_without_a_precision_are_read() {
    assert_eq!(strings("%d%% %-8s %*s %.*s %p"), [false, true, false, true, false, false, false]);
    assert_eq!(strings("%2$s %1$d"), [false; 0]);
}
