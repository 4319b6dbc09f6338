//! One process, unrolled on its own into places and the events that leave them.

use std::collections::BTreeSet;

use cverify_analysis::{Loops, Usage};
use cverify_model::{
    BinaryOp, Budget, Edge, EdgeId, Expr, Goal, Kind, LocationId, NodeKind, Process, ProcessId, Stop, System, VarId,
};
use cverify_smt::{Branch, Executor, Flow, State};

use crate::bounded::unroll::{Depth, Extent, Visitor, unroll};

type Processes = BTreeSet<ProcessId>;

/// Who touches which variable.
pub struct Sharing {
    pub goal: Goal,
    pub writers: Vec<Processes>,
    /// Those that other processes or the goal can see. A schedule keeps their values.
    pub shared: Vec<bool>,
    /// Arrays that are copied as a whole. A process never keeps their values for itself.
    copied: Vec<bool>,
}

pub struct Thread {
    /// In an order that every path follows.
    pub places: Vec<Visit>,
    /// A segment is a range of places that no other process needs to interrupt.
    pub segments: usize,
    /// Segments that are over before any other process can move.
    pub solitary_segments: usize,
    /// Where paths that were cut off stand: their conditions, and the segments of the events that they took last.
    pub cut_off: Vec<(Expr, usize)>,
    /// For each variable, who may write it once this process has begun.
    rivals: Vec<Processes>,
}

/// One visit to a node.
pub struct Visit {
    pub segment: usize,
    /// The process's own view, which is right for the variables that are not shared.
    pub state: State,
    pub events: Vec<Event>,
}

/// One way to leave a place.
pub struct Event {
    pub edge: EdgeId,
    pub inputs: Vec<Expr>,
    pub condition: Expr,
    /// The symbols that stand for variables as the event finds them.
    pub stand_ins: Vec<(VarId, Expr)>,
    /// The cells that it reads of arrays that have stand-ins.
    pub cells: Vec<(VarId, Expr)>,
    /// To shared variables.
    pub writes: Vec<(VarId, Expr)>,
    pub after: State,
}

/// The variables that an array expression is built on, leaving out its indices and elements.
fn bases(array: Expr) -> Vec<VarId> {
    match array.kind() {
        Kind::Store(before, ..) => bases(before),
        Kind::Ite(_, then, otherwise) => [bases(then), bases(otherwise)].concat(),
        _ => array.as_var().into_iter().collect(),
    }
}

impl Sharing {
    /// `None` if an edge compares whole arrays.
    pub fn of(system: &System, goal: Goal) -> Option<Sharing> {
        let count = system.variables.len();
        let (usage, mut copied, mut compares_arrays) = (Usage::of(system), vec![false; count], false);
        for edge in system.edges() {
            for &(variable, value) in &edge.assignments {
                for source in bases(value).into_iter().filter(|&base| value.sort().is_array() && base != variable) {
                    (copied[source], copied[variable]) = (true, true);
                }
            }
            for expr in edge.expressions() {
                expr.visit(|part| {
                    compares_arrays |= matches!(part.kind(), Kind::Binary(BinaryOp::Eq, it, _) if it.sort().is_array());
                    true
                });
            }
        }
        let mut shared: Vec<bool> = VarId::range(count).map(|it| copied[it] || usage.is_shared(it)).collect();
        let writers = usage.writers.into_iter().map(Processes::from_iter).collect();
        if let Goal::State(bad) = goal {
            bad.variables().into_iter().for_each(|variable| shared[variable] = true);
        }
        (!compares_arrays).then_some(Sharing { goal, writers, shared, copied })
    }

    /// The process that alone can let this one begin, if it cannot begin by itself.
    fn starter(&self, system: &System, process: ProcessId) -> Option<ProcessId> {
        let gate = gate(&system.processes[process]);
        let mut starters: Processes =
            gate.variables().into_iter().flat_map(|flag| self.writers[flag].clone()).collect();
        starters.remove(&process);
        starters.pop_first().filter(|_| starters.is_empty() && is_dormant(system, process))
    }
}

/// That the process can leave its first node.
fn gate(process: &Process) -> Expr {
    Expr::any(process.edges.iter().filter(|edge| edge.from == LocationId(0)).map(|edge| edge.guard))
}

fn is_dormant(system: &System, process: ProcessId) -> bool {
    State::initial(system).evaluate(gate(&system.processes[process])).is_false()
}

impl Thread {
    pub fn unroll_all(
        executor: &mut Executor,
        sharing: &Sharing,
        loops: &[Loops],
        depth: Depth,
        budget: &Budget,
    ) -> Result<(Vec<Thread>, Extent), Stop> {
        let system = executor.system;
        let (mut threads, mut whole) = (Vec::<Thread>::new(), Extent::default());
        for (process, loops) in ProcessId::enumerate(loops) {
            let starter = sharing.starter(system, process).filter(|&starter| starter < process);
            let inherited = starter.and_then(|starter| threads[starter].bequeath(system, starter, process));
            let (start, mut rivals) = inherited.unwrap_or_else(|| (State::initial(system), sharing.writers.clone()));
            for rivals in rivals.iter_mut() {
                rivals.retain(|&rival| rival != process);
            }
            let others = || ProcessId::range(system.processes.len()).filter(|&other| other != process);
            let alone = (process == ProcessId(0) && others().all(|other| is_dormant(system, other)))
                .then(|| Expr::any(others().map(|other| gate(&system.processes[other]))));
            let thread = Thread { places: Vec::new(), segments: 0, solitary_segments: 0, cut_off: Vec::new(), rivals };
            let mut builder = Builder { sharing, process, thread, alone };
            let extent = unroll(executor, &mut builder, (process, loops), start, depth, budget)?;
            whole.visits += extent.visits;
            whole.lacked_iterations |= extent.lacked_iterations;
            whole.lacked_free_visits |= extent.lacked_free_visits;
            threads.push(builder.thread);
        }
        Ok((threads, whole))
    }

    /// If just one event can start `heir`: the values that it finds then, and who may write them afterwards.
    fn bequeath(&self, system: &System, own: ProcessId, heir: ProcessId) -> Option<(State, Vec<Processes>)> {
        let gate = gate(&system.processes[heir]);
        let flags = gate.variables();
        let events: Vec<(&Visit, &Event)> =
            self.places.iter().flat_map(|place| place.events.iter().map(move |event| (place, event))).collect();
        let opens = |&at: &usize| {
            let (place, event) = events[at];
            event.writes.iter().any(|(variable, _)| flags.contains(variable))
                && !event.after.evaluate(gate).is_false()
                && !place.state.evaluate(gate).is_true()
        };
        let [start] = (0..events.len()).filter(opens).collect::<Vec<_>>()[..] else { return None };
        let mut rivals = self.rivals.clone();
        for (variable, rivals) in VarId::range(rivals.len()).zip(&mut rivals) {
            // Our view of an array that the heir writes rests on a stand-in.
            if system.variables[variable].sort.is_array() && rivals.contains(&heir) && self.stands_in_for(variable) {
                rivals.insert(own);
            }
        }
        let written_later = events[start + 1..].iter().flat_map(|(_, event)| &event.writes).map(|write| write.0);
        // The heir has to wait for the flags, so it reads them from the schedule.
        for variable in written_later.chain(flags.iter().copied()) {
            rivals[variable].insert(own);
        }
        Some((events[start].1.after.clone(), rivals))
    }

    fn stands_in_for(&self, variable: VarId) -> bool {
        let mut stand_ins = self.places.iter().flat_map(|place| &place.events).flat_map(|event| &event.stand_ins);
        stand_ins.any(|&(read, _)| read == variable)
    }
}

struct Builder<'a> {
    sharing: &'a Sharing,
    process: ProcessId,
    thread: Thread,
    /// While no other process can have begun: the condition that one can.
    alone: Option<Expr>,
}

impl Builder<'_> {
    fn needs_stand_in(&self, variable: VarId) -> bool {
        self.sharing.copied[variable] || (self.alone.is_none() && !self.thread.rivals[variable].is_empty())
    }

    /// Whether a run may have to stop at the node: to let another process go first, or to show a bad state.
    fn begins_segment(&self, process: &Process, node: LocationId, edges: &[&Edge]) -> bool {
        let (node, goal) = (&process.nodes[node], self.sharing.goal);
        let interacts = |edge: &&Edge| {
            self.is_seen(edge)
                || edge.reads().into_iter().any(|variable| self.needs_stand_in(variable))
                || process.nodes[edge.to].exclusive
        };
        let may_be_bad = match goal {
            Goal::Deadlock => node.kind != NodeKind::Plain,
            Goal::Race => !node.accesses.is_empty(),
            Goal::State(_) => edges.iter().any(interacts),
            Goal::Error | Goal::Leak => false,
        };
        self.thread.places.is_empty()
            || (!edges.is_empty() && may_be_bad)
            || (!node.exclusive && self.alone.is_none() && edges.iter().any(interacts))
    }

    fn event(&self, executor: &Executor, branch: &Branch, view: &State, stand_ins: &[(VarId, Expr)]) -> Event {
        let edge = executor.system.edge(self.process, branch.edge);
        let reads = edge.reads();
        let stand_ins: Vec<_> = stand_ins.iter().copied().filter(|(variable, _)| reads.contains(variable)).collect();
        let mut cells = BTreeSet::new();
        edge.expressions().for_each(|expr| {
            expr.visit(|part| {
                if let Kind::Select(array, index) = part.kind() {
                    let read = bases(array).into_iter().filter(|&base| self.needs_stand_in(base));
                    cells.extend(read.map(|base| (base, view.evaluate_with(index, &branch.inputs))));
                }
                true
            });
        });
        let written = edge.writes().filter(|&variable| self.sharing.shared[variable]);
        Event {
            edge: branch.edge,
            inputs: branch.inputs.clone(),
            condition: executor.condition(&branch.flow),
            stand_ins,
            cells: cells.into_iter().collect(),
            writes: written.map(|variable| (variable, branch.flow.state.get(variable))).collect(),
            after: branch.flow.state.clone(),
        }
    }
}

impl Visitor for Builder<'_> {
    fn visit(&mut self, executor: &mut Executor, node: LocationId, flow: &Flow) -> Vec<Branch> {
        let process = &executor.system.processes[self.process];
        let edges: Vec<&Edge> = executor.outgoing(self.process, node).iter().map(|&id| &process.edges[id]).collect();
        self.thread.segments += usize::from(self.begins_segment(process, node, &edges));
        let read: BTreeSet<VarId> = edges.iter().flat_map(|edge| edge.reads()).collect();
        let mut view = flow.clone();
        let mut stand_ins = Vec::new();
        for variable in read.into_iter().filter(|&variable| self.needs_stand_in(variable)) {
            let symbol = executor.symbols.fresh(executor.system.variables[variable].sort);
            view.state.set(variable, symbol);
            stand_ins.push((variable, symbol));
        }
        let mut branches = executor.fork(self.process, node, &view);
        let mut events = Vec::new();
        for branch in &mut branches {
            let edge = &process.edges[branch.edge];
            for &(variable, _) in stand_ins.iter().filter(|(variable, _)| edge.assigned(*variable).is_none()) {
                branch.flow.state.set(variable, flow.state.get(variable));
            }
            events.push(self.event(executor, branch, &view.state, &stand_ins));
        }
        if self.alone.is_some() {
            self.thread.solitary_segments = self.thread.segments;
        }
        self.alone = self.alone.filter(|&opened| events.iter().all(|event| event.after.evaluate(opened).is_false()));
        self.thread.places.push(Visit { segment: self.thread.segments - 1, state: flow.state.clone(), events });
        branches
    }

    fn is_seen(&self, edge: &Edge) -> bool {
        edge.writes().any(|variable| self.sharing.shared[variable])
    }

    fn cut_off(&mut self, executor: &mut Executor, flow: &Flow) {
        self.thread.cut_off.push((executor.condition(flow), self.thread.segments - 1));
    }
}
