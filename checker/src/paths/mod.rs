//! Symbolic execution (King, 1976), one path at a time, with state matching.
//!
//! Along one path nearly every pointer, index and counter is a plain number, so heap programs, deep recursion and long
//! loops cost about what running them does. A state carries its path's constraints and one sample that satisfies them.
//!
//! Invariant: every reachable state of the model is an instance of a state that has been examined or is pending. So
//! when nothing is pending, and no path was given up, the model is safe.

mod candidates;
mod constants;
mod constraints;
mod data;
mod evaluate;
mod history;
mod live;
mod machine;
mod matching;
mod oracle;
mod ranges;
mod search;
mod shapes;
#[cfg(test)]
mod tests;

use cverify_model::system::Control;
use cverify_model::{Budget, Check, Expr, Goal, Location, LocationId, Model, Outcome, Query, System, VarId, Witness};

/// What to look for in a sequential model.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Fault(Check),
    Reach(Expr),
    Leak,
    /// Only proves: it is missed when every path ends.
    EndlessRun,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// Every path was followed to its end, or to a state that was seen before.
    Absent,
    Found(Witness),
    Unknown(String),
}

/// A condition on the variables, given where each thread is.
type BadState<'a> = &'a dyn Fn(&[LocationId]) -> Expr;

/// The bad states, in the terms of the search.
#[derive(Default)]
struct SearchGoal<'a> {
    faults: Option<Check>,
    state: Option<BadState<'a>>,
    /// What `state` reads besides guards and accesses.
    observed: Vec<VarId>,
    leaks: bool,
    endless_runs: bool,
    /// It gives up on a program that has more forks.
    most_forks: Option<u64>,
}

impl SearchGoal<'_> {
    /// The conditions of the faults that count.
    fn faults_at<'l>(&self, location: &'l Location) -> impl Iterator<Item = Expr> + use<'l> {
        let check = self.faults;
        let faults = location.faults.iter().filter(move |fault| check.is_some_and(|it| it.is_violated_by(fault.kind)));
        faults.map(|fault| fault.condition)
    }
}

/// Searches a model as it is, with recursion of any depth. Returns the answer and the number of paths.
pub fn search_model(model: &Model, target: Target, most_forks: Option<u64>, budget: &Budget) -> (Answer, u64) {
    if model.is_concurrent() {
        return (Answer::Unknown("threads are searched in a flat system".into()), 0);
    }
    with_goal(target, |goal| search::run(model, &SearchGoal { most_forks, ..goal }, budget))
}

/// Tries to prove a model whose heap has no bound. Never finds a run.
pub fn prove_shapes(model: &Model, target: Target, budget: &Budget) -> Answer {
    if model.is_concurrent() || matches!(target, Target::EndlessRun) {
        return Answer::Unknown("shapes prove the safety of sequential programs".into());
    }
    with_goal(target, |goal| shapes::prove(model, &goal, budget))
}

fn with_goal<T>(target: Target, search: impl FnOnce(SearchGoal) -> T) -> T {
    match target {
        Target::Fault(check) => search(SearchGoal { faults: Some(check), ..SearchGoal::default() }),
        Target::Reach(bad) => {
            search(SearchGoal { state: Some(&|_| bad), observed: bad.variables(), ..SearchGoal::default() })
        }
        Target::Leak => search(SearchGoal { leaks: true, ..SearchGoal::default() }),
        Target::EndlessRun => search(SearchGoal { endless_runs: true, ..SearchGoal::default() }),
    }
}

/// Decides a safety query.
pub fn check(system: &System, query: &Query, budget: &Budget) -> Outcome {
    let Query::Safety(goal) = *query else { return Outcome::unknown("symbolic execution decides safety alone") };
    let bad = |control: &[LocationId]| Control::exact(system, control).violates(goal).unwrap_or(Expr::bool(false));
    let goal = SearchGoal {
        faults: Some(Check::Assert),
        state: (!matches!(goal, Goal::Error | Goal::Leak)).then_some(&bad),
        observed: query.atoms().into_iter().flat_map(Expr::variables).collect(),
        leaks: goal == Goal::Leak,
        ..SearchGoal::default()
    };
    let (answer, paths) = search::run(&system.to_model(), &goal, budget);
    let mut outcome = match answer {
        Answer::Absent => Outcome::holds(),
        Answer::Unknown(why) => Outcome::unknown(why),
        Answer::Found(witness) => Outcome::violated(witness.into_run()),
    };
    outcome.statistics.push(("paths", paths));
    outcome
}
