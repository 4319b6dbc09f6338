//! Bounded checking: looks at ever larger finite parts of a system's behaviour until one decides the query.
//!
//! Each round covers the runs up to some depth exactly. A run found there is real; a proof is claimed only when the
//! round has cut off no run that could change the answer.

mod effort;
mod sequential;
mod temporal;
#[cfg(test)]
mod tests;
mod threads;
mod unroll;

use cverify_model::{Budget, Goal, Outcome, Query, Stop, System};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The most steps of a run. Without it, deepening goes on until the budget stops.
    pub bound: Option<usize>,
}

pub fn check(system: &System, query: &Query, options: &Options, budget: &Budget) -> Outcome {
    let outcome = match query {
        Query::Safety(Goal::Leak) => Ok(Outcome::unknown("bounded checking does not look for leaks")),
        Query::Safety(goal) if system.processes.len() == 1 => sequential::check(system, *goal, options, budget),
        Query::Safety(goal) => threads::check(system, *goal, options, budget),
        Query::Ctl(formula) => temporal::check_ctl(system, formula, options, budget),
        Query::Ltl(formula) => temporal::check_ltl(system, formula, options, budget),
    };
    outcome.unwrap_or_else(|stop: Stop| stop.into())
}

fn cut_short(options: &Options) -> Outcome {
    Outcome::unknown(match options.bound {
        Some(bound) => format!("runs longer than the bound of {bound} steps could change the answer"),
        None => "the loops are too long to unroll".into(),
    })
}

fn solver_gave_up() -> Outcome {
    Outcome::unknown("the solver gave up")
}
