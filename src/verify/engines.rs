//! The engines, and which of them suit a job.

use cverify_checker::paths::{self, Answer, Target};
use cverify_checker::{bounded, explicit, lockset, symbolic};
use cverify_model::flatten::{Flat, Question};
use cverify_model::{Budget, Outcome, Query, Verdict};

use super::Engine;
use super::deepen::{Checker, deepen};
use super::finding::Finding;
use super::job::Job;

/// One way to decide a job.
#[derive(Clone, Copy)]
pub struct Strategy {
    /// As reports name the engine.
    pub name: &'static str,
    method: Method,
    /// The work that it gets before all engines start, if it decides small programs quickly.
    pub opening: Option<u64>,
}

#[derive(Clone, Copy)]
enum Method {
    /// Works on flat systems, and leaves the bounds on recursion and threads to [`deepen`].
    Flat(Checker),
    /// Answers for the whole model by itself.
    Whole(fn(&Job, &Budget) -> Finding),
}

impl Strategy {
    pub fn run(&self, job: &Job, budget: &Budget) -> Finding {
        match self.method {
            Method::Flat(check) => deepen(job, check, budget),
            Method::Whole(decide) => decide(job, budget),
        }
    }
}

pub const SYMBOLIC: Strategy = Strategy { name: "symbolic", method: Method::Flat(by_diagrams), opening: None };
const BOUNDED: Strategy = Strategy { name: "bmc", method: Method::Flat(by_unrolling), opening: None };
const CEGAR: Strategy = Strategy { name: "cegar", method: Method::Flat(by_refinement), opening: None };
const EXPLICIT: Strategy = Strategy { name: "explicit", method: Method::Flat(by_states), opening: Some(100_000) };
const SIMULATION: Strategy = Strategy { name: "simulation", method: Method::Flat(by_chance), opening: Some(10_000) };
const SUMMARIES: Strategy = Strategy { method: Method::Whole(by_summaries), ..CEGAR };
const PATHS: Strategy = Strategy { name: "paths", method: Method::Flat(by_paths), opening: Some(30_000) };
const RECURSIVE_PATHS: Strategy = Strategy { method: Method::Whole(by_paths_of_the_model), ..PATHS };
const LOCK_SETS: Strategy = Strategy { name: "lockset", method: Method::Whole(by_lock_sets), opening: Some(20_000) };
const RANKED_CALLS: Strategy = Strategy { method: Method::Whole(by_ranking_calls), ..CEGAR };

/// In the order in which they take turns.
pub fn strategies(job: &Job) -> Vec<Strategy> {
    let ranked_calls = (job.asks_for_termination() && job.model.is_recursive()).then_some(RANKED_CALLS);
    match job.options.engine {
        Engine::Auto => (job.question == Question::Race)
            .then_some(LOCK_SETS)
            .into_iter()
            .chain(searches_for(job))
            .chain(ranked_calls)
            .chain(summaries_for(job))
            .chain([CEGAR, BOUNDED, SYMBOLIC])
            .collect(),
        Engine::Paths => vec![paths_for(job).unwrap_or(PATHS)],
        Engine::Bmc => vec![BOUNDED],
        Engine::Symbolic => vec![SYMBOLIC],
        Engine::Cegar => ranked_calls.into_iter().chain(summaries_for(job)).chain([CEGAR]).collect(),
        Engine::Explicit => vec![EXPLICIT],
    }
}

/// The engines that follow single runs. Threads suit explicit states best, and inputs suit symbolic paths.
fn searches_for(job: &Job) -> Vec<Strategy> {
    let (paths, simulation) = (paths_for(job), job.is_safety().then_some(SIMULATION));
    let order = match job.model.is_concurrent() || paths.is_none() {
        true => [Some(EXPLICIT), simulation, paths],
        false => [paths, Some(Strategy { opening: Some(15_000), ..EXPLICIT }), simulation],
    };
    order.into_iter().flatten().collect()
}

fn by_states(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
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
    let options = cverify_refine::Options { keep_boolean_programs: job.options.keep_boolean_programs };
    cverify_refine::check(&flat.system, &flat.query, &options, budget)
}

fn by_lock_sets(job: &Job, budget: &Budget) -> Finding {
    lockset::prove_race_freedom(&job.model, budget).map_or_else(Finding::unknown, |()| Finding::new(Verdict::Holds))
}

fn by_ranking_calls(job: &Job, budget: &Budget) -> Finding {
    let Outcome { verdict, rounds, statistics, .. } = cverify_refine::liveness::prove_termination(&job.model, budget);
    Finding { rounds, statistics, ..Finding::new(verdict) }
}

fn summaries_for(job: &Job) -> Option<Strategy> {
    (job.model.is_recursive() && matches!(path_target(job), Some(Target::Fault(_) | Target::Reach(_))))
        .then_some(SUMMARIES)
}

fn by_summaries(job: &Job, budget: &Budget) -> Finding {
    let outcome = cverify_refine::by_summaries(&job.model, &job.question, budget);
    Finding { rounds: outcome.rounds, ..Finding::new(outcome.verdict) }
}

fn by_paths(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    paths::check(&flat.system, &flat.query, budget)
}

fn paths_for(job: &Job) -> Option<Strategy> {
    match path_target(job) {
        Some(Target::EndlessRun) => Some(RECURSIVE_PATHS),
        Some(_) if job.model.is_recursive() => Some(RECURSIVE_PATHS),
        _ => job.is_safety().then_some(PATHS),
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

fn by_paths_of_the_model(job: &Job, budget: &Budget) -> Finding {
    let (answer, paths) = paths::search_model(&job.model, path_target(job).expect("chosen for its target"), budget);
    let finding = match answer {
        Answer::Absent => Finding::new(Verdict::Holds),
        Answer::Found(witness) => job.judge_witness(&witness),
        Answer::Unknown(why) => Finding::unknown(why),
    };
    Finding { statistics: vec![("paths", paths)], ..finding }
}
