//! The store of BDD nodes.
//!
//! A reference is a node's index, doubled, plus one if the function is complemented. A stored node's `low` reference is
//! never complemented and no two nodes are equal, so equal functions have equal references. Garbage is collected
//! between operations only, from the nodes that a handle holds.

use std::rc::Rc;

use crate::symbolic::cache::{Cache, hash};
use crate::symbolic::diagram::Ref;
use crate::symbolic::meter::{Fallible, Halt, Meter};
use crate::tuning::symbolic::MOST_NODES;

pub const FALSE: Ref = 0;
pub const TRUE: Ref = 1;
/// The level of the constants, below every variable.
pub const BOTTOM: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    level: u32,
    low: Ref,
    high: Ref,
    /// The next node in the same bucket, or in the free list; 0 ends either.
    next: u32,
}

pub struct Table {
    nodes: Vec<Node>,
    /// How many handles hold each node.
    pub handles: Vec<u32>,
    buckets: Vec<u32>,
    free: u32,
    used: usize,
    collect_at: usize,
    pub peak: usize,
    pub cache: Cache,
    pub meter: Rc<Meter>,
}

impl Table {
    pub fn new(meter: Rc<Meter>) -> Table {
        Table {
            nodes: vec![Node { level: BOTTOM, low: FALSE, high: FALSE, next: 0 }],
            handles: vec![0],
            buckets: vec![0; 1 << 10],
            free: 0,
            used: 1,
            collect_at: 1 << 19,
            peak: 1,
            cache: Cache::new(),
            meter,
        }
    }

    #[inline(always)]
    pub fn level(&self, function: Ref) -> u32 {
        self.nodes[(function >> 1) as usize].level
    }

    /// The function with the variable at `level` false, and true. It must not depend on a variable above that.
    #[inline(always)]
    pub fn split(&self, function: Ref, level: u32) -> [Ref; 2] {
        let node = &self.nodes[(function >> 1) as usize];
        if node.level == level { [node.low ^ (function & 1), node.high ^ (function & 1)] } else { [function; 2] }
    }

    pub fn node(&mut self, level: u32, low: Ref, high: Ref) -> Fallible<Ref> {
        if low == high {
            return Ok(low);
        }
        let complement = low & 1;
        let (low, high) = (low ^ complement, high ^ complement);
        let bucket = hash([low, high, level]) & (self.buckets.len() - 1);
        let mut index = self.buckets[bucket];
        while index != 0 {
            let node = &self.nodes[index as usize];
            if node.low == low && node.high == high && node.level == level {
                return Ok(index << 1 | complement);
            }
            index = node.next;
        }
        let index = self.allocate(Node { level, low, high, next: self.buckets[bucket] })?;
        self.buckets[bucket] = index;
        if self.used > self.buckets.len() {
            self.buckets = vec![0; 2 * self.buckets.len()];
            self.relink();
        }
        Ok(index << 1 | complement)
    }

    fn allocate(&mut self, node: Node) -> Fallible<u32> {
        if self.used >= MOST_NODES {
            return Err(Halt::Nodes);
        }
        self.used += 1;
        if self.free != 0 {
            let index = self.free;
            self.free = std::mem::replace(&mut self.nodes[index as usize], node).next;
            return Ok(index);
        }
        self.nodes.push(node);
        self.handles.push(0);
        self.peak = self.nodes.len();
        Ok(self.nodes.len() as u32 - 1)
    }

    /// Rebuilds the buckets, which must be empty, and the free list. Free nodes are those at the bottom level.
    fn relink(&mut self) {
        let mask = self.buckets.len() - 1;
        self.free = 0;
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1).rev() {
            let list = match node.level {
                BOTTOM => &mut self.free,
                level => &mut self.buckets[hash([node.low, node.high, level]) & mask],
            };
            node.next = std::mem::replace(list, index as u32);
        }
    }

    /// Only between operations.
    pub fn collect_if_due(&mut self) -> Fallible<()> {
        if self.used < self.collect_at {
            return Ok(());
        }
        let mut is_live = vec![false; self.nodes.len()];
        let mut pending: Vec<usize> = (0..self.nodes.len()).filter(|&index| self.handles[index] > 0).collect();
        is_live[0] = true;
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_live[index], true) {
                pending.extend([self.nodes[index].low, self.nodes[index].high].map(|child| (child >> 1) as usize));
            }
        }
        self.nodes.iter_mut().zip(&is_live).filter(|(_, live)| !**live).for_each(|(node, _)| node.level = BOTTOM);
        self.used = is_live.iter().filter(|&&live| live).count();
        self.buckets.fill(0);
        self.relink();
        self.cache.clear();
        let room = (2 * self.used).max(self.cache.capacity() / 2);
        self.collect_at = self.collect_at.max(room).min(MOST_NODES / 8 * 7);
        if self.used > MOST_NODES / 4 * 3 { Err(Halt::Nodes) } else { Ok(()) }
    }
}
