//! Safety by refinement and by guessed invariants, in turns. Refinement alone unrolls a loop one round at a time, and
//! guesses alone miss what takes many cases; what the guesses establish is known to every later round.

use std::sync::Arc;

use cverify_abstraction::{Background, Blocks};
use cverify_model::text::Printer;
use cverify_model::{Abstraction, Budget, Expr, Goal, Outcome, Query, Round, Stop, System};
use cverify_smt::has_products;
use indexmap::IndexSet;

use crate::cegar::Refinement;
use crate::induction::depth_of_proof;
use crate::invariants::{Loops, Method};
use crate::learn::Learner;
use crate::proof::{Rejection, check_inductive, confirmed};
use crate::prophecy::with_arbitrary_index;
use crate::{SavedProof, within};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether each round keeps what its boolean program is made from.
    pub keep_boolean_programs: bool,
    /// Kept from the first round on, besides the goal's.
    pub first_predicates: Vec<Expr>,
    /// Conditions to try first.
    pub earlier_proof: Option<Arc<SavedProof>>,
}

#[derive(Clone, Copy, Debug)]
enum Turn {
    /// Ends once predicates begin to unroll a loop.
    Probe,
    Refine,
    Guess(Method),
    Induct,
    Cells,
}

/// Each turn with its share of work.
const PLAN: [(Turn, u64); 16] = [
    (Turn::Probe, 800_000),
    (Turn::Guess(Method::Templates), 700_000),
    (Turn::Induct, 30_000),
    (Turn::Cells, 900_000),
    (Turn::Guess(Method::Spacer { wraps: false }), 60_000),
    (Turn::Guess(Method::Cases), 400_000),
    (Turn::Refine, 400_000),
    (Turn::Guess(Method::Spacer { wraps: true }), 400_000),
    (Turn::Guess(Method::Tables), 500_000),
    (Turn::Induct, 400_000),
    (Turn::Refine, 3_000_000),
    (Turn::Guess(Method::Templates), 4_000_000),
    (Turn::Guess(Method::Cases), 4_000_000),
    (Turn::Induct, 3_000_000),
    (Turn::Cells, 6_000_000),
    (Turn::Guess(Method::Spacer { wraps: true }), 10_000_000),
];
const WORK_FOR_HINTS: u64 = 1_000_000;

/// Decides a safety query, starting from the predicates in its goal alone. Declines any other query.
pub fn check(system: &System, query: &Query, options: &Options, budget: &Budget) -> Outcome {
    let goal = match query {
        Query::Safety(Goal::Leak) => return Outcome::unknown("predicates cannot say that a heap block is unreachable"),
        Query::Safety(goal) => *goal,
        _ => return Outcome::unknown("the property is not a safety property"),
    };
    let system = Blocks::stop_at_errors(system);
    let mut rounds = Vec::new();
    let decide = |blocks| Search::new(&blocks, options, &mut rounds).run(budget);
    let mut outcome = Blocks::new(&system, goal, budget).and_then(decide).unwrap_or_else(Outcome::from);
    outcome.statistics.push(("rounds", rounds.len() as u64));
    outcome.statistics.extend(rounds.last().into_iter().flat_map(|round| round.statistics.clone()));
    Outcome { rounds, ..outcome }
}

struct Search<'a> {
    blocks: &'a Blocks<'a>,
    options: &'a Options,
    rounds: &'a mut Vec<Round>,
    learner: Learner<'a>,
    loops: Option<Loops>,
}

impl<'a> Search<'a> {
    fn new(blocks: &'a Blocks<'a>, options: &'a Options, rounds: &'a mut Vec<Round>) -> Search<'a> {
        let mut learner = Learner::new(blocks);
        options.first_predicates.iter().for_each(|&predicate| learner.start_with(predicate));
        let loops = learner.has_counters().then(|| Loops::of(blocks)).flatten();
        Search { blocks, options, rounds, learner, loops }
    }

    fn run(&mut self, budget: &Budget) -> Result<Outcome, Stop> {
        if let Some(outcome) = self.take_hints(budget)?.filter(Outcome::is_decided) {
            return Ok(outcome);
        }
        for (turn, work) in PLAN.into_iter().take(if self.loops.is_some() { PLAN.len() } else { 0 }) {
            let outcome = self.take(turn, work, budget);
            if let Some(outcome) = outcome?.filter(Outcome::is_decided) {
                return Ok(outcome);
            }
        }
        Ok(self.refine(false, budget, budget)?.expect("refinement ends with an outcome"))
    }

    /// Tries the conditions of an earlier proof as invariants, and makes predicates of those that are none.
    fn take_hints(&mut self, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        let Some(earlier) = &self.options.earlier_proof else { return Ok(None) };
        let mut conditions = earlier.conditions_for(self.blocks.original());
        if let Some(loops) = &mut self.loops {
            if within(budget, WORK_FOR_HINTS, |share| loops.problem.try_conditions(&conditions, share))? == Some(true) {
                let proof = confirmed(self.blocks, loops.invariants(), budget)?;
                self.record(self.blocks.original(), &proof);
                return Ok(Some(proof));
            }
            conditions.retain(|condition| !loops.problem.known.iter().skip(1).all(|known| known.contains(condition)));
        }
        conditions.into_iter().flat_map(Expr::atoms).for_each(|predicate| self.learner.start_with(predicate));
        Ok(None)
    }

    /// The share limits the search, not the check of a proof that it finds.
    fn take(&mut self, turn: Turn, work: u64, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        let (blocks, system) = (self.blocks, self.blocks.original());
        let Some(loops) = &mut self.loops else { return Ok(None) };
        let outcome = match turn {
            Turn::Probe | Turn::Refine => {
                // With threads, guesses are made for every combination of places, so rounds get longer to succeed.
                let ends_at_unrolling = matches!(turn, Turn::Probe) && system.processes.len() == 1;
                let is_nonlinear = loops.problem.horn.clauses.iter().any(|clause| has_products(clause.constraint));
                let work = if is_nonlinear { work / 20 } else { work };
                return Ok(within(budget, work, |share| self.refine(ends_at_unrolling, share, budget))?.flatten());
            }
            Turn::Guess(method) => {
                budget.report("cegar: guessing invariants");
                let is_proved = within(budget, work, |share| loops.problem.strengthen(method, share))? == Some(true);
                is_proved.then(|| confirmed(blocks, loops.invariants(), budget)).transpose()?
            }
            Turn::Cells => return self.guess_cells(work, budget),
            Turn::Induct if blocks.goal != Goal::Error => None,
            Turn::Induct => {
                let invariants = loops.invariants();
                let depth = within(budget, work, |share| depth_of_proof(system, &invariants, share))?.flatten();
                match depth.map(|depth| (depth as u64, check_inductive(system, &invariants, budget))) {
                    Some((depth, Ok(()))) => {
                        Some(Outcome { invariants, statistics: vec![("induction depth", depth)], ..Outcome::holds() })
                    }
                    Some((_, Err(Rejection::Stopped(stop)))) => return Err(stop),
                    _ => None,
                }
            }
        };
        if let Some(proof) = outcome.as_ref().filter(|outcome| outcome.is_decided()) {
            self.record(system, proof);
        }
        Ok(outcome)
    }

    fn guess_cells(&mut self, work: u64, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        let Some((system, index)) = with_arbitrary_index(self.blocks) else { return Ok(None) };
        let blocks = Blocks::new(&system, Goal::Error, budget)?;
        let Some(mut loops) = Loops::of(&blocks) else { return Ok(None) };
        let mut guess = |method, share: &Budget| loops.problem.strengthen(method, share);
        if within(budget, work, |share| Ok(guess(Method::Templates, share)? || guess(Method::Cells(index), share)?))?
            != Some(true)
        {
            return Ok(None);
        }
        let proof = confirmed(&blocks, loops.invariants(), budget)?;
        self.record(&system, &proof);
        // They are over a variable that the caller's system does not have.
        Ok(Some(Outcome { invariants: Vec::new(), ..proof }))
    }

    /// A proof by guessed invariants is the last round, with those as its predicates.
    fn record(&mut self, system: &System, proof: &Outcome) {
        let conditions = proof.invariants.iter().filter(|it| it.control != system.initial_control());
        let predicates: IndexSet<Expr> =
            conditions.flat_map(|it| it.condition.conjuncts()).filter(|it| !it.is_closed()).collect();
        let predicates = Vec::from_iter(predicates);
        let printer = Printer::new(&system.variables);
        let abstraction = || Abstraction { system: Arc::new(system.clone()), predicates: predicates.clone() };
        if let Some(last) = self.rounds.last_mut() {
            last.new_predicates.extend(predicates.iter().map(|&predicate| printer.expression(predicate)));
        }
        self.rounds.push(Round {
            abstraction: self.options.keep_boolean_programs.then(abstraction),
            statistics: vec![("predicates", predicates.len() as u64)],
            ..Round::default()
        });
    }

    fn refine(&mut self, ends_at_unrolling: bool, share: &Budget, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        // Products would slow every query of the abstraction, but the rest is inductive only together with them.
        let known = self.loops.iter().flat_map(|loops| loops.controls.iter().zip(&loops.problem.known));
        let linear = |conditions: &[Expr]| conditions.iter().copied().filter(|&it| !has_products(it)).collect();
        let background: Background = known.map(|(control, known)| (control.clone(), linear(known))).collect();
        let keeps = self.options.keep_boolean_programs;
        let mut refinement = Refinement::new(self.blocks, &mut self.learner, background, keeps, share);
        let Some(mut outcome) = refinement.run(ends_at_unrolling, self.rounds)? else { return Ok(None) };
        if outcome.verdict != cverify_model::Verdict::Holds {
            return Ok(Some(outcome));
        }
        if let Some(loops) = &self.loops {
            for invariant in &mut outcome.invariants {
                let known = loops.controls.get_index_of(&invariant.control).map(|at| &loops.problem.known[at]);
                let products = known.into_iter().flatten().copied().filter(|&it| has_products(it));
                invariant.condition = Expr::all(products).and(invariant.condition);
            }
        }
        confirmed(self.blocks, outcome.invariants, budget).map(Some)
    }
}
