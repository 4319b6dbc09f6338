//! Stubborn sets of processes (Valmari, "Stubborn sets for reduced state space generation", 1989).
//!
//! A set of processes is enough when nothing that the others can do, while the set stands still, conflicts with the
//! set's next steps. What the others can do is found from their control graphs. It ends at *gates*: nodes whose
//! guards are false now, over shared data that none of the others gets to change. A held lock is such a gate, so the
//! steps that it protects need not interleave.

use cverify_flatten::is_total;
use cverify_model::{Edge, Expr, NodeKind, ProcessId, Query};

use super::footprint::{Footprint, Footprints, Resources, Stride, spread_back};
use crate::explicit::machine::{Code, Machine, Successors};

const MAX_GATES: usize = u64::BITS as usize;

/// What a process can do from a node on, up to the next gates.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Region {
    footprint: Footprint,
    /// One bit for each gate of the process.
    gates: u64,
}

struct Gate {
    node: usize,
    /// True whenever an edge is enabled, whatever the process's own variables hold.
    condition: Code,
    reads: Resources,
}

struct Summary {
    stride: Stride,
    region: Region,
    /// What its guards and accesses use: all that matters of a process that is blocked here.
    waiting: Footprint,
}

/// What is known of a process in the state at hand.
#[derive(Clone, Copy, Default)]
struct Status {
    node: usize,
    is_enabled: bool,
    /// The gates whose conditions have been evaluated, and those of them that are false.
    evaluated: u64,
    closed: u64,
    is_member: bool,
    /// No set came of it as a seed, so a set that gets to it is given up.
    has_failed: bool,
    /// For a process outside the set: whether it can move, the gates that it can reach, and those that it can pass.
    moves: bool,
    reached: u64,
    passed: u64,
}

#[derive(PartialEq, Eq)]
enum Rivals {
    None,
    Added,
    Hopeless,
}

pub struct StubbornSets {
    summaries: Vec<Vec<Summary>>,
    gates: Vec<Vec<Gate>>,
    /// A run may end by repeating a state that has optional steps, so LTL cannot put one of them first.
    avoids_optional: bool,
    status: Vec<Status>,
    best: Vec<ProcessId>,
}

impl StubbornSets {
    pub fn new(machine: &mut Machine, query: &Query) -> StubbornSets {
        let footprints = Footprints::new(machine);
        let is_temporal = !matches!(query, Query::Safety(_));
        // Weak fairness looks at who is blocked, so what decides that is visible.
        let blocking = machine.system.processes.iter().flat_map(|process| {
            process.edges.iter().filter(|edge| process.nodes[edge.from].kind != NodeKind::Plain).map(|edge| edge.guard)
        });
        let blocking = footprints.reads(blocking.filter(|_| is_temporal && machine.system.fairness.weak));
        let (mut summaries, mut gates) = (Vec::new(), Vec::new());
        for (id, strides) in machine.processes().zip(footprints.strides(machine)) {
            let process = &machine.system.processes[id];
            let own = find_gates(machine, id, &footprints);
            let mut gate_at = vec![0; process.nodes.len()];
            own.iter().enumerate().for_each(|(number, gate)| gate_at[gate.node] = 1 << number);
            let mut regions: Vec<Region> =
                footprints.nodes[id].iter().map(|&footprint| Region { footprint, gates: 0 }).collect();
            spread_back(process, &mut regions, |region, to, next| {
                region.gates |= gate_at[to];
                if gate_at[to] == 0 {
                    region.footprint |= next.footprint;
                    region.gates |= next.gates;
                }
            });
            let summary = |(node, (mut stride, region)): (usize, (Stride, Region))| {
                stride.is_visible |= stride.footprint.writes.meets(blocking);
                let guards = machine.places[id][node].rules.iter().map(|rule| process.edges[rule.edge].guard);
                let waiting = match process.nodes[node].accesses.is_empty() {
                    true => Footprint { reads: footprints.reads(guards), ..Footprint::default() },
                    false => footprints.nodes[id][node],
                };
                Summary { stride, region, waiting }
            };
            summaries.push(strides.into_iter().zip(regions).enumerate().map(summary).collect());
            gates.push(own);
        }
        StubbornSets { summaries, gates, avoids_optional: is_temporal, status: Vec::new(), best: Vec::new() }
    }

    pub fn add_successors(&mut self, machine: &mut Machine, state: &[u64], out: &mut Successors) {
        if machine.exclusive(state).is_some() {
            return;
        }
        self.status.clear();
        for process in machine.processes() {
            let is_enabled = machine.may_take(state, process, |_| true);
            self.status.push(Status { node: machine.node(state, process), is_enabled, ..Status::default() });
        }
        if machine.evaluator.unset.is_some() {
            return;
        }
        self.best.clear();
        let mut limit = self.status.iter().filter(|status| status.is_enabled).count();
        for seed in machine.processes() {
            if limit <= 1 || !self.status[seed].is_enabled {
                continue;
            }
            if machine.may_take(state, seed, |rule| !rule.optional) && self.close(machine, state, seed, limit) {
                let is_taken = |&process: &ProcessId| self.status[process].is_member && self.status[process].is_enabled;
                self.best.clear();
                self.best.extend(machine.processes().filter(is_taken));
                limit = self.best.len();
            } else {
                self.status[seed].has_failed = true;
            }
        }
        self.best.iter().for_each(|&process| machine.add_successors(state, process, out));
    }

    /// Grows a set from the seed. Fails if it gets `limit` enabled members, or one whose step must not come first.
    fn close(&mut self, machine: &mut Machine, state: &[u64], seed: ProcessId, limit: usize) -> bool {
        self.status.iter_mut().for_each(|status| status.is_member = false);
        self.status[seed].is_member = true;
        loop {
            let (mut own, mut enabled) = (Footprint::default(), 0);
            for (process, status) in ProcessId::enumerate(&self.status).filter(|(_, status)| status.is_member) {
                let Summary { stride, waiting, .. } = &self.summaries[process][status.node];
                own |= if status.is_enabled { stride.footprint } else { *waiting };
                enabled += usize::from(status.is_enabled);
                let is_optional = self.avoids_optional && machine.may_take(state, process, |rule| rule.optional);
                if status.is_enabled && (stride.is_visible || stride.may_stop_others || is_optional) {
                    return false;
                }
            }
            if enabled >= limit {
                return false;
            }
            match self.add_rivals(machine, state, &own) {
                Rivals::Added => {}
                rivals => return rivals == Rivals::None,
            }
        }
    }

    /// Lets the other processes run, and makes members of the first that conflict with `own`.
    fn add_rivals(&mut self, machine: &mut Machine, state: &[u64], own: &Footprint) -> Rivals {
        self.status.iter_mut().for_each(|status| (status.moves, status.reached, status.passed) = (false, 0, 0));
        let mut changed = Resources::default();
        loop {
            let (mut has_grown, mut has_rival) = (false, false);
            machine.work += self.status.len() as u64;
            for process in machine.processes() {
                let (status, summaries) = (&mut self.status[process], &self.summaries[process]);
                if status.is_member {
                    continue;
                }
                let here = &summaries[status.node];
                let starts = !status.moves && (status.is_enabled || here.waiting.reads.meets(changed));
                if !starts && status.reached == status.passed {
                    continue;
                }
                let mut gained = if starts { here.region } else { Region::default() };
                status.moves |= starts;
                has_grown |= starts;
                let mut waiting = status.reached & !status.passed;
                while waiting != 0 {
                    let (gate, bit) =
                        (&self.gates[process][waiting.trailing_zeros() as usize], waiting & !(waiting - 1));
                    waiting ^= bit;
                    if gate.reads.meets(changed) || !status.is_closed(gate, bit, machine, state) {
                        gained.footprint |= summaries[gate.node].region.footprint;
                        gained.gates |= summaries[gate.node].region.gates;
                        status.passed |= bit;
                        has_grown = true;
                    }
                }
                status.reached |= gained.gates;
                status.is_member = own.conflicts_with(&gained.footprint);
                if status.is_member && status.has_failed {
                    return Rivals::Hopeless;
                }
                has_rival |= status.is_member;
                if !status.is_member {
                    changed = changed | gained.footprint.writes;
                }
            }
            if has_rival || !has_grown {
                return if has_rival { Rivals::Added } else { Rivals::None };
            }
        }
    }
}

impl Status {
    fn is_closed(&mut self, gate: &Gate, bit: u64, machine: &mut Machine, state: &[u64]) -> bool {
        if self.evaluated & bit == 0 {
            self.evaluated |= bit;
            machine.work += 3;
            self.closed |= if machine.evaluator.is_surely_false(gate.condition, state) { bit } else { 0 };
        }
        self.closed & bit != 0
    }
}

fn find_gates(machine: &mut Machine, id: ProcessId, footprints: &Footprints) -> Vec<Gate> {
    let process = &machine.system.processes[id];
    let is_shared =
        |part: &Expr| !part.has_inputs() && part.variables().iter().all(|&it| machine.visibility.is_shared(it));
    let weakened = |edge: &Edge| Expr::all(edge.guard.conjuncts().into_iter().filter(is_shared));
    let mut gates = Vec::new();
    for (node, edges) in process.outgoing().iter().enumerate().filter(|(_, edges)| !edges.is_empty()) {
        let condition = Expr::any(edges.iter().map(|&edge| weakened(&process.edges[edge])));
        let is_open = is_total(&[&Edge { guard: condition, ..Edge::new(Default::default(), Default::default()) }]);
        if !is_open && process.nodes[node].accesses.is_empty() && gates.len() < MAX_GATES {
            let reads = footprints.reads([condition]);
            gates.push(Gate { node, condition: machine.evaluator.compile(condition), reads });
        }
    }
    gates
}
