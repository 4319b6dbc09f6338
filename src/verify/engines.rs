//! The engines, each as a function from a job to a finding.

use std::sync::Arc;

use cverify_checker::paths::{self, Answer, Target};
use cverify_checker::{accelerate, bounded, explicit, lockset, symbolic};
use cverify_flatten::{self as flatten, Flat, Question};
use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Budget, Cut, Goal, NodeKind, Outcome, Query, Sort, VarId, Verdict};

use super::deepen::deepen;
use super::finding::Finding;
use super::job::Job;

#[derive(Clone, Copy)]
pub struct Strategy {
    /// As reports name the engine.
    pub name: &'static str,
    pub suits: fn(&Job) -> bool,
    /// An engine for flat systems leaves the bounds on recursion and threads to [`deepen`].
    pub run: fn(&Job, &Budget) -> Finding,
}

pub const EXPLICIT: Strategy =
    Strategy { name: "explicit", suits: |_| true, run: |job, budget| deepen(job, by_states, budget) };

pub const SIMULATION: Strategy =
    Strategy { name: "simulation", suits: Job::is_safety, run: |job, budget| deepen(job, by_chance, budget) };

pub const ACCELERATION: Strategy = Strategy {
    name: "acceleration",
    suits: |job| {
        let is_unlimited = job.options.contexts.is_none() && job.options.bound.is_none();
        matches!(job.question, Question::Faults(_) | Question::Never(_)) && is_unlimited && !job.options.is_driver
    },
    run: by_leaping,
};

pub const GUIDED: Strategy = Strategy { name: "guided", suits: super::guided::suits, run: super::guided::run };

pub const SYMBOLIC: Strategy =
    Strategy { name: "symbolic", suits: |_| true, run: |job, budget| deepen(job, by_diagrams, budget) };

pub const BOUNDED: Strategy =
    Strategy { name: "bmc", suits: |_| true, run: |job, budget| deepen(job, by_unrolling, budget) };

pub const CEGAR: Strategy =
    Strategy { name: "cegar", suits: |_| true, run: |job, budget| deepen(job, by_refinement, budget) };

pub const SUMMARIES: Strategy = Strategy {
    name: "cegar",
    suits: |job| job.is_recursive() && matches!(path_target(job), Some(Target::Fault(_) | Target::Reach(_))),
    run: |job, budget| proof(cverify_refine::by_summaries(job.lean_model(), &job.question, budget)),
};

pub const CROWDS: Strategy = Strategy {
    name: "cegar",
    suits: |job| {
        let is_counted = matches!(job.question, Question::Faults(_) | Question::Never(_) | Question::Race);
        is_counted && job.model.is_concurrent() && job.options.contexts.is_none()
    },
    run: by_counting_threads,
};

pub const RANKED_CALLS: Strategy = Strategy {
    name: "cegar",
    suits: |job| job.asks_for_termination() && job.is_recursive(),
    run: |job, budget| proof(cverify_refine::liveness::prove_termination(job.lean_model(), budget)),
};

pub const LOCK_SETS: Strategy = Strategy {
    name: "lockset",
    suits: |job| matches!(job.question, Question::Race | Question::Faults(_)),
    run: |job, budget| {
        let proof = match job.question {
            Question::Faults(check) => lockset::prove_no_faults(&job.model, check, budget),
            _ => lockset::prove_race_freedom(&job.model, budget),
        };
        proof.map_or_else(Finding::unknown, |()| Finding::new(Verdict::Holds))
    },
};

pub const PATHS: Strategy =
    Strategy { name: "paths", suits: |job| job.is_safety() || path_target(job).is_some(), run: by_paths };

pub const SHAPES: Strategy = Strategy {
    name: "shapes",
    suits: |job| job.is_safety() && path_target(job).is_some(),
    run: |job, budget| {
        judged(job, paths::prove_shapes(job.lean_model(), path_target(job).expect("it suits the job"), budget))
    },
};

fn by_states(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    let mut nodes = flat.system.processes.iter().flat_map(|process| &process.nodes);
    let cannot_fail =
        matches!(flat.query, Query::Safety(Goal::Error)) && nodes.all(|node| node.kind != NodeKind::Error);
    if cannot_fail && job.options.engine == super::Engine::Auto {
        return Outcome::holds();
    }
    explicit::check(&flat.system, &flat.query, &explicit::Options { reductions: job.options.reductions }, budget)
}

fn by_chance(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    const MOST_WORK: u64 = 300_000;
    let Query::Safety(goal) = flat.query else { return Outcome::unknown("random runs show only safety violations") };
    match explicit::simulate(&flat.system, goal, &budget.with_work(MOST_WORK)) {
        outcome if outcome.is_decided() => outcome,
        _ => Outcome::unknown("no random run met a violation"),
    }
}

fn by_leaping(job: &Job, budget: &Budget) -> Finding {
    let watched = if let Question::Never(bad) = job.question { vec![bad] } else { Vec::new() };
    let is_goal = |interpreter: &Interpreter, state: &State| match job.question {
        Question::Faults(check) => interpreter
            .fault(state, check)
            .is_some_and(|(thread, _)| !job.ignored_sites.contains(&interpreter.user_span(state, thread))),
        _ => watched.iter().any(|&bad| interpreter.holds(state, bad)),
    };
    match accelerate::search(&job.model, &watched, is_goal, budget) {
        Ok(Some(witness)) => job.judge_witness(&witness),
        Ok(None) => Finding::unknown("no run that leaps over loops met a violation"),
        Err(stop) => stop.into(),
    }
}

fn by_diagrams(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    symbolic::check(&flat.system, &flat.query, budget)
}

fn by_unrolling(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    bounded::check(&flat.system, &flat.query, &bounded::Options { bound: job.options.bound }, budget)
}

fn by_refinement(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    if !job.is_safety() {
        return cverify_refine::liveness::check(&flat.system, &flat.query, budget);
    }
    let options = cverify_refine::Options {
        keep_boolean_programs: job.options.keep_boolean_programs,
        earlier_proof: job.options.earlier_proof.clone(),
        first_predicates: Vec::new(),
    };
    cverify_refine::check(&flat.system, &flat.query, &options, budget)
}

/// Proves a question for any number of threads. A violation of the abstraction shows nothing.
fn by_counting_threads(job: &Job, budget: &Budget) -> Finding {
    const MOST_COUNTS: usize = 24;
    const WORK_FOR_STATES: u64 = 300_000;
    let declined = || Finding::unknown("counting threads gave no proof");
    let is_unbounded = |flat: Arc<Flat>| flat.cuts().iter().any(|(cut, _)| matches!(cut, Cut::Threads(_)));
    let flat = match job.flat(&job.bounds(0), budget).map(is_unbounded) {
        Ok(true) => job.flat(&flatten::Options { replicate: true, ..job.bounds(0) }, budget),
        _ => return declined(),
    };
    let Ok((flat, Query::Safety(goal))) = flat.as_ref().map(|flat| (flat, &flat.query)) else { return declined() };
    let Ok(Some(system)) = cverify_abstraction::with_crowds(flat, *goal, budget) else { return declined() };
    let mut outcome = Outcome::unknown("");
    if job.options.engine == super::Engine::Auto {
        outcome =
            explicit::check(&system, &flat.query, &explicit::Options::default(), &budget.with_work(WORK_FOR_STATES));
    }
    if !outcome.is_decided() {
        // A proof needs most of the counts, and steps need no solver to find those that are kept.
        let added = VarId::range(system.variables.len()).skip(flat.system.variables.len()).map(|it| system.var(it));
        let first_predicates = added.filter(|it| it.sort() == Sort::Bool).take(MOST_COUNTS).collect();
        let options = cverify_refine::Options { first_predicates, ..Default::default() };
        outcome = cverify_refine::check(&system, &flat.query, &options, budget);
    }
    match outcome.verdict {
        Verdict::Holds => proof(outcome),
        Verdict::Violated => declined(),
        Verdict::Unknown(why) => {
            Finding { rounds: outcome.rounds, ..Finding::unknown(format!("counting threads: {why}")) }
        }
    }
}

/// The outcome of an engine that works on the model itself and finds no runs.
fn proof(Outcome { verdict, rounds, statistics, .. }: Outcome) -> Finding {
    Finding { rounds, statistics, ..Finding::new(verdict) }
}

/// Flattening slices and merges, so it comes first unless it would have to unfold recursion.
fn by_paths(job: &Job, budget: &Budget) -> Finding {
    match path_target(job).filter(|_| !job.is_safety() || job.is_recursive()) {
        Some(target) => {
            let (answer, paths) = paths::search_model(job.lean_model(), target, budget);
            Finding { statistics: vec![("paths", paths)], ..judged(job, answer) }
        }
        None => deepen(job, |_, flat, budget| paths::check(&flat.system, &flat.query, budget), budget),
    }
}

/// What symbolic execution of the model itself would look for, if it can take the job.
fn path_target(job: &Job) -> Option<Target> {
    let target = match job.question {
        Question::Faults(check) => Target::Fault(check),
        Question::Never(bad) => Target::Reach(bad),
        Question::Leak => Target::Leak,
        _ => job.asks_for_termination().then_some(Target::EndlessRun)?,
    };
    (!job.model.is_concurrent() && job.ignored_sites.is_empty()).then_some(target)
}

fn judged(job: &Job, answer: Answer) -> Finding {
    match answer {
        Answer::Absent => Finding::new(Verdict::Holds),
        Answer::Found(witness) => job.judge_witness(&witness),
        Answer::Unknown(why) => Finding::unknown(why),
    }
}
