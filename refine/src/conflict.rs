//! Finds the conditions on a path that contradict each other.
//!
//! A path is often impossible for several reasons, and they are not equally good to learn (Beyer, Löwe and Wendler,
//! "Refinement selection"). One that does not depend on counters is best; then one that lies close to the error.

use cverify_model::{Budget, Edge, Expr, Stop, System};
use cverify_smt::{Answer, Solver, State, Symbols};

use crate::tuning::predicates::{MOST_TO_SHRINK, SHRINKING_WORK};

/// Conjuncts of guards that cannot all be true, each with the position of its edge.
pub struct Conflict {
    /// The position of the first edge that matters.
    pub start: usize,
    pub conditions: Vec<(usize, Expr)>,
}

/// A conjunct of a guard, and what it is in terms of the state where execution began.
#[derive(Clone, Copy)]
struct Condition {
    position: usize,
    written: Expr,
    value: Expr,
}

pub struct ConflictFinder<'a> {
    system: &'a System,
    solver: Solver,
    budget: &'a Budget,
}

impl<'a> ConflictFinder<'a> {
    pub fn new(system: &'a System, budget: &'a Budget) -> ConflictFinder<'a> {
        ConflictFinder { system, solver: Solver::new(budget), budget }
    }

    /// The `wanted` conditions that constants alone make false, on a path from an initial state.
    pub fn by_constants(&self, path: &[&Edge], wanted: impl Fn(Expr) -> bool) -> Result<Option<Conflict>, Stop> {
        let mut conditions = self.execute(path, 0, State::initial(self.system))?;
        conditions.retain(|condition| condition.value.is_false() && wanted(condition.written));
        Ok((!conditions.is_empty()).then(|| conflict_of(0, &conditions)))
    }

    /// A minimal conflict among the edges from `start` on, which begin in a state of which `known` is true; at
    /// position 0 that is also an initial state.
    pub fn from(&mut self, path: &[&Edge], start: usize, known: Expr) -> Result<Option<Conflict>, Stop> {
        let state = if start == 0 { State::initial(self.system) } else { State::arbitrary(self.system) };
        let known = state.evaluate(known);
        let conditions = self.execute(path, start, state)?;
        if let Some(&last) = conditions.iter().rfind(|condition| condition.value.is_false()) {
            return Ok(Some(conflict_of(start, &[last])));
        }
        self.solver.push();
        self.solver.assert(known);
        let core = self.minimal_core(conditions);
        self.solver.pop();
        Ok(core?.map(|core| conflict_of(start, &core)))
    }

    fn execute(&self, path: &[&Edge], start: usize, mut state: State) -> Result<Vec<Condition>, Stop> {
        let mut symbols = Symbols::default();
        let mut conditions = Vec::new();
        for (position, edge) in path.iter().enumerate().skip(start) {
            self.budget.spend(3)?;
            let inputs = symbols.inputs_of(edge);
            let condition = |written| Condition { position, written, value: state.evaluate_with(written, &inputs) };
            conditions.extend(edge.guard.conjuncts().into_iter().map(condition).filter(|it| !it.value.is_true()));
            state.assign(edge, &inputs);
        }
        Ok(conditions)
    }

    fn minimal_core(&mut self, conditions: Vec<Condition>) -> Result<Option<Vec<Condition>>, Stop> {
        self.solver.limit_queries(None);
        let Some(mut core) = self.core(&conditions)? else { return Ok(None) };
        self.solver.limit_queries(Some(SHRINKING_WORK));
        let mut needed = 0;
        while needed < core.len() && (2..=MOST_TO_SHRINK).contains(&core.len()) {
            match self.core(&[&core[..needed], &core[needed + 1..]].concat())? {
                Some(smaller) => core = smaller,
                None => needed += 1,
            }
        }
        Ok(Some(core))
    }

    fn core(&mut self, conditions: &[Condition]) -> Result<Option<Vec<Condition>>, Stop> {
        let answer = self.solver.check(&conditions.iter().map(|condition| condition.value).collect::<Vec<_>>())?;
        Ok((answer == Answer::Unsat).then(|| self.solver.core().into_iter().map(|at| conditions[at]).collect()))
    }
}

fn conflict_of(start: usize, conditions: &[Condition]) -> Conflict {
    Conflict { start, conditions: conditions.iter().map(|condition| (condition.position, condition.written)).collect() }
}
