//! Which blocks of memory a state has lost: a mark phase from the variables that can hold pointers.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Value, VarId};

/// A pointer is a block number above an offset into the block. Block 0 is null's.
pub const BLOCK_BITS: u32 = 24;
pub const OFFSET_BITS: u32 = 40;
pub const POINTER_BITS: u32 = BLOCK_BITS + OFFSET_BITS;

#[derive(Clone, Debug)]
pub struct Heap {
    /// A global array from block numbers to [`Heap::ROOT`], [`Heap::OWNED`] or, for a block that is not live, 0.
    pub blocks: VarId,
    /// Pointer variables and arrays of pointers, of any scope. Each keeps what it points into from being lost.
    pub roots: Vec<VarId>,
    /// Global arrays of pointers that are indexed by address. A cell counts while its own block is not lost.
    pub regions: Vec<VarId>,
}

impl Heap {
    /// A live block that is never lost, such as a local variable's.
    pub const ROOT: u128 = 1;
    /// A live block that is lost once no pointer leads to it.
    pub const OWNED: u128 = 2;

    /// The lowest lost block, given the values of `blocks`, of every copy of the `roots`, and of the `regions`.
    pub fn lost_block<'a>(
        blocks: &Value,
        roots: impl IntoIterator<Item = &'a Value>,
        regions: impl IntoIterator<Item = &'a Value>,
    ) -> Option<u128> {
        let blocks = blocks.array();
        let with_state = |wanted| blocks.cells().filter(move |&(_, state)| state == wanted).map(|(block, _)| block);
        let mut unreached: BTreeSet<u128> = with_state(Heap::OWNED).collect();
        if unreached.is_empty() {
            return None;
        }
        let mut pending: Vec<u128> = with_state(Heap::ROOT).collect();
        let mut reach =
            |pointer: u128, pending: &mut Vec<u128>| pending.extend(unreached.take(&(pointer >> OFFSET_BITS)));
        for root in roots {
            match root {
                Value::Scalar(pointer) => reach(*pointer, &mut pending),
                Value::Array(array) => array.cells().for_each(|(_, pointer)| reach(pointer, &mut pending)),
            }
        }
        let mut stored_in: BTreeMap<u128, Vec<u128>> = BTreeMap::new();
        for (address, pointer) in regions.into_iter().flat_map(|region| region.array().cells()) {
            stored_in.entry(address >> OFFSET_BITS).or_default().push(pointer);
        }
        while let Some(block) = pending.pop() {
            stored_in.remove(&block).into_iter().flatten().for_each(|pointer| reach(pointer, &mut pending));
        }
        unreached.first().copied()
    }

    pub fn variables(&self) -> impl Iterator<Item = VarId> + '_ {
        [self.blocks].into_iter().chain(self.roots.iter().copied()).chain(self.regions.iter().copied())
    }
}
