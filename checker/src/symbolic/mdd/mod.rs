//! Multi-valued decision diagrams over counters whose bounds are not known in advance.
//!
//! Levels are numbered from 1, next to the constants, up to the root.

mod events;
mod operations;
mod sums;
mod table;

use std::rc::Rc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::diagram::{Diagram, Manager, Ref};
use super::meter::{Fallible, Meter};
use super::space::Direction;
use operations::Mode;
use table::{EMPTY, FULL, Table};

pub use events::{Change, Events, Local};

/// A set of vectors of counters.
pub type Mdd = Diagram<Table>;

impl Mdd {
    /// The empty set of a new family of diagrams, whose steps are these events.
    pub fn new(events: Events, meter: Rc<Meter>) -> Mdd {
        Manager::new(Table::new(events, meter)).hold(EMPTY)
    }

    /// The set of one vector, given from level 1 up.
    pub fn single(&self, values: &[u32]) -> Fallible<Mdd> {
        self.manager.run(|table| {
            values.iter().enumerate().try_fold(FULL, |below, (index, &value)| {
                table.scratch.push((value, below));
                table.finish(index + 1, 0)
            })
        })
    }

    /// The least vector of a set that is not empty, from level 1 up.
    pub fn least(&self) -> Vec<u32> {
        let table = self.manager.0.borrow();
        let first = |set: Ref| table.branches(set).first().copied();
        let mut values: Vec<u32> = std::iter::successors(first(self.root), |it| first(it.1)).map(|it| it.0).collect();
        values.reverse();
        values
    }

    /// The set and all that steps to states of `within` lead to. Only a search forward may do without a constraint.
    pub fn closure(&self, within: Option<&Mdd>, direction: Direction) -> Fallible<Mdd> {
        let within = within.map_or(FULL, |within| within.root);
        self.manager.run(|table| table.all_events(self.root, within, Mode { direction, saturating: true }))
    }

    /// The states of `within` that are one step away, by the given event or by any.
    pub fn image(&self, event: Option<usize>, within: Option<&Mdd>, direction: Direction) -> Fallible<Mdd> {
        let (within, mode) = (within.map_or(FULL, |within| within.root), Mode { direction, saturating: false });
        self.manager.run(|table| match event {
            Some(event) => table.fire(self.root, within, table.events.first[event], mode),
            None => table.all_events(self.root, within, mode),
        })
    }

    pub fn count(&self) -> BigUint {
        let table = self.manager.0.borrow();
        let mut counts = FxHashMap::from_iter([(FULL, BigUint::from(1u8))]);
        for set in table.nodes_of([self.root]) {
            counts.insert(set, table.branches(set).iter().map(|(_, child)| &counts[child]).sum());
        }
        counts.remove(&self.root).unwrap_or_default()
    }

    /// The least and the greatest value at each level, from the unused level 0 up.
    pub fn ranges(&self) -> Vec<(u32, u32)> {
        let table = self.manager.0.borrow();
        let mut ranges = vec![(u32::MAX, 0); table.level(self.root) + 1];
        for set in table.nodes_of([self.root]) {
            let (range, branches) = (&mut ranges[table.level(set)], table.branches(set));
            *range = (range.0.min(branches[0].0), range.1.max(branches[branches.len() - 1].0));
        }
        ranges
    }

    /// The number of branches.
    pub fn size(&self) -> usize {
        let table = self.manager.0.borrow();
        table.nodes_of([self.root]).into_iter().map(|set| table.branches(set).len()).sum()
    }
}
