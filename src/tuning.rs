//! The numbers that trade time for reach. No verdict is wrong for any value of them.
//!
//! Work is in the units of a [`Budget`](cverify_model::Budget), and a size in nodes of an expression.

use std::time::Duration;

/// The work of a strategy that seldom wins late.
pub const BRIEF_WORK: u64 = 1_500_000;
/// With fewer workers than strategies: the work of a first turn, and the factor on each later one.
pub const FIRST_TURN_WORK: u64 = 150_000;
pub const TURN_WORK_GROWTH: u64 = 3;
/// How long engines that were stopped get to hand in what they have, such as their rounds.
pub const GRACE: Duration = Duration::from_millis(60);
/// Engines start afresh at each turn, so turns grow fast, and are left out unless the last one can be that much longer.
pub const FIRST_TURN: Duration = Duration::from_secs(1);
pub const TURN_GROWTH: u32 = 8;
/// The later passes hand out what the quick goals did not use, and serve the goals that the first one brought up.
pub const LAST_PASSES: usize = 3;
/// Nothing about a larger one is decided at once, and it takes long to flatten.
pub const LARGE_DRIVER_TRANSITIONS: usize = 600;
/// A goal's turns at a driver's search, which goes on from each to the next.
pub const FIRST_SEARCH_TURN: Duration = Duration::from_millis(500);
pub const LONGEST_SEARCH_TURN: Duration = Duration::from_secs(2);
/// After this the other engines join in, however much time is left.
pub const LONGEST_SEARCH: Duration = Duration::from_secs(150);
/// The work in which a goal takes over what the guided search has found for another.
pub const WORK_TO_COLLECT: u64 = 10_000;
/// How often the bounds on recursion and threads grow. Flattening fails before that.
pub const LEVELS: u32 = 14;
/// The work of looking for a violation among the runs that are not cut off, at the first level.
pub const WORK_BEFORE_DEEPENING: u64 = 600_000;
/// What random runs, and a search of counted threads, have not found with this work, they seldom find later.
pub const RANDOM_RUNS_WORK: u64 = 300_000;
pub const COUNTED_STATES_WORK: u64 = 300_000;
/// A program with more forks is worth flattening before its paths are followed.
pub const FORKS_OF_EXECUTION: u64 = 32;
/// The work on whether two steps commute, and on the paths of what is left of the interleavings.
pub const WORK_TO_COMMUTE: u64 = 20_000;
pub const WORK_FOR_REDUCED_PATHS: u64 = 100_000;
/// The work of the guided search, outside drivers.
pub const GUIDED_WORK: u64 = 500_000;
/// So many of counter abstraction's variables are predicates from the start.
pub const FIRST_THREAD_COUNTS: usize = 24;
/// If none, one and many are too coarse, the threads at each place are counted in so many bits, with this work.
pub const THREAD_NUMBER_BITS: u32 = 5;
pub const NUMBERED_STATES_WORK: u64 = 1_500_000;
/// The work of each strategy for nets in the first round.
pub const FIRST_NET_ROUND: u64 = 15_000;
/// Up to so much work in all, those strategies take turns, and their results repeat exactly.
pub const NET_WORK_IN_TURNS: u64 = 300_000;
/// The turns of a whole net's state equation at one condition, before the net is reduced for it.
pub const TRIES_BEFORE_REDUCING: u32 = 1;
/// To put a step of a trace into a report.
pub const TIME_PER_SHOWN_STEP: Duration = Duration::from_micros(4);
/// What counting classes of markings may take once the markings are counted.
pub const WORK_FOR_CLASSES: u64 = 3_000_000;
/// For the bound of a sum of tokens: the numbers that one round asks about, and the search for places without any.
pub const BOUNDS_ASKED_AT_ONCE: u64 = 5;
pub const WORK_FOR_UNBOUNDED_PLACES: u64 = 50_000;
/// The random runs that must pass none of those numbers before proofs are tried.
pub const WORK_FOR_HIGHER_BOUNDS: u64 = 40_000;
/// More racing variables than this are not given up.
pub const MOST_RACES: usize = 3;
/// The work of each engine on the search for one more site.
pub const WORK_PER_SITE: u64 = 3_000_000;
/// The work on other racing locations, unless all sites are asked for.
pub const WORK_FOR_MORE_RACES: u64 = 1_000_000;
/// More open sites than this are not asked about one by one.
pub const MOST_SITES_APART: usize = 12;
/// Abstract interpretation that tells more apart gets this work, and so many times that of the try before.
pub const FINER_ANALYSIS_WORK: u64 = 3_000_000;
pub const FINER_ANALYSIS_FACTOR: u64 = 4;
/// A net's verdict stands without a run. Its strategies look for one with this many times their first work.
pub const EFFORT_FOR_A_RUN: u64 = 9;
/// The work on looking for runs that enter the functions, and on the proof that none enters one.
pub const WORK_ON_MODULE: u64 = 1_000_000;
/// In any other program no verdict depends on the answers. This is for the search, and again for all the proofs.
pub const WORK_ON_PROGRAM: u64 = 10_000;
/// The work behind a warning of a vacuous property, which must not delay the verdict.
pub const WORK_PER_ATOM: u64 = 400_000;
pub const WORK_FOR_DROPPED_RUNS: u64 = 40_000;
/// The most steps that all trials together may replay, to join contexts and to drop iterations.
pub const MAX_REPLAYED_STEPS: usize = 40_000;
pub const MAX_STEPS_FOR_ITERATIONS: usize = 120_000;
/// What starting a replay costs, in steps.
pub const STEPS_PER_TRIAL: usize = 100;
/// Random walks stop after this many in a row have covered nothing new.
pub const FRUITLESS_WALKS: usize = 12;
/// How often to try to carry a witness on to the program's end.
pub const COMPLETIONS: usize = 8;
/// What the engines get for a goal when the budget has no deadline.
pub const TIME_PER_GOAL: Duration = Duration::from_secs(10);
/// A longer walk would be a poor test.
pub const MAX_WALK_STEPS: usize = 5_000;
/// How often to draw inputs for a thread's next step before taking it for stuck.
pub const DRAWS: usize = 16;
/// What the search of execution graphs gets for each of the turns that it has to itself.
pub const QUICK_GRAPH_WORK: u64 = 200_000;
/// The most of those turns, before the other engines have their quick pass and after.
pub const FIRST_GRAPH_TURNS: usize = 12;
pub const GRAPH_TURNS: usize = 500;
/// The work on finding and checking the orders that would mend a violation.
pub const WORK_FOR_A_SUGGESTION: u64 = 600_000;

/// A witness gives only the first inputs of a run with more.
pub const MOST_WAYPOINTS: usize = 2_000;
/// Validating one's own witness may take as long as the verdict did, and at least this long.
pub const SHORTEST_VALIDATION: Duration = Duration::from_secs(3);
