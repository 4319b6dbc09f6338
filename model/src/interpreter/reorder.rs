//! Replays a run in which a read may see an older write than the last. Whether a memory model allows that is for the
//! caller to check.

use std::collections::BTreeMap;

use super::names::Names;
use super::narrate::Narrator;
use super::observe::Violation;
use super::replay::conclude;
use super::{Claim, Interpreter, Rejection, State};
use crate::{FaultKind, Model, Trace, Value, VarId, Witness};

/// Before the move at `position`, a cell of a global has the value that it had before the move at `since`.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub position: usize,
    pub variable: VarId,
    pub index: Option<u128>,
    pub since: usize,
    /// The trace points it out.
    pub is_stale: bool,
}

/// What the last state shows. Earlier states are no one thread's view of memory, and are not looked at.
pub enum Conclusion<'a> {
    /// With its thread.
    Fault(usize, FaultKind),
    State(Claim<'a>),
}

impl Interpreter<'_> {
    fn cell(&self, state: &State, variable: VarId, index: Option<u128>) -> u128 {
        let value = self.value(state, 0, variable);
        index.map_or_else(|| value.scalar(), |index| value.array().get(index))
    }
}

/// The run so far, as the caller of [`replay_reordered`] sees it.
pub struct Sight<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub state: &'a State,
    names: &'a Names<'a>,
}

impl Narrator<'_> {
    fn sight<'s>(&'s self, state: &'s State) -> Sight<'s> {
        Sight { interpreter: self.interpreter, state, names: &self.ledger.names }
    }
}

impl Sight<'_> {
    /// The name and the value of a global's cell, as a trace shows them. Both are empty if it shows none.
    pub fn describe(&self, variable: VarId, index: Option<u128>) -> (String, String) {
        if !self.names.is_visible(variable) {
            return Default::default();
        }
        let bits = self.interpreter.cell(self.state, variable, index);
        (self.names.cell_or_variable(variable, index), self.names.value_of(variable, bits))
    }
}

/// `observe` is shown the state before each move and at the end: without that position's sightings, and then with them.
pub fn replay_reordered(
    model: &Model,
    witness: &Witness,
    sightings: &[Sighting],
    conclusion: Conclusion,
    mut observe: impl FnMut(&Sight, usize, bool),
) -> Result<Trace, Rejection> {
    let interpreter = Interpreter::new(model);
    let mut state = interpreter.start(&witness.initial).ok_or(Rejection::Initial)?;
    let (mut narrator, mut values) = (Narrator::new(&interpreter, &state, None), BTreeMap::new());
    for position in 0..=witness.moves.len() {
        observe(&narrator.sight(&state), position, false);
        for it in sightings.iter().filter(|it| it.since == position) {
            values.insert((position, it.variable, it.index), interpreter.cell(&state, it.variable, it.index));
        }
        let mut stale = Vec::new();
        for &Sighting { variable, index, since, is_stale, .. } in sightings.iter().filter(|it| it.position == position)
        {
            let &bits = values.get(&(since, variable, index)).ok_or(Rejection::NotShown)?;
            let value = interpreter.value_mut(&mut state, 0, variable);
            match index {
                Some(index) => value.array_mut().set(index, bits),
                None => *value = Value::Scalar(bits),
            }
            stale.extend(is_stale.then(|| narrator.sight(&state).describe(variable, index)));
        }
        observe(&narrator.sight(&state), position, true);
        match (witness.moves.get(position), &conclusion) {
            (Some(step), _) => narrator.step(&mut state, step).map_err(|why| Rejection::Move(position + 1, why))?,
            (None, &Conclusion::Fault(thread, kind)) => {
                let faults = interpreter.location(&state, thread).into_iter().flat_map(|at| &at.faults);
                let mut faults =
                    faults.filter(|it| it.kind == kind && interpreter.is_true(&state, thread, it.condition, &[]));
                narrator.violation(&state, Violation::Fault(thread, faults.next().ok_or(Rejection::NotShown)?));
            }
            (None, Conclusion::State(Claim::IsRun)) => {}
            (None, &Conclusion::State(claim)) => {
                conclude(&interpreter, &state, claim, &mut narrator).then_some(()).ok_or(Rejection::NotShown)?
            }
        }
        for (name, value) in stale {
            narrator.saw(&name, value);
        }
    }
    Ok(Trace { is_reordered: true, ..narrator.finish(witness.clone()) })
}
