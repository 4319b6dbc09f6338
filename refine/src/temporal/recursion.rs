//! Termination of recursion, as termination of loops (Cook, Podelski and Rybalchenko, "Summarization for
//! termination: no return!", 2009).
//!
//! In an endless run each call either returns or never does. So a recursive call becomes a choice between skipping it,
//! with anything for what it could write, and jumping to the callee for good. That needs no stack, and adds runs only.

use std::collections::{BTreeMap, BTreeSet};

use cverify_analysis::CallGraph;
use cverify_flatten::{self as flatten, Question, flatten};
use cverify_model::{
    Action, Budget, Expr, Input, Location, LocationId, Ltl, Model, Outcome, Procedure, ProcedureId, Scope, Transition,
    VarId, Variable,
};

/// Proves that a sequential model ends, however deep it recurses, or says `unknown`.
pub fn prove_termination(model: &Model, budget: &Budget) -> Outcome {
    if model.is_concurrent() {
        return Outcome::unknown("termination of recursion is proved for one thread only");
    }
    let question = Question::Ltl(Ltl::Atom(Expr::terminated()).eventually());
    let flat = match flatten(&without_recursion(model), &question, &flatten::Options::default(), budget) {
        Ok(flat) if flat.cuts().is_empty() => flat,
        Ok(_) => return Outcome::unknown("a run may reach what is not modelled"),
        Err(why) => return Outcome::unknown(why.to_string()),
    };
    match super::check(&flat.system, &flat.query, budget) {
        outcome if outcome.claim() == Ok(false) => Outcome {
            rounds: outcome.rounds,
            ..Outcome::unknown("no ranking function holds whatever the recursive calls return")
        },
        outcome => outcome,
    }
}

fn without_recursion(model: &Model) -> Model {
    let calls = CallGraph::of(model);
    let mut result = model.clone();
    // A skipped call may be all that makes a run fair.
    result.fairness.recurring.clear();
    for (group, _) in calls.components().filter(|&(_, is_recursive)| is_recursive) {
        let steps = calls.run_by([group[0]]).flat_map(|id| &model.procedures[id].transitions);
        let outlives_calls = |id: &VarId| !matches!(model.variables[*id].scope, Scope::Local(_));
        let written = steps.flat_map(Transition::writes).filter(outlives_calls).collect();
        for variable in &mut result.variables {
            if let Scope::Local(owner) = variable.scope
                && group.contains(&owner)
            {
                let name = format!("{}::{}", model.procedures[owner].name, variable.name);
                *variable = Variable { name, scope: Scope::Global, initial: variable.start(), ..variable.clone() };
            }
        }
        let group = Group { model, members: group, written };
        for &member in &group.members {
            result.procedures[member] = group.entered_at(member, &mut result.variables);
        }
    }
    result
}

/// Procedures that call each other. Their locals become globals.
struct Group<'a> {
    model: &'a Model,
    members: Vec<ProcedureId>,
    /// What a call can change besides its results.
    written: BTreeSet<VarId>,
}

impl Group<'_> {
    /// One procedure with the code of all members, which stands for `first`.
    fn entered_at(&self, first: ProcedureId, variables: &mut Vec<Variable>) -> Procedure {
        let original = &self.model.procedures[first];
        let mut locations = vec![Location { span: original.locations[original.entry].span, ..Location::default() }];
        let mut offsets = BTreeMap::new();
        for &member in &self.members {
            offsets.insert(member, locations.len());
            locations.extend_from_slice(&self.model.procedures[member].locations);
        }
        let moved = |member, location: LocationId| LocationId::new(offsets[&member] + location.index());
        let jump = |from: Transition, target: ProcedureId, arguments: &[Expr]| {
            let procedure = &self.model.procedures[target];
            let locals = VarId::enumerate(&self.model.variables).filter(|(_, it)| it.scope == Scope::Local(target));
            let mut values: BTreeMap<VarId, Expr> = from.assignments.iter().copied().collect();
            values.extend(locals.filter_map(|(id, variable)| Some((id, variable.start()?))));
            values.extend(procedure.parameters.iter().copied().zip(arguments.iter().copied()));
            let to = moved(target, procedure.entry);
            Transition { to, assignments: values.into_iter().collect(), action: Action::None, ..from }
        };
        let copy = |&id: &VarId| VarId::push(variables, self.model.variables[id].clone());
        let parameters: Vec<VarId> = original.parameters.iter().map(copy).collect();
        let arguments: Vec<Expr> = parameters.iter().map(|&id| Expr::var(id, variables[id].sort)).collect();
        let entry = LocationId(0);
        let mut transitions = vec![jump(Transition::new(entry, entry, locations[0].span), first, &arguments)];
        for &member in &self.members {
            for step in &self.model.procedures[member].transitions {
                let here = Transition { from: moved(member, step.from), to: moved(member, step.to), ..step.clone() };
                match &step.action {
                    Action::Call { procedure, arguments, results } if self.members.contains(procedure) => {
                        transitions.extend([self.skip(here.clone(), results), jump(here, *procedure, arguments)]);
                    }
                    Action::Return { .. } if member != first => {}
                    _ => transitions.push(here),
                }
            }
        }
        Procedure { parameters, entry, locations, transitions, ..original.clone() }
    }

    fn skip(&self, mut call: Transition, results: &[VarId]) -> Transition {
        let mut values: BTreeMap<VarId, Expr> = call.assignments.iter().copied().collect();
        for &variable in self.written.iter().chain(results) {
            let sort = self.model.variables[variable].sort;
            values.insert(variable, Expr::input(call.inputs.len() as u32, sort));
            call.inputs.push(Input::unnamed(sort));
        }
        Transition { assignments: values.into_iter().collect(), action: Action::None, ..call }
    }
}
