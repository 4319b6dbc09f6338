//! The bounded semantics of CTL (after Penczek, Woźna and Zbrzezny, 2002, and Zhang, 2009), with three truth values.
//!
//! With paths of `k` steps an `E` formula is *surely* true when such a path, or lasso, is a witness, and *possibly*
//! true when also a path that is not over yet could become one. Negation swaps the two. A path's choices are free
//! symbols under an even number of negations and quantified under an odd number.

use cverify_model::text::Printer;
use cverify_model::{Budget, Ctl, DeadEnds, Expr, Outcome, Run, Sort, Stop, System, Value};
use cverify_smt::{Executor, Solution, Solved, Solver, Symbols, solve_once};

use super::path::{Lasso, Moment, Path, Rules, choice};

/// A formula or its negation.
#[derive(Clone, Copy)]
struct Claim<'a> {
    formula: &'a Ctl,
    is_true: bool,
}

#[derive(Clone, Copy)]
struct Mode {
    /// Whether what the paths leave open counts as true.
    is_hopeful: bool,
    /// Whether the condition will be negated in the query.
    is_negated: bool,
}

const SURELY: Mode = Mode { is_hopeful: false, is_negated: false };
const POSSIBLY: Mode = Mode { is_hopeful: true, is_negated: false };

impl Mode {
    fn dual(self) -> Mode {
        Mode { is_hopeful: !self.is_hopeful, is_negated: !self.is_negated }
    }
}

/// The paths that could show an `E` formula.
struct Witness {
    condition: Expr,
    path: Path,
    end: End,
}

enum End {
    /// For each moment, whether the path ends there.
    At(Vec<Expr>),
    Loop(Lasso),
}

struct Evidence<'a> {
    run: Run,
    /// An `E` formula that is false where the run ends, which no run can show.
    unshown: Option<&'a Ctl>,
}

/// One query in the making.
struct Encoding<'a> {
    executor: Executor<'a>,
    steps: usize,
    budget: &'a Budget,
    /// Each name, with its bound symbols and its body.
    quantified: Vec<(Expr, Vec<Expr>, Expr)>,
}

pub struct Round<'a> {
    pub system: &'a System,
    pub steps: usize,
    /// For each query that only a proof needs.
    pub work: Option<u64>,
    pub budget: &'a Budget,
}

impl Round<'_> {
    pub fn decide(&self, formula: &Ctl) -> Result<Option<Outcome>, Stop> {
        let (initial, denial) = (Moment::initial(self.system), Claim { formula, is_true: false });
        if let Solved::Sat(solution) =
            self.solve(denial, &initial, SURELY, self.work.filter(|_| !formula.is_universal()))?
        {
            return self.conclude(denial, &solution).map(Some);
        }
        let Solved::Unsat = self.solve(denial, &initial, POSSIBLY, self.work)? else { return Ok(None) };
        let zeros = Solution::of_leaves(|leaf| Value::zero(leaf.sort()));
        self.conclude(Claim { formula, is_true: true }, &zeros).map(Some)
    }

    fn encoding(&self) -> Encoding<'_> {
        let executor = Executor::new(self.system, Symbols::default());
        Encoding { executor, steps: self.steps, budget: self.budget, quantified: Vec::new() }
    }

    fn solve(&self, claim: Claim, at: &Moment, mode: Mode, work: Option<u64>) -> Result<Solved, Stop> {
        let mut encoding = self.encoding();
        let condition = match claim.is_true {
            true => encoding.truth(claim.formula, at, mode)?,
            false => !encoding.truth(claim.formula, at, mode.dual())?,
        };
        encoding.solve(condition, work)
    }

    /// The verdict that a sure claim gives, with its evidence from one initial state.
    fn conclude(&self, claim: Claim, start: &Solution) -> Result<Outcome, Stop> {
        let run = Run { initial: start.initial_values(self.system), ..Run::default() };
        let mut evidence = Evidence { run, unshown: None };
        let has_path = self.show(claim, &Moment::initial(self.system).under(self.system, start), &mut evidence)?;
        let Some(Evidence { run, unshown }) = (has_path || !claim.is_true).then_some(evidence) else {
            return Ok(Outcome::holds());
        };
        let explanation = unshown.map(|it| Printer::new(&self.system.variables).falsehood(it, !run.steps.is_empty()));
        Ok(Outcome { explanation, ..Outcome::exhaustive(claim.is_true, Some(run)) })
    }

    /// Extends a run by as much of the reason for a sure claim as one path can show; says whether there was any.
    fn show<'f>(
        &self,
        Claim { formula, is_true }: Claim<'f>,
        at: &Moment,
        evidence: &mut Evidence<'f>,
    ) -> Result<bool, Stop> {
        match formula {
            Ctl::Not(inner) => self.show(Claim { formula: inner, is_true: !is_true }, at, evidence),
            Ctl::And(..) | Ctl::Or(..) => {
                let needs_both = matches!(formula, Ctl::And(..)) == is_true;
                for claim in formula.operands().into_iter().map(|formula| Claim { formula, is_true }) {
                    if needs_both {
                        if self.show(claim, at, evidence)? {
                            return Ok(true);
                        }
                    } else if let Solved::Sat(_) = self.solve(claim, at, SURELY, self.work)? {
                        return self.show(claim, at, evidence);
                    }
                }
                Ok(false)
            }
            Ctl::ExistsNext(goal) | Ctl::ExistsUntil(_, goal) | Ctl::ExistsGlobally(goal) if is_true => {
                let mut encoding = self.encoding();
                let Witness { condition, path, end } = encoding.witness(formula, at, SURELY)?;
                let Solved::Sat(solution) = encoding.solve(condition, None)? else { return Ok(false) };
                evidence.unshown = None;
                match end {
                    End::Loop(lasso) => path.append_lasso_to(&mut evidence.run, &lasso, &solution),
                    End::At(ends) => {
                        let end = ends.iter().take_while(|&&end| !solution.holds(end)).count();
                        if path.append_to(&mut evidence.run, end, &solution) {
                            let last = path.moments[end].under(self.system, &solution);
                            self.show(Claim { formula: goal, is_true }, &last, evidence)?;
                        }
                    }
                }
                Ok(true)
            }
            Ctl::Atom(_) => Ok(false),
            _ => {
                evidence.unshown = Some(formula);
                Ok(false)
            }
        }
    }
}

impl Encoding<'_> {
    fn solve(&self, condition: Expr, work: Option<u64>) -> Result<Solved, Stop> {
        if self.quantified.is_empty() || condition.is_closed() {
            return solve_once(condition, self.budget, work);
        }
        let mut solver = Solver::new(self.budget);
        solver.limit_queries(work);
        self.quantified.iter().for_each(|(name, bound, body)| solver.define_exists(*name, bound, *body));
        solver.assert(condition);
        solver.solve(&[])
    }

    fn truth(&mut self, formula: &Ctl, at: &Moment, mode: Mode) -> Result<Expr, Stop> {
        Ok(match formula {
            Ctl::Atom(atom) => at.state.evaluate(*atom),
            Ctl::Not(inner) => !self.truth(inner, at, mode.dual())?,
            Ctl::And(left, right) => self.truth(left, at, mode)?.and(self.truth(right, at, mode)?),
            Ctl::Or(left, right) => self.truth(left, at, mode)?.or(self.truth(right, at, mode)?),
            _ => {
                let first = self.executor.symbols.issued().len();
                // Inside its own quantifier, a body is not negated.
                let body = self.witness(formula, at, Mode { is_negated: false, ..mode })?.condition;
                let bound = self.executor.symbols.issued()[first..].to_vec();
                if !mode.is_negated || bound.is_empty() || body.is_closed() {
                    return Ok(body);
                }
                let name = self.executor.symbols.fresh(Sort::Bool);
                self.quantified.push((name, bound, body));
                name
            }
        })
    }

    fn path(&mut self, start: &Moment, steps: usize, may_stutter: bool) -> Result<Path, Stop> {
        Path::new(&mut self.executor, start, Rules { steps, may_stutter, automaton: None }, self.budget)
    }

    /// For each moment, that the path gets there and the formula has held at all before it.
    fn kept(&mut self, formula: &Ctl, path: &Path, mode: Mode) -> Result<Vec<Expr>, Stop> {
        let (mut kept, mut so_far) = (vec![Expr::bool(true)], Expr::bool(true));
        for (moment, &reaches) in path.moments.iter().zip(&path.reaches[1..]) {
            if !so_far.and(reaches).is_false() {
                so_far = so_far.and(self.truth(formula, moment, mode)?);
            }
            kept.push(so_far.and(reaches));
        }
        Ok(kept)
    }

    fn witness(&mut self, formula: &Ctl, at: &Moment, mode: Mode) -> Result<Witness, Stop> {
        match formula {
            Ctl::ExistsNext(next) => {
                let path = self.path(at, 1, self.executor.system.dead_ends == DeadEnds::Stutter)?;
                let condition = path.is_whole().and(self.truth(next, &path.moments[1], mode)?);
                Ok(Witness { condition, path, end: End::At(vec![Expr::bool(false), Expr::bool(true)]) })
            }
            Ctl::ExistsUntil(held, goal) => {
                let path = self.path(at, self.steps, false)?;
                let kept = self.kept(held, &path, mode)?;
                let ends = choice(&mut self.executor.symbols, kept.len());
                let arrives = Expr::any(ends.iter().zip(&kept).map(|(end, &kept)| end.and(kept)));
                let mut condition = arrives.and(self.truth(goal, &Moment::select(&path.moments, &ends), mode)?);
                if mode.is_hopeful {
                    condition = condition.or(kept[self.steps].and(path.never_repeats(|_, _| Expr::bool(true))));
                }
                Ok(Witness { condition, path, end: End::At(ends) })
            }
            Ctl::ExistsGlobally(held) => {
                let path = self.path(at, self.steps, true)?;
                let lasso = path.lasso(&mut self.executor.symbols);
                let goes_on = if mode.is_hopeful {
                    lasso.closes.or(lasso.is_irredundant)
                } else {
                    lasso.closes.and(lasso.is_run)
                };
                let condition = self.kept(held, &path, mode)?[self.steps].and(goes_on);
                Ok(Witness { condition, path, end: End::Loop(lasso) })
            }
            _ => unreachable!("only an `E` formula has a witness"),
        }
    }
}
