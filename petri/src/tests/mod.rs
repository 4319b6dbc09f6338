mod coloured;
mod random;
mod reading;
mod searches;
mod symmetric;

use cverify_checker::symbolic::StateSpace;
use cverify_model::{Budget, Expr, Goal, Query, VarId};
use num_bigint::BigUint;

use crate::*;

/// Places with their tokens, and transitions as their inputs and outputs.
fn net(tokens: &[u64], transitions: &[(&[u32], &[u32])]) -> Net {
    let place = |(number, &tokens): (usize, &u64)| Place::new(format!("p{number}"), tokens);
    let transition = |(number, (inputs, outputs)): (usize, &(&[u32], &[u32]))| {
        let mut transition = Transition::new(format!("t{number}"));
        inputs.iter().for_each(|&place| transition.connect(ArcKind::Input, VarId(place), 1));
        outputs.iter().for_each(|&place| transition.connect(ArcKind::Output, VarId(place), 1));
        transition
    };
    let places = tokens.iter().enumerate().map(place).collect();
    Net {
        name: "net".into(),
        places,
        transitions: transitions.iter().enumerate().map(transition).collect(),
        ..Net::default()
    }
}

fn markings(net: &Net) -> BigUint {
    StateSpace::new(&net.to_system()).unwrap().count(Expr::bool(true), &Budget::default()).unwrap()
}

fn exclude(net: &Net, goal: Goal) -> Exclusion {
    Equation::new(net, &Slack::default()).exclude(net.meets(goal), &Budget::default()).unwrap()
}

fn is_marked(net: &Net, place: u32) -> Expr {
    net.tokens(VarId(place)).is_nonzero()
}

#[test]
fn counts_pass_64_bits() {
    // Each of 50 tokens goes round three places of its own.
    let arcs: Vec<_> = (0..150).map(|place| ([place], [place / 3 * 3 + (place + 1) % 3])).collect();
    let arcs: Vec<_> = arcs.iter().map(|(from, to)| (&from[..], &to[..])).collect();
    assert_eq!(markings(&net(&[1, 0, 0].repeat(50), &arcs)), BigUint::from(3u8).pow(50));
}

#[test]
fn a_net_without_places_has_one_marking() {
    assert_eq!(markings(&net(&[], &[(&[], &[])])), 1u8.into());
}

#[test]
fn a_growing_place_is_found_with_the_run_that_fills_it() {
    let net = net(&[1, 0, 0, 0, 0], &[(&[0], &[1]), (&[1], &[2, 3]), (&[2], &[1]), (&[4], &[0])]);
    let coverage = cover(&net, &Budget::default());
    assert_eq!(coverage.pump, Some(Pump { stem: vec![0], cycle: vec![1, 2], place: VarId(3) }));
    let bounds = vec![Some(1), Some(1), Some(1), None, Some(0)];
    assert_eq!(coverage.complete, Some((bounds, vec![true, true, true, false])));
    assert_eq!(structural_bounds(&net, &Budget::default()), Ok(None));
}

#[test]
fn a_place_that_inhibits_its_own_growth_is_bounded() {
    let mut net = net(&[0], &[(&[], &[0])]);
    net.transitions[0].connect(ArcKind::Inhibitor, VarId(0), 5);
    assert_eq!(cover(&net, &Budget::default()), Coverage { pump: None, complete: Some((vec![Some(5)], vec![true])) });
}

#[test]
fn an_invariant_proves_mutual_exclusion_in_an_unbounded_net() {
    let net = net(&[1, 0, 0, 0], &[(&[], &[3]), (&[0, 3], &[1]), (&[0, 3], &[2]), (&[1], &[0]), (&[2], &[0])]);
    let exclude = |bad| exclude(&net, Goal::State(bad));
    assert_eq!(exclude(is_marked(&net, 1).and(is_marked(&net, 2))), Exclusion::Proved { traps: 0 });
    assert!(matches!(exclude(is_marked(&net, 1).and(is_marked(&net, 3))), Exclusion::Solved(_)));
}

#[test]
fn a_trap_proves_what_the_equation_does_not() {
    // The equation does not see that a token has to stay behind for the one that leaves.
    let net = net(&[3, 0], &[(&[0, 0], &[0, 1])]);
    let emptied = Goal::State(!is_marked(&net, 0));
    assert_eq!(exclude(&net, emptied), Exclusion::Proved { traps: 1 });
}

#[test]
fn a_chain_shrinks_to_one_transition_and_the_unrelated_goes() {
    let net = net(&[1, 0, 0, 0, 1], &[(&[0], &[1]), (&[1], &[2]), (&[2], &[3]), (&[4], &[4])]);
    let reduced = reduce(&net, &Query::Safety(Goal::State(is_marked(&net, 3))), &Budget::default()).unwrap();
    assert_eq!((reduced.net.places.len(), reduced.net.transitions.len()), (2, 1));
}
