//! Linear constraints over the natural numbers, which have no width to overflow.

use cverify_model::{Budget, Stop};
use z3::ast::{Bool, Int};

use crate::integers::numeral;
use crate::{Answer, Solver};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constraint {
    /// The sum of these multiples of unknowns, plus the constant, is at most zero.
    AtMostZero(Vec<(usize, i128)>, i128),
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
}

pub struct NaturalSolver {
    solver: Solver,
    unknowns: Vec<Int>,
}

fn integer(value: i128) -> Int {
    numeral(&value.into())
}

impl NaturalSolver {
    pub fn new(unknowns: usize) -> NaturalSolver {
        let unknowns: Vec<Int> = (0..unknowns).map(|_| Int::fresh_const("natural")).collect();
        let mut solver = Solver::new(&Budget::default());
        for unknown in &unknowns {
            solver.native.assert(&unknown.ge(integer(0)));
        }
        NaturalSolver { solver, unknowns }
    }

    pub fn assert(&mut self, constraint: &Constraint) {
        self.solver.native.assert(&self.encode(constraint));
    }

    pub fn push(&mut self) {
        self.solver.push();
    }

    /// Forgets what was asserted since the matching [`NaturalSolver::push`].
    pub fn pop(&mut self) {
        self.solver.pop();
    }

    fn encode(&self, constraint: &Constraint) -> Bool {
        let each = |parts: &[Constraint]| parts.iter().map(|part| self.encode(part)).collect::<Vec<_>>();
        match constraint {
            Constraint::All(parts) => Bool::and(&each(parts)),
            Constraint::Any(parts) => Bool::or(&each(parts)),
            Constraint::AtMostZero(terms, constant) => {
                let terms = terms.iter().map(|&(unknown, weight)| integer(weight) * &self.unknowns[unknown]);
                Int::add(&terms.chain([integer(*constant)]).collect::<Vec<_>>()).le(integer(0))
            }
        }
    }

    pub fn check(&mut self, budget: &Budget) -> Result<Answer, Stop> {
        self.solver.budget = budget.clone();
        self.solver.check(&[])
    }

    /// After [`Answer::Sat`]: each unknown's value. `None` if one needs more than 64 bits.
    pub fn values(&self) -> Option<Vec<u64>> {
        let model = self.solver.native.model()?;
        self.unknowns.iter().map(|unknown| model.evaluate(unknown).as_int()?.as_u64()).collect()
    }
}
