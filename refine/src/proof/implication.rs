//! Proves implications, each once, and a hard conjunction part by part.

use cverify_model::{Budget, Expr, Stop};
use cverify_smt::{Prover, Solved, has_products};
use rustc_hash::FxHashSet;

use crate::tuning::proofs::WORK_FOR_THE_WHOLE;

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

pub struct Implications<'a> {
    prover: Prover,
    refuted: FxHashSet<Expr>,
    budget: &'a Budget,
}

impl<'a> Implications<'a> {
    pub fn new(budget: &'a Budget) -> Implications<'a> {
        Implications { prover: Prover::new(budget), refuted: FxHashSet::default(), budget }
    }

    pub fn require(&mut self, premise: Expr, conclusion: Expr, otherwise: Rejection) -> Result<(), Rejection> {
        self.implies(premise, conclusion)?.then_some(()).ok_or(otherwise)
    }

    fn implies(&mut self, premise: Expr, conclusion: Expr) -> Result<bool, Stop> {
        self.budget.spend(2)?;
        let broken = premise.and(!conclusion);
        if broken.is_false() || self.refuted.contains(&broken) {
            return Ok(true);
        }
        let parts = conclusion.conjuncts();
        let solved = match parts.len() {
            0 | 1 => self.prover.solve(broken, None)?,
            _ if has_products(conclusion) => Solved::Unknown,
            _ => self.prover.solve(broken, Some(WORK_FOR_THE_WHOLE))?,
        };
        match solved {
            Solved::Unsat => Ok(self.refuted.insert(broken)),
            Solved::Unknown if parts.len() > 1 => {
                let (first, second) = parts.split_at(parts.len() / 2);
                Ok(self.implies(premise, Expr::all(first.to_vec()))?
                    && self.implies(premise, Expr::all(second.to_vec()))?)
            }
            _ => Ok(false),
        }
    }
}
