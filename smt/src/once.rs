//! One large query, solved from nothing: arrays are eliminated and the rest becomes a circuit.

use cverify_model::{Budget, Expr, Stop};

use crate::tuning::MOST_READS;
use crate::{Solution, Solver, arrays, circuit, floats};

#[derive(Clone)]
pub enum Solved<T = Solution> {
    Sat(T),
    Unsat,
    /// The query's own limit was reached, or the solver gave up.
    Unknown,
}

impl<T> Solved<T> {
    pub fn map<U>(self, map: impl FnOnce(T) -> U) -> Solved<U> {
        match self {
            Solved::Sat(solution) => Solved::Sat(map(solution)),
            Solved::Unsat => Solved::Unsat,
            Solved::Unknown => Solved::Unknown,
        }
    }

    pub fn solution(self) -> Option<T> {
        if let Solved::Sat(solution) = self { Some(solution) } else { None }
    }

    pub fn is_unsat(&self) -> bool {
        matches!(self, Solved::Unsat)
    }
}

/// Solves an unrolled program faster than a [`Solver`] does. `work` limits this query.
pub fn solve_once(formula: Expr, budget: &Budget, work: Option<u64>) -> Result<Solved, Stop> {
    let Some((scalar, cells)) = arrays::eliminate(formula, MOST_READS) else {
        let mut solver = Solver::new(budget);
        solver.limit_queries(work);
        solver.assert(formula);
        return solver.solve(&[]);
    };
    let scalar = floats::without_refuted_cases(scalar, budget)?;
    Ok(circuit::solve(scalar, budget, work)?.map(|solution| cells.restore(solution)))
}
