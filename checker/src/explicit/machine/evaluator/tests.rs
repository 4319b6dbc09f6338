use cverify_model::{Scope, System, Variable};
use fastrand::Rng;

use super::*;
use crate::explicit::machine::layout::Layout;

const WIDTHS: [u32; 4] = [1, 8, 32, 64];

fn boundary(rng: &mut Rng, width: u32) -> u128 {
    let near = [0, mask(width) / 2, rng.u128(..)][rng.usize(..3)];
    near.wrapping_add_signed(rng.i128(-2..=2)) & mask(width)
}

fn term(rng: &mut Rng, width: u32, depth: u32) -> Expr {
    use BinaryOp::*;
    match rng.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => Expr::bits(boundary(rng, width), width),
        1 => {
            let number = WIDTHS.iter().position(|&own| own == width).unwrap_or(rng.usize(..WIDTHS.len()));
            Expr::var(VarId::new(number), Sort::Bits(WIDTHS[number])).resize(width, rng.bool())
        }
        2 => condition(rng, depth - 1).ite(term(rng, width, depth - 1), !term(rng, width, depth - 1)),
        3 => term(rng, 64, depth - 1).concat(term(rng, 64, depth - 1)).extract(rng.u32(..=128 - width), width),
        _ => {
            let op = rng.choice([And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr]).unwrap();
            Expr::binary(op, term(rng, width, depth - 1), term(rng, width, depth - 1))
        }
    }
}

fn condition(rng: &mut Rng, depth: u32) -> Expr {
    let width = rng.choice([1, 8, 32, 64, 128]).unwrap();
    let op = rng.choice([BinaryOp::Eq, BinaryOp::Ult, BinaryOp::Slt]).unwrap();
    let positive = match rng.u8(..if depth == 0 { 1 } else { 3 }) {
        0 => Expr::binary(op, term(rng, width, depth), term(rng, width, depth)),
        _ => condition(rng, depth - 1).and(condition(rng, depth - 1)),
    };
    if rng.bool() { positive } else { !positive }
}

#[test]
fn compiled_code_agrees_with_the_reference_evaluator() {
    let variable = |width| Variable { initial: None, ..Variable::new("v", Sort::Bits(width), Scope::Global) };
    let layout = Layout::new(
        &System { variables: WIDTHS.map(variable).into(), ..System::default() },
        &[false; 4],
        &vec![None; 4],
    );
    let (mut rng, mut evaluator) = (Rng::with_seed(1), Evaluator::new(layout.variables.clone()));
    for round in 0..6000 {
        let expr = if round % 3 == 0 { term(&mut rng, 64, 3) } else { condition(&mut rng, round % 4) };
        let (values, mut state) = (WIDTHS.map(|width| boundary(&mut rng, width)), vec![0; layout.words]);
        layout.variables.iter().zip(values).for_each(|(slot, value)| slot.value.set(&mut state, value as u64));
        let expected = expr.evaluate(&mut |leaf| Value::Scalar(values[leaf.as_var().unwrap().index()]));
        let code = evaluator.compile(expr);
        assert_eq!(u128::from(evaluator.value(code, &state)), expected.scalar(), "{expr:?} at {values:?}");
    }
}
