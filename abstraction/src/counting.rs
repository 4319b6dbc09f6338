//! Counter abstraction for any number of threads that run the same code (Pnueli, Xu and Zuck, "Liveness with
//! (0, 1, ∞)-counter abstraction").
//!
//! The thread that fails, or the two that race, stay as they are, and one process stands for all the others. For each
//! place in their code it knows whether none, one or many are there. The locals of a single thread are kept exactly, so
//! a thread in a critical section loses nothing; those of many are arbitrary, and many never become fewer. There are
//! always more threads waiting to start.
//!
//! On request many begins later: each place also has the number of its threads, which is exact until it first saturates.
//!
//! Invariant: if some number of threads can violate the goal, then the abstraction can.

use std::collections::BTreeMap;

use cverify_analysis::FlowGraph;
use cverify_flatten::Flat;
use cverify_model::{
    Budget, Edge, Expr, Goal, Kind, LocationId, Node, NodeKind, Process, ProcessId, Scope, Sort, Stop, System, VarId,
    Variable,
};

use crate::Blocks;

const START: LocationId = LocationId(0);

/// A system in which counts stand for the replicated threads, with numbers of so many `bits` if any are given. `None` if
/// it has no such threads, or they cannot be counted.
pub fn counter_abstraction(
    flat: &Flat,
    goal: Goal,
    bits: Option<u32>,
    budget: &Budget,
) -> Result<Option<System>, Stop> {
    if flat.replicated.is_empty() || !matches!(goal, Goal::Error | Goal::Race) || !are_anonymous(flat) {
        return Ok(None);
    }
    let mut system = Blocks::stop_at_errors(&flat.system);
    flat.replicated.iter().flatten().for_each(|&thread| forget_arguments(&mut system, thread, flat.started(thread)));
    let blocks = Blocks::new(&system, Goal::Error, budget)?;
    let mut counted = system.clone();
    for &[thread, replica] in &flat.replicated {
        let counter = Counter::new(&blocks, thread, flat.started(thread), bits, &mut counted.variables).into_process();
        if goal == Goal::Race {
            counted.processes.push(counter);
        } else {
            counted.processes[replica] = counter;
        }
    }
    Ok(Some(counted))
}

/// Whether nothing looks at the locals of a replicated thread, and it starts only threads that are replicated too.
fn are_anonymous(flat: &Flat) -> bool {
    let processes = &flat.system.processes;
    let is_replicated = |process: ProcessId| flat.replicated.iter().any(|pair| pair.contains(&process));
    flat.replicated.iter().flatten().all(|&thread| {
        let others = ProcessId::enumerate(processes).filter(|&(id, _)| id != thread).flat_map(|(_, it)| &it.edges);
        let mut started = processes[thread].edges.iter().flat_map(Edge::started_processes);
        started.all(is_replicated) && !others.flat_map(Edge::reads).any(|it| processes[thread].locals.contains(&it))
    })
}

/// Makes what a parent gives the thread arbitrary, since each thread may get something else.
fn forget_arguments(system: &mut System, thread: ProcessId, started: Option<VarId>) {
    let locals = system.processes[thread].locals.clone();
    for (id, process) in ProcessId::range(system.processes.len()).zip(&mut system.processes) {
        let is_passed = |&mut (variable, _): &mut (VarId, Expr)| {
            id != thread && Some(variable) != started && locals.contains(&variable)
        };
        for (variable, _) in process.edges.iter_mut().flat_map(|edge| edge.assignments.extract_if(.., is_passed)) {
            system.variables[variable].initial = None;
        }
    }
}

/// The edges that write shared variables or lead to one that does. A thread need not take any other.
fn noticeable_edges(thread: &Process) -> Vec<&Edge> {
    let goes_on = |edge: &&Edge| !matches!(thread.nodes[edge.to].kind, NodeKind::Error | NodeKind::ProgramEnd);
    let is_noticed =
        |edge: &&Edge| thread.nodes[edge.from].exclusive || edge.writes().any(|it| !thread.locals.contains(&it));
    let edges = thread.edges.iter().filter(goes_on);
    let matters = thread.leading_to(edges.clone().filter(is_noticed).map(|edge| edge.from));
    edges.filter(|edge| matters[edge.to] || is_noticed(edge)).collect()
}

/// The edge, where the flag has this value.
fn given(edge: &Edge, flag: VarId, value: bool) -> Edge {
    let mut edge = edge.clone();
    edge.map_expressions(&mut |expr| expr.substitute_variables(|it| (it == flag).then(|| Expr::bool(value))));
    let flag = Expr::var(flag, Sort::Bool);
    Edge { guard: if value { flag } else { !flag }.and(edge.guard), ..edge }
}

/// The threads at one node.
struct Count {
    is_occupied: VarId,
    has_many: VarId,
    number: Option<Number>,
    /// For each live local, the single thread's value; otherwise zero.
    copies: BTreeMap<VarId, VarId>,
    /// Where the counting process is meanwhile: at its start, unless the node is inside an atomic section.
    node: LocationId,
}

#[derive(Clone, Copy)]
struct Number {
    variable: VarId,
    bits: u32,
}

impl Number {
    /// Adds one or takes one away, unless it is saturated. Gives the new value.
    fn change(self, by: fn(Expr, Expr) -> Expr, after: &mut BTreeMap<VarId, Expr>) -> Expr {
        let value = after.entry(self.variable).or_insert(Expr::var(self.variable, Sort::Bits(self.bits)));
        let one = Expr::bits(1, self.bits);
        *value = (*value + one).is_nonzero().ite(by(*value, one), *value);
        *value
    }
}

struct Counter<'a> {
    system: &'a System,
    thread: &'a Process,
    started: Option<VarId>,
    counts: BTreeMap<LocationId, Count>,
    nodes: Vec<Node>,
}

impl<'a> Counter<'a> {
    fn new(
        blocks: &'a Blocks,
        id: ProcessId,
        started: Option<VarId>,
        bits: Option<u32>,
        variables: &mut Vec<Variable>,
    ) -> Counter<'a> {
        let (system, thread) = (&blocks.system, &blocks.system.processes[id]);
        let mut nodes = vec![Node::default()];
        let mut counts = BTreeMap::new();
        let edges = noticeable_edges(thread);
        for at in edges.iter().map(|edge| edge.from).filter(|&at| edges.iter().any(|it| it.to == at)) {
            counts.entry(at).or_insert_with(|| {
                let mut add = |name: &str, like: &Variable| {
                    let (name, initial) = (format!("{name} at {}.{}", thread.name, at.0), Some(Expr::zero(like.sort)));
                    VarId::push(variables, Variable { name, initial, ..like.clone() })
                };
                let flag = Variable::new("", Sort::Bool, Scope::Global);
                let mut control = system.initial_control();
                control[id] = at;
                let live = thread.locals.iter().filter(|&&it| Some(it) != started && blocks.is_live(&control, it));
                let copies = live.map(|&it| (it, add(&system.variables[it].name, &system.variables[it]))).collect();
                let inside = || LocationId::push(&mut nodes, Node { exclusive: true, ..Node::default() });
                let node = thread.nodes[at].exclusive.then(inside).unwrap_or(START);
                let (is_occupied, has_many) = (add("some", &flag), add("many", &flag));
                // No number is of use where every new thread can go unhindered.
                let is_free =
                    |it: &&Edge| (it.from, it.to) == (START, at) && it.writes().all(|it| thread.locals.contains(&it));
                let number = bits.filter(|_| !edges.iter().any(is_free)).map(|bits| Number {
                    variable: add("number", &Variable::new("", Sort::Bits(bits), Scope::Global)),
                    bits,
                });
                Count { is_occupied, has_many, number, copies, node }
            });
        }
        Counter { system, thread, started, counts, nodes }
    }

    fn into_process(self) -> Process {
        let mut edges = Vec::new();
        for edge in noticeable_edges(self.thread) {
            edges.extend((edge.from == START).then(|| self.step(edge, None)));
            let Some(source) = self.counts.get(&edge.from) else { continue };
            let step = self.step(edge, Some(source));
            if source.copies.is_empty() {
                edges.push(step);
                continue;
            }
            // Apart, the step of a single thread reads no arbitrary value, which a search would have to try.
            edges.extend([false, true].map(|is_many| given(&step, source.has_many, is_many)));
        }
        Process { name: self.thread.name.clone(), locals: Vec::new(), nodes: self.nodes, edges }
    }

    /// One of the threads at the source takes the edge; without a source, a new thread does.
    fn step(&self, edge: &Edge, source: Option<&Count>) -> Edge {
        let flag = |variable| Expr::var(variable, Sort::Bool);
        let is_own = |variable: VarId| Some(variable) != self.started && self.thread.locals.contains(&variable);
        let mut inputs = edge.inputs.clone();
        let mut locals = BTreeMap::new();
        for &local in self.thread.locals.iter().filter(|&&local| is_own(local)) {
            let variable = &self.system.variables[local];
            let mut any = || {
                inputs.push(variable.sort);
                Expr::input(inputs.len() as u32 - 1, variable.sort)
            };
            let value = match source.map(|place| (place, place.copies.get(&local))) {
                Some((place, Some(&copy))) => flag(place.has_many).ite(any(), Expr::var(copy, variable.sort)),
                Some((_, None)) => any(),
                None => variable.start().unwrap_or_else(any),
            };
            locals.insert(local, value);
        }
        let read = |expr: Expr| expr.substitute_variables(|variable| locals.get(&variable).copied());
        let shared = edge.assignments.iter().filter(|&&(variable, _)| !is_own(variable));
        let mut after: BTreeMap<VarId, Expr> = shared.map(|&(variable, value)| (variable, read(value))).collect();
        let mut guard = read(edge.guard);
        if let Some(source) = source {
            guard = flag(source.is_occupied).and(guard);
            let left = source.number.map(|number| number.change(|value, one| value - one, &mut after).is_nonzero());
            let some_stay = flag(source.has_many).and(Expr::all(left));
            after.extend([(source.is_occupied, some_stay), (source.has_many, some_stay)]);
            after.extend(
                source.copies.iter().map(|(&local, &copy)| (copy, Expr::zero(self.system.variables[local].sort))),
            );
        }
        let target = self.counts.get(&edge.to);
        if let Some(target) = target {
            let is_joined = after.get(&target.is_occupied).copied().unwrap_or(flag(target.is_occupied));
            after.extend([(target.is_occupied, Expr::bool(true)), (target.has_many, is_joined)]);
            if let Some(number) = target.number {
                number.change(|value, one| value + one, &mut after);
            }
            for (&local, &copy) in &target.copies {
                let value = read(edge.before(self.system.var(local)));
                after.insert(copy, is_joined.ite(Expr::zero(value.sort()), value));
            }
        }
        let to = target.map_or(START, |place| place.node);
        let assignments = after.into_iter().filter(|&(variable, value)| value.kind() != Kind::Var(variable)).collect();
        Edge { inputs, guard, assignments, ..Edge::new(source.map_or(START, |place| place.node), to) }
    }
}
