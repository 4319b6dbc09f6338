//! All processes of a system, and an automaton that watches them, as one process.
//!
//! What fairness and acceptance ask for becomes *marks*: flags that edges raise. A run counts when it raises each of
//! them infinitely often.

use cverify_checker::automaton::Automaton;
use cverify_model::system::Control;
use cverify_model::{
    Budget, Edge, EdgeId, Expr, LocationId, Node, Process, ProcessId, Scope, Sort, Stop, System, VarId, Variable,
};
use indexmap::IndexSet;

use crate::conflict::assumption;
use crate::tuning::temporal::MOST_NODES;

pub struct Product {
    /// No edge enters its first node.
    pub system: System,
    pub marks: Vec<VarId>,
    /// True once the automaton has reached its sink.
    pub refuted: Expr,
    /// What each edge stands for.
    pub meanings: Vec<Meaning>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Step(ProcessId, EdgeId),
    Stutter,
    Refutation,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Position {
    Start,
    At(Vec<LocationId>, usize),
    Refuted,
}

/// One way for the automaton to read a state.
struct Reading {
    condition: Expr,
    to: Option<usize>,
    marks: Vec<Expr>,
}

fn readings(automaton: Option<&Automaton>, state: usize) -> Vec<Reading> {
    let Some(automaton) = automaton else {
        return vec![Reading { condition: Expr::bool(true), to: Some(0), marks: Vec::new() }];
    };
    let read = |transition: &cverify_checker::automaton::Transition| Reading {
        condition: automaton.condition(transition.guard),
        to: Some(transition.to).filter(|&to| Some(to) != automaton.sink),
        marks: (0..automaton.marks).map(|bit| Expr::bool(transition.marks >> bit & 1 == 1)).collect(),
    };
    automaton.states[state].iter().map(read).collect()
}

impl Product {
    /// `None` if the processes have too many control states.
    pub fn new(system: &System, automaton: Option<&Automaton>, budget: &Budget) -> Result<Option<Product>, Stop> {
        let scheduled = if system.fairness.weak && system.processes.len() > 1 { system.processes.len() } else { 0 };
        let mut variables = system.variables.clone();
        let mut flag = |name| VarId::push(&mut variables, Variable::new(name, Sort::Bool, Scope::Global));
        let refuted = flag("refuted");
        let count = automaton.map_or(0, |automaton| automaton.marks) + system.fairness.recurring.len() + scheduled;
        let marks: Vec<VarId> = (0..count).map(|_| flag("mark")).collect();
        let outgoing: Vec<_> = system.processes.iter().map(Process::outgoing).collect();
        let (mut process, mut meanings) = (Process::default(), Vec::new());
        let mut positions = IndexSet::from([Position::Start]);
        while let Some(position) = positions.get_index(process.nodes.len()).cloned() {
            if positions.len() > MOST_NODES {
                return Ok(None);
            }
            let from = LocationId::push(&mut process.nodes, Node::default());
            let (nodes, watcher) = match position {
                Position::Start => (system.initial_control(), 0),
                Position::At(nodes, watcher) => (nodes, watcher),
                Position::Refuted => continue,
            };
            process.nodes[from].span = system.processes[0].nodes[nodes[0]].span;
            let control = Control::exact(system, &nodes);
            let moves = moves(system, &outgoing, &nodes, &control);
            let excused: Vec<Expr> = ProcessId::range(scheduled).map(|id| control.is_excused(id)).collect();
            for reading in readings(automaton, watcher) {
                budget.spend(5 * (1 + moves.len() as u64))?;
                let mut add = |to, meaning, edge: Edge| {
                    let (to, guard) = (LocationId::new(positions.insert_full(to).0), reading.condition.and(edge.guard));
                    process.edges.push(Edge { from, to, guard, ..edge });
                    meanings.push(meaning);
                };
                let Some(watcher) = reading.to else {
                    let assignments = vec![(refuted, Expr::bool(true))];
                    add(Position::Refuted, Meaning::Refutation, Edge { assignments, ..Edge::new(from, from) });
                    continue;
                };
                for (meaning, edge, next) in moves.iter().filter(|it| !reading.condition.and(it.1.guard).is_false()) {
                    let steps = |id| Expr::bool(matches!(meaning, Meaning::Step(mover, _) if *mover == id));
                    let served = ProcessId::enumerate(&excused).map(|(id, excused)| excused.or(steps(id)));
                    let raised = reading.marks.iter().chain(&system.fairness.recurring).copied().chain(served);
                    let raise = |(&mark, raised): (&VarId, Expr)| (mark, Expr::var(mark, Sort::Bool).or(raised));
                    let mut edge = edge.clone();
                    edge.assignments.extend(marks.iter().zip(raised).map(raise));
                    add(Position::At(next.clone(), watcher), *meaning, edge);
                }
            }
        }
        let system = System { variables, processes: vec![process], ..System::default() };
        Ok(Some(Product { refuted: system.var(refuted), system, marks, meanings }))
    }
}

/// The ways to go on from a control state, each with the control state that it leads to.
fn moves(
    system: &System,
    outgoing: &[Vec<Vec<EdgeId>>],
    nodes: &[LocationId],
    control: &Control,
) -> Vec<(Meaning, Edge, Vec<LocationId>)> {
    let mut moves = vec![(Meaning::Stutter, assumption(control.stutters()), nodes.to_vec())];
    for process in ProcessId::range(nodes.len()).filter(|&process| control.may_step(process).is_true()) {
        for &id in &outgoing[process][nodes[process]] {
            let (edge, mut next) = (system.edge(process, id), nodes.to_vec());
            next[process] = edge.to;
            let bare = Edge { optional: false, origin: Vec::new(), ..edge.clone() };
            moves.push((Meaning::Step(process, id), bare, next));
        }
    }
    moves
}
