//! What one thread knows of memory: the values that it has written, inherited or taken over from other threads.
//!
//! Cells are grouped by their *owner*, which is a block, a thread, or a variable that belongs to neither. An owner is
//! *born* once a cell of it is written or a pointer to it is made. Until then its cells have their initial values, and it
//! has no entry. So where it is born on some paths only, the entry describes just those, and a pointer to it, which exists
//! on no others, reads no initial value that has since been overwritten.

use std::borrow::Cow;
use std::rc::Rc;

use cverify_model::VarId;

use crate::value::Value;

const CHUNK: usize = 16;
/// As an offset: every cell that has no value of its own.
pub const REST: u64 = u64::MAX;

/// An owner's number.
pub type Slot = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub slot: Slot,
    pub variable: VarId,
    pub offset: u64,
}

impl Cell {
    pub fn rest(self) -> Cell {
        Cell { offset: REST, ..self }
    }
}

/// Gives a cell's initial value, or for [`REST`] that of any cell.
pub type Initial<'a> = &'a dyn Fn(Cell) -> Value;
/// Joins or widens.
pub type Merge<'a> = &'a dyn Fn(&Value, &Value) -> Value;
/// How to merge the values of each variable.
pub type Merges<'a> = &'a dyn Fn(VarId) -> Merge<'a>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// On some paths the owner is not born.
    pub is_doubtful: bool,
    /// A pointer to it may have been stored outside the thread's [private](crate::privacy) blocks, or given to a thread.
    pub has_escaped: bool,
    /// It may point to another block that has not escaped.
    pub holds_private: bool,
    /// In order.
    pub cells: Vec<(Cell, Value)>,
}

impl Entry {
    fn find(&self, cell: Cell) -> Result<usize, usize> {
        self.cells.binary_search_by_key(&cell, |(cell, _)| *cell)
    }

    /// The value where the owner is born.
    pub fn get(&self, cell: Cell, initial: Initial) -> Value {
        self.find(cell)
            .or_else(|_| self.find(cell.rest()))
            .map_or_else(|_| initial(cell), |at| self.cells[at].1.clone())
    }

    pub fn set(&mut self, cell: Cell, value: Value) {
        match self.find(cell) {
            Ok(at) => self.cells[at].1 = value,
            Err(at) => self.cells.insert(at, (cell, value)),
        }
    }

    /// The cells of their own that lie from `first` up to the offset `last`.
    pub fn range(&self, first: Cell, last: u64) -> std::ops::Range<usize> {
        let end = self.cells.partition_point(|(cell, _)| *cell <= Cell { offset: last.min(REST - 1), ..first });
        self.cells.partition_point(|(cell, _)| *cell < first).min(end)..end
    }

    pub fn has_rest(&self, cell: Cell) -> bool {
        self.find(cell.rest()).is_ok()
    }

    /// Any cell from `first` up to the offset `last` may get the value.
    pub fn add(&mut self, first: Cell, last: u64, value: &Value, initial: Initial) {
        if first.offset == last && last != REST {
            return self.set(first, self.get(first, initial).join(value));
        }
        let range = self.range(first, last);
        let is_covered = range.len() as u64 > last - first.offset;
        for (_, old) in &mut self.cells[range] {
            *old = old.join(value);
        }
        if !is_covered {
            self.set(first.rest(), self.get(first.rest(), initial).join(value));
        }
    }

    /// The cells that either lists, in order, with the value in each.
    fn paired<'a>(
        &'a self,
        other: &'a Entry,
        initial: Initial<'a>,
    ) -> impl Iterator<Item = (Cell, Cow<'a, Value>, Cow<'a, Value>)> {
        let (mut own, mut theirs) = (self.cells.iter().peekable(), other.cells.iter().peekable());
        std::iter::from_fn(move || {
            let cell = own.peek().into_iter().chain(theirs.peek()).map(|it| it.0).min()?;
            let [first, second] = [(&mut own, self), (&mut theirs, other)].map(|(cells, entry)| {
                cells
                    .next_if(|it| it.0 == cell)
                    .map_or_else(|| Cow::Owned(entry.get(cell, initial)), |it| Cow::Borrowed(&it.1))
            });
            Some((cell, first, second))
        })
    }

    fn combine(&self, other: &Entry, initial: Initial, merges: Merges) -> Entry {
        let cells = self
            .paired(other, initial)
            .map(|(cell, own, theirs)| (cell, merges(cell.variable)(&own, &theirs)))
            .collect();
        Entry {
            is_doubtful: self.is_doubtful || other.is_doubtful,
            has_escaped: self.has_escaped || other.has_escaped,
            holds_private: self.holds_private || other.holds_private,
            cells,
        }
    }

    fn is_within(&self, other: &Entry, initial: Initial) -> bool {
        let flags = |it: &Entry| [it.is_doubtful, it.has_escaped, it.holds_private];
        if flags(self).into_iter().zip(flags(other)).any(|(own, theirs)| own && !theirs) {
            return false;
        }
        // Most list the same cells.
        if self.cells.iter().map(|it| it.0).eq(other.cells.iter().map(|it| it.0)) {
            return self.cells.iter().zip(&other.cells).all(|(own, theirs)| own.1.is_within(&theirs.1));
        }
        self.paired(other, initial).all(|(_, own, theirs)| own.is_within(&theirs))
    }
}

type Chunk = [Option<Rc<Entry>>; CHUNK];

/// Copies share what they have in common, which makes comparing them cheap too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Store(Rc<Vec<Option<Rc<Chunk>>>>);

impl Store {
    fn shared(&self, slot: Slot) -> Option<&Rc<Entry>> {
        self.0.get(slot as usize / CHUNK)?.as_ref()?[slot as usize % CHUNK].as_ref()
    }

    pub fn entry(&self, slot: Slot) -> Option<&Entry> {
        self.shared(slot).map(|entry| &**entry)
    }

    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Entry)> {
        (0..(self.0.len() * CHUNK) as Slot).filter_map(|slot| Some((slot, self.entry(slot)?)))
    }

    fn place(&mut self, slot: Slot) -> &mut Option<Rc<Entry>> {
        let (chunks, chunk) = (Rc::make_mut(&mut self.0), slot as usize / CHUNK);
        chunks.resize(chunks.len().max(chunk + 1), None);
        &mut Rc::make_mut(chunks[chunk].get_or_insert_default())[slot as usize % CHUNK]
    }

    /// For changing what is known of the paths on which the owner is born. Without an entry, it is born now.
    pub fn entry_mut(&mut self, slot: Slot) -> &mut Entry {
        Rc::make_mut(self.place(slot).get_or_insert_default())
    }

    /// The owner's cells have their initial values again.
    pub fn forget(&mut self, slot: Slot) {
        if self.entry(slot).is_some() {
            *self.place(slot) = None;
        }
    }

    /// The owner turns out to be born on all the paths that are left.
    pub fn confirm(&mut self, slot: Slot) {
        if self.entry(slot).is_some_and(|entry| entry.is_doubtful) {
            self.entry_mut(slot).is_doubtful = false;
        }
    }

    /// The owner is born now, on the paths on which it was not.
    pub fn give_birth(&mut self, slot: Slot, initial: Initial) {
        if self.entry(slot).is_none_or(|entry| entry.is_doubtful) {
            let entry = self.entry_mut(slot);
            entry.is_doubtful = false;
            for (cell, value) in &mut entry.cells {
                *value = value.join(&initial(*cell));
            }
        }
    }

    /// The slots whose entries are not shared between the two.
    fn differences<'a>(&'a self, other: &'a Store) -> impl Iterator<Item = Slot> {
        let address = |store: &Store, chunk: usize| store.0.get(chunk).and_then(|it| it.as_ref().map(Rc::as_ptr));
        let count = if Rc::ptr_eq(&self.0, &other.0) { 0 } else { self.0.len().max(other.0.len()) };
        let chunks = (0..count).filter(move |&chunk| address(self, chunk) != address(other, chunk));
        let slots = chunks.flat_map(|chunk| (chunk * CHUNK) as Slot..((chunk + 1) * CHUNK) as Slot);
        slots.filter(|&slot| self.shared(slot).map(Rc::as_ptr) != other.shared(slot).map(Rc::as_ptr))
    }

    pub fn combine(&self, other: &Store, initial: Initial, merges: Merges) -> Store {
        let mut combined = self.clone();
        for slot in self.differences(other) {
            let entry = match (self.shared(slot), other.shared(slot)) {
                (Some(own), Some(theirs)) if theirs.is_within(own, initial) => continue,
                (Some(own), Some(theirs)) => Rc::new(own.combine(theirs, initial, merges)),
                (Some(own), None) if own.is_doubtful => continue,
                (None, Some(theirs)) if theirs.is_doubtful => theirs.clone(),
                (Some(only), None) | (None, Some(only)) => Rc::new(Entry { is_doubtful: true, ..Entry::clone(only) }),
                (None, None) => continue,
            };
            *combined.place(slot) = Some(entry);
        }
        combined
    }

    pub fn is_within(&self, other: &Store, initial: Initial) -> bool {
        self.differences(other).all(|slot| match (self.entry(slot), other.entry(slot)) {
            (Some(own), Some(theirs)) => own.is_within(theirs, initial),
            (own, theirs) => own.is_none() && theirs.is_none_or(|theirs| theirs.is_doubtful),
        })
    }

    pub fn map_values(&self, is_affected: impl Fn(&Value) -> bool, change: impl Fn(&Value) -> Value) -> Store {
        let mut changed = self.clone();
        for (slot, entry) in self.entries() {
            for (cell, value) in entry.cells.iter().filter(|(_, value)| is_affected(value)) {
                if let Some(new) = Some(change(value)).filter(|new| new != value) {
                    changed.entry_mut(slot).set(*cell, new);
                }
            }
        }
        changed
    }
}
