//! Warns of proofs that say less than they seem to (Beer and others, 2001). Each question gets little work: a warning
//! is given only when it is proved.

use std::sync::Arc;

use cverify_model::flatten::Question;
use cverify_model::{Budget, Expr, LocationKind, Ltl, Model, Procedure, Verdict};

use super::job::Job;
use super::portfolio::solve;
use super::{Decision, Engine, InternalError, Options};

const WORK_PER_ANTECEDENT: u64 = 400_000;
const WORK_FOR_DROPPED_RUNS: u64 = 40_000;

pub fn add_warnings(model: &Arc<Model>, decisions: &mut [Decision], budget: &Budget) -> Result<(), InternalError> {
    let options = Options { engine: Engine::Auto, jobs: Some(1), ..Options::default() };
    let holds = |question, work| -> Result<bool, InternalError> {
        Ok(solve(Job::new(model, question, &options, &Default::default()), &budget.with_work(work))?.verdict
            == Verdict::Holds)
    };
    let mut has_no_run = None;
    for (property, decision) in model.properties.iter().zip(decisions).filter(|(_, it)| it.verdict == Verdict::Holds) {
        for (text, antecedent) in &property.antecedents {
            if holds(Question::Never(*antecedent), WORK_PER_ANTECEDENT)? {
                decision.warnings.push(format!("the property holds vacuously: `{text}` is never true"));
            }
        }
        if has_no_run.is_none() {
            // Only an endless fair run refutes this formula, and a run that has ended is one.
            let no_run = Question::Ltl(Ltl::Atom(Expr::bool(false)).eventually());
            let may_drop = model.procedures.iter().any(has_assumption) || !model.fairness.recurring.is_empty();
            has_no_run = Some(may_drop && holds(no_run, WORK_FOR_DROPPED_RUNS)?);
        }
        if has_no_run == Some(true) {
            decision.warnings.push("the property may hold vacuously: assumptions drop every run".into());
        }
    }
    Ok(())
}

/// Whether the user's own code has a step that may not be possible, and no alternative to it.
fn has_assumption(procedure: &Procedure) -> bool {
    let mut places = procedure.locations.iter().zip(procedure.outgoing());
    !procedure.library
        && places.any(|(location, steps)| {
            let may_stop = steps.len() <= 1 && steps.iter().all(|&step| !procedure.transitions[step].guard.is_true());
            may_stop && location.kind == LocationKind::Plain && location.faults.is_empty()
        })
}
