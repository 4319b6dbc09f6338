//! Generates a small set of runs that take each branch, and each order of two threads at a lock.
//!
//! Random walks cover what is easy. Each goal that they miss goes to the engines as a question of reachability, whose
//! answer is a run or a proof that there is none. A greedy set cover then picks the tests.

mod goals;
mod walk;

use std::cmp::Reverse;
use std::time::Instant;

use cverify_model::interpreter::Interpreter;
use cverify_model::{Budget, Ctl, Model, Property, Specification, Witness};

use crate::tuning::{COMPLETIONS, FRUITLESS_WALKS, TIME_PER_GOAL};
use crate::verify::{self, Decision, InternalError, Verdict};
use goals::Goal;
use walk::{Walk, Walker};

pub struct Test {
    pub witness: Witness,
    /// The thread at whose next statement the run stops, unless the program has ended.
    pub last: usize,
    pub covers: Vec<String>,
}

pub struct Suite {
    /// What the witnesses are runs of.
    pub model: Model,
    pub tests: Vec<Test>,
    pub covered: usize,
    /// The goals that no run covers.
    pub unreachable: Vec<String>,
    /// The goals that are left, each with the reason.
    pub unknown: Vec<(String, String)>,
}

/// The model's branches must have labels: see [`crate::load::ProgramOptions::branch_labels`].
pub fn generate(mut model: Model, budget: &Budget) -> Result<Suite, InternalError> {
    let goals = goals::add_goals(&mut model);
    let mut questioned = model.clone();
    let mut walker =
        Walker { interpreter: Interpreter::new(&model), goals: &goals, random: fastrand::Rng::with_seed(0) };
    let mut pool = Pool { walks: Vec::new(), is_covered: vec![false; goals.len()] };
    let mut fruitless = 0;
    while fruitless < FRUITLESS_WALKS {
        fruitless = if pool.add(walker.walk(&Witness::default(), budget)) { 0 } else { fruitless + 1 };
    }
    let mut verdicts = Vec::new();
    for (index, goal) in goals.iter().enumerate() {
        if pool.is_covered[index] {
            continue;
        }
        let open = pool.is_covered[index..].iter().filter(|&&is_covered| !is_covered).count();
        let decision = ask(&mut questioned, goal, open, budget)?;
        if let Some(trace) = &decision.trace {
            for _ in 0..COMPLETIONS {
                let walk = walker.walk(&trace.witness, budget);
                let is_complete = walk.is_complete;
                pool.add(walk);
                if is_complete {
                    break;
                }
            }
        }
        verdicts.push((index, decision));
    }
    let (mut unreachable, mut unknown) = (Vec::new(), Vec::new());
    for (index, decision) in verdicts.into_iter().filter(|verdict| !pool.is_covered[verdict.0]) {
        match decision.verdict {
            Verdict::Holds => unreachable.push(goals[index].name.clone()),
            _ => unknown.push((goals[index].name.clone(), decision.reason.unwrap_or_default())),
        }
    }
    let test = |walk: Walk| Test {
        covers: walk.covered.iter().map(|&goal| goals[goal].name.clone()).collect(),
        witness: walk.witness,
        last: walk.last,
    };
    let covered = goals.len() - unreachable.len() - unknown.len();
    Ok(Suite { tests: pool.fewest().into_iter().map(test).collect(), model, covered, unreachable, unknown })
}

/// Whether no run covers the goal, which is one of `open` that share the time that is left.
fn ask(model: &mut Model, goal: &Goal, open: usize, budget: &Budget) -> Result<Decision, InternalError> {
    budget.report(&goal.name);
    let specification = Specification::Ctl(Ctl::Atom(!goal.condition).ag());
    model.properties = vec![Property::new(&goal.name, specification)];
    let now = Instant::now();
    let time = budget.deadline().map_or(TIME_PER_GOAL, |end| end.duration_since(now) / open as u32);
    Ok(verify::verify(model, &verify::Options::default(), &budget.until(now + time))?.remove(0))
}

struct Pool {
    walks: Vec<Walk>,
    is_covered: Vec<bool>,
}

impl Pool {
    /// Whether the walk covers something new.
    fn add(&mut self, walk: Walk) -> bool {
        let is_new = walk.covered.iter().any(|&goal| !self.is_covered[goal]);
        walk.covered.iter().for_each(|&goal| self.is_covered[goal] = true);
        self.walks.push(walk);
        is_new
    }

    /// Walks that cover all that the pool does, none of which can be left out; at least one. Complete ones come first.
    fn fewest(mut self) -> Vec<Walk> {
        let (mut chosen, mut times_covered) = (Vec::<Walk>::new(), vec![0; self.is_covered.len()]);
        loop {
            let gain = |walk: &Walk| walk.covered.iter().filter(|&&goal| times_covered[goal] == 0).count();
            let useful = self.walks.iter().enumerate().filter(|(_, walk)| gain(walk) > 0 || chosen.is_empty());
            let best = useful.max_by_key(|(_, walk)| (walk.is_complete, gain(walk), Reverse(walk.witness.moves.len())));
            let Some((index, _)) = best else { break };
            self.walks[index].covered.iter().for_each(|&goal| times_covered[goal] += 1);
            chosen.push(self.walks.swap_remove(index));
        }
        for index in (0..chosen.len()).rev() {
            if chosen.len() > 1 && chosen[index].covered.iter().all(|&goal| times_covered[goal] > 1) {
                chosen.remove(index).covered.iter().for_each(|&goal| times_covered[goal] -= 1);
            }
        }
        chosen
    }
}
