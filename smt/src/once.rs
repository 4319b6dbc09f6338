//! One large query, solved from nothing: arrays are eliminated and the rest becomes a circuit.

use cverify_model::{Budget, Expr, Stop};

use crate::tuning::MOST_READS;
use crate::{Solution, Solver, arrays, circuit};

pub enum Solved {
    Sat(Solution),
    Unsat,
    /// The query's own limit was reached, or the solver gave up.
    Unknown,
}

/// Solves an unrolled program faster than a [`Solver`] does. `work` limits this query.
pub fn solve_once(formula: Expr, budget: &Budget, work: Option<u64>) -> Result<Solved, Stop> {
    let Some((scalar, cells)) = arrays::eliminate(formula, MOST_READS) else {
        let mut solver = Solver::new(budget);
        solver.limit_queries(work);
        solver.assert(formula);
        return solver.solve(&[]);
    };
    Ok(match circuit::solve(scalar, budget, work)? {
        Solved::Sat(solution) => Solved::Sat(cells.restore(solution)),
        other => other,
    })
}
