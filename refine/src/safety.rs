//! Safety by refinement and by guessed invariants, in turns. Refinement alone unrolls a loop one round at a time, and
//! guesses alone miss what takes many cases; what the guesses establish is known to every later round.

use cverify_abstraction::{Background, Blocks};
use cverify_model::{Budget, Evidence, Expr, Goal, Invariant, Outcome, Query, Round, Stop, System};
use cverify_smt::has_products;
use indexmap::IndexSet;

use crate::induction::depth_of_proof;
use crate::invariants::{Loops, Method};
use crate::lazy::{self, proof_by};
use crate::learn::Learner;
use crate::prophecy::with_arbitrary_index;
use crate::tuning::proofs::WORK_FOR_HINTS;
use crate::{Options, printed, within};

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
        for (turn, work) in PLAN {
            if let Some(outcome) = self.take(turn, work, budget)?.filter(Outcome::is_decided) {
                return Ok(outcome);
            }
        }
        Ok(self.refine(false, budget)?.expect("refinement ends with an outcome"))
    }

    /// Tries the conditions of an earlier proof as invariants, and makes predicates of those that are none.
    fn take_hints(&mut self, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        let Some(earlier) = &self.options.earlier_proof else { return Ok(None) };
        let mut conditions = earlier.conditions_for(self.blocks.original());
        if let Some(loops) = &mut self.loops {
            if within(budget, WORK_FOR_HINTS, |share| loops.problem.try_conditions(&conditions, share))? {
                let invariants = loops.invariants();
                return Ok(Some(self.proved(self.blocks, invariants, None)));
            }
            conditions.retain(|condition| !loops.problem.known.iter().skip(1).all(|known| known.contains(condition)));
        }
        conditions.into_iter().flat_map(Expr::atoms).for_each(|predicate| self.learner.start_with(predicate));
        Ok(None)
    }

    fn take(&mut self, turn: Turn, work: u64, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        let (blocks, system) = (self.blocks, self.blocks.original());
        let Some(loops) = &mut self.loops else { return Ok(None) };
        let depth = match turn {
            Turn::Probe | Turn::Refine => {
                // With threads, guesses are made for every combination of places, so rounds get longer to succeed.
                let ends_at_unrolling = matches!(turn, Turn::Probe) && system.processes.len() == 1;
                let is_nonlinear = loops.problem.horn.clauses.iter().any(|clause| has_products(clause.constraint));
                let work = if is_nonlinear { work / 20 } else { work };
                return within(budget, work, |share| self.refine(ends_at_unrolling, share));
            }
            Turn::Guess(method) => {
                budget.report("cegar: guessing invariants");
                within(budget, work, |share| loops.problem.strengthen(method, share))?.then_some(None)
            }
            Turn::Cells => return self.guess_cells(work, budget),
            Turn::Induct if blocks.goal != Goal::Error => None,
            Turn::Induct => within(budget, work, |share| depth_of_proof(system, &loops.invariants(), share))?.map(Some),
        };
        let proof = depth.map(|depth| (loops.invariants(), depth));
        Ok(proof.map(|(invariants, depth)| self.proved(blocks, invariants, depth)))
    }

    fn guess_cells(&mut self, work: u64, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        let Some((system, index)) = with_arbitrary_index(self.blocks) else { return Ok(None) };
        let blocks = Blocks::new(&system, Goal::Error, budget)?;
        let Some(mut loops) = Loops::of(&blocks) else { return Ok(None) };
        let mut guess = |method, share: &Budget| loops.problem.strengthen(method, share);
        let is_proved =
            within(budget, work, |share| Ok(guess(Method::Templates, share)? || guess(Method::Cells(index), share)?))?;
        Ok(is_proved.then(|| self.proved(&blocks, loops.invariants(), None)))
    }

    /// A proof by guessed invariants is the last round, with those as its predicates.
    fn proved(&mut self, blocks: &Blocks, invariants: Vec<Invariant>, depth: Option<usize>) -> Outcome {
        let system = blocks.original();
        let conditions = invariants.iter().filter(|it| it.control != system.initial_control());
        let predicates: IndexSet<Expr> =
            conditions.flat_map(|it| it.condition.conjuncts()).filter(|it| !it.is_closed()).collect();
        if let Some(last) = self.rounds.last_mut() {
            last.new_predicates.extend(printed(&system.variables, predicates.iter().copied()));
        }
        self.rounds.push(Round { statistics: vec![("predicates", predicates.len() as u64)], ..Round::default() });
        let statistics = Vec::from_iter(depth.map(|depth| ("induction depth", depth as u64)));
        Outcome { statistics, ..proof_by(blocks, invariants, depth) }
    }

    fn refine(&mut self, ends_at_unrolling: bool, budget: &Budget) -> Result<Option<Outcome>, Stop> {
        // Products would slow every query of the abstraction, but the rest is inductive only together with them.
        let known = self.loops.iter().flat_map(|loops| loops.controls.iter().zip(&loops.problem.known));
        let linear = |conditions: &[Expr]| conditions.iter().copied().filter(|&it| !has_products(it)).collect();
        let background: Background = known.map(|(control, known)| (control.clone(), linear(known))).collect();
        let mut outcome = lazy::refine(&mut self.learner, &background, ends_at_unrolling, self.rounds, budget)?;
        if let (Some(Outcome { evidence: Evidence::Inductive(proof), .. }), Some(loops)) = (&mut outcome, &self.loops) {
            for invariant in &mut proof.invariants {
                let known = loops.controls.get_index_of(&invariant.control).map(|at| &loops.problem.known[at]);
                let products = known.into_iter().flatten().copied().filter(|&it| has_products(it));
                invariant.condition = Expr::all(products).and(invariant.condition);
            }
        }
        Ok(outcome)
    }
}
