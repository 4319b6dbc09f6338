//! Markings as trees that share their equal parts (Laarman, van de Pol and Weber, 2011).
//!
//! Invariant: two markings are equal exactly when their roots are. A step makes new nodes only along the paths to the
//! places that it changes, and two markings are compared only where they differ.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;

/// A root. At every level, 0 is the tree without tokens.
pub type State = u32;

pub struct Store {
    nodes: IndexSet<[u32; WIDTH], FxBuildHasher>,
    /// The levels above the leaves.
    height: u32,
    pub ticks: u64,
}

impl Store {
    pub fn new(places: usize) -> Store {
        Store { nodes: IndexSet::from_iter([[0; WIDTH]]), height: (places.max(2) - 1).ilog2() / BITS, ticks: 0 }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The marking with other tokens on some places.
    pub fn changed(&mut self, state: State, changes: &mut [(u32, u32)]) -> State {
        changes.sort_unstable();
        self.rebuild(state, self.height, changes)
    }

    fn rebuild(&mut self, node: u32, level: u32, changes: &[(u32, u32)]) -> u32 {
        let (mut children, slot) = (self.nodes[node as usize], |place: u32| (place >> (BITS * level)) as usize % WIDTH);
        for part in changes.chunk_by(|one, next| slot(one.0) == slot(next.0)) {
            let child = &mut children[slot(part[0].0)];
            *child = if level == 0 { part[0].1 } else { self.rebuild(*child, level - 1, part) };
        }
        self.ticks += 5;
        self.nodes.insert_full(children).0 as u32
    }

    /// Lists the places on which `to` differs from `from`, with their tokens in `to`.
    pub fn differences(&mut self, from: State, to: State, changes: &mut Vec<(u32, u32)>) {
        changes.clear();
        self.compare((from, to), self.height, 0, changes);
    }

    fn compare(&mut self, (from, to): (u32, u32), level: u32, first: u32, changes: &mut Vec<(u32, u32)>) {
        self.ticks += 2;
        let pairs = self.nodes[from as usize].into_iter().zip(self.nodes[to as usize]);
        for (slot, pair) in (0..).zip(pairs).filter(|(_, pair)| pair.0 != pair.1) {
            match level {
                0 => changes.push((first + slot, pair.1)),
                _ => self.compare(pair, level - 1, first + (slot << (BITS * level)), changes),
            }
        }
    }
}
