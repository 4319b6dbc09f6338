//! The `uninit` check: each variable that needs one gets a shadow, with a bit set for each bit that was never written.
//!
//! Translation marks the inputs that stand for unwritten memory, and leaves a probe at each use that needs a written
//! value. Shadows then go through the finished model as values do, by the rules of MemorySanitizer (Stepanov and
//! Serebryany, 2015), and each probe becomes a fault. No run changes.
//!
//! Invariant: where [`Taint`] says that a variable is fully written, its shadow is zero or missing.

mod shadow;
mod taint;

use cverify_model::{
    Action, Expr, Fault, FaultKind, Kind, Location, LocationId, Model, Procedure, ProcedureId, Sort, Transition, VarId,
    Variable,
};
use rustc_hash::FxHashSet;

use self::shadow::{all_unwritten, shadow};
use self::taint::Taint;
use super::layout::{declare, hidden};
use super::rebinding::LEFT;
use super::temporaries::operands_mut;
use super::translator::Translator;

/// Until the model is instrumented, the source of an input that stands for unwritten memory.
pub const UNWRITTEN: &str = "unwritten";

impl Translator<'_> {
    pub fn unwritten(&mut self, sort: Sort) -> Expr {
        let source = self.facts.options.checks_uninit.then(|| UNWRITTEN.into());
        self.builder.input(cverify_model::Input { source, ..cverify_model::Input::unnamed(sort) })
    }

    /// `what` names the value in a sentence.
    pub fn require_written(&mut self, value: Expr, what: &str) {
        if self.runs && self.facts.options.checks_uninit && !value.is_closed() {
            self.builder.probe(value, format!("{what} is uninitialised"));
        }
    }
}

/// Those of the `unwritten` variables that start arbitrary do so because nothing has written them.
pub fn instrument(model: &mut Model, unwritten: &[VarId]) {
    let take_probes =
        |procedure: &mut Procedure| procedure.transitions.extract_if(.., |it| it.name.is_some()).collect();
    let mut probes: Vec<Vec<Transition>> = model.procedures.iter_mut().map(take_probes).collect();
    let from_start: Vec<_> = unwritten.iter().copied().filter(|&it| model.variables[it].start().is_none()).collect();
    let taint = Taint::of(model, &from_start);
    for (procedure, probes) in ProcedureId::range(probes.len()).zip(&mut probes) {
        probes.retain(|probe| taint.reaches(procedure, probe, probe.action.operands()[0]));
    }
    let mut is_needed = model.sources_of(probes.iter().flatten().map(|probe| probe.action.operands()[0]));
    is_needed.iter_mut().zip(&taint.anywhere).for_each(|(is_needed, is_tainted)| *is_needed &= is_tainted);
    let mut shadows = Shadows::declare(model, taint, is_needed, &from_start);
    for (id, probes) in ProcedureId::range(probes.len()).zip(probes) {
        shadows.instrument(model, id, probes);
    }
    let inputs = model.procedures.iter_mut().flat_map(|it| &mut it.transitions).flat_map(|step| &mut step.inputs);
    inputs.for_each(|input| _ = input.source.take_if(|source| source == UNWRITTEN));
}

/// A model with the same runs, transitions and variables, in which shadows stand still. `None` if it has none.
pub fn without_shadows(model: &Model) -> Option<Model> {
    let zero = |variable: &Variable| variable.is_shadow().then(|| Expr::zero(variable.sort));
    let zeros: Vec<_> = model.variables.iter().map(zero).collect();
    zeros.iter().flatten().next()?;
    let mut model = model.clone();
    for procedure in &mut model.procedures {
        procedure.locations.iter_mut().for_each(|at| at.faults.retain(|fault| fault.kind != FaultKind::Uninit));
        for step in &mut procedure.transitions {
            step.assignments.retain(|&(variable, _)| zeros[variable].is_none());
            for expr in operands_mut(&mut step.action).iter_mut().chain([&mut step.guard]) {
                *expr = expr.substitute_variables(|variable| zeros[variable]);
            }
        }
    }
    Some(model)
}

/// The variables that have a shadow, and any others of the same names.
pub fn shadowed(model: &Model) -> impl Iterator<Item = VarId> {
    let names: FxHashSet<_> = model.variables.iter().filter_map(|it| it.name.strip_suffix(Variable::SHADOW)).collect();
    VarId::range(model.variables.len()).filter(move |&id| names.contains(&*model.variables[id].name))
}

struct Shadows {
    taint: Taint,
    of: Vec<Option<Expr>>,
    /// By procedure: the positions of the parameters that have shadows, and whether its result has one.
    signatures: Vec<(Vec<usize>, bool)>,
}

impl Shadows {
    fn declare(model: &mut Model, taint: Taint, mut is_needed: Vec<bool>, from_start: &[VarId]) -> Shadows {
        let calls = || {
            model.transitions().filter_map(|step| match &step.action {
                Action::Call { procedure, results, .. } if taint.results[*procedure] => {
                    Some((*procedure, *results.first()?))
                }
                _ => None,
            })
        };
        let mut returns_shadow = vec![false; model.procedures.len()];
        calls().for_each(|(callee, receiver)| returns_shadow[callee] |= is_needed[receiver]);
        calls().for_each(|(callee, receiver)| is_needed[receiver] |= returns_shadow[callee]);
        let mut of = vec![None; is_needed.len()];
        for id in VarId::range(of.len()).filter(|&id| is_needed[id]) {
            let Variable { name, sort, scope, length, .. } = &model.variables[id];
            let initial = Some(if from_start.contains(&id) { all_unwritten(*sort) } else { Expr::zero(*sort) });
            let variable =
                Variable { initial, length: *length, ..hidden(format!("{name}{}", Variable::SHADOW), *sort, *scope) };
            of[id] = Some(declare(model, variable));
        }
        let shadowed = |it: &Procedure| (0..it.parameters.len()).filter(|&at| is_needed[it.parameters[at]]).collect();
        Shadows { taint, of, signatures: model.procedures.iter().map(shadowed).zip(returns_shadow).collect() }
    }

    fn at(&self, procedure: ProcedureId, step: &Transition, expr: Expr) -> Expr {
        shadow(expr, &|leaf| {
            let is_tainted = self.taint.reaches(procedure, step, leaf);
            leaf.as_var().map_or_else(|| Some(all_unwritten(leaf.sort())), |it| self.of[it]).filter(|_| is_tainted)
        })
    }

    fn variable(&self, of: VarId) -> Option<VarId> {
        self.of[of]?.as_var()
    }

    fn instrument(&mut self, model: &mut Model, id: ProcedureId, probes: Vec<Transition>) {
        let procedure = &mut model.procedures[id];
        let parameters: Vec<_> =
            procedure.parameters.iter().filter_map(|&parameter| self.variable(parameter)).collect();
        procedure.parameters.extend(parameters);
        if self.signatures[id].1 {
            procedure.results.push(procedure.results[0]);
        }
        procedure.transitions.iter_mut().for_each(|step| self.carry(id, step));
        for mut probe in probes {
            let condition = probe.guard.and(self.at(id, &probe, probe.action.operands()[0]).is_nonzero());
            let fault = Fault { kind: FaultKind::Uninit, condition, message: probe.name.take().unwrap_or_default() };
            if condition.has_inputs() {
                // A fault cannot depend on an input, so a step of its own makes the choice.
                let faults = vec![Fault { condition: Expr::bool(true), ..fault }];
                let to = LocationId::push(
                    &mut procedure.locations,
                    Location { span: probe.span, faults, ..Location::default() },
                );
                procedure.transitions.push(Transition {
                    to,
                    guard: condition,
                    action: Action::None,
                    optional: true,
                    ..probe
                });
            } else if !condition.is_false() {
                procedure.locations[probe.from].faults.push(fault);
            }
        }
    }

    /// Lets the step do to the shadows what it does to the values.
    fn carry(&self, id: ProcedureId, step: &mut Transition) {
        // A variable that one binding may leave unwritten bits in, another may too.
        let is_left =
            |value: Expr| matches!(value.kind(), Kind::Input(it) if step.inputs[it as usize].guess() == Some(LEFT));
        let shadow = |value: Expr| if is_left(value) { all_unwritten(value.sort()) } else { self.at(id, step, value) };
        let assigned = step.assignments.iter().filter_map(|&(it, value)| Some((self.variable(it)?, shadow(value))));
        let mut assigned: Vec<_> = assigned.filter(|&(variable, value)| value.as_var() != Some(variable)).collect();
        let passed: Vec<_> = match &step.action {
            Action::Call { procedure, arguments, .. } | Action::Spawn { procedure, arguments, .. } => {
                self.signatures[*procedure].0.iter().map(|&at| self.at(id, step, arguments[at])).collect()
            }
            Action::Return { values } if self.signatures[id].1 => vec![self.at(id, step, values[0])],
            _ => Vec::new(),
        };
        let received = step.writes().nth(step.assignments.len()).and_then(|receiver| self.of[receiver]);
        match &mut step.action {
            Action::Call { procedure, arguments, results } if self.signatures[*procedure].1 => {
                arguments.extend(passed);
                results.extend(received.and_then(Expr::as_var));
            }
            Action::Call { arguments, .. } | Action::Spawn { arguments, .. } | Action::Return { values: arguments } => {
                arguments.extend(passed);
                if let Some((variable, sort)) = received.and_then(|it| Some((it.as_var()?, it.sort()))) {
                    assigned.retain(|it| it.0 != variable);
                    assigned.push((variable, Expr::zero(sort)));
                }
            }
            _ => {}
        }
        step.assignments.extend(assigned);
    }
}
