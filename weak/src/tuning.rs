//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget).

/// The values that a location of a litmus test can have, and the paths of one of its threads.
pub const MOST_VALUES: usize = 200;
pub const MOST_PATHS: usize = 200_000;

/// How often a thread may at first go round a loop that reads what others write, and changes something. The number
/// doubles for as long as it cuts a run off.
pub const FIRST_LAPS: u32 = 16;
/// A round in which a run is cut off ends after so much work for each lap that it allows.
pub const WORK_PER_LAP: u64 = 60_000;
/// A lap in which no counter moves is a retry, and counts as so many. Most faults of locks and queues need none.
pub const LAPS_PER_RETRY: u32 = 8;
/// A thread that takes so many steps in a row without touching memory, or in one atomic section, is not followed further.
pub const MOST_STEPS: u32 = 1_000_000;
/// Vector clocks have this many entries, of 16 bits each.
pub const MOST_THREADS: usize = 16;
pub const MOST_EVENTS: usize = 60_000;
/// The cells of a shared array that is assigned as a whole, and the values that are tried for an unknown index.
pub const MOST_CELLS: u64 = 4096;
pub const MOST_INDICES: usize = 64;
/// The values of so many larger expressions are remembered, since a step's checks and guards repeat each other.
pub const LARGEST_REEVALUATED: u32 = 7;
pub const REMEMBERED: usize = 512;
/// A larger assignment is not taken apart to see whether it leaves its variable alone.
pub const LARGEST_CHOICE: u32 = 120;
/// The budget is charged after so many steps, at one unit for each.
pub const STEPS_BETWEEN_CHECKS: u64 = 512;

/// How many more counterexamples a suggestion may be extended for.
pub const MOST_REVISIONS: usize = 8;

/// The last events of an execution that its picture has, besides those of the cycle or race. More would not be read.
pub const EVENTS_DRAWN: usize = 60;
