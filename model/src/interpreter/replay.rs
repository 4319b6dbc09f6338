//! Judges evidence: runs a witness and checks that it shows what is claimed.

use std::collections::BTreeSet;

use super::narrate::Narrator;
use super::{IllegalMove, Interpreter, State};
use crate::tuning::SETTLING_ITERATIONS;
use crate::{Check, Expr, Kind, LocationKind, Loop, Ltl, Model, Move, Span, Trace, Witness};

#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// Some state violates this check, which is not `termination`. The trace ends at the first.
    Violates(Check),
    /// The same, at a place other than these.
    ViolatesElsewhere(Check, &'a BTreeSet<Span>),
    /// Some state makes this atom true. The trace ends at the first.
    Reaches(Expr),
    Refutes(&'a Ltl),
    /// It is a run, and a fair one if it is a lasso.
    IsRun,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("an initial value does not fit")]
    Initial,
    #[error("step {0} is impossible: {1}")]
    Move(usize, IllegalMove),
    #[error("the run does not show what is claimed")]
    NotShown,
    #[error("{1}")]
    Unsupported(Span, String),
    #[error("the loop does not repeat a state")]
    NoRepetition,
    #[error("the loop cannot be repeated so often in the same way")]
    Unsteady,
    #[error("the loop is not fair")]
    Unfair,
}

pub fn replay(model: &Model, witness: &Witness, claim: Claim) -> Result<Trace, Rejection> {
    replay_keeping(model, witness, claim, None)
}

/// Judges every step, but tells only `kept` of them (at least one) at each end of the stem and of the loop.
pub fn replay_keeping(model: &Model, witness: &Witness, claim: Claim, kept: Option<usize>) -> Result<Trace, Rejection> {
    let interpreter = Interpreter::new(model);
    let mut state = interpreter.start(&witness.initial).ok_or(Rejection::Initial)?;
    let mut narrator = Narrator::new(&interpreter, &state, kept);
    let is_safety = !matches!(claim, Claim::Refutes(_) | Claim::IsRun);
    let atoms = if let Claim::Refutes(formula) = claim { formula.atoms() } else { Vec::new() };
    let mut truths: Vec<Vec<bool>> = Vec::new();
    let mut cycle: Option<Cycle> = None;
    // Of the repetition that comes next: the state and the number of steps told at the start of its moves.
    let (mut repetitions, mut entered) = (witness.repetitions.iter().peekable(), None);
    if !is_safety && !witness.repetitions.is_empty() {
        return Err(Rejection::Unsteady);
    }
    for position in 0..=witness.moves.len() {
        if let Some(repetition) = repetitions.next_if(|it| it.moves.end == position) {
            let (before, told) = entered.take().ok_or(Rejection::Unsteady)?;
            let after = interpreter.repeat(&before, &state, witness, repetition).ok_or(Rejection::Unsteady)?;
            narrator.repeated(told, repetition.more, &state, &after);
            state = after;
        }
        if repetitions.peek().is_some_and(|it| it.moves.start == position) {
            entered = Some((state.clone(), narrator.told()));
        }
        if is_safety && conclude(&interpreter, &state, claim, &mut narrator) {
            let mut shown = Witness::finite(witness.initial.clone(), witness.moves[..position].to_vec());
            shown.repetitions.extend(witness.repetitions.iter().filter(|it| it.moves.end <= position).cloned());
            return Ok(narrator.finish(shown));
        }
        if !atoms.is_empty() {
            truths.push(atoms.iter().map(|&atom| interpreter.holds(&state, atom)).collect());
        }
        if witness.lasso.is_some_and(|lasso| lasso.start == position) {
            cycle = Some(Cycle::new(&state, model));
            narrator.begin_loop();
        }
        let Some(step) = witness.moves.get(position) else { break };
        for cycle in cycle.iter_mut() {
            cycle.observe(&interpreter, &state, Some(step.thread));
        }
        narrator.step(&mut state, step).map_err(|why| Rejection::Move(position + 1, why))?;
    }
    if is_safety {
        return Err(unsupported(&interpreter, &state).unwrap_or(Rejection::NotShown));
    }
    if let Some(lasso) = witness.lasso {
        let mut cycle = cycle.ok_or(Rejection::NoRepetition)?;
        if lasso.start == witness.moves.len() {
            cycle.stutter(&interpreter, &state)?;
            narrator.stutter(&state);
        } else {
            cycle.close(&state, lasso, model)?;
            truths.pop();
        }
    }
    if let Claim::Refutes(formula) = claim {
        let truth = |atom, at: usize| {
            truths[at][atoms.iter().position(|&known| known == atom).expect("an atom of the formula")]
        };
        let is_refuted = match witness.lasso {
            Some(lasso) => !formula.holds_on_lasso(truths.len(), lasso.start, &truth),
            None => formula.is_refuted_by_prefix(truths.len(), &truth),
        };
        is_refuted.then_some(()).ok_or(Rejection::NotShown)?;
    }
    Ok(narrator.finish(witness.clone()))
}

/// How many more iterations the witness's loop needs before one of them ends in the state in which it began.
///
/// Engines compare states without their dead variables, which may need a cycle to settle.
pub fn iterations_until_repetition(model: &Model, witness: &Witness) -> Option<usize> {
    let (stem, cycle) = witness.moves.split_at_checked(witness.lasso?.start)?;
    let interpreter = Interpreter::new(model);
    let mut state = interpreter.run(&witness.initial, stem)?;
    for extra in 0..SETTLING_ITERATIONS {
        let before = state.clone();
        cycle.iter().try_for_each(|step| interpreter.step(&mut state, step)).ok()?;
        if state == before {
            return Some(extra);
        }
    }
    None
}

/// The witness with each impossible move replaced by one that its thread can make with the same inputs, if there is one.
pub fn renumbered(model: &Model, mut witness: Witness) -> Witness {
    let interpreter = Interpreter::new(model);
    let Some(mut state) = interpreter.start(&witness.initial) else { return witness };
    for step in &mut witness.moves {
        if step.thread < state.threads.len() && interpreter.check(&state, step).is_err() {
            let mut others =
                interpreter.transitions(&state, step.thread).map(|(transition, _)| Move { transition, ..step.clone() });
            *step = others.find(|other| interpreter.check(&state, other).is_ok()).unwrap_or_else(|| step.clone());
        }
        if interpreter.step(&mut state, step).is_err() {
            break;
        }
    }
    witness
}

/// Whether the state shows a safety claim. If so, the narrator tells how.
pub(super) fn conclude(interpreter: &Interpreter, state: &State, claim: Claim, narrator: &mut Narrator) -> bool {
    let (check, known) = match claim {
        Claim::Violates(check) => (check, &BTreeSet::new()),
        Claim::ViolatesElsewhere(check, known) => (check, known),
        Claim::Reaches(atom) if interpreter.holds(state, atom) => {
            let marks = atom
                .leaves()
                .into_iter()
                .filter_map(|leaf| if let Kind::At(mark) = leaf.kind() { Some(mark) } else { None });
            marks
                .filter_map(|mark| interpreter.thread_at(state, mark))
                .for_each(|thread| narrator.about_to(state, thread, false));
            return true;
        }
        _ => return false,
    };
    interpreter.violation(state, check, known).map(|violation| narrator.violation(state, violation)).is_some()
}

fn unsupported(interpreter: &Interpreter, state: &State) -> Option<Rejection> {
    (0..state.threads.len()).find_map(|thread| match &interpreter.location(state, thread)?.kind {
        LocationKind::Unsupported(what) => {
            Some(Rejection::Unsupported(interpreter.user_span(state, thread), what.clone()))
        }
        _ => None,
    })
}

/// What one cycle of a lasso has shown so far.
struct Cycle {
    first: State,
    /// By thread: it has moved, or been unable to.
    served: Vec<bool>,
    left_atomic_sections: bool,
    recurred: Vec<bool>,
}

impl Cycle {
    fn new(state: &State, model: &Model) -> Cycle {
        let (served, recurred) = (vec![false; state.threads.len()], vec![false; model.fairness.recurring.len()]);
        Cycle { first: state.clone(), served, left_atomic_sections: false, recurred }
    }

    fn observe(&mut self, interpreter: &Interpreter, state: &State, mover: Option<usize>) {
        // An atomic section is one step to the other threads, so it is not what keeps them from moving.
        let is_open = (0..state.threads.len()).all(|thread| interpreter.may_step(state, thread));
        self.left_atomic_sections |= is_open;
        for (thread, served) in self.served.iter_mut().enumerate() {
            *served |= mover == Some(thread) || (is_open && !interpreter.is_ready(state, thread));
        }
        for (recurred, &atom) in self.recurred.iter_mut().zip(&interpreter.model.fairness.recurring) {
            *recurred |= interpreter.holds(state, atom);
        }
    }

    fn stutter(&mut self, interpreter: &Interpreter, state: &State) -> Result<(), Rejection> {
        interpreter.stutters(state).then_some(()).ok_or(Rejection::NoRepetition)?;
        self.observe(interpreter, state, None);
        if self.recurred.contains(&false) { Err(Rejection::Unfair) } else { Ok(()) }
    }

    fn close(&self, last: &State, lasso: Loop, model: &Model) -> Result<(), Rejection> {
        let innermost = |state: &State| -> Vec<_> {
            state
                .threads
                .iter()
                .map(|thread| thread.stack.last().map(|frame| (frame.procedure, frame.location)))
                .collect()
        };
        if *last != self.first && !(lasso.recurrent && innermost(last) == innermost(&self.first)) {
            return Err(Rejection::NoRepetition);
        }
        let starves = model.fairness.weak && self.left_atomic_sections && self.served.contains(&false);
        if starves || self.recurred.contains(&false) { Err(Rejection::Unfair) } else { Ok(()) }
    }
}
