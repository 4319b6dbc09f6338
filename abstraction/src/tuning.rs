//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget), and a size in nodes of an expression.

/// A step is enumerated without the solver if it has at most so many unknowns, and so many cases of their values.
pub const MOST_LEAVES: usize = 16;
pub const MOST_CASES: usize = 400;
/// A tracked variable that has had this many values gets no further ones.
pub const MOST_VALUES: usize = 1100;
/// A predicate that has been needed at this many places is kept at all of them.
pub const PLACES_TO_SPREAD: usize = 3;
/// How many choices inside one comparison are split into cases.
pub const MOST_SPLITS: usize = 24;
/// The cubes that one group of predicates may give in a step, at first and at last. Past it the image is coarser.
pub const FIRST_ROW_LIMIT: usize = 48;
pub const LAST_ROW_LIMIT: usize = 4000;
/// The work of one query about an image, until that has proved too coarse.
pub const FIRST_QUERY_LIMIT: u64 = 300_000;
/// How many times more cubes a step may give than one group may.
pub const PRODUCT_FACTOR: usize = 16;
/// In nodes. Larger comparisons, and those after so many splits of one edge, keep the choices inside them.
pub const LARGEST_SPLIT: u32 = 2000;
pub const MOST_SPLITS_AN_EDGE: usize = 20_000;
/// Past this many joint valuations, a comparison is related to fewer predicates, and to no other comparison.
pub const MOST_ROWS: usize = 400;
