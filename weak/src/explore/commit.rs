//! Adds an attempt's events to the graph.
//!
//! What the vector clocks have not ruled out can only be inconsistent by a cycle through an event that misses a write, so
//! only then are the axioms asked. An atomic section updates each cell that it touches, so that sections which share one
//! never overlap.

use cverify_model::{LockEventKind, Order, Ordering, Span, VarId};
use smallvec::SmallVec;

use super::Violation;
use super::export::Bias;
use super::history::{Cell, Clock, Content, Event, Nature, Taints};
use super::machine::{Halt, Machine};
use super::memory::Touch;
use super::state::{Clocks, Status};
use super::value::Val;
use crate::graph::{Kind, Role};
use crate::run::Ending;
use crate::tuning::MOST_EVENTS;
use crate::{MemoryModel, axioms};

const NOTHING: Content = [Val::Known(0); 2];

impl Machine<'_> {
    /// Adds the attempt's events to the graph, if that stays consistent.
    pub fn commit(&mut self) -> Result<(), Halt> {
        self.settle_touches();
        self.check()?;
        let (first, reads) = (self.state.history.events.len(), || self.attempt.touches.iter().filter_map(|it| it.seen));
        if let Status::Asleep(_, since) = self.state.threads[self.attempt.thread].status
            && !reads().any(|seen| seen.is_some_and(|write| write >= since))
        {
            return Err(Halt::Impossible);
        }
        if first > MOST_EVENTS {
            self.doubt("a run is too long to follow");
            return Err(Halt::Impossible);
        }
        if let Status::Asleep(..) = self.thread().status {
            self.thread().status = Status::Ready;
        }
        self.attempt.is_committed = true;
        let touches = std::mem::take(&mut self.attempt.touches);
        let added = self.add_events(&touches);
        self.attempt.touches = touches;
        added?;
        let late: SmallVec<[usize; 2]> =
            (first..self.state.history.events.len()).filter(|&id| self.misses_a_write(id)).collect();
        if !late
            .iter()
            .all(|&id| (self.state.history.events[id].continues && id != late[0]) || self.is_consistent_with(id))
        {
            return Err(Halt::Impossible);
        }
        (first..self.state.history.events.len()).for_each(|id| self.compare_with_others(id));
        self.check()
    }

    /// Works out which touches are writes, and which belong to an atomic section.
    fn settle_touches(&mut self) {
        let counted = || {
            self.attempt
                .touches
                .iter()
                .filter(|it| it.is_used && it.first.is_none() && !matches!(it.nature, Nature::Unseen | Nature::Plain))
        };
        let is_section = counted().count() > 1 || counted().any(|it| it.nature == Nature::Exclusive);
        for child in self.attempt.children.clone() {
            let signal = self.touch(None, child as u128);
            (self.attempt.touches[signal].nature, self.attempt.touches[signal].stored[0]) =
                (Nature::Exclusive, Some(Val::Known(1)));
        }
        for number in 0..self.attempt.touches.len() {
            let touch = &mut self.attempt.touches[number];
            if touch.nature == Nature::Exclusive || (is_section && touch.nature != Nature::Unseen) {
                touch.nature = Nature::Exclusive;
                self.read(number);
            }
            let touch = &mut self.attempt.touches[number];
            let seen = touch.seen.map(|write| self.state.history.content(touch.cell, write));
            let changes =
                |part: usize| touch.stored[part].is_some_and(|value| seen.is_none_or(|seen| seen[part] != value));
            touch.is_written |= changes(0) || changes(1);
        }
    }

    /// The orders of a touch's read and write, and whether full fences stand round them.
    fn orders(&self, touch: &Touch) -> (Order, Order, bool) {
        let order = match (touch.nature, self.attempt.lock) {
            (Nature::Exclusive, _) if touch.ordering.order == Order::Sequential => Order::Sequential,
            (Nature::Exclusive, Some(LockEventKind::Release)) => Order::Release,
            (Nature::Exclusive, Some(_)) => Order::Acquire,
            (Nature::Exclusive, None) => Order::AcquireRelease,
            _ if touch.is_written => touch.ordering.order,
            _ => touch.ordering.on_failure,
        };
        match (order, self.memory) {
            (Order::Sequential, MemoryModel::Lkmm) => (Order::Relaxed, Order::Relaxed, true),
            _ => (order.of_read(), order.of_write(), false),
        }
    }

    fn add_events(&mut self, touches: &[Touch]) -> Result<(), Halt> {
        if let Some(signal) = self.thread().start.take() {
            let cell = self.state.history.events[signal].cell.expect("a signal has a cell");
            let touch = Touch {
                cell,
                seen: None,
                stored: [None; 2],
                nature: Nature::Atomic,
                ordering: Ordering::default(),
                is_written: false,
                is_used: true,
                first: None,
                taints: Taints::default(),
                span: Span::default(),
            };
            self.add_read(&touch, Some(signal), Order::Acquire);
        }
        let mut fences = self.attempt.fences.clone();
        fences.extend(touches.iter().find(|it| self.orders(it).2).map(|it| (Order::Sequential, it.span)));
        fences.iter().for_each(|&(order, span)| self.add_fence(order, span));
        let mut reads = SmallVec::<[_; 4]>::new();
        for touch in touches {
            // An earlier read of the same step may have taught the thread more.
            let is_visible =
                |seen| self.state.history.visible(touch.cell, &self.knowledge(touch.cell)).any(|it| it == seen);
            if self.attempt.is_stale && touch.nature != Nature::Exclusive && !touch.seen.is_none_or(is_visible) {
                return Err(Halt::Impossible);
            }
            reads.push(touch.seen.map(|seen| self.add_read(touch, seen, self.orders(touch).0)));
        }
        if touches.iter().any(|it| it.seen.is_some() && it.nature != Nature::Unseen) {
            self.thread().can_retract = true;
        }
        let (mut followed, first_write) = (SmallVec::<[_; 4]>::new(), self.state.history.events.len());
        for (touch, read) in touches.iter().zip(reads) {
            let first = touch.first.and_then(|first| Some((touches[first].cell, followed[first]?)));
            followed.push(
                (touch.is_written || touch.nature == Nature::Exclusive)
                    .then(|| self.add_write(touch, read, first))
                    .transpose()?,
            );
        }
        // A section is one step, so whoever acquires from one of its writes learns of the later ones too.
        let whole = self.thread().clocks.before;
        for id in first_write..self.state.history.events.len() {
            let Event { nature, order, .. } = self.state.history.events[id];
            if nature == Nature::Exclusive && self.synchronises(order, Order::releases) {
                self.state.history.events[id].released.join(&whole);
            }
        }
        if touches.iter().any(|it| it.nature != Nature::Unseen) {
            fences.iter().for_each(|&(order, span)| self.add_fence(order, span));
        }
        Ok(())
    }

    fn push(&mut self, kind: Kind, order: Order, span: Span) -> (usize, &mut Event) {
        let (thread, id, moves) =
            (self.attempt.thread, self.state.history.events.len(), self.attempt.first..self.state.moves.len());
        let site = self.attempt.site;
        let own = self.thread();
        own.clocks.before.add(thread, id);
        own.clocks.causes.add(thread, id);
        let (Clocks { before, causes, .. }, taints, node) =
            (own.clocks, Taints { control: own.control, ..Taints::default() }, self.nodes.len() - 1);
        let (cell, role, continues, modifies, source, headed, released) = Default::default();
        let events = &mut self.state.history.events;
        events.push(Event {
            thread,
            kind,
            cell,
            order,
            role,
            nature: Nature::Unseen,
            continues,
            modifies,
            source,
            content: NOTHING,
            before,
            headed,
            released,
            causes,
            taints,
            node,
            moves,
            span,
            site,
        });
        (id, &mut events[id])
    }

    fn add_access(&mut self, kind: Kind, touch: &Touch, order: Order, after: Option<usize>) -> (usize, &mut Event) {
        let lock = self.attempt.lock;
        self.state.history.make_room(touch.cell, kind, after);
        let (id, event) = self.push(kind, order, touch.span);
        (event.cell, event.nature, event.taints) =
            (Some(touch.cell), touch.nature, Taints { control: event.taints.control, ..touch.taints });
        (event.continues, event.modifies) = (touch.first.is_some(), kind == Kind::Write && touch.is_written);
        event.role = match lock.filter(|_| touch.nature == Nature::Exclusive) {
            Some(LockEventKind::Release) if kind == Kind::Write => Role::Unlock,
            Some(LockEventKind::Acquire | LockEventKind::AcquireShared) => Role::Lock,
            _ => Role::None,
        };
        (id, event)
    }

    /// On x86 every atomic access acquires and releases.
    fn synchronises(&self, order: Order, does: fn(Order) -> bool) -> bool {
        does(order) || (order != Order::Plain && matches!(self.memory, MemoryModel::Sequential | MemoryModel::Tso))
    }

    fn add_fence(&mut self, order: Order, span: Span) {
        let order = self.memory.fence(order);
        let clocks = &mut self.thread().clocks;
        if order.acquires() {
            clocks.before.join(&clocks.acquirable);
        }
        let before = self.push(Kind::Fence, order, span).1.before;
        if order.releases() {
            self.thread().clocks.fenced = before;
        }
    }

    fn add_read(&mut self, touch: &Touch, seen: Option<usize>, order: Order) -> usize {
        let acquires = self.synchronises(order, Order::acquires);
        let thread = &mut self.state.threads[self.attempt.thread];
        thread.activity += u32::from(order != Order::Plain);
        if let Some(write) = seen.map(|it| &self.state.history.events[it]) {
            thread.clocks.causes.join(&write.causes);
            if order != Order::Plain {
                (if acquires { &mut thread.clocks.before } else { &mut thread.clocks.acquirable })
                    .join(&write.released);
            }
        }
        let content = self.state.history.content(touch.cell, seen);
        let (id, event) = self.add_access(Kind::Read, touch, order, seen);
        (event.source, event.content) = (seen, content);
        id
    }

    /// Returns the write that it follows.
    fn add_write(
        &mut self,
        touch: &Touch,
        read: Option<usize>,
        first: Option<(usize, Option<usize>)>,
    ) -> Result<Option<usize>, Halt> {
        let (cell, order, thread) = (touch.cell, self.orders(touch).1, self.attempt.thread);
        let after = touch
            .seen
            .unwrap_or_else(|| self.pick(cell, first, |history, write| history.update_of(cell, write).is_none()));
        self.check()?;
        let history = &self.state.history;
        if let Some(rival) = history.update_of(cell, after).map(|it| &history.events[it]) {
            // Only if that update waits can this one come first.
            let read = rival.source.expect("an update has a read");
            self.nodes[rival.node].must_wait |= !self.state.threads[thread].clocks.causes.knows(rival.thread, read);
            return Err(Halt::Impossible);
        }
        let old = history.content(cell, after);
        let mut own =
            history.cells[cell].writes.iter().rev().map(|&it| &history.events[it]).filter(|it| it.thread == thread);
        // In RC11 a thread's later writes continue its release sequence.
        let mut headed =
            own.next().filter(|_| self.memory != MemoryModel::Lkmm).map(|it| it.headed).unwrap_or_default();
        let mut released = after.filter(|_| read.is_some()).map(|it| history.events[it].released).unwrap_or_default();
        let (releases, variable) = (self.synchronises(order, Order::releases), history.cells[cell].variable);
        let (id, _) = self.add_access(Kind::Write, touch, order, after);
        let clocks = self.thread().clocks;
        headed.join(if releases { &clocks.before } else { &clocks.fenced });
        released.join(&headed);
        let event = &mut self.state.history.events[id];
        (event.source, event.content, event.headed) =
            (read, [0, 1].map(|part| touch.stored[part].unwrap_or(old[part])), headed);
        event.released = if order == Order::Plain { Clock::default() } else { released };
        let is_private = touch.nature == Nature::Unseen && variable.is_some_and(|it| !self.model.variables[it].hidden);
        self.thread().can_retract &= is_private || self.state.history.is_silent(id);
        if variable.is_none() {
            let child = &mut self.state.threads[self.state.history.cells[cell].index as usize];
            (child.start, child.clocks.before, child.clocks.causes) = (Some(id), clocks.before, clocks.causes);
        }
        Ok(after)
    }

    fn misses_a_write(&self, id: usize) -> bool {
        let history = &self.state.history;
        let later = |cell: &Cell| {
            cell.history
                .iter()
                .rev()
                .take_while(|&&it| it != id)
                .any(|&it| history.is_write(it) && history.events[it].thread != self.attempt.thread)
        };
        history.events[id].cell.map(|cell| &history.cells[cell]).is_some_and(|cell| cell.is_shared && later(cell))
    }

    fn is_consistent_with(&mut self, id: usize) -> bool {
        if !self.state.history.is_on_cycle(id) {
            return true;
        }
        let quick = match self.memory {
            MemoryModel::Sequential => Some(false),
            MemoryModel::C11 => self.state.history.keeps_sequential_order(self.first_concurrent()),
            MemoryModel::Tso | MemoryModel::Lkmm => None,
        };
        let is_consistent =
            quick.unwrap_or_else(|| self.ask(Bias::Weaker, |graph, _, memory| axioms::is_consistent(graph, memory)));
        self.findings.is_reordered |= is_consistent;
        is_consistent
    }

    /// Looks for races with the event, and for reads that could have seen it had they waited.
    fn compare_with_others(&mut self, id: usize) {
        let Event { thread, kind, nature, modifies, continues, cell: Some(cell), .. } = self.state.history.events[id]
        else {
            return;
        };
        for position in 0.. {
            let (history, clocks) = (&self.state.history, &self.state.threads[thread].clocks);
            let rivals = if kind == Kind::Read { &history.cells[cell].writes } else { &history.cells[cell].history };
            let Some(&other) = rivals.get(position) else { break };
            let rival = &history.events[other];
            if clocks.before.knows(rival.thread, other) {
                continue;
            }
            let (is_read, is_cause, natures) =
                (rival.kind == Kind::Read, clocks.causes.knows(rival.thread, other), [nature, rival.nature]);
            if is_read && !is_cause {
                self.nodes[rival.node].must_wait = true;
            }
            if modifies && rival.modifies {
                let earlier = history.cells[cell].writes.iter().find(|&&it| it == id || it == other);
                self.findings.contended.extend(earlier.map(|&it| history.events[it].site));
            }
            // The first parts of two wide accesses speak for the rest.
            let (is_listed, conflicts) =
                (!(natures.contains(&Nature::Unseen) || (continues && rival.continues)), modifies || rival.modifies);
            if is_listed && conflicts && natures.contains(&Nature::Plain) && !natures.contains(&Nature::Intended) {
                self.race(other, id, history.cells[cell].variable.expect("a signal is not plain"));
            }
            if self.memory == MemoryModel::Lkmm && is_listed && is_read && is_cause && self.findings.doubt.is_none() {
                let is_ordered =
                    self.ask(Bias::Weaker, |graph, at, _| axioms::executes_before(graph, at(other), at(id)));
                if !is_ordered {
                    self.doubt(
                        "an earlier read of another thread may see this write (load buffering), which is not explored",
                    );
                }
            }
        }
    }

    fn race(&mut self, first: usize, second: usize, variable: VarId) {
        let races =
            |graph: &_, at: &dyn Fn(usize) -> usize, memory| axioms::is_race(graph, memory, (at(first), at(second)));
        // The clocks know only release and acquire, and the kernel has more ways to order.
        if !self.findings.has(Violation::Race(variable))
            && (self.memory != MemoryModel::Lkmm || self.ask(Bias::Weaker, races))
        {
            self.report(Violation::Race(variable), Ending::Race(first, second));
        }
    }
}
