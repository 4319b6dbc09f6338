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
use cverify_smt::{Executor, Flow, Horn, Prover, Solved, State, Symbols, has_products};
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

/// Whether the conditions, one for each relation, make every clause true.
pub(crate) fn check_solution(horn: &Horn, solution: &[Expr], budget: &Budget) -> Result<bool, Stop> {
    let mut judge = Judge::new(budget);
    let meaning = |it: &cverify_smt::Application| horn.instance(solution[it.relation], it);
    for clause in &horn.clauses {
        let premise = Expr::all(clause.body.iter().map(meaning)).and(clause.constraint);
        if !judge.implies(premise, clause.head.as_ref().map_or(Expr::bool(false), meaning))? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn check_proof(system: &System, goal: Goal, invariants: &[Invariant], budget: &Budget) -> Result<(), Rejection> {
    check(system, goal, true, invariants, budget)
}

/// [`check_proof`], except that the invariants may allow errors.
pub(crate) fn check_inductive(system: &System, invariants: &[Invariant], budget: &Budget) -> Result<(), Rejection> {
    check(system, Goal::Error, false, invariants, budget)
}

fn check(
    system: &System,
    goal: Goal,
    is_safe: bool,
    invariants: &[Invariant],
    budget: &Budget,
) -> Result<(), Rejection> {
    let listed: BTreeMap<&[LocationId], Expr> = invariants.iter().map(|it| (&it.control[..], it.condition)).collect();
    let at = |control: &[LocationId]| listed.get(control).copied().unwrap_or(Expr::bool(false));
    let mut judge = Judge::new(budget);
    let start = system.initial_control();
    judge.require(Expr::bool(true), State::initial(system).evaluate(at(&start)), Rejection::Start)?;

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
            judge.require(rest, !case.apply(state.evaluate(bad)), Rejection::Goal)?;
            for (taken, after, kept) in &steps {
                let taken = case.apply(*taken);
                if !taken.is_false() {
                    let kept = kept.substitute_variables(|variable| Some(case.apply(after.get(variable))));
                    judge.require(rest.and(taken), kept, Rejection::Step)?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

struct Judge<'a> {
    prover: Prover,
    refuted: FxHashSet<Expr>,
    budget: &'a Budget,
}

impl<'a> Judge<'a> {
    /// A conjunction that takes more work than this is tried part by part.
    const WORK_FOR_THE_WHOLE: u64 = 40_000;

    fn new(budget: &'a Budget) -> Judge<'a> {
        Judge { prover: Prover::new(budget), refuted: FxHashSet::default(), budget }
    }

    fn require(&mut self, premise: Expr, conclusion: Expr, otherwise: Rejection) -> Result<(), Rejection> {
        self.implies(premise, conclusion)?.then_some(()).ok_or(otherwise)
    }

    fn implies(&mut self, premise: Expr, conclusion: Expr) -> Result<bool, Stop> {
        self.budget.spend(2)?;
        let broken = premise.and(!conclusion);
        if broken.is_false() || self.refuted.contains(&broken) {
            return Ok(true);
        }
        let parts = conclusion.conjuncts();
        let solved = match parts.len() {
            0 | 1 => self.prover.solve(broken, None)?,
            _ if has_products(conclusion) => Solved::Unknown,
            _ => self.prover.solve(broken, Some(Self::WORK_FOR_THE_WHOLE))?,
        };
        match solved {
            Solved::Unsat => Ok(self.refuted.insert(broken)),
            Solved::Unknown if parts.len() > 1 => {
                let (first, second) = parts.split_at(parts.len() / 2);
                Ok(self.implies(premise, Expr::all(first.to_vec()))?
                    && self.implies(premise, Expr::all(second.to_vec()))?)
            }
            _ => Ok(false),
        }
    }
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
