//! Shared, simplified formulas in negation normal form.
//!
//! A finite run satisfies a formula only when it shows all that the formula asks for, so `X true` and `G true` are not
//! `true`. The rewriting rules (after Etessami and Holzmann, and Somenzi and Bloem) are those that hold for such runs
//! too.

use cverify_model::{Expr, Ltl};
use indexmap::IndexSet;

/// The position of a formula in [`Formulas`].
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Atom(Expr),
    And(Id, Id),
    Or(Id, Id),
    Next(Id),
    Until(Id, Id),
    Release(Id, Id),
}

use Formula::*;

#[derive(Default)]
pub struct Formulas(IndexSet<Formula>);

impl Formulas {
    pub fn get(&self, id: Id) -> Formula {
        self.0[id]
    }

    pub fn is_constant(&self, id: Id, value: bool) -> bool {
        self.get(id) == Atom(Expr::bool(value))
    }

    pub fn normalise(&mut self, formula: &Ltl, negated: bool) -> Id {
        let operands_negated = negated != matches!(formula, Ltl::Not(_));
        let of: Vec<Id> = formula.operands().into_iter().map(|it| self.normalise(it, operands_negated)).collect();
        match (formula, negated) {
            (Ltl::Atom(atom), _) => self.add(Atom(if negated { !*atom } else { *atom })),
            (Ltl::Not(_), _) => of[0],
            (Ltl::And(..), false) | (Ltl::Or(..), true) => self.and(of[0], of[1]),
            (Ltl::Or(..), false) | (Ltl::And(..), true) => self.or(of[0], of[1]),
            (Ltl::Next(_), _) => self.next(of[0]),
            (Ltl::Until(..), false) => self.until(of[0], of[1]),
            (Ltl::Until(..), true) => self.release(of[0], of[1]),
        }
    }

    fn add(&mut self, formula: Formula) -> Id {
        self.0.insert_full(formula).0
    }

    fn and(&mut self, left: Id, right: Id) -> Id {
        match (self.get(left), self.get(right)) {
            _ if self.implies(left, right) => left,
            _ if self.implies(right, left) => right,
            (Atom(left), Atom(right)) => self.add(Atom(left.and(right))),
            (Release(end, one), Release(same, other)) if end == same => {
                let both = self.and(one, other);
                self.release(end, both)
            }
            (Until(path, one), Until(same, other))
                if path == same && self.is_constant(path, true) && self.is_lasting(one) && self.is_lasting(other) =>
            {
                let both = self.and(one, other);
                self.until(path, both)
            }
            _ => self.add(And(left.min(right), left.max(right))),
        }
    }

    fn or(&mut self, left: Id, right: Id) -> Id {
        match (self.get(left), self.get(right)) {
            _ if self.implies(left, right) => right,
            _ if self.implies(right, left) => left,
            (Atom(left), Atom(right)) => self.add(Atom(left.or(right))),
            (Next(one), Next(other)) => {
                let either = self.or(one, other);
                self.next(either)
            }
            (Until(path, one), Until(same, other)) if path == same => {
                let either = self.or(one, other);
                self.until(path, either)
            }
            (Release(end, one), Release(same, other))
                if end == same && self.is_constant(end, false) && self.is_eventual(one) && self.is_eventual(other) =>
            {
                let either = self.or(one, other);
                self.release(end, either)
            }
            _ => self.add(Or(left.min(right), left.max(right))),
        }
    }

    fn next(&mut self, operand: Id) -> Id {
        let is_timeless = self.is_eventual(operand) && self.is_lasting(operand);
        if is_timeless { operand } else { self.add(Next(operand)) }
    }

    fn until(&mut self, path: Id, goal: Id) -> Id {
        match self.get(goal) {
            _ if self.is_eventual(goal) || self.implies(path, goal) => goal,
            Until(_, inner) if self.is_constant(path, true) => self.until(path, inner),
            _ => self.add(Until(path, goal)),
        }
    }

    fn release(&mut self, end: Id, held: Id) -> Id {
        match self.get(held) {
            _ if self.is_lasting(held) || self.implies(held, end) => held,
            Release(_, inner) if self.is_constant(end, false) => self.release(end, inner),
            _ => self.add(Release(end, held)),
        }
    }

    /// It stays true when states are put before the run.
    fn is_eventual(&self, id: Id) -> bool {
        match self.get(id) {
            Atom(atom) => atom.is_closed(),
            And(left, right) | Or(left, right) => self.is_eventual(left) && self.is_eventual(right),
            Next(operand) | Release(_, operand) => self.is_eventual(operand),
            Until(path, _) => self.is_constant(path, true),
        }
    }

    /// It is true of infinite runs only, and stays true when their first states are taken away.
    fn is_lasting(&self, id: Id) -> bool {
        match self.get(id) {
            Atom(atom) => atom.is_false(),
            And(left, right) | Or(left, right) => self.is_lasting(left) && self.is_lasting(right),
            Next(operand) | Until(_, operand) => self.is_lasting(operand),
            Release(end, _) => self.is_constant(end, false),
        }
    }

    /// A sufficient test by shape.
    fn implies(&self, premise: Id, conclusion: Id) -> bool {
        self.implies_within(premise, conclusion, 6)
    }

    /// The depth keeps the search from growing exponentially with the formulas.
    fn implies_within(&self, premise: Id, conclusion: Id, depth: u32) -> bool {
        if premise == conclusion || self.is_constant(premise, false) || self.is_constant(conclusion, true) {
            return true;
        }
        let implies = |premise, conclusion| depth > 0 && self.implies_within(premise, conclusion, depth - 1);
        let by_premise = || match self.get(premise) {
            And(left, right) => implies(left, conclusion) || implies(right, conclusion),
            Or(left, right) | Until(left, right) => implies(left, conclusion) && implies(right, conclusion),
            Release(_, held) => implies(held, conclusion),
            Atom(_) | Next(_) => false,
        };
        let by_conclusion = || match self.get(conclusion) {
            Or(left, right) => implies(premise, left) || implies(premise, right),
            And(left, right) | Release(left, right) => implies(premise, left) && implies(premise, right),
            Until(_, goal) => implies(premise, goal),
            Atom(_) | Next(_) => false,
        };
        let by_operands = || match (self.get(premise), self.get(conclusion)) {
            (Next(one), Next(other)) => implies(one, other),
            (Until(left, right), Until(other_left, other_right))
            | (Release(left, right), Release(other_left, other_right)) => {
                implies(left, other_left) && implies(right, other_right)
            }
            _ => false,
        };
        by_operands() || by_premise() || by_conclusion()
    }
}
