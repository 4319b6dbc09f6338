//! From a run of the system to the run of the model that it stands for.

use std::collections::BTreeMap;

use crate::Flat;
use cverify_model::interpreter::{Interpreter, iterations_until_repetition};
use cverify_model::{Expr, Kind, Loop, Model, Move, Run, Value, VarId, Witness};

impl Flat {
    /// The interpreter decides which arm of a joined branch the run takes. It has yet to judge the result.
    pub fn witness(&self, model: &Model, run: &Run) -> Witness {
        let closed = self.close_loop(run);
        let run = closed.as_ref().unwrap_or(run);
        let mut witness = Witness { initial: self.initial_values(model, run), ..Witness::default() };
        let interpreter = Interpreter::new(model);
        let Some(mut state) = interpreter.start(&witness.initial) else { return witness };
        let mut thread_of: Vec<usize> = (0..self.system.processes.len()).collect();
        let mut moves_before = Vec::new();
        for step in &run.steps {
            moves_before.push(witness.moves.len());
            let value = |input: &Expr| {
                input.evaluate(&mut |leaf| match leaf.kind() {
                    Kind::Input(number) => {
                        step.inputs.get(number as usize).cloned().unwrap_or(Value::zero(leaf.sort()))
                    }
                    _ => unreachable!("an original input depends on the edge's inputs alone"),
                })
            };
            for origin in &self.system.edge(step.process, step.edge).origin {
                let thread = if self.is_sequentialised { origin.procedure.index() } else { thread_of[step.process] };
                let next =
                    Move { thread, transition: origin.transition, inputs: origin.inputs.iter().map(value).collect() };
                let frame = state.threads.get(thread).and_then(|thread| thread.stack.last());
                if frame.is_some_and(|frame| frame.procedure == origin.procedure)
                    && interpreter.step(&mut state, &next).is_ok()
                {
                    witness.moves.push(next);
                    origin.starts.into_iter().for_each(|child| thread_of[child] = state.threads.len() - 1);
                }
            }
        }
        let start_of = |lasso: Loop| moves_before.get(lasso.start).copied().unwrap_or(witness.moves.len());
        witness.lasso = run.lasso.map(|lasso| Loop { start: start_of(lasso), ..lasso });
        witness
    }

    /// The run up to a state that really repeats. In the model, where sliced variables go on changing, that state
    /// stands for a recurrent set.
    fn close_loop(&self, run: &Run) -> Option<Run> {
        let start = run.lasso.filter(|lasso| !lasso.recurrent)?.start;
        let extra_iterations = iterations_until_repetition(&self.system.to_model(), &run.to_witness())?;
        let cycle = &run.steps[start..];
        let steps = run.steps.iter().chain(std::iter::repeat_n(cycle, extra_iterations).flatten()).cloned().collect();
        let lasso = Loop { start: start + extra_iterations * cycle.len(), recurrent: true };
        Some(Run { initial: run.initial.clone(), steps, lasso: Some(lasso) })
    }

    fn initial_values(&self, model: &Model, run: &Run) -> Vec<(VarId, Value)> {
        let mut values: BTreeMap<VarId, Value> = BTreeMap::new();
        for (variable, value) in &run.initial {
            let Some(source) = self.sources[*variable] else { continue };
            let declared = &model.variables[source.variable];
            if declared.start().is_none() {
                let whole = values.entry(source.variable).or_insert_with(|| Value::zero(declared.sort));
                match source.cell {
                    Some(index) => whole.array_mut().set(index, value.scalar()),
                    None => *whole = value.clone(),
                }
            }
        }
        values.into_iter().collect()
    }
}
