//! Runs an engine on flat systems with growing bounds on recursion and threads, until one speaks for the whole model.
//!
//! Invariant: an answer that needs every run is given only for a system in which no cut can be reached. An answer
//! that runs show stands whatever was cut off.

use cverify_flatten::{self as flatten, Flat, Question};
use cverify_model::{Budget, Cut, Expr, Goal, Outcome, ProcedureId, ProcessId, Query, Run, Verdict};

use super::finding::{Finding, Obstacle};
use super::job::Job;

const LEVELS: u32 = 14;
/// The work of looking for a violation among the runs that are not cut off, at the first level.
const WORK_BEFORE_DEEPENING: u64 = 600_000;

/// An engine for flat systems.
pub type Checker = fn(&Job, &Flat, &Budget) -> Outcome;

/// What one level shows.
enum Level {
    Found(Finding),
    /// A run gets to this cut; with the reason to give if that is the end of it.
    CutOff(Cut, Finding),
}

pub fn deepen(job: &Job, check: Checker, budget: &Budget) -> Finding {
    for level in 0..LEVELS {
        let result =
            if job.is_safety() { safety(job, level, check, budget) } else { temporal(job, level, check, budget) };
        match result.unwrap_or_else(|error| Level::Found(Finding::unknown(error))) {
            Level::Found(finding) | Level::CutOff(Cut::Contexts | Cut::Unsupported(_), finding) => return finding,
            Level::CutOff(_, finding) if level + 1 == LEVELS => return finding,
            Level::CutOff(..) => {}
        }
    }
    unreachable!("the last level returns")
}

fn safety(job: &Job, level: u32, check: Checker, budget: &Budget) -> Result<Level, flatten::FlattenError> {
    let (cut, obstacle) = match cover(job, level, check, budget)? {
        Level::CutOff(cut, obstacle) => (cut, obstacle),
        found => return Ok(found),
    };
    // The way to a cut may be shorter than the way to a violation at every level.
    let flat = job.flat(&flatten::Options { cuts_are_errors: false, ..job.bounds(level) }, budget)?;
    let is_last = cut == Cut::Contexts;
    let limited = if is_last { budget.clone() } else { budget.with_work(WORK_BEFORE_DEEPENING << level) };
    let finding = job.judge(&flat, check(job, &flat, &limited));
    Ok(match finding.verdict {
        Verdict::Violated => Level::Found(finding),
        Verdict::Unknown(_) if is_last => Level::Found(finding),
        _ => Level::CutOff(cut, obstacle),
    })
}

/// Checks a safety question with the cuts as errors.
fn cover(job: &Job, level: u32, check: Checker, budget: &Budget) -> Result<Level, flatten::FlattenError> {
    let flat = job.flat(&job.bounds(level), budget)?;
    let outcome = check(job, &flat, budget);
    let cut = outcome.run.as_ref().filter(|_| outcome.verdict == Verdict::Violated).and_then(|run| cut_of(&flat, run));
    let finding = job.judge(&flat, outcome);
    let name = |procedure: ProcedureId| &job.model.procedures[procedure].name;
    let bounds = job.bounds(level);
    let obstacle = match &cut {
        _ if finding.is_decided() => return Ok(Level::Found(finding)),
        None => return Ok(Level::Found(finding)),
        Some(Cut::Depth(of)) => Finding::unknown(format!("{} recurses more than {} deep", name(*of), bounds.depth)),
        Some(Cut::Threads(of)) => Finding::unknown(format!("more than {} threads run {}", bounds.threads, name(*of))),
        Some(Cut::Contexts) => too_many_contexts(job),
        Some(Cut::Unsupported(_)) if finding.is_final() => finding,
        Some(Cut::Unsupported(what)) => Finding::unknown(what.clone()),
    };
    Ok(Level::CutOff(cut.expect("matched above"), obstacle))
}

fn temporal(job: &Job, level: u32, check: Checker, budget: &Budget) -> Result<Level, flatten::FlattenError> {
    let flat = job.flat(&job.bounds(level), budget)?;
    let finding = job.judge(&flat, check(job, &flat, budget));
    if !finding.is_decided() || flat.cuts().is_empty() || is_shown_by_runs(&flat.query, &finding.verdict) {
        return Ok(Level::Found(finding));
    }
    let only_cuts = job.asking(Question::Never(Expr::bool(false)));
    if let Some(doubt) = doubt_about_contexts(&only_cuts, &flat, check, budget) {
        return Ok(Level::Found(doubt));
    }
    Ok(match cover(&only_cuts, level, check, budget)? {
        Level::Found(covered) if covered.verdict == Verdict::Holds => Level::Found(finding),
        other => other,
    })
}

/// `None` if no run of this very system passes the bound on contexts. Another question's system cannot tell: it has
/// lost other steps to slicing and merging, and with them the switches between those steps.
fn doubt_about_contexts(safety_job: &Job, flat: &Flat, check: Checker, budget: &Budget) -> Option<Finding> {
    let system = flat.system.failing_at(|cut| *cut == Cut::Contexts)?;
    let mut flat = flat.clone();
    (flat.system, flat.query) = (system, Query::Safety(Goal::Error));
    match check(safety_job, &flat, budget).verdict {
        Verdict::Holds => None,
        Verdict::Violated => Some(too_many_contexts(safety_job)),
        Verdict::Unknown(why) => Some(Finding::unknown(why)),
    }
}

fn too_many_contexts(job: &Job) -> Finding {
    let most = job.options.contexts.unwrap_or_default();
    Finding::blocked(Obstacle::Contexts, format!("runs of more than {most} contexts could change the answer"))
}

/// Whether the verdict stands in every system that has these runs and more.
fn is_shown_by_runs(query: &Query, verdict: &Verdict) -> bool {
    match query {
        // The step into a cut is none of the model's.
        Query::Ctl(formula) if formula.uses_next() => false,
        Query::Ctl(formula) if *verdict == Verdict::Holds => formula.is_existential(),
        Query::Ctl(formula) => formula.is_universal(),
        Query::Ltl(_) | Query::Safety(_) => *verdict == Verdict::Violated,
    }
}

/// The cut at which the run leaves some process.
fn cut_of(flat: &Flat, run: &Run) -> Option<Cut> {
    let system = &flat.system;
    let entered = run.steps.iter().rev().map(|step| (step.process, system.edge(step.process, step.edge).to));
    let mut nodes = entered.chain(ProcessId::range(1).zip(system.initial_control()));
    nodes.find_map(|(process, node)| system.processes[process].nodes[node].cut.clone())
}
