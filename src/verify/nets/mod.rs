//! The strategies for a Petri net. All its properties share one state space, and what is known of its markings.

mod diagrams;
mod equation;
mod known;
mod lane;
mod rounds;
mod searches;

use std::sync::Arc;

use cverify_checker::symbolic::NO_SHORT_RUN;
use cverify_flatten::Question;
use cverify_model::{Budget, Expr, Goal, Kind, Model, Outcome, Query, Stop};
use cverify_petri::{Answer, Net, for_any_tokens, unfold};

use super::finding::Finding;
use super::job::Job;
use super::judge::{Subject, judge, judge_instance};
use super::strategies::Strategy;
use super::{Engine, InternalError, Options};
use crate::nets::Origin;
use known::{Known, Prover};
use lane::Lane;

pub use rounds::work_through;

pub const STATE_SPACE: Strategy = Strategy {
    name: "symbolic",
    chosen_by: &[Engine::Symbolic],
    suits: is_exact,
    run: |job, budget| ask(job, "fixpoint", budget, |asked| asked.posted(Prover::StateSpace)),
};

pub const REDUCED_STATE_SPACE: Strategy = Strategy {
    name: "reduced-symbolic",
    chosen_by: &[Engine::Symbolic, Engine::ReducedSymbolic],
    suits: |job| is_exact(job) && ignores_fairness(job),
    run: |job, budget| ask(job, "fixpoint", budget, |asked| asked.posted(Prover::ReducedStateSpace)),
};

pub const SIMULATION: Strategy = Strategy {
    name: "simulation",
    chosen_by: &[Engine::Explicit, Engine::Simulation],
    suits: |job| has_one_start(job) && job.is_safety(),
    run: |job, budget| ask(job, "random runs", budget, |asked| asked.posted(Prover::Walks)),
};

pub const STATE_EQUATION: Strategy = Strategy {
    name: "state equation",
    chosen_by: &[Engine::StateEquation],
    suits: |job| has_one_start(job) && ignores_fairness(job),
    run: |job, budget| {
        let method = if job.is_safety() { "state equation" } else { "a formula that simplifies to a constant" };
        ask(job, method, budget, |asked| asked.posted(Prover::Equation))
    },
};

pub const SEARCH: Strategy = Strategy {
    name: "explicit",
    chosen_by: &[Engine::Explicit],
    suits: is_exact,
    run: |job, budget| ask(job, "exhaustive search", budget, searches::breadth_first),
};

pub const LOCAL: Strategy = Strategy {
    name: "local",
    chosen_by: &[Engine::Explicit, Engine::Local],
    suits: |job| has_one_start(job) && ignores_fairness(job),
    run: |job, budget| ask(job, "search on the fly", budget, searches::on_the_fly),
};

pub const SYMMETRY: Strategy = Strategy {
    name: "symmetry",
    chosen_by: &[Engine::Explicit, Engine::Symmetry],
    suits: |job| {
        is_exact(job) && ignores_fairness(job) && origin(job).coloured.is_some() && job.options.reductions.symmetry
    },
    run: |job, budget| ask(job, "symbolic reachability graph", budget, searches::by_classes),
};

pub const UNFOLDING: Strategy = Strategy {
    name: "unfolding",
    chosen_by: &[Engine::Unfolding],
    suits: |job| is_exact(job) && job.is_safety(),
    run: |job, budget| {
        ask(job, "complete prefix", budget, |asked @ Asked { known, budget, .. }| {
            let check = |prefix: cverify_petri::Prefix| prefix.check(&known.net, asked.goal(), budget);
            Ok(unfold(&known.net, budget).map_or_else(|why| Outcome::unknown(why.to_string()), check).into())
        })
    },
};

pub const PUMPING: Strategy = Strategy {
    name: "pumping",
    chosen_by: &[Engine::Explicit, Engine::Pumping],
    suits: |job| is_exact(job) && matches!(job.question, Question::Ltl(_)),
    run: |job, budget| ask(job, "pumping", budget, searches::find_pump),
};

pub const ANY_TOKENS: Strategy = Strategy {
    name: "any tokens",
    chosen_by: &[Engine::Explicit, Engine::StateEquation],
    suits: |job| !has_one_start(job) && job.is_safety(),
    run: |job, budget| {
        ask(job, "every number of tokens", budget, |asked @ Asked { known, budget, .. }| {
            for_any_tokens(&known.net, &known.origin.growing, asked.goal(), budget)
        })
    },
};

fn shared(job: &Job) -> &SharedNet {
    job.shared.net.as_ref().expect("only a net's job gets here")
}

fn origin(job: &Job) -> &Origin {
    &shared(job).known.origin
}

fn is_exact(job: &Job) -> bool {
    origin(job).is_exact()
}

fn has_one_start(job: &Job) -> bool {
    origin(job).growing.is_empty()
}

fn ignores_fairness(job: &Job) -> bool {
    job.is_safety() || job.model.fairness.recurring.is_empty()
}

/// Decision diagrams and solvers cannot change threads, so each has one of its own.
pub struct SharedNet {
    known: Arc<Known>,
    diagrams: Lane,
    equation: Lane,
}

struct Asked<'a> {
    known: &'a Known,
    query: Query,
    job: &'a Job,
    budget: &'a Budget,
}

impl SharedNet {
    pub fn new(
        model: &Model,
        net: Net,
        origin: Origin,
        options: &Options,
        budget: &Budget,
    ) -> Result<SharedNet, InternalError> {
        let (known, engine) = (Arc::new(Known::new(net, origin, model.fairness.clone(), budget)), options.engine);
        let diagrams =
            Lane::new("diagrams", &known, options, move |known, turns| diagrams::serve(known, engine, turns))?;
        let equation =
            Lane::new("equation", &known, options, move |known, turns| equation::serve(known, engine, turns))?;
        Ok(SharedNet { known, diagrams, equation })
    }

    pub fn is_expanded(&self) -> bool {
        self.known.origin.unexpanded().is_none()
    }

    /// Whether the model is the net itself.
    pub fn is_exact(&self) -> bool {
        self.known.origin.is_exact()
    }
}

fn ask(job: &Job, method: &'static str, budget: &Budget, run: fn(&Asked) -> Result<Answer, Stop>) -> Finding {
    let (SharedNet { known, diagrams, equation }, query) = (shared(job), query_of(&job.question));
    if diagrams.has_failed() || equation.has_failed() {
        return Finding::faulty("an engine for nets panicked".into());
    }
    let atoms = [query.atoms(), job.model.fairness.recurring.clone()].concat();
    match run(&Asked { known, query, job, budget }) {
        Err(stop) => {
            // It asks for another turn.
            budget.stop(stop);
            stop.into()
        }
        Ok(Answer { outcome, .. }) if job.needs_run && outcome.is_decided() && outcome.run().is_none() => {
            Finding::unknown(NO_SHORT_RUN)
        }
        Ok(Answer { outcome, instance: Some(net) }) => judge_instance(job, &net, &atoms, outcome, method, budget),
        Ok(Answer { outcome, .. }) => judge(job, Subject::Net(&known.net, &atoms), outcome, method, budget),
    }
}

fn query_of(question: &Question) -> Query {
    // A net never ends: a dead marking is a deadlock.
    let ended = |leaf: Expr| (leaf.kind() == Kind::Terminated).then(|| Expr::bool(false));
    let plain = &mut |atom: Expr| if atom.has_control() { atom.substitute(ended) } else { atom };
    match question {
        Question::Deadlock => Query::Safety(Goal::Deadlock),
        Question::Never(bad) => Query::Safety(Goal::State(plain(*bad))),
        Question::Ctl(formula) => Query::Ctl(formula.map_atoms(plain)),
        Question::Ltl(formula) => Query::Ltl(formula.map_atoms(plain)),
        _ => Query::Safety(Goal::State(Expr::bool(false))),
    }
}

impl Asked<'_> {
    /// What another thread, or the runs for all questions, have found so far.
    fn posted(&self, prover: Prover) -> Result<Answer, Stop> {
        self.known.answer(&self.query, prover).ok_or(Stop::Work)
    }

    fn goal(&self) -> Goal {
        let Query::Safety(goal) = self.query else { unreachable!("the strategy suits only safety") };
        goal
    }
}
