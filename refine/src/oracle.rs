//! Satisfiability with a memory, and "for every state there is a choice" by instantiation.

use std::rc::Rc;

use cverify_model::{Budget, Expr, Kind, Sort, Stop};
use cverify_smt::{Solution, Solved, solve_once};
use rustc_hash::FxHashMap;

use crate::quantity::comparisons;
use crate::tuning::proofs::{MOST_INSTANCES, WORK_PER_QUERY};

pub type Found = Solved<Rc<Solution>>;

/// The states in which some choice makes a condition true.
#[derive(Clone, Copy)]
pub struct Cover {
    /// Some of them.
    pub states: Expr,
    /// These include all that were asked about.
    pub is_whole: bool,
}

pub struct Oracle {
    pub budget: Budget,
    answers: FxHashMap<Expr, Found>,
    covers: FxHashMap<(Expr, Expr), Cover>,
}

impl Oracle {
    pub fn new(budget: &Budget) -> Oracle {
        Oracle { budget: budget.clone(), answers: FxHashMap::default(), covers: FxHashMap::default() }
    }

    /// For a question that will not come again.
    pub fn find_once(&mut self, condition: Expr) -> Result<Found, Stop> {
        Ok(solve_once(condition, &self.budget, Some(WORK_PER_QUERY))?.map(Rc::new))
    }

    pub fn find(&mut self, condition: Expr) -> Result<Found, Stop> {
        self.budget.spend(1)?;
        if let Some(found) = self.answers.get(&condition) {
            return Ok(found.clone());
        }
        let found = self.find_once(condition)?;
        self.answers.insert(condition, found.clone());
        Ok(found)
    }

    /// False only if the condition is surely never true.
    pub fn may_hold(&mut self, condition: Expr) -> Result<bool, Stop> {
        Ok(!self.find(condition)?.is_unsat())
    }

    /// Whether the condition may be true in some of the states, and false in others.
    pub fn may_divide(&mut self, states: Expr, condition: Expr) -> Result<bool, Stop> {
        Ok(self.may_hold(states.and(condition))? && self.may_hold(states.and(!condition))?)
    }

    /// Covers `states` with instances of `wanted`, in which terms over the state replace the symbols.
    pub fn cover(&mut self, states: Expr, wanted: Expr) -> Result<Cover, Stop> {
        if !wanted.has_symbols() {
            return Ok(Cover { states: wanted, is_whole: !wanted.is_false() && !self.may_hold(states.and(!wanted))? });
        }
        if let Some(&known) = self.covers.get(&(states, wanted)) {
            return Ok(known);
        }
        let mut cover = Cover { states: Expr::bool(false), is_whole: false };
        let mut next = self.find(states.and(wanted))?.solution();
        for _ in 0..MOST_INSTANCES {
            let Some(solution) = next else { break };
            cover.states = cover.states.or(instance(wanted, &solution));
            let left = self.find_once(states.and(!cover.states))?;
            cover.is_whole = left.is_unsat();
            let Some(state) = left.solution() else { break };
            let value = |leaf: Expr| leaf.as_var().map(|_| state.value(leaf).to_expr(leaf.sort()));
            next = self.find_once(wanted.substitute(value))?.solution().map(|choices| {
                let value = move |leaf: Expr| if leaf.has_symbols() { choices.value(leaf) } else { state.value(leaf) };
                Rc::new(Solution::of_leaves(value))
            });
        }
        self.covers.insert((states, wanted), cover);
        Ok(cover)
    }
}

/// The condition without its symbols, still true in the solution's state. A symbol becomes a bound that a comparison
/// gives it, where that will do, and else its value.
fn instance(mut condition: Expr, solution: &Solution) -> Expr {
    for symbol in condition.leaves().into_iter().filter(|leaf| leaf.has_symbols()) {
        let put = |expr: Expr, term: Expr| expr.substitute(|leaf| (leaf == symbol).then_some(term));
        let mut terms = Vec::new();
        if let Sort::Bits(width) = symbol.sort() {
            for comparison in comparisons([condition]).into_iter().filter(|it| it.has_symbols() && it.has_variables()) {
                let Kind::Binary(_, left, right) = comparison.kind() else { continue };
                let gap = put(right - left, Expr::bits(0, width));
                if gap.sort() == symbol.sort() && gap != right - left && !gap.has_symbols() {
                    let near = |term: Expr| [0, 1, u128::MAX].map(|offset| term + Expr::bits(offset, width));
                    terms.extend([gap, Expr::bits(0, width) - gap].into_iter().flat_map(near));
                }
            }
        }
        let general = terms.into_iter().take(24).map(|term| put(condition, term)).find(|&it| solution.holds(it));
        condition = general.unwrap_or_else(|| put(condition, solution.value(symbol).to_expr(symbol.sort())));
    }
    condition
}
