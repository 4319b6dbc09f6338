//! Ways to visit fewer states, or to take fewer steps, that keep the answer.

mod counters;
mod footprint;
mod sleep;
mod stubborn;
mod symmetry;

use cverify_model::{Goal, Query};

use super::machine::{Machine, Successors};
use crate::tuning::explicit::{MAX_CREDIT, REWARD, TRIED_WITHOUT_CREDIT};
use counters::CounterSets;
use stubborn::StubbornSets;

pub use sleep::{Asleep, SleepSets};
pub use symmetry::Symmetry;

/// Which reductions are on. The default has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reductions {
    /// States that no other process and no atom can tell from the next are not stored.
    pub merge: bool,
    pub stubborn: bool,
    pub sleep: bool,
    pub symmetry: bool,
    /// Independent transitions of a net fire as one step.
    pub covering: bool,
}

impl Reductions {
    pub const NONE: Reductions =
        Reductions { merge: false, stubborn: false, sleep: false, symmetry: false, covering: false };
}

impl Default for Reductions {
    fn default() -> Reductions {
        Reductions { merge: true, stubborn: true, sleep: true, symmetry: true, covering: true }
    }
}

enum Method {
    Processes(StubbornSets),
    Counters(CounterSets),
}

/// Chooses, in a state, invisible steps that are enough to take. The search adds the condition on cycles.
pub struct PartialOrder {
    method: Method,
    /// Grows with each success and shrinks with each failure. Without any, few states are tried.
    credit: u32,
    asked: u64,
    reduced: u64,
}

impl PartialOrder {
    /// The query is one of safety, or an LTL formula without `X`.
    pub fn new(machine: &mut Machine, query: &Query, reductions: Reductions) -> Option<PartialOrder> {
        let method = match machine.system.counter_rules() {
            Some(rules) if reductions.stubborn || reductions.covering => {
                let may_cover = reductions.covering && matches!(query, Query::Safety(Goal::Deadlock));
                Method::Counters(CounterSets::new(machine, &rules, reductions.stubborn, may_cover))
            }
            _ if reductions.stubborn && machine.processes().count() > 1 => {
                Method::Processes(StubbornSets::new(machine, query))
            }
            _ => return None,
        };
        Some(PartialOrder { method, credit: MAX_CREDIT, asked: 0, reduced: 0 })
    }

    /// Whether so few states could be reduced that looking costs more than it saves.
    pub fn is_fruitless(&self) -> bool {
        self.reduced < self.asked / 4
    }

    /// Whether it found something better than all steps; `out`, which was empty, then has their successors.
    pub fn reduce(&mut self, machine: &mut Machine, state: &[u64], out: &mut Successors) -> bool {
        self.asked += 1;
        if self.credit == 0 && !self.asked.is_multiple_of(TRIED_WITHOUT_CREDIT) {
            return false;
        }
        self.add_successors(machine, state, out);
        let is_reduced = !out.is_empty();
        self.reduced += u64::from(is_reduced);
        self.credit = if is_reduced { self.credit + REWARD } else { self.credit.saturating_sub(1) };
        self.credit = self.credit.min(MAX_CREDIT);
        is_reduced
    }

    /// Depends on the state alone. Adds nothing where all steps are needed.
    pub fn add_successors(&mut self, machine: &mut Machine, state: &[u64], out: &mut Successors) {
        match &mut self.method {
            Method::Processes(sets) => sets.add_successors(machine, state, out),
            Method::Counters(sets) => sets.add_successors(machine, state, out),
        }
    }
}
