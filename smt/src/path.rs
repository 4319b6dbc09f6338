//! One sequence of edges from an initial state, in static single-assignment form.

use cverify_model::{EdgeId, Expr, ProcessId, Run, Step, System};

use crate::{Solution, State, Symbols};

/// It can be taken exactly when the guards of all its steps are true together.
pub struct Path<'a> {
    system: &'a System,
    symbols: Symbols,
    /// The state before each step, and the one after the last.
    pub states: Vec<State>,
    steps: Vec<SymbolicStep>,
    guards: Vec<Expr>,
}

/// A [`Step`] whose inputs are still symbols.
pub struct SymbolicStep {
    pub process: ProcessId,
    pub edge: EdgeId,
    pub inputs: Vec<Expr>,
}

impl SymbolicStep {
    pub fn in_solution(&self, solution: &Solution) -> Step {
        let inputs = self.inputs.iter().map(|&input| solution.value(input)).collect();
        Step { process: self.process, edge: self.edge, inputs }
    }
}

impl<'a> Path<'a> {
    pub fn new(system: &'a System) -> Path<'a> {
        let states = vec![State::initial(system)];
        Path { system, symbols: Symbols::default(), states, steps: Vec::new(), guards: Vec::new() }
    }

    pub fn last_state(&self) -> &State {
        &self.states[self.steps.len()]
    }

    /// Appends a step whose assigned values are substituted into what follows, so that constants fold. Gives its guard.
    pub fn push(&mut self, process: ProcessId, edge: EdgeId) -> Expr {
        let taken = self.system.edge(process, edge);
        let inputs = self.symbols.inputs_of(taken);
        let mut state = self.last_state().clone();
        let guard = state.evaluate_with(taken.guard, &inputs);
        state.assign(taken, &inputs);
        self.states.push(state);
        self.steps.push(SymbolicStep { process, edge, inputs });
        self.guards.push(guard);
        guard
    }

    /// That the whole path can be taken.
    pub fn condition(&self) -> Expr {
        Expr::all(self.guards.iter().copied())
    }

    /// The run that a solution of [`Path::condition`] describes.
    pub fn run(&self, solution: &Solution) -> Run {
        let steps = self.steps.iter().map(|step| step.in_solution(solution)).collect();
        Run { initial: solution.initial_values(self.system), steps, lasso: None }
    }
}
