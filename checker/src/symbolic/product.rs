//! Fixpoints on the product of a system with a small explicit graph.
//!
//! A step from node `from` and a state in `allowed` follows an arc and any step of the system; an ended or deadlocked
//! state may also repeat itself. A Büchi automaton is such a graph, and so is the single loop that keeps a CTL path
//! inside a set. Fair cycles are found with Emerson and Lei's nested fixpoint.

use super::meter::Fallible;
use super::space::{Arc, Condition, Direction, Region, Shortcut, Space, StateSet};
use crate::tuning::symbolic::{ROUNDS_BEFORE_ACCELERATING, STEPS_FOR_A_DEEP_SEARCH};

pub struct Product<'a, S: Space> {
    pub space: &'a S,
    pub nodes: usize,
    pub arcs: Vec<Arc<S::Set>>,
}

/// Where fair runs start.
pub struct FairStates<S: Space> {
    /// Each of these has a fair run that stays among them.
    pub all: Region<S::Set>,
    /// A part that each of them can reach, in which to look for a cycle first.
    pub core: Region<S::Set>,
}

fn is_time_to_accelerate(round: usize) -> bool {
    let multiple = round / ROUNDS_BEFORE_ACCELERATING;
    round.is_multiple_of(ROUNDS_BEFORE_ACCELERATING) && (multiple.is_power_of_two() || multiple == 3)
}

impl<'a, T: StateSet, S: Space<Set = T>> Product<'a, S> {
    /// The system itself, with steps from the `allowed` states alone.
    pub fn within(space: &'a S, allowed: &T) -> Self {
        Product { space, nodes: 1, arcs: vec![Arc { from: 0, to: 0, allowed: allowed.clone() }] }
    }

    /// The same arcs, with steps from the region alone.
    pub fn restricted(&self, region: &Region<T>) -> Fallible<Self> {
        let restrict = |arc: &Arc<T>| Ok(Arc { allowed: arc.allowed.and(&region.0[arc.from])?, ..*arc });
        Ok(Product { arcs: self.arcs.iter().map(restrict).collect::<Fallible<_>>()?, ..*self })
    }

    pub fn nowhere(&self) -> Region<T> {
        Region(vec![self.space.empty(); self.nodes])
    }

    pub fn at(&self, node: usize, states: &T) -> Region<T> {
        let mut region = self.nowhere();
        region.0[node] = states.clone();
        region
    }

    /// The system's fairness constraints.
    pub fn fairness(&self) -> Fallible<Vec<Condition<T>>> {
        let condition = |states, mover| Condition { states: vec![states; self.arcs.len()], mover };
        let excuses = self.space.excuses()?.into_iter();
        let mut conditions: Vec<_> = excuses.map(|(process, excused)| condition(excused, Some(process))).collect();
        for &atom in &self.space.system().fairness.recurring {
            conditions.push(condition(self.space.satisfying(&self.space.universe(), atom)?, None));
        }
        Ok(conditions)
    }

    /// The system's states one step or repetition away.
    fn neighbours(&self, states: &T, direction: Direction) -> Fallible<T> {
        if states.is_empty() {
            return Ok(states.clone());
        }
        self.space.image(states, direction, None)?.or(&states.and(&self.space.stuttering()?)?)
    }

    /// The states one step away, by a step that meets the condition if there is one.
    pub fn image(&self, of: &Region<T>, direction: Direction, meeting: Option<&Condition<T>>) -> Fallible<Region<T>> {
        let mut image = self.nowhere();
        let mover = meeting.and_then(|condition| condition.mover);
        let mut preceding = vec![None; self.nodes];
        for (index, arc) in self.arcs.iter().enumerate().filter(|(_, arc)| !arc.allowed.is_empty()) {
            let listed = |states: &T| meeting.map_or(Ok(states.clone()), |it| states.and(&it.states[index]));
            let moved = |states: &T| match mover {
                Some(_) => self.space.image(states, direction, mover),
                None => Ok(self.space.empty()),
            };
            if direction == Direction::Forward {
                let sources = of.0[arc.from].and(&arc.allowed)?;
                image.add(arc.to, &self.neighbours(&listed(&sources)?, direction)?.or(&moved(&sources)?)?)?;
            } else {
                let (by_any, by_mover) = match &mut preceding[arc.to] {
                    Some(known) => known,
                    unknown => unknown.insert((self.neighbours(&of.0[arc.to], direction)?, moved(&of.0[arc.to])?)),
                };
                image.add(arc.from, &listed(by_any)?.or(by_mover)?.and(&arc.allowed)?)?;
            }
        }
        Ok(image)
    }

    /// The frontier and at least all that is one step from it.
    fn sweep(&self, frontier: &Region<T>, direction: Direction, shortcuts: &[Shortcut<T>]) -> Fallible<Region<T>> {
        let mut found = frontier.clone();
        for (node, jump) in shortcuts {
            found.add(*node, &jump(&found.0[*node], direction)?)?;
        }
        for arc in self.arcs.iter().filter(|arc| !arc.allowed.is_empty()) {
            let (source, target) =
                if direction == Direction::Forward { (arc.from, arc.to) } else { (arc.to, arc.from) };
            let states = &found.0[source];
            let more = match direction {
                _ if states.is_empty() => continue,
                _ if source == target => self.space.sweep(states, &arc.allowed, direction)?,
                Direction::Forward => self.neighbours(&states.and(&arc.allowed)?, direction)?,
                Direction::Backward => self.neighbours(states, direction)?.and(&arc.allowed)?,
            };
            found.add(target, &more)?;
        }
        Ok(found)
    }

    /// All that any number of steps lead to, or from.
    pub fn closure(&self, start: &Region<T>, direction: Direction) -> Fallible<Region<T>> {
        let mut search = Search::new(self, start, direction);
        while search.advance()? {}
        Ok(search.reached)
    }

    /// Where fair runs that stay inside the region start. Gives none once it is clear that none is `wanted`.
    pub fn fair_states(
        &self,
        inside: &Region<T>,
        conditions: &[Condition<T>],
        wanted: Option<&Region<T>>,
    ) -> Fallible<FairStates<S>> {
        if !self.space.is_acyclic() {
            return self.trim_to_fair(inside, conditions, wanted);
        }
        // Only a dead end can repeat, and one closure finds the paths that trimming would shorten step by step.
        let dead_ends = inside.and(&Region(vec![self.space.stuttering()?; self.nodes]))?;
        let core = self.trim_to_fair(&dead_ends, conditions, None)?.all;
        Ok(FairStates { all: self.restricted(inside)?.closure(&core, Direction::Backward)?, core })
    }

    fn trim_to_fair(
        &self,
        inside: &Region<T>,
        conditions: &[Condition<T>],
        wanted: Option<&Region<T>>,
    ) -> Fallible<FairStates<S>> {
        let mut candidates = inside.clone();
        for round in 1.. {
            if candidates.and(wanted.unwrap_or(inside))?.is_empty() {
                candidates = self.nowhere();
                break;
            }
            let before = candidates.clone();
            candidates = candidates.and(&self.image(&candidates, Direction::Backward, None)?)?;
            // Trimming dead ends is far cheaper than a closure, so it has most of the rounds.
            if candidates == before || round % 8 == 1 {
                for condition in conditions {
                    let product = self.restricted(&candidates)?;
                    let meeting = product.image(&candidates, Direction::Backward, Some(condition))?;
                    candidates = product.closure(&meeting, Direction::Backward)?;
                }
            }
            if candidates == before {
                break;
            }
            if is_time_to_accelerate(round) {
                let product = self.restricted(&candidates)?;
                if let Some(core) = self.space.cyclic(&product.arcs, &candidates, conditions)? {
                    return Ok(FairStates { all: product.closure(&core, Direction::Backward)?, core });
                }
            }
        }
        Ok(FairStates { core: candidates.clone(), all: candidates })
    }
}

/// A least fixpoint under way.
pub struct Search<'a, S: Space> {
    product: &'a Product<'a, S>,
    direction: Direction,
    pub reached: Region<S::Set>,
    frontier: Region<S::Set>,
    /// The latest frontiers, which show the loops that keep the search going.
    recent: Region<S::Set>,
    shortcuts: Vec<Shortcut<S::Set>>,
    rounds: usize,
}

impl<'a, S: Space> Search<'a, S> {
    const RECENT_ROUNDS: usize = 6;

    pub fn new(product: &'a Product<'a, S>, start: &Region<S::Set>, direction: Direction) -> Self {
        let (reached, frontier, recent) = (start.clone(), start.clone(), product.nowhere());
        Search { product, direction, reached, frontier, recent, shortcuts: Vec::new(), rounds: 0 }
    }

    /// Whether the search has gone on for so long that a loop must be counting.
    pub fn is_deep(&self) -> bool {
        self.rounds >= ROUNDS_BEFORE_ACCELERATING
    }

    /// Does a round, and says whether the search meets the goal once that is known.
    pub fn advance_to(&mut self, goal: &Region<S::Set>) -> Fallible<Option<bool>> {
        if !self.reached.and(goal)?.is_empty() {
            return Ok(Some(true));
        }
        Ok((!self.advance()?).then_some(false))
    }

    /// Does a round, and says whether it found anything new. The search can go on after a round that was stopped.
    pub fn advance(&mut self) -> Fallible<bool> {
        // Saturation remembers the closed sets that it has made, and gains nothing from a frontier.
        let from = if self.product.space.is_explored() { &self.reached } else { &self.frontier };
        let found = self.product.sweep(from, self.direction, &self.shortcuts)?;
        (self.frontier, self.reached) = (found.minus(&self.reached)?, found.or(&self.reached)?);
        if self.frontier.is_empty() {
            return Ok(false);
        }
        self.rounds += 1;
        if (0..Self::RECENT_ROUNDS).any(|ahead| is_time_to_accelerate(self.rounds + ahead)) {
            self.recent = self.recent.or(&found)?;
        }
        if is_time_to_accelerate(self.rounds) {
            let active = std::mem::replace(&mut self.recent, self.product.nowhere());
            self.shortcuts.extend(self.product.space.shortcuts(&self.product.arcs, &active)?);
        }
        Ok(true)
    }
}

/// A set that holds all that the product reaches from `start` and is closed under its steps: exactly that, unless a
/// loop that could not be accelerated makes it cheaper to take every state.
pub fn cover<S: Space>(product: &Product<S>, start: &Region<S::Set>) -> Fallible<Region<S::Set>> {
    let space = product.space;
    let everything = Region(vec![space.universe(); product.nodes]);
    let mut search = Search::new(product, start, Direction::Forward);
    let started = space.meter().steps();
    while !search.is_deep() || space.is_explored() {
        if !search.advance()? {
            return Ok(search.reached);
        }
    }
    let allowance = STEPS_FOR_A_DEEP_SEARCH + 16 * (space.meter().steps() - started);
    let finished = space.meter().attempt(allowance, || {
        while search.advance()? {}
        Ok(())
    })?;
    Ok(if finished.is_some() { search.reached } else { everything })
}

/// Whether the product leads from `start` to `target`. Searches forward, and from both ends once that gets deep.
pub fn reaches<S: Space>(product: &Product<S>, start: &Region<S::Set>, target: &Region<S::Set>) -> Fallible<bool> {
    let meter = product.space.meter();
    let mut forward = Search::new(product, start, Direction::Forward);
    let mut backward = Search::new(product, target, Direction::Backward);
    let mut allowance = 100_000;
    while !forward.is_deep() || product.space.is_explored() {
        if let Some(answer) = forward.advance_to(target)? {
            return Ok(answer);
        }
    }
    loop {
        for (search, goal, share) in [(&mut forward, target, 3), (&mut backward, start, 1)] {
            let until = meter.steps() + share * allowance;
            // A round that is cut short is wasted, so the last one may overrun.
            while meter.steps() < until {
                match meter.attempt(8 * share * allowance + 8_000_000, || search.advance_to(goal))? {
                    Some(Some(answer)) => return Ok(answer),
                    Some(None) => {}
                    None => break,
                }
            }
        }
        allowance = (allowance + allowance / 2).min(1 << 40);
    }
}
