//! The steps that a symbolic state may take, split so that pointers and arrays stay plain.

use cverify_model::{Action, Expr, Kind, LocationKind, Transition, TransitionId};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::constraints::Sample;
use super::data::Scalar;
use super::machine::{Machine, State, View};
use crate::tuning::paths::MAX_CASES;

/// A step that may be possible.
#[derive(Clone)]
pub struct Candidate {
    pub thread: usize,
    pub transition: TransitionId,
    pub guard: Expr,
    /// One that satisfies the guard, once that is known.
    pub sample: Option<Sample>,
}

impl Machine<'_> {
    pub fn candidates(&self, state: &State) -> SmallVec<[Candidate; 2]> {
        let mut candidates = SmallVec::new();
        for thread in state.atomic.map_or(0..state.threads.len(), |(holder, _)| holder..holder + 1) {
            let (frame, view) = (&state.threads[thread], self.view(state, thread));
            for &transition in &self.outgoing[frame.procedure][frame.location] {
                let mut cases: SmallVec<[Expr; 2]> = match view.condition(self.transition(frame, transition).guard) {
                    Scalar::Known(0) => continue,
                    Scalar::Known(_) => smallvec![Expr::bool(true)],
                    Scalar::Open(guard) => smallvec![guard],
                };
                for choice in
                    open_choices(&view, self.transition(frame, transition), &self.choices[frame.procedure][transition])
                {
                    if cases.len() <= MAX_CASES / 2 {
                        cases = cases.into_iter().flat_map(|case| split(case, choice)).collect();
                    }
                }
                candidates.extend(cases.into_iter().map(|guard| Candidate { thread, transition, guard, sample: None }));
            }
        }
        candidates
    }

    /// Whether the run may be dropped here, or may end or block after the next step.
    pub fn may_stop(&self, state: &State, candidates: &[Candidate]) -> bool {
        let may_end = |candidate: &Candidate| {
            let frame = &state.threads[candidate.thread];
            let step = self.transition(frame, candidate.transition);
            match step.action {
                Action::Return { .. } => frame.caller.is_none(),
                _ => self.model.procedures[frame.procedure].locations[step.to].kind != LocationKind::Plain,
            }
        };
        let is_total =
            candidates.iter().any(|one| one.guard.is_true() || candidates.iter().any(|it| it.guard == !one.guard));
        !is_total || candidates.iter().any(may_end)
    }
}

/// The values of those of the step's `choices` that are open, and do not lie in an arm that this state does not take.
fn open_choices(view: &View, step: &Transition, choices: &[Expr]) -> Vec<Expr> {
    let is_open = |choice: &Expr| matches!(view.condition(*choice), Scalar::Open(_));
    if !choices.iter().any(is_open) {
        return Vec::new();
    }
    let mut pending = Vec::from_iter(step.assignments.iter().rev().map(|&(_, value)| value));
    let (mut seen, mut open) = (FxHashSet::default(), Vec::new());
    while let Some(part) = pending.pop() {
        if part.is_closed() || !seen.insert(part) {
            continue;
        }
        if let Kind::Ite(condition, then, otherwise) = part.kind() {
            match view.condition(condition) {
                Scalar::Known(truth) => {
                    pending.push(if truth == 1 { then } else { otherwise });
                    continue;
                }
                Scalar::Open(value) => {
                    open.extend((choices.contains(&condition) && !open.contains(&value)).then_some(value))
                }
            }
        }
        pending.extend(part.kind().operands());
    }
    open
}

/// The case with the choice true and with it false, unless the case makes the choice.
fn split(case: Expr, choice: Expr) -> Vec<Expr> {
    let known = case.conjuncts();
    let sides = [choice, !choice];
    if sides.iter().any(|side| side.conjuncts().iter().all(|part| known.contains(part))) {
        return vec![case];
    }
    sides.into_iter().map(|side| case.and(side)).filter(|narrower| !narrower.is_false()).collect()
}
