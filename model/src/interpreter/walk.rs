//! One run of a model, with every choice made at random.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Claim, Interpreter, State, replay};
use crate::expr::mask;
use crate::tuning::ATTEMPTS;
use crate::{ArrayValue, Budget, Check, LocationKind, Model, Move, Sort, Specification, Trace, Value, VarId, Witness};

pub struct Walk {
    pub trace: Trace,
    /// The first of the model's built-in checks that the last state violates.
    pub violated: Option<Check>,
    /// Why the run goes no further.
    pub ending: String,
}

/// Runs the model until it violates one of its built-in checks, can go no further, or has taken `most_steps`.
pub fn random_walk(model: &Model, seed: u64, most_steps: usize, budget: &Budget) -> Walk {
    let interpreter = Interpreter::new(model);
    let mut chooser = Chooser::new(model, seed);
    let initial = chooser.initial(model);
    let mut state = interpreter.start(&initial).expect("the values fit their variables");
    let mut moves = Vec::new();
    let (violated, ending) = loop {
        let violated = violated_check(&interpreter, &state);
        if violated.is_some() || interpreter.stutters(&state) {
            let ending = if interpreter.has_ended(&state) { "the program has ended" } else { "no thread can move" };
            break (violated, ending.to_string());
        }
        if moves.len() == most_steps {
            break (None, "the limit on steps was reached".into());
        }
        if let Err(stop) = budget.check() {
            break (None, stop.to_string());
        }
        let Some(step) = chooser.step(&interpreter, &state) else { break (None, obstacle(&interpreter, &state)) };
        interpreter.step(&mut state, &step).expect("the move was checked");
        moves.push(step);
    };
    let witness = Witness::finite(initial, moves);
    let trace = replay(model, &witness, violated.map_or(Claim::IsRun, Claim::Violates)).expect("the run was made");
    Walk { ending: trace.finding.clone().unwrap_or(ending), violated, trace }
}

fn violated_check(interpreter: &Interpreter, state: &State) -> Option<Check> {
    let mut checks = interpreter.model.properties.iter().filter_map(|property| match property.specification {
        Specification::Check(check) => Some(check),
        _ => None,
    });
    checks.find(|&check| interpreter.violation(state, check, &BTreeSet::new()).is_some())
}

/// Why a thread that is ready has no move.
fn obstacle(interpreter: &Interpreter, state: &State) -> String {
    let is_stuck = |&thread: &usize| interpreter.can_move(state, thread);
    let stuck = (0..state.threads.len()).find(is_stuck).and_then(|thread| interpreter.location(state, thread));
    let location = stuck.expect("a state that does not stutter has a thread that is ready");
    let place = interpreter.model.place(location.span);
    match &location.kind {
        LocationKind::Unsupported(what) => format!("the run cannot go on at {place}: {what}"),
        _ => format!("the run is dropped at {place}, where an assumption fails"),
    }
}

/// Makes the choices of random runs.
pub struct Chooser {
    rng: Rng,
    /// Those of the model's guards: uniformly random words would hardly ever equal one.
    constants: Vec<u128>,
}

impl Chooser {
    pub fn new(model: &Model, seed: u64) -> Chooser {
        let mut constants = BTreeSet::from([0]);
        for transition in model.transitions() {
            transition.guard.visit(|expr| {
                constants.extend(expr.as_const());
                true
            });
        }
        Chooser { rng: Rng::with_seed(seed), constants: constants.into_iter().collect() }
    }

    fn value(&mut self, sort: Sort) -> Value {
        let near = self.constants[self.rng.usize(..self.constants.len())];
        let bits = match self.rng.u8(..8) {
            0 => self.rng.u128(..),
            1 | 2 => 0,
            3 | 4 => self.rng.u128(1..8),
            _ => near.wrapping_add_signed(self.rng.i128(-1..=1)),
        };
        match sort {
            Sort::Bool => Value::Scalar(self.rng.bool().into()),
            Sort::Bits(width) => Value::Scalar(bits & mask(width)),
            Sort::Array { element, .. } => ArrayValue::filled(bits & mask(element)).into(),
        }
    }

    /// Values for the globals that start arbitrary.
    pub fn initial(&mut self, model: &Model) -> Vec<(VarId, Value)> {
        let arbitrary = VarId::enumerate(&model.variables).filter(|(_, variable)| variable.start().is_none());
        arbitrary.map(|(id, variable)| (id, self.value(variable.sort))).collect()
    }

    pub fn step(&mut self, interpreter: &Interpreter, state: &State) -> Option<Move> {
        let threads = (0..state.threads.len()).filter(|&thread| interpreter.may_step(state, thread));
        let mut candidates: Vec<_> =
            threads.flat_map(|thread| interpreter.transitions(state, thread).map(move |step| (thread, step))).collect();
        self.rng.shuffle(&mut candidates);
        candidates.into_iter().find_map(|(thread, (id, transition))| {
            (0..if transition.inputs.is_empty() { 1 } else { ATTEMPTS }).find_map(|_| {
                let inputs = transition.inputs.iter().map(|input| self.value(input.sort)).collect();
                Some(Move { thread, transition: id, inputs }).filter(|step| interpreter.check(state, step).is_ok())
            })
        })
    }
}
