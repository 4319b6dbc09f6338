//! Values without an address. One gets a variable only if a later step reads it.

use cverify_analysis::{Liveness, VarSet};
use cverify_model::{
    Action, Budget, Expr, Kind, Location, LocationId, Model, Notation, Procedure, ProcedureId, Scope, Sort, Transition,
    VarId, Variable,
};
use rustc_hash::FxHashMap;

use super::layout::{declare, hidden};
use super::uninit::UNWRITTEN;

/// Until the procedure is finished, temporaries are variables from this number on.
const FIRST: usize = 1 << 31;

struct Temporary {
    variable: Expr,
    is_pointer: bool,
    /// It may hold the last pointer to a block, so it is cleared as soon as it is dead.
    is_root: bool,
}

#[derive(Default)]
pub struct Temporaries(Vec<Temporary>);

impl Temporaries {
    pub fn declare(&mut self, sort: Sort, is_pointer: bool, is_root: bool) -> Expr {
        let variable = Expr::var(VarId::new(FIRST + self.0.len()), sort);
        self.0.push(Temporary { variable, is_pointer, is_root });
        variable
    }

    pub fn get(&self, index: usize) -> Expr {
        self.0[index].variable
    }

    fn find(&self, variable: VarId) -> Option<&Temporary> {
        self.0.get(variable.index().checked_sub(FIRST)?)
    }

    /// `settings` are each transition's assignments to temporaries.
    pub fn finish(
        &self,
        mut procedure: Procedure,
        settings: &[Vec<(VarId, Expr)>],
        owner: ProcedureId,
        model: &mut Model,
    ) -> Procedure {
        keep_live_settings(&mut procedure, settings, self);
        procedure.transitions.iter_mut().for_each(drop_unused_inputs);
        let mut declared: FxHashMap<VarId, Expr> = FxHashMap::default();
        rename(&mut procedure, |id| {
            let (temporary, number) = (self.find(id)?, declared.len() + 1);
            Some(*declared.entry(id).or_insert_with(|| {
                let notation = if temporary.is_pointer { Notation::Pointer } else { Notation::Signed };
                let plain = hidden(format!("t{number}"), temporary.variable.sort(), Scope::Local(owner));
                let variable = declare(model, Variable { notation, ..plain });
                if let Some(heap) = model.heap.as_mut().filter(|_| temporary.is_root) {
                    heap.roots.extend(variable.as_var());
                }
                variable
            }))
        });
        procedure
    }
}

fn rename(procedure: &mut Procedure, mut replacement: impl FnMut(VarId) -> Option<Expr>) {
    for transition in &mut procedure.transitions {
        let received = match &mut transition.action {
            Action::Call { results, .. } => &mut results[..],
            Action::Spawn { number, .. } => number.as_mut_slice(),
            _ => &mut [],
        };
        for id in transition.assignments.iter_mut().map(|(id, _)| id).chain(received) {
            *id = replacement(*id).and_then(Expr::as_var).unwrap_or(*id);
        }
    }
    let mut substitution = cverify_model::expr::Substitution::new(|leaf: Expr| replacement(leaf.as_var()?));
    let annotations = procedure.locations.iter_mut().flat_map(Location::expressions_mut);
    for expr in procedure.transitions.iter_mut().flat_map(expressions_mut).chain(annotations) {
        *expr = substitution.apply(*expr);
    }
}

/// The arguments or returned values.
pub fn operands_mut(action: &mut Action) -> &mut [Expr] {
    match action {
        Action::Call { arguments, .. } | Action::Spawn { arguments, .. } => arguments,
        Action::Return { values } => values,
        Action::None | Action::AtomicBegin | Action::AtomicEnd => &mut [],
    }
}

fn expressions_mut(transition: &mut Transition) -> impl Iterator<Item = &mut Expr> {
    let operands = operands_mut(&mut transition.action);
    let assigned = transition.assignments.iter_mut().map(|(_, value)| value);
    assigned.chain(operands).chain([&mut transition.guard]).chain(transition.lock.as_mut().map(|event| &mut event.lock))
}

/// Also clears each temporary that may hold the last pointer to a block, as soon as it is dead.
fn keep_live_settings(procedure: &mut Procedure, settings: &[Vec<(VarId, Expr)>], temporaries: &Temporaries) {
    let live = live_temporaries(procedure, settings, temporaries);
    let is_root = |variable: &VarId| temporaries.find(*variable).is_some_and(|temporary| temporary.is_root);
    for (transition, settings) in procedure.transitions.iter_mut().zip(settings) {
        if matches!(transition.action, Action::Return { .. }) {
            continue;
        }
        let (after, received) = (&live[transition.to], Vec::from_iter(transition.writes()));
        transition
            .assignments
            .extend(settings.iter().filter(|(set, _)| after.contains(*set) && !received.contains(set)));
        let dying = live[transition.from].without(after);
        transition.assignments.extend(dying.iter().filter(is_root).map(|root| (root, super::pointers::null())));
        if let Action::Call { results, .. } = &mut transition.action {
            results.retain(|&result| after.contains(result));
        }
    }
}

fn live_temporaries(procedure: &Procedure, settings: &[Vec<(VarId, Expr)>], temporaries: &Temporaries) -> Vec<VarSet> {
    let is_temporary = |variable| temporaries.find(variable).is_some();
    let mut liveness = Liveness::new(procedure.locations.len(), &is_temporary);
    for (id, location) in LocationId::enumerate(&procedure.locations) {
        liveness.read(id, location.expressions());
    }
    for (step, settings) in procedure.transitions.iter().zip(settings) {
        liveness.read(step.from, expressions(step));
        if !matches!(step.action, Action::Return { .. }) {
            liveness.step(step.from, step.to, step.writes().chain(settings.iter().map(|it| it.0)), settings);
        }
    }
    liveness.solve(procedure.entry, &Budget::default()).expect("the budget has no limit")
}

fn expressions(transition: &Transition) -> impl Iterator<Item = Expr> {
    transition.expressions().chain(transition.lock.as_ref().map(|event| event.lock))
}

/// A named input stays even when it is ignored: a native replay has to supply a value for each call.
fn drop_unused_inputs(transition: &mut Transition) {
    let mut kept: Vec<_> = transition
        .inputs
        .iter()
        .map(|input| input.source.as_deref().is_some_and(|source| source != UNWRITTEN))
        .collect();
    for leaf in expressions(transition).filter(|expr| expr.has_inputs()).flat_map(Expr::leaves) {
        if let Kind::Input(number) = leaf.kind() {
            kept[number as usize] = true;
        }
    }
    if kept.iter().all(|kept| *kept) {
        return;
    }
    let mut flags = kept.iter();
    transition.inputs.retain(|_| flags.next() == Some(&true));
    let numbers: Vec<u32> =
        kept.iter().scan(0, |next, kept| Some(std::mem::replace(next, *next + u32::from(*kept)))).collect();
    for expr in expressions_mut(transition).filter(|expr| expr.has_inputs()) {
        *expr = expr.substitute(|leaf| match leaf.kind() {
            Kind::Input(number) => Some(Expr::input(numbers[number as usize], leaf.sort())),
            _ => None,
        });
    }
}
