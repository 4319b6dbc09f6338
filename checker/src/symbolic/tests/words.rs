//! Systems over words that are too wide to enumerate, and loops that are too long to follow.

use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Expr, Goal, Ltl, Sort, Stop};

use super::*;
use crate::testing::build::{process, program, word};

fn int(value: i64) -> Expr {
    Expr::bits(value as u128, 32)
}

fn always() -> Expr {
    Expr::bool(true)
}

fn verdict(system: &System, query: Query) -> Result<bool, String> {
    let outcome = check(system, &query, &Budget::default().with_work(3_000_000));
    if !matches!(query, Query::Ctl(_)) {
        testing::check_run(system, &query, &outcome).unwrap();
    }
    outcome.claim()
}

/// Takes any number of requests and works them off, but sticks at `stuck`.
fn drain(stuck: i64) -> (System, Expr) {
    let (queued, busy) = (word(0, 32), word(1, 32));
    let is_stuck = queued.equals(int(stuck));
    let arrows = vec![
        (0, always(), vec![(queued, Expr::input(0, Sort::Bits(32))), (busy, int(1))], 1),
        (1, int(0).slt(queued), vec![], 2),
        (2, !is_stuck, vec![(queued, queued - int(1))], 1),
        (2, is_stuck, vec![], 1),
        (1, queued.sle(int(0)), vec![(busy, int(0))], 0),
    ];
    (program(&[(32, Some(0)); 2], arrows), busy.is_nonzero())
}

#[test]
fn a_countdown_from_any_int_ends_unless_it_sticks() {
    for (stuck, expected) in [(-1, Ok(true)), (1_000_003, Ok(false))] {
        let (system, busy) = drain(stuck);
        assert_eq!(verdict(&system, Query::Ctl(Ctl::Atom(busy).implies(Ctl::Atom(!busy).af()).ag())), expected);
        assert_eq!(verdict(&system, Query::Ltl(Ltl::Atom(!busy).eventually().always())), expected);
    }
}

#[test]
fn steps_of_two_miss_zero_from_an_odd_start() {
    for (step, expected) in [(1, Ok(true)), (2, Ok(false)), (3, Ok(true))] {
        let left = word(0, 32);
        let system = program(&[(32, None)], vec![(0, left.is_nonzero(), vec![(left, left - int(step))], 0)]);
        assert_eq!(verdict(&system, Query::Ctl(Ctl::Atom(!left.is_nonzero()).ef())), expected);
    }
}

#[test]
fn two_counters_keep_their_ratio_for_a_billion_iterations() {
    let (iterations, total) = (word(0, 32), word(1, 32));
    let more = iterations.slt(int(1_000_000_000));
    let arrows =
        vec![(0, more, vec![(iterations, iterations + int(1)), (total, total + int(2))], 0), (0, !more, vec![], 1)];
    let system = program(&[(32, Some(0)); 2], arrows);
    assert_eq!(count_states(&system, &Budget::default()), Ok(1_000_000_002u32.into()));
    assert_eq!(verdict(&system, Query::Safety(Goal::State(int(2_000_000_000).slt(total)))), Ok(true));
    assert_eq!(verdict(&system, Query::Ctl(Ctl::Atom(total.equals(int(2_000_000_000))).af())), Ok(true));
    assert_eq!(verdict(&system, Query::Ctl(Ctl::Atom(total.equals(int(1_999_999_999))).ef())), Ok(false));
}

#[test]
fn a_countdown_beside_a_spinning_thread_needs_fairness() {
    let left = word(0, 32);
    let arrows = vec![(0, left.is_nonzero(), vec![(left, left - int(1))], 0), (0, !left.is_nonzero(), vec![], 1)];
    let mut system = program(&[(32, None)], arrows);
    system.processes.push(process(vec![(0, always(), vec![], 0)]));
    for (weak, expected) in [(true, Ok(true)), (false, Ok(false))] {
        system.fairness.weak = weak;
        assert_eq!(verdict(&system, Query::Ltl(Ltl::Atom(!left.is_nonzero()).eventually())), expected);
    }
}

#[test]
fn what_cannot_be_accelerated_stops_with_the_budget() {
    let seed = word(0, 32);
    let system = program(&[(32, Some(1))], vec![(0, always(), vec![(seed, seed * int(5) + int(1))], 0)]);
    assert_eq!(count_states(&system, &Budget::default().with_work(50_000)), Err(Halt::Budget(Stop::Work)));
}

#[test]
fn circuits_agree_with_the_evaluator() {
    use BinaryOp::*;
    const WIDTH: u32 = 3;
    let (left, right) = (word(0, WIDTH), word(1, WIDTH));
    let system = program(&[(WIDTH, None); 2], vec![(0, always(), vec![], 1)]);
    for op in [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, Concat, Eq, Ult, Slt] {
        let pairs = (0..=mask(WIDTH)).flat_map(|a| (0..=mask(WIDTH)).map(move |b| (a, b)));
        let mismatches = pairs.map(|(a, b)| {
            let (a, b) = (Expr::bits(a, WIDTH), Expr::bits(b, WIDTH));
            let differs = |right| !Expr::binary(op, left, right).equals(Expr::binary(op, a, b));
            left.equals(a).and(right.equals(b)).and(differs(right).or(differs(b)))
        });
        assert_eq!(verdict(&system, Query::Safety(Goal::State(Expr::any(mismatches)))), Ok(true), "{op:?}");
    }
}

/// Seven bits are few enough for the naive evaluator, and count for long enough to be accelerated.
#[test]
fn accelerated_random_counters_agree_with_the_naive_evaluator() {
    const WIDTH: u32 = 7;
    let counter = word(0, WIDTH);
    for seed in 0..40 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut constant = || Expr::bits(rng.u128(..), WIDTH);
        let atoms = [counter.ult(constant()), counter.equals(constant()), counter.slt(constant())];
        let mut arrow = |from| {
            let guard = [always(), atoms[0], !atoms[1], !atoms[2]][rng.usize(..4)];
            let step = Expr::bits([0, 1, 1, 2][rng.usize(..4)], WIDTH);
            (from, guard, vec![(counter, counter + step)], rng.u32(..2))
        };
        let mut system = program(&[(WIDTH, Some(0))], vec![arrow(0), arrow(1), arrow(1)]);
        system.fairness.recurring.extend((seed % 3 == 0).then_some(atoms[2]));
        let [low, exact, negative] = atoms.map(Ctl::Atom);
        let formulas = [exact.clone().af(), low.eg().ef(), exact.clone().ef().ag(), negative.au(exact).ef()];
        let queries =
            formulas.map(Query::Ctl).into_iter().chain([Query::Ltl(testing::random_ltl(rng, &atoms, 2, false))]);
        for query in queries {
            let case = Case { seed, holds: testing::holds(&system, &query, usize::MAX).unwrap(), system, query };
            case.assert_decided(&check(&case.system, &case.query, &Budget::default()));
            system = case.system;
        }
    }
}
