//! Tseitin's encoding of the gates that a wire depends on, and the search for values that make it true.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use cverify_model::{Budget, Stop};

use super::gates::{FALSE, Gate, TRUE, Wire};
use crate::Solved;
use crate::tuning::{VARIABLES_PER_CONFLICT_WORK, WORK_PER_CONFLICT};

struct Meter {
    budget: Budget,
    work_per_conflict: u64,
    /// It stays set, since the solver takes a single request to stop for one to restart.
    has_stopped: Cell<bool>,
    decisions: Cell<u32>,
}

impl Callbacks for Meter {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            *self.has_stopped.get_mut() |= self.budget.spend(self.work_per_conflict).is_err();
        }
    }

    fn stop(&self) -> bool {
        self.decisions.set(self.decisions.get().wrapping_add(1));
        if self.decisions.get().is_multiple_of(1024) && self.budget.check().is_err() {
            self.has_stopped.set(true);
        }
        self.has_stopped.get()
    }
}

/// A solution has a value for each gate. Only those of inputs mean anything.
pub fn satisfy(gates: &[Gate], root: Wire, budget: &Budget, work: Option<u64>) -> Result<Solved<Vec<bool>>, Stop> {
    if root == FALSE || root == TRUE {
        return Ok(if root == TRUE { Solved::Sat(vec![false; gates.len()]) } else { Solved::Unsat });
    }
    let needs = needs(gates, root);
    let variables = needs.iter().filter(|&&need| need == Need::Variable).count() as u64;
    let meter = Meter {
        budget: work.map_or_else(|| budget.clone(), |work| budget.with_work(work)),
        work_per_conflict: WORK_PER_CONFLICT + variables / VARIABLES_PER_CONFLICT_WORK,
        has_stopped: Cell::new(false),
        decisions: Cell::new(0),
    };
    let mut encoding =
        Encoding { solver: Solver::new(SolverOpts::default(), meter), literals: Vec::new(), clause: Vec::new() };
    for (number, gate) in gates.iter().enumerate() {
        if number % 1024 == 0 {
            budget.spend(variables * 1024 / (gates.len() as u64).max(1024))?;
        }
        let output = (needs[number] == Need::Variable).then(|| Lit::new(encoding.solver.new_var_default(), true));
        encoding.literals.push(output);
        if output.is_some() {
            encoding.define(Wire::of_gate(number), gate, gates);
        }
    }
    encoding.add(&[root]);
    let answer = encoding.solver.solve_limited(&[]);
    if answer == lbool::TRUE {
        let is_true = |literal: &Option<Lit>| literal.is_some_and(|it| encoding.solver.value_lit(it) == lbool::TRUE);
        return Ok(Solved::Sat(encoding.literals.iter().map(is_true).collect()));
    }
    if answer == lbool::FALSE { Ok(Solved::Unsat) } else { budget.check().map(|()| Solved::Unknown) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    /// A conjunction that is only a part of one larger conjunction.
    Inlining,
    Variable,
}

fn needs(gates: &[Gate], root: Wire) -> Vec<Need> {
    let mut needs = vec![Need::Nothing; gates.len()];
    needs[root.gate()] = Need::Variable;
    for (number, gate) in gates.iter().enumerate().rev() {
        for operand in if needs[number] == Need::Nothing { &[] } else { gate.operands() } {
            let are_conjunctions = matches!((gate, gates[operand.gate()]), (Gate::And(_), Gate::And(_)));
            let is_part = are_conjunctions && !operand.is_negated() && needs[operand.gate()] == Need::Nothing;
            needs[operand.gate()] = if is_part { Need::Inlining } else { Need::Variable };
        }
    }
    needs
}

struct Encoding {
    solver: Solver<Meter>,
    literals: Vec<Option<Lit>>,
    clause: Vec<Lit>,
}

impl Encoding {
    fn literal(&self, wire: Wire) -> Lit {
        let plain = self.literals[wire.gate()].expect("an operand has its variable");
        if wire.is_negated() { !plain } else { plain }
    }

    fn add(&mut self, wires: &[Wire]) {
        let mut clause = std::mem::take(&mut self.clause);
        clause.clear();
        clause.extend(wires.iter().map(|&wire| self.literal(wire)));
        self.solver.add_clause_reuse(&mut clause);
        self.clause = clause;
    }

    fn define(&mut self, output: Wire, gate: &Gate, gates: &[Gate]) {
        let Gate::And(operands) = gate else { return gate.define(output, |clause| self.add(clause)) };
        let (mut pending, mut unless) = (operands.to_vec(), vec![output]);
        while let Some(operand) = pending.pop() {
            if self.literals[operand.gate()].is_none() {
                pending.extend(gates[operand.gate()].operands());
            } else {
                self.add(&[!output, operand]);
                unless.push(!operand);
            }
        }
        self.add(&unless);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_without_conflicts_stays_stopped() {
        let budget = Budget::default();
        budget.stop(Stop::Cancelled);
        let meter = Meter { budget, work_per_conflict: 1, has_stopped: Cell::new(false), decisions: Cell::new(0) };
        assert!((0..1024).any(|_| meter.stop()));
        assert!(meter.stop());
    }
}
