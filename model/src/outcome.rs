//! What every engine answers about a [`System`](crate::System).

use std::sync::Arc;
use std::time::Duration;

use crate::{EdgeId, Expr, LocationId, ProcessId, Span, Stop, System, Value, VarId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Violated,
    /// With a sentence that says why.
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// A counterexample, or the witness of a true existential formula. A violated safety or LTL query always has one.
    pub run: Option<Run>,
    /// What the run leaves unsaid, such as the subformula that fails in its last state.
    pub explanation: Option<String>,
    /// Counts to show the user, such as `("states", 1234)`.
    pub statistics: Vec<(&'static str, u64)>,
    pub rounds: Vec<Round>,
    /// For a safety proof: a condition at each location that is listed, which together are inductive.
    pub invariants: Vec<Invariant>,
}

impl Outcome {
    pub fn new(verdict: Verdict, run: Option<Run>) -> Outcome {
        Outcome { verdict, run, explanation: None, statistics: Vec::new(), rounds: Vec::new(), invariants: Vec::new() }
    }

    pub fn holds() -> Outcome {
        Outcome::new(Verdict::Holds, None)
    }

    pub fn violated(run: Run) -> Outcome {
        Outcome::new(Verdict::Violated, Some(run))
    }

    pub fn unknown(reason: impl Into<String>) -> Outcome {
        Outcome::new(Verdict::Unknown(reason.into()), None)
    }

    pub fn is_decided(&self) -> bool {
        !matches!(self.verdict, Verdict::Unknown(_))
    }
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Outcome {
        Outcome::unknown(stop.to_string())
    }
}

/// A finite run or a lasso of a system.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The values of the variables that start arbitrary; those left out are zero.
    pub initial: Vec<(VarId, Value)>,
    pub steps: Vec<Step>,
    pub lasso: Option<Loop>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub process: ProcessId,
    pub edge: EdgeId,
    /// One value for each input of the edge.
    pub inputs: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The first repeated step. The number of steps, when the last state is ended or deadlocked and repeats itself.
    pub start: usize,
    /// The lap does not come back to its first state, but stays in a set of states that the engine has proved
    /// recurrent: from each of them a fair lap that shows the same leads into the set again.
    pub recurrent: bool,
}

/// One abstraction that was checked.
#[derive(Clone, Debug, Default)]
pub struct Round {
    /// The statements of the abstract counterexample; empty when there was none.
    pub path: Vec<Span>,
    pub spurious: bool,
    /// The statements of the path that contradict each other.
    pub conflict: Vec<Span>,
    /// As C expressions.
    pub new_predicates: Vec<String>,
    /// As C expressions; a lexicographic one as a tuple.
    pub ranking_functions: Vec<String>,
    /// What the boolean program is made from, where the user asked to see it.
    pub abstraction: Option<Abstraction>,
    /// That program as text. Engines leave it to their caller, since it can cost more than the verdict.
    pub boolean_program: Option<String>,
    pub statistics: Vec<(&'static str, u64)>,
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub struct Abstraction {
    pub system: Arc<System>,
    pub predicates: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    /// Where each process is.
    pub control: Vec<LocationId>,
    pub condition: Expr,
}
