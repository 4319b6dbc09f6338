//! The goals that the properties need, and the verdicts that follow from them.
//!
//! A property holds when its own goals do. Engines see neither what follows an invalid access or a division by zero, nor
//! any reordering of accesses. So a verdict that speaks of all runs also has premises: that there is no such fault, and
//! that no weaker order could change it. Where that is in doubt, the same goals are also put to the search of execution
//! graphs, and its answers take their place. Properties share their goals and premises.
//!
//! Invariant: a verdict that speaks of all runs is given only once its premises are proved.

use std::sync::Arc;
use std::time::Instant;

use cverify_checker::symbolic::NO_SHORT_RUN;
use cverify_flatten::Question;
use cverify_model::{Budget, Check, Model, Property, Specification, Trace};

use super::counterexamples::{look_for_run, races_besides, sites_besides, with_fewest_contexts};
use super::finding::Finding;
use super::goal::Goal;
use super::goals::{Goals, Variables, Variant};
use super::job::{Job, Shared};
use super::judge::Verdict;
use super::obligation::obligations;
use super::portfolio::{self, Effort};
use super::shorten::with_fewer_switches;
use super::sites::Tally;
use super::vacuity::Vacuity;
use super::{Decision, Engine, InternalError, MemoryModel, Options, graphs, share, weak_memory};
use crate::tuning::{MOST_RACES, WORK_FOR_A_SUGGESTION, WORK_PER_SITE};

/// The faults that end a run: the check that finds just them, the one that reports them, and what a run without is.
const UNDEFINED: [(Check, Check, &str); 2] = [
    (Check::Access, Check::Memory, "on the runs without an invalid access"),
    (Check::Division, Check::Overflow, "on the runs without a division by zero"),
];
const SEQUENTIAL: &str = "under sequential consistency (--memory-model sc)";
pub const HOLDS_UNDER_SC: &str = "it holds under sequential consistency (--memory-model sc)";

/// A goal that a verdict rests on.
#[derive(Clone, Copy)]
struct Premise {
    goal: usize,
    /// Where the verdict stands without it.
    scope: &'static str,
}

/// What the search of execution graphs is asked for a property.
struct ByGraphs {
    /// `None` if it cannot take the property, which then rests on there being no reordered execution.
    own: Option<Vec<usize>>,
    premises: Vec<Premise>,
}

impl ByGraphs {
    fn goals(&self) -> impl Iterator<Item = usize> {
        self.own.iter().flatten().copied().chain(self.premises.iter().map(|premise| premise.goal))
    }
}

struct Entry {
    property: Property,
    /// One that was not asked for is reported only if it is violated.
    is_asked: bool,
    own: Vec<usize>,
    /// Known once the own goals have given a verdict. The error says why that cannot stand.
    premises: Option<Result<Vec<Premise>, String>>,
    /// The variables that may be read in a weaker order, and a sentence about each race that showed some.
    weak: Variables,
    causes: Vec<String>,
    /// The premise that no other variable races.
    race: Option<usize>,
    graphs: Option<ByGraphs>,
    /// Once the goals of `graphs` have become the own ones: those that were before.
    sequential: Option<Vec<usize>>,
    decision: Option<Decision>,
}

pub struct Agenda<'a> {
    pub model: &'a Arc<Model>,
    pub options: &'a Options,
    pub shared: &'a Shared,
    goals: Goals<'a>,
    entries: Vec<Entry>,
    /// The premises of every verdict on all runs.
    defined: Vec<Premise>,
    vacuity: Vacuity<'a>,
}

impl<'a> Agenda<'a> {
    pub fn new(model: &'a Arc<Model>, options: &'a Options, shared: &'a Shared) -> Agenda<'a> {
        let (goals, vacuity) = (Goals::new(model, options, shared), Vacuity::new(model, options, shared));
        let mut agenda = Agenda { model, options, shared, goals, entries: Vec::new(), defined: Vec::new(), vacuity };
        let takes_ctl = matches!(options.engine, Engine::Bmc | Engine::Symbolic | Engine::Explicit | Engine::Paths);
        let prefers_runs = !takes_ctl && shared.net.is_none();
        for property in &model.properties {
            let obligations = obligations(model, &property.specification, prefers_runs).into_iter();
            let own = obligations.map(|it| agenda.goals.asked(it.question, it.negation_of)).collect();
            agenda.add(property.clone(), true, own);
        }
        for (part, whole, scope) in UNDEFINED.into_iter().filter(|it| !options.assume_defined && model.has_faults(it.0))
        {
            let goal = agenda.goals.premise(&Variant::default(), Question::Faults(part));
            agenda.defined.push(Premise { goal, scope });
            let is_reported = |it: &Property| [part, whole].map(Specification::Check).contains(&it.specification);
            if !model.properties.iter().any(is_reported) {
                agenda.add(Property::new(whole.name(), Specification::Check(whole)), false, vec![goal]);
            }
        }
        let wants_runs_alone = options.engine == Engine::Auto && !options.fewest_contexts && !options.keep_proofs;
        let is_weak = options.memory_model != MemoryModel::Sequential && graphs::has_weak_orders(model);
        if options.engine == Engine::Graphs || (wants_runs_alone && is_weak) {
            (0..agenda.entries.len()).for_each(|index| agenda.ask_graphs(index));
        }
        agenda
    }

    fn ask_graphs(&mut self, index: usize) {
        let entry = &self.entries[index];
        if entry.graphs.is_some() || !graphs::can_explore(self.model, self.options) {
            return;
        }
        let asked = |goal: usize| (self.goals[goal].job.question.clone(), self.goals[goal].negation_of.clone());
        let own: Vec<_> = entry.own.iter().map(|&goal| asked(goal)).collect();
        let mut premises: Vec<_> = self.defined.iter().map(|premise| (asked(premise.goal).0, premise.scope)).collect();
        let is_taken = own.iter().all(|(question, _)| graphs::takes(question));
        premises.extend((!is_taken).then_some((graphs::ROBUSTNESS, SEQUENTIAL)));
        let own = is_taken.then(|| own.into_iter().map(|(question, negation_of)| self.goals.of_graphs(question, negation_of)).collect());
        let premises = premises.into_iter().map(|(question, scope)| Premise { goal: self.goals.of_graphs(question, None), scope });
        self.entries[index].graphs = Some(ByGraphs { own, premises: premises.collect() });
    }

    /// Puts the answers about execution graphs in the place of the others, once they decide.
    fn adopt_graphs(&mut self, index: usize) {
        let (entry, goals) = (&self.entries[index], &self.goals);
        let Some(ByGraphs { own, premises }) = entry.graphs.as_ref().filter(|_| entry.sequential.is_none()) else { return };
        let has_premises = premises.iter().all(|it| goals.holds(it.goal)) || premises.iter().any(|it| goals[it.goal].is_violated());
        let violated = own.iter().flatten().map(|&goal| &goals[goal]).find(|goal| goal.is_violated());
        let decides = match (violated, self.own_answer(entry)) {
            // An ordinary run is easier to follow, and can be replayed.
            (Some(goal), None) if goal.finding.trace.as_ref().is_some_and(|trace| trace.is_reordered) => {
                entry.own.iter().all(|&goal| goals[goal].has_had_quick_pass || !self.is_of_interest(goal))
            }
            (Some(_), Some(false)) if !speaks_of_all_runs(&entry.property.specification, false) => false,
            (Some(_), _) => true,
            (None, _) => has_premises && own.iter().flatten().all(|&goal| goals.holds(goal)),
        };
        if decides {
            let (own, premises) = (own.clone().unwrap_or_else(|| entry.own.clone()), premises.clone());
            let entry = &mut self.entries[index];
            entry.sequential = Some(std::mem::replace(&mut entry.own, own));
            (entry.graphs, entry.premises, entry.race, entry.causes) = (Some(ByGraphs { own: None, premises }), None, None, Vec::new());
        }
    }

    /// The first goal about execution graphs that is of interest.
    pub fn open_about_graphs(&self) -> Option<usize> {
        (0..self.goals.count()).find(|&goal| self.goals[goal].is_of_graphs() && self.is_needed(goal))
    }

    fn add(&mut self, property: Property, is_asked: bool, own: Vec<usize>) {
        let (premises, weak, causes, race, graphs, sequential, decision) = Default::default();
        self.entries.push(Entry { property, is_asked, own, premises, weak, causes, race, graphs, sequential, decision });
    }

    pub fn goal_count(&self) -> usize {
        self.goals.count()
    }

    /// Whether the property holds, if its own goals say.
    fn own_answer(&self, entry: &Entry) -> Option<bool> {
        match entry.own.iter().any(|&goal| self.goals[goal].is_violated()) {
            true => Some(false),
            false => entry.own.iter().all(|&goal| self.goals.holds(goal)).then_some(true),
        }
    }

    /// Whether a verdict on a property that was asked for may still depend on the goal.
    pub fn is_needed(&self, goal: usize) -> bool {
        let needs = |entry: &Entry| match &entry.premises {
            _ if entry.graphs.as_ref().is_some_and(|it| it.goals().any(|own| own == goal)) => true,
            None if entry.own.iter().all(|&own| !self.goals[own].is_open()) => false,
            None => entry.own.contains(&goal) || self.defined.iter().any(|premise| premise.goal == goal),
            Some(premises) => premises.iter().flatten().any(|premise| premise.goal == goal),
        };
        let mut waiting = self.entries.iter().filter(|entry| entry.is_asked && entry.decision.is_none());
        self.goals[goal].is_open() && !self.goals.holds(goal) && waiting.any(needs)
    }

    /// Whether the goal is worth a quick look, which an invalid access or a division by zero always is.
    pub fn is_of_interest(&self, goal: usize) -> bool {
        let is_unasked = self.entries.iter().any(|entry| {
            let of_graphs = entry.graphs.iter().flat_map(|it| it.own.iter().flatten());
            !entry.is_asked && entry.sequential.is_none() && entry.own.iter().chain(of_graphs).any(|&own| own == goal)
        });
        self.is_needed(goal) || (is_unasked && self.goals[goal].is_open())
    }

    pub fn untried(&self) -> Option<usize> {
        let untried = (0..self.goals.count()).filter(|&goal| !self.goals[goal].has_had_quick_pass && self.is_of_interest(goal));
        untried.min_by_key(|&goal| !self.goals[goal].is_of_graphs())
    }

    /// Gives the goal a turn, and announces the verdicts that follow. `whole` is the budget of the run.
    pub fn advance(&mut self, goal: usize, effort: Effort, turn: &Budget, whole: &Budget) -> Result<(), InternalError> {
        self.goals[goal].advance(effort, turn)?;
        self.follow_up(goal, whole)
    }

    pub fn advance_by_site(&mut self, goal: usize, turn: &Budget, whole: &Budget) -> Result<(), InternalError> {
        self.goals[goal].advance_by_site(turn)?;
        self.follow_up(goal, whole)
    }

    /// The jobs of the goals that are of interest.
    pub fn jobs(&self) -> Vec<Arc<Job>> {
        (0..self.goals.count()).filter(|&goal| self.is_of_interest(goal)).map(|goal| self.goals[goal].job.clone()).collect()
    }

    fn follow_up(&mut self, goal: usize, whole: &Budget) -> Result<(), InternalError> {
        let Goal { job, finding, .. } = &mut self.goals[goal];
        if job.is_safety() && finding.is_violated() {
            finding.trace = finding.trace.take().map(|trace| with_fewer_switches(job, trace));
        }
        (0..self.entries.len()).try_for_each(|index| self.settle(index, whole))
    }

    fn settle(&mut self, index: usize, budget: &Budget) -> Result<(), InternalError> {
        if self.entries[index].decision.is_none() {
            self.adopt_graphs(index);
        }
        let entry = &self.entries[index];
        let Some(holds) = self.own_answer(entry).filter(|_| entry.decision.is_none()) else { return Ok(()) };
        if !entry.is_asked && holds {
            return Ok(());
        }
        if entry.premises.is_none() {
            let needs_premises = speaks_of_all_runs(&entry.property.specification, holds);
            self.entries[index].premises = Some(if needs_premises { self.premises(index) } else { Ok(Vec::new()) });
        }
        if holds && self.entries[index].race.is_some() && self.is_robust(&self.entries[index]) {
            let entry = &mut self.entries[index];
            (entry.premises, entry.race, entry.causes) = (Some(Ok(self.defined.clone())), None, Vec::new());
        }
        while self.give_up_racing_variable(index) {
            self.entries[index].premises = Some(self.premises(index));
        }
        if !self.entries[index].causes.is_empty() {
            self.ask_graphs(index);
        }
        let entry = &self.entries[index];
        let is_in_doubt = entry.sequential.is_none() && !entry.causes.is_empty() && self.objection(entry).is_some();
        if is_in_doubt && entry.graphs.iter().flat_map(ByGraphs::goals).any(|goal| self.goals[goal].is_open()) {
            return Ok(());
        }
        let premises: Vec<_> = entry.premises.iter().flatten().flatten().map(|it| it.goal).collect();
        if premises.iter().any(|&goal| self.goals[goal].is_violated())
            || premises.iter().all(|&goal| self.goals.holds(goal))
        {
            let decision = self.decision(index, budget)?;
            if let Some(early) = &self.options.early {
                let _ = early.send((index, decision.clone()));
            }
            self.entries[index].decision = Some(decision);
        }
        Ok(())
    }

    /// Whether the abstract interpreter has proved the property and its other premises, whatever the order of accesses.
    fn is_robust(&self, entry: &Entry) -> bool {
        let mut goals = entry.own.iter().copied().chain(self.defined.iter().map(|premise| premise.goal));
        goals.all(|goal| self.goals[goal].negation_of.is_none() && self.shared.analysis.is_robust_proof(&self.goals[goal].job))
    }

    fn premises(&mut self, index: usize) -> Result<Vec<Premise>, String> {
        if let Entry { graphs: Some(graphs), sequential: Some(_), .. } = &self.entries[index] {
            return Ok(graphs.premises.clone());
        }
        let mut premises = self.defined.clone();
        if self.options.memory_model == MemoryModel::Sequential || self.is_robust(&self.entries[index]) {
            return Ok(premises);
        }
        let (question, entry) = (|goal: usize| self.goals[goal].job.question.clone(), &self.entries[index]);
        let own: Vec<_> = entry.own.iter().map(|&goal| question(goal)).collect();
        let exposure = weak_memory::exposure(self.model, &own, !self.options.assume_defined);
        let weak = entry.weak.clone();
        if let Some(cause) = entry.causes.first() {
            let is_negated = entry.own.iter().any(|&goal| self.goals[goal].negation_of.is_some());
            if is_negated || !own.iter().all(|question| weak_memory::can_give_up(self.model, question, &weak)) {
                return Err(format!("{SEQUENTIAL}, but {cause}"));
            }
            let again: Vec<_> = own.into_iter().chain(premises.iter().map(|it| question(it.goal))).collect();
            let variant = Variant { weak: weak.clone(), racing: Variables::new() };
            let goals = again.into_iter().map(|question| self.goals.premise(&variant, question));
            premises.extend(goals.map(|goal| Premise { goal, scope: SEQUENTIAL }));
        }
        let racing = &exposure - &weak;
        let race = (!racing.is_empty()).then(|| self.goals.premise(&Variant { weak, racing }, Question::Race));
        self.entries[index].race = race;
        Ok(premises.into_iter().chain(race.map(|goal| Premise { goal, scope: SEQUENTIAL })).collect())
    }

    /// Whether a race has shown one more variable to be weak.
    fn give_up_racing_variable(&mut self, index: usize) -> bool {
        let entry = &mut self.entries[index];
        let race = entry.race.filter(|&goal| self.goals[goal].is_violated() && entry.causes.len() < MOST_RACES);
        let Some(trace) = race.and_then(|goal| self.goals[goal].finding.trace.as_ref()) else { return false };
        entry.race = None;
        let (variables, cause) = weak_memory::raced_on(self.model, trace);
        entry.weak.extend(variables);
        entry.causes.push(cause);
        true
    }

    /// The verdict as things stand, with the evidence as it was first found.
    fn decision(&mut self, index: usize, budget: &Budget) -> Result<Decision, InternalError> {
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
                let of_graphs = entry.graphs.iter().flat_map(ByGraphs::goals).find_map(|goal| self.goals[goal].finding.why_unknown());
                let of_graphs = of_graphs.filter(|_| why.starts_with(SEQUENTIAL)).map(|it| format!("; execution graphs: {it}"));
                decision.withdraw(&(why + &of_graphs.unwrap_or_default()));
            }
            None => self.vacuity.review(&entry.property, &mut decision, budget)?,
        }
        if let Some(trace) = decision.trace.as_mut().filter(|trace| trace.is_reordered && decision.verdict == Verdict::Violated) {
            let holds_under_sc = entry.sequential.as_ref().is_some_and(|own| own.iter().all(|&goal| self.goals.holds(goal)));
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
            let proved = if self.goals.holds(goal) { survey.keys().copied().collect() } else { proofs.keys().copied().collect() };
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
    fn objection(&self, entry: &Entry) -> Option<String> {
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
        let (mut sites, doubt) = if is_race { races_besides(job, first, budget) } else { sites_besides(job, first, budget) }?;
        // Leaks and other faults of memory are asked about apart.
        for other in others.iter().filter(|it| !it.holds() && it.job.is_built_in()) {
            let found = match self.options.is_driver {
                true => portfolio::run(&other.job, Effort::Search, &share(budget, 2))?,
                false => portfolio::solve(other.job.asking(other.job.question.clone()), &budget.with_work(WORK_PER_SITE))?,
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

/// Whether further runs could change the verdict.
fn speaks_of_all_runs(specification: &Specification, holds: bool) -> bool {
    match specification {
        Specification::Ctl(formula) if holds => !formula.is_existential(),
        Specification::Ctl(formula) => !formula.is_universal(),
        _ => holds,
    }
}
