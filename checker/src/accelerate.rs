//! Random runs that accelerate counting loops, to find faults that lie millions of iterations deep.
//!
//! When a run is back at a loop's head, the interpreter says how often the last iteration can be repeated before a
//! branch or a fault's condition would change, and the run goes on from there. It proves nothing.

use cverify_model::interpreter::{Chooser, Interpreter, State};
use cverify_model::{Budget, Expr, LocationId, Model, Move, ProcedureId, Repetition, Stop, Witness};
use rustc_hash::FxHashMap;

use crate::tuning::accelerate::{MAX_SPELLED_OUT, MIN_ITERATIONS, MOVES_PER_RUN, RUNS, VISITS_KEPT};

/// A run to a state that `is_goal` accepts. `watched` are conditions besides faults on which that depends.
pub fn search(
    model: &Model,
    watched: &[Expr],
    is_goal: impl Fn(&Interpreter, &State) -> bool,
    budget: &Budget,
) -> Result<Option<Witness>, Stop> {
    let (interpreter, mut chooser) = (&Interpreter::new(model), Chooser::new(model, 0));
    // Copying a state costs by the variable.
    let work_per_move = 1 + model.variables.len() as u64 / 16;
    for _ in 0..RUNS {
        let witness = Witness::finite(chooser.initial(model), Vec::new());
        let state = interpreter.start(&witness.initial).expect("the values fit their variables");
        let mut run = Run { interpreter, watched, witness, state, visits: FxHashMap::default() };
        while run.witness.moves.len() < MOVES_PER_RUN {
            budget.spend(work_per_move)?;
            if is_goal(interpreter, &run.state) {
                return Ok(Some(spelled_out(run.witness)));
            }
            let Some(step) = chooser.step(interpreter, &run.state) else { break };
            run.make(step);
        }
    }
    Ok(None)
}

struct Run<'a> {
    interpreter: &'a Interpreter<'a>,
    watched: &'a [Expr],
    witness: Witness,
    state: State,
    /// A thread's latest visits to a loop's head since the last acceleration: the number of moves, and the state.
    visits: FxHashMap<(usize, ProcedureId, LocationId), Vec<(usize, State)>>,
}

impl Run<'_> {
    fn make(&mut self, step: Move) {
        let transition = self.interpreter.check(&self.state, &step).expect("the chooser checked the move");
        self.interpreter.step(&mut self.state, &step).expect("the chooser checked the move");
        let (thread, frame) = (step.thread, self.state.threads[step.thread].stack.last());
        self.witness.moves.push(step);
        // Every cycle has a step to a location with a lower number, or to its own.
        let Some(frame) = frame.filter(|_| transition.to <= transition.from) else { return };
        let head = (thread, frame.procedure, frame.location);
        let mut visits = self.visits.remove(&head).unwrap_or_default();
        if let Some((repetition, state)) = visits.iter().find_map(|(start, before)| self.acceleration(*start, before)) {
            self.witness.repetitions.push(repetition);
            self.state = state;
            return self.visits.clear();
        }
        visits.insert(0, (self.witness.moves.len(), self.state.clone()));
        visits.truncate(VISITS_KEPT);
        self.visits.insert(head, visits);
    }

    fn acceleration(&self, start: usize, before: &State) -> Option<(Repetition, State)> {
        let watched = |state: &State, thread| {
            let faults = self.interpreter.location(state, thread).into_iter().flat_map(|location| &location.faults);
            faults.map(|fault| fault.condition).chain(self.watched.iter().copied()).collect()
        };
        let moves = start..self.witness.moves.len();
        let more = self.interpreter.steady_iterations(before, &self.state, &self.witness.moves[start..], watched)?;
        let state = self.interpreter.extrapolate(before, &self.state, more)?;
        (more >= MIN_ITERATIONS && *before != self.state).then_some((Repetition { moves, more }, state))
    }
}

fn spelled_out(mut witness: Witness) -> Witness {
    if witness.repetitions.iter().map(|it| it.more * it.moves.len() as u128).sum::<u128>() <= MAX_SPELLED_OUT {
        while let Some(Repetition { moves, more }) = witness.repetitions.pop() {
            let copies = vec![witness.moves[moves.clone()].to_vec(); more as usize].concat();
            witness.moves.splice(moves.end..moves.end, copies);
        }
    }
    witness
}
