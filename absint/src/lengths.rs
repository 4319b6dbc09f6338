//! Where numbers get [names](crate::bound): wherever one that is not known sets out on its way to a block's size, or to a
//! comparison in which the library looks a number up.
//!
//! Invariant: a name stands for the number that it was last given. Before it is given another, no value keeps a bound by it.

use cverify_analysis::{CallGraph, FlowGraph};
use cverify_model::{Action, BinaryOp, Expr, Kind, Model, OFFSET_BITS, POINTER_BITS, ProcedureId, TransitionId, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bound::{Bound, Name};
use crate::evaluate::Facts;
use crate::program::Role;
use crate::state::State;
use crate::step::Machine;
use crate::value::Value;

type Step = (ProcedureId, TransitionId);

#[derive(Default)]
pub struct Lengths {
    /// What is named before each transition.
    sites: FxHashMap<Step, Vec<(Expr, Name)>>,
    /// By a name's index: the procedure that gives it.
    givers: Vec<ProcedureId>,
    /// Each procedure, with each of those that it may run and that gives a name again and again.
    renames: FxHashSet<(ProcedureId, ProcedureId)>,
}

fn is_size(model: &Model, variable: VarId) -> bool {
    let it = &model.variables[variable];
    it.hidden && it.sort.width() == OFFSET_BITS && !it.is_shadow()
}

/// The part of which the value is a multiple, plus a constant.
fn linear_core(value: Expr) -> Expr {
    match value.kind() {
        Kind::ZeroExtend(of) | Kind::SignExtend(of) | Kind::Extract(of, 0) => linear_core(of),
        Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl, of, by) if by.is_closed() => {
            linear_core(of)
        }
        _ => value,
    }
}

/// The values that a scalar, or a cell of an array, may be given.
fn given(variable: VarId, value: Expr, all: &mut Vec<Expr>) {
    match value.kind() {
        _ if value.size() > crate::tuning::LARGEST_REFINED => {}
        Kind::Store(before, _, element) => {
            all.push(element);
            given(variable, before, all);
        }
        Kind::Ite(_, then, otherwise) if value.variables().contains(&variable) => {
            given(variable, then, all);
            given(variable, otherwise, all);
        }
        _ => all.extend((!value.sort().is_array()).then_some(value)),
    }
}

fn variable_read(expr: Expr) -> Option<VarId> {
    if let Kind::Select(array, _) = expr.kind() { array.as_var() } else { expr.as_var() }
}

/// For each variable, what it is given and where.
fn sources(model: &Model) -> FxHashMap<VarId, Vec<(Step, Expr)>> {
    let mut sources: FxHashMap<VarId, Vec<(Step, Expr)>> = FxHashMap::default();
    let steps = |id: ProcedureId| {
        TransitionId::enumerate(&model.procedures[id].transitions).map(move |(it, step)| ((id, it), step))
    };
    let returns = |id| steps(id).filter(|(_, step)| matches!(step.action, Action::Return { .. })).collect::<Vec<_>>();
    let returns: Vec<_> = ProcedureId::range(model.procedures.len()).map(returns).collect();
    for (place, step) in ProcedureId::range(model.procedures.len()).flat_map(steps) {
        let mut add = |place, variable, value| {
            let mut values = Vec::new();
            given(variable, value, &mut values);
            sources.entry(variable).or_default().extend(values.into_iter().map(|value| (place, value)));
        };
        step.assignments.iter().for_each(|&(variable, value)| add(place, variable, value));
        if let Action::Call { procedure, arguments, .. } | Action::Spawn { procedure, arguments, .. } = &step.action {
            let passed = model.procedures[*procedure].parameters.iter().zip(arguments);
            passed.for_each(|(&parameter, &argument)| add(place, parameter, argument));
        }
        if let Action::Call { procedure, results, .. } = &step.action {
            for &(place, step) in &returns[*procedure] {
                results.iter().zip(step.action.operands()).for_each(|(&result, &value)| add(place, result, value));
            }
        }
    }
    sources
}

/// The library's variables that it compares with another number of the program's.
fn looked_up(model: &Model) -> impl Iterator<Item = VarId> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for expr in model.transitions().flat_map(|step| step.assignments.iter().map(|it| it.1).chain([step.guard])) {
        expr.visit(|part| {
            if let Kind::Binary(BinaryOp::Eq, left, right) = part.kind()
                && left.width() == 32
                && !left.is_closed()
                && !right.is_closed()
            {
                found.extend(
                    [left, right].into_iter().filter_map(variable_read).filter(|&it| model.variables[it].hidden),
                );
            }
            seen.insert(part)
        });
    }
    found.into_iter()
}

/// The transitions that a run takes at most once.
fn taken_once(model: &Model) -> impl Fn(Step) -> bool {
    let on_cycle: Vec<Vec<bool>> = model.procedures.iter().map(FlowGraph::on_cycles).collect();
    let mut callers = vec![Vec::new(); model.procedures.len()];
    model.processes.iter().for_each(|&process| callers[process].push(None));
    for (id, procedure) in ProcedureId::enumerate(&model.procedures) {
        for (transition, step) in TransitionId::enumerate(&procedure.transitions) {
            if let Action::Call { procedure, .. } | Action::Spawn { procedure, .. } = step.action {
                callers[procedure].push(Some((id, transition)));
            }
        }
    }
    move |mut step: Step| {
        for _ in 0..callers.len() {
            match callers[step.0][..] {
                _ if on_cycle[step.0][model.procedures[step.0].transitions[step.1].from] => break,
                [None] => return true,
                [Some(call)] => step = call,
                _ => break,
            }
        }
        false
    }
}

impl Lengths {
    pub fn of(model: &Model, roles: &[Role], calls: &CallGraph) -> Lengths {
        let sizes = VarId::range(model.variables.len()).filter(|&it| is_size(model, it));
        let mut pending: Vec<VarId> = sizes.chain(looked_up(model)).collect();
        if pending.is_empty() {
            return Lengths::default();
        }
        let (mut lengths, mut sources, is_once) = (Lengths::default(), sources(model), taken_once(model));
        let mut renamers = FxHashSet::default();
        while let Some(variable) = pending.pop() {
            for (step, value) in sources.remove(&variable).unwrap_or_default() {
                let core = linear_core(value);
                let is_fit =
                    |id: &VarId| *id != variable && matches!(roles[*id], Role::Register | Role::Private | Role::Data);
                pending.extend(variable_read(core));
                // An offset may be negative, which no name's number is.
                let is_natural = [8, 16, 32, POINTER_BITS].contains(&core.width());
                if !is_natural || core.is_closed() || core.has_control() || !core.variables().iter().all(is_fit) {
                    continue;
                }
                let named = lengths.sites.entry(step).or_default();
                if named.iter().all(|it| it.0 != core) {
                    named.push((core, Name { index: lengths.givers.len() as u32, is_lasting: is_once(step) }));
                    lengths.givers.push(step.0);
                    renamers.extend((!is_once(step)).then_some(step.0));
                }
            }
        }
        for caller in ProcedureId::range(model.procedures.len()).filter(|_| !renamers.is_empty()) {
            lengths.renames.extend(calls.run_by([caller]).filter(|it| renamers.contains(it)).map(|it| (caller, it)));
        }
        lengths
    }

    pub fn has_fleeting_names(&self) -> bool {
        !self.renames.is_empty()
    }

    /// Whether a call of the procedure may give the name another number.
    pub fn may_rename(&self, callee: ProcedureId, name: Name) -> bool {
        !name.is_lasting && self.renames.contains(&(callee, self.givers[name.index as usize]))
    }
}

impl Machine<'_> {
    /// The state and the facts with the names that are given before the transition, if there are any.
    pub fn with_names(&self, step: Step, state: &State) -> Option<(State, Facts)> {
        let mut named: Option<(State, Facts)> = None;
        for &(expr, name) in self.rely.program.lengths.sites.get(&step)? {
            let (state, facts) = named.as_ref().map_or((state, &[][..]), |it| (&it.0, &it.1));
            let value = self.evaluator(state, facts.to_vec()).value(expr);
            if value.exact_bound().is_some() || value.is_single() || value.is_none() || value.has_symbols() {
                continue;
            }
            let mut state = state.clone();
            if !name.is_lasting {
                state.forget(name);
            }
            let facts = facts.iter().map(|(known, value)| (*known, value.forgetting(|it| it == name))).collect();
            let mut evaluator = self.evaluator(&state, facts);
            evaluator.refine(expr, &Value::any(expr.width()).with_bound(Some(Bound::exactly(name))));
            named = self.commit(&state, evaluator.facts).or(named);
        }
        named
    }
}
