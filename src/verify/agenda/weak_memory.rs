//! The premises that weak memory adds to a verdict, and the goals about execution graphs that can take their place.

use cverify_flatten::Question;

use super::{Agenda, Entry, Premise, SEQUENTIAL, speaks_of_all_runs};
use crate::tuning::MOST_RACES;
use crate::verify::goals::{Variables, Variant};
use crate::verify::{MemoryModel, graphs, weak_memory};

/// What the search of execution graphs is asked for a property.
pub(super) struct ByGraphs {
    /// `None` if it cannot take the property, which then rests on there being no reordered execution.
    pub own: Option<Vec<usize>>,
    pub premises: Vec<Premise>,
}

impl ByGraphs {
    pub(super) fn goals(&self) -> impl Iterator<Item = usize> {
        self.own.iter().flatten().copied().chain(self.premises.iter().map(|premise| premise.goal))
    }
}

impl Agenda<'_> {
    pub(super) fn ask_graphs(&mut self, index: usize) {
        let entry = &self.entries[index];
        if entry.graphs.is_some() || !graphs::can_explore(self.model, self.options) {
            return;
        }
        let asked = |goal: usize| (self.goals[goal].job.question.clone(), self.goals[goal].negation_of.clone());
        let own: Vec<_> = entry.own.iter().map(|&goal| asked(goal)).collect();
        let mut premises: Vec<_> = self.defined.iter().map(|premise| (asked(premise.goal).0, premise.scope)).collect();
        let is_taken = own.iter().all(|(question, _)| graphs::takes(question));
        premises.extend((!is_taken).then_some((graphs::ROBUSTNESS, SEQUENTIAL)));
        let own = is_taken.then(|| {
            own.into_iter().map(|(question, negation_of)| self.goals.of_graphs(question, negation_of)).collect()
        });
        let premises =
            premises.into_iter().map(|(question, scope)| Premise { goal: self.goals.of_graphs(question, None), scope });
        self.entries[index].graphs = Some(ByGraphs { own, premises: premises.collect() });
    }

    /// Puts the answers about execution graphs in the place of the others, once they decide.
    pub(super) fn adopt_graphs(&mut self, index: usize) {
        let (entry, goals) = (&self.entries[index], &self.goals);
        let Some(ByGraphs { own, premises }) = entry.graphs.as_ref().filter(|_| entry.sequential.is_none()) else {
            return;
        };
        let has_premises =
            premises.iter().all(|it| goals.holds(it.goal)) || premises.iter().any(|it| goals[it.goal].is_violated());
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
            (entry.graphs, entry.premises, entry.race, entry.causes) =
                (Some(ByGraphs { own: None, premises }), None, None, Vec::new());
        }
    }

    /// The first goal about execution graphs that is of interest.
    pub fn open_about_graphs(&self) -> Option<usize> {
        (0..self.goals.count()).find(|&goal| self.goals[goal].is_of_graphs() && self.is_needed(goal))
    }

    /// Whether the abstract interpreter has proved the property and its other premises, whatever the order of accesses.
    pub(super) fn is_robust(&self, entry: &Entry) -> bool {
        let mut goals = entry.own.iter().copied().chain(self.defined.iter().map(|premise| premise.goal));
        goals.all(|goal| {
            self.goals[goal].negation_of.is_none() && self.shared.analysis.is_robust_proof(&self.goals[goal].job)
        })
    }

    pub(super) fn premises(&mut self, index: usize) -> Result<Vec<Premise>, String> {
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
    pub(super) fn give_up_racing_variable(&mut self, index: usize) -> bool {
        let entry = &mut self.entries[index];
        let race = entry.race.filter(|&goal| self.goals[goal].is_violated() && entry.causes.len() < MOST_RACES);
        let Some(trace) = race.and_then(|goal| self.goals[goal].finding.trace.as_ref()) else { return false };
        entry.race = None;
        let (variables, cause) = weak_memory::raced_on(self.model, trace);
        entry.weak.extend(variables);
        entry.causes.push(cause);
        true
    }
}
