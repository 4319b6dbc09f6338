//! Time, work and cancellation for an engine, and a place to say how far it has got.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the time limit was reached")]
    Time,
    #[error("the memory limit was reached")]
    Memory,
    #[error("the run was interrupted")]
    Interrupted,
    #[error("the engine used up its share of work")]
    Work,
    #[error("the answer is no longer needed")]
    Cancelled,
}

/// Clones share one budget. A child stops when its parent does. The default has no limit.
#[derive(Clone, Debug, Default)]
pub struct Budget(Arc<Limits>);

#[derive(Debug, Default)]
struct Limits {
    parent: Option<Budget>,
    deadline: Option<Instant>,
    work: Option<u64>,
    spent: AtomicU64,
    stopped: OnceLock<Stop>,
    /// The latest report of each engine, and the very latest last.
    progress: Mutex<Vec<String>>,
}

impl Budget {
    /// A budget that can be stopped without stopping this one.
    pub fn child(&self) -> Budget {
        self.limited(None, None)
    }

    pub fn until(&self, deadline: Instant) -> Budget {
        self.limited(Some(deadline), None)
    }

    /// A child that stops after this much [`Budget::spend`]ing: a limit that, unlike a deadline, repeats exactly.
    pub fn with_work(&self, units: u64) -> Budget {
        self.limited(None, Some(units))
    }

    fn limited(&self, deadline: Option<Instant>, work: Option<u64>) -> Budget {
        Budget(Arc::new(Limits { parent: Some(self.clone()), deadline, work, ..Limits::default() }))
    }

    fn lineage(&self) -> impl Iterator<Item = &Limits> {
        std::iter::successors(Some(&*self.0), |limits| limits.parent.as_ref().map(|parent| &*parent.0))
    }

    pub fn stop(&self, why: Stop) {
        self.0.stopped.get_or_init(|| why);
    }

    /// Costs about a clock reading; engines call it, or [`Budget::spend`], every millisecond or so.
    pub fn check(&self) -> Result<(), Stop> {
        for limits in self.lineage() {
            if let Some(&why) = limits.stopped.get() {
                return Err(why);
            }
            if limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Stop::Time);
            }
        }
        if self.work_left() == Some(0) { Err(Stop::Work) } else { Ok(()) }
    }

    /// Counts work done, then checks. A unit is roughly a microsecond's work, but is counted, never timed.
    pub fn spend(&self, units: u64) -> Result<(), Stop> {
        for limits in self.lineage() {
            limits.spent.fetch_add(units, Ordering::Relaxed);
        }
        self.check()
    }

    pub fn spent(&self) -> u64 {
        self.0.spent.load(Ordering::Relaxed)
    }

    pub fn work_left(&self) -> Option<u64> {
        self.lineage()
            .filter_map(|limits| Some(limits.work?.saturating_sub(limits.spent.load(Ordering::Relaxed))))
            .min()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.lineage().filter_map(|limits| limits.deadline).min()
    }

    /// Says how far the work has got, as in `cegar: round 7, 19 predicates`, here and to every ancestor.
    pub fn report(&self, progress: &str) {
        for limits in self.lineage() {
            let mut reports = limits.progress.lock().unwrap_or_else(PoisonError::into_inner);
            reports
                .retain(|earlier| earlier.contains(": ") && earlier.split(": ").next() != progress.split(": ").next());
            reports.push(progress.into());
        }
    }

    /// The latest report of this budget or of a descendant.
    pub fn progress(&self) -> String {
        self.0.progress.lock().unwrap_or_else(PoisonError::into_inner).last().cloned().unwrap_or_default()
    }

    /// The latest report of each engine, by name.
    pub fn progress_by_engine(&self) -> BTreeMap<String, String> {
        let reports = self.0.progress.lock().unwrap_or_else(PoisonError::into_inner);
        reports.iter().filter_map(|it| it.split_once(": ")).map(|(engine, text)| (engine.into(), text.into())).collect()
    }
}
