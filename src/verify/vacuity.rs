//! Finds proofs that say less than they seem to (Beer and others, 2001). Each question gets little work, and only an
//! answer that is proved counts.

use std::sync::Arc;

use cverify_flatten::Question;
use cverify_model::{Budget, Expr, LocationKind, Ltl, Mark, Model, Procedure, Property, Specification};

use super::job::{Job, Shared};
use super::portfolio::solve;
use super::{Decision, InternalError, Options, Verdict};
use crate::tuning::{WORK_FOR_DROPPED_RUNS, WORK_PER_ATOM};

pub struct Vacuity<'a> {
    model: &'a Arc<Model>,
    options: &'a Options,
    shared: &'a Shared,
    /// Once it has been asked: why every proof is empty, if it is.
    emptiness: Option<Option<String>>,
}

impl<'a> Vacuity<'a> {
    pub fn new(model: &'a Arc<Model>, options: &'a Options, shared: &'a Shared) -> Vacuity<'a> {
        Vacuity { model, options, shared, emptiness: None }
    }

    /// Takes back an empty proof, and warns of an implication whose condition is never met.
    pub fn review(
        &mut self,
        property: &Property,
        decision: &mut Decision,
        budget: &Budget,
    ) -> Result<(), InternalError> {
        let has_witness = matches!(&property.specification, Specification::Ctl(formula) if formula.is_existential());
        let is_modelled = self.shared.net.as_ref().is_none_or(|net| net.is_exact());
        if decision.verdict != Verdict::Holds || has_witness || !is_modelled {
            return Ok(());
        }
        if self.emptiness.is_none() {
            self.emptiness = Some(self.why_empty(budget)?);
        }
        if let Some(Some(why)) = &self.emptiness {
            decision.withdraw(&format!("on every run, but {why}"));
            return Ok(());
        }
        for (text, antecedent) in &property.antecedents {
            if self.proves(Question::Never(*antecedent), WORK_PER_ATOM, budget)? {
                decision.warnings.push(format!("the property holds vacuously: `{text}` is never true"));
            }
        }
        Ok(())
    }

    fn proves(&self, question: Question, work: u64, budget: &Budget) -> Result<bool, InternalError> {
        let options = Options { jobs: Some(1), ..self.options.auxiliary() };
        let job = Job::new(self.model, question, &options, &Shared { net: None, ..self.shared.clone() });
        Ok(solve(job, &budget.with_work(work))?.holds())
    }

    fn why_empty(&self, budget: &Budget) -> Result<Option<String>, InternalError> {
        for name in &self.options.named_functions {
            let entered = self.model.find_mark(&Mark::Call(name.clone())).map_or(Expr::bool(false), Expr::at);
            if self.proves(Question::Never(entered), WORK_PER_ATOM, budget)? {
                return Ok(Some(format!("`{name}` never starts")));
            }
        }
        let drops = |procedure| has_assumption(procedure, self.options.assume_defined);
        let may_drop = self.model.procedures.iter().any(drops) || !self.model.fairness.recurring.is_empty();
        // Only an endless fair run refutes this formula, and a run that has ended is one.
        let no_run = Question::Ltl(Ltl::Atom(Expr::bool(false)).eventually());
        let is_empty = may_drop && self.proves(no_run, WORK_FOR_DROPPED_RUNS, budget)?;
        Ok(is_empty.then(|| "assumptions drop every run".into()))
    }
}

/// Whether the user's own code has a step that may not be possible, and no alternative to it.
fn has_assumption(procedure: &Procedure, counts_faults: bool) -> bool {
    let mut places = procedure.locations.iter().zip(procedure.outgoing());
    !procedure.library
        && places.any(|(location, steps)| {
            let may_stop = steps.len() <= 1 && steps.iter().all(|&step| !procedure.transitions[step].guard.is_true());
            may_stop && location.kind == LocationKind::Plain && (location.faults.is_empty() || counts_faults)
        })
}
