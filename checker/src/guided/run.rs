//! One run: its steps, what it covers and violates, and with terms the conditions of the ways that it did not take.

use std::sync::Arc;

use cverify_model::expr::mask;
use cverify_model::{
    BinaryOp, Expr, Heap, Kind, Location, LocationKind, Model, Move, ProcedureId, Scope, Sort, Transition,
    TransitionId, Value, VarId, Witness,
};
use fastrand::Rng;
use smallvec::SmallVec;

use super::coverage::{Coverage, Feature, Violation};
use super::inputs::{Hints, Input, Recipe, Source, Summary, mix};
use super::machine::{Code, Drawn, Machine, Scalar, Slot};
use super::schedule::{Candidate, Scheduler};
use super::solve::{Goal, Path};
use crate::tuning::guided::{
    DULL_OPTIONS, INDEX_VALUES, MAX_DEPTH, MAX_DULL_STEPS, MAX_STEPS, MAX_THREADS, NODES_PER_WORK,
    NOVELTY_OF_TRANSITION, TAIL_STEPS,
};

struct Step {
    thread: usize,
    procedure: ProcedureId,
    transition: TransitionId,
    /// Where its inputs end in [`Run::drawn`].
    inputs_end: usize,
}

pub struct Run<'a> {
    code: &'a Code,
    coverage: &'a mut Coverage,
    machine: Machine<'a>,
    scheduler: Scheduler,
    initial: Vec<(VarId, Drawn)>,
    steps: Vec<Step>,
    drawn: Vec<(u32, Sort, Drawn)>,
    path: Path,
    novelty: u32,
    /// The first step that covered something new, and the last one that did or that followed the parent.
    first_novelty: usize,
    last_interest: usize,
    last_novelty: usize,
    /// The optional steps since the last interest, and the most.
    options: (u32, u32),
    /// It holds an event that the environment has guessed.
    has_guessed: bool,
}

impl<'a> Run<'a> {
    pub fn new(
        code: &'a Code,
        coverage: &'a mut Coverage,
        hints: &'a Hints,
        recipe: &Recipe,
        seed: u64,
        has_terms: bool,
    ) -> Run<'a> {
        let mut rng = Rng::with_seed(seed);
        let mut run = Run {
            code,
            coverage,
            machine: Machine::new(code, Source::new(recipe, hints, rng.fork()), has_terms),
            options: (0, if has_terms { 1 } else { rng.choice(DULL_OPTIONS).unwrap_or(0) }),
            scheduler: Scheduler::new(recipe, rng),
            initial: Vec::new(),
            steps: Vec::new(),
            drawn: Vec::new(),
            path: Path::default(),
            novelty: 0,
            first_novelty: usize::MAX,
            last_interest: recipe.prefix,
            last_novelty: 0,
            has_guessed: false,
        };
        for (id, variable) in VarId::enumerate(&code.model.variables).filter(|(_, it)| it.start().is_none()) {
            run.machine.begin_step(0, mix(u64::MAX, id.index() as u64));
            let drawn = run.machine.input(0, variable.sort);
            *run.machine.slot(id) = run.machine.slot_of(drawn, variable.sort);
            run.initial.push((id, drawn));
        }
        code.model.processes.iter().for_each(|&procedure| run.machine.start_thread(procedure, Vec::new(), 0));
        run
    }

    /// Also returns the work that the run took.
    pub fn finish(mut self) -> (Summary, Path, u64) {
        let mut running = None;
        while self.steps.len() < MAX_STEPS.min(self.last_interest + MAX_DULL_STEPS) && self.options.0 <= self.options.1
        {
            let Some(thread) = running.filter(|&thread| self.goes_on(thread)).or_else(|| self.reschedule()) else {
                break;
            };
            self.machine.source.is_free = self.scheduler.is_free(self.steps.len());
            if !self.step(thread) {
                break;
            }
            self.look_for_race(thread);
            running = Some(thread);
        }
        let Run { machine, scheduler, steps, path, novelty, first_novelty, last_novelty, .. } = self;
        let work = (machine.work + 8 * steps.len() as u64) / NODES_PER_WORK + 10;
        let summary = Summary {
            inputs: machine.source.drawn,
            switches: scheduler.switches,
            steps: if novelty > 0 { steps.len().min(last_novelty + TAIL_STEPS) } else { steps.len() },
            novelty,
            first_novelty,
        };
        (summary, path, work)
    }

    fn candidate(&mut self, thread: usize) -> Option<Candidate> {
        let (location, outgoing, transitions) = self.machine.visit(thread)?;
        let has_children = self.machine.threads[thread].has_children;
        let is_ready = match location.kind {
            LocationKind::ThreadEnd => return None,
            LocationKind::Waiting | LocationKind::Idle => {
                let mut can_take = |is_optional: bool| {
                    let mut steps =
                        outgoing.iter().map(|&id| &transitions[id]).filter(|step| step.optional == is_optional);
                    steps.any(|step| step.guard.has_inputs() || self.machine.holds(step.guard))
                };
                let is_ready = can_take(false);
                (is_ready || can_take(true)).then_some(is_ready)?
            }
            _ => true,
        };
        Some(Candidate { thread, is_ready, has_children })
    }

    fn goes_on(&mut self, thread: usize) -> bool {
        let Some((location, ..)) = self.machine.visit(thread).filter(|(it, ..)| it.kind != LocationKind::ThreadEnd)
        else {
            return false;
        };
        if self.machine.threads[thread].atomic > 0 {
            return true;
        }
        let is_visible = !location.accesses.is_empty() || location.kind != LocationKind::Plain;
        let is_ready = location.kind == LocationKind::Plain || self.candidate(thread).is_some_and(|it| it.is_ready);
        is_ready && !self.scheduler.preempts(self.steps.len(), thread, is_visible)
    }

    fn reschedule(&mut self) -> Option<usize> {
        let (mut candidates, mut is_waiting) = (SmallVec::<[Candidate; 16]>::new(), false);
        for thread in 0..self.machine.threads.len() {
            let candidate = self.candidate(thread);
            if let Some((location, ..)) = self.machine.visit(thread).filter(|_| candidate.is_none_or(|it| !it.is_ready))
            {
                is_waiting |= location.kind == LocationKind::Waiting;
                self.look_for_faults(location);
            }
            candidates.extend(candidate);
        }
        self.machine.pins.clear();
        if candidates.iter().all(|candidate| !candidate.is_ready) {
            if is_waiting {
                self.report(Violation::Deadlock);
            }
            self.look_for_leak();
        }
        (!candidates.is_empty()).then(|| self.scheduler.choose(self.steps.len(), &candidates))
    }

    /// Says whether the run goes on.
    fn step(&mut self, thread: usize) -> bool {
        let Some((location, outgoing, transitions)) = self.machine.visit(thread) else { return false };
        let frame = self.machine.threads[thread].stack.last().expect("it has a location");
        let (procedure, place, context) = (frame.procedure, frame.location, frame.context);
        if matches!(location.kind, LocationKind::Unsupported(_)) {
            self.coverage.unsupported.get_or_insert((procedure, place));
        }
        let inputs = outgoing.iter().flat_map(|&id| transitions[id].inputs.iter().take(64).enumerate());
        (self.machine.chosen, self.machine.steady) = inputs.fold((0, 0), |(chosen, steady), (number, input)| {
            (chosen | u64::from(input.source.is_some()) << number, steady | u64::from(input.is_change()) << number)
        });
        let mut guards = self.guards(outgoing, transitions);
        if guards.iter().all(|guard| guard.bits == 0) && self.repair(outgoing, transitions) {
            guards = self.guards(outgoing, transitions);
        }
        self.look_for_faults(location);
        let enabled = || outgoing.iter().zip(&guards).filter(|(_, guard)| guard.bits == 1);
        let chosen = match enabled().count() {
            2.. if location.kind == LocationKind::Plain => {
                let choice = self.machine.input(u32::MAX, Sort::Bits(8));
                enabled().cycle().nth(self.machine.value_of(choice).scalar() as usize)
            }
            _ => enabled().min_by_key(|(id, _)| transitions[**id].optional),
        };
        let feature = |id: TransitionId| mix(context, mix(procedure.index() as u64, id.index() as u64));
        for (&id, guard) in outgoing.iter().zip(&guards).filter(|(_, guard)| guard.bits == 0) {
            let target = &self.code.model.procedures[procedure].locations[transitions[id].to];
            let is_reported =
                matches!(target.kind, LocationKind::Unsupported(_)) && self.coverage.unsupported.is_some();
            if let Some(term) = guard.term.filter(|_| !is_reported) {
                self.aim_at(feature(id), term);
                // A search through a table is left at its end anyway, but each entry that matches leads elsewhere.
                if !self.coverage.is_worth_solving(feature(id))
                    && let Some(entry) = compared_entry(&self.code.model, transitions[id].guard, term)
                {
                    self.aim_at(mix(feature(id), entry), term);
                }
            }
        }
        let Some((&id, guard)) = chosen else { return false };
        self.path.constraints.extend(guard.term.iter().flat_map(|term| term.conjuncts()));
        self.options.0 += u32::from(transitions[id].optional && self.steps.len() > self.last_interest);
        let is_first = !std::mem::replace(&mut self.coverage.taken[procedure][id], true);
        self.cover(feature(id), if is_first { NOVELTY_OF_TRANSITION } else { 1 });
        self.take(thread, procedure, id, feature(id))
    }

    fn guards(&mut self, outgoing: &[TransitionId], transitions: &[Transition]) -> SmallVec<[Scalar; 4]> {
        outgoing.iter().map(|&id| self.machine.scalar(transitions[id].guard)).collect()
    }

    /// Tries to meet an assumption on the step's own inputs, with the values that they are compared to.
    fn repair(&mut self, outgoing: &[TransitionId], transitions: &[Transition]) -> bool {
        self.machine.forget();
        self.machine.compared = Some(Vec::new());
        self.guards(outgoing, transitions);
        let compared = self.machine.compared.take().unwrap_or_default();
        let inputs = self
            .machine
            .inputs
            .iter()
            .filter_map(|it| if let Drawn::Scalar(index) = it.2 { Some(index) } else { None });
        let inputs: Vec<_> = inputs.filter(|&index| self.machine.source.drawn[index].width > 1).collect();
        // Each input in turn gets the value that meets the most, twice over, since a step can have several assumptions.
        for index in inputs.iter().chain(&inputs) {
            let Input { value, width, site, .. } = self.machine.source.drawn[*index];
            let near = compared.iter().flat_map(|&bound| {
                [value.checked_rem(bound).unwrap_or(0), bound, bound.wrapping_add(1), bound.wrapping_sub(1)]
            });
            let guesses: Vec<_> =
                self.machine.source.hints.of(site).last().copied().into_iter().chain(near.take(64)).collect();
            let mut best = (self.unmet(outgoing, transitions), value);
            for guess in guesses {
                self.machine.source.drawn[*index].value = guess & mask(width);
                best = std::cmp::min_by_key(best, (self.unmet(outgoing, transitions), guess & mask(width)), |it| it.0);
                if best.0 == 0 {
                    break;
                }
            }
            self.machine.source.drawn[*index].value = best.1;
            if best.0 == 0 {
                break;
            }
        }
        self.machine.pins.clear();
        self.machine.forget();
        !inputs.is_empty()
    }

    /// The fewest conjuncts of any guard that are false.
    fn unmet(&mut self, outgoing: &[TransitionId], transitions: &[Transition]) -> usize {
        self.machine.forget();
        let mut count = |guard: Expr| guard.conjuncts().into_iter().filter(|&it| !self.machine.holds(it)).count();
        outgoing.iter().map(|&id| count(transitions[id].guard)).min().unwrap_or(1)
    }

    fn take(&mut self, thread: usize, procedure: ProcedureId, id: TransitionId, feature: Feature) -> bool {
        let inputs = &self.code.model.procedures[procedure].transitions[id].inputs;
        self.has_guessed |= inputs.iter().any(cverify_model::Input::is_guessed_event);
        self.machine.execute(procedure, id, feature);
        self.pin_indices(feature);
        self.drawn.extend(self.machine.inputs.iter().copied());
        self.steps.push(Step { thread, procedure, transition: id, inputs_end: self.drawn.len() });
        self.machine.threads.len() < MAX_THREADS && self.machine.threads[thread].stack.len() < MAX_DEPTH
    }

    /// Another value of an index is as good as another branch, since it may pick another entry of a table.
    fn pin_indices(&mut self, feature: Feature) {
        let mut pins = std::mem::take(&mut self.machine.pins);
        pins.dedup();
        for (number, (term, value)) in (0..).zip(pins) {
            let feature = if term.sort() == Sort::Bool { mix(feature, number) } else { feature };
            let (pin, seen) =
                (term.equals(Expr::constant(value, term.sort())), self.coverage.indices.entry(feature).or_default());
            if *seen < INDEX_VALUES && self.coverage.covered.insert(mix(feature, mix(1, value as u64))) {
                *seen += 1;
                let next = Expr::constant(value.wrapping_add(1) & mask(term.width()), term.sort());
                let another = if term.sort() == Sort::Bool { !pin } else { next.ule(term) };
                self.aim_at(mix(feature, mix(2, value as u64)), another);
            }
            self.path.constraints.push(pin);
        }
    }

    fn cover(&mut self, feature: Feature, novelty: u32) {
        if self.coverage.covered.insert(feature) {
            self.novelty += novelty;
            self.first_novelty = self.first_novelty.min(self.steps.len());
            (self.last_novelty, self.options.0) = (self.steps.len(), 0);
            self.last_interest = self.last_interest.max(self.steps.len());
        }
    }

    /// Asks for a run on which the condition is true here. A loop asks in its first rounds only.
    fn aim_at(&mut self, feature: Feature, condition: Expr) {
        const ROUNDS: u8 = 2;
        if self.coverage.is_worth_solving(feature) {
            let count = self.path.counts.entry(feature).or_default();
            if *count < ROUNDS {
                *count += 1;
                self.path.goals.push(Goal {
                    feature,
                    condition,
                    constraints: self.path.constraints.len(),
                    step: self.steps.len(),
                });
            }
        }
    }

    fn look_for_faults(&mut self, location: &Location) {
        for (number, fault) in location.faults.iter().enumerate() {
            let condition = self.machine.scalar(fault.condition);
            let violation = Violation::Fault(fault.kind, location.span);
            match condition.term {
                _ if condition.bits == 1 => self.report(violation),
                Some(term) if !self.is_found(violation) => {
                    self.aim_at(mix(mix(self.machine.site, 3), number as u64), term);
                }
                _ => {}
            }
        }
    }

    /// Between the thread that has just moved and any other.
    fn look_for_race(&mut self, mover: usize) {
        let Some((location, ..)) = self.machine.visit(mover) else { return };
        for other in (0..self.machine.threads.len()).filter(|&other| other != mover && !location.accesses.is_empty()) {
            let Some((rival, ..)) = self.machine.visit(other) else { continue };
            let pairs = location.accesses.iter().flat_map(|own| rival.accesses.iter().map(move |theirs| (own, theirs)));
            for (own, theirs) in pairs.filter(|(own, theirs)| own.conflicts_with(theirs)) {
                if self.is_found(Violation::Race(own.variable)) {
                    continue;
                }
                let pair = [(mover, own), (other, theirs)];
                let is_atomic =
                    pair.iter().all(|(thread, access)| access.atomic || self.machine.threads[*thread].atomic > 0);
                let cells = pair.map(|(thread, access)| {
                    self.machine.visit(thread);
                    let takes_place = !is_atomic && self.machine.holds(access.condition);
                    takes_place.then(|| access.index.map(|index| self.machine.scalar(index).bits))
                });
                let [Some(first), Some(second)] = cells else { continue };
                if first.zip(second).is_none_or(|(first, second)| first == second) {
                    self.report(Violation::Race(own.variable));
                }
            }
        }
        self.machine.pins.clear();
    }

    fn look_for_leak(&mut self) {
        let (model, machine) = (&self.code.model, &self.machine);
        let Some(heap) = model.heap.as_ref().filter(|_| !self.is_found(Violation::Leak)) else { return };
        let copies = |&variable: &VarId| -> Vec<Value> {
            let scopes: Vec<&Vec<Slot>> = match model.variables[variable].scope {
                Scope::Global => vec![&machine.globals],
                Scope::Thread => machine.threads.iter().map(|thread| &thread.own).collect(),
                Scope::Local(owner) => machine
                    .threads
                    .iter()
                    .flat_map(|it| &it.stack)
                    .filter(|it| it.procedure == owner)
                    .map(|it| &it.locals)
                    .collect(),
            };
            scopes.into_iter().map(|scope| scope[self.code.slots[variable]].value()).collect()
        };
        let values = |variables: &[VarId]| variables.iter().flat_map(copies).collect::<Vec<_>>();
        let is_lost =
            Heap::lost_block(&copies(&heap.blocks)[0], &values(&heap.roots), &values(&heap.regions)).is_some();
        self.machine.work += 10 * (heap.roots.len() + heap.regions.len()) as u64;
        if is_lost {
            self.report(Violation::Leak);
        }
    }

    /// A run without a guessed event is better evidence than one with, so it is looked for too.
    fn is_found(&self, violation: Violation) -> bool {
        self.coverage.met.get(&violation).is_some_and(|&has_guessed| !has_guessed || self.has_guessed)
    }

    fn report(&mut self, violation: Violation) {
        if self.is_found(violation) {
            return;
        }
        let starts = [0].into_iter().chain(self.steps.iter().map(|step| step.inputs_end));
        let moves = self.steps.iter().zip(starts).map(|(step, start)| {
            let declared = &self.code.model.procedures[step.procedure].transitions[step.transition].inputs;
            let value = |(number, input): (u32, &cverify_model::Input)| {
                let drawn = self.drawn[start..step.inputs_end].iter().find(|it| (it.0, it.1) == (number, input.sort));
                drawn.map_or_else(|| Value::zero(input.sort), |it| self.machine.value_of(it.2))
            };
            Move { thread: step.thread, transition: step.transition, inputs: (0..).zip(declared).map(value).collect() }
        });
        let initial = self.initial.iter().map(|&(variable, drawn)| (variable, self.machine.value_of(drawn))).collect();
        self.coverage.met.insert(violation, self.has_guessed);
        self.coverage.found.push((violation, Arc::new(Witness::finite(initial, moves.collect()))));
    }
}

/// The constant that the term must equal, if its guard reads an element of an array of known length.
fn compared_entry(model: &Model, guard: Expr, term: Expr) -> Option<u64> {
    let Kind::Binary(BinaryOp::Eq, left, right) = term.kind() else { return None };
    let entry = right.as_const().or(left.as_const())?;
    guard.variables().iter().any(|&id| model.variables[id].length.is_some()).then_some(entry as u64)
}
