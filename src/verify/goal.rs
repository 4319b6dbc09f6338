//! The work on one question, turn by turn.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cverify_flatten::Question;
use cverify_model::{Budget, Ctl};

use super::finding::Finding;
use super::job::Job;
use super::judge::{judge_by_site, negate};
use super::portfolio::{self, Effort};
use super::sites::{self, Site};
use super::{Engine, InternalError, share};
use crate::tuning::MOST_SITES_APART;

pub struct Goal {
    pub job: Arc<Job>,
    /// As in [`Obligation`](super::obligation::Obligation).
    pub negation_of: Option<Ctl>,
    /// The verdict, or why there is none yet.
    pub finding: Finding,
    pub time: Duration,
    pub has_had_quick_pass: bool,
    /// For sites that the abstract interpreter has left open.
    pub proofs: BTreeMap<Site, Finding>,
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
            proofs: BTreeMap::new(),
            is_hopeless: false,
        }
    }

    pub fn holds(&self) -> bool {
        self.finding.holds()
    }

    pub fn is_violated(&self) -> bool {
        self.finding.is_violated()
    }

    pub fn is_of_graphs(&self) -> bool {
        self.job.options.engine == Engine::Graphs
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
            self.finding.progress.append(&mut finding.progress);
            finding.progress = self.finding.progress.clone();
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

    /// Where few of many sites are open, gives each a turn on its own slice.
    pub fn advance_by_site(&mut self, budget: &Budget) -> Result<(), InternalError> {
        let (job, started) = (&self.job, Instant::now());
        let (&Question::Faults(check), Some((_, survey))) = (&job.question, job.shared.analysis.best(job)) else {
            return Ok(());
        };
        let open: Vec<Site> = sites::open(&survey).collect();
        if self.is_of_graphs() || !(2..=MOST_SITES_APART.min(survey.len() / 4)).contains(&open.len()) {
            return Ok(());
        }
        for (done, &site) in open.iter().enumerate() {
            let mut alone = Job::new(
                &Arc::new(sites::only_at(&job.model, check, site)),
                job.question.clone(),
                &job.options,
                &job.shared,
            );
            alone.is_searched = true;
            let finding = portfolio::solve(alone, &share(budget, (open.len() - done) as u32))?;
            if finding.is_violated() {
                self.finding = finding;
                break;
            }
            self.proofs.extend(finding.holds().then_some((site, finding)));
        }
        self.finding = judge_by_site(&survey, &self.proofs).unwrap_or_else(|| self.finding.clone());
        self.time += started.elapsed();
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
