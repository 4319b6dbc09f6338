//! The numbers that trade time for reach. No verdict is wrong for any value of them.

/// The most rounds of passes. Nearly all systems stop shrinking sooner.
pub const MAX_ROUNDS: usize = 12;
/// The largest array that becomes scalars.
pub const MAX_CELLS: usize = 4096;
/// A store at a computed index becomes an assignment to every cell, so such arrays are split only when small.
pub const MAX_CELLS_WITH_COMPUTED_STORES: usize = 32;
/// Recursion and thread creation that constants end are followed this far, whatever the options say.
pub const CONSTANT_BOUND: u32 = 64;
/// Recursion that constants end is expanded only while the graph is smaller than this.
pub const MAX_NODES_OF_CONSTANT_RECURSION: usize = 10_000;
/// The analysis keeps an interval for each node and variable, and is skipped where they would be more than this.
pub const MAX_INTERVALS: usize = 1_500_000;
/// A bound that has moved this often goes to the end of its type.
pub const MAX_WIDENINGS: u32 = 8;
/// In nodes. Larger expressions are not simplified with intervals, which is quadratic.
pub const MAX_SIMPLIFIED_SIZE: u32 = 600;
/// Limits on a merged edge, and on the edges that leave one node, so that no engine meets a huge step.
pub const MAX_SIZE: u32 = 400;
pub const MAX_ASSIGNMENTS: usize = 48;
pub const MAX_BRANCHES: usize = 4;
pub const MAX_BRANCHES_IN_ATOMIC_SECTION: usize = 12;
/// An edge this small may be copied to the end of each branch that it follows.
pub const MAX_SIZE_TO_COPY: u32 = 12;
/// Only loops of so few iterations are unrolled, and only until a process has so many edges.
pub const MAX_TRIPS: usize = 32;
pub const MAX_EDGES: usize = 1500;
/// A process that seems to hold more, as after a loop of `trylock`, is left to the search.
pub const MAX_HELD: usize = 4;
/// Constant propagation remembers so many meets of parts of its states.
pub const MAX_MEETS: usize = 50_000;
/// Threads are put into one process only if they have so few edges, and that has so few nodes before it is simplified.
pub const MAX_EDGES_TO_COMMUTE: usize = 1500;
pub const MAX_PRODUCT_STATES: usize = 6000;
