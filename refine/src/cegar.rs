//! Counterexample-guided abstraction refinement (Clarke, Grumberg, Jha, Lu and Veith): abstract, check, test the
//! trace, add predicates.

use std::time::Instant;

use cverify_abstraction::{Background, Blocks, Counterexample, Exploration, Finding, Image, explore};
use cverify_model::text::Printer;
use cverify_model::{Budget, Goal, Outcome, Query, Round, Stop, System};

use crate::boolean::boolean_text;
use crate::learn::Learner;
use crate::proof::confirmed;
use crate::trace::{Tested, Tester, spans_of};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether each round keeps the text of its boolean program.
    pub keep_boolean_programs: bool,
}

/// Decides a safety query, starting from the predicates in its goal alone. Declines any other query.
pub fn check(system: &System, query: &Query, options: &Options, budget: &Budget) -> Outcome {
    let goal = match safety_goal(query) {
        Ok(goal) => goal,
        Err(declined) => return Outcome::unknown(declined),
    };
    let system = Blocks::stop_at_errors(system);
    let mut rounds = Vec::new();
    let decide = |blocks| Refinement::new(&blocks, options, budget).run(&mut rounds);
    let mut outcome = Blocks::new(&system, goal, budget).and_then(decide).unwrap_or_else(Outcome::from);
    outcome.statistics.push(("rounds", rounds.len() as u64));
    outcome.statistics.extend(rounds.last().into_iter().flat_map(|round| round.statistics.clone()));
    Outcome { rounds, ..outcome }
}

pub(crate) fn safety_goal(query: &Query) -> Result<Goal, &'static str> {
    match query {
        Query::Safety(Goal::Leak) => Err("predicates cannot say that a heap block is unreachable"),
        Query::Safety(goal) => Ok(*goal),
        _ => Err("the property is not a safety property"),
    }
}

struct Refinement<'a> {
    blocks: &'a Blocks<'a>,
    options: &'a Options,
    budget: &'a Budget,
    image: Image,
    tester: Tester<'a>,
    learner: Learner<'a>,
    background: Background,
}

impl<'a> Refinement<'a> {
    fn new(blocks: &'a Blocks<'a>, options: &'a Options, budget: &'a Budget) -> Refinement<'a> {
        let (image, tester, learner) = (Image::new(budget), Tester::new(blocks, budget), Learner::new(blocks, budget));
        Refinement { blocks, options, budget, image, tester, learner, background: Background::default() }
    }

    fn run(&mut self, rounds: &mut Vec<Round>) -> Result<Outcome, Stop> {
        loop {
            let started = Instant::now();
            let terms = self.learner.precision.terms().count();
            self.budget.report(&format!("cegar: round {}, {terms} predicates", rounds.len() + 1));
            let exploration = explore(self.blocks, &self.learner.precision, &self.background, &mut self.image)?;
            let mut round = self.describe(&exploration)?;
            let outcome = match exploration.finding {
                Finding::Safe(invariants) => Some(confirmed(self.blocks, invariants, self.budget)?),
                Finding::Unsafe(ref path) => self.refine(path, &exploration, &mut round)?,
            };
            rounds.push(Round { time: started.elapsed(), ..round });
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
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
                round.path = spans_of(system, run.steps.iter().map(|step| (step.process, step.edge)));
                return Ok(Some(Outcome::violated(run)));
            }
            Tested::Spurious(trace) => trace,
            Tested::Undecided => return Ok(Some(Outcome::unknown("the solver could not test an abstract path"))),
        };
        let lesson = self.learner.learn(&trace, exploration)?;
        let printer = Printer::new(&system.variables);
        round.spurious = true;
        round.path = spans_of(system, trace.steps.iter().copied());
        round.conflict = spans_of(system, lesson.conflict.iter().map(|&step| trace.steps[step]));
        round.new_predicates = lesson.predicates.iter().map(|&predicate| printer.expression(predicate)).collect();
        let progresses = lesson.changes_precision || self.image.sharpen();
        Ok((!progresses).then(|| Outcome::unknown("refinement found no predicate that removes a spurious path")))
    }

    fn describe(&self, exploration: &Exploration) -> Result<Round, Stop> {
        let statistics = vec![
            ("predicates", self.learner.precision.terms().count() as u64),
            ("abstract states", exploration.states as u64),
            ("solver queries", self.image.queries),
        ];
        let text = || boolean_text(self.blocks.original(), &self.learner.predicates(exploration), self.budget);
        let boolean_program = self.options.keep_boolean_programs.then(text).transpose()?;
        Ok(Round { statistics, boolean_program, ..Round::default() })
    }
}
