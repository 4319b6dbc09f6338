//! What summaries need to know of a model's procedures: their loops, their live variables and the globals that they
//! touch, with those of their callees.

use std::collections::BTreeSet;

use cverify_analysis::{CallGraph, FlowGraph, Liveness, VarSet};
use cverify_model::{Budget, Expr, LocationId, Model, ProcedureId, Scope, Stop, TransitionId, VarId};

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
    live_locals: Vec<Vec<VarSet>>,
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
        let calls = CallGraph::of(model);
        for (id, procedure) in ProcedureId::enumerate(&model.procedures) {
            budget.spend(5 * procedure.transitions.len() as u64)?;
            calls.callees(id).for_each(|callee| all.is_called[callee] = true);
            let faults = procedure.locations.iter().flat_map(|at| &at.faults).map(|fault| fault.condition);
            let read = procedure.transitions.iter().flat_map(|it| it.expressions()).chain(faults).chain([observed]);
            let written: BTreeSet<VarId> =
                procedure.transitions.iter().flat_map(|it| it.writes()).filter(is_global).collect();
            all.used.push(read.flat_map(Expr::variables).filter(is_global).chain(written.clone()).collect());
            all.written.push(written);
            let is_local = |variable| !is_global(&variable);
            let liveness = Liveness::of_procedure(procedure, &VarSet::default(), &is_local);
            all.live_locals.push(liveness.solve(procedure.entry, budget)?);
            all.outgoing.push(procedure.outgoing());
            let heads = LocationId::range(procedure.locations.len()).zip(procedure.loop_heads());
            let heads: BTreeSet<LocationId> = heads.filter_map(|(id, is_head)| is_head.then_some(id)).collect();
            let mut entered = BTreeSet::new();
            let joins = procedure.arcs().map(|(_, to)| to).filter(|&to| !entered.insert(to));
            all.joins.push(joins.chain(heads.clone()).collect());
            all.is_straight.push(heads.is_empty());
            all.loop_heads.push(heads);
        }
        for (group, is_recursive) in calls.components() {
            let members = || group.iter().flat_map(|&member| calls.callees(member).chain([member]));
            let used: BTreeSet<VarId> = members().flat_map(|it| all.used[it].clone()).collect();
            let written: BTreeSet<VarId> = members().flat_map(|it| all.written[it].clone()).collect();
            for &member in &group {
                (all.used[member], all.written[member]) = (used.clone(), written.clone());
                all.is_straight[member] &= !is_recursive;
            }
        }
        Ok(all)
    }

    /// Its parameters, and then the globals that it uses.
    pub fn inputs<'a>(&'a self, model: &'a Model, id: ProcedureId) -> impl Iterator<Item = VarId> + 'a {
        model.procedures[id].parameters.iter().chain(&self.used[id]).copied()
    }

    pub fn live(&self, id: ProcedureId, location: LocationId) -> impl Iterator<Item = VarId> + '_ {
        self.live_locals[id][location].iter().chain(self.used[id].iter().copied())
    }
}
