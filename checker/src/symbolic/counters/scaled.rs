//! Finds an order for large counters by trying many on the same system with small ones.
//!
//! With `n` tokens, saturation takes about `n²` steps in a good order and `n³` or more in a similar one. No static
//! rating tells them apart, but a few tokens already do.

use std::rc::Rc;

use cverify_model::System;
use cverify_model::system::CounterRule;

use super::space::CounterSpace;
use crate::symbolic::meter::{Fallible, Halt, Meter};
use crate::tuning::symbolic::{MOST_SCALED_TOKENS, STEPS_FOR_TUNING};

/// An order that is at least as quick as the given ones with few tokens. `None` if that tells nothing.
pub fn improve(
    system: &System,
    rules: &[CounterRule],
    initial: &[u64],
    orders: &[Vec<usize>],
    meter: &Rc<Meter>,
) -> Fallible<Option<Vec<usize>>> {
    let most = initial.iter().copied().max().unwrap_or(0);
    if most < 8 {
        return Ok(None);
    }
    let few = (most / 8).clamp(3, MOST_SCALED_TOKENS);
    let scaled: Vec<u64> = initial.iter().map(|&tokens| (tokens * few).div_ceil(most)).collect();
    let cost = |order: &[usize], limit: u64| -> Fallible<Option<u64>> {
        meter.charge(200 + 20 * rules.len() as u64)?;
        let started = meter.steps();
        match meter.attempt(limit, || CounterSpace::new(system, rules, &scaled, order, meter.clone())?.explore()) {
            Err(Halt::Declined(_)) => Ok(None),
            finished => Ok(finished?.map(|()| meter.steps() - started).filter(|&steps| steps <= limit)),
        }
    };
    let (end, mut best, mut least) = (meter.steps() + STEPS_FOR_TUNING, None, STEPS_FOR_TUNING / 32);
    for order in orders {
        if let Some(steps) = cost(order, least)? {
            (best, least) = (Some(order.clone()), steps);
        }
    }
    let Some(mut best) = best else { return Ok(None) };
    let (mut rng, mut failures) = (fastrand::Rng::with_seed(0), 0);
    while meter.steps() < end && failures < 4 * best.len().pow(2) {
        let mut order = best.clone();
        let from = rng.usize(..order.len());
        let mut block: Vec<usize> = order.drain(from..(from + rng.usize(1..4)).min(best.len())).collect();
        if rng.bool() {
            block.reverse();
        }
        let to = rng.usize(..=order.len());
        order.splice(to..to, block);
        failures += 1;
        if let Some(steps) = cost(&order, least - 1)? {
            (best, least, failures) = (order, steps, 0);
        }
    }
    Ok(Some(best))
}
