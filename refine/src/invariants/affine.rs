//! The linear equations modulo a power of two that all states seen so far satisfy. They include parity and other
//! congruences, and survive wrapping (Müller-Olm and Seidl, "Analysis of modular arithmetic").

use cverify_model::Expr;
use cverify_model::expr::{mask, signed};
use cverify_smt::inverse_of_odd;

use crate::quantity::Quantity;
use crate::tuning::invariants::LARGEST_AFFINE_COEFFICIENT;

#[derive(Clone)]
pub struct Affine {
    width: u32,
    numbers: Vec<Quantity>,
    /// A coefficient for each number and then a constant, whose sum is zero.
    rows: Vec<Vec<u128>>,
}

impl Affine {
    /// No number is wider than `width`. Equations among narrower ones alone are left out.
    pub fn new(numbers: Vec<Quantity>, width: u32) -> Affine {
        let unit = |one: usize| (0..=numbers.len()).map(|at| u128::from(at == one)).collect();
        Affine { width, rows: (0..=numbers.len()).map(unit).collect(), numbers }
    }

    pub fn admit(&mut self, value: &dyn Fn(Expr) -> u128) {
        let all = mask(self.width);
        let point: Vec<u128> = self.numbers.iter().map(|it| it.read(value(it.term)) as u128).chain([1]).collect();
        let residue = |row: &Vec<u128>| {
            row.iter().zip(&point).fold(0u128, |sum, (factor, &value)| sum.wrapping_add(factor.wrapping_mul(value)))
                & all
        };
        let residues: Vec<u128> = self.rows.iter().map(residue).collect();
        let broken = (0..residues.len()).rev().filter(|&at| residues[at] != 0);
        let Some(pivot) = broken.min_by_key(|&at| residues[at].trailing_zeros()) else { return };
        let twos = residues[pivot].trailing_zeros();
        let unit = scaled(&self.rows[pivot], inverse_of_odd(residues[pivot] >> twos), all);
        self.rows.iter_mut().zip(residues).for_each(|(row, residue)| subtract(row, residue >> twos, &unit, all));
        self.rows[pivot] = scaled(&unit, 1 << (self.width - twos), all);
        self.rows.retain(|row| row.iter().any(|&factor| factor != 0));
    }

    pub fn conditions(&self) -> Vec<Expr> {
        self.echelon().iter().filter_map(|row| self.equation(row)).collect()
    }

    /// The same equations, each with a number that the later ones do not have.
    fn echelon(&self) -> Vec<Vec<u128>> {
        let all = mask(self.width);
        let mut rows = self.rows.clone();
        for done in 0..rows.len() {
            let cells =
                (0..self.numbers.len()).rev().flat_map(|column| (done..rows.len()).map(move |row| (row, column)));
            let nonzero = cells.filter(|&(row, column)| rows[row][column] != 0);
            let rank = |&(row, column): &(usize, usize)| {
                (rows[row][column].trailing_zeros(), self.width - self.numbers[column].term.width())
            };
            let Some((row, column)) = nonzero.min_by_key(rank) else { break };
            rows.swap(done, row);
            let twos = rows[done][column].trailing_zeros();
            let pivot = scaled(&rows[done], inverse_of_odd(rows[done][column] >> twos), all);
            for row in &mut rows {
                let factor = (signed(row[column], self.width) / (1 << twos)) as u128;
                subtract(row, factor, &pivot, all);
            }
            rows[done] = pivot;
        }
        rows
    }

    fn equation(&self, row: &[u128]) -> Option<Expr> {
        let twos = row.iter().map(|factor| factor.trailing_zeros()).min().filter(|&twos| twos < self.width)?;
        let width = self.width - twos;
        let small = |odd: u128| {
            let row: Vec<i128> =
                row.iter().map(|factor| signed((factor >> twos).wrapping_mul(odd) & mask(width), width)).collect();
            let is_small = |factor: &i128| factor.unsigned_abs() <= LARGEST_AFFINE_COEFFICIENT;
            row[..self.numbers.len()].iter().all(is_small).then_some(row)
        };
        let row = (1..32).step_by(2).find_map(small)?;
        self.numbers.iter().zip(&row).find(|&(number, &factor)| factor != 0 && number.term.width() == self.width)?;
        let terms = self.numbers.iter().map(|number| number.resized(width)).chain([Expr::bits(1, width)]);
        Some(sum_is_zero(terms.zip(row), width))
    }
}

/// That the terms times their factors add up to zero, written without negative factors.
pub fn sum_is_zero(terms: impl Iterator<Item = (Expr, i128)>, width: u32) -> Expr {
    let mut sides = [Expr::bits(0, width); 2];
    for (term, factor) in terms {
        let side = &mut sides[usize::from(factor < 0)];
        *side = *side + term * Expr::bits(factor.unsigned_abs(), width);
    }
    sides[0].equals(sides[1])
}

fn scaled(row: &[u128], factor: u128, all: u128) -> Vec<u128> {
    row.iter().map(|cell| cell.wrapping_mul(factor) & all).collect()
}

fn subtract(row: &mut [u128], factor: u128, other: &[u128], all: u128) {
    row.iter_mut().zip(other).for_each(|(cell, other)| *cell = cell.wrapping_sub(other.wrapping_mul(factor)) & all);
}
