//! All the goals of a run. Each question is asked once of each variant of the model, whoever needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cverify_flatten::Question;
use cverify_model::{Check, Ctl, DeadEnds, Model, VarId};

use super::goal::Goal;
use super::job::{Job, Shared};
use super::{Engine, Options, sites, weak_memory};

pub type Variables = BTreeSet<VarId>;

/// The default is the model itself.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    /// Each read of these gets any value.
    pub weak: Variables,
    /// If there are any, only these can race, and relaxed accesses to them do too.
    pub racing: Variables,
}

pub struct Goals<'a> {
    model: &'a Arc<Model>,
    options: &'a Options,
    shared: &'a Shared,
    list: Vec<Goal>,
    variants: BTreeMap<Variant, Arc<Model>>,
}

impl<'a> Goals<'a> {
    pub fn new(model: &'a Arc<Model>, options: &'a Options, shared: &'a Shared) -> Goals<'a> {
        let variants = [(Variant::default(), model.clone())].into();
        Goals { model, options, shared, list: Vec::new(), variants }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// The goal for a part of the user's property.
    pub fn asked(&mut self, question: Question, negation_of: Option<Ctl>) -> usize {
        let question = self.simplest(question);
        let known = self.find(self.model, &question).filter(|_| negation_of.is_none());
        known.unwrap_or_else(|| self.add(Job::new(self.model, question, self.options, self.shared), negation_of))
    }

    /// All checks without a site are one question: whether a run gets to what is not modelled.
    fn simplest(&self, question: Question) -> Question {
        let is_empty = |question: &Question| sites::has_none(self.model, question);
        let applies =
            self.options.engine == Engine::Auto && self.model.dead_ends == DeadEnds::Stutter && is_empty(&question);
        Check::ALL.into_iter().map(Question::Faults).find(|it| applies && is_empty(it)).unwrap_or(question)
    }

    /// The goal for what a verdict rests on. The user's choice of engine is not for these.
    pub fn premise(&mut self, variant: &Variant, question: Question) -> usize {
        let model = self.model_of(variant);
        self.find(&model, &question).unwrap_or_else(|| {
            let engine = if self.options.engine == Engine::Guided { Engine::Guided } else { Engine::Auto };
            let options =
                Options { engine, bound: None, keep_proofs: false, earlier_proof: None, ..self.options.clone() };
            let shared = if Arc::ptr_eq(&model, self.model) { self.shared } else { &Shared::of(&model) };
            self.add(Job::new(&model, question, &options, shared), None)
        })
    }

    /// The goal that asks the same of all execution graphs.
    pub fn of_graphs(&mut self, question: Question, negation_of: Option<Ctl>) -> usize {
        let asks =
            |goal: &Goal| goal.job.question == question && goal.negation_of == negation_of && goal.is_of_graphs();
        self.list.iter().position(asks).unwrap_or_else(|| {
            let options = Options { engine: Engine::Graphs, ..self.options.clone() };
            self.add(Job::new(self.model, question, &options, self.shared), negation_of)
        })
    }

    /// Whether it is proved, itself or as a part of another.
    pub fn holds(&self, goal: usize) -> bool {
        let Job { model, question, .. } = &*self[goal].job;
        let races_less = |(Variant { weak, racing }, known): (&Variant, _)| {
            Arc::ptr_eq(known, model) && weak.is_empty() && !weak_memory::has_relaxed_access(self.model, racing)
        };
        let whole = match question {
            _ if self[goal].is_of_graphs() => None,
            Question::Faults(Check::Division) => self.find(model, &Question::Faults(Check::Overflow)),
            Question::Race if self.variants.iter().any(races_less) => self.find(self.model, &Question::Race),
            _ => None,
        };
        [goal].into_iter().chain(whole).any(|goal| self[goal].holds())
    }

    fn find(&self, model: &Arc<Model>, question: &Question) -> Option<usize> {
        let asks = |goal: &Goal| goal.job.question == *question && Arc::ptr_eq(&goal.job.model, model);
        self.list.iter().position(|goal| {
            asks(goal) && goal.negation_of.is_none() && (!goal.is_of_graphs() || self.options.engine == Engine::Graphs)
        })
    }

    fn add(&mut self, job: Job, negation_of: Option<Ctl>) -> usize {
        self.list.push(Goal::new(job, negation_of));
        self.list.len() - 1
    }

    fn model_of(&mut self, variant: &Variant) -> Arc<Model> {
        if let Some(known) = self.variants.get(variant) {
            return known.clone();
        }
        let model = if variant.racing.is_empty() {
            Arc::new(weak_memory::with_any_reads(self.model, &variant.weak))
        } else {
            let whole = self.model_of(&Variant { weak: variant.weak.clone(), racing: Variables::new() });
            weak_memory::racing_only_on(&whole, &variant.racing).map_or(whole, Arc::new)
        };
        self.variants.entry(variant.clone()).or_insert(model).clone()
    }
}

impl Index<usize> for Goals<'_> {
    type Output = Goal;

    fn index(&self, goal: usize) -> &Goal {
        &self.list[goal]
    }
}

impl IndexMut<usize> for Goals<'_> {
    fn index_mut(&mut self, goal: usize) -> &mut Goal {
        &mut self.list[goal]
    }
}
