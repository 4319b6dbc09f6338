//! Makes critical sections atomic (Lipton, 1975).
//!
//! No other process needs to step at a node that is only entered by steps that could as well come later. A step could
//! if it can be swapped with each step of another process that may follow it. Locks and flags say which may.

use std::collections::BTreeSet;

use cverify_model::{Edge, Expr, LocationId, NodeKind, Process, ProcessId, Stop, System, VarId};

use super::movers::Movers;
use crate::Flat;
use crate::inline::START;
use crate::known::value_in;
use crate::sharing::Sharing;

/// What is true whenever a process is at a node, whatever the others do.
#[derive(Clone, Default, PartialEq, Eq)]
struct Facts {
    held: BTreeSet<VarId>,
    values: BTreeSet<Test>,
}

/// A variable has this value, or has any other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Test {
    variable: VarId,
    value: u128,
    is_equal: bool,
}

impl Test {
    fn equal(variable: VarId, value: Expr) -> Option<Test> {
        Some(Test { variable, value: value.as_const()?, is_equal: true })
    }

    fn admits(self, value: u128) -> bool {
        (value == self.value) == self.is_equal
    }
}

impl Facts {
    /// Whether two processes cannot have them at once.
    fn exclude(&self, other: &Facts) -> bool {
        let refutes = |known: &Facts, tested: &Facts| {
            known.values.iter().filter(|it| it.is_equal).any(|&Test { variable, value, .. }| {
                let later = tested.values.range(Test { variable, value: 0, is_equal: false }..);
                later.take_while(|it| it.variable == variable).any(|it| !it.admits(value))
            })
        };
        !self.held.is_disjoint(&other.held) || refutes(self, other) || refutes(other, self)
    }
}

/// Says whether there was one.
pub fn make_atomic(flat: &mut Flat, movers: &mut Movers) -> Result<bool, Stop> {
    let (system, mut atomic) = (&flat.system, Vec::new());
    if !system.edges().any(|edge| acquired(edge).next().is_some()) {
        return Ok(false);
    }
    let mut facts: Vec<_> = ProcessId::range(system.processes.len()).map(|id| facts_of(system, id)).collect();
    forget_broken_locks(flat, &mut facts);
    for (id, process) in ProcessId::enumerate(&system.processes) {
        'nodes: for (node, entering) in LocationId::range(process.nodes.len()).zip(process.incoming()) {
            let is_inside = node != START && process.nodes[node].kind == NodeKind::Plain;
            let Some(own) = facts[id][node].as_ref().filter(|it| is_inside && !it.held.is_empty()) else { continue };
            for edge in entering.into_iter().map(|edge| &process.edges[edge]) {
                if process.nodes[edge.from].exclusive {
                    continue 'nodes;
                }
                for (other, rival) in ProcessId::enumerate(&system.processes).filter(|it| it.0 != id) {
                    for next in &rival.edges {
                        let may_follow = facts[other][next.from].as_ref().is_some_and(|it| !it.exclude(own));
                        if may_follow && !movers.can_swap(edge, next)? {
                            continue 'nodes;
                        }
                    }
                }
            }
            atomic.push((id, node));
        }
    }
    for &(id, node) in &atomic {
        flat.system.processes[id].nodes[node].exclusive = true;
    }
    Ok(!atomic.is_empty())
}

/// What the edge's guard demands of single variables.
fn demanded(edge: &Edge) -> impl Iterator<Item = Test> {
    let equal = |condition: Expr| value_in(condition).and_then(|(leaf, value)| Test::equal(leaf.as_var()?, value));
    let test = move |it: Expr| equal(it).or_else(|| Some(Test { is_equal: false, ..equal(!it)? }));
    edge.guard.conjuncts().into_iter().filter_map(test)
}

fn found_zero(edge: &Edge) -> impl Iterator<Item = VarId> {
    demanded(edge).filter(|it| it.is_equal && it.value == 0).map(|it| it.variable)
}

fn acquired(edge: &Edge) -> impl Iterator<Item = VarId> {
    found_zero(edge).filter(|&lock| edge.assigned(lock).and_then(Expr::as_const).is_some_and(|value| value != 0))
}

/// `None` at a node that is not reached.
fn facts_of(system: &System, id: ProcessId) -> Vec<Option<Facts>> {
    let mut written_by_others = vec![BTreeSet::new(); system.variables.len()];
    for (_, other) in ProcessId::enumerate(&system.processes).filter(|it| it.0 != id) {
        for &(variable, value) in other.edges.iter().flat_map(|edge| &edge.assignments) {
            written_by_others[variable].insert(value.as_const());
        }
    }
    let is_stable =
        |test: &Test| written_by_others[test.variable].iter().all(|it| it.is_some_and(|value| test.admits(value)));
    let after = |before: &Facts, edge: &Edge| {
        let is_kept = |variable: VarId| edge.assigned(variable).is_none();
        let kept = before.values.iter().copied().chain(demanded(edge)).filter(|it| is_kept(it.variable));
        let assigned = edge.assignments.iter().filter_map(|&(variable, value)| Test::equal(variable, value));
        Facts {
            held: before.held.iter().copied().filter(|&lock| is_kept(lock)).chain(acquired(edge)).collect(),
            values: kept.chain(assigned).filter(is_stable).collect(),
        }
    };
    let initial = VarId::enumerate(&system.variables).filter_map(|(id, it)| Test::equal(id, it.initial?));
    solve(&system.processes[id], Facts { values: initial.filter(is_stable).collect(), ..Facts::default() }, after)
}

fn solve(process: &Process, start: Facts, after: impl Fn(&Facts, &Edge) -> Facts) -> Vec<Option<Facts>> {
    let (mut facts, outgoing) = (vec![None; process.nodes.len()], process.outgoing());
    facts[START] = Some(start);
    let mut pending = BTreeSet::from([START]);
    while let Some(node) = pending.pop_first() {
        for edge in outgoing[node].iter().map(|&edge| &process.edges[edge]) {
            let mut new = after(facts[node].as_ref().expect("it has been reached"), edge);
            if let Some(old) = &facts[edge.to] {
                new = Facts { held: &new.held & &old.held, values: &new.values & &old.values };
            }
            if facts[edge.to].as_ref() != Some(&new) {
                facts[edge.to] = Some(new);
                pending.insert(edge.to);
            }
        }
    }
    facts
}

/// A variable is no lock if a process may write it while another holds it.
fn forget_broken_locks(flat: &Flat, facts: &mut [Vec<Option<Facts>>]) {
    let (sharing, mut broken) = (Sharing::of(flat), BTreeSet::new());
    for (id, process) in ProcessId::enumerate(&flat.system.processes) {
        for edge in process.edges.iter().filter(|edge| !sharing.is_alone(id, edge.from)) {
            let Some(before) = &facts[id][edge.from] else { continue };
            let is_free = |variable| found_zero(edge).any(|it| it == variable);
            broken.extend(edge.writes().filter(|&variable| !before.held.contains(&variable) && !is_free(variable)));
        }
    }
    facts.iter_mut().flatten().flatten().for_each(|it| it.held.retain(|lock| !broken.contains(lock)));
}
