//! Decides what the abstraction keeps after a spurious trace.
//!
//! Where constants alone explain the conflict, their variables are tracked by value, which needs no solver and covers
//! every predicate over them. A counter is tracked only once predicates have begun to unroll it, and no longer if it
//! takes too many values. The rest become predicates, at the places where the trace needs them.

use std::collections::BTreeSet;

use cverify_abstraction::{Background, Blocks, Exploration, Precision, predicates_in};
use cverify_model::{Edge, Expr, Goal, Kind, Sort, Stop, System, VarId};
use cverify_smt::{State, Symbols};
use indexmap::IndexSet;

use crate::conflict::{Conflict, ConflictFinder, assumption, suffix_lengths};
use crate::graph::reached;
use crate::saved::valued_variable;
use crate::trace::Trace;
use crate::tuning::predicates::{MOST_TO_UNROLL, ROUNDS_TO_TRACK};

#[derive(Default)]
pub struct Lesson {
    /// The steps of the trace that contradict each other.
    pub conflict: Vec<usize>,
    pub predicates: IndexSet<Expr>,
    pub changes_precision: bool,
}

pub struct Learner<'a> {
    pub precision: Precision,
    pub blocks: &'a Blocks<'a>,
    /// The variables to which arithmetic can give ever new values.
    counters: BTreeSet<VarId>,
    has_too_many_values: Vec<bool>,
    /// For each variable, the number of rounds that made a further predicate over it and the same others.
    rounds: Vec<u32>,
    /// The variables of each predicate so far.
    related: IndexSet<Vec<VarId>>,
}

impl<'a> Learner<'a> {
    pub fn new(blocks: &'a Blocks<'a>) -> Learner<'a> {
        let system = blocks.original();
        let mut precision = Precision::default();
        if let Goal::State(bad) = blocks.goal {
            for predicate in predicates_in(bad) {
                _ = precision.add(None, predicate);
            }
        }
        Learner {
            precision,
            blocks,
            counters: counters(system),
            has_too_many_values: vec![false; system.variables.len()],
            rounds: vec![0; system.variables.len()],
            related: IndexSet::new(),
        }
    }

    /// Keeps a predicate everywhere, and tracks its variable if it says that one without arithmetic is a constant.
    pub fn start_with(&mut self, predicate: Expr) {
        self.precision.add(None, predicate);
        if let Some(variable) = valued_variable(predicate).filter(|variable| !self.counters.contains(variable)) {
            self.track(variable);
        }
    }

    /// Whether some variable can take ever new values.
    pub fn has_counters(&self) -> bool {
        self.blocks.system.edges().flat_map(Edge::writes).any(|variable| self.counters.contains(&variable))
    }

    /// Whether round after round makes predicates of the same counter.
    pub fn is_unrolling(&self) -> bool {
        self.counters.iter().any(|&counter| self.rounds[counter] >= ROUNDS_TO_TRACK)
    }

    pub fn learn(
        &mut self,
        trace: &Trace,
        exploration: &Exploration,
        background: &Background,
        finder: &mut ConflictFinder,
    ) -> Result<Lesson, Stop> {
        let mut lesson = Lesson::default();
        if !exploration.overflowed.is_empty() {
            for variable in exploration.overflowed.iter().flat_map(|term| term.variables()) {
                self.precision.remove(self.blocks.system.var(variable));
                self.has_too_many_values[variable] = true;
            }
            return Ok(Lesson { changes_precision: true, ..lesson });
        }
        let system = self.blocks.original();
        let last = assumption(trace.violation);
        let mut path: Vec<&Edge> = trace.steps.iter().map(|&(process, edge)| system.edge(process, edge)).collect();
        path.push(&last);
        let constants = constants_at_stops(system, trace, &path);
        let is_plain = |condition: Expr| !condition.variables().iter().any(|it| self.counters.contains(it));
        if let Some(conflict) = finder.by_constants(&path, is_plain)? {
            self.explain(&conflict, trace, &constants, &mut lesson);
        }
        for length in suffix_lengths(trace.stops.len()) {
            if lesson.changes_precision {
                break;
            }
            let start = &trace.stops[trace.stops.len().saturating_sub(length + 1)];
            let known = Expr::all(background.get(&start.control).into_iter().flatten().copied());
            if let Some(conflict) = finder.from(&path, start.position, known)? {
                self.explain(&conflict, trace, &constants, &mut lesson);
            }
        }
        let groups: IndexSet<Vec<VarId>> = lesson.predicates.iter().map(|predicate| predicate.variables()).collect();
        let repeated: IndexSet<VarId> = groups.intersection(&self.related).flatten().copied().collect();
        repeated.into_iter().for_each(|variable| self.rounds[variable] += 1);
        self.related.extend(groups);
        Ok(lesson)
    }

    /// Tries ever more costly explanations until one adds something.
    fn explain(&mut self, conflict: &Conflict, trace: &Trace, constants: &[State], lesson: &mut Lesson) {
        lesson.conflict = conflict.positions().into_iter().filter(|&step| step < trace.steps.len()).collect();
        let preconditions = conflict.preconditions();
        self.keep(&preconditions, conflict, trace, Some(constants), lesson);
        if !lesson.changes_precision {
            self.keep(&preconditions, conflict, trace, None, lesson);
        }
        if !lesson.changes_precision {
            let postconditions = conflict.postconditions(self.blocks.original());
            self.keep(&postconditions, conflict, trace, None, lesson);
        }
        if !lesson.changes_precision {
            let needed = conflict.needed_variables().into_iter().flatten().collect::<IndexSet<_>>();
            needed.into_iter().for_each(|variable| lesson.changes_precision |= self.track(variable));
        }
    }

    /// Adds the predicates in the conditions at each stop, or tracks their variables where those are constants.
    fn keep(
        &mut self,
        conditions: &[Vec<Expr>],
        conflict: &Conflict,
        trace: &Trace,
        constants: Option<&[State]>,
        lesson: &mut Lesson,
    ) {
        let is_sequential = self.blocks.system.processes.len() == 1;
        for (number, stop) in trace.stops.iter().enumerate().rev() {
            if conflict.start > 0 && stop.position <= conflict.start {
                continue;
            }
            let place = is_sequential.then(|| stop.control[0].index());
            for predicate in conditions[stop.position].iter().flat_map(|&condition| predicates_in(condition)) {
                let variables = predicate.variables();
                if !variables.iter().all(|&variable| self.blocks.is_live(&stop.control, variable)) {
                    continue;
                }
                let suits = |values: &[State], variable: VarId| {
                    let is_due = !self.counters.contains(&variable) || self.rounds[variable] >= ROUNDS_TO_TRACK;
                    is_due && self.can_track(variable) && values[number].get(variable).is_closed()
                };
                let is_new = if constants.is_some_and(|values| variables.iter().all(|&it| suits(values, it))) {
                    variables.iter().filter(|&&variable| self.track(variable)).count() > 0
                } else {
                    let unrolls = lesson.predicates.len() >= MOST_TO_UNROLL
                        && variables.iter().any(|it| self.counters.contains(it));
                    !unrolls && self.precision.add(place, predicate)
                };
                if is_new {
                    lesson.predicates.insert(predicate);
                    lesson.changes_precision = true;
                }
            }
        }
    }

    fn can_track(&self, variable: VarId) -> bool {
        let sort = self.blocks.system.variables[variable].sort;
        !sort.is_array() && sort.width() <= 64 && !self.has_too_many_values[variable]
    }

    /// Says whether the variable was not tracked before.
    fn track(&mut self, variable: VarId) -> bool {
        self.can_track(variable) && self.precision.add(None, self.blocks.system.var(variable))
    }
}

/// The symbolic state at each stop of the trace, whatever the guards say.
fn constants_at_stops(system: &System, trace: &Trace, path: &[&Edge]) -> Vec<State> {
    let (mut state, mut symbols) = (State::initial(system), Symbols::default());
    let mut position = 0;
    let advance = |stop: &crate::trace::Waypoint| {
        for edge in &path[std::mem::replace(&mut position, stop.position)..stop.position] {
            state.assign(edge, &symbols.inputs_of(edge));
        }
        state.clone()
    };
    trace.stops.iter().map(advance).collect()
}

/// The variables that are computed by arithmetic on variables, or are copies of one that is.
fn counters(system: &System) -> BTreeSet<VarId> {
    let (mut computed, mut copies) = (Vec::new(), Vec::new());
    for &(variable, value) in system.edges().flat_map(|edge| &edge.assignments) {
        value.visit(|part| {
            match part.kind() {
                _ if part.sort() == Sort::Bool || !part.has_variables() => return false,
                Kind::Var(source) => copies.push((source, variable)),
                Kind::Binary(..) => computed.push(variable),
                _ => {}
            }
            true
        });
    }
    reached(computed, copies)
}
