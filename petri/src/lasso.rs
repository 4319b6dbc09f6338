//! Loops that can fire for ever although they do not come back to the marking that they start from.
//!
//! A cycle that leaves each place with at least as many tokens can fire again, unless a place that it fills inhibits
//! it. It shows the same each time if the tokens that it adds move no comparison of a property towards its boundary.

use cverify_checker::symbolic::Linear;
use cverify_model::{BinaryOp, Expr, Kind, Loop, Run, Sort, Step, System, VarId};

use crate::coverability::fire;
use crate::net::Net;
use crate::tuning::SETTLING_ITERATIONS;

/// More tokens than any run that is stored puts on a place, and few enough that sums of them do not wrap.
const MANY_TOKENS: u64 = 1 << 48;

impl Net {
    /// The run with its loop moved to where it repeats for ever with the same values of `atoms`, if it does.
    pub fn repeating(&self, run: &Run, atoms: &[Expr]) -> Option<Run> {
        let Some(Loop { start, .. }) = run.lasso.filter(|lasso| lasso.start < run.steps.len()) else {
            return Some(run.clone());
        };
        let (stem, cycle) = run.steps.split_at(start);
        let initial = self.places.iter().map(|place| place.tokens).collect();
        let mut first = stem.iter().try_fold(initial, |marking: Vec<u64>, step| self.after(step, &marking))?;
        for extra in 0..SETTLING_ITERATIONS {
            let last = cycle.iter().try_fold(first.clone(), |marking, step| self.after(step, &marking))?;
            if last == first || self.is_pump(cycle, &first, &last, atoms) {
                let steps = stem.iter().chain(std::iter::repeat_n(cycle, extra + 1).flatten()).cloned().collect();
                let lasso = Loop { start: start + extra * cycle.len(), recurrent: last != first };
                return Some(Run { initial: run.initial.clone(), steps, lasso: Some(lasso) });
            }
            first = last;
        }
        None
    }

    /// The system of a net that loses the tokens past `cap` on each place that inhibits nothing. Its firing sequences
    /// are the net's too, and one that fills such a place becomes a cycle.
    pub fn to_capped_system(&self, cap: u64) -> System {
        let (mut system, is_monotone) = (self.to_system(), self.monotone_places());
        for (edge, transition) in system.processes[0].edges.iter_mut().zip(&self.transitions) {
            for (place, tokens) in &mut edge.assignments {
                if is_monotone[*place] && transition.effect(*place) > 0 {
                    let most = Expr::constant(cap.max(self.places[*place].tokens).into(), tokens.sort());
                    *tokens = most.ult(*tokens).ite(most, *tokens);
                }
            }
        }
        system
    }

    fn after(&self, step: &Step, marking: &[u64]) -> Option<Vec<u64>> {
        fire(&self.transitions[step.edge], marking)
    }

    /// Whether the cycle from `first` to `last` can be repeated, and no atom tells its repetitions apart.
    fn is_pump(&self, cycle: &[Step], first: &[u64], last: &[u64], atoms: &[Expr]) -> bool {
        let gains: Option<Vec<u64>> = last.iter().zip(first).map(|(last, first)| last.checked_sub(*first)).collect();
        let Some(gains) = gains else { return false };
        let is_repeatable = |marking: Vec<u64>, step: &Step| {
            let rule = &self.transitions[step.edge].rule;
            let inhibiting = rule.tests.iter().filter(|(_, test)| test.below.is_some()).map(|(place, _)| place);
            let is_free = inhibiting.chain(rule.resets.keys()).all(|&place| gains[place] == 0);
            let is_same = atoms.iter().all(|&atom| settled(atom, &marking, &gains).is_some());
            self.after(step, &marking).filter(|_| is_free && is_same)
        };
        cycle.iter().try_fold(first.to_vec(), is_repeatable).is_some()
    }
}

/// The value that the condition has at the marking and keeps, however often `gains` are added to that.
fn settled(condition: Expr, marking: &[u64], gains: &[u64]) -> Option<bool> {
    let of = |part| settled(part, marking, gains);
    if condition.variables().into_iter().all(|place| gains[place] == 0) {
        let tokens = |leaf: Expr| Some(Expr::constant(marking[leaf.as_var()?].into(), leaf.sort()));
        return condition.substitute(tokens).as_const().map(|value| value != 0);
    }
    match condition.kind() {
        Kind::Not(inner) => of(inner).map(|value| !value),
        Kind::Binary(BinaryOp::And, left, right) => joined([of(left), of(right)], false),
        Kind::Binary(BinaryOp::Or, left, right) => joined([of(left), of(right)], true),
        Kind::Binary(BinaryOp::Xor, left, right) => Some(of(left)? != of(right)?),
        Kind::Binary(BinaryOp::Eq, left, right) if left.sort() == Sort::Bool => Some(of(left)? == of(right)?),
        Kind::Ite(test, then, otherwise) => of(if of(test)? { then } else { otherwise }),
        _ => {
            let range = |place: VarId| (marking[place], marking[place].max(MANY_TOKENS * gains[place].min(1)));
            let is_at_most_zero = |sum: &Linear| {
                let weigh =
                    |tokens: &[u64]| sum.weights.iter().map(|(&it, weight)| weight * i128::from(tokens[it])).sum();
                let (now, slope): (i128, i128) = (weigh(marking), weigh(gains));
                let value = now + sum.constant <= 0;
                (slope == 0 || (slope < 0) == value).then_some(value)
            };
            joined(Linear::of_comparison(condition, &range)?.iter().map(is_at_most_zero), false)
        }
    }
}

/// The conjunction of values that may be unknown, or their disjunction, in which `true` is the deciding one.
fn joined(values: impl IntoIterator<Item = Option<bool>>, deciding: bool) -> Option<bool> {
    let values: Vec<_> = values.into_iter().collect();
    if values.contains(&Some(deciding)) { Some(deciding) } else { (!values.contains(&None)).then_some(!deciding) }
}
