//! Counterexample-guided abstraction refinement (Clarke, Grumberg, Jha, Lu and Veith, 2000) on boolean programs (Ball
//! and Rajamani, 2001): abstract, check, test the counterexample, add predicates.
//!
//! Invariant: the boolean program has every run of the system. So a universal property that holds in it holds in the
//! system, and any other answer counts only if its run is real or the program is exact.

use std::time::Instant;

use cverify_abstraction::Abstractor;
use cverify_model::{Budget, Evidence, Outcome, Query, Round, Stop, System};

use crate::feasibility::{Feasibility, Tested};
use crate::{Options, boolean};

/// A model checker for boolean programs.
pub type Checker<'a> = &'a dyn Fn(&System, &Query, &Budget) -> Outcome;

/// Decides safety, CTL and LTL, starting from the query's own comparisons.
pub fn check(system: &System, query: &Query, checker: Checker, options: &Options, budget: &Budget) -> Outcome {
    let mut rounds = Vec::new();
    let outcome = refine(system, query, checker, options, &mut rounds, budget).unwrap_or_else(Outcome::from);
    Outcome { statistics: vec![("rounds", rounds.len() as u64)], rounds, ..outcome }
}

fn refine(
    system: &System,
    query: &Query,
    checker: Checker,
    options: &Options,
    rounds: &mut Vec<Round>,
    budget: &Budget,
) -> Result<Outcome, Stop> {
    let mut abstractor = Abstractor::new(system, query, budget);
    let mut feasibility = Feasibility::new(system, query, budget);
    abstractor.add_predicates(options.hints_for(system));
    loop {
        let started = Instant::now();
        let program = abstractor.boolean_program()?;
        budget.report(&format!("cegar: round {}, {} predicates", rounds.len() + 1, program.predicates.len()));
        let answer = checker(&program.system, &program.query, budget);
        let mut round = boolean::round_of(&program, options);
        let tested = match (answer.claim(), answer.run()) {
            (Err(why), _) => Tested::Stuck(why),
            (Ok(true), _) if query.is_universal() => Tested::Confirmed(Outcome::holds()),
            (Ok(false), Some(run)) if !matches!(query, Query::Ctl(_)) => feasibility.test(&program, run, &mut round)?,
            (Ok(holds), run) => feasibility.test_tree(&program, holds, run, &mut round)?,
        };
        let outcome = match tested {
            Tested::Confirmed(outcome) => Some(Outcome { explanation: answer.explanation, ..outcome }),
            Tested::Stuck(why) => Some(Evidence::None(why).into()),
            Tested::Spurious(predicates) => {
                (round.spurious, round.new_predicates) = (true, abstractor.add_predicates(predicates));
                round.new_predicates.is_empty().then(|| Outcome::unknown(crate::NO_PROGRESS))
            }
        };
        rounds.push(Round { time: started.elapsed(), ..round });
        if let Some(outcome) = outcome {
            return Ok(outcome);
        }
    }
}
