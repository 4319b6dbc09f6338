//! Checks a safety proof: its invariants hold at the start, every step keeps them, and they exclude the goal.
//!
//! The checker does no search and uses nothing that an engine computed: it executes the system from each listed
//! control state to the next cut points, and asks a solver of its own. A control state that is not listed must not
//! be reached.

use std::collections::BTreeMap;

use cverify_abstraction::{Blocks, cut_points};
use cverify_model::expr::Substitution;
use cverify_model::system::Control;
use cverify_model::{
    BinaryOp, Budget, Expr, Goal, Invariant, Kind, LocationId, NodeKind, Outcome, ProcessId, Stop, System,
};
use cverify_smt::{Executor, Flow, Solver, State, Symbols};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("an initial state may be outside the invariant")]
    Start,
    #[error("a step may leave the invariant")]
    Step,
    #[error("the invariant may allow a violation")]
    Goal,
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// `holds` if the checker accepts the invariants.
pub(crate) fn confirmed(blocks: &Blocks, invariants: Vec<Invariant>, budget: &Budget) -> Result<Outcome, Stop> {
    match check_proof(blocks.original(), blocks.goal, &invariants, budget) {
        Ok(()) => Ok(Outcome { invariants, ..Outcome::holds() }),
        Err(Rejection::Stopped(stop)) => Err(stop),
        Err(rejection) => Ok(Outcome::unknown(format!("the proof could not be confirmed: {rejection}"))),
    }
}

pub fn check_proof(system: &System, goal: Goal, invariants: &[Invariant], budget: &Budget) -> Result<(), Rejection> {
    let listed: BTreeMap<&[LocationId], Expr> = invariants.iter().map(|it| (&it.control[..], it.condition)).collect();
    let at = |control: &[LocationId]| listed.get(control).copied().unwrap_or(Expr::bool(false));
    let mut judge = Judge { solver: Solver::new(budget), refuted: FxHashSet::default(), budget };
    let start = system.initial_control();
    judge.refute(!State::initial(system).evaluate(at(&start)), Rejection::Start)?;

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
                if !(node.kind == NodeKind::ProgramEnd && goal == Goal::Error) {
                    steps.push((executor.condition(flow), flow.state.clone(), at(&target)));
                }
            }
        }
        for_each_case(&mut Vec::new(), vec![state.evaluate(invariant)], &mut |values, rest| {
            let values: FxHashMap<Expr, Expr> = values.iter().copied().collect();
            let mut case = Substitution::new(|leaf| values.get(&leaf).copied());
            let rest = case.apply(rest);
            judge.refute(rest.and(case.apply(state.evaluate(bad))), Rejection::Goal)?;
            for (taken, after, kept) in &steps {
                let taken = case.apply(*taken);
                if !taken.is_false() {
                    let kept = kept.substitute_variables(|variable| Some(case.apply(after.get(variable))));
                    judge.refute(rest.and(taken).and(!kept), Rejection::Step)?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

struct Judge<'a> {
    solver: Solver,
    refuted: FxHashSet<Expr>,
    budget: &'a Budget,
}

impl Judge<'_> {
    fn refute(&mut self, condition: Expr, otherwise: Rejection) -> Result<(), Rejection> {
        self.budget.spend(5)?;
        let is_refuted = !self.refuted.insert(condition) || self.solver.refutes(condition)?;
        is_refuted.then_some(()).ok_or(otherwise)
    }
}

type Visit<'a> = dyn FnMut(&[(Expr, Expr)], Expr) -> Result<(), Rejection> + 'a;

/// Splits a conjunction into cases that give variables values, with the rest of each case, since putting values in
/// is much quicker than solving. Together the cases cover the conjunction.
fn for_each_case(values: &mut Vec<(Expr, Expr)>, conditions: Vec<Expr>, visit: &mut Visit) -> Result<(), Rejection> {
    let depth = values.len();
    let mut rest = Vec::new();
    for condition in conditions.into_iter().flat_map(Expr::conjuncts) {
        match value_in(condition) {
            Some((variable, value)) if values.iter().all(|&(known, _)| known != variable) => {
                values.push((variable, value))
            }
            _ => rest.push(condition),
        }
    }
    let gives_values = |case: &Expr| (!*case).conjuncts().into_iter().any(|part| value_in(part).is_some());
    let choice = rest.iter().position(|&condition| {
        let denied_cases = (!condition).conjuncts();
        denied_cases.len() > 1 && denied_cases.iter().any(gives_values)
    });
    match choice.map(|at| rest.remove(at)) {
        Some(choice) => {
            for denied in (!choice).conjuncts() {
                for_each_case(values, [&rest[..], &[!denied]].concat(), visit)?;
            }
        }
        None => visit(values, Expr::all(rest))?,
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
