//! The guided search as an engine. One search serves all the questions about a model, and goes on where it was stopped.

use std::sync::{Arc, Mutex, PoisonError};

use cverify_checker::guided::{Search, Violation};
use cverify_flatten::Question;
use cverify_model::{Budget, LocationKind, Model};

use super::Engine;
use super::finding::Finding;
use super::job::Job;
use super::judge::judge_witness;
use crate::tuning::GUIDED_WORK;

#[derive(Clone, Default)]
pub struct SharedSearch(Arc<Mutex<Option<Search>>>);

impl SharedSearch {
    pub fn has_ended(&self) -> bool {
        self.0.try_lock().is_ok_and(|search| search.as_ref().is_some_and(Search::has_ended))
    }

    pub fn with<T>(&self, model: &Arc<Model>, work: impl FnOnce(&mut Search) -> T) -> T {
        work(self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| Search::new(model)))
    }
}

pub fn suits(job: &Job) -> bool {
    job.is_built_in() && job.question != Question::WaitCycle && job.options.contexts.is_none() && !job.is_searched
}

fn answers(job: &Job, violation: Violation) -> bool {
    match (&job.question, violation) {
        (Question::Faults(check), Violation::Fault(kind, site)) => {
            check.is_violated_by(kind) && !job.ignored_sites.contains(&site)
        }
        (Question::Race, Violation::Race(variable)) => {
            job.model.locations().flat_map(|at| &at.accesses).any(|it| it.variable == variable && !it.intended)
        }
        (Question::Deadlock, Violation::Deadlock) => true,
        (question, violation) => *question == Question::Leak && violation == Violation::Leak,
    }
}

pub fn run(job: &Job, budget: &Budget) -> Finding {
    let is_brief = job.options.engine == Engine::Auto && !job.options.is_driver;
    let brief = is_brief.then(|| budget.with_work(GUIDED_WORK));
    job.shared.search.with(&job.model, |search| {
        let finding = look(job, search, brief.as_ref().unwrap_or(budget));
        if is_brief {
            return if finding.is_final() { finding } else { Finding::unknown("no guided run met a violation") };
        }
        let counts = Vec::from_iter(search.statistics().iter().map(|(name, count)| format!("{count} {name}")));
        budget.report(&format!("guided: {}", counts.join(", ")));
        Finding { statistics: search.statistics(), ..finding }
    })
}

fn look(job: &Job, search: &mut Search, budget: &Budget) -> Finding {
    let (mut judged, mut warnings, mut doubt) = (0, Vec::new(), None);
    let stop = loop {
        for (_, witness) in search.found()[judged..].iter().filter(|(violation, _)| answers(job, *violation)) {
            match judge_witness(job, witness) {
                confirmed if confirmed.is_decided() => return confirmed,
                doubted if doubted.is_final() => doubt = doubt.or(Some(doubted)),
                rejected => warnings.extend(rejected.warnings),
            }
        }
        judged = search.found().len();
        match search.advance(budget) {
            Ok(true) => {}
            ended => break ended.err(),
        }
    };
    let location =
        search.unsupported().map(|(procedure, location)| &job.model.procedures[procedure].locations[location]);
    let finding = match (doubt, location.map(|location| (location.span, &location.kind)), stop) {
        (Some(doubt), ..) => doubt,
        (_, Some((span, LocationKind::Unsupported(what))), _) => Finding::unsupported(&job.model, span, what.clone()),
        (.., Some(stop)) => stop.into(),
        _ => Finding::unknown("no run of the guided search met a violation"),
    };
    Finding { warnings, ..finding }
}
