use cverify_model::{Budget, Expr, Sort, Value};

use super::ranges::solutions;
use crate::testing::{Logic, Shape, sweep};

#[test]
fn agrees_with_the_naive_evaluator_on_random_systems() {
    let check = |system: &_, query: &_| super::check(system, query, &Budget::default().with_work(60_000));
    let (proved, refuted) = sweep(Logic::Safety, &Shape::default(), 150, check);
    assert!(proved + refuted >= 130, "{proved} proved and {refuted} refuted, of 150");
}

#[test]
fn ranges_are_exactly_the_solutions() {
    let mut rng = fastrand::Rng::with_seed(7);
    let unknown = Expr::symbol(0, Sort::Bits(4));
    let comparison = |rng: &mut fastrand::Rng| {
        let mut term = unknown;
        for _ in 0..rng.u8(..4) {
            let constant = Expr::bits(rng.u128(..), term.width());
            let wider = term.width() + 1;
            term = [term + constant, constant - term, !term, term.zero_extend(wider), term.sign_extend(wider)]
                [rng.usize(..5)];
        }
        let limit = Expr::bits(rng.u128(..), term.width());
        [term.equals(limit), term.ult(limit), term.ule(limit), term.slt(limit), term.sle(limit)][rng.usize(..5)]
    };
    let mut solved = 0;
    for _ in 0..2000 {
        let (first, second) = (comparison(&mut rng), comparison(&mut rng));
        let condition = [first, !first, first.and(second), !first.or(second)][rng.usize(..4)];
        let Some((_, values)) = solutions(condition) else { continue };
        solved += 1;
        for value in 0..16 {
            let truth = |expr: Expr| expr.holds(&mut |_| Value::Scalar(value));
            assert_eq!(values.contains(value), truth(condition), "{condition:?} at {value}");
            assert_eq!(truth(values.to_expr(unknown)), truth(condition), "{condition:?} at {value}");
        }
    }
    assert!(solved > 1200, "{solved} of 2000 were solved");
}
