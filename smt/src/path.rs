//! One sequence of edges in static single-assignment form.

use cverify_model::{EdgeId, Expr, ProcessId, Run, Step, System, VarId};

use crate::{Solution, State, Symbols};

/// It can be taken exactly when the guards of all its steps are true together.
#[derive(Clone)]
pub struct Path<'a> {
    system: &'a System,
    /// The state before each step, and the one after the last.
    pub states: Vec<State>,
    pub steps: Vec<PathStep>,
}

#[derive(Clone, Debug)]
pub struct PathStep {
    pub process: ProcessId,
    pub edge: EdgeId,
    pub inputs: Vec<Expr>,
    pub guard: Expr,
}

impl<'a> Path<'a> {
    pub fn new(system: &'a System, start: State) -> Path<'a> {
        Path { system, states: vec![start], steps: Vec::new() }
    }

    pub fn last_state(&self) -> &State {
        &self.states[self.steps.len()]
    }

    /// Appends a step whose assigned values are substituted into what follows, so that constants fold.
    pub fn push(&mut self, process: ProcessId, edge: EdgeId, symbols: &mut Symbols) -> &PathStep {
        let taken = self.system.edge(process, edge);
        let inputs = symbols.inputs_of(taken);
        let mut state = self.last_state().clone();
        let guard = state.evaluate_with(taken.guard, &inputs);
        state.assign(taken, &inputs);
        self.states.push(state);
        self.steps.push(PathStep { process, edge, inputs, guard });
        &self.steps[self.steps.len() - 1]
    }

    /// That the whole path can be taken.
    pub fn condition(&self) -> Expr {
        Expr::all(self.steps.iter().map(|step| step.guard))
    }

    /// The run that a solution of [`Path::condition`] describes, for a path from an initial state.
    pub fn run(&self, solution: &Solution) -> Run {
        let arbitrary = VarId::enumerate(&self.system.variables).filter(|(_, variable)| variable.start().is_none());
        let concrete = |step: &PathStep| Step {
            process: step.process,
            edge: step.edge,
            inputs: step.inputs.iter().map(|&input| solution.value(input)).collect(),
        };
        Run {
            initial: arbitrary.map(|(id, _)| (id, solution.value(self.states[0].get(id)))).collect(),
            steps: self.steps.iter().map(concrete).collect(),
            lasso: None,
        }
    }
}
