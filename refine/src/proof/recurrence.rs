//! Checks a recurrent set: a run can start in it, and for each mark every state in it has a block that stays in it and
//! raises the mark or lowers the mark's rank. Ranks cannot fall for ever, so some run raises each mark in turn
//! without end.

use cverify_model::{Budget, Expr, LocationId, ProcessId, RecurrentPart, RecurrentSet};
use cverify_smt::{Executor, Flow, State, Symbols};

use super::implication::Rejection;
use crate::oracle::Oracle;

pub fn check_recurrent_set(set: &RecurrentSet, budget: &Budget) -> Result<(), Rejection> {
    let (system, mut oracle) = (&set.product, Oracle::new(budget));
    let mut executor = Executor::new(system, Symbols::default());
    let mut unmarked = State::arbitrary(system);
    set.marks.iter().for_each(|&mark| unmarked.set(mark, Expr::bool(false)));
    let mut is_entered = false;
    for part in &set.parts {
        let is_first = part.node == LocationId(0);
        let start = if is_first { State::initial(system) } else { unmarked.clone() };
        let states = start.evaluate(part.condition);
        is_entered = is_entered || (is_first && oracle.find(states)?.solution().is_some());
        let exits = executor.block(ProcessId(0), part.node, Flow::new(start.clone()), &|node| set.cut_points[node]);
        for mark in 0..set.marks.len().max(1) {
            let goes_on = |(&to, flow): (&LocationId, &Flow)| {
                let raises = set.marks.get(mark).map_or(Expr::bool(true), |&flag| flow.state.get(flag));
                let enters = |next: &RecurrentPart| {
                    let falls = is_below((&flow.state, &next.ranks[mark]), (&start, &part.ranks[mark]));
                    flow.state.evaluate(next.condition).and(raises.or(falls))
                };
                executor.condition(flow).and(Expr::any(set.parts.iter().filter(|next| next.node == to).map(enters)))
            };
            if !oracle.cover(states, Expr::any(exits.iter().map(goes_on)))?.is_whole && oracle.may_hold(states)? {
                return Err(Rejection::Exit);
            }
        }
    }
    is_entered.then_some(()).ok_or(Rejection::Entry)
}

/// Lexicographically, each rank in its state.
fn is_below((after, lower): (&State, &[Expr]), (before, higher): (&State, &[Expr])) -> Expr {
    lower.iter().zip(higher).rev().fold(Expr::bool(false), |later, (&lower, &higher)| {
        let width = lower.width().max(higher.width());
        let (lower, higher) =
            (after.evaluate(lower).resize(width, false), before.evaluate(higher).resize(width, false));
        lower.ult(higher).or(lower.equals(higher).and(later))
    })
}
