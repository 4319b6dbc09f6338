//! Which of the user's functions no run enters, and whether that leaves a module's proofs empty.

use std::sync::Arc;

use cverify_flatten::Question;
use cverify_frontend::ir::PROBED;
use cverify_model::{Budget, Expr, Mark, MarkId, Model};
use rustc_hash::FxHashSet;

use super::job::{Job, Shared};
use super::portfolio::{self, Effort, solve};
use super::{Decision, InternalError, Options, Verdict, sites};
use crate::load::{Loaded, UserFunction};
use crate::tuning::{WORK_ON_MODULE, WORK_ON_PROGRAM};

/// Those of which the model has no call at all.
pub fn never_called(loaded: &Loaded) -> Vec<String> {
    loaded.functions.iter().filter(|function| !function.is_called).map(|function| function.name.clone()).collect()
}

pub struct Coverage<'a> {
    pub loaded: &'a Loaded,
    pub model: &'a Arc<Model>,
    pub options: &'a Options,
    pub shared: &'a Shared,
    pub budget: &'a Budget,
}

impl Coverage<'_> {
    /// Returns the functions that no run enters, and takes back the proofs that say too little about the module.
    pub fn review(&self, decisions: &mut [Decision]) -> Result<Vec<String>, InternalError> {
        let mut not_run = never_called(self.loaded);
        let has_proof = decisions.iter().any(|decision| decision.verdict == Verdict::Holds);
        if !self.loaded.is_module {
            return if has_proof { self.review_program(not_run) } else { Ok(not_run) };
        }
        let mut wanted = self.entries();
        // Where the abstract interpreter has come to an end, it says enough about all but the probe.
        if let Some(found) = self.shared.analysis.finest() {
            let is_dead =
                |mark| sites::survey(&self.never_at(mark), &found).is_some_and(|it| sites::open(&it).next().is_none());
            not_run.extend(wanted.iter().filter(|it| it.0 != PROBED && is_dead(it.1)).map(|it| it.0.to_string()));
            wanted.retain(|it| it.0 == PROBED);
        }
        let reached = self.reached(&wanted, WORK_ON_MODULE);
        let mut doubt = None;
        for &(name, mark) in wanted.iter().filter(|(_, mark)| !reached.contains(mark)) {
            // Where not even one check is proved, this proof would fail too.
            let verdict = if has_proof { self.is_never_at(mark)? } else { None };
            match (name, verdict) {
                (PROBED, Some(true)) => doubt = Some("the driver's probe cannot succeed".to_string()),
                // Unless there was no time to look.
                (PROBED, None) if has_proof || !reached.is_empty() => {
                    doubt = Some("no run was found in which the driver's probe succeeds".into())
                }
                (_, Some(true)) => not_run.push(name.into()),
                _ => {}
            }
        }
        let is_missed = |function: &&UserFunction| function.is_exposed && !function.is_called;
        let missed: Vec<_> = self.loaded.functions.iter().filter(is_missed).map(|function| &*function.name).collect();
        let unserved = (!missed.is_empty()).then(|| {
            format!("the environment never calls {}, though the kernel or another module can", missed.join(", "))
        });
        for decision in decisions {
            match doubt.as_ref().or(unserved.as_ref()) {
                Some(why) if decision.verdict == Verdict::Holds => {
                    decision.withdraw(&format!("on every run that is modelled, but {why}"))
                }
                _ => decision.warnings.extend(doubt.clone().filter(|_| decision.verdict != Verdict::Violated)),
            }
        }
        Ok(not_run)
    }

    fn review_program(&self, mut not_run: Vec<String>) -> Result<Vec<String>, InternalError> {
        let wanted = self.entries();
        let reached = self.reached(&wanted, WORK_ON_PROGRAM);
        let budget = self.budget.with_work(WORK_ON_PROGRAM);
        for (name, mark) in wanted.into_iter().filter(|(_, mark)| !reached.contains(mark)) {
            if portfolio::run(&Arc::new(self.never_at(mark)), Effort::Quick(1), &budget)?.holds() {
                not_run.push(name.into());
            }
        }
        Ok(not_run)
    }

    /// The marks of the functions that the model calls, and of a successful probe.
    fn entries(&self) -> Vec<(&str, MarkId)> {
        let called = self.loaded.functions.iter().filter(|function| function.is_called).map(|function| &*function.name);
        let first = self.model.processes.first().map(|&first| &*self.model.procedures[first].name);
        let names = called.filter(|&name| Some(name) != first || self.loaded.is_module).chain([PROBED]);
        names.filter_map(|name| Some((name, self.model.find_mark(&Mark::Call(name.into()))?))).collect()
    }

    fn never_at(&self, mark: MarkId) -> Job {
        Job::new(self.model, Question::Never(Expr::at(mark)), &self.options.auxiliary(), self.shared)
    }

    fn reached(&self, wanted: &[(&str, MarkId)], work: u64) -> FxHashSet<MarkId> {
        if wanted.is_empty() {
            return FxHashSet::default();
        }
        self.shared.search.with(self.model, |search| {
            let (budget, is_done) =
                (self.budget.with_work(work), |marks: &FxHashSet<_>| wanted.iter().all(|it| marks.contains(&it.1)));
            while !is_done(&search.marks()) && search.advance(&budget) == Ok(true) {}
            search.marks()
        })
    }

    /// `None` if that is not decided.
    fn is_never_at(&self, mark: MarkId) -> Result<Option<bool>, InternalError> {
        let finding = solve(self.never_at(mark), &self.budget.with_work(WORK_ON_MODULE))?;
        Ok(finding.is_decided().then(|| finding.holds()))
    }
}
