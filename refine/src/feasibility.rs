//! Tests a run of a boolean program on the system, and finds predicates that rule it out if it is not real.
//!
//! The run is real if the system can take its edges while the query sees the same. A lasso is real if the system's
//! state repeats after some iterations of its loop, and spurious if some number of them is impossible.

use cverify_abstraction::{BooleanProgram, predicates_in};
use cverify_model::system::Control;
use cverify_model::{Budget, Edge, Expr, LocationId, Loop, Outcome, Query, Round, Run, Stop, System};
use cverify_smt::{Path, Prover, Solved};

use crate::conflict::{ConflictFinder, assumption, suffix_lengths};
use crate::trace::{edges_of, path_of, spans_of};
use crate::tuning::predicates::MOST_ITERATIONS;

pub enum Tested {
    Confirmed(Outcome),
    Spurious(Vec<Expr>),
    Stuck(String),
}

pub struct Feasibility<'a> {
    system: &'a System,
    query: &'a Query,
    prover: Prover,
    finder: ConflictFinder<'a>,
}

impl<'a> Feasibility<'a> {
    pub fn new(system: &'a System, query: &'a Query, budget: &'a Budget) -> Feasibility<'a> {
        Feasibility { system, query, prover: Prover::new(budget), finder: ConflictFinder::new(system, budget) }
    }

    /// Notes in the round what the run passes, and which of that contradicts itself.
    pub fn test(&mut self, program: &BooleanProgram, run: &Run, round: &mut Round) -> Result<Tested, Stop> {
        let system = self.system;
        let edges = edges_of(&run.steps);
        round.path = path_of(system, &edges);
        let seen = self.observations(program, run);
        let start = run.lasso.map_or(edges.len(), |lasso| lasso.start);
        let cycle = edges.len() - start;
        for iterations in (0..).map(|power| 1 << power).take_while(|&count| count <= MOST_ITERATIONS) {
            let positions: Vec<usize> =
                (0..start).chain((start..edges.len()).cycle().take(cycle * iterations)).collect();
            let end = [edges.len()];
            let mut path = Path::new(system);
            for &at in &positions {
                path.push(edges[at].0, edges[at].1);
            }
            let observed = positions.iter().chain(&end).zip(&path.states);
            let is_followed = path.condition().and(Expr::all(observed.map(|(&at, state)| state.evaluate(seen[at]))));
            let starts = (0..iterations).map(|iteration| start + cycle * iteration);
            let repeats = |at: usize| path.states[at].equals(path.last_state());
            let closed = self.prover.solve(is_followed.and(Expr::any(starts.clone().map(repeats))), None)?;
            if let Solved::Sat(solution) = closed {
                let lasso = run.lasso.and(starts.clone().find(|&at| solution.holds(repeats(at))));
                let lasso = lasso.map(|start| Loop { start, recurrent: false });
                return Ok(Tested::Confirmed(Outcome::violated(Run { lasso, ..path.run(&solution) })));
            }
            match if cycle == 0 { closed } else { self.prover.solve(is_followed, None)? } {
                Solved::Sat(_) => {}
                Solved::Unknown => return Ok(Tested::Stuck(crate::UNTESTED.into())),
                Solved::Unsat => {
                    let observing = |&at: &usize| {
                        let edge = system.edge(edges[at].0, edges[at].1);
                        Edge { guard: seen[at].and(edge.guard), ..edge.clone() }
                    };
                    let steps: Vec<Edge> =
                        positions.iter().map(observing).chain([assumption(seen[edges.len()])]).collect();
                    let (conflict, predicates) = self.explain(&steps.iter().collect::<Vec<_>>(), program)?;
                    round.conflict =
                        spans_of(system, conflict.iter().filter_map(|&at| Some(edges[*positions.get(at)?])));
                    return Ok(Tested::Spurious(predicates));
                }
            }
        }
        Ok(Tested::Stuck("a loop needs a ranking function or a recurrent set, which no boolean program has".into()))
    }

    /// For an answer to CTL that no single run proves. It is the system's if the program is exact, and otherwise the
    /// comparisons that the program had to guess become predicates (Namjoshi and Kurshan, 2000).
    pub fn test_tree(
        &mut self,
        program: &BooleanProgram,
        holds: bool,
        run: Option<&Run>,
        round: &mut Round,
    ) -> Result<Tested, Stop> {
        Ok(match (run.map(|run| self.test(program, run, round)).transpose()?, &program.guessed) {
            (Some(Tested::Spurious(predicates)), _) if !predicates.is_empty() => Tested::Spurious(predicates),
            (_, Some(guessed)) => Tested::Spurious(guessed.clone()),
            (Some(Tested::Confirmed(real)), None) => Tested::Confirmed(Outcome::exhaustive(holds, real.run().cloned())),
            (_, None) => Tested::Confirmed(Outcome::exhaustive(holds, None)),
        })
    }

    /// For each state of the run, what must be true there for the system to show the same.
    fn observations(&self, program: &BooleanProgram, run: &Run) -> Vec<Expr> {
        let (system, states) = (self.system, program.states(run));
        let mut observed = [self.query.atoms(), system.fairness.recurring.clone()].concat();
        if matches!(self.query, Query::Ctl(_)) && program.guessed.is_none() {
            // The run will be shown, and only states that agree on every predicate agree on nested formulas.
            observed.extend(&program.predicates);
        }
        let observe = |(at, (control, values)): (usize, &(Vec<LocationId>, Vec<_>))| match self.query {
            Query::Safety(_) if at < run.steps.len() => Expr::bool(true),
            Query::Safety(goal) => Control::exact(system, control).violates(*goal).unwrap_or(Expr::bool(false)),
            _ => {
                let ready = system.processes.iter().zip(control).map(|(process, &node)| process.is_ready(node));
                let atoms = observed.iter().copied().chain(ready);
                Expr::all(atoms.map(|atom| if program.holds(atom, values) { atom } else { !atom }))
            }
        };
        states.iter().enumerate().map(observe).collect()
    }

    /// The positions of a conflict, and new predicates for it.
    fn explain(&mut self, path: &[&Edge], program: &BooleanProgram) -> Result<(Vec<usize>, Vec<Expr>), Stop> {
        let new = |conditions: Vec<Vec<Expr>>| -> Vec<Expr> {
            let predicates = conditions.into_iter().flatten().flat_map(predicates_in);
            predicates.filter(|predicate| !program.predicates.contains(predicate)).collect()
        };
        for start in suffix_lengths(path.len()).map(|length| path.len().saturating_sub(length)) {
            let Some(conflict) = self.finder.from(path, start, Expr::bool(true))? else { continue };
            let mut predicates = new(conflict.preconditions());
            if predicates.is_empty() {
                predicates = new(conflict.postconditions(self.system));
            }
            if !predicates.is_empty() {
                return Ok((conflict.positions(), predicates));
            }
        }
        Ok(Default::default())
    }
}
