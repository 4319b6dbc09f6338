//! Conditions on a marking as a circuit of conjunctions over bounds on sums of tokens.
//!
//! Equal gates are made once, so a property that asks whether a transition is enabled shares that transition's gate.
//! Invariant: gate `t` says whether transition `t` is enabled, and every later conjunction comes after its inputs.

use std::ops::Not;

use cverify_checker::symbolic::Linear;
use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Expr, Kind, Sort, VarId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::net::Net;
use crate::tuning::LARGEST_INLINED;

/// With at most `u32::MAX` tokens on a place, sums of such weights fit an `i64`.
const MOST_WEIGHT: i128 = 1 << 30;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    All(Box<[Signal]>),
    /// The sum of this number is at most so much.
    AtMost(u32, i64),
}

pub struct Circuit<'a> {
    pub net: &'a Net,
    pub gates: Vec<Gate>,
    /// Places with their weights. The first weight is positive.
    pub sums: IndexSet<Vec<(u32, i64)>, FxBuildHasher>,
    /// The conditions that were asked for.
    pub conditions: Vec<Expr>,
    numbers: FxHashMap<Gate, Signal>,
    compiled: FxHashMap<Expr, Signal>,
}

impl Signal {
    pub fn of(gate: usize) -> Signal {
        Signal(2 * gate as u32)
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// This signal if `truth`, or else its negation.
    pub fn being(self, truth: bool) -> Signal {
        if truth { self } else { !self }
    }
}

impl Not for Signal {
    type Output = Signal;

    fn not(self) -> Signal {
        Signal(self.0 ^ 1)
    }
}

impl<'a> Circuit<'a> {
    pub fn new(net: &'a Net) -> Circuit<'a> {
        let (sums, conditions, numbers, compiled) = Default::default();
        let gates = vec![Gate::All(Box::default()); net.transitions.len()];
        let mut circuit = Circuit { net, gates, sums, conditions, numbers, compiled };
        for (number, transition) in net.transitions.iter().enumerate() {
            let mut inputs = Vec::new();
            for (place, test) in &transition.rule.tests {
                let mut below = |limit: u64| circuit.at_most(vec![(place.0, 1)], limit.min(1 << 62) as i64 - 1);
                inputs.extend((test.at_least > 0).then(|| !below(test.at_least)));
                inputs.extend(test.below.map(below));
            }
            inputs.sort_unstable();
            circuit.gates[number] = Gate::All(inputs.into());
            circuit.numbers.entry(circuit.gates[number].clone()).or_insert(Signal::of(number));
        }
        circuit
    }

    /// `None` unless its comparisons are linear.
    pub fn signal(&mut self, condition: Expr) -> Option<Signal> {
        self.conditions.push(condition);
        self.compile(condition)
    }

    fn compile(&mut self, condition: Expr) -> Option<Signal> {
        if let Some(&known) = self.compiled.get(&condition) {
            return Some(known);
        }
        let signal = match condition.kind() {
            Kind::Const(value) => self.all(Vec::new()).being(value == 1),
            Kind::Not(inner) => !self.compile(inner)?,
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), ..) => {
                let (mut pending, mut inputs) = (vec![condition], Vec::new());
                while let Some(part) = pending.pop() {
                    match part.kind() {
                        Kind::Binary(own, left, right)
                            if own == op && (part == condition || part.size() <= LARGEST_INLINED) =>
                        {
                            pending.extend([left, right])
                        }
                        _ => inputs.push(self.compile(part)?.being(op == BinaryOp::And)),
                    }
                }
                self.all(inputs).being(op == BinaryOp::And)
            }
            Kind::Binary(op @ (BinaryOp::Xor | BinaryOp::Eq), left, right) if left.sort() == Sort::Bool => {
                self.choice(left, right, !right)?.being(op == BinaryOp::Eq)
            }
            Kind::Ite(test, then, otherwise) => self.choice(test, then, otherwise)?,
            _ => self.comparison(condition)?,
        };
        self.compiled.insert(condition, signal);
        Some(signal)
    }

    fn choice(&mut self, test: Expr, then: Expr, otherwise: Expr) -> Option<Signal> {
        let (test, then, otherwise) = (self.compile(test)?, self.compile(then)?, self.compile(otherwise)?);
        let cases = vec![!self.all(vec![test, then]), !self.all(vec![!test, otherwise])];
        Some(!self.all(cases))
    }

    fn comparison(&mut self, comparison: Expr) -> Option<Signal> {
        let range = |place: VarId| (0, mask(self.net.places[place].sort.width().min(u32::BITS)) as u64);
        let mut inputs = Vec::new();
        for Linear { weights, constant } in Linear::of_comparison(comparison, &range)? {
            (weights.values().map(|weight| weight.abs()).sum::<i128>() < MOST_WEIGHT).then_some(())?;
            let terms = weights.into_iter().filter(|it| it.1 != 0).map(|(place, weight)| (place.0, weight as i64));
            inputs.push(self.at_most(terms.collect(), (-constant).clamp(-1 << 62, 1 << 62) as i64));
        }
        Some(self.all(inputs))
    }

    fn at_most(&mut self, mut terms: Vec<(u32, i64)>, limit: i64) -> Signal {
        if terms.first().is_some_and(|first| first.1 < 0) {
            for term in &mut terms {
                term.1 = -term.1;
            }
            return !self.at_most(terms, -limit - 1);
        }
        let sum = self.sums.insert_full(terms).0 as u32;
        self.gate(Gate::AtMost(sum, limit))
    }

    pub fn all(&mut self, mut inputs: Vec<Signal>) -> Signal {
        inputs.sort_unstable();
        inputs.dedup();
        if let [only] = inputs[..] { only } else { self.gate(Gate::All(inputs.into())) }
    }

    fn gate(&mut self, gate: Gate) -> Signal {
        *self.numbers.entry(gate).or_insert_with_key(|gate| {
            self.gates.push(gate.clone());
            Signal::of(self.gates.len() - 1)
        })
    }
}
