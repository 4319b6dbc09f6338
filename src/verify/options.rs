//! How to verify.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::{Decision, MemoryModel, Reductions, SavedProof};

/// One strategy, or a family of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Engine {
    /// Chooses and combines the others
    #[default]
    Auto,
    /// Thread-modular abstract interpretation; proves built-in checks, site by site
    Absint,
    /// Lazy predicate abstraction with guessed invariants, and the four that follow
    Cegar,
    /// Three-valued abstraction with ranking functions, for CTL and LTL
    ThreeValued,
    /// Procedure summaries, for the safety of recursion
    Summaries,
    /// Ranking functions for the termination of recursion
    RecursionRanking,
    /// Safety for any number of threads
    CounterAbstraction,
    /// Refines a boolean program, which decision diagrams check
    CegarSymbolic,
    /// Refines a boolean program, which the bounded checker checks
    CegarBmc,
    /// Property-directed reachability (IC3), for safety
    Pdr,
    /// Intervals, with the cases that the program tells apart; proves safety
    Boxes,
    /// Symbolic execution of a program with few choices, as it stands
    Execution,
    /// Refinement on one interleaving for each class of runs that differ in the order of commuting steps
    Commutativity,
    /// The same, with threads that go round their loops in step
    Lockstep,
    /// Bounded model checking
    Bmc,
    /// Fixpoints on decision diagrams
    Symbolic,
    /// One state at a time
    Explicit,
    /// Execution graphs under the memory model, for built-in checks and places that must not be reached
    Graphs,
    /// Symbolic execution, one path at a time, and shapes
    Paths,
    /// Shape analysis of lists and trees
    Shapes,
    /// Static lock sets, for races and for what locks guard
    Lockset,
    /// Concolic execution and fuzzing; proves nothing
    Guided,
    /// Random runs; proves nothing
    Simulation,
    /// Random runs that skip through counting loops; proves nothing
    Acceleration,
    /// For nets: the state equation with traps, and the formula that it simplifies
    StateEquation,
    /// For nets: decision diagrams of the reduced net
    ReducedSymbolic,
    /// For nets: guided searches from the markings in which each subformula is needed
    Local,
    /// For coloured nets: the same on one marking for each class of symmetric ones
    Symmetry,
    /// For safe nets: a complete prefix of the unfolding, for deadlock and reachability
    Unfolding,
    /// For unbounded nets: a loop that fills a place and refutes an LTL formula
    Pumping,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub engine: Engine,
    /// First run every strategy that suits a question to its end, or for this much work, and require them to agree.
    pub compare: Option<u64>,
    /// The model is a driver with a kernel around it: large, and with faults that lie deep in its runs.
    pub is_driver: bool,
    pub memory_model: MemoryModel,
    /// Drop the runs with an invalid access or a division by zero that no property is about, and do not look for them.
    pub assume_defined: bool,
    /// The functions that the user named as threads or handlers. Nothing is proved if one of them never runs.
    pub named_functions: Vec<String>,
    /// The most steps of bounded checking.
    pub bound: Option<usize>,
    /// The most contexts of a run.
    pub contexts: Option<usize>,
    pub fewest_contexts: bool,
    /// Those of the explicit engine.
    pub reductions: Reductions,
    /// The most engines that run at once; by default, all that suit the question.
    pub jobs: Option<usize>,
    /// Whether each round that checks a whole boolean program keeps its text.
    pub keep_boolean_programs: bool,
    /// Whether decisions keep their proofs, and an engine that gives proofs goes first.
    pub keep_proofs: bool,
    /// A proof from an earlier run, to take guesses from.
    pub earlier_proof: Option<Arc<SavedProof>>,
    /// Whether a violated built-in check goes on to find every site that fails.
    pub all_sites: bool,
    /// Whether a trace of more than 50,000 steps keeps its middle.
    pub full_traces: bool,
    /// Gets each verdict with its index among the decisions as soon as it is known, for a caller that may stop waiting.
    /// Further sites and fewer contexts are looked for later.
    pub early: Option<Sender<(usize, Decision)>>,
    /// For a process that is about to end: neither wait for engines that were cancelled, nor free their expressions.
    pub abandons_threads: bool,
}

impl Options {
    /// For a question that is none of the user's.
    pub(super) fn auxiliary(&self) -> Options {
        Options { abandons_threads: self.abandons_threads, memory_model: self.memory_model, ..Options::default() }
    }

    /// The steps that a trace keeps at each end. Millions of them would cost more to report than they did to find.
    pub(crate) fn kept_steps(&self) -> Option<usize> {
        // The search for fewer contexts counts those of the trace.
        (!self.full_traces && !self.fewest_contexts).then_some(25_000)
    }
}
