//! What summaries need to know of a model's procedures: their loops, their live variables and the globals that they
//! touch, with those of their callees.

use std::collections::BTreeSet;

use cverify_model::{
    Action, Budget, Expr, LocationId, Model, Procedure, ProcedureId, Scope, Stop, TransitionId, VarId,
};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsEvent, depth_first_search};

/// Each field has an entry for each procedure.
#[derive(Default)]
pub struct Procedures {
    pub outgoing: Vec<Vec<Vec<TransitionId>>>,
    pub locals: Vec<Vec<VarId>>,
    /// Globals that are read or written.
    pub used: Vec<BTreeSet<VarId>>,
    pub written: Vec<BTreeSet<VarId>>,
    pub loop_heads: Vec<BTreeSet<LocationId>>,
    /// The loop heads, and the other locations that several transitions enter.
    pub joins: Vec<BTreeSet<LocationId>>,
    pub is_called: Vec<bool>,
    /// It has no loop and is not recursive.
    pub is_straight: Vec<bool>,
    live_locals: Vec<Vec<BTreeSet<VarId>>>,
}

impl Procedures {
    /// The variables of `observed` are read everywhere.
    pub fn of(model: &Model, observed: Expr, budget: &Budget) -> Result<Procedures, Stop> {
        let count = model.procedures.len();
        let is_global = |variable: &VarId| !matches!(model.variables[*variable].scope, Scope::Local(_));
        let mut all =
            Procedures { locals: vec![Vec::new(); count], is_called: vec![false; count], ..Procedures::default() };
        for (id, variable) in VarId::enumerate(&model.variables) {
            if let Scope::Local(procedure) = variable.scope {
                all.locals[procedure].push(id);
            }
        }
        let mut calls: DiGraphMap<ProcedureId, ()> = DiGraphMap::new();
        for (id, procedure) in ProcedureId::enumerate(&model.procedures) {
            budget.spend(5 * procedure.transitions.len() as u64)?;
            let mut reads: Vec<BTreeSet<VarId>> = (procedure.locations.iter())
                .map(|location| location.faults.iter().flat_map(|fault| fault.condition.variables()).collect())
                .collect();
            for transition in &procedure.transitions {
                reads[transition.from].extend(transition.expressions().flat_map(Expr::variables));
                if let Action::Call { procedure: callee, .. } = transition.action {
                    calls.add_edge(id, callee, ());
                    all.is_called[callee] = true;
                }
            }
            let written: BTreeSet<VarId> =
                procedure.transitions.iter().flat_map(|it| it.writes()).filter(is_global).collect();
            all.used.push(
                reads.iter().flatten().chain(&written).copied().chain(observed.variables()).filter(is_global).collect(),
            );
            all.written.push(written);
            reads.iter_mut().for_each(|reads| reads.retain(|variable| !is_global(variable)));
            all.live_locals.push(liveness(procedure, reads, budget)?);
            all.outgoing.push(procedure.outgoing());
            let (loop_heads, joins) = meeting_points(procedure);
            all.is_straight.push(loop_heads.is_empty());
            all.loop_heads.push(loop_heads);
            all.joins.push(joins);
        }
        // Callees come first.
        for group in petgraph::algo::tarjan_scc(&calls) {
            let members = || group.iter().flat_map(|&member| calls.neighbors(member).chain([member]));
            let used: BTreeSet<VarId> = members().flat_map(|it| all.used[it].clone()).collect();
            let written: BTreeSet<VarId> = members().flat_map(|it| all.written[it].clone()).collect();
            for &member in &group {
                (all.used[member], all.written[member]) = (used.clone(), written.clone());
                all.is_straight[member] &= group.len() == 1 && !calls.contains_edge(member, member);
            }
        }
        Ok(all)
    }

    /// Its parameters, and then the globals that it uses.
    pub fn inputs<'a>(&'a self, model: &'a Model, id: ProcedureId) -> impl Iterator<Item = VarId> + 'a {
        model.procedures[id].parameters.iter().chain(&self.used[id]).copied()
    }

    pub fn live(&self, id: ProcedureId, location: LocationId) -> impl Iterator<Item = VarId> + '_ {
        self.live_locals[id][location].iter().chain(&self.used[id]).copied()
    }
}

/// Extends what is read at each location to what may be read from there on before it is written.
fn liveness(
    procedure: &Procedure,
    mut live: Vec<BTreeSet<VarId>>,
    budget: &Budget,
) -> Result<Vec<BTreeSet<VarId>>, Stop> {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        budget.spend(procedure.transitions.len() as u64)?;
        for transition in procedure.transitions.iter().rev().filter(|it| !matches!(it.action, Action::Return { .. })) {
            let later = live[transition.to].iter().filter(|&&it| transition.writes().all(|written| written != it));
            for variable in later.copied().collect::<Vec<_>>() {
                changed |= live[transition.from].insert(variable);
            }
        }
    }
    Ok(live)
}

fn meeting_points(procedure: &Procedure) -> (BTreeSet<LocationId>, BTreeSet<LocationId>) {
    let steps = || procedure.transitions.iter().filter(|it| !matches!(it.action, Action::Return { .. }));
    let graph: DiGraphMap<LocationId, ()> = steps().map(|step| (step.from, step.to)).collect();
    let mut loop_heads = BTreeSet::new();
    depth_first_search(&graph, [procedure.entry], |event| {
        if let DfsEvent::BackEdge(_, head) = event {
            loop_heads.insert(head);
        }
    });
    let mut entered = BTreeSet::new();
    let joins = steps().map(|step| step.to).filter(|&to| !entered.insert(to)).chain(loop_heads.clone()).collect();
    (loop_heads, joins)
}
