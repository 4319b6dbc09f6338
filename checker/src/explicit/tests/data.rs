//! Inputs of which only some values are tried, and systems that are too large to finish.

use cverify_model::{BinaryOp, Ctl, Expr, Ltl, NodeKind, Sort, Stop};
use fastrand::Rng;

use super::*;
use crate::testing::build::{Arrow, program, word};

/// One process over two words of these widths, whose last node is an error.
fn failing(widths: [u32; 2], arrows: Vec<Arrow>) -> System {
    let mut system = program(&widths.map(|width| (width, Some(0))), arrows);
    system.processes[0].nodes.last_mut().unwrap().kind = NodeKind::Error;
    system
}

fn test_of(rng: &mut Rng, value: Expr) -> Expr {
    use BinaryOp::*;
    let mut constant =
        || Expr::bits(rng.i128(-12..12) as u128 & cverify_model::expr::mask(value.width()), value.width());
    let (first, second) = (constant(), constant());
    let used = rng.choice([URem, SRem, And, Add]).filter(|_| rng.u8(..4) == 0);
    let used = used.map_or(value, |op| Expr::binary(op, value, first));
    let (left, right) = if rng.bool() { (used, second) } else { (second, used) };
    let test = Expr::binary(rng.choice([Eq, Ult, Slt]).unwrap(), left, right);
    if rng.bool() { test } else { !test }
}

#[test]
fn the_values_that_are_tried_stand_for_all_others() {
    let (narrow, wide, input) = (word(0, 6), word(1, 9), Expr::input(0, Sort::Bits(6)));
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let steps = vec![
            (0, if rng.bool() { test_of(rng, input) } else { Expr::bool(true) }, vec![(narrow, input)], 1),
            (1, test_of(rng, narrow), vec![(wide, narrow.resize(9, rng.bool()))], 2),
            (2, test_of(rng, wide).and(test_of(rng, wide)), Vec::new(), 3),
        ];
        let (system, query) = (failing([6, 9], steps), Query::Safety(Goal::Error));
        let holds = testing::holds(&system, &query, usize::MAX).unwrap();
        assert_right(&Case { seed, system, query, holds }, Reductions::default());
    }
}

#[test]
fn the_bits_that_masks_keep_stand_for_the_whole_value() {
    let (narrow, wide, input) = (word(0, 5), word(1, 8), Expr::input(0, Sort::Bits(5)));
    let masked = |rng: &mut Rng, value: Expr| {
        let bits = rng.u128(..) & rng.u128(..) & cverify_model::expr::mask(value.width());
        let wanted = Expr::bits(bits & rng.u128(..), value.width());
        Expr::binary(BinaryOp::And, value, Expr::bits(bits, value.width())).equals(wanted)
    };
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let op = rng.choice([BinaryOp::And, BinaryOp::Or, BinaryOp::Xor, BinaryOp::Add]).unwrap();
        let mixed = Expr::binary(op, wide, input.resize(8, rng.bool()));
        let steps = vec![
            (0, Expr::bool(true), vec![(narrow, input)], 1),
            (1, Expr::bool(true), vec![(wide, narrow.resize(8, rng.bool()))], 2),
            (2, masked(rng, mixed).and(masked(rng, wide)), Vec::new(), 3),
        ];
        let (system, query) = (failing([5, 8], steps), Query::Safety(Goal::Error));
        let holds = testing::holds(&system, &query, usize::MAX).unwrap();
        assert_right(&Case { seed, system, query, holds }, Reductions::default());
    }
    let (flags, change) = (word(0, 32), Expr::input(0, Sort::Bits(32)));
    let high = Expr::binary(BinaryOp::And, Expr::binary(BinaryOp::Xor, flags, change), Expr::bits(1 << 20, 32));
    let steps = vec![(0, high.is_nonzero(), Vec::new(), 1), (1, word(1, 32).is_nonzero(), Vec::new(), 2)];
    assert_eq!(verdict(&failing([32; 2], steps), Query::Safety(Goal::Error)), Ok(true));
}

fn verdict(system: &System, query: Query) -> Result<bool, String> {
    check(system, &query, &Options::default(), &Budget::default().with_work(20_000)).claim()
}

#[test]
fn a_sample_proves_nothing_and_a_value_that_is_never_read_needs_none() {
    let (x, y, number) = (word(0, 32), word(1, 32), |value| Expr::bits(value, 32));
    let havoc = || (0, Expr::bool(true), vec![(x, Expr::input(0, x.sort()))], 1);
    let ask = |guard| verdict(&failing([32; 2], vec![havoc(), (1, guard, vec![], 2)]), Query::Safety(Goal::Error));
    let triple = Expr::binary(BinaryOp::Mul, x, number(3));
    assert_eq!(ask(x.equals(number(123_456))), Ok(false));
    assert_eq!(ask(triple.equals(number(6))), Ok(false));
    assert_eq!(ask(triple.equals(number(123_456))), Err(GiveUp::Sampled.to_string()));
    assert_eq!(ask(y.equals(number(1)).and(triple.equals(number(123_456)))), Ok(true));
}

#[test]
fn a_search_for_proofs_stops_soon_after_it_takes_a_sample() {
    let (x, count, number) = (word(0, 32), word(1, 32), |value| Expr::bits(value, 32));
    let far = number(2 * u128::from(crate::tuning::explicit::FEW_STATES_WHEN_SAMPLED));
    let ask = |first: Expr, is_for_proofs| {
        let steps = vec![
            (0, Expr::bool(true), vec![(x, first)], 1),
            (1, Expr::binary(BinaryOp::Mul, x, number(3)).equals(number(6)), vec![], 2),
            (2, Expr::bool(true), vec![(count, count + number(1))], 2),
            (2, count.equals(far), vec![], 3),
        ];
        let options = Options { reductions: Reductions::NONE, workers: 1, is_for_proofs };
        check(&failing([32; 2], steps), &Query::Safety(Goal::Error), &options, &Budget::default()).claim()
    };
    let any = Expr::input(0, x.sort());
    assert_eq!(ask(any, false), Ok(false));
    assert_eq!(ask(any, true), Err(GiveUp::Sampled.to_string()));
    assert_eq!(ask(number(2), true), Ok(false));
}

#[test]
fn a_finite_part_decides_only_what_it_shows() {
    let (count, at) = (word(0, 64), |value| word(0, 64).equals(Expr::bits(value, 64)));
    let system = program(&[(64, Some(0))], vec![(0, Expr::bool(true), vec![(count, count + Expr::bits(1, 64))], 0)]);
    let (near, far) = (at(2000), at(1 << 40));
    assert_eq!(verdict(&system, Query::Ctl(Ctl::Atom(near).af())), Ok(true));
    assert_eq!(verdict(&system, Query::Ctl(Ctl::Atom(!near).eg())), Ok(false));
    assert_eq!(verdict(&system, Query::Ltl(Ltl::Atom(near).eventually())), Ok(true));
    for query in
        [Query::Ctl(Ctl::Atom(far).ef()), Query::Ctl(Ctl::Atom(!far).eg()), Query::Ltl(Ltl::Atom(far).eventually())]
    {
        assert_eq!(verdict(&system, query), Err(Stop::Work.to_string()));
    }
}
