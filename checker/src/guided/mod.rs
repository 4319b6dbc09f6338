//! Coverage-guided search for faults, on the model itself: concolic execution joined with fuzzing (SAGE, Godefroid et al.,
//! 2008; QSYM, Yun et al., 2018).
//!
//! A run is fixed by its inputs, which are zero unless it chooses otherwise, and by its schedule. One that takes a new
//! transition is kept as a seed. Each seed is run once more with terms beside its values, and the solver turns each branch
//! that it could have taken, and each fault that it could have met, into a further run. In between, seeds are run with
//! other inputs and schedules from some point on.
//!
//! It proves nothing. Its cost follows the length of a run and not the size of the program, since nothing is inlined, and one
//! search serves every check.

mod control;
mod guess;
mod inputs;
mod machine;
mod run;
mod schedule;
mod solve;
#[cfg(test)]
mod tests;

use std::collections::BinaryHeap;
use std::sync::Arc;

use cverify_model::{Budget, FaultKind, LocationId, MarkId, Model, ProcedureId, Span, Stop, Witness};
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tuning::guided::{
    ATTEMPTS, PATIENCE_FACTOR, PATIENCE_RUNS, RUNS_BETWEEN_SEEDS, RUNS_PER_SOLVED, SOLVER_CREDIT,
};
use inputs::{Hints, Recipe};
use machine::Code;
use run::{Run, Summary};
use solve::Flipper;

pub use guess::guess_behind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    Fault(FaultKind, Span),
    Race,
    Deadlock,
    Leak,
}

/// A transition in its calling context, a value of an index, or a fault.
type Feature = u64;

/// What all runs so far have shown.
#[derive(Default)]
struct Coverage {
    covered: FxHashSet<Feature>,
    /// For each procedure and transition, whatever the context.
    taken: Vec<Vec<bool>>,
    attempts: FxHashMap<Feature, u8>,
    /// How many values of each computed index have been seen.
    indices: FxHashMap<u64, u8>,
    hints: Hints,
    found: Vec<(Violation, Arc<Witness>)>,
    /// For each violation, whether all its runs hold a guessed event.
    met: FxHashMap<Violation, bool>,
    unsupported: Option<(ProcedureId, LocationId)>,
}

impl Coverage {
    fn is_worth_solving(&self, feature: Feature) -> bool {
        !self.covered.contains(&feature) && self.attempts.get(&feature).is_none_or(|&attempts| attempts < ATTEMPTS)
    }
}

struct Seed {
    run: Arc<Summary>,
    /// How often it has been varied.
    uses: u32,
}

pub struct Search {
    code: Code,
    coverage: Coverage,
    seeds: Vec<Seed>,
    /// The seeds that have not been solved, the most novel first and then the newest.
    unsolved: BinaryHeap<(u32, usize)>,
    /// The runs to make next.
    flipped: Vec<Recipe>,
    rng: Rng,
    runs: u64,
    last_novelty: u64,
    run_work: u64,
    solver_work: u64,
}

impl Search {
    pub fn new(model: &Arc<Model>) -> Search {
        let taken = model.procedures.iter().map(|procedure| vec![false; procedure.transitions.len()]).collect();
        Search {
            code: Code::new(model),
            coverage: Coverage { taken, ..Coverage::default() },
            seeds: Vec::new(),
            unsolved: BinaryHeap::new(),
            flipped: vec![Recipe::default()],
            rng: Rng::with_seed(0),
            runs: 0,
            last_novelty: 0,
            run_work: 0,
            solver_work: 0,
        }
    }

    /// A run for each violation so far, in the order found. The interpreter has not judged them.
    pub fn found(&self) -> &[(Violation, Arc<Witness>)] {
        &self.coverage.found
    }

    /// A location that is not modelled, if a run has got to one.
    pub fn unsupported(&self) -> Option<(ProcedureId, LocationId)> {
        self.coverage.unsupported
    }

    /// The marks of the locations that runs have left.
    pub fn marks(&self) -> FxHashSet<MarkId> {
        let procedures = self.code.model.procedures.iter().zip(&self.coverage.taken);
        let left = procedures.flat_map(|(procedure, taken)| {
            procedure
                .transitions
                .iter()
                .zip(taken)
                .filter(|(_, taken)| **taken)
                .map(|(step, _)| &procedure.locations[step.from])
        });
        left.flat_map(|location| &location.marks).copied().collect()
    }

    pub fn statistics(&self) -> Vec<(&'static str, u64)> {
        let all = self.coverage.taken.iter().flatten();
        let (taken, transitions) = (all.clone().filter(|taken| **taken).count(), all.count());
        vec![
            ("runs", self.runs),
            ("work on runs", self.run_work),
            ("work on solving", self.solver_work),
            ("seeds", self.seeds.len() as u64),
            ("transitions taken", taken as u64),
            ("transitions", transitions as u64),
        ]
    }

    /// Goes on until there is one more violation, which gives `true`, or until it has long found nothing new.
    pub fn advance(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let (known, mut flipper) = (self.coverage.found.len(), Flipper::new(budget));
        while self.coverage.found.len() == known {
            budget.check()?;
            if let Some(recipe) = self.flipped.pop() {
                self.try_recipe(&recipe, budget)?;
            } else if let Some(&(_, seed)) = self.unsolved.peek() {
                self.solve(&Recipe::repeating(&self.seeds[seed].run), &mut flipper, budget)?;
                self.unsolved.retain(|&(_, other)| other != seed);
                let varied: Vec<_> = (0..RUNS_BETWEEN_SEEDS).map(|_| self.vary()).collect();
                self.flipped.extend(varied);
            } else if self.runs - self.last_novelty > PATIENCE_RUNS.max(PATIENCE_FACTOR * self.last_novelty) {
                return Ok(false);
            } else {
                let recipe = self.vary();
                match self.rng.u32(..RUNS_PER_SOLVED) {
                    0 => self.solve(&recipe, &mut flipper, budget)?,
                    _ => self.try_recipe(&recipe, budget)?,
                }
            }
        }
        Ok(true)
    }

    fn try_recipe(&mut self, recipe: &Recipe, budget: &Budget) -> Result<(), Stop> {
        let run = Run::new(&self.code, &mut self.coverage, recipe, self.rng.u64(..), false).finish();
        self.keep(Arc::new(run.summary));
        self.spend(run.work, budget)
    }

    fn spend(&mut self, work: u64, budget: &Budget) -> Result<(), Stop> {
        self.run_work += work;
        budget.spend(work)
    }

    fn keep(&mut self, run: Arc<Summary>) {
        self.runs += 1;
        if run.novelty > 0 {
            self.last_novelty = self.runs;
            self.unsolved.push((run.novelty, self.seeds.len()));
            self.seeds.push(Seed { run, uses: 0 });
        }
    }

    /// Runs the recipe with terms, and queues a run for each way out that the solver finds.
    fn solve(&mut self, recipe: &Recipe, flipper: &mut Flipper, budget: &Budget) -> Result<(), Stop> {
        let run = Run::new(&self.code, &mut self.coverage, recipe, self.rng.u64(..), true).finish();
        let summary = Arc::new(run.summary);
        self.keep(summary.clone());
        self.spend(run.work, budget)?;
        for goal in &run.path.goals {
            if !self.coverage.is_worth_solving(goal.feature) {
                continue;
            }
            // A goal that the solver has no time for comes up again in a later run.
            let attempts = self.coverage.attempts.entry(goal.feature).or_default();
            let attempt = (self.solver_work <= self.run_work + SOLVER_CREDIT).then_some(*attempts);
            let changes = flipper.flip(&run.path, &summary.inputs, goal, attempt)?;
            *attempts += u8::from(attempt.is_some() || changes.is_some());
            self.solver_work += std::mem::take(&mut flipper.spent);
            if let Some(changes) = changes {
                for &(input, value) in changes.iter() {
                    self.coverage.hints.add(summary.inputs[input].site, value);
                }
                self.flipped.push(Recipe::flipping(&summary, goal.step, &changes));
            }
        }
        Ok(())
    }

    /// Of two seeds, the one that has been used less, or else the newer.
    fn vary(&mut self) -> Recipe {
        let count = self.seeds.len();
        let picks = [0; 2].map(|_| self.rng.usize(..count.max(1)));
        let rarest =
            picks.into_iter().filter(|&seed| seed < count).min_by_key(|&seed| (self.seeds[seed].uses, count - seed));
        let Some(seed) = rarest.map(|seed| &mut self.seeds[seed]) else { return Recipe::default() };
        seed.uses += 1;
        Recipe::varying(&seed.run, &mut self.rng)
    }
}

/// Mixes two numbers into a hash.
fn mix(first: u64, second: u64) -> u64 {
    let product = (first.rotate_left(23) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}
