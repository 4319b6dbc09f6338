//! The explorer's state as a plain graph for the axioms, and as a run for the judge.

use cverify_model::interpreter::Sighting;
use cverify_model::{Move, Notation, Order, Value, VarId, Witness};
use cverify_smt::Solved;

use super::Violation;
use super::history::{Event, Nature, WHOLE};
use super::machine::Machine;
use super::value::Val;
use crate::graph::{self, Dependencies, Graph, INITIAL, Kind, Role};
use crate::run::{Ending, Origin, Run};
use crate::{MemoryModel, axioms};

/// The model keeps only some of what orders the kernel's accesses. A proof must not count on the rest, and a
/// counterexample must stand even with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bias {
    Weaker,
    Stronger,
}

struct Exported {
    graph: Graph,
    /// For each of the explorer's events its number in the graph, for each of those the explorer's, and each location's cell.
    numbers: Vec<Option<usize>>,
    events: Vec<Option<usize>>,
    cells: Vec<usize>,
}

impl Machine<'_> {
    /// The events before it happen before all others.
    pub fn first_concurrent(&self) -> usize {
        let history = &self.state.history;
        let signal = history.numbers.get(&(None, 1)).and_then(|&cell| history.cells[cell].history.first());
        signal.map_or(0, |&signal| {
            history.events[..signal]
                .iter()
                .rposition(|it| it.moves != history.events[signal].moves)
                .map_or(0, |last| last + 1)
        })
    }

    /// Asks the axioms about the graph, in which the function gives an event's number.
    pub fn ask<T>(
        &mut self,
        bias: Bias,
        question: impl FnOnce(&Graph, &dyn Fn(usize) -> usize, MemoryModel) -> T,
    ) -> T {
        let Exported { graph, numbers, .. } = self.export(bias);
        self.work += (graph.events.len() * graph.events.len() / 16) as u64;
        question(&graph, &|event| numbers[event].expect("threads share its cell"), self.memory)
    }

    fn export(&self, bias: Bias) -> Exported {
        let (history, first) = (&self.state.history, self.first_concurrent());
        let mut all = Exported {
            graph: Graph::default(),
            numbers: vec![None; history.events.len()],
            events: Vec::new(),
            cells: Vec::new(),
        };
        let is_kept = |cell: usize| {
            let mut events =
                history.cells[cell].history.iter().filter(|&&it| it >= first).map(|&it| &history.events[it]).peekable();
            let thread = events.peek().map(|it| it.thread);
            let matters = events.clone().any(|it| !it.continues)
                && events.any(|it| it.order != Order::Plain || Some(it.thread) != thread);
            history.cells[cell].is_shared && thread.is_some() && (matters || bias == Bias::Stronger)
        };
        all.cells = (0..history.cells.len()).filter(|&cell| is_kept(cell)).collect();
        let add = |all: &mut Exported, event, origin| {
            all.graph.events.push(event);
            all.events.push(origin);
            all.events.len() - 1
        };
        for location in 0..all.cells.len() {
            add(&mut all, graph::Event::new(INITIAL, Kind::Write, Some(location), Order::Plain), None);
        }
        for (id, event) in history.events.iter().enumerate().skip(first) {
            let Ok(location) = event.cell.map(|cell| all.cells.binary_search(&cell)).transpose() else { continue };
            // What the kernel's other primitives order is not modelled.
            let is_fenced = self.memory == MemoryModel::Lkmm
                && bias == Bias::Stronger
                && event.nature == Nature::Exclusive
                && event.order != Order::Relaxed
                && event.role == Role::None;
            let fence = graph::Event::new(event.thread, Kind::Fence, None, Order::Sequential);
            (is_fenced && event.kind == Kind::Write).then(|| add(&mut all, fence.clone(), None));
            let mut exported =
                graph::Event { role: event.role, ..graph::Event::new(event.thread, event.kind, location, event.order) };
            // The model does not tell a load from a failed update.
            if bias == Bias::Stronger && (event.kind, event.nature) == (Kind::Read, Nature::Atomic) {
                exported.role = Role::FailedUpdate;
            }
            exported.source =
                event.source.and_then(|it| all.numbers[it]).or(location.filter(|_| event.kind == Kind::Read));
            // x86 gives a lock up with an ordinary store.
            exported.source = exported.source.filter(|_| (self.memory, event.role) != (MemoryModel::Tso, Role::Unlock));
            if self.memory == MemoryModel::Lkmm && location.is_some() {
                exported.dependencies = self.dependencies(event, &all.numbers[..id], bias);
            }
            all.numbers[id] = Some(add(&mut all, exported, Some(id)));
            is_fenced.then(|| add(&mut all, fence, None));
        }
        let writes = |(location, &cell): (usize, &usize)| {
            let later = history.cells[cell]
                .history
                .iter()
                .filter(|&&it| history.is_write(it))
                .filter_map(|&it| all.numbers[it]);
            [location].into_iter().chain(later).collect()
        };
        all.graph.coherence = all.cells.iter().enumerate().map(writes).collect();
        all
    }

    fn dependencies(&self, event: &Event, earlier: &[Option<usize>], bias: Bias) -> Dependencies {
        let history = &self.state.history;
        let reads = |taint: u32, or_pointers: bool| {
            let is_source = |read: &Event| {
                let variable = read.cell.and_then(|cell| history.cells[cell].variable);
                let is_pointer = variable.is_some_and(|it| self.model.variables[it].notation == Notation::Pointer);
                let own = read.moves.start as u32 + 1;
                own == taint || (bias == Bias::Stronger && (own < taint || (or_pointers && is_pointer)))
            };
            let own = earlier
                .iter()
                .zip(&history.events)
                .filter(|(_, it)| (it.thread, it.kind) == (event.thread, Kind::Read) && it.moves != event.moves);
            own.filter(|(_, read)| is_source(read)).filter_map(|(number, _)| *number).collect()
        };
        let taints = event.taints;
        match bias {
            Bias::Weaker => Dependencies {
                address: reads(taints.address, false),
                data: reads(taints.data, false),
                control: Vec::new(),
            },
            Bias::Stronger => Dependencies {
                address: reads(taints.choice, true),
                data: reads(taints.data, false),
                control: reads(taints.control, false),
            },
        }
    }

    /// Keeps the run so far as a counterexample.
    pub fn report(&mut self, violation: Violation, ending: Ending) {
        if self.findings.has(violation) {
            return;
        }
        let Exported { graph, numbers, events, cells } = self.export(Bias::Stronger);
        let number = |event: usize| numbers[event].expect("threads share its cell");
        let ending =
            if let Ending::Race(first, second) = ending { Ending::Race(number(first), number(second)) } else { ending };
        let race = if let Ending::Race(first, second) = ending { Some((first, second)) } else { None };
        if self.memory == MemoryModel::Lkmm
            && !(axioms::is_consistent(&graph, self.memory)
                && race.is_none_or(|it| axioms::is_race(&graph, self.memory, it)))
        {
            return self
                .doubt("a violation may be ruled out by a dependency or a primitive whose order is not modelled");
        }
        let Some(witness) = self.witness() else {
            return self.check().map_or((), |()| self.doubt("the solver gave no values for a run"));
        };
        let (history, first) = (&self.state.history, self.first_concurrent());
        let start = history.events.get(first).map_or(0, |event| event.moves.start);
        let place = |cell: usize| {
            history.cells[cell].variable.map(|it| {
                (
                    it,
                    Some(history.cells[cell].index)
                        .filter(|&index| self.model.variables[it].sort.is_array() && index != WHOLE),
                )
            })
        };
        let origin = |(event, exported): (&Option<usize>, &graph::Event)| Origin {
            cell: exported.location.and_then(|location| place(cells[location])),
            moves: event.map_or(start..start, |it| history.events[it].moves.clone()),
            span: event
                .map(|it| &history.events[it])
                .filter(|it| matches!(it.nature, Nature::Plain | Nature::Atomic) || it.kind == Kind::Fence)
                .map(|it| it.span),
        };
        let sighting = |position: usize, cell: usize, write: Option<usize>| {
            let since = write.filter(|&it| it >= first).map_or(start, |it| history.events[it].moves.end);
            place(cell).filter(|_| !history.cells[cell].is_shared).map(|(variable, index)| Sighting {
                position,
                variable,
                index,
                since,
                is_stale: false,
            })
        };
        let reads = history.events[first..].iter().filter(|it| it.kind == Kind::Read);
        let mut bookkeeping: Vec<_> =
            reads.filter_map(|read| sighting(read.moves.start, read.cell?, read.source)).collect();
        if matches!(ending, Ending::Deadlock | Ending::Leak) {
            bookkeeping.extend(
                (0..history.cells.len())
                    .filter_map(|cell| sighting(witness.moves.len(), cell, history.last_write(cell))),
            );
        }
        let (interleaved, origins) =
            (self.interleaved(&witness, ending), events.iter().zip(&graph.events).map(origin).collect());
        self.findings.found.push((violation, Run { witness, interleaved, graph, origins, bookkeeping, ending }));
    }

    fn witness(&mut self) -> Option<Witness> {
        let solution = match self.state.path.iter().all(|it| it.is_true()) {
            true => cverify_smt::Solution::of_leaves(|leaf| Value::zero(leaf.sort())),
            false => Solved::solution(self.solve(None))?,
        };
        let arbitrary = VarId::enumerate(&self.model.variables).filter(|(_, variable)| variable.start().is_none());
        let initial = arbitrary.map(|(id, _)| (id, solution.value(self.model.var(id)))).collect();
        let moves = self.state.moves.iter().map(|step| {
            let inputs = self.model.procedures[step.procedure].transitions[step.transition]
                .inputs
                .iter()
                .zip(&self.state.inputs[step.inputs..]);
            let inputs = inputs.map(|(input, value)| {
                value.map_or(Value::zero(input.sort), |it: Val| solution.value(it.expr(input.sort)))
            });
            Move { thread: step.thread, transition: step.transition, inputs: inputs.collect() }
        });
        Some(Witness::finite(initial, moves.collect()))
    }

    /// The moves that the ending needs, in an order in which no read misses a write, if there is one.
    fn interleaved(&self, witness: &Witness, ending: Ending) -> Option<Witness> {
        let (history, moves) = (&self.state.history, &self.state.moves);
        // The moves of a node stay together, and go by the position of the first.
        let mut before = vec![Vec::new(); moves.len() + 1];
        let mut last = vec![None; self.state.threads.len()];
        for (thread, first) in
            moves.iter().map(|it| (it.thread, it.first)).chain([(self.attempt.thread, self.attempt.first)])
        {
            before[first].extend(last[thread].replace(first));
        }
        for cell in &history.cells {
            for (at, event) in cell.history.iter().map(|&it| &history.events[it]).enumerate() {
                let previous = cell.history[..at].iter().rposition(|&it| history.is_write(it));
                let conflicting = cell.history[previous.unwrap_or(0)..at]
                    .iter()
                    .filter(|&&it| event.kind == Kind::Write || history.is_write(it));
                before[event.moves.start].extend(conflicting.map(|&it| history.events[it].moves.start));
            }
        }
        let is_local = matches!(ending, Ending::Fault(..) | Ending::Mark(_));
        let mut pending: Vec<_> = if is_local {
            vec![(self.attempt.first, false)]
        } else {
            last.into_iter().flatten().map(|it| (it, false)).collect()
        };
        let (mut is_done, mut order) = (vec![None; before.len()], Vec::new());
        while let Some((first, is_ready)) = pending.pop() {
            match is_done[first] {
                Some(false) if !is_ready => return None,
                Some(true) => {}
                _ if is_ready => {
                    is_done[first] = Some(true);
                    order.extend(
                        (first..moves.len())
                            .take_while(|&it| moves[it].first == first)
                            .map(|it| witness.moves[it].clone()),
                    );
                }
                _ => {
                    is_done[first] = Some(false);
                    pending.push((first, true));
                    pending.extend(before[first].iter().rev().filter(|&&it| it != first).map(|&it| (it, false)));
                }
            }
        }
        Some(Witness::finite(witness.initial.clone(), order))
    }
}
