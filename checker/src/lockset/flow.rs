//! Runs each kind of thread on abstract states until nothing changes. Calls are followed with their whole stack.

use std::collections::BTreeSet;

use cverify_model::{
    Action, Budget, Expr, Kind, Location, LocationId, LocationKind, Model, ProcedureId, Scope, Transition,
    TransitionId, VarId,
};
use indexmap::{IndexMap, IndexSet};

use super::equalities::Equalities;
use super::found::Found;
use super::guarded::plain_locks;
use super::interference::Interference;
use super::state::{Situation, State, number_of};
use super::threads::Threads;
use crate::tuning::lockset::MOST_STATES;

const DEEPEST_ATOMIC: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Frame {
    kind: ProcedureId,
    procedure: ProcedureId,
    /// An index into [`Flow::frames`], with the call.
    caller: Option<(usize, TransitionId)>,
}

pub struct Flow<'a, 'i> {
    pub model: &'a Model,
    pub interference: &'i Interference,
    outgoing: Vec<Vec<Vec<TransitionId>>>,
    frames: IndexSet<Frame>,
    states: IndexMap<(usize, LocationId, Situation), State>,
    /// Indices into `states`. The oldest come first, so that a loop settles before what follows it.
    pending: BTreeSet<usize>,
    pub found: Found<'a>,
}

pub fn require_modelled(location: &Location) -> Result<(), String> {
    match &location.kind {
        LocationKind::Unsupported(what) => Err(format!("a run may get to line {}: {what}", location.span.line)),
        _ => Ok(()),
    }
}

impl<'a, 'i> Flow<'a, 'i> {
    pub fn explore(model: &'a Model, interference: &'i Interference, budget: &Budget) -> Result<Found<'a>, String> {
        let mut flow = Flow {
            model,
            interference,
            outgoing: model.procedures.iter().map(|procedure| procedure.outgoing()).collect(),
            frames: IndexSet::new(),
            states: IndexMap::new(),
            pending: BTreeSet::new(),
            found: Found { threads: Threads::new(model), ..Found::default() },
        };
        for &kind in &model.processes {
            flow.enter(Frame { kind, procedure: kind, caller: None }, State::default());
        }
        while let Some(next) = flow.pending.pop_first() {
            budget.spend(1).map_err(|stop| stop.to_string())?;
            if flow.states.len() > MOST_STATES {
                return Err("there are too many combinations of calls and locks".into());
            }
            flow.visit(next)?;
        }
        Ok(flow.found)
    }

    fn enter(&mut self, frame: Frame, state: State) {
        let entry = self.model.procedures[frame.procedure].entry;
        let frame = self.frames.insert_full(frame).0;
        self.arrive(frame, entry, state);
    }

    fn arrive(&mut self, frame: usize, location: LocationId, mut state: State) {
        let (kind, held) = (self.frames[frame].kind, plain_locks(&state));
        let may_change = |leaf: Expr| match leaf.kind() {
            Kind::Var(variable) => {
                self.is_global(variable)
                    && !self.interference.is_own(variable, kind)
                    && !self.interference.guarded.keeps_still(variable, &held)
            }
            _ => false,
        };
        let is_undisturbed = state.situation.atomic > 0 || self.is_alone(kind, &state);
        state.assign(&[], |leaf| leaf.has_inputs() || (!is_undisturbed && may_change(leaf)));
        let entry = self.states.entry((frame, location, state.situation.clone()));
        let (index, mut changed) = (entry.index(), true);
        entry.and_modify(|known| changed = known.join(&state)).or_insert(state);
        self.pending.extend(changed.then_some(index));
    }

    pub fn is_global(&self, variable: VarId) -> bool {
        self.model.variables[variable].scope == Scope::Global
    }

    pub fn is_alone(&self, kind: ProcedureId, state: &State) -> bool {
        self.model.processes == [kind] && state.started.is_empty()
    }

    fn visit(&mut self, index: usize) -> Result<(), String> {
        let Some((&(at, location, _), state)) = self.states.get_index(index) else { return Ok(()) };
        let (frame, mut state) = (self.frames[at], state.clone());
        if !self.assume_exclusions(&mut state) {
            return Ok(());
        }
        let procedure = &self.model.procedures[frame.procedure];
        let place = &procedure.locations[location];
        if require_modelled(place).is_err() {
            self.found.unsupported = Some(place);
        }
        for fault in &place.faults {
            if !self.found.faults.contains_key(&fault.kind) && state.equalities.clone().assume(fault.condition) {
                self.found.faults.insert(fault.kind, place);
            }
        }
        for access in place.accesses.iter().filter(|_| !self.is_alone(frame.kind, &state)).collect::<Vec<_>>() {
            if let Some(record) = self.record(frame.kind, access, &state) {
                self.found.accesses.entry(access.variable).or_default().entry(record).or_insert(place);
            }
        }
        for id in self.outgoing[frame.procedure][location].clone() {
            let (transition, mut state) = (&procedure.transitions[id], state.clone());
            if state.equalities.assume(transition.guard) {
                for (state, assignments) in self.effects(frame.kind, place, transition, state) {
                    self.act(at, id, transition, state, assignments)?;
                }
            }
        }
        Ok(())
    }

    fn act(
        &mut self,
        at: usize,
        id: TransitionId,
        transition: &Transition,
        mut state: State,
        mut assignments: Vec<(Expr, Expr)>,
    ) -> Result<(), String> {
        let (model, frame) = (self.model, self.frames[at]);
        let operands = transition.action.operands().iter().map(|operand| state.equalities.rewrite(*operand));
        let passed =
            |receivers: &[VarId]| -> Vec<_> { receivers.iter().map(|id| model.var(*id)).zip(operands).collect() };
        match transition.action {
            Action::None => {}
            Action::AtomicBegin if state.situation.atomic == DEEPEST_ATOMIC => {
                return Err("atomic sections nest too deeply".into());
            }
            Action::AtomicBegin => state.situation.atomic += 1,
            Action::AtomicEnd => state.situation.atomic = state.situation.atomic.saturating_sub(1),
            Action::Call { procedure, .. } => {
                let mut stack = std::iter::successors(Some(frame), |frame| Some(self.frames[frame.caller?.0]));
                if stack.any(|frame| frame.procedure == procedure) {
                    return Err(format!("{} is recursive", model.procedures[procedure].name));
                }
                assignments.extend(passed(&model.procedures[procedure].parameters));
                state.assign(&assignments, |_| false);
                self.enter(Frame { procedure, caller: Some((at, id)), ..frame }, state);
                return Ok(());
            }
            Action::Return { .. } => {
                let Some((caller, call)) = frame.caller else { return Ok(()) };
                let call = &model.procedures[self.frames[caller].procedure].transitions[call];
                if let Action::Call { results, .. } = &call.action {
                    let results = passed(results);
                    self.note_results(frame.kind, &results, &mut state);
                    assignments.retain(|(variable, _)| results.iter().all(|(result, _)| result != variable));
                    assignments.extend(results);
                }
                let is_local = |id: VarId| model.variables[id].scope == Scope::Local(frame.procedure);
                state.assign(&assignments, |leaf| leaf.as_var().is_some_and(is_local));
                self.arrive(caller, call.to, state);
                return Ok(());
            }
            Action::Spawn { procedure, number, .. } => {
                let arguments = passed(&model.procedures[procedure].parameters);
                self.spawn(frame.kind, procedure, &arguments, &mut state)?;
                state.assign(&assignments, |leaf| leaf == number_of(procedure));
                // No run has so many threads that their numbers wrap round.
                state.equalities.assume(!number_of(procedure).equals(!Expr::bits(0, 32)));
                assignments = number.map(|number| (model.var(number), number_of(procedure))).into_iter().collect();
                self.note_results(frame.kind, &assignments, &mut state);
            }
        }
        state.assign(&assignments, |_| false);
        self.arrive(at, transition.to, state);
        Ok(())
    }

    fn note_results(&mut self, kind: ProcedureId, results: &[(Expr, Expr)], state: &mut State) {
        for &(variable, value) in results.iter() {
            self.write(kind, variable, value, false, &[], state);
        }
    }

    fn spawn(
        &mut self,
        parent: ProcedureId,
        kind: ProcedureId,
        arguments: &[(Expr, Expr)],
        state: &mut State,
    ) -> Result<(), String> {
        if self.model.processes.contains(&kind) {
            return Err(format!("{} is started again", self.model.procedures[kind].name));
        }
        self.found.threads.note_start(parent, kind, !state.started.insert(kind));
        let mut equalities = Equalities::default();
        for (_, value) in arguments.iter() {
            state.publish(*value);
        }
        for &(parameter, value) in arguments.iter().filter(|(_, value)| self.is_fixed(*value)) {
            equalities.define(parameter, value);
        }
        let inherited = state.equalities.rules().filter(|&(expr, value)| self.is_fixed(expr) && self.is_fixed(value));
        inherited.for_each(|(expr, value)| equalities.define(expr, value));
        let child = State { equalities, awaited: state.awaited.clone(), ..State::default() };
        self.enter(Frame { kind, procedure: kind, caller: None }, child);
        Ok(())
    }

    /// Whether all threads agree on its value, for ever.
    pub fn is_fixed(&self, expr: Expr) -> bool {
        let is_fixed =
            |leaf: Expr| leaf.as_var().is_some_and(|id| self.is_global(id) && self.interference.is_fixed(id));
        !super::equalities::mentions(expr, |leaf| !is_fixed(leaf))
    }
}
