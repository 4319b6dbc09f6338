//! What the fixpoint algorithms need from an encoding of a system's states.

use cverify_model::{Expr, Goal, ProcessId, Step, System, Value, VarId};

use super::meter::{Fallible, Meter};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Minus,
}

pub trait StateSet: Clone + PartialEq {
    fn is_empty(&self) -> bool;

    fn combine(&self, connective: Connective, other: &Self) -> Fallible<Self>;

    fn and(&self, other: &Self) -> Fallible<Self> {
        self.combine(Connective::And, other)
    }

    fn or(&self, other: &Self) -> Fallible<Self> {
        self.combine(Connective::Or, other)
    }

    fn minus(&self, other: &Self) -> Fallible<Self> {
        self.combine(Connective::Minus, other)
    }
}

/// A set of states for each node of a product's graph.
#[derive(Clone, PartialEq)]
pub struct Region<Set>(pub Vec<Set>);

impl<Set: StateSet> Region<Set> {
    pub fn single(states: &Set) -> Self {
        Region(vec![states.clone()])
    }

    pub fn add(&mut self, node: usize, states: &Set) -> Fallible<()> {
        self.0[node] = self.0[node].or(states)?;
        Ok(())
    }
}

impl<Set: StateSet> StateSet for Region<Set> {
    fn is_empty(&self) -> bool {
        self.0.iter().all(StateSet::is_empty)
    }

    fn combine(&self, connective: Connective, other: &Self) -> Fallible<Self> {
        let pairs = self.0.iter().zip(&other.0);
        pairs.map(|(left, right)| left.combine(connective, right)).collect::<Fallible<_>>().map(Region)
    }
}

/// An arc of a product's graph.
pub struct Arc<Set> {
    pub from: usize,
    pub to: usize,
    pub allowed: Set,
}

/// Something that a fair run does infinitely often: it takes a step by `mover`, or one along an arc from a state that
/// is listed for that arc.
pub struct Condition<Set> {
    pub states: Vec<Set>,
    pub mover: Option<ProcessId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A jump over many steps that start and end in one node of a product.
pub type Shortcut<Set> = (usize, Box<dyn Fn(&Set, Direction) -> Fallible<Set>>);

/// Steps here are the system's edges; the repetition of an ended state is not one.
pub trait Space {
    type Set: StateSet;

    fn system(&self) -> &System;

    fn meter(&self) -> &Meter;

    fn empty(&self) -> Self::Set;

    fn initial(&self) -> Self::Set;

    /// A set that holds every reachable state and is closed under steps.
    fn universe(&self) -> Self::Set;

    /// Whether the universe is the reachable states themselves, so that exploring again gains little.
    fn is_explored(&self) -> bool;

    /// Whether it is known that no steps lead from a state back to it.
    fn is_acyclic(&self) -> bool {
        false
    }

    /// Those of the states in which the atom is true.
    fn satisfying(&self, states: &Self::Set, atom: Expr) -> Fallible<Self::Set>;

    /// The bad states of a safety query, if an atom describes them.
    fn violating(&self, goal: Goal) -> Fallible<Option<Self::Set>>;

    /// The states that are ended or deadlocked.
    fn stuttering(&self) -> Fallible<Self::Set>;

    /// What weak fairness asks: for each process, the states in which it is excused from moving.
    fn excuses(&self) -> Fallible<Vec<(ProcessId, Self::Set)>>;

    /// The states one step away, by the given process or by any.
    fn image(&self, states: &Self::Set, direction: Direction, mover: Option<ProcessId>) -> Fallible<Self::Set>;

    /// The states and some more that steps lead to, among them all that are one step away. Every step starts, in the
    /// order of time, in an `allowed` state.
    fn sweep(&self, states: &Self::Set, allowed: &Self::Set, direction: Direction) -> Fallible<Self::Set>;

    /// One state of a set that is not empty.
    fn pick(&self, states: &Self::Set) -> Fallible<Self::Set>;

    /// One of the sources with a step from it to a single state, if there is any.
    fn step_into(
        &self,
        sources: &Self::Set,
        target: &Self::Set,
        mover: Option<ProcessId>,
    ) -> Fallible<Option<(Self::Set, Step)>>;

    /// In a single state, the values of the variables that start arbitrary.
    fn arbitrary_values(&self, state: &Self::Set) -> Vec<(VarId, Value)>;

    /// Jumps that do many iterations at once of the loops through the `active` states.
    fn shortcuts(&self, _: &[Arc<Self::Set>], _active: &Region<Self::Set>) -> Fallible<Vec<Shortcut<Self::Set>>> {
        Ok(Vec::new())
    }

    /// States on cycles within `inside` that meet all the conditions, at least one from each such cycle, if they can be
    /// had without following the cycles step by step.
    fn cyclic(
        &self,
        _: &[Arc<Self::Set>],
        _inside: &Region<Self::Set>,
        _: &[Condition<Self::Set>],
    ) -> Fallible<Option<Region<Self::Set>>> {
        Ok(None)
    }
}
