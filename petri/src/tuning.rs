//! The numbers that trade time for reach. No verdict is wrong for any value of them.

/// The iterations that the places of a lasso may need to settle.
pub const SETTLING_ITERATIONS: usize = 8;
/// The most values of a variable that becomes places. A net with more is of no use to a reader.
pub const MOST_VALUES: usize = 16;
/// The most transitions that one edge becomes.
pub const MOST_CASES: usize = 1024;
/// The longest firing sequence that one transition may stand for.
pub const LONGEST_SEQUENCE: usize = 256;
/// The limits of a coloured net's expansion: its arcs, the colours of one term, and the tries at bindings, which take about
/// three seconds.
pub const MOST_EXPANDED_ARCS: usize = 1_000_000;
pub const MOST_COLOURS: usize = 1_000_000;
pub const MOST_EXPANSION_WORK: u64 = 30_000_000;
/// The most conditions of an unfolding. Which of them are concurrent then takes 400 MB.
pub const MOST_CONDITIONS: usize = 80_000;
