//! Rules out deadlocks from the states in which each thread can stand still.
//!
//! In a deadlock every thread is in such a state, and all of them agree. So a state goes if a thread that has been started
//! has none that agrees with it, or if a counter is above its own share and no state that agrees holds the rest. In a cycle of
//! waits, each state needs one of the thread that it awaits. What survives these rules may be a deadlock.

use std::collections::BTreeSet;
use std::rc::Rc;

use cverify_model::{Budget, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Place;
use crate::memory::started;
use crate::program::Program;
use crate::protocol::{Origin, Protocol};
use crate::races::agree;
use crate::rely::View;
use crate::state::State;
use crate::value::{Base, Symbol, ThreadId, Value};

/// A thread that is blocked, or has ended.
pub struct Stopped {
    thread: ThreadId,
    view: Rc<View>,
    place: Place,
    /// It keeps the program alive.
    waits: bool,
    /// No other thread can move meanwhile.
    is_atomic: bool,
    awaited: Option<Value>,
}

impl Stopped {
    pub fn new(thread: ThreadId, state: &State, place: Place, waits: bool, awaited: Option<Value>) -> Stopped {
        Stopped { thread, view: state.view.clone(), place, waits, is_atomic: state.section.depth > 0, awaited }
    }
}

/// A stop, with its view by number.
type Key = (ThreadId, u32, Option<Place>, bool, Option<Value>);

#[derive(Default)]
pub struct Stops {
    all: Vec<Stopped>,
    seen: FxHashSet<Key>,
}

impl Stops {
    pub fn add(&mut self, it: Stopped) {
        let place = (it.waits || it.is_atomic || it.awaited.is_some()).then_some(it.place);
        if self.seen.insert((it.thread, it.view.id, place, it.is_atomic, it.awaited.clone())) {
            self.all.push(it);
        }
    }

    /// The places of deadlocks, and of cycles of waits.
    pub fn possible(
        &self,
        program: &Program,
        protocol: &Protocol,
        budget: &Budget,
    ) -> Result<(BTreeSet<Place>, BTreeSet<Place>), Stop> {
        let mut agreeing = FxHashMap::default();
        let mut together = |first: &Stopped, second: &Stopped| {
            let work_out =
                || agree((first.thread, &first.view.knowledge), (second.thread, &second.view.knowledge), program);
            first.is_atomic
                || second.is_atomic
                || *agreeing
                    .entry((first.thread, first.view.id, second.thread, second.view.id))
                    .or_insert_with(work_out)
        };
        let threads: Vec<ThreadId> = (0..protocol.threads.len()).map(|index| protocol.thread_at(index)).collect();
        let is_process = |thread: ThreadId| matches!(protocol.origin(thread.index.into()), Origin::Process(_));
        let stuck = survivors(self.all.iter().collect(), budget, |own, all| {
            let knowledge = &own.view.knowledge;
            let exists = |&&other: &&ThreadId| {
                other != own.thread
                    && (is_process(other)
                        || knowledge.find(started(other, program)).is_some_and(|it| it.value.only() == Some(1)))
            };
            let held =
                knowledge.0.iter().filter(|it| protocol.counts(it.cell) && program.initial(it.cell).only() == Some(0));
            let mut held = held.filter(|it| it.value.numbers().read(false).low > it.share.into());
            own.is_atomic
                || (threads
                    .iter()
                    .filter(exists)
                    .all(|&thread| all.iter().any(|other| other.thread == thread && together(own, other)))
                    && held.all(|it| {
                        all.iter().any(|other| {
                            other.view.knowledge.find(it.cell).is_some_and(|it| it.share > 0) && together(own, other)
                        })
                    }))
        })?;
        let number = |thread: ThreadId| match protocol.origin(thread.index.into()) {
            Origin::Process(number) => Value::exactly(number as u64, 32),
            _ => Value::symbol(Symbol::new(Base::Thread(thread), 0), 32),
        };
        let in_cycles = survivors(self.all.iter().filter(|it| it.awaited.is_some()).collect(), budget, |own, all| {
            let awaits = |thread: &Value| own.awaited.as_ref().is_some_and(|awaited| awaited.meets(thread));
            let itself =
                if own.thread.is_unique { number(own.thread) } else { Value::symbol(Symbol::new(Base::Me, 0), 32) };
            awaits(&itself) || all.iter().any(|other| awaits(&number(other.thread)) && together(own, other))
        })?;
        Ok((
            stuck.iter().filter(|it| it.waits || it.is_atomic).map(|it| it.place).collect(),
            in_cycles.iter().map(|it| it.place).collect(),
        ))
    }
}

/// The largest part of the states in which each is supported.
fn survivors<'a>(
    mut states: Vec<&'a Stopped>,
    budget: &Budget,
    mut is_supported: impl FnMut(&Stopped, &[&Stopped]) -> bool,
) -> Result<Vec<&'a Stopped>, Stop> {
    while states.iter().any(|it| it.waits || it.awaited.is_some()) {
        let mut kept = Vec::new();
        for &state in &states {
            budget.spend(1 + states.len() as u64 / 8)?;
            kept.extend(is_supported(state, &states).then_some(state));
        }
        if std::mem::replace(&mut states, kept).len() == states.len() {
            break;
        }
    }
    Ok(states)
}
