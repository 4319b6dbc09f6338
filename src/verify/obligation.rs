//! Splits a property into the simplest questions that together decide it.

use cverify_flatten::Question;
use cverify_model::{Check, Ctl, Expr, Ltl, Model, Specification};

/// More are asked together, as a net's liveness has one for each transition.
const MOST_CONJUNCTS: usize = 8;

/// A property holds when all its obligations do.
pub struct Obligation {
    pub question: Question,
    /// The existential formula of which the question is the negation. A counterexample to the question is its witness,
    /// but only for the initial state from which that starts.
    pub negation_of: Option<Ctl>,
}

/// Questions about single runs allow more reduction and abstraction. Unless it `prefers_runs`, CTL stays as it is.
pub fn obligations(model: &Model, specification: &Specification, prefers_runs: bool) -> Vec<Obligation> {
    let plain = |question| Obligation { question, negation_of: None };
    match specification {
        Specification::Check(Check::Memory) => [Question::Faults(Check::Access)]
            .into_iter()
            .chain(model.heap.as_ref().map(|_| Question::Leak))
            .map(plain)
            .collect(),
        Specification::Check(Check::Leak) if model.heap.is_some() => vec![plain(Question::Leak)],
        Specification::Check(Check::Race) => vec![plain(Question::Race)],
        Specification::Check(Check::Deadlock) => {
            let has_waits = model.is_concurrent() && model.locations().any(|location| location.awaited.is_some());
            [Question::Deadlock].into_iter().chain(has_waits.then_some(Question::WaitCycle)).map(plain).collect()
        }
        Specification::Check(Check::Termination) => vec![plain(of_ltl(Ltl::Atom(Expr::terminated()).eventually()))],
        Specification::Check(check) => vec![plain(Question::Faults(*check))],
        Specification::Ltl(formula) => vec![plain(of_ltl(formula.clone()))],
        Specification::Ctl(formula) => of_ctl(formula, prefers_runs),
    }
}

fn of_ltl(formula: Ltl) -> Question {
    formula.as_invariant().map_or(Question::Ltl(formula), |invariant| Question::Never(!invariant))
}

/// Whether it is `AG` of a condition, or a conjunction of such.
pub fn is_invariant(formula: &Ctl) -> bool {
    matches!(formula, Ctl::And(left, right) if is_invariant(left) && is_invariant(right))
        || formula.as_invariant().is_some()
}

fn conjuncts(formula: &Ctl) -> usize {
    if let Ctl::And(left, right) = formula { conjuncts(left) + conjuncts(right) } else { 1 }
}

fn of_ctl(formula: &Ctl, prefers_runs: bool) -> Vec<Obligation> {
    if let Ctl::And(left, right) = formula
        && (prefers_runs || conjuncts(formula) <= MOST_CONJUNCTS || is_invariant(formula))
    {
        return [left, right].into_iter().flat_map(|conjunct| of_ctl(conjunct, prefers_runs)).collect();
    }
    let no_run_shows = |truth| {
        let question = of_ltl(!formula.as_path_formula(truth)?);
        (prefers_runs || formula.is_starred() || matches!(question, Question::Never(_))).then_some(question)
    };
    let universal = no_run_shows(false).map(|question| Obligation { question, negation_of: None });
    let existential = || Some(Obligation { question: no_run_shows(true)?, negation_of: Some(formula.clone()) });
    vec![
        universal
            .or_else(existential)
            .unwrap_or(Obligation { question: Question::Ctl(formula.clone()), negation_of: None }),
    ]
}
