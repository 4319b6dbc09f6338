//! Counter systems, such as Petri nets: saturation builds the reachable states once, and every query shares them.

mod levels;
mod linear;
mod scaled;
mod space;

use std::rc::Rc;

use cverify_model::system::CounterRule;
use cverify_model::{Budget, Ctl, Expr, Outcome, Query, System, VarId};
use num_bigint::BigUint;

use super::meter::{Fallible, Halt, Meter};
use super::space::{Space, StateSet};
use crate::tuning::symbolic::{ENTRANTS, STEPS_BEFORE_TUNING, STEPS_OF_THE_FIRST_ROUND};
use space::CounterSpace;

pub use linear::Linear;

/// The state space of a counter system. It is built when first needed, and work that a budget stops is taken up again.
pub struct StateSpace<'a> {
    system: &'a System,
    rules: Vec<CounterRule>,
    meter: Rc<Meter>,
    /// The orders to tune on a scaled-down net, until that has been done.
    orders: Vec<Vec<usize>>,
    /// One for each order that is still in the race.
    entrants: Vec<CounterSpace<'a>>,
    /// The next entrant to run, and for how many steps.
    turn: (usize, u64),
    explored: Option<Fallible<CounterSpace<'a>>>,
}

fn initial_values(system: &System) -> Vec<u64> {
    system.variables.iter().map(|variable| variable.initial.and_then(Expr::as_const).unwrap_or(0) as u64).collect()
}

impl<'a> StateSpace<'a> {
    /// `None` unless the system has [`System::counter_rules`].
    pub fn new(system: &'a System) -> Option<StateSpace<'a>> {
        let (rules, meter) = (system.counter_rules()?, Rc::new(Meter::new(&Budget::default())));
        Some(StateSpace {
            system,
            rules,
            meter,
            orders: Vec::new(),
            entrants: Vec::new(),
            turn: (0, STEPS_OF_THE_FIRST_ROUND),
            explored: None,
        })
    }

    fn space(&mut self, budget: &Budget) -> Fallible<&CounterSpace<'a>> {
        self.meter.draw_on(budget);
        if self.explored.is_none() {
            budget.report("symbolic: saturating");
            match self.race() {
                Err(Halt::Budget(stop)) => return Err(Halt::Budget(stop)),
                finished => self.explored = Some(finished),
            }
            self.entrants.clear();
        }
        self.explored.as_ref().expect("the race has ended").as_ref().map_err(Halt::clone)
    }

    /// Saturates in several orders by turns, since no rating tells the best for sure.
    fn race(&mut self) -> Fallible<CounterSpace<'a>> {
        let (system, rules, initial) = (self.system, &self.rules, initial_values(self.system));
        let enter = |order: &Vec<usize>| CounterSpace::new(system, rules, &initial, order, self.meter.clone());
        if self.entrants.is_empty() {
            self.orders = levels::orders(rules, &initial, &self.meter)?;
            self.entrants = self.orders.iter().take(ENTRANTS).map(enter).collect::<Fallible<_>>()?;
        }
        loop {
            if self.turn.1 >= STEPS_BEFORE_TUNING && !self.orders.is_empty() {
                if let Some(order) = scaled::improve(system, rules, &initial, &self.orders, &self.meter)? {
                    self.entrants.insert(0, enter(&order)?);
                    self.entrants.truncate(3);
                }
                self.orders.clear();
            }
            let (index, steps) = self.turn;
            let entrant = &mut self.entrants[index];
            let explore = || match entrant.explore() {
                Err(Halt::Nodes) => Ok(false),
                result => result.map(|()| true),
            };
            match self.meter.attempt(steps / (index as u64 + 1), explore)? {
                Some(true) => return Ok(self.entrants.swap_remove(index)),
                Some(false) if self.entrants.len() == 1 => return Err(Halt::Nodes),
                Some(false) => drop(self.entrants.remove(index)),
                None => self.turn.0 += 1,
            }
            if self.turn.0 == self.entrants.len() {
                self.turn = (0, steps.saturating_mul(2));
                if steps > 50 * STEPS_OF_THE_FIRST_ROUND {
                    self.entrants.truncate((self.entrants.len() - 1).max(2));
                }
            }
        }
    }

    /// Builds the state space, if that has not been done.
    pub fn explore(&mut self, budget: &Budget) -> Result<(), Halt> {
        self.space(budget).map(|_| ())
    }

    /// As [`check`](super::check), but a violation comes without a run if finding one costs far more than the verdict.
    pub fn check(&mut self, query: &Query, budget: &Budget) -> Outcome {
        let checked = self.space(budget).and_then(|space| {
            budget.report("symbolic: computing fixpoints");
            let mut outcome = super::decide(space, query)?;
            outcome.statistics.push(("branches", space.universe().size() as u64));
            Ok(outcome)
        });
        checked.unwrap_or_else(Outcome::from)
    }

    /// The number of reachable states in which the condition is true.
    pub fn count(&mut self, condition: Expr, budget: &Budget) -> Result<BigUint, Halt> {
        let space = self.space(budget)?;
        Ok(space.satisfying(&space.universe(), condition)?.count())
    }

    /// The greatest value of each counter.
    pub fn bounds(&mut self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        let space = self.space(budget)?;
        Ok(VarId::range(space.system().variables.len()).map(|counter| space.range(counter).1).collect())
    }

    /// Whether some reachable state has no successor.
    pub fn has_dead_end(&mut self, budget: &Budget) -> Result<bool, Halt> {
        Ok(!self.space(budget)?.stuttering()?.is_empty())
    }

    /// Whether every reachable state leads to one in which the condition is true.
    pub fn stays_possible(&mut self, condition: Expr, budget: &Budget) -> Result<bool, Halt> {
        let space = self.space(budget)?;
        let possible = super::ctl::satisfying(space, &Ctl::Atom(condition).ef(), &space.universe())?;
        Ok(space.universe().minus(&possible)?.is_empty())
    }
}
