//! The graph that is being built: its events, and for each cell of memory their order.
//!
//! Invariant: a cell's history lists its writes in coherence order, each followed by the reads that see it.

use cverify_model::{Order, Span, VarId};
use rustc_hash::FxHashMap;

use super::value::Val;
use crate::graph::{Kind, Role};
use crate::tuning::MOST_THREADS;

/// A value and its shadow.
pub type Content = [Val; 2];

/// The index of the cell that stands for all of a large array, which an access to any other cell reads.
pub const WHOLE: u128 = u128::MAX;

/// For each thread, one more than the last of its events that is known.
#[derive(Clone, Copy, Default)]
pub struct Clock([u16; MOST_THREADS]);

impl Clock {
    pub fn join(&mut self, other: &Clock) {
        self.0 = std::array::from_fn(|thread| self.0[thread].max(other.0[thread]));
    }

    pub fn add(&mut self, thread: usize, event: usize) {
        self.0[thread] = event as u16 + 1;
    }

    pub fn knows(&self, thread: usize, event: usize) -> bool {
        usize::from(self.0[thread]) > event
    }
}

/// What the model says of an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// It is not listed.
    Unseen,
    Plain,
    Atomic,
    /// It races with nothing.
    Intended,
    /// Part of an atomic section, such as a lock's.
    Exclusive,
}

/// Reads that something may come from, each as one more than the position of its first move. 0 is none.
#[derive(Clone, Copy, Default)]
pub struct Taints {
    /// It surely depends on these.
    pub address: u32,
    pub data: u32,
    /// Its address, or whether it happens, may depend on any up to these.
    pub choice: u32,
    pub control: u32,
}

#[derive(Clone)]
pub struct Event {
    pub thread: usize,
    pub kind: Kind,
    pub cell: Option<usize>,
    pub order: Order,
    pub role: Role,
    pub nature: Nature,
    /// It is a further part of a wide access.
    pub continues: bool,
    /// It changes memory, and is not just a section's claim on a cell that it reads.
    pub modifies: bool,
    /// For a read, the write that it sees, unless that is the first value. For the write of an update, its read.
    pub source: Option<usize>,
    pub content: Content,
    /// What happens before it.
    pub before: Clock,
    /// Of a write: what its own thread has released with it, what a reader acquires, and all that led to it.
    pub headed: Clock,
    pub released: Clock,
    pub causes: Clock,
    pub taints: Taints,
    /// The node of the search that made it, and the moves of its step or atomic section.
    pub node: usize,
    pub moves: std::ops::Range<usize>,
    pub span: Span,
    /// A hash of where its step starts, and of the calls that led there.
    pub site: u64,
}

pub struct Cell {
    /// `None` for the signal that starts a thread.
    pub variable: Option<VarId>,
    pub index: u128,
    pub is_shared: bool,
    pub initial: Content,
    pub history: Vec<usize>,
    /// The same without the reads.
    pub writes: Vec<usize>,
}

#[derive(Default)]
pub struct History {
    pub events: Vec<Event>,
    /// Backtracking keeps them.
    pub cells: Vec<Cell>,
    pub numbers: FxHashMap<(Option<VarId>, u128), usize>,
}

impl History {
    pub fn truncate(&mut self, length: usize) {
        while self.events.len() > length {
            let (cell, id) = (self.events.pop().and_then(|event| event.cell), self.events.len());
            for list in cell
                .map(|cell| &mut self.cells[cell])
                .into_iter()
                .flat_map(|cell| [&mut cell.history, &mut cell.writes])
            {
                if let Some(at) = list.iter().rposition(|&it| it == id) {
                    list.remove(at);
                }
            }
        }
    }

    /// Enters the next event in a cell's history: as the last read of a write, or as the write that follows it.
    pub fn make_room(&mut self, cell: usize, kind: Kind, after: Option<usize>) {
        let (next, id) = (self.write_after(cell, after), self.events.len());
        let Cell { history, writes, .. } = &mut self.cells[cell];
        for list in [history, writes].into_iter().take(1 + usize::from(kind == Kind::Write)) {
            list.insert(next.and_then(|next| list.iter().rposition(|&it| it == next)).unwrap_or(list.len()), id);
        }
    }

    pub fn is_write(&self, event: usize) -> bool {
        self.events[event].kind == Kind::Write
    }

    pub fn content(&self, cell: usize, write: Option<usize>) -> Content {
        write.map_or(self.cells[cell].initial, |write| self.events[write].content)
    }

    pub fn last_write(&self, cell: usize) -> Option<usize> {
        self.cells[cell].writes.last().copied()
    }

    /// The writes that a thread with this knowledge can see or come after, the latest first.
    pub fn visible(&self, cell: usize, clock: &Clock) -> impl Iterator<Item = Option<usize>> {
        let (mut is_known, mut is_done) = (false, false);
        let entries = self.cells[cell].history.iter().rev().map(|&it| Some(it)).chain([None]);
        let steps = entries.map_while(move |entry| {
            (!is_done).then_some(())?;
            is_known |= entry.is_some_and(|it| clock.knows(self.events[it].thread, it));
            let is_write = entry.is_none_or(|it| self.is_write(it));
            is_done = is_known && is_write;
            Some(is_write.then_some(entry))
        });
        steps.flatten()
    }

    /// Whether a wide access that follows `first` in its first cell can follow `write` in another. It cannot be torn.
    pub fn goes_with(&self, write: Option<usize>, first_cell: usize, first: Option<usize>) -> bool {
        let step = |write: Option<usize>| write.map(|it| (self.events[it].thread, self.events[it].moves.start));
        let is_in_both = |&other: &usize| step(Some(other)) == step(write);
        step(write) == step(first) || (write.is_some() && !self.cells[first_cell].writes.iter().any(is_in_both))
    }

    fn write_after(&self, cell: usize, write: Option<usize>) -> Option<usize> {
        let writes = &self.cells[cell].writes;
        writes.get(writes.iter().rposition(|&it| Some(it) == write).map_or(0, |at| at + 1)).copied()
    }

    /// The write of the update that has read this one.
    pub fn update_of(&self, cell: usize, write: Option<usize>) -> Option<usize> {
        self.write_after(cell, write).filter(|&it| self.events[it].source.is_some())
    }

    /// Whether an update leaves its cell as it was.
    pub fn is_silent(&self, write: usize) -> bool {
        self.events[write].source.is_some_and(|read| self.events[read].content == self.events[write].content)
    }

    /// Whether there is a cycle through this event, which no sequentially consistent run has.
    pub fn is_on_cycle(&self, start: usize) -> bool {
        let (mut reached, mut pending) = ([self.events.len(); MOST_THREADS], vec![start]);
        while let Some(first) = pending.pop() {
            let thread = self.events[first].thread;
            let end = reached[thread];
            reached[thread] = end.min(first);
            for (id, event) in self.events[..end].iter().enumerate().skip(first).filter(|(_, it)| it.thread == thread) {
                let Some(cell) = event.cell.map(|cell| &self.cells[cell]).filter(|cell| cell.is_shared) else {
                    continue;
                };
                for &later in cell.history.iter().rev().take_while(|&&it| it != id) {
                    let next = &self.events[later];
                    if next.kind == Kind::Write || next.source == Some(id) {
                        if next.thread == self.events[start].thread && later <= start {
                            return true;
                        }
                        pending.extend((later < reached[next.thread]).then_some(later));
                    }
                }
            }
        }
        false
    }
}
