//! The engines, and which of them suit a job.

use cverify_checker as checker;
use cverify_model::flatten::Flat;
use cverify_model::{Budget, Outcome};

use super::Engine;
use super::deepen::{Checker, deepen};
use super::finding::Finding;
use super::job::Job;

/// One way to decide a job.
#[derive(Clone, Copy)]
pub struct Strategy {
    /// As reports name the engine.
    pub name: &'static str,
    method: Method,
    /// The work that it gets before all engines start, if it decides small programs quickly.
    pub opening: Option<u64>,
}

#[derive(Clone, Copy)]
enum Method {
    /// Needs no more than a flat system.
    Flat(Checker),
}

impl Strategy {
    pub fn run(&self, job: &Job, budget: &Budget) -> Finding {
        match self.method {
            Method::Flat(check) => deepen(job, check, budget),
        }
    }
}

const fn on_flat(name: &'static str, check: Checker, opening: Option<u64>) -> Strategy {
    Strategy { name, method: Method::Flat(check), opening }
}

pub const SYMBOLIC: Strategy = on_flat("symbolic", symbolic, None);
const BOUNDED: Strategy = on_flat("bmc", bounded, None);

/// In the order in which they take turns.
pub fn strategies(job: &Job) -> Vec<Strategy> {
    match job.options.engine {
        Engine::Auto => vec![BOUNDED, SYMBOLIC],
        Engine::Bmc => vec![BOUNDED],
        Engine::Symbolic => vec![SYMBOLIC],
        Engine::Cegar | Engine::Explicit => Vec::new(),
    }
}

fn symbolic(_: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    checker::symbolic::check(&flat.system, &flat.query, budget)
}

fn bounded(job: &Job, flat: &Flat, budget: &Budget) -> Outcome {
    checker::bounded::check(&flat.system, &flat.query, &checker::bounded::Options { bound: job.options.bound }, budget)
}
