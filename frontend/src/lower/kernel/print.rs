//! The kernel's printf family, where the format is a literal (lib/vsprintf.c).
//!
//! Any variadic function with a format reads the strings that it prints. One that writes its output to memory is replaced
//! by a model that is told the output's length, since computing the digits too would make every later question hard.

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use crate::lower::state::{Mode, Strength, SymbolId, Value};
use crate::lower::types::{Integer, Rank};
use crate::lower::{Lowering, Result};

/// Starts the names of the models that take the fixed parameters and then the length.
const COUNTED: &str = "__cverify_counted_";

#[derive(Debug, Default, PartialEq)]
struct Conversion {
    /// `None` if an argument gives it.
    width: Option<u64>,
    precision: Option<Option<u64>>,
    is_alternate: bool,
    has_sign: bool,
    bits: Option<u32>,
    letter: char,
}

/// The conversions, and the number of other characters.
fn parse(format: &str) -> (Vec<Conversion>, u64) {
    fn number(rest: &mut &str) -> Option<u64> {
        let (digits, tail) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_digit() && it != '*').unwrap_or(rest.len()));
        *rest = tail;
        (digits != "*").then(|| digits.parse().unwrap_or(0))
    }
    let (mut conversions, mut plain, mut rest) = (Vec::new(), 0, format.split('\0').next().unwrap_or_default());
    while let Some((before, after)) = rest.split_once('%') {
        plain += before.len() as u64;
        rest = after.trim_start_matches(['-', '+', ' ', '#', '0']);
        let flags = &after[..after.len() - rest.len()];
        let width = number(&mut rest);
        let precision = rest.strip_prefix('.').map(|tail| {
            rest = tail;
            number(&mut rest)
        });
        let bits = [("hh", 8), ("h", 16)].iter().find(|(size, _)| rest.starts_with(size)).map(|(_, bits)| *bits);
        let mut letters = rest.trim_start_matches(['h', 'l', 'L', 'z', 't']).chars();
        let letter = letters.next().unwrap_or('%');
        // The letters after `%p` say what it points to.
        rest = letters.as_str().trim_start_matches(|it: char| letter == 'p' && it.is_ascii_alphanumeric());
        if letter == '%' {
            plain += 1;
        } else {
            conversions.push(Conversion {
                width,
                precision,
                is_alternate: flags.contains('#'),
                has_sign: flags.contains(['+', ' ']),
                bits,
                letter,
            });
        }
    }
    (conversions, plain + rest.len() as u64)
}

impl<'a> Lowering<'a> {
    /// Makes the call itself if a model for counted output takes it. `arguments` are the values of `written`.
    pub fn kernel_print(
        &mut self,
        symbol: SymbolId,
        written: &[Node<Expression>],
        arguments: &mut [Value],
    ) -> Result<Option<Value>> {
        let entry = &self.symbols[symbol];
        let is_kernels = matches!(entry.strength(), None | Some(Strength::Library))
            || self.files.is_library(self.symbols.span(symbol).file);
        let signature = entry.ty.signature().filter(|it| it.variadic && is_kernels && !entry.name.contains("scanf"));
        let fixed = signature.and_then(|it| it.parameters.as_ref()).map_or(0, Vec::len);
        let format = fixed.checked_sub(1).and_then(|last| self.literal_text(written.get(last)?).ok());
        let Some(format) = format.filter(|_| self.body.mode == Mode::Run) else { return Ok(None) };
        let counted = self.library.defined_name(&format!("{COUNTED}{}", entry.name));
        // The shipped `sprintf` is exact, and drivers that are written for the shipped headers may rely on that.
        let counted = counted.filter(|_| self.files.has_kernel_headers());
        let (conversions, plain) = parse(&format);
        let (mut length, mut next) = (self.size_value(plain), fixed);
        for conversion in conversions {
            let mut take = |this: &mut Self, stated: Option<u64>| match (stated, arguments.get_mut(next)) {
                (None, Some(argument)) => {
                    next += 1;
                    *argument = this.freeze(argument.clone());
                    argument.clone()
                }
                _ => this.int(stated.unwrap_or(0) as i32),
            };
            let width = take(self, conversion.width);
            let precision = conversion.precision.map_or(self.int(-1), |stated| take(self, stated));
            let value = take(self, None);
            if counted.is_some() {
                let field = self.field_length(&conversion, value, precision)?;
                let padded = self.call_library("__cverify_padded", vec![field, width])?;
                length = self.binary(&BinaryOperator::Plus, length, padded)?;
            } else if conversion.letter == 's'
                && conversion.precision.is_none()
                && value.ty.pointee().is_some()
                && !self.program.is_string_literal(&value.expr)
            {
                self.call_library("__cverify_print_name", vec![value])?;
            }
        }
        let Some(counted) = counted else { return Ok(None) };
        let passed = arguments[..fixed - 1].iter().cloned().chain([length]).collect();
        self.call_library(counted, passed).map(Some)
    }

    fn field_length(&mut self, conversion: &Conversion, value: Value, precision: Value) -> Result<Value> {
        let (base, prefix) = match conversion.letter {
            's' => return self.call_library("__cverify_text_length", vec![value, precision]),
            'c' => return Ok(self.int(1)),
            'd' | 'i' | 'u' => (10, conversion.has_sign.into()),
            'x' | 'X' => (16, 2 * i32::from(conversion.is_alternate)),
            'o' => (8, conversion.is_alternate.into()),
            _ => return self.call_library("__cverify_pointer_length", Vec::new()),
        };
        let signed = matches!(conversion.letter, 'd' | 'i');
        let bits = conversion.bits.unwrap_or(value.ty.bytes(self.abi).map_or(32, |bytes| (bytes as u32 * 8).max(32)));
        let value = self.convert(value, &Integer::with_bits(bits, signed, self.abi).into())?;
        let value = self.convert(value, &Integer { rank: Rank::LongLong, signed }.into())?;
        let constants = [signed.into(), base, prefix].map(|number| self.int(number));
        self.call_library("__cverify_number_length", [value, precision].into_iter().chain(constants).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_letters_after_a_pointer_are_no_text() {
        let (conversions, plain) = parse("%-8s at %pOF: %#.*hhx%%\n");
        let letters: String = conversions.iter().map(|it| it.letter).collect();
        assert_eq!((&*letters, plain), ("spx", 8));
        let last = Conversion {
            width: Some(0),
            precision: Some(None),
            is_alternate: true,
            bits: Some(8),
            letter: 'x',
            has_sign: false,
        };
        assert_eq!(conversions[2], last);
    }
}
