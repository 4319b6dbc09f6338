//! Memory as an attempt sees it. It reads each cell once, and its writes wait until it is committed.
//!
//! Vector clocks keep a thread from seeing a write that it knows to be overwritten. That is all of the axioms for release and
//! acquire.

use cverify_model::{Access, Location, Order, Ordering, Sort, Span, VarId};
use smallvec::SmallVec;

use super::history::{Cell, Clock, History, Nature, Taints, WHOLE};
use super::machine::{Halt, Machine};
use super::program::Storage;
use super::value::{Tainted, Val};
use crate::MemoryModel;
use crate::tuning::MOST_CELLS;

/// All that an attempt does to one cell.
pub struct Touch {
    pub cell: usize,
    /// If it reads: the write that it sees.
    pub seen: Option<Option<usize>>,
    pub stored: [Option<Val>; 2],
    pub nature: Nature,
    pub ordering: Ordering,
    /// The model says that the step writes it, and whether the step looks at or changes its value.
    pub is_written: bool,
    pub is_used: bool,
    /// The touch of the first cell, for a further part of a wide access.
    pub first: Option<usize>,
    pub taints: Taints,
    pub span: Span,
}

impl Machine<'_> {
    fn cell(&mut self, variable: Option<VarId>, index: u128) -> usize {
        let history = &mut self.state.history;
        *history.numbers.entry((variable, index)).or_insert_with(|| {
            let first = |id: VarId| {
                let whole = self.model.variables[id].initial.unwrap_or(self.model.var(id));
                let Sort::Array { index: width, .. } = whole.sort() else { return Val::of(whole) };
                if index == WHOLE {
                    Val::Known(0)
                } else {
                    Val::of(whole.select(cverify_model::Expr::bits(index, width)))
                }
            };
            let initial =
                [variable, variable.and_then(|it| self.program.shadows[it])].map(|it| it.map_or(Val::Known(0), first));
            let is_shared = variable.is_none_or(|it| self.program.is_shared[it]);
            history.cells.push(Cell { variable, index, is_shared, initial, history: Vec::new(), writes: Vec::new() });
            history.cells.len() - 1
        })
    }

    pub fn touch(&mut self, variable: Option<VarId>, index: u128) -> usize {
        let cell = self.cell(variable, index);
        self.attempt.touches.iter().rposition(|it| it.cell == cell).unwrap_or_else(|| {
            let (seen, stored, ordering, is_written, is_used, first, taints) = Default::default();
            let span = self.here().0.span;
            self.attempt.touches.push(Touch {
                cell,
                seen,
                stored,
                nature: Nature::Unseen,
                ordering,
                is_written,
                is_used,
                first,
                taints,
                span,
            });
            self.attempt.touches.len() - 1
        })
    }

    /// The indices of all of a variable's cells.
    pub fn indices(&mut self, variable: VarId) -> std::ops::Range<u128> {
        let variable = &self.model.variables[variable];
        let length = if variable.sort.is_array() { variable.length.filter(|&it| it <= MOST_CELLS) } else { Some(1) };
        if length.is_none() {
            self.decline("a large shared array is used as a whole", Sort::Bool);
        }
        0..length.unwrap_or(0).into()
    }

    /// What tells the thread that a write to the cell is overwritten.
    pub fn knowledge(&self, cell: usize) -> Clock {
        let clocks = &self.state.threads[self.attempt.thread].clocks;
        let is_weak =
            matches!(self.memory, MemoryModel::C11 | MemoryModel::Lkmm) && self.state.history.cells[cell].is_shared;
        if is_weak { clocks.before } else { clocks.causes }
    }

    pub fn read(&mut self, touch: usize) -> Option<usize> {
        let cell = self.attempt.touches[touch].cell;
        self.attempt.touches[touch].seen.unwrap_or_else(|| {
            let first = self.attempt.touches[touch]
                .first
                .map(|it| &self.attempt.touches[it])
                .and_then(|it| Some((it.cell, it.seen?)));
            let seen = if self.attempt.is_peeking {
                self.state.history.last_write(cell)
            } else {
                self.pick(cell, first, |_, _| true)
            };
            self.attempt.is_stale |= seen != self.state.history.last_write(cell);
            *self.attempt.touches[touch].seen.insert(seen)
        })
    }

    /// Each write that an access may follow, in turn. For a wide one, `first` is its first cell and the write there.
    pub fn pick(
        &mut self,
        cell: usize,
        first: Option<(usize, Option<usize>)>,
        is_fit: impl Fn(&History, Option<usize>) -> bool,
    ) -> Option<usize> {
        let (history, knowledge) = (&self.state.history, self.knowledge(cell));
        let last = history.last_write(cell);
        if last.is_none_or(|it| knowledge.knows(history.events[it].thread, it)) {
            return last;
        }
        let mut writes: SmallVec<[_; 8]> =
            history.visible(cell, &knowledge).filter(|&it| is_fit(history, it)).collect();
        if let Some((first_cell, first)) = first.filter(|_| writes.len() > 1) {
            let has_part = writes.iter().any(|&it| {
                it.zip(first).is_some_and(|(it, first)| history.events[it].moves == history.events[first].moves)
            });
            writes.retain(|it| history.goes_with(*it, first_cell, first) || (it.is_none() && !has_part));
        }
        if writes.is_empty() {
            self.attempt.halt.get_or_insert(Halt::Impossible);
        }
        writes.get(self.choose(writes.len())).copied().flatten()
    }

    pub fn load(&mut self, variable: VarId, index: u128, part: usize) -> Val {
        let touch = self.touch(Some(variable), index);
        let Touch { cell, stored, .. } = self.attempt.touches[touch];
        self.attempt.touches[touch].is_used = true;
        let value = stored[part].unwrap_or_else(|| {
            let write = self.read(touch);
            self.state.history.content(cell, write)[part]
        });
        let own = self.attempt.touches[touch]
            .seen
            .flatten()
            .map(|it| &self.state.history.events[it])
            .filter(|it| it.thread == self.attempt.thread);
        let taint = if self.state.history.cells[cell].is_shared {
            self.attempt.first as u32 + 1
        } else {
            own.map_or(0, |it| it.taints.data)
        };
        self.attempt.taint = self.attempt.taint.max(taint);
        value
    }

    pub fn store(&mut self, variable: VarId, index: u128, (value, taint): Tainted) {
        let Storage::Memory(owner, part) = self.program.storage[variable] else {
            unreachable!("a register has no cells")
        };
        let touch = self.touch(Some(owner), index);
        let touch = &mut self.attempt.touches[touch];
        (touch.stored[part], touch.is_used) = (Some(value), true);
        touch.taints.data = if part == 0 { taint } else { touch.taints.data };
    }

    /// Notes what the model says of the next step. Returns the touches that are writes if the step is made.
    pub fn declare_accesses(&mut self, location: &Location) -> SmallVec<[usize; 2]> {
        let (mut written, mut first) = (SmallVec::new(), None);
        for access @ &Access { variable, index, condition, ordering, .. } in &location.accesses {
            let (true, choice) = self.tainted(|this| this.is_true(condition)) else { continue };
            if ordering.is_fence {
                self.attempt.fences.push((ordering.order, location.span));
                continue;
            }
            let (indices, address) = self.tainted(|this| match index {
                Some(index) => {
                    let at = this.value(index);
                    let at = this.concrete(at, index.sort());
                    Some(at..at + 1)
                }
                None if access.writes && this.program.is_written_whole[variable] => None,
                None => Some(this.indices(variable)),
            });
            let address = if self.memory == MemoryModel::Lkmm { address.max(self.dereferenced(location)) } else { 0 };
            let nature = match ordering.order {
                Order::Plain if access.atomic || self.thread().depth > 0 => Nature::Exclusive,
                Order::Plain => Nature::Plain,
                _ if access.intended => Nature::Intended,
                _ => Nature::Atomic,
            };
            if self.program.is_written_whole[variable] {
                let whole = self.touch(Some(variable), WHOLE);
                self.attempt.touches[whole].nature = if nature == Nature::Intended { nature } else { Nature::Plain };
                if indices.is_some() { _ = self.read(whole) } else { written.push(whole) }
            }
            for at in indices.into_iter().flatten() {
                let number = self.touch(Some(variable), at);
                first = if access.continues { first } else { Some(number) };
                let touch = &mut self.attempt.touches[number];
                touch.first = first.filter(|&first| first < number);
                touch.nature = if touch.nature == Nature::Exclusive { touch.nature } else { nature };
                (touch.ordering, touch.taints.address, touch.taints.choice) =
                    (touch.ordering.max(ordering), address, choice.max(address));
                match access.writes {
                    true => written.push(number),
                    false if touch.stored[0].is_none() => _ = self.read(number),
                    false => {}
                }
            }
        }
        written
    }
}
