//! Checks what engines hand in, apart from them: with solvers of its own, and with no search.

mod implication;
mod induction;
mod invariants;
mod recurrence;

use cverify_model::{Budget, Expr, InductiveProof, Stop};
use cverify_smt::{Application, Horn};

use implication::Implications;
pub use recurrence::check_recurrent_set;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("an initial state may be outside the invariant")]
    Start,
    #[error("a step may leave the invariant")]
    Step,
    #[error("the invariant may allow a violation")]
    Goal,
    #[error("no initial state is seen to be in the recurrent set")]
    Entry,
    #[error("a state may have no way to go on in the recurrent set")]
    Exit,
    #[error(transparent)]
    Stopped(#[from] Stop),
}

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
