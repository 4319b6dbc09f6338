//! Runs an engine on flat systems with growing bounds on recursion and threads, until one speaks for the whole model.

use cverify_flatten::{self as flatten, Flat, FlattenError, Question};
use cverify_model::{BoundReached, Budget, Expr, Goal, Outcome, ProcedureId, ProcessId, Query, Run};

use super::finding::{Finding, Obstacle};
use super::job::Job;
use super::judge::{Subject, is_shown_by_runs, judge};
use crate::tuning::{LEVELS, WORK_BEFORE_DEEPENING};

/// An engine for flat systems.
pub type Checker = fn(&Job, &Flat, &Budget) -> Outcome;

/// What one level shows.
enum Level {
    Found(Finding),
    /// A run gets to this cut; with the reason to give if that is the end of it.
    CutOff(BoundReached, Finding),
}

/// `method` is as the [`judge`] takes it.
pub fn deepen(job: &Job, check: Checker, method: &'static str, budget: &Budget) -> Finding {
    for level in 0..LEVELS {
        let attempt = Attempt { check, method, level, budget };
        let result = if job.is_safety() { attempt.safety(job) } else { attempt.temporal(job) };
        match result.unwrap_or_else(|error| Level::Found(Finding::unknown(error))) {
            Level::Found(finding) | Level::CutOff(BoundReached::Contexts | BoundReached::Unsupported(_), finding) => {
                return finding;
            }
            Level::CutOff(_, finding) if level + 1 == LEVELS => return finding,
            Level::CutOff(..) => {}
        }
    }
    unreachable!("the last level returns")
}

struct Attempt<'a> {
    check: Checker,
    method: &'static str,
    level: u32,
    budget: &'a Budget,
}

impl Attempt<'_> {
    fn safety(&self, job: &Job) -> Result<Level, FlattenError> {
        let (cut, obstacle) = match self.cover(job)? {
            Level::CutOff(cut, obstacle) => (cut, obstacle),
            found => return Ok(found),
        };
        // The way to a cut may be shorter than the way to a violation at every level.
        let flat = job.flat(&flatten::Options { cuts_are_errors: false, ..job.bounds(self.level) }, self.budget)?;
        let is_last = cut == BoundReached::Contexts;
        let limited =
            if is_last { self.budget.clone() } else { self.budget.with_work(WORK_BEFORE_DEEPENING << self.level) };
        let outcome = (self.check)(job, &flat, &limited);
        let is_clear = outcome.claim() == Ok(true);
        let finding = judge(job, Subject::CutOff(&flat), outcome, self.method, self.budget);
        Ok(if finding.is_decided() || (is_last && !is_clear) {
            Level::Found(finding)
        } else {
            Level::CutOff(cut, obstacle)
        })
    }

    /// Checks a safety question with the cuts as errors.
    fn cover(&self, job: &Job) -> Result<Level, FlattenError> {
        let bounds = job.bounds(self.level);
        let flat = job.flat(&bounds, self.budget)?;
        let outcome = (self.check)(job, &flat, self.budget);
        let cut = outcome.run().and_then(|run| cut_of(&flat, run));
        let finding = judge(job, Subject::Exact(&flat), outcome, self.method, self.budget);
        let Some(cut) = cut.filter(|_| !finding.is_decided()) else { return Ok(Level::Found(finding)) };
        let name = |procedure: ProcedureId| &job.model.procedures[procedure].name;
        let obstacle = match &cut {
            BoundReached::Depth(of) => {
                Finding::unknown(format!("{} recurses more than {} deep", name(*of), bounds.depth))
            }
            BoundReached::Threads(of) => {
                Finding::unknown(format!("more than {} threads run {}", bounds.threads, name(*of)))
            }
            BoundReached::Contexts => too_many_contexts(job),
            BoundReached::Unsupported(_) if finding.is_final() => finding,
            BoundReached::Unsupported(what) => Finding::unknown(what.clone()),
        };
        Ok(Level::CutOff(cut, obstacle))
    }

    fn temporal(&self, job: &Job) -> Result<Level, FlattenError> {
        let flat = job.flat(&job.bounds(self.level), self.budget)?;
        let outcome = (self.check)(job, &flat, self.budget);
        let mut subject = if flat.cuts().is_empty() { Subject::Exact(&flat) } else { Subject::CutOff(&flat) };
        if !flat.cuts().is_empty() && outcome.claim().is_ok_and(|holds| !is_shown_by_runs(&job.question, holds)) {
            let only_cuts = job.asking(Question::Never(Expr::bool(false)));
            if let Some(doubt) = self.doubt_about_contexts(&only_cuts, &flat) {
                return Ok(Level::Found(doubt));
            }
            match self.cover(&only_cuts)? {
                Level::Found(covered) if covered.holds() => subject = Subject::Exact(&flat),
                other => return Ok(other),
            }
        }
        Ok(Level::Found(judge(job, subject, outcome, self.method, self.budget)))
    }

    /// `None` if no run of this very system passes the bound on contexts. Another question's system cannot tell: it has
    /// lost other steps to slicing and merging, and with them the switches between those steps.
    fn doubt_about_contexts(&self, safety_job: &Job, flat: &Flat) -> Option<Finding> {
        let system = flat.system.failing_at(|cut| *cut == BoundReached::Contexts)?;
        let mut flat = flat.clone();
        (flat.system, flat.query) = (system, Query::Safety(Goal::Error));
        let outcome = (self.check)(safety_job, &flat, self.budget);
        if outcome.claim() == Ok(false) {
            return Some(too_many_contexts(safety_job));
        }
        Some(judge(safety_job, Subject::Exact(&flat), outcome, self.method, self.budget)).filter(|it| !it.holds())
    }
}

fn too_many_contexts(job: &Job) -> Finding {
    let most = job.options.contexts.unwrap_or_default();
    Finding::blocked(Obstacle::Contexts, format!("runs of more than {most} contexts could change the answer"))
}

/// The cut at which the run leaves some process.
fn cut_of(flat: &Flat, run: &Run) -> Option<BoundReached> {
    let system = &flat.system;
    let entered = run.steps.iter().rev().map(|step| (step.process, system.edge(step.process, step.edge).to));
    let mut nodes = entered.chain(ProcessId::range(1).zip(system.initial_control()));
    nodes.find_map(|(process, node)| system.processes[process].nodes[node].cut.clone())
}
