//! The strings that `printf` reads, where its format is a literal.
//!
//! The library's model drops all output. Reading each string here finds one that dangles or has no terminator.

use lang_c::ast::Expression;
use lang_c::span::Node;

use super::body::{Mode, Value};
use super::symbols::{Strength, SymbolId};
use super::types::Type;
use super::{Lowering, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Value,
    /// A string of which something is read.
    Text,
    /// A string with a precision, which may be zero.
    Prefix,
    /// Receives the number of characters so far.
    Count,
}

/// What is done with each argument after the format.
fn uses(format: &str) -> Vec<Use> {
    let (mut uses, mut rest) = (Vec::new(), format.split('\0').next().unwrap_or_default());
    while let Some((_, conversion)) = rest.split_once('%') {
        let tail = conversion.trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #'.*hlLqjzt".contains(it));
        let (options, mut letters) = (&conversion[..conversion.len() - tail.len()], tail.chars());
        uses.extend(options.matches('*').map(|_| Use::Value));
        match letters.next() {
            Some('%' | 'm') => {}
            None | Some('$') => break,
            Some('s') => uses.push(if options.contains('.') { Use::Prefix } else { Use::Text }),
            Some('n') => uses.push(Use::Count),
            Some(_) => uses.push(Use::Value),
        }
        rest = letters.as_str();
    }
    uses
}

fn has_bounded_string(format: &str) -> bool {
    uses(format).contains(&Use::Prefix)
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
        let text = written.get(format).and_then(|format| self.literal_text(format).ok());
        if self.options.checks_memory && format < arguments.len() && text.as_deref().is_none_or(has_bounded_string) {
            arguments.iter_mut().for_each(|argument| *argument = self.freeze(argument.clone()));
            return self.call_library("__cverify_print_format", arguments[format..].to_vec()).map(drop);
        }
        let Some(text) = text else { return Ok(()) };
        for (argument, used) in arguments.iter_mut().skip(format + 1).zip(uses(&text)) {
            if used == Use::Count {
                self.unsupported("`%n` in a format", Type::void());
            } else if used == Use::Text && argument.ty.pointee().is_some() && !self.is_string_literal(&argument.expr) {
                *argument = self.freeze(argument.clone());
                self.call_library("__cverify_print_string", vec![argument.clone()])?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_has_the_use_of_its_conversion() {
        use Use::{Count, Prefix, Text, Value};
        assert_eq!(uses("%d%% %-8s %*s %.*s %n"), [Value, Text, Value, Text, Value, Prefix, Count]);
        assert!(uses("%2$s %1$d").is_empty());
    }
}
