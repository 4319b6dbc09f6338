//! Whether an order weaker than sequential consistency could change an answer.
//!
//! Only the variables in a question's slice can. If no access to them races, but for those that are sequentially
//! consistent, all runs are sequentially consistent on them (Adve and Hill, 1990). The same is true if,
//! locks and joins apart, there is just one such variable, since every model keeps one location coherent.
//!
//! Otherwise the racing variables are given up: each read of one gets any value, which covers every order. A safety proof
//! of that program stands if the remaining variables do not race in it.

use std::collections::BTreeSet;

use cverify_flatten::Question;
use cverify_frontend::shadowed;
use cverify_model::{
    Access, Action, Check, Expr, Input, Location, LocationId, Model, Procedure, Scope, Trace, VarId, Variable,
};

/// The variables on which a race would matter. With `undefined`, the faults that end a run matter too.
pub fn exposure(model: &Model, questions: &[Question], undefined: bool) -> BTreeSet<VarId> {
    let asks_for_races = questions.contains(&Question::Race);
    let all = || model.locations().flat_map(|at| at.accesses.iter().map(move |access| (at, access)));
    let can_fail = |question: &Question| match question {
        Question::Faults(check) => model.has_faults(*check),
        Question::Race => all().any(|(_, access)| !access.atomic),
        _ => true,
    };
    if !model.is_concurrent() || !questions.iter().any(can_fail) {
        return BTreeSet::new();
    }
    let slice = slice(model, questions, undefined);
    let accesses: Vec<_> = all().filter(|(_, access)| slice[access.variable]).collect();
    let variables = |is_chosen: &dyn Fn(&Access) -> bool| -> BTreeSet<VarId> {
        accesses.iter().filter(|(_, access)| is_chosen(access)).map(|(_, access)| access.variable).collect()
    };
    let data = variables(&|access| !access.atomic || access.relaxed || !model.variables[access.variable].hidden);
    if data.len() <= 1 && data.iter().all(|&only| !model.variables[only].sort.is_array()) {
        return BTreeSet::new();
    }
    variables(&|access| access.relaxed || (!access.atomic && !asks_for_races))
}

/// The variable of a run's race, and a sentence about it.
pub fn raced_on(model: &Model, trace: &Trace) -> (Option<VarId>, String) {
    let finding = trace.finding.as_deref().unwrap_or("race");
    let all = model.locations().flat_map(|at| at.accesses.iter().map(move |access| (at, access)));
    let named: Vec<_> = all.filter(|(_, access)| Some(access.variable) == trace.raced).collect();
    let sentence = match named.iter().find(|(_, access)| access.relaxed) {
        Some((at, access)) => format!("{} accesses {} with a weaker order", model.place(at.span), access.name),
        None => format!("there is a {finding}"),
    };
    (trace.raced, sentence)
}

/// Whether an answer for [`with_any_reads`] carries over.
pub fn can_give_up(model: &Model, question: &Question, weak: &BTreeSet<VarId>) -> bool {
    match question {
        Question::Ctl(_) | Question::Ltl(_) | Question::StateSpace => false,
        Question::Never(_) | Question::Leak => {
            observed(model, question).into_iter().flat_map(Expr::variables).all(|it| !weak.contains(&it))
        }
        Question::Faults(Check::Uninit) => shadowed(model).all(|it| !weak.contains(&it)),
        Question::Faults(_) | Question::Race | Question::Deadlock | Question::WaitCycle => true,
    }
}

/// The model in which a thread reads copies of its own in place of `weak`, and gives them any value before each read.
pub fn with_any_reads(model: &Model, weak: &BTreeSet<VarId>) -> Model {
    let mut model = model.clone();
    for &variable in weak {
        let Variable { name, sort, .. } = model.variables[variable].clone();
        let copy = VarId::new(model.variables.len());
        model.variables.push(Variable { hidden: true, ..Variable::new(name, sort, Scope::Thread) });
        let copy = model.var(copy);
        model.procedures.iter_mut().for_each(|procedure| read_anything(procedure, variable, copy));
    }
    model
}

fn read_anything(procedure: &mut Procedure, variable: VarId, copy: Expr) {
    let mut readers = BTreeSet::new();
    let mut redirect = |at, expr: &mut Expr| {
        let changed = expr.substitute_variables(|read| (read == variable).then_some(copy));
        readers.extend((std::mem::replace(expr, changed) != changed).then_some(at));
    };
    for (at, location) in procedure.locations.iter_mut().enumerate() {
        location.expressions_mut().for_each(|expr| redirect(LocationId::new(at), expr));
    }
    for step in &mut procedure.transitions {
        step.assignments.retain(|(assigned, _)| *assigned != variable);
        let operands = match &mut step.action {
            Action::Call { arguments, .. } | Action::Spawn { arguments, .. } => &mut arguments[..],
            Action::Return { values } => values,
            Action::None | Action::AtomicBegin | Action::AtomicEnd => &mut [],
        };
        let values = step.assignments.iter_mut().map(|(_, value)| value).chain(operands);
        let lock = step.lock.iter_mut().map(|event| &mut event.lock);
        values.chain(lock).chain([&mut step.guard]).for_each(|expr| redirect(step.from, expr));
    }
    for reader in readers {
        let step =
            procedure.precede(reader, Location { span: procedure.locations[reader].span, ..Location::default() });
        step.inputs.push(Input::unnamed(copy.sort()));
        step.assignments.extend(copy.as_var().map(|id| (id, Expr::input(0, copy.sort()))));
    }
}

/// The model without the other variables' accesses, and in which relaxed ones race too. `None` if that changes nothing.
pub fn racing_only_on(model: &Model, variables: &BTreeSet<VarId>) -> Option<Model> {
    let is_kept = |access: &Access| variables.contains(&access.variable);
    model.locations().flat_map(|at| &at.accesses).find(|it| if is_kept(it) { it.relaxed } else { !it.atomic })?;
    let mut model = model.clone();
    for location in model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations) {
        location.accesses.retain(is_kept);
        for access in &mut location.accesses {
            (access.atomic, access.relaxed, access.intended) = (access.atomic && !access.relaxed, false, false);
        }
    }
    Some(model)
}

pub fn has_relaxed_access(model: &Model, variables: &BTreeSet<VarId>) -> bool {
    model.locations().flat_map(|at| &at.accesses).any(|access| access.relaxed && variables.contains(&access.variable))
}

/// What the question itself looks at.
fn observed(model: &Model, question: &Question) -> Vec<Expr> {
    let at_each = |of: &dyn Fn(&Location) -> Vec<Expr>| model.locations().flat_map(of).collect();
    match question {
        Question::Faults(check) => {
            let faults = model.locations().flat_map(|at| &at.faults).filter(|it| check.is_violated_by(it.kind));
            // A shadow has no accesses of its own, and is as stale as its variable.
            let shadowed = shadowed(model).filter(|_| *check == Check::Uninit).map(|it| model.var(it));
            faults.map(|it| it.condition).chain(shadowed).collect()
        }
        Question::Race => at_each(&|at| {
            let plain = at.accesses.iter().filter(|access| !access.atomic).map(|access| model.var(access.variable));
            at.accesses.iter().flat_map(Access::expressions).chain(plain).collect()
        }),
        Question::Leak => model.heap.iter().flat_map(|heap| heap.variables()).map(|it| model.var(it)).collect(),
        Question::Never(bad) => vec![*bad],
        Question::Ctl(formula) => [formula.atoms(), model.fairness.recurring.clone()].concat(),
        Question::Ltl(formula) => [formula.atoms(), model.fairness.recurring.clone()].concat(),
        Question::Deadlock | Question::WaitCycle | Question::StateSpace => Vec::new(),
    }
}

/// For each variable, whether its value can reach a guard or what the questions look at.
fn slice(model: &Model, questions: &[Question], undefined: bool) -> Vec<bool> {
    let faults = [Check::Access, Check::Division].map(Question::Faults);
    let questions = questions.iter().chain(faults.iter().filter(|_| undefined));
    let guards = model.transitions().map(|step| step.guard);
    model.sources_of(questions.flat_map(|question| observed(model, question)).chain(guards))
}
