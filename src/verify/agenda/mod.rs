//! The goals that the properties need, and the verdicts that follow from them.
//!
//! A property holds when its own goals do. Engines see neither what follows an invalid access or a division by zero, nor
//! any reordering of accesses. So a verdict that speaks of all runs also has premises: that there is no such fault, and
//! that no weaker order could change it. Where that is in doubt, the same goals are also put to the search of execution
//! graphs, and its answers take their place. Properties share their goals and premises.
//!
//! Invariant: a verdict that speaks of all runs is given only once its premises are proved.

mod decide;
mod weak_memory;

use std::sync::Arc;

use cverify_flatten::Question;
use cverify_model::{Budget, Check, Model, Property, Specification};

use super::goal::Goal;
use super::goals::{Goals, Variables, Variant};
use super::job::{Job, Shared};
use super::obligation::obligations;
use super::portfolio::Effort;
use super::shorten::with_fewer_switches;
use super::vacuity::Vacuity;
use super::{Decision, Engine, InternalError, MemoryModel, Options, graphs};
use weak_memory::ByGraphs;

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
        // A module's whole life has too many executions, so graphs wait there until an order is in doubt.
        if options.engine == Engine::Graphs || (wants_runs_alone && is_weak && model.environment.is_none()) {
            (0..agenda.entries.len()).for_each(|index| agenda.ask_graphs(index));
        }
        agenda
    }

    fn add(&mut self, property: Property, is_asked: bool, own: Vec<usize>) {
        let (premises, weak, causes, race, graphs, sequential, decision) = Default::default();
        self.entries.push(Entry {
            property,
            is_asked,
            own,
            premises,
            weak,
            causes,
            race,
            graphs,
            sequential,
            decision,
        });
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

    /// Whether a run has been found that stands in the way of every proof, if only by a guess.
    pub fn is_beyond_proof(&self) -> bool {
        let fails = |premise: &Premise| self.goals[premise.goal].finding.is_final() && !self.goals.holds(premise.goal);
        let is_built_in = |entry: &Entry| matches!(entry.property.specification, Specification::Check(_));
        self.entries.iter().all(is_built_in) && self.defined.iter().any(fails)
    }

    pub fn untried(&self) -> Option<usize> {
        let untried =
            (0..self.goals.count()).filter(|&goal| !self.goals[goal].has_had_quick_pass && self.is_of_interest(goal));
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

    /// In the traces of all goals.
    pub fn shown_steps(&self) -> usize {
        (0..self.goals.count())
            .filter_map(|goal| self.goals[goal].finding.trace.as_ref())
            .map(|it| it.steps.len())
            .sum()
    }

    pub fn job(&self, goal: usize) -> &Job {
        &self.goals[goal].job
    }

    /// The jobs of the goals that are of interest.
    pub fn jobs(&self) -> Vec<Arc<Job>> {
        (0..self.goals.count())
            .filter(|&goal| self.is_of_interest(goal))
            .map(|goal| self.goals[goal].job.clone())
            .collect()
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
}

/// Whether further runs could change the verdict.
fn speaks_of_all_runs(specification: &Specification, holds: bool) -> bool {
    match specification {
        Specification::Ctl(formula) if holds => !formula.is_existential(),
        Specification::Ctl(formula) => !formula.is_universal(),
        _ => holds,
    }
}
