//! An address as it is written: a pointer, then members and indices.
//!
//! Keeping the two apart lets `p->buffer[i]` ask which object `p` is and check `i` against the array's own length,
//! instead of reasoning about their sum.

use smallvec::SmallVec;

use super::offsets::Offsets;
use super::pattern::{MAX_BYTES, Pattern, capped};
use super::walk;
use crate::ir::{Expr, MemoryRef, Scalar};

/// What one `Offset` or `Index` does to a pointer.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Member(i64),
    /// `array` is the length of the array that this indexes, unless that is a row of an array that was just indexed.
    Element {
        index: Option<i64>,
        stride: i64,
        array: Option<i64>,
    },
}

impl Move {
    /// The move and the pointer that it starts from.
    pub fn of(expr: &Expr) -> Option<(Move, &Expr)> {
        match expr {
            Expr::Offset(base, bytes) => Some((Move::Member(*bytes), base)),
            Expr::Index { base, index, stride, length } => {
                let row = if let Expr::Index { stride: row, .. } = **base { Some(row) } else { None };
                let array = length.filter(|length| row != Some(length.saturating_mul(*stride))).map(capped);
                let index = if let Expr::Expected(_, value) = **index { Some(value) } else { walk::constant(index) };
                Some((Move::Element { index, stride: capped(*stride), array }, base))
            }
            _ => None,
        }
    }

    pub fn apply(self, offsets: Offsets, object_bytes: i64) -> Offsets {
        match self {
            Move::Member(bytes) => offsets.shifted(bytes),
            Move::Element { index, stride, array: None } => offsets.indexed(index, stride),
            Move::Element { index, stride, array: Some(length) } => {
                let array = offsets.entering_array(stride, length, object_bytes);
                index.map_or(array.indexed(None, stride), |index| array.shifted(index.saturating_mul(stride)))
            }
        }
    }
}

pub struct Path<'a> {
    /// What is left of the address without any members and indices.
    pub base: &'a Expr,
    /// The address without the members and bounded indices at its end, which make up `piece`.
    pub anchor: &'a Expr,
    /// From `base` to `anchor`.
    moves: SmallVec<[Move; 2]>,
    /// What is accessed, from `anchor`.
    pub piece: Pattern,
}

impl<'a> Path<'a> {
    /// For an operation on many bytes, which may go past the member or the element that it starts at.
    pub fn to_start(anchor: &'a Expr) -> Self {
        let (mut base, mut moves) = (anchor, SmallVec::new());
        while let Some((step, from)) = Move::of(base) {
            moves.push(step);
            base = from;
        }
        moves.reverse();
        Self { base, anchor, moves, piece: Pattern::exact(0, 1) }
    }

    pub fn to_scalar(place: &'a MemoryRef, pointer_bits: u32) -> Self {
        let bits = if let Scalar::Int(bits) = place.scalar { bits } else { pointer_bits };
        let bytes = Pattern::exact((place.bit_offset / 8).into(), (place.bit_offset % 8 + bits).div_ceil(8).into());
        let mut piece = Pattern { pointer: place.scalar == Scalar::Pointer, ..bytes };
        let mut anchor = &place.address;
        loop {
            (piece, anchor) = match anchor {
                Expr::Offset(base, bytes @ 0..MAX_BYTES) => (piece.at(piece.start + bytes), base),
                Expr::Index { base, index, stride, length: Some(length) } => {
                    let (stride, length) = (capped(*stride), capped(*length));
                    match walk::constant(index).filter(|index| (0..length).contains(index)) {
                        Some(index) => (piece.at(piece.start + index.saturating_mul(stride).min(MAX_BYTES)), base),
                        None => (piece.repeated(stride, length), base),
                    }
                }
                _ => return Self { piece, ..Self::to_start(anchor) },
            };
        }
    }

    /// Where `anchor` points when `base` points here.
    pub fn anchored(&self, base: Offsets, object_bytes: i64) -> Offsets {
        self.moves.iter().fold(base, |offsets, step| step.apply(offsets, object_bytes))
    }
}
