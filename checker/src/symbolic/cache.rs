//! The lossy table in which diagram operations remember their results.

use crate::tuning::symbolic::MOST_ENTRIES;

pub type Key = [u32; 3];

pub struct Cache {
    entries: Vec<(Key, u32)>,
    insertions: usize,
    /// The table doubles after this many insertions for every four entries.
    load: usize,
}

/// No operation has this key.
const VACANT: (Key, u32) = ([u32::MAX; 3], 0);

#[inline(always)]
pub fn hash(key: Key) -> usize {
    let mixed = (u64::from(key[0]) << 32 | u64::from(key[1])).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29 ^ u64::from(key[2])).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as usize
}

impl Cache {
    pub fn new() -> Cache {
        Cache { entries: vec![VACANT; 1 << 10], insertions: 0, load: 8 }
    }

    /// For operations whose results are dear: it grows sooner, and so loses fewer.
    pub fn roomy() -> Cache {
        Cache { load: 1, ..Cache::new() }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<u32> {
        let (stored, result) = self.entries[hash(key) & (self.entries.len() - 1)];
        (stored[0] == key[0] && stored[1] == key[1] && stored[2] == key[2]).then_some(result)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: Key, result: u32) {
        self.insertions += 1;
        if 4 * self.insertions > self.load * self.entries.len() && self.entries.len() < MOST_ENTRIES {
            self.grow();
        }
        let slot = hash(key) & (self.entries.len() - 1);
        self.entries[slot] = (key, result);
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![VACANT; 2 * self.entries.len()];
        for entry in std::mem::replace(&mut self.entries, larger) {
            if entry.0[2] != u32::MAX {
                let slot = hash(entry.0) & (self.entries.len() - 1);
                self.entries[slot] = entry;
            }
        }
        self.insertions = 0;
    }

    pub fn clear(&mut self) {
        self.entries.fill(VACANT);
        self.insertions = 0;
    }

    pub fn capacity(&self) -> usize {
        self.entries.len()
    }
}
