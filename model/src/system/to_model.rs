//! A system as a model again, for printing it and for running it in the reference interpreter.

use super::{Edge, Node, NodeKind, Process, System};
use crate::{
    Action, EdgeId, Expr, Fault, FaultKind, Input, Location, LocationKind, Model, Move, Procedure, ProcedureId,
    ProcessId, Run, Step, Transition, TransitionId, Witness,
};

impl System {
    /// Process, node, edge and variable numbers stay. An `Error` node becomes a location that fails `assert`.
    pub fn to_model(&self) -> Model {
        Model {
            files: self.files.clone(),
            variables: self.variables.clone(),
            procedures: self.processes.iter().map(procedure).collect(),
            processes: ProcedureId::range(self.processes.len()).collect(),
            heap: self.heap.clone(),
            dead_ends: self.dead_ends,
            fairness: self.fairness.clone(),
            ..Model::default()
        }
    }
}

impl Run {
    /// The same run on [`System::to_model`].
    pub fn to_witness(&self) -> Witness {
        let moves = self.steps.iter().map(|step| Move {
            thread: step.process.index(),
            transition: TransitionId(step.edge.0),
            inputs: step.inputs.clone(),
        });
        Witness { lasso: self.lasso, ..Witness::finite(self.initial.clone(), moves.collect()) }
    }
}

impl Witness {
    /// The same run on the system, for one on [`System::to_model`].
    pub fn into_run(self) -> Run {
        let step =
            |it: Move| Step { process: ProcessId::new(it.thread), edge: EdgeId(it.transition.0), inputs: it.inputs };
        Run { initial: self.initial, steps: self.moves.into_iter().map(step).collect(), lasso: self.lasso }
    }
}

fn procedure(process: &Process) -> Procedure {
    Procedure {
        name: process.name.clone(),
        locations: process.nodes.iter().map(location).collect(),
        transitions: process.edges.iter().map(|edge| transition(process, edge)).collect(),
        ..Procedure::default()
    }
}

fn location(node: &Node) -> Location {
    let kind = match node.kind {
        NodeKind::Plain | NodeKind::Error => LocationKind::Plain,
        NodeKind::Waiting => LocationKind::Waiting,
        NodeKind::Idle => LocationKind::Idle,
        NodeKind::ProgramEnd => LocationKind::ProgramEnd,
    };
    let fault = (node.kind == NodeKind::Error).then(|| Fault {
        kind: FaultKind::Assert,
        condition: Expr::bool(true),
        message: "the property is violated".into(),
    });
    Location {
        span: node.span,
        kind,
        faults: Vec::from_iter(fault),
        accesses: node.accesses.clone(),
        ..Location::default()
    }
}

fn transition(process: &Process, edge: &Edge) -> Transition {
    let (from, to) = (&process.nodes[edge.from], &process.nodes[edge.to]);
    let action = match (from.exclusive, to.exclusive) {
        (false, true) if to.kind != NodeKind::ProgramEnd => Action::AtomicBegin,
        (true, false) => Action::AtomicEnd,
        _ => Action::None,
    };
    Transition {
        inputs: edge.inputs.iter().map(|&sort| Input::unnamed(sort)).collect(),
        guard: edge.guard,
        assignments: edge.assignments.clone(),
        action,
        optional: edge.optional,
        ..Transition::new(edge.from, edge.to, process.span_of(edge))
    }
}
