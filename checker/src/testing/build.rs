//! Systems that a test spells out, edge by edge.

use cverify_model::{Edge, Expr, LocationId, Node, NodeKind, Process, Scope, Sort, System, VarId, Variable};

/// An edge as its source, its guard, its assignments of values to variables, and its target.
pub type Arrow = (u32, Expr, Vec<(Expr, Expr)>, u32);

pub fn word(number: u32, width: u32) -> Expr {
    Expr::var(VarId(number), Sort::Bits(width))
}

pub fn declare(system: &mut System, sort: Sort, initial: Option<u128>) -> Expr {
    let variable = Variable::new(format!("v{}", system.variables.len()), sort, Scope::Global);
    let initial = initial.map(|value| Expr::constant(value, sort));
    Expr::var(VarId::push(&mut system.variables, Variable { initial, ..variable }), sort)
}

/// It has an input if it uses one.
pub fn edge((from, guard, assignments, to): Arrow) -> Edge {
    let assignments = assignments.into_iter().map(|(target, value)| (target.as_var().unwrap(), value)).collect();
    let edge = Edge { guard, assignments, ..Edge::new(LocationId(from), LocationId(to)) };
    let input = edge.expressions().flat_map(Expr::leaves).find(|leaf| leaf.has_inputs());
    Edge { inputs: input.map(Expr::sort).into_iter().collect(), ..edge }
}

/// Nodes without edges are idle.
pub fn process(arrows: Vec<Arrow>) -> Process {
    let count = arrows.iter().map(|arrow| arrow.0.max(arrow.3) + 1).max().unwrap();
    let kind = |node| if arrows.iter().any(|arrow| arrow.0 == node) { NodeKind::Plain } else { NodeKind::Idle };
    let nodes = (0..count).map(|node| Node { kind: kind(node), ..Node::default() }).collect();
    Process { nodes, edges: arrows.into_iter().map(edge).collect(), ..Process::default() }
}

/// One process over words of these widths and initial values.
pub fn program(words: &[(u32, Option<u128>)], arrows: Vec<Arrow>) -> System {
    let mut system = System { processes: vec![process(arrows)], ..System::default() };
    for &(width, initial) in words {
        declare(&mut system, Sort::Bits(width), initial);
    }
    system
}
