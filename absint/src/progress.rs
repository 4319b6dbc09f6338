//! How the loops of a procedure advance, which says what to unroll and where to stop widening. Any guess here is sound.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cverify_analysis::{Loops, VarSet};
use cverify_model::expr::signed;
use cverify_model::{
    BinaryOp, Expr, Kind, LocationId, POINTER_BITS, Procedure, Scope, Transition, TransitionId, VarId,
};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::number::MAX_WIDTH;
use crate::program::{Program, Role};
use crate::tuning::MOST_THRESHOLDS;

/// A variable that a loop counts with, and the operands of a comparison of it that can end the loop.
#[derive(Clone, Copy, PartialEq)]
pub struct Counter {
    pub variable: VarId,
    pub test: [Expr; 2],
}

/// The variables that advance at a location.
#[derive(Clone, Default)]
pub struct Advancing {
    /// Those of all loops around it.
    pub counters: Vec<Counter>,
    /// How many of them, at the end, are the innermost loop's.
    innermost: usize,
    /// Those by which a loop walks a constant table. Its entries end the walk, as a terminator does. All of a procedure's
    /// locations share them, since what follows a walk is about the entry at which it has stopped.
    pub cursors: Rc<[VarId]>,
}

impl Advancing {
    pub fn innermost_counters(&self) -> &[Counter] {
        &self.counters[self.counters.len() - self.innermost..]
    }
}

/// How to widen at the head of a loop.
pub struct Widening {
    /// The numbers at which the loop may end.
    pub thresholds: Vec<u64>,
    /// A variable that neither the loop nor its callees write grows only with an outer loop, which knows better where to stop.
    pub written: BTreeSet<VarId>,
}

pub struct Progress {
    pub widenings: BTreeMap<LocationId, Widening>,
    pub at: Vec<Advancing>,
    /// The pointers that are set, outside any loop that counts, to an element whose index is not constant.
    pub choices: BTreeSet<VarId>,
}

impl Progress {
    pub fn new(
        program: &Program,
        procedure: &Procedure,
        outgoing: &[Vec<TransitionId>],
        loops: &Loops,
        live: &[VarSet],
    ) -> Progress {
        let is_live =
            |id: VarId, at: LocationId| live[at].contains(id) || program.model.variables[id].scope == Scope::Thread;
        let (widenings, choices, mut walking) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        let mut progress = Progress { widenings, at: vec![Advancing::default(); outgoing.len()], choices };
        for body in loops.end.iter().enumerate().filter_map(|(head, &end)| Some(head..end?)) {
            let steps_at =
                |position: usize| outgoing[loops.order[position]].iter().map(|&it| &procedure.transitions[it]);
            let steps = body.clone().flat_map(steps_at);
            let tests = comparisons(steps.clone().filter(|step| !body.contains(&loops.position[step.to])));
            let written = program.written_by(steps.clone());
            progress
                .widenings
                .insert(loops.order[body.start], Widening { thresholds: thresholds(&tests, steps.clone()), written });
            let mut counters = Vec::new();
            for variable in stepped(program, steps, 5) {
                let own = tests.iter().filter(|test| test.iter().any(|&it| is_over(it, variable, 4)));
                counters.extend(own.map(|&test| Counter { variable, test }));
            }
            counters.dedup();
            let past_inner =
                |&position: &usize| Some(loops.end[position].filter(|_| position > body.start).unwrap_or(position + 1));
            let outside_inner =
                std::iter::successors(Some(body.start), |it| past_inner(it).filter(|&it| it < body.end));
            walking.extend(cursors(program, outside_inner.flat_map(steps_at)));
            for &location in &loops.order[body] {
                let counting: Vec<_> = counters.iter().filter(|it| is_live(it.variable, location)).collect();
                progress.at[location].innermost = counting.len();
                progress.at[location].counters.extend(counting);
            }
        }
        for step in procedure.transitions.iter().filter(|_| program.precision.elements > 0) {
            let is_choice = |&&(id, value): &&(VarId, Expr)| {
                program.roles[id] == Role::Register && program.is_pointer(id) && is_element(value)
            };
            let chosen = step.assignments.iter().filter(is_choice).map(|it| it.0);
            progress.choices.extend(chosen.filter(|_| progress.at[step.from].counters.is_empty()));
        }
        let cursors: Rc<[VarId]> = walking.union(&progress.choices).copied().collect();
        progress.at.iter_mut().for_each(|it| it.cursors = cursors.clone());
        progress
    }
}

/// Whether the address has an index that is scaled by the size of a struct.
fn is_element(address: Expr) -> bool {
    match address.kind() {
        Kind::Binary(BinaryOp::Mul | BinaryOp::Shl, index, _) => !index.is_closed(),
        Kind::Binary(BinaryOp::Add | BinaryOp::Concat, left, right) => is_element(left) || is_element(right),
        _ => false,
    }
}

fn is_over(expr: Expr, variable: VarId, largest: u32) -> bool {
    expr.size() <= largest && expr.variables() == [variable]
}

/// The registers that these steps compute from their own values alone, by an expression of at most this size.
fn stepped<'a>(
    program: &Program,
    steps: impl Iterator<Item = &'a Transition>,
    largest: u32,
) -> impl Iterator<Item = VarId> {
    let assignments = steps.flat_map(|step| &step.assignments);
    assignments.filter(move |it| program.roles[it.0] == Role::Register && is_over(it.1, it.0, largest)).map(|it| it.0)
}

fn cursors<'a>(program: &Program, steps: impl Iterator<Item = &'a Transition> + Clone) -> BTreeSet<VarId> {
    let mut indexing = BTreeSet::new();
    let mut seen = FxHashSet::default();
    for expr in steps.clone().flat_map(Transition::expressions) {
        expr.visit(|part| {
            if let Kind::Select(array, index) = part.kind()
                && array
                    .as_var()
                    .is_some_and(|it| program.is_constant[it] && program.model.variables[it].initial.is_some())
            {
                indexing.extend(index.variables());
            }
            seen.insert(part)
        });
    }
    stepped(program, steps, 8).filter(|it| indexing.contains(it)).collect()
}

/// The constants of the tests that end a loop and of its first other ones, with their neighbours.
fn thresholds<'a>(ending: &IndexSet<[Expr; 2]>, steps: impl Iterator<Item = &'a Transition>) -> Vec<u64> {
    let others = comparisons(steps).into_iter().filter(|test| test[0].width() < POINTER_BITS).take(MOST_THRESHOLDS);
    let constants = ending.iter().copied().chain(others).flatten();
    let constants = constants.filter_map(|it| Some(signed(it.as_const()?, it.width()) as u64));
    BTreeSet::from_iter(constants.flat_map(|it| [it.wrapping_sub(1), it, it.wrapping_add(1)])).into_iter().collect()
}

fn comparisons<'a>(steps: impl Iterator<Item = &'a Transition>) -> IndexSet<[Expr; 2]> {
    let atoms = steps.flat_map(|step| step.guard.atoms());
    let operands = |atom: Expr| match atom.kind() {
        Kind::Binary(_, left, right) if !left.sort().is_array() && left.width() <= MAX_WIDTH => Some([left, right]),
        _ => None,
    };
    atoms.filter_map(operands).collect()
}
