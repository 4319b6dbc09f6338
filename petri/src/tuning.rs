//! The numbers that trade time for reach. No verdict is wrong for any value of them.

/// The iterations that the places of a lasso may need to settle.
pub const SETTLING_ITERATIONS: usize = 8;
/// The most values of a variable that becomes places. A net with more is of no use to a reader.
pub const MOST_VALUES: usize = 16;
/// The most transitions that one edge becomes.
pub const MOST_CASES: usize = 1024;
/// The longest firing sequence that one transition may stand for.
pub const LONGEST_SEQUENCE: usize = 256;
