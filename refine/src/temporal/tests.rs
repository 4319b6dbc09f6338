use cverify_checker::testing::{Case, Logic, Shape};
use cverify_model::{Budget, Evidence};

use super::check;
use crate::proof::check_recurrent_set;

/// Returns how many of the cases were decided.
fn sweep(logic: Logic, cases: u64) -> usize {
    let is_decided = |&seed: &u64| {
        let case = Case::random(seed, logic, &Shape { most_processes: 2, ..Shape::default() });
        let outcome = check(&case.system, &case.query, &Budget::default().with_work(100_000));
        case.assert_sound(&outcome);
        if let Evidence::Recurrent(_, set) = &outcome.evidence {
            assert_eq!(check_recurrent_set(set, &Budget::default()), Ok(()), "{case}");
        }
        outcome.is_decided()
    };
    (0..cases).filter(is_decided).count()
}

#[test]
fn ctl_agrees_with_the_naive_evaluator() {
    let decided = sweep(Logic::Ctl, 80);
    assert!(decided >= 64, "{decided} decided");
}

#[test]
fn ltl_agrees_with_the_naive_evaluator() {
    let decided = sweep(Logic::Ltl, 80);
    assert!(decided >= 64, "{decided} decided");
}
