//! Boolean gates with structural hashing, in which constants and repeated operands fold.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

pub const FALSE: Wire = Wire(0);
pub const TRUE: Wire = Wire(1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    Input,
    And([Wire; 2]),
    Xor([Wire; 2]),
    /// The condition, then the alternatives.
    Ite([Wire; 3]),
    Majority([Wire; 3]),
}

/// What circuits are made of: the gates of a formula for the SAT solver, or decision diagrams. Gate 0 is false.
pub trait Gates {
    fn and(&mut self, one: Wire, other: Wire) -> Wire;

    fn xor(&mut self, one: Wire, other: Wire) -> Wire;

    fn ite(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire;

    fn majority(&mut self, operands: [Wire; 3]) -> Wire;

    fn or(&mut self, one: Wire, other: Wire) -> Wire {
        !self.and(!one, !other)
    }
}

/// Invariant: a gate stands after its operands. Gate 0 is the constant, which is an operand of no other.
pub struct Circuit {
    pub all: Vec<Gate>,
    known: FxHashMap<Gate, Wire>,
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        Wire(self.0 ^ 1)
    }
}

impl Wire {
    pub const fn of_gate(number: usize) -> Wire {
        Wire(2 * number as u32)
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Tells all wires apart.
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    pub fn negated_if(self, condition: bool) -> Wire {
        Wire(self.0 ^ u32::from(condition))
    }

    fn plain(self) -> Wire {
        Wire(self.0 & !1)
    }
}

impl Gate {
    pub fn operands(&self) -> &[Wire] {
        match self {
            Gate::Input => &[],
            Gate::And(operands) | Gate::Xor(operands) => operands,
            Gate::Ite(operands) | Gate::Majority(operands) => operands,
        }
    }

    pub fn map(self, map: impl FnMut(Wire) -> Wire) -> Gate {
        match self {
            Gate::Input => Gate::Input,
            Gate::And(operands) => Gate::And(operands.map(map)),
            Gate::Xor(operands) => Gate::Xor(operands.map(map)),
            Gate::Ite(operands) => Gate::Ite(operands.map(map)),
            Gate::Majority(operands) => Gate::Majority(operands.map(map)),
        }
    }

    /// Tseitin's clauses, which say that `output` is this gate's.
    pub fn define(self, output: Wire, mut add: impl FnMut(&[Wire])) {
        match self {
            Gate::Input => {}
            Gate::And([a, b]) => {
                add(&[!output, a]);
                add(&[!output, b]);
                add(&[output, !a, !b]);
            }
            Gate::Xor([a, b]) => {
                for clause in [[!a, !b, !output], [a, b, !output], [a, !b, output], [!a, b, output]] {
                    add(&clause);
                }
            }
            Gate::Ite([condition, a, b]) => {
                for (a, b, output) in [(a, b, output), (!a, !b, !output)] {
                    for clause in [[!condition, !a, output], [condition, !b, output], [!a, !b, output]] {
                        add(&clause);
                    }
                }
            }
            Gate::Majority([a, b, c]) => {
                for (one, other) in [(a, b), (a, c), (b, c)] {
                    add(&[!one, !other, output]);
                    add(&[one, other, !output]);
                }
            }
        }
    }
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit { all: vec![Gate::Input], known: FxHashMap::default() }
    }
}

impl Circuit {
    pub fn input(&mut self) -> Wire {
        self.all.push(Gate::Input);
        Wire::of_gate(self.all.len() - 1)
    }

    fn add(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.all.push(gate);
            Wire::of_gate(self.all.len() - 1)
        })
    }
}

impl Gates for Circuit {
    fn and(&mut self, one: Wire, other: Wire) -> Wire {
        match (one.min(other), one.max(other)) {
            (low, high) if low == FALSE || low == !high => FALSE,
            (low, high) if low == TRUE || low == high => high,
            (low, high) => self.add(Gate::And([low, high])),
        }
    }

    fn xor(&mut self, one: Wire, other: Wire) -> Wire {
        let plain = match (one.min(other).plain(), one.max(other).plain()) {
            (low, high) if low == high => FALSE,
            (FALSE, high) => high,
            (low, high) => self.add(Gate::Xor([low, high])),
        };
        plain.negated_if(one.is_negated() != other.is_negated())
    }

    fn ite(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        match () {
            () if condition.is_negated() => self.ite(!condition, otherwise, then),
            () if condition == FALSE || then == otherwise => otherwise,
            () if then == TRUE || then == condition => self.or(condition, otherwise),
            () if then == FALSE || then == !condition => self.and(!condition, otherwise),
            () if otherwise == TRUE || otherwise == !condition => self.or(!condition, then),
            () if otherwise == FALSE || otherwise == condition => self.and(condition, then),
            () if then == !otherwise => self.xor(condition, otherwise),
            () => {
                let flip = then.is_negated();
                self.add(Gate::Ite([condition, then.plain(), otherwise.negated_if(flip)])).negated_if(flip)
            }
        }
    }

    fn majority(&mut self, mut operands: [Wire; 3]) -> Wire {
        operands.sort_unstable();
        match operands {
            [FALSE, middle, high] => self.and(middle, high),
            [TRUE, middle, high] => self.or(middle, high),
            [low, middle, high] if low == middle || middle == high => middle,
            [low, middle, high] if low == !middle => high,
            [low, middle, high] if middle == !high => low,
            [low, ..] => {
                let flip = low.is_negated();
                self.add(Gate::Majority(operands.map(|it| it.negated_if(flip)))).negated_if(flip)
            }
        }
    }
}
