//! The work on one question, turn by turn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cverify_flatten::Question;
use cverify_model::{Budget, Ctl};

use super::InternalError;
use super::finding::Finding;
use super::job::Job;
use super::judge::negate;
use super::portfolio::{self, Effort};

pub struct Goal {
    pub job: Arc<Job>,
    /// As in [`Obligation`](super::obligation::Obligation).
    pub negation_of: Option<Ctl>,
    /// The verdict, or why there is none yet.
    pub finding: Finding,
    pub time: Duration,
    pub has_had_quick_pass: bool,
    is_hopeless: bool,
}

impl Goal {
    pub fn new(job: Job, negation_of: Option<Ctl>) -> Goal {
        let finding = Finding::unknown("no engine was run");
        Goal {
            job: Arc::new(job),
            negation_of,
            finding,
            time: Duration::ZERO,
            has_had_quick_pass: false,
            is_hopeless: false,
        }
    }

    pub fn holds(&self) -> bool {
        self.finding.holds()
    }

    pub fn is_violated(&self) -> bool {
        self.finding.is_violated()
    }

    /// Whether more time could decide it.
    pub fn is_open(&self) -> bool {
        !self.finding.is_decided() && !self.is_hopeless
    }

    pub fn advance(&mut self, effort: Effort, budget: &Budget) -> Result<(), InternalError> {
        let started = Instant::now();
        let mut finding = self.decide(effort, budget)?;
        self.time += started.elapsed();
        self.has_had_quick_pass |= matches!(effort, Effort::Quick(_) | Effort::Compare(_));
        if !finding.is_decided() {
            // A driver's faults are still looked for where some run gets to what is not modelled.
            let is_settled = finding.is_final() && !self.job.options.is_driver;
            self.is_hopeless =
                is_settled || portfolio::is_hopeless(&self.job) || (effort == Effort::Full && budget.check().is_ok());
            // A turn that the clock has cut short may know less than an earlier one.
            let knows_less = (budget.check().is_err() || effort == Effort::Search) && !finding.is_final();
            if finding.rounds.is_empty() {
                finding.rounds = std::mem::take(&mut self.finding.rounds);
            }
            if knows_less && self.finding.is_final() {
                finding = Finding { rounds: finding.rounds, ..self.finding.clone() };
            } else if knows_less && finding.statistics.is_empty() {
                finding.statistics = std::mem::take(&mut self.finding.statistics);
            }
        }
        self.finding = finding;
        Ok(())
    }

    fn decide(&mut self, effort: Effort, budget: &Budget) -> Result<Finding, InternalError> {
        let finding = portfolio::run(&self.job, effort, budget)?;
        let Some(formula) = &self.negation_of else { return Ok(finding) };
        if let Some(finding) = negate(&self.job, finding) {
            return Ok(finding);
        }
        (self.job, self.negation_of) = (Arc::new(self.job.asking(Question::Ctl(formula.clone()))), None);
        self.decide(effort, budget)
    }
}
