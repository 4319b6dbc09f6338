//! Decides formulas that are mostly arithmetic, such as the conditions of an inductive invariant. Algebra comes
//! first, then integer arithmetic, then bits. Each is exact about wrapping, and a solution over integers is
//! evaluated before it is believed.

use std::collections::BTreeSet;

use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Budget, Expr, Kind, Sort, Stop, Value};
use rustc_hash::FxHashMap;

use crate::algebra::{Simplified, simplify};
use crate::integers::{is_arithmetic, is_nonlinear};
use crate::relax::Relaxation;
use crate::session::Session;
use crate::tuning::{
    FIRST_WORK, MOST_FACTORS, MOST_READS_TO_PROVE, MOST_SPLITS, PLAIN_FACTOR, WORK_A_FORMULA, WORK_A_NODE,
};
use crate::walk::{has_part, parts, rewrite};
use crate::{Solution, Solved, Solver, arrays, solve_once};

pub struct Prover {
    integers: Solver,
    bits: Solver,
    budget: Budget,
}

impl Prover {
    pub fn new(budget: &Budget) -> Prover {
        Prover { integers: Solver::new(budget), bits: Solver::new(budget), budget: budget.clone() }
    }

    /// A session about these formulas, in which `work` limits each query.
    pub fn session(&mut self, formulas: &[Expr], work: Option<u64>) -> Session<'_> {
        if formulas.iter().all(|&formula| is_plain(formula)) {
            Session::over_integers(&mut self.integers, formulas, work)
        } else {
            Session::over_bits(&mut self.bits, work)
        }
    }

    /// Whether the formula surely has no solution.
    pub fn refutes(&mut self, formula: Expr, work: Option<u64>) -> Result<bool, Stop> {
        Ok(self.solve(formula, work)?.is_unsat())
    }

    /// `work` is about the most that one method may spend.
    pub fn solve(&mut self, formula: Expr, work: Option<u64>) -> Result<Solved, Stop> {
        let Some((scalar, cells)) = arrays::eliminate(formula, MOST_READS_TO_PROVE) else {
            return solve_once(formula, &self.budget, work);
        };
        Ok(self.solve_scalar(scalar, work.unwrap_or(u64::MAX), MOST_SPLITS)?.map(|solution| cells.restore(solution)))
    }

    fn solve_scalar(&mut self, original: Expr, work: u64, splits: u32) -> Result<Solved, Stop> {
        self.budget.spend(WORK_A_FORMULA + WORK_A_NODE * parts(original).len() as u64)?;
        let Simplified { formula, definitions } = simplify(original);
        let solved = match formula.as_const() {
            Some(0) => Solved::Unsat,
            Some(_) => Solved::Sat(Solution::of_leaves(|leaf| Value::zero(leaf.sort()))),
            None if splits > 0 && has_products(formula) => self.solve_products(formula, work, splits - 1)?,
            None => self.take_turns(formula, work)?,
        };
        let defined = move |leaf| definitions.iter().find(|it| it.0 == leaf).map_or(leaf, |it| it.1);
        Ok(solved.map(|solution| Solution::of_leaves(move |leaf| solution.value(defined(leaf)))))
    }

    /// Looks for more that algebra can use: the cases of a choice, or an equation that inequalities imply.
    fn solve_products(&mut self, formula: Expr, work: u64, splits: u32) -> Result<Solved, Stop> {
        let sample = match self.by_integers(formula, false, work.min(FIRST_WORK))? {
            Solved::Unsat => return Ok(Solved::Unsat),
            Solved::Sat(sample) if sample.holds(formula) => return Ok(Solved::Sat(sample)),
            Solved::Sat(sample) => Some(sample),
            Solved::Unknown => None,
        };
        if let Some(cases) = cases(formula) {
            let mut solved = Solved::Unsat;
            for case in cases {
                match self.solve_scalar(case, work, splits)? {
                    Solved::Unsat => {}
                    Solved::Unknown => solved = Solved::Unknown,
                    found => return Ok(found),
                }
            }
            return Ok(solved);
        }
        for equation in sample.map_or(Vec::new(), |sample| likely_equations(formula, &sample)) {
            if let Solved::Unsat = self.by_integers(formula.and(!equation), false, FIRST_WORK)? {
                return self.solve_scalar(equation.and(formula), work, splits);
            }
        }
        self.take_turns(formula, work)
    }

    fn take_turns(&mut self, formula: Expr, most_work: u64) -> Result<Solved, Stop> {
        let has_nonlinear = has_part(formula, is_nonlinear);
        let mut tries_integers = !has_part(formula, |part| !is_arithmetic(part)) || formula.size() < 200;
        let factor = if is_plain(formula) { PLAIN_FACTOR } else { 1 };
        let mut work = FIRST_WORK.min(most_work);
        loop {
            if tries_integers {
                match self.by_integers(formula, has_nonlinear && work > FIRST_WORK, work.saturating_mul(factor))? {
                    Solved::Sat(solution) if !solution.holds(formula) => {
                        tries_integers = has_nonlinear && work <= FIRST_WORK
                    }
                    Solved::Unknown => {}
                    solved => return Ok(solved),
                }
            }
            let solved = if work <= FIRST_WORK && !has_nonlinear {
                Session::over_bits(&mut self.bits, Some(work)).solve_only(formula)?
            } else {
                solve_once(formula, &self.budget, Some(work))?
            };
            if !matches!(solved, Solved::Unknown) || work >= most_work {
                return Ok(solved);
            }
            work = work.saturating_mul(4).min(most_work);
        }
    }

    /// Solves the relaxation, so a solution need not be one of the formula.
    fn by_integers(&mut self, formula: Expr, keeps_products: bool, work: u64) -> Result<Solved, Stop> {
        let mut relaxation = Relaxation::new(keeps_products);
        let relaxed = relaxation.apply(formula).and(Expr::all(relaxation.lemmas));
        Session::over_integers(&mut self.integers, &[relaxed], Some(work)).solve_only(relaxed)
    }
}

/// Whether it multiplies two values of which neither is a constant.
pub fn has_products(expr: Expr) -> bool {
    has_part(expr, is_product)
}

fn is_product(expr: Expr) -> bool {
    is_nonlinear(expr) && matches!(expr.kind(), Kind::Binary(BinaryOp::Mul, ..))
}

/// Whether all its operations are much easier over integers than over bits.
fn is_plain(formula: Expr) -> bool {
    use BinaryOp::*;
    let is_easier = |part: Expr| match part.kind() {
        _ if part.sort().is_array() => false,
        Kind::Binary(Mul, _, factor) => factor.as_const().is_some_and(|factor| factor <= 16),
        Kind::Binary(op, ..) => part.sort() == Sort::Bool || matches!(op, Add | Sub),
        kind => !matches!(kind, Kind::Extract(..)),
    };
    !has_part(formula, |part| !is_easier(part))
}

/// The formula in either case of a choice inside a comparison of products.
fn cases(formula: Expr) -> Option<[Expr; 2]> {
    let mut compared = formula.atoms().into_iter().filter(|&atom| has_products(atom)).flat_map(parts);
    let test = compared.find_map(|part| if let Kind::Ite(test, ..) = part.kind() { Some(test) } else { None })?;
    let case = |truth| rewrite(formula, &mut FxHashMap::from_iter([(test, Expr::bool(truth))]), &mut |part| part);
    Some([test.and(case(true)), (!test).and(case(false))])
}

/// That a factor of a product has the small value that it has in the sample, or is that close to another factor.
fn likely_equations(formula: Expr, sample: &Solution) -> Vec<Expr> {
    let operands = parts(formula).into_iter().filter(|&part| is_product(part)).flat_map(|part| part.kind().operands());
    let factors: BTreeSet<Expr> = operands.filter(|factor| factor.is_free_leaf()).collect();
    let factors: Vec<Expr> = factors.into_iter().take(MOST_FACTORS).collect();
    let mut differences = factors.clone();
    for (at, &factor) in factors.iter().enumerate() {
        differences.extend(factors[..at].iter().filter(|it| it.sort() == factor.sort()).map(|&other| factor - other));
    }
    let valued = differences.into_iter().map(|term| (term, sample.scalar(term)));
    let small = valued.filter(|&(term, value)| value.wrapping_add(2) & mask(term.width()) <= 4);
    small.map(|(term, value)| term.equals(Expr::bits(value, term.width()))).collect()
}
