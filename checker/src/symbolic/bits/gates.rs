//! BDDs as the wires of a circuit, so that the one bit-blaster builds them.

use cverify_smt::{Gates, Wire};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::symbolic::bdd::{Bdd, Manager};
use crate::symbolic::meter::{Fallible, Halt};
use crate::symbolic::space::StateSet;

/// Holds every function that one operation on words meets. After a gate has failed, the others do nothing.
pub struct BddGates {
    /// Without complements, and with false first.
    functions: IndexSet<Bdd, FxBuildHasher>,
    halt: Option<Halt>,
}

impl BddGates {
    /// What `build` makes of the operands.
    pub fn apply(
        manager: &Manager,
        operands: &[&[Bdd]],
        build: impl FnOnce(&mut BddGates, &[&[Wire]]) -> Vec<Wire>,
    ) -> Fallible<Vec<Bdd>> {
        let mut gates = BddGates { functions: [manager.constant(false)].into_iter().collect(), halt: None };
        let words: Vec<Vec<Wire>> = operands.iter().map(|it| it.iter().map(|bit| gates.wire(bit)).collect()).collect();
        let result = build(&mut gates, &words.iter().map(Vec::as_slice).collect::<Vec<_>>());
        gates.halt.take().map_or_else(|| Ok(result.into_iter().map(|wire| gates.function(wire)).collect()), Err)
    }

    fn wire(&mut self, function: &Bdd) -> Wire {
        match self.functions.get_index_of(&!function) {
            Some(complement) => !Wire::of_gate(complement),
            None => Wire::of_gate(self.functions.insert_full(function.clone()).0),
        }
    }

    fn function(&self, wire: Wire) -> Bdd {
        if wire.is_negated() { !&self.functions[wire.gate()] } else { self.functions[wire.gate()].clone() }
    }

    fn gate<const N: usize>(&mut self, operands: [Wire; N], compute: impl FnOnce([Bdd; N]) -> Fallible<Bdd>) -> Wire {
        match self.halt.take().map_or_else(|| compute(operands.map(|wire| self.function(wire))), Err) {
            Ok(function) => self.wire(&function),
            Err(halt) => {
                self.halt = Some(halt);
                Wire::of_gate(0)
            }
        }
    }
}

impl Gates for BddGates {
    fn and(&mut self, one: Wire, other: Wire) -> Wire {
        self.gate([one, other], |[one, other]| one.and(&other))
    }

    fn xor(&mut self, one: Wire, other: Wire) -> Wire {
        self.gate([one, other], |[one, other]| one.xor(&other))
    }

    fn ite(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        self.gate([condition, then, otherwise], |[condition, then, otherwise]| condition.ite(&then, &otherwise))
    }

    fn majority(&mut self, operands: [Wire; 3]) -> Wire {
        self.gate(operands, |[one, other, third]| one.xor(&other)?.ite(&third, &one))
    }
}
