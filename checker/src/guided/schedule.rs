//! Which thread moves: as in the parent run up to a step, and then at random, with habits that differ from run to run.
//!
//! A thread that has started others seldom takes an optional step, since that tends to stop them. Some runs hold one
//! thread back until no other can move, which is how a callback comes to outlive its data.

use fastrand::Rng;

use super::inputs::Recipe;
use crate::tuning::guided::{LONGEST_TURN, READY_WEIGHT};

/// A thread that can move.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub thread: usize,
    pub is_ready: bool,
    pub has_children: bool,
}

pub struct Scheduler {
    /// The switches of the parent that are still to come, the last first: each a step and a thread.
    planned: Vec<(usize, usize)>,
    prefix: usize,
    pub switches: Vec<(usize, usize)>,
    rng: Rng,
    /// One in so many steps that other threads can see is followed by a switch.
    patience: u32,
    /// How much likelier a thread without children is to take an optional step than one with.
    eagerness: u32,
    /// After so many more such steps, the thread that makes it is held back.
    fuse: Option<u32>,
    held: Option<usize>,
    turn_start: usize,
}

impl Scheduler {
    pub fn new(recipe: &Recipe, mut rng: Rng) -> Scheduler {
        let switches = recipe.parent.iter().flat_map(|parent| &parent.switches);
        let planned = switches.filter(|(step, _)| *step < recipe.prefix).rev().copied().collect();
        let (patience, eagerness) = (4 << (2 * rng.u32(..4)), 1 << rng.u32(..4));
        let longest = 4 << (2 * rng.u32(..4));
        let fuse = rng.bool().then(|| rng.u32(..longest));
        Scheduler {
            planned,
            prefix: recipe.prefix,
            switches: Vec::new(),
            rng,
            patience,
            eagerness,
            fuse,
            held: None,
            turn_start: 0,
        }
    }

    pub fn is_free(&self, step: usize) -> bool {
        step >= self.prefix
    }

    /// Whether the running thread, which could go on, should be considered with the others.
    pub fn preempts(&mut self, step: usize, thread: usize, is_visible: bool) -> bool {
        if !self.is_free(step) {
            return self.planned.last().is_some_and(|&(at, _)| at <= step);
        }
        self.fuse = self.fuse.map(|left| left - u32::from(is_visible && left > 0));
        if is_visible && self.fuse == Some(0) {
            (self.fuse, self.held) = (None, Some(thread));
            return true;
        }
        step - self.turn_start > LONGEST_TURN || (is_visible && self.rng.u32(..self.patience) == 0)
    }

    /// `candidates` is not empty.
    pub fn choose(&mut self, step: usize, candidates: &[Candidate]) -> usize {
        let planned = self.planned.pop_if(|(at, _)| *at <= step).map(|(_, thread)| thread);
        let planned = planned.filter(|&thread| candidates.iter().any(|it| it.thread == thread));
        let thread = planned.unwrap_or_else(|| {
            (self.prefix, self.planned) = (self.prefix.min(step), Vec::new());
            self.pick(candidates)
        });
        self.switches.push((step, thread));
        self.turn_start = step;
        thread
    }

    fn pick(&mut self, candidates: &[Candidate]) -> usize {
        // Others that only may move would keep the held one waiting for ever.
        let only_may = candidates.iter().all(|it| Some(it.thread) == self.held || !it.is_ready);
        if candidates.len() == 1 || self.rng.u32(..if only_may { 24 } else { 400 }) == 0 {
            self.held = None;
        }
        let weight = |candidate: &Candidate| match candidate {
            Candidate { thread, .. } if Some(*thread) == self.held => 0,
            Candidate { is_ready: true, .. } => READY_WEIGHT * self.eagerness,
            Candidate { has_children: false, .. } => self.eagerness,
            _ => 1,
        };
        let mut left = self.rng.u32(..candidates.iter().map(weight).sum::<u32>());
        let chosen =
            candidates.iter().find(|candidate| left.checked_sub(weight(candidate)).map(|rest| left = rest).is_none());
        chosen.expect("the number is below the sum").thread
    }
}
