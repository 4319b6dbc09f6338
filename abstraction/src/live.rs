//! Which variables matter where, so that abstract states can forget the rest.

use cverify_model::{Edge, Expr, Goal, LocationId, Node, NodeKind, Process, System, VarId};
use rustc_hash::FxHashSet;

/// For each variable, whether some process writes it and another one, or the goal, uses it.
pub fn shared_variables(system: &System, goal: Goal) -> Vec<bool> {
    let mut users = vec![0u32; system.variables.len()];
    let mut written = vec![false; users.len()];
    for process in &system.processes {
        let mut used: FxHashSet<VarId> = process.edges.iter().flat_map(Edge::reads).collect();
        used.extend(process.nodes.iter().flat_map(accessing).flat_map(Expr::variables));
        for variable in process.edges.iter().flat_map(Edge::writes) {
            written[variable] = true;
            used.insert(variable);
        }
        used.into_iter().for_each(|variable| users[variable] += 1);
    }
    if let Goal::State(bad) = goal {
        bad.variables().into_iter().for_each(|variable| users[variable] += 1);
    }
    users.into_iter().zip(written).map(|(users, written)| written && users > 1).collect()
}

fn accessing(node: &Node) -> impl Iterator<Item = Expr> + '_ {
    node.accesses.iter().flat_map(|access| access.index.into_iter().chain([access.condition]))
}

/// For each cut point of one process, the variables whose values there can reach a guard, a shared variable or the
/// goal before the process overwrites them.
pub struct Live {
    variables: Vec<FxHashSet<VarId>>,
    pending: Vec<(LocationId, VarId)>,
}

impl Live {
    pub fn of(original: &Process, blocks: &[Edge], goal: Goal, shared: &[bool]) -> Live {
        let mut live = Live { variables: vec![FxHashSet::default(); original.nodes.len()], pending: Vec::new() };
        let mut visited = vec![FxHashSet::default(); original.nodes.len()];
        let mut incoming = vec![Vec::new(); original.nodes.len()];
        for edge in blocks {
            incoming[edge.to].push(edge);
            let published = edge.assignments.iter().filter(|&&(variable, _)| shared[variable]);
            for expr in published.map(|&(_, value)| value).chain([edge.guard]) {
                live.read(edge.from, expr, &mut visited[edge.from]);
            }
        }
        for (node, expr) in observations(original, goal) {
            if node == LocationId(0) || !incoming[node].is_empty() {
                live.read(node, expr, &mut visited[node]);
            }
        }
        while let Some((node, variable)) = live.pending.pop() {
            for edge in &incoming[node] {
                match edge.assignments.binary_search_by_key(&variable, |&(assigned, _)| assigned) {
                    Ok(at) => live.read(edge.from, edge.assignments[at].1, &mut visited[edge.from]),
                    Err(_) => live.add(edge.from, variable),
                }
            }
        }
        live
    }

    pub fn at(&self, node: LocationId) -> &FxHashSet<VarId> {
        &self.variables[node]
    }

    fn add(&mut self, node: LocationId, variable: VarId) {
        if self.variables[node].insert(variable) {
            self.pending.push((node, variable));
        }
    }

    fn read(&mut self, node: LocationId, expr: Expr, visited: &mut FxHashSet<Expr>) {
        let mut parts = vec![expr];
        while let Some(part) = parts.pop() {
            if let Some(variable) = part.as_var() {
                self.add(node, variable);
            } else if part.has_variables() && visited.insert(part) {
                parts.extend(part.kind().operands());
            }
        }
    }
}

/// What the goal looks at while the process is at each node.
fn observations(process: &Process, goal: Goal) -> Vec<(LocationId, Expr)> {
    let nodes = LocationId::enumerate(&process.nodes);
    match goal {
        Goal::State(bad) => nodes.map(|(id, _)| (id, bad)).collect(),
        Goal::Race => nodes.flat_map(|(id, node)| accessing(node).map(move |expr| (id, expr))).collect(),
        Goal::Deadlock => {
            let blocking = process.edges.iter().filter(|edge| process.nodes[edge.from].kind != NodeKind::Plain);
            blocking.map(|edge| (edge.from, edge.guard)).collect()
        }
        Goal::Error | Goal::Leak => Vec::new(),
    }
}
