//! The polynomial equations that sample states satisfy, by the Buchberger-Möller algorithm: monomials are taken in
//! ascending order, and one whose values depend linearly on those of earlier ones gives an equation. The arithmetic
//! is modulo a prime, and an equation counts only if its coefficients turn out to be small integers.

use cverify_model::Expr;
use indexmap::IndexSet;

use super::affine::sum_is_zero;
use crate::quantity::Quantity;
use crate::tuning::invariants::{
    HIGHEST_DEGREE, LARGEST_COEFFICIENT, LARGEST_DENOMINATOR, MOST_MONOMIALS, SPARE_POINTS,
};

const PRIME: u64 = (1 << 31) - 1;

/// The equations of degree two or more. Each point has a value for each number.
pub fn equations(numbers: &[Quantity], points: &IndexSet<Vec<i128>>) -> Vec<Expr> {
    // A monomial is the positions of its factors, in ascending order.
    let mut independent: Vec<Vec<usize>> = Vec::new();
    let mut leading: Vec<Vec<usize>> = Vec::new();
    // The position of a one, and the values at the points followed by the coefficients that give them.
    let mut basis: Vec<(usize, Vec<u64>)> = Vec::new();
    let mut pending = std::collections::VecDeque::from([Vec::new()]);
    let mut equations = Vec::new();
    while let Some(monomial) = pending.pop_front() {
        if independent.len() >= MOST_MONOMIALS.min(points.len().saturating_sub(SPARE_POINTS)) {
            break;
        }
        if leading.iter().any(|divisor| divides(divisor, &monomial)) {
            continue;
        }
        let value =
            |point: &Vec<i128>| monomial.iter().fold(1, |product, &at| (product * point[at]).rem_euclid(PRIME.into()));
        let mut row: Vec<u64> = points.iter().map(|point| value(point) as u64).collect();
        row.extend((0..=MOST_MONOMIALS).map(|at| u64::from(at == independent.len())));
        for (pivot, other) in &basis {
            let factor = PRIME - row[*pivot];
            row.iter_mut().zip(other).for_each(|(cell, other)| *cell = (*cell + factor * other) % PRIME);
        }
        if let Some(pivot) = row[..points.len()].iter().position(|&cell| cell != 0) {
            let factor = inverse(row[pivot]);
            basis.push((pivot, row.iter().map(|cell| cell * factor % PRIME).collect()));
            let further =
                (monomial.last().copied().unwrap_or(0)..numbers.len()).filter(|_| monomial.len() < HIGHEST_DEGREE);
            pending.extend(further.map(|factor| [&monomial[..], &[factor]].concat()));
            independent.push(monomial);
        } else {
            if monomial.len() > 1 {
                equations.extend(equation(numbers, independent.iter().chain([&monomial]), &row[points.len()..]));
            }
            leading.push(monomial);
        }
    }
    equations
}

fn equation<'a>(
    numbers: &[Quantity],
    monomials: impl Iterator<Item = &'a Vec<usize>>,
    coefficients: &[u64],
) -> Option<Expr> {
    let centred = |value: u64| i128::from((value + PRIME / 2) % PRIME) - i128::from(PRIME / 2);
    let mut multiples =
        (1..=LARGEST_DENOMINATOR).map(|by| coefficients.iter().map(|it| centred(it * by)).collect::<Vec<_>>());
    let integers = multiples.find(|integers| integers.iter().all(|it| it.abs() <= LARGEST_COEFFICIENT))?;
    let terms: Vec<(&Vec<usize>, i128)> = monomials.zip(integers).filter(|&(_, factor)| factor != 0).collect();
    let width = terms.iter().flat_map(|(monomial, _)| *monomial).map(|&at| numbers[at].term.width()).max()?;
    let product =
        |monomial: &[usize]| monomial.iter().fold(Expr::bits(1, width), |it, &at| it * numbers[at].resized(width));
    Some(sum_is_zero(terms.iter().map(|&(monomial, factor)| (product(monomial), factor)), width))
}

fn divides(divisor: &[usize], monomial: &[usize]) -> bool {
    let mut factors = monomial.iter();
    divisor.iter().all(|wanted| factors.any(|factor| factor == wanted))
}

/// By Fermat's little theorem.
fn inverse(value: u64) -> u64 {
    let step =
        |power: u64, bit: u32| power * power % PRIME * if (PRIME - 2) >> bit & 1 == 1 { value } else { 1 } % PRIME;
    (0..31).rev().fold(1, step)
}
