//! Evidence: a [`Witness`] is what an engine claims, a [`Trace`] what the interpreter has replayed.

use crate::{LockEventKind, Loop, Span, TransitionId, Value, VarId};

/// The choices that fix a run of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// The values of the globals that start arbitrary; those left out are zero.
    pub initial: Vec<(VarId, Value)>,
    pub moves: Vec<Move>,
    pub lasso: Option<Loop>,
    /// In order, and apart from each other. Only a finite run has any.
    pub repetitions: Vec<Repetition>,
}

impl Witness {
    pub fn finite(initial: Vec<(VarId, Value)>, moves: Vec<Move>) -> Witness {
        Witness { initial, moves, ..Witness::default() }
    }
}

/// Once these moves have been made, they are made `more` times again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repetition {
    pub moves: std::ops::Range<usize>,
    pub more: u128,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub thread: usize,
    /// Of the procedure that the thread is in.
    pub transition: TransitionId,
    pub inputs: Vec<Value>,
}

/// A run in the user's terms. Only the [interpreter](crate::interpreter) makes one of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// One for each statement, or part of one between two switches of thread. The last step of a safety trace is the
    /// statement that fails, which has not been executed.
    pub steps: Vec<TraceStep>,
    /// The first repeated step of a lasso.
    pub loop_start: Option<usize>,
    /// What the last state violates, naming the object or function.
    pub finding: Option<String>,
    /// The place of that fault, which may lie inside the last step's statement.
    pub fault_site: Option<Span>,
    /// The variable, if the last state has a data race.
    pub raced: Option<VarId>,
    /// It needs a weak memory model: the witness alone does not give the run, or does not show the race.
    pub is_reordered: bool,
    /// Sentences about that: which read sees which write, and what would mend it.
    pub notes: Vec<String>,
    pub witness: Witness,
}

impl Trace {
    /// For what has no model, such as a litmus test.
    pub fn of_execution(steps: Vec<TraceStep>, finding: String) -> Trace {
        let (loop_start, fault_site, raced, notes, witness) = Default::default();
        Trace { steps, loop_start, finding: Some(finding), fault_site, raced, is_reordered: true, notes, witness }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TraceStep {
    pub thread: usize,
    pub function: String,
    /// The number of calls below this one.
    pub depth: usize,
    pub span: Span,
    /// The variables and cells that changed, with their new values.
    pub values: Vec<(String, String)>,
    /// The results of input functions.
    pub inputs: Vec<(String, Value)>,
    pub locks: Vec<(LockEventKind, String)>,
    /// The net transition that fired.
    pub fired: Option<String>,
    /// How many steps an abridged trace leaves out just before this one.
    pub omitted_before: usize,
    /// So many steps, which end with this one, now happen so many times again.
    pub repeats: Option<(usize, u128)>,
}
