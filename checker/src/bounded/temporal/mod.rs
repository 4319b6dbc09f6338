//! CTL and LTL on paths of ever more steps, until those paths settle the formula one way or the other.

mod ctl;
mod path;

use cverify_model::{Budget, Ctl, Expr, Ltl, Outcome, Run, Stop, System};
use cverify_smt::{Executor, Solved, Symbols, solve_once};

use super::{Options, cut_short};
use crate::automaton::Automaton;
use crate::tuning::bounded::PROOF_WORK_PER_STEP;
use ctl::Round;
use path::{Moment, Path, Rules};

pub fn check_ctl(system: &System, formula: &Ctl, options: &Options, budget: &Budget) -> Result<Outcome, Stop> {
    deepen(system, options, budget, |round| round.decide(formula))
}

pub fn check_ltl(system: &System, formula: &Ltl, options: &Options, budget: &Budget) -> Result<Outcome, Stop> {
    match Automaton::violations(formula, budget) {
        Ok(automaton) => deepen(system, options, budget, |round| find_accepted_run(round, &automaton)),
        Err(why) => Ok(why.into()),
    }
}

fn deepen(
    system: &System,
    options: &Options,
    budget: &Budget,
    decide: impl Fn(&Round) -> Result<Option<Outcome>, Stop>,
) -> Result<Outcome, Stop> {
    let (mut steps, most) = (0, options.bound.unwrap_or(usize::MAX));
    while steps < most {
        steps = most.min(steps + 1 + steps / 4);
        budget.report(&format!("bmc: paths of {steps} steps"));
        let work = (steps < most).then(|| PROOF_WORK_PER_STEP * steps as u64);
        if let Some(outcome) = decide(&Round { system, steps, work, budget })? {
            return Ok(Outcome { statistics: vec![("steps", steps as u64)], ..outcome });
        }
    }
    Ok(cut_short(options))
}

/// Looks for a finite path into the automaton's sink or an accepted lasso, and then for a path that could become one.
fn find_accepted_run(round: &Round, automaton: &Automaton) -> Result<Option<Outcome>, Stop> {
    let &Round { system, steps, work, budget } = round;
    let mut executor = Executor::new(system, Symbols::default());
    let rules = Rules { steps, may_stutter: true, automaton: Some(automaton) };
    let path = Path::new(&mut executor, &Moment::initial(system), rules, budget)?;
    let lasso = path.lasso(&mut executor.symbols);
    let sinks_at = |(moment, reaches): (&Moment, &Expr)| {
        let readings = moment.readings(automaton).into_iter();
        reaches.and(Expr::any(readings.filter(|(transition, _)| Some(transition.to) == automaton.sink).map(|it| it.1)))
    };
    let sinks: Vec<Expr> = path.moments.iter().zip(&path.reaches).map(sinks_at).collect();
    let finite: Vec<Expr> = sinks.iter().enumerate().map(|(at, sinks)| sinks.and(!path.stutters_before(at))).collect();
    let infinite = Expr::all([path.is_whole(), lasso.closes, lasso.is_run]);
    if let Solved::Sat(solution) = solve_once(Expr::any(finite.iter().copied()).or(infinite), budget, None)? {
        let mut run = Run { initial: solution.initial_values(system), ..Run::default() };
        match finite.iter().position(|&sinks| solution.holds(sinks)) {
            Some(end) => _ = path.append_to(&mut run, end, &solution),
            None => path.append_lasso_to(&mut run, &lasso, &solution),
        }
        return Ok(Some(Outcome::violated(run)));
    }
    let possibly = Expr::any(sinks).or(path.is_whole().and(lasso.closes.or(lasso.is_irredundant)));
    Ok(matches!(solve_once(possibly, budget, work)?, Solved::Unsat).then(Outcome::holds))
}
