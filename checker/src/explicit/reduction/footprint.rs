//! What steps read and write of the data that processes share.

use std::ops::{BitOr, BitOrAssign};

use cverify_analysis::FlowGraph;
use cverify_flatten::is_total;
use cverify_model::{Edge, Expr, Kind, LocationId, Node, NodeKind, Process, ProcessId, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::explicit::machine::{CompiledNode, Machine};

/// A set of variables and cells. Past 256 of them several share a bit, which only adds conflicts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Resources([u64; 4]);

impl Resources {
    fn numbered(number: usize) -> Resources {
        let mut words = [0; 4];
        words[number / 64 % 4] = 1 << (number % 64);
        Resources(words)
    }

    #[inline]
    pub fn meets(self, other: Resources) -> bool {
        (0..4).fold(0, |common, at| common | self.0[at] & other.0[at]) != 0
    }
}

impl BitOr for Resources {
    type Output = Resources;

    #[inline]
    fn bitor(self, other: Resources) -> Resources {
        Resources(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Footprint {
    pub reads: Resources,
    pub writes: Resources,
}

impl Footprint {
    #[inline]
    pub fn conflicts_with(&self, other: &Footprint) -> bool {
        self.writes.meets(other.reads | other.writes) || self.reads.meets(other.writes)
    }
}

impl BitOrAssign for Footprint {
    #[inline]
    fn bitor_assign(&mut self, other: Footprint) {
        *self = Footprint { reads: self.reads | other.reads, writes: self.writes | other.writes };
    }
}

/// A variable, or one cell of it.
type Part = (VarId, Option<u128>);

/// The parts that something reads and writes.
#[derive(Default)]
struct Parts {
    reads: Vec<Part>,
    writes: Vec<Part>,
    seen: FxHashSet<(Expr, Option<u128>)>,
}

impl Parts {
    /// Of an array, only `cell` matters if there is one.
    fn read(&mut self, expr: Expr, cell: Option<u128>) {
        if !expr.has_variables() || !self.seen.insert((expr, cell)) {
            return;
        }
        match expr.kind() {
            Kind::Var(variable) => self.reads.push((variable, cell)),
            Kind::Select(array, index) => {
                self.read(array, index.as_const());
                self.read(index, None);
            }
            kind => kind.operands().for_each(|part| self.read(part, cell.filter(|_| part.sort().is_array()))),
        }
    }

    fn assign(&mut self, variable: VarId, value: Expr) {
        match value.kind() {
            Kind::Var(same) if same == variable => {}
            Kind::Store(before, index, element) => {
                self.writes.push((variable, index.as_const()));
                self.read(index, None);
                self.read(element, None);
                self.assign(variable, before);
            }
            _ => {
                self.writes.push((variable, None));
                self.read(value, None);
            }
        }
    }

    /// The node's accesses count as reads and writes, so that no race is stepped over.
    fn of_node<'a>(node: &Node, edges: impl Iterator<Item = &'a Edge>) -> Parts {
        let mut parts = Parts::default();
        for edge in edges {
            parts.read(edge.guard, None);
            edge.assignments.iter().for_each(|&(variable, value)| parts.assign(variable, value));
        }
        for access in &node.accesses {
            access.expressions().for_each(|expr| parts.read(expr, None));
            let list = if access.writes { &mut parts.writes } else { &mut parts.reads };
            list.push((access.variable, access.index.and_then(Expr::as_const)));
        }
        parts
    }
}

/// What a process at a node can do before any other process steps again: an edge, with the atomic section it enters.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stride {
    pub footprint: Footprint,
    pub is_visible: bool,
    /// It may end the program, or never leave an atomic section.
    pub may_stop_others: bool,
}

pub struct Footprints {
    resources: FxHashMap<Part, Resources>,
    /// By process, then by node: the node's own edges and accesses.
    pub nodes: Vec<Vec<Footprint>>,
}

impl Footprints {
    pub fn new(machine: &Machine) -> Footprints {
        let parts_of = |process: &Process| -> Vec<Parts> {
            let nodes = process.nodes.iter().zip(process.outgoing());
            nodes.map(|(node, edges)| Parts::of_node(node, edges.iter().map(|&edge| &process.edges[edge]))).collect()
        };
        let parts: Vec<Vec<Parts>> = machine.system.processes.iter().map(parts_of).collect();
        let nodes = machine.system.processes.iter().flat_map(|process| &process.nodes);
        let accessed: FxHashSet<VarId> = nodes.flat_map(|node| &node.accesses).map(|access| access.variable).collect();
        let mut resources: FxHashMap<Part, Resources> = FxHashMap::default();
        let mut known = FxHashSet::default();
        for &(variable, cell) in parts.iter().flatten().flat_map(|parts| parts.reads.iter().chain(&parts.writes)) {
            if (machine.visibility.is_shared(variable) || accessed.contains(&variable))
                && known.insert((variable, cell))
            {
                for part in [(variable, cell), (variable, None)] {
                    let set = resources.entry(part).or_default();
                    *set = *set | Resources::numbered(known.len());
                }
            }
        }
        let mut footprints = Footprints { resources, nodes: Vec::new() };
        let footprint = |it: &Parts| Footprint { reads: footprints.of(&it.reads), writes: footprints.of(&it.writes) };
        footprints.nodes = parts.iter().map(|nodes| nodes.iter().map(footprint).collect()).collect();
        footprints
    }

    fn of(&self, parts: &[Part]) -> Resources {
        let known = |part: &Part| self.resources.get(part).or_else(|| self.resources.get(&(part.0, None)));
        parts.iter().filter_map(known).fold(Resources::default(), |all, &one| all | one)
    }

    pub fn reads(&self, exprs: impl IntoIterator<Item = Expr>) -> Resources {
        let mut parts = Parts::default();
        exprs.into_iter().for_each(|expr| parts.read(expr, None));
        self.of(&parts.reads)
    }

    /// By process, then by node.
    pub fn strides(&self, machine: &Machine) -> Vec<Vec<Stride>> {
        let of_process = |id: ProcessId| {
            let (process, places) = (&machine.system.processes[id], &machine.places[id]);
            let alone = |(place, &footprint): (&CompiledNode, &Footprint)| {
                let edges = || place.rules.iter().map(|rule| &process.edges[rule.edge]).collect::<Vec<&Edge>>();
                let lingers = || place.is_loop_head || (place.kind != NodeKind::Error && !is_total(&edges()));
                let is_visible = place.rules.iter().any(|rule| rule.is_visible);
                Stride { footprint, is_visible, may_stop_others: place.exclusive && lingers() }
            };
            let mut strides: Vec<Stride> = places.iter().zip(&self.nodes[id]).map(alone).collect();
            spread_back(process, &mut strides, |stride, to, next| {
                if process.nodes[to].exclusive {
                    stride.footprint |= next.footprint;
                    stride.is_visible |= next.is_visible;
                    stride.may_stop_others |= next.may_stop_others;
                }
            });
            strides
        };
        machine.processes().map(of_process).collect()
    }
}

/// Lets each node's fact absorb those of its successors, until none changes.
pub fn spread_back<T: Copy + PartialEq>(process: &Process, facts: &mut [T], absorb: impl Fn(&mut T, LocationId, &T)) {
    let incoming = process.incoming();
    let mut pending = process.reverse_postorder();
    while let Some(to) = pending.pop() {
        for from in incoming[to].iter().map(|&edge| process.edges[edge].from) {
            let (before, next) = (facts[from], facts[to]);
            absorb(&mut facts[from], to, &next);
            pending.extend((facts[from] != before).then_some(from));
        }
    }
}
