//! Checks what engines hand in, apart from them: with solvers of its own, and with no search.

mod implication;
mod induction;
mod invariants;
mod recurrence;

use cverify_model::{Budget, Expr, InductiveProof};
use cverify_smt::{Application, Horn};

use implication::Implications;
pub use implication::Rejection;
pub use recurrence::check_recurrent_set;

pub fn check_proof(proof: &InductiveProof, budget: &Budget) -> Result<(), Rejection> {
    invariants::check(proof, budget)?;
    proof.depth.map_or(Ok(()), |depth| induction::check(proof, depth, budget))
}

/// That the conditions, one for each relation, make every clause true.
pub fn check_solution(horn: &Horn, solution: &[Expr], budget: &Budget) -> Result<(), Rejection> {
    let mut implications = Implications::new(budget);
    let meaning = |it: &Application| horn.instance(solution[it.relation], it);
    horn.clauses.iter().try_for_each(|clause| {
        let premise = Expr::all(clause.body.iter().map(meaning)).and(clause.constraint);
        match &clause.head {
            Some(head) => implications.require(premise, meaning(head), Rejection::Step),
            None => implications.require(premise, Expr::bool(false), Rejection::Goal),
        }
    })
}
