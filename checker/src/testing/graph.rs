//! The whole state graph, as the reference interpreter gives it, and its fair cycles.

use cverify_model::expr::mask;
use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{ArrayValue, Model, Move, Sort, Value, VarId};
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

pub struct Graph<'a> {
    pub interpreter: Interpreter<'a>,
    pub states: IndexSet<State>,
    /// The first so many states are the initial ones.
    pub initial: usize,
    pub arcs: Vec<Arc>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arc {
    pub from: usize,
    pub to: usize,
    /// `None` where a dead end repeats.
    pub thread: Option<usize>,
}

fn all_values(sort: Sort) -> Vec<Value> {
    assert!(sort.width() <= 8, "too many values to list");
    let Sort::Array { index, element } = sort else { return (0..=mask(sort.width())).map(Value::Scalar).collect() };
    let array = |cells: Vec<Value>| {
        let mut array = ArrayValue::filled(0);
        (0..).zip(cells).for_each(|(at, cell)| array.set(at, cell.scalar()));
        array.into()
    };
    all_tuples((0..=mask(index)).map(|_| Sort::Bits(element))).into_iter().map(array).collect()
}

fn all_tuples(sorts: impl Iterator<Item = Sort>) -> Vec<Vec<Value>> {
    sorts.fold(vec![Vec::new()], |tuples, sort| {
        let extend = |value: Value| tuples.iter().map(move |tuple| [&tuple[..], std::slice::from_ref(&value)].concat());
        all_values(sort).into_iter().flat_map(extend).collect()
    })
}

impl<'a> Graph<'a> {
    pub fn explore(model: &'a Model, most_states: usize) -> Option<Graph<'a>> {
        let interpreter = Interpreter::new(model);
        let arbitrary: Vec<VarId> =
            VarId::range(model.variables.len()).filter(|&id| model.variables[id].start().is_none()).collect();
        let start = |values: Vec<Value>| interpreter.start(&arbitrary.iter().copied().zip(values).collect::<Vec<_>>());
        let choices = all_tuples(arbitrary.iter().map(|&id| model.variables[id].sort));
        let states: IndexSet<State> = choices.into_iter().map(start).collect::<Option<_>>()?;
        let mut graph = Graph { interpreter, initial: states.len(), states, arcs: Vec::new() };
        let mut from = 0;
        while from < graph.states.len() {
            if graph.states.len() > most_states {
                return None;
            }
            graph.expand(from);
            from += 1;
        }
        graph.arcs.sort_unstable();
        graph.arcs.dedup();
        Some(graph)
    }

    fn expand(&mut self, from: usize) {
        let state = self.states[from].clone();
        for thread in 0..state.threads.len() {
            for (transition, code) in self.interpreter.transitions(&state, thread) {
                for inputs in all_tuples(code.inputs.iter().map(|input| input.sort)) {
                    let mut next = state.clone();
                    if self.interpreter.step(&mut next, &Move { thread, transition, inputs }).is_ok() {
                        self.arcs.push(Arc { from, to: self.states.insert_full(next).0, thread: Some(thread) });
                    }
                }
            }
        }
        if self.interpreter.stutters(&state) {
            self.arcs.push(Arc { from, to: from, thread: None });
        }
    }
}

/// Whether it is fair to take these steps, each a state and the thread that moves in it, over and over.
pub fn is_fair_cycle(interpreter: &Interpreter, cycle: &[(&State, Option<usize>)]) -> bool {
    let fairness = &interpreter.model.fairness;
    let is_served = |thread: usize| {
        let is_blocked = |state| interpreter.may_step(state, thread) && !interpreter.is_ready(state, thread);
        cycle.iter().all(|&(state, _)| !interpreter.may_step(state, thread))
            || cycle
                .iter()
                .any(|&(state, mover)| mover == Some(thread) || interpreter.stutters(state) || is_blocked(state))
    };
    fairness.recurring.iter().all(|&atom| cycle.iter().any(|(state, _)| interpreter.holds(state, atom)))
        && (!fairness.weak || cycle.first().is_none_or(|(state, _)| (0..state.threads.len()).all(is_served)))
}

/// Points that lie on fair, accepted cycles of `arcs`; every such cycle leads to one of them.
/// `state` gives the system's state at a point, and `accepts` judges the arcs of a strongly connected part.
pub fn on_fair_cycles(
    graph: &Graph,
    arcs: &[Arc],
    state: impl Fn(usize) -> usize,
    accepts: impl Fn(&[Arc]) -> bool,
) -> Vec<usize> {
    let state_at = |point: usize| &graph.states[state(point)];
    // A run that stays in an atomic section is fair even when no run that leaves it now and then is.
    let is_atomic = |arc: &Arc| state_at(arc.from).threads.iter().any(|thread| thread.atomic > 0);
    let atomic: Vec<Arc> = arcs.iter().copied().filter(is_atomic).collect();
    let is_good = |part: &Vec<Arc>| {
        let cycle: Vec<_> = part.iter().map(|arc| (state_at(arc.from), arc.thread)).collect();
        !cycle.is_empty() && accepts(part) && is_fair_cycle(&graph.interpreter, &cycle)
    };
    [arcs, &atomic].into_iter().flat_map(connected_parts).filter(is_good).flatten().map(|arc| arc.from).collect()
}

/// The arcs inside each strongly connected component.
fn connected_parts(arcs: &[Arc]) -> Vec<Vec<Arc>> {
    let graph: DiGraphMap<usize, ()> = arcs.iter().map(|arc| (arc.from, arc.to)).collect();
    let components = kosaraju_scc(&graph);
    let mut component_of = vec![0; graph.nodes().max().map_or(0, |last| last + 1)];
    for (number, points) in components.iter().enumerate() {
        for &point in points.iter() {
            component_of[point] = number;
        }
    }
    let mut parts = vec![Vec::new(); components.len()];
    for &arc in arcs.iter().filter(|arc| component_of[arc.from] == component_of[arc.to]) {
        parts[component_of[arc.from]].push(arc);
    }
    parts
}
