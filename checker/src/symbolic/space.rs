//! What the fixpoint algorithms need from an encoding of a system's states.

use cverify_model::{Expr, Goal, ProcessId, Step, System, Value, VarId};

use super::meter::{Fallible, Meter};
use super::product::{Condition, Product, Region};

pub trait StateSet: Clone + PartialEq {
    fn is_empty(&self) -> bool;
    fn and(&self, other: &Self) -> Fallible<Self>;
    fn or(&self, other: &Self) -> Fallible<Self>;
    fn minus(&self, other: &Self) -> Fallible<Self>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A jump over many steps that start and end in one node of a product.
pub type Shortcut<'a, Set> = (usize, Box<dyn Fn(&Set, Direction) -> Fallible<Set> + 'a>);

/// Steps here are the system's edges; the repetition of an ended state is not one.
pub trait Space: Sized {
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
    fn shortcuts(&self, _: &Product<Self>, _active: &Region<Self>) -> Fallible<Vec<Shortcut<'_, Self::Set>>> {
        Ok(Vec::new())
    }

    /// States on cycles within `inside` that meet all the conditions, at least one from each such cycle, if they can be
    /// had without following the cycles step by step.
    fn cyclic(
        &self,
        _: &Product<Self>,
        _inside: &Region<Self>,
        _: &[Condition<Self>],
    ) -> Fallible<Option<Region<Self>>> {
        Ok(None)
    }
}
