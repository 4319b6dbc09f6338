//! Which blocks no other thread can reach. Such a block does not race, and its name is free again once its maker has lost it.
//!
//! Invariant: a pointer to a block that has not escaped is only in its maker's registers, in the block itself, or in a block
//! that is marked as holding one and has not really escaped either.

use crate::memory::{Address, Target};
use crate::program::Owner;
use crate::state::State;
use crate::step::Machine;
use crate::store::{Entry, Slot};
use crate::value::{Base, Symbol, Value};

fn pointees(entry: &Entry) -> impl Iterator<Item = Base> {
    entry.cells.iter().flat_map(|(_, value)| value.symbols()).map(|symbol| symbol.base)
}

fn holders(state: &State, block: Base) -> impl Iterator<Item = Slot> {
    let holds = move |entry: &Entry| entry.holds_private && pointees(entry).any(|it| it == block);
    state.store.entries().filter(move |(_, entry)| holds(entry)).map(|(slot, _)| slot)
}

impl Machine<'_> {
    pub fn is_private(&self, state: &State, base: Base) -> bool {
        self.own_entry(state, base).is_some_and(|entry| !entry.has_escaped)
    }

    fn own_entry<'s>(&self, state: &'s State, base: Base) -> Option<&'s Entry> {
        let is_own = matches!(base, Base::Made(_, maker, _) if maker == self.rely.thread);
        is_own.then(|| state.store.entry(self.rely.slot(base))).flatten()
    }

    fn private_owner(&self, state: &State, slot: Slot) -> Option<Base> {
        let Owner::Base(base) = self.rely.program.owner(slot) else { return None };
        self.is_private(state, base).then_some(base)
    }

    /// Makes born the blocks that a value may point to, which other threads may now get hold of.
    pub fn stored(&self, state: &mut State, value: &Value) -> Value {
        let value = self.bear(state, value);
        let mut pending: Vec<Base> = value.symbols().iter().map(|symbol| symbol.base).collect();
        while let Some(base) = pending.pop() {
            if self.own_entry(state, base).is_some_and(|entry| !entry.has_escaped || entry.holds_private) {
                let entry = state.store.entry_mut(self.rely.slot(base));
                entry.has_escaped = true;
                if std::mem::take(&mut entry.holds_private) {
                    pending.extend(pointees(entry));
                }
            }
        }
        value
    }

    /// The same for a write to this address, which shows the value to nobody if that is private.
    pub fn stored_at(&self, state: &mut State, address: &Address, value: &Value) -> Value {
        let slots = || address.targets.iter().map(|target| target.first.slot);
        let is_own = |symbol: Symbol| address.exact().is_some_and(|it| it.slot == self.rely.slot(symbol.base));
        if !value.has_symbols() || value.only_symbol().is_some_and(is_own) {
            return self.bear(state, value);
        }
        // The store does not hold a synchronising cell, so nothing would find the pointer there.
        let is_hidden = |it: &Target| self.private_owner(state, it.first.slot).is_some() && !self.rely.synchronises(it);
        if !address.targets.iter().all(is_hidden) {
            return self.stored(state, value);
        }
        let value = self.bear(state, value);
        if value.symbols().iter().any(|symbol| self.own_entry(state, symbol.base).is_some()) {
            slots().for_each(|slot| state.store.entry_mut(slot).holds_private = true);
        }
        value
    }

    /// Whether the thread can still get to a block that has not escaped.
    pub fn is_reachable(&self, state: &State, block: Base) -> bool {
        let (mut found, mut next) = (vec![block], 0);
        while let Some(&base) = found.get(next) {
            let mut in_registers = state.registers.values.iter().flat_map(|(_, value)| value.symbols());
            if state.pinned.contains(&base) || in_registers.any(|symbol| symbol.base == base) {
                return true;
            }
            for slot in holders(state, base) {
                let Some(holder) = self.private_owner(state, slot) else { return true };
                found.extend((!found.contains(&holder)).then_some(holder));
            }
            next += 1;
        }
        false
    }

    /// The blocks that still point to a lost one must not point to the next that gets its name.
    pub fn rename_in_garbage(&self, state: &mut State, lost: Base, name: Base) {
        let renamed = |it: Symbol| [if it.base == lost { Symbol { base: name, is_born: false, ..it } } else { it }];
        for slot in holders(state, lost).collect::<Vec<_>>() {
            state.store.entry_mut(slot).cells.iter_mut().for_each(|(_, value)| *value = value.map_symbols(renamed));
            state.section.current.retain(|(cell, _)| cell.slot != slot);
        }
    }
}
