//! Spin loops as waits, and a bound on all other loops.
//!
//! A lap that ends with the registers as they were, and that no other thread could tell from no lap, can be left out of
//! any execution: what remains is consistent, since it has fewer edges. So the thread is not followed further.

use super::history::Nature;
use super::machine::{Halt, Machine};
use super::state::Lap;
use super::value::Val;
use crate::tuning::LAPS_PER_RETRY;

impl Machine<'_> {
    /// Notes that the thread is at the head of a loop, if it is.
    pub fn lap(&mut self) -> Result<(), Halt> {
        let Some(live) = &self.here().1.live else { return Ok(()) };
        let thread = &self.state.threads[self.attempt.thread];
        let (head, activity, snapshot) = ((thread.frame, thread.location), thread.activity, self.state.snapshots.len());
        let mut lap =
            Lap { head, count: 0, activity, events: self.state.history.events.len(), snapshot, outer: thread.lap };
        let laps = std::iter::successors(thread.lap, |&it| self.state.laps[it].outer).map(|it| self.state.laps[it]);
        if let Some(last) = laps.into_iter().find(|it| it.head == head) {
            let values = live.iter().map(|&storage| self.state.registers[self.register(storage)]);
            let changed = values.zip(&self.state.snapshots[last.snapshot..]).filter(|(now, then)| now.0 != **then);
            let counts = changed.map(|((value, taint), _)| matches!(value, Val::Known(_)) && taint == 0).max();
            if counts.is_none() && self.has_no_effect_since(last.events) {
                return Err(Halt::Stuck);
            }
            let weight = if counts == Some(true) { 1 } else { LAPS_PER_RETRY };
            (lap.count, lap.outer) = (last.count + weight * u32::from(activity != last.activity), last.outer);
        }
        if lap.count > self.findings.laps {
            self.findings.is_cut = true;
            return Err(Halt::Stuck);
        }
        for &storage in live {
            self.state.snapshots.push(self.state.registers[self.register(storage)].0);
        }
        self.thread().lap = Some(self.state.laps.len());
        self.state.laps.push(lap);
        Ok(())
    }

    fn has_no_effect_since(&mut self, first: usize) -> bool {
        let (history, thread) = (&self.state.history, self.attempt.thread);
        let is_own_write = |id: usize| history.events[id].thread == thread && history.is_write(id);
        let mut repeated = Vec::new();
        for write in (first..history.events.len()).filter(|&id| is_own_write(id) && !history.is_silent(id)) {
            let event = &history.events[write];
            let Some(cell) = event.cell.filter(|_| event.nature != Nature::Exclusive) else { return false };
            let accesses = &history.cells[cell].history;
            let start = accesses.iter().rposition(|&it| it < first && history.is_write(it));
            let (before, since) = (start.map(|at| accesses[at]), &accesses[start.map_or(0, |at| at + 1)..]);
            let is_restored = history.content(cell, before) == history.content(cell, history.last_write(cell));
            if !is_restored || since.iter().any(|&it| it >= first && history.events[it].thread != thread) {
                return false;
            }
            // A write that could come between the thread's earlier one and this is then in no order with the earlier one.
            if event.nature != Nature::Unseen {
                let publishes = |before: usize| {
                    (before..first).any(|id| is_own_write(id) && history.events[id].released.knows(thread, before))
                };
                let is_same = |&other: &usize| history.events[other].content == event.content;
                if !before.is_some_and(|before| {
                    is_own_write(before) && !publishes(before) && (event.nature == Nature::Plain || is_same(&before))
                }) {
                    return false;
                }
                repeated.extend(history.cells[cell].variable.zip(before.map(|it| history.events[it].site)));
            }
        }
        self.findings.repeated.extend(repeated);
        true
    }
}
