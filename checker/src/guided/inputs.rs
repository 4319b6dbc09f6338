//! Where a run's inputs come from.
//!
//! An input is known by its place, its calling context and how often that has asked before, and not by its position in
//! the run. So a seed's values stay with their statements when an earlier branch or the schedule changes.

use std::sync::Arc;

use cverify_model::expr::mask;
use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::tuning::guided::{HINTS_PER_SITE, POLLS, WILDEST};

#[derive(Clone, Copy)]
pub struct Input {
    pub key: u64,
    /// Its place alone.
    pub site: u64,
    pub width: u32,
    pub value: u128,
}

/// The values that the solver has found for each place.
#[derive(Default)]
pub struct Hints(FxHashMap<u64, Vec<u128>>);

impl Hints {
    pub fn add(&mut self, site: u64, value: u128) {
        let known = self.0.entry(site).or_default();
        if !known.contains(&value) {
            known.drain(..usize::from(known.len() == HINTS_PER_SITE));
            known.push(value);
        }
    }

    pub fn of(&self, site: u64) -> &[u128] {
        self.0.get(&site).map_or(&[], Vec::as_slice)
    }
}

/// How to make a run: as its parent up to a step, and from there with a new schedule and perhaps other values.
#[derive(Default)]
pub struct Recipe {
    pub parent: Option<Arc<Summary>>,
    pub prefix: usize,
    /// By key.
    changes: Vec<(u64, u128)>,
    /// One in so many later inputs is random; 0 for none.
    rarity: u32,
}

impl Recipe {
    pub fn repeating(parent: &Arc<Summary>) -> Recipe {
        Recipe::flipping(parent, parent.steps, &[])
    }

    /// `changes` are by the index of the parent's input. The run follows its parent through `step`.
    pub fn flipping(parent: &Arc<Summary>, step: usize, changes: &[(usize, u128)]) -> Recipe {
        let changes = changes.iter().map(|&(input, value)| (parent.inputs[input].key, value)).collect();
        Recipe { parent: Some(parent.clone()), prefix: step + 1, changes, rarity: 0 }
    }

    /// Half of the time it keeps the way to what was new in the parent.
    pub fn varying(parent: &Arc<Summary>, rng: &mut Rng) -> Recipe {
        let earliest = if rng.bool() { parent.first_novelty.min(parent.steps) } else { 0 };
        let rarity = rng.choice([0, 0, WILDEST, WILDEST, 10, 10, 30, 100]).unwrap_or(0);
        Recipe { parent: Some(parent.clone()), prefix: rng.usize(earliest..=parent.steps), changes: Vec::new(), rarity }
    }
}

/// The inputs of one run.
pub struct Source<'a> {
    pub hints: &'a Hints,
    pub drawn: Vec<Input>,
    given: FxHashMap<u64, u128>,
    /// For each place in its context: how often it has asked, and its last value.
    asked: FxHashMap<u64, (u32, u128)>,
    rarity: u32,
    /// Whether a place that asks more often than in the parent gets its last value again.
    repeats: bool,
    /// The run has left its parent's way.
    pub is_free: bool,
    rng: Rng,
}

impl<'a> Source<'a> {
    pub fn new(recipe: &Recipe, hints: &'a Hints, mut rng: Rng) -> Source<'a> {
        let inherited = recipe.parent.iter().flat_map(|parent| &parent.inputs).map(|input| (input.key, input.value));
        let given = inherited.chain(recipe.changes.iter().copied()).collect();
        let (rarity, repeats) = (recipe.rarity, rng.u8(..4) > 0);
        Source { hints, drawn: Vec::new(), given, asked: FxHashMap::default(), rarity, repeats, is_free: false, rng }
    }

    /// Returns the new input's index. `is_chosen` tells a result that the program asks for from uninitialised data.
    pub fn draw(&mut self, site: u64, context: u64, width: u32, is_chosen: bool) -> usize {
        let place = mix(site, context);
        let (count, last) = self.asked.get(&place).copied().unwrap_or_default();
        let (key, hints) = (mix(place, count.into()), self.hints.of(site));
        // A place with many interesting values picks what happens next, as the command of an ioctl does.
        let rarity =
            if hints.len() > 2 && self.rarity > 0 { self.rarity.min(4) } else { self.rarity << u8::from(!is_chosen) };
        let value = match self.given.get(&key) {
            _ if self.is_free && rarity > 0 && self.rng.u32(..rarity) == 0 => self.random(width, hints),
            Some(&value) => value,
            None if width > 1 && count > POLLS => self.random(width, hints),
            None if width > 1 && count > 0 && self.repeats => last,
            None if width > 1 && self.rng.u8(..4) == 0 => hints.last().copied().unwrap_or(0),
            // What comes after a seed's end has no way to keep to, and zero would as a rule end it at once.
            None if self.is_free && self.rarity == WILDEST => self.random(width, hints),
            None => 0,
        } & mask(width);
        self.asked.insert(place, (count + 1, value));
        self.drawn.push(Input { key, site, width, value });
        self.drawn.len() - 1
    }

    fn random(&mut self, width: u32, hints: &[u128]) -> u128 {
        let rng = &mut self.rng;
        match rng.u8(..8) {
            _ if width == 1 => rng.bool().into(),
            0..4 if !hints.is_empty() => hints[rng.usize(..hints.len())],
            0..3 | 4 => rng.u128(..8),
            3 => rng.u128(..256),
            5 => u128::MAX - rng.u128(..2),
            6 => 1 << rng.u32(..width),
            _ => rng.u128(..),
        }
    }
}

/// Mixes two numbers into a hash.
pub fn mix(first: u64, second: u64) -> u64 {
    let product = (first.rotate_left(23) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

/// Enough to make a run again.
pub struct Summary {
    pub inputs: Vec<Input>,
    pub switches: Vec<(usize, usize)>,
    pub steps: usize,
    pub novelty: u32,
    pub first_novelty: usize,
}
