//! The state of a run, with what it takes to go back to an earlier one.

use cverify_model::{LocationId, ProcedureId, TransitionId};
use smallvec::SmallVec;

use super::history::{Clock, History};
use super::value::{Tainted, Val};

#[derive(Clone, PartialEq, Eq)]
pub enum Status {
    Ready,
    /// It goes on only by reading, in one of these cells, a write that is no older than this event.
    Asleep(SmallVec<[usize; 4]>, usize),
    /// It has failed an assumption, spins, or is about to end the program.
    Stuck,
    Ended,
}

#[derive(Clone, Copy, Default)]
pub struct Clocks {
    /// What happens before its next event, and what has led to that by program order and reads.
    pub before: Clock,
    pub causes: Clock,
    /// What an acquiring fence would add, and what the last releasing one has published.
    pub acquirable: Clock,
    pub fenced: Clock,
}

#[derive(Clone)]
pub struct Thread {
    pub frame: usize,
    pub location: LocationId,
    /// Where its own registers start.
    pub own: usize,
    /// Of atomic sections.
    pub depth: u32,
    pub status: Status,
    pub clocks: Clocks,
    /// The signal that its first event reads.
    pub start: Option<usize>,
    pub lap: Option<usize>,
    /// Its atomic reads and its choices so far.
    pub activity: u32,
    /// The last read that a branch has looked at.
    pub control: u32,
    /// Nothing that it has done since its last read of shared memory matters to another thread.
    pub can_retract: bool,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub procedure: ProcedureId,
    /// Where its registers start.
    pub base: usize,
    /// The caller's frame, call and last lap.
    pub caller: Option<(usize, TransitionId, Option<usize>)>,
    /// A hash of the calls on the stack.
    pub context: u64,
}

/// The last time that a thread was at the head of a loop.
#[derive(Clone, Copy)]
pub struct Lap {
    pub head: (usize, LocationId),
    pub count: u32,
    pub activity: u32,
    /// How many events there were, and where the values of the live registers are among the `snapshots`.
    pub events: usize,
    pub snapshot: usize,
    /// That of the loop that the thread was in before.
    pub outer: Option<usize>,
}

pub struct Move {
    pub thread: usize,
    pub transition: TransitionId,
    /// The first move of its node.
    pub first: usize,
    pub procedure: ProcedureId,
    /// Where its own start among the `inputs`.
    pub inputs: usize,
}

#[derive(Default)]
pub struct State {
    pub threads: Vec<Thread>,
    /// Each with its taint. Those of a call stay when it returns.
    pub registers: Vec<Tainted>,
    pub frames: Vec<Frame>,
    pub laps: Vec<Lap>,
    pub snapshots: Vec<Val>,
    pub moves: Vec<Move>,
    pub inputs: Vec<Option<Val>>,
    pub history: History,
    /// What is assumed of the symbols.
    pub path: Vec<cverify_model::Expr>,
    pub symbols: u64,
    old_registers: Vec<(usize, Tainted)>,
    old_threads: Vec<(usize, Thread)>,
}

#[derive(Clone, Copy)]
pub struct Checkpoint([usize; 11], u64);

impl State {
    pub fn set(&mut self, register: usize, value: Tainted) {
        self.old_registers.push((register, std::mem::replace(&mut self.registers[register], value)));
    }

    /// Comes before any change to the thread.
    pub fn save(&mut self, thread: usize) {
        self.old_threads.push((thread, self.threads[thread].clone()));
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let State {
            threads,
            registers,
            frames,
            laps,
            snapshots,
            moves,
            inputs,
            history,
            path,
            old_registers,
            old_threads,
            ..
        } = self;
        let lengths = [
            old_registers.len(),
            old_threads.len(),
            threads.len(),
            registers.len(),
            frames.len(),
            laps.len(),
            snapshots.len(),
            moves.len(),
            inputs.len(),
            history.events.len(),
            path.len(),
        ];
        Checkpoint(lengths, self.symbols)
    }

    pub fn restore(&mut self, Checkpoint(lengths, symbols): Checkpoint) {
        let [old_registers, old_threads, threads, registers, frames, laps, snapshots, moves, inputs, events, path] =
            lengths;
        for (register, value) in self.old_registers.drain(old_registers..).rev() {
            self.registers[register] = value;
        }
        for (index, thread) in self.old_threads.drain(old_threads..).rev() {
            self.threads[index] = thread;
        }
        self.threads.truncate(threads);
        self.registers.truncate(registers);
        self.frames.truncate(frames);
        self.laps.truncate(laps);
        self.snapshots.truncate(snapshots);
        self.moves.truncate(moves);
        self.inputs.truncate(inputs);
        self.history.truncate(events);
        self.path.truncate(path);
        self.symbols = symbols;
    }

    pub fn can_run(&self, thread: usize) -> bool {
        match &self.threads[thread].status {
            Status::Ready => true,
            Status::Asleep(cells, since) => {
                cells.iter().flat_map(|&cell| &self.history.cells[cell].writes).any(|write| write >= since)
            }
            Status::Stuck | Status::Ended => false,
        }
    }
}
