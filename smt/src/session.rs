//! A few incremental queries about the same formulas, over integers or over bits.

use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Expr, Kind, Sort, Stop, Value};
use rustc_hash::FxHashMap;

use crate::integers::Integers;
use crate::{Answer, Solution, Solved, Solver};

/// Its assertions end with it.
pub struct Session<'a> {
    solver: &'a mut Solver,
    /// With the leaves of the formulas, unless the session is over bits.
    integers: Option<(Integers, Vec<Expr>)>,
}

impl<'a> Session<'a> {
    pub(crate) fn over_bits(solver: &'a mut Solver) -> Session<'a> {
        solver.push();
        Session { solver, integers: None }
    }

    /// Integer arithmetic must be able to express the formulas.
    pub(crate) fn over_integers(solver: &'a mut Solver, formulas: &[Expr]) -> Session<'a> {
        solver.push();
        let mut integers = Integers::new(formulas.iter().copied(), true);
        let mut leaves: Vec<Expr> = formulas.iter().flat_map(|formula| formula.leaves()).collect();
        leaves.sort_unstable();
        leaves.dedup();
        for &leaf in leaves.iter() {
            solver.native.assert(&integers.range(leaf));
        }
        Session { solver, integers: Some((integers, leaves)) }
    }

    /// The condition compares and combines the session's formulas and constants.
    pub fn assert(&mut self, condition: Expr) {
        match &mut self.integers {
            Some((integers, _)) => self.solver.native.assert(&integers.condition(condition)),
            None => self.solver.assert(condition),
        }
    }

    pub fn solve(&mut self) -> Result<Solved, Stop> {
        let Some((integers, leaves)) = &mut self.integers else { return self.solver.solve(&[]) };
        Ok(match self.solver.check(&[])? {
            Answer::Sat => solution(self.solver, integers, leaves).map_or(Solved::Unknown, Solved::Sat),
            Answer::Unsat => Solved::Unsat,
            Answer::Unknown => Solved::Unknown,
        })
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.solver.pop();
    }
}

fn solution(solver: &Solver, integers: &mut Integers, leaves: &[Expr]) -> Option<Solution> {
    let model = solver.native.model()?;
    let mut values = FxHashMap::default();
    for &leaf in leaves {
        let bits = if leaf.sort() == Sort::Bool {
            model.scalar(&integers.condition(leaf))
        } else {
            let number = model.evaluate(&integers.number(leaf)).as_int()?;
            number.as_i128().map(|number| number as u128).or(number.as_u128())? & mask(leaf.width())
        };
        values.insert(leaf, bits);
    }
    Some(Solution::of_leaves(move |leaf| {
        values.get(&leaf).map_or(Value::zero(leaf.sort()), |&bits| Value::Scalar(bits))
    }))
}

/// Whether the outermost operation is one that is much easier over integers than over bits.
pub(crate) fn is_plain(expr: Expr) -> bool {
    use BinaryOp::*;
    match expr.kind() {
        _ if expr.sort().is_array() => false,
        Kind::Binary(Mul, _, factor) => factor.as_const().is_some_and(|factor| factor <= 16),
        Kind::Binary(op, ..) => expr.sort() == Sort::Bool || matches!(op, Add | Sub),
        kind => !matches!(kind, Kind::Extract(..)),
    }
}
