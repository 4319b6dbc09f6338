//! The recursive operations on multi-valued diagrams.
//!
//! Saturation (Ciardo, Lüttgen and Siminiceanu, 2001) closes each node under the events that start at its level before
//! the node is stored, so that only final nodes ever exist. Every step here keeps within a constraint, as in Zhao and
//! Ciardo's constrained saturation (2009): only states of the constraint are added.

use smallvec::SmallVec;

use super::events::{Change, DONE, Local, PartId};
use super::table::{Branch, EMPTY, FULL, Table, position};
use crate::symbolic::cache::Key;
use crate::symbolic::diagram::{Ref, Store};
use crate::symbolic::meter::{Fallible, Halt};
use crate::symbolic::space::{Connective, Direction};

/// How to take a step. Going backward needs a constraint other than [`FULL`].
#[derive(Clone, Copy)]
pub struct Mode {
    pub direction: Direction,
    /// Whether to close the result under all events.
    pub saturating: bool,
}

#[derive(Clone, Copy)]
enum Operation {
    Combine,
    Fire,
    AllEvents,
}

impl Mode {
    #[inline(always)]
    fn key(self, operation: Operation, set: Ref, within: Ref, part: PartId) -> Key {
        let tag = (operation as u32) << 2 | (self.direction as u32) << 1 | u32::from(self.saturating);
        [set, within, tag << 28 | part]
    }
}

impl Store for Table {
    fn handles(&mut self, root: Ref) -> &mut u32 {
        &mut self.handles[root as usize]
    }

    fn begin(&mut self) -> Fallible<()> {
        self.scratch.clear();
        self.collect_if_due()?;
        self.meter.charge(1)
    }

    fn combine(&mut self, connective: Connective, left: Ref, right: Ref) -> Fallible<Ref> {
        use Connective::*;
        match connective {
            Minus if left == right => return Ok(EMPTY),
            _ if left == right => return Ok(left),
            And if left == EMPTY || right == EMPTY => return Ok(EMPTY),
            Or if left == EMPTY => return Ok(right),
            _ if left == EMPTY || right == EMPTY => return Ok(left),
            _ => {}
        }
        let (left, right) = if connective != Minus && right < left { (right, left) } else { (left, right) };
        let key = [left, right, (Operation::Combine as u32) << 30 | connective as u32];
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let start = self.scratch.len();
        let (mut lefts, mut rights) = (self.range(left), self.range(right));
        self.meter.charge((lefts.len() + rights.len()) as u64 / 4)?;
        while !lefts.is_empty() || (connective == Or && !rights.is_empty()) {
            let head = |range: &std::ops::Range<usize>| match range.is_empty() {
                true => (u32::MAX, EMPTY),
                false => self.branch(range.start),
            };
            let (first, second) = (head(&lefts), head(&rights));
            let value = first.0.min(second.0);
            lefts.start += usize::from(first.0 == value);
            rights.start += usize::from(second.0 == value);
            let child = |branch: Branch| if branch.0 == value { branch.1 } else { EMPTY };
            let child = self.combine(connective, child(first), child(second))?;
            if child != EMPTY {
                self.scratch.push((value, child));
            }
        }
        let result = self.finish(self.level(left), start)?;
        self.cache.insert(key, result);
        Ok(result)
    }
}

impl Table {
    /// The states one step away by any event; when saturating, the set and all that any number of steps lead to.
    pub fn all_events(&mut self, set: Ref, within: Ref, mode: Mode) -> Fallible<Ref> {
        let level = self.level(set);
        if set == EMPTY || within == EMPTY || (mode.saturating && (level == 0 || set == within)) {
            return Ok(if mode.saturating { set } else { EMPTY });
        }
        if level == 0 {
            return Ok(if self.events.starting[0].is_empty() { EMPTY } else { FULL });
        }
        let key = mode.key(Operation::AllEvents, set, within, DONE);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let start = self.scratch.len();
        for at in self.range(set) {
            let (value, child) = self.branch(at);
            let child = self.all_events(child, self.child(within, value), mode)?;
            if child != EMPTY {
                self.scratch.push((value, child));
            }
        }
        if !mode.saturating {
            for &part in &self.events.clone().starting[level] {
                self.add_fired(start, set, within, part, mode)?;
            }
        }
        let result = self.finish_in(mode, level, start, within)?;
        self.cache.insert(key, result);
        Ok(result)
    }

    /// The states that one event, from this part on, leads to.
    pub fn fire(&mut self, set: Ref, within: Ref, part: PartId, mode: Mode) -> Fallible<Ref> {
        if set == EMPTY || within == EMPTY {
            return Ok(EMPTY);
        }
        // What is fired while saturating is saturated already, so with no constraint there is nothing left to do.
        if part == DONE && (within == FULL || set == within) {
            return Ok(set);
        }
        if part == DONE {
            let inside = self.combine(Connective::And, set, within)?;
            return if mode.saturating { self.all_events(inside, within, mode) } else { Ok(inside) };
        }
        let key = mode.key(Operation::Fire, set, within, part);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let start = self.scratch.len();
        self.add_fired(start, set, within, part, mode)?;
        let result = self.finish_in(mode, self.level(set), start, within)?;
        self.cache.insert(key, result);
        Ok(result)
    }

    /// Adds what the event makes of a stored node to the node under construction at `start`.
    fn add_fired(&mut self, start: usize, set: Ref, within: Ref, part: PartId, mode: Mode) -> Fallible<()> {
        let (level, own) = (self.level(set), self.events.parts[part as usize]);
        let (local, rest) = if own.level == level { (own.local, own.rest) } else { (Local::KEEP, part) };
        self.meter.charge(self.range(set).len() as u64 / 2)?;
        for at in self.range(set) {
            let (value, child) = self.branch(at);
            for (arrival, allowed) in self.arrivals(&local, value, within, mode.direction) {
                let fired = self.fire(child, allowed, rest, mode)?;
                self.add(level, start, arrival, fired)?;
            }
        }
        Ok(())
    }

    /// The values that a step from this one arrives at, each with the constraint below it.
    #[inline(always)]
    fn arrivals(&self, local: &Local, value: u32, within: Ref, direction: Direction) -> SmallVec<[Branch; 2]> {
        let leads_here = |before: &u32| local.after(*before) == Some(value.into());
        let arrival = match (direction, local.change) {
            (Direction::Forward, _) => local.after(value).map(|after| after.try_into().unwrap_or(u32::MAX)),
            (Direction::Backward, Change::Add(amount)) => {
                u32::try_from(i64::from(value).saturating_sub(amount)).ok().filter(leads_here)
            }
            (Direction::Backward, Change::Set(_)) => {
                return self.branches(within).iter().copied().filter(|branch| leads_here(&branch.0)).collect();
            }
        };
        let mut arrivals = SmallVec::new();
        if let Some(arrival) = arrival {
            arrivals.push((arrival, self.child(within, arrival)));
        }
        arrivals
    }

    /// Adds states to the node under construction at `start`. If it grows, says at which branch and if that is new.
    #[inline(always)]
    fn add(&mut self, level: usize, start: usize, value: u32, states: Ref) -> Fallible<Option<(usize, bool)>> {
        if states == EMPTY {
            return Ok(None);
        }
        let is_last = self.scratch[start..].last().is_none_or(|last| last.0 < value);
        match if is_last { Err(self.scratch.len() - start) } else { position(&self.scratch[start..], value) } {
            Ok(at) => {
                let before = self.scratch[start + at].1;
                let after = self.combine(Connective::Or, before, states)?;
                self.scratch[start + at].1 = after;
                Ok((after != before).then_some((at, false)))
            }
            Err(_) if u64::from(value) > self.events.limits[level] => {
                Err(Halt::Declined(format!("a counter grows past {}", self.events.limits[level])))
            }
            Err(at) => {
                self.meter.charge((self.scratch.len() - start - at) as u64 / 64)?;
                self.scratch.insert(start + at, (value, states));
                Ok(Some((at, true)))
            }
        }
    }

    fn finish_in(&mut self, mode: Mode, level: usize, start: usize, within: Ref) -> Fallible<Ref> {
        if mode.saturating && self.scratch.len() > start && !self.events.starting[level].is_empty() {
            self.saturate(level, start, within, mode)?;
        }
        let result = self.finish(level, start)?;
        if mode.saturating && within != FULL {
            self.cache.insert(mode.key(Operation::AllEvents, result, within, DONE), result);
        }
        Ok(result)
    }

    /// Closes the node under construction, whose children are saturated, under the events of its level.
    fn saturate(&mut self, level: usize, start: usize, within: Ref, mode: Mode) -> Fallible<()> {
        let events = self.events.clone();
        let tops = &events.starting[level];
        // The turn in which each branch last grew. An event has seen what grew before its previous turn.
        let mut grown: SmallVec<[usize; 8]> = SmallVec::from_elem(0, self.scratch.len() - start);
        let mut latest = 0;
        for (turn, &top) in tops.iter().cycle().enumerate() {
            let previous = turn.saturating_sub(tops.len());
            if latest < previous {
                break;
            }
            let part = &events.parts[top as usize];
            // Following the way that the value moves, one turn carries a state through all values.
            let falls = matches!(part.local.change, Change::Add(amount) if amount < 0);
            let descends = falls == (mode.direction == Direction::Forward);
            let mut at = if descends { grown.len() - 1 } else { 0 };
            self.meter.charge(1 + grown.len() as u64 / 16)?;
            while at < grown.len() {
                if grown[at] >= previous {
                    let (value, child) = self.scratch[start + at];
                    self.meter.charge(1)?;
                    for (arrival, allowed) in self.arrivals(&part.local, value, within, mode.direction) {
                        let fired = self.fire(child, allowed, part.rest, mode)?;
                        let Some((branch, is_new)) = self.add(level, start, arrival, fired)? else { continue };
                        if is_new {
                            grown.insert(branch, turn);
                            at += usize::from(branch <= at);
                        }
                        (grown[branch], latest) = (turn, turn);
                    }
                }
                at = if descends { at.wrapping_sub(1) } else { at + 1 };
            }
        }
        Ok(())
    }
}
