//! The `printf` family, where the format is a literal or the count is not used.
//!
//! The library's model reads the format in a loop and measures every field. This calls its parts for just the fields
//! that there are, and measures them only if the program can tell.

use crate::Target;
use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use super::format::{integer_bits, number, take};
use crate::lower::state::{Binding, SymbolId, Value};
use crate::lower::tree::{called_name, identifier};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result};

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Amount {
    Stated(i32),
    Argument(usize),
}

/// Arguments count from the one after the format.
#[derive(Debug, PartialEq)]
struct Conversion {
    argument: usize,
    width: Amount,
    precision: Amount,
    is_alternate: bool,
    has_sign: bool,
    bits: u32,
    letter: u8,
}

#[derive(Debug, Default, PartialEq)]
struct Format {
    conversions: Vec<Conversion>,
    /// How many bytes are printed as they are.
    plain: u64,
    arguments: usize,
}

struct Parser<'a> {
    rest: &'a [u8],
    next_argument: usize,
    format: Format,
}

impl Parser<'_> {
    /// POSIX's `2$`.
    fn position(&mut self) -> Option<usize> {
        let start = self.rest;
        let position = number(&mut self.rest).filter(|number| *number > 0 && take(&mut self.rest, b"$").len() == 1);
        if position.is_none() {
            self.rest = start;
        }
        position.map(|number| number as usize - 1)
    }

    fn argument(&mut self, position: Option<usize>) -> usize {
        let index = position.unwrap_or(self.next_argument);
        self.next_argument += 1;
        self.format.arguments = self.format.arguments.max(index + 1);
        index
    }

    fn amount(&mut self) -> Option<Amount> {
        if take(&mut self.rest, b"*").is_empty() {
            return number(&mut self.rest).map(Amount::Stated);
        }
        let position = self.position();
        Some(Amount::Argument(self.argument(position)))
    }

    fn conversion(&mut self, abi: Target) -> Option<Conversion> {
        let (position, flags, width) = (self.position(), take(&mut self.rest, b"-+ #0'"), self.amount()?);
        let precision = if take(&mut self.rest, b".").is_empty() { Amount::Stated(-1) } else { self.amount()? };
        let size = take(&mut self.rest, b"hlLqjzt");
        let letter = self.rest.split_off_first()?;
        let is_known = b"diuoxXaAeEfFgGpm".contains(letter) || (b"cs".contains(letter) && size.is_empty());
        is_known.then(|| Conversion {
            argument: if *letter == b'm' { 0 } else { self.argument(position) },
            width,
            precision,
            is_alternate: flags.contains(&b'#'),
            has_sign: flags.contains(&b'+') || flags.contains(&b' '),
            bits: integer_bits(size, abi),
            letter: *letter,
        })
    }
}

/// `None` if the format has a conversion that is left to the model.
fn parse(format: &[u8], abi: Target) -> Option<Format> {
    let mut parser = Parser { rest: format, next_argument: 0, format: Format::default() };
    loop {
        match parser.rest {
            [] => return Some(parser.format),
            [b'%', b'%', rest @ ..] | [0..=b'$' | b'&'..=u8::MAX, rest @ ..] => {
                parser.rest = rest;
                parser.format.plain += 1;
            }
            [b'%', rest @ ..] => {
                parser.rest = rest;
                let conversion = parser.conversion(abi)?;
                parser.format.conversions.push(conversion);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Printer {
    /// The model that takes the count, after the stream if the first argument is one.
    finish: &'static str,
    /// The index of the format, or of the text of `puts`.
    format: usize,
    takes: Takes,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Arguments,
    List,
    Text,
}

const TO_OUTPUT: &str = "__cverify_printed";
const TO_STREAM: &str = "__cverify_printed_to";
const TO_DESCRIPTOR: &str = "__cverify_print_result";

fn printer(name: &str) -> Option<Printer> {
    let (finish, format, takes) = match name {
        "printf" => (TO_OUTPUT, 0, Takes::Arguments),
        "fprintf" => (TO_STREAM, 1, Takes::Arguments),
        "dprintf" => (TO_DESCRIPTOR, 1, Takes::Arguments),
        "__printf_chk" => (TO_OUTPUT, 1, Takes::Arguments),
        "__fprintf_chk" => (TO_STREAM, 2, Takes::Arguments),
        "vprintf" => (TO_OUTPUT, 0, Takes::List),
        "vfprintf" => (TO_STREAM, 1, Takes::List),
        "vdprintf" => (TO_DESCRIPTOR, 1, Takes::List),
        "puts" => ("__cverify_put_line", 0, Takes::Text),
        _ => return None,
    };
    Some(Printer { finish, format, takes })
}

/// Such a string is terminated and may have any size, so a longer search for its end is all cost.
fn is_program_argument(expression: &Node<Expression>) -> bool {
    let Expression::BinaryOperator(binary) = &expression.node else { return false };
    binary.node.operator.node == BinaryOperator::Index && identifier(&binary.node.lhs) == Some("argv")
}

impl<'a> Lowering<'a> {
    /// Lowers the expression if it is a call of such a model, and says whether it is.
    pub fn print_for_effect(&mut self, expression: &'a Node<Expression>) -> Result<bool> {
        let Some((name, written)) = called_name(expression) else { return Ok(false) };
        let plain = name.trim_start_matches("__builtin_");
        let symbol = match self.lookup(plain) {
            _ if printer(plain).is_none() || self.kernel.is_some() => return Ok(false),
            Some(Binding::Symbol(symbol, ty)) if ty.signature().is_some() => *symbol,
            None => self.implicit_function(plain),
            _ => return Ok(false),
        };
        let symbol = self.resolve(symbol)?;
        let Some(printer) = self.modelled_printer(symbol, written) else { return Ok(false) };
        let mut arguments = self.arguments(written)?;
        if self.print(symbol, printer, written, &mut arguments, false)?.is_none() {
            self.call_symbol(symbol, None, arguments)?;
        }
        Ok(true)
    }

    /// The result of the call, if it prints with a literal format. `arguments` are the values of `written`.
    pub fn print_for_count(
        &mut self,
        symbol: SymbolId,
        written: &[Node<Expression>],
        arguments: &mut [Value],
    ) -> Result<Option<Value>> {
        let Some(printer) = self.modelled_printer(symbol, written) else { return Ok(None) };
        self.print(symbol, printer, written, arguments, true)
    }

    fn modelled_printer(&self, symbol: SymbolId, written: &[Node<Expression>]) -> Option<Printer> {
        let fits = |printer: &Printer| match printer.takes {
            Takes::Arguments => written.len() > printer.format,
            Takes::List => written.len() == printer.format + 2,
            Takes::Text => written.len() == 1,
        };
        printer(self.symbols[symbol].name).filter(|it| self.may_specialise(symbol) && fits(it))
    }

    fn print(
        &mut self,
        symbol: SymbolId,
        printer: Printer,
        written: &[Node<Expression>],
        arguments: &mut [Value],
        counts: bool,
    ) -> Result<Option<Value>> {
        let (first, literal) = (printer.format + 1, self.literal_bytes(&written[printer.format]));
        let format = literal.as_deref().filter(|_| printer.takes == Takes::Arguments);
        let format = format.and_then(|it| parse(it, self.abi));
        let format = format.filter(|format| first + format.arguments <= arguments.len());
        let is_puts = printer.takes == Takes::Text;
        if format.is_none() && if is_puts { counts } else { counts || literal.is_some() } {
            return Ok(None);
        }
        for argument in arguments.iter_mut() {
            *argument = self.freeze(argument.clone());
        }
        self.call_specialised(symbol, Type::void(), &[], |_, _| Ok(()))?;
        let count = match (format, literal) {
            (Some(format), _) => self.print_fields(&format, &written[first..], &arguments[first..], counts)?,
            (None, Some(_)) => self.size_value(0),
            (None, None) => {
                let reader = match printer.takes {
                    Takes::Arguments => "__cverify_print_format",
                    Takes::List => "__cverify_print_list",
                    Takes::Text => "__cverify_output_path",
                };
                self.call_library(reader, arguments[printer.format..].to_vec())?;
                self.size_value(0)
            }
        };
        let stream = (printer.finish == TO_STREAM).then(|| arguments[0].clone());
        self.call_library(printer.finish, stream.into_iter().chain([count]).collect()).map(Some)
    }

    /// The count, which is right only if `counts`.
    fn print_fields(
        &mut self,
        format: &Format,
        written: &[Node<Expression>],
        arguments: &[Value],
        counts: bool,
    ) -> Result<Value> {
        let amount = |this: &Self, amount| match amount {
            Amount::Stated(number) => this.int(number),
            Amount::Argument(index) => arguments[index].clone(),
        };
        let mut count = self.size_value(format.plain);
        for conversion in &format.conversions {
            let argument = written.get(conversion.argument).zip(arguments.get(conversion.argument));
            let length = match (conversion.letter, argument) {
                (b's', Some((written, value))) if value.ty.pointee().is_some() => {
                    self.print_text(written, value.clone(), amount(self, conversion.precision), counts)?
                }
                (b'c' | b'd' | b'i' | b'u' | b'o' | b'x' | b'X', Some((_, value))) if value.ty.integer().is_some() => {
                    self.print_integer(conversion, value.clone(), amount(self, conversion.precision), counts)?
                }
                _ if counts => self.call_library("__cverify_guessed_length", Vec::new())?,
                _ => continue,
            };
            if counts {
                let field =
                    self.call_library("__cverify_field_length", vec![length, amount(self, conversion.width)])?;
                count = self.binary(&BinaryOperator::Plus, count, field)?;
            }
        }
        Ok(count)
    }

    fn print_text(&mut self, written: &Node<Expression>, text: Value, precision: Value, counts: bool) -> Result<Value> {
        if let (Some(literal), Some(most)) = (self.literal_bytes(written), precision.number()) {
            return Ok(self.size_value((literal.len() as u64).min(most as u64)));
        }
        // Reading it would prove the library's own table right, at a price.
        let is_message = called_name(written).is_some_and(|(name, _)| match self.lookup(name) {
            Some(Binding::Symbol(symbol, _)) => name == "strerror" && !self.is_users(*symbol),
            _ => false,
        });
        if !counts && (is_message || self.program.is_string_literal(&text.expr)) {
            return Ok(self.size_value(0));
        }
        if !counts && is_program_argument(written) && precision.number() == Some(-1) {
            return self.call_library("__cverify_print_string", vec![text]);
        }
        self.call_library("__cverify_print_text", vec![text, precision, self.int(counts.into())])
    }

    fn print_integer(
        &mut self,
        conversion: &Conversion,
        value: Value,
        precision: Value,
        counts: bool,
    ) -> Result<Value> {
        self.call_library("__cverify_output_value", vec![value.clone()])?;
        if !counts || conversion.letter == b'c' {
            return Ok(self.size_value(1));
        }
        let [bits, letter, is_alternate, has_sign] = [
            conversion.bits as i32,
            conversion.letter.into(),
            conversion.is_alternate.into(),
            conversion.has_sign.into(),
        ]
        .map(|number| self.int(number));
        self.call_library("__cverify_integer_length", vec![value, bits, letter, precision, is_alternate, has_sign])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_conversion_has_its_arguments() {
        let format = parse(b"%hhd%% %-8s %*.*lx %m", Target::default()).unwrap();
        let fields: Vec<_> = format.conversions.iter().map(|it| (it.argument, it.width, it.bits)).collect();
        let none = Amount::Stated(0);
        assert_eq!(fields, [(0, none, 8), (1, Amount::Stated(8), 32), (4, Amount::Argument(2), 64), (0, none, 32)]);
        assert_eq!((format.plain, format.arguments), (4, 5));
        assert_eq!(parse(b"%2$s %1$d", Target::default()).unwrap().conversions[0].argument, 1);
        assert!([&b"%n"[..], b"%ls", b"%"].iter().all(|format| parse(format, Target::default()).is_none()));
    }
}
