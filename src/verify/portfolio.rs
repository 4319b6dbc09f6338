//! Runs several strategies on one job, takes the first final finding and cancels the rest.
//!
//! Each runs on a thread of its own. Where there are fewer workers than strategies, they take turns with growing
//! amounts of counted work: one worker repeats exactly.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use cverify_frontend::affordable_stack;
use cverify_model::expr::in_same_scope;
use cverify_model::{Budget, Stop};

use super::finding::Finding;
use super::job::Job;
use super::judge::Ruling;
use super::plan::{Entry, Share, comparison, plan};
use super::strategies::{ABSINT, GUIDED, INSPECTION};
use super::{InternalError, STACK_BYTES};
use crate::tuning::{BRIEF_WORK, FIRST_TURN_WORK, GRACE, TURN_WORK_GROWTH};

const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The strategies that decide small programs at once, one after the other, with so many times their quick work.
    Quick(u64),
    /// Every strategy that suits the job, to its end or with this much work. They must agree.
    Compare(u64),
    /// The strategies whose work serves all the questions about a model.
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

/// The quick pass, and if need be every strategy.
pub fn solve(job: Job, budget: &Budget) -> Result<Finding, InternalError> {
    let job = Arc::new(job);
    let quick = run(&job, Effort::Quick(1), budget)?;
    if quick.is_final() { Ok(quick) } else { run(&job, Effort::Full, budget) }
}

fn given_up_in(job: &Job) -> MutexGuard<'_, Vec<Finding>> {
    job.given_up.lock().unwrap_or_else(PoisonError::into_inner)
}

fn has_given_up(job: &Job, entry: &Entry) -> bool {
    given_up_in(job).iter().any(|finding| finding.engine == entry.strategy.name)
}

/// Whether every strategy has given up in a quick pass. A net has no other, and perhaps no strategy.
pub fn is_hopeless(job: &Job) -> bool {
    (job.shared.net.is_some() || !given_up_in(job).is_empty()) && plan(job).iter().all(|entry| has_given_up(job, entry))
}

pub fn run(job: &Arc<Job>, effort: Effort, budget: &Budget) -> Result<Finding, InternalError> {
    let (race, mut threads) = (budget.child(), Vec::new());
    let finding = take_turns(job, effort, &race, &mut threads);
    race.stop(Stop::Cancelled);
    threads.into_iter().filter(|_| !job.options.abandons_threads).for_each(|thread| _ = thread.join());
    finding
}

fn take_turns(
    job: &Arc<Job>,
    effort: Effort,
    race: &Budget,
    threads: &mut Vec<JoinHandle<()>>,
) -> Result<Finding, InternalError> {
    let (is_quick, compares) = (matches!(effort, Effort::Quick(_)), matches!(effort, Effort::Compare(_)));
    let all = if compares { comparison(job) } else { plan(job) };
    let workers = if is_quick { 1 } else { job.options.jobs.unwrap_or(usize::MAX).max(1) };
    let turn = |&entry: &Entry| match effort {
        Effort::Quick(_) if has_given_up(job, &entry) => None,
        Effort::Quick(times) => Some(Turn { entry, work: Some(entry.quick_work?.saturating_mul(times)) }),
        Effort::Compare(work) => Some(Turn { entry, work: Some(work) }),
        Effort::Search => [GUIDED.name, ABSINT.name, INSPECTION.name]
            .contains(&entry.strategy.name)
            .then_some(Turn { entry, work: None }),
        Effort::Full => Some(Turn { entry, work: (workers < all.len()).then_some(FIRST_TURN_WORK) }),
    };
    let mut turns: VecDeque<Turn> = all.iter().filter_map(turn).collect();
    let mut is_searching = job.options.is_driver && all.iter().any(|entry| entry.strategy.name == GUIDED.name);
    let ((sender, reports), mut running, mut ended) = (channel(), 0, Vec::new());
    while race.check().is_ok() && (running > 0 || !turns.is_empty()) {
        while let Some(turn) = turns.front().copied().filter(|_| running < workers) {
            turns.pop_front();
            let is_alone = effort == Effort::Full && turns.is_empty() && running == 0;
            threads.push(start(job, Turn { work: turn.work.filter(|_| !is_alone), ..turn }, race, sender.clone())?);
            running += 1;
        }
        let Ok(Report { turn, finding, stop }) = reports.recv_timeout(POLL) else { continue };
        running -= 1;
        is_searching &= finding.engine != GUIDED.name || (effort == Effort::Full && stop.is_some());
        // What is not modelled rules out a proof, and no violation.
        if !compares && (finding.is_decided() || (finding.is_final() && !is_searching)) {
            return agreed(finding, reports.try_iter().map(|report| report.finding).chain(ended));
        }
        given_up_in(job).extend((is_quick && stop.is_none()).then(|| finding.clone()));
        match turn.work.filter(|_| effort == Effort::Full && stop == Some(Stop::Work)) {
            Some(work) => turns.push_back(Turn { work: Some(work.saturating_mul(TURN_WORK_GROWTH)), ..turn }),
            None => ended.push(finding),
        }
    }
    ended.extend(last_words(&reports, running).map(|report| report.finding));
    // The order of the plan makes the choice among several repeatable.
    ended.sort_by_key(|it| (!it.is_decided(), all.iter().position(|entry| entry.strategy.name == it.engine)));
    let agreeing = ended.iter().filter(|it| compares && it.is_decided()).map(|it| it.engine).collect();
    match ended.iter().position(Finding::is_final) {
        Some(first) => agreed(Finding { agreeing, ..ended.remove(first) }, ended),
        None => {
            let earlier = if is_quick { given_up_in(job).clone() } else { Vec::new() };
            Ok(Finding { progress: race.progress_by_engine(), ..given_up(ended, earlier, race.check().err()) })
        }
    }
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, InternalError> {
    let thread = std::thread::Builder::new().name(name.into()).stack_size(affordable_stack(STACK_BYTES));
    thread.spawn(in_same_scope(work)).map_err(|error| InternalError(format!("cannot start the {name} engine: {error}")))
}

fn start(job: &Arc<Job>, turn: Turn, race: &Budget, sender: Sender<Report>) -> Result<JoinHandle<()>, InternalError> {
    let (job, name) = (job.clone(), turn.entry.strategy.name);
    let work = turn.work.or((turn.entry.share == Share::Brief).then_some(BRIEF_WORK));
    let budget = work.map_or_else(|| race.child(), |work| race.with_work(work));
    spawn(name, move || {
        if cfg!(target_os = "linux") && turn.work.is_none() {
            // SAFETY: the call has no preconditions. On Linux it changes the calling thread alone.
            unsafe { libc::nice(turn.entry.share as i32) };
        }
        let (_span, started) = (tracing::info_span!("strategy", name).entered(), Instant::now());
        let finding = catch_unwind(AssertUnwindSafe(|| (turn.entry.strategy.run)(&job, &budget)));
        let finding = finding.unwrap_or_else(|_| Finding::faulty(format!("the {name} engine panicked")));
        let (verdict, seconds) = (&*finding.ruling, started.elapsed().as_secs_f64());
        tracing::info!(question = job.question.name(), ?verdict, work = budget.spent(), seconds);
        // Nobody listens once another has won.
        _ = sender.send(Report { turn, finding: Finding { engine: name, ..finding }, stop: budget.check().err() });
    })
}

fn last_words(reports: &Receiver<Report>, running: usize) -> impl Iterator<Item = Report> {
    (0..running).map_while(|_| reports.recv_timeout(GRACE).ok())
}

/// The winner's finding, unless another engine has found the opposite.
pub fn agreed(mut winner: Finding, others: impl IntoIterator<Item = Finding>) -> Result<Finding, InternalError> {
    for other in others {
        if other.is_decided() && winner.is_decided() && *other.ruling != *winner.ruling {
            let say = |it: &Finding| format!("{} says {}", it.engine, if it.holds() { "holds" } else { "violated" });
            return Err(InternalError(format!("the engines disagree: {}, {}", say(&winner), say(&other))));
        }
        winner.warnings.extend(other.warnings);
    }
    Ok(winner)
}

/// One unknown finding that says why the run stopped, or else why each strategy gave up. Those that have done so
/// `for_good`, now or in an earlier pass, say why in any case.
fn given_up(mut findings: Vec<Finding>, for_good: Vec<Finding>, stop: Option<Stop>) -> Finding {
    findings.retain(|finding| for_good.iter().all(|known| known.engine != finding.engine));
    let mut findings = Vec::from_iter(
        findings.into_iter().map(|it| (it, stop.is_none())).chain(for_good.into_iter().map(|it| (it, true))),
    );
    findings.sort_by_key(|(finding, _)| finding.engine);
    let stopped = stop.map(|why| why.to_string());
    let (is_alone, mut reasons, mut result) = (findings.len() == 1, Vec::from_iter(stopped), Finding::unknown(""));
    for (finding, says_why) in findings {
        if let Some(why) = finding.why_unknown().filter(|why| says_why && !reasons.iter().any(|it| it.ends_with(*why)))
        {
            reasons.push(if is_alone { why.clone() } else { format!("{}: {why}", finding.engine) });
        }
        result.engine = if is_alone { finding.engine } else { result.engine };
        result.rounds = if finding.rounds.is_empty() { result.rounds } else { finding.rounds };
        result.warnings.extend(finding.warnings);
        result.statistics = if finding.engine == GUIDED.name { finding.statistics } else { result.statistics };
    }
    reasons.extend(reasons.is_empty().then(|| "no engine that was asked for takes this kind of property".into()));
    Finding { ruling: Ruling::unknown(reasons.join("; ")), ..result }
}
