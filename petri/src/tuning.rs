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
/// a second.
pub const MOST_EXPANDED_ARCS: usize = 1_000_000;
pub const MOST_COLOURS: usize = 1_000_000;
pub const MOST_EXPANSION_WORK: u64 = 30_000_000;
/// Past so many arcs, a search that finds bindings as it goes decides more than the engines do on the expansion.
pub const ARCS_WORTH_EXPANDING: usize = 100_000;
/// The most conditions of an unfolding. Which of them are concurrent then takes 400 MB.
pub const MOST_CONDITIONS: usize = 80_000;
/// A tick is about ten nanoseconds of the token game, and a try is one colour or test of a binding.
pub const TICKS_PER_WORK: u64 = 100;
pub const TICKS_PER_TRY: u64 = 5;
/// What a search may store, in about three gigabytes: nodes of markings, and values of one subformula.
pub const MOST_TREE_NODES: usize = 24_000_000;
pub const MOST_VALUES_KEPT: usize = 12_000_000;
/// In a net that is not expanded: the coloured places' instances that a search may meet, the bindings that are listed
/// for one marking, and the tries for those.
pub const MOST_INSTANCES: usize = 1 << 21;
pub const MOST_BINDINGS: usize = 5_000;
pub const MOST_TRIES: u64 = 10_000_000;
/// The ticks of the shortest attempt at a formula, and of any part of it.
pub const FIRST_ATTEMPT: u64 = 20_000;
pub const LEAST_ALLOWANCE: u64 = 300;
/// In steps. A longer run would take seconds to replay.
pub const SHORTEST_WALK: u64 = 32;
pub const LONGEST_WALK: u64 = 1 << 18;
/// The orders that are tried for a solution of the state equation.
pub const GUIDED_WALKS: u64 = 8;
/// The most parts of an atom, and conditions on dead markings, that a formula asks about.
pub const MOST_PARTS: usize = 64;
pub const WORK_PER_AUTOMATON: u64 = 200_000;
/// For finding the places that stay bounded with any number of tokens.
pub const WORK_FOR_THRESHOLDS: u64 = 20_000;
pub const MOST_PARAMETERISED_MARKINGS: usize = 1_000_000;
/// In nodes. A larger conjunction has a gate of its own, which the conditions that contain it share.
pub const LARGEST_INLINED: u32 = 400;
