//! Random runs that look for many conditions at once. They store no marking, and prove nothing.

use cverify_model::{Budget, Expr, Outcome, VarId};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::game::{Answer, Circuit, Game, Habit, Halt, Move, Order, Rules, Signal, luby};
use crate::net::Net;
use crate::tuning::{GUIDED_WALKS, LONGEST_WALK, SHORTEST_WALK};

pub enum Sighting {
    /// With the run, if it was asked for.
    Reached(Option<Box<Answer>>),
    /// Even the first marking shows that nothing can make it true.
    Never,
}

pub struct Walker<'a> {
    net: &'a Net,
    game: Game<'a>,
    is_plain: bool,
    /// Each with whether its run is wanted.
    conditions: &'a [(Expr, bool)],
    /// The conditions that are still looked for.
    open: FxHashMap<Signal, Vec<usize>>,
    targets: Vec<Signal>,
    moves: Vec<Move>,
    pub sightings: Vec<(Expr, Sighting)>,
}

impl<'a> Walker<'a> {
    /// Conditions that are not linear are left out.
    pub fn new(net: &'a Net, rules: Rules<'a>, conditions: &'a [(Expr, bool)]) -> Result<Walker<'a>, Halt> {
        let (mut circuit, mut open, mut targets) = (Circuit::new(net), FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (number, &(condition, wants_run)) in conditions.iter().enumerate() {
            let Some(signal) = circuit.signal(condition) else { continue };
            open.entry(signal).or_default().push(number);
            // Those that decide a property by themselves are aimed at more often.
            targets.extend(std::iter::repeat_n(signal, if wants_run { 8 } else { 1 }));
        }
        let (game, is_plain) = (Game::new(circuit, rules)?, matches!(rules, Rules::Plain));
        let mut walker =
            Walker { net, game, is_plain, conditions, open, targets, moves: Vec::new(), sightings: Vec::new() };
        let lasting = walker.game.lasting();
        for signal in walker.targets.clone() {
            walker.game.tokens.is_watched[signal.gate()] = true;
            walker.notice(signal)?;
            let never = (lasting(signal) == Some(false)).then(|| walker.open.remove(&signal)).flatten();
            walker.sightings.extend(never.into_iter().flatten().map(|it| (conditions[it].0, Sighting::Never)));
        }
        Ok(walker)
    }

    pub fn is_done(&self) -> bool {
        self.open.is_empty()
    }

    /// The run of this number, from 1, which is the same each time.
    pub fn walk(&mut self, number: u64, budget: &Budget) -> Result<(), Halt> {
        let rng = &mut Rng::with_seed(number);
        self.targets.retain(|target| self.open.contains_key(target));
        let (mut habit, mut target) = (Habit::random(rng), rng.choice(&self.targets).copied());
        self.restart()?;
        // Few and long where a run takes long to start.
        let length = (SHORTEST_WALK + self.net.places.len() as u64 / 4) * luby(number).pow(1 + number as u32 % 2);
        for _ in 0..length.min(LONGEST_WALK) {
            let Some(step) = self.game.choose(&mut habit, target, rng)?.filter(|_| !self.is_done()) else { break };
            self.fire(step, budget)?;
            if habit.order == Order::Directed && target.is_some_and(|it| self.game.tokens.holds(it)) {
                target = rng.choice(&self.targets).copied();
            }
        }
        self.game.pay(budget)
    }

    /// Tries orders in which to fire each transition so many times, as a solution of the state equation has it.
    pub fn follow(&mut self, counts: &[u64], budget: &Budget) -> Result<(), Halt> {
        for seed in 0..GUIDED_WALKS {
            let (rng, mut left) = (&mut Rng::with_seed(seed), counts.to_vec());
            self.restart()?;
            while !self.is_done() && (self.moves.len() as u64) < LONGEST_WALK {
                let tokens = &mut self.game.tokens;
                tokens.ticks += tokens.enabled.len() as u64;
                let allowed = tokens.enabled.iter().copied().filter(|&it| left[it as usize] > 0);
                // What has far to go comes first in every second try, so that cycles keep their tokens.
                let weight =
                    |&it: &u32| u64::from(rng.u32(..)) * if seed % 2 == 0 { left[it as usize].min(1 << 20) } else { 1 };
                let Some(step) = allowed.max_by_key(weight) else { break };
                left[step as usize] -= 1;
                self.fire(step, budget)?;
            }
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<(), Halt> {
        self.moves.clear();
        self.game.go(self.game.start)?;
        self.game.tokens.alerts.clear();
        Ok(())
    }

    fn fire(&mut self, step: Move, budget: &Budget) -> Result<(), Halt> {
        self.game.step(step)?;
        self.moves.push(step);
        while let Some(gate) = self.game.tokens.alerts.pop() {
            let signal = Signal::of(gate as usize);
            self.notice(signal.being(self.game.tokens.holds(signal)))?;
        }
        self.game.pay(budget)
    }

    fn notice(&mut self, signal: Signal) -> Result<(), Halt> {
        let Some(reached) = self.game.tokens.holds(signal).then(|| self.open.remove(&signal)).flatten() else {
            return Ok(());
        };
        self.game.tokens.is_watched[signal.gate()] = self.open.contains_key(&!signal);
        for (condition, wants_run) in reached.into_iter().map(|it| self.conditions[it]) {
            let needed =
                || if self.is_plain { needed_moves(self.net, &self.moves, condition) } else { self.moves.clone() };
            let run = wants_run.then(needed).map(|moves| self.game.present(&moves, None, Outcome::violated));
            self.sightings.push((condition, Sighting::Reached(run.transpose()?.map(Box::new))));
        }
        Ok(())
    }
}

/// The moves that change what the condition reads, and those that give the tokens for them.
pub fn needed_moves(net: &Net, moves: &[Move], condition: Expr) -> Vec<Move> {
    let mut is_seen = Vec::from_iter(net.monotone_places().into_iter().map(|is_monotone| !is_monotone));
    condition.variables().into_iter().for_each(|place| is_seen[place] = true);
    let (mut demand, mut needed) = (vec![0u64; is_seen.len()], Vec::new());
    for &step in moves.iter().rev() {
        let transition = &net.transitions[step as usize];
        let matters = |(&place, &effect): (&VarId, &i64)| is_seen[place] || (effect > 0 && demand[place] > 0);
        if transition.rule.effects.iter().any(matters) || !transition.rule.resets.is_empty() {
            transition
                .rule
                .effects
                .iter()
                .for_each(|(&place, &effect)| demand[place] = demand[place].saturating_add_signed(-effect));
            transition.rule.tests.iter().for_each(|(&place, test)| demand[place] = demand[place].max(test.at_least));
            needed.push(step);
        }
    }
    needed.reverse();
    needed
}
