//! The builtins behind `<math.h>` and `<complex.h>` that take any floating type, or that are constant expressions.

use cverify_model::float::Function;
use lang_c::ast::{BinaryOperator, UnaryOperator};

use crate::ir::{BinaryOp, Expr};
use crate::lower::state::Value;
use crate::lower::types::{Float, Kind, Type};
use crate::lower::{Lowering, Result, fold};

const SUFFIXES: [(&str, Float); 8] = [
    ("", Float::Double),
    ("f", Float::Single),
    ("l", Float::Long),
    ("f16", Float::Half),
    ("f32", Float::Single),
    ("f64", Float::Binary64),
    ("f128", Float::Quad),
    ("q", Float::Quad),
];

/// The type that the rest of the name stands for, if it starts with `stem`.
fn typed(name: &str, stem: &str) -> Option<Float> {
    SUFFIXES.iter().find(|(suffix, _)| name.strip_prefix(stem) == Some(suffix)).map(|it| it.1)
}

/// The result of a function of `<math.h>` that is called without a declaration.
pub fn result_of(name: &str) -> Option<Type> {
    const STEMS: &str = "fabs copysign sqrt floor ceil trunc round rint nearbyint fmin fmax fmod ldexp frexp modf \
        sin cos tan exp log pow";
    STEMS.split_whitespace().find_map(|stem| typed(name, stem)).map(Type::from)
}

impl Lowering<'_> {
    /// Of a frozen number.
    pub fn is_nan(&mut self, value: &Value) -> Expr {
        fold::not(self.compare_floats(Function::Equal, value, value))
    }

    fn is_negative(&self, value: &Value, float: Float) -> Expr {
        let [sign, zero] = [float.format(self.abi).sign_bit(), 0].map(|bits| self.float_bits(float, bits).expr);
        fold::not(fold::equal(fold::binary(BinaryOp::And, value.expr.clone(), sign), zero))
    }

    /// One of five results: for a NaN, an infinity, a normal number, a subnormal one and zero.
    fn by_class(&mut self, value: &Value, float: Float, [nan, infinite, normal, subnormal, zero]: [Expr; 5]) -> Expr {
        let (format, size) = (float.format(self.abi), self.with_sign(BinaryOp::And, value.clone()));
        let mut below = |bits| self.compare_floats(Function::Less, &size, &self.float_bits(float, bits));
        let small = fold::select(below(1), zero, subnormal);
        let (finite, is_finite) = (fold::select(below(format.least_normal()), small, normal), below(format.infinity()));
        fold::select(is_finite, finite, fold::select(self.is_nan(value), nan, infinite))
    }

    fn classify(&mut self, name: &str, value: &Value, float: Float) -> Option<Value> {
        let value = &self.freeze(value.clone());
        let (format, size) = (float.format(self.abi), self.with_sign(BinaryOp::And, value.clone()));
        let [least, infinity] = [format.least_normal(), format.infinity()].map(|bits| self.float_bits(float, bits));
        let is = |stem| typed(name, stem).is_some();
        let truth = match () {
            () if is("isnan") => self.is_nan(value),
            () if is("isfinite") || is("finite") => self.compare_floats(Function::Less, &size, &infinity),
            () if is("signbit") => self.is_negative(value, float),
            () if is("isnormal") => fold::and(
                self.compare_floats(Function::LessOrEqual, &least, &size),
                self.compare_floats(Function::Less, &size, &infinity),
            ),
            () if is("isinf") => self.compare_floats(Function::Equal, &size, &infinity),
            () if name == "isinf_sign" => {
                let sign = fold::select(self.is_negative(value, float), self.int(-1).expr, self.int(1).expr);
                let is_infinite = self.compare_floats(Function::Equal, &size, &infinity);
                return Some(Value { ty: Type::int(), expr: fold::select(is_infinite, sign, self.int(0).expr) });
            }
            () => return None,
        };
        Some(self.int_of(truth))
    }

    fn compare_quietly(&mut self, name: &str, left: &Value, right: &Value) -> Result<Option<Value>> {
        use BinaryOperator::*;
        let operator = match name {
            "isgreater" => Greater,
            "isgreaterequal" => GreaterOrEqual,
            "isless" | "islessgreater" => Less,
            "islessequal" => LessOrEqual,
            "isunordered" => NotEquals,
            _ => return Ok(None),
        };
        let (left, right) = (self.freeze(left.clone()), self.freeze(right.clone()));
        let ([a, b], other) = match name {
            "islessgreater" => ([&left, &right], [&right, &left]),
            "isunordered" => ([&left, &left], [&right, &right]),
            _ => return self.binary(&operator, left, right).map(Some),
        };
        let first = self.binary(&operator, a.clone(), b.clone())?;
        let second = self.binary(&operator, other[0].clone(), other[1].clone())?;
        self.binary(&BitwiseOr, first, second).map(Some)
    }

    /// `name` follows `__builtin_`.
    pub fn math_builtin(&mut self, name: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let stems = ["inf", "huge_val", "nan", "nans", "fabs", "copysign", "creal", "cimag", "conj"];
        let known = stems.into_iter().find_map(|stem| Some((stem, typed(name, stem)?)));
        let (stem, float) = known.unwrap_or((name, Float::Double));
        let (format, ty) = (float.format(self.abi), Type::from(float));
        Ok(Some(match (stem, arguments) {
            ("inf" | "huge_val", []) => self.float_bits(float, format.infinity()),
            ("nan", [_]) => self.float_bits(float, format.nan()),
            ("nans", [_]) => self.float_bits(float, format.infinity() | 1 << (format.precision() - 3)),
            ("fabs", [number]) => self.convert(number.clone(), &ty).map(|it| self.with_sign(BinaryOp::And, it))?,
            ("copysign", [size, sign]) => {
                let (size, sign) = (self.convert(size.clone(), &ty)?, self.convert(sign.clone(), &ty)?);
                let sign = fold::binary(BinaryOp::And, sign.expr, self.float_bits(float, format.sign_bit()).expr);
                Value { ty, expr: fold::binary(BinaryOp::Or, self.with_sign(BinaryOp::And, size).expr, sign) }
            }
            ("creal" | "cimag", [number]) => {
                let number = self.convert(number.clone(), &ty.complex())?;
                self.lanes(number)?.remove(usize::from(stem == "cimag"))
            }
            ("conj", [number]) => {
                let number = self.convert(number.clone(), &ty.complex())?;
                self.unary_on_lanes(&UnaryOperator::Complement, number)?
            }
            ("complex", [real, _]) if real.ty.float().is_some() => {
                self.join_lanes(&real.ty.clone().complex(), arguments.into())?
            }
            ("shuffle", [sources @ .., mask])
                if arguments.len() > 1 && arguments.iter().all(|it| it.ty.is_vector()) =>
            {
                self.shuffle(sources, mask)?
            }
            ("fpclassify", [a, b, c, d, e, number @ Value { ty: Type { kind: Kind::Float(float), .. }, .. }]) => {
                let (number, mut results) = (self.freeze(number.clone()), [a, b, c, d, e].map(|it| it.expr.clone()));
                for (result, given) in results.iter_mut().zip(arguments) {
                    *result = self.convert(given.clone(), &Type::int())?.expr;
                }
                Value { ty: Type::int(), expr: self.by_class(&number, *float, results) }
            }
            (_, [number]) if name.starts_with("is") || name.starts_with("signbit") || name.starts_with("finite") => {
                return Ok(number.ty.float().and_then(|float| self.classify(name, number, float)));
            }
            (_, [left, right]) => return self.compare_quietly(name, left, right),
            _ => return Ok(None),
        }))
    }
}
