//! The search of execution graphs as an engine. One search serves all the questions about a model, and goes on where it
//! was stopped. Its answers are about the user's memory model, and not just about interleavings.

use std::sync::{Arc, Mutex, PoisonError};

use cverify_flatten::Question;
use cverify_model::{Budget, Check, DeadEnds, Kind, Model, Order, Specification, Stop};
use cverify_weak::explore::{Search, Violation, Watched, has_known_orders};
use cverify_weak::repair::{Case, Repair};
use cverify_weak::run::Run;

use super::finding::Finding;
use super::job::Job;
use super::judge::{judge_exploration, judge_weak_run};
use super::{Engine, MemoryModel, Options, sites};

/// To this engine, the question whether every execution is a sequentially consistent one.
pub const ROBUSTNESS: Question = Question::StateSpace;

pub struct Exploration {
    /// That of a job may lack some of its races.
    model: Arc<Model>,
    search: Mutex<Option<Search>>,
}

fn orders(model: &Model) -> impl Iterator<Item = Order> {
    model.locations().flat_map(|at| &at.accesses).flat_map(|it| [it.ordering.order, it.ordering.on_failure])
}

pub fn can_explore(model: &Model, options: &Options) -> bool {
    // The kernel's own headers hide barriers, and leave no order to be seen.
    let shows_barriers = !options.is_driver || orders(model).any(|order| order != Order::Plain);
    model.dead_ends == DeadEnds::Stutter && options.contexts.is_none() && has_known_orders(model) && shows_barriers
}

pub fn has_weak_orders(model: &Model) -> bool {
    model.is_concurrent() && model.locations().flat_map(|at| &at.accesses).any(|access| access.relaxed)
}

pub fn takes(question: &Question) -> bool {
    match question {
        Question::Never(bad) => sites::marks_in(*bad).is_some(),
        _ => !matches!(question, Question::Ctl(_) | Question::Ltl(_)),
    }
}

/// Beside other engines it must be asked about the runs that they know.
pub fn suits(job: &Job) -> bool {
    let is_alone = job.options.engine == Engine::Graphs;
    (is_alone || job.options.memory_model == MemoryModel::Sequential)
        && takes(&job.question)
        && can_explore(&job.model, &job.options)
}

fn watched(model: &Model) -> Watched {
    let atoms = model.properties.iter().flat_map(|property| match &property.specification {
        Specification::Ctl(formula) => formula.atoms(),
        Specification::Ltl(formula) => formula.atoms(),
        Specification::Check(_) => Vec::new(),
    });
    let marks = atoms
        .flat_map(|atom| atom.leaves())
        .filter_map(|leaf| if let Kind::At(mark) = leaf.kind() { Some(mark) } else { None });
    let checks = model
        .properties
        .iter()
        .filter_map(|it| if let Specification::Check(check) = it.specification { Some(check) } else { None });
    Watched { marks: marks.collect(), checks: checks.chain([Check::Access, Check::Division]).collect() }
}

fn answers(job: &Job, violation: Violation) -> bool {
    match (&job.question, violation) {
        (Question::Faults(check), Violation::Fault(kind, _)) => check.is_violated_by(kind),
        (Question::Never(bad), Violation::Mark(mark)) => {
            sites::marks_in(*bad).is_some_and(|marks| marks.contains(&mark))
        }
        (Question::Race, Violation::Race(variable)) => {
            job.model.locations().flat_map(|at| &at.accesses).any(|it| it.variable == variable && !it.intended)
        }
        (Question::Deadlock | Question::WaitCycle, Violation::Deadlock) | (Question::Leak, Violation::Leak) => true,
        _ => false,
    }
}

pub fn run(job: &Job, budget: &Budget) -> Finding {
    let Exploration { model, search } = &*job.shared.graphs;
    let mut search = search.lock().unwrap_or_else(PoisonError::into_inner);
    let search = match &mut *search {
        Some(search) => search,
        none => match Search::new(model, job.options.memory_model, &watched(model), budget) {
            Ok(search) => none.insert(search),
            Err(stop) => return stop.into(),
        },
    };
    let finding = look(job, model, search, budget).unwrap_or_else(Finding::from);
    budget.report(&format!("graphs: {} executions", search.findings.executions));
    Finding { statistics: vec![("executions", search.findings.executions)], ..finding }
}

fn look(job: &Job, model: &Model, search: &mut Search, budget: &Budget) -> Result<Finding, Stop> {
    let (mut judged, mut doubted) = (0, None);
    loop {
        for (_, run) in search.findings.found[judged..].iter().filter(|(violation, _)| answers(job, *violation)) {
            let finding = judge_weak_run(job, model, run);
            let site = finding.trace.as_ref().and_then(|trace| trace.fault_site);
            match finding.is_decided() {
                true if site.is_some_and(|site| job.ignored_sites.contains(&site)) => {}
                true => return Ok(finding),
                false => doubted = doubted.or(Some(finding)),
            }
        }
        judged = search.findings.found.len();
        if job.question == ROBUSTNESS && search.findings.is_reordered {
            return Ok(Finding::unknown("some execution is not sequentially consistent"));
        }
        if !search.advance(budget)? && (job.question != ROBUSTNESS || !search.findings.is_reordered) {
            let doubt = search.doubt(|violation| answers(job, violation));
            return Ok(doubted.unwrap_or_else(|| judge_exploration(job, search.findings.unsupported.clone(), doubt)));
        }
    }
}

fn case(run: &Run) -> Case {
    Case { graph: run.graph.clone(), sites: run.origins.iter().map(|it| it.span).collect(), race: run.race() }
}

pub fn suggestion(repair: &Repair, model: &Model) -> String {
    format!("it holds with {} (checked)", repair.phrases(|span| model.place(span)).join(" and "))
}

impl Exploration {
    pub fn of(model: &Arc<Model>) -> Exploration {
        Exploration { model: model.clone(), search: Mutex::default() }
    }

    fn inspect<T>(&self, question: impl FnOnce(&Search) -> T) -> Option<T> {
        self.search.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(question)
    }

    /// Whether the bound on loops keeps cutting runs off.
    pub fn seems_endless(&self) -> bool {
        self.inspect(Search::seems_endless) == Some(true)
    }

    /// A sentence about the weakest orders that were found with which the job holds.
    pub fn suggest(&self, job: &Job, budget: &Budget) -> Option<String> {
        let memory = job.options.memory_model;
        let first = |search: &Search| search.findings.found.iter().find(|it| answers(job, it.0)).map(|it| case(&it.1));
        let search_with = |repair: &Repair| {
            let mut search =
                Search::new(&repair.repaired(&self.model), memory, &watched(&self.model), budget).map_err(drop)?;
            while first(&search).is_none() && search.advance(budget).map_err(drop)? {
                (!search.seems_endless()).then_some(()).ok_or(())?;
            }
            let is_whole = search.doubt(|it| answers(job, it)).is_none() && search.findings.unsupported.is_none();
            first(&search).map_or(is_whole.then_some(None).ok_or(()), |case| Ok(Some(case)))
        };
        Repair::find(memory, self.inspect(first)??, search_with).map(|repair| suggestion(&repair, &self.model))
    }
}
