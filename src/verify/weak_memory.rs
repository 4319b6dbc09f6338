//! Whether an order weaker than sequential consistency could change an answer.
//!
//! Only the variables in a question's slice can. If each atomic access to them is sequentially consistent and no plain one
//! races, all runs are sequentially consistent on them (Adve and Hill, 1990). So they are if locks and joins apart there
//! is just one, since every model keeps one location coherent.

use std::collections::BTreeSet;

use cverify_model::flatten::Question;
use cverify_model::{Access, Check, Expr, Location, Model, VarId};

pub enum Exposure {
    None,
    /// With a sentence about an access.
    Relaxed(String),
    /// None, unless there is a race on one of these.
    ToRaces(Vec<VarId>),
}

/// With `undefined`, the faults that end a run matter too.
pub fn exposure(model: &Model, questions: &[&Question], undefined: bool) -> Exposure {
    let asks_for_races = questions.contains(&&Question::Race);
    let all = || model.locations().flat_map(|at| at.accesses.iter().map(move |access| (at, access)));
    let can_fail = |question: &&Question| match question {
        Question::Faults(check) => model.has_faults(*check),
        Question::Race => all().any(|(_, access)| !access.atomic),
        _ => true,
    };
    if !model.is_concurrent() || !questions.iter().any(can_fail) {
        return Exposure::None;
    }
    let slice = slice(model, questions, undefined);
    let accesses: Vec<_> = all().filter(|(_, access)| slice[access.variable]).collect();
    let variables = |is_chosen: &dyn Fn(&Access) -> bool| -> BTreeSet<VarId> {
        accesses.iter().filter(|(_, access)| is_chosen(access)).map(|(_, access)| access.variable).collect()
    };
    let data = variables(&|access| !access.atomic || access.relaxed || !model.variables[access.variable].hidden);
    if data.len() <= 1 && data.iter().all(|&only| !model.variables[only].sort.is_array()) {
        return Exposure::None;
    }
    if let Some((at, access)) = accesses.iter().find(|(_, access)| access.relaxed) {
        return Exposure::Relaxed(format!("{} accesses {} with a weaker order", model.place(at.span), access.name));
    }
    let plain = variables(&|access| !access.atomic);
    if plain.is_empty() || asks_for_races { Exposure::None } else { Exposure::ToRaces(plain.into_iter().collect()) }
}

/// The model without the other variables' accesses. `None` if those cannot race anyway.
pub fn racing_only_on(model: &Model, variables: &[VarId]) -> Option<Model> {
    let is_kept = |access: &Access| variables.binary_search(&access.variable).is_ok();
    model.locations().flat_map(|at| &at.accesses).find(|access| !access.atomic && !is_kept(access))?;
    let mut model = model.clone();
    for location in model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations) {
        location.accesses.retain(is_kept);
    }
    Some(model)
}

/// What the question itself looks at.
fn observed(model: &Model, question: &Question) -> Vec<Expr> {
    let at_each = |of: &dyn Fn(&Location) -> Vec<Expr>| model.locations().flat_map(of).collect();
    match question {
        Question::Faults(check) => {
            at_each(&|at| at.faults.iter().filter(|it| check.is_violated_by(it.kind)).map(|it| it.condition).collect())
        }
        Question::Race => at_each(&|at| {
            let plain = at.accesses.iter().filter(|access| !access.atomic).map(|access| model.var(access.variable));
            at.accesses.iter().flat_map(|it| it.index.into_iter().chain([it.condition])).chain(plain).collect()
        }),
        Question::Leak => model.heap.iter().flat_map(|heap| heap.variables()).map(|it| model.var(it)).collect(),
        Question::Never(bad) => vec![*bad],
        Question::Ctl(formula) => [formula.atoms(), model.fairness.recurring.clone()].concat(),
        Question::Ltl(formula) => [formula.atoms(), model.fairness.recurring.clone()].concat(),
        Question::Deadlock | Question::WaitCycle | Question::StateSpace => Vec::new(),
    }
}

/// For each variable, whether its value can reach a guard or what the questions look at.
fn slice(model: &Model, questions: &[&Question], undefined: bool) -> Vec<bool> {
    let faults = [Check::Access, Check::Division].map(Question::Faults);
    let questions = questions.iter().copied().chain(faults.iter().filter(|_| undefined));
    let guards = model.transitions().map(|step| step.guard);
    model.sources_of(questions.flat_map(|question| observed(model, question)).chain(guards))
}
