//! Steps that change each counter by itself, as chains of what they do at each level.

use cverify_model::system::CounterTest;
use indexmap::IndexSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Add(i64),
    Set(u64),
}

/// What an event does to one counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local {
    at_least: u64,
    below: u64,
    pub change: Change,
}

/// An event from some level down. Events that end alike share their parts, and with them their cached results.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    pub level: usize,
    pub local: Local,
    pub rest: PartId,
}

pub type PartId = u32;

/// Does nothing.
pub const DONE: PartId = 0;

pub struct Events {
    pub parts: Vec<Part>,
    /// Each event's first part.
    pub first: Vec<PartId>,
    /// The distinct first parts at each level.
    pub starting: Vec<Vec<PartId>>,
    /// The greatest value that the counter of each level may take.
    pub limits: Vec<u64>,
}

impl Local {
    pub const KEEP: Local = Local { at_least: 0, below: u64::MAX, change: Change::Add(0) };

    pub fn new(test: CounterTest, change: Change) -> Local {
        Local { at_least: test.at_least, below: test.below.unwrap_or(u64::MAX), change }
    }

    /// The value after the event, if it is enabled.
    #[inline(always)]
    pub fn after(&self, value: u32) -> Option<u64> {
        let value = u64::from(value);
        (self.at_least <= value && value < self.below).then_some(match self.change {
            Change::Add(amount) => value.saturating_add_signed(amount),
            Change::Set(constant) => constant,
        })
    }
}

impl Events {
    /// `limits` has an entry for each level, from the unused level 0 up.
    pub fn new(events: Vec<Vec<(usize, Local)>>, limits: Vec<u64>) -> Events {
        let mut parts = IndexSet::from([Part { level: 0, local: Local::KEEP, rest: DONE }]);
        let mut starting = vec![Vec::new(); limits.len()];
        let mut first = Vec::new();
        for mut locals in events {
            locals.sort_by_key(|&(level, _)| level);
            let prepend = |rest, (level, local)| parts.insert_full(Part { level, local, rest }).0 as PartId;
            let top = locals.into_iter().fold(DONE, prepend);
            starting[parts[top as usize].level].push(top);
            first.push(top);
        }
        for tops in &mut starting {
            tops.sort_unstable();
            tops.dedup();
        }
        Events { parts: parts.into_iter().collect(), first, starting, limits }
    }
}
