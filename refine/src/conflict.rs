//! Finds the conditions on a path that contradict each other.
//!
//! A path is often impossible for several reasons, and they are not equally good to learn (Beyer, Löwe and Wendler,
//! "Refinement selection"). One that does not depend on counters is best; then one that lies close to the error.

use cverify_model::{Budget, Edge, Expr, LocationId, Stop, System};
use cverify_smt::{Answer, Solver, State, Symbols};

use crate::tuning::predicates::{MOST_TO_SHRINK, SHRINKING_WORK};

/// Conjuncts of guards on a path that cannot all be true.
pub struct Conflict<'p> {
    pub path: &'p [&'p Edge],
    /// The position of the first edge that matters.
    pub start: usize,
    pub conditions: Vec<Condition>,
}

/// A conjunct of the guard at a position, and what it is in terms of the state where execution began.
#[derive(Clone, Copy)]
pub struct Condition {
    pub position: usize,
    pub written: Expr,
    value: Expr,
}

/// An edge that only tests the condition.
pub fn assumption(guard: Expr) -> Edge {
    Edge { guard, ..Edge::new(LocationId(0), LocationId(0)) }
}

/// The lengths of the ends of a path in which to look for a conflict, doubling up to the whole. One near the end comes
/// first: it depends least on how often loops have gone round.
pub fn suffix_lengths(whole: usize) -> impl Iterator<Item = usize> {
    (1..).map(|power| 1 << power).take_while(move |length| length / 2 < whole.max(2))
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
    pub fn by_constants<'p>(
        &self,
        path: &'p [&Edge],
        wanted: impl Fn(Expr) -> bool,
    ) -> Result<Option<Conflict<'p>>, Stop> {
        let mut conditions = self.execute(path, 0, State::initial(self.system))?;
        conditions.retain(|condition| condition.value.is_false() && wanted(condition.written));
        Ok((!conditions.is_empty()).then_some(Conflict { path, start: 0, conditions }))
    }

    /// A minimal conflict among the edges from `start` on, which begin in a state of which `known` is true; at
    /// position 0 that is also an initial state.
    pub fn from<'p>(&mut self, path: &'p [&Edge], start: usize, known: Expr) -> Result<Option<Conflict<'p>>, Stop> {
        let state = if start == 0 { State::initial(self.system) } else { State::arbitrary(self.system) };
        let known = state.evaluate(known);
        let conditions = self.execute(path, start, state)?;
        if let Some(&last) = conditions.iter().rfind(|condition| condition.value.is_false()) {
            return Ok(Some(Conflict { path, start, conditions: vec![last] }));
        }
        self.solver.push();
        self.solver.assert(known);
        let core = self.minimal_core(conditions);
        self.solver.pop();
        Ok(core?.map(|conditions| Conflict { path, start, conditions }))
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
