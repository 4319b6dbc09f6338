//! Where each node number and each variable lies in a state's words.

use cverify_analysis::classes::Classes;
use cverify_analysis::significant_bits;
use cverify_model::System;

/// Some bits of one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    word: u32,
    shift: u32,
    /// The largest value that fits.
    pub most: u64,
}

impl Field {
    #[inline]
    pub fn get(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.most
    }

    #[inline]
    pub fn set(self, state: &mut [u64], value: u64) {
        let word = &mut state[self.word as usize];
        *word = *word & !(self.most << self.shift) | (value & self.most) << self.shift;
    }
}

/// Constant values of some fields, which are tested or written a word at a time.
#[derive(Clone, Default)]
pub struct Pattern(Vec<(u32, u64, u64)>);

impl Pattern {
    /// Returns false, and adds nothing, if the value does not fit or the field has one already.
    pub fn add(&mut self, field: Field, value: u64) -> bool {
        let (mask, bits) = (field.most << field.shift, value << field.shift);
        match self.0.iter_mut().find(|(word, ..)| *word == field.word) {
            _ if value > field.most => return false,
            Some(known) if known.1 & mask != 0 => return false,
            Some(known) => *known = (field.word, known.1 | mask, known.2 | bits),
            None => self.0.push((field.word, mask, bits)),
        }
        true
    }

    #[inline]
    pub fn matches(&self, state: &[u64]) -> bool {
        self.0.iter().all(|&(word, mask, bits)| state[word as usize] & mask == bits)
    }

    #[inline]
    pub fn write(&self, state: &mut [u64]) {
        self.0.iter().for_each(|&(word, mask, bits)| state[word as usize] = state[word as usize] & !mask | bits);
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub value: Field,
    /// Says that the variable holds an arbitrary value which has not been chosen yet. `value` is then zero.
    pub unset: Option<Field>,
}

impl Slot {
    pub fn fields(self) -> impl Iterator<Item = Field> {
        self.unset.into_iter().chain([self.value])
    }
}

pub struct Layout {
    pub words: usize,
    pub control: Vec<Field>,
    pub variables: Vec<Slot>,
}

impl Layout {
    pub fn new(system: &System, may_be_unset: &[bool], classes: &[Option<Classes>]) -> Layout {
        let mut used: Vec<u32> = vec![0];
        let mut allocate = |bits: u32| {
            let bits = bits.max(1);
            let recent = used.len().saturating_sub(8)..used.len();
            let word = recent.into_iter().find(|&word| used[word] + bits <= 64).unwrap_or(used.len());
            used.resize(used.len().max(word + 1), 0);
            used[word] += bits;
            Field { word: word as u32, shift: used[word] - bits, most: u64::MAX >> (64 - bits) }
        };
        let control = system.processes.iter().map(|process| allocate(bit_length(process.nodes.len() as u128 - 1)));
        let control = control.collect();
        let slot = |(bits, &unset): (u32, &bool)| Slot { value: allocate(bits), unset: unset.then(|| allocate(1)) };
        let variables = system.variables.iter().zip(significant_bits(system));
        let bits = variables.zip(classes).map(|((variable, bits), classes)| {
            // An array is a number in a table of trees.
            let bits = if variable.sort.is_array() { u32::BITS } else { bits };
            classes.as_ref().map_or(bits, |classes| bits.min(bit_length(classes.highest().into())))
        });
        let variables = bits.zip(may_be_unset).map(slot).collect();
        Layout { words: used.len(), control, variables }
    }
}

fn bit_length(value: u128) -> u32 {
    u128::BITS - value.leading_zeros()
}
