//! The values that static and thread-local objects start with.

use std::collections::BTreeMap;

use cverify_model::{Expr, POINTER_BITS, VarId};

use super::Facts;
use super::cells::{Class, ClassId};
use super::layout::{Cellar, Layout};
use super::solver::SiteId;
use super::translator::{Output, Translator};
use super::walk;
use crate::ir::Scalar;

/// What an initialiser writes, by offset. Pointers are among the bytes too.
#[derive(Default)]
pub struct Image {
    bytes: BTreeMap<i64, u8>,
    pointers: BTreeMap<i64, Expr>,
    is_big_endian: bool,
}

impl Image {
    fn write(&mut self, first_bit: u64, value: Expr) {
        let (bits, width) = (value.as_const().unwrap_or(0), u64::from(value.width()));
        let mut done = 0;
        while done < width {
            let (position, skipped) = ((first_bit + done) / 8, (first_bit + done) % 8);
            let count = (8 - skipped).min(width - done);
            let (shift, taken) =
                if self.is_big_endian { (8 - skipped - count, width - done - count) } else { (skipped, done) };
            let mask = (((1_u16 << count) - 1) << shift) as u8;
            let byte = self.bytes.entry(position as i64).or_default();
            *byte = (*byte & !mask) | (((bits >> taken) as u8) << shift & mask);
            self.pointers.remove(&(position as i64));
            done += count;
        }
    }

    /// The cells of a class that are not zero, by offset.
    pub fn cells(&self, class: &Class, narrow: impl Fn(Expr) -> Expr) -> Vec<(i64, Expr)> {
        let (cells, mut values) = (class.cells, BTreeMap::new());
        for (&offset, &byte) in self.bytes.range(cells.start..cells.end()) {
            let within = (offset - cells.start) % cells.step().max(cells.width);
            if within < cells.width && byte != 0 {
                let place = if self.is_big_endian { cells.width - 1 - within } else { within };
                *values.entry(offset - within).or_insert(0) |= u128::from(byte) << (8 * place);
            }
        }
        let cell = |(offset, value)| {
            let bits = Expr::bits(value, cells.width as u32 * 8);
            let pointer = || self.pointers.get(&offset).copied().unwrap_or_else(|| narrow(bits));
            (offset, if class.only_pointers { pointer() } else { bits })
        };
        values.into_iter().map(cell).collect()
    }
}

impl Translator<'_> {
    /// The cells of each class of an object that its initialiser does not leave zero.
    pub fn initial_cells(&mut self, site: SiteId) -> Vec<(ClassId, Vec<(i64, Expr)>)> {
        let (facts, encoding) = (self.facts, self.layout.encoding);
        let Some(object) = facts.points_to.object_of(site) else { return Vec::new() };
        let mut image = Image { is_big_endian: facts.program.target.is_big_endian, ..Image::default() };
        let classes = &facts.cells.of_site[site];
        for (bit, initial) in object.initial_values().iter().filter(|_| !classes.is_empty()) {
            let value = self.value(initial);
            if walk::scalar_of(initial, &[], POINTER_BITS) == Scalar::Pointer {
                image.write(*bit, encoding.pack(value).0);
                image.pointers.insert(*bit as i64 / 8, value);
            } else {
                image.write(*bit, value);
            }
        }
        let cells = |&class: &ClassId| (class, image.cells(&facts.cells.classes[class], |bits| encoding.unpack(bits)));
        classes.iter().map(cells).filter(|(_, cells)| !cells.is_empty()).collect()
    }
}

pub fn initialise(facts: &Facts, layout: &Layout, output: &mut Output) {
    let mut translator = Translator::new(facts, layout, output, facts.program.start);
    let mut values: Vec<(Option<VarId>, Expr)> = Vec::new();
    let cells_of = |site| translator.observed(|this| this.initial_cells(site));
    for (class, cells) in facts.points_to.site_ids().flat_map(cells_of) {
        let pattern = facts.cells.classes[class].cells;
        let number = |offset: i64| (offset - pattern.start) / pattern.step().max(1);
        match &layout.classes[class] {
            Cellar::Scalars(variables) => {
                values
                    .extend(cells.iter().map(|&(offset, value)| (variables[number(offset) as usize].as_var(), value)));
            }
            Cellar::Array(array) => {
                let index = |offset| super::operators::number(number(offset), super::access::index_bits(*array));
                let filled =
                    cells.iter().fold(Expr::zero(array.sort()), |all, &(at, value)| all.store(index(at), value));
                values.push((array.as_var(), filled));
            }
            // A thread writes these as it starts.
            Cellar::Region(_) => {}
        }
    }
    for (variable, value) in values {
        if let Some(variable) = variable {
            output.model.variables[variable].initial = Some(value);
        }
    }
}
