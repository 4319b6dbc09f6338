//! Horn clauses, with what is known of their relations so far.

use cverify_model::{Expr, Notation, VarId, Variable};
use cverify_smt::Horn;
use rustc_hash::FxHashSet;

use crate::quantity::Quantity;

pub struct Problem {
    pub horn: Horn,
    /// The parameters that the program reads as unsigned.
    unsigned: FxHashSet<Expr>,
    /// For each relation, conditions that together are inductive.
    pub known: Vec<Vec<Expr>>,
}

impl Problem {
    /// The parameters of the relations are among the variables.
    pub fn new(horn: Horn, variables: &[Variable]) -> Problem {
        let unsigned = VarId::enumerate(variables).filter(|(_, it)| it.notation != Notation::Signed);
        let unsigned = unsigned.map(|(id, it)| Expr::var(id, it.sort)).collect();
        Problem { known: vec![Vec::new(); horn.relations.len()], horn, unsigned }
    }

    /// As the program reads it.
    pub fn number(&self, term: Expr) -> Quantity {
        Quantity { term, is_signed: !self.unsigned.contains(&term) }
    }

    /// Whether the relation has each leaf of the expression as a parameter.
    pub fn can_express(&self, relation: usize, expr: Expr) -> bool {
        expr.leaves().iter().all(|leaf| self.horn.relations[relation].contains(leaf))
    }

    /// The clauses with what is known added to their constraints.
    pub fn informed(&self) -> Horn {
        let mut horn = self.horn.clone();
        for clause in &mut horn.clauses {
            let known = clause.body.iter().map(|it| self.horn.instance(self.solution(it.relation), it));
            clause.constraint = Expr::all(known).and(clause.constraint);
        }
        horn.clauses.retain(|clause| !clause.constraint.is_false());
        horn
    }

    pub fn solution(&self, relation: usize) -> Expr {
        Expr::all(self.known[relation].iter().copied())
    }
}
