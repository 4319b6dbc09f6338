//! The recursive BDD operations.
//!
//! Levels come in pairs: bit `k` of a state is at level `2k`, and its value after a step at level `2k + 1`. Images and
//! compositions work on a pair at a time, so that they need no renaming and no third copy of the variables.

use super::table::{BOTTOM, FALSE, TRUE, Table};
use crate::symbolic::cache::Key;
use crate::symbolic::diagram::Ref;
use crate::symbolic::meter::Fallible;
use crate::symbolic::space::Direction;

#[derive(Clone, Copy)]
enum Operation {
    Ite,
    Exists,
    Successors,
    Predecessors,
    Compose,
}

impl Operation {
    /// References leave the top bits free.
    #[inline(always)]
    fn key(self, first: Ref, second: Ref, third: Ref) -> Key {
        [first, second, third | (self as u32) << 28]
    }
}

impl Table {
    #[inline(always)]
    fn remember(&mut self, key: Key, result: Ref) -> Fallible<Ref> {
        self.cache.insert(key, result);
        self.meter.charge(1)?;
        Ok(result)
    }

    pub fn and(&mut self, left: Ref, right: Ref) -> Fallible<Ref> {
        let (left, right) = if left < right { (left, right) } else { (right, left) };
        if left == FALSE || left == right ^ 1 {
            return Ok(FALSE);
        }
        if left == TRUE || left == right {
            return Ok(right);
        }
        let key = Operation::Ite.key(left, right, FALSE);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let level = self.level(left).min(self.level(right));
        let (left, right) = (self.split(left, level), self.split(right, level));
        let (low, high) = (self.and(left[0], right[0])?, self.and(left[1], right[1])?);
        let result = self.node(level, low, high)?;
        self.remember(key, result)
    }

    #[inline(always)]
    pub fn or(&mut self, left: Ref, right: Ref) -> Fallible<Ref> {
        Ok(self.and(left ^ 1, right ^ 1)? ^ 1)
    }

    pub fn ite(&mut self, condition: Ref, then: Ref, otherwise: Ref) -> Fallible<Ref> {
        match (condition, then, otherwise) {
            (TRUE, ..) => return Ok(then),
            (FALSE, ..) => return Ok(otherwise),
            _ if then == otherwise => return Ok(then),
            (_, TRUE, _) => return self.or(condition, otherwise),
            (_, FALSE, _) => return self.and(condition ^ 1, otherwise),
            (_, _, TRUE) => return self.or(condition ^ 1, then),
            (_, _, FALSE) => return self.and(condition, then),
            _ => {}
        }
        let key = Operation::Ite.key(condition, then, otherwise);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let level = self.level(condition).min(self.level(then)).min(self.level(otherwise));
        let (condition, then, otherwise) =
            (self.split(condition, level), self.split(then, level), self.split(otherwise, level));
        let low = self.ite(condition[0], then[0], otherwise[0])?;
        let high = self.ite(condition[1], then[1], otherwise[1])?;
        let result = self.node(level, low, high)?;
        self.remember(key, result)
    }

    /// What is left of a conjunction of variables from `level` down.
    #[inline(always)]
    fn below_level(&self, mut cube: Ref, level: u32) -> Ref {
        while self.level(cube) < level {
            cube = self.split(cube, self.level(cube))[1];
        }
        cube
    }

    pub fn exists(&mut self, function: Ref, cube: Ref) -> Fallible<Ref> {
        let level = self.level(function);
        if level == BOTTOM {
            return Ok(function);
        }
        let cube = self.below_level(cube, level);
        if cube == TRUE {
            return Ok(function);
        }
        let key = Operation::Exists.key(function, cube, FALSE);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let [low, high] = self.split(function, level);
        let (low, high) = (self.exists(low, cube)?, self.exists(high, cube)?);
        let result = if self.level(cube) == level { self.or(low, high)? } else { self.node(level, low, high)? };
        self.remember(key, result)
    }

    /// The relation for each value of a bit before the step, and after it.
    #[inline(always)]
    fn split_pair(&self, relation: Ref, level: u32) -> [[Ref; 2]; 2] {
        let [low, high] = self.split(relation, level);
        [self.split(low, level + 1), self.split(high, level + 1)]
    }

    /// The states one step away. The relation mentions later values of the bits in the cube `written` alone.
    pub fn image(&mut self, states: Ref, relation: Ref, written: Ref, direction: Direction) -> Fallible<Ref> {
        if states == FALSE || relation == FALSE {
            return Ok(FALSE);
        }
        if states == TRUE && relation == TRUE {
            return Ok(TRUE);
        }
        let level = self.level(states).min(self.level(relation)) & !1;
        let written = self.below_level(written, level);
        if written == TRUE {
            return self.and(states, relation);
        }
        let is_forward = direction == Direction::Forward;
        let key = if is_forward { Operation::Successors } else { Operation::Predecessors };
        let key = key.key(states, relation, written);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let states = self.split(states, level);
        let mut halves = [FALSE; 2];
        if self.level(written) == level {
            let relation = self.split_pair(relation, level);
            for (to, from) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let part = if is_forward { relation[from][to] } else { relation[to][from] };
                if halves[to] != TRUE {
                    let part = self.image(states[from], part, written, direction)?;
                    halves[to] = self.or(halves[to], part)?;
                }
            }
        } else {
            let relation = self.split(relation, level);
            halves[0] = self.image(states[0], relation[0], written, direction)?;
            halves[1] = self.image(states[1], relation[1], written, direction)?;
        }
        let result = self.node(level, halves[0], halves[1])?;
        self.remember(key, result)
    }

    /// One step of each relation, where both say what becomes of the same bits and leave the rest alone.
    pub fn compose(&mut self, first: Ref, second: Ref, written: Ref) -> Fallible<Ref> {
        if first == FALSE || second == FALSE {
            return Ok(FALSE);
        }
        if first == TRUE && second == TRUE {
            return Ok(TRUE);
        }
        let level = self.level(first).min(self.level(second)) & !1;
        let written = self.below_level(written, level);
        if written == TRUE {
            return self.and(first, second);
        }
        let key = Operation::Compose.key(first, second, written);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let (first, second) = (self.split_pair(first, level), self.split_pair(second, level));
        let mut halves = [FALSE; 2];
        for before in 0..2 {
            halves[before] = if self.level(written) == level {
                let mut quarters = [FALSE; 2];
                for (between, after) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                    let part = self.compose(first[before][between], second[between][after], written)?;
                    quarters[after] = self.or(quarters[after], part)?;
                }
                self.node(level + 1, quarters[0], quarters[1])?
            } else {
                self.compose(first[before][0], second[before][0], written)?
            };
        }
        let result = self.node(level, halves[0], halves[1])?;
        self.remember(key, result)
    }
}
