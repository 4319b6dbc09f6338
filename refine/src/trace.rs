//! Tests an abstract counterexample on the system itself.
//!
//! A path of blocks stands for many paths of statements, and one query tests them all. If none is real, one that
//! passes through the abstract states is picked to learn from.

use std::rc::Rc;

use cverify_abstraction::{Blocks, Counterexample, Equalities, condition_of};
use cverify_model::{Budget, EdgeId, Expr, LocationId, ProcessId, Run, Sort, Span, Step, Stop, System, Value};
use cverify_smt::{Path, Prover, Solved};
use indexmap::IndexSet;

/// Edges of a system that no run from an initial state can take and then violate the goal.
pub struct Trace {
    pub steps: Vec<(ProcessId, EdgeId)>,
    /// Where the abstraction looks at the state; the first is before all steps and the last after all.
    pub stops: Vec<Waypoint>,
    /// When the last state violates the goal.
    pub violation: Expr,
}

pub struct Waypoint {
    /// The number of steps before it.
    pub position: usize,
    pub control: Vec<LocationId>,
}

/// A run of the original system along the abstract path that violates the goal.
pub fn real_run(
    blocks: &Blocks,
    counterexample: &Counterexample,
    prover: &mut Prover,
    budget: &Budget,
) -> Result<Solved<Run>, Stop> {
    let mut path = Path::new(&blocks.system);
    let mut is_plainly_spurious = false;
    for &(process, edge) in &counterexample.edges {
        budget.spend(20)?;
        is_plainly_spurious = is_plainly_spurious || path.push(process, edge).is_false();
    }
    let violates = path.last_state().evaluate(final_violation(blocks, counterexample));
    Ok(prover.solve(path.condition().and(violates), None)?.map(|solution| concrete_run(blocks, &path.run(&solution))))
}

fn final_violation(blocks: &Blocks, counterexample: &Counterexample) -> Expr {
    blocks.violation(&counterexample.states[counterexample.edges.len()].control)
}

/// Goes backward, so that where an abstract state leaves a term open, the step into it gives the value that the
/// step out of it took.
pub fn pick_trace(blocks: &Blocks, counterexample: &Counterexample, prover: &mut Prover) -> Result<Trace, Stop> {
    let violation = final_violation(blocks, counterexample);
    let mut picked = Vec::new();
    let (mut predicates, mut values) = (violation, Expr::bool(true));
    for (states, &(process, id)) in counterexample.states.windows(2).zip(&counterexample.edges).rev() {
        let edge = blocks.system.edge(process, id);
        let arrives = condition_of(states[1].facts.iter().copied());
        let mut equalities = Equalities::new(states[0].facts.iter().copied());
        // An image that gave up on being exact can have steps that no path makes.
        let wishes = [arrives.and(predicates).and(values), arrives.and(predicates), arrives, Expr::bool(true)];
        let mut steps = Vec::new();
        for wish in IndexSet::from(wishes) {
            let condition = equalities.rewrite(edge.guard.and(edge.before(wish)));
            let Solved::Sat(solution) = prover.solve(condition.and(equalities.residue()), None)? else {
                continue;
            };
            let (known, read) = (equalities.values(), condition.leaves());
            let value = move |expr: Expr| solution.value(expr.substitute(|leaf| known.get(&leaf).copied()));
            let taken = states[0].open.iter().filter(|term| term.leaves().iter().any(|leaf| read.contains(leaf)));
            let (tests, tracked): (Vec<Expr>, Vec<Expr>) = taken.partition(|term| term.sort() == Sort::Bool);
            let as_taken = |terms: Vec<Expr>| condition_of(terms.into_iter().map(|it| (it, value(it).scalar() as u64)));
            (predicates, values) = (as_taken(tests), as_taken(tracked));
            steps = blocks.steps(process, id, value);
            break;
        }
        picked.push((steps, &states[1].control));
    }
    let start = Waypoint { position: 0, control: counterexample.states[0].control.clone() };
    let mut trace = Trace { steps: Vec::new(), stops: vec![start], violation };
    for (steps, control) in picked.into_iter().rev() {
        trace.steps.extend(edges_of(&steps));
        trace.stops.push(Waypoint { position: trace.steps.len(), control: control.clone() });
    }
    Ok(trace)
}

/// The run of the original system that a run of its blocks stands for.
pub fn concrete_run(blocks: &Blocks, run: &Run) -> Run {
    let system = blocks.original();
    let mut values = Rc::new(system.initial_values(&run.initial));
    let mut steps = Vec::new();
    for block in &run.steps {
        // Blocks forget dead variables, which can still choose between paths that make no difference.
        let (before, inputs) = (values.clone(), block.inputs.clone());
        for step in blocks.steps(block.process, block.edge, move |leaf| leaf.value_in(&before, &inputs)) {
            system.edge(step.process, step.edge).assign(Rc::<Vec<Value>>::make_mut(&mut values), &step.inputs);
            steps.push(step);
        }
    }
    Run { initial: run.initial.clone(), steps, lasso: None }
}

pub fn edges_of(steps: &[Step]) -> Vec<(ProcessId, EdgeId)> {
    steps.iter().map(|step| (step.process, step.edge)).collect()
}

/// [`spans_of`], and then the statement that the last edge fails at.
pub fn path_of(system: &System, edges: &[(ProcessId, EdgeId)]) -> Vec<Span> {
    let mut spans = spans_of(system, edges.iter().copied());
    if let Some(&(process, edge)) = edges.last() {
        let (nodes, edge) = (&system.processes[process].nodes, system.edge(process, edge));
        let source = edge.origin.is_empty().then_some(nodes[edge.from].span);
        spans.extend([nodes[edge.to].span].into_iter().chain(source).find(|span| span.line > 0));
    }
    spans.dedup_by_key(|span| (span.file, span.line));
    spans
}

/// The statements of the edges, without immediate repeats of a line.
pub fn spans_of(system: &System, edges: impl Iterator<Item = (ProcessId, EdgeId)>) -> Vec<Span> {
    let mut spans: Vec<Span> = edges.flat_map(|(process, edge)| system.edge(process, edge).spans()).collect();
    spans.dedup_by_key(|span| (span.file, span.line));
    spans
}
