//! Unrolls one process into a graph without cycles, merging paths wherever they meet.
//!
//! Nodes are visited in a weak topological order, so all paths into a node have arrived before it is left. An iteration
//! that adds nothing to the path condition is decided by constants; it is nearly free and gets a far larger limit.

use std::collections::BTreeMap;

use cverify_analysis::Loops;
use cverify_model::{Budget, Edge, EdgeId, LocationId, NodeKind, ProcessId, Stop, System};
use cverify_smt::{Branch, Executor, Flow, State};

use crate::tuning::bounded::{MOST_VISITS, WORK_PER_VISIT};

/// How far one round goes.
#[derive(Clone, Copy, Debug)]
pub struct Depth {
    /// The iterations of a loop, each time that it is entered.
    pub iterations: usize,
    /// The visits to nodes within which iterations that constants decide are not counted.
    pub free_visits: usize,
    /// Paths that need more steps than this are cut off.
    pub steps: Option<usize>,
    /// The size of the unrolling before this one.
    visits_before: usize,
}

/// What an encoding does where paths have met.
pub trait Visitor {
    /// The ways to leave the node.
    fn visit(&mut self, executor: &mut Executor, node: LocationId, flow: &Flow) -> Vec<Branch>;

    /// Paths that are not followed further.
    fn cut_off(&mut self, executor: &mut Executor, flow: &Flow);

    /// Whether taking the edge can matter beyond the state that it leads to.
    fn is_seen(&self, _: &Edge) -> bool {
        false
    }
}

/// What was cut off, so that the next round knows what to deepen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub visits: usize,
    pub lacked_iterations: bool,
    pub lacked_free_visits: bool,
}

impl Depth {
    pub fn first(steps: Option<usize>, free_visits: usize) -> Depth {
        Depth { iterations: 1, free_visits, steps, visits_before: 0 }
    }

    /// About doubles the size of the unrolling, judging by how it grew last time. `None` if nothing can be deepened.
    pub fn next(self, extent: Extent) -> Option<Depth> {
        let grows_fast = extent.visits > 3 * self.visits_before && extent.visits > 500;
        let more = if grows_fast { self.iterations.div_ceil(4) } else { self.iterations };
        ((extent.lacked_iterations || extent.lacked_free_visits) && extent.visits < MOST_VISITS).then_some(Depth {
            iterations: self.iterations.saturating_add(more),
            free_visits: self.free_visits.saturating_mul(if extent.lacked_free_visits { 4 } else { 1 }),
            steps: self.steps,
            visits_before: extent.visits,
        })
    }
}

/// The steps that an edge counts for.
pub fn length(system: &System, process: ProcessId, edge: EdgeId) -> usize {
    let edge = system.edge(process, edge);
    let is_fault = system.processes[process].nodes[edge.to].kind == NodeKind::Error;
    edge.origin.len().max(usize::from(!is_fault))
}

pub fn unroll(
    executor: &mut Executor,
    visitor: &mut dyn Visitor,
    (process, loops): (ProcessId, &Loops),
    start: State,
    depth: Depth,
    budget: &Budget,
) -> Result<Extent, Stop> {
    let (waiting, shortest, seen, extent) = Default::default();
    let mut unroller = Unroller { executor, visitor, process, loops, depth, budget, waiting, shortest, seen, extent };
    unroller.arrive(LocationId(0), Flow::new(start), 0);
    unroller.sweep(0, loops.order.len())?;
    Ok(unroller.extent)
}

struct Unroller<'a, 'system> {
    executor: &'a mut Executor<'system>,
    visitor: &'a mut dyn Visitor,
    process: ProcessId,
    loops: &'a Loops,
    depth: Depth,
    budget: &'a Budget,
    /// By position: the paths that have arrived.
    waiting: BTreeMap<usize, Flow>,
    /// By position: the steps of the shortest of them.
    shortest: BTreeMap<usize, usize>,
    /// The positions that seen edges have led to, in order.
    seen: Vec<usize>,
    extent: Extent,
}

impl Unroller<'_, '_> {
    fn arrive(&mut self, node: LocationId, flow: Flow, steps: usize) {
        let position = self.loops.position[node];
        self.executor.gather(&mut self.waiting, position, flow);
        self.shortest.entry(position).and_modify(|known| *known = steps.min(*known)).or_insert(steps);
    }

    /// Visits everything that waits in a range of positions. Paths may enter a loop past its head.
    fn sweep(&mut self, mut position: usize, end: usize) -> Result<(), Stop> {
        while position < end && self.waiting.range(position..end).next().is_some() {
            match self.loops.end[position] {
                Some(after) => {
                    self.repeat(position, after)?;
                    position = after;
                }
                None => {
                    self.visit(position)?;
                    position += 1;
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, head: usize, end: usize) -> Result<(), Stop> {
        let mut iterations = 0;
        loop {
            let (seen, is_entered_sideways) = (self.seen.len(), self.waiting.range(head + 1..end).next().is_some());
            let before = self.visit(head)?;
            self.sweep(head + 1, end)?;
            let Some(again) = self.waiting.get(&head) else { return Ok(()) };
            let is_unseen = !is_entered_sideways && !self.seen[seen..].iter().any(|at| (head..end).contains(at));
            if is_unseen && before.as_ref().is_some_and(|before| before.state == again.state) {
                // The iteration changed nothing, so further ones show nothing new.
                self.take(head);
                return Ok(());
            }
            let is_decided = before.is_some_and(|before| before.has_condition_of(again));
            if is_decided && self.extent.visits < self.depth.free_visits {
                continue;
            }
            iterations += 1;
            if iterations > self.depth.iterations {
                self.extent.lacked_iterations = true;
                self.extent.lacked_free_visits |= is_decided;
                if let Some((flow, _)) = self.take(head) {
                    self.visitor.cut_off(self.executor, &flow);
                }
                return Ok(());
            }
        }
    }

    fn take(&mut self, position: usize) -> Option<(Flow, usize)> {
        self.waiting.remove(&position).zip(self.shortest.remove(&position))
    }

    /// Returns the paths that were waiting there.
    fn visit(&mut self, position: usize) -> Result<Option<Flow>, Stop> {
        let Some((flow, steps)) = self.take(position) else { return Ok(None) };
        self.extent.visits += 1;
        self.budget.spend(WORK_PER_VISIT)?;
        for branch in self.visitor.visit(self.executor, self.loops.order[position], &flow) {
            let steps = steps + length(self.executor.system, self.process, branch.edge);
            if self.visitor.is_seen(self.executor.system.edge(self.process, branch.edge)) {
                self.seen.push(self.loops.position[branch.to]);
            }
            if self.depth.steps.is_some_and(|most| steps > most) {
                self.visitor.cut_off(self.executor, &branch.flow);
            } else {
                self.arrive(branch.to, branch.flow, steps);
            }
        }
        Ok(Some(flow))
    }
}
