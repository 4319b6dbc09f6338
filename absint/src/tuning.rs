//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget), and a size in nodes of an expression.

pub const WORK_PER_STEP: u64 = 6;
pub const EVALUATIONS_PER_WORK: u64 = 8;
pub const WORK_PER_DIGEST: u64 = 3;
/// A check of the budget costs about as much as a step.
pub const STEPS_BETWEEN_CHECKS: u64 = 16;

/// Of a larger expression the sides of a choice are not evaluated under its condition, which can take exponential time.
pub const LARGEST_REFINED: u32 = 200;
/// Looking further back for a value costs more than computing it again.
pub const RECENT_VALUES: usize = 48;
/// A larger expression is no longer a copy or a test, and costs time at every later step.
pub const LARGEST_DEFINITION: u32 = 48;
/// The cases into which one guard, or one step, splits a state.
pub const MOST_CASES: usize = 16;
/// The blocks of a pointer that are looked at one by one.
pub const MOST_PARTS: usize = 64;
/// The cells of an array's initial value that a read looks at one by one, and those of an owner that have values of their own.
pub const MOST_CELLS_READ: u64 = 4096;
pub const MOST_CELLS: usize = 300;

/// How much the interpreter tells apart. Time grows with each number.
#[derive(Clone, Copy)]
pub struct Precision {
    /// The states at a location that differ only in signs; in pointers and counters; and at all.
    pub by_signs: usize,
    pub by_pointers: usize,
    pub by_context: usize,
    /// A counted loop that is no longer is unrolled, and each block or thread that it makes has a name.
    pub iterations: u8,
    /// Outside such a loop, the blocks and the threads from one place that have names. Few places make more and stop.
    pub few_blocks: u8,
    pub few_threads: u8,
    /// The states in which a procedure is summarised exactly. Calls that fan out cost no more than so many for each.
    pub summaries: usize,
    /// A pointer to one of at most so many elements is followed for each of them.
    pub elements: usize,
    /// The [variants](crate::variant) in which a thread starts.
    pub variants: usize,
    /// See [`crate::induction`].
    pub ties_cursors: bool,
}

const COARSE: Precision = Precision {
    by_signs: 1,
    by_pointers: 16,
    by_context: 72,
    iterations: 8,
    few_blocks: 1,
    few_threads: 1,
    summaries: 8,
    elements: 0,
    variants: 1,
    ties_cursors: false,
};
const FINE: Precision = Precision {
    by_signs: 3,
    by_pointers: 48,
    by_context: 192,
    iterations: 33,
    few_blocks: 4,
    few_threads: 2,
    summaries: 32,
    elements: 24,
    variants: 1,
    ties_cursors: true,
};
/// Each is tried if the one before leaves a site open.
pub const PRECISIONS: [Precision; 3] = [COARSE, FINE, Precision { by_context: 512, variants: 24, ..FINE }];
/// The cursors that are tied to the counter of one loop.
pub const MOST_CURSORS: usize = 3;
/// Calls with other pointers are widened apart until there are so many times [`Precision::summaries`].
pub const CONTEXTS_PER_SUMMARY: usize = 3;
/// So many of those calls are joined before their values are widened.
pub const JOINS_OF_CALLS: usize = 3;
/// In bytes. A pointer that gets further into a block is widened like any other.
pub const LARGEST_TABLE: i128 = 1 << 14;
/// The entries of a constant table that a loop walks one by one.
pub const MOST_ENTRIES: usize = 48;
/// A count of held locks or disabled interrupts that is higher is no context of its own.
pub const DEEPEST_CONTEXT: u64 = 32;
/// Each named thread is run apart, under the writes of all others.
pub const MOST_THREADS: usize = 100;

/// The joins at a loop head before values are widened, and before they skip the procedure's constants.
pub const JOINS_BEFORE_WIDENING: u32 = 1;
pub const WIDENINGS_TO_THRESHOLDS: u32 = 6;
/// The same for one turn of an unrolled loop.
pub const JOINS_IN_A_TURN: u32 = 12;
/// And for a variable that the loop does not write.
pub const JOINS_OF_THE_UNWRITTEN: u32 = 40;
/// The comparisons in a loop that give it thresholds, besides those that end it.
pub const MOST_THRESHOLDS: usize = 6;
/// The rounds in which what a thread writes to a cell may grow before it is widened.
pub const GROWTHS_BEFORE_WIDENING: u32 = 2;
/// A thread's guarantee settles after some ten changes. Past these it only grows; past those, the analysis gives up.
pub const CHANGES_BY_REPLACING: u32 = 20;
pub const MOST_CHANGES: u32 = 60;

/// A cell that one thread counts higher, or gives more values, holds data and no protocol.
pub const LARGEST_SHARE: u8 = 6;
pub const MOST_SYNCHRONISING_VALUES: usize = 24;
/// In a driver, so does a cell to which one step may write more values.
pub const MOST_VALUES_OF_A_SIGNAL: usize = 4;
pub const DEEPEST_ATOMIC: u32 = 16;
