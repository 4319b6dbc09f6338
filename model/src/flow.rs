//! Which variables of a model a value can come from, whatever the path and the caller.

use crate::{Action, Expr, Model};

impl Model {
    /// For each variable, whether its value can flow into one of the expressions.
    pub fn sources_of(&self, expressions: impl IntoIterator<Item = Expr>) -> Vec<bool> {
        let mut assigned = vec![Vec::new(); self.variables.len()];
        let returns = |procedure: &crate::Procedure| -> Vec<Vec<Expr>> {
            let steps = procedure.transitions.iter().filter(|step| matches!(step.action, Action::Return { .. }));
            steps.map(|step| step.action.operands().to_vec()).collect()
        };
        let returns: Vec<_> = self.procedures.iter().map(returns).collect();
        for step in self.transitions() {
            let mut flows = step.assignments.clone();
            if let Action::Call { procedure, arguments, .. } | Action::Spawn { procedure, arguments, .. } = &step.action
            {
                flows.extend(self.procedures[*procedure].parameters.iter().copied().zip(arguments.iter().copied()));
            }
            if let Action::Call { procedure, results, .. } = &step.action {
                let values = returns[*procedure].iter();
                flows.extend(values.flat_map(|values| results.iter().copied().zip(values.iter().copied())));
            }
            for (variable, value) in flows.into_iter() {
                assigned[variable].push(value);
            }
        }
        let (mut reached, mut pending) = (vec![false; self.variables.len()], Vec::from_iter(expressions));
        while let Some(expr) = pending.pop() {
            for variable in expr.variables() {
                reached[variable] = true;
                pending.append(&mut assigned[variable]);
            }
        }
        reached
    }
}
