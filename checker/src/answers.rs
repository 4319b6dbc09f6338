//! Many small queries to one solver, each asked once. The solver is made when it is first needed.

use cverify_model::{Budget, Expr, Stop, Value};
use cverify_smt::{Solved, Solver};
use rustc_hash::FxHashMap;

/// The values of a query's unknowns, or `None` if it has no solution.
pub type Answer = Option<Vec<(Expr, Value)>>;

pub struct Answers {
    budget: Budget,
    solver: Option<Solver>,
    /// By query. One on which the solver gave up is left out.
    pub known: FxHashMap<Expr, Answer>,
}

impl Answers {
    pub fn new(budget: &Budget) -> Answers {
        Answers { budget: budget.clone(), solver: None, known: FxHashMap::default() }
    }

    /// Tries the conjunction of `parts`, which is `query`, within so much work. Returns the work that it took.
    pub fn solve(&mut self, query: Expr, parts: &[Expr], unknowns: &[Expr], work: u64) -> Result<u64, Stop> {
        let solver = self.solver.get_or_insert_with(|| Solver::new(&self.budget));
        solver.limit_queries(Some(work));
        solver.push();
        for &part in parts {
            solver.assert(part);
        }
        let answer = solver.solve(&[]).map(|solved| match solved {
            Solved::Sat(solution) => Some(Some(unknowns.iter().map(|&it| (it, solution.value(it))).collect())),
            Solved::Unsat => Some(None),
            Solved::Unknown => None,
        });
        solver.pop();
        self.known.extend(answer?.map(|answer| (query, answer)));
        Ok(solver.last_work())
    }
}
