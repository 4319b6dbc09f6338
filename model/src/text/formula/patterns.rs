//! The specification patterns of Dwyer, Avrunin and Corbett, in LTL.
//!
//! A scope starts in the state where its opening condition holds and stops just before the state where its closing
//! one does. Each pattern is stated twice, for the rest of the run and up to a closing condition; scopes combine those.

use super::{Operator, Tree};

pub enum Pattern {
    Absence(Tree),
    Existence(Tree),
    Response { cause: Tree, effect: Tree },
    Precedence { first: Tree, later: Tree },
}

pub enum Scope {
    Globally,
    Before(Tree),
    After(Tree),
    /// Only stretches that are closed count.
    Between(Tree, Tree),
    /// A stretch that is never closed counts too.
    AfterUntil(Tree, Tree),
}

impl Pattern {
    /// The number of operands, if there is a pattern of this name.
    pub fn arity(name: &str) -> Option<usize> {
        match name {
            "absence" | "existence" | "universality" => Some(1),
            "response" | "precedence" => Some(2),
            _ => None,
        }
    }

    pub fn new(name: &str, operands: &[Tree]) -> Pattern {
        let operand = |index: usize| operands[index].clone();
        match name {
            "absence" => Pattern::Absence(operand(0)),
            "universality" => Pattern::Absence(not(&operand(0))),
            "existence" => Pattern::Existence(operand(0)),
            "response" => Pattern::Response { cause: operand(0), effect: operand(1) },
            _ => Pattern::Precedence { first: operand(0), later: operand(1) },
        }
    }

    pub fn within(&self, scope: Scope) -> Tree {
        let before = |close: &Tree| implies(&eventually(close), &self.up_to(close));
        match scope {
            Scope::Globally => self.for_ever(),
            Scope::Before(close) => before(&close),
            Scope::After(open) => unless(&not(&open), &Operator::And.of([&open, &self.for_ever()])),
            Scope::Between(open, close) => always(&implies(&without(&open, &close), &before(&close))),
            Scope::AfterUntil(open, close) => always(&implies(&without(&open, &close), &self.up_to(&close))),
        }
    }

    fn for_ever(&self) -> Tree {
        match self {
            Pattern::Absence(event) => always(&not(event)),
            Pattern::Existence(event) => eventually(event),
            Pattern::Response { cause, effect } => always(&implies(cause, &eventually(effect))),
            Pattern::Precedence { first, later } => unless(&not(later), first),
        }
    }

    /// From here until `close`, or for ever if that never comes.
    fn up_to(&self, close: &Tree) -> Tree {
        let in_time = |event: &Tree| Operator::Until.of([&not(close), &without(event, close)]);
        match self {
            Pattern::Absence(event) => unless(&not(event), close),
            Pattern::Existence(event) => in_time(event),
            Pattern::Response { cause, effect } => unless(&implies(cause, &in_time(effect)), close),
            Pattern::Precedence { first, later } => unless(&not(later), &Operator::Or.of([first, close])),
        }
    }
}

fn not(formula: &Tree) -> Tree {
    Operator::Not.of([formula])
}

fn without(present: &Tree, absent: &Tree) -> Tree {
    Operator::And.of([present, &not(absent)])
}

fn implies(premise: &Tree, conclusion: &Tree) -> Tree {
    Operator::Or.of([&not(premise), conclusion])
}

fn always(formula: &Tree) -> Tree {
    Operator::Globally.of([formula])
}

fn eventually(formula: &Tree) -> Tree {
    Operator::Finally.of([formula])
}

fn unless(held: &Tree, goal: &Tree) -> Tree {
    Operator::WeakUntil.of([held, goal])
}
