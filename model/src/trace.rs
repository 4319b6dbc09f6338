//! Evidence: a [`Witness`] is what an engine claims, a [`Trace`] what the interpreter has replayed.

use std::ops::Range;
use std::sync::Arc;

use crate::{LockEventKind, Loop, ProcedureId, Span, TransitionId, Value, VarId};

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
    pub moves: Range<usize>,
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
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    /// One for each statement, or part of one between two switches of thread. The last step of a safety trace is the
    /// statement that fails, which has not been executed.
    pub steps: Vec<TraceStep>,
    /// The first repeated step of a lasso.
    pub loop_start: Option<usize>,
    /// The lasso's loop has no step: the last state stays.
    pub stops: bool,
    /// The globals that the run or a property looks at, before the first step.
    pub start: Vec<Change>,
    /// What the run takes from outside, in the order in which it does.
    pub inputs: Vec<TraceInput>,
    /// Every call that the run makes.
    pub calls: Vec<Call>,
    /// What the last state violates, naming the object or function.
    pub finding: Option<String>,
    /// The place of that fault, which may lie inside the last step's statement.
    pub fault_site: Option<Span>,
    /// The variable, if the last state has a data race.
    pub raced: Option<VarId>,
    /// The first thing that the model has guessed at in the run.
    pub guess: Option<String>,
    /// In the run, memory changes by a guess.
    pub has_change: bool,
    /// It needs a weak memory model: the witness alone does not give the run, or does not show the race.
    pub is_reordered: bool,
    /// Sentences about that: which read sees which write, and what would mend it.
    pub notes: Vec<String>,
    pub execution: Option<Execution>,
    pub witness: Witness,
}

impl Trace {
    /// For what has no model, such as a litmus test.
    pub fn of_execution(steps: Vec<TraceStep>, finding: String) -> Trace {
        Trace { steps, finding: Some(finding), is_reordered: true, ..Trace::default() }
    }

    /// The step of this thread in which it makes the move at this position, or is about to.
    pub fn step_of(&self, thread: usize, position: usize) -> Option<usize> {
        self.steps.iter().rposition(|step| step.thread == thread && step.moves.start <= position)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TraceStep {
    pub thread: usize,
    pub function: String,
    /// The number of calls below this one.
    pub depth: usize,
    pub span: Span,
    /// An index into [`Trace::calls`].
    pub call: Option<usize>,
    /// For the first step of a call that the [environment](crate::Model::environment) makes: its name.
    pub called_by: Option<String>,
    /// Those of the witness that it stands for.
    pub moves: Range<usize>,
    /// It is the fault, a side of the race, or a wait that never ends.
    pub fails: bool,
    /// What the statement has assigned, with the new values.
    pub values: Vec<(String, String)>,
    /// All by which the state after it differs from that after the step before, in order.
    pub changes: Vec<Change>,
    /// After the step.
    pub held: Arc<[Holding]>,
    pub locks: Vec<(LockEventKind, String)>,
    /// The net transition that fired.
    pub fired: Option<String>,
    /// How many steps an abridged trace leaves out just before this one.
    pub omitted_before: usize,
    /// So many steps, which end with this one, now happen so many times again.
    pub repeats: Option<(usize, u128)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub procedure: ProcedureId,
    /// The nearest call of a user's function below it.
    pub caller: Option<usize>,
}

/// Whose copy of a variable it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Program,
    Thread(usize),
    Call(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub owner: Owner,
    pub variable: VarId,
    /// Without one, a change of an array is to all of its cells.
    pub cell: Option<u128>,
    pub name: String,
    /// `None` while it is arbitrary, and nothing has read it.
    pub value: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    pub lock: String,
    pub thread: usize,
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceInput {
    pub span: Span,
    pub name: String,
    pub value: String,
}

/// The part of an execution graph that threads share.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    /// A thread's are in program order.
    pub events: Vec<Event>,
    pub edges: Vec<Dependence>,
}

#[derive(Clone, Debug)]
pub struct Event {
    /// `None` for a location's first value.
    pub thread: Option<usize>,
    pub text: String,
    pub step: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Dependence {
    /// `po`, `rf`, `co`, `fr` or `race`.
    pub relation: &'static str,
    pub from: usize,
    pub to: usize,
    /// It is the race, or on the cycle that no interleaving has.
    pub is_critical: bool,
}
