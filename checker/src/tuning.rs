//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget), and a size in nodes of an expression.

pub mod accelerate {
    /// The random runs, and the moves of each. The deep faults that it finds are few moves away.
    pub const RUNS: u64 = 40;
    pub const MOVES_PER_RUN: usize = 1000;
    /// The visits to a loop's head that are kept. A body may alternate between two paths.
    pub const VISITS_KEPT: usize = 2;
    /// An acceleration is worth its place in the trace from so many iterations on.
    pub const MIN_ITERATIONS: u128 = 8;
    /// A run of up to so many moves is written out in full, so that it can be saved and replayed natively.
    pub const MAX_SPELLED_OUT: u128 = 20_000;
}

pub mod bounded {
    /// A query gets this much work, and more for each node visited, so that a hard one does not stop deepening.
    pub const FIRST_WORK: u64 = 100_000;
    pub const QUERY_WORK_PER_VISIT: u64 = 300;
    /// The factor on that work after a query has run out of it.
    pub const GROWTH: u64 = 2;
    /// The visits to nodes within which constant loops are free, at first. Each round of threads repeats them.
    pub const FIRST_FREE_VISITS: usize = 2000;
    pub const FIRST_FREE_VISITS_OF_THREADS: usize = 400;
    /// The work of encoding a node, a shared access and a branch of a step.
    pub const WORK_PER_VISIT: u64 = 4;
    pub const WORK_PER_EVENT: u64 = 4;
    pub const WORK_PER_BRANCH: u64 = 10;
    /// Deepening ends here, before it takes the memory that other engines need.
    pub const MOST_VISITS: usize = 1_000_000;
    /// Looking for a proof must not hold up the search for a counterexample.
    pub const PROOF_WORK_PER_STEP: u64 = 15_000;
    /// In steps. Past it, comparing every two moments costs more than the proofs that it could give.
    pub const LONGEST_COMPARED: usize = 64;
}

pub mod explicit {
    /// In nodes. A larger guard is not searched for its part over private data.
    pub const MAX_SIZE: u32 = 400;
    /// From this size on a subexpression's value is remembered, so that sharing cannot take exponential time.
    pub const WORTH_REMEMBERING: u32 = 96;
    /// The entries of the cache of stores to arrays, which fits the processor's own.
    pub const REMEMBERED_STORES: usize = 1 << 12;
    /// Past so many, start values are sampled, and there is no proof.
    pub const MAX_INITIAL_STATES: usize = 1 << 16;
    /// So many of the machine's operations are a unit of work, about a microsecond.
    pub const WORK_PER_UNIT: u64 = 40;
    /// The most tuples of inputs that one rule tries in one state.
    pub const MAX_ATTEMPTS: u64 = 1 << 17;
    /// A failed reduction costs one credit and a good one earns the reward. With none left, one state in so many tries.
    pub const MAX_CREDIT: u32 = 4096;
    pub const REWARD: u32 = 32;
    pub const TRIED_WITHOUT_CREDIT: u64 = 64;
    /// If stubborn sets have done little by one of these counts of states, the search starts again with sleep sets.
    pub const TRIAL_STATES: [u32; 2] = [1 << 13, 1 << 16];
    /// Workers join in once so many states wait. Each has some batches on hand, so that it need not wait for the table.
    pub const QUEUE_FOR_WORKERS: usize = if cfg!(test) { 2 } else { 16 } * STATES_A_BATCH;
    pub const STATES_A_BATCH: usize = if cfg!(test) { 2 } else { 2048 };
    pub const BATCHES_A_WORKER: usize = 4;
    /// Their places in the table are fetched together.
    pub const STATES_FETCHED_AHEAD: usize = 32;
    /// How many iterations of loops without a choice one step may take.
    pub const ITERATIONS: u32 = 32;
    /// Once the search cannot prove anything, it looks for a violation in this many states.
    pub const MAX_STATES_WHEN_SAMPLED: u32 = 1 << 19;
    /// The same, where another engine looks for violations.
    pub const FEW_STATES_WHEN_SAMPLED: u32 = 20_000;
    /// Random runs have at least so many steps, and are at most so many. A few are far longer.
    pub const SHORTEST_RUN: u64 = 256;
    pub const MAX_RUNS: u64 = 1 << 16;
    /// Arrays are never freed, so the runs stop when they have made this many nodes.
    pub const MAX_ARRAY_NODES: u32 = 1 << 22;
    /// How often inputs are drawn for one rule before it counts as disabled.
    pub const DRAWS: usize = 6;
    /// The states before the formula is first evaluated on part of the graph, where it is often decided.
    pub const FIRST_CTL_ROUND: u32 = 1024;
    pub const FIRST_LTL_ROUND: usize = 256;
    /// In a search of the finished graph.
    pub const NODES_PER_UNIT_OF_WORK: u32 = 16;
    /// After this many new starts, all data is chosen where it arises.
    pub const MAX_RESTARTS: usize = 6;
}

pub mod guided {
    /// After so many values for one place in a run, new ones are random, which ends a loop that waits for a register.
    pub const POLLS: u32 = 24;
    /// The least rarity of random inputs.
    pub const WILDEST: u32 = 3;
    /// The latest values that are kept for each input, of those that it was compared with.
    pub const HINTS_PER_SITE: usize = 24;
    /// A larger term is dropped, and its value taken for a constant.
    pub const MAX_TERM_SIZE: u32 = 1500;
    /// The side of a choice that is not taken gets no term if it is larger: the condition is pinned.
    pub const MAX_UNTAKEN_SIZE: u32 = 400;
    /// Below this size, evaluating a shared subtree again is cheaper than remembering it.
    pub const WORTH_REMEMBERING: u32 = 40;
    /// The search gives up after this many runs without new coverage, or as many as it took to get there, times the
    /// factor.
    pub const PATIENCE_RUNS: u64 = 12_000;
    pub const PATIENCE_FACTOR: u64 = 2;
    /// How often the solver is asked for one transition or fault, each time from another run.
    pub const ATTEMPTS: u8 = 4;
    /// For each of those attempts.
    pub const WORK_PER_QUERY: [u64; 4] = [4_000, 12_000, 36_000, 100_000];
    /// The solver gets as much work as the runs have had, and this much more.
    pub const SOLVER_CREDIT: u64 = 50_000;
    /// The random runs between two seeds that are solved, while any wait for that.
    pub const RUNS_BETWEEN_SEEDS: usize = 3;
    /// Once none waits, one in so many random runs is solved too, since other values may open other ways.
    pub const RUNS_PER_SOLVED: u32 = 40;
    /// The steps, threads and nested calls of one run. Many short runs find more than a few long ones.
    pub const MAX_STEPS: usize = 40_000;
    pub const MAX_THREADS: usize = 64;
    pub const MAX_DEPTH: usize = 100;
    /// A run ends this long after it has left its parent or last covered something new, or after one of these many
    /// optional steps, each of which starts a callback or the like.
    pub const MAX_DULL_STEPS: usize = 6_000;
    pub const DULL_OPTIONS: [u32; 6] = [3, 3, 6, 6, 12, 48];
    /// What is kept of a run after the last step that covered something new.
    pub const TAIL_STEPS: usize = 60;
    /// So many values of one computed index count as new coverage.
    pub const INDEX_VALUES: u8 = 24;
    /// A transition that no run has taken counts as so many that are only new in their context.
    pub const NOVELTY_OF_TRANSITION: u32 = 8;
    /// Evaluating this many nodes is a unit of a budget's work.
    pub const NODES_PER_WORK: u64 = 60;
    /// A thread that has made this many steps in a row gives way, since it may be spinning.
    pub const LONGEST_TURN: usize = 400;
    /// How much likelier a thread is to be picked if it must move than if it only may.
    pub const READY_WEIGHT: u32 = 4;
    /// The most constraints of a query. The latest are kept.
    pub const MAX_CONSTRAINTS: usize = 120;
    /// Before the solver is asked, so many of the condition's inputs are tried with so many values each.
    pub const GUESSED_INPUTS: usize = 4;
    pub const GUESSES: usize = 24;
}

pub mod lockset {
    /// How many conditions one transition is split on.
    pub const SPLITS: usize = 3;
    /// Past so many combinations of calls and locks, the pass is no longer the cheap one.
    pub const MOST_STATES: usize = 300_000;
    /// In nodes. Larger expressions are not remembered, and not rewritten.
    pub const REMEMBERED_SIZE: u32 = 40;
    pub const REWRITTEN_SIZE: u32 = 2000;
}

pub mod paths {
    /// In nodes. A smaller expression is computed again each time that it is met.
    pub const WORTH_REMEMBERING: u32 = 12;
    /// An expression of so many nodes, over one unknown of so many bits, is tried for being constant.
    pub const SIZES_TO_TRY: std::ops::Range<u32> = 6..100;
    pub const MOST_BITS_TO_TRY: u32 = 12;
    /// The most cases into which one step is split.
    pub const MAX_CASES: usize = 16;
    /// Larger arrays keep a symbol even when it has one value left.
    pub const MAX_CELLS_TO_REWRITE: usize = 512;
    /// States past these sizes seldom come again, and cost much to compare.
    pub const MAX_KEY_WORDS: usize = 4000;
    pub const MAX_EXPRESSION_SIZE: u32 = 300;
    pub const MAX_MATCHED_DEPTH: u32 = 64;
    /// Half a gigabyte of states that have been seen.
    pub const MAX_STORED_WORDS: usize = 60_000_000;
    /// A harder branch is left open, so that the other paths get their turn.
    pub const WORK_PER_QUERY: u64 = 2_000_000;
    /// A guess is tested against every related constraint, so it pays only while they are small.
    pub const MAX_SIZE_TO_GUESS: u64 = 4000;
    pub const MAX_UNKNOWNS_TO_GUESS: usize = 3;
    pub const MAX_GUESSES: usize = 16;
    /// Every second probe is twice as long, every fourth four times, and so on.
    pub const FORKS_PER_SHORTEST_PROBE: u64 = 8;
    /// A run without forks counts as having one after this many steps, so that it cannot starve the others.
    pub const STEPS_PER_FORK: u64 = 1 << 16;
    /// With more forks pending than this, the deepest are taken first, which makes them fewer.
    pub const MANY_PENDING: usize = 100_000;
    /// The calls and steps of one path, and the choices of all. They bound its memory.
    pub const MAX_CALL_DEPTH: u32 = 100_000;
    pub const MAX_STEPS: u64 = 30_000_000;
    pub const MAX_CHOICES: usize = 15_000_000;
}

pub mod shapes {
    /// Past these sizes the heap is no list or tree, and the analysis would not end.
    pub const MAX_CALL_DEPTH: u32 = 24;
    pub const MAX_SUMMARIES: usize = 60_000;
    pub const MAX_CONCRETE_NODES: usize = 28;
    pub const MAX_NONTERMINALS: usize = 400;
}

pub mod symbolic {
    /// A step is one recursive call on a diagram.
    pub const STEPS_PER_UNIT_OF_WORK: u64 = 8;
    /// The entries of a cache and the nodes of a table, which keep the engine within about a gigabyte.
    pub const MOST_ENTRIES: usize = 1 << 23;
    pub const MOST_NODES: usize = 1 << 24;
    pub const MOST_BRANCHES: usize = 1 << 26;
    /// The largest array that is encoded cell by cell.
    pub const MOST_CELLS: u64 = 64;
    /// Words up to this width need not be interleaved.
    pub const NARROW: u32 = 3;
    /// A word of more bits than this can count for too long to be followed step by step.
    pub const SMALL: u32 = 6;
    /// The largest loop, in control states, that is accelerated. Elimination is cubic in it.
    pub const MOST_VERTICES: usize = 600;
    /// For all the loops of one component, besides a share of what the engine has spent so far.
    pub const STEPS_FOR_A_COMPONENT: u64 = 3_000_000;
    /// What one edge may cost to encode. Products of wide variables have no small diagram in any order.
    pub const STEPS_FOR_AN_EDGE: u64 = 12_000_000;
    /// The rounds that move each variable towards its neighbours. Orders seldom improve later.
    pub const MOST_ROUNDS: usize = 60;
    /// The random orders of places that are improved and rated.
    pub const STARTS: u64 = 12;
    /// The orders that race each other in the first round. The worst rated drop out as the rounds grow.
    pub const ENTRANTS: usize = 8;
    /// Tuning the order on a scaled-down net pays only once some rounds have failed.
    pub const STEPS_OF_THE_FIRST_ROUND: u64 = 200_000;
    pub const STEPS_BEFORE_TUNING: u64 = 8 * STEPS_OF_THE_FIRST_ROUND;
    pub const STEPS_FOR_TUNING: u64 = 16_000_000;
    pub const MOST_SCALED_TOKENS: u64 = 24;
    /// In steps of the system and of diagrams. Longer runs are of no use to a reader.
    pub const LONGEST_RUN: usize = 20_000;
    pub const STEPS_FOR_A_RUN: u64 = 6_000_000;
    /// A fixpoint that is still moving after this many rounds is probably counting through a loop.
    pub const ROUNDS_BEFORE_ACCELERATING: usize = 24;
    /// For a search that is not breadth-first, besides a share of what the fixpoint has spent.
    pub const STEPS_FOR_A_DEEP_SEARCH: u64 = 8_000_000;
}

pub mod boxes {
    /// Bounds that settle by themselves are often just tight enough to rule out an overflow.
    pub const JOINS_BEFORE_WIDENING: u32 = 30;
    /// The most splits of one box for one guard.
    pub const MOST_CASES: usize = 64;
    /// In nodes. A larger guard splits nothing.
    pub const LARGEST_GUARD: u32 = 4_000;
    /// In all boxes together, of 32 bytes each.
    pub const MOST_INTERVALS: usize = 12_000_000;
}
