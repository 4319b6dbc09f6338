//! Polynomials modulo a power of two, over whatever is not a sum or a product.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cverify_model::Expr;
use cverify_model::expr::{mask, signed};

use crate::tuning::{HIGHEST_DEGREE, MOST_REDUCTIONS, MOST_TERMS};

/// The degree and the factors in descending order, so that the derived order is the graded lexicographic one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Monomial(usize, Vec<Expr>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial {
    width: u32,
    /// No coefficient is zero.
    terms: BTreeMap<Monomial, u128>,
}

impl Monomial {
    fn times(&self, other: &Monomial) -> Monomial {
        let mut factors = [&self.1[..], &other.1[..]].concat();
        factors.sort_unstable_by_key(|&factor| Reverse(factor));
        Monomial(factors.len(), factors)
    }

    fn over(&self, divisor: &Monomial) -> Option<Monomial> {
        let mut factors = self.1.clone();
        for factor in &divisor.1 {
            factors.remove(factors.iter().position(|own| own == factor)?);
        }
        Some(Monomial(factors.len(), factors))
    }
}

impl Polynomial {
    /// A constant, or anything else as a factor of its own.
    pub fn of(expr: Expr) -> Polynomial {
        let (factors, coefficient) = expr.as_const().map_or((vec![expr], 1), |value| (Vec::new(), value));
        let terms = (coefficient != 0).then_some((Monomial(factors.len(), factors), coefficient));
        Polynomial { width: expr.width(), terms: terms.into_iter().collect() }
    }

    pub fn degree(&self) -> usize {
        self.terms.last_key_value().map_or(0, |(monomial, _)| monomial.0)
    }

    pub fn plus(mut self, factor: i128, other: &Polynomial) -> Option<Polynomial> {
        self.add_multiple(factor as u128, &Monomial(0, Vec::new()), other);
        (self.terms.len() <= MOST_TERMS).then_some(self)
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial { width: self.width, terms: BTreeMap::new() };
        for (monomial, &coefficient) in &other.terms {
            product.add_multiple(coefficient, monomial, self);
            if product.terms.len() > MOST_TERMS || product.degree() > HIGHEST_DEGREE {
                return None;
            }
        }
        Some(product)
    }

    fn add_multiple(&mut self, factor: u128, by: &Monomial, other: &Polynomial) {
        for (monomial, coefficient) in &other.terms {
            let monomial = monomial.times(by);
            let sum = self.terms.remove(&monomial).unwrap_or(0).wrapping_add(coefficient.wrapping_mul(factor));
            self.terms.extend(Some((monomial, sum & mask(self.width))).filter(|&(_, sum)| sum != 0));
        }
    }

    /// Subtracts multiples of polynomials that are zero, for as long as one's leading term divides a term.
    pub fn reduced(mut self, zeros: &[Polynomial]) -> Polynomial {
        let width = self.width;
        for _ in 0..MOST_REDUCTIONS {
            let divide = |(monomial, &coefficient): (&Monomial, &u128)| {
                zeros.iter().filter(|zero| zero.width == width).find_map(|zero| {
                    let (leading, &divisor) = zero.terms.last_key_value()?;
                    let twos = Some(divisor.trailing_zeros()).filter(|&twos| twos <= coefficient.trailing_zeros())?;
                    let rest = monomial.over(leading)?;
                    Some(((coefficient >> twos).wrapping_mul(inverse_of_odd(divisor >> twos)), rest, zero))
                })
            };
            let Some((factor, rest, zero)) = self.terms.iter().rev().find_map(divide) else { break };
            self.add_multiple(factor.wrapping_neg(), &rest, zero);
        }
        self
    }

    /// A leaf that the polynomial's being zero defines, and its value.
    pub fn solved(&self) -> Option<(Expr, Expr)> {
        self.terms.iter().find_map(|(monomial, &coefficient)| {
            let (&[leaf], sign @ (1 | -1)) = (&monomial.1[..], signed(coefficient, self.width)) else { return None };
            let value = Polynomial::of(leaf).plus(-sign, self).filter(|_| leaf.is_free_leaf())?.to_expr();
            (!value.leaves().contains(&leaf)).then_some((leaf, value))
        })
    }

    pub fn to_expr(&self) -> Expr {
        let constant = |value: u128| Expr::bits(value, self.width);
        self.terms.iter().rev().fold(constant(0), |sum, (monomial, &coefficient)| {
            let product = monomial.1.iter().fold(constant(1), |product, &factor| product * factor);
            match signed(coefficient, self.width) < 0 && sum != constant(0) {
                true => sum - product * constant(coefficient.wrapping_neg()),
                false => sum + product * constant(coefficient),
            }
        })
    }
}

/// Modulo every power of two, by Newton's iteration.
pub fn inverse_of_odd(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(guess))))
}
