//! The flat form of a model, on which the checkers work: a fixed set of processes over plain variables.
//!
//! Procedures are inlined, and every thread that a run can start is a process that waits at an `Idle` node for its
//! start. Faults, marks and bounds have become edges and variables, so expressions hold only constants, variables and
//! inputs. A state is a node for each process and a value for each variable. A step takes one enabled edge of one
//! process; while some process is at an `exclusive` node, only that one may step.

mod conditions;
mod counters;
mod to_model;

pub use conditions::Control;
pub use counters::{CounterRule, CounterTest};

use crate::{
    Access, Ctl, DeadEnds, EdgeId, Expr, Fairness, Heap, Kind, LocationId, Ltl, ProcedureId, ProcessId, Sort, Span,
    TransitionId, Value, VarId, Variable,
};

#[derive(Clone, Debug, Default)]
pub struct System {
    pub files: Vec<String>,
    /// All of global scope, with unique names. One without an initial value starts arbitrary.
    pub variables: Vec<Variable>,
    pub processes: Vec<Process>,
    pub fairness: Fairness,
    pub dead_ends: DeadEnds,
    /// Present for [`Goal::Leak`] alone.
    pub heap: Option<Heap>,
}

/// Starts at node 0.
#[derive(Clone, Debug, Default)]
pub struct Process {
    pub name: String,
    /// The variables that stand for its thread's own. A spawning process sets those that are arguments.
    pub locals: Vec<VarId>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
    /// Inside an atomic section, or at the program's end.
    pub exclusive: bool,
    /// Empty unless the goal is [`Goal::Race`]. They stay when slicing has removed the reads and writes themselves.
    pub accesses: Vec<Access>,
    /// Why the model's runs go on from here and the system's do not. Engines ignore it.
    pub cut: Option<BoundReached>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BoundReached {
    /// A call of this procedure goes deeper than the bound on recursion.
    Depth(ProcedureId),
    /// More threads start in this procedure than the bound on threads.
    Threads(ProcedureId),
    /// A step begins one context more than the bound on contexts.
    Contexts,
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// The process counts as able to move; if no edge is enabled, the run is dropped.
    #[default]
    Plain,
    /// Blocked while no required edge is enabled. The guards of those edges use no input.
    Waiting,
    /// Like `Waiting`, but a process that is blocked here does not keep the program alive. An ended thread is idle.
    Idle,
    /// It has no edges.
    ProgramEnd,
    /// Reaching it violates a safety query. It has no edges.
    Error,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub from: LocationId,
    pub to: LocationId,
    pub inputs: Vec<Sort>,
    pub guard: Expr,
    /// Simultaneous; each variable at most once.
    pub assignments: Vec<(VarId, Expr)>,
    /// May be taken, but does not make its process able to move: a spurious wake-up, an edge to an error.
    pub optional: bool,
    /// The model's transitions that this edge stands for, in order. Where branches that make no difference
    /// were joined it lists them all, and a run takes those that it can.
    pub origin: Vec<Origin>,
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub procedure: ProcedureId,
    pub transition: TransitionId,
    pub span: Span,
    /// The transition's inputs, in terms of the edge's.
    pub inputs: Vec<Expr>,
    /// The process that the transition starts.
    pub starts: Option<ProcessId>,
}

/// A question about a system. It holds when it holds in every initial state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// No reachable state has a process at an `Error` node or meets the goal.
    Safety(Goal),
    Ctl(Ctl),
    Ltl(Ltl),
}

/// The bad states of a safety query, besides those at an `Error` node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// No others.
    Error,
    State(Expr),
    Deadlock,
    Race,
    /// [`Heap::lost_block`] finds a block, and the program has not ended.
    Leak,
}

impl Edge {
    /// An edge that is always enabled and changes nothing.
    pub fn new(from: LocationId, to: LocationId) -> Edge {
        Edge {
            from,
            to,
            inputs: Vec::new(),
            guard: Expr::bool(true),
            assignments: Vec::new(),
            optional: false,
            origin: Vec::new(),
        }
    }

    /// The guard and the assigned values.
    pub fn expressions(&self) -> impl Iterator<Item = Expr> + '_ {
        [self.guard].into_iter().chain(self.assignments.iter().map(|&(_, value)| value))
    }

    pub fn map_expressions(&mut self, map: &mut dyn FnMut(Expr) -> Expr) {
        self.guard = map(self.guard);
        self.assignments.iter_mut().for_each(|(_, value)| *value = map(*value));
    }

    pub fn started_processes(&self) -> impl Iterator<Item = ProcessId> + '_ {
        self.origin.iter().filter_map(|origin| origin.starts)
    }

    /// In ascending order.
    pub fn reads(&self) -> Vec<VarId> {
        let mut reads = Vec::new();
        self.expressions().for_each(|expr| expr.for_each_leaf(&mut |leaf| reads.extend(leaf.as_var())));
        reads.sort_unstable();
        reads.dedup();
        reads
    }

    pub fn writes(&self) -> impl Iterator<Item = VarId> + '_ {
        self.assignments.iter().map(|&(variable, _)| variable)
    }

    pub fn assigned(&self, variable: VarId) -> Option<Expr> {
        self.assignments.iter().find(|&&(assigned, _)| assigned == variable).map(|&(_, value)| value)
    }

    /// What `after`, over the state after the edge, is in terms of the state before it and its inputs.
    pub fn before(&self, after: Expr) -> Expr {
        after.substitute_variables(|variable| self.assigned(variable))
    }

    /// Makes its assignments to the values of all variables, whatever its guard says.
    pub fn assign(&self, values: &mut [Value], inputs: &[Value]) {
        let evaluate = |&(_, value): &(_, Expr)| value.evaluate(&mut |leaf| leaf.value_in(values, inputs));
        let assigned: Vec<Value> = self.assignments.iter().map(evaluate).collect();
        self.writes().zip(assigned).for_each(|(variable, value)| values[variable] = value);
    }

    /// The source statements, in order, without immediate repeats of a line.
    pub fn spans(&self) -> Vec<Span> {
        let mut spans: Vec<Span> = self.origin.iter().map(|origin| origin.span).filter(|span| span.line > 0).collect();
        spans.dedup_by_key(|span| (span.file, span.line));
        spans
    }
}

impl Process {
    /// The edges that leave each node.
    pub fn outgoing(&self) -> Vec<Vec<EdgeId>> {
        self.edges_by(|edge| edge.from)
    }

    /// The edges that enter each node.
    pub fn incoming(&self) -> Vec<Vec<EdgeId>> {
        self.edges_by(|edge| edge.to)
    }

    fn edges_by(&self, end: impl Fn(&Edge) -> LocationId) -> Vec<Vec<EdgeId>> {
        let mut edges = vec![Vec::new(); self.nodes.len()];
        EdgeId::enumerate(&self.edges).for_each(|(id, edge)| edges[end(edge)].push(id));
        edges
    }

    /// That of the edge's first statement, or else of the node that it leaves.
    pub fn span_of(&self, edge: &Edge) -> Span {
        edge.spans().first().copied().unwrap_or(self.nodes[edge.from].span)
    }

    /// What the accesses at its nodes evaluate.
    pub fn access_expressions(&self) -> impl Iterator<Item = Expr> + '_ {
        self.nodes.iter().flat_map(|node| &node.accesses).flat_map(Access::expressions)
    }
}

impl System {
    /// The same system with an error at each of these cuts, and no fairness. `None` if it has no such cut.
    pub fn failing_at(&self, is_chosen: impl Fn(&BoundReached) -> bool) -> Option<System> {
        let mut system = System { fairness: Fairness::default(), ..self.clone() };
        let nodes = system.processes.iter_mut().flat_map(|process| &mut process.nodes);
        let cuts = nodes.filter(|node| node.cut.as_ref().is_some_and(&is_chosen));
        (cuts.map(|node| node.kind = NodeKind::Error).count() > 0).then_some(system)
    }

    pub fn var(&self, variable: VarId) -> Expr {
        Expr::var(variable, self.variables[variable].sort)
    }

    pub fn edge(&self, process: ProcessId, edge: EdgeId) -> &Edge {
        &self.processes[process].edges[edge]
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.processes.iter().flat_map(|process| &process.edges)
    }

    /// Those of all variables. An arbitrary one that is not `chosen` is zero.
    pub fn initial_values(&self, chosen: &[(VarId, Value)]) -> Vec<Value> {
        let start = |it: &Variable| it.start().and_then(Expr::closed_value).unwrap_or(Value::zero(it.sort));
        let mut values: Vec<Value> = self.variables.iter().map(start).collect();
        for (variable, value) in chosen.iter() {
            values[*variable] = value.clone();
        }
        values
    }

    pub fn initial_control(&self) -> Vec<LocationId> {
        vec![LocationId(0); self.processes.len()]
    }

    /// The only process that may step, if one is at an exclusive node.
    pub fn exclusive(&self, control: &[LocationId]) -> Option<ProcessId> {
        ProcessId::range(control.len()).find(|&process| self.processes[process].nodes[control[process]].exclusive)
    }
}

impl Expr {
    /// That of a leaf of an edge.
    pub fn value_in(self, variables: &[Value], inputs: &[Value]) -> Value {
        match self.kind() {
            Kind::Var(variable) => variables[variable].clone(),
            Kind::Input(number) => inputs[number as usize].clone(),
            _ => unreachable!("an edge has only variables and inputs"),
        }
    }
}

impl Query {
    /// Whether it holds in every system that has only runs of one in which it holds.
    pub fn is_universal(&self) -> bool {
        !matches!(self, Query::Ctl(formula) if !formula.is_universal())
    }

    pub fn map_atoms(&self, map: &mut dyn FnMut(Expr) -> Expr) -> Query {
        match self {
            Query::Safety(Goal::State(bad)) => Query::Safety(Goal::State(map(*bad))),
            Query::Safety(goal) => Query::Safety(*goal),
            Query::Ctl(formula) => Query::Ctl(formula.map_atoms(map)),
            Query::Ltl(formula) => Query::Ltl(formula.map_atoms(map)),
        }
    }

    /// The expressions that the query itself observes.
    pub fn atoms(&self) -> Vec<Expr> {
        match self {
            Query::Safety(Goal::State(bad)) => vec![*bad],
            Query::Safety(_) => Vec::new(),
            Query::Ctl(formula) => formula.atoms(),
            Query::Ltl(formula) => formula.atoms(),
        }
    }
}
