//! Runs several engines on one job, takes the first final finding and cancels the rest.
//!
//! Engines run on threads that nobody waits for, so that a deadline is kept whatever one of them is doing. Where there
//! are fewer workers than engines, they take turns with growing amounts of counted work: one worker repeats exactly.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use cverify_frontend::affordable_stack;
use cverify_model::{Budget, Stop, Verdict};

use super::InternalError;
use super::STACK_BYTES;
use super::engines::GUIDED;
use super::finding::Finding;
use super::job::Job;
use super::plan::{BRIEF_WORK, Entry, Share, plan};

const FIRST_TURN: u64 = 150_000;
const TURN_GROWTH: u64 = 3;
const POLL: Duration = Duration::from_millis(10);
/// How long engines that were stopped get to hand in what they have, such as their rounds.
const GRACE: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The engines that decide small programs at once, one after the other, with little work each.
    Opening,
    /// The guided search alone, where it is one of the engines.
    Search,
    Full,
}

#[derive(Clone, Copy)]
struct Turn {
    entry: Entry,
    work: Option<u64>,
}

struct Report {
    turn: Turn,
    finding: Finding,
    /// Why the turn ended early, if it did.
    stop: Option<Stop>,
}

/// The opening, and if need be every engine.
pub fn solve(job: Job, budget: &Budget) -> Result<Finding, InternalError> {
    let job = Arc::new(job);
    let opening = run(&job, Effort::Opening, budget)?;
    if opening.is_final() { Ok(opening) } else { run(&job, Effort::Full, budget) }
}

pub fn run(job: &Arc<Job>, effort: Effort, budget: &Budget) -> Result<Finding, InternalError> {
    let all = plan(job);
    let workers = if effort == Effort::Opening { 1 } else { job.options.jobs.unwrap_or(usize::MAX).max(1) };
    let shares_workers = workers < all.len();
    let mut turns: VecDeque<Turn> = match effort {
        Effort::Opening => all.iter().filter_map(|&entry| Some(Turn { entry, work: Some(entry.opening?) })).collect(),
        Effort::Search => {
            all.iter().filter(|it| it.strategy.name == GUIDED.name).map(|&entry| Turn { entry, work: None }).collect()
        }
        Effort::Full => all.iter().map(|&entry| Turn { entry, work: shares_workers.then_some(FIRST_TURN) }).collect(),
    };
    let (race, (sender, reports)) = (budget.child(), channel());
    let mut is_searching = all.iter().any(|entry| entry.strategy.name == GUIDED.name);
    let (mut running, mut failures) = (0, Vec::new());
    while budget.check().is_ok() && (running > 0 || !turns.is_empty()) {
        while let Some(turn) = turns.front().copied().filter(|_| running < workers) {
            turns.pop_front();
            let is_alone = effort == Effort::Full && turns.is_empty() && running == 0;
            start(job, Turn { work: turn.work.filter(|_| !is_alone), ..turn }, &race, sender.clone())?;
            running += 1;
        }
        let Ok(report) = reports.recv_timeout(POLL) else { continue };
        running -= 1;
        let name = report.turn.entry.strategy.name;
        is_searching &= name != GUIDED.name || (effort == Effort::Full && report.stop.is_some());
        // What is not modelled rules out a proof, and no violation.
        if report.finding.is_decided() || (report.finding.is_final() && !is_searching) {
            race.stop(Stop::Cancelled);
            return agreed(report.finding, reports.try_iter().chain(failures));
        }
        match report.turn.work.filter(|_| effort == Effort::Full && report.stop == Some(Stop::Work)) {
            Some(work) => turns.push_back(Turn { work: Some(work.saturating_mul(TURN_GROWTH)), ..report.turn }),
            None => failures.push(report),
        }
    }
    failures.extend(last_words(&reports, running));
    failures.sort_by_key(|report| !report.finding.is_decided());
    match failures.iter().position(|report| report.finding.is_final()) {
        Some(late) => agreed(failures.swap_remove(late).finding, failures),
        None => Ok(given_up(failures, budget.check().err(), &race.progress())),
    }
}

fn start(job: &Arc<Job>, turn: Turn, race: &Budget, sender: Sender<Report>) -> Result<(), InternalError> {
    let (job, name) = (job.clone(), turn.entry.strategy.name);
    let work = turn.work.or((turn.entry.share == Share::Brief).then_some(BRIEF_WORK));
    let budget = work.map_or_else(|| race.child(), |work| race.with_work(work));
    let work = move || {
        if cfg!(target_os = "linux") && turn.work.is_none() {
            // SAFETY: the call has no preconditions. On Linux it changes the calling thread alone.
            unsafe { libc::nice(turn.entry.share as i32) };
        }
        let finding = catch_unwind(AssertUnwindSafe(|| (turn.entry.strategy.run)(&job, &budget)));
        let finding = finding.unwrap_or_else(|_| Finding::faulty(format!("the {name} engine panicked")));
        // Nobody listens once another engine has won.
        _ = sender.send(Report { turn, finding: Finding { engine: name, ..finding }, stop: budget.check().err() });
    };
    let started = std::thread::Builder::new().name(name.into()).stack_size(affordable_stack(STACK_BYTES)).spawn(work);
    started.map(drop).map_err(|error| InternalError(format!("cannot start the {name} engine: {error}")))
}

fn last_words(reports: &Receiver<Report>, running: usize) -> impl Iterator<Item = Report> {
    (0..running).map_while(|_| reports.recv_timeout(GRACE).ok())
}

/// The winner's finding, unless another engine has found the opposite.
fn agreed(mut winner: Finding, others: impl IntoIterator<Item = Report>) -> Result<Finding, InternalError> {
    for other in others.into_iter().map(|report| report.finding) {
        if other.is_decided() && winner.is_decided() && other.verdict != winner.verdict {
            let say = |finding: &Finding| {
                format!(
                    "{} says {}",
                    finding.engine,
                    if finding.verdict == Verdict::Holds { "holds" } else { "violated" }
                )
            };
            return Err(InternalError(format!("the engines disagree: {}, {}", say(&winner), say(&other))));
        }
        winner.warnings.extend(other.warnings);
    }
    Ok(winner)
}

/// One unknown finding that says why the run stopped, or else why each engine gave up.
fn given_up(mut reports: Vec<Report>, stop: Option<Stop>, progress: &str) -> Finding {
    reports.sort_by_key(|report| report.finding.engine);
    let mut reasons: Vec<String> = Vec::new();
    reasons.extend(stop.map(|why| if progress.is_empty() { why.to_string() } else { format!("{why} ({progress})") }));
    let is_alone = reports.len() == 1;
    let mut result = Finding::unknown("");
    for Report { finding, .. } in reports {
        if let (Verdict::Unknown(why), None) = (&finding.verdict, stop)
            && !reasons.iter().any(|known| known.ends_with(why))
        {
            reasons.push(if is_alone { why.clone() } else { format!("{}: {why}", finding.engine) });
        }
        result.engine = if is_alone { finding.engine } else { result.engine };
        result.rounds = if finding.rounds.is_empty() { result.rounds } else { finding.rounds };
        result.warnings.extend(finding.warnings);
        result.statistics = if finding.engine == GUIDED.name { finding.statistics } else { result.statistics };
    }
    let reason = if reasons.is_empty() {
        "no engine that was asked for takes this kind of property".into()
    } else {
        reasons.join("; ")
    };
    Finding { verdict: Verdict::Unknown(reason), ..result }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::engines::BOUNDED;

    #[test]
    fn engines_that_disagree_are_an_internal_error_with_both_answers() {
        let finding = |engine, verdict| Finding { engine, ..Finding::new(verdict) };
        let turn = Turn { entry: Entry { strategy: BOUNDED, opening: None, share: Share::Large }, work: None };
        let other = Report { turn, finding: finding("bmc", Verdict::Violated), stop: None };
        let error = agreed(finding("cegar", Verdict::Holds), [other]).unwrap_err();
        assert_eq!(error.to_string(), "the engines disagree: cegar says holds, bmc says violated");
    }
}
