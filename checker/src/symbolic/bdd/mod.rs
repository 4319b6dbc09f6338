//! Reduced ordered binary decision diagrams with complement edges.
//!
//! The package is our own because every operation must stop when the budget does, or fail softly at a node limit.

mod operations;
mod table;

use std::ops::Not;
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::diagram::{self, Diagram, Ref, Store};
use super::meter::{Fallible, Meter};
use super::space::{Connective, Direction};
use table::{BOTTOM, FALSE, TRUE, Table};

/// One bit of a state or of an input. Lower numbers are nearer the root.
pub type Bit = u32;

pub type Manager = diagram::Manager<Table>;

/// A boolean function.
pub type Bdd = Diagram<Table>;

pub fn manager(meter: Rc<Meter>) -> Manager {
    Manager::new(Table::new(meter))
}

impl Store for Table {
    fn handles(&mut self, root: Ref) -> &mut u32 {
        &mut self.handles[(root >> 1) as usize]
    }

    fn begin(&mut self) -> Fallible<()> {
        self.collect_if_due()?;
        self.meter.charge(1)
    }

    fn combine(&mut self, connective: Connective, left: Ref, right: Ref) -> Fallible<Ref> {
        match connective {
            Connective::And => self.and(left, right),
            Connective::Or => self.or(left, right),
            Connective::Minus => self.and(left, right ^ 1),
        }
    }
}

impl Manager {
    pub fn constant(&self, value: bool) -> Bdd {
        self.hold(Ref::from(value))
    }

    pub fn current(&self, bit: Bit) -> Fallible<Bdd> {
        self.run(|table| table.node(2 * bit, FALSE, TRUE))
    }

    /// The bit's value after a step.
    pub fn next(&self, bit: Bit) -> Fallible<Bdd> {
        self.run(|table| table.node(2 * bit + 1, FALSE, TRUE))
    }

    /// That these bits have these values.
    pub fn valuation(&self, values: impl IntoIterator<Item = (Bit, bool)>) -> Fallible<Bdd> {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_unstable();
        values.dedup();
        self.run(|table| {
            table.meter.charge(values.len() as u64)?;
            values.iter().rev().try_fold(TRUE, |rest, &(bit, value)| {
                if value { table.node(2 * bit, FALSE, rest) } else { table.node(2 * bit, rest, FALSE) }
            })
        })
    }

    /// A set of bits, in the form in which operations take it.
    pub fn cube(&self, bits: impl IntoIterator<Item = Bit>) -> Fallible<Bdd> {
        self.valuation(bits.into_iter().map(|bit| (bit, true)))
    }

    /// The relation in which each of these bits keeps its value. They are in ascending order.
    pub fn unchanged(&self, bits: impl DoubleEndedIterator<Item = Bit>) -> Fallible<Bdd> {
        self.run(|table| {
            bits.rev().try_fold(TRUE, |rest, bit| {
                let (low, high) = (table.node(2 * bit + 1, rest, FALSE)?, table.node(2 * bit + 1, FALSE, rest)?);
                table.node(2 * bit, low, high)
            })
        })
    }

    pub fn peak_nodes(&self) -> usize {
        self.0.borrow().peak
    }
}

impl Bdd {
    pub fn is_true(&self) -> bool {
        self.root == TRUE
    }

    pub fn ite(&self, then: &Bdd, otherwise: &Bdd) -> Fallible<Bdd> {
        self.manager.run(|table| table.ite(self.root, then.root, otherwise.root))
    }

    pub fn xor(&self, other: &Bdd) -> Fallible<Bdd> {
        self.manager.run(|table| table.ite(self.root, other.root ^ 1, other.root))
    }

    pub fn exists(&self, cube: &Bdd) -> Fallible<Bdd> {
        self.manager.run(|table| table.exists(self.root, cube.root))
    }

    /// The states one step away under a relation that changes the bits of the cube `written` alone.
    pub fn image(&self, relation: &Bdd, written: &Bdd, direction: Direction) -> Fallible<Bdd> {
        self.manager.run(|table| table.image(self.root, relation.root, written.root, direction))
    }

    /// A step of this relation and then one of the other. Both change the bits of the cube `written` alone.
    pub fn then(&self, other: &Bdd, written: &Bdd) -> Fallible<Bdd> {
        self.manager.run(|table| table.compose(self.root, other.root, written.root))
    }

    /// The values of the first `count` bits in the least member of a set that is not empty.
    pub fn least(&self, count: usize) -> Vec<bool> {
        let table = self.manager.0.borrow();
        let mut values = vec![false; count];
        let mut rest = self.root;
        while table.level(rest) != BOTTOM {
            let level = table.level(rest);
            let [low, high] = table.split(rest, level);
            values[level as usize / 2] = low == FALSE;
            rest = if low == FALSE { high } else { low };
        }
        values
    }

    /// The size of a set that depends on at most `bits` bits.
    pub fn count(&self, bits: usize) -> BigUint {
        fn count(table: &Table, set: Ref, all: &BigUint, known: &mut FxHashMap<Ref, BigUint>) -> BigUint {
            if set & 1 == 1 {
                return all - count(table, set ^ 1, all, known);
            }
            if let Some(size) = known.get(&set) {
                return size.clone();
            }
            let [low, high] = table.split(set, table.level(set));
            let size: BigUint = (count(table, low, all, known) + count(table, high, all, known)) >> 1;
            known.insert(set, size.clone());
            size
        }
        let mut known = FxHashMap::from_iter([(FALSE, BigUint::ZERO)]);
        count(&self.manager.0.borrow(), self.root, &(BigUint::from(1u8) << bits), &mut known)
    }
}

impl Not for &Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        self.manager.hold(self.root ^ 1)
    }
}

impl Eq for Bdd {}

impl std::hash::Hash for Bdd {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.root.hash(state);
    }
}
