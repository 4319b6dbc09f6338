//! Looks for an execution of a litmus test.
//!
//! It picks a path for each thread, and then for one location after another the order of its writes and what its reads
//! see. Each location is coherent by construction. A choice is dropped as soon as the final state cannot be the one that is
//! wanted, or the part of the graph that is fixed breaks an axiom.

use std::collections::BTreeSet;

use cverify_model::{Budget, Order, Stop};

use super::paths::{Path, paths};
use super::{Observed, Test, Value};
use crate::graph::{Event, Graph, INITIAL, Kind};
use crate::{MemoryModel, axioms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The state of the test's last clause.
    State,
    Race,
}

#[derive(Clone, Debug)]
pub struct Execution {
    pub graph: Graph,
    /// For each event: what it reads or writes, and the position of its statement in the text.
    pub notes: Vec<(Value, usize)>,
    pub race: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GaveUp {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("the test has too many values or paths")]
    TooLarge,
}

/// The order of one location's writes, and each of its reads with what it sees.
#[derive(Clone)]
struct History {
    writes: Vec<usize>,
    reads: Vec<(usize, usize)>,
}

struct Search<'a> {
    test: &'a Test,
    model: MemoryModel,
    goal: Goal,
    stronger: Stronger<'a>,
    budget: &'a Budget,
    paths: &'a [Vec<Path>],
    /// For each thread, all that it and the later ones may write.
    writable: Vec<BTreeSet<(usize, Value)>>,
    chosen: Vec<&'a Path>,
}

fn accesses(path: &Path, kind: Kind) -> impl Iterator<Item = (usize, Value)> {
    path.events
        .iter()
        .zip(&path.notes)
        .filter(move |(event, _)| event.kind == kind)
        .filter_map(|(event, note)| Some((event.location?, note.0)))
}

/// May give another graph for the axioms to look at, with more order in it.
type Stronger<'a> = &'a dyn Fn(&Execution) -> Option<Graph>;

pub fn search(
    test: &Test,
    model: MemoryModel,
    goal: Goal,
    stronger: Stronger,
    budget: &Budget,
) -> Result<Option<Execution>, GaveUp> {
    let paths = &paths(test, model).ok_or(GaveUp::TooLarge)?;
    let from = |first: usize| paths[first..].iter().flatten().flat_map(|path| accesses(path, Kind::Write)).collect();
    let writable = (0..=paths.len()).map(from).collect();
    Ok(Search { test, model, goal, stronger, budget, paths, writable, chosen: Vec::new() }.choose_path()?)
}

impl Search<'_> {
    fn may_be_wanted(&self, last: &impl Fn(usize) -> Option<Value>) -> bool {
        let value = |observed: &Observed| match observed {
            Observed::Constant(value) => Some(*value),
            Observed::Register(thread, name) => {
                Some(self.chosen.get(*thread)?.registers.get(name).copied().unwrap_or(Value::Number(0)))
            }
            Observed::Location(location) => last(*location),
        };
        self.test.filter.truth(&value) != Some(false)
            && (self.goal == Goal::Race || self.test.wanted.truth(&value) != Some(false))
    }

    fn choose_path(&mut self) -> Result<Option<Execution>, Stop> {
        self.budget.spend(1 + self.chosen.len() as u64)?;
        let of_chosen = |kind| self.chosen.iter().flat_map(move |path| accesses(path, kind));
        let is_written = |read: (usize, Value)| {
            self.test.locations[read.0].1 == read.1
                || self.writable[self.chosen.len()].contains(&read)
                || of_chosen(Kind::Write).any(|write| write == read)
        };
        if !self.may_be_wanted(&|_| None) || !of_chosen(Kind::Read).all(is_written) {
            return Ok(None);
        }
        let Some(paths) = self.paths.get(self.chosen.len()) else { return self.order_accesses() };
        for path in paths {
            self.chosen.push(path);
            if let Some(found) = self.choose_path()? {
                return Ok(Some(found));
            }
            self.chosen.pop();
        }
        Ok(None)
    }

    fn order_accesses(&self) -> Result<Option<Execution>, Stop> {
        let mut execution = assemble(self.test, &self.chosen);
        let mut all = Vec::new();
        for location in 0..self.test.locations.len() {
            let Execution { graph, notes, .. } = &execution;
            let of_thread = |thread| {
                let is_own = |&id: &usize| {
                    (graph.events[id].thread, graph.events[id].location) == (thread, Some(location))
                        && graph.events[id].kind != Kind::Fence
                };
                (0..graph.events.len()).filter(is_own).collect()
            };
            let (queues, mut histories): (Vec<Vec<usize>>, _) =
                ((0..self.chosen.len()).map(of_thread).collect(), Vec::new());
            let start = History { writes: vec![location], reads: Vec::new() };
            self.extend(&execution, start, queues.iter().map(Vec::as_slice).collect(), 0, &mut histories)?;
            histories.retain(|it| {
                self.may_be_wanted(&|other| it.writes.last().filter(|_| other == location).map(|&last| notes[last].0))
            });
            if histories.is_empty() {
                return Ok(None);
            }
            all.push((location, histories));
        }
        all.sort_by_key(|(_, histories)| histories.len());
        Ok(self.choose_history(&mut execution, &all)?.then_some(execution))
    }

    /// Adds every coherent way to go on with each thread's remaining accesses. Reads of one write are listed by thread,
    /// from `first` on, so that none is found twice.
    fn extend(
        &self,
        execution: &Execution,
        history: History,
        queues: Vec<&[usize]>,
        first: usize,
        found: &mut Vec<History>,
    ) -> Result<(), Stop> {
        self.budget.spend(1)?;
        let (events, last) = (&execution.graph.events, *history.writes.last().expect("there is a first value"));
        for (thread, queue) in queues.iter().enumerate().filter(|(_, queue)| !queue.is_empty()) {
            let is_update = queue
                .get(1)
                .is_some_and(|&write| events[write].kind == Kind::Write && events[write].source == Some(queue[0]));
            let (taken, is_read) = (&queue[..1 + usize::from(is_update)], events[queue[0]].kind == Kind::Read);
            if is_read && (execution.notes[queue[0]].0 != execution.notes[last].0 || (!is_update && thread < first)) {
                continue;
            }
            let (mut longer, mut rest) = (history.clone(), queues.clone());
            longer.reads.extend(is_read.then_some((queue[0], last)));
            longer.writes.extend(taken.iter().filter(|&&it| events[it].kind == Kind::Write));
            rest[thread] = &queue[taken.len()..];
            self.extend(execution, longer, rest, if is_read && !is_update { thread } else { 0 }, found)?;
        }
        found.extend(queues.iter().all(|queue| queue.is_empty()).then_some(history));
        Ok(())
    }

    fn choose_history(&self, execution: &mut Execution, open: &[(usize, Vec<History>)]) -> Result<bool, Stop> {
        let Execution { graph, notes, .. } = &*execution;
        if !self.may_be_wanted(&|location| graph.coherence[location].last().map(|&last| notes[last].0)) {
            return Ok(false);
        }
        let stronger = (self.stronger)(execution);
        if open.first().is_none_or(|(_, histories)| histories.len() > 1) {
            self.budget.spend(10 * graph.events.len() as u64)?;
            if !axioms::is_consistent(stronger.as_ref().unwrap_or(graph), self.model) {
                return Ok(false);
            }
        }
        let Some(((location, histories), later)) = open.split_first() else {
            let races = |graph| axioms::races(graph, self.model).first().copied();
            let is_mended = || stronger.as_ref().is_some_and(|it| races(it).is_none());
            execution.race = (self.goal == Goal::Race && !is_mended()).then(|| races(graph)).flatten();
            return Ok(self.goal == Goal::State || execution.race.is_some());
        };
        for History { writes, reads } in histories {
            execution.graph.coherence[*location].clone_from(writes);
            for &(read, write) in reads {
                execution.graph.events[read].source = Some(write);
            }
            if self.choose_history(execution, later)? {
                return Ok(true);
            }
        }
        execution.graph.coherence[*location].clear();
        for &(read, _) in &histories[0].reads {
            execution.graph.events[read].source = None;
        }
        Ok(false)
    }
}

/// The first values, each at its location's number, and then the paths' events. No read sees anything yet.
pub(super) fn assemble(test: &Test, paths: &[&Path]) -> Execution {
    let locations = test.locations.iter().enumerate();
    let (mut events, mut notes): (Vec<_>, Vec<_>) = locations
        .map(|(it, (_, value))| (Event::new(INITIAL, Kind::Write, Some(it), Order::Plain), (*value, 0)))
        .unzip();
    for path in paths {
        let start = events.len();
        for mut event in path.events.iter().cloned() {
            let dependencies = &mut event.dependencies;
            for earlier in [&mut dependencies.address, &mut dependencies.data, &mut dependencies.control]
                .into_iter()
                .flatten()
                .chain(&mut event.source)
            {
                *earlier += start;
            }
            events.push(event);
        }
        notes.extend(&path.notes);
    }
    Execution { graph: Graph { events, coherence: vec![Vec::new(); test.locations.len()] }, notes, race: None }
}
