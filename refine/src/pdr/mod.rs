//! Property-directed reachability, or IC3 (Bradley, "SAT-based model checking without unrolling", 2011), on the blocks
//! between control states and with lemmas over bits and comparisons of words.
//!
//! States from which the goal is reached are followed backward until they are initial, or until a lemma rules them out
//! for so many steps. Invariant: each state of an obligation reaches the goal, where arrays hold what suits that.

mod circuit;
mod frames;
mod generalise;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use cverify_abstraction::{Blocks, ControlGraph};
use cverify_model::{Budget, Expr, Goal, Invariant, Outcome, Query, Run, Step, Stop, System, Value, VarId};
use cverify_smt::{Path, Solved, solve_once};

use crate::lazy::proof_by;
use crate::trace::concrete_run;
use crate::tuning::pdr::MOST_CONTROL_STATES;
use circuit::{Circuit, Failure};
use frames::{Cube, Entry, Frames};
use generalise::Generaliser;

/// Decides a safety query, and declines any other.
pub fn check(system: &System, query: &Query, budget: &Budget) -> Outcome {
    let goal = match query {
        Query::Safety(goal) if *goal != Goal::Leak => *goal,
        _ => return Outcome::unknown("it decides safety properties other than leaks"),
    };
    match decide(&Blocks::stop_at_errors(system), goal, budget) {
        Ok(outcome) => outcome,
        Err(Failure::TooLarge) => Outcome::unknown("the steps make too large a circuit"),
        Err(Failure::Stopped(stop)) => stop.into(),
    }
}

struct Obligation {
    place: usize,
    cube: Cube,
    /// The step towards the goal, its inputs, and the obligation that it leads to.
    onward: Option<(usize, Vec<Value>, usize)>,
}

fn decide(system: &System, goal: Goal, budget: &Budget) -> Result<Outcome, Failure> {
    let blocks = Blocks::new(system, goal, budget)?;
    let Some(graph) = ControlGraph::of(&blocks, MOST_CONTROL_STATES) else {
        return Ok(Outcome::unknown("the threads have too many combinations of locations"));
    };
    let mut frames = Frames::new(Circuit::new(&blocks, &graph, budget), budget);
    let root = Obligation { place: frames.circuit.goal, cube: Cube::new(), onward: None };
    let mut search = Search { obligations: vec![root], queue: BTreeSet::new(), generaliser: Generaliser::default() };
    let outcome = loop {
        frames.extend();
        let lemmas: usize = (0..graph.controls.len()).map(|place| frames.lemmas(place).len()).sum();
        budget.report(&format!("pdr: {} frames, {lemmas} lemmas", frames.top()));
        if let Some(level) = frames.propagate()? {
            break proof_by(&blocks, invariants(&frames, &graph, level), None);
        }
        if let Some((step, first)) = search.block_goal(&mut frames)? {
            let value = |it| (it, frames.circuit.value(frames.solver(step), system.var(it)));
            let arbitrary = VarId::enumerate(&system.variables).filter(|it| it.1.start().is_none());
            let initial = arbitrary.map(|(it, _)| value(it)).collect();
            let run = Run { initial, steps: search.steps_from(first, &frames, &graph), lasso: None };
            break counterexample(&blocks, run, budget)?;
        }
    };
    let statistics = vec![("frames", frames.top() as u64), ("solver queries", frames.queries)];
    Ok(Outcome { statistics, ..outcome })
}

struct Search {
    /// The first is the goal itself.
    obligations: Vec<Obligation>,
    /// The level at which each is to be blocked; the latest first.
    queue: BTreeSet<(usize, Reverse<usize>)>,
    generaliser: Generaliser,
}

impl Search {
    /// Until no step from the top level reaches the goal. Gives the step from the start into an obligation if it fails.
    fn block_goal(&mut self, frames: &mut Frames) -> Result<Option<(usize, usize)>, Failure> {
        loop {
            let due = self.queue.first().copied().filter(|&(level, _)| level <= frames.top());
            let (level, Reverse(number)) = due.unwrap_or((frames.top() + 1, Reverse(0)));
            let Obligation { place, ref cube, .. } = self.obligations[number];
            let blocked_until = match frames.blocked_until(place, cube).filter(|&until| until >= level) {
                Some(until) => until,
                None => match frames.entry(place, &self.generaliser.ordered(frames, cube), level)? {
                    Entry::Blocked(_) if number == 0 => return Ok(None),
                    Entry::Blocked(cube) => self.generaliser.learn(frames, place, cube, level)?,
                    Entry::Possible(step) if frames.circuit.steps[step].from == frames.circuit.start => {
                        return Ok(Some((step, number)));
                    }
                    Entry::Possible(step) => {
                        let conditions = frames.conditions(step, cube)?;
                        let (circuit, solver) = (&frames.circuit, frames.solver(step));
                        let inputs = (0..).zip(&circuit.steps[step].edge.inputs);
                        let inputs = inputs.map(|(at, &sort)| circuit.value(solver, Expr::input(at, sort))).collect();
                        let (place, cube) = (circuit.steps[step].from, circuit.lift(solver, &conditions));
                        self.queue.insert((level - 1, Reverse(self.obligations.len())));
                        self.obligations.push(Obligation { place, cube, onward: Some((step, inputs, number)) });
                        continue;
                    }
                },
            };
            // It still leads to the goal, so it has to go at every level.
            self.queue.remove(&(level, Reverse(number)));
            if blocked_until < frames.top() {
                self.queue.insert((blocked_until + 1, Reverse(number)));
            }
        }
    }

    fn steps_from(&self, mut number: usize, frames: &Frames, graph: &ControlGraph) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some((step, inputs, next)) = &self.obligations[number].onward {
            let arc = frames.circuit.steps[*step].arc.map(|arc| &graph.arcs[arc]);
            steps.extend(arc.map(|arc| Step { process: arc.process, edge: arc.edge, inputs: inputs.clone() }));
            number = *next;
        }
        steps
    }
}

fn invariants(frames: &Frames, graph: &ControlGraph, empty_level: usize) -> Vec<Invariant> {
    let invariant = |(place, control): (usize, &Vec<_>)| {
        let lemmas = frames.lemmas(place).iter().filter(|lemma| lemma.level > empty_level);
        let clauses = lemmas.map(|lemma| !Expr::all(lemma.cube.iter().map(|&it| frames.circuit.condition(it))));
        Invariant { control: control.clone(), condition: Expr::all(clauses) }
    };
    graph.controls.iter().enumerate().map(invariant).filter(|it| !it.condition.is_false()).collect()
}

/// The run of the blocks is real unless it rests on what arrays hold. Then other values may still take the same blocks.
fn counterexample(blocks: &Blocks, run: Run, budget: &Budget) -> Result<Outcome, Stop> {
    let system = &blocks.system;
    let (mut control, mut values, mut is_real) = (system.initial_control(), system.initial_values(&run.initial), true);
    for Step { process, edge, inputs } in &run.steps {
        let edge = system.edge(*process, *edge);
        is_real &= edge.guard.holds(&mut |leaf| leaf.value_in(&values, inputs));
        edge.assign(&mut values, inputs);
        control[*process] = edge.to;
    }
    let violation = blocks.violation(&control);
    if is_real && violation.holds(&mut |leaf| leaf.value_in(&values, &[])) {
        return Ok(Outcome::violated(concrete_run(blocks, &run)));
    }
    let mut path = Path::new(system);
    for step in &run.steps {
        path.push(step.process, step.edge);
    }
    Ok(match solve_once(path.condition().and(path.last_state().evaluate(violation)), budget, None)? {
        Solved::Sat(solution) => Outcome::violated(concrete_run(blocks, &path.run(&solution))),
        _ => Outcome::unknown("the answer depends on what arrays hold"),
    })
}
