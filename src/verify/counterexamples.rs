//! Better counterexamples: one with the fewest contexts, one for each site, or any at all.

use std::collections::BTreeSet;
use std::sync::Arc;

use cverify_flatten::Question;
use cverify_model::{Budget, Trace};

use super::finding::{Finding, Obstacle};
use super::goal::Goal;
use super::job::Job;
use super::portfolio::{self, Effort, solve};
use super::shorten::with_fewer_switches;
use super::{Decision, Engine, InternalError, share, sites};
use crate::tuning::{EFFORT_FOR_A_RUN, WORK_FOR_MORE_RACES, WORK_PER_SITE};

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
    let Some(trace) = found.trace.as_ref().filter(|it| !it.is_reordered && !matches!(job.question, Question::Ctl(_)))
    else {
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
        let finding = match is_guided {
            true => portfolio::run(&Arc::new(elsewhere), Effort::Search, &searching)?,
            false => solve(elsewhere, &budget.with_work(WORK_PER_SITE))?,
        };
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

/// A counterexample for each other memory location that races, and why the list may be incomplete.
pub fn races_besides(job: &Job, first: &Trace, budget: &Budget) -> Result<(Vec<Trace>, Option<String>), InternalError> {
    let (mut traces, mut known) = (Vec::<Trace>::new(), BTreeSet::from_iter(first.raced));
    let searching =
        share(budget, 2).with_work(if job.options.all_sites { 4 * WORK_PER_SITE } else { WORK_FOR_MORE_RACES });
    let is_guided = job.options.is_driver && job.options.engine == Engine::Auto;
    let shown = |trace: &Trace| trace.finding.clone();
    while known.len() < MAX_SITES {
        let model = Arc::new(sites::without_races_on(&job.model, &known));
        let elsewhere = Arc::new(Job::new(&model, Question::Race, &job.options, &job.shared));
        let mut finding =
            portfolio::run(&elsewhere, if is_guided { Effort::Search } else { Effort::Quick(1) }, &searching)?;
        if !finding.is_final() && !is_guided && (job.options.all_sites || job.options.engine != Engine::Auto) {
            finding = portfolio::run(&elsewhere, Effort::Full, &searching)?;
        }
        let Some(trace) = finding.trace.take() else { return Ok((traces, finding.why_unknown().cloned())) };
        let trace = with_fewer_switches(&elsewhere, trace);
        if !trace.raced.is_some_and(|variable| known.insert(variable)) {
            return Ok((traces, None));
        }
        // The elements of an array may be variables of their own.
        if traces.iter().chain([first]).all(|earlier| shown(earlier) != shown(&trace)) {
            traces.push(trace);
        }
    }
    Ok((traces, Some(format!("only the first {MAX_SITES} are looked for"))))
}
