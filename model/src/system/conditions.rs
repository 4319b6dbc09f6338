//! What the control state of a system means, written once for every engine: ending, deadlock, races and fairness.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Goal, Node, NodeKind, Process, System};
use crate::{Access, Expr, LocationId, ProcessId};

/// Where the processes are, either exactly or as conditions over an engine's own encoding of control.
/// Its methods give conditions over the system's variables and that encoding.
pub struct Control<'a> {
    system: &'a System,
    /// For each process, the nodes that it may be at, with the condition that it is.
    at: Vec<Vec<(LocationId, Expr)>>,
}

impl<'a> Control<'a> {
    pub fn exact(system: &'a System, control: &[LocationId]) -> Control<'a> {
        Control { system, at: control.iter().map(|&node| vec![(node, Expr::bool(true))]).collect() }
    }

    pub fn encoded(system: &'a System, mut at: impl FnMut(ProcessId, LocationId) -> Expr) -> Control<'a> {
        let nodes = |(id, process): (ProcessId, &Process)| {
            let all = LocationId::range(process.nodes.len()).map(|node| (node, at(id, node)));
            all.filter(|(_, condition)| !condition.is_false()).collect()
        };
        Control { system, at: ProcessId::enumerate(&system.processes).map(nodes).collect() }
    }

    fn processes(&self) -> impl Iterator<Item = ProcessId> + use<> {
        ProcessId::range(self.at.len())
    }

    /// That the process is at some node, and that node's condition is true.
    fn at_some(&self, process: ProcessId, condition: impl Fn(LocationId, &Node) -> Expr) -> Expr {
        let nodes = &self.system.processes[process].nodes;
        Expr::any(self.at[process].iter().map(|&(node, there)| there.and(condition(node, &nodes[node]))))
    }

    fn at_kind(&self, process: ProcessId, kind: NodeKind) -> Expr {
        self.at_some(process, |_, node| Expr::bool(node.kind == kind))
    }

    fn is_exclusive(&self, process: ProcessId) -> Expr {
        self.at_some(process, |_, node| Expr::bool(node.exclusive))
    }

    /// No other process is at an exclusive node.
    pub fn may_step(&self, process: ProcessId) -> Expr {
        !Expr::any(self.processes().filter(|&other| other != process).map(|other| self.is_exclusive(other)))
    }

    /// The process is not blocked or ended, whether or not another one is exclusive.
    pub fn is_ready(&self, process: ProcessId) -> Expr {
        self.at_some(process, |node, _| self.system.processes[process].is_ready(node))
    }

    pub fn has_ended(&self) -> Expr {
        let exited = Expr::any(self.processes().map(|process| self.at_kind(process, NodeKind::ProgramEnd)));
        let rests = |process| self.at_kind(process, NodeKind::Idle).and(!self.is_ready(process));
        exited.or(Expr::all(self.processes().map(rests)))
    }

    /// Ended or deadlocked: the state repeats for ever, besides any optional edges that it has.
    pub fn stutters(&self) -> Expr {
        !Expr::any(self.processes().map(|process| self.may_step(process).and(self.is_ready(process))))
    }

    pub fn is_deadlocked(&self) -> Expr {
        self.stutters().and(!self.has_ended())
    }

    /// A run is weakly fair when each process, infinitely often, steps or is excused.
    ///
    /// An atomic section is one step to the others, so it excuses nobody unless it can last for ever. Where it holds a
    /// loop this excuses too much; see [`System::has_exact_fairness`].
    pub fn is_excused(&self, process: ProcessId) -> Expr {
        let others = self.processes().filter(|&other| other != process);
        let lingering = others.map(|other| {
            let looping = self.system.processes[other].exclusive_loops();
            self.at_some(other, |node, _| Expr::bool(looping.contains(&node)))
        });
        self.stutters().or(self.may_step(process).and(!self.is_ready(process))).or(Expr::any(lingering))
    }

    pub fn has_race(&self) -> Expr {
        let accesses = |process: ProcessId| -> Vec<(Expr, &Access)> {
            let nodes = &self.system.processes[process].nodes;
            let at = self.at[process].iter();
            at.flat_map(|&(node, there)| nodes[node].accesses.iter().map(move |access| (there, access))).collect()
        };
        let accesses: Vec<_> = self.processes().map(accesses).collect();
        let mut races = Vec::new();
        for (process, own) in accesses.iter().enumerate() {
            for &(here, access) in own {
                let rivals = accesses[process + 1..].iter().flatten();
                races.push(here.and(Expr::any(rivals.map(|&(there, rival)| there.and(access.races_with(rival))))));
            }
        }
        Expr::any(races)
    }

    /// The states that violate a safety query. `None` for [`Goal::Leak`], which no expression describes.
    pub fn violates(&self, goal: Goal) -> Option<Expr> {
        let error = Expr::any(self.processes().map(|process| self.at_kind(process, NodeKind::Error)));
        Some(error.or(match goal {
            Goal::Error => Expr::bool(false),
            Goal::State(bad) => bad,
            Goal::Deadlock => self.is_deadlocked(),
            Goal::Race => self.has_race(),
            Goal::Leak => return None,
        }))
    }
}

impl Access {
    pub fn expressions(&self) -> impl Iterator<Item = Expr> + use<> {
        [self.condition].into_iter().chain(self.index)
    }

    pub fn map_expressions(&mut self, map: &mut dyn FnMut(Expr) -> Expr) {
        self.condition = map(self.condition);
        self.index = self.index.map(map);
    }

    /// Whether this and another thread's access are a data race if both take place, on the same cell.
    pub fn conflicts_with(&self, other: &Access) -> bool {
        let is_excused = (self.atomic && other.atomic) || self.intended || other.intended;
        self.variable == other.variable && (self.writes || other.writes) && !is_excused
    }

    /// When this and another thread's access are a data race. Both are over one set of variables.
    pub fn races_with(&self, other: &Access) -> Expr {
        if !self.conflicts_with(other) {
            return Expr::bool(false);
        }
        let same_cell = self.index.zip(other.index).map_or(Expr::bool(true), |(own, theirs)| own.equals(theirs));
        self.condition.and(other.condition).and(same_cell)
    }
}

impl Process {
    /// When the process, at this node, is not blocked or ended.
    pub fn is_ready(&self, node: LocationId) -> Expr {
        match self.nodes[node].kind {
            NodeKind::Plain | NodeKind::Error => Expr::bool(true),
            NodeKind::ProgramEnd => Expr::bool(false),
            NodeKind::Waiting | NodeKind::Idle => {
                Expr::any(self.edges.iter().filter(|edge| edge.from == node && !edge.optional).map(|edge| edge.guard))
            }
        }
    }

    /// The nodes on cycles that stay inside an atomic section.
    fn exclusive_loops(&self) -> Vec<LocationId> {
        let inside = self.edges.iter().filter(|edge| self.nodes[edge.from].exclusive && self.nodes[edge.to].exclusive);
        let graph: DiGraphMap<LocationId, ()> = inside.map(|edge| (edge.from, edge.to)).collect();
        let is_cycle = |nodes: &Vec<LocationId>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
        tarjan_scc(&graph).into_iter().filter(is_cycle).flatten().collect()
    }
}

impl System {
    /// Whether [`Control::is_excused`] gives exactly the fair runs, and not more.
    pub fn has_exact_fairness(&self) -> bool {
        !self.fairness.weak
            || self.processes.len() == 1
            || self.processes.iter().all(|process| process.exclusive_loops().is_empty())
    }
}
