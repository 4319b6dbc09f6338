//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget), and a size in nodes of an expression.

/// How many of Z3's resource units make one unit of a budget's work.
pub const RESOURCES_PER_WORK: u64 = 3;
/// The work of the easiest query, which Z3 does not count.
pub const WORK_PER_QUERY: u64 = 40;
/// The work of the first attempt of each method; later ones get four times more each.
pub const FIRST_WORK: u64 = 10_000;
/// The work of simplifying and encoding, which Z3 does not count.
pub const WORK_A_FORMULA: u64 = 150;
pub const WORK_A_NODE: u64 = 5;
/// How many times more work integers get than bits, for a formula of sums and comparisons.
pub const PLAIN_FACTOR: u64 = 8;
/// How many choices inside products, and how many equations that inequalities imply, are followed.
pub const MOST_SPLITS: u32 = 6;
/// The factors of a product whose signs are tried.
pub const MOST_FACTORS: usize = 8;
/// Past so many steps of reading, Z3's lazy theory of arrays is the better chance.
pub const MOST_READS_TO_PROVE: usize = 5_000;
pub const MOST_READS: usize = 300_000;
/// The most alternatives of an index that is read one alternative at a time.
pub const MOST_ALTERNATIVES: u32 = 32;
/// Past so many equations, terms, degrees or reductions, a polynomial is not worth expanding.
pub const MOST_DEFINITIONS: usize = 64;
pub const MOST_TERMS: usize = 300;
pub const HIGHEST_DEGREE: usize = 12;
pub const MOST_REDUCTIONS: usize = 500;
/// A constant mask with more runs of ones than this is left to the bit-level solver.
pub const MOST_RUNS: u32 = 3;
/// The solver does not tell its callbacks what a conflict has cost, but that grows with the size of the formula.
pub const WORK_PER_CONFLICT: u64 = 25;
pub const VARIABLES_PER_CONFLICT_WORK: u64 = 400;
/// The work of the easiest query to the SAT solver, and the gates that are made in a unit of it.
pub const WORK_PER_SAT_QUERY: u64 = 10;
pub const GATES_PER_WORK: usize = 8;
/// About a gigabyte of clauses.
pub const MOST_GATES: usize = 3_000_000;
/// Below this size, evaluating a shared subexpression again is cheaper than remembering it.
pub const WORTH_REMEMBERING: u32 = 12;
/// How many of the latest conditions are searched for one that decides a new condition.
pub const LOOK_BACK: usize = 24;
/// The terms that the ranges of floating-point numbers may look at for one formula, and how deep they may lie.
pub const MOST_RANGE_STEPS: usize = 50_000;
pub const DEEPEST_RANGE: u32 = 400;
/// A disjunction of up to so many cases has each tried on its own.
pub const MOST_FLOAT_CASES: usize = 8;
/// The ranges of so many unknowns are cut into pieces, until so many steps are spent.
pub const MOST_SPLIT_FLOATS: usize = 3;
pub const MOST_STEPS_FOR_PIECES: usize = 1_000_000;

pub mod incremental {
    /// What is left of a variable's activity after a conflict.
    pub const ACTIVITY_DECAY: f32 = 0.95;
    pub const RESTART_CONFLICTS: u64 = 100;
    /// The learnt clauses that are added before the longer half is dropped, at least.
    pub const FIRST_LEARNT_CLAUSES: usize = 4_000;
    /// The watches and variables that are looked at in a unit of work.
    pub const VISITS_PER_WORK: u64 = 64;
}
