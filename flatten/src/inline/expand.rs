//! One thread's graph, built as constant propagation reaches its nodes.

use std::collections::BTreeMap;

use cverify_model::system::Origin;
use cverify_model::{
    Action, BoundReached, Edge, EdgeId, Expr, Fault, Kind, LocationId, LocationKind, Node, NodeKind, ProcedureId,
    Process, ProcessId, Scope, Span, Transition, TransitionId, VarId,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Inliner, Interruption, Notes, START};
use crate::known::{self, Graph, Known};
use crate::tuning::MAX_NODES_OF_CONSTANT_RECURSION;
use crate::{FlattenError, MAX_NODES};

const MAX_ATOMIC_NESTING: u32 = 32;
const MAX_THREADS: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Unstarted,
    At(Point),
    Returned,
    BoundReached(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Point {
    call: usize,
    location: LocationId,
    atomic: u32,
    spawned: BTreeMap<ProcedureId, u32>,
}

/// A call stack.
struct Call {
    procedure: ProcedureId,
    caller: Option<(usize, TransitionId)>,
    /// How many calls of the same procedure lie below.
    depth: u32,
    /// The ranks of the calls below.
    rank: Vec<usize>,
}

struct Expansion<'a, 'b> {
    inliner: &'b mut Inliner<'a>,
    slot: usize,
    calls: Vec<Call>,
    callees: FxHashMap<(usize, TransitionId), usize>,
    children: FxHashMap<(ProcedureId, u32), usize>,
    keys: IndexSet<Key, FxBuildHasher>,
    outgoing: Vec<Option<Vec<EdgeId>>>,
    process: Process,
    notes: Vec<Notes>,
}

/// `arguments` holds the constants that the parent passes.
pub fn expand(inliner: &mut Inliner, slot: usize, arguments: &Known) -> Result<(Process, Vec<Notes>), Interruption> {
    let (model, module, started) = (inliner.model, inliner.slots[slot].module, inliner.slots[slot].started);
    let mut start = Known::default();
    for (id, variable) in VarId::enumerate(&model.variables) {
        let is_passed = model.procedures[module].parameters.contains(&id);
        if variable.scope == Scope::Global && inliner.is_private(slot, id) {
            start.set(id, variable.initial);
        } else if variable.scope == Scope::Thread || variable.scope == Scope::Local(module) {
            let copy = inliner.copy(slot, id, 0);
            start.set(copy, if is_passed { arguments.get(copy) } else { variable.start() });
        }
    }
    if let Some(number) = inliner.slots[slot].number.as_var() {
        start.set(number, arguments.get(number));
    }
    if inliner.is_private(slot, inliner.thread_count) {
        start.set(inliner.thread_count, inliner.flat.system.variables[inliner.thread_count].initial);
    }
    let mut graph = Expansion {
        inliner,
        slot,
        calls: vec![Call { procedure: module, caller: None, depth: 0, rank: Vec::new() }],
        callees: FxHashMap::default(),
        children: FxHashMap::default(),
        keys: IndexSet::default(),
        outgoing: Vec::new(),
        process: Process { name: model.procedures[module].name.clone(), ..Process::default() },
        notes: Vec::new(),
    };
    let entry = Point { call: 0, location: model.procedures[module].entry, atomic: 0, spawned: BTreeMap::new() };
    match started {
        Some(started) => graph.await_start(started, entry),
        None => _ = graph.at(entry),
    }
    let table = known::solve(&mut graph, start)?;
    known::apply(&table, &mut graph.process);
    Ok((graph.process, graph.notes))
}

impl Graph for Expansion<'_, '_> {
    type Rank = Vec<usize>;
    type Error = Interruption;

    fn rank(&self, node: LocationId) -> Vec<usize> {
        let Key::At(point) = &self.keys[node.index()] else { return Vec::new() };
        self.rank_of(point.call, point.location)
    }

    fn outgoing(&mut self, node: LocationId) -> Result<Vec<EdgeId>, Interruption> {
        self.inliner.budget.spend(10).map_err(|stop| Interruption::Failed(stop.into()))?;
        if let Some(edges) = &self.outgoing[node] {
            return Ok(edges.clone());
        }
        self.check_size(node)?;
        let Key::At(point) = self.keys[node.index()].clone() else { return Ok(Vec::new()) };
        let transitions = &self.inliner.facts.outgoing[self.calls[point.call].procedure][point.location];
        let edges: Vec<Edge> = transitions.iter().map(|&transition| self.edge(node, &point, transition)).collect();
        let edges: Vec<EdgeId> = edges.into_iter().map(|edge| EdgeId::push(&mut self.process.edges, edge)).collect();
        self.outgoing[node] = Some(edges.clone());
        Ok(edges)
    }

    fn follow(&self, edge: EdgeId, known: &Known) -> Option<(LocationId, Known)> {
        let edge = &self.process.edges[edge];
        Some((edge.to, known.after(edge, |variable| self.inliner.is_private(self.slot, variable))?))
    }
}

impl Expansion<'_, '_> {
    fn rank_of(&self, call: usize, location: LocationId) -> Vec<usize> {
        let call = &self.calls[call];
        [&call.rank[..], &[self.inliner.facts.ranks[call.procedure][location]]].concat()
    }

    fn check_size(&mut self, node: LocationId) -> Result<(), Interruption> {
        self.inliner.nodes += 1;
        let reached = match (&self.process.nodes[node].cut, &self.keys[node.index()]) {
            (Some(cut @ (BoundReached::Depth(_) | BoundReached::Threads(_))), _) => Some(cut.clone()),
            (_, Key::At(point)) if self.inliner.nodes > MAX_NODES_OF_CONSTANT_RECURSION => {
                let call = &self.calls[point.call];
                (call.depth >= self.inliner.options.depth).then_some(BoundReached::Depth(call.procedure))
            }
            _ => None,
        };
        match reached {
            Some(cut) if !self.inliner.unbounded.contains(&cut) => Err(Interruption::Unbounded(cut)),
            _ if self.inliner.nodes > MAX_NODES => Err(Interruption::Failed(FlattenError::TooLarge)),
            _ => Ok(()),
        }
    }

    fn add_node(&mut self, key: Key, node: Node, notes: Notes) -> LocationId {
        self.keys.insert(key);
        self.outgoing.push(None);
        self.notes.push(notes);
        LocationId::push(&mut self.process.nodes, node)
    }

    fn await_start(&mut self, started: VarId, entry: Point) {
        self.add_node(Key::Unstarted, Node { kind: NodeKind::Idle, ..Node::default() }, Notes::default());
        let entry = self.at(entry);
        // A started thread is at its entry already, as far as a property can tell.
        self.notes[START].marks = self.notes[entry].marks.clone();
        let edge = Edge { guard: self.inliner.flat.system.var(started), ..Edge::new(START, entry) };
        self.outgoing[START] = Some(vec![EdgeId::push(&mut self.process.edges, edge)]);
    }

    fn at(&mut self, point: Point) -> LocationId {
        let key = Key::At(point.clone());
        if let Some(known) = self.keys.get_index_of(&key) {
            return LocationId::new(known);
        }
        let location = &self.inliner.model.procedures[self.calls[point.call].procedure].locations[point.location];
        let (kind, exclusive, cut) = match &location.kind {
            LocationKind::Plain => (NodeKind::Plain, point.atomic > 0, None),
            LocationKind::Waiting => (NodeKind::Waiting, point.atomic > 0, None),
            LocationKind::Idle => (NodeKind::Idle, point.atomic > 0, None),
            LocationKind::ThreadEnd => (NodeKind::Idle, false, None),
            LocationKind::ProgramEnd => (NodeKind::ProgramEnd, true, None),
            LocationKind::Unsupported(what) => {
                (NodeKind::Plain, point.atomic > 0, Some(BoundReached::Unsupported(what.clone())))
            }
        };
        let mut accesses: Vec<_> = location.accesses.iter().filter(|access| !access.intended).cloned().collect();
        for access in &mut accesses {
            access.map_expressions(&mut |expr| self.rename(point.call, expr));
            access.atomic |= point.atomic > 0;
        }
        let faults = location
            .faults
            .iter()
            .map(|fault| Fault { condition: self.rename(point.call, fault.condition), ..fault.clone() });
        let faults = faults.collect();
        let awaited = location.awaited.map(|awaited| awaited.map(|expr| self.rename(point.call, expr)));
        let notes = Notes { marks: location.marks.clone(), faults, awaited };
        let span = self.user_span(point.call, location.span);
        self.add_node(key, Node { kind, span, exclusive, accesses, cut }, notes)
    }

    /// Library code stands at the user's call.
    fn user_span(&self, call: usize, span: Span) -> Span {
        let procedures = &self.inliner.model.procedures;
        match self.calls[call].caller.filter(|_| procedures[self.calls[call].procedure].library) {
            Some((caller, step)) => {
                self.user_span(caller, procedures[self.calls[caller].procedure].transitions[step].span)
            }
            None => span,
        }
    }

    fn variable(&mut self, call: usize, variable: VarId) -> VarId {
        self.inliner.copy(self.slot, variable, self.calls[call].depth)
    }

    fn rename(&mut self, call: usize, expr: Expr) -> Expr {
        expr.substitute(|leaf| match leaf.kind() {
            Kind::Var(variable) => Some(Expr::var(self.variable(call, variable), leaf.sort())),
            Kind::Thread => Some(self.inliner.slots[self.slot].number),
            _ => None,
        })
    }

    fn edge(&mut self, from: LocationId, point: &Point, id: TransitionId) -> Edge {
        let procedure = self.calls[point.call].procedure;
        let step = &self.inliner.model.procedures[procedure].transitions[id];
        let span = self.user_span(point.call, step.span);
        let inputs = (0..).zip(&step.inputs).map(|(number, input)| Expr::input(number, input.sort)).collect();
        let assigned =
            step.assignments.iter().map(|&(to, value)| (self.variable(point.call, to), self.rename(point.call, value)));
        let mut edge = Edge {
            assignments: assigned.collect(),
            inputs: step.inputs.iter().map(|input| input.sort).collect(),
            guard: self.rename(point.call, step.guard),
            optional: step.optional,
            origin: vec![Origin { procedure, transition: id, span, inputs, starts: None }],
            ..Edge::new(from, from)
        };
        edge.to = self.act(point, id, step, &mut edge).unwrap_or_else(|cut| {
            edge.assignments.clear();
            edge.origin.clear();
            let node = Node { span, exclusive: point.atomic > 0, cut: Some(cut), ..Node::default() };
            self.add_node(Key::BoundReached(self.keys.len()), node, self.notes[from].clone())
        });
        edge
    }

    /// Adds the effects of the step's action to the edge, and returns where it leads.
    fn act(
        &mut self,
        point: &Point,
        id: TransitionId,
        step: &Transition,
        edge: &mut Edge,
    ) -> Result<LocationId, BoundReached> {
        let operands: Vec<Expr> =
            step.action.operands().iter().map(|&operand| self.rename(point.call, operand)).collect();
        let mut next = Point { location: step.to, ..point.clone() };
        match &step.action {
            Action::None => {}
            Action::AtomicBegin if point.atomic == MAX_ATOMIC_NESTING => {
                return Err(BoundReached::Unsupported(format!(
                    "atomic sections are nested more than {MAX_ATOMIC_NESTING} deep"
                )));
            }
            Action::AtomicBegin => next.atomic += 1,
            Action::AtomicEnd => next.atomic = next.atomic.saturating_sub(1),
            Action::Call { procedure, .. } => {
                next.call = self.call(point, id, *procedure, operands, edge)?;
                next.location = self.inliner.model.procedures[*procedure].entry;
            }
            Action::Return { .. } => match self.leave(point.call, operands, edge) {
                Some(resumed) => (next.call, next.location) = resumed,
                None => return Ok(self.returned()),
            },
            Action::Spawn { procedure, number, .. } => {
                self.spawn(&mut next, *procedure, &operands, edge)?;
                if let Some(number) = number {
                    assign(
                        edge,
                        self.variable(point.call, *number),
                        self.inliner.flat.system.var(self.inliner.thread_count),
                    );
                }
            }
        }
        Ok(self.at(next))
    }

    fn returned(&mut self) -> LocationId {
        let known = self.keys.get_index_of(&Key::Returned).map(LocationId::new);
        known.unwrap_or_else(|| {
            self.add_node(Key::Returned, Node { kind: NodeKind::Idle, ..Node::default() }, Notes::default())
        })
    }

    fn call(
        &mut self,
        point: &Point,
        id: TransitionId,
        procedure: ProcedureId,
        arguments: Vec<Expr>,
        edge: &mut Edge,
    ) -> Result<usize, BoundReached> {
        let mut stack = std::iter::successors(Some(&self.calls[point.call]), |call| Some(&self.calls[call.caller?.0]));
        let depth = stack.find(|call| call.procedure == procedure).map_or(0, |call| call.depth + 1);
        if depth >= self.inliner.bound(&BoundReached::Depth(procedure)) {
            return Err(BoundReached::Depth(procedure));
        }
        let rank = self.rank_of(point.call, point.location);
        let callee = *self.callees.entry((point.call, id)).or_insert_with(|| {
            self.calls.push(Call { procedure, caller: Some((point.call, id)), depth, rank });
            self.calls.len() - 1
        });
        let model = self.inliner.model;
        for &local in &self.inliner.facts.locals[procedure] {
            let passed = model.procedures[procedure].parameters.iter().position(|&parameter| parameter == local);
            let value = passed.map(|position| arguments[position]).or(model.variables[local].start());
            edge.assignments.push((self.variable(callee, local), value.expect("a local has a start")));
        }
        Ok(callee)
    }

    /// Returns the caller and where it goes on, unless the thread ends.
    fn leave(&mut self, call: usize, values: Vec<Expr>, edge: &mut Edge) -> Option<(usize, LocationId)> {
        let model = self.inliner.model;
        for &local in &self.inliner.facts.locals[self.calls[call].procedure] {
            if self.inliner.is_heap_root[local] {
                assign(edge, self.variable(call, local), Expr::zero(model.variables[local].sort));
            }
        }
        let (caller, step) = self.calls[call].caller?;
        let step = &model.procedures[self.calls[caller].procedure].transitions[step];
        if let Action::Call { results, .. } = &step.action {
            results.iter().zip(values).for_each(|(&result, value)| assign(edge, self.variable(caller, result), value));
        }
        Some((caller, step.to))
    }

    fn spawn(
        &mut self,
        next: &mut Point,
        module: ProcedureId,
        arguments: &[Expr],
        edge: &mut Edge,
    ) -> Result<(), BoundReached> {
        let (inliner, cut) = (&mut *self.inliner, BoundReached::Threads(module));
        let replicate = inliner.options.replicate && inliner.unbounded.contains(&cut);
        let ordinal = next.spawned.get(&module).copied().unwrap_or(0);
        let is_new = !self.children.contains_key(&(module, ordinal));
        if ordinal.max(inliner.generation(self.slot, module)) >= inliner.bound(&cut)
            || (is_new && inliner.slots.len() > MAX_THREADS)
        {
            return Err(cut);
        }
        let child = *self.children.entry((module, ordinal)).or_insert_with(|| {
            let child = inliner.add_slot(self.slot, module);
            inliner.slots[child].replica = replicate.then(|| inliner.add_slot(self.slot, module));
            child
        });
        if !replicate {
            next.spawned.insert(module, ordinal + 1);
        }
        let count = inliner.flat.system.var(inliner.thread_count);
        edge.assignments.push((inliner.thread_count, count + Expr::bits(1, 32)));
        for slot in inliner.with_replica(child) {
            edge.assignments.extend(inliner.slots[slot].started.map(|started| (started, Expr::bool(true))));
            edge.assignments.extend(inliner.slots[slot].number.as_var().map(|number| (number, count)));
            for (&parameter, &argument) in inliner.model.procedures[module].parameters.iter().zip(arguments) {
                edge.assignments.push((inliner.copy(slot, parameter, 0), argument));
            }
        }
        edge.origin[0].starts = Some(ProcessId::new(child));
        Ok(())
    }
}

/// Replaces any assignment that the edge has to the variable.
fn assign(edge: &mut Edge, variable: VarId, value: Expr) {
    edge.assignments.retain(|&(assigned, _)| assigned != variable);
    edge.assignments.push((variable, value));
}
