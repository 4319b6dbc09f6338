//! A set of equally long rows of words, each stored whole and numbered in the order of insertion.

pub struct Table {
    width: usize,
    rows: Vec<u64>,
    /// Open addressing. The upper half is the row's hash and the lower half its number plus one; 0 is free.
    slots: Vec<u64>,
    len: u32,
}

impl Table {
    pub fn new(width: usize) -> Table {
        Table { width, rows: Vec::new(), slots: vec![0; 64], len: 0 }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline]
    pub fn row(&self, number: u32) -> &[u64] {
        &self.rows[number as usize * self.width..][..self.width]
    }

    /// Fetches the slots of rows that are about to be inserted, so that their cache misses overlap.
    #[inline]
    pub fn anticipate<'a>(&self, rows: impl Iterator<Item = &'a [u64]>) {
        const SLOTS_IN_CACHE: usize = 1 << 17;
        if self.slots.len() > SLOTS_IN_CACHE {
            std::hint::black_box(rows.fold(0, |sum, row| sum ^ self.slots[self.home(hash(row))]));
        }
    }

    /// The row's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, row: &[u64]) -> (u32, bool) {
        let hash = hash(row);
        let mut at = self.home(hash);
        while self.slots[at] != 0 {
            let number = self.slots[at] as u32 - 1;
            if self.slots[at] >> 32 == hash && self.row(number).iter().zip(row).all(|(one, other)| one == other) {
                return (number, false);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.rows.extend_from_slice(row);
        self.len += 1;
        self.slots[at] = hash << 32 | u64::from(self.len);
        if self.len as usize * 4 > self.slots.len() * 3 {
            self.grow();
        }
        (self.len - 1, true)
    }

    /// By the hash's upper bits, so that growing writes the new slots in order.
    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((hash * self.slots.len() as u64) >> 32) as usize
    }

    fn grow(&mut self) {
        let doubled = vec![0; self.slots.len() * 2];
        for slot in std::mem::replace(&mut self.slots, doubled).into_iter().filter(|&slot| slot != 0) {
            let mut at = self.home(slot >> 32);
            while self.slots[at] != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = slot;
        }
    }
}

/// 32 bits.
#[inline]
pub fn hash(row: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |sum: u64, &word: &u64| {
        let product = u128::from(sum ^ word) * u128::from(ODD);
        product as u64 ^ (product >> 64) as u64
    };
    row.iter().fold(ODD, mix).wrapping_mul(ODD) >> 32
}
