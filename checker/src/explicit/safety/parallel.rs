//! The same search on all cores. Workers expand batches of the queue, and one thread puts what they find into the one table.
//!
//! Invariant: batches are taken in in the order of the queue, so states get the numbers that a single thread would give
//! them, and results repeat. A state that needs more than its successors stored is left to that single thread.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};

use cverify_model::expr::in_same_scope;

use super::{Asleep, GiveUp, Search, with_sleepers};
use crate::tuning::explicit::{BATCHES_A_WORKER, STATES_A_BATCH, STATES_FETCHED_AHEAD};

/// States, each with the processes that sleep in it.
#[derive(Default)]
struct Batch {
    words: Vec<u64>,
    asleep: Vec<Asleep>,
}

/// The successors of a batch's states.
#[derive(Default)]
struct Found {
    successors: Batch,
    /// The position in the batch of each one's parent.
    parents: Vec<u32>,
}

/// `None` for a batch that has a bad state, or one that reads arbitrary data.
type Reply = Result<Option<Found>, GiveUp>;

impl Search<'_> {
    /// Each machine numbers the arrays that it makes in its own way.
    pub(super) fn can_share(&self) -> bool {
        let mut assigned = self.machine.system.edges().flat_map(|edge| &edge.assignments);
        self.options.workers > 1 && !assigned.any(|(_, value)| value.sort().is_array())
    }

    /// Goes on while the queue is long. Says whether workers could expand every state that they were given.
    pub(super) fn expand_on_all_cores(&mut self) -> Result<bool, GiveUp> {
        let (system, goal, options, budget) = (self.machine.system, self.goal, &self.options.clone(), self.budget);
        let is_full = self.visited.is_full;
        std::thread::scope(|scope| {
            let start = |_| {
                let ((batches, received), (sender, replies)) = (channel::<Batch>(), channel::<Reply>());
                scope.spawn(in_same_scope(move || match Search::new(system, goal, options, budget) {
                    Ok(mut own) => received.iter().for_each(|batch| _ = sender.send(own.expand_batch(&batch, is_full))),
                    Err(why) => _ = sender.send(Err(why)),
                }));
                (batches, replies)
            };
            self.deal_out(&(0..options.workers).map(start).collect::<Vec<_>>())
        })
    }

    fn deal_out(&mut self, workers: &[(Sender<Batch>, Receiver<Reply>)]) -> Result<bool, GiveUp> {
        let (mut turns, mut awaited) = (workers.iter().cycle(), VecDeque::new());
        loop {
            while awaited.len() < BATCHES_A_WORKER * workers.len()
                && let Some(batch) = self.batch_at(awaited.len() * STATES_A_BATCH)
                && let Some((batches, replies)) = turns.next()
            {
                // A worker that has stopped says why in its reply.
                _ = batches.send(batch);
                awaited.push_back(replies);
            }
            let Some(replies) = awaited.pop_front() else { return Ok(true) };
            let Some(found) = replies.recv().unwrap_or(Ok(None))? else { return Ok(false) };
            self.take_in(&found);
        }
    }

    /// The states from this position in the queue, if there are enough.
    fn batch_at(&self, position: usize) -> Option<Batch> {
        let (visited, end) = (&self.visited, position + STATES_A_BATCH);
        let asleep = (end <= visited.asleep.len()).then(|| visited.asleep.range(position..end).copied().collect())?;
        let rows = (position..end).map(|at| visited.states.row(visited.next() + at as u32));
        Some(Batch { words: rows.flatten().copied().collect(), asleep })
    }

    fn expand_batch(&mut self, batch: &Batch, is_full: bool) -> Reply {
        let mut found = Found::default();
        for (parent, (state, &asleep)) in
            (0..).zip(batch.words.chunks_exact(self.machine.layout.words).zip(&batch.asleep))
        {
            self.machine.charge(self.budget)?;
            let asleep = if is_full { asleep } else { 0 };
            self.successors.clear();
            self.add_all_successors(state, asleep);
            let is_bad = self.bad.meets_goal(&mut self.machine, state) || self.sort_successors().is_some();
            if is_bad || self.machine.evaluator.unset.is_some() || self.is_sampled() {
                return Ok(None);
            }
            let sleep = self.sleep.as_ref().filter(|_| is_full);
            for (next, asleep) in with_sleepers(&self.machine, sleep, state, asleep, &self.successors) {
                found.successors.words.extend_from_slice(next);
                found.successors.asleep.push(asleep());
                found.parents.push(parent);
            }
        }
        Ok(Some(found))
    }

    fn take_in(&mut self, Found { successors, parents }: &Found) {
        let (visited, width) = (&mut self.visited, self.machine.layout.words);
        let first = visited.next();
        visited.asleep.drain(..STATES_A_BATCH);
        visited.steps += parents.len() as u64;
        let mut details = parents.iter().zip(&successors.asleep);
        for group in successors.words.chunks(STATES_FETCHED_AHEAD * width) {
            visited.states.anticipate(group.chunks_exact(width));
            for (state, (&parent, &asleep)) in group.chunks_exact(width).zip(&mut details) {
                visited.add(state, first + parent, || asleep);
            }
        }
        self.budget.report(&format!("explicit: {} states", visited.states.len()));
    }
}
