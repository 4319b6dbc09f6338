//! The abstract interpreter as an engine. One analysis serves all the questions about a model.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::JoinHandle;
use std::time::Duration;

use cverify_absint::{GaveUp, PRECISIONS, Sites, analyse};
use cverify_flatten::Question;
use cverify_model::{Budget, DeadEnds, Model, Stop};

use super::finding::Finding;
use super::job::Job;
use super::judge::judge_sites;
use super::sites::{self, Survey};
use super::{InternalError, MemoryModel, portfolio};
use crate::tuning::{FINER_ANALYSIS_FACTOR, FINER_ANALYSIS_WORK};

const POLL: Duration = Duration::from_millis(1);

#[derive(Default)]
struct Progress {
    /// One for each precision that has come to an end, the coarsest first.
    results: Vec<Result<Arc<Sites>, GaveUp>>,
    /// What the last took.
    work: u64,
}

pub struct Analysis {
    /// That of a job may lack some of its faults or races.
    model: Arc<Model>,
    progress: Mutex<Progress>,
    /// Held by the thread that analyses.
    turn: Mutex<()>,
}

/// An analysis on a thread of its own, until this is dropped.
pub struct Background(Budget, Option<JoinHandle<()>>);

impl Background {
    pub fn start(mut jobs: Vec<Arc<Job>>, budget: &Budget) -> Result<Background, InternalError> {
        jobs.retain(|job| suits(job));
        let own = budget.child();
        let budget = own.clone();
        let work = move || {
            let jobs: Vec<&Job> = jobs.iter().map(|job| &**job).collect();
            _ = jobs.first().map(|first| first.shared.analysis.advance(&jobs, &budget));
        };
        Ok(Background(own, Some(portfolio::spawn("absint", work)?)))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.stop(Stop::Cancelled);
        _ = self.1.take().map(JoinHandle::join);
    }
}

pub fn suits(job: &Job) -> bool {
    let is_about_places = matches!(job.question, Question::Never(bad) if sites::marks_in(bad).is_some());
    (job.is_built_in() || is_about_places) && job.model.dead_ends == DeadEnds::Stutter
}

pub fn run(job: &Job, budget: &Budget) -> Finding {
    let analysis = &job.shared.analysis;
    // A coarse result that has closed the job is not lost to a finer one that is still being worked out.
    if let (Err(stop), None) = (analysis.advance(&[job], budget), analysis.closes(job)) {
        return stop.into();
    }
    let best = analysis.best(job);
    match (best, analysis.progress().results.first()) {
        (Some((found, _)), _) => judge_sites(job, &found),
        (None, Some(Err(why))) => Finding::unknown(why),
        (None, _) => Finding::unknown("the question is not about sites"),
    }
}

impl Analysis {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn of(model: &Arc<Model>) -> Analysis {
        Analysis { model: model.clone(), progress: Mutex::default(), turn: Mutex::default() }
    }

    fn found(&self) -> Vec<Arc<Sites>> {
        self.progress().results.iter().flatten().cloned().collect()
    }

    /// The result that leaves the fewest of the job's sites open.
    pub fn best(&self, job: &Job) -> Option<(Arc<Sites>, Survey)> {
        let surveyed = |found: Arc<Sites>| Some((found.clone(), sites::survey(job, &found)?));
        self.found()
            .into_iter()
            .filter_map(surveyed)
            .min_by_key(|(found, survey)| (sites::open(survey).count(), !found.is_robust))
    }

    /// Whether the coarsest analysis has come to an end, with a result or without.
    pub fn has_tried(&self) -> bool {
        !self.progress().results.is_empty()
    }

    pub fn finest(&self) -> Option<Arc<Sites>> {
        self.found().pop()
    }

    fn closes(&self, job: &Job) -> Option<Arc<Sites>> {
        self.best(job).filter(|(_, survey)| sites::open(survey).next().is_none()).map(|(found, _)| found)
    }

    /// Whether it has shown that the job holds in every order that a weak memory model allows.
    pub fn is_robust_proof(&self, job: &Job) -> bool {
        self.closes(job)
            .is_some_and(|found| found.is_robust && (job.question != Question::Race || found.orders_accesses))
    }

    /// Tries finer precisions until no site of the jobs is open. While another thread does so, it waits for that.
    pub fn advance(&self, jobs: &[&Job], budget: &Budget) -> Result<(), Stop> {
        let _turn = loop {
            match self.turn.try_lock() {
                Ok(turn) => break turn,
                Err(TryLockError::Poisoned(turn)) => break turn.into_inner(),
                Err(TryLockError::WouldBlock) => {
                    budget.spend(POLL.as_micros() as u64).map(|()| std::thread::sleep(POLL))?
                }
            }
        };
        loop {
            let (level, last_work, has_run_out) = {
                let it = self.progress();
                (it.results.len(), it.work, matches!(it.results.last(), Some(Err(GaveUp::Stopped(_)))))
            };
            let Some(&precision) = PRECISIONS.get(level).filter(|_| !has_run_out) else { break };
            // Variants seldom rule out a race or a deadlock.
            let gains = |job: &&&Job| precision.variants == 1 || matches!(job.question, Question::Faults(_));
            let Some(job) = jobs.iter().filter(gains).find(|job| self.closes(job).is_none()) else { break };
            let most = if level == 0 { u64::MAX } else { FINER_ANALYSIS_WORK + FINER_ANALYSIS_FACTOR * last_work };
            let own = budget.with_work(most);
            let result = analyse(&self.model, job.options.memory_model == MemoryModel::Sequential, precision, &own);
            if let Err(GaveUp::Stopped(_)) = result {
                budget.check()?;
            }
            tracing::info!(
                level,
                work = own.spent(),
                gave_up = result.as_ref().err().map(ToString::to_string),
                "abstract interpretation"
            );
            let mut progress = self.progress();
            progress.work = own.spent();
            progress.results.push(result.map(Arc::new));
        }
        Ok(())
    }
}
