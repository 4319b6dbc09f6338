//! The strategies for a program, each a function from a job to what the judge makes of its evidence.

use std::sync::Arc;

use cverify_checker::paths::{self, Answer, Target};
use cverify_checker::{accelerate, bounded, boxes, explicit, lockset, symbolic};
use cverify_flatten::{self as flatten, Flat, Question};
use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{BoundReached, Budget, Goal, LocationKind, NodeKind, Outcome, Query, Sort, System, VarId};
use cverify_refine::{cegar, pdr, safety, temporal};

use super::deepen::deepen;
use super::finding::Finding;
use super::job::Job;
use super::judge::{Subject, judge, judge_summaries, judge_witness};
use super::{Engine, commutativity, sites};
use crate::tuning::{
    COUNTED_STATES_WORK, FIRST_THREAD_COUNTS, FORKS_OF_EXECUTION, NUMBERED_STATES_WORK, RANDOM_RUNS_WORK,
    THREAD_NUMBER_BITS,
};

#[derive(Clone, Copy)]
pub struct Strategy {
    /// As reports name it.
    pub name: &'static str,
    /// The values of `--engine` that run it.
    pub chosen_by: &'static [Engine],
    pub suits: fn(&Job) -> bool,
    /// One for flat systems leaves the bounds on recursion and threads to [`deepen`].
    pub run: fn(&Job, &Budget) -> Finding,
}

pub const EXPLICIT: Strategy = Strategy {
    name: "explicit",
    chosen_by: &[Engine::Explicit],
    suits: |_| true,
    run: |job, budget| deepen(job, by_states, "exhaustive search", budget),
};

pub const SIMULATION: Strategy = Strategy {
    name: "simulation",
    chosen_by: &[Engine::Simulation],
    suits: Job::is_safety,
    run: |job, budget| deepen(job, by_chance, "random runs", budget),
};

pub const ACCELERATION: Strategy = Strategy {
    name: "acceleration",
    chosen_by: &[Engine::Acceleration],
    suits: |job| {
        let is_unlimited = job.options.contexts.is_none() && job.options.bound.is_none();
        matches!(job.question, Question::Faults(_) | Question::Never(_)) && is_unlimited && !job.options.is_driver
    },
    run: by_acceleration,
};

pub const GUIDED: Strategy =
    Strategy { name: "guided", chosen_by: &[Engine::Guided], suits: super::guided::suits, run: super::guided::run };

pub const GRAPHS: Strategy =
    Strategy { name: "graphs", chosen_by: &[Engine::Graphs], suits: super::graphs::suits, run: super::graphs::run };

pub const ABSINT: Strategy =
    Strategy { name: "absint", chosen_by: &[Engine::Absint], suits: super::absint::suits, run: super::absint::run };

pub const INSPECTION: Strategy = Strategy {
    name: "inspection",
    chosen_by: &[],
    suits: |job| {
        let is_modelled = || job.model.locations().all(|at| !matches!(at.kind, LocationKind::Unsupported(_)));
        matches!(job.question, Question::Faults(_)) && sites::has_none(&job.model, &job.question) && is_modelled()
    },
    run: |job, budget| proof(job, Outcome::holds(), "no site", budget),
};

pub const SYMBOLIC: Strategy = Strategy {
    name: "symbolic",
    chosen_by: &[Engine::Symbolic],
    suits: |_| true,
    run: |job, budget| {
        deepen(job, |_, flat, budget| symbolic::check(&flat.system, &flat.query, budget), "fixpoint", budget)
    },
};

pub const BOUNDED: Strategy = Strategy {
    name: "bmc",
    chosen_by: &[Engine::Bmc],
    suits: |_| true,
    run: |job, budget| deepen(job, by_unrolling, "complete unrolling", budget),
};

pub const CEGAR_SYMBOLIC: Strategy = Strategy {
    name: "cegar-symbolic",
    chosen_by: &[Engine::CegarSymbolic],
    suits: |job| job.question != Question::Leak,
    run: |job, budget| deepen(job, by_symbolic_cegar, "boolean program", budget),
};

pub const CEGAR_BOUNDED: Strategy = Strategy {
    name: "cegar-bmc",
    chosen_by: &[Engine::CegarBmc],
    suits: |job| job.question != Question::Leak,
    run: |job, budget| deepen(job, by_bounded_cegar, "boolean program", budget),
};

pub const CEGAR: Strategy = Strategy {
    name: "cegar",
    chosen_by: &[Engine::Cegar],
    suits: Job::is_safety,
    run: |job, budget| deepen(job, by_lazy_cegar, "invariants", budget),
};

pub const PDR: Strategy = Strategy {
    name: "pdr",
    chosen_by: &[Engine::Pdr],
    suits: |job| job.is_safety() && job.question != Question::Leak,
    run: |job, budget| {
        deepen(job, |_, flat, budget| pdr::check(&flat.system, &flat.query, budget), "invariants", budget)
    },
};

pub const BOXES: Strategy = Strategy {
    name: "boxes",
    chosen_by: &[Engine::Boxes],
    suits: |job| job.is_safety() && job.question != Question::Leak && !job.model.is_concurrent(),
    run: |job, budget| {
        deepen(job, |_, flat, budget| boxes::check(&flat.system, &flat.query, budget), "intervals by cases", budget)
    },
};

pub const THREE_VALUED: Strategy = Strategy {
    name: "three-valued",
    chosen_by: &[Engine::Cegar, Engine::ThreeValued],
    suits: |job| !job.is_safety(),
    run: |job, budget| deepen(job, by_three_values, "three-valued abstraction", budget),
};

pub const SUMMARIES: Strategy = Strategy {
    name: "summaries",
    chosen_by: &[Engine::Cegar, Engine::Summaries],
    suits: |job| matches!(path_target(job), Some(Target::Fault(_) | Target::Reach(_))) && job.is_recursive(),
    run: |job, budget| {
        let found = cverify_refine::find_summaries(job.lean_model(), &job.question, budget);
        found.map_or_else(Finding::unknown, |summaries| judge_summaries(summaries, budget))
    },
};

pub const COUNTER_ABSTRACTION: Strategy = Strategy {
    name: "counter-abstraction",
    chosen_by: &[Engine::Cegar, Engine::CounterAbstraction],
    suits: |job| {
        let is_counted = matches!(job.question, Question::Faults(_) | Question::Never(_) | Question::Race);
        is_counted && job.model.is_concurrent() && job.options.contexts.is_none()
    },
    run: |job, budget| proof(job, by_counting_threads(job, budget), "counter abstraction", budget),
};

pub const RECURSION_RANKING: Strategy = Strategy {
    name: "recursion-ranking",
    chosen_by: &[Engine::Cegar, Engine::RecursionRanking],
    suits: |job| job.asks_for_termination() && job.is_recursive(),
    run: |job, budget| proof(job, temporal::prove_termination(job.lean_model(), budget), "ranking functions", budget),
};

pub const LOCK_SETS: Strategy = Strategy {
    name: "lockset",
    chosen_by: &[Engine::Lockset],
    suits: |job| matches!(job.question, Question::Race | Question::Faults(_)),
    run: |job, budget| {
        let argument = match job.question {
            Question::Faults(check) => lockset::prove_no_faults(&job.model, check, budget),
            _ => lockset::prove_race_freedom(&job.model, budget),
        };
        proof(job, argument.map_or_else(Outcome::unknown, |()| Outcome::holds()), "lock sets", budget)
    },
};

pub const PATHS: Strategy = Strategy {
    name: "paths",
    chosen_by: &[Engine::Paths],
    suits: |job| job.is_safety() || path_target(job).is_some(),
    run: by_paths,
};

/// A program with hardly any choices is run sooner than it is flattened.
pub const EXECUTION: Strategy = Strategy {
    name: "execution",
    chosen_by: &[Engine::Execution],
    suits: |job| job.is_safety() && !job.is_recursive() && path_target(job).is_some(),
    run: |job, budget| {
        let target = path_target(job).expect("it suits the job");
        let (answer, _) = paths::search_model(job.lean_model(), target, Some(FORKS_OF_EXECUTION), budget);
        judged(job, answer, "exhaustive symbolic execution", budget)
    },
};

pub const COMMUTATIVITY: Strategy = Strategy {
    name: "commutativity",
    chosen_by: &[Engine::Commutativity],
    suits: commutativity::suits,
    run: |job, budget| deepen(job, commutativity::in_sequence, commutativity::METHOD, budget),
};

pub const LOCKSTEP: Strategy = Strategy {
    name: "lockstep",
    chosen_by: &[Engine::Commutativity, Engine::Lockstep],
    suits: commutativity::suits,
    run: |job, budget| deepen(job, commutativity::in_lockstep, commutativity::METHOD, budget),
};

pub const SHAPES: Strategy = Strategy {
    name: "shapes",
    chosen_by: &[Engine::Paths, Engine::Shapes],
    suits: |job| job.is_safety() && path_target(job).is_some(),
    run: |job, budget| {
        let answer = paths::prove_shapes(job.lean_model(), path_target(job).expect("it suits the job"), budget);
        judged(job, answer, "shape analysis", budget)
    },
};

fn by_states(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    let mut nodes = flat.system.processes.iter().flat_map(|process| &process.nodes);
    let cannot_fail =
        matches!(flat.query, Query::Safety(Goal::Error)) && nodes.all(|node| node.kind != NodeKind::Error);
    if cannot_fail && job.options.engine == Engine::Auto {
        return Outcome::holds();
    }
    let workers = job.options.jobs.or(std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1);
    let is_for_proofs = job.options.is_driver && job.options.engine == Engine::Auto && super::guided::suits(job);
    let options = explicit::Options { reductions: job.options.reductions, workers, is_for_proofs };
    explicit::check(&flat.system, &flat.query, &options, budget)
}

fn by_chance(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    let Query::Safety(goal) = flat.query else { return Outcome::unknown("random runs show only safety violations") };
    match explicit::simulate(&flat.system, goal, &budget.with_work(RANDOM_RUNS_WORK)) {
        outcome if outcome.is_decided() => outcome,
        _ => Outcome::unknown("no random run met a violation"),
    }
}

fn by_acceleration(job: &Job, budget: &Budget) -> Finding {
    let watched = if let Question::Never(bad) = job.question { vec![bad] } else { Vec::new() };
    let is_goal = |interpreter: &Interpreter, state: &State| match job.question {
        Question::Faults(check) => interpreter
            .fault(state, check)
            .is_some_and(|(thread, _)| !job.ignored_sites.contains(&interpreter.user_span(state, thread))),
        _ => watched.iter().any(|&bad| interpreter.holds(state, bad)),
    };
    match accelerate::search(&job.model, &watched, is_goal, budget) {
        Ok(Some(witness)) => judge_witness(job, &witness),
        Ok(None) => Finding::unknown("no run with accelerated loops met a violation"),
        Err(stop) => stop.into(),
    }
}

fn by_unrolling(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    bounded::check(&flat.system, &flat.query, &bounded::Options { bound: job.options.bound }, budget)
}

fn refinement_options(job: &Job) -> cverify_refine::Options {
    let (keep_boolean_programs, earlier_proof) = (job.options.keep_boolean_programs, job.options.earlier_proof.clone());
    cverify_refine::Options { keep_boolean_programs, earlier_proof, first_predicates: Vec::new() }
}

fn by_symbolic_cegar(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    cegar::check(&flat.system, &flat.query, &symbolic::check, &refinement_options(job), budget)
}

fn by_bounded_cegar(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    let bound = bounded::Options { bound: job.options.bound };
    let checker: cegar::Checker = &|program, query, budget| bounded::check_finite(program, query, &bound, budget);
    cegar::check(&flat.system, &flat.query, checker, &refinement_options(job), budget)
}

fn by_lazy_cegar(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    safety::check(&flat.system, &flat.query, &refinement_options(job), budget)
}

/// Whether a run is cut off is a safety question.
fn by_three_values(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    if job.is_safety() { by_lazy_cegar(job, flat, budget) } else { temporal::check(&flat.system, &flat.query, budget) }
}

/// For any number of threads.
fn by_counting_threads(job: &Job, budget: &Budget) -> Outcome {
    let declined = || Outcome::unknown("counting threads gave no proof");
    let is_unbounded = |flat: Arc<Flat>| flat.cuts().iter().any(|(cut, _)| matches!(cut, BoundReached::Threads(_)));
    let flat = match job.flat(&job.bounds(0), budget).map(is_unbounded) {
        Ok(true) => job.flat(&flatten::Options { replicate: true, ..job.bounds(0) }, budget),
        _ => return declined(),
    };
    let Ok((flat, Query::Safety(goal))) = flat.as_ref().map(|flat| (flat, &flat.query)) else { return declined() };
    let count = |bits| cverify_abstraction::counter_abstraction(flat, *goal, bits, budget).ok().flatten();
    let Some(system) = count(None) else { return declined() };
    if job.options.engine != Engine::Cegar {
        let search =
            |system: &System, work| explicit::check(system, &flat.query, &Default::default(), &budget.with_work(work));
        let coarse = search(&system, COUNTED_STATES_WORK);
        let finer = (coarse.claim() != Ok(true)).then(|| count(Some(THREAD_NUMBER_BITS))).flatten();
        let finer = finer.map(|system| search(&system, NUMBERED_STATES_WORK));
        if let Some(outcome) = finer.into_iter().chain([coarse]).find(Outcome::is_decided) {
            return outcome;
        }
    }
    // A proof needs most of the counts, and steps need no solver to find those that are kept.
    let added = VarId::range(system.variables.len()).skip(flat.system.variables.len()).map(|it| system.var(it));
    let first_predicates = added.filter(|it| it.sort() == Sort::Bool).take(FIRST_THREAD_COUNTS).collect();
    safety::check(&system, &flat.query, &cverify_refine::Options { first_predicates, ..Default::default() }, budget)
}

/// For an engine that works on an abstraction of the model itself.
fn proof(job: &Job, outcome: Outcome, method: &'static str, budget: &Budget) -> Finding {
    judge(job, Subject::OverApproximation, outcome, method, budget)
}

/// Flattening slices and merges, so it comes first unless it would have to inline recursion.
fn by_paths(job: &Job, budget: &Budget) -> Finding {
    let method = "exhaustive symbolic execution";
    match path_target(job).filter(|_| !job.is_safety() || job.is_recursive()) {
        Some(target) => {
            let (answer, paths) = paths::search_model(job.lean_model(), target, None, budget);
            Finding { statistics: vec![("paths", paths)], ..judged(job, answer, method, budget) }
        }
        None => deepen(job, |_, flat, budget| paths::check(&flat.system, &flat.query, budget), method, budget),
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

fn judged(job: &Job, answer: Answer, method: &'static str, budget: &Budget) -> Finding {
    match answer {
        Answer::Absent => proof(job, Outcome::holds(), method, budget),
        Answer::Found(witness) => judge_witness(job, &witness),
        Answer::Unknown(why) => Finding::unknown(why),
    }
}
