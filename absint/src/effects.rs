//! What steps do to memory and to other threads: writes, allocations, the start of a thread, and the end of a step.

use cverify_model::{ProcedureId, TransitionId};

use crate::guarantee::{Known, Start};
use crate::memory::{Address, Target, started};
use crate::number::mask;
use crate::partition::constant_counters;
use crate::program::{Owner, Role};
use crate::progress::Counter;
use crate::protocol::Origin;
use crate::rely::{Closed, translated};
use crate::state::{Section, State, update, value_of};
use crate::step::{Machine, Update};
use crate::store::{Cell, REST, Store};
use crate::tuning::{LARGEST_SHARE, MOST_CELLS, MOST_SYNCHRONISING_VALUES, MOST_THREADS, MOST_VALUES_OF_A_SIGNAL};
use crate::value::{Base, Site, ThreadId, Value};

impl Machine<'_> {
    /// The state in which the thread starts, but for its parameters.
    pub fn first_state(&mut self) -> State {
        let (rely, start) = (self.rely, self.start);
        let mut knowledge = start.knowledge.clone();
        knowledge.0.retain(|known| rely.protocol.borrow().synchronises(known.cell.variable, rely.program));
        knowledge.shares().for_each(|(cell, share)| self.guarantee.hold(cell, share));
        let view = rely.view(knowledge, rely.positions(|id| start.visible.contains(&id)));
        let (registers, section, pinned, anchors, ranges, results) = Default::default();
        let mut state = State {
            view,
            registers,
            store: start.store.clone(),
            section,
            is_pristine: true,
            pinned,
            anchors,
            ranges,
            results,
        };
        let closed = rely.close(&state.view, &[]);
        self.absorb(&mut state, &closed, &[]);
        State { is_pristine: true, ..state }
    }

    /// Says whether the updates can be made.
    pub fn apply(&mut self, state: &mut State, updates: &[Update]) -> bool {
        let program = self.rely.program;
        for update in updates {
            // A block's size has a limit, which so holds for every copy of its length.
            if let Update::Cells { value, is_weak: false, .. } = update {
                state.learn_range(value);
            }
            match update {
                Update::Register(_, value) | Update::Cells { value, is_weak: false, .. } | Update::Array(_, value)
                    if value.is_none() =>
                {
                    return false;
                }
                Update::Register(register, value) => {
                    let value = self.bear(state, value);
                    state.registers.set(*register, value, program);
                }
                Update::Array(array, value) => {
                    let address = Address::of_array(*array, program);
                    let (first, value) = (address.targets[0].first, self.stored(state, value));
                    self.write(state, &address, &value, true, None);
                    let entry = state.store.entry_mut(first.slot);
                    entry.cells.retain(|(cell, _)| cell.variable != *array);
                    entry.set(first.rest(), value);
                }
                Update::Cells { address, value, is_weak, delta } => {
                    // What is known of births under the write's condition is not true of the other paths.
                    let value = if *is_weak { value.born(false) } else { value.clone() };
                    let value = self.stored_at(state, address, &value);
                    if !value.is_none() && !self.write(state, address, &value, *is_weak, *delta) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Makes the blocks that the value may point to born.
    pub fn bear(&self, state: &mut State, value: &Value) -> Value {
        for symbol in value.symbols().iter().filter(|symbol| !symbol.is_born) {
            state.store.give_birth(self.rely.slot(symbol.base), &|cell| self.rely.program.initial(cell));
        }
        if let Some(symbol) = value.only_symbol() {
            state.store.confirm(self.rely.slot(symbol.base));
        }
        value.born(true)
    }

    fn write(
        &mut self,
        state: &mut State,
        address: &Address,
        value: &Value,
        is_weak: bool,
        delta: Option<i128>,
    ) -> bool {
        let (rely, program) = (self.rely, self.rely.program);
        let (is_strong, initial) = (!is_weak && address.exact().is_some(), |cell| program.initial(cell));
        if address.ways != 0 {
            rely.protocol.borrow_mut().note_write(address.variable, address.ways, program);
        }
        for target in &address.targets {
            let (cell, is_exact) = (target.first, target.is_exact());
            if program.is_life[cell.variable] && value.numbers().contains(0) {
                program.freed.borrow_mut().insert(cell.slot);
            }
            if rely.synchronises(target) && is_exact {
                let true = self.synchronise(state, cell, value, is_strong, delta) else { return false };
                continue;
            } else if rely.synchronises(target) {
                rely.protocol.borrow_mut().demote(cell.variable, program);
            }
            match target.is_born {
                true if is_strong => state.store.confirm(cell.slot),
                true => {}
                false => state.store.give_birth(cell.slot, &initial),
            }
            let entry = state.store.entry_mut(cell.slot);
            // The last cell of an array is often a terminator, which a write to the others must not blur.
            let end = program.model.variables[cell.variable].length.and_then(|length| length.checked_sub(1));
            if let Some(end) = end.filter(|&end| !is_exact && end > target.last).map(|offset| Cell { offset, ..cell }) {
                entry.set(end, entry.get(end, &initial));
            }
            match entry.cells.len() >= MOST_CELLS && entry.range(cell, cell.offset).is_empty() && address.ways != 0 {
                true => entry.add(cell, target.last.saturating_add(1), value, &initial),
                false if is_strong => entry.set(cell, value.clone()),
                false => entry.add(cell, target.last, value, &initial),
            }
            if !self.is_concurrent || program.roles[cell.variable] == Role::Private {
                continue;
            }
            let (section, merged) = (&mut state.section, |old: Option<&Value>| {
                old.filter(|_| !is_strong).map_or_else(|| value.clone(), |old| old.join(value))
            });
            for (_, current) in section.current.iter_mut().filter(|(cell, _)| target.holds(*cell)) {
                *current = merged(Some(current));
            }
            if is_strong {
                update(&mut section.current, cell, merged);
            }
            update(&mut section.written, if cell.offset == target.last { cell } else { cell.rest() }, merged);
            state.is_pristine = false;
        }
        true
    }

    fn known(&self, state: &State, cell: Cell) -> Known {
        let written = state.section.synchronised.iter().find(|known| known.cell == cell);
        written.cloned().unwrap_or_else(|| state.view.knowledge.get(cell, self.rely.program))
    }

    /// Writes a synchronising cell. It fails where the thread must first be given a share.
    fn synchronise(
        &mut self,
        state: &mut State,
        cell: Cell,
        value: &Value,
        is_strong: bool,
        delta: Option<i128>,
    ) -> bool {
        let (old, value, program) = (self.known(state, cell), value.born(false).with_bound(None), self.rely.program);
        let value = if is_strong { value } else { old.value.join(&value) };
        let mut protocol = self.rely.protocol.borrow_mut();
        let range = old.value.numbers().read(false);
        let is_moved = delta.is_some_and(|delta| delta != 0);
        let delta = match old.value.only().zip(value.only()) {
            Some((old, new)) => Some(i128::from(new) - i128::from(old)),
            None => delta.filter(|delta| is_strong && range.high + delta <= mask(value.width).into()),
        };
        let share = delta
            .map(|delta| delta + i128::from(old.share))
            .filter(|_| protocol.counts(cell) && program.initial(cell).only() == Some(0));
        let share = match share {
            Some(share) if (0..=LARGEST_SHARE.into()).contains(&share) => share as u8,
            Some(..0)
                if self.start.offered.contains(&cell)
                    && self.start.knowledge.get(cell, program).share < LARGEST_SHARE =>
            {
                let gift = self.start.knowledge.get(cell, program).share + 1;
                protocol.changes +=
                    u32::from(protocol.gifts.insert((self.rely.thread.index, cell), gift) != Some(gift));
                return false;
            }
            _ => {
                protocol.stop_counting(cell);
                // With no shares to bound it, its range would grow by a step with each run of the threads.
                if is_moved && range.high - range.low > LARGEST_SHARE.into() {
                    protocol.demote(cell.variable, program);
                }
                0
            }
        };
        let given = self.given.entry(cell).or_default();
        let is_data =
            program.model.environment.is_some() && !is_moved && value.members(MOST_VALUES_OF_A_SIGNAL).is_none();
        if is_data || (given.insert(value.clone()) && given.len() > MOST_SYNCHRONISING_VALUES) {
            protocol.demote(cell.variable, program);
        }
        if share > 0 {
            self.guarantee.hold(cell, share);
        }
        set_known(&mut state.section, Known::new(cell, value, share));
        true
    }

    /// A name that no block has which this thread can still reach, or else that for all further ones.
    pub fn allocate(&self, state: &mut State, site: Site, counters: &[Counter]) -> Base {
        let (rely, few) = (self.rely, self.how_many(state, counters, self.rely.program.precision.few_blocks));
        let is_free = |&base: &Base| {
            let slot = rely.slot(base);
            let mut cells = state.view.knowledge.0.iter().chain(&state.section.synchronised).map(|known| known.cell);
            state.store.entry(slot).is_none_or(|entry| !entry.has_escaped)
                && !cells.any(|cell| cell.slot == slot)
                && !self.is_reachable(state, base)
                && !state.anchors.has(base)
        };
        let Some(base) = (0..few).map(|ordinal| Base::Made(site, rely.thread, ordinal)).find(is_free) else {
            state.store.give_birth(rely.slot(Base::Summary(site)), &|cell| rely.program.initial(cell));
            return Base::Summary(site);
        };
        let slot = rely.slot(base);
        self.rename_in_garbage(state, base, Base::Summary(site));
        state.store.forget(slot);
        state.store.entry_mut(slot);
        state.section.current.retain(|(cell, _)| cell.slot != slot);
        base
    }

    /// How many blocks or threads get names of their own.
    fn how_many(&self, state: &State, counters: &[Counter], few: u8) -> u8 {
        match self.rely.thread.is_unique {
            true if constant_counters(self.rely, counters, state).next().is_some() => {
                self.rely.program.precision.iterations.max(few)
            }
            true => few,
            false => 0,
        }
    }

    pub fn spawn(
        &mut self,
        state: &mut State,
        site: (ProcedureId, TransitionId),
        counters: &[Counter],
        procedure: ProcedureId,
        arguments: &[Value],
    ) -> ThreadId {
        let (rely, program, mut few) =
            (self.rely, self.rely.program, self.how_many(state, counters, self.rely.program.precision.few_threads));
        let mut ancestor = rely.thread.index;
        while let Origin::Child(parent, by, _) = rely.protocol.borrow().origin(ancestor.into()) {
            (ancestor, few) = (parent, if by == site { 0 } else { few });
        }
        let is_named = |origin: &Origin| {
            let threads = &rely.protocol.borrow().threads;
            threads.len() < MOST_THREADS || threads.contains_key(origin)
        };
        let named = (0..few).map(|ordinal| Origin::Child(rely.thread.index, site, ordinal)).take_while(is_named);
        let mut named = named.map(|origin| rely.protocol.borrow_mut().thread(origin, procedure));
        let child = named.find(|&child| self.known(state, started(child, program)).value.only() == Some(0));
        let child = child.unwrap_or_else(|| rely.protocol.borrow_mut().thread(Origin::Many(site), procedure));
        set_known(&mut state.section, Known::new(started(child, program), Value::exactly(1, 1), 0));
        let arguments = arguments.iter().map(|value| self.stored(state, value)).collect();
        state.section.children.push((child, arguments));
        child
    }

    /// Ends a step. Unless the thread is in an atomic section, the others now see what it has done.
    pub fn end_step(&mut self, state: &mut State) {
        if state.section.depth > 0 {
            return;
        }
        let (rely, mut section) = (self.rely, std::mem::take(&mut state.section));
        state.registers.definitions.retain(|it| !it.is_fleeting);
        if !self.is_concurrent {
            return;
        }
        for (child, arguments) in std::mem::take(&mut section.children) {
            self.start_child(state, &mut section, child, &arguments);
        }
        let (before, closed) = (state.view.clone(), rely.close(&state.view, &section.synchronised));
        self.absorb(state, &closed, &section.current);
        if !section.written.is_empty() || !section.synchronised.is_empty() {
            let store = (!section.synchronised.is_empty()).then(|| self.as_others_see(state));
            let effects = self.guarantee.effects.entry(rely.digest(&before, &section.synchronised)).or_default();
            for (cell, value) in &section.written {
                effects.add_write(*cell, &value.born(false), &Value::join);
            }
            if let Some(store) = store {
                effects.add_store(&store, rely.program, &Value::join);
            }
        }
        if state.view.visible != before.visible {
            let is_own = |id| matches!(rely.program.roles[id], Role::Register | Role::Private);
            state.registers.definitions.retain(|it| it.reads.iter().all(|&id| is_own(id)));
            self.tend_anchors(state, &[], &[]);
        }
    }

    /// The name of a private block may go to a fresh one before another thread gets to see it.
    fn as_others_see(&self, state: &State) -> Store {
        let mut store = state.store.clone();
        let private: Vec<_> = state
            .store
            .entries()
            .map(|it| it.0)
            .filter(|&slot| matches!(self.rely.program.owner(slot), Owner::Base(base) if self.is_private(state, base)))
            .collect();
        for slot in private {
            store.entry_mut(slot).is_doubtful = true;
            store.give_birth(slot, &|cell| self.rely.program.initial(cell));
        }
        store
    }

    fn absorb(&self, state: &mut State, closed: &Closed, current: &[(Cell, Value)]) {
        let initial = |cell| self.rely.program.initial(cell);
        for (cell, written) in &closed.absorbed {
            let first = Cell { offset: if cell.offset == REST { 0 } else { cell.offset }, ..*cell };
            let entry = state.store.entry(cell.slot).filter(|entry| !entry.is_doubtful && cell.offset != REST);
            let value = value_of(current, *cell).unwrap_or(written);
            if entry.is_none_or(|entry| !value.is_within(&entry.get(*cell, &initial))) {
                state.store.give_birth(cell.slot, &initial);
                state.store.entry_mut(cell.slot).add(first, cell.offset, value, &initial);
            }
            state.is_pristine = false;
        }
        state.view = closed.view.clone();
    }

    fn start_child(&mut self, state: &State, section: &mut Section, child: ThreadId, arguments: &[Value]) {
        let (rely, program) = (self.rely, self.rely.program);
        let mut knowledge = state.view.knowledge.clone();
        for known in &section.synchronised {
            knowledge.set(known.clone(), program);
        }
        let offered = knowledge.shares().map(|(cell, _)| cell).collect();
        let inherited = |value: &Value| translated(value, rely.thread, child);
        let mut protocol = rely.protocol.borrow_mut();
        let mut given = knowledge.map(program, |it| Known {
            value: inherited(&it.value),
            base: inherited(&it.base),
            share: 0,
            ..*it
        });
        let gifts: Vec<_> = protocol
            .gifts
            .iter()
            .filter(|((to, cell), _)| *to == child.index && protocol.counts(*cell))
            .map(|((_, cell), gift)| (*cell, *gift))
            .collect();
        for (cell, gift) in gifts {
            let own = knowledge.get(cell, program);
            match own.share.checked_sub(gift) {
                Some(share) => set_known(section, Known::new(cell, own.value, share)),
                None => protocol.stop_counting(cell),
            }
            given.set(Known { share: gift, ..given.get(cell, program) }, program);
        }
        let store = self.as_others_see(state);
        let is_alike = rely.thread.is_unique && child.is_unique && !program.lengths.has_fleeting_names();
        let may_differ = |value: &Value| value.has_symbols() || value.bound.is_some();
        let mut store = if is_alike { store } else { store.map_values(may_differ, inherited) };
        for (slot, entry) in state.store.entries() {
            if entry.cells.first().is_some_and(|(cell, _)| program.is_private(cell.variable)) {
                store.forget(slot);
            }
        }
        let (arguments, visible) = (arguments.iter().map(inherited).collect(), rely.digests_in(&state.view).collect());
        self.guarantee.add_child(
            child.index,
            Start { arguments, store, knowledge: given, visible, offered },
            program,
            &Value::join,
        );
    }

    /// The value of a cell where its owner is born, if no other thread can change it.
    pub fn settled(&self, state: &State, cell: Cell) -> Option<Value> {
        let target = Target { is_born: true, ..Target::of(cell) };
        let is_settled =
            !self.rely.synchronises(&target) && self.rely.written(cell, cell.offset, &state.view.visible).is_none();
        is_settled.then(|| self.rely.read(state, &target).0)
    }
}

fn set_known(section: &mut Section, known: Known) {
    match section.synchronised.binary_search_by_key(&known.cell, |it| it.cell) {
        Ok(at) => section.synchronised[at] = known,
        Err(at) => section.synchronised.insert(at, known),
    }
}
