//! Symbolic execution of many paths at once: the large-block encoding.
//!
//! A [`Flow`] stands for a set of paths that have come to the same place. Invariant: the symbols decide every choice,
//! so under one solution at most one of the flows that a fork gives is taken, and at most one of its paths.

use std::collections::BTreeMap;

use cverify_analysis::FlowGraph;
use cverify_model::{BinaryOp, EdgeId, Expr, Kind, LocationId, ProcessId, Run, Sort, Step, System};
use rustc_hash::FxHashMap;

use crate::arrays::Reader;
use crate::guard::{Guard, Guards, contradict};
use crate::path::SymbolicStep;
use crate::tuning::WORTH_REMEMBERING;
use crate::{Solution, State, Symbols};

#[derive(Clone, Debug)]
pub struct Flow {
    pub state: State,
    guard: Guard,
    trail: Option<usize>,
}

/// The paths of a flow that go on by one edge.
pub struct Branch {
    pub edge: EdgeId,
    pub to: LocationId,
    pub inputs: Vec<Expr>,
    pub flow: Flow,
}

/// The way back from a flow to its steps.
enum Trail {
    Step { before: Option<usize>, step: SymbolicStep },
    Join { selector: Expr, first: Option<usize>, second: Option<usize> },
}

/// The shape of one process.
struct Graph {
    outgoing: Vec<Vec<EdgeId>>,
    /// Each node's position in the topological order.
    position: Vec<usize>,
    /// For each edge, the earlier edges from its node whose guards can be true together with its own.
    rivals: Vec<Vec<EdgeId>>,
}

pub struct Executor<'a> {
    pub system: &'a System,
    pub symbols: Symbols,
    graphs: Vec<Graph>,
    guards: Guards,
    trails: Vec<Trail>,
    reader: Reader,
}

impl Flow {
    /// The empty path from this state.
    pub fn new(state: State) -> Flow {
        Flow { state, guard: Guard::default(), trail: None }
    }

    /// Whether it is plain that both have the same [`Executor::condition`].
    pub fn has_condition_of(&self, other: &Flow) -> bool {
        self.guard == other.guard
    }
}

impl<'a> Executor<'a> {
    pub fn new(system: &'a System, symbols: Symbols) -> Executor<'a> {
        let graphs = system.processes.iter().map(Graph::of).collect();
        Executor { system, symbols, graphs, guards: Guards::default(), trails: Vec::new(), reader: Reader::default() }
    }

    /// That one of the flow's paths is taken.
    pub fn condition(&self, flow: &Flow) -> Expr {
        self.guards.whole(flow.guard)
    }

    /// The paths on which a condition over the symbols is true; `None` if there is plainly none.
    pub fn assume(&mut self, mut flow: Flow, condition: Expr) -> Option<Flow> {
        flow.guard = self.guards.and(flow.guard, condition)?;
        Some(flow)
    }

    /// [`State::evaluate`], which also follows constant indices through the stores and joins of an array.
    pub fn evaluate(&mut self, state: &State, expr: Expr) -> Expr {
        Evaluation::new(state, &[], &mut self.reader).of(expr)
    }

    /// [`Expr::select`], following constant indices likewise.
    pub fn select(&mut self, array: Expr, index: Expr) -> Expr {
        self.reader.select(array, index)
    }

    /// The edges that leave a node.
    pub fn outgoing(&self, process: ProcessId, node: LocationId) -> &[EdgeId] {
        &self.graphs[process].outgoing[node]
    }

    /// Takes each edge that leaves the node and is not plainly disabled.
    pub fn fork(&mut self, process: ProcessId, node: LocationId, flow: &Flow) -> Vec<Branch> {
        // Only one edge is taken, so all can use the same symbols for their inputs.
        let mut shared_inputs = FxHashMap::default();
        let mut chosen: FxHashMap<EdgeId, Expr> = FxHashMap::default();
        let mut enabled = Vec::new();
        for &id in &self.graphs[process].outgoing[node] {
            let edge = self.system.edge(process, id);
            let input = |key: (usize, Sort)| *shared_inputs.entry(key).or_insert_with(|| self.symbols.fresh(key.1));
            let inputs: Vec<Expr> = edge.inputs.iter().copied().enumerate().map(input).collect();
            let guard = Evaluation::new(&flow.state, &inputs, &mut self.reader).of(edge.guard);
            if !guard.is_false() {
                chosen.insert(id, guard);
                enabled.push((id, inputs));
            }
        }
        self.separate(process, enabled.iter().map(|(id, _)| *id), &mut chosen);
        let take = |(id, inputs): (EdgeId, Vec<Expr>)| {
            let edge = self.system.edge(process, id);
            let mut next = self.assume(flow.clone(), chosen[&id])?;
            let mut before = Evaluation::new(&flow.state, &inputs, &mut self.reader);
            edge.assignments.iter().for_each(|&(variable, value)| next.state.set(variable, before.of(value)));
            let step = SymbolicStep { process, edge: id, inputs: inputs.clone() };
            next.trail = self.record(Trail::Step { before: flow.trail, step });
            Some(Branch { edge: id, to: edge.to, inputs, flow: next })
        };
        enabled.into_iter().filter_map(take).collect()
    }

    /// Makes the guards exclude each other: where two overlap, a fresh symbol lets the earlier edge give way.
    fn separate(
        &mut self,
        process: ProcessId,
        edges: impl Iterator<Item = EdgeId>,
        chosen: &mut FxHashMap<EdgeId, Expr>,
    ) {
        let mut can_give_way = Vec::new();
        for edge in edges {
            let mut guard = chosen[&edge];
            for rival in &self.graphs[process].rivals[edge] {
                let Some(taken) = chosen.get_mut(rival) else { continue };
                if !can_give_way.contains(rival) {
                    can_give_way.push(*rival);
                    *taken = taken.and(self.symbols.fresh(Sort::Bool));
                }
                guard = guard.and(!*taken);
            }
            chosen.insert(edge, guard);
        }
    }

    /// The paths of both. No solution may take both, which is so when they have parted at a fork or at contrary
    /// assumptions.
    pub fn join(&mut self, mut first: Flow, second: Flow) -> Flow {
        let (guard, selector) = self.guards.or(first.guard, second.guard);
        first.state.merge(&second.state, |_, own, theirs| selector.ite(own, theirs));
        let trail = self.record(Trail::Join { selector, first: first.trail, second: second.trail });
        Flow { state: first.state, guard, trail }
    }

    /// Joins a flow into those that wait under the same key.
    pub fn gather<K: Ord>(&mut self, waiting: &mut BTreeMap<K, Flow>, key: K, flow: Flow) {
        let joined = match waiting.remove(&key) {
            Some(earlier) => self.join(earlier, flow),
            None => flow,
        };
        waiting.insert(key, joined);
    }

    /// Every path of at least one edge from the node to the next cut point or node without edges, merged by where it
    /// ends. Each cycle must pass a cut point.
    pub fn block(
        &mut self,
        process: ProcessId,
        from: LocationId,
        flow: Flow,
        is_cut: &dyn Fn(LocationId) -> bool,
    ) -> BTreeMap<LocationId, Flow> {
        let mut exits = BTreeMap::new();
        let mut pending = BTreeMap::from([((0, from), flow)]);
        while let Some(((_, node), flow)) = pending.pop_first() {
            for Branch { to: next, flow, .. } in self.fork(process, node, &flow) {
                let graph = &self.graphs[process];
                if is_cut(next) || graph.outgoing[next].is_empty() {
                    self.gather(&mut exits, next, flow);
                } else {
                    self.gather(&mut pending, (graph.position[next], next), flow);
                }
            }
        }
        exits
    }

    fn record(&mut self, trail: Trail) -> Option<usize> {
        self.trails.push(trail);
        Some(self.trails.len() - 1)
    }

    /// The path that a solution of the flow's [`Executor::condition`] takes.
    pub fn steps(&self, flow: &Flow, solution: &Solution) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut trail = flow.trail;
        while let Some(at) = trail {
            trail = match &self.trails[at] {
                Trail::Join { selector, first, .. } if solution.holds(*selector) => *first,
                Trail::Join { second, .. } => *second,
                Trail::Step { before, step } => {
                    steps.push(step.in_solution(solution));
                    *before
                }
            };
        }
        steps.reverse();
        steps
    }

    /// [`Executor::steps`] as a run, for a flow that began in [`State::initial`].
    pub fn run(&self, flow: &Flow, solution: &Solution) -> Run {
        Run { initial: solution.initial_values(self.system), steps: self.steps(flow, solution), lasso: None }
    }
}

/// What the expressions of one edge are in one state.
struct Evaluation<'a> {
    state: &'a State,
    inputs: &'a [Expr],
    reader: &'a mut Reader,
    done: FxHashMap<Expr, Expr>,
}

impl<'a> Evaluation<'a> {
    fn new(state: &'a State, inputs: &'a [Expr], reader: &'a mut Reader) -> Evaluation<'a> {
        Evaluation { state, inputs, reader, done: FxHashMap::default() }
    }

    fn of(&mut self, expr: Expr) -> Expr {
        if expr.size() < WORTH_REMEMBERING {
            return self.compute(expr);
        }
        if let Some(&value) = self.done.get(&expr) {
            return value;
        }
        let value = self.compute(expr);
        self.done.insert(expr, value);
        value
    }

    fn compute(&mut self, expr: Expr) -> Expr {
        match expr.kind() {
            _ if expr.is_closed() => expr,
            _ if expr.is_free_leaf() => self.state.leaf(expr, self.inputs).unwrap_or(expr),
            Kind::Select(array, index) => {
                let (array, index) = (self.of(array), self.of(index));
                self.reader.select(array, index)
            }
            Kind::Ite(condition, then, otherwise) => match self.of(condition) {
                decided if decided.is_true() => self.of(then),
                decided if decided.is_false() => self.of(otherwise),
                open => open.ite(self.of(then), self.of(otherwise)),
            },
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => match self.of(left) {
                decided if decided == Expr::bool(op == BinaryOp::Or) => decided,
                open => Expr::binary(op, open, self.of(right)),
            },
            _ => expr.map_operands(|operand| self.of(operand)),
        }
    }
}

impl Graph {
    fn of(process: &cverify_model::Process) -> Graph {
        let outgoing = process.outgoing();
        let position = process.positions();
        let mut rivals = vec![Vec::new(); process.edges.len()];
        for edges in outgoing.iter().filter(|edges| edges.len() > 1) {
            let guards: Vec<_> = edges.iter().map(|&edge| process.edges[edge].guard).collect();
            let parts: Vec<_> = guards.iter().map(|guard| guard.conjuncts()).collect();
            let denies =
                |one: usize, other: usize| (!guards[one]).conjuncts().iter().all(|it| parts[other].contains(it));
            let exclude = |one: usize, other: usize| {
                parts[one].iter().any(|&own| parts[other].iter().any(|&theirs| contradict(own, theirs)))
                    || denies(one, other)
                    || denies(other, one)
            };
            for (at, &edge) in edges.iter().enumerate() {
                rivals[edge] = (0..at).filter(|&earlier| !exclude(earlier, at)).map(|earlier| edges[earlier]).collect();
            }
        }
        Graph { outgoing, position, rivals }
    }
}
