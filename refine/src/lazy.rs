//! The refinement loop for safety, on a boolean program that is built only as far as its search reaches, with
//! predicates only where they are needed (after Henzinger, Jhala, Majumdar and Sutre, "Lazy abstraction", 2002).

use std::time::Instant;

use cverify_abstraction::{Background, Blocks, Counterexample, Exploration, Image, Reachability, explore};
use cverify_model::text::Printer;
use cverify_model::{Budget, Evidence, InductiveProof, Invariant, Outcome, Round, Stop};

use crate::conflict::ConflictFinder;
use crate::learn::Learner;
use crate::trace::{Tested, Tester, path_of, spans_of};

pub struct Refinement<'a, 'b> {
    blocks: &'a Blocks<'a>,
    learner: &'b mut Learner<'a>,
    background: Background,
    budget: &'b Budget,
    image: Image,
    tester: Tester<'b>,
    finder: ConflictFinder<'b>,
}

impl<'a, 'b> Refinement<'a, 'b> {
    pub fn new(
        blocks: &'a Blocks<'a>,
        learner: &'b mut Learner<'a>,
        background: Background,
        budget: &'b Budget,
    ) -> Refinement<'a, 'b> {
        let (image, tester) = (Image::new(budget), Tester::new(blocks, budget));
        let finder = ConflictFinder::new(blocks.original(), budget);
        Refinement { blocks, learner, background, budget, image, tester, finder }
    }

    /// `None` if it is to end once predicates unroll a loop, and they do.
    pub fn run(&mut self, ends_at_unrolling: bool, rounds: &mut Vec<Round>) -> Result<Option<Outcome>, Stop> {
        while !(ends_at_unrolling && self.learner.is_unrolling()) {
            let started = Instant::now();
            let terms = self.learner.precision.terms().count();
            self.budget.report(&format!("cegar: round {}, {terms} predicates", rounds.len() + 1));
            let exploration = explore(self.blocks, &self.learner.precision, &self.background, &mut self.image)?;
            let mut round = self.describe(&exploration);
            let outcome = match exploration.finding {
                Reachability::Safe(invariants) => Some(proof_by(self.blocks, invariants, None)),
                Reachability::Unsafe(ref path) => self.refine(path, &exploration, &mut round)?,
            };
            rounds.push(Round { time: started.elapsed(), ..round });
            if outcome.is_some() {
                return Ok(outcome);
            }
        }
        Ok(None)
    }

    /// Tests the path and learns from it. Gives an outcome if there is to be no further round.
    fn refine(
        &mut self,
        path: &Counterexample,
        exploration: &Exploration,
        round: &mut Round,
    ) -> Result<Option<Outcome>, Stop> {
        let system = self.blocks.original();
        let trace = match self.tester.test(path)? {
            Tested::Real(run) => {
                round.path =
                    path_of(system, &run.steps.iter().map(|step| (step.process, step.edge)).collect::<Vec<_>>());
                return Ok(Some(Outcome::violated(run)));
            }
            Tested::Spurious(trace) => trace,
            Tested::Undecided => return Ok(Some(Outcome::unknown("the solver could not test an abstract path"))),
        };
        let lesson = self.learner.learn(&trace, exploration, &self.background, &mut self.finder)?;
        let printer = Printer::new(&system.variables);
        round.spurious = true;
        round.path = path_of(system, &trace.steps);
        round.conflict = spans_of(system, lesson.conflict.iter().map(|&step| trace.steps[step]));
        round.new_predicates = lesson.predicates.iter().map(|&predicate| printer.expression(predicate)).collect();
        let progresses = lesson.changes_precision || self.image.sharpen();
        Ok((!progresses).then(|| Outcome::unknown(crate::NO_PROGRESS)))
    }

    fn describe(&self, exploration: &Exploration) -> Round {
        let statistics = vec![
            ("predicates", self.learner.precision.terms().count() as u64),
            ("abstract states", exploration.states as u64),
            ("solver queries", self.image.queries),
        ];
        Round { statistics, ..Round::default() }
    }
}

pub fn proof_by(blocks: &Blocks, invariants: Vec<Invariant>, depth: Option<usize>) -> Outcome {
    let (system, goal) = (blocks.original().clone(), blocks.goal);
    Evidence::Inductive(Box::new(InductiveProof { system, goal, invariants, depth })).into()
}
