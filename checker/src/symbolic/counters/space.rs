//! The reachable states of a counter system in one order of its counters.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cverify_model::expr::mask;
use cverify_model::system::{Control, CounterRule};
use cverify_model::{BinaryOp, EdgeId, Expr, Goal, Kind, ProcessId, Sort, Step, System, Value, VarId};
use rustc_hash::FxHashMap;

use super::linear::Linear;
use crate::symbolic::mdd::{Change, Events, Local, Mdd};
use crate::symbolic::meter::{Fallible, Halt, Meter};
use crate::symbolic::order::positions;
use crate::symbolic::space::{Direction, Space, StateSet};

/// A node has a branch for each value, so larger counters are hopeless.
const MOST_TOKENS: u64 = 1 << 20;

pub struct CounterSpace<'a> {
    system: &'a System,
    meter: Rc<Meter>,
    /// Of each counter.
    levels: Vec<usize>,
    empty: Mdd,
    initial: Mdd,
    /// The initial state alone, until [`CounterSpace::explore`] has succeeded.
    reachable: Mdd,
    ranges: Vec<(u32, u32)>,
    dead: OnceCell<Mdd>,
    /// Whether every state leads back to the initial one, and so to every other; `None` if that is hard to tell.
    is_reversible: OnceCell<Option<bool>>,
    is_acyclic: bool,
    exploration_steps: u64,
    /// The states in which each comparison is true.
    comparisons: RefCell<FxHashMap<Expr, Mdd>>,
}

/// Whether every rule is ruled out of cycles because it lowers a counter that only such rules can raise.
fn is_acyclic(rules: &[CounterRule], counters: usize) -> bool {
    let mut remaining: Vec<&CounterRule> = rules.iter().collect();
    loop {
        let mut is_raised = vec![false; counters];
        for rule in &remaining {
            let raised = rule.effects.iter().filter(|(_, amount)| **amount > 0).map(|(counter, _)| counter);
            raised.chain(rule.resets.keys()).for_each(|&counter| is_raised[counter] = true);
        }
        let before = remaining.len();
        remaining.retain(|rule| rule.effects.iter().all(|(&counter, &amount)| amount >= 0 || is_raised[counter]));
        if remaining.len() == before {
            return before == 0;
        }
    }
}

impl<'a> CounterSpace<'a> {
    pub fn new(
        system: &'a System,
        rules: &[CounterRule],
        start: &[u64],
        order: &[usize],
        meter: Rc<Meter>,
    ) -> Fallible<Self> {
        let levels: Vec<usize> = positions(order).into_iter().map(|position| position + 1).collect();
        let event = |rule: &CounterRule| {
            let mut changes: BTreeMap<_, _> = rule.tests.keys().map(|&counter| (counter, Change::Add(0))).collect();
            changes.extend(rule.effects.iter().map(|(&counter, &amount)| (counter, Change::Add(amount))));
            changes.extend(rule.resets.iter().map(|(&counter, &value)| (counter, Change::Set(value))));
            let test = |counter| rule.tests.get(&counter).copied().unwrap_or_default();
            changes.into_iter().map(|(counter, change)| (levels[counter], Local::new(test(counter), change))).collect()
        };
        let limit = |&counter: &usize| (mask(system.variables[counter].sort.width()) as u64).min(MOST_TOKENS);
        let limits = [0].into_iter().chain(order.iter().map(limit)).collect();
        let empty = Mdd::new(Events::new(rules.iter().map(event).collect(), limits), meter.clone());
        if start.iter().any(|&value| value > MOST_TOKENS) {
            return Err(Halt::Declined(format!("a counter starts above {MOST_TOKENS}")));
        }
        let initial = empty.single(&order.iter().map(|&counter| start[counter] as u32).collect::<Vec<_>>())?;
        Ok(CounterSpace {
            system,
            meter,
            levels,
            empty,
            reachable: initial.clone(),
            initial,
            ranges: Vec::new(),
            dead: OnceCell::new(),
            is_reversible: OnceCell::new(),
            is_acyclic: is_acyclic(rules, start.len()),
            exploration_steps: 0,
            comparisons: RefCell::default(),
        })
    }

    /// A try that was stopped is not wasted, since the next finds its results in the cache.
    pub fn explore(&mut self) -> Fallible<()> {
        let started = self.meter.steps();
        let reachable = self.initial.closure(None, Direction::Forward);
        self.exploration_steps += self.meter.steps() - started;
        self.reachable = reachable?;
        self.ranges = self.reachable.ranges();
        Ok(())
    }

    pub fn range(&self, counter: VarId) -> (u64, u64) {
        let (least, greatest) = self.ranges[self.levels[counter]];
        (least.into(), greatest.into())
    }

    fn is_reversible(&self) -> Fallible<bool> {
        if self.is_reversible.get().is_none() {
            let returning = || self.initial.closure(Some(&self.reachable), Direction::Backward);
            let answer = match self.stuttering()?.is_empty() {
                true => self.meter.attempt(1_000_000 + 4 * self.exploration_steps, returning)?,
                false => None,
            };
            self.is_reversible.get_or_init(|| answer.map(|returning| returning == self.reachable));
        }
        Ok(self.is_reversible.get() == Some(&Some(true)))
    }

    /// Those of the states in which the condition has this truth.
    fn select(&self, states: &Mdd, condition: Expr, truth: bool) -> Fallible<Mdd> {
        match condition.kind() {
            _ if states.is_empty() => Ok(self.empty()),
            Kind::Const(value) => Ok(if (value == 1) == truth { states.clone() } else { self.empty() }),
            Kind::Not(inner) => self.select(states, inner, !truth),
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (left, right) = if right.size() < left.size() { (right, left) } else { (left, right) };
                let first = self.select(states, left, truth)?;
                match (op == BinaryOp::And) == truth {
                    true => self.select(&first, right, truth),
                    false if first == *states => Ok(first),
                    false => first.or(&self.select(states, right, truth)?),
                }
            }
            Kind::Binary(op @ (BinaryOp::Xor | BinaryOp::Eq), left, right) if left.sort() == Sort::Bool => {
                self.branch(states, left, (!right, right), truth == (op == BinaryOp::Xor))
            }
            Kind::Ite(choice, then, otherwise) => self.branch(states, choice, (then, otherwise), truth),
            _ if truth => states.and(&self.comparison(condition)?),
            _ => states.minus(&self.comparison(condition)?),
        }
    }

    fn branch(&self, states: &Mdd, choice: Expr, (then, otherwise): (Expr, Expr), truth: bool) -> Fallible<Mdd> {
        let chosen = self.select(states, choice, true)?;
        self.select(&chosen, then, truth)?.or(&self.select(&states.minus(&chosen)?, otherwise, truth)?)
    }

    fn comparison(&self, comparison: Expr) -> Fallible<Mdd> {
        if let Some(known) = self.comparisons.borrow().get(&comparison) {
            return Ok(known.clone());
        }
        let states = match Linear::of_comparison(comparison, &|counter| self.range(counter)) {
            Some(sums) => sums.iter().try_fold(self.universe(), |states, sum| self.at_most_zero(&states, sum))?,
            None => self.by_cases(&self.reachable, comparison)?,
        };
        self.comparisons.borrow_mut().insert(comparison, states.clone());
        Ok(states)
    }

    fn at_most_zero(&self, states: &Mdd, sum: &Linear) -> Fallible<Mdd> {
        let mut weights = vec![0; self.levels.len() + 1];
        sum.weights.iter().for_each(|(&counter, &weight)| weights[self.levels[counter]] = weight);
        states.at_most(&weights, -sum.constant)
    }

    /// Decides a comparison that is not linear for each value of each of its counters.
    fn by_cases(&self, states: &Mdd, comparison: Expr) -> Fallible<Mdd> {
        let Some(&counter) = comparison.variables().first().filter(|_| !states.is_empty()) else {
            return Ok(if comparison.is_true() { states.clone() } else { self.empty() });
        };
        let (least, greatest) = self.range(counter);
        let (mut rest, mut found) = (states.clone(), self.empty());
        for value in least..=greatest {
            let case =
                self.at_most_zero(&rest, &Linear { weights: [(counter, 1)].into(), constant: -i128::from(value) })?;
            let constant = Expr::constant(value.into(), self.system.variables[counter].sort);
            let simpler = comparison.substitute_variables(|other| (other == counter).then_some(constant));
            (found, rest) = (found.or(&self.by_cases(&case, simpler)?)?, rest.minus(&case)?);
        }
        Ok(found)
    }
}

impl Space for CounterSpace<'_> {
    type Set = Mdd;

    fn system(&self) -> &System {
        self.system
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn empty(&self) -> Mdd {
        self.empty.clone()
    }

    fn initial(&self) -> Mdd {
        self.initial.clone()
    }

    fn universe(&self) -> Mdd {
        self.reachable.clone()
    }

    fn is_explored(&self) -> bool {
        true
    }

    fn is_acyclic(&self) -> bool {
        self.is_acyclic
    }

    fn satisfying(&self, states: &Mdd, atom: Expr) -> Fallible<Mdd> {
        self.select(states, atom, true)
    }

    fn violating(&self, goal: Goal) -> Fallible<Option<Mdd>> {
        if goal == Goal::Deadlock {
            return self.stuttering().map(Some);
        }
        let bad = Control::exact(self.system, &self.system.initial_control()).violates(goal);
        bad.map(|bad| self.satisfying(&self.reachable, bad)).transpose()
    }

    fn stuttering(&self) -> Fallible<Mdd> {
        if let Some(dead) = self.dead.get() {
            return Ok(dead.clone());
        }
        let dead = self.reachable.minus(&self.image(&self.reachable, Direction::Backward, None)?)?;
        Ok(self.dead.get_or_init(|| dead).clone())
    }

    fn excuses(&self) -> Fallible<Vec<(ProcessId, Mdd)>> {
        Ok(Vec::new())
    }

    fn image(&self, states: &Mdd, direction: Direction, _: Option<ProcessId>) -> Fallible<Mdd> {
        states.image(None, (direction == Direction::Backward).then_some(&self.reachable), direction)
    }

    fn sweep(&self, states: &Mdd, allowed: &Mdd, direction: Direction) -> Fallible<Mdd> {
        if states.is_empty() {
            return Ok(self.empty());
        }
        if *allowed == self.reachable {
            let is_initial = direction == Direction::Forward && !states.and(&self.initial)?.is_empty();
            if is_initial || self.is_reversible()? {
                return Ok(self.universe());
            }
        }
        if direction == Direction::Backward {
            return states.closure(Some(allowed), direction);
        }
        let sources = states.and(allowed)?.closure(Some(allowed), direction)?;
        states.or(&sources)?.or(&self.image(&sources, direction, None)?)
    }

    fn pick(&self, states: &Mdd) -> Fallible<Mdd> {
        states.single(&states.least())
    }

    fn step_into(&self, sources: &Mdd, target: &Mdd, _: Option<ProcessId>) -> Fallible<Option<(Mdd, Step)>> {
        for edge in EdgeId::range(self.system.processes[0].edges.len()) {
            let candidates = target.image(Some(edge.index()), Some(sources), Direction::Backward)?;
            if !candidates.is_empty() {
                return Ok(Some((self.pick(&candidates)?, Step { process: ProcessId(0), edge, inputs: Vec::new() })));
            }
        }
        Ok(None)
    }

    fn arbitrary_values(&self, _: &Mdd) -> Vec<(VarId, Value)> {
        Vec::new()
    }
}
