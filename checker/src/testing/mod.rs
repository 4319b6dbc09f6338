//! Random small systems and queries with their true answers, for testing engines.
//!
//! The answers come from a naive evaluator on top of the reference interpreter. It shares no code with an engine.
//! A test makes a [`Case::random`] for each seed and hands its engine's outcome to [`Case::assert_decided`].

pub mod build;
mod evidence;
mod generate;
mod graph;
mod naive;

use std::fmt;

use cverify_model::text::print_model;
use cverify_model::{Check, Expr, Ltl, Model, Outcome, Query, Specification, System};

pub use evidence::check_run;
pub use generate::{Logic, Shape, random_ctl, random_ltl, random_starred};

/// A random system with more states is drawn again.
const MOST_STATES: usize = 300;

/// Whether the query holds. `None` if the system has more than `most_states` states.
pub fn holds(system: &System, query: &Query, most_states: usize) -> Option<bool> {
    let model = system.to_model();
    Some(naive::holds(&graph::Graph::explore(&model, most_states)?, query))
}

/// Whether the model itself, with its calls and threads, has the property. `None` past `most_states` states.
pub fn model_satisfies(model: &Model, specification: &Specification, most_states: usize) -> Option<bool> {
    let graph = graph::Graph::explore(model, most_states)?;
    let query = match specification {
        Specification::Ctl(formula) => Query::Ctl(formula.clone()),
        Specification::Ltl(formula) => Query::Ltl(formula.clone()),
        Specification::Check(Check::Termination) => Query::Ltl(Ltl::Atom(Expr::terminated()).eventually()),
        Specification::Check(check) => {
            return Some(!graph.states.iter().any(|state| naive::violates(&graph.interpreter, state, *check)));
        }
    };
    Some(naive::holds(&graph, &query))
}

/// The number of reachable states. `None` if there are more than `most_states`.
pub fn count_states(system: &System, most_states: usize) -> Option<usize> {
    Some(graph::Graph::explore(&system.to_model(), most_states)?.states.len())
}

/// Asserts that an engine is sound on so many random cases, and returns how many it proved and how many it refuted.
pub fn sweep(logic: Logic, shape: &Shape, cases: u64, check: impl Fn(&System, &Query) -> Outcome) -> (u64, u64) {
    let (mut proved, mut refuted) = (0, 0);
    for case in (0..cases).map(|seed| Case::random(seed, logic, shape)) {
        let outcome = check(&case.system, &case.query);
        case.assert_sound(&outcome);
        *if case.holds { &mut proved } else { &mut refuted } += u64::from(outcome.is_decided());
    }
    (proved, refuted)
}

/// A question with its answer.
pub struct Case {
    pub seed: u64,
    pub system: System,
    pub query: Query,
    pub holds: bool,
}

impl Case {
    pub fn random(seed: u64, logic: Logic, shape: &Shape) -> Case {
        let mut rng = fastrand::Rng::with_seed(seed);
        loop {
            let (system, query) = generate::question(&mut rng, logic, shape);
            let model = system.to_model();
            let Some(graph) = graph::Graph::explore(&model, MOST_STATES) else { continue };
            // Most systems that get stuck at once are alike.
            if graph.states.len() > 6 || rng.u8(..8) == 0 {
                let holds = naive::holds(&graph, &query);
                return Case { seed, system, query, holds };
            }
        }
    }

    /// Panics if the verdict is wrong or its run does not show it. `Unknown` passes.
    #[track_caller]
    pub fn assert_sound(&self, outcome: &Outcome) {
        let wrong = if self.holds { Ok(false) } else { Ok(true) };
        assert!(outcome.claim() != wrong, "wrong verdict {wrong:?}\n{self}{:?}", outcome.run());
        if let Err(problem) = check_run(&self.system, &self.query, outcome) {
            panic!("{problem}\n{self}{:?}", outcome.run());
        }
    }

    /// Like [`Case::assert_sound`], but `Unknown` fails.
    #[track_caller]
    pub fn assert_decided(&self, outcome: &Outcome) {
        assert!(outcome.is_decided(), "{:?}\n{self}", outcome.claim());
        self.assert_sound(outcome);
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Case { seed, system, query, holds } = self;
        write!(out, "seed {seed}: {query:?} is {holds}\n{}", print_model(&system.to_model(), &|_| None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cverify_model::Ctl;

    #[test]
    fn generated_systems_are_valid_and_both_answers_are_common() {
        for logic in [Logic::Safety, Logic::Ctl, Logic::Ltl] {
            let cases: Vec<Case> = (0..60).map(|seed| Case::random(seed, logic, &Shape::default())).collect();
            for case in cases.iter() {
                case.system.to_model().validate().unwrap();
            }
            let holding = cases.iter().filter(|case| case.holds).count();
            assert!((10..=50).contains(&holding), "{holding} of 60 hold for {logic:?}");
        }
    }

    #[test]
    fn the_two_logics_agree_where_they_overlap() {
        for seed in 0..40 {
            let Case { system, query, .. } = Case::random(seed, Logic::Ltl, &Shape::default());
            let atoms = query.atoms();
            let (request, answer) = (atoms[0], atoms[atoms.len() - 1]);
            let ask = |query| holds(&system, &query, usize::MAX);
            assert_eq!(ask(Query::Ctl(Ctl::Atom(request).ag())), ask(Query::Ltl(Ltl::Atom(request).always())));
            assert_eq!(
                ask(Query::Ctl(Ctl::Atom(request).implies(Ctl::Atom(answer).af()).ag())),
                ask(Query::Ltl(Ltl::Atom(request).implies(Ltl::Atom(answer).eventually()).always())),
            );
        }
    }
}
