//! Arrays by one arbitrary index (Mann, Irfan, Griggio, Padon and Barrett, "Counterexample-guided prophecy").
//!
//! A new variable starts arbitrary and never changes. An error that reads an array counts only if the index, or
//! the counter in it, equals that variable. Every run that fails still does for some value of it, and an invariant now needs to
//! speak of one cell and not of all.

use cverify_abstraction::Blocks;
use cverify_model::{Edge, Expr, Goal, Kind, NodeKind, Scope, Sort, System, VarId, Variable};
use cverify_smt::parts;
use indexmap::IndexMap;

/// The system with the new variable, and that variable. `None` if no error of its one process reads such a cell.
pub fn with_arbitrary_index(blocks: &Blocks) -> Option<(System, Expr)> {
    let ([merged], Goal::Error) = (&blocks.system.processes[..], blocks.goal) else { return None };
    let failing = merged.edges.iter().filter(|edge| merged.nodes[edge.to].kind == NodeKind::Error);
    let steps = |counter: VarId| {
        merged.edges.iter().any(|edge| edge.assigned(counter).is_some_and(|it| it.variables().contains(&counter)))
    };
    let counter = |edge: &Edge| Some((edge.from, index_variables(edge.guard).find(|&it| steps(it))?));
    let counters: IndexMap<_, VarId> = failing.filter_map(counter).collect();
    if counters.is_empty() {
        return at_any_index(blocks.original());
    }

    let mut system = blocks.original().clone();
    let index = Variable { name: "any_index".into(), initial: None, ..system.variables[*counters.first()?.1].clone() };
    let index = VarId::push(&mut system.variables, index);
    let counts = VarId::push(&mut system.variables, Variable::new("errors_count", Sort::Bool, Scope::Global));
    let (index, counted) = (system.var(index), system.var(counts));
    let mut on_leaving = vec![None; merged.nodes.len()];
    for edge in &merged.edges {
        let counter = counters.get(&edge.from).map(|&it| system.var(it)).filter(|it| it.sort() == index.sort());
        on_leaving[edge.from] = Some(counter.map_or(Expr::bool(true), |counter| counter.equals(index)));
    }
    for edge in &mut system.processes[0].edges {
        if merged.nodes[edge.to].kind == NodeKind::Error {
            edge.guard = edge.guard.and(on_leaving[edge.from].unwrap_or(counted));
        }
        edge.assignments.extend(on_leaving[edge.from].map(|condition| (counts, condition)));
    }
    Some((system, index))
}

/// For errors that read a cell which no loop has come to, as one that an input picks.
fn at_any_index(original: &System) -> Option<(System, Expr)> {
    let process = original.processes.first()?;
    let read_at = |edge: &Edge| {
        let of_read = |part: Expr| if let Kind::Select(_, index) = part.kind() { Some(unresized(index)) } else { None };
        let mut indices = parts(edge.guard).into_iter().filter_map(of_read);
        indices
            .find(|it| !it.is_closed() && it.width() <= 64)
            .filter(|_| process.nodes[edge.to].kind == NodeKind::Error)
    };
    let (mut system, sort) = (original.clone(), process.edges.iter().find_map(read_at)?.sort());
    let index = Variable { initial: None, ..Variable::new("any_index", sort, Scope::Global) };
    let index = VarId::push(&mut system.variables, index);
    let index = system.var(index);
    for edge in &mut system.processes[0].edges {
        if let Some(own) = read_at(edge).filter(|it| it.sort() == sort) {
            edge.guard = edge.guard.and(own.equals(index));
        }
    }
    Some((system, index))
}

fn unresized(index: Expr) -> Expr {
    match index.kind() {
        Kind::ZeroExtend(of) | Kind::SignExtend(of) | Kind::Extract(of, 0) => unresized(of),
        _ => index,
    }
}

/// The scalar variables in the indices at which the expression reads arrays.
fn index_variables(expr: Expr) -> impl Iterator<Item = VarId> {
    let in_index = |part: Expr| if let Kind::Select(_, index) = part.kind() { index.leaves() } else { Vec::new() };
    let leaves = parts(expr).into_iter().flat_map(in_index);
    leaves.filter(|leaf| matches!(leaf.sort(), Sort::Bits(..=64))).filter_map(Expr::as_var)
}
