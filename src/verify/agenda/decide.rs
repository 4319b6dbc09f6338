//! The decision on a property, from its goals as they stand.

use std::time::Instant;

use cverify_checker::symbolic::NO_SHORT_RUN;
use cverify_flatten::Question;
use cverify_model::{Budget, Check, Specification, Trace};

use super::{Agenda, ByGraphs, Entry, HOLDS_UNDER_SC, Premise, SEQUENTIAL, UNDEFINED};
use crate::tuning::{WORK_FOR_A_SUGGESTION, WORK_PER_SITE};
use crate::verify::counterexamples::{look_for_run, races_besides, sites_besides, with_fewest_contexts};
use crate::verify::finding::Finding;
use crate::verify::goal::Goal;
use crate::verify::portfolio::{self, Effort};
use crate::verify::shorten::with_fewer_switches;
use crate::verify::{Decision, InternalError, Tally, Verdict, share};

impl Agenda<'_> {
    /// The verdict as things stand, with the evidence as it was first found.
    pub(super) fn decision(&mut self, index: usize, budget: &Budget) -> Result<Decision, InternalError> {
        let entry = &self.entries[index];
        let own = || entry.own.iter().map(|&goal| &self.goals[goal].finding);
        let finding = match self.own_answer(entry) {
            Some(false) => own().find(|it| it.is_violated()).cloned(),
            None => own().filter(|it| !it.is_decided()).min_by_key(|it| !it.is_final()).cloned(),
            // The proof that took the most to find is the one to show.
            Some(true) => {
                own().max_by_key(|it| (it.rounds.len(), it.invariants.len(), it.statistics.len())).map(|shown| {
                    let mut shown = shown.clone();
                    own().filter(|_| entry.own.len() > 1).for_each(|other| shown.proof.merge(&other.proof));
                    shown
                })
            }
        };
        let mut decision = Decision::new(&entry.property.name, finding.expect("a property has a goal"));
        if let (Some(basis), Verdict::Holds) = (&mut decision.evidence, &decision.verdict) {
            basis.is_checked = own().all(|it| it.ruling.basis().is_some_and(|basis| basis.is_checked));
        }
        decision.time = entry.own.iter().map(|&goal| self.goals[goal].time).sum();
        match self.objection(entry) {
            Some(why) => {
                decision.holds_but_for = self.only_objection(entry).filter(|_| decision.verdict == Verdict::Holds);
                let of_graphs = entry
                    .graphs
                    .iter()
                    .flat_map(ByGraphs::goals)
                    .find_map(|goal| self.goals[goal].finding.why_unknown());
                let of_graphs =
                    of_graphs.filter(|_| why.starts_with(SEQUENTIAL)).map(|it| format!("; execution graphs: {it}"));
                let premises = entry.premises.iter().flatten().flatten();
                decision.progress = premises.flat_map(|it| self.goals[it.goal].finding.progress.clone()).collect();
                decision.withdraw(&(why + &of_graphs.unwrap_or_default()));
            }
            None => self.vacuity.review(&entry.property, &mut decision, budget)?,
        }
        if let Some(trace) =
            decision.trace.as_mut().filter(|trace| trace.is_reordered && decision.verdict == Verdict::Violated)
        {
            let holds_under_sc =
                entry.sequential.as_ref().is_some_and(|own| own.iter().all(|&goal| self.goals.holds(goal)));
            trace.notes.extend(holds_under_sc.then(|| HOLDS_UNDER_SC.into()));
            let violated = entry.own.iter().map(|&goal| &self.goals[goal]).find(|goal| goal.is_violated());
            let turn = share(budget, 4).with_work(WORK_FOR_A_SUGGESTION);
            trace.notes.extend(violated.and_then(|goal| self.shared.graphs.suggest(&goal.job, &turn)));
        }
        if let (Verdict::Unknown(_), Specification::Check(_)) = (&decision.verdict, &entry.property.specification) {
            let premises = self.defined.iter().map(|premise| premise.goal);
            decision.sites = self.tally(entry.own.iter().copied()).or_else(|| self.tally(premises));
        }
        Ok(decision)
    }

    /// `None` unless some of the goals' sites are known to be open.
    fn tally(&self, goals: impl Iterator<Item = usize>) -> Option<Tally> {
        let surveys = goals.map(|goal| {
            let Goal { job, proofs, .. } = &self.goals[goal];
            let (_, survey) = self.shared.analysis.best(job)?;
            let proved = if self.goals.holds(goal) {
                survey.keys().copied().collect()
            } else {
                proofs.keys().copied().collect()
            };
            Some((survey, proved))
        });
        Some(Tally::of(surveys.collect::<Option<Vec<_>>>()?)).filter(|tally| !tally.open.is_empty())
    }

    /// The check that reports a fault which ends a run, if no other premise is in doubt.
    fn only_objection(&self, entry: &Entry) -> Option<Check> {
        let mut failed = entry.premises.iter().flatten().flatten().filter(|premise| !self.goals.holds(premise.goal));
        let only = failed.next().filter(|it| self.goals[it.goal].is_violated() && failed.next().is_none())?;
        let (part, whole, _) = UNDEFINED.into_iter().find(|it| it.2 == only.scope)?;
        let is_asked = self.model.properties.iter().any(|it| it.specification == Specification::Check(part));
        Some(if is_asked { part } else { whole })
    }

    /// Why the verdict of the own goals does not stand.
    pub(super) fn objection(&self, entry: &Entry) -> Option<String> {
        let premises = match entry.premises.as_ref()? {
            Ok(premises) => premises.iter().filter(|premise| !self.goals.holds(premise.goal)),
            Err(why) => return Some(why.clone()),
        };
        let Premise { goal, scope } = premises.min_by_key(|premise| !self.goals[premise.goal].is_violated())?;
        let Finding { ruling, trace, .. } = &self.goals[*goal].finding;
        Some(match (&**ruling, trace) {
            _ if *scope == SEQUENTIAL && !entry.causes.is_empty() => format!("{scope}, but {}", entry.causes[0]),
            (Verdict::Unknown(why), _) if *scope == SEQUENTIAL => {
                format!("{scope}, but a race that could change it is not ruled out: {why}")
            }
            (Verdict::Unknown(why), _) => {
                format!("{scope}, but others are not ruled out (--assume-defined drops them): {why}")
            }
            (_, Some(Trace { finding: Some(what), fault_site: Some(site), .. })) => {
                format!("{scope}, but at {} {what}", self.model.place(*site))
            }
            _ => format!("{scope}, but there are others"),
        })
    }

    pub fn conclude(mut self, budget: &Budget) -> Result<Vec<Decision>, InternalError> {
        let mut decisions = Vec::new();
        for index in 0..self.entries.len() {
            // A reordered run may still be waiting for the quick look at an ordinary one.
            self.entries[index].own.clone().into_iter().for_each(|goal| self.goals[goal].has_had_quick_pass = true);
            self.settle(index, budget)?;
            let mut decision = match self.entries[index].decision.take() {
                Some(decision) => decision,
                None if self.entries[index].is_asked => self.decision(index, budget)?,
                None => continue,
            };
            let (entry, started) = (&self.entries[index], Instant::now());
            if decision.reason.as_deref() == Some(NO_SHORT_RUN)
                && let [goal] = entry.own[..]
            {
                look_for_run(&self.goals[goal], &mut decision, budget)?;
            }
            if decision.verdict == Verdict::Violated {
                self.rework(entry, &mut decision, budget)?;
            }
            decision.time += started.elapsed();
            decisions.push(decision);
        }
        Ok(decisions)
    }

    /// Looks for the better or further counterexamples that the user asked for.
    fn rework(&self, entry: &Entry, decision: &mut Decision, budget: &Budget) -> Result<(), InternalError> {
        let (violated, others): (Vec<_>, Vec<_>) =
            entry.own.iter().map(|&goal| &self.goals[goal]).partition(|goal| goal.is_violated());
        let job = &violated[0].job;
        if self.options.fewest_contexts {
            let finding = with_fewest_contexts(job, violated[0].finding.clone(), budget)?;
            *decision = Decision { time: decision.time, ..Decision::new(&entry.property.name, finding) };
        }
        let is_race = job.question == Question::Race;
        let Some(first) = decision.trace.as_ref().filter(|_| self.options.all_sites || is_race) else { return Ok(()) };
        let (mut sites, doubt) =
            if is_race { races_besides(job, first, budget) } else { sites_besides(job, first, budget) }?;
        // Leaks and other faults of memory are asked about apart.
        for other in others.iter().filter(|it| !it.holds() && it.job.is_built_in()) {
            let found = match self.options.is_driver {
                true => portfolio::run(&other.job, Effort::Search, &share(budget, 2))?,
                false => {
                    portfolio::solve(other.job.asking(other.job.question.clone()), &budget.with_work(WORK_PER_SITE))?
                }
            };
            decision.may_have_more |= !found.is_decided();
            sites.extend(found.trace.map(|trace| with_fewer_switches(&other.job, trace)));
        }
        sites.extend(violated[1..].iter().filter_map(|goal| goal.finding.trace.clone()));
        decision.other_sites = sites;
        decision.may_have_more |= doubt.is_some();
        decision.warnings.extend(doubt.map(|why| format!("more sites may fail: {why}")));
        Ok(())
    }
}
