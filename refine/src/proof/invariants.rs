//! Checks a safety proof: its invariants hold at the start, every step keeps them, and they exclude the goal.
//!
//! The checker does no search and uses nothing that an engine computed: it executes the system from each listed
//! control state to the next cut points, and asks a solver of its own. A control state that is not listed must not
//! be reached.

use std::collections::BTreeMap;

use cverify_abstraction::cut_points;
use cverify_model::expr::Substitution;
use cverify_model::system::Control;
use cverify_model::{BinaryOp, Budget, Expr, Goal, InductiveProof, Kind, LocationId, NodeKind, ProcessId};
use cverify_smt::{Executor, Flow, State, Symbols};
use rustc_hash::FxHashMap;

use super::implication::{Implications, Rejection};

/// Under k-induction the invariants may allow errors.
pub fn check(proof: &InductiveProof, budget: &Budget) -> Result<(), Rejection> {
    let (system, goal, invariants, is_safe) = (&proof.system, proof.goal, &proof.invariants, proof.depth.is_none());
    let listed: BTreeMap<&[LocationId], Expr> = invariants.iter().map(|it| (&it.control[..], it.condition)).collect();
    let at = |control: &[LocationId]| listed.get(control).copied().unwrap_or(Expr::bool(false));
    let mut implications = Implications::new(budget);
    let start = system.initial_control();
    implications.require(Expr::bool(true), State::initial(system).evaluate(at(&start)), Rejection::Start)?;

    let cuts = cut_points(system, goal);
    let mut executor = Executor::new(system, Symbols::default());
    let mut exits: FxHashMap<(ProcessId, LocationId), BTreeMap<LocationId, Flow>> = FxHashMap::default();
    // Only initial states are at a node that nothing enters.
    let is_entered = system.processes.len() > 1 || system.edges().any(|edge| edge.to == LocationId(0));
    for (&control, &invariant) in &listed {
        let state = if is_entered || control != start { State::arbitrary(system) } else { State::initial(system) };
        let bad = Control::exact(system, control).violates(goal).ok_or(Rejection::Goal)?;
        let mut steps = Vec::new();
        let only = system.exclusive(control);
        for process in ProcessId::range(control.len()).filter(|&process| only.is_none_or(|only| only == process)) {
            let (from, is_cut) = (control[process], |node: LocationId| cuts[process][node]);
            let block = || executor.block(process, from, Flow::new(state.clone()), &is_cut);
            for (&to, flow) in &*exits.entry((process, from)).or_insert_with(block) {
                let mut target = control.to_vec();
                target[process] = to;
                let node = &system.processes[process].nodes[to];
                let is_over = node.kind == NodeKind::ProgramEnd && goal == Goal::Error;
                if !is_over && (is_safe || node.kind != NodeKind::Error) {
                    steps.push((executor.condition(flow), flow.state.clone(), at(&target)));
                }
            }
        }
        for_each_case(&mut Vec::new(), Expr::bool(true), state.evaluate(invariant), &mut |values, rest| {
            let values: FxHashMap<Expr, Expr> = values.iter().copied().collect();
            let mut case = Substitution::new(|leaf| values.get(&leaf).copied());
            let rest = case.apply(rest);
            implications.require(rest, !case.apply(state.evaluate(bad)), Rejection::Goal)?;
            for (taken, after, kept) in &steps {
                let taken = case.apply(*taken);
                if !taken.is_false() {
                    let kept = kept.substitute_variables(|variable| Some(case.apply(after.get(variable))));
                    implications.require(rest.and(taken), kept, Rejection::Step)?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

type Visit<'a> = dyn FnMut(&[(Expr, Expr)], Expr) -> Result<(), Rejection> + 'a;

/// Splits a condition into cases that give variables values, with the rest of each case, since putting values in is
/// much quicker than solving. Together the cases cover the condition, and they are no more than its disjuncts.
fn for_each_case(
    values: &mut Vec<(Expr, Expr)>,
    settled: Expr,
    condition: Expr,
    visit: &mut Visit,
) -> Result<(), Rejection> {
    let depth = values.len();
    let mut rest = Vec::new();
    for part in condition.conjuncts() {
        match value_in(part) {
            Some((variable, value)) if values.iter().all(|&(known, _)| known != variable) => {
                values.push((variable, value))
            }
            _ => rest.push(part),
        }
    }
    rest.sort_by_key(|part| part.size());
    let gives_values = |denied: &Expr| (!*denied).conjuncts().into_iter().any(|part| value_in(part).is_some());
    let choice = rest.pop_if(|largest| {
        let denied_cases = (!*largest).conjuncts();
        denied_cases.len() > 1 && denied_cases.iter().any(gives_values)
    });
    let settled = settled.and(Expr::all(rest));
    match choice {
        Some(choice) => {
            (!choice).conjuncts().into_iter().try_for_each(|denied| for_each_case(values, settled, !denied, visit))?
        }
        None => visit(values, settled)?,
    }
    values.truncate(depth);
    Ok(())
}

fn value_in(condition: Expr) -> Option<(Expr, Expr)> {
    match condition.kind() {
        Kind::Binary(BinaryOp::Eq, variable, value) if variable.is_free_leaf() && value.is_closed() => {
            Some((variable, value))
        }
        Kind::Not(variable) if variable.is_free_leaf() => Some((variable, Expr::bool(false))),
        Kind::Var(_) => Some((condition, Expr::bool(true))),
        _ => None,
    }
}
