//! A system compiled for search: packed states, and the successors of one.
//!
//! A variable that one process alone reads is zero wherever it is dead, and one that is only compared with
//! constants holds the least value that compares alike. Arbitrary data stays unset until a step reads
//! it, so that data which is overwritten first costs nothing. A step goes on through states that nothing
//! can tell from the next, for as long as its process has no choice.

mod arrays;
mod compile;
mod evaluator;
mod layout;
mod step;

use cverify_analysis::classes::{Choices, Classes};
use cverify_model::{Budget, NodeKind, ProcessId, Query, Stop, System, Value, VarId};
use rustc_hash::FxHashMap;

use super::outcome::GiveUp;
use super::table::Table;
use super::visibility::Visibility;
use crate::tuning::explicit::{MAX_INITIAL_STATES, WORK_PER_UNIT};
use evaluator::Evaluator;
use layout::Layout;

pub use compile::{CompiledNode, Rule};
pub use cverify_analysis::classes::Choice;
pub use evaluator::Code;
pub use layout::Field;
pub use step::{Successors, Taken};

#[derive(Default)]
pub struct Settings {
    /// Whether steps go on through passable nodes.
    pub merges: bool,
    /// Whether it makes no difference where a process has stopped for good.
    pub retires: bool,
    /// How many loop heads one step may pass.
    pub iterations: u32,
    /// Variables whose arbitrary values are chosen where they arise, as those of observed variables are.
    pub eager: Vec<VarId>,
    /// Whether an arbitrary array is sampled where it arises, instead of having unset cells.
    pub eager_arrays: bool,
}

pub struct Machine<'a> {
    pub system: &'a System,
    pub visibility: Visibility,
    pub layout: Layout,
    pub evaluator: Evaluator,
    choices: Choices<'a>,
    /// The choices for the unset variables that have been read.
    chosen_from: FxHashMap<VarId, Choice>,
    /// By process, then by node.
    pub places: Vec<Vec<CompiledNode>>,
    classes: Vec<Option<Classes>>,
    starts_dead: Vec<bool>,
    arbitrary_array: Choice,
    iterations: u32,
    /// Some value that matters has not been tried. Its user clears it.
    pub has_sampled: bool,
    /// Work that the budget has not been told of.
    pub work: u64,
}

impl<'a> Machine<'a> {
    pub fn new(
        system: &'a System,
        query: Option<&Query>,
        settings: &Settings,
        budget: &Budget,
    ) -> Result<Machine<'a>, GiveUp> {
        let visibility = Visibility::new(system, query);
        compile::require_support(system, &visibility.watched)?;
        let mut may_be_unset: Vec<bool> = system.variables.iter().map(|variable| variable.initial.is_none()).collect();
        system.edges().flat_map(compile::copied_inputs).for_each(|(_, variable)| may_be_unset[variable] = true);
        for (id, variable) in VarId::enumerate(&system.variables) {
            may_be_unset[id] &= !variable.sort.is_array() && !visibility.observed[id] && !settings.eager.contains(&id);
        }
        let choices = Choices::new(system, &visibility.watched);
        let classes = VarId::range(may_be_unset.len()).map(|id| budget.spend(1).map(|()| choices.classes(id)));
        let classes: Vec<Option<Classes>> = classes.collect::<Result<_, _>>()?;
        let layout = Layout::new(system, &may_be_unset, &classes);
        let mut evaluator = Evaluator::new(layout.variables.clone());
        let arbitrary_array = evaluator.arrays.filled(settings.eager_arrays.then_some(0));
        let mut machine = Machine {
            system,
            evaluator,
            choices,
            chosen_from: FxHashMap::default(),
            visibility,
            layout,
            places: Vec::new(),
            classes,
            starts_dead: vec![false; system.variables.len()],
            arbitrary_array: Choice { values: vec![arbitrary_array], is_exact: !settings.eager_arrays },
            iterations: settings.iterations,
            has_sampled: false,
            work: 0,
        };
        for process in machine.processes() {
            machine.add_process(process, settings, budget)?;
        }
        Ok(machine)
    }

    pub fn processes(&self) -> impl DoubleEndedIterator<Item = ProcessId> + Clone + use<> {
        ProcessId::range(self.system.processes.len())
    }

    /// Call it after every few steps.
    #[inline]
    pub fn charge(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.work < 256 * WORK_PER_UNIT {
            return Ok(());
        }
        budget.spend(std::mem::take(&mut self.work) / WORK_PER_UNIT)
    }

    pub fn initial_states(&mut self) -> Vec<Vec<u64>> {
        let mut states = vec![vec![0; self.layout.words]];
        for (id, variable) in VarId::enumerate(&self.system.variables).filter(|&(id, _)| !self.starts_dead[id]) {
            let slot = self.layout.variables[id];
            let only = |value| Choice { values: vec![value], is_exact: true };
            let (field, mut choice) = match (variable.initial.and_then(|initial| initial.closed_value()), slot.unset) {
                (Some(Value::Scalar(bits)), _) => (slot.value, only(self.representative(id, bits as u64))),
                (Some(value), _) => (slot.value, only(self.evaluator.word_of(&value))),
                (None, Some(unset)) => (unset, only(1)),
                (None, None) if variable.sort.is_array() => (slot.value, self.arbitrary_array.clone()),
                (None, None) => (slot.value, self.choices.of_variable(id)),
            };
            let most = MAX_INITIAL_STATES / states.len();
            self.has_sampled |= !choice.is_exact || choice.values.len() > most;
            choice.values.truncate(most);
            let count = states.len();
            (1..choice.values.len()).for_each(|_| states.extend_from_within(..count));
            states.iter_mut().enumerate().for_each(|(at, state)| field.set(state, choice.values[at / count]));
        }
        states
    }

    pub fn initial_table(&mut self) -> Table {
        let mut states = Table::new(self.layout.words);
        self.initial_states().iter().for_each(|state| _ = states.insert(state));
        states
    }

    fn representative(&self, variable: VarId, value: u64) -> u64 {
        self.classes[variable].as_ref().map_or(value, |classes| classes.representative(value))
    }

    /// What a run that starts in the state says of the variables that start arbitrary.
    pub fn initial_values(&self, state: &[u64]) -> Vec<(VarId, Value)> {
        let arbitrary = VarId::enumerate(&self.system.variables).filter(|(_, variable)| variable.initial.is_none());
        arbitrary.map(|(id, _)| (id, self.value(state, id))).collect()
    }

    pub fn value(&self, state: &[u64], variable: VarId) -> Value {
        self.evaluator.value_of(self.layout.variables[variable].value.get(state), self.system.variables[variable].sort)
    }

    /// The variable that has been read while it was unset, if any, with the values to try for it.
    pub fn take_unset(&mut self) -> Option<(VarId, &Choice)> {
        let variable = self.evaluator.unset.take()?;
        Some((variable, self.chosen_from.entry(variable).or_insert_with(|| self.choices.of_variable(variable))))
    }

    /// Gives an unset variable its value.
    pub fn choose(&self, state: &mut [u64], variable: VarId, value: u64) {
        let slot = self.layout.variables[variable];
        slot.value.set(state, value);
        slot.unset.into_iter().for_each(|unset| unset.set(state, 0));
    }

    #[inline]
    pub fn node(&self, state: &[u64], process: ProcessId) -> usize {
        self.layout.control[process].get(state) as usize
    }

    #[inline]
    pub fn place(&self, state: &[u64], process: ProcessId) -> &CompiledNode {
        &self.places[process][self.node(state, process)]
    }

    #[inline]
    pub fn exclusive(&self, state: &[u64]) -> Option<ProcessId> {
        self.processes().find(|&process| self.place(state, process).exclusive)
    }

    /// The processes that may step.
    #[inline]
    pub fn movers(&self, state: &[u64]) -> impl Iterator<Item = ProcessId> + Clone + use<> {
        let all = 0..self.places.len() as u32;
        self.exclusive(state).map_or(all, |process| process.0..process.0 + 1).map(ProcessId)
    }

    /// Whether some rule of the process that is `wanted` passes the part of its guard that has no input.
    #[inline]
    pub fn may_take(&mut self, state: &[u64], process: ProcessId, wanted: impl Fn(&Rule) -> bool) -> bool {
        let rules = &self.places[process][self.node(state, process)].rules;
        rules.iter().any(|rule| wanted(rule) && rule.may_fire(&mut self.evaluator, state))
    }

    pub fn is_ready(&mut self, state: &[u64], process: ProcessId) -> bool {
        match self.place(state, process).kind {
            NodeKind::Plain | NodeKind::Error => true,
            NodeKind::ProgramEnd => false,
            NodeKind::Waiting | NodeKind::Idle => self.may_take(state, process, |rule| !rule.optional),
        }
    }

    /// Ended or deadlocked.
    pub fn stutters(&mut self, state: &[u64]) -> bool {
        !self.movers(state).any(|process| self.is_ready(state, process))
    }

    pub fn has_ended(&mut self, state: &[u64]) -> bool {
        self.processes().any(|process| self.place(state, process).kind == NodeKind::ProgramEnd)
            || self.processes().all(|it| self.place(state, it).kind == NodeKind::Idle && !self.is_ready(state, it))
    }
}
