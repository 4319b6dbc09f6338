//! The ways to answer one query about a net. Every run that they give is one of the whole net.

use cverify_checker::explicit;
use cverify_checker::symbolic::StateSpace;
use cverify_model::interpreter::{Claim, replay};
use cverify_model::{Budget, Fairness, Goal, Ltl, Outcome, Query, System};
use cverify_petri::{Exclusion, Net, exclude, reduce};

use crate::verify::Engine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Fixpoints on the state space that all properties share.
    Shared,
    /// A search with stubborn sets and covering steps; for safety, of the reduced net.
    Search,
    Simulation,
    Equation,
    /// Saturation of the reduced net, while the shared state space is out of reach.
    Reduced,
    /// A search for a loop that fills a place, once the net is known to be unbounded.
    Pump,
}

impl Method {
    /// Those that give the shortest runs first.
    pub fn all_for(query: &Query, engine: Engine) -> Vec<Method> {
        use Method::*;
        let all: &[Method] = match query {
            Query::Safety(_) => &[Shared, Search, Simulation, Equation, Reduced],
            Query::Ltl(_) => &[Shared, Search, Pump],
            Query::Ctl(_) => &[Shared, Search],
        };
        all.iter().copied().filter(|method| engine == Engine::Auto || method.engine() == engine).collect()
    }

    fn engine(self) -> Engine {
        match self {
            Method::Shared | Method::Reduced => Engine::Symbolic,
            Method::Search | Method::Simulation | Method::Pump => Engine::Explicit,
            Method::Equation => Engine::Auto,
        }
    }

    pub fn name(self) -> &'static str {
        match self.engine() {
            Engine::Symbolic => "symbolic",
            Engine::Explicit => "explicit",
            _ => "state equation",
        }
    }

    /// For any method but [`Method::Shared`]. The net may have narrower places than those of the query.
    pub fn run(
        self,
        net: &Net,
        fairness: &Fairness,
        query: &Query,
        options: &explicit::Options,
        budget: &Budget,
    ) -> Outcome {
        let query = match query {
            Query::Safety(Goal::State(bad)) => return self.exclude(net, Goal::State(net.adopt(*bad)), options, budget),
            Query::Safety(goal) => return self.exclude(net, *goal, options, budget),
            Query::Ctl(formula) => Query::Ctl(formula.map_atoms(&mut |atom| net.adopt(atom))),
            Query::Ltl(formula) => Query::Ltl(formula.map_atoms(&mut |atom| net.adopt(atom))),
        };
        let recurring = fairness.recurring.iter().map(|&atom| net.adopt(atom)).collect();
        let fairness = Fairness { recurring, weak: false };
        if let (Method::Pump, Query::Ltl(formula)) = (self, &query) {
            return find_pump(net, &fairness, formula, options, budget);
        }
        let atoms = [query.atoms(), fairness.recurring.clone()].concat();
        let mut outcome = explicit::check(&System { fairness, ..net.to_system() }, &query, options, budget);
        // The search compares markings without the places that nothing reads.
        outcome.run = outcome.run.map(|run| net.repeating(&run, &atoms).unwrap_or(run));
        outcome
    }

    fn exclude(self, net: &Net, goal: Goal, options: &explicit::Options, budget: &Budget) -> Outcome {
        let reduced = match reduce(net, goal, budget) {
            Ok(reduced) => reduced,
            Err(stop) => return stop.into(),
        };
        let (system, query) = (reduced.net.to_system(), Query::Safety(reduced.goal));
        let mut outcome = match self {
            Method::Search | Method::Pump => explicit::check(&system, &query, options, budget),
            Method::Simulation => explicit::simulate(&system, reduced.goal, budget),
            Method::Shared | Method::Reduced => shared_space(&system).check(&query, budget),
            Method::Equation => match exclude(&reduced.net, reduced.goal, budget) {
                Ok(Exclusion::Proved { traps }) => Outcome { statistics: vec![("traps", traps)], ..Outcome::holds() },
                Ok(Exclusion::Inconclusive) => Outcome::unknown("the state equation has a solution"),
                Err(stop) => stop.into(),
            },
        };
        outcome.run = outcome.run.map(|run| reduced.expand(&run));
        outcome.statistics.push(("places after reduction", reduced.net.places.len() as u64));
        outcome.statistics.push(("transitions after reduction", reduced.net.transitions.len() as u64));
        outcome
    }
}

/// Searches nets that lose the tokens past ever greater caps. Only a run that refutes the formula in the net counts.
fn find_pump(net: &Net, fairness: &Fairness, formula: &Ltl, options: &explicit::Options, budget: &Budget) -> Outcome {
    let model = System { fairness: fairness.clone(), ..net.to_system() }.to_model();
    let (query, atoms) = (Query::Ltl(formula.clone()), [formula.atoms(), fairness.recurring.clone()].concat());
    for cap in (0..u32::BITS).map(|power| 1 << power) {
        let system = System { fairness: fairness.clone(), ..net.to_capped_system(cap) };
        let outcome = explicit::check(&system, &query, options, budget);
        if !outcome.is_decided() {
            return outcome;
        }
        let run = outcome.run.as_ref().and_then(|run| net.repeating(run, &atoms));
        if run.as_ref().is_some_and(|run| replay(&model, &run.to_witness(), Claim::Refutes(formula)).is_ok()) {
            return Outcome { run, ..outcome };
        }
    }
    Outcome::unknown("no loop that fills a place refutes the formula")
}

pub fn shared_space(system: &System) -> StateSpace<'_> {
    StateSpace::new(system).expect("a net's system is one of counters")
}
