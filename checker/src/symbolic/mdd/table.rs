//! The store of multi-valued nodes.
//!
//! A node lists, by ascending value, the arcs that do not lead to the empty set. Every path passes every level, and no
//! two nodes are equal, so equal sets have equal references. Garbage is collected between operations only.

use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::events::Events;
use crate::symbolic::cache::Cache;
use crate::symbolic::diagram::Ref;
use crate::symbolic::meter::{Fallible, Halt, Meter};
use crate::tuning::symbolic::{MOST_BRANCHES, MOST_NODES};

/// A value of the node's counter, and the set of what follows it.
pub type Branch = (u32, Ref);

pub const EMPTY: Ref = 0;
/// Ends every path, at level 0. As a constraint, at any level, it allows everything.
pub const FULL: Ref = 1;

#[derive(Clone, Copy, Default)]
struct Node {
    start: u32,
    length: u32,
    level: u32,
    hash: u32,
}

pub struct Table {
    nodes: Vec<Node>,
    branches: Vec<Branch>,
    unique: HashTable<Ref>,
    free: Vec<Ref>,
    /// How many handles hold each node.
    pub handles: Vec<u32>,
    /// Lists of branches under construction, the innermost last.
    pub scratch: Vec<Branch>,
    collect_at: usize,
    pub cache: Cache,
    pub events: Rc<Events>,
    pub meter: Rc<Meter>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Table {
    pub fn new(events: Events, meter: Rc<Meter>) -> Table {
        Table {
            nodes: vec![Node::default(); 2],
            branches: Vec::new(),
            unique: HashTable::new(),
            free: Vec::new(),
            handles: vec![0; 2],
            scratch: Vec::new(),
            collect_at: 1 << 23,
            cache: Cache::roomy(),
            events: Rc::new(events),
            meter,
        }
    }

    #[inline(always)]
    pub fn level(&self, set: Ref) -> usize {
        self.nodes[set as usize].level as usize
    }

    #[inline(always)]
    pub fn branches(&self, set: Ref) -> &[Branch] {
        &self.branches[self.range(set)]
    }

    /// The positions of a node's branches, which stay valid throughout an operation.
    #[inline(always)]
    pub fn range(&self, set: Ref) -> std::ops::Range<usize> {
        let node = &self.nodes[set as usize];
        node.start as usize..(node.start + node.length) as usize
    }

    #[inline(always)]
    pub fn branch(&self, position: usize) -> Branch {
        self.branches[position]
    }

    #[inline(always)]
    pub fn child(&self, set: Ref, value: u32) -> Ref {
        if set == FULL {
            return FULL;
        }
        let branches = self.branches(set);
        position(branches, value).map_or(EMPTY, |at| branches[at].1)
    }

    /// Makes a node of the scratch branches from `start` on, and removes them.
    pub fn finish(&mut self, level: usize, start: usize) -> Fallible<Ref> {
        let wanted = &self.scratch[start..];
        self.meter.charge(2 + wanted.len() as u64 / 4)?;
        if wanted.is_empty() {
            return Ok(EMPTY);
        }
        let hash = (spread(FxBuildHasher.hash_one(wanted) as u32) >> 32) as u32;
        let is_equal = |&set: &Ref| self.nodes[set as usize].hash == hash && self.branches(set) == wanted;
        let set = match self.unique.find(spread(hash), is_equal) {
            Some(&known) => known,
            None => self.allocate(level, start, hash)?,
        };
        self.scratch.truncate(start);
        Ok(set)
    }

    fn allocate(&mut self, level: usize, start: usize, hash: u32) -> Fallible<Ref> {
        if self.branches.len() > MOST_BRANCHES || self.unique.len() > MOST_NODES {
            return Err(Halt::Nodes);
        }
        let length = (self.scratch.len() - start) as u32;
        let node = Node { start: self.branches.len() as u32, length, level: level as u32, hash };
        self.branches.extend_from_slice(&self.scratch[start..]);
        let set = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.handles.push(0);
            self.nodes.len() as Ref - 1
        });
        self.nodes[set as usize] = node;
        self.unique.insert_unique(spread(hash), set, |&set| spread(self.nodes[set as usize].hash));
        Ok(set)
    }

    /// The nodes of these sets, without the constants, each after those below it.
    pub fn nodes_of(&self, roots: impl IntoIterator<Item = Ref>) -> Vec<Ref> {
        let mut is_seen = vec![false; self.nodes.len()];
        is_seen[..2].fill(true);
        let mut is_new = |set: &Ref| !std::mem::replace(&mut is_seen[*set as usize], true);
        let mut found: Vec<Ref> = roots.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&set) = found.get(next) {
            found.extend(self.branches(set).iter().map(|branch| branch.1).filter(&mut is_new));
            next += 1;
        }
        found.sort_by_key(|&set| self.level(set));
        found
    }

    /// Only between operations.
    pub fn collect_if_due(&mut self) -> Fallible<()> {
        let load = |table: &Table| table.branches.len().max(4 * table.unique.len());
        if load(self) < self.collect_at {
            return Ok(());
        }
        let mut live = self.nodes_of((0..self.nodes.len() as Ref).filter(|&set| self.handles[set as usize] > 0));
        live.sort_unstable_by_key(|&set| self.nodes[set as usize].start);
        let mut is_live = vec![false; self.nodes.len()];
        let mut end = 0;
        for set in live {
            let range = self.range(set);
            self.nodes[set as usize].start = end as u32;
            self.branches.copy_within(range.clone(), end);
            end += range.len();
            is_live[set as usize] = true;
        }
        self.branches.truncate(end);
        self.unique.retain(|set| is_live[*set as usize]);
        self.free = (2..self.nodes.len() as Ref).rev().filter(|&set| !is_live[set as usize]).collect();
        self.cache.clear();
        self.collect_at = (2 * self.collect_at).max(2 * load(self)).min(MOST_BRANCHES / 2);
        if load(self) > MOST_BRANCHES / 8 * 3 { Err(Halt::Nodes) } else { Ok(()) }
    }
}

/// Where the value is, or belongs. Values mostly come without gaps.
#[inline(always)]
pub fn position(branches: &[Branch], value: u32) -> Result<usize, usize> {
    let guess = branches.first().map_or(0, |first| value.wrapping_sub(first.0) as usize);
    match branches.get(guess) {
        Some(branch) if branch.0 == value => Ok(guess),
        _ => branches.binary_search_by_key(&value, |branch| branch.0),
    }
}
