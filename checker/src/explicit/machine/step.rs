//! Taking rules.

use cverify_model::{NodeKind, ProcessId, Step, VarId};
use smallvec::SmallVec;

use super::evaluator::Evaluator;
use super::{Machine, Rule};
use crate::tuning::explicit::MAX_ATTEMPTS;

/// A step, and for each input the variable that was left unset in its place.
pub type Taken = (Step, Vec<Option<VarId>>);

pub struct Successors {
    width: usize,
    words: Vec<u64>,
    pub movers: Vec<ProcessId>,
    /// The steps to each successor, if they are wanted.
    pub steps: Option<Vec<Vec<Taken>>>,
}

impl Successors {
    pub fn new(machine: &Machine) -> Successors {
        Successors { width: machine.layout.words, words: Vec::new(), movers: Vec::new(), steps: None }
    }

    pub fn with_steps(machine: &Machine) -> Successors {
        Successors { steps: Some(Vec::new()), ..Successors::new(machine) }
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.movers.clear();
        self.steps.iter_mut().for_each(Vec::clear);
    }

    pub fn len(&self) -> usize {
        self.movers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.movers.is_empty()
    }

    pub fn states(&self) -> impl Iterator<Item = &[u64]> + Clone {
        self.words.chunks_exact(self.width)
    }

    pub fn state(&self, at: usize) -> &[u64] {
        &self.words[at * self.width..][..self.width]
    }

    pub fn state_mut(&mut self, at: usize) -> &mut [u64] {
        &mut self.words[at * self.width..][..self.width]
    }

    pub fn take_steps(&mut self, at: usize) -> Vec<Taken> {
        self.steps.as_mut().map_or(Vec::new(), |steps| std::mem::take(&mut steps[at]))
    }

    /// Adds a copy of a state, still to be changed, and returns its position.
    #[inline]
    pub fn push(&mut self, state: &[u64], mover: ProcessId) -> usize {
        self.words.extend_from_slice(state);
        self.movers.push(mover);
        self.steps.iter_mut().for_each(|steps| steps.push(Vec::new()));
        self.movers.len() - 1
    }
}

impl Rule {
    #[inline]
    pub fn may_fire(&self, evaluator: &mut Evaluator, state: &[u64]) -> bool {
        self.required.matches(state) && self.guard.is_none_or(|guard| evaluator.holds(guard, state))
    }

    /// Changes the state, unless the rule reads an unset variable.
    #[inline]
    pub fn fire(&self, evaluator: &mut Evaluator, state: &mut [u64]) -> bool {
        let mut values = SmallVec::<[u64; 16]>::new();
        self.computed.iter().for_each(|&(_, code)| values.push(evaluator.value(code, state)));
        if evaluator.unset.is_some() {
            return false;
        }
        self.computed.iter().zip(&values).for_each(|(&(field, _), &value)| field.set(state, value));
        self.constant.write(state);
        true
    }

    /// Adds the successor for each admitted tuple of the inputs from `first` on. Returns whether it tried them all.
    fn branch(
        &self,
        first: usize,
        attempts: &mut u64,
        evaluator: &mut Evaluator,
        state: &[u64],
        out: &mut Sink,
    ) -> bool {
        let Some(input) = self.inputs.get(first) else {
            out(evaluator);
            return true;
        };
        let mut is_exact = input.choice.is_exact;
        for &value in &input.choice.values {
            *attempts += 1;
            if *attempts > MAX_ATTEMPTS {
                return false;
            }
            evaluator.inputs[first] = value;
            if input.constraint.is_none_or(|constraint| evaluator.holds(constraint, state)) {
                is_exact &= self.branch(first + 1, attempts, evaluator, state, out);
            }
        }
        is_exact
    }

    /// The step with the evaluator's inputs.
    pub fn taken(&self, system: &cverify_model::System, process: ProcessId, evaluator: &Evaluator) -> Taken {
        let sorts = &system.edge(process, self.edge).inputs;
        let inputs = sorts.iter().zip(&evaluator.inputs).map(|(&sort, &word)| evaluator.value_of(word, sort)).collect();
        (Step { process, edge: self.edge, inputs }, self.inputs.iter().map(|input| input.postponed).collect())
    }
}

type Sink<'a> = dyn FnMut(&mut Evaluator) + 'a;

impl Machine<'_> {
    /// Replaces the successors by those of every process that may step.
    #[inline]
    pub fn all_successors(&mut self, state: &[u64], out: &mut Successors) {
        out.clear();
        self.movers(state).for_each(|process| self.add_successors(state, process, out));
    }

    /// Adds the process's successors. They are of no use if an unset variable was read.
    #[inline]
    pub fn add_successors(&mut self, state: &[u64], process: ProcessId, out: &mut Successors) {
        let (first, rules) = (out.len(), &self.places[process][self.node(state, process)].rules);
        self.work += rules.len() as u64;
        for rule in rules {
            if !rule.may_fire(&mut self.evaluator, state) {
                continue;
            }
            let mut add = |evaluator: &mut Evaluator| {
                let at = out.push(state, process);
                rule.fire(evaluator, out.state_mut(at));
                out.steps.iter_mut().for_each(|steps| steps[at].push(rule.taken(self.system, process, evaluator)));
            };
            if rule.inputs.is_empty() {
                add(&mut self.evaluator);
            } else {
                let mut attempts = 0;
                self.has_sampled |= !rule.branch(0, &mut attempts, &mut self.evaluator, state, &mut add);
                self.work += attempts;
            }
        }
        self.work += (out.len() - first) as u64 * (6 + state.len() as u64 / 4);
        if self.evaluator.unset.is_none() {
            (first..out.len()).for_each(|at| self.go_on(out, at));
        }
    }

    /// Adds the successor by these rules of one node in turn, which have no inputs and are enabled.
    pub fn add_sequence(&mut self, state: &[u64], process: ProcessId, rules: &[usize], out: &mut Successors) {
        let (at, place) = (out.push(state, process), &self.places[process][self.node(state, process)]);
        for rule in rules.iter().map(|&rule| &place.rules[rule]) {
            self.work += 8;
            rule.fire(&mut self.evaluator, out.state_mut(at));
            out.steps.iter_mut().for_each(|steps| steps[at].push(rule.taken(self.system, process, &self.evaluator)));
        }
    }

    /// Moves a successor's process on while its one possible step is invisible.
    #[inline]
    fn go_on(&mut self, out: &mut Successors, at: usize) {
        let (process, mut iterations) = (out.movers[at], self.iterations);
        loop {
            let state = out.state_mut(at);
            let place = &self.places[process][self.layout.control[process].get(state) as usize];
            if !place.is_passable || (place.is_loop_head && iterations == 0) {
                return;
            }
            iterations -= u32::from(place.is_loop_head);
            self.work += 2 + place.rules.len() as u64;
            let is_decided = place.is_fork && place.is_alone;
            // What shared data disables now, another process may enable.
            let mut enabled = place.rules.iter().enumerate().filter(|&(at, rule)| match place.is_alone {
                true if is_decided && at == 1 => true,
                true => rule.may_fire(&mut self.evaluator, state),
                false => rule.necessary.is_none_or(|guard| self.evaluator.holds(guard, state)),
            });
            let first = enabled.next().map(|(_, rule)| rule);
            let only = first.filter(|rule| rule.is_passable && (is_decided || enabled.next().is_none()));
            let only = only.filter(|rule| rule.sufficient.is_none_or(|guard| self.evaluator.holds(guard, state)));
            if let (None, None, Some(retirement)) = (first, self.evaluator.unset, &place.retirement) {
                return retirement.write(state);
            }
            let inputs = only.into_iter().flat_map(|rule| &rule.inputs);
            self.evaluator.inputs.iter_mut().zip(inputs).for_each(|(word, input)| *word = input.choice.values[0]);
            let Some(rule) = only.filter(|rule| rule.fire(&mut self.evaluator, state)) else {
                // The state is stored, and its own expansion meets what is unset.
                self.evaluator.unset = None;
                return;
            };
            out.steps.iter_mut().for_each(|steps| steps[at].push(rule.taken(self.system, process, &self.evaluator)));
        }
    }

    pub fn has_failed(&self, state: &[u64], process: ProcessId) -> bool {
        self.place(state, process).kind == NodeKind::Error
    }
}
