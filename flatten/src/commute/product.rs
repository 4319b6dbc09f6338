//! The product of the processes under sleep sets (Godefroid, 1996).
//!
//! A process that is preferred, and whose next step could as well have come before the one that is taken, sleeps until a
//! step comes that it could not. So of each class of runs the least in the order of preference is kept, and no cycle
//! needs care. A state is left out if all processes that can still fail sleep for good.

use cverify_analysis::FlowGraph;
use cverify_model::expr::Substitution;
use cverify_model::{Budget, Edge, EdgeId, Expr, LocationId, Node, NodeKind, Process, ProcessId, Stop, System, VarId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Preference;
use super::movers::Movers;
use crate::Flat;
use crate::sharing::Sharing;
use crate::tuning::MAX_PRODUCT_STATES;

/// A process, and its node.
type Place = (ProcessId, LocationId);

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    control: Vec<LocationId>,
    /// Of the flags, where they are known. They rule out most steps that cannot be taken, such as an early join.
    values: Vec<Option<Expr>>,
    asleep: Vec<bool>,
    /// The process that is preferred to all others; the rest follow it in their order.
    favourite: usize,
}

struct Graph {
    outgoing: Vec<Vec<EdgeId>>,
    is_loop_head: Vec<bool>,
    is_on_cycle: Vec<bool>,
    can_fail: Vec<bool>,
}

impl Graph {
    fn of(process: &Process) -> Graph {
        let errors = LocationId::enumerate(&process.nodes).filter(|it| it.1.kind == NodeKind::Error).map(|it| it.0);
        let (outgoing, is_loop_head) = (process.outgoing(), process.loop_heads());
        Graph { outgoing, is_loop_head, is_on_cycle: process.on_cycles(), can_fail: process.leading_to(errors) }
    }
}

struct Product<'a, 'b> {
    system: &'a System,
    graphs: Vec<Graph>,
    flags: Vec<VarId>,
    preference: Preference,
    movers: &'a mut Movers<'b>,
    wakes: FxHashMap<(ProcessId, EdgeId, Place), bool>,
    may_wake: FxHashMap<(Place, Place), bool>,
}

/// `None` if it is too large, or if the preference has nothing to choose.
pub fn reduce(
    flat: &Flat,
    preference: Preference,
    movers: &mut Movers,
    budget: &Budget,
) -> Result<Option<Process>, Stop> {
    let (system, sharing) = (&flat.system, Sharing::of(flat));
    let graphs: Vec<_> = system.processes.iter().map(Graph::of).collect();
    let loops_beside_others = |(id, graph): &(ProcessId, &Graph)| {
        LocationId::enumerate(&graph.is_loop_head).any(|(node, &is_head)| is_head && !sharing.is_alone(*id, node))
    };
    if preference == Preference::Lockstep && ProcessId::enumerate(&graphs).filter(loops_beside_others).count() < 2 {
        return Ok(None);
    }
    let (flags, (wakes, may_wake)) = (flags(system, &graphs, &sharing), Default::default());
    let values = flags.iter().map(|&flag| system.variables[flag].initial).collect();
    let start = State { control: system.initial_control(), values, asleep: vec![false; graphs.len()], favourite: 0 };
    let mut product = Product { system, graphs, flags, preference, movers, wakes, may_wake };
    let mut process =
        Process { name: "threads".into(), nodes: vec![product.node(&start, ProcessId(0))], ..Process::default() };
    let mut states = IndexSet::<_, FxBuildHasher>::from_iter([start]);
    for from in (0..).map(LocationId) {
        let Some(state) = states.get_index(from.index()).cloned() else { break };
        if states.len() > MAX_PRODUCT_STATES {
            return Ok(None);
        }
        let steps = if process.nodes[from].kind == NodeKind::Error { Vec::new() } else { product.steps(&state)? };
        for (mover, edge, next) in steps {
            budget.spend(10 + state.control.len() as u64)?;
            if product.can_fail(&next)? {
                let node = product.node(&next, mover);
                let (to, is_new) = states.insert_full(next);
                process.nodes.extend(is_new.then_some(node));
                process.edges.push(Edge { from, to: LocationId::new(to), ..edge });
            }
        }
    }
    Ok(Some(process))
}

/// The variables whose values are part of a state: those that threads only set to constants, and those that name threads.
fn flags(system: &System, graphs: &[Graph], sharing: &Sharing) -> Vec<VarId> {
    let count = system.variables.len();
    let (mut is_written, mut is_computed, mut names_thread) =
        (vec![false; count], vec![false; count], vec![false; count]);
    for (id, process) in ProcessId::enumerate(&system.processes) {
        for edge in process.edges.iter().filter(|edge| !sharing.is_alone(id, edge.to)) {
            let is_once = !graphs[id].is_on_cycle[edge.from];
            for &(variable, value) in &edge.assignments {
                is_written[variable] = true;
                is_computed[variable] |= !value.is_closed();
                names_thread[variable] |=
                    is_once && (system.variables[variable].hidden || edge.started_processes().next().is_some());
            }
        }
    }
    VarId::range(count).filter(|&it| names_thread[it] || (is_written[it] && !is_computed[it])).collect()
}

impl Product<'_, '_> {
    fn places<'s>(&self, state: &'s State) -> impl Iterator<Item = Place> + use<'s> {
        ProcessId::enumerate(&state.control).map(|(process, &node)| (process, node))
    }

    fn at(&self, (process, node): Place) -> &Node {
        &self.system.processes[process].nodes[node]
    }

    fn node(&self, state: &State, mover: ProcessId) -> Node {
        let has_failed = self.places(state).any(|place| self.at(place).kind == NodeKind::Error);
        let kind = if has_failed { NodeKind::Error } else { NodeKind::Plain };
        Node { kind, span: self.at((mover, state.control[mover])).span, ..Node::default() }
    }

    /// Each with the process that moves.
    fn steps(&mut self, state: &State) -> Result<Vec<(ProcessId, Edge, State)>, Stop> {
        let (count, exclusive, mut steps) = (state.control.len(), self.system.exclusive(&state.control), Vec::new());
        // A process is asleep, or was preferred and passed over.
        let mut may_sleep = state.asleep.clone();
        let order = (0..count).map(|rank| ProcessId::new((state.favourite + rank) % count));
        for mover in order.filter(|&it| !state.asleep[it] && exclusive.is_none_or(|only| only == it)) {
            for id in self.graphs[mover].outgoing[state.control[mover]].clone() {
                let Some((edge, mut next)) = self.take(state, mover, id) else { continue };
                for place in self.places(state) {
                    next.asleep[place.0] = may_sleep[place.0] && !self.wakes(mover, id, place)?;
                }
                steps.push((mover, edge, next));
            }
            may_sleep[mover] = true;
        }
        Ok(steps)
    }

    /// The edge with the flags' values put in, unless they disable it.
    fn take(&self, state: &State, mover: ProcessId, id: EdgeId) -> Option<(Edge, State)> {
        let (original, graph) = (self.system.edge(mover, id), &self.graphs[mover]);
        let mut known = Substitution::new(|leaf: Expr| state.values[self.flags.binary_search(&leaf.as_var()?).ok()?]);
        if known.apply(original.guard).is_false() {
            return None;
        }
        let (mut edge, mut next) = (original.clone(), state.clone());
        edge.map_expressions(&mut |expr| known.apply(expr));
        edge.origin.retain(|origin| origin.starts.is_none());
        for (&flag, known) in self.flags.iter().zip(&mut next.values) {
            // What a loop computes could have ever new values.
            let is_bounded = !graph.is_on_cycle[edge.from] || original.assigned(flag).is_some_and(Expr::is_closed);
            *known = edge.assigned(flag).map_or(*known, |value| (is_bounded && value.is_closed()).then_some(value));
        }
        next.control[mover] = edge.to;
        if self.preference == Preference::Lockstep && graph.is_loop_head[edge.to] && mover != ProcessId(0) {
            next.favourite = (mover.index() + 1) % state.control.len();
        }
        Some((edge, next))
    }

    /// Whether the sleeper's next step, or atomic section, could not have come before this edge.
    fn wakes(&mut self, mover: ProcessId, id: EdgeId, sleeper: Place) -> Result<bool, Stop> {
        if let Some(&known) = self.wakes.get(&(mover, id, sleeper)) {
            return Ok(known);
        }
        let (process, mut nodes, mut wakes) = (&self.system.processes[sleeper.0], vec![sleeper.1], false);
        for position in 0.. {
            let Some(&node) = nodes.get(position) else { break };
            for edge in self.graphs[sleeper.0].outgoing[node].iter().map(|&edge| &process.edges[edge]) {
                wakes = wakes || !self.movers.can_swap(self.system.edge(mover, id), edge)?;
                if process.nodes[edge.to].exclusive && !nodes.contains(&edge.to) {
                    nodes.push(edge.to);
                }
            }
        }
        self.wakes.insert((mover, id, sleeper), wakes);
        Ok(wakes)
    }

    /// Whether any later step of the mover's wakes the sleeper.
    fn may_wake(&mut self, mover: Place, sleeper: Place) -> Result<bool, Stop> {
        if let Some(&known) = self.may_wake.get(&(mover, sleeper)) {
            return Ok(known);
        }
        let (process, mut wakes) = (&self.system.processes[mover.0], false);
        let is_ahead = process.reached_from([mover.1]);
        for (id, _) in EdgeId::enumerate(&process.edges).filter(|(_, edge)| is_ahead[edge.from]) {
            wakes = wakes || self.wakes(mover.0, id, sleeper)?;
        }
        self.may_wake.insert((mover, sleeper), wakes);
        Ok(wakes)
    }

    /// False if no process that will ever move again has a way to an error.
    fn can_fail(&mut self, state: &State) -> Result<bool, Stop> {
        let (mut sleepers, mut movers): (Vec<_>, Vec<_>) = self.places(state).partition(|it| state.asleep[it.0]);
        while let Some(mover) = movers.pop() {
            if self.graphs[mover.0].can_fail[mover.1] {
                return Ok(true);
            }
            for sleeper in std::mem::take(&mut sleepers) {
                (if self.may_wake(mover, sleeper)? { &mut movers } else { &mut sleepers }).push(sleeper);
            }
        }
        Ok(false)
    }
}
