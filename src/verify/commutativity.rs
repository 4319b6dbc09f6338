//! Threads as one process with one interleaving of each class, for the engines that suit sequential programs.

use cverify_checker::paths;
use cverify_flatten::{Flat, Preference, Question};
use cverify_model::{BoundReached, Budget, Outcome};
use cverify_refine::safety;
use cverify_smt::Prover;

use super::job::Job;
use crate::tuning::{WORK_FOR_REDUCED_PATHS, WORK_TO_COMMUTE};

pub const METHOD: &str = "one interleaving of each class";

pub fn suits(job: &Job) -> bool {
    matches!(job.question, Question::Faults(_)) && job.model.is_concurrent() && job.options.contexts.is_none()
}

pub fn in_sequence(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    check(flat, Preference::Sequential, budget)
}

pub fn in_lockstep(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    check(flat, Preference::Lockstep, budget)
}

fn check(flat: &Flat, preference: Preference, budget: &Budget) -> Outcome {
    if flat.cuts().iter().any(|(cut, _)| matches!(cut, BoundReached::Threads(_))) {
        return Outcome::unknown("the number of threads has no bound");
    }
    let mut prover = Prover::new(budget);
    let one =
        match flat.sequentialised(preference, &mut |formula| prover.refutes(formula, Some(WORK_TO_COMMUTE)), budget) {
            Ok(Some(one)) => one,
            Ok(None) => return Outcome::unknown("too few of the threads' steps commute"),
            Err(stop) => return stop.into(),
        };
    tracing::debug!(?preference, edges = one.system.edges().count(), "sequentialised");
    let by_paths = paths::check(&one.system, &one.query, &budget.with_work(WORK_FOR_REDUCED_PATHS));
    let outcome = if by_paths.is_decided() {
        by_paths
    } else {
        safety::check(&one.system, &one.query, &Default::default(), budget)
    };
    match outcome.run() {
        Some(run) => Outcome::violated(one.run_of_threads(&flat.system, run)),
        None => outcome,
    }
}
