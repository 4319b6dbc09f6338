//! What a thread may do to the others: its writes, each with what it knew of the synchronising cells at the time.
//!
//! A *counter* is such a cell that starts at zero and is only moved by known amounts. Each thread's *share* is what it has
//! added, or been given by its parent, and not yet taken away. No share is negative, so the counter is their sum. A flag
//! lock is a counter that never passes one.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::number::Number;
use crate::program::Program;
use crate::store::{Cell, Merge, Store};
use crate::value::Value;
use crate::variant;

/// What a thread knows of one synchronising cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Known {
    pub cell: Cell,
    /// Its value now.
    pub value: Value,
    /// Its value now, if no write that the thread still sees has been made.
    pub base: Value,
    pub share: u8,
}

impl Known {
    pub fn new(cell: Cell, value: Value, share: u8) -> Known {
        Known { cell, base: value.clone(), value, share }
    }

    /// Whether another thread can know this of the cell at the same time.
    pub fn agrees(&self, value: &Value, share: u8) -> bool {
        match i128::from(self.share) + i128::from(share) {
            0 => self.value.meets(value),
            shares => self.value.meet(value).number.is_some_and(|number| number.read(false).high >= shares),
        }
    }
}

/// In the order of the cells. One that is left out has its initial value, and no share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Knowledge(pub Vec<Known>);

impl Knowledge {
    pub fn find(&self, cell: Cell) -> Option<&Known> {
        self.0.binary_search_by_key(&cell, |known| known.cell).ok().map(|at| &self.0[at])
    }

    pub fn get(&self, cell: Cell, program: &Program) -> Known {
        self.find(cell).cloned().unwrap_or_else(|| Known::new(cell, program.initial(cell), 0))
    }

    pub fn set(&mut self, known: Known, program: &Program) {
        let is_initial = known.share == 0 && known.base == known.value && known.value == program.initial(known.cell);
        match (self.0.binary_search_by_key(&known.cell, |it| it.cell), is_initial) {
            (Ok(at), true) => drop(self.0.remove(at)),
            (Ok(at), false) => self.0[at] = known,
            (Err(at), false) => self.0.insert(at, known),
            (Err(_), true) => {}
        }
    }

    pub fn map(&self, program: &Program, mut change: impl FnMut(&Known) -> Known) -> Knowledge {
        let mut changed = Knowledge::default();
        for known in &self.0 {
            changed.set(change(known), program);
        }
        changed
    }

    pub fn shares(&self) -> impl Iterator<Item = (Cell, u8)> {
        self.0.iter().filter(|known| known.share > 0).map(|known| (known.cell, known.share))
    }

    /// What each knows of the cells that either lists.
    pub fn paired<'a>(&'a self, other: &'a Knowledge, program: &'a Program) -> impl Iterator<Item = (Known, Known)> {
        let added = other.0.iter().filter(|known| self.find(known.cell).is_none());
        self.0.iter().chain(added).map(|known| (self.get(known.cell, program), other.get(known.cell, program)))
    }

    pub fn join(&self, other: &Knowledge, program: &Program) -> Knowledge {
        let mut joined = self.clone();
        for (own, theirs) in self.paired(other, program).filter(|(own, theirs)| own != theirs) {
            let (value, base) = (own.value.join(&theirs.value), own.base.join(&theirs.base));
            joined.set(Known { value, base, share: own.share.min(theirs.share), ..own }, program);
        }
        joined
    }

    pub fn is_within(&self, other: &Knowledge, program: &Program) -> bool {
        let is_within = |(own, theirs): (Known, Known)| {
            own.share == theirs.share && own.value.is_within(&theirs.value) && own.base.is_within(&theirs.base)
        };
        self.paired(other, program).all(is_within)
    }
}

/// A step or an atomic section of a thread, as far as synchronisation goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Digest {
    pub thread: u16,
    pub before: Knowledge,
    pub writes: Vec<(Cell, Value)>,
}

pub type DigestId = u32;

/// What the steps with one digest do to other cells.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub writes: BTreeMap<Cell, Value>,
    /// If the digest has writes: the thread's store after the step.
    pub store: Option<Store>,
}

/// What a thread starts with.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub arguments: Vec<Value>,
    pub store: Store,
    pub knowledge: Knowledge,
    /// What its parent saw.
    pub visible: BTreeSet<DigestId>,
    /// The counters of which its parent had a share to give.
    pub offered: BTreeSet<Cell>,
}

impl Start {
    fn combine(&mut self, other: &Start, program: &Program, merge: Merge) {
        self.arguments.iter_mut().zip(&other.arguments).for_each(|(own, theirs)| *own = merge(own, theirs));
        self.store = self.store.combine(&other.store, &|cell| program.initial(cell), &|_| merge);
        self.knowledge = self.knowledge.join(&other.knowledge, program);
        self.visible.extend(&other.visible);
        self.offered.extend(&other.offered);
    }

    fn is_within(&self, other: &Start, program: &Program) -> bool {
        self.arguments.iter().zip(&other.arguments).all(|(own, theirs)| own.is_within(theirs))
            && self.store.is_within(&other.store, &|cell| program.initial(cell))
            && self.knowledge.is_within(&other.knowledge, program)
            && self.visible.is_subset(&other.visible)
            && self.offered.is_subset(&other.offered)
    }
}

/// One for each [variant](crate::variant), while there is room.
#[derive(Clone, Debug, Default)]
pub struct Starts(Vec<(u64, Start)>);

impl Starts {
    pub fn iter(&self) -> impl Iterator<Item = &Start> {
        self.0.iter().map(|(_, start)| start)
    }

    fn cover(&self, start: &Start, program: &Program) -> bool {
        self.iter().any(|known| start.is_within(known, program))
    }

    pub fn add(&mut self, start: Start, program: &Program, merge: Merge) {
        if self.cover(&start, program) {
            return;
        }
        let (variant, last) = (variant::of(&start.store, program), program.precision.variants - 1);
        let position = self.0.iter().position(|it| it.0 == variant).unwrap_or(last);
        match self.0.get_mut(position) {
            Some((_, known)) => known.combine(&start, program, merge),
            None => self.0.push((variant, start)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Guarantee {
    pub effects: BTreeMap<DigestId, Effects>,
    /// The most that it holds of each counter.
    pub shares: BTreeMap<Cell, u8>,
    /// By the threads' indices.
    pub children: BTreeMap<u16, Starts>,
}

/// Every thread's guarantee, by its index.
pub type Table = Vec<Rc<Guarantee>>;

impl Effects {
    pub fn add_write(&mut self, cell: Cell, value: &Value, merge: Merge) {
        self.writes.entry(cell).and_modify(|known| *known = merge(known, value)).or_insert_with(|| value.clone());
    }

    pub fn add_store(&mut self, store: &Store, program: &Program, merge: Merge) {
        let known = self.store.as_ref().map(|known| known.combine(store, &|cell| program.initial(cell), &|_| merge));
        self.store = Some(known.unwrap_or_else(|| store.clone()));
    }

    fn is_within(&self, other: &Effects, program: &Program) -> bool {
        let is_covered =
            |store: &Store| other.store.as_ref().is_some_and(|it| store.is_within(it, &|cell| program.initial(cell)));
        self.writes.iter().all(|(cell, value)| other.writes.get(cell).is_some_and(|theirs| value.is_within(theirs)))
            && self.store.as_ref().is_none_or(is_covered)
    }
}

impl Guarantee {
    pub fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.children.is_empty() && self.shares.is_empty()
    }

    pub fn hold(&mut self, cell: Cell, share: u8) {
        let most = self.shares.entry(cell).or_default();
        *most = share.max(*most);
    }

    pub fn add_child(&mut self, child: u16, start: Start, program: &Program, merge: Merge) {
        self.children.entry(child).or_default().add(start, program, merge);
    }

    pub fn is_within(&self, other: &Guarantee, program: &Program) -> bool {
        self.effects.iter().all(|(id, own)| other.effects.get(id).is_some_and(|theirs| own.is_within(theirs, program)))
            && self.shares.iter().all(|(cell, share)| other.shares.get(cell) >= Some(share))
            && self
                .children
                .iter()
                .all(|(id, own)| other.children.get(id).is_some_and(|it| own.iter().all(|own| it.cover(own, program))))
    }

    /// Takes in all of a later one.
    pub fn widen(&mut self, later: &Guarantee, program: &Program) {
        let widen: Merge = &|own, theirs| own.combine(theirs, &|own, theirs| Number::widen(own, theirs, &[]));
        for (&id, theirs) in &later.effects {
            let effects = self.effects.entry(id).or_default();
            for (&cell, value) in &theirs.writes {
                effects.add_write(cell, value, widen);
            }
            if let Some(store) = &theirs.store {
                effects.add_store(store, program, widen);
            }
        }
        for (&cell, &share) in &later.shares {
            self.hold(cell, share);
        }
        for (&child, starts) in &later.children {
            starts.iter().for_each(|start| self.add_child(child, start.clone(), program, widen));
        }
    }
}
