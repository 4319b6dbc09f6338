//! Runs the threads in turn, each under the latest guarantees of the others, until no guarantee changes.
//!
//! A new guarantee replaces the old, so that what was assumed too early leaves no trace. The values that a cell is given
//! are widened once they keep growing. If that does not end the rounds, whole guarantees only grow from then on.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use cverify_model::Budget;

use crate::GaveUp;
use crate::fixpoint::Summaries;
use crate::guarantee::{Guarantee, Start, Starts, Table};
use crate::program::Program;
use crate::protocol::{Origin, Protocol};
use crate::rely::Rely;
use crate::step::Machine;
use crate::store::Cell;
use crate::tuning::{CHANGES_BY_REPLACING, GROWTHS_BEFORE_WIDENING, MOST_CHANGES, WORK_PER_DIGEST};
use crate::value::Value;

/// The invariants of one thread, and what they take for granted.
pub struct Thread<'a> {
    pub rely: Rely<'a>,
    pub summaries: Summaries,
    /// [`Protocol::changes`] when they were begun.
    pub changes: u32,
}

/// What all threads do.
pub struct Invariants<'a> {
    pub program: &'a Program<'a>,
    pub protocol: &'a RefCell<Protocol>,
    pub table: Table,
    /// By their indices. `None` for one that no run starts.
    pub threads: Vec<Option<Thread<'a>>>,
}

/// A thread's runs so far.
#[derive(Clone, Default)]
struct Record {
    /// The number of its last run, among those of all threads.
    turn: u64,
    /// Of its guarantee.
    changes: u32,
    is_widened: bool,
}

/// All that a thread has given each cell, and how often that has grown.
type Hulls = BTreeMap<(usize, Cell), (Value, u32)>;

/// None for a thread that no run starts.
pub fn starts_of(index: usize, table: &Table, program: &Program, protocol: &Protocol) -> Vec<Start> {
    if let Origin::Process(_) = protocol.origin(index) {
        return vec![Start::default()];
    }
    let mut all = Starts::default();
    for start in table.iter().filter_map(|guarantee| guarantee.children.get(&(index as u16))).flat_map(Starts::iter) {
        all.add(start.clone(), program, &Value::join);
    }
    all.iter().cloned().collect()
}

pub fn solve<'a>(
    program: &'a Program<'a>,
    protocol: &'a RefCell<Protocol>,
    budget: &Budget,
) -> Result<Invariants<'a>, GaveUp> {
    for (number, &procedure) in program.model.processes.iter().enumerate() {
        protocol.borrow_mut().thread(Origin::Process(number), procedure);
    }
    let mut found = Invariants { program, protocol, table: Table::new(), threads: Vec::new() };
    let (mut hulls, mut records) = (Hulls::new(), Vec::<Record>::new());
    let mut turn = 0;
    loop {
        let count = protocol.borrow().threads.len();
        found.table.resize_with(count, Rc::default);
        found.threads.resize_with(count, || None);
        records.resize(count, Record::default());
        // What a thread has changed itself seldom changes its next run, so that can wait.
        let stale = (0..count).filter(|&index| !found.is_current(index));
        let Some(index) = stale.min_by_key(|&index| (found.knows(index, |it| it != index), records[index].turn)) else {
            return Ok(found);
        };
        let (record, known) = (&mut records[index], found.table[index].clone());
        let mut guarantee = found.run(index, budget)?;
        (record.turn, turn) = (turn + 1, turn + 1);
        let (is_covered, replaces) = (guarantee.is_within(&known, program), record.changes < CHANGES_BY_REPLACING);
        if !replaces && !is_covered {
            let later = std::mem::replace(&mut guarantee, Guarantee::clone(&known));
            guarantee.widen(&later, program);
        }
        // The first run after a widening narrows it again.
        let shrinks = std::mem::take(&mut record.is_widened)
            || guarantee.effects.len() < known.effects.len()
            || (guarantee.is_empty() && !known.is_empty());
        if !is_covered || (shrinks && (replaces || found.threads[index].is_none())) {
            record.is_widened = widen(&mut guarantee, index, &mut hulls);
            found.table[index] = Rc::new(guarantee);
            record.changes += 1;
        }
        if record.changes > MOST_CHANGES {
            return Err(GaveUp::Rounds);
        }
    }
}

impl Invariants<'_> {
    /// Whether the thread was last run under what is known now.
    pub fn is_current(&self, index: usize) -> bool {
        let is_started = matches!(self.protocol.borrow().origin(index), Origin::Process(_))
            || self.table.iter().any(|it| it.children.contains_key(&(index as u16)));
        let is_idle = !is_started && self.table[index].is_empty();
        is_idle || self.knows(index, |_| true)
    }

    /// Whether the thread was last run under the latest guarantees of the chosen ones.
    fn knows(&self, index: usize, is_chosen: impl Fn(usize) -> bool) -> bool {
        self.threads[index].as_ref().is_some_and(|Thread { rely, changes, .. }| {
            let is_kept = |(at, now): (usize, &Rc<Guarantee>)| match rely.table.get(at) {
                Some(then) => Rc::ptr_eq(then, now),
                None => now.is_empty(),
            };
            let mut chosen = self.table.iter().enumerate().filter(|it| is_chosen(it.0));
            *changes == self.protocol.borrow().changes && chosen.all(is_kept)
        })
    }

    fn run(&mut self, index: usize, budget: &Budget) -> Result<Guarantee, GaveUp> {
        let (program, protocol) = (self.program, self.protocol);
        let is_comparable =
            |it: &Thread| it.changes == protocol.borrow().changes && self.table[index].children.is_empty();
        let earlier = self.threads[index].take().filter(is_comparable).map(|it| it.summaries.outermost);
        let starts = starts_of(index, &self.table, program, &protocol.borrow());
        let Some(first) = starts.first() else { return Ok(Guarantee::default()) };
        let (id, procedure, changes) = {
            let it = protocol.borrow();
            (it.thread_at(index), it.threads[index], it.changes)
        };
        let (rely, mut summaries) = (Rely::new(program, protocol, id, &self.table), Summaries::default());
        summaries.earlier = earlier.unwrap_or_default();
        budget.spend(WORK_PER_DIGEST * rely.size() as u64)?;
        let mut machine = Machine::new(&rely, first, program.is_concurrent, budget);
        for start in &starts {
            let Some(state) = machine.begin_thread(procedure, start)? else { continue };
            for exit in summaries.call(&mut machine, procedure, state)?.exits.states() {
                machine.end_thread(exit);
            }
        }
        let (name, steps, guarantee) = (&program.model.procedures[procedure].name, machine.steps, machine.guarantee);
        tracing::debug!(index, name, steps, starts = starts.len(), digests = guarantee.effects.len());
        self.threads[index] = Some(Thread { rely, summaries, changes });
        Ok(guarantee)
    }
}

/// Says whether it has changed anything.
fn widen(guarantee: &mut Guarantee, thread: usize, hulls: &mut Hulls) -> bool {
    let (mut written, mut widened) = (crate::guarantee::Effects::default(), BTreeMap::new());
    for (&cell, value) in guarantee.effects.values().flat_map(|effects| &effects.writes) {
        written.add_write(cell, value, &Value::join);
    }
    for (cell, value) in written.writes {
        let (hull, growths) = hulls.entry((thread, cell)).or_insert_with(|| (value.clone(), 0));
        if !value.is_within(hull) {
            *growths += 1;
            let joined = hull.join(&value);
            *hull = if *growths > GROWTHS_BEFORE_WIDENING {
                hull.combine(&value, &|own, theirs| own.widen(theirs, &[]))
            } else {
                joined.clone()
            };
            widened.extend((*hull != joined).then(|| (cell, hull.clone())));
        }
    }
    for (cell, value) in guarantee.effects.values_mut().flat_map(|effects| &mut effects.writes) {
        if let Some(hull) = widened.get(cell).filter(|_| !value.is_single()) {
            *value = hull.clone();
        }
    }
    !widened.is_empty()
}
