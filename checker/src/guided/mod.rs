//! Coverage-guided search for faults, on the model itself: concolic execution joined with fuzzing (SAGE, Godefroid et
//! al., 2008; QSYM, Yun et al., 2018).
//!
//! A run is fixed by its inputs, which are zero unless it chooses otherwise, and by its schedule. One that takes a new
//! transition is kept as a seed. Each seed is run once more with terms beside its values, and the solver turns each
//! branch that it could have taken, and each fault that it could have met, into a further run. In between, seeds are
//! run with other inputs and schedules from some point on.
//!
//! It proves nothing. Its cost follows the length of a run and not the size of the program, since nothing is inlined,
//! and one search serves every check.

mod control;
mod coverage;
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

use cverify_model::{Budget, LocationId, MarkId, Model, ProcedureId, Stop, Witness};
use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::tuning::guided::{PATIENCE_FACTOR, PATIENCE_RUNS, RUNS_BETWEEN_SEEDS, RUNS_PER_SOLVED, SOLVER_CREDIT};
use coverage::Coverage;
use inputs::{Hints, Recipe, Summary};
use machine::Code;
use run::Run;
use solve::{Flipper, Path};

pub use coverage::Violation;
pub use guess::guess_behind;

struct Seed {
    run: Arc<Summary>,
    /// How often it has been varied.
    uses: u32,
}

pub struct Search {
    code: Code,
    coverage: Coverage,
    hints: Hints,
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
            hints: Hints::default(),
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
            let steps = procedure.transitions.iter().zip(taken).filter(|(_, taken)| **taken);
            steps.flat_map(|(step, _)| &procedure.locations[step.from].marks)
        });
        left.copied().collect()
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

    /// Whether it has long found nothing new, and has nothing left to try.
    pub fn has_ended(&self) -> bool {
        let is_stale = self.runs - self.last_novelty > PATIENCE_RUNS.max(PATIENCE_FACTOR * self.last_novelty);
        is_stale && self.flipped.is_empty() && self.unsolved.is_empty()
    }

    /// Goes on until there is one more violation, which gives `true`, or until it has long found nothing new.
    pub fn advance(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let (known, mut flipper) = (self.coverage.found.len(), Flipper::new(budget));
        while self.coverage.found.len() == known {
            budget.check()?;
            if let Some(recipe) = self.flipped.pop() {
                self.run(&recipe, false, budget)?;
            } else if let Some(&(_, seed)) = self.unsolved.peek() {
                self.solve(&Recipe::repeating(&self.seeds[seed].run), &mut flipper, budget)?;
                self.unsolved.retain(|&(_, other)| other != seed);
                let varied: Vec<_> = (0..RUNS_BETWEEN_SEEDS).map(|_| self.vary()).collect();
                self.flipped.extend(varied);
            } else if self.has_ended() {
                return Ok(false);
            } else {
                let recipe = self.vary();
                match self.rng.u32(..RUNS_PER_SOLVED) {
                    0 => self.solve(&recipe, &mut flipper, budget)?,
                    _ => _ = self.run(&recipe, false, budget)?,
                }
            }
        }
        Ok(true)
    }

    /// Makes a run, and keeps it as a seed if it covers something new.
    fn run(&mut self, recipe: &Recipe, has_terms: bool, budget: &Budget) -> Result<(Arc<Summary>, Path), Stop> {
        let run = Run::new(&self.code, &mut self.coverage, &self.hints, recipe, self.rng.u64(..), has_terms);
        let (summary, path, work) = run.finish();
        let summary = Arc::new(summary);
        self.runs += 1;
        if summary.novelty > 0 {
            self.last_novelty = self.runs;
            self.unsolved.push((summary.novelty, self.seeds.len()));
            self.seeds.push(Seed { run: summary.clone(), uses: 0 });
        }
        self.run_work += work;
        budget.spend(work)?;
        Ok((summary, path))
    }

    /// Runs the recipe with terms, and queues a run for each way out that the solver finds.
    fn solve(&mut self, recipe: &Recipe, flipper: &mut Flipper, budget: &Budget) -> Result<(), Stop> {
        let (summary, path) = self.run(recipe, true, budget)?;
        for goal in &path.goals {
            if !self.coverage.is_worth_solving(goal.feature) {
                continue;
            }
            // A goal that the solver has no time for comes up again in a later run.
            let attempts = self.coverage.attempts.entry(goal.feature).or_default();
            let attempt = (self.solver_work <= self.run_work + SOLVER_CREDIT).then_some(*attempts);
            let changes = flipper.flip(&path, &summary.inputs, goal, attempt)?;
            *attempts += u8::from(attempt.is_some() || changes.is_some());
            self.solver_work += std::mem::take(&mut flipper.spent);
            if let Some(changes) = changes {
                for &(input, value) in changes.iter() {
                    self.hints.add(summary.inputs[input].site, value);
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
