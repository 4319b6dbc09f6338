//! Concrete paths and lassos through a product, read off breadth-first rings.

use cverify_model::{Loop, Outcome, Run, Step};

use super::meter::{Fallible, Halt};
use super::product::{FairStates, Product};
use super::space::{Condition, Direction, Region, Space, StateSet};
use crate::tuning::symbolic::{LONGEST_RUN, STEPS_FOR_A_RUN};

/// The explanation of a verdict whose run was too hard to find.
pub const NO_SHORT_RUN: &str = "no run that is short enough to show was found";

/// A node of the product's graph with a single state.
type Point<Set> = (usize, Set);

/// A run under construction. Until its first leg fixes them, it may start at any of a set of states.
pub struct Walk<'a, S: Space> {
    space: &'a S,
    pub position: Region<S::Set>,
    start: Option<S::Set>,
    /// `None` where an ended or deadlocked state repeats.
    steps: Vec<Option<Step>>,
    loop_start: Option<usize>,
}

/// Adds evidence to a verdict that stands without any, unless finding it costs too much.
pub fn if_affordable<S: Space>(
    space: &S,
    holds: bool,
    show: impl FnOnce() -> Fallible<(Option<Run>, Option<String>)>,
) -> Fallible<Outcome> {
    let (run, explanation) = match space.meter().attempt(STEPS_FOR_A_RUN.min(space.meter().steps_left() / 2), show) {
        Ok(Some(shown)) => shown,
        Ok(None) | Err(Halt::Declined(_) | Halt::Budget(_)) => (None, Some(NO_SHORT_RUN.into())),
        Err(halt) => return Err(halt),
    };
    Ok(Outcome { explanation, ..Outcome::exhaustive(holds, run) })
}

/// A violation, with the run that `lead` walks. Only the verdict on an explored space stands without one.
pub fn violation<S: Space>(
    space: &S,
    start: Region<S::Set>,
    lead: impl FnOnce(&mut Walk<S>) -> Fallible<()>,
) -> Fallible<Outcome> {
    let run = || {
        let mut walk = Walk::new(space, start);
        lead(&mut walk)?;
        walk.finish()
    };
    if space.is_explored() {
        let outcome = if_affordable(space, false, || Ok((Some(run()?), None)))?;
        return Ok(outcome.run().cloned().map_or(outcome, Outcome::violated));
    }
    run().map(Outcome::violated)
}

fn too_long() -> Halt {
    Halt::Declined(format!("there is a counterexample, but none was found within {LONGEST_RUN} steps"))
}

impl<'a, T: StateSet, S: Space<Set = T>> Walk<'a, S> {
    pub fn new(space: &'a S, from: Region<T>) -> Self {
        Walk { space, position: from, start: None, steps: Vec::new(), loop_start: None }
    }

    fn pick(&self, region: &Region<T>) -> Fallible<Point<T>> {
        let node = region.0.iter().position(|states| !states.is_empty()).expect("a region to pick from has a state");
        Ok((node, self.space.pick(&region.0[node])?))
    }

    /// Takes one step of the system into the target, which must be possible. Prefers an edge to a repetition.
    pub fn next(&mut self, product: &Product<S>, target: &Region<T>) -> Fallible<()> {
        let arrivals = self.space.image(&self.position.0[0], Direction::Forward, None)?.and(&target.0[0])?;
        if arrivals.is_empty() {
            return self.step(product, target, None);
        }
        let arrival = self.space.pick(&arrivals)?;
        let (source, step) = self.space.step_into(&self.position.0[0], &arrival, None)?.expect("an image has a source");
        self.start.get_or_insert(source);
        self.steps.push(Some(step));
        self.position = Region::single(&arrival);
        Ok(())
    }

    /// Takes one step into the target, which must be possible.
    fn step(&mut self, product: &Product<S>, target: &Region<T>, meeting: Option<&Condition<T>>) -> Fallible<()> {
        let arrivals = product.image(&self.position, Direction::Forward, meeting)?.and(target)?;
        let departures = [self.position.clone()];
        self.follow(product, &departures, &arrivals, meeting)
    }

    /// Takes a shortest path into the target, which must be possible.
    pub fn travel(&mut self, product: &Product<S>, target: &Region<T>) -> Fallible<()> {
        let arrived = self.try_travel(product, target, None)?;
        assert!(arrived, "the fixpoint found a path that the rings do not have");
        Ok(())
    }

    /// Takes a shortest path into the target. If there is none, goes as far as it can and returns false.
    fn try_travel(&mut self, product: &Product<S>, target: &Region<T>, among: Option<&Region<T>>) -> Fallible<bool> {
        let mut rings = Vec::new();
        let (mut reached, mut frontier) = (self.position.clone(), self.position.clone());
        loop {
            let arrivals = frontier.and(target)?;
            if !arrivals.is_empty() {
                return self.follow(product, &rings, &arrivals, None).map(|()| true);
            }
            let next = product.image(&frontier, Direction::Forward, None)?.minus(&reached)?;
            let next = among.map_or(Ok(next.clone()), |among| next.and(among))?;
            if next.is_empty() {
                return self.follow(product, &rings, &frontier, None).map(|()| false);
            }
            if rings.len() + self.steps.len() > LONGEST_RUN {
                return Err(too_long());
            }
            reached = reached.or(&next)?;
            rings.push(std::mem::replace(&mut frontier, next));
        }
    }

    /// Appends a path with a state from each ring, in order, and then one of the arrivals.
    fn follow(
        &mut self,
        product: &Product<S>,
        rings: &[Region<T>],
        arrivals: &Region<T>,
        meeting: Option<&Condition<T>>,
    ) -> Fallible<()> {
        if rings.is_empty() {
            self.position = arrivals.clone();
            return Ok(());
        }
        let mut point = self.pick(arrivals)?;
        self.position = product.at(point.0, &point.1);
        let first = self.steps.len();
        for ring in rings.iter().rev() {
            let (source, step) = self.predecessor(product, ring, &point, meeting)?;
            self.steps.push(step);
            point = source;
        }
        self.steps[first..].reverse();
        self.start.get_or_insert(point.1);
        Ok(())
    }

    fn predecessor(
        &self,
        product: &Product<S>,
        ring: &Region<T>,
        (node, state): &Point<T>,
        meeting: Option<&Condition<T>>,
    ) -> Fallible<(Point<T>, Option<Step>)> {
        for (index, arc) in product.arcs.iter().enumerate().filter(|(_, arc)| arc.to == *node) {
            let sources = ring.0[arc.from].and(&arc.allowed)?;
            let listed = meeting.map_or(Ok(sources.clone()), |condition| sources.and(&condition.states[index]))?;
            if !state.and(&listed)?.and(&self.space.stuttering()?)?.is_empty() {
                return Ok(((arc.from, state.clone()), None));
            }
            let mut found = self.space.step_into(&listed, state, None)?;
            if let (None, Some(mover)) = (&found, meeting.and_then(|condition| condition.mover)) {
                found = self.space.step_into(&sources, state, Some(mover))?;
            }
            if let Some((source, step)) = found {
                return Ok(((arc.from, source), Some(step)));
            }
        }
        unreachable!("each state of a ring has a predecessor in the ring before")
    }

    /// Ends the run with a fair cycle. The walk must be at fair states.
    pub fn lasso(&mut self, product: &Product<S>, fair: &FairStates<S>, conditions: &[Condition<T>]) -> Fallible<()> {
        let product = product.restricted(&fair.all)?;
        self.travel(&product, &fair.core)?;
        let meeting = |condition| product.image(&fair.all, Direction::Backward, Some(condition));
        let meetings: Vec<_> = conditions.iter().map(meeting).collect::<Fallible<_>>()?;
        while self.steps.len() <= LONGEST_RUN {
            let (node, state) = self.pick(&self.position)?;
            let home = product.at(node, &state);
            self.position = home.clone();
            let cycle_start = self.steps.len();
            for (condition, sources) in conditions.iter().zip(&meetings) {
                self.travel(&product, sources)?;
                self.step(&product, &fair.all, Some(condition))?;
            }
            if conditions.is_empty() {
                self.step(&product, &fair.all, None)?;
            }
            // A cycle that cannot close has left a strongly connected component for good, so this loop ends.
            if self.try_travel(&product, &home, Some(&fair.all))? {
                self.loop_start = Some(cycle_start);
                return Ok(());
            }
        }
        Err(too_long())
    }

    pub fn finish(self) -> Fallible<Run> {
        let start = match &self.start {
            Some(start) => start.clone(),
            None => self.pick(&self.position)?.1,
        };
        let real_steps = |before: usize| self.steps[..before].iter().flatten().count();
        // A run has no step for a repetition, so it shows one by repeating for ever.
        let loop_start = self.loop_start.or(matches!(self.steps.last(), Some(None)).then_some(self.steps.len()));
        Ok(Run {
            initial: self.space.arbitrary_values(&start),
            lasso: loop_start.map(|start| Loop { start: real_steps(start), recurrent: false }),
            steps: self.steps.into_iter().flatten().collect(),
        })
    }

    pub fn has_moved(&self) -> bool {
        !self.steps.is_empty()
    }
}
