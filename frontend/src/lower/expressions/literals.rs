//! Integer, character and string constants (C11 6.4.4, 6.4.5).

use lang_c::ast::{self, Constant, Expression, IntegerBase, IntegerSize};
use lang_c::span::Node;

use crate::ir::{Expr, Initial, Storage};
use crate::lower::state::{Lvalue, Mode, Value};
use crate::lower::types::{Integer, Length, Rank, Type};
use crate::lower::{Lowering, Result, fold};
use crate::syntax::literal::{self, Encoding};

impl Lowering<'_> {
    pub fn plain_char(&self) -> Type {
        Integer { rank: Rank::PlainChar, signed: !self.options.dialect.unsigned_char }.into()
    }

    fn element_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Narrow => self.plain_char(),
            Encoding::Utf16 => Integer { rank: Rank::Short, signed: false }.into(),
            Encoding::Utf32 => Integer::with_bits(32, false, self.abi).into(),
            Encoding::Wide if self.abi.is_x86() && self.pointer_bits() == 32 => {
                Integer { rank: Rank::Long, signed: true }.into()
            }
            Encoding::Wide => Integer { rank: Rank::Int, signed: !self.abi.is_arm() }.into(),
        }
    }

    fn encoding(&self, text: &[u8]) -> Encoding {
        match literal::encoding(text) {
            Encoding::Wide if self.options.dialect.short_wchar => Encoding::Utf16,
            encoding => encoding,
        }
    }

    pub fn literal(&mut self, constant: &Constant) -> Result<Value> {
        match constant {
            Constant::Integer(integer) => {
                self.integer_literal(integer).and_then(|it| self.imaginary_if(integer.suffix.imaginary, it))
            }
            Constant::Float(float) => {
                self.float_literal(float).and_then(|it| self.imaginary_if(float.suffix.imaginary, it))
            }
            Constant::Character(placeholder) => self.character_literal(self.unit().literal(placeholder)),
        }
    }

    fn integer_literal(&self, literal: &ast::Integer) -> Result<Value> {
        let radix = match literal.base {
            IntegerBase::Binary => 2,
            IntegerBase::Octal => 8,
            IntegerBase::Decimal => 10,
            IntegerBase::Hexadecimal => 16,
        };
        let number = u64::from_str_radix(&literal.number, radix)
            .map_err(|_| self.problem("this number does not fit in 64 bits"))?;
        let least = match literal.suffix.size {
            IntegerSize::Int => Rank::Int,
            IntegerSize::Long => Rank::Long,
            IntegerSize::LongLong => Rank::LongLong,
        };
        // gcc gives a decimal that is too big for `long long` the type `__int128`, where it has one.
        let widest = if self.pointer_bits() == 64 { Rank::Int128 } else { Rank::LongLong };
        let ranks = [Rank::Int, Rank::Long, Rank::LongLong, widest].into_iter().filter(|rank| *rank >= least);
        // C90 tries `unsigned long` for a decimal too.
        let may_be_unsigned = |rank| radix != 10 || (rank == Rank::Long && self.unit().is_c90);
        let allowed = |integer: &Integer| {
            if literal.suffix.unsigned { !integer.signed } else { integer.signed || may_be_unsigned(integer.rank) }
        };
        let mut candidates =
            ranks.flat_map(|rank| [true, false].map(|signed| Integer { rank, signed })).filter(allowed);
        let integer = candidates.find(|integer| integer.holds(number.into(), self.abi));
        let integer = integer.unwrap_or(Integer { rank: Rank::LongLong, signed: false });
        Ok(Value { ty: integer.into(), expr: fold::int(number.into(), integer.bits(self.abi)) })
    }

    fn character_literal(&self, text: &[u8]) -> Result<Value> {
        let encoding = self.encoding(text);
        Ok(match (encoding, &literal::units(text, encoding)[..]) {
            (_, []) => return Err(self.problem("this character constant is empty")),
            (Encoding::Narrow, [only]) if self.options.dialect.unsigned_char => self.int((*only as u8).into()),
            (Encoding::Narrow, [only]) => self.int((*only as i8).into()),
            (Encoding::Narrow, several) => {
                self.int(several.iter().fold(0, |sum, unit| sum << 8 | (unit & 0xff) as i32))
            }
            (_, [.., last]) => self.typed_number((*last).into(), self.element_type(encoding))?,
        })
    }

    pub fn typed_number(&self, number: u128, ty: Type) -> Result<Value> {
        Ok(Value { expr: fold::int(number, self.fixed_bits(&ty)?), ty })
    }

    fn string_encoding(&self, parts: &[String]) -> Encoding {
        parts.iter().map(|part| self.encoding(self.unit().literal(part))).max().unwrap_or(Encoding::Narrow)
    }

    pub fn string_element(&self, parts: &[String]) -> Type {
        self.element_type(self.string_encoding(parts))
    }

    /// With the terminator.
    pub fn string_units(&self, parts: &[String]) -> Vec<u32> {
        let encoding = self.string_encoding(parts);
        parts.iter().flat_map(|part| literal::units(self.unit().literal(part), encoding)).chain([0]).collect()
    }

    pub fn string_text(&self, parts: &[String]) -> String {
        let bytes: Vec<u8> = parts.iter().flat_map(|part| literal::narrow(self.unit().literal(part))).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn literal_text(&self, expression: &Node<Expression>) -> Result<String> {
        match &expression.node {
            Expression::StringLiteral(parts) => Ok(self.string_text(&parts.node)),
            _ => Err(self.problem("this needs a string literal")),
        }
    }

    /// The bytes of a narrow string literal, up to its first terminator.
    pub fn literal_bytes(&self, expression: &Node<Expression>) -> Option<Vec<u8>> {
        let Expression::StringLiteral(parts) = &expression.node else { return None };
        (self.string_element(&parts.node).bytes(self.abi) == Some(1))
            .then(|| self.string_units(&parts.node).iter().map(|unit| *unit as u8).take_while(|it| *it != 0).collect())
    }

    pub fn string_literal(&mut self, parts: &[String]) -> Lvalue {
        self.string_object(self.string_element(parts), self.string_units(parts))
    }

    /// Equal strings share one object, as they do with gcc.
    pub fn string_object(&mut self, element: Type, units: Vec<u32>) -> Lvalue {
        let bits = element.bytes(self.abi).unwrap_or(1) as u32 * 8;
        let ty = element.array(Length::Fixed(units.len() as u64));
        let key = (bits, units);
        if let Some(&object) = self.program.strings.get(&key) {
            return Lvalue::new(ty, Expr::Address(object));
        }
        let units = (0..).step_by(bits as usize).zip(&key.1).filter(|(_, unit)| **unit != 0);
        let values = units.map(|(offset, &unit)| (offset, fold::int(unit.into(), bits))).collect();
        let object = self.new_object("".into(), &ty, Storage::Static(Initial::Values(values)));
        if self.body.mode != Mode::Unevaluated {
            self.program.strings.insert(key, object);
        }
        Lvalue::new(ty, Expr::Address(object))
    }
}
