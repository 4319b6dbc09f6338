mod words;

use cverify_model::Budget;

use super::*;
use crate::testing::{self, Case, Logic, Shape};

fn agrees_with_the_naive_evaluator(logic: Logic) {
    for seed in 0..150 {
        let case = Case::random(seed, logic, &Shape::default());
        case.assert_decided(&check(&case.system, &case.query, &Budget::default()));
    }
}

#[test]
fn random_safety_queries() {
    agrees_with_the_naive_evaluator(Logic::Safety);
}

#[test]
fn random_ctl_queries() {
    agrees_with_the_naive_evaluator(Logic::Ctl);
}

#[test]
fn random_ctl_star_queries() {
    agrees_with_the_naive_evaluator(Logic::Starred);
}

#[test]
fn random_ltl_queries() {
    agrees_with_the_naive_evaluator(Logic::Ltl);
}

#[test]
fn loops_in_atomic_sections_give_no_wrong_verdict() {
    let shape = Shape { inexact_fairness: true, ..Shape::default() };
    for (seed, logic) in (0..60).zip([Logic::Ctl, Logic::Ltl].into_iter().cycle()) {
        let case = Case::random(seed, logic, &shape);
        case.assert_sound(&check(&case.system, &case.query, &Budget::default()));
    }
}

#[test]
fn state_counts_are_exact() {
    for seed in 0..60 {
        let case = Case::random(seed, Logic::Safety, &Shape { arrays: false, ..Shape::default() });
        let expected = testing::count_states(&case.system, usize::MAX).unwrap();
        assert_eq!(count_states(&case.system, &Budget::default()), Ok(expected.into()), "{case}");
    }
}
