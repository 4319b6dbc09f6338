//! Pointers as 64-bit values of the model: a block number above an offset.
//!
//! A block number is a count above a site's number, so a pointer's low block bits say which site made it. Numbers with
//! the top bit set, and block 0 past the null page, are left for addresses that are not the program's.

use cverify_model::{BLOCK_BITS, Expr, OFFSET_BITS, POINTER_BITS};

use super::operators::number;
use crate::Target;

const NULL_PAGE: i64 = 4096;
const ERRORS: i64 = 4095;

pub fn block(pointer: Expr) -> Expr {
    pointer.extract(OFFSET_BITS, BLOCK_BITS)
}

pub fn offset(pointer: Expr) -> Expr {
    pointer.extract(0, OFFSET_BITS)
}

pub fn bytes(count: i64) -> Expr {
    number(count, OFFSET_BITS)
}

pub fn null() -> Expr {
    number(0, POINTER_BITS)
}

pub fn start_of(block: Expr) -> Expr {
    block.concat(bytes(0))
}

pub fn displaced(pointer: Expr, by: Expr) -> Expr {
    block(pointer).concat(offset(pointer) + by)
}

/// What a negative offset takes from the block's number, when the two are added up.
fn borrow(pointer: Expr) -> Expr {
    pointer.extract(OFFSET_BITS - 1, 1).zero_extend(BLOCK_BITS)
}

pub fn is_program_block(pointer: Expr) -> Expr {
    block(pointer).is_nonzero().and(!pointer.extract(POINTER_BITS - 1, 1).is_nonzero())
}

/// Whether they point into different blocks of the program.
pub fn are_apart(first: Expr, second: Expr) -> Expr {
    Expr::all([is_program_block(first), is_program_block(second), !block(first).equals(block(second))])
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// C's pointers are less than 64 bits wide.
    pub narrow: bool,
    /// As such an integer, a pointer into a block is `0b10`, the block number, then the offset.
    word: u32,
    /// No number below it is an address.
    first_address: i64,
    /// See [`super::integers`].
    pub borrows: bool,
    site_bits: u32,
    packed_offset_bits: u32,
}

impl Encoding {
    pub fn new(target: Target, sites: u32, largest_object: i64) -> Self {
        let (word, site_bits) = (target.pointer_bits(), (sites.max(1).ilog2() + 1).min(BLOCK_BITS - 2));
        let wanted = largest_object.max(1).ilog2() + 2;
        let packed_offset_bits = match word {
            16 => wanted.min(14_u32.saturating_sub(site_bits)).max(4),
            _ => wanted.max(12).min(30_u32.saturating_sub(site_bits + 4)).max(8),
        };
        let first_address = if target.is_bare { 1 } else { NULL_PAGE };
        Self { narrow: word < 64, word, first_address, borrows: false, site_bits, packed_offset_bits }
    }

    pub fn is_past_null(self, pointer: Expr) -> Expr {
        number(self.first_address, POINTER_BITS).ule(pointer)
    }

    /// Whether it is a small negative number, as `MAP_FAILED` and the kernel's error pointers are.
    pub fn is_error(self, pointer: Expr) -> Expr {
        self.is_among_last(pointer, ERRORS)
    }

    /// The same, with room for `container_of` to step back from one.
    pub fn is_near_errors(self, pointer: Expr) -> Expr {
        self.is_among_last(pointer, 16 * ERRORS)
    }

    fn is_among_last(self, pointer: Expr, count: i64) -> Expr {
        let (first, last) = (self.numeric(number(-count, self.word)), self.numeric(number(-1, self.word)));
        if self.narrow { first.ule(pointer).and(pointer.ule(last)) } else { number(-count, POINTER_BITS).ule(pointer) }
    }

    fn packed_block_bits(self) -> u32 {
        self.word - 2 - self.packed_offset_bits
    }

    pub fn count_bits(self) -> u32 {
        BLOCK_BITS - 1 - self.site_bits
    }

    /// The number of a site that has one block for ever. Those all count as blocks of site 0, from `ordinal` 1 on.
    pub fn fixed_site(self, ordinal: u32) -> u32 {
        ordinal << self.site_bits
    }

    /// The block that a site makes after `count` others.
    pub fn block(self, site: u32, count: Expr) -> Expr {
        if site >> self.site_bits != 0 {
            return Expr::bits(site.into(), BLOCK_BITS);
        }
        count
            .resize(self.count_bits(), false)
            .zero_extend(self.count_bits() + 1)
            .concat(Expr::bits(site.into(), self.site_bits))
    }

    pub fn is_from(self, pointer: Expr, site: u32) -> Expr {
        pointer.extract(OFFSET_BITS, self.site_bits).equals(Expr::bits(site.into(), self.site_bits))
    }

    /// The pointer that an integer is when it was never one.
    pub fn numeric(self, integer: Expr) -> Expr {
        if self.narrow { integer.sign_extend(OFFSET_BITS).zero_extend(POINTER_BITS) } else { self.unpack(integer) }
    }

    /// Orders pointers so that one just before its block's start is less than the start.
    pub fn ordered(self, pointer: Expr) -> Expr {
        if self.borrows {
            return self.pack(pointer).0;
        }
        let biased = displaced(pointer, bytes(1 << (OFFSET_BITS - 1)));
        // A narrow error code such as -12 is a negative offset from null, and is above every object.
        if self.narrow {
            block(pointer).is_nonzero().ite(biased, pointer.extract(0, self.word).sign_extend(POINTER_BITS))
        } else {
            biased
        }
    }

    /// Offsets are packed with this added, so that small negative ones fit.
    fn bias(self) -> Expr {
        bytes(1 << (self.packed_offset_bits - 1))
    }

    /// A pointer as an integer of C's width, and when that is exact.
    pub fn pack(self, pointer: Expr) -> (Expr, Expr) {
        if self.borrows {
            return ((block(pointer) - borrow(pointer)).concat(offset(pointer)), Expr::bool(true));
        }
        if !self.narrow {
            return (pointer, Expr::bool(true));
        }
        let block = block(pointer).extract(0, self.packed_block_bits());
        let offset = (offset(pointer) + self.bias()).extract(0, self.packed_offset_bits);
        let (packed, plain) = (Expr::bits(0b10, 2).concat(block).concat(offset), pointer.extract(0, self.word));
        let in_block = self::block(pointer).is_nonzero();
        let exact = in_block.ite(self.unpack_block(packed).equals(pointer), self.numeric(plain).equals(pointer));
        (in_block.ite(packed, plain), exact)
    }

    pub fn unpack(self, integer: Expr) -> Expr {
        if self.borrows {
            return (block(integer) + borrow(integer)).concat(offset(integer));
        }
        if !self.narrow {
            return integer;
        }
        let unpacked = self.unpack_block(integer);
        let is_packed = integer.extract(self.word - 2, 2).equals(Expr::bits(0b10, 2)).and(block(unpacked).is_nonzero());
        is_packed.ite(unpacked, self.numeric(integer))
    }

    fn unpack_block(self, integer: Expr) -> Expr {
        let block = integer.extract(self.packed_offset_bits, self.packed_block_bits()).zero_extend(BLOCK_BITS);
        block.concat(integer.extract(0, self.packed_offset_bits).zero_extend(OFFSET_BITS) - self.bias())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_pointers_and_integers_survive_the_round_trip() {
        let encoding = Encoding::new(crate::DataModel::Ilp32.into(), 40, 100);
        for offset in [-8, 0, 100] {
            let pointer = displaced(start_of(encoding.block(17, number(3, 8))), bytes(offset));
            let (integer, exact) = encoding.pack(pointer);
            assert!(exact.is_true());
            assert_eq!(encoding.unpack(integer), pointer);
            assert_eq!(encoding.unpack(integer + number(4, 32)), displaced(pointer, bytes(4)));
        }
        for integer in [0, 1, -12, 0x7fff_ffff, 0x8000_0000, 0x9234_5678].map(|value| number(value, 32)) {
            assert_eq!(encoding.pack(encoding.unpack(integer)), (integer, Expr::bool(true)));
        }
        assert!(encoding.pack(displaced(start_of(encoding.block(1, number(0, 8))), bytes(1 << 20))).1.is_false());
    }
}
