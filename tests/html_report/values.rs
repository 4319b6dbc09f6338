//! The integers that the interpreter has after each step of a trace, worked out without the code that tells traces.

use std::collections::BTreeMap;

use cverify_model::expr::signed;
use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Model, Notation, Scope, Trace, Value, VarId};
use serde_json::{Value as Json, json};

/// By name, of the visible variables in a scope. Namesakes are left out.
fn integers(interpreter: &Interpreter, state: &State, thread: usize, scope: Scope) -> BTreeMap<String, Option<String>> {
    let mut found = BTreeMap::new();
    for (id, variable) in
        VarId::enumerate(&interpreter.model.variables).filter(|it| it.1.scope == scope && !it.1.hidden)
    {
        let spell = |bits: u128| match variable.notation {
            Notation::Signed => Some(signed(bits, variable.sort.width()).to_string()),
            Notation::Unsigned => Some(bits.to_string()),
            _ => None,
        };
        let cells = match interpreter.value(state, thread, id) {
            Value::Scalar(bits) => vec![(variable.name.clone(), spell(*bits))],
            Value::Array(array) => (0..variable.length.unwrap_or(0).min(64))
                .map(|index| (format!("{}[{index}]", variable.name), spell(array.get(index.into()))))
                .collect(),
        };
        for (name, value) in cells {
            found.entry(name).and_modify(|first| *first = None).or_insert(value);
        }
    }
    found
}

/// For each step, the `globals` and the `locals` of its call.
pub fn expected(model: &Model, trace: &Trace) -> Json {
    let (interpreter, witness) = (Interpreter::new(model), &trace.witness);
    let (mut state, mut made) = (interpreter.start(&witness.initial).unwrap(), 0);
    let describe = |step: &cverify_model::TraceStep| {
        witness.moves[made..step.moves.start].iter().for_each(|it| interpreter.step(&mut state, it).unwrap());
        let (thread, mut locals) = (step.thread, BTreeMap::new());
        let stack = &state.threads[thread].stack;
        let height = stack.iter().rposition(|frame| !model.procedures[frame.procedure].library).unwrap();
        let scope = Scope::Local(stack[height].procedure);
        for next in witness.moves[step.moves.clone()].iter().map(Some).chain([None]) {
            if state.threads[thread].stack.len() > height {
                let mut outer = state.clone();
                outer.threads[thread].stack.truncate(height + 1);
                locals = integers(&interpreter, &outer, thread, scope);
            }
            if let Some(it) = next {
                interpreter.step(&mut state, it).unwrap();
            }
        }
        made = step.moves.end;
        json!({"globals": integers(&interpreter, &state, 0, Scope::Global), "locals": locals})
    };
    trace.steps.iter().map(describe).collect()
}
