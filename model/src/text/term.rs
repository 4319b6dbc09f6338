//! Types for expressions that are being read: what each operator accepts and what it gives.

use super::{Dialect, names};
use crate::expr::mask;
use crate::{BinaryOp, Expr, Notation, Sort};

/// The message of a type error; the reader adds the place.
pub type Typed<T> = Result<T, String>;

pub enum Term {
    Typed(Expr, Notation),
    /// Takes its type from its context.
    Literal {
        negative: bool,
        magnitude: u128,
    },
    /// A choice between terms that take their type from the context.
    Choice(Expr, Box<[Term; 2]>),
}

impl Term {
    pub fn truth(condition: Expr) -> Term {
        Term::Typed(condition, Notation::Unsigned)
    }

    fn own_type(&self) -> Option<(Sort, Notation)> {
        if let Term::Typed(expr, notation) = self { Some((expr.sort(), *notation)) } else { None }
    }

    /// As a value of this type, with no conversion.
    pub fn exactly(self, sort: Sort, notation: Notation) -> Typed<Expr> {
        let wanted = || names::type_name(sort, notation);
        match self {
            Term::Typed(expr, _) if expr.sort() == sort => Ok(expr),
            Term::Typed(expr, own) => {
                Err(format!("expected {}, found {}", wanted(), names::type_name(expr.sort(), own)))
            }
            Term::Literal { negative, magnitude } => {
                let most = match (notation == Notation::Signed, negative) {
                    (true, _) => (mask(sort.width()) >> 1) + u128::from(negative),
                    (false, true) => 0,
                    (false, false) => mask(sort.width()),
                };
                if sort == Sort::Bool || magnitude > most {
                    return Err(format!("{}{magnitude} is no {}", if negative { "-" } else { "" }, wanted()));
                }
                Ok(Expr::constant(if negative { magnitude.wrapping_neg() } else { magnitude }, sort))
            }
            Term::Choice(condition, arms) => {
                let [then, otherwise] = *arms;
                Ok(condition.ite(then.exactly(sort, notation)?, otherwise.exactly(sort, notation)?))
            }
        }
    }

    /// With its own type, or else the first of `int` and `long` that holds it.
    pub fn settled(self) -> Typed<(Expr, Notation)> {
        let width = match self {
            Term::Typed(expr, notation) => return Ok((expr, notation)),
            Term::Literal { magnitude, .. } if magnitude > i32::MAX as u128 => 64,
            _ => 32,
        };
        Ok((self.exactly(Sort::Bits(width), Notation::Signed)?, Notation::Signed))
    }

    /// As a bit-vector with a type of its own.
    pub fn number(self) -> Typed<(Expr, Notation)> {
        let (expr, notation) = self.settled()?;
        match expr.sort() {
            Sort::Bits(_) => Ok((expr, notation)),
            sort => Err(format!("expected a number, found {}", names::type_name(sort, notation))),
        }
    }

    pub fn cast(self, sort: Sort, notation: Notation) -> Typed<Expr> {
        match (self, sort) {
            (Term::Typed(expr, own), Sort::Bits(width)) if !expr.sort().is_array() => Ok(resized(expr, own, width)),
            (Term::Typed(expr, _), Sort::Bool) if !expr.sort().is_array() => Ok(expr.is_nonzero()),
            (term, _) => term.exactly(sort, notation),
        }
    }
}

fn resized(scalar: Expr, notation: Notation, width: u32) -> Expr {
    if scalar.sort() == Sort::Bool { scalar.to_bits(width) } else { scalar.resize(width, notation == Notation::Signed) }
}

impl Dialect {
    pub fn condition(self, term: Term) -> Typed<Expr> {
        match self {
            Dialect::C => Ok(self.promoted(term)?.number()?.0.is_nonzero()),
            Dialect::Exact => term.exactly(Sort::Bool, Notation::Unsigned),
        }
    }

    /// As a value of this type, which C alone converts to.
    pub fn converted(self, term: Term, sort: Sort, notation: Notation) -> Typed<Expr> {
        match self {
            Dialect::C => term.cast(sort, notation),
            Dialect::Exact => term.exactly(sort, notation),
        }
    }

    fn promoted(self, term: Term) -> Typed<Term> {
        if self == Dialect::Exact {
            return Ok(term);
        }
        Ok(match term.settled()? {
            (expr, own) if !expr.sort().is_array() && expr.width() < 32 => {
                Term::Typed(resized(expr, own, 32), Notation::Signed)
            }
            (expr, own) => Term::Typed(expr, own),
        })
    }

    /// Two operands in their common type.
    fn balanced(self, left: Term, right: Term) -> Typed<(Expr, Expr, Notation)> {
        let (left, right) = (self.promoted(left)?, self.promoted(right)?);
        let rank = |&(sort, notation): &(Sort, Notation)| (sort.width(), notation != Notation::Signed);
        let widest = [left.own_type(), right.own_type()].into_iter().flatten().max_by_key(rank);
        let (sort, notation) = widest.unwrap_or((Sort::Bits(32), Notation::Signed));
        Ok((self.converted(left, sort, notation)?, self.converted(right, sort, notation)?, notation))
    }

    pub fn choice(self, condition: Term, then: Term, otherwise: Term) -> Typed<Term> {
        let condition = self.condition(condition)?;
        if self == Dialect::Exact && then.own_type().or(otherwise.own_type()).is_none() {
            return Ok(Term::Choice(condition, Box::new([then, otherwise])));
        }
        let (then, otherwise, notation) = self.balanced(then, otherwise)?;
        Ok(Term::Typed(condition.ite(then, otherwise), notation))
    }

    pub fn unary(self, symbol: &str, operand: Term) -> Typed<Term> {
        match (symbol, operand) {
            ("!", operand) => Ok(Term::truth(!self.condition(operand)?)),
            ("-", Term::Literal { negative, magnitude }) => Ok(Term::Literal { negative: !negative, magnitude }),
            (_, operand) => {
                let (expr, notation) = self.promoted(operand)?.number()?;
                Ok(Term::Typed(if symbol == "-" { -expr } else { !expr }, notation))
            }
        }
    }

    pub fn binary(self, symbol: &str, left: Term, right: Term) -> Typed<Term> {
        use BinaryOp::*;
        let (left, right, notation) = match symbol {
            "&&" => return Ok(Term::truth(self.condition(left)?.and(self.condition(right)?))),
            "||" => return Ok(Term::truth(self.condition(left)?.or(self.condition(right)?))),
            "<<" | ">>" => {
                let (left, notation) = self.promoted(left)?.number()?;
                (left, self.converted(right, left.sort(), Notation::Unsigned)?, notation)
            }
            _ => self.balanced(left, right)?,
        };
        let by_sign = |signed, unsigned| if notation == Notation::Signed { signed } else { unsigned };
        let op = match symbol {
            "==" | "!=" => Eq,
            "<" | "<=" | ">" | ">=" => by_sign(Slt, Ult),
            "&" => And,
            "|" => Or,
            "^" => Xor,
            "+" => Add,
            "-" => Sub,
            "*" => Mul,
            "/" => by_sign(SDiv, UDiv),
            "%" => by_sign(SRem, URem),
            "<<" => Shl,
            _ => by_sign(AShr, LShr),
        };
        if !matches!((left.sort(), op), (Sort::Bits(_), _) | (_, Eq) | (Sort::Bool, And | Or | Xor)) {
            return Err(format!("`{symbol}` does not take {}", names::type_name(left.sort(), notation)));
        }
        let (left, right) = if matches!(symbol, ">" | "<=") { (right, left) } else { (left, right) };
        let result = Expr::binary(op, left, right);
        let result = if matches!(symbol, "!=" | "<=" | ">=") { !result } else { result };
        Ok(if op.is_comparison() { Term::truth(result) } else { Term::Typed(result, notation) })
    }
}
