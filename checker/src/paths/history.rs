//! The choices made on each path, as one tree. Steps that had no alternative are left out, and found again by running.

use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Expr, Model, Move, TransitionId, VarId, Witness};

use super::constraints::Sample;

/// Where a path is in the tree.
#[derive(Clone, Copy, Default)]
pub struct Position {
    last_choice: Option<u32>,
    pub steps: u64,
    /// Symbols are numbered along the path, so that paths that are alike ask the same queries.
    pub symbols: u64,
}

struct Choice {
    before: Position,
    thread: u32,
    transition: TransitionId,
}

#[derive(Default)]
pub struct History {
    choices: Vec<Choice>,
}

impl History {
    /// Call it before the position moves past the step.
    pub fn record(&mut self, position: &mut Position, thread: usize, transition: TransitionId) {
        self.choices.push(Choice { before: *position, thread: thread as u32, transition });
        position.last_choice = Some(self.choices.len() as u32 - 1);
    }

    pub fn len(&self) -> usize {
        self.choices.len()
    }

    /// The run to `end` under the sample, and its last state. `arbitrary` has the symbols of arbitrary initial values.
    pub fn witness(
        &self,
        model: &Model,
        arbitrary: &[(VarId, Expr)],
        end: Position,
        sample: &Sample,
    ) -> Option<(Witness, State)> {
        let choice_before = |position: &Position| Some(&self.choices[position.last_choice? as usize]);
        let mut choices: Vec<&Choice> =
            std::iter::successors(choice_before(&end), |choice| choice_before(&choice.before)).collect();
        let initial: Vec<_> = arbitrary.iter().map(|&(variable, symbol)| (variable, sample.value(symbol))).collect();
        let interpreter = Interpreter::new(model);
        let mut state = interpreter.start(&initial)?;
        let mut moves = Vec::new();
        for step in 0..end.steps {
            let next = match choices.pop_if(|choice| choice.before.steps == step) {
                Some(&Choice { before, thread, transition }) => {
                    let (_, chosen) = interpreter.transitions(&state, thread as usize).find(|it| it.0 == transition)?;
                    let symbols =
                        (before.symbols..).zip(&chosen.inputs).map(|(at, input)| Expr::symbol(at, input.sort));
                    Move { thread: thread as usize, transition, inputs: symbols.map(|it| sample.value(it)).collect() }
                }
                None => (0..state.threads.len()).find_map(|thread| {
                    let plain = |(transition, _)| Move { thread, transition, inputs: Vec::new() };
                    interpreter.transitions(&state, thread).map(plain).find(|it| interpreter.check(&state, it).is_ok())
                })?,
            };
            interpreter.step(&mut state, &next).ok()?;
            moves.push(next);
        }
        Some((Witness::finite(initial, moves), state))
    }
}
