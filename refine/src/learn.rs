//! Decides what the abstraction keeps after a spurious trace.
//!
//! Where constants alone explain the conflict, their variables are tracked by value, which needs no solver and covers
//! every predicate over them. A counter is tracked only once predicates have begun to unroll it, and no longer if it
//! takes too many values. The rest become predicates, at the places where the trace needs them.

use cverify_abstraction::{Background, Blocks, Exploration, Precision, predicates_in};
use cverify_model::{Edge, Expr, Goal, Kind, LocationId, Sort, Stop, System, VarId};
use cverify_smt::{State, Symbols};
use indexmap::IndexSet;

use crate::conflict::{Conflict, ConflictFinder};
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
    blocks: &'a Blocks<'a>,
    /// For each variable, whether arithmetic can give it ever new values.
    counts: Vec<bool>,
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
            for predicate in predicates_in(bad).into_iter() {
                _ = precision.add(None, predicate);
            }
        }
        Learner {
            precision,
            blocks,
            counts: counters(system),
            has_too_many_values: vec![false; system.variables.len()],
            rounds: vec![0; system.variables.len()],
            related: IndexSet::new(),
        }
    }

    /// Keeps a predicate everywhere, and tracks its variable if it says that one without arithmetic is a constant.
    pub fn start_with(&mut self, predicate: Expr) {
        self.precision.add(None, predicate);
        if let Some(variable) = valued_variable(predicate).filter(|&variable| !self.counts[variable]) {
            self.track(variable);
        }
    }

    /// Whether some variable can take ever new values.
    pub fn has_counters(&self) -> bool {
        let system = &self.blocks.system;
        system.edges().flat_map(Edge::writes).any(|variable| self.counts[variable])
    }

    /// Whether round after round makes predicates of the same counter.
    pub fn is_unrolling(&self) -> bool {
        self.counts.iter().zip(&self.rounds).any(|(&counts, &rounds)| counts && rounds >= ROUNDS_TO_TRACK)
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
        let last = Edge { guard: trace.violation, ..Edge::new(LocationId(0), LocationId(0)) };
        let mut path: Vec<&Edge> = trace.steps.iter().map(|&(process, edge)| system.edge(process, edge)).collect();
        path.push(&last);
        let constants = constants_at_stops(system, trace, &path);
        let is_plain = |condition: Expr| condition.variables().into_iter().all(|variable| !self.counts[variable]);
        if let Some(conflict) = finder.by_constants(&path, is_plain)? {
            self.explain(&conflict, trace, &path, &constants, &mut lesson);
        }
        let mut length = 2;
        while !lesson.changes_precision && length / 2 < trace.stops.len().max(2) {
            let start = &trace.stops[trace.stops.len().saturating_sub(length + 1)];
            let known = Expr::all(background.get(&start.control).into_iter().flatten().copied());
            if let Some(conflict) = finder.from(&path, start.position, known)? {
                self.explain(&conflict, trace, &path, &constants, &mut lesson);
            }
            length *= 2;
        }
        let groups: IndexSet<Vec<VarId>> = lesson.predicates.iter().map(|predicate| predicate.variables()).collect();
        let repeated: IndexSet<VarId> = groups.intersection(&self.related).flatten().copied().collect();
        repeated.into_iter().for_each(|variable| self.rounds[variable] += 1);
        self.related.extend(groups);
        Ok(lesson)
    }

    /// Tries ever more costly explanations until one adds something.
    fn explain(
        &mut self,
        conflict: &Conflict,
        trace: &Trace,
        path: &[&Edge],
        constants: &[State],
        lesson: &mut Lesson,
    ) {
        let system = self.blocks.original();
        lesson.conflict = conflict.positions(path).into_iter().filter(|&step| step < trace.steps.len()).collect();
        let preconditions = conflict.preconditions(path);
        self.keep(&preconditions, conflict, trace, Some(constants), lesson);
        if !lesson.changes_precision {
            self.keep(&preconditions, conflict, trace, None, lesson);
        }
        if !lesson.changes_precision {
            let postconditions = conflict.postconditions(system, path);
            self.keep(&postconditions, conflict, trace, None, lesson);
        }
        if !lesson.changes_precision {
            let needed = conflict.needed_variables(path).into_iter().flatten().collect::<IndexSet<_>>();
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
                    let is_due = !self.counts[variable] || self.rounds[variable] >= ROUNDS_TO_TRACK;
                    is_due && self.can_track(variable) && values[number].get(variable).is_closed()
                };
                let is_new = if constants.is_some_and(|values| variables.iter().all(|&it| suits(values, it))) {
                    variables.iter().filter(|&&variable| self.track(variable)).count() > 0
                } else {
                    let unrolls =
                        lesson.predicates.len() >= MOST_TO_UNROLL && variables.iter().any(|&it| self.counts[it]);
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

/// For each variable, whether it is computed by arithmetic on variables, or is a copy of one that is.
fn counters(system: &System) -> Vec<bool> {
    let mut counts = vec![false; system.variables.len()];
    let mut copies = vec![Vec::new(); counts.len()];
    let mut pending = Vec::new();
    for &(variable, value) in system.edges().flat_map(|edge| &edge.assignments) {
        value.visit(|part| {
            match part.kind() {
                _ if part.sort() == Sort::Bool || !part.has_variables() => return false,
                Kind::Var(source) => copies[source].push(variable),
                Kind::Binary(..) => pending.push(variable),
                _ => {}
            }
            true
        });
    }
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut counts[variable], true) {
            pending.extend(&copies[variable]);
        }
    }
    counts
}
