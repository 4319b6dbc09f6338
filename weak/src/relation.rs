//! Relations on the events of one graph, as matrices of bits. A set is the part of the identity on its members.

use std::ops::{BitAnd, BitOr, Mul, Sub};

#[derive(Clone, PartialEq, Eq)]
pub struct Relation {
    size: usize,
    /// Of one row.
    words: usize,
    bits: Vec<u64>,
}

impl Relation {
    pub fn empty(size: usize) -> Relation {
        let words = size.div_ceil(64);
        Relation { size, words, bits: vec![0; size * words] }
    }

    pub fn of(size: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Relation {
        let mut relation = Relation::empty(size);
        for (from, to) in pairs {
            relation.bits[from * relation.words + to / 64] |= 1 << (to % 64);
        }
        relation
    }

    pub fn set(size: usize, is_member: impl Fn(usize) -> bool) -> Relation {
        Relation::of(size, (0..size).filter(|&event| is_member(event)).map(|event| (event, event)))
    }

    pub fn has(&self, from: usize, to: usize) -> bool {
        self.bits[from * self.words + to / 64] >> (to % 64) & 1 == 1
    }

    fn successors(&self, from: usize) -> impl Iterator<Item = usize> {
        self.bits[from * self.words..][..self.words].iter().enumerate().flat_map(|(word, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * word + rest.trailing_zeros() as usize)
        })
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.size).flat_map(move |from| self.successors(from).map(move |to| (from, to)))
    }

    pub fn filter(&self, keeps: impl Fn(usize, usize) -> bool) -> Relation {
        Relation::of(self.size, self.pairs().filter(|&(from, to)| keeps(from, to)))
    }

    pub fn inverse(&self) -> Relation {
        Relation::of(self.size, self.pairs().map(|(from, to)| (to, from)))
    }

    /// `r?`
    pub fn optional(&self) -> Relation {
        self | Relation::set(self.size, |_| true)
    }

    /// `r+`, by Warshall's algorithm.
    pub fn plus(&self) -> Relation {
        let (mut closed, words) = (self.clone(), self.words);
        for (middle, from) in (0..self.size).flat_map(|middle| (0..self.size).map(move |from| (middle, from))) {
            for word in (0..words).take(if closed.has(from, middle) { words } else { 0 }) {
                closed.bits[from * words + word] |= closed.bits[middle * words + word];
            }
        }
        closed
    }

    /// `r*`
    pub fn star(&self) -> Relation {
        self.plus().optional()
    }

    pub fn is_empty(&self) -> bool {
        self.bits.iter().all(|&word| word == 0)
    }

    pub fn is_irreflexive(&self) -> bool {
        (0..self.size).all(|event| !self.has(event, event))
    }

    pub fn is_acyclic(&self) -> bool {
        self.plus().is_irreflexive()
    }

    fn zipped(&self, other: &Relation, combine: impl Fn(u64, u64) -> u64) -> Relation {
        Relation {
            bits: self.bits.iter().zip(&other.bits).map(|(&own, &theirs)| combine(own, theirs)).collect(),
            ..*self
        }
    }

    fn then(&self, next: &Relation) -> Relation {
        let (mut both, words) = (Relation::empty(self.size), self.words);
        for (from, middle) in self.pairs() {
            for word in 0..words {
                both.bits[from * words + word] |= next.bits[middle * words + word];
            }
        }
        both
    }
}

/// For relations and references to them, so that the axioms read as they are published.
macro_rules! operator {
    ($name:ident, $method:ident, $apply:expr) => {
        operator!($name, $method, $apply, Relation, &Relation);
    };
    ($name:ident, $method:ident, $apply:expr, $($left:ty),*) => {$(
        impl<R: std::borrow::Borrow<Relation>> $name<R> for $left {
            type Output = Relation;

            fn $method(self, right: R) -> Relation {
                let apply: fn(&Relation, &Relation) -> Relation = $apply;
                apply(&self, right.borrow())
            }
        }
    )*};
}

operator!(BitOr, bitor, |left, right| left.zipped(right, u64::bitor));
operator!(BitAnd, bitand, |left, right| left.zipped(right, u64::bitand));
operator!(Sub, sub, |left, right| left.zipped(right, |own, theirs| own & !theirs));
// Composition.
operator!(Mul, mul, Relation::then);
