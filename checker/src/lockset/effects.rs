//! What a transition's assignments mean: taking and giving up locks, allocating and publishing blocks.

use std::collections::BTreeSet;

use cverify_model::{
    Access, Action, BLOCK_BITS, BinaryOp, Expr, Kind, Location, OFFSET_BITS, POINTER_BITS, ProcedureId, Sort,
    Transition, VarId,
};

use super::equalities::mentions;
use super::flow::Flow;
use super::found::{Name, Protection, Record};
use super::guarded::plain_locks;
use super::state::{Cell, Hold, LockMode, State, numbered_by, ticket};
use crate::tuning::lockset::SPLITS;

type Assignments = Vec<(Expr, Expr)>;

/// The cells that an assignment writes, with their old and new values. `None` if it may write all of an array.
fn written_cells(variable: Expr, value: Expr) -> Option<Vec<(Expr, Expr)>> {
    match value.kind() {
        _ if value == variable => Some(Vec::new()),
        _ if !variable.sort().is_array() => Some(vec![(variable, value)]),
        Kind::Store(before, index, element) => {
            let mut cells = written_cells(variable, before)?;
            cells.push((variable.select(index), element));
            Some(cells)
        }
        _ => None,
    }
}

fn is_block_start(value: Expr) -> bool {
    value.sort() == Sort::Bits(POINTER_BITS)
        && !value.is_closed()
        && value.extract(0, OFFSET_BITS).as_const() == Some(0)
}

impl Flow<'_, '_> {
    /// Assumes the guesses of the locks that a step takes, and tests those of the locks that it gives up.
    pub fn cross_locks(&mut self, before: &BTreeSet<VarId>, state: &mut State, assignments: &[(Expr, Expr)]) {
        let after = plain_locks(state);
        for &(lock, id) in &self.interference.guarded.restored {
            let (variable, Some(initial)) = (self.model.var(id), self.model.variables[id].initial) else { continue };
            if after.contains(&lock) && !before.contains(&lock) {
                state.equalities.assume(variable.equals(initial));
            } else if before.contains(&lock) && !after.contains(&lock) {
                let assigned = assignments.iter().find(|(assigned, _)| *assigned == variable);
                if state.equalities.rewrite(assigned.map_or(variable, |(_, value)| *value)) != initial {
                    self.found.not_restored.insert((lock, id));
                }
            }
        }
    }

    /// `None` if it does not happen, or is to a block that no other thread knows.
    pub fn record(&self, kind: ProcedureId, access: &Access, state: &State) -> Option<Record> {
        let mut equalities = state.equalities.clone();
        if !equalities.assume(access.condition) {
            return None;
        }
        let index = access.index.map(|index| equalities.rewrite(index));
        if let Some(address) = index.filter(|index| index.width() == POINTER_BITS)
            && let [only] = address.split_offset().0.extract(OFFSET_BITS, BLOCK_BITS).leaves()[..]
            && state.situation.fresh.contains(&only)
        {
            return None;
        }
        let name = |cell: &Cell| {
            let own = cell.index.map(|own| equalities.rewrite(own));
            let relative =
                own.zip(index).filter(|(own, index)| own.sort() == index.sort()).map(|(own, index)| own - index);
            let fixed = own.map_or(Some(Expr::bool(true)), |own| self.is_fixed(own).then_some(own));
            Name { variable: cell.variable, fixed, relative: relative.filter(|distance| self.is_fixed(*distance)) }
        };
        let protections = state.situation.holds.iter().map(|hold| Protection {
            cell: name(&hold.cell),
            mode: hold.mode,
            saw_zero: hold.saw_zero.iter().map(name).collect(),
        });
        Some(Record {
            kind,
            writes: access.writes,
            atomic: access.atomic || state.situation.atomic > 0,
            index: index.and_then(Expr::as_const),
            protections: protections.collect(),
            started: state.started.clone(),
            announced: state.announced.clone(),
            awaited: state.awaited.clone(),
        })
    }

    /// The states in which a transition's assignments are made, with those assignments. Its guard is known to hold.
    pub fn effects(
        &mut self,
        kind: ProcedureId,
        place: &Location,
        transition: &Transition,
        mut state: State,
    ) -> Vec<(State, Assignments)> {
        note_awaited(&mut state);
        let in_section = state.situation.atomic > 0;
        let is_atomic = |variable: Expr| {
            let mut accesses = place.accesses.iter().filter(|access| Some(access.variable) == variable.as_var());
            accesses.any(|access| in_section || access.atomic)
        };
        let assignments: Assignments =
            transition.assignments.iter().map(|&(id, value)| (self.model.var(id), value)).collect();
        let mut cases = vec![state];
        for _ in 0..SPLITS {
            cases = cases.into_iter().flat_map(|state| split(state, &assignments, is_atomic)).collect();
        }
        // A thread that the step starts must not inherit the old values.
        if let Action::Spawn { .. } = transition.action {
            transition
                .assignments
                .iter()
                .for_each(|(id, _)| _ = self.found.writers.entry(*id).or_default().insert(kind));
        }
        let apply = |mut state: State| {
            let mut assignments = assignments.clone();
            let held = plain_locks(&state);
            self.take_tickets(transition, &mut assignments, &mut state);
            let may_be_set = assignments.iter().filter(|(_, value)| state.equalities.is_zero(*value) != Some(true));
            let also_set: Vec<_> = may_be_set.filter_map(|(variable, _)| variable.as_var()).collect();
            let rewritten: Assignments =
                assignments.iter().map(|&(variable, value)| (variable, state.equalities.rewrite(value))).collect();
            for &(variable, value) in assignments.iter() {
                self.write(kind, variable, value, is_atomic(variable), &also_set, &mut state)
            }
            self.cross_locks(&held, &mut state, &rewritten);
            (state, rewritten)
        };
        cases.into_iter().map(apply).collect()
    }

    /// A hidden counter whose value becomes a block's number as it is counted up allocates that block.
    fn take_tickets(&self, transition: &Transition, assignments: &mut Assignments, state: &mut State) {
        for (position, &(id, value)) in transition.assignments.iter().enumerate() {
            let counter = self.model.var(id);
            if !self.is_global(id) || !self.model.variables[id].hidden || state.equalities.rewrite(counter) != counter {
                continue;
            }
            let mut numbers_block = false;
            for expr in transition.expressions() {
                expr.visit(|part| {
                    numbers_block |= is_block_start(part) && part.leaves() == [counter];
                    !numbers_block
                });
            }
            if numbers_block && state.equalities.rewrite(value).split_offset() == (counter, 1) {
                let ticket = ticket(id, counter.sort());
                state.assign(&[], |leaf| leaf == ticket || leaf == counter);
                state.equalities.define(counter, ticket);
                state.situation.fresh.insert(ticket);
                // Its new value is of no interest, and must not count as a copy of the ticket.
                assignments[position].1 = Expr::input((transition.inputs.len() + position) as u32, counter.sort());
            }
        }
    }

    /// Accounts for an assignment in all but what is known of values.
    pub fn write(
        &mut self,
        kind: ProcedureId,
        variable: Expr,
        value: Expr,
        is_atomic: bool,
        also_set: &[VarId],
        state: &mut State,
    ) {
        let Some(id) = variable.as_var() else { return };
        let (value, is_alone) = (state.equalities.rewrite(value), self.is_alone(kind, state));
        let cells = written_cells(variable, value);
        if variable.sort().is_array() || self.is_global(id) {
            let stored =
                cells.as_ref().map_or(vec![value], |cells| cells.iter().map(|(_, element)| *element).collect());
            for element in stored.into_iter() {
                state.publish(element);
            }
        }
        if !self.is_global(id) {
            return;
        }
        if state.equalities.is_zero(value) != Some(true) {
            let is_kept = |cell: &Cell| cell.index.is_none() && !also_set.contains(&cell.variable);
            let zeros: BTreeSet<_> =
                self.zero_cells(state).into_iter().filter(is_kept).map(|cell| cell.variable).collect();
            if value != state.equalities.rewrite(variable) {
                self.found.set_only_without.entry(id).and_modify(|known| *known = &*known & &zeros).or_insert(zeros);
            }
        }
        if !is_alone {
            self.found.writers.entry(id).or_default().insert(kind);
            let held = plain_locks(state);
            self.found.held_at_writes.entry(id).and_modify(|known| *known = &*known & &held).or_insert(held);
        } else if Some(value) != self.model.variables[id].initial {
            self.found.changed_alone.insert(id);
        }
        let Some(cells) = cells else {
            self.found.misuse.announcements.insert(id);
            self.disturb(id, LockMode::Flag, is_alone, state);
            return self.disturb(id, LockMode::Counter, false, state);
        };
        let is_single = cells.len() == 1;
        for (old, new) in cells {
            let Some(cell) = Cell::read_by(old) else { continue };
            if cell.index == Some(Expr::thread()) {
                state.announced.insert(id);
            } else if state.equalities.is_zero(new) != Some(true) {
                self.found.misuse.announcements.insert(id);
            }
            self.write_cell(cell, (state.equalities.rewrite(old), new), is_atomic && is_single, is_alone, state);
        }
    }

    /// A write that does not follow the rules of such a lock. One that `sets_up` comes before any other thread.
    fn disturb(&mut self, variable: VarId, mode: LockMode, sets_up: bool, state: &mut State) {
        state.situation.holds.retain(|hold| (hold.cell.variable, hold.mode) != (variable, mode));
        self.found.misuse.locks.extend((!sets_up).then_some((variable, mode)));
    }

    fn write_cell(
        &mut self,
        cell: Cell,
        (old, new): (Expr, Expr),
        may_acquire: bool,
        is_alone: bool,
        state: &mut State,
    ) {
        if old == new {
            return;
        }
        let take_back = |state: &mut State, mode| {
            let is_it = |hold: &&Hold| {
                hold.mode == mode && hold.cell.carried(|index| Some(state.equalities.rewrite(index))) == Some(cell)
            };
            let hold = state.situation.holds.iter().find(is_it).cloned();
            hold.is_some_and(|hold| state.situation.holds.remove(&hold))
        };
        let saw_zero = if may_acquire { self.zero_cells(state) } else { Vec::new() };
        let start = self.model.variables[cell.variable].initial;
        let counts_from_zero = old.width() >= 32 && start.is_some_and(|start| start == Expr::zero(start.sort()));
        let change = counts_from_zero.then(|| (new - old).as_const()).flatten();
        if state.equalities.is_zero(new) != Some(false) {
            if !take_back(state, LockMode::Flag) {
                self.disturb(cell.variable, LockMode::Flag, is_alone, state);
            }
        } else if may_acquire && old.as_const() == Some(0) {
            let saw_zero = saw_zero.iter().copied().filter(|other| *other != cell).chain([cell]).collect();
            state.situation.holds.insert(Hold { cell, mode: LockMode::Flag, saw_zero });
        }
        let is_decrement = change == Some(cverify_model::expr::mask(old.width()));
        if change == Some(1) && !old.is_closed() && !saw_zero.is_empty() {
            state.situation.holds.insert(Hold { cell, mode: LockMode::Counter, saw_zero });
        } else if !(is_decrement && take_back(state, LockMode::Counter)) {
            self.disturb(cell.variable, LockMode::Counter, is_alone && new.as_const() == Some(0), state);
        }
    }

    /// While a thread holds one side of a read-write lock, that side is set and the other is not.
    pub fn assume_exclusions(&mut self, state: &mut State) -> bool {
        let mut facts = Vec::new();
        for Hold { cell, mode, saw_zero } in state.situation.holds.iter().filter(|hold| hold.cell.index.is_none()) {
            // One element that was zero says nothing of the rest of its array.
            let scalars = saw_zero.iter().filter(|other| other.index.is_none());
            for other in scalars.filter(|other| self.interference.keeps_zero(cell.variable, *mode, other.variable)) {
                self.found.relied_on.insert((cell.variable, *mode));
                facts
                    .extend([self.model.var(cell.variable).is_nonzero(), !self.model.var(other.variable).is_nonzero()]);
            }
        }
        state.equalities.assume(Expr::all(facts))
    }

    /// Those that other threads might set.
    fn zero_cells(&self, state: &State) -> Vec<Cell> {
        let zeros = state.equalities.rules().filter(|(_, value)| value.as_const() == Some(0));
        let cells = zeros.filter_map(|(expr, _)| Cell::read_by(expr));
        cells.filter(|cell| self.is_global(cell.variable) && !self.interference.is_fixed(cell.variable)).collect()
    }
}

/// Tells apart the cases of a choice on which taking a lock or allocating a block may depend.
fn split(state: State, assignments: &Assignments, is_atomic: impl Fn(Expr) -> bool) -> Vec<State> {
    let equalities = &state.equalities;
    let undecided = |&(variable, value): &(Expr, Expr)| {
        let value = equalities.rewrite(value);
        match value.kind() {
            Kind::Ite(condition, then, otherwise)
                if is_atomic(variable) || is_block_start(then) || is_block_start(otherwise) =>
            {
                Some(condition)
            }
            _ if is_atomic(variable) => {
                // Test and set: the old value is kept, and tested later.
                let [(old, new)] = written_cells(variable, value)?[..] else { return None };
                let mut kept =
                    assignments.iter().map(|(_, value)| *value).chain(equalities.rules().map(|(_, value)| value));
                let is_kept = kept.any(|other| !other.sort().is_array() && mentions(other, |leaf| leaf == variable));
                (is_kept && new.is_closed() && equalities.is_zero(old).is_none()).then(|| old.is_nonzero())
            }
            _ => None,
        }
    };
    let Some(condition) = assignments.iter().find_map(undecided) else { return vec![state] };
    let case = |condition| {
        let mut state = state.clone();
        state.equalities.assume(condition).then_some(state)
    };
    [condition, !condition].into_iter().filter_map(case).collect()
}

/// Notices that a started thread's own element of an array is set.
fn note_awaited(state: &mut State) {
    for (condition, truth) in state.equalities.rules() {
        if let Kind::Binary(BinaryOp::Eq, read, zero) = condition.kind()
            && truth.is_false()
            && zero.as_const() == Some(0)
            && let Some(Cell { variable, index: Some(index) }) = Cell::read_by(read)
        {
            state.awaited.extend(numbered_by(index).map(|kind| (kind, variable)));
        }
    }
}
