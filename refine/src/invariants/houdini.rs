//! Houdini (Flanagan and Leino): while some clause does not preserve the guesses, weaken them to admit the state that
//! shows it. What is left is inductive. A guess on which the solver gives up is dropped.

use std::collections::BTreeSet;

use cverify_model::{Expr, Stop};
use cverify_smt::{Application, Horn, Prover, Solved, has_products};

use super::guesses::Guesses;
use crate::tuning::invariants::{WORK_FOR_MANY, WORK_FOR_ONE};

pub fn weaken_until_inductive(
    horn: &Horn,
    mut guesses: Vec<Guesses>,
    prover: &mut Prover,
) -> Result<Vec<Vec<Expr>>, Stop> {
    let mut conditions: Vec<Vec<Expr>> = guesses.iter().map(Guesses::conditions).collect();
    let mut pending: BTreeSet<usize> = (0..horn.clauses.len()).collect();
    while let Some(number) = pending.pop_first() {
        let clause = &horn.clauses[number];
        let Some(head) = &clause.head else { continue };
        let instances = |of: &Application| conditions[of.relation].iter().map(|&it| horn.instance(it, of)).collect();
        let premises: Vec<Expr> = clause.body.iter().flat_map::<Vec<Expr>, _>(instances).collect();
        let all = Expr::all(premises.iter().copied()).and(clause.constraint);
        let linear = Expr::all(all.conjuncts().into_iter().filter(|&premise| !has_products(premise)));
        let goals = conditions[head.relation].iter().copied().zip(instances(head));
        let goals = goals.filter(|(_, goal)| !goal.is_true() && !premises.contains(goal));
        let (hard, easy): (Vec<_>, Vec<_>) = goals.partition(|&(guess, _)| has_products(guess));
        let mut step = Step { horn, head, guesses: &mut guesses[head.relation], prover };
        let mut is_kept = step.keeps(linear, &easy)?;
        if is_kept {
            for goal in hard {
                is_kept &= step.keeps(all, &[goal])?;
            }
        }
        if !is_kept {
            conditions[head.relation] = guesses[head.relation].conditions();
            let mentions = |&number: &usize| {
                let clause = &horn.clauses[number];
                clause.body.iter().chain(&clause.head).any(|it| it.relation == head.relation)
            };
            pending.extend((0..horn.clauses.len()).filter(mentions));
        }
    }
    Ok(conditions)
}

struct Step<'a> {
    horn: &'a Horn,
    head: &'a Application,
    guesses: &'a mut Guesses,
    prover: &'a mut Prover,
}

impl Step<'_> {
    /// Whether the premise implies the goals, each a guess with its instance. If not, some guess is weakened.
    fn keeps(&mut self, premise: Expr, goals: &[(Expr, Expr)]) -> Result<bool, Stop> {
        let broken = premise.and(!Expr::all(goals.iter().map(|&(_, goal)| goal)));
        if broken.is_false() {
            return Ok(true);
        }
        match (self.prover.solve(broken, Some(if goals.len() > 1 { WORK_FOR_MANY } else { WORK_FOR_ONE }))?, goals) {
            (Solved::Unsat, _) => return Ok(true),
            (Solved::Sat(solution), _) => {
                let point: Vec<_> = self.head.arguments.iter().map(|&argument| solution.value(argument)).collect();
                self.guesses.admit(&self.horn.relations[self.head.relation], &point, has_products(goals[0].0));
            }
            (Solved::Unknown, &[(guess, _)]) => self.guesses.abandon(guess),
            (Solved::Unknown, _) => {
                let (first, second) = goals.split_at(goals.len() / 2);
                return Ok(self.keeps(premise, first)? && self.keeps(premise, second)?);
            }
        }
        Ok(false)
    }
}
