//! Copies and fills: whole variables at once where they can be, else cell by cell, in a loop if there are many.

use cverify_model::{Action, BinaryOp, Expr, FaultKind, Kind, LocationKind, Sort};
use rustc_hash::FxHashSet;

use super::access::{Spot, index_bits};
use super::address::{Address, Extent};
use super::cells::{Aim, ClassId, Transfer};
use super::layout::Cellar;
use super::offsets::Length;
use super::operators::number;
use super::pattern::{MAX_BYTES, Pattern};
use super::pointers::{block, bytes, is_program_block, offset};
use super::points_to::length_of;
use super::solver::SiteId;
use super::sum::Sum;
use super::translator::Translator;
use crate::ir::Atomicity::Plain;
use crate::ir::{self, Instruction};
use crate::tuning::UNROLLED;

/// One side of a transfer. Its expressions are kept, so they hold in any step.
#[derive(Clone)]
struct End {
    address: Address,
    choices: Vec<Expr>,
}

#[derive(Clone, Copy)]
struct Size {
    /// Kept.
    bytes: Expr,
    length: Length,
    /// A power of two that divides it.
    multiple_of: i64,
}

/// How many of the lowest bits are surely zero.
fn low_zeros(value: Expr) -> u32 {
    match value.kind() {
        _ if value.size() > 64 => 0,
        Kind::Const(constant) => constant.trailing_zeros(),
        Kind::Binary(BinaryOp::Mul, left, right) => low_zeros(left) + low_zeros(right),
        Kind::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) | Kind::Ite(_, left, right) => {
            low_zeros(left).min(low_zeros(right))
        }
        Kind::ZeroExtend(of) | Kind::SignExtend(of) | Kind::Extract(of, 0) => low_zeros(of),
        _ => 0,
    }
}

fn repeated(byte: Expr, count: i64) -> Expr {
    (1..count).fold(byte, |lower, _| byte.concat(lower))
}

impl Translator<'_> {
    fn size(&mut self, given: &ir::Expr) -> (Size, Extent) {
        let (value, length) = (self.value(given), length_of(Some(given)));
        self.require_written(value, "the size of a copy or a fill");
        let bytes = self.byte_count(value);
        let size = Size { bytes: self.keep(bytes), length, multiple_of: 1 << low_zeros(value).min(8) };
        (size, Extent { bytes, length, bounded_by: None, volatile: false })
    }

    fn checked_end(&mut self, address: &Address, extent: Extent) -> End {
        self.when(extent.bytes.is_nonzero(), |this| this.check(address, extent));
        let choices = self.choices(address, extent).into_iter().map(|choice| self.keep(choice)).collect();
        End { address: address.map(|part| self.keep(part)), choices }
    }

    fn written_end(&mut self, address: &Address, extent: Extent) -> End {
        self.when(extent.bytes.is_nonzero(), |this| this.check_writable(address));
        self.checked_end(address, extent)
    }

    fn spots_at(&self, end: &End, piece: Pattern, size: Size, position: &Sum) -> Vec<Spot> {
        let recall = |kept| self.builder.recall(kept);
        let choices: Vec<_> = end.choices.iter().copied().map(recall).collect();
        self.spots(&end.address.map(recall), &choices, piece, size.length, &position.map(recall))
    }

    /// Whether the range at this position begins before the end.
    fn begins_within(&self, size: Size, position: &Sum) -> Expr {
        position.map(|kept| self.builder.recall(kept)).bytes().ult(self.builder.recall(size.bytes))
    }

    /// Writes as much of a value as comes before the end.
    fn write_part(&mut self, to: &End, piece: Pattern, size: Size, position: &Sum, value: Expr) {
        let spots = self.spots_at(to, piece, size, position);
        let left = self.builder.recall(size.bytes) - position.map(|kept| self.builder.recall(kept)).bytes();
        let is_aligned =
            size.multiple_of % piece.width == 0 && piece.start % piece.width == 0 && piece.step() % piece.width == 0;
        let is_cut = if is_aligned { Expr::bool(false) } else { left.ult(bytes(piece.width)) };
        self.when(self.begins_within(size, position), |this| {
            let refusal = "a copy or a fill ends inside a pointer";
            let mut value = value;
            if piece.pointer {
                if is_cut.is_false() || spots.iter().any(|spot| this.holds_only_pointers(spot)) {
                    this.builder.give_up(is_cut, refusal);
                    return this.write(&spots, piece, Plain, |_| value);
                }
                // These cells hold bits, so they can take a part. But that would move a pointer that is in them now to
                // an offset that the points-to analysis has not seen.
                let old = this.when(is_cut, |this| this.read(&spots, piece, Plain));
                this.builder.give_up(is_cut.and(is_program_block(old)), refusal);
                value = this.pack(value);
            }
            let (piece, bits) = (Pattern { pointer: false, ..piece }, value.width());
            let towards_end = if this.facts.program.target.is_big_endian { BinaryOp::LShr } else { BinaryOp::Shl };
            let kept = Expr::binary(towards_end, number(-1, bits), left.resize(bits, false) * number(8, bits));
            this.write(&spots, piece, Plain, |old| is_cut.ite(old.and(kept).or(value.and(!kept)), value));
        });
    }

    /// Calls `work` with the kept position of each range of a piece. It goes from the end if `backwards` holds.
    fn for_each_range(&mut self, piece: Pattern, size: Size, backwards: Expr, mut work: impl FnMut(&mut Self, &Sum)) {
        let piece = match size.bytes.as_const() {
            Some(known) => piece.within(known as i64 + piece.width - 1),
            None => Some(piece),
        };
        let Some(piece) = piece else { return };
        let most_unrolled = if size.bytes.is_closed() { UNROLLED } else { 4 };
        if piece.count() <= most_unrolled && backwards.is_false() {
            return piece.starts().for_each(|start| work(self, &Sum::default().plus(start)));
        }
        let counter = self.remember(bytes(0), false);
        let head = self.builder.location(LocationKind::Plain);
        self.builder.finish(head, Action::None);
        let divided = |op, value, by| Expr::binary(op, value, bytes(by));
        let position = |number: Expr| {
            let row = Sum::default()
                .plus(piece.start)
                .plus_scaled(divided(BinaryOp::UDiv, number, piece.inner.count), piece.outer.stride);
            row.plus_scaled(divided(BinaryOp::URem, number, piece.inner.count), piece.inner.stride)
        };
        let goes_on =
            counter.ult(bytes(piece.count().min(MAX_BYTES))).and(self.begins_within(size, &position(counter)));
        let leaving = self.builder.fork(goes_on);
        let last = divided(BinaryOp::UDiv, self.builder.recall(size.bytes) - bytes(1), piece.width);
        let position =
            position(self.builder.recall(backwards).ite(last - counter, counter)).map(|part| self.keep(part));
        work(self, &position);
        self.builder.set(counter, self.builder.recall(counter) + bytes(1));
        self.builder.finish(head, Action::None);
        self.builder.step = leaving;
    }

    pub fn copy(&mut self, instruction: &Instruction, to: &ir::Expr, from: &ir::Expr, count: &ir::Expr) {
        let transfer = self.facts.cells.transfers(instruction).first();
        let straddles = transfer.is_some_and(|transfer| transfer.straddles);
        let (to, from, size, backwards) = self.operation(|this| {
            let (to, from) = (this.start_address(to), this.start_address(from));
            let (size, extent) = this.size(count);
            let is_above = Expr::bool(straddles).and(from.as_pointer().ult(to.as_pointer()));
            if straddles && matches!(instruction, Instruction::Copy { disjoint: true, .. }) {
                this.check_disjoint(to.as_pointer(), from.as_pointer(), extent.bytes);
            }
            let from = this.checked_end(&from, extent);
            (this.written_end(&to, extent), from, size, this.keep(is_above))
        });
        let Some(transfer) = transfer else { return };
        let read = |this: &mut Self, piece, position: &Sum| {
            this.operation(|this| {
                let spots = this.spots_at(&from, piece, size, position);
                let value = this.when(this.begins_within(size, position), |this| this.read(&spots, piece, Plain));
                this.remember(value, piece.pointer)
            })
        };
        let write = |this: &mut Self, piece, position: &Sum, value| {
            this.operation(|this| this.write_part(&to, piece, size, position, this.builder.recall(value)));
        };
        if straddles && !transfer.uniform {
            let ranges = transfer
                .pieces
                .iter()
                .flat_map(|&piece| piece.starts().map(move |start| (piece, Sum::default().plus(start))));
            let buffer: Vec<_> =
                ranges.map(|(piece, position)| (piece, read(self, piece, &position), position)).collect();
            return buffer.into_iter().for_each(|(piece, value, position)| write(self, piece, &position, value));
        }
        for &piece in &transfer.pieces {
            if !straddles && self.copy_whole(&to, &from, piece, size) {
                continue;
            }
            self.for_each_range(piece, size, backwards, |this, position| {
                if !straddles && this.is_pointer_in_bits([&to, &from], piece, size, position) {
                    return this.copy_bits(&to, &from, piece, size, position);
                }
                let value = read(this, piece, position);
                write(this, piece, position, value);
            });
        }
    }

    /// Compilers themselves copy an object onto itself with `memcpy`, so only a partial overlap counts.
    fn check_disjoint(&mut self, to: Expr, from: Expr, count: Expr) {
        let is_near = (offset(to) - offset(from)).ult(count).or((offset(from) - offset(to)).ult(count));
        let overlap = Expr::all([is_program_block(to), block(to).equals(block(from)), !to.equals(from), is_near]);
        self.builder.fault(FaultKind::Memory, overlap, || "the source and the destination of memcpy overlap".into());
    }

    /// Whether a pointer is copied whole between cells that other members of a union use too.
    fn is_pointer_in_bits(&self, ends: [&End; 2], piece: Pattern, size: Size, position: &Sum) -> bool {
        let mut spots = ends.into_iter().flat_map(|end| self.spots_at(end, piece, size, position));
        piece.pointer
            && size.bytes.as_const().is_some_and(|bytes| piece.end() as u128 <= bytes)
            && spots.all(|spot| !self.holds_only_pointers(&spot))
    }

    /// Decoding the bits as a pointer would let those that were never written taint the others.
    fn copy_bits(&mut self, to: &End, from: &End, piece: Pattern, size: Size, position: &Sum) {
        let bits = Pattern { pointer: false, ..piece };
        let kept = self.operation(|this| {
            let spots = this.spots_at(from, piece, size, position);
            let value = this.read(&spots, bits, Plain);
            this.remember(value, false)
        });
        self.operation(|this| {
            let (spots, value) = (this.spots_at(to, piece, size, position), this.builder.recall(kept));
            this.stop_tracing(this.unpack(value));
            this.write(&spots, bits, Plain, |_| value);
        });
    }

    /// The class that a piece falls on, with the position of its cells, if it is an array wholly in the range.
    fn whole_array(&self, end: &End, piece: Pattern, size: Size) -> Option<(ClassId, Expr, Pattern)> {
        let [aim] = &end.address.aims[..] else { return None };
        let class = self.facts.cells.class(aim.site, aim.locate(piece, size.length)?);
        let Cellar::Array(array) = self.layout.classes[class] else { return None };
        let cells = self.facts.cells.classes[class].cells;
        let cells = cells.at(cells.start - end.address.offset(aim).as_constant()?);
        (cells.start >= 0 && cells.end() as u128 <= size.bytes.as_const()?).then_some((class, array, cells))
    }

    fn assign_whole(&mut self, site: SiteId, class: ClassId, array: Expr, value: Expr) {
        if self.facts.cells.is_shared(site, class) {
            self.note_access(array, None, true, Plain);
        }
        if self.facts.escapes[site].in_property {
            self.builder.change_observed();
        }
        self.builder.assign(array, value);
    }

    fn copy_whole(&mut self, to: &End, from: &End, piece: Pattern, size: Size) -> bool {
        let arrays = self.whole_array(to, piece, size).zip(self.whole_array(from, piece, size));
        let Some(((written, array, cells), (read, original, same))) = arrays else { return false };
        if cells != same || array.sort() != original.sort() {
            return false;
        }
        let value = self.operation(|this| {
            if this.facts.cells.is_shared(from.address.aims[0].site, read) {
                this.note_access(original, None, false, Plain);
            }
            this.remember(this.builder.read(original), false)
        });
        self.operation(|this| this.assign_whole(to.address.aims[0].site, written, array, this.builder.recall(value)));
        true
    }

    /// `memset` with `byte`, and otherwise makes the bytes arbitrary. Without a count, all to the end of the object.
    pub fn fill(
        &mut self,
        instruction: &Instruction,
        to: &ir::Expr,
        byte: Option<&ir::Expr>,
        count: Option<&ir::Expr>,
    ) {
        let (ends, byte) = self.operation(|this| {
            let address = this.start_address(to);
            let byte = byte.map(|byte| this.value(byte)).map(|byte| this.keep(byte));
            let ends = match count {
                Some(count) => {
                    let (size, extent) = this.size(count);
                    let end = this.written_end(&address, extent);
                    let only = end.choices.len() == 1;
                    let choice = |index: usize| if only { Expr::bool(true) } else { end.choices[index] };
                    (0..end.choices.len()).map(|index| (end.address.clone(), choice(index), size)).collect()
                }
                None => this.rests_of_objects(&address),
            };
            (ends, byte)
        });
        for (index, ((address, choice, size), transfer)) in
            ends.into_iter().zip(self.facts.cells.transfers(instruction)).enumerate()
        {
            let end = End {
                address: Address { aims: vec![address.aims[index]], ..address },
                choices: vec![Expr::bool(true)],
            };
            self.fill_aim(&end, choice, size, byte, transfer);
        }
    }

    /// For each aim: the kept address, whether it is valid and has that aim, and how much of the object follows it.
    fn rests_of_objects(&mut self, address: &Address) -> Vec<(Address, Expr, Size)> {
        let first_byte = Extent { bytes: bytes(1), length: Length::Unknown, bounded_by: None, volatile: false };
        let kept = address.map(|part| self.keep(part));
        let choices = self.choices(address, first_byte);
        let rest = |(aim, choice): (&Aim, Expr)| {
            let valid =
                choice.and(self.is_live(address.pointer, aim.site)).and(self.is_in_bounds(address, aim, first_byte));
            let offset = address.offset(aim);
            let left = match aim.anchor.confinement(Length::Unknown) {
                Some(window) if window.period > 0 => {
                    bytes(window.bytes)
                        - Expr::binary(BinaryOp::URem, offset.plus(-window.origin).bytes(), bytes(window.period))
                }
                Some(window) => bytes(window.origin + window.bytes) - offset.bytes(),
                None => self.size_of(address.pointer, aim.site) - offset.bytes(),
            };
            (kept.clone(), self.keep(valid), Size { bytes: self.keep(left), length: Length::Unknown, multiple_of: 16 })
        };
        address.aims.iter().zip(choices).map(rest).collect()
    }

    fn fill_aim(&mut self, to: &End, choice: Expr, size: Size, byte: Option<Expr>, transfer: &Transfer) {
        let aim = &to.address.aims[0];
        if aim.site.is_foreign() && byte.is_none() {
            return self.operation(|this| this.when(this.builder.recall(choice), Self::forget_foreign_memory));
        }
        let encoding = self.layout.encoding;
        let content = |this: &mut Self, width: i64, is_pointer: bool| {
            let bits = match byte {
                Some(byte) => repeated(this.builder.recall(byte), width),
                None => this.arbitrary(Sort::Bits(width as u32 * 8)),
            };
            if is_pointer { encoding.unpack(bits) } else { bits }
        };
        let mut done = FxHashSet::default();
        for &piece in &transfer.pieces {
            if let Some((class, array, cells)) = self.whole_array(to, piece, size) {
                if done.insert(class) {
                    self.operation(|this| {
                        let is_pointer = this.facts.cells.classes[class].only_pointers;
                        let value = match byte {
                            Some(_) => Expr::filled(index_bits(array), content(this, cells.width, is_pointer)),
                            None => this.arbitrary(array.sort()),
                        };
                        this.when(this.builder.recall(choice), |this| this.assign_whole(aim.site, class, array, value));
                    });
                }
                continue;
            }
            self.for_each_range(piece, size, Expr::bool(false), |this, position| {
                this.operation(|this| {
                    // What a fill writes is no copy of a block's address, so it hides none from the search for leaks.
                    if this.is_pointer_in_bits([to, to], piece, size, position) {
                        let (spots, value) =
                            (this.spots_at(to, piece, size, position), content(this, piece.width, false));
                        let write =
                            |this: &mut Self| this.write(&spots, Pattern { pointer: false, ..piece }, Plain, |_| value);
                        return this.when(this.builder.recall(choice), write);
                    }
                    let value = content(this, piece.width, piece.pointer);
                    this.when(this.builder.recall(choice), |this| this.write_part(to, piece, size, position, value));
                });
            });
        }
    }

    /// Memory outside the program is one object, with no known start or end.
    fn forget_foreign_memory(&mut self) {
        for array in self.layout.variables_of(self.facts, SiteId::OUTSIDE) {
            let value = self.arbitrary(array.sort());
            self.builder.assign(array, value);
        }
    }
}
