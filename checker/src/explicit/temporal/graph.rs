//! A graph that grows node by node, its shortest paths, and its cycles that collect every mark.

use std::collections::VecDeque;
use std::ops::Range;

use cverify_model::{Budget, Stop};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::tuning::explicit::NODES_PER_UNIT_OF_WORK;

/// The mover of an arc by which an ended or deadlocked state repeats.
pub const NOBODY: u16 = u16::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arc {
    pub to: u32,
    pub mover: u16,
    /// In a product, the automaton's transition.
    pub transition: u16,
}

/// Arcs, each with the node that it leaves.
pub type Path = Vec<(u32, Arc)>;
pub type Marks = u128;

#[derive(Default)]
pub struct Graph {
    spans: Vec<Option<Range<u32>>>,
    arcs: Vec<Arc>,
}

impl Graph {
    pub fn set_arcs(&mut self, node: u32, arcs: &[Arc]) {
        self.spans.resize(self.spans.len().max(node as usize + 1), None);
        self.spans[node as usize] = Some(self.arcs.len() as u32..(self.arcs.len() + arcs.len()) as u32);
        self.arcs.extend_from_slice(arcs);
    }

    pub fn is_expanded(&self, node: u32) -> bool {
        matches!(self.spans.get(node as usize), Some(Some(_)))
    }

    pub fn arc_count(&self) -> u64 {
        self.arcs.len() as u64
    }

    /// None for a node that has not been expanded.
    #[inline]
    pub fn arcs(&self, node: u32) -> &[Arc] {
        let span = self.spans.get(node as usize).and_then(Option::as_ref);
        span.map_or(&[], |span| &self.arcs[span.start as usize..span.end as usize])
    }

    /// Among the first `nodes` nodes, which no arc leaves.
    pub fn predecessors(&self, nodes: u32) -> Predecessors {
        let arcs = || (0..nodes).flat_map(|from| self.arcs(from).iter().map(move |arc| (from, arc.to as usize)));
        let mut entries = vec![0; nodes as usize + 1];
        arcs().for_each(|(_, to)| entries[to] += 1);
        (1..entries.len()).for_each(|at| entries[at] += entries[at - 1]);
        let mut sources = vec![0; self.arcs.len()];
        for (from, to) in arcs() {
            entries[to] -= 1;
            sources[entries[to] as usize] = from;
        }
        Predecessors { entries, sources }
    }

    /// The shortest path, perhaps empty, from one of `starts` through some nodes to one that is wanted; and its end.
    pub fn path_to(
        &self,
        starts: Range<u32>,
        through: impl Fn(u32) -> bool,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Option<(Path, u32)> {
        if let Some(start) = starts.clone().find(|&node| is_wanted(node)) {
            return Some((Path::new(), start));
        }
        let path = self.path(starts, |from, _| through(from), |_, arc| is_wanted(arc.to))?;
        let end = path.last()?.1.to;
        Some((path, end))
    }

    /// The shortest path of arcs that `follows` admits, from one of `starts`, whose last arc `ends` it.
    fn path(
        &self,
        starts: Range<u32>,
        follows: impl Fn(u32, Arc) -> bool,
        ends: impl Fn(u32, Arc) -> bool,
    ) -> Option<Path> {
        let mut entry: FxHashMap<u32, Option<(u32, Arc)>> = starts.clone().map(|start| (start, None)).collect();
        let mut queue: VecDeque<u32> = starts.collect();
        while let Some(from) = queue.pop_front() {
            for &arc in self.arcs(from).iter().filter(|&&arc| follows(from, arc)) {
                if ends(from, arc) {
                    let mut path: Path = std::iter::successors(Some((from, arc)), |(from, _)| entry[from]).collect();
                    path.reverse();
                    return Some(path);
                }
                entry.entry(arc.to).or_insert_with(|| {
                    queue.push_back(arc.to);
                    Some((from, arc))
                });
            }
        }
        None
    }

    /// For each of the first `nodes` nodes, its strongly connected component (Pearce, "A space-efficient algorithm
    /// for finding strongly connected components", 2016).
    fn components(&self, nodes: u32, follows: impl Fn(u32, Arc) -> bool, budget: &Budget) -> Result<Vec<u32>, Stop> {
        // 0 before a node's visit, then the lowest index that it reaches, and at last its component, counted down.
        let mut low = vec![0; nodes as usize];
        let (mut index, mut component) = (0, u32::MAX);
        let mut open: Vec<u32> = Vec::new();
        // A node, its index, and how many of its arcs are done.
        let mut calls: Vec<(u32, u32, u32)> = Vec::new();
        for root in 0..nodes {
            let mut entered = Some(root).filter(|_| low[root as usize] == 0);
            loop {
                if let Some(node) = entered.take() {
                    index += 1;
                    low[node as usize] = index;
                    calls.push((node, index, 0));
                    if index % (1024 * NODES_PER_UNIT_OF_WORK) == 0 {
                        budget.spend(1024)?;
                    }
                }
                let Some(&mut (node, own, ref mut done)) = calls.last_mut() else { break };
                match self.arcs(node).get(*done as usize) {
                    Some(&arc) if !follows(node, arc) => *done += 1,
                    Some(arc) if low[arc.to as usize] == 0 => entered = Some(arc.to),
                    Some(arc) => {
                        *done += 1;
                        low[node as usize] = low[node as usize].min(low[arc.to as usize]);
                    }
                    None => {
                        calls.pop();
                        open.push(node);
                        if low[node as usize] == own {
                            while let Some(member) = open.pop_if(|member| low[*member as usize] >= own) {
                                low[member as usize] = component;
                            }
                            component -= 1;
                        }
                    }
                }
            }
        }
        Ok(low.into_iter().map(|component| u32::MAX - component).collect())
    }
}

pub struct Predecessors {
    /// Each node's lie from its entry to the next node's.
    entries: Vec<u32>,
    sources: Vec<u32>,
}

impl Predecessors {
    /// Adds the nodes from which a path through some nodes leads to one that is reached.
    pub fn spread_back(&self, through: impl Fn(usize) -> bool, mut reached: FixedBitSet) -> FixedBitSet {
        let mut pending: Vec<usize> = reached.ones().collect();
        while let Some(to) = pending.pop() {
            let before = &self.sources[self.entries[to] as usize..self.entries[to + 1] as usize];
            pending
                .extend(before.iter().map(|&from| from as usize).filter(|&from| through(from) && !reached.put(from)));
        }
        reached
    }
}

/// The cycles of some arcs on which every mark occurs.
pub struct Cycles<'a> {
    graph: &'a Graph,
    /// `None` for an arc that is left out.
    marks: Box<dyn Fn(u32, Arc) -> Option<Marks> + 'a>,
    all: Marks,
    components: Vec<u32>,
    is_accepting: Vec<bool>,
}

impl<'a> Cycles<'a> {
    pub fn find(
        graph: &'a Graph,
        nodes: u32,
        all: Marks,
        marks: impl Fn(u32, Arc) -> Option<Marks> + 'a,
        budget: &Budget,
    ) -> Result<Cycles<'a>, Stop> {
        let components = graph.components(nodes, |from, arc| marks(from, arc).is_some(), budget)?;
        let mut is_accepting = vec![false; nodes as usize];
        let mut found: FxHashMap<u32, Marks> = FxHashMap::default();
        for (from, &component) in (0..).zip(&components) {
            let inner = graph.arcs(from).iter().filter(|arc| components[arc.to as usize] == component);
            if let Some(own) = inner.filter_map(|&arc| marks(from, arc)).reduce(|some, more| some | more) {
                let found = found.entry(component).or_default();
                *found |= own;
                is_accepting[component as usize] = *found & all == all;
            }
            if from % (1024 * NODES_PER_UNIT_OF_WORK) == 0 {
                budget.spend(u64::from(from.min(1024)))?;
            }
        }
        Ok(Cycles { graph, marks: Box::new(marks), all, components, is_accepting })
    }

    pub fn contains(&self, node: u32) -> bool {
        self.is_accepting[self.components[node as usize] as usize]
    }

    /// A cycle with every mark, from a node that [`Cycles::contains`].
    pub fn cycle(&self, start: u32) -> Path {
        let marks = |from, arc: Arc| {
            (self.marks)(from, arc).filter(|_| self.components[arc.to as usize] == self.components[start as usize])
        };
        let (mut cycle, mut missing, mut at) = (Path::new(), self.all, start);
        while cycle.is_empty() || missing != 0 || at != start {
            let ends = |from, arc: Arc| match missing {
                0 => arc.to == start,
                _ => marks(from, arc).is_some_and(|marks| marks & missing != 0),
            };
            let part = self.graph.path(at..at + 1, |from, arc| marks(from, arc).is_some(), ends);
            for (from, arc) in part.expect("an accepting component has every mark") {
                missing &= !marks(from, arc).unwrap_or(0);
                at = arc.to;
                cycle.push((from, arc));
            }
        }
        cycle
    }
}
