//! CTL and LTL over data too large to enumerate, by three-valued abstraction refinement.
//!
//! The system becomes one process ([`product`]) of large blocks ([`machine`]); an LTL formula becomes the CTL question
//! whether its automaton has an accepted run. The states are divided into regions ([`partition`]) with supporting
//! [`invariants`]. Each round [`label`]s the regions: [`ranking`] functions remove the cycles that no run follows for
//! ever, and strategies ([`force`]) show the runs that exist. Where the formula stays open, regions are [`split`].

mod evidence;
mod force;
mod invariants;
mod label;
mod machine;
mod partition;
mod product;
mod ranking;
mod recursion;
mod relax;
mod split;

use std::collections::BTreeMap;
use std::time::Instant;

use cverify_checker::automaton::Automaton;
use cverify_model::text::Printer;
use cverify_model::{Budget, Ctl, DeadEnds, Expr, Outcome, Query, Round, Step, Stop, System};
use indexmap::IndexSet;

use crate::oracle::Oracle;
use crate::printed;
use crate::tuning::temporal::WORK_WITHOUT_PRODUCTS;
use evidence::Walk;
use invariants::Templates;
use label::{Label, Labeller};
use machine::{Machine, Resolution};
use partition::Partition;
use product::Product;
use ranking::Measure;

pub use recursion::prove_termination;

/// Decides a CTL or LTL query.
pub fn check(system: &System, query: &Query, budget: &Budget) -> Outcome {
    let relaxed = relax::without_products(system).filter(|_| query.is_universal());
    let attempt = relaxed.map(|relaxed| check_exactly(&relaxed, query, &budget.with_work(WORK_WITHOUT_PRODUCTS)));
    attempt.filter(|outcome| outcome.claim() == Ok(true)).unwrap_or_else(|| check_exactly(system, query, budget))
}

fn check_exactly(system: &System, query: &Query, budget: &Budget) -> Outcome {
    let mut rounds = Vec::new();
    let outcome = decide(system, query, budget, &mut rounds).unwrap_or_else(Outcome::from);
    Outcome { rounds, ..outcome }
}

fn decide(system: &System, query: &Query, budget: &Budget, rounds: &mut Vec<Round>) -> Result<Outcome, Stop> {
    let (automaton, counts_steps) = match query {
        Query::Safety(_) => return Ok(Outcome::unknown("liveness checking takes temporal formulas only")),
        Query::Ctl(formula) if formula.is_starred() => {
            return Ok(Outcome::unknown("liveness checking takes CTL and LTL, and no more of CTL*"));
        }
        Query::Ctl(formula) => (None, formula.uses_next()),
        Query::Ltl(formula) => match Automaton::violations(formula, budget) {
            Ok(automaton) => (Some(automaton), formula.uses_next()),
            Err(why) => return Ok(why.into()),
        },
    };
    if !system.has_exact_fairness() {
        return Ok(Outcome::unknown("liveness checking does not handle a loop inside an atomic section"));
    }
    if counts_steps && automaton.is_none() && system.dead_ends == DeadEnds::Stop {
        return Ok(Outcome::unknown("liveness checking does not handle EX in a net"));
    }
    let Some(product) = Product::new(system, automaton.as_ref(), budget)? else {
        return Ok(Outcome::unknown("the threads have too many control states for liveness checking"));
    };
    let (formula, resolution) = match query {
        Query::Ctl(formula) => (formula.clone(), if counts_steps { Resolution::Steps } else { Resolution::Branching }),
        _ => (!Ctl::Atom(product.refuted).ef().or(Ctl::Atom(Expr::bool(true)).eg()), Resolution::Nothing),
    };
    let machine = Machine::new(&product, &formula.atoms(), resolution, budget)?;
    let task = Task { system, formula, counts_steps, needs_run: automaton.is_some() };
    task.refine(&machine, &mut Oracle::new(budget), rounds)
}

struct Task<'a> {
    system: &'a System,
    formula: Ctl,
    counts_steps: bool,
    /// Whether a violation counts only with a run that shows it.
    needs_run: bool,
}

impl Task<'_> {
    fn refine(&self, machine: &Machine, oracle: &mut Oracle, rounds: &mut Vec<Round>) -> Result<Outcome, Stop> {
        let atoms = self.formula.atoms();
        let (mut partition, templates) = (Partition::new(machine), Templates::new(machine, &atoms));
        for &atom in &atoms {
            let splits =
                partition.regions.iter().map(|region| vec![machine.at(region.point, atom)]).enumerate().collect();
            partition.split(&splits, oracle)?;
        }
        let (mut regions_when_strengthened, mut has_stalled) = (0, false);
        loop {
            let (number, begun) = (rounds.len(), Instant::now());
            oracle.budget.report(&format!("cegar: round {}, {} abstract states", number + 1, partition.regions.len()));
            if number > 0 && (has_stalled || 4 * partition.regions.len() > 5 * regions_when_strengthened) {
                templates.strengthen(&mut partition, oracle)?;
                regions_when_strengthened = partition.regions.len();
            }
            let levels = if has_stalled || number % 4 == 3 { 2 } else { number.min(1) };
            let mut labeller = Labeller { partition: &partition, oracle, levels, rankings: IndexSet::new() };
            let label = labeller.label(&self.formula)?;
            let rankings = labeller.rankings;
            let outcome = self.conclude(&partition, &label, oracle)?;
            let splits = if outcome.is_none() && number > 0 {
                split::choose(&partition, &label, number % 2 == 1, oracle)?
            } else {
                BTreeMap::new()
            };
            let mut round = describe(&partition, &splits, &rankings);
            if let Some(refutation) = outcome.as_ref().filter(|outcome| outcome.claim() == Ok(false)) {
                let steps = refutation.run().into_iter().flat_map(|run| &run.steps);
                let span = |step: &Step| {
                    self.system.processes[step.process].nodes[self.system.edge(step.process, step.edge).from].span
                };
                (round.path, round.ranking_functions) =
                    (steps.map(span).filter(|span| span.line > 0).collect(), Vec::new());
            }
            let statistics = round.statistics.clone();
            rounds.push(Round { time: begun.elapsed(), spurious: outcome.is_none(), ..round });
            if let Some(outcome) = outcome {
                return Ok(Outcome { statistics, ..outcome });
            }
            let is_stuck = number > 0 && splits.values().all(Vec::is_empty);
            if is_stuck && has_stalled {
                return Ok(Outcome::unknown("found neither a ranking function nor a recurrent set for a loop"));
            }
            has_stalled = is_stuck;
            partition.split(&splits, oracle)?;
        }
    }

    fn conclude(&self, partition: &Partition, label: &Label, oracle: &mut Oracle) -> Result<Option<Outcome>, Stop> {
        let initial = partition.initial();
        for &region in initial.difference(&label.possible) {
            if oracle.find(partition.regions[region].condition)?.solution().is_some() {
                let asked = (self.counts_steps, self.needs_run);
                return Walk::show(self.system, partition, (label, false, region), asked, oracle).map(Some);
            }
        }
        if !initial.is_subset(&label.sure) {
            return Ok(None);
        }
        Walk::show(self.system, partition, (label, true, 0), (self.counts_steps, false), oracle).map(Some)
    }
}

fn describe(partition: &Partition, splits: &BTreeMap<usize, Vec<Expr>>, rankings: &IndexSet<Vec<Measure>>) -> Round {
    let variables = &partition.machine.system().variables;
    let printer = Printer::new(variables);
    let ranking = |measures: &Vec<Measure>| match &measures[..] {
        [only] => only.text(&printer),
        _ => format!("({})", measures.iter().map(|measure| measure.text(&printer)).collect::<Vec<_>>().join(", ")),
    };
    let points: IndexSet<_> =
        splits.keys().map(|&region| partition.machine.points[partition.regions[region].point].span).collect();
    let predicates: IndexSet<Expr> = splits.values().flatten().copied().collect();
    Round {
        path: points.into_iter().filter(|span| span.line > 0).collect(),
        new_predicates: printed(variables, predicates),
        ranking_functions: rankings.iter().map(ranking).collect(),
        statistics: vec![("abstract states", partition.regions.len() as u64)],
        ..Round::default()
    }
}
