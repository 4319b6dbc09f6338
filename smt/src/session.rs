//! A few incremental queries about the same formulas, over integers or over bits.

use std::collections::BTreeSet;

use cverify_model::expr::mask;
use cverify_model::{Expr, Sort, Stop, Value};
use rustc_hash::FxHashMap;

use crate::integers::Integers;
use crate::{Answer, Solution, Solved, Solver};

/// Its assertions end with it.
pub struct Session<'a> {
    solver: &'a mut Solver,
    /// With the leaves of the formulas, unless the session is over bits.
    integers: Option<(Integers, BTreeSet<Expr>)>,
}

impl<'a> Session<'a> {
    /// `work` limits each query.
    pub(crate) fn over_bits(solver: &'a mut Solver, work: Option<u64>) -> Session<'a> {
        solver.limit_queries(work);
        solver.push();
        Session { solver, integers: None }
    }

    /// Integer arithmetic must be able to express the formulas.
    pub(crate) fn over_integers(solver: &'a mut Solver, formulas: &[Expr], work: Option<u64>) -> Session<'a> {
        let mut session = Session::over_bits(solver, work);
        let mut integers = Integers::new(formulas.iter().copied(), true);
        let leaves: BTreeSet<Expr> = formulas.iter().flat_map(|formula| formula.leaves()).collect();
        for &leaf in &leaves {
            session.solver.native.assert(&integers.range(leaf));
        }
        session.integers = Some((integers, leaves));
        session
    }

    pub(crate) fn solve_only(mut self, formula: Expr) -> Result<Solved, Stop> {
        self.assert(formula);
        self.solve()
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

fn solution(solver: &Solver, integers: &mut Integers, leaves: &BTreeSet<Expr>) -> Option<Solution> {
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
