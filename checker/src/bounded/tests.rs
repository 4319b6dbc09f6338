use cverify_model::{Budget, Outcome};

use super::{Options, check};
use crate::testing::{Case, Logic, Shape};

/// Checks random cases within a little work each, and returns how many were proved and how many refuted.
fn sweep(logic: Logic, shape: &Shape, cases: u64, options: Options) -> (u64, u64) {
    let (mut proved, mut refuted) = (0, 0);
    for seed in 0..cases {
        let case = Case::random(seed, logic, shape);
        let outcome: Outcome = check(&case.system, &case.query, &options, &Budget::default().with_work(20_000));
        case.assert_sound(&outcome);
        *if case.holds { &mut proved } else { &mut refuted } += u64::from(outcome.is_decided());
    }
    (proved, refuted)
}

#[test]
fn safety_of_one_process_agrees_with_the_naive_evaluator() {
    let shape = Shape { most_processes: 1, ..Shape::default() };
    let (proved, refuted) = sweep(Logic::Safety, &shape, 70, Options::default());
    assert!(proved >= 10 && refuted >= 10, "{proved} proved, {refuted} refuted");
}

#[test]
fn safety_of_threads_agrees_with_the_naive_evaluator() {
    let (proved, refuted) = sweep(Logic::Safety, &Shape::default(), 70, Options::default());
    assert!(proved >= 5 && refuted >= 20, "{proved} proved, {refuted} refuted");
}

#[test]
fn a_bound_never_gives_a_wrong_verdict() {
    let (proved, refuted) = sweep(Logic::Safety, &Shape::default(), 70, Options { bound: Some(2) });
    assert!(proved >= 1 && refuted >= 10, "{proved} proved, {refuted} refuted");
}

#[test]
fn ctl_agrees_with_the_naive_evaluator() {
    let (proved, refuted) = sweep(Logic::Ctl, &Shape::default(), 70, Options::default());
    assert!(proved >= 10 && refuted >= 10, "{proved} proved, {refuted} refuted");
}

#[test]
fn ltl_agrees_with_the_naive_evaluator() {
    let (proved, refuted) = sweep(Logic::Ltl, &Shape::default(), 70, Options::default());
    assert!(proved >= 10 && refuted >= 10, "{proved} proved, {refuted} refuted");
}
