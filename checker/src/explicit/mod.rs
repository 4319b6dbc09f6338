//! The explicit-state engine: it visits states one by one, on the fly, and stores each whole.
//!
//! It is exact where every input either has few values that matter or is never read. Elsewhere it tries samples, and
//! then only the runs that it finds count.

mod goal;
mod machine;
mod outcome;
mod recorder;
mod reduction;
mod safety;
mod shorten;
mod simulate;
mod table;
mod temporal;
#[cfg(test)]
mod tests;
mod visibility;

use cverify_model::{Budget, Goal, Outcome, Query, Step, System};

use machine::{Machine, Settings, Successors};

pub use outcome::GiveUp;
pub use reduction::Reductions;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub reductions: Reductions,
    /// The threads that may share a search for a bad state. Any number gives the same result.
    pub workers: usize,
    /// Another engine looks for the violations of safety, so this one soon stops once it can prove nothing.
    pub is_for_proofs: bool,
}

/// A lasso may need further iterations before the variables that nothing reads any more repeat too.
pub fn check(system: &System, query: &Query, options: &Options, budget: &Budget) -> Outcome {
    let outcome = match query {
        Query::Safety(goal) => safety::check(system, *goal, options, budget),
        Query::Ltl(formula) => temporal::ltl::check(system, formula, options.reductions, budget),
        Query::Ctl(formula) => temporal::ctl::check(system, formula, options.reductions, budget),
    };
    outcome.unwrap_or_else(Outcome::from)
}

/// Looks for a bad state on random runs, which are the same each time. It proves nothing.
pub fn simulate(system: &System, goal: Goal, budget: &Budget) -> Outcome {
    simulate::simulate(system, goal, budget).unwrap_or_else(Outcome::from)
}

/// States are numbered from 0, the initial ones first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateCount {
    pub states: u32,
    pub initial: u32,
}

/// Counts the reachable states, with nothing reduced. `list` is told each step, between the numbers of its states.
pub fn explore(
    system: &System,
    mut list: Option<&mut dyn FnMut(u32, Step, u32)>,
    budget: &Budget,
) -> Result<StateCount, GiveUp> {
    let mut machine = Machine::new(system, None, &Settings { eager_arrays: true, ..Settings::default() }, budget)?;
    let mut states = machine.initial_table();
    let initial = states.len();
    let mut successors = if list.is_some() { Successors::with_steps(&machine) } else { Successors::new(&machine) };
    let mut from = 0;
    while from < states.len() && !machine.has_sampled {
        machine.charge(budget)?;
        machine.all_successors(states.row(from), &mut successors);
        states.anticipate(successors.states());
        for at in 0..successors.len() {
            let to = states.insert(successors.state(at)).0;
            list.iter_mut().zip(successors.take_steps(at)).for_each(|(list, (step, _))| list(from, step, to));
        }
        from += 1;
    }
    if machine.has_sampled { Err(GiveUp::Sampled) } else { Ok(StateCount { states: states.len(), initial }) }
}

/// Counts the states of the graph that partial-order reduction leaves of a system of counters, for deadlock.
pub fn count_reduced(system: &System, reductions: Reductions, budget: &Budget) -> Result<u32, GiveUp> {
    let query = Query::Safety(Goal::Deadlock);
    let mut machine = Machine::new(system, Some(&query), &Settings::default(), budget)?;
    let mut order = reduction::PartialOrder::new(&mut machine, &query, reductions);
    let (mut states, mut successors, mut from) = (machine.initial_table(), Successors::new(&machine), 0);
    while from < states.len() {
        machine.charge(budget)?;
        successors.clear();
        if let Some(order) = &mut order {
            order.add_successors(&mut machine, states.row(from), &mut successors);
        }
        if successors.is_empty() {
            machine.all_successors(states.row(from), &mut successors);
        }
        successors.states().for_each(|state| _ = states.insert(state));
        from += 1;
    }
    Ok(states.len())
}
