//! Arithmetic on vectors of BDDs, least significant bit first, with SMT-LIB's meaning.

use cverify_model::BinaryOp;

use crate::symbolic::bdd::{Bdd, Manager};
use crate::symbolic::meter::Fallible;
use crate::symbolic::space::StateSet;

pub type Word = Vec<Bdd>;

pub fn constant(manager: &Manager, value: u128, width: usize) -> Word {
    (0..width).map(|position| manager.constant(value >> position & 1 == 1)).collect()
}

pub fn complement(word: &[Bdd]) -> Word {
    word.iter().map(|bit| !bit).collect()
}

pub fn choose(condition: &Bdd, then: &[Bdd], otherwise: &[Bdd]) -> Fallible<Word> {
    then.iter().zip(otherwise).map(|(then, otherwise)| condition.ite(then, otherwise)).collect()
}

pub fn equal(manager: &Manager, left: &[Bdd], right: &[Bdd]) -> Fallible<Bdd> {
    left.iter().zip(right).try_fold(manager.constant(true), |so_far, (left, right)| so_far.minus(&left.xor(right)?))
}

pub fn binary(manager: &Manager, op: BinaryOp, left: &[Bdd], right: &[Bdd]) -> Fallible<Word> {
    let bitwise = |gate: fn(&Bdd, &Bdd) -> Fallible<Bdd>| left.iter().zip(right).map(|(a, b)| gate(a, b)).collect();
    let (zero, sign) = (manager.constant(false), left.len() - 1);
    let magnitude = |word: &[Bdd]| negate_if(manager, &word[sign], word);
    match op {
        BinaryOp::And => bitwise(Bdd::and),
        BinaryOp::Or => bitwise(Bdd::or),
        BinaryOp::Xor => bitwise(Bdd::xor),
        BinaryOp::Add => Ok(add(left, right, zero)?.0),
        BinaryOp::Sub => Ok(subtract(manager, left, right)?.0),
        BinaryOp::Mul => multiply(manager, left, right),
        BinaryOp::UDiv => Ok(divide(manager, left, right)?.0),
        BinaryOp::URem => Ok(divide(manager, left, right)?.1),
        BinaryOp::SDiv => {
            let (quotient, _) = divide(manager, &magnitude(left)?, &magnitude(right)?)?;
            negate_if(manager, &left[sign].xor(&right[sign])?, &quotient)
        }
        BinaryOp::SRem => negate_if(manager, &left[sign], &divide(manager, &magnitude(left)?, &magnitude(right)?)?.1),
        BinaryOp::Shl => {
            let reversed: Word = left.iter().rev().cloned().collect();
            Ok(shift_down(&reversed, right, &zero)?.into_iter().rev().collect())
        }
        BinaryOp::LShr => shift_down(left, right, &zero),
        BinaryOp::AShr => shift_down(left, right, &left[sign]),
        BinaryOp::Concat => Ok([right, left].concat()),
        BinaryOp::Eq => Ok(vec![equal(manager, left, right)?]),
        BinaryOp::Ult => Ok(vec![less(manager, left, right)?]),
        BinaryOp::Slt => {
            let below = less(manager, &left[..sign], &right[..sign])?;
            Ok(vec![left[sign].xor(&right[sign])?.ite(&left[sign], &below)?])
        }
    }
}

fn less(manager: &Manager, left: &[Bdd], right: &[Bdd]) -> Fallible<Bdd> {
    left.iter().zip(right).try_fold(manager.constant(false), |below, (left, right)| left.xor(right)?.ite(right, &below))
}

/// The sum, and the carry out of it.
fn add(left: &[Bdd], right: &[Bdd], mut carry: Bdd) -> Fallible<(Word, Bdd)> {
    let mut sum = Vec::with_capacity(left.len());
    for (left, right) in left.iter().zip(right) {
        let differ = left.xor(right)?;
        sum.push(differ.xor(&carry)?);
        carry = differ.ite(&carry, left)?;
    }
    Ok((sum, carry))
}

/// The difference, and that nothing was borrowed.
fn subtract(manager: &Manager, left: &[Bdd], right: &[Bdd]) -> Fallible<(Word, Bdd)> {
    add(left, &complement(right), manager.constant(true))
}

fn negate_if(manager: &Manager, condition: &Bdd, word: &[Bdd]) -> Fallible<Word> {
    choose(condition, &subtract(manager, &constant(manager, 0, word.len()), word)?.0, word)
}

fn multiply(manager: &Manager, left: &[Bdd], right: &[Bdd]) -> Fallible<Word> {
    // A negative constant has many bits set, and its magnitude few.
    let is_negative = right.iter().filter(|bit| bit.is_true()).count() > right.len() / 2;
    let sign = manager.constant(is_negative);
    let mut product = constant(manager, 0, left.len());
    for (shift, bit) in negate_if(manager, &sign, right)?.iter().enumerate().filter(|(_, bit)| !bit.is_empty()) {
        let (sum, _) = add(&product[shift..], left, manager.constant(false))?;
        let upper = choose(bit, &sum, &product[shift..])?;
        product.splice(shift.., upper);
    }
    negate_if(manager, &sign, &product)
}

/// The quotient and remainder, by long division.
fn divide(manager: &Manager, dividend: &[Bdd], divisor: &[Bdd]) -> Fallible<(Word, Word)> {
    let mut quotient = Vec::new();
    let mut remainder = constant(manager, 0, dividend.len());
    for bit in dividend.iter().rev() {
        // The remainder has no more bits than have been brought down, so the one shifted out is zero.
        remainder.rotate_right(1);
        remainder[0] = bit.clone();
        let (reduced, fits) = subtract(manager, &remainder, divisor)?;
        remainder = choose(&fits, &reduced, &remainder)?;
        quotient.push(fits);
    }
    quotient.reverse();
    Ok((quotient, remainder))
}

fn shift_down(word: &[Bdd], amount: &[Bdd], fill: &Bdd) -> Fallible<Word> {
    amount.iter().enumerate().try_fold(word.to_vec(), |word, (position, bit)| {
        let distance = 1 << position.min(8);
        let shifted: Word = (0..word.len()).map(|at| word.get(at + distance).unwrap_or(fill).clone()).collect();
        choose(bit, &shifted, &word)
    })
}
