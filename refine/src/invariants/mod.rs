//! Inductive invariants from guesses. Loops and recursion both become Horn clauses, each [`Method`] guesses
//! conditions for their relations, and Houdini keeps those that the clauses preserve, bit-precisely.

mod affine;
mod candidates;
mod cells;
mod guesses;
mod houdini;
mod loops;
mod polynomials;
mod problem;
mod samples;

use cverify_model::{Budget, Expr, Stop};
use cverify_smt::Prover;

use crate::tuning::invariants::WORK_FOR_AN_ERROR;
use candidates::Candidates;
use guesses::Guesses;

pub use candidates::Method;
pub use loops::Loops;
pub use problem::Problem;

impl Problem {
    /// Adds to what is known, and says whether that excludes every error.
    pub fn strengthen(&mut self, method: Method, budget: &Budget) -> Result<bool, Stop> {
        let guesses = match method {
            Method::Spacer { wraps } => {
                let work = budget.work_left().map_or(u64::MAX, |left| left / 3 * 2);
                let Some(solution) = self.informed().guess(wraps, budget, work)? else { return Ok(false) };
                solution.into_iter().map(|condition| Guesses::fixed(condition.conjuncts())).collect()
            }
            Method::Tables if !Candidates::of(self).has_tables() => return Ok(false),
            _ => self.templates(method, budget)?,
        };
        self.keep_inductive(guesses, budget)
    }

    /// Like [`Problem::strengthen`], with these guesses for each relation whose parameters they are over.
    pub fn try_conditions(&mut self, conditions: &[Expr], budget: &Budget) -> Result<bool, Stop> {
        let fitting = |relation| {
            let conditions = conditions.iter().copied().filter(|&it| self.can_express(relation, it));
            Guesses::fixed(conditions.chain([Expr::bool(false)]).collect())
        };
        self.keep_inductive((0..self.known.len()).map(fitting).collect(), budget)
    }

    fn templates(&self, method: Method, budget: &Budget) -> Result<Vec<Guesses>, Stop> {
        let candidates = Candidates::of(self);
        let points = samples::simulate(&self.horn, &candidates.constants, budget)?;
        let guess = |(relation, points): (usize, &Vec<samples::Point>)| {
            let mut guesses = match method {
                Method::Cells(index) => candidates.cell_guesses(relation, index),
                _ => candidates.guesses(relation, method, points),
            };
            for point in points {
                budget.spend(guesses.admit(&self.horn.relations[relation], point, true))?;
            }
            Ok(guesses)
        };
        points.iter().enumerate().map(guess).collect()
    }

    fn keep_inductive(&mut self, guesses: Vec<Guesses>, budget: &Budget) -> Result<bool, Stop> {
        let mut prover = Prover::new(budget);
        let found = houdini::weaken_until_inductive(&self.informed(), guesses, &mut prover)?;
        for (known, found) in self.known.iter_mut().zip(found) {
            known.extend(found.into_iter().filter(|condition| !known.contains(condition)).collect::<Vec<_>>());
        }
        for clause in self.informed().clauses.iter().filter(|clause| clause.head.is_none()) {
            if !prover.refutes(clause.constraint, Some(WORK_FOR_AN_ERROR))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
