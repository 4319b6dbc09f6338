//! A model's reachable states: their number, and the graph of them.

use std::fmt::Write;

use cverify_checker::explicit::{self, GiveUp};
use cverify_checker::symbolic::{self, Halt};
use cverify_flatten::{FlattenError, Options, Question, flatten};
use cverify_model::{Budget, Goal, Model, Outcome, Query, Step, Stop, System};
use cverify_petri::Net;
use num_bigint::BigUint;

/// The bounds on recursion and on threads are doubled up to this, while some run passes them.
const DEEPEST: u32 = 32;
/// The most steps that are written out.
const MOST_STEPS: usize = 20_000_000;

/// Why there is no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoAnswer {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("{0}")]
    Declined(String),
}

impl From<FlattenError> for NoAnswer {
    fn from(error: FlattenError) -> NoAnswer {
        if let FlattenError::Stopped(stop) = error { stop.into() } else { NoAnswer::Declined(error.to_string()) }
    }
}

impl From<GiveUp> for NoAnswer {
    fn from(why: GiveUp) -> NoAnswer {
        if let GiveUp::Stopped(stop) = why { stop.into() } else { NoAnswer::Declined(why.to_string()) }
    }
}

impl From<Halt> for NoAnswer {
    fn from(why: Halt) -> NoAnswer {
        if let Halt::Budget(stop) = why { stop.into() } else { NoAnswer::Declined(why.to_string()) }
    }
}

type Method<'a, T> = &'a dyn Fn(&Budget) -> Result<T, NoAnswer>;

/// The first answer of methods that take turns, with growing shares of work.
fn first_answer<T>(mut methods: Vec<Method<T>>, budget: &Budget) -> Result<T, NoAnswer> {
    let (mut work, mut obstacles) = (200_000u64, Vec::new());
    while !methods.is_empty() {
        budget.check()?;
        let method = methods.remove(0);
        let share = if methods.is_empty() { budget.child() } else { budget.with_work(work) };
        match method(&share) {
            Err(NoAnswer::Declined(why)) if share.check().is_ok() => obstacles.push(why),
            Err(_) => methods.push(method),
            answer => return answer,
        }
        work = work.saturating_mul(2);
    }
    Err(NoAnswer::Declined(obstacles.join("; ")))
}

fn reaches_a_cut(system: &System, budget: &Budget) -> Result<bool, NoAnswer> {
    let Some(system) = system.failing_at(|_| true) else { return Ok(false) };
    let query = Query::Safety(Goal::Error);
    let is_violated = |outcome: Outcome| outcome.claim().map(|holds| !holds).map_err(NoAnswer::Declined);
    let search = |share: &Budget| is_violated(explicit::check(&system, &query, &Default::default(), share));
    first_answer(vec![&search, &|share| is_violated(symbolic::check(&system, &query, share))], budget)
}

/// A system with all the runs of a program, step for step.
pub fn whole_system(model: &Model, budget: &Budget) -> Result<System, NoAnswer> {
    let mut options = Options::default();
    while options.depth <= DEEPEST {
        let system = flatten(model, &Question::StateSpace, &options, budget)?.system;
        if !reaches_a_cut(&system, budget)? {
            return Ok(system);
        }
        (options.depth, options.threads) = (2 * options.depth, 2 * options.threads);
    }
    let why = format!("a run reaches code that is not modelled, or has more than {DEEPEST} recursive calls or threads");
    Err(NoAnswer::Declined(why))
}

/// The number of a program's reachable states. Nets have a [`survey`](crate::nets::survey).
pub fn count(model: &Model, budget: &Budget) -> Result<BigUint, NoAnswer> {
    let system = whole_system(model, budget)?;
    let one_by_one = |share: &Budget| Ok(explicit::explore(&system, None, share)?.states.into());
    first_answer(vec![&one_by_one, &|share| Ok(symbolic::count_states(&system, share)?)], budget)
}

/// The markings of a reduced graph that has all the net's deadlocks.
pub fn count_reduced(net: &Net, reductions: explicit::Reductions, budget: &Budget) -> Result<BigUint, NoAnswer> {
    Ok(explicit::count_reduced(&net.to_system(), reductions, budget)?.into())
}

/// The state graph in Aldebaran format. Where there are several initial states, an extra one leads to each.
pub fn aldebaran(model: &Model, budget: &Budget) -> Result<String, NoAnswer> {
    let net = Net::of_model(model);
    let system = net.as_ref().map_or_else(|| whole_system(model, budget), |net| Ok(net.to_system()))?;
    let label = |step: &Step| match &net {
        Some(net) => net.transitions[step.edge].name.clone(),
        None => {
            let span = system.processes[step.process].span_of(system.edge(step.process, step.edge));
            format!("thread {} {}", step.process.0, model.place(span))
        }
    };
    let (limited, mut lines, mut steps) = (budget.child(), String::new(), 0);
    let mut write = |from, label: String, to| {
        _ = writeln!(lines, "({from}, \"{}\", {to})", crate::source::printable(&label).replace('"', "'"));
        steps += 1;
        if steps > MOST_STEPS {
            limited.stop(Stop::Cancelled);
        }
    };
    let explored = explicit::explore(&system, Some(&mut |from, step, to| write(from, label(&step), to)), &limited);
    let count = explored.map_err(|why| match why {
        GiveUp::Stopped(Stop::Cancelled) => NoAnswer::Declined(format!("there are more than {MOST_STEPS} steps")),
        why => why.into(),
    })?;
    let (mut start, mut states) = (0, count.states);
    if count.initial > 1 {
        (start, states) = (states, states + 1);
        (0..count.initial).for_each(|initial| write(start, "i".into(), initial));
    }
    Ok(format!("des ({start}, {steps}, {states})\n{lines}"))
}

/// A net itself, or a program's control and synchronisation as one.
pub fn net_of(model: &Model, budget: &Budget) -> Result<Net, NoAnswer> {
    Net::of_model(model).map_or_else(|| Ok(cverify_petri::control_net(&whole_system(model, budget)?, budget)?), Ok)
}
