//! One large query, solved from nothing: arrays are eliminated and the rest goes to the SAT solver.

use cverify_model::{Budget, Expr, Stop, Value};

use crate::native::NativeSolver;
use crate::{Solution, Solver, arrays};

/// Past this many steps of reading, Z3's lazy theory of arrays is the better chance.
const MOST_READS: usize = 300_000;

pub enum Solved {
    Sat(Solution),
    Unsat,
    /// The query's own limit was reached, or Z3 gave up.
    Unknown,
}

/// Solves an unrolled program faster than a [`Solver`] does, but costs more to start. `work` limits this query.
pub fn solve_once(formula: Expr, budget: &Budget, work: Option<u64>) -> Result<Solved, Stop> {
    let Some((scalar, cells)) = arrays::eliminate(formula, MOST_READS) else {
        return solve(Solver::new(budget), formula, work);
    };
    let solved = match scalar.as_const() {
        Some(0) => Solved::Unsat,
        Some(_) => Solved::Sat(Solution::of_leaves(|leaf| Value::zero(leaf.sort()))),
        None => solve(Solver::on(NativeSolver::bit_blasting(), budget), scalar, work)?,
    };
    Ok(match solved {
        Solved::Sat(solution) => Solved::Sat(cells.restore(solution)),
        other => other,
    })
}

fn solve(mut solver: Solver, formula: Expr, work: Option<u64>) -> Result<Solved, Stop> {
    solver.limit_queries(work);
    solver.assert(formula);
    solver.solve(&[])
}
