//! Asks Z3 for a configuration of a prefix whose marking meets a goal (Heljanko, 1999).

use cverify_model::{Budget, EdgeId, Expr, Goal, Outcome, ProcessId, Run, Sort, Step, VarId};
use cverify_smt::{Solved, solve_once};

use super::Prefix;
use crate::net::{Net, balanced};

impl Prefix {
    /// Whether no reachable marking of its net meets the goal.
    pub fn check(&self, net: &Net, goal: Goal, budget: &Budget) -> Outcome {
        let occurs =
            |event: usize| Expr::var(VarId::new(event), Sort::Bool).and(Expr::bool(!self.events[event].is_cut_off));
        let (mut is_taken, mut rules) = (vec![Expr::bool(false); self.conditions.len()], Vec::new());
        let is_given = |condition: usize| self.conditions[condition].producer.map_or(Expr::bool(true), occurs);
        for (id, event) in self.events.iter().enumerate() {
            for &condition in &event.preset {
                rules.push((!occurs(id)).or(is_given(condition).and(!is_taken[condition])));
                is_taken[condition] = is_taken[condition].or(occurs(id));
            }
        }
        let mut holders = vec![Vec::new(); net.places.len()];
        for (id, condition) in self.conditions.iter().enumerate() {
            holders[condition.place].push(is_given(id).and(!is_taken[id]));
        }
        let tokens = |place: VarId| {
            let (is_marked, sort) =
                (balanced(&holders[place], Expr::or).unwrap_or(Expr::bool(false)), net.places[place].sort);
            Some(is_marked.ite(Expr::constant(1, sort), Expr::zero(sort)))
        };
        rules.push(net.meets(goal).substitute_variables(tokens));
        let outcome = match solve_once(balanced(&rules, Expr::and).expect("the goal is one"), budget, None) {
            Ok(Solved::Sat(solution)) => {
                let fired = self.events.iter().enumerate().filter(|&(id, _)| solution.holds(occurs(id)));
                let step =
                    |transition| Step { process: ProcessId(0), edge: EdgeId::new(transition), inputs: Vec::new() };
                Outcome::violated(Run { steps: fired.map(|it| step(it.1.transition)).collect(), ..Run::default() })
            }
            Ok(solved) if solved.is_unsat() => Outcome::holds(),
            Ok(_) => Outcome::unknown("Z3 could not search the unfolding"),
            Err(stop) => stop.into(),
        };
        let cut_offs = self.events.iter().filter(|event| event.is_cut_off).count();
        let sizes = [("events", self.events.len()), ("cut-offs", cut_offs), ("conditions", self.conditions.len())];
        Outcome { statistics: sizes.map(|(name, size)| (name, size as u64)).into(), ..outcome }
    }
}
