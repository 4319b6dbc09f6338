//! Multi-valued decision diagrams over counters whose bounds are not known in advance.
//!
//! Levels are numbered from 1, next to the constants, up to the root.

mod events;
mod operations;
mod sums;
mod table;

use std::cell::RefCell;
use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::meter::{Fallible, Meter};
use super::space::{Direction, StateSet};
pub use events::{Change, Events, Local};
use operations::{Connective, Mode};
pub use sums::Inequality;
use table::{EMPTY, FULL, Ref, Table};

/// A set of vectors of counters. It keeps its nodes alive.
pub struct Mdd {
    root: Ref,
    table: Rc<RefCell<Table>>,
}

impl Mdd {
    /// The empty set of a new family of diagrams, whose steps are these events.
    pub fn new(events: Events, meter: Rc<Meter>) -> Mdd {
        Mdd::hold(&Rc::new(RefCell::new(Table::new(events, meter))), EMPTY)
    }

    fn hold(table: &Rc<RefCell<Table>>, root: Ref) -> Mdd {
        table.borrow_mut().handles[root as usize] += 1;
        Mdd { root, table: table.clone() }
    }

    fn run(&self, operation: impl FnOnce(&mut Table) -> Fallible<Ref>) -> Fallible<Mdd> {
        let mut table = self.table.borrow_mut();
        table.scratch.clear();
        table.collect_if_due()?;
        table.meter.charge(1)?;
        let root = operation(&mut table)?;
        drop(table);
        Ok(Mdd::hold(&self.table, root))
    }

    /// The set of one vector, given from level 1 up.
    pub fn single(&self, values: &[u32]) -> Fallible<Mdd> {
        self.run(|table| {
            values.iter().enumerate().try_fold(FULL, |below, (index, &value)| {
                table.scratch.push((value, below));
                table.finish(index + 1, 0)
            })
        })
    }

    /// The least vector of a set that is not empty, from level 1 up.
    pub fn least(&self) -> Vec<u32> {
        let table = self.table.borrow();
        let first = |set: Ref| table.branches(set).first().copied();
        let mut values: Vec<u32> = std::iter::successors(first(self.root), |it| first(it.1)).map(|it| it.0).collect();
        values.reverse();
        values
    }

    /// The set and all that steps to states of `within` lead to. Only a search forward may do without a constraint.
    pub fn closure(&self, within: Option<&Mdd>, direction: Direction) -> Fallible<Mdd> {
        let within = within.map_or(FULL, |within| within.root);
        self.run(|table| table.all_events(self.root, within, Mode { direction, saturating: true }))
    }

    /// The states of `within` that are one step away, by the given event or by any.
    pub fn image(&self, event: Option<usize>, within: Option<&Mdd>, direction: Direction) -> Fallible<Mdd> {
        let (within, mode) = (within.map_or(FULL, |within| within.root), Mode { direction, saturating: false });
        self.run(|table| match event {
            Some(event) => table.fire(self.root, within, table.events.first[event], mode),
            None => table.all_events(self.root, within, mode),
        })
    }

    /// The vectors that satisfy the inequality.
    pub fn satisfying(&self, inequality: &Inequality) -> Fallible<Mdd> {
        self.run(|table| inequality.filter(table, self.root))
    }

    /// Computes a value for each node from those of its children, and gives the root's. `None` for the empty set.
    fn fold<T>(&self, at_end: T, of_node: impl Fn(&mut dyn Iterator<Item = (u32, &T)>) -> T) -> Option<T> {
        let table = self.table.borrow();
        let mut known = FxHashMap::from_iter([(FULL, at_end)]);
        for set in table.nodes_of([self.root]) {
            let value = of_node(&mut table.branches(set).iter().map(|(value, child)| (*value, &known[child])));
            known.insert(set, value);
        }
        known.remove(&self.root)
    }

    pub fn count(&self) -> BigUint {
        self.fold(BigUint::from(1u8), |branches| branches.map(|(_, count)| count).sum()).unwrap_or_default()
    }

    /// The least and the greatest value at each level, from the unused level 0 up.
    pub fn ranges(&self) -> Vec<(u32, u32)> {
        let table = self.table.borrow();
        let mut ranges = vec![(u32::MAX, 0); table.level(self.root) + 1];
        for set in table.nodes_of([self.root]) {
            let (range, branches) = (&mut ranges[table.level(set)], table.branches(set));
            *range = (range.0.min(branches[0].0), range.1.max(branches[branches.len() - 1].0));
        }
        ranges
    }

    /// The number of branches.
    pub fn size(&self) -> usize {
        let table = self.table.borrow();
        table.nodes_of([self.root]).into_iter().map(|set| table.branches(set).len()).sum()
    }
}

impl StateSet for Mdd {
    fn is_empty(&self) -> bool {
        self.root == EMPTY
    }

    fn and(&self, other: &Mdd) -> Fallible<Mdd> {
        self.run(|table| table.combine(Connective::And, self.root, other.root))
    }

    fn or(&self, other: &Mdd) -> Fallible<Mdd> {
        self.run(|table| table.combine(Connective::Or, self.root, other.root))
    }

    fn minus(&self, other: &Mdd) -> Fallible<Mdd> {
        self.run(|table| table.combine(Connective::Minus, self.root, other.root))
    }
}

impl PartialEq for Mdd {
    fn eq(&self, other: &Mdd) -> bool {
        self.root == other.root
    }
}

impl Clone for Mdd {
    fn clone(&self) -> Mdd {
        Mdd::hold(&self.table, self.root)
    }
}

impl Drop for Mdd {
    fn drop(&mut self) {
        self.table.borrow_mut().handles[self.root as usize] -= 1;
    }
}
