//! Where in its object a pointer may point.
//!
//! The answer is one position or a congruence class of them. A pointer made from an array inside a struct also
//! remembers that array as its window, and arithmetic is taken to stay in it, so that indexing a buffer does not blur
//! the members around it. That is a guess, which each access checks when it runs.

use super::pattern::{MAX_BYTES, Pattern, gcd};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Window {
    pub origin: i64,
    pub bytes: i64,
    element: i64,
    /// The array is in each of `repeats` structs, `period` bytes apart; 0 if there is one.
    pub period: i64,
    pub repeats: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Offsets {
    window: Option<Window>,
    /// From the window's origin. Less than `stride`, unless that is 0.
    position: i64,
    stride: i64,
}

/// The length of a copy or a fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Known(i64),
    Unknown,
}

impl Length {
    pub fn known(self) -> Option<i64> {
        if let Length::Known(bytes) = self { Some(bytes) } else { None }
    }
}

impl Offsets {
    pub fn at(position: i64) -> Self {
        Self { position, ..Self::default() }
    }

    /// The offset in the object, if there is only one.
    pub fn exact(self) -> Option<i64> {
        let plain = self.without_window();
        (plain.stride == 0).then_some(plain.position)
    }

    /// An offset in the object, and what divides its distance from any other.
    pub fn congruence(self) -> (i64, i64) {
        let plain = self.without_window();
        (plain.position, plain.stride)
    }

    fn without_window(self) -> Self {
        let Some(window) = self.window else { return self };
        Self { window: None, position: window.origin + self.position, stride: self.stride }.widened(window.period)
    }

    fn widened(self, step: i64) -> Self {
        let stride = gcd(self.stride, step);
        Self { stride, position: if stride == 0 { self.position } else { self.position.rem_euclid(stride) }, ..self }
    }

    /// After adding a constant number of bytes.
    pub fn shifted(self, bytes: i64) -> Self {
        if bytes.unsigned_abs() >= MAX_BYTES as u64 || self.position.abs() >= MAX_BYTES {
            return Self::anywhere();
        }
        let position = self.position + bytes;
        let leaves = self.window.is_some_and(|window| match self.stride {
            0 => !(0..=window.bytes).contains(&position),
            _ => window.element > 1 && !(0..window.element).contains(&position),
        });
        if leaves { self.without_window().shifted(bytes) } else { Self { position, ..self }.widened(0) }
    }

    /// After adding `index` elements of `stride` bytes; `None` is any index.
    pub fn indexed(self, index: Option<i64>, stride: i64) -> Self {
        let Some(window) = self.window else {
            return index.map_or(self.widened(stride), |index| self.shifted(index.saturating_mul(stride)));
        };
        match index {
            // Byte arithmetic is how `container_of` and its kin get out of an array.
            Some(index) if stride == 1 && (index <= 0 || window.element > 1) => self.shifted(index),
            // So is stepping back to a header.
            Some(index @ ..0) if (self.position, self.stride) == (0, 0) => self.shifted(index.saturating_mul(stride)),
            None if stride == 1 && window.element > 1 => Self::anywhere(),
            Some(0) => self,
            _ => self.widened(stride),
        }
    }

    pub fn anywhere() -> Self {
        Self::default().widened(1)
    }

    /// After a bitwise operation on only those of the three lowest bits that the object's alignment leaves free.
    pub fn tagged(self, operation: impl Fn(i64) -> i64) -> Self {
        let plain = self.without_window();
        if plain.stride % 8 == 0 { Self { position: operation(plain.position), ..plain } } else { Self::anywhere() }
    }

    /// The same pointer, known to be the start of an array of `length` elements.
    pub fn entering_array(self, element: i64, length: i64, object_bytes: i64) -> Self {
        let mut bytes = element.saturating_mul(length);
        let outer = self.window.unwrap_or(Window { origin: 0, bytes: object_bytes, element, period: 0, repeats: 1 });
        let (period, repeats) = match self.stride {
            // One that is longer than its object still starts here, and so leaves the earlier members alone.
            0 if bytes >= object_bytes && self.window.is_none() && (1..object_bytes).contains(&self.position) => {
                bytes = object_bytes - self.position;
                (0, 1)
            }
            _ if bytes == 0 || bytes >= object_bytes => return self,
            0 => (outer.period, outer.repeats),
            stride if outer.period == 0 && self.position + bytes <= stride && bytes < stride => {
                (stride, (outer.bytes - self.position + stride - 1) / stride)
            }
            _ => return self.without_window(),
        };
        let window = Window { origin: outer.origin + self.position, bytes, element, period, repeats };
        Self { window: Some(window), position: 0, stride: 0 }
    }

    pub fn joined(self, other: Self) -> Self {
        let (first, second) =
            if self.window == other.window { (self, other) } else { (self.without_window(), other.without_window()) };
        first.widened(gcd(second.stride, first.position - second.position))
    }

    /// Whether ranges of this length from two pointers can overlap without being the same.
    pub fn straddles(self, other: Self, length: Length) -> bool {
        let stride = self.joined(other).without_window().stride;
        stride > 0 && !matches!(length, Length::Known(bytes) if bytes <= stride)
    }

    pub fn includes(self, other: Self) -> bool {
        self.joined(other) == self
    }

    /// The window that an access of this length is taken to stay in.
    pub fn confinement(self, length: Length) -> Option<Window> {
        self.window.filter(|window| self.stride > 0 || (length == Length::Unknown && self.position < window.bytes))
    }

    /// The most bytes that an operation of this length touches from here.
    pub fn reach(self, length: Length, object_bytes: i64) -> i64 {
        match (length, self.confinement(length)) {
            (Length::Known(bytes), _) => bytes,
            (_, Some(window)) => window.bytes - self.position,
            (_, None) => object_bytes - self.without_window().position,
        }
    }

    /// Covers where in the object `piece`, a part of an operation that starts at this pointer, can fall.
    pub fn locate(self, piece: Pattern, length: Length, object_bytes: i64) -> Option<Pattern> {
        let shifted = piece.at(piece.start + self.position);
        let in_window = match self.stride {
            0 => shifted,
            stride if piece.end() - piece.start <= stride => {
                shifted.at(shifted.start % stride).repeated(stride, MAX_BYTES)
            }
            stride => shifted.spread(stride),
        };
        let Some(window) = self.window else { return in_window.within(object_bytes) };
        let in_window = if self.confinement(length).is_some() { in_window.within(window.bytes)? } else { in_window };
        in_window.at(in_window.start + window.origin).repeated(window.period, window.repeats).within(object_bytes)
    }

    /// The reverse of [`Self::locate`]: the pieces of an operation from this pointer that can fall on `pattern`.
    pub fn pieces_on(self, pattern: Pattern, length: Length, object_bytes: i64) -> Vec<Pattern> {
        let mut pieces = Vec::new();
        let reach = self.reach(length, object_bytes);
        let touched = if reach > 0 { self.locate(Pattern::bytes(reach), length, object_bytes) } else { None };
        if !touched.is_some_and(|touched| touched.overlaps(pattern)) {
            return pieces;
        }
        let Self { position, stride, .. } = self.without_window();
        let relative = pattern.at(pattern.start - position);
        if stride == 0 {
            relative.crop(reach, &mut pieces);
            return pieces;
        }
        let (mut row, mut period) = (relative.single(), stride);
        for repeat in [pattern.outer, pattern.inner] {
            if repeat.stride >= reach {
                period = gcd(period, repeat.stride);
            } else {
                row = row.repeated(repeat.stride, repeat.count);
            }
        }
        if period >= reach && row.end() - row.start <= period {
            let start = row.start.rem_euclid(period);
            row.at(start).crop(reach, &mut pieces);
            row.at(start - period).crop(reach, &mut pieces);
        } else {
            let spread = relative.spread(stride);
            let overhang = (pattern.width - 1) / spread.outer.stride + 1;
            spread.at(spread.start - overhang * spread.outer.stride).crop(reach, &mut pieces);
        }
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indexing_a_member_array_stays_in_it() {
        let buffer = Offsets::at(8).entering_array(1, 16, 32).indexed(None, 1).indexed(Some(1), 1);
        let byte = Pattern::exact(0, 1);
        assert_eq!(buffer.locate(byte, Length::Known(1), 32), Some(byte.at(8).repeated(1, 16)));
    }

    #[test]
    fn an_array_that_is_longer_than_its_object_ends_with_it() {
        let (rest, byte) = (Offsets::at(8).entering_array(1, MAX_BYTES, 32).indexed(None, 1), Pattern::exact(0, 1));
        assert_eq!(rest.locate(byte, Length::Known(1), 32), Some(byte.at(8).repeated(1, 24)));
    }

    #[test]
    fn container_of_leaves_the_array() {
        let name = Offsets::at(8).entering_array(1, 16, 32);
        assert_eq!(name.indexed(Some(-8), 1), Offsets::at(0));
    }

    #[test]
    fn a_copy_of_any_element_has_the_members_as_pieces() {
        let element = Offsets::at(0).indexed(None, 24);
        let buffers = Pattern::exact(4, 2).repeated(2, 8).repeated(24, 10);
        let piece = Pattern::exact(4, 2).repeated(2, 8);
        assert_eq!(element.pieces_on(buffers, Length::Known(24), 240), [piece]);
        assert_eq!(element.locate(piece, Length::Known(24), 240), Some(buffers));
    }
}
