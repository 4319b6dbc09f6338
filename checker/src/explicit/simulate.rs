//! Seeded random runs, for faults that many runs show but that lie too deep, or need too odd a value, for a search.
//!
//! Runs differ in their length, in how often threads switch and in the kind of values they draw. A run that finds a
//! bad state is made again from its seed, this time with its steps written down.

use std::collections::BTreeSet;

use cverify_model::expr::mask;
use cverify_model::{Budget, Goal, NodeKind, Outcome, ProcessId, Query, Run, Sort, System};
use fastrand::Rng;

use super::goal::BadStates;
use super::machine::{Choice, Machine, Settings};
use super::outcome::GiveUp;
use super::recorder::Recorder;
use super::shorten;
use crate::tuning::explicit::{DRAWS, MAX_ARRAY_NODES, MAX_RUNS, SHORTEST_RUN};

pub fn simulate(system: &System, goal: Goal, budget: &Budget) -> Result<Outcome, GiveUp> {
    let mut machine = Machine::new(system, Some(&Query::Safety(goal)), &Settings::default(), budget)?;
    let mut constants = BTreeSet::new();
    for expr in system.edges().flat_map(|edge| edge.expressions()) {
        expr.visit(|part| {
            constants.extend(part.as_const().map(|value| cverify_model::expr::signed(value, part.width()) as u64));
            true
        });
    }
    let mut walker = Walker {
        bad: BadStates::new(&mut machine, goal),
        initial: machine.initial_states(),
        dice: Dice { rng: Rng::with_seed(0), constants: constants.into_iter().collect(), habit: 0 },
        recorder: None,
        machine,
        budget,
    };
    for seed in 1..=MAX_RUNS {
        if walker.walk(seed, false)? {
            walker.walk(seed, true)?;
            let run = walker.recorder.map_or_else(Run::default, |recorder| recorder.run);
            return Ok(Outcome::violated(shorten::shorten(system, goal, run)));
        }
        if walker.machine.evaluator.arrays.size() > MAX_ARRAY_NODES {
            break;
        }
    }
    Ok(Outcome::unknown("no random run met a violation"))
}

struct Dice {
    rng: Rng,
    constants: Vec<u64>,
    /// The kind of value that this run mostly draws.
    habit: u8,
}

impl Dice {
    const KINDS: u8 = 8;

    fn draw(&mut self, choice: &Choice, width: u32) -> u64 {
        let rng = &mut self.rng;
        let kind = if rng.u8(..4) == 0 { rng.u8(..Self::KINDS) } else { self.habit };
        // Some runs stay long in loops that go on while an input is not zero.
        let is_true = self.habit == 0 && rng.u8(..64) != 0;
        let value = match kind {
            _ if choice.is_exact && is_true => choice.values.last().copied(),
            _ if choice.is_exact => rng.choice(&choice.values).copied(),
            0 | 1 => Some(rng.u64(..8)),
            2 => rng.choice(&choice.values).copied(),
            3 | 4 => rng.choice(&self.constants).map(|near| near.wrapping_add_signed(rng.i64(-1..=1))),
            5 => Some(rng.i64(-100..=100) as u64),
            6 => {
                Some((1u64 << rng.choice([width - 1, width / 2, 0]).unwrap_or(0)).wrapping_add_signed(rng.i64(-2..=1)))
            }
            _ => Some(rng.u64(..) >> rng.u32(64 - width..64)),
        };
        value.unwrap_or(0) & mask(width) as u64
    }
}

struct Walker<'a> {
    machine: Machine<'a>,
    budget: &'a Budget,
    bad: BadStates<'a>,
    initial: Vec<Vec<u64>>,
    dice: Dice,
    recorder: Option<Recorder>,
}

impl Walker<'_> {
    /// Whether the run of this seed meets a bad state.
    fn walk(&mut self, seed: u64, records: bool) -> Result<bool, GiveUp> {
        self.dice.rng = Rng::with_seed(seed);
        self.dice.habit = self.dice.rng.u8(..Dice::KINDS);
        let mut state = self.initial[self.dice.rng.usize(..self.initial.len())].clone();
        self.recorder = records.then(|| Recorder::new(&self.machine, &state));
        self.machine.work += 20 + state.len() as u64;
        let (mut mover, patience) = (ProcessId(0), 1 << (2 * self.dice.rng.u32(..4)));
        // Every length gets about the same share of the time.
        for _ in 0..SHORTEST_RUN << (2 * (seed.trailing_zeros() / 2)) << (seed.trailing_zeros() / 2).min(4) {
            self.machine.charge(self.budget)?;
            while self.machine.has_failed(&state, mover) | self.bad.meets_goal(&mut self.machine, &state)
                || self.machine.evaluator.unset.is_some()
            {
                if !self.choose_unset(&mut state) {
                    return Ok(true);
                }
            }
            let movers = self.machine.movers(&state);
            let count = movers.clone().count();
            let stays =
                movers.clone().position(|process| process == mover).filter(|_| self.dice.rng.u32(..patience) > 0);
            let turns = movers.cycle().skip(stays.unwrap_or_else(|| self.dice.rng.usize(..count))).take(count);
            // The program seldom ends while something else can happen.
            let may_end = count == 1 || self.dice.rng.u8(..64) == 0;
            let next = turns.clone().find(|&process| self.step(&mut state, process, may_end));
            let Some(next) = next.filter(|_| self.machine.evaluator.arrays.size() <= 2 * MAX_ARRAY_NODES || records)
            else {
                return Ok(false);
            };
            mover = next;
        }
        Ok(false)
    }

    /// Draws the variable that was read while unset, if there is one.
    fn choose_unset(&mut self, state: &mut [u64]) -> bool {
        let system = self.machine.system;
        let Some((variable, choice)) = self.machine.take_unset() else { return false };
        let value = self.dice.draw(choice, system.variables[variable].sort.width());
        self.machine.choose(state, variable, value);
        self.recorder.iter_mut().for_each(|recorder| recorder.choose(variable, value));
        true
    }

    /// Takes a rule to an error if one is enabled, else any other.
    fn step(&mut self, state: &mut [u64], process: ProcessId, may_end: bool) -> bool {
        let (code, node) = (&self.machine.system.processes[process], self.machine.node(state, process));
        let count = self.machine.places[process][node].rules.len();
        self.machine.work += 4 + 2 * count as u64;
        let first = self.dice.rng.usize(..count.max(1));
        [true, false].into_iter().any(|fails| {
            (first..count).chain(0..first).any(|rule| {
                let kind = code.nodes[code.edges[self.machine.places[process][node].rules[rule].edge].to].kind;
                (kind == NodeKind::Error) == fails
                    && (may_end || kind != NodeKind::ProgramEnd)
                    && loop {
                        let has_fired = self.try_rule(state, process, rule);
                        if !self.choose_unset(state) {
                            break has_fired;
                        }
                    }
            })
        })
    }

    fn try_rule(&mut self, state: &mut [u64], process: ProcessId, rule: usize) -> bool {
        let node = self.machine.node(state, process);
        let Machine { system, places, evaluator, .. } = &mut self.machine;
        let rule = &places[process][node].rules[rule];
        let sorts = &system.edge(process, rule.edge).inputs;
        let is_enabled = rule.may_fire(evaluator, state)
            && rule.inputs.iter().zip(sorts).enumerate().all(|(number, (input, &sort))| {
                (0..DRAWS).any(|_| {
                    evaluator.inputs[number] = match sort {
                        Sort::Array { element, .. } => {
                            let any = Choice { values: vec![0], is_exact: false };
                            evaluator.arrays.filled(Some(self.dice.draw(&any, element)))
                        }
                        _ => self.dice.draw(&input.choice, sort.width()),
                    };
                    input.constraint.is_none_or(|constraint| evaluator.holds(constraint, state))
                })
            });
        let has_fired = is_enabled && rule.fire(evaluator, state);
        if let Some(recorder) = self.recorder.as_mut().filter(|_| has_fired) {
            recorder.step(rule.taken(system, process, evaluator));
        }
        has_fired
    }
}
