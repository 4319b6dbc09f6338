//! Runs a program of one thread on the reference interpreter.

use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Check, Model, Move, Sort, Value, VarId};

/// The last state, or where a check fails or the run is stuck. `choose` gives all that is arbitrary.
pub fn run(model: &Model, checks: &[Check], mut choose: impl FnMut(Sort) -> Value) -> Result<State, String> {
    model.validate().map_err(|invalid| invalid.to_string())?;
    let arbitrary = VarId::enumerate(&model.variables).filter(|(_, variable)| variable.start().is_none());
    let arbitrary: Vec<_> = arbitrary.map(|(id, variable)| (id, choose(variable.sort))).collect();
    let interpreter = Interpreter::new(model);
    let mut state = interpreter.start(&arbitrary).unwrap();
    while !interpreter.has_ended(&state) {
        let location = interpreter.location(&state, 0).unwrap();
        if let Some((_, fault)) = checks.iter().find_map(|&check| interpreter.fault(&state, check)) {
            return Err(format!("{}: {}", model.place(location.span), fault.message));
        }
        let moves = interpreter.transitions(&state, 0).map(|(transition, step)| Move {
            thread: 0,
            transition,
            inputs: step.inputs.iter().map(|input| choose(input.sort)).collect(),
        });
        let moves: Vec<_> = moves.collect();
        if !moves.iter().any(|step| interpreter.step(&mut state, step).is_ok()) {
            return Err(format!("{}: the run stops at {:?}", model.place(location.span), location.kind));
        }
    }
    Ok(state)
}
