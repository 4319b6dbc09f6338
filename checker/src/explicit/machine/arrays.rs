//! Arrays as hash-consed Patricia trees (Okasaki and Gill, "Fast mergeable integer maps", 1998).
//!
//! Equal arrays have one number, so a state holds an array in 32 bits, and a store shares all but one path.

use cverify_model::ArrayValue;

use crate::explicit::table::{Table, hash};
use crate::tuning::explicit::REMEMBERED_STORES;

const EMPTY: u64 = 0;
const HAS_DEFAULT: u64 = 1 << 32;

/// An array is a pair of its default and its tree. A tree is `EMPTY`, a leaf (index, element) or a branch (the common
/// upper bits followed by a one, both subtrees). Its lowest bit says that it is a leaf.
pub struct Arrays {
    pairs: Table,
    /// Recent stores: array, index and element, and the result.
    stores: Vec<([u64; 3], u64)>,
}

impl Default for Arrays {
    fn default() -> Arrays {
        let mut arrays = Arrays { pairs: Table::new(2), stores: Vec::new() };
        // Number 0, so that a cleared field is an array too.
        arrays.filled(Some(0));
        arrays
    }
}

impl Arrays {
    /// How many nodes have been made. None is ever freed.
    pub fn size(&self) -> u32 {
        self.pairs.len()
    }

    /// With `None`, an array of which no cell has been set.
    pub fn filled(&mut self, element: Option<u64>) -> u64 {
        self.pair(element.unwrap_or(0), if element.is_some() { HAS_DEFAULT } else { 0 })
    }

    pub fn of_value(&mut self, value: &ArrayValue) -> u64 {
        let filled = self.filled(Some(value.default_element() as u64));
        value.cells().fold(filled, |array, (index, element)| self.store(array, index as u64, element as u64))
    }

    /// Cells that have not been set are zero.
    pub fn to_value(&self, array: u64) -> ArrayValue {
        let (default, tree) = self.open(array);
        let mut value = ArrayValue::filled(default.unwrap_or(0).into());
        let mut pending = vec![tree];
        while let Some(tree) = pending.pop() {
            match (tree != EMPTY).then(|| self.node(tree)) {
                Some((index, element)) if is_leaf(tree) => value.set(index.into(), element.into()),
                Some((_, children)) => pending.extend([children >> 32, children & 0xffff_ffff]),
                None => {}
            }
        }
        value
    }

    #[inline]
    pub fn select(&self, array: u64, index: u64) -> Option<u64> {
        let (default, mut tree) = self.open(array);
        while tree != EMPTY {
            let (key, rest) = self.node(tree);
            if is_leaf(tree) {
                return if key == index { Some(rest) } else { default };
            }
            tree = if index & lowest_bit(key) == 0 { rest & 0xffff_ffff } else { rest >> 32 };
        }
        default
    }

    pub fn store(&mut self, array: u64, index: u64, element: u64) -> u64 {
        let request = [array, index, element];
        self.stores.resize(REMEMBERED_STORES, ([u64::MAX; 3], 0));
        let slot = hash(&request) as usize % REMEMBERED_STORES;
        if self.stores[slot].0 != request {
            let (default, tree) = self.open(array);
            let leaf = if default == Some(element) { EMPTY } else { self.tree(index, element) | 1 };
            let tree = self.replace(tree, index, leaf);
            let flag = if default.is_some() { HAS_DEFAULT } else { 0 };
            self.stores[slot] = (request, self.pair(default.unwrap_or(0), flag | tree));
        }
        self.stores[slot].1
    }

    fn replace(&mut self, tree: u64, index: u64, leaf: u64) -> u64 {
        if tree == EMPTY {
            return leaf;
        }
        let (key, children) = self.node(tree);
        if is_leaf(tree) && key == index {
            return leaf;
        }
        let bit = lowest_bit(key);
        if !is_leaf(tree) && prefix(index, bit) == key {
            let mut halves = [children & 0xffff_ffff, children >> 32];
            let side = usize::from(index & bit != 0);
            halves[side] = self.replace(halves[side], index, leaf);
            return self.branch(key, halves);
        }
        let bit = 1 << (key ^ index).ilog2();
        self.branch(prefix(index, bit), if index & bit == 0 { [leaf, tree] } else { [tree, leaf] })
    }

    fn branch(&mut self, key: u64, [low, high]: [u64; 2]) -> u64 {
        if low == EMPTY || high == EMPTY { low | high } else { self.tree(key, high << 32 | low) }
    }

    fn tree(&mut self, first: u64, second: u64) -> u64 {
        (self.pair(first, second) + 1) << 1
    }

    fn pair(&mut self, first: u64, second: u64) -> u64 {
        self.pairs.insert(&[first, second]).0.into()
    }

    #[inline]
    fn node(&self, tree: u64) -> (u64, u64) {
        let pair = self.pairs.row((tree >> 1) as u32 - 1);
        (pair[0], pair[1])
    }

    #[inline]
    fn open(&self, array: u64) -> (Option<u64>, u64) {
        let pair = self.pairs.row(array as u32);
        ((pair[1] & HAS_DEFAULT != 0).then_some(pair[0]), pair[1] & 0xffff_ffff)
    }
}

fn is_leaf(tree: u64) -> bool {
    tree & 1 == 1
}

fn lowest_bit(key: u64) -> u64 {
    key & key.wrapping_neg()
}

/// The bits of `index` above `bit`, and `bit`.
fn prefix(index: u64, bit: u64) -> u64 {
    (index | bit) & bit.wrapping_neg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_behave_as_maps_and_equal_ones_have_one_number() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut arrays, mut expected) = (Arrays::default(), ArrayValue::filled(2));
        let mut array = arrays.of_value(&expected);
        for _ in 0..2000 {
            let (index, element) = (rng.u64(..8).rotate_right(rng.u32(..3)), rng.u64(..3));
            assert_eq!(arrays.select(array, index), Some(expected.get(index.into()) as u64));
            array = arrays.store(array, index, element);
            expected.set(index.into(), element.into());
            assert_eq!(arrays.to_value(array), expected);
            assert_eq!(arrays.of_value(&expected), array);
        }
    }
}
