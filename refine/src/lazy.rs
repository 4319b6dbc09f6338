//! The refinement loop for safety, on a boolean program that is built only as far as its search reaches, with
//! predicates only where they are needed (after Henzinger, Jhala, Majumdar and Sutre, "Lazy abstraction", 2002).

use std::time::Instant;

use cverify_abstraction::{Background, Blocks, Image, Reachability, explore};
use cverify_model::{Budget, Evidence, InductiveProof, Invariant, Outcome, Round, Stop};
use cverify_smt::{Prover, Solved};

use crate::conflict::ConflictFinder;
use crate::learn::Learner;
use crate::printed;
use crate::trace::{edges_of, path_of, pick_trace, real_run, spans_of};

/// `None` if it is to end once predicates unroll a loop, and they do.
pub fn refine(
    learner: &mut Learner,
    background: &Background,
    ends_at_unrolling: bool,
    rounds: &mut Vec<Round>,
    budget: &Budget,
) -> Result<Option<Outcome>, Stop> {
    let (blocks, system) = (learner.blocks, learner.blocks.original());
    let (mut image, mut prover) = (Image::new(budget), Prover::new(budget));
    let mut finder = ConflictFinder::new(system, budget);
    while !(ends_at_unrolling && learner.is_unrolling()) {
        let started = Instant::now();
        let terms = learner.precision.terms().count() as u64;
        budget.report(&format!("cegar: round {}, {terms} predicates", rounds.len() + 1));
        let exploration = explore(blocks, &learner.precision, background, &mut image)?;
        let states = exploration.states as u64;
        let statistics = vec![("predicates", terms), ("abstract states", states), ("solver queries", image.queries)];
        let mut round = Round { statistics, ..Round::default() };
        let outcome = match exploration.finding {
            Reachability::Safe(invariants) => Some(proof_by(blocks, invariants, None)),
            Reachability::Unsafe(ref path) => match real_run(blocks, path, &mut prover, budget)? {
                Solved::Sat(run) => {
                    round.path = path_of(system, &edges_of(&run.steps));
                    Some(Outcome::violated(run))
                }
                Solved::Unknown => Some(Outcome::unknown(crate::UNTESTED)),
                Solved::Unsat => {
                    let trace = pick_trace(blocks, path, &mut prover)?;
                    let lesson = learner.learn(&trace, &exploration, background, &mut finder)?;
                    round.spurious = true;
                    round.path = path_of(system, &trace.steps);
                    round.conflict = spans_of(system, lesson.conflict.iter().map(|&step| trace.steps[step]));
                    round.new_predicates = printed(&system.variables, lesson.predicates);
                    let progresses = lesson.changes_precision || image.sharpen();
                    (!progresses).then(|| Outcome::unknown(crate::NO_PROGRESS))
                }
            },
        };
        rounds.push(Round { time: started.elapsed(), ..round });
        if outcome.is_some() {
            return Ok(outcome);
        }
    }
    Ok(None)
}

pub fn proof_by(blocks: &Blocks, invariants: Vec<Invariant>, depth: Option<usize>) -> Outcome {
    let (system, goal) = (blocks.original().clone(), blocks.goal);
    Evidence::Inductive(Box::new(InductiveProof { system, goal, invariants, depth })).into()
}
