//! Counts the steps of decision-diagram operations, so that any of them can be stopped half-way.

use std::cell::{Cell, RefCell};

use cverify_model::{Budget, Stop};

use crate::tuning::symbolic::STEPS_PER_UNIT_OF_WORK;

/// Why a computation ended without an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Budget(Stop),
    #[error("the decision diagrams outgrew the node limit")]
    Nodes,
    /// The allowance of a [`Meter::attempt`] is used up.
    #[error("{}", Stop::Work)]
    Effort,
    /// The system is outside what the engine handles, for this reason.
    #[error("{0}")]
    Declined(String),
}

pub type Fallible<T> = Result<T, Halt>;

pub struct Meter {
    budget: RefCell<Budget>,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    limit: Cell<u64>,
}

impl Meter {
    const STEPS_BETWEEN_CHECKS: u64 = 4096;

    pub fn new(budget: &Budget) -> Meter {
        Meter {
            budget: budget.clone().into(),
            steps: Cell::new(0),
            next_check: Cell::new(0),
            limit: Cell::new(u64::MAX),
        }
    }

    pub fn budget(&self) -> Budget {
        self.budget.borrow().clone()
    }

    /// The steps that the budget's work allows.
    pub fn steps_left(&self) -> u64 {
        self.budget.borrow().work_left().map_or(u64::MAX, |work| work.saturating_mul(STEPS_PER_UNIT_OF_WORK))
    }

    /// Charges all further steps to another budget.
    pub fn draw_on(&self, budget: &Budget) {
        self.budget.replace(budget.clone());
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    #[inline(always)]
    pub fn charge(&self, steps: u64) -> Fallible<()> {
        let total = self.steps.get() + steps;
        self.steps.set(total);
        if total < self.next_check.get() { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&self) -> Fallible<()> {
        let unpaid = self.steps() + Self::STEPS_BETWEEN_CHECKS - self.next_check.get();
        self.next_check.set(self.steps() + Self::STEPS_BETWEEN_CHECKS);
        self.budget.borrow().spend(unpaid / STEPS_PER_UNIT_OF_WORK).map_err(Halt::Budget)?;
        if self.steps() > self.limit.get() { Err(Halt::Effort) } else { Ok(()) }
    }

    /// Runs a computation that the caller can do without. `None` if it needs more steps, or too many nodes.
    pub fn attempt<T>(&self, steps: u64, compute: impl FnOnce() -> Fallible<T>) -> Fallible<Option<T>> {
        let outer = self.limit.get();
        self.limit.set(outer.min(self.steps().saturating_add(steps)));
        let result = compute();
        self.limit.set(outer);
        match result {
            Err(Halt::Effort | Halt::Nodes) if self.steps() <= outer => Ok(None),
            result => result.map(Some),
        }
    }
}
