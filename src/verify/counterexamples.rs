//! Better counterexamples: one with the fewest contexts, one for each site, or any at all.

use std::collections::BTreeSet;

use cverify_flatten::Question;
use cverify_model::{Budget, Trace};

use super::finding::{Finding, Obstacle};
use super::goal::Goal;
use super::job::Job;
use super::portfolio::{Effort, solve};
use super::shorten::with_fewer_switches;
use super::{Decision, Engine, InternalError, share};
use crate::tuning::{EFFORT_FOR_A_RUN, WORK_PER_SITE};

/// The most failing sites of one check that are looked for.
const MAX_SITES: usize = 32;

/// Adds a run to a decision that lacks one.
pub fn look_for_run(goal: &Goal, decision: &mut Decision, budget: &Budget) -> Result<(), InternalError> {
    let mut job = goal.job.asking(goal.job.question.clone());
    job.needs_run = true;
    let mut again = Goal::new(job, goal.negation_of.clone());
    again.advance(Effort::Quick(EFFORT_FOR_A_RUN), budget)?;
    if again.finding.is_decided() {
        let found = super::portfolio::agreed(again.finding, [goal.finding.clone()])?;
        *decision = Decision { time: decision.time, ..Decision::new(&decision.property, found) };
    }
    Ok(())
}

pub fn with_fewest_contexts(job: &Job, mut found: Finding, budget: &Budget) -> Result<Finding, InternalError> {
    let Some(trace) = found.trace.as_ref().filter(|_| !matches!(job.question, Question::Ctl(_))) else {
        return Ok(found);
    };
    for contexts in 1..trace.steps.chunk_by(|one, next| one.thread == next.thread).count() {
        let mut bounded = job.asking(job.question.clone());
        bounded.options.contexts = Some(contexts);
        let finding = solve(bounded, budget)?;
        if finding.is_violated() {
            return Ok(Finding { warnings: found.warnings, ..finding });
        }
        if finding.obstacle != Some(Obstacle::Contexts) {
            found.warnings.push(format!("a counterexample of {contexts} contexts could not be ruled out"));
        }
    }
    Ok(found)
}

/// A counterexample for each other place at which the check fails, and why the list may be incomplete.
pub fn sites_besides(job: &Job, first: &Trace, budget: &Budget) -> Result<(Vec<Trace>, Option<String>), InternalError> {
    let mut traces: Vec<Trace> = Vec::new();
    let Some(site) = first.fault_site else { return Ok((traces, None)) };
    let mut known = BTreeSet::from([site]);
    let shown = |trace: &Trace| (trace.steps.last().map(|step| step.span), trace.finding.clone());
    // The rest of the time is for shortening the runs, and for the check's other questions.
    let searching = share(budget, 2);
    loop {
        let mut elsewhere = job.asking(job.question.clone());
        elsewhere.ignored_sites = known.clone();
        // The other engines would not get through a driver with so little work.
        let is_guided = job.options.is_driver && job.options.engine == Engine::Auto;
        elsewhere.options.engine = if is_guided { Engine::Guided } else { job.options.engine };
        let finding = solve(elsewhere, &if is_guided { searching.clone() } else { budget.with_work(WORK_PER_SITE) })?;
        let Some(trace) = finding.trace.clone() else { return Ok((traces, finding.why_unknown().cloned())) };
        let trace = if is_guided { with_fewer_switches(job, trace) } else { trace };
        if known.len() == MAX_SITES {
            return Ok((traces, Some(format!("only the first {MAX_SITES} are looked for"))));
        }
        if !trace.fault_site.is_some_and(|site| known.insert(site)) {
            return Ok((traces, None));
        }
        if traces.iter().chain([first]).all(|earlier| shown(earlier) != shown(&trace)) {
            traces.push(trace);
        }
    }
}
