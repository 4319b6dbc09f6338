//! The shape of a program's runs: what can run at all, more than once, recursively, and in which threads.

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
fn components(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<(Vec<usize>, bool)> {
    let mut graph: DiGraph<(), ()> = DiGraph::default();
    (0..count).for_each(|_| _ = graph.add_node(()));
    edges.for_each(|(from, to)| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ()));
    let describe = |nodes: Vec<NodeIndex>| {
        let cyclic = nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
        (nodes.into_iter().map(NodeIndex::index).collect(), cyclic)
    };
    kosaraju_scc(&graph).into_iter().map(describe).collect()
}

fn blocks_in_loops(function: &Function) -> Vec<bool> {
    let blocks = function.blocks.iter().enumerate();
    let edges = blocks
        .flat_map(|(from, block)| walk::successors(&block.terminator.0).into_iter().map(move |to| (from, to.index())));
    let mut in_loop = vec![false; function.blocks.len()];
    for (blocks, cyclic) in components(in_loop.len(), edges) {
        for block in blocks.into_iter() {
            in_loop[block] = cyclic;
        }
    }
    in_loop
}

fn edges_from(function: &Function, points_to: &PointsTo) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (block, code) in function.blocks.iter().enumerate() {
        for (position, (instruction, _)) in code.instructions.iter().enumerate() {
            if let Instruction::Call { callee, .. } | Instruction::Spawn { function: callee, .. } = instruction {
                let spawns = matches!(instruction, Instruction::Spawn { .. });
                edges.extend(points_to.callees(callee).into_iter().map(|callee| Edge {
                    block,
                    position,
                    callee,
                    spawns,
                }));
            }
        }
    }
    edges
}

pub struct Structure {
    pub functions: Vec<Runs>,
    pub threaded: bool,
}

pub fn analyse(program: &Program, points_to: &PointsTo) -> Structure {
    let edges: Vec<_> = program.functions.iter().map(|function| edges_from(function, points_to)).collect();
    let new = |function: &Function| Runs { in_loop: blocks_in_loops(function), ..Runs::default() };
    let mut runs: Vec<_> = program.functions.iter().map(new).collect();
    let pairs = |with_spawns: bool| {
        let all = edges.iter().enumerate().flat_map(|(caller, edges)| edges.iter().map(move |edge| (caller, edge)));
        all.filter(move |(_, edge)| with_spawns || !edge.spawns).map(|(caller, edge)| (caller, edge.callee.index()))
    };
    for (functions, cyclic) in components(runs.len(), pairs(false)) {
        for function in functions.into_iter() {
            runs[function].recursive = cyclic;
        }
    }
    let mut called = vec![program.start.index()];
    while let Some(function) = called.pop() {
        if !std::mem::replace(&mut runs[function].in_first_thread, true) {
            called.extend(edges[function].iter().filter(|edge| !edge.spawns).map(|edge| edge.callee.index()));
        }
    }
    let start = &mut runs[program.start.index()];
    (start.threads, start.starts_thread) = (Threads::One(0), true);
    let callees_first = components(runs.len(), pairs(true));
    callees_first.iter().rev().for_each(|(functions, cyclic)| count_runs(&mut runs, &edges, functions, *cyclic));
    let order = Order { program, edges: &edges, runs: &runs, callees_first: &callees_first };
    let before_spawn = order.before(|instruction| matches!(instruction, Instruction::Spawn { .. }));
    let before_free = order.before(|instruction| matches!(instruction, Instruction::Free { stack: false, .. }));
    let happens = |before: &[Vec<usize>]| before.iter().flatten().any(|&count| count != usize::MAX);
    let threaded = happens(&before_spawn);
    let frees_concurrently = threaded && happens(&before_free);
    runs.iter_mut().zip(before_spawn).for_each(|(runs, alone_for)| runs.alone_for = alone_for);
    for (runs, before) in runs.iter_mut().zip(before_free) {
        runs.before_free = if frees_concurrently { vec![0; before.len()] } else { before };
    }
    Structure { functions: runs, threaded }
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
            let callee = &mut runs[edge.callee.index()];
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

struct Order<'a> {
    program: &'a Program,
    edges: &'a [Vec<Edge>],
    runs: &'a [Runs],
    callees_first: &'a [(Vec<usize>, bool)],
}

impl Order<'_> {
    /// For each block of each function, how many of its instructions can only run before the first such event.
    fn before(&self, is_event: impl Fn(&Instruction) -> bool) -> Vec<Vec<usize>> {
        let functions = &self.program.functions;
        let mut leads_to_event = vec![false; functions.len()];
        for (component, _) in self.callees_first {
            let leads = component.iter().any(|&function| {
                walk::instructions(&functions[function]).any(&is_event)
                    || self.edges[function].iter().any(|edge| leads_to_event[edge.callee.index()])
            });
            for &function in component.iter() {
                leads_to_event[function] = leads;
            }
        }
        let mut pending = Vec::new();
        for function in (0..functions.len()).filter(|&function| self.runs[function].threads != Threads::None) {
            for (block, code) in functions[function].blocks.iter().enumerate() {
                let event = code.instructions.iter().position(|(instruction, _)| is_event(instruction));
                pending.extend(event.map(|position| (function, block, position)));
            }
            let calls = self.edges[function].iter().filter(|edge| leads_to_event[edge.callee.index()]);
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
        let mut visit_all = |operands: &[&'a Expr], instruction: Option<&'a Instruction>, function, threads| {
            for operand in operands {
                walk::visit(operand, &mut |expr| {
                    if let Expr::Load(place) = expr {
                        visit(Touch::Scalar { place, stored: None }, function, threads);
                    }
                });
            }
            match instruction {
                Some(Instruction::Store(place, value)) => {
                    visit(Touch::Scalar { place, stored: Some(value) }, function, threads)
                }
                Some(other) => visit(Touch::Other(other), function, threads),
                None => {}
            }
        };
        program.atoms.iter().for_each(|atom| visit_all(&[atom], None, program.start, Threads::None));
        let running = program.functions.iter().zip(&self.functions).enumerate();
        for (index, (function, runs)) in running.filter(|(_, (_, runs))| runs.threads != Threads::None) {
            let id = FunctionId::new(index);
            for (block, code) in function.blocks.iter().enumerate() {
                for (position, (instruction, _)) in code.instructions.iter().enumerate() {
                    visit_all(
                        &walk::operands(instruction),
                        Some(instruction),
                        id,
                        runs.concurrent_threads(block, position),
                    );
                }
                visit_all(
                    &walk::tested(&code.terminator.0),
                    None,
                    id,
                    runs.concurrent_threads(block, code.instructions.len()),
                );
            }
        }
    }
}
