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

use cverify_analysis::FlowGraph;
use cverify_model::{
    Budget, Ctl, Expr, Fairness, Goal, NodeKind, Outcome, Process, Query, Scope, Sort, Stop, System, VarId, Variable,
};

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
        Query::Ctl(formula) if formula.is_starred() => {
            Ok(Outcome::unknown("bounded checking takes CTL and LTL, and no more of CTL*"))
        }
        Query::Ctl(formula) => temporal::check_ctl(system, formula, options, budget),
        Query::Ltl(formula) => temporal::check_ltl(system, formula, options, budget),
    };
    outcome.unwrap_or_else(|stop: Stop| stop.into())
}

/// For a system of few states. A loop can be unrolled for ever, but a path that repeats no state cannot, so a safety
/// query about one process is asked in CTL.
pub fn check_finite(system: &System, query: &Query, options: &Options, budget: &Budget) -> Outcome {
    let bad = match (query, &system.processes[..]) {
        (Query::Safety(Goal::Error), [only]) if only.loop_heads().contains(&true) => Expr::bool(false),
        (Query::Safety(Goal::State(bad)), [only]) if only.loop_heads().contains(&true) => *bad,
        _ => return check(system, query, options, budget),
    };
    let mut system = System { fairness: Fairness::default(), ..system.clone() };
    let Process { nodes, edges, .. } = &mut system.processes[0];
    let initial = Some(Expr::bool(nodes[0].kind == NodeKind::Error));
    let failed = Variable { initial, ..Variable::new("failed", Sort::Bool, Scope::Global) };
    let failed = VarId::push(&mut system.variables, failed);
    let failing = edges.iter_mut().filter(|edge| nodes[edge.to].kind == NodeKind::Error);
    failing.for_each(|edge| edge.assignments.push((failed, Expr::bool(true))));
    let query = Query::Ctl(Ctl::Atom(!bad.or(system.var(failed))).ag());
    let outcome = check(&system, &query, options, budget);
    match (outcome.claim(), outcome.run()) {
        (Ok(false), Some(run)) => Outcome::violated(run.clone()),
        _ => outcome,
    }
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
