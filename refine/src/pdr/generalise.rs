//! Makes a blocked cube as large as it can be, by dropping literals while it stays blocked. Bits go before comparisons,
//! which say the same of a whole word in one literal.

use rustc_hash::FxHashMap;

use super::circuit::{Failure, Literal};
use super::frames::{Cube, Entry, Frames};
use crate::tuning::pdr::ACTIVITY_DECAY;

#[derive(Default)]
pub struct Generaliser {
    /// By gate: how often, and how lately, lemmas have kept it.
    activity: FxHashMap<usize, f64>,
    lemmas: i32,
}

impl Generaliser {
    /// The most promising first.
    pub fn ordered(&self, frames: &Frames, cube: &[Literal]) -> Vec<Literal> {
        let mut literals = cube.to_vec();
        let rank =
            |it: &Literal| (frames.circuit.is_comparison(*it), self.activity.get(&it.gate()).map(|it| it.to_bits()));
        literals.sort_by_cached_key(|it| std::cmp::Reverse(rank(it)));
        literals
    }

    /// Adds the lemma at the highest level that it can, and gives that.
    pub fn learn(
        &mut self,
        frames: &mut Frames,
        place: usize,
        mut cube: Cube,
        mut level: usize,
    ) -> Result<usize, Failure> {
        let mut kept = Vec::new();
        for literal in self.ordered(frames, &cube).into_iter().rev() {
            if cube.contains(&literal) {
                let rest = cube.iter().copied().filter(|&it| it != literal).collect();
                match self.shrink(frames, place, rest, level, &kept)? {
                    Some(smaller) => cube = smaller,
                    None => kept.push(literal),
                }
            }
        }
        while level < frames.top() {
            let Entry::Blocked(smaller) = frames.entry(place, &cube, level + 1)? else { break };
            (cube, level) = (smaller, level + 1);
        }
        self.lemmas += 1;
        for literal in &cube {
            *self.activity.entry(literal.gate()).or_default() += ACTIVITY_DECAY.powi(-self.lemmas);
        }
        if self.lemmas == 1000 {
            self.activity.values_mut().for_each(|it| *it *= ACTIVITY_DECAY.powi(1000));
            self.lemmas = 0;
        }
        frames.add(place, cube, level);
        Ok(level)
    }

    /// A part of the cube that is blocked. It takes in each state that enters it from the same place, unless that would
    /// drop a literal that has been `kept`.
    fn shrink(
        &self,
        frames: &mut Frames,
        place: usize,
        mut cube: Cube,
        level: usize,
        kept: &[Literal],
    ) -> Result<Option<Cube>, Failure> {
        loop {
            let step = match frames.entry(place, &self.ordered(frames, &cube), level)? {
                Entry::Blocked(smaller) => return Ok(Some(smaller)),
                Entry::Possible(step) => step,
            };
            let is_shared = |literal: &Literal| frames.solver(step).is_true(*literal);
            if frames.circuit.steps[step].from != place || cube.iter().any(|it| kept.contains(it) && !is_shared(it)) {
                return Ok(None);
            }
            cube.retain(is_shared);
        }
    }
}
