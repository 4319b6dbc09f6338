//! The shape of a program's runs: what can run at all, more than once, recursively, and in which threads.

use cverify_analysis::FlowGraph;
use cverify_model::Id;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::points_to::PointsTo;
use super::walk;
use crate::ir::{Expr, Function, FunctionId, Instruction, MemoryRef, Program};

/// The threads that do something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Threads {
    #[default]
    None,
    /// The first thread, or the one that a spawn starts that runs at most once.
    One(usize),
    Many,
}

impl Threads {
    pub fn with(self, other: Threads) -> Threads {
        match (self, other) {
            (Threads::None, only) | (only, Threads::None) => only,
            _ if self == other => self,
            _ => Threads::Many,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Runs {
    /// `None` if nothing calls the function.
    pub threads: Threads,
    pub recursive: bool,
    pub repeatedly: bool,
    /// A thread starts in it.
    pub starts_thread: bool,
    /// The first thread may call it.
    pub in_first_thread: bool,
    pub in_loop: Vec<bool>,
    /// For each block, how many of its instructions surely run before any thread is started.
    alone_for: Vec<usize>,
    /// And before any heap block is freed.
    pub before_free: Vec<usize>,
}

impl Runs {
    pub fn repeats(&self, block: usize) -> bool {
        self.repeatedly || self.in_loop[block]
    }

    /// Who runs an instruction while other threads may exist.
    fn concurrent_threads(&self, block: usize, position: usize) -> Threads {
        if position < self.alone_for[block] { Threads::None } else { self.threads }
    }
}

#[derive(Clone, Copy)]
struct Edge {
    block: usize,
    position: usize,
    callee: FunctionId,
    spawns: bool,
}

/// Strongly connected components, successors first, each with whether it has a cycle.
fn components(flow: &impl FlowGraph) -> Vec<(Vec<usize>, bool)> {
    let mut graph: DiGraph<(), ()> = DiGraph::default();
    (0..flow.node_count()).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(flow.arcs().map(|(from, to)| (from.index() as u32, to.index() as u32)));
    let describe = |nodes: Vec<NodeIndex>| {
        let cyclic = nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
        (nodes.into_iter().map(NodeIndex::index).collect(), cyclic)
    };
    kosaraju_scc(&graph).into_iter().map(describe).collect()
}

/// For each node, whether it is on a cycle.
fn on_cycles(flow: &impl FlowGraph) -> Vec<bool> {
    let mut on_cycle = vec![false; flow.node_count()];
    for (nodes, cyclic) in components(flow) {
        for node in nodes {
            on_cycle[node] = cyclic;
        }
    }
    on_cycle
}

fn edges_from(function: &Function, points_to: &PointsTo) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (block, position, instruction) in walk::positioned(function) {
        let Some(callee) = walk::callee(instruction) else { continue };
        let spawns = matches!(instruction, Instruction::Spawn { .. });
        edges.extend(points_to.callees(callee).into_iter().map(|callee| Edge { block, position, callee, spawns }));
    }
    edges
}

pub struct Structure {
    pub functions: Vec<Runs>,
    pub threaded: bool,
}

pub fn analyse(program: &Program, points_to: &PointsTo) -> Structure {
    let edges: Vec<_> = program.functions.iter().map(|function| edges_from(function, points_to)).collect();
    let calls = CallGraph { program, edges: &edges, with_spawns: false };
    let calls_and_spawns = CallGraph { with_spawns: true, ..calls };
    let (recursive, in_first_thread) = (on_cycles(&calls), calls.reached_from([program.start]));
    let new = |(id, function): (FunctionId, &Function)| Runs {
        recursive: recursive[id],
        in_first_thread: in_first_thread[id],
        in_loop: on_cycles(function),
        ..Runs::default()
    };
    let mut runs: Vec<_> = FunctionId::enumerate(&program.functions).map(new).collect();
    let start = &mut runs[program.start];
    (start.threads, start.starts_thread) = (Threads::One(0), true);
    let callees_first = components(&calls_and_spawns);
    callees_first.iter().rev().for_each(|(functions, cyclic)| count_runs(&mut runs, &edges, functions, *cyclic));
    let before_spawn = calls_and_spawns.before(&runs, |it| matches!(it, Instruction::Spawn { .. }));
    let before_free = calls_and_spawns.before(&runs, |it| matches!(it, Instruction::Free { stack: false, .. }));
    let happens = |before: &[Vec<usize>]| before.iter().flatten().any(|&count| count != usize::MAX);
    let threaded = happens(&before_spawn);
    let frees_concurrently = threaded && happens(&before_free);
    runs.iter_mut().zip(before_spawn).for_each(|(runs, alone_for)| runs.alone_for = alone_for);
    for (runs, before) in runs.iter_mut().zip(before_free) {
        runs.before_free = if frees_concurrently { vec![0; before.len()] } else { before };
    }
    Structure { functions: runs, threaded }
}

/// For each function, whether it may run: in one of these threads or those that they start; in the latter alone; in any other.
pub fn run_by(program: &Program, points_to: &PointsTo, threads: &[FunctionId]) -> [Vec<bool>; 3] {
    let mut edges: Vec<_> = program.functions.iter().map(|function| edges_from(function, points_to)).collect();
    let graph = CallGraph { program, edges: &edges, with_spawns: true };
    let inside = graph.reached_from(threads.iter().copied());
    let starts = edges.iter().zip(&inside).filter(|it| *it.1).flat_map(|it| it.0).filter(|edge| edge.spawns);
    let started = graph.reached_from(starts.map(|edge| edge.callee));
    for edges in &mut edges {
        edges.retain(|edge| !threads.contains(&edge.callee));
    }
    [inside, started, CallGraph { program, edges: &edges, with_spawns: true }.reached_from([program.start])]
}

/// Passes on who runs a component of the call graph, all of whose callers are done.
fn count_runs(runs: &mut [Runs], edges: &[Vec<Edge>], functions: &[usize], cyclic: bool) {
    let mut threads = functions.iter().fold(Threads::None, |all, &function| all.with(runs[function].threads));
    if threads == Threads::None {
        return;
    }
    if cyclic
        && functions
            .iter()
            .flat_map(|&it| &edges[it])
            .any(|edge| edge.spawns && functions.contains(&edge.callee.index()))
    {
        threads = Threads::Many;
    }
    for &function in functions {
        runs[function].threads = threads;
        runs[function].repeatedly |= cyclic;
    }
    for &function in functions {
        for edge in &edges[function] {
            let repeats = runs[function].repeats(edge.block);
            let callee = &mut runs[edge.callee];
            callee.repeatedly |= repeats || callee.threads != Threads::None;
            callee.starts_thread |= edge.spawns;
            callee.threads = match edge.spawns {
                true if callee.repeatedly => Threads::Many,
                true => Threads::One(edge.callee.index() + 1),
                false => callee.threads.with(threads),
            };
        }
    }
}

struct CallGraph<'a> {
    program: &'a Program,
    edges: &'a [Vec<Edge>],
    with_spawns: bool,
}

impl FlowGraph for CallGraph<'_> {
    type Node = FunctionId;

    fn node_count(&self) -> usize {
        self.edges.len()
    }

    fn entry(&self) -> FunctionId {
        self.program.start
    }

    fn arcs(&self) -> impl Iterator<Item = (FunctionId, FunctionId)> {
        let all =
            FunctionId::enumerate(self.edges).flat_map(|(caller, edges)| edges.iter().map(move |it| (caller, it)));
        all.filter(|(_, edge)| self.with_spawns || !edge.spawns).map(|(caller, edge)| (caller, edge.callee))
    }
}

impl CallGraph<'_> {
    /// For each block of each function, how many of its instructions can only run before the first such event.
    fn before(&self, runs: &[Runs], is_event: impl Fn(&Instruction) -> bool) -> Vec<Vec<usize>> {
        let functions = &self.program.functions;
        let has_event = |&function: &FunctionId| walk::instructions(&functions[function]).any(&is_event);
        let leads_to_event = self.leading_to(FunctionId::range(functions.len()).filter(has_event));
        let mut pending = Vec::new();
        for function in (0..functions.len()).filter(|&function| runs[function].threads != Threads::None) {
            for (block, code) in functions[function].blocks.iter().enumerate() {
                let event = code.instructions.iter().position(|(instruction, _)| is_event(instruction));
                pending.extend(event.map(|position| (function, block, position)));
            }
            let calls = self.edges[function].iter().filter(|edge| leads_to_event[edge.callee]);
            pending.extend(calls.map(|edge| (function, edge.block, edge.position + 1)));
        }
        let mut before: Vec<_> = functions.iter().map(|function| vec![usize::MAX; function.blocks.len()]).collect();
        while let Some((function, block, position)) = pending.pop() {
            if position < before[function][block] {
                before[function][block] = position;
                let edges = &self.edges[function];
                let later = &edges[edges.partition_point(|edge| (edge.block, edge.position) < (block, position))..];
                pending.extend(
                    later.iter().take_while(|edge| edge.block == block).map(|edge| (edge.callee.index(), 0, 0)),
                );
                let next = walk::successors(&functions[function].blocks[block].terminator.0);
                pending.extend(next.into_iter().map(|next| (function, next.index(), 0)));
            }
        }
        before
    }
}

/// An access to memory, or the start or end of its life.
pub enum Touch<'a> {
    Scalar { place: &'a MemoryRef, stored: Option<&'a Expr> },
    Other(&'a Instruction),
}

impl Structure {
    /// Visits what a run may do, with the function that does it and the threads that do so while others may exist.
    pub fn for_each_touch<'a>(&self, program: &'a Program, mut visit: impl FnMut(Touch<'a>, FunctionId, Threads)) {
        let read = |place| Touch::Scalar { place, stored: None };
        walk::loads(&program.atoms).for_each(|place| visit(read(place), program.start, Threads::None));
        for (id, runs) in FunctionId::enumerate(&self.functions).filter(|(_, runs)| runs.threads != Threads::None) {
            for (block, code) in program.functions[id].blocks.iter().enumerate() {
                let mut visit = |touch, position| visit(touch, id, runs.concurrent_threads(block, position));
                for (position, (instruction, _)) in code.instructions.iter().enumerate() {
                    walk::loads(walk::operands(instruction)).for_each(|place| visit(read(place), position));
                    match instruction {
                        Instruction::Store(place, value) => {
                            visit(Touch::Scalar { place, stored: Some(value) }, position)
                        }
                        other => visit(Touch::Other(other), position),
                    }
                }
                walk::loads(walk::tested(&code.terminator.0))
                    .for_each(|place| visit(read(place), code.instructions.len()));
            }
        }
    }
}
