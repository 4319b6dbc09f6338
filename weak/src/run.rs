//! A counterexample under weak memory, and its check.
//!
//! The interpreter makes the moves, and before each it gives the cells that are read the values which it computed itself
//! for the writes that the graph names. Each access that it then makes must be in the graph, and the graph must satisfy the
//! axioms.

use std::ops::Range;

use cverify_model::interpreter::{Claim, Conclusion, Interpreter, Rejection, Sight, Sighting, State, replay_reordered};
use cverify_model::{
    Access, Check, Expr, FaultKind, MarkId, Model, Order, Scope, Span, Trace, VarId, Variable, Witness,
};

use crate::explain::Label;
use crate::graph::{Graph, Kind};
use crate::{MemoryModel, axioms};

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    /// With its thread.
    Fault(usize, FaultKind),
    Mark(MarkId),
    Race(usize, usize),
    Deadlock,
    Leak,
}

/// Where an event comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// With the index, for an array.
    pub cell: Option<(VarId, Option<u128>)>,
    /// Those of its step or atomic section.
    pub moves: Range<usize>,
    /// Of an access or a fence that the program could order more strongly.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub witness: Witness,
    /// The same as an ordinary run, if it seems to be one.
    pub interleaved: Option<Witness>,
    pub graph: Graph,
    pub origins: Vec<Origin>,
    /// What is read of the variables that are no shared memory.
    pub bookkeeping: Vec<Sighting>,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("its graph breaks an axiom of the memory model")]
    Inconsistent,
    #[error("its graph lacks an access of step {0}, or that access's order")]
    Unlisted(usize),
    #[error(transparent)]
    Replay(#[from] Rejection),
}

/// For each global, the variable that says which of its bits were never written.
pub fn shadow_of(model: &Model) -> Vec<Option<VarId>> {
    let mut named = std::collections::BTreeMap::new();
    for (id, variable) in VarId::enumerate(&model.variables).filter(|(_, it)| it.scope == Scope::Global) {
        named.entry(&variable.name[..]).and_modify(|only| *only = None).or_insert(Some(id));
    }
    let only = |name: &str| named.get(name).copied().flatten();
    let shadow = |(id, variable): (VarId, &Variable)| {
        only(&format!("{}{}", variable.name, Variable::SHADOW)).filter(|_| only(&variable.name) == Some(id))
    };
    VarId::enumerate(&model.variables).map(shadow).collect()
}

fn is_whole(model: &Model, variable: VarId, index: Option<u128>) -> bool {
    index.is_none() && model.variables[variable].sort.is_array()
}

impl Run {
    pub fn race(&self) -> Option<(usize, usize)> {
        if let Ending::Race(first, second) = self.ending { Some((first, second)) } else { None }
    }

    /// The trace, and what each event is in the user's terms.
    pub fn confirm(&self, model: &Model, memory: MemoryModel) -> Result<(Trace, Vec<Label>), Refusal> {
        let graph = &self.graph;
        if !graph.is_complete()
            || !axioms::is_consistent(graph, memory)
            || self.race().is_some_and(|it| !axioms::is_race(graph, memory, it))
        {
            return Err(Refusal::Inconsistent);
        }
        let (mut labels, mut unlisted) = (vec![Label::default(); graph.events.len()], None);
        let observe = |sight: &Sight, position: usize, has_seen: bool| {
            let (interpreter, state) = (sight.interpreter, sight.state);
            for (id, origin) in self.origins.iter().enumerate() {
                let event = &graph.events[id];
                if has_seen && origin.moves.start == position && event.thread < state.threads.len() {
                    labels[id].place =
                        model.place(origin.span.unwrap_or_else(|| interpreter.user_span(state, event.thread)));
                }
                let is_due = if event.kind == Kind::Read {
                    has_seen && origin.moves.start == position
                } else {
                    !has_seen && origin.moves.end == position
                };
                if let Some((variable, index)) = origin.cell.filter(|_| is_due) {
                    let whole = || (model.variables[variable].name.clone(), String::new());
                    (labels[id].location, labels[id].value) =
                        if is_whole(model, variable, index) { whole() } else { sight.describe(variable, index) };
                }
            }
            let thread = self
                .witness
                .moves
                .get(position)
                .map(|step| step.thread)
                .filter(|&it| has_seen && it < state.threads.len());
            if thread.is_some_and(|thread| !self.lists_accesses(interpreter, state, thread, position, memory)) {
                unlisted = unlisted.or(Some(position + 1));
            }
        };
        let conclusion = match self.ending {
            Ending::Fault(thread, kind) => Conclusion::Fault(thread, kind),
            Ending::Mark(mark) => Conclusion::State(Claim::Reaches(Expr::at(mark))),
            Ending::Deadlock => Conclusion::State(Claim::Violates(Check::Deadlock)),
            Ending::Leak => Conclusion::State(Claim::Violates(Check::Leak)),
            Ending::Race(..) => Conclusion::State(Claim::IsRun),
        };
        let mut trace = replay_reordered(model, &self.witness, &self.sightings(model), conclusion, observe)?;
        if let Some((first, second)) = self.race() {
            trace.finding = Some(crate::explain::race(graph, &labels, (first, second)));
            trace.raced = self.origins[first].cell.map(|cell| cell.0);
        }
        // The moves of an atomic section are one event.
        let step = |event: usize| trace.step_of(graph.events[event].thread, self.origins[event].moves.end.max(1) - 1);
        let steps: Vec<_> = (0..graph.events.len()).map(step).collect();
        crate::picture::draw(&mut trace, graph, &labels, &steps, self.race());
        unlisted.map_or(Ok((trace, labels)), |step| Err(Refusal::Unlisted(step)))
    }

    fn sightings(&self, model: &Model) -> Vec<Sighting> {
        let Run { graph, origins, .. } = self;
        let sighting = |position: usize, write: usize, is_stale| {
            origins[write].cell.filter(|it| !is_whole(model, it.0, it.1)).map(|(variable, index)| Sighting {
                position,
                variable,
                index,
                since: origins[write].moves.end,
                is_stale,
            })
        };
        let is_stale = |read: usize| graph.missed_by(read).iter().any(|&write| write < read);
        let reads = graph.events.iter().enumerate().filter(|(_, event)| event.kind == Kind::Read);
        let mut all: Vec<_> =
            reads.filter_map(|(id, read)| sighting(origins[id].moves.start, read.source?, is_stale(id))).collect();
        if matches!(self.ending, Ending::Deadlock | Ending::Leak) {
            all.extend(
                graph.coherence.iter().filter_map(|writes| sighting(self.witness.moves.len(), *writes.last()?, false)),
            );
        }
        all.extend(&self.bookkeeping);
        let shadows = shadow_of(model);
        let shadowed: Vec<_> = all
            .iter()
            .filter_map(|it| Some(Sighting { variable: shadows[it.variable]?, is_stale: false, ..*it }))
            .collect();
        [all, shadowed].concat()
    }

    /// Whether the graph has an event, with at least its order, for each access of the thread's next step.
    fn lists_accesses(
        &self,
        interpreter: &Interpreter,
        state: &State,
        thread: usize,
        position: usize,
        memory: MemoryModel,
    ) -> bool {
        // What happens before the first thread starts is in the locations' first values.
        if self.origins.iter().all(|origin| position < origin.moves.start) {
            return true;
        }
        let own = || {
            self.graph
                .events
                .iter()
                .zip(&self.origins)
                .filter(|(it, origin)| it.thread == thread && origin.moves.contains(&position))
        };
        let is_fenced =
            memory == MemoryModel::Lkmm && own().any(|(it, _)| (it.kind, it.order) == (Kind::Fence, Order::Sequential));
        let is_listed = |access: &Access| {
            let index = access.index.map(|index| interpreter.evaluate(state, thread, index, &[]).scalar());
            let is_same = |origin: &Origin| {
                origin.cell.is_some_and(|it| it.0 == access.variable && (index.is_none() || it.1 == index))
            };
            let has = |kind: Kind| {
                own().filter(move |(it, origin)| it.kind == kind && is_same(origin)).map(|(it, _)| it.order)
            };
            let covers = |own: Order, wanted: Order| {
                own == wanted
                    || is_fenced
                    || own == Order::Sequential
                    || (wanted != Order::Sequential
                        && own.acquires() >= wanted.acquires()
                        && own.releases() >= wanted.releases())
            };
            let (ordering, writes) = (access.ordering, has(Kind::Write).next().is_some());
            let of_read = if writes { ordering.order } else { ordering.on_failure }.of_read();
            match () {
                () if ordering.is_fence => {
                    own().any(|(it, _)| (it.kind, it.order) == (Kind::Fence, memory.fence(ordering.order)))
                }
                () if access.writes => has(Kind::Write).any(|own| covers(own, ordering.order.of_write())),
                () => has(Kind::Read).any(|own| covers(own, of_read)) || (writes && has(Kind::Read).next().is_none()),
            }
        };
        let accesses = interpreter.location(state, thread).into_iter().flat_map(|at| &at.accesses);
        accesses.filter(|it| interpreter.evaluate(state, thread, it.condition, &[]).scalar() == 1).all(is_listed)
    }
}
