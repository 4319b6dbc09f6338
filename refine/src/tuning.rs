//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget), and a size in nodes of an expression.

pub mod predicates {
    /// The work that one attempt to shrink a conflict may take.
    pub const SHRINKING_WORK: u64 = 50_000;
    /// In assertions. Shrinking asks one query for each.
    pub const MOST_TO_SHRINK: usize = 40;
    /// The bounds that are tried in place of an input, and the conditions from which inputs are eliminated.
    pub const MOST_BOUNDS: usize = 3;
    pub const MOST_CONDITIONS: usize = 200;
    /// A loop is followed this often, in doubling tries, before it is taken to need an argument that predicates cannot
    /// give.
    pub const MOST_ITERATIONS: usize = 64;
    /// A counter is tracked by value once this many rounds have repeated a predicate over it.
    pub const ROUNDS_TO_TRACK: u32 = 2;
    /// After this many predicates, a round adds no more over counters.
    pub const MOST_TO_UNROLL: usize = 16;
    /// A larger condition is followed as its separate comparisons.
    pub const LARGEST_WHOLE: u32 = 100;
    /// Larger comparisons are dropped: they cost more than they are likely to help.
    pub const LARGEST_CONDITION: u32 = 600;
    /// In nodes, and in conditions. Of a larger one a saved proof keeps only the comparisons.
    pub const LARGEST_SAVED: u32 = 80;
    pub const MOST_SAVED: usize = 2000;
}

pub mod proofs {
    /// The largest k of k-induction, and the work of each step. Deeper proofs come sooner from predicates.
    pub const DEEPEST: usize = 12;
    pub const WORK_A_STEP: u64 = 200_000;
    /// The work of trying a saved proof as it stands, before refinement starts from it.
    pub const WORK_FOR_HINTS: u64 = 1_000_000;
    /// A conjunction that takes more work than this is tried part by part.
    pub const WORK_FOR_THE_WHOLE: u64 = 40_000;
    /// The work of one query, and the instances that are tried for a quantifier. A harder one counts as open.
    pub const WORK_PER_QUERY: u64 = 200_000;
    pub const MOST_INSTANCES: usize = 24;
    /// The Horn clauses, and the steps of making them, past which no summaries are found in time.
    pub const MOST_CLAUSES: usize = 1500;
    pub const MOST_STEPS: usize = 100_000;
}

pub mod invariants {
    /// Larger terms are not worth guessing with.
    pub const LARGEST_GUESS: u32 = 40;
    /// Guesses multiply, so each kind of ingredient is limited to the first few.
    pub const MOST_CONSTANTS: usize = 12;
    pub const MOST_NUMBERS: usize = 32;
    pub const MOST_CONDITIONS: usize = 60;
    pub const MOST_CASES: usize = 5;
    pub const MOST_CELLS: usize = 6;
    pub const MOST_RANGES: usize = 6;
    pub const MOST_FLAGS: usize = 4;
    /// How many of the constants are tried as bounds on differences.
    pub const MOST_GAPS: usize = 4;
    /// The numbers that are related by differences and polynomials.
    pub const MOST_RELATED: usize = 10;
    /// With recursion, which sample runs do not follow, the last number is guessed to be the product of two others, if
    /// there are this few.
    pub const MOST_FACTORS: usize = 4;
    /// In nodes, the largest test of the program that is a guess.
    pub const LARGEST_CONDITION: u32 = 300;
    /// A counter with so few values gets a guess for each.
    pub const LARGEST_TABLE: u128 = 64;
    /// A number with fewer sample values fits any polynomial, and a larger value has probably wrapped.
    pub const FEWEST_VALUES: usize = 4;
    pub const LARGEST_SAMPLE: i128 = 1 << 26;
    /// An equation with larger coefficients is an accident of too few states.
    pub const LARGEST_AFFINE_COEFFICIENT: u128 = 1 << 12;
    pub const LARGEST_COEFFICIENT: i128 = 200;
    pub const LARGEST_DENOMINATOR: u64 = 60;
    /// Elimination is cubic in the monomials.
    pub const MOST_MONOMIALS: usize = 90;
    pub const HIGHEST_DEGREE: usize = 6;
    /// With fewer points than this to spare, equations are accidents.
    pub const SPARE_POINTS: usize = 4;
    /// The sample runs, with their steps, attempts, points and work. They must cost less than one query.
    pub const RUNS: usize = 60;
    pub const MOST_STEPS: usize = 120;
    pub const ATTEMPTS_A_STEP: usize = 12;
    pub const MOST_POINTS: usize = 400;
    pub const MOST_WORK: u64 = 40_000;
    /// One run leaves at most this many points at a relation, so that they differ in their inputs too.
    pub const MOST_POINTS_A_RUN: usize = 14;
    /// The work of a query on many guesses, and on one. A guess that takes more is dropped.
    pub const WORK_FOR_MANY: u64 = 40_000;
    pub const WORK_FOR_ONE: u64 = 10_000;
    /// Each combination of the threads' cut points has guesses of its own.
    pub const MOST_CONTROL_STATES: usize = 300;
    /// The work that showing one error unreachable may take.
    pub const WORK_FOR_AN_ERROR: u64 = 200_000;
}

pub mod temporal {
    /// The work of a first attempt, in which products of variables are arbitrary.
    pub const WORK_WITHOUT_PRODUCTS: u64 = 600_000;
    /// The control states of all threads and the automaton together. Each needs queries.
    pub const MOST_NODES: usize = 20_000;
    /// A strategy may count through billions of values; such a run is not shown.
    pub const MOST_BLOCKS: usize = 3000;
    /// The terms that get ranges, the constants at which those widen, and the counters that are paired.
    pub const MOST_TERMS_OF_A_REGION: usize = 60;
    pub const MOST_THRESHOLDS: usize = 16;
    pub const MOST_PAIRED: usize = 5;
    /// Each candidate for a ranking function, a strategy or a split costs queries, so the first few are tried.
    pub const MOST_QUANTITIES: usize = 60;
    pub const MOST_COMBINED: usize = 14;
    pub const MOST_LEVELS: usize = 24;
    pub const MOST_REFUTED_COMBINATIONS: usize = 12;
    pub const MOST_MEASURES: usize = 12;
    pub const MOST_LITERALS: usize = 4;
    pub const MOST_GUESSES: usize = 24;
}

pub mod pdr {
    /// Each has a solver and lemmas of its own.
    pub const MOST_CONTROL_STATES: usize = 2_000;
    /// In nodes. A larger comparison is told by its bits.
    pub const LARGEST_COMPARISON: u32 = 12;
    /// What is left of a literal's activity after a lemma.
    pub const ACTIVITY_DECAY: f64 = 0.99;
    /// A solver is made anew when the lemmas that have been replaced outnumber the others by this many.
    pub const MOST_STALE_LEMMAS: usize = 200;
}
