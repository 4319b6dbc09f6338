//! From a conflict to the conditions that explain it at each position of its path, by weakest preconditions or
//! strongest postconditions of the conflict alone (Dietsch, Heizmann, Musa, Nutz and Podelski, "Craig vs. Newton in
//! software model checking"). The results are guesses: quantifiers are eliminated only as far as that is cheap.

use std::collections::BTreeSet;

use cverify_abstraction::predicates_in;
use cverify_model::{Expr, Kind, System, VarId};

use crate::conflict::Conflict;
use crate::eliminate::eliminate_inputs;
use crate::tuning::predicates::{LARGEST_CONDITION, LARGEST_WHOLE};

impl Conflict<'_> {
    fn conditions_at(&self, position: usize) -> impl Iterator<Item = Expr> + '_ {
        let first = self.conditions.partition_point(|it| it.position < position);
        self.conditions[first..].iter().take_while(move |it| it.position == position).map(|it| it.written)
    }

    /// Before each edge, what must be true for the rest of the conflict to be passed.
    pub fn preconditions(&self) -> Vec<Vec<Expr>> {
        let mut before = vec![Vec::new(); self.path.len() + 1];
        for position in (self.start..self.path.len()).rev() {
            let later = before[position + 1].iter().map(|&condition| self.path[position].before(condition));
            before[position] = tidy(later.chain(self.conditions_at(position)).collect());
        }
        before
    }

    /// Before each edge, what is true of the variables that matter once the conflict has been passed that far.
    pub fn postconditions(&self, system: &System) -> Vec<Vec<Expr>> {
        let needed = self.needed_variables();
        let mut before = vec![Vec::new(); self.path.len() + 1];
        let initially = |&variable: &VarId| Some(system.var(variable).equals(system.variables[variable].start()?));
        if self.start == 0 {
            before[0] = needed[0].iter().filter_map(initially).collect();
        }
        for (position, edge) in self.path.iter().enumerate().skip(self.start) {
            // The old values of assigned variables become further inputs.
            let old = |variable: VarId| {
                let number = edge.writes().position(|assigned| assigned == variable)?;
                Some(Expr::input((edge.inputs.len() + number) as u32, system.variables[variable].sort))
            };
            let wanted = edge.assignments.iter().filter(|(variable, _)| needed[position + 1].contains(variable));
            let as_before = |expr: Expr| expr.substitute_variables(old);
            let defined = wanted.map(|&(variable, value)| match value.kind() {
                Kind::Store(_, at, element) => system.var(variable).select(as_before(at)).equals(as_before(element)),
                _ => system.var(variable).equals(as_before(value)),
            });
            let earlier = before[position].iter().copied().chain(self.conditions_at(position));
            before[position + 1] = tidy(defined.chain(earlier.map(as_before)).collect());
        }
        before
    }

    /// Before each edge, the variables on which the rest of the conflict depends.
    pub fn needed_variables(&self) -> Vec<BTreeSet<VarId>> {
        let mut needed = vec![BTreeSet::new(); self.path.len() + 1];
        for position in (self.start..self.path.len()).rev() {
            let sources =
                |&variable: &VarId| self.path[position].assigned(variable).map_or(vec![variable], Expr::variables);
            let tested = self.conditions_at(position).flat_map(Expr::variables);
            needed[position] = needed[position + 1].iter().flat_map(sources).chain(tested).collect();
        }
        needed
    }

    /// The positions of the edges that test a condition of the conflict, or assign a variable that it depends on.
    pub fn positions(&self) -> Vec<usize> {
        let needed = self.needed_variables();
        let matters = |&position: &usize| {
            self.conditions_at(position).next().is_some()
                || self.path[position].writes().any(|variable| needed[position + 1].contains(&variable))
        };
        (self.start..self.path.len()).filter(matters).collect()
    }
}

fn tidy(conditions: Vec<Expr>) -> Vec<Expr> {
    let split = |it: Expr| if it.size() > LARGEST_WHOLE { predicates_in(it) } else { vec![it] };
    let mut conditions: Vec<Expr> = eliminate_inputs(conditions).into_iter().flat_map(split).collect();
    let compares_arrays = |condition: &Expr| condition.kind().operands().all(|operand| operand.sort().is_array());
    conditions
        .retain(|it| !it.is_closed() && it.size() <= LARGEST_CONDITION && (it.size() == 1 || !compares_arrays(it)));
    conditions.sort_unstable();
    conditions.dedup();
    conditions
}
