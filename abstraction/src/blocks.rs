//! Large blocks for one safety goal: all paths between two cut points become one edge
//! (Beyer, Cimatti, Griggio, Keremoglu and Sebastiani, "Software model checking via large-block encoding").
//!
//! Invariant: the blocks can violate the goal exactly when the system can. With threads, a block is any number of
//! steps that no other process can notice, and then one step or atomic section that others can. The unnoticed steps
//! commute with everything, so they can always be put off until just before that step.

use cverify_analysis::{FlowGraph, Liveness, Usage, VarSet};
use cverify_model::expr::Substitution;
use cverify_model::system::Control;
use cverify_model::{
    Budget, Edge, EdgeId, Expr, Goal, Kind, LocationId, NodeKind, Process, ProcessId, Step, Stop, System, Value, VarId,
};
use cverify_smt::{Executor, Flow, Solution, State, Symbols};
use indexmap::IndexSet;

pub struct Blocks<'a> {
    /// The original's variables, processes and nodes, with an edge for each block. Its nodes do not say who is
    /// blocked: ask [`Blocks::violation`].
    pub system: System,
    pub goal: Goal,
    executor: Executor<'a>,
    /// For each edge of `system`, its paths and the symbols that became its inputs.
    paths: Vec<Vec<(Flow, IndexSet<Expr>)>>,
    /// For each process and cut point, the variables that can reach a guard, a shared variable or the goal.
    live: Vec<Vec<VarSet>>,
}

impl<'a> Blocks<'a> {
    /// The same steps, except that none goes on where an edge to an error is open. That hides no violation, and lets
    /// what follows an assertion rely on it.
    pub fn stop_at_errors(system: &System) -> System {
        let mut system = system.clone();
        for Process { nodes, edges, .. } in &mut system.processes {
            let mut faults = vec![Expr::bool(false); nodes.len()];
            for edge in edges.iter().filter(|edge| nodes[edge.to].kind == NodeKind::Error && !edge.guard.has_inputs()) {
                faults[edge.from] = faults[edge.from].or(edge.guard);
            }
            let goes_on = |edge: &&mut Edge| nodes[edge.to].kind != NodeKind::Error;
            for edge in edges.iter_mut().filter(goes_on).filter(|edge| nodes[edge.from].kind == NodeKind::Plain) {
                edge.guard = (!faults[edge.from]).and(edge.guard);
            }
        }
        system
    }

    /// The goal must not be [`Goal::Leak`].
    pub fn new(original: &'a System, goal: Goal, budget: &Budget) -> Result<Blocks<'a>, Stop> {
        let shared = shared_variables(original, goal);
        let mut blocks = Blocks {
            system: System { processes: Vec::new(), ..original.clone() },
            goal,
            executor: Executor::new(original, Symbols::default()),
            paths: Vec::new(),
            live: Vec::new(),
        };
        for ((id, process), is_cut_point) in ProcessId::enumerate(&original.processes).zip(cut_points(original, goal)) {
            let (edges, flows) = blocks.merge_paths(id, &is_cut_point, budget)?;
            let (name, locals, nodes) = (process.name.clone(), process.locals.clone(), process.nodes.clone());
            let mut merged = Process { name, locals, nodes, edges };
            let mut liveness = Liveness::of_process(&merged, |variable| shared[variable]);
            for node in merged.edges.iter().map(|edge| edge.to).chain([LocationId(0)]).collect::<IndexSet<_>>() {
                liveness.read(node, observed_at(process, node, goal));
            }
            let live = liveness.solve(LocationId(0), budget)?;
            for edge in &mut merged.edges {
                edge.assignments.retain(|&(variable, _)| shared[variable] || live[edge.to].contains(variable));
            }
            blocks.paths.push(flows.into_iter().zip(merged.edges.iter_mut().map(symbols_to_inputs)).collect());
            blocks.live.push(live);
            let blocking = merged.nodes.iter_mut().filter(|it| matches!(it.kind, NodeKind::Waiting | NodeKind::Idle));
            blocking.for_each(|node| node.kind = NodeKind::Plain);
            blocks.system.processes.push(merged);
        }
        Ok(blocks)
    }

    pub fn original(&self) -> &'a System {
        self.executor.system
    }

    fn merge_paths(
        &mut self,
        id: ProcessId,
        is_cut_point: &[bool],
        budget: &Budget,
    ) -> Result<(Vec<Edge>, Vec<Flow>), Stop> {
        let original = self.original();
        let process = &original.processes[id];
        let arbitrary = State::arbitrary(original);
        let starts_once = original.processes.len() == 1 && process.edges.iter().all(|edge| edge.to != LocationId(0));
        let (mut edges, mut flows) = (Vec::new(), Vec::new());
        let mut reached = IndexSet::from([LocationId(0)]);
        let mut next = 0;
        while let Some(&from) = reached.get_index(next) {
            budget.spend(50)?;
            let start = if next == 0 && starts_once { State::initial(original) } else { arbitrary.clone() };
            next += 1;
            let mut exits = Vec::new();
            let mut failing: Option<(LocationId, Flow)> = None;
            for (to, mut flow) in self.executor.block(id, from, Flow::new(start), &|node| is_cut_point[node]) {
                match process.nodes[to].kind {
                    NodeKind::ProgramEnd if self.goal == Goal::Error => {}
                    NodeKind::Error => {
                        flow.state = arbitrary.clone();
                        failing = Some(match failing {
                            Some((first, earlier)) => (first, self.executor.join(earlier, flow)),
                            None => (to, flow),
                        });
                    }
                    _ => exits.push((to, flow)),
                }
            }
            for (to, flow) in failing.into_iter().chain(exits) {
                let mut edge = Edge { guard: self.executor.condition(&flow), ..Edge::new(from, to) };
                arbitrary.clone().merge(&flow.state, |variable, old, new| {
                    edge.assignments.push((variable, new));
                    old
                });
                reached.insert(to);
                edges.push(edge);
                flows.push(flow);
            }
        }
        Ok((edges, flows))
    }

    /// When a state with this control violates the goal.
    pub fn violation(&self, control: &[LocationId]) -> Expr {
        Control::exact(self.original(), control).violates(self.goal).unwrap_or(Expr::bool(true))
    }

    /// Whether the variable's value can still matter.
    pub fn is_live(&self, control: &[LocationId], variable: VarId) -> bool {
        self.live.iter().zip(control).any(|(live, &node)| live[node].contains(variable))
    }

    /// In ascending order.
    pub fn live_variables(&self, control: &[LocationId]) -> Vec<VarId> {
        let all: VarSet = self.live.iter().zip(control).flat_map(|(live, &node)| live[node].iter()).collect();
        all.iter().collect()
    }

    /// The original steps that a block takes, given values of its variables and inputs that satisfy its guard.
    pub fn steps(&self, process: ProcessId, edge: EdgeId, value: impl Fn(Expr) -> Value + 'static) -> Vec<Step> {
        let (flow, symbols) = &self.paths[process][edge];
        let symbols = symbols.clone();
        let solution = Solution::of_leaves(move |leaf| match (leaf.kind(), symbols.get_index_of(&leaf)) {
            (_, Some(number)) => value(Expr::input(number as u32, leaf.sort())),
            (Kind::Symbol(_), None) => Value::zero(leaf.sort()),
            _ => value(leaf),
        });
        self.executor.steps(flow, &solution)
    }
}

/// For each variable, whether some process writes it and another one, or the goal, uses it.
fn shared_variables(system: &System, goal: Goal) -> Vec<bool> {
    let (usage, asked) = (Usage::of(system), if let Goal::State(bad) = goal { bad.variables() } else { Vec::new() });
    let is_shared = |it: VarId| !usage.writers[it].is_empty() && (usage.is_shared(it) || asked.contains(&it));
    VarId::range(system.variables.len()).map(is_shared).collect()
}

/// What the goal looks at while the process is at the node, besides its accesses.
fn observed_at(process: &Process, node: LocationId, goal: Goal) -> Vec<Expr> {
    match goal {
        Goal::State(bad) => vec![bad],
        Goal::Deadlock if process.nodes[node].kind != NodeKind::Plain => {
            process.edges.iter().filter(|edge| edge.from == node).map(|edge| edge.guard).collect()
        }
        _ => Vec::new(),
    }
}

/// The variables on which the goal depends while the process that writes them may be in the middle of a block.
fn observed_variables(system: &System, goal: Goal, shared: &[bool]) -> Vec<bool> {
    let mut observed = vec![false; shared.len()];
    if let Goal::State(bad) = goal {
        bad.variables().into_iter().for_each(|variable| observed[variable] = true);
    }
    let expressions = system.processes.iter().flat_map(Process::access_expressions);
    expressions.flat_map(Expr::variables).for_each(|variable| observed[variable] |= shared[variable]);
    observed
}

/// For each process and node, whether a block ends there: at loop heads, and wherever the goal or another process
/// can tell that something has happened.
pub fn cut_points(system: &System, goal: Goal) -> Vec<Vec<bool>> {
    let shared = shared_variables(system, goal);
    let observed = observed_variables(system, goal, &shared);
    system.processes.iter().map(|process| cut_points_of(system, process, goal, &shared, &observed)).collect()
}

fn cut_points_of(system: &System, process: &Process, goal: Goal, shared: &[bool], observed: &[bool]) -> Vec<bool> {
    let mut is_cut_point = process.loop_heads();
    is_cut_point[0] = true;
    for (cut, node) in is_cut_point.iter_mut().zip(&process.nodes) {
        *cut |= goal == Goal::Deadlock && node.kind != NodeKind::Plain;
        *cut |= goal == Goal::Race && !node.accesses.is_empty();
    }
    for edge in &process.edges {
        let is_noticed =
            || process.nodes[edge.from].exclusive || edge.writes().chain(edge.reads()).any(|variable| shared[variable]);
        is_cut_point[edge.to] |= edge.writes().any(|variable| observed[variable]);
        is_cut_point[edge.to] |= system.processes.len() > 1 && !process.nodes[edge.to].exclusive && is_noticed();
    }
    is_cut_point
}

/// Renames the edge's symbols to inputs, and gives them in that order.
fn symbols_to_inputs(edge: &mut Edge) -> IndexSet<Expr> {
    let mut symbols = IndexSet::new();
    let mut rename = Substitution::new(|leaf: Expr| {
        leaf.has_symbols().then(|| Expr::input(symbols.insert_full(leaf).0 as u32, leaf.sort()))
    });
    edge.map_expressions(&mut |expr| rename.apply(expr));
    edge.inputs = symbols.iter().map(|symbol| symbol.sort()).collect();
    symbols
}
