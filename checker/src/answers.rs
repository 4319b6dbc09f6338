//! Many small queries to one solver, each asked once. The solver is made when it is first needed.

use cverify_model::{Budget, Expr, Stop, Value};
use cverify_smt::{Solved, Solver, has_floats, solve_once};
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
        // Z3 takes seconds to read floating-point arithmetic as bits, and cannot be stopped meanwhile.
        let (solved, spent) = if has_floats(query) {
            let before = self.budget.spent();
            (solve_once(query, &self.budget, Some(work))?, self.budget.spent() - before)
        } else {
            let solver = self.solver.get_or_insert_with(|| Solver::new(&self.budget));
            solver.limit_queries(Some(work));
            solver.push();
            for &part in parts {
                solver.assert(part);
            }
            let solved = solver.solve(&[]);
            solver.pop();
            (solved?, solver.last_work())
        };
        match solved.map(|solution| unknowns.iter().map(|&it| (it, solution.value(it))).collect()) {
            Solved::Sat(values) => _ = self.known.insert(query, Some(values)),
            Solved::Unsat => _ = self.known.insert(query, None),
            Solved::Unknown => {}
        }
        Ok(spent)
    }
}
