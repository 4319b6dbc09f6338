//! Random runs on the interpreter, which also carry an engine's witness on to the program's end.

use cverify_model::expr::mask;
use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Budget, Check, Input, MarkId, Move, Sort, Value, Witness};
use rustc_hash::FxHashSet;

use super::goals::Goal;
use crate::tuning::{DRAWS, MAX_WALK_STEPS};

pub struct Walk {
    pub witness: Witness,
    /// It ends with the program or at a failing assertion. Any other walk stops where `last` starts a statement.
    pub is_complete: bool,
    pub last: usize,
    /// Indices of goals, in order.
    pub covered: Vec<usize>,
}

pub struct Walker<'a> {
    pub interpreter: Interpreter<'a>,
    pub goals: &'a [Goal],
    pub random: fastrand::Rng,
}

impl Walker<'_> {
    /// A run that begins with `prefix`, which must be a run.
    pub fn walk(&mut self, prefix: &Witness, budget: &Budget) -> Walk {
        let mut witness = Witness { lasso: None, ..prefix.clone() };
        let mut state = self.interpreter.run(&prefix.initial, &prefix.moves).expect("the prefix is a run");
        let mut last = witness.moves.last().map_or(0, |step| step.thread);
        let mut clean_cut = (witness.moves.len(), last);
        for _ in (0..MAX_WALK_STEPS).take_while(|_| budget.check().is_ok()) {
            let failing = self.interpreter.fault(&state, Check::Assert).map(|(thread, _)| thread);
            if failing.is_some() || self.interpreter.has_ended(&state) {
                return self.measure(witness, true, failing.unwrap_or(last));
            }
            let Some(step) = self.choose(&state, last) else { break };
            self.interpreter.step(&mut state, &step).expect("the move was checked");
            last = step.thread;
            witness.moves.push(step);
            if self.interpreter.location(&state, last).is_some_and(|at| self.interpreter.model.starts_statement(at)) {
                clean_cut = (witness.moves.len(), last);
            }
        }
        witness.moves.truncate(clean_cut.0);
        self.measure(witness, false, clean_cut.1)
    }

    fn marks(&self, state: &State, thread: usize) -> &[MarkId] {
        self.interpreter.location(state, thread).map_or(&[], |location| &location.marks)
    }

    fn measure(&self, witness: Witness, is_complete: bool, last: usize) -> Walk {
        let mut state = self.interpreter.start(&witness.initial).expect("it is a run");
        let mut seen: FxHashSet<MarkId> = self.marks(&state, 0).iter().copied().collect();
        for step in &witness.moves {
            self.interpreter.step(&mut state, step).expect("it is a run");
            seen.extend(self.marks(&state, step.thread));
        }
        let is_covered = |&index: &usize| match &self.goals[index] {
            Goal { mark: Some(mark), .. } => seen.contains(mark),
            goal => self.interpreter.holds(&state, goal.condition),
        };
        Walk { covered: (0..self.goals.len()).filter(is_covered).collect(), witness, is_complete, last }
    }

    /// Mostly stays with the thread that moved last, since a switch at every step makes all runs look alike.
    fn choose(&mut self, state: &State, last: usize) -> Option<Move> {
        let mut threads: Vec<usize> = (0..state.threads.len()).collect();
        self.random.shuffle(&mut threads);
        if self.random.u8(..8) > 0 {
            threads.insert(0, last);
        }
        threads.retain(|&thread| self.interpreter.can_move(state, thread));
        threads.into_iter().find_map(|thread| (0..DRAWS).find_map(|_| self.draw_move(state, thread)))
    }

    fn draw_move(&mut self, state: &State, thread: usize) -> Option<Move> {
        let mut transitions: Vec<_> = self.interpreter.transitions(state, thread).filter(|it| !it.1.optional).collect();
        self.random.shuffle(&mut transitions);
        transitions.into_iter().find_map(|(transition, step)| {
            let inputs = step.inputs.iter().map(|input| draw(input, &mut self.random)).collect();
            Some(Move { thread, transition, inputs }).filter(|step| self.interpreter.check(state, step).is_ok())
        })
    }
}

/// Small numbers keep loops short. What has no source cannot be forced natively, where it is likeliest to be zero.
fn draw(input: &Input, random: &mut fastrand::Rng) -> Value {
    match (input.sort, &input.source) {
        (Sort::Array { .. }, _) | (_, None) => Value::zero(input.sort),
        (sort, Some(_)) => Value::Scalar(random.i128(-2..8) as u128 & mask(sort.width())),
    }
}
