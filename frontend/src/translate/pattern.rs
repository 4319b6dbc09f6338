//! Regular sets of byte ranges inside an object: a member, an array's elements, an array in each of many structs.

/// No object is larger. Offsets have two bits more, so that negative ones and sums are out of range too.
pub const MAX_BYTES: i64 = 1 << 38;

pub fn capped(bytes: u64) -> i64 {
    bytes.min(MAX_BYTES as u64) as i64
}

pub fn gcd(first: i64, second: i64) -> i64 {
    if second == 0 { first.abs() } else { gcd(second, first % second) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Repeat {
    pub stride: i64,
    pub count: i64,
}

impl Repeat {
    const ONCE: Self = Self { stride: 0, count: 1 };

    /// From the first instance's start to the last one's.
    pub fn span(self) -> i64 {
        self.stride * (self.count - 1)
    }

    fn merged(self, other: Self) -> Self {
        let stride = gcd(self.stride, other.stride);
        Self { stride, count: (self.span() + other.span()).min(4 * MAX_BYTES) / stride + 1 }
    }
}

/// The ranges of `width` bytes at `start + i * outer.stride + j * inner.stride`. A pattern that repeats in one way
/// only uses `outer`, and its rows never interleave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    pub start: i64,
    pub width: i64,
    pub outer: Repeat,
    pub inner: Repeat,
    /// Each range is accessed as a pointer.
    pub pointer: bool,
}

impl Pattern {
    pub fn exact(start: i64, width: i64) -> Self {
        Self { start, width, outer: Repeat::ONCE, inner: Repeat::ONCE, pointer: false }
    }

    /// Each of the first `count` bytes.
    pub fn bytes(count: i64) -> Self {
        Self::exact(0, 1).repeated(1, count)
    }

    pub fn is_exact(self) -> bool {
        self.outer.count == 1
    }

    pub fn count(self) -> i64 {
        self.outer.count.saturating_mul(self.inner.count)
    }

    pub fn last(self) -> i64 {
        self.start + self.outer.span() + self.inner.span()
    }

    pub fn end(self) -> i64 {
        self.last() + self.width
    }

    /// What divides the distance between any two ranges; 0 if there is one range.
    pub fn step(self) -> i64 {
        gcd(self.outer.stride, self.inner.stride)
    }

    pub fn starts(self) -> impl Iterator<Item = i64> {
        let rows = (0..self.outer.count).map(move |row| self.start + row * self.outer.stride);
        rows.flat_map(move |row| (0..self.inner.count).map(move |column| row + column * self.inner.stride))
    }

    /// The start of a range that has this byte.
    pub fn range_with(self, byte: i64) -> Option<i64> {
        let last_before = |first: i64, repeat: Repeat| {
            first + ((byte - first) / repeat.stride.max(1)).clamp(0, repeat.count - 1) * repeat.stride
        };
        let start = last_before(last_before(self.start, self.outer), self.inner);
        (start..start + self.width).contains(&byte).then_some(start)
    }

    pub fn at(self, start: i64) -> Self {
        Self { start, ..self }
    }

    pub fn single(self) -> Self {
        Self { outer: Repeat::ONCE, inner: Repeat::ONCE, ..self }
    }

    /// Covers `count` copies of this pattern, `stride` bytes apart.
    pub fn repeated(self, stride: i64, count: i64) -> Self {
        if stride == 0 {
            return self;
        }
        self.with_repeats([self.outer, self.inner, Repeat { stride, count: count.min(4 * MAX_BYTES / stride + 1) }])
    }

    fn with_repeats(self, repeats: [Repeat; 3]) -> Self {
        let mut repeats = repeats.map(|repeat| if repeat.count > 1 { repeat } else { Repeat::ONCE });
        repeats.sort();
        let [smallest, mut inner, mut outer] = repeats;
        if smallest.count > 1 {
            inner = inner.merged(smallest);
        }
        if inner.count > 1 && outer.stride <= inner.span() + inner.stride.max(self.width - 1) {
            (outer, inner) = (outer.merged(inner), Repeat::ONCE);
        }
        Self { outer, inner, ..self }
    }

    /// Covers every range of this width that is a multiple of `step` bytes from one of these, and starts at 0 or later.
    pub fn spread(self, step: i64) -> Self {
        // An array in each of many structs stays apart from the other members.
        let period = gcd(step, self.outer.stride);
        let row = self.single().at(self.start.rem_euclid(period)).repeated(self.inner.stride, self.inner.count);
        if row.end() <= period {
            return row.repeated(period, MAX_BYTES);
        }
        let step = gcd(step, self.step());
        self.single().at(self.start.rem_euclid(step)).repeated(step, MAX_BYTES)
    }

    /// Covers the ranges that lie wholly in the first `limit` bytes.
    pub fn within(self, limit: i64) -> Option<Self> {
        let room = limit - self.start - self.width;
        let shorten = |repeat: Repeat| Repeat { count: repeat.count.min(room / repeat.stride.max(1) + 1), ..repeat };
        (self.start >= 0 && room >= 0)
            .then(|| self.with_repeats([shorten(self.outer), shorten(self.inner), Repeat::ONCE]))
    }

    /// Appends exactly what lies in the first `limit` bytes; ranges that cross an edge are cut there.
    pub fn crop(self, limit: i64, pieces: &mut Vec<Self>) {
        if self.end() <= 0 || self.start >= limit {
            return;
        }
        if self.start >= 0 && self.end() <= limit {
            return pieces.push(self);
        }
        if self.is_exact() {
            let start = self.start.max(0);
            return pieces.push(Self::exact(start, self.end().min(limit) - start));
        }
        let Repeat { stride, count } = self.outer;
        let row =
            |index: i64| self.single().at(self.start + index * stride).repeated(self.inner.stride, self.inner.count);
        let mut first = ((-row(0).end()).div_euclid(stride) + 1).max(0);
        let mut last = ((limit - 1 - self.start) / stride).min(count - 1);
        while first <= last && row(first).start < 0 {
            row(first).crop(limit, pieces);
            first += 1;
        }
        while first <= last && row(last).end() > limit {
            row(last).crop(limit, pieces);
            last -= 1;
        }
        if first <= last {
            pieces.push(row(first).repeated(stride, last - first + 1));
        }
    }

    /// The bytes from the first range's start to the end of the last, leaving out repeats by multiples of `modulus`.
    pub fn extent_modulo(self, modulus: i64) -> i64 {
        let spans = [self.outer, self.inner].into_iter().filter(|repeat| repeat.stride % modulus != 0);
        self.width + spans.map(Repeat::span).sum::<i64>()
    }

    /// False only if no byte is in both.
    pub fn overlaps(self, other: Self) -> bool {
        let apart = |modulus: i64| {
            let distance = (other.start - self.start).rem_euclid(modulus);
            distance >= self.extent_modulo(modulus) && distance + other.extent_modulo(modulus) <= modulus
        };
        let (mine, theirs) = (self.outer.stride, other.outer.stride);
        self.start < other.end()
            && other.start < self.end()
            && ![gcd(self.step(), other.step()), gcd(mine, theirs), mine, theirs]
                .into_iter()
                .any(|modulus| modulus > 0 && apart(modulus))
    }

    /// True only if each of `other`'s ranges is one of these.
    pub fn includes(self, other: Self) -> bool {
        let stride = self.outer.stride;
        self == other
            || (self.width == other.width
                && !self.is_exact()
                && self.inner.count == 1
                && self.start <= other.start
                && other.last() <= self.last()
                && gcd(other.step(), other.start - self.start) % stride == 0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn random(rng: &mut fastrand::Rng) -> Pattern {
        let mut pattern = Pattern::exact(rng.i64(-20..40), rng.i64(1..6));
        for _ in 0..rng.usize(0..3) {
            pattern = pattern.repeated(rng.i64(1..30), rng.i64(1..5));
        }
        pattern
    }

    fn bytes(pattern: Pattern) -> BTreeSet<i64> {
        pattern.starts().flat_map(|start| start..start + pattern.width).collect()
    }

    #[test]
    fn operations_agree_with_sets_of_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (first, second, limit) = (random(&mut rng), random(&mut rng), rng.i64(1..60));
            assert!(first.overlaps(second) || bytes(first).is_disjoint(&bytes(second)), "{first:?} {second:?}");
            assert!(!first.includes(second) || bytes(first).is_superset(&bytes(second)), "{first:?} {second:?}");
            assert_eq!(first.range_with(limit).is_some(), bytes(first).contains(&limit), "{first:?} {limit}");
            let twice: BTreeSet<_> = first.repeated(limit, 2).starts().collect();
            assert!(first.starts().all(|start| twice.contains(&start) && twice.contains(&(start + limit))));
            let spread: BTreeSet<_> = first.spread(limit).starts().take_while(|&start| start < 100).collect();
            let is_spread = |at: &i64| first.starts().any(|start| (at - start) % limit == 0);
            assert!((0..100).filter(is_spread).all(|at| spread.contains(&at)), "{first:?} {limit}");
            let mut pieces = Vec::new();
            first.crop(limit, &mut pieces);
            let cropped: BTreeSet<_> = pieces.into_iter().flat_map(bytes).collect();
            assert_eq!(cropped, bytes(first).range(0..limit).copied().collect(), "{first:?} {limit}");
        }
    }

    #[test]
    fn an_array_in_each_struct_is_apart_from_the_other_members() {
        let buffers = Pattern::exact(4, 1).repeated(1, 16).repeated(24, 10);
        assert!(!buffers.overlaps(Pattern::exact(0, 4).repeated(24, 10)));
        assert!(!buffers.overlaps(Pattern::exact(44, 4)));
        assert!(buffers.overlaps(Pattern::exact(40, 4)));
    }
}
