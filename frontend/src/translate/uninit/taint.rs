//! Where a variable may hold bits that were never written.
//!
//! A local is followed through its procedure, location by location. A global, a parameter or a result that is tainted
//! anywhere is so everywhere.

use std::collections::BTreeSet;

use cverify_model::{Action, Expr, Kind, Model, ProcedureId, Scope, Transition, VarId};

use super::UNWRITTEN;

pub struct Taint {
    pub anywhere: Vec<bool>,
    /// By procedure.
    pub results: Vec<bool>,
    is_local: Vec<bool>,
    /// By procedure, then by location.
    locals: Vec<Vec<BTreeSet<VarId>>>,
    has_grown: bool,
}

impl Taint {
    pub fn of(model: &Model, from_start: &[VarId]) -> Taint {
        let mut taint = Taint {
            anywhere: vec![false; model.variables.len()],
            results: vec![false; model.procedures.len()],
            is_local: model.variables.iter().map(|variable| matches!(variable.scope, Scope::Local(_))).collect(),
            locals: model.procedures.iter().map(|it| vec![BTreeSet::new(); it.locations.len()]).collect(),
            has_grown: true,
        };
        for &variable in from_start.iter() {
            taint.anywhere[variable] = true;
        }
        while std::mem::take(&mut taint.has_grown) {
            for (id, procedure) in ProcedureId::enumerate(&model.procedures) {
                procedure.transitions.iter().for_each(|step| taint.follow(model, id, step));
            }
        }
        taint
    }

    /// Whether an expression of the step may have unwritten bits.
    pub fn reaches(&self, procedure: ProcedureId, step: &Transition, expr: Expr) -> bool {
        let mut found = false;
        expr.for_each_leaf(&mut |leaf| {
            found |= match leaf.kind() {
                Kind::Var(variable) if self.is_local[variable] => self.locals[procedure][step.from].contains(&variable),
                Kind::Var(variable) => self.anywhere[variable],
                Kind::Input(number) => step.inputs[number as usize].source.as_deref() == Some(UNWRITTEN),
                _ => false,
            }
        });
        found
    }

    fn follow(&mut self, model: &Model, id: ProcedureId, step: &Transition) {
        let is_tainted = |expr: Expr| self.reaches(id, step, expr);
        let mut tainted: Vec<_> = step.assignments.iter().filter(|it| is_tainted(it.1)).map(|it| it.0).collect();
        let passed: Vec<_> = step.action.operands().iter().map(|&operand| is_tainted(operand)).collect();
        if let Action::Call { procedure, .. } | Action::Spawn { procedure, .. } = step.action {
            let callee = &model.procedures[procedure];
            for (&parameter, _) in callee.parameters.iter().zip(&passed).filter(|(_, is_tainted)| **is_tainted) {
                self.has_grown |= self.locals[procedure][callee.entry].insert(parameter);
                self.anywhere[parameter] = true;
            }
        }
        if let Action::Call { procedure, results, .. } = &step.action {
            tainted.extend(results.iter().filter(|_| self.results[*procedure]));
        }
        for &it in tainted.iter() {
            self.has_grown |= !std::mem::replace(&mut self.anywhere[it], true);
        }
        if matches!(step.action, Action::Return { .. }) {
            self.has_grown |= passed.contains(&true) && !std::mem::replace(&mut self.results[id], true);
            return;
        }
        let kept = self.locals[id][step.from].iter().filter(|&&local| step.writes().all(|written| written != local));
        let after: Vec<_> = kept.copied().chain(tainted.into_iter().filter(|&it| self.is_local[it])).collect();
        for local in after {
            self.has_grown |= self.locals[id][step.to].insert(local);
        }
    }
}
