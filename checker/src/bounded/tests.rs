use cverify_model::Budget;

use super::{Options, check};
use crate::testing::{self, Logic, Shape};

fn sweep(logic: Logic, shape: &Shape, options: Options) -> (u64, u64) {
    testing::sweep(logic, shape, 70, |system, query| {
        check(system, query, &options, &Budget::default().with_work(20_000))
    })
}

#[test]
fn safety_of_one_process_agrees_with_the_naive_evaluator() {
    let shape = Shape { most_processes: 1, ..Shape::default() };
    let (proved, refuted) = sweep(Logic::Safety, &shape, Options::default());
    assert!(proved >= 10 && refuted >= 10, "{proved} proved, {refuted} refuted");
}

#[test]
fn safety_of_threads_agrees_with_the_naive_evaluator() {
    let (proved, refuted) = sweep(Logic::Safety, &Shape::default(), Options::default());
    assert!(proved >= 5 && refuted >= 20, "{proved} proved, {refuted} refuted");
}

#[test]
fn a_bound_never_gives_a_wrong_verdict() {
    let (proved, refuted) = sweep(Logic::Safety, &Shape::default(), Options { bound: Some(2) });
    assert!(proved >= 1 && refuted >= 10, "{proved} proved, {refuted} refuted");
}

#[test]
fn ctl_agrees_with_the_naive_evaluator() {
    let (proved, refuted) = sweep(Logic::Ctl, &Shape::default(), Options::default());
    assert!(proved >= 10 && refuted >= 10, "{proved} proved, {refuted} refuted");
}

#[test]
fn ltl_agrees_with_the_naive_evaluator() {
    let (proved, refuted) = sweep(Logic::Ltl, &Shape::default(), Options::default());
    assert!(proved >= 10 && refuted >= 10, "{proved} proved, {refuted} refuted");
}
