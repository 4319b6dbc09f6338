//! What a thread knows of values, as rules that rewrite expressions to equal ones.

use std::collections::BTreeMap;

use cverify_model::{BinaryOp, Expr, Kind, Sort};

use crate::tuning::lockset::{REMEMBERED_SIZE, REWRITTEN_SIZE};

/// A variable maps to an expression without variables that have a rule of that sort; anything else maps to a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Equalities(BTreeMap<Expr, Expr>);

pub fn mentions(expr: Expr, mut is_meant: impl FnMut(Expr) -> bool) -> bool {
    let mut found = false;
    expr.for_each_leaf(&mut |leaf| found = found || is_meant(leaf));
    found
}

fn is_zero(value: Expr) -> Expr {
    !value.is_nonzero()
}

impl Equalities {
    pub fn rules(&self) -> impl Iterator<Item = (Expr, Expr)> + '_ {
        self.0.iter().map(|(&expr, &value)| (expr, value))
    }

    pub fn rewrite(&self, expr: Expr) -> Expr {
        if expr.is_closed() {
            return expr;
        }
        if expr.size() > REWRITTEN_SIZE {
            return expr.substitute(|leaf| self.0.contains_key(&leaf).then(|| self.rewrite(leaf)));
        }
        let simpler =
            if self.0.contains_key(&expr) { expr } else { expr.map_operands(|operand| self.rewrite(operand)) };
        self.0.get(&simpler).map_or(simpler, |value| self.rewrite(*value))
    }

    /// `None` if it may be either.
    pub fn is_zero(&self, value: Expr) -> Option<bool> {
        if value.sort().is_array() { None } else { self.rewrite(is_zero(value)).as_const().map(|truth| truth == 1) }
    }

    /// Learns a condition, and says whether it can hold.
    pub fn assume(&mut self, condition: Expr) -> bool {
        for part in self.rewrite(condition).conjuncts() {
            let part = self.rewrite(part);
            match part.kind() {
                Kind::Const(0) => return false,
                Kind::Binary(BinaryOp::Eq, expr, value) if value.is_closed() => self.define(expr, value),
                Kind::Not(opposite) => self.define(opposite, Expr::bool(false)),
                _ => self.define(part, Expr::bool(true)),
            }
        }
        true
    }

    pub fn define(&mut self, expr: Expr, value: Expr) {
        if !expr.is_closed() && expr != value && expr.size().max(value.size()) <= REMEMBERED_SIZE {
            self.0.insert(expr, value);
        }
    }

    /// Keeps of a variable's value only whether it is zero.
    pub fn define_roughly(&mut self, variable: Expr, is_zero: Option<bool>) {
        match is_zero {
            Some(true) => self.define(variable, Expr::zero(variable.sort())),
            Some(false) if variable.sort() == Sort::Bool => self.define(variable, Expr::bool(true)),
            Some(false) => self.define(self::is_zero(variable), Expr::bool(false)),
            None => {}
        }
    }

    /// Restates each rule for after a change. `carry` gives an expression's equal in the new state, if it has one.
    /// Returns the values that variables still have and that are no longer known.
    pub fn carry(&mut self, carry: impl Fn(Expr) -> Option<Expr>) -> Vec<Expr> {
        if self.rules().all(|(expr, value)| carry(expr) == Some(expr) && carry(value) == Some(value)) {
            return Vec::new();
        }
        let (before, mut lost) = (std::mem::take(self), Vec::new());
        for (expr, value) in before.rules() {
            let value = before.rewrite(value);
            match (carry(expr), carry(value)) {
                (Some(same), Some(value)) if same == expr && value.size() <= REMEMBERED_SIZE => {
                    self.define(same, value)
                }
                (Some(same), _) if same == expr => {
                    self.define_roughly(same, before.is_zero(value));
                    lost.push(value);
                }
                (Some(moved), _) if value.is_closed() => match moved.kind() {
                    Kind::Not(opposite) => self.define(opposite, !value),
                    _ => self.define(moved, value),
                },
                _ => {}
            }
        }
        lost
    }

    /// Keeps what both know. Returns the values that either forgets, and whether this one did.
    pub fn meet(&mut self, other: &Equalities) -> (Vec<Expr>, bool) {
        let only_theirs = other.rules().filter(|(expr, value)| self.0.get(expr) != Some(value));
        let mut lost: Vec<_> = only_theirs.map(|(_, value)| value).collect();
        let before = self.0.len();
        self.0.retain(|expr, value| {
            let is_shared = other.0.get(expr) == Some(value) || (value.is_closed() && other.rewrite(*expr) == *value);
            lost.extend((!is_shared).then_some(*value));
            is_shared
        });
        (lost, self.0.len() < before)
    }
}
