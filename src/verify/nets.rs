//! The strategies for a Petri net. All its properties share one state space, and what is known of its bounds.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use cverify_checker::explicit;
use cverify_checker::symbolic::{Halt, NO_SHORT_RUN, StateSpace};
use cverify_flatten::Question;
use cverify_model::interpreter::{Claim, replay};
use cverify_model::{Budget, Expr, Fairness, Goal, Kind, Model, Outcome, Query, Run, Stop, System};
use cverify_petri::{Exclusion, Net, Reduced, exclude, reduce, unfold};

use super::finding::Finding;
use super::job::Job;
use super::judge::{Subject, judge};
use super::strategies::Strategy;
use super::{Engine, InternalError};
use crate::nets::{Boundedness, state_space};

pub const STATE_SPACE: Strategy = Strategy {
    name: "symbolic",
    chosen_by: &[Engine::Symbolic],
    suits: |_| true,
    run: |job, budget| ask(job, "fixpoint", budget, on_state_space),
};

pub const SEARCH: Strategy = Strategy {
    name: "explicit",
    chosen_by: &[Engine::Explicit],
    suits: |_| true,
    run: |job, budget| ask(job, "exhaustive search", budget, search),
};

pub const SIMULATION: Strategy = Strategy {
    name: "simulation",
    chosen_by: &[Engine::Explicit, Engine::Simulation],
    suits: Job::is_safety,
    run: |job, budget| {
        ask(job, "random runs", budget, |known, asked| {
            known.reduced(asked, |it| explicit::simulate(&it.net.to_system(), it.goal, &asked.budget))
        })
    },
};

pub const STATE_EQUATION: Strategy = Strategy {
    name: "state equation",
    chosen_by: &[Engine::StateEquation],
    suits: Job::is_safety,
    run: |job, budget| {
        ask(job, "state equation", budget, |known, asked| {
            known.reduced(asked, |it| match exclude(&it.net, it.goal, &asked.budget) {
                Ok(Exclusion::Proved { traps }) => Outcome { statistics: vec![("traps", traps)], ..Outcome::holds() },
                Ok(Exclusion::Inconclusive) => Outcome::unknown("the state equation has a solution"),
                Err(stop) => stop.into(),
            })
        })
    },
};

pub const REDUCED_STATE_SPACE: Strategy = Strategy {
    name: "reduced-symbolic",
    chosen_by: &[Engine::Symbolic, Engine::ReducedSymbolic],
    suits: Job::is_safety,
    run: |job, budget| {
        ask(job, "fixpoint", budget, |known, asked| {
            known.reduced(asked, |it| state_space(&it.net.to_system()).check(&Query::Safety(it.goal), &asked.budget))
        })
    },
};

pub const UNFOLDING: Strategy = Strategy {
    name: "unfolding",
    chosen_by: &[Engine::Unfolding],
    suits: Job::is_safety,
    run: |job, budget| {
        ask(job, "complete prefix", budget, |known, Asked { query, budget, .. }| {
            match (query, unfold(known.whole, budget)) {
                (&Query::Safety(goal), Ok(prefix)) => prefix.check(known.whole, goal, budget),
                (_, prefix) => {
                    Outcome::unknown(prefix.err().map_or("it is no safety query".into(), |why| why.to_string()))
                }
            }
        })
    },
};

pub const PUMPING: Strategy = Strategy {
    name: "pumping",
    chosen_by: &[Engine::Explicit, Engine::Pumping],
    suits: |job| matches!(job.question, Question::Ltl(_)),
    run: |job, budget| ask(job, "pumping", budget, find_pump),
};

type Request = Box<dyn FnOnce(&mut Structure) + Send>;

/// Decision diagrams cannot change threads, so they have one of their own, which does all work on the net.
pub struct SharedNet {
    net: Arc<Net>,
    worker: Option<(Sender<Request>, JoinHandle<()>)>,
}

struct Structure<'a> {
    whole: &'a Net,
    /// With places as narrow as their known bounds allow.
    narrowed: Net,
    fairness: &'a Fairness,
    boundedness: Boundedness,
    space: StateSpace<'a>,
    /// `None` while more work could build the state space.
    exploration: Option<Result<(), String>>,
}

struct Asked {
    query: Query,
    options: explicit::Options,
    budget: Budget,
}

impl SharedNet {
    pub fn new(model: &Model, net: Net) -> Result<SharedNet, InternalError> {
        let (net, (requests, queue)) = (Arc::new(net), channel::<Request>());
        let (whole, fairness) = (net.clone(), model.fairness.clone());
        let thread = super::portfolio::spawn("net", move || {
            let system = System { fairness: fairness.clone(), ..whole.to_system() };
            let (narrowed, space, boundedness) = (Net::clone(&whole), state_space(&system), Boundedness::default());
            let mut known =
                Structure { whole: &whole, narrowed, fairness: &fairness, boundedness, space, exploration: None };
            for request in queue.iter() {
                request(&mut known);
            }
        })?;
        Ok(SharedNet { net, worker: Some((requests, thread)) })
    }

    /// `None` if the work has panicked, now or before.
    fn with<T: Send + 'static>(&self, work: impl FnOnce(&mut Structure) -> T + Send + 'static) -> Option<T> {
        let (sender, result) = channel();
        self.worker.as_ref()?.0.send(Box::new(move |known| _ = sender.send(work(known)))).ok()?;
        result.recv().ok()
    }

    /// A round's work on what so many questions share.
    pub fn prepare(&self, work: u64, sharing: u64, budget: &Budget) {
        let budget = budget.clone();
        self.with(move |known| known.prepare(work, sharing, &budget));
    }
}

impl Drop for SharedNet {
    fn drop(&mut self) {
        if let Some((requests, thread)) = self.worker.take() {
            drop(requests);
            _ = thread.join();
        }
    }
}

fn ask(job: &Job, method: &'static str, budget: &Budget, run: fn(&mut Structure, &Asked) -> Outcome) -> Finding {
    let (shared, query) = (job.shared.net.as_ref().expect("only a net's job gets here"), query_of(&job.question));
    let atoms = [query.atoms(), job.model.fairness.recurring.clone()].concat();
    let options = explicit::Options { reductions: job.options.reductions };
    let asked = Asked { query, options, budget: budget.clone() };
    match shared.with(move |known| run(known, &asked)) {
        None => Finding::faulty("an engine for nets panicked".into()),
        Some(outcome) if job.needs_run && outcome.explanation.as_deref() == Some(NO_SHORT_RUN) => {
            Finding::unknown(NO_SHORT_RUN)
        }
        Some(outcome) => judge(job, Subject::Net(&shared.net, &atoms), outcome, method, budget),
    }
}

fn query_of(question: &Question) -> Query {
    // A net never ends: a dead marking is a deadlock.
    let plain = &mut |atom: Expr| atom.substitute(|it| (it.kind() == Kind::Terminated).then(|| Expr::bool(false)));
    match question {
        Question::Deadlock => Query::Safety(Goal::Deadlock),
        Question::Never(bad) => Query::Safety(Goal::State(plain(*bad))),
        Question::Ctl(formula) => Query::Ctl(formula.map_atoms(plain)),
        Question::Ltl(formula) => Query::Ltl(formula.map_atoms(plain)),
        _ => Query::Safety(Goal::State(Expr::bool(false))),
    }
}

/// Gives up the turn, and asks for another.
fn postpone(asked: &Asked) -> Outcome {
    asked.budget.stop(Stop::Work);
    Stop::Work.into()
}

fn on_state_space(known: &mut Structure, asked: &Asked) -> Outcome {
    match &known.exploration {
        None => postpone(asked),
        Some(Err(obstacle)) => Outcome::unknown(obstacle),
        Some(Ok(())) => known.space.check(&asked.query, &asked.budget),
    }
}

/// With stubborn sets and covering steps.
fn search(known: &mut Structure, asked @ Asked { options, budget, .. }: &Asked) -> Outcome {
    if let Query::Safety(_) = asked.query {
        return known
            .reduced(asked, |it| explicit::check(&it.net.to_system(), &Query::Safety(it.goal), options, budget));
    }
    let (query, fairness) = known.adopt(&asked.query);
    explicit::check(&System { fairness, ..known.narrowed.to_system() }, &query, options, budget)
}

/// Searches nets that lose the tokens past ever greater caps, for a loop that fills a place and refutes the formula.
fn find_pump(known: &mut Structure, asked: &Asked) -> Outcome {
    let Boundedness { coverage, .. } = &known.boundedness;
    let is_settled = known.exploration == Some(Ok(())) || known.boundedness.bounds().is_some();
    if coverage.pump.is_none() && !is_settled && coverage.complete.is_none() {
        return postpone(asked);
    }
    let (net, (query, fairness)) = (&known.narrowed, known.adopt(&asked.query));
    let (Query::Ltl(formula), Some(_)) = (&query, &coverage.pump) else {
        return Outcome::unknown("the net is bounded");
    };
    let model = System { fairness: fairness.clone(), ..net.to_system() }.to_model();
    let atoms = [formula.atoms(), fairness.recurring.clone()].concat();
    let refutes = |run: &Run| {
        net.repeating(run, &atoms).is_some_and(|run| replay(&model, &run.to_witness(), Claim::Refutes(formula)).is_ok())
    };
    for cap in (0..u32::BITS).map(|power| 1 << power) {
        let system = System { fairness: fairness.clone(), ..net.to_capped_system(cap) };
        let outcome = explicit::check(&system, &query, &asked.options, &asked.budget);
        if !outcome.is_decided() || outcome.run().is_some_and(refutes) {
            return outcome;
        }
    }
    Outcome::unknown("no loop that fills a place refutes the formula")
}

impl Structure<'_> {
    fn prepare(&mut self, work: u64, sharing: u64, budget: &Budget) {
        let whole = self.whole;
        if self.exploration.is_none() && sharing > 0 {
            self.exploration = match self.space.explore(&budget.with_work(work.saturating_mul(4 + 2 * sharing))) {
                Err(Halt::Budget(_)) => None,
                finished => Some(finished.map_err(|halt| halt.to_string())),
            };
        }
        if self.exploration == Some(Ok(())) {
            self.narrowed = self.space.bounds(budget).map_or(whole.clone(), |bounds| whole.narrowed(&bounds));
        } else if self.boundedness.coverage.pump.is_none()
            && self.boundedness.examine(whole, &budget.with_work(work)).is_ok()
        {
            self.narrowed = self.boundedness.bounds().map_or(whole.clone(), |bounds| whole.narrowed(bounds));
            if let Some(pump) = &self.boundedness.coverage.pump {
                let place = &whole.places[pump.place].name;
                self.exploration = Some(Err(format!("the net is unbounded: `{place}` can hold any number of tokens")));
            }
        }
    }

    /// The query and fairness over the narrowed places.
    fn adopt(&self, query: &Query) -> (Query, Fairness) {
        let adopt = &mut |atom| self.narrowed.adopt(atom);
        let recurring = self.fairness.recurring.iter().copied().map(&mut *adopt).collect();
        (query.map_atoms(adopt), Fairness { recurring, weak: false })
    }

    /// Checks a safety query on the structurally reduced net, and gives a run of the whole one.
    fn reduced(&self, asked: &Asked, check: impl FnOnce(&Reduced) -> Outcome) -> Outcome {
        let (Query::Safety(goal), _) = self.adopt(&asked.query) else {
            return Outcome::unknown("it is no safety query");
        };
        reduce(&self.narrowed, goal, &asked.budget).map_or_else(Outcome::from, |reduced| {
            let mut outcome = check(&reduced).map_run(|run| reduced.expand(run));
            outcome.statistics.push(("places after reduction", reduced.net.places.len() as u64));
            outcome.statistics.push(("transitions after reduction", reduced.net.transitions.len() as u64));
            outcome
        })
    }
}
