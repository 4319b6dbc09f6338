//! The work on one property: its obligations one after the other, then better evidence where the user asked for it.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cverify_model::flatten::Question;
use cverify_model::{Budget, Ctl, Model, Property, Trace, Verdict};

use super::finding::{Finding, Obstacle};
use super::guided::{SharedSearch, is_built_in};
use super::job::Job;
use super::obligation::obligations;
use super::portfolio::{self, Effort, solve};
use super::shorten::with_fewer_switches;
use super::{Decision, Engine, InternalError, Options, share};

/// The most failing sites of one check that are looked for.
const MAX_SITES: usize = 32;
/// The work of each engine on the search for one more site.
const WORK_PER_SITE: u64 = 3_000_000;

struct Pending {
    job: Arc<Job>,
    negation_of: Option<Ctl>,
    /// Why it is not decided yet.
    doubt: Finding,
    is_hopeless: bool,
}

pub struct Attempt<'a> {
    property: &'a Property,
    pending: VecDeque<Pending>,
    proofs: Vec<Finding>,
    violation: Option<(Arc<Job>, Finding)>,
    time: Duration,
}

impl<'a> Attempt<'a> {
    pub fn new(model: &Arc<Model>, property: &'a Property, options: &Options, search: &SharedSearch) -> Attempt<'a> {
        let pending =
            obligations(model, &property.specification, options.engine).into_iter().map(|obligation| Pending {
                job: Arc::new(Job::new(model, obligation.question, options, search)),
                negation_of: obligation.negation_of,
                doubt: Finding::unknown("no engine was run"),
                is_hopeless: false,
            });
        Attempt { property, pending: pending.collect(), proofs: Vec::new(), violation: None, time: Duration::ZERO }
    }

    /// Whether more time could decide it.
    pub fn is_open(&self) -> bool {
        self.violation.is_none() && self.pending.iter().any(|pending| !pending.is_hopeless)
    }

    pub fn advance(&mut self, effort: Effort, budget: &Budget) -> Result<(), InternalError> {
        let started = Instant::now();
        for waiting in (1..=self.pending.len() as u32).rev() {
            let mut pending = self.pending.pop_front().expect("each is taken once");
            if pending.is_hopeless || self.violation.is_some() {
                self.pending.push_back(pending);
                continue;
            }
            let budget = if effort == Effort::Full { share(budget, waiting) } else { budget.clone() };
            let finding = pending.decide(effort, &budget)?;
            match finding.verdict {
                Verdict::Holds => self.proofs.push(finding),
                Verdict::Violated => self.violation = Some((pending.job, finding)),
                Verdict::Unknown(_) => {
                    // A driver's faults are still looked for where some run gets to what is not modelled.
                    let is_settled = finding.is_final() && !pending.job.options.is_driver;
                    pending.is_hopeless = is_settled || (effort == Effort::Full && budget.check().is_ok());
                    let rounds =
                        if finding.rounds.is_empty() { pending.doubt.rounds.clone() } else { finding.rounds.clone() };
                    // A turn that the clock has cut short may know less than an earlier one.
                    let knows_less = (budget.check().is_err() || effort == Effort::Search) && !finding.is_final();
                    let is_kept = knows_less && (pending.doubt.is_final() || finding.statistics.is_empty());
                    let statistics =
                        if is_kept { pending.doubt.statistics.clone() } else { finding.statistics.clone() };
                    let doubt = if is_kept && pending.doubt.is_final() { pending.doubt } else { finding };
                    self.pending.push_back(Pending { doubt: Finding { rounds, statistics, ..doubt }, ..pending });
                }
            }
        }
        self.time += started.elapsed();
        Ok(())
    }

    /// The verdict, once there is one, with the evidence as it was first found.
    pub fn preview(&self) -> Option<Decision> {
        let proof = self.proofs.last().filter(|_| self.pending.is_empty());
        let finding = self.violation.as_ref().map(|(_, finding)| finding).or(proof)?;
        Some(Decision {
            engine: finding.engine,
            reason: finding.trace.as_ref().and_then(|trace| trace.finding.clone()),
            trace: finding.trace.clone(),
            time: self.time,
            ..Decision::new(self.property.name.clone(), finding.verdict.clone())
        })
    }

    pub fn conclude(mut self, budget: &Budget) -> Result<Decision, InternalError> {
        let started = Instant::now();
        let mut other_sites = Vec::new();
        let mut finding = if let Some((job, mut finding)) = self.violation {
            if job.is_safety() {
                finding.trace = finding.trace.map(|trace| with_fewer_switches(&job, trace));
            }
            let mut finding =
                if job.options.fewest_contexts { with_fewest_contexts(&job, finding, budget)? } else { finding };
            if let (Some(first), true) = (&finding.trace, job.options.all_sites) {
                let doubt;
                (other_sites, doubt) = sites_besides(&job, first, budget)?;
                // A driver's leaks and its other faults of memory are asked about apart.
                for other in self.pending.iter().filter(|it| it.job.options.is_driver && is_built_in(&it.job.question))
                {
                    let found = portfolio::run(&other.job, Effort::Search, &share(budget, 2))?;
                    other_sites.extend(found.trace.map(|trace| with_fewer_switches(&other.job, trace)));
                }
                finding.warnings.extend(doubt.map(|why| format!("more sites may fail: {why}")));
            }
            finding
        } else if let Some(pending) = self.pending.into_iter().min_by_key(|pending| !pending.doubt.is_final()) {
            pending.doubt
        } else {
            // The proof that took the most to find is the one to show.
            self.proofs.sort_by_key(|proof| (proof.rounds.len(), proof.invariants.len(), proof.statistics.len()));
            let mut shown = self.proofs.pop().expect("a property has an obligation");
            self.proofs.iter().for_each(|other| shown.proof.merge(&other.proof));
            shown
        };
        finding.warnings.dedup();
        let reason = match &finding.verdict {
            Verdict::Unknown(why) => Some(why.clone()),
            _ => finding.trace.as_ref().and_then(|trace| trace.finding.clone()).or(finding.explanation),
        };
        Ok(Decision {
            property: self.property.name.clone(),
            unsupported: match finding.obstacle {
                Some(Obstacle::Unsupported(span, what)) => Some((span, what)),
                _ => None,
            },
            verdict: finding.verdict,
            engine: finding.engine,
            reason,
            trace: finding.trace,
            other_sites,
            rounds: finding.rounds,
            invariants: finding.invariants,
            proof: finding.proof,
            warnings: finding.warnings,
            statistics: finding.statistics,
            time: self.time + started.elapsed(),
        })
    }
}

impl Pending {
    fn decide(&mut self, effort: Effort, budget: &Budget) -> Result<Finding, InternalError> {
        let finding = portfolio::run(&self.job, effort, budget)?;
        let Some(formula) = &self.negation_of else { return Ok(finding) };
        let has_one_start = self.job.model.variables.iter().all(|variable| variable.start().is_some());
        match finding.verdict {
            Verdict::Holds => {
                let explanation = Some("every run was covered, and none is a witness".into());
                Ok(Finding { verdict: Verdict::Violated, explanation, ..finding })
            }
            Verdict::Violated if has_one_start || finding.is_from_every_start => {
                Ok(Finding { verdict: Verdict::Holds, ..finding })
            }
            Verdict::Violated => {
                self.job = Arc::new(self.job.asking(Question::Ctl(formula.clone())));
                self.negation_of = None;
                self.decide(effort, budget)
            }
            Verdict::Unknown(_) => Ok(finding),
        }
    }
}

fn with_fewest_contexts(job: &Job, mut found: Finding, budget: &Budget) -> Result<Finding, InternalError> {
    let Some(trace) = found.trace.as_ref().filter(|_| !matches!(job.question, Question::Ctl(_))) else {
        return Ok(found);
    };
    for contexts in 1..trace.steps.chunk_by(|one, next| one.thread == next.thread).count() {
        let mut bounded = job.asking(job.question.clone());
        bounded.options.contexts = Some(contexts);
        let finding = solve(bounded, budget)?;
        if finding.verdict == Verdict::Violated {
            return Ok(Finding { warnings: found.warnings, ..finding });
        }
        if finding.obstacle != Some(Obstacle::Contexts) {
            found.warnings.push(format!("a counterexample of {contexts} contexts could not be ruled out"));
        }
    }
    Ok(found)
}

/// A counterexample for each other place at which the check fails, and why the list may be incomplete.
fn sites_besides(job: &Job, first: &Trace, budget: &Budget) -> Result<(Vec<Trace>, Option<String>), InternalError> {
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
        let Some(trace) = finding.trace.map(|trace| if is_guided { with_fewer_switches(job, trace) } else { trace })
        else {
            return Ok((traces, if let Verdict::Unknown(why) = finding.verdict { Some(why) } else { None }));
        };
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
