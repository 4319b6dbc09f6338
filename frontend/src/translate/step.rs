//! Builds one procedure of the model by fusing operations into steps.
//!
//! The open step keeps each variable's pending value as an expression over the state at its source location, so any
//! number of operations become one guard and one simultaneous assignment. An operation that cannot join it (a second
//! access to shared memory, a fault that depends on an input) is undone, and done again in a new step.

use cverify_analysis::allocations::next_block;
use cverify_model::{
    Access, Action, Expr, Fault, FaultKind, Input, Location, LocationId, LocationKind, LockEvent, MarkId, Procedure,
    Span, Transition, VarId,
};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::tuning::OPERATIONS_PER_STEP;

#[derive(Clone)]
pub struct Step {
    pub from: LocationId,
    guard: Expr,
    assigned: IndexMap<VarId, Expr, FxBuildHasher>,
    temporaries: IndexMap<VarId, Expr, FxBuildHasher>,
    inputs: Vec<Input>,
    pub lock: Option<LockEvent>,
    /// Another thread could tell whether it has happened.
    shared: bool,
    /// It checks or touches something, even if it changes nothing.
    annotated: bool,
    /// A false guard would block the thread instead of dropping the run.
    waiting: bool,
    /// How many atomic sections the function is surely in, and how many of them this step begins (or ends).
    atomic_depth: u32,
    atomic_change: i32,
    operations: usize,
    observed: Observed,
}

impl Step {
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = Input>) -> Step {
        self.inputs.extend(inputs);
        self
    }
}

/// What a step has done to the variables that a property names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Observed {
    Unchanged,
    Changed,
    /// A sequence point has followed, so a further change needs a new step.
    Settled,
}

impl Step {
    pub fn new(from: LocationId) -> Self {
        Self {
            from,
            guard: Expr::bool(true),
            assigned: IndexMap::default(),
            temporaries: IndexMap::default(),
            inputs: Vec::new(),
            lock: None,
            shared: false,
            annotated: false,
            waiting: false,
            atomic_depth: 0,
            atomic_change: 0,
            operations: 0,
            observed: Observed::Unchanged,
        }
    }

    /// Nothing but temporaries tells the state after it from the state before.
    fn is_invisible(&self) -> bool {
        self.guard.is_true()
            && self.assigned.is_empty()
            && self.atomic_change == 0
            && !self.waiting
            && self.lock.is_none()
    }

    fn is_empty(&self) -> bool {
        self.is_invisible() && self.temporaries.is_empty() && self.inputs.is_empty() && !self.annotated && !self.shared
    }

    pub fn begins_atomic(&self) -> bool {
        self.atomic_change > 0
    }

    /// Takes in another way of the same step, if one transition can stand for both.
    pub fn absorb(&mut self, other: &Step) -> bool {
        let outline = |step: &Step| {
            let lock = step.lock.as_ref().map(|event| (event.kind, event.lock));
            (step.from, step.waiting, step.atomic_depth, step.atomic_change, lock)
        };
        if outline(self) != outline(other) || self.inputs != other.inputs {
            return false;
        }
        let (mine, theirs) = (self.guard.conjuncts(), other.guard.conjuncts());
        let (common, only_mine): (Vec<_>, Vec<_>) = mine.iter().partition(|part| theirs.contains(part));
        let is_mine = Expr::all(only_mine);
        self.guard =
            Expr::all(common).and(is_mine.or(Expr::all(theirs.into_iter().filter(|part| !mine.contains(part)))));
        for (values, others) in [(&mut self.assigned, &other.assigned), (&mut self.temporaries, &other.temporaries)] {
            others.iter().for_each(|(&id, value)| _ = values.entry(id).or_insert(Expr::var(id, value.sort())));
            for (&id, value) in values {
                *value = is_mine.ite(*value, others.get(&id).copied().unwrap_or(Expr::var(id, value.sort())));
            }
        }
        self.observed = self.observed.max(other.observed);
        self.shared |= other.shared;
        self.annotated |= other.annotated;
        self.operations = self.operations.max(other.operations) + 1;
        true
    }
}

pub struct Builder {
    pub procedure: Procedure,
    /// The temporaries that each transition sets.
    pub settings: Vec<Vec<(VarId, Expr)>>,
    pub step: Step,
    pub span: Span,
    /// When the part of an expression or of a copy that is being translated happens at all.
    pub condition: Expr,
    /// The current operation has made a shared access of its own.
    has_shared: bool,
    misfit: bool,
    /// Those of the statement that comes next.
    pub labels: Vec<MarkId>,
    /// The locations at which a statement starts.
    statements: FxHashSet<LocationId>,
}

/// What an operation can be undone to.
pub struct Checkpoint {
    step: Step,
    sizes: [usize; 4],
}

fn is_in_next_block(address: Expr) -> bool {
    let mut is_new = false;
    address.visit(|part| {
        is_new |= next_block(part).is_some();
        part.has_variables()
    });
    is_new
}

impl Builder {
    pub fn new(procedure: Procedure, span: Span) -> Self {
        let mut builder = Self {
            procedure,
            settings: Vec::new(),
            step: Step::new(LocationId(0)),
            span,
            condition: Expr::bool(true),
            has_shared: false,
            misfit: false,
            labels: Vec::new(),
            statements: FxHashSet::default(),
        };
        builder.location(LocationKind::Plain);
        builder
    }

    pub fn location(&mut self, kind: LocationKind) -> LocationId {
        LocationId::push(&mut self.procedure.locations, Location { span: self.span, kind, ..Location::default() })
    }

    pub fn source(&mut self) -> &mut Location {
        &mut self.procedure.locations[self.step.from]
    }

    pub fn begin_operation(&mut self) -> Checkpoint {
        if self.step.operations >= OPERATIONS_PER_STEP {
            self.split();
        }
        self.step.operations += 1;
        (self.has_shared, self.misfit) = (false, false);
        let (faults, accesses) = (self.source().faults.len(), self.source().accesses.len());
        Checkpoint {
            step: self.step.clone(),
            sizes: [faults, accesses, self.procedure.locations.len(), self.settings.len()],
        }
    }

    /// Undoes the operation and starts a new step, if it did not fit.
    pub fn must_repeat(&mut self, checkpoint: Checkpoint) -> bool {
        if !std::mem::take(&mut self.misfit) {
            return false;
        }
        let [faults, accesses, locations, transitions] = checkpoint.sizes;
        self.step = checkpoint.step;
        self.source().faults.truncate(faults);
        self.source().accesses.truncate(accesses);
        self.procedure.locations.truncate(locations);
        self.procedure.transitions.truncate(transitions);
        self.settings.truncate(transitions);
        self.split();
        true
    }

    pub fn read(&self, variable: Expr) -> Expr {
        variable.as_var().and_then(|id| self.step.assigned.get(&id)).copied().unwrap_or(variable)
    }

    /// Assigns when the current condition holds.
    pub fn assign(&mut self, variable: Expr, value: Expr) {
        let value = self.condition.ite(value, self.read(variable));
        self.step.assigned.extend(variable.as_var().map(|id| (id, value)));
    }

    /// The present value of a temporary. Any other expression is itself.
    pub fn recall(&self, temporary: Expr) -> Expr {
        temporary.as_var().and_then(|id| self.step.temporaries.get(&id)).copied().unwrap_or(temporary)
    }

    pub fn set(&mut self, temporary: Expr, value: Expr) {
        self.step.temporaries.extend(temporary.as_var().map(|id| (id, value)));
    }

    pub fn input(&mut self, input: Input) -> Expr {
        let sort = input.sort;
        self.step.inputs.push(input);
        Expr::input(self.step.inputs.len() as u32 - 1, sort)
    }

    /// The condition over the source state, for an annotation.
    fn reached_with(&mut self, condition: Expr) -> Expr {
        let condition = self.step.guard.and(self.condition).and(condition);
        // A run that ends here has not taken the step, and would not show the guess.
        let follows_guess = !condition.is_false() && self.step.inputs.iter().any(Input::is_guessed_event);
        self.misfit |= condition.has_inputs() || follows_guess;
        self.step.annotated |= !condition.is_false();
        condition
    }

    pub fn fault(&mut self, kind: FaultKind, condition: Expr, message: impl FnOnce() -> String) {
        let condition = self.reached_with(condition);
        if !condition.is_false() {
            self.source().faults.push(Fault { kind, condition, message: message() });
        }
    }

    /// Leaves a note for [`super::uninit`], in the form of a transition, that the value must have been written.
    pub fn probe(&mut self, value: Expr, message: String) {
        let guard = self.step.guard.and(self.condition);
        if !guard.is_false() {
            let plain = Transition::new(self.step.from, self.step.from, self.span);
            let (inputs, action) = (self.step.inputs.clone(), Action::Return { values: vec![value] });
            self.procedure.transitions.push(Transition { inputs, guard, action, name: Some(message), ..plain });
            self.settings.push(Vec::new());
            self.step.annotated = true;
        }
    }

    /// Says that a variable that a property names is assigned.
    pub fn change_observed(&mut self) {
        self.misfit |= self.step.observed == Observed::Settled && self.step.atomic_depth == 0;
        self.step.observed = self.step.observed.max(Observed::Changed);
    }

    pub fn sequence_point(&mut self) {
        if self.step.observed == Observed::Changed {
            self.step.observed = Observed::Settled;
        }
    }

    /// Says that other threads could tell when this operation happens.
    pub fn share(&mut self) {
        self.misfit |= self.step.shared && !self.has_shared && self.step.atomic_depth == 0;
        (self.step.shared, self.has_shared) = (true, true);
    }

    pub fn access(&mut self, mut access: Access) {
        access.condition = self.reached_with(access.condition);
        access.atomic |= self.step.atomic_depth > 0;
        if !access.condition.is_false() {
            self.misfit |= access.index.is_some_and(Expr::has_inputs);
            // Two threads that stand before one allocation would seem to be about to touch the same block.
            self.misfit |= self.step.atomic_depth == 0 && access.index.is_some_and(is_in_next_block);
            self.share();
            self.source().accesses.push(access);
        }
    }

    /// Takes one side of a branch.
    pub fn restrict(&mut self, condition: Expr) {
        self.step.guard = self.step.guard.and(condition);
    }

    /// A branch on this condition needs a new step.
    pub fn check_branch(&mut self, condition: Expr) {
        self.misfit |= self.step.waiting && condition.has_inputs();
    }

    /// Whether the step's guard already says so.
    pub fn knows(&self, condition: Expr) -> bool {
        condition.is_true() || {
            let known = self.step.guard.conjuncts();
            condition.conjuncts().iter().all(|part| known.contains(part))
        }
    }

    pub fn is_atomic(&self) -> bool {
        self.step.atomic_depth > 0
    }

    pub fn is_dead(&self) -> bool {
        self.step.guard.is_false()
    }

    /// Drops the runs on which the condition is false.
    pub fn assume(&mut self, condition: Expr) {
        if self.step.waiting {
            return self.divert(!condition, || LocationKind::Plain);
        }
        self.restrict(self.condition.implies(condition));
    }

    /// Reports the runs on which the condition is false as invalid accesses, and drops them.
    pub fn require(&mut self, is_valid: Expr, message: impl FnOnce() -> String) {
        self.fault(FaultKind::Memory, !is_valid, message);
        self.assume(is_valid);
    }

    /// The runs on which the condition is true are not modelled from here on.
    pub fn give_up(&mut self, condition: Expr, reason: &str) {
        self.divert(condition, || LocationKind::Unsupported(reason.into()));
    }

    /// Sends the runs on which the condition is true to a location without transitions.
    fn divert(&mut self, condition: Expr, kind: impl FnOnce() -> LocationKind) {
        let condition = self.condition.and(condition);
        if condition.is_false() {
            return;
        }
        self.check_branch(condition);
        let going_on = self.fork(condition);
        let end = self.location(kind());
        self.finish(end, Action::None);
        self.step = going_on;
    }

    /// Ends the step at `to`, where the next one starts. The action may not be combined with an atomic change.
    pub fn finish(&mut self, to: LocationId, action: Action) {
        let next = Step { atomic_depth: self.step.atomic_depth, ..Step::new(to) };
        let step = std::mem::replace(&mut self.step, next);
        if step.guard.is_false() {
            return;
        }
        let span = self.procedure.locations[step.from].span;
        let mut transition = Transition {
            inputs: step.inputs,
            guard: step.guard,
            assignments: step
                .assigned
                .into_iter()
                .filter(|(variable, value)| value.as_var() != Some(*variable))
                .collect(),
            action,
            lock: step.lock,
            ..Transition::new(step.from, to, span)
        };
        self.settings.push(step.temporaries.into_iter().collect());
        for remaining in (0..step.atomic_change.abs()).rev() {
            transition.action = if step.atomic_change > 0 { Action::AtomicBegin } else { Action::AtomicEnd };
            if remaining > 0 {
                transition.to = self.location(LocationKind::Plain);
                let next = Transition::new(transition.to, to, span);
                self.procedure.transitions.push(std::mem::replace(&mut transition, next));
                self.settings.push(Vec::new());
            }
        }
        self.procedure.transitions.push(transition);
    }

    pub fn split(&mut self) {
        let next = self.location(LocationKind::Plain);
        self.finish(next, Action::None);
    }

    /// Makes room for a call, a spawn or a return.
    pub fn prepare_action(&mut self) {
        if self.step.atomic_change != 0 {
            self.split();
        }
    }

    /// Goes on where the condition holds, and returns the step in which it does not.
    pub fn fork(&mut self, condition: Expr) -> Step {
        let other = Step { guard: self.step.guard.and(!condition), ..self.step.clone() };
        self.restrict(condition);
        other
    }

    /// A step stands where the first thing that it does is written.
    pub fn move_to(&mut self, span: Span) {
        self.span = span;
        if self.step.is_empty() && !self.statements.contains(&self.step.from) {
            self.source().span = span;
        }
    }

    pub fn begin_statement(&mut self, line: Option<MarkId>) {
        if !self.step.is_empty() || self.statements.contains(&self.step.from) {
            self.split();
        }
        self.step.atomic_depth = 0;
        self.statements.insert(self.step.from);
        std::mem::take(&mut self.labels).into_iter().chain(line).for_each(|mark| self.mark(mark));
    }

    /// Marks the present moment.
    pub fn mark(&mut self, mark: MarkId) {
        if !self.step.is_invisible() {
            self.split();
        }
        if !self.source().marks.contains(&mark) {
            self.source().marks.push(mark);
        }
    }

    pub fn begin_atomic(&mut self) {
        if self.step.atomic_change < 0 || (self.step.shared && self.step.atomic_depth == 0) {
            self.split();
        }
        self.step.atomic_depth += 1;
        self.step.atomic_change += 1;
    }

    pub fn end_atomic(&mut self) {
        if self.step.shared && self.step.atomic_depth == 0 {
            self.split();
        }
        self.step.atomic_depth = self.step.atomic_depth.saturating_sub(1);
        self.step.atomic_change -= 1;
        self.step.shared = true;
    }

    /// Starts a step whose guard says when a thread can leave a location of this kind.
    pub fn begin_waiting(&mut self, kind: LocationKind) {
        if self.step.waiting
            && self.step.guard.is_true()
            && self.step.atomic_change == 0
            && self.source().awaited.is_some()
        {
            return;
        }
        if !self.step.is_invisible() || self.step.shared || !self.step.inputs.is_empty() {
            self.split();
        }
        self.source().kind = kind;
        self.step.waiting = true;
        self.step.operations = 0;
    }

    /// Ends the step with an optional transition beside it, which has no guard. Without `required`, only with that.
    pub fn finish_optionally(&mut self, unguarded: Step, required: bool) {
        let next = self.location(LocationKind::Plain);
        if required {
            self.finish(next, Action::None);
        }
        self.step = unguarded;
        self.finish(next, Action::None);
        self.procedure.transitions.iter_mut().rev().take(1).for_each(|transition| transition.optional = true);
    }
}
