//! What an engine hands in about a [`System`]. None of it is a verdict: that is the judge's to give.

use std::time::Duration;

use crate::{EdgeId, Expr, Goal, LocationId, ProcessId, Span, Stop, System, Value, VarId};

#[derive(Clone, Debug)]
pub enum Evidence {
    /// With a sentence that says why there is none.
    None(String),
    /// It violates a safety or LTL query. A lasso repeats its state, once dead variables have settled.
    Counterexample(Run),
    /// It violates an LTL query, and stands for an endless run that stays in the set.
    Recurrent(Run, Box<RecurrentSet>),
    Inductive(Box<InductiveProof>),
    /// The engine has covered every run, and has nothing to check for it. A run may illustrate a CTL formula.
    Exhaustive {
        holds: bool,
        run: Option<Run>,
    },
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub evidence: Evidence,
    /// What a run leaves unsaid, such as the subformula that fails in its last state.
    pub explanation: Option<String>,
    /// Counts to show the user, such as `("states", 1234)`.
    pub statistics: Vec<(&'static str, u64)>,
    pub rounds: Vec<Round>,
}

impl Outcome {
    pub fn exhaustive(holds: bool, run: Option<Run>) -> Outcome {
        Evidence::Exhaustive { holds, run }.into()
    }

    pub fn holds() -> Outcome {
        Outcome::exhaustive(true, None)
    }

    pub fn violated(run: Run) -> Outcome {
        Evidence::Counterexample(run).into()
    }

    pub fn unknown(reason: impl Into<String>) -> Outcome {
        Evidence::None(reason.into()).into()
    }

    /// Whether the engine claims that the query holds, or why it claims nothing.
    pub fn claim(&self) -> Result<bool, String> {
        match &self.evidence {
            Evidence::None(why) => Err(why.clone()),
            Evidence::Counterexample(_) | Evidence::Recurrent(..) => Ok(false),
            Evidence::Inductive(_) => Ok(true),
            Evidence::Exhaustive { holds, .. } => Ok(*holds),
        }
    }

    pub fn is_decided(&self) -> bool {
        !matches!(self.evidence, Evidence::None(_))
    }

    pub fn run(&self) -> Option<&Run> {
        match &self.evidence {
            Evidence::Counterexample(run) | Evidence::Recurrent(run, _) => Some(run),
            Evidence::Exhaustive { run, .. } => run.as_ref(),
            Evidence::None(_) | Evidence::Inductive(_) => None,
        }
    }

    /// Carries the run over to another system.
    pub fn map_run(mut self, map: impl FnOnce(&Run) -> Run) -> Outcome {
        if let Evidence::Counterexample(run)
        | Evidence::Recurrent(run, _)
        | Evidence::Exhaustive { run: Some(run), .. } = &mut self.evidence
        {
            *run = map(run);
        }
        self
    }
}

impl From<Evidence> for Outcome {
    fn from(evidence: Evidence) -> Outcome {
        Outcome { evidence, explanation: None, statistics: Vec::new(), rounds: Vec::new() }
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
    /// The cycle does not come back to its first state, but stays in a set of states from each of which a fair cycle
    /// that shows the same leads into the set again. The judge takes no engine's word for it.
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
    /// The text of the one that was checked, where the user asked to see it.
    pub boolean_program: Option<String>,
    pub statistics: Vec<(&'static str, u64)>,
    pub time: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    /// Where each process is.
    pub control: Vec<LocationId>,
    pub condition: Expr,
}

/// That no run meets the goal.
#[derive(Clone, Debug)]
pub struct InductiveProof {
    /// The one that was asked about, or one that can meet the goal whenever that can.
    pub system: System,
    pub goal: Goal,
    /// Together they are inductive. A cut point that is not listed is never reached.
    pub invariants: Vec<Invariant>,
    /// The k of k-induction, where the invariants alone do not exclude the goal.
    pub depth: Option<usize>,
}

/// States from each of which a run goes on for ever and raises every mark again and again (Gupta, Henzinger,
/// Majumdar, Rybalchenko and Xu, "Proving non-termination", 2008).
#[derive(Clone, Debug)]
pub struct RecurrentSet {
    /// One process, whose runs of that kind are the fair runs that violate the query. No edge enters its first node.
    pub product: System,
    /// Flags that are false at each cut point, and that edges raise.
    pub marks: Vec<VarId>,
    pub cut_points: Vec<bool>,
    pub parts: Vec<RecurrentPart>,
}

/// The states at one cut point that meet a condition.
#[derive(Clone, Debug)]
pub struct RecurrentPart {
    pub node: LocationId,
    pub condition: Expr,
    /// For each mark, unsigned numbers that fall lexicographically until it is raised.
    pub ranks: Vec<Vec<Expr>>,
}
