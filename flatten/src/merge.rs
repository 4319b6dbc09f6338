//! Merges consecutive steps by eliminating the nodes between them, and joins branches that make no difference.
//!
//! A node can go when no other process needs to step while one is there (one side is local, or the node is inside an
//! atomic section: Lipton's reduction) and the query cannot see the state there (it is stutter-equivalent to the one
//! before or after; for CTL, also in its choices).

use cverify_analysis::FlowGraph;
use cverify_model::expr::Substitution;
use cverify_model::{Budget, Edge, Expr, Goal, Kind, LocationId, Node, NodeKind, Process, ProcessId, Query, Stop};

use crate::Flat;
use crate::inline::START;
use crate::sharing::Sharing;
use crate::slice::remove_unused_inputs;
use crate::tidy::remove_unreachable;
use crate::tuning::{MAX_ASSIGNMENTS, MAX_BRANCHES, MAX_BRANCHES_IN_ATOMIC_SECTION, MAX_SIZE, MAX_SIZE_TO_COPY};

pub fn merge_steps(flat: &mut Flat, budget: &Budget) -> Result<(), Stop> {
    let sharing = Sharing::of(flat);
    let mut observed = vec![false; flat.system.variables.len()];
    flat.observations().into_iter().flat_map(Expr::variables).for_each(|variable| observed[variable] = true);
    let (is_branching, is_leak) = (matches!(flat.query, Query::Ctl(_)), flat.query_is(Goal::Leak));
    let is_sequential = flat.system.processes.len() == 1;
    for (id, process) in ProcessId::range(flat.system.processes.len()).zip(&mut flat.system.processes) {
        let rules = Rules { id, sharing: &sharing, observed: &observed, is_branching, is_leak, is_sequential };
        let mut graph = Graph::of(process);
        let order = LocationId::range(process.nodes.len()).skip(1);
        // Chains first; then forks, from the inside out, so that a branch's arms are whole when they are compared.
        for (node, forks) in order.clone().map(|node| (node, false)).chain(order.rev().map(|node| (node, true))) {
            budget.spend(10)?;
            graph.join_branches(node, &process.nodes);
            graph.eliminate(node, &process.nodes, forks, &rules);
        }
        graph.join_branches(START, &process.nodes);
        process.edges = graph.edges.into_iter().flatten().collect();
    }
    flat.system.processes.iter_mut().for_each(remove_unreachable);
    Ok(())
}

/// Makes a process's wait for its start part of its first step. Returns whether that worked for every process.
pub fn absorb_starts(flat: &mut Flat) -> bool {
    let spawned = flat.system.processes.iter_mut().zip(&flat.started).filter(|(_, started)| started.is_some());
    spawned.fold(true, |all, (process, _)| absorb_start(process) && all)
}

fn absorb_start(process: &mut Process) -> bool {
    let Some(position) = process.edges.iter().position(|edge| edge.from == START) else { return true };
    let start = &process.edges[position];
    let first: Vec<&Edge> = process.edges.iter().filter(|edge| edge.from == start.to).collect();
    let entry = &process.nodes[start.to];
    let has_inputs = first.iter().any(|edge| edge.guard.has_inputs());
    if entry.kind != NodeKind::Plain || !entry.accesses.is_empty() || !is_total(&first) || has_inputs {
        return false;
    }
    let absorbed: Vec<Edge> = first.into_iter().map(|edge| compose(start.clone(), edge)).collect();
    process.edges.splice(position..=position, absorbed);
    true
}

struct Rules<'a> {
    id: ProcessId,
    sharing: &'a Sharing,
    observed: &'a [bool],
    is_branching: bool,
    is_leak: bool,
    is_sequential: bool,
}

impl Rules<'_> {
    fn is_visible(&self, edge: &Edge) -> bool {
        edge.writes().any(|variable| self.observed[variable])
    }

    fn is_quiet(&self, edge: &Edge) -> bool {
        !self.is_visible(edge) && self.sharing.is_local(self.id, edge)
    }

    /// `is_forced` says whether an edge is the only step of its process whenever it is enabled.
    fn allow(
        &self,
        node: LocationId,
        nodes: &[Node],
        ins: &[&Edge],
        outs: &[&Edge],
        is_forced: &dyn Fn(&Edge) -> bool,
    ) -> bool {
        let unshared = |at: LocationId| self.is_sequential || self.sharing.is_alone(self.id, at);
        let in_section = nodes[node].exclusive || unshared(node);
        let total = is_total(outs);
        let quiet_outs = outs.iter().all(|edge| self.is_quiet(edge) && (in_section || !nodes[edge.to].exclusive));
        let quiet_ins = ins.iter().all(|edge| self.is_quiet(edge) && (in_section || !nodes[edge.from].exclusive));
        if self.is_branching {
            let invisible_outs = quiet_outs || (in_section && !outs.iter().any(|edge| self.is_visible(edge)));
            let stays_in_step = |edge: &&Edge| nodes[edge.from].exclusive == nodes[node].exclusive && is_forced(edge);
            let inert =
                (invisible_outs && total && is_deterministic(outs)) || (quiet_ins && ins.iter().all(stays_in_step));
            if !inert {
                return false;
            }
        }
        let shows = |edges: &[&Edge]| edges.iter().any(|edge| self.is_visible(edge));
        let ends = |edge: &&Edge| matches!(nodes[edge.to].kind, NodeKind::ProgramEnd | NodeKind::Idle);
        // What the first step did would be lost with a run that the second drops.
        let must_go_on = shows(ins)
            || self.is_leak
            || (!in_section
                && ins.iter().any(|edge| self.sharing.affects_others(self.id, edge) || nodes[edge.from].exclusive))
            || ins.iter().any(|edge| nodes[edge.from].kind != NodeKind::Plain);
        (in_section || quiet_outs || quiet_ins)
            && !(shows(ins) && shows(outs))
            && (total || !must_go_on)
            && !(self.is_leak && outs.iter().any(ends))
    }
}

/// Edges by their ends, with holes where edges were removed.
struct Graph {
    edges: Vec<Option<Edge>>,
    incoming: Vec<Vec<usize>>,
    outgoing: Vec<Vec<usize>>,
    is_loop_head: Vec<bool>,
}

impl Graph {
    fn of(process: &mut Process) -> Graph {
        let empty = vec![Vec::new(); process.nodes.len()];
        let is_loop_head = process.loop_heads();
        let mut graph = Graph { edges: Vec::new(), incoming: empty.clone(), outgoing: empty, is_loop_head };
        process.edges.drain(..).for_each(|edge| graph.add(edge));
        graph
    }

    fn add(&mut self, edge: Edge) {
        if !edge.guard.is_false() {
            self.incoming[edge.to].push(self.edges.len());
            self.outgoing[edge.from].push(self.edges.len());
            self.edges.push(Some(edge));
        }
    }

    /// Leaves its id in `incoming`, where a node such as an error may have very many.
    fn remove(&mut self, id: usize) -> Edge {
        let edge = self.edges[id].take().expect("an edge is removed once");
        self.outgoing[edge.from].retain(|&other| other != id);
        edge
    }

    fn resolve(&self, ids: &[usize]) -> Vec<&Edge> {
        ids.iter().filter_map(|&id| self.edges[id].as_ref()).collect()
    }

    fn eliminate(&mut self, node: LocationId, nodes: &[Node], forks: bool, rules: &Rules) {
        let here = &nodes[node];
        if here.kind != NodeKind::Plain || here.cut.is_some() || !here.accesses.is_empty() {
            return;
        }
        self.incoming[node].retain(|&id| self.edges[id].is_some());
        let (ins, outs) = (self.resolve(&self.incoming[node]), self.resolve(&self.outgoing[node]));
        let is_odd = |edge: &&Edge| edge.to == node || (edge.optional && nodes[edge.to].kind != NodeKind::Error);
        let is_deterministic_at_source = |edge: &Edge| is_deterministic(&self.resolve(&self.outgoing[edge.from]));
        if outs.iter().any(is_odd)
            || !self.is_worthwhile(node, nodes, forks, &ins, &outs)
            || !rules.allow(node, nodes, &ins, &outs, &is_deterministic_at_source)
        {
            return;
        }
        // Tried without the origins, which can be long.
        let bare = |edge: &Edge| Edge {
            origin: Vec::new(),
            inputs: edge.inputs.clone(),
            assignments: edge.assignments.clone(),
            ..*edge
        };
        let fits = |first: &&Edge, second: &&Edge| {
            let both = compose(bare(first), &bare(second));
            let blocks_on_input = nodes[both.from].kind != NodeKind::Plain && !both.optional && both.guard.has_inputs();
            let limit = |measure: fn(&Edge) -> usize, most: usize| {
                measure(&both) <= most.max(measure(first)).max(measure(second))
            };
            !blocks_on_input
                && limit(|edge| size(edge) as usize, MAX_SIZE as usize)
                && limit(|edge| edge.assignments.len(), MAX_ASSIGNMENTS)
        };
        if !ins.iter().all(|first| outs.iter().all(|second| fits(first, second))) {
            return;
        }
        let outs: Vec<Edge> = self.outgoing[node].clone().into_iter().map(|id| self.remove(id)).collect();
        for id in std::mem::take(&mut self.incoming[node]) {
            let first = self.remove(id);
            for (first, second) in std::iter::repeat_n(first, outs.len()).zip(&outs) {
                let mut both = compose(first, second);
                if nodes[both.to].kind == NodeKind::Error {
                    both.assignments.clear();
                }
                self.add(both);
            }
        }
        for edge in outs.iter() {
            self.is_loop_head[edge.to] |= self.is_loop_head[node];
        }
    }

    fn is_worthwhile(&self, node: LocationId, nodes: &[Node], forks: bool, ins: &[&Edge], outs: &[&Edge]) -> bool {
        match (ins, outs) {
            ([], _) | (_, []) => false,
            ([_], [_]) => true,
            (_, [only]) if only.guard.is_true() && only.assignments.is_empty() => true,
            (_, [only]) => {
                forks
                    && !self.is_loop_head[node]
                    && (nodes[node].exclusive || size(only) <= MAX_SIZE_TO_COPY)
                    && ins.len() <= MAX_BRANCHES
            }
            ([only], _) => {
                let most = if nodes[node].exclusive { MAX_BRANCHES_IN_ATOMIC_SECTION } else { MAX_BRANCHES };
                forks && self.outgoing[only.from].len() + outs.len() - 1 <= most
            }
            _ => false,
        }
    }

    /// Joins two edges that have the same target and effect, and whose guards differ only in one opposite conjunct.
    fn join_branches(&mut self, node: LocationId, nodes: &[Node]) {
        while let Some((first, second, guard)) = self.find_opposites(node, nodes) {
            let (mut joined, other) = (self.remove(first), self.remove(second));
            let shared = joined
                .origin
                .iter()
                .zip(&other.origin)
                .take_while(|(a, b)| (a.procedure, a.transition) == (b.procedure, b.transition))
                .count();
            let tail = joined.origin[shared..].iter().rev().zip(other.origin[shared..].iter().rev());
            let tail = tail
                .take_while(|(a, b)| (a.procedure, a.transition, &a.inputs) == (b.procedure, b.transition, &b.inputs))
                .count();
            let fork = joined.origin.len() - tail;
            joined.origin.splice(fork..fork, other.origin[shared..other.origin.len() - tail].iter().cloned());
            // Paths show the test, and neither arm.
            let arms = joined.origin.len() - tail;
            joined.origin[..arms].iter_mut().skip(shared + 1).for_each(|origin| origin.span.line = 0);
            joined.guard = guard;
            remove_unused_inputs(&mut joined);
            self.add(joined);
        }
    }

    fn find_opposites(&self, node: LocationId, nodes: &[Node]) -> Option<(usize, usize, Expr)> {
        let ids = self.outgoing[node].get(..).filter(|ids| ids.len() <= 2 * MAX_BRANCHES_IN_ATOMIC_SECTION)?;
        let mut pairs =
            ids.iter().enumerate().flat_map(|(at, &first)| ids[at + 1..].iter().map(move |&second| (first, second)));
        pairs.find_map(|(first, second)| {
            let (a, b) = (self.edges[first].as_ref()?, self.edges[second].as_ref()?);
            let is_alike =
                (a.to, a.optional, &a.assignments, &a.inputs) == (b.to, b.optional, &b.assignments, &b.inputs);
            if !is_alike || nodes[a.to].kind == NodeKind::Error || a.started_processes().next().is_some() {
                return None;
            }
            Some((first, second, either(a.guard, b.guard)?))
        })
    }
}

/// `a || b`, where they are `common && c` and `common && !c`.
fn either(a: Expr, b: Expr) -> Option<Expr> {
    let (ours, theirs) = (a.conjuncts(), b.conjuncts());
    let (common, only_ours): (Vec<Expr>, Vec<Expr>) = ours.iter().partition(|conjunct| theirs.contains(conjunct));
    let only_theirs: Vec<Expr> = theirs.into_iter().filter(|conjunct| !ours.contains(conjunct)).collect();
    let negates = |one: &[Expr], other: &[Expr]| matches!(one, [single] if (!*single).conjuncts() == other);
    (negates(&only_ours, &only_theirs) || negates(&only_theirs, &only_ours)).then(|| Expr::all(common))
}

fn size(edge: &Edge) -> u32 {
    edge.expressions().fold(0, |sum: u32, expr| sum.saturating_add(expr.size()))
}

/// `first`, then `second`, as one edge.
fn compose(mut first: Edge, second: &Edge) -> Edge {
    let offset = first.inputs.len() as u32;
    let earlier = first.assignments.clone();
    let mut before = Substitution::new(|leaf: Expr| match leaf.kind() {
        Kind::Var(variable) => earlier.iter().find(|(assigned, _)| *assigned == variable).map(|&(_, value)| value),
        Kind::Input(number) => Some(Expr::input(offset + number, leaf.sort())),
        _ => None,
    });
    first.to = second.to;
    first.optional |= second.optional;
    first.guard = first.guard.and(before.apply(second.guard));
    first.inputs.extend(&second.inputs);
    first.assignments.retain(|&(variable, _)| second.assigned(variable).is_none());
    first.assignments.extend(second.assignments.iter().map(|&(variable, value)| (variable, before.apply(value))));
    for mut origin in second.origin.iter().cloned() {
        origin.inputs.iter_mut().for_each(|input| *input = before.apply(*input));
        first.origin.push(origin);
    }
    first
}

/// Whether some required edge is enabled in every state, as far as the guards' propositional shape shows.
pub fn is_total(edges: &[&Edge]) -> bool {
    let mut splits_left = 64;
    is_tautology(Expr::any(edges.iter().filter(|edge| !edge.optional).map(|edge| edge.guard)), &mut splits_left)
}

/// Whether at most one edge is enabled in any state, and in one way.
fn is_deterministic(edges: &[&Edge]) -> bool {
    let excludes = |a: &Edge, b: &Edge| is_tautology(!a.guard.and(b.guard), &mut 64);
    edges.len() <= MAX_BRANCHES_IN_ATOMIC_SECTION
        && edges
            .iter()
            .enumerate()
            .all(|(at, edge)| edge.inputs.is_empty() && edges[..at].iter().all(|other| excludes(edge, other)))
}

fn is_tautology(condition: Expr, splits_left: &mut u32) -> bool {
    let Some(&atom) = condition.atoms().first() else { return condition.is_true() };
    *splits_left = splits_left.saturating_sub(1);
    *splits_left > 0
        && [true, false].into_iter().all(|value| is_tautology(with_atom(condition, atom, value), splits_left))
}

fn with_atom(condition: Expr, atom: Expr, value: bool) -> Expr {
    match condition {
        _ if condition == atom => Expr::bool(value),
        _ if condition.sort() != cverify_model::Sort::Bool || condition.size() > 4 * MAX_SIZE => condition,
        _ => condition.map_operands(|operand| with_atom(operand, atom, value)),
    }
}
