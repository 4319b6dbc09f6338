//! Shows that no block is lost: the thread that makes a block one that can leak keeps an *anchor* for it.
//!
//! Invariant: while the block can leak, its anchor points into it, and is a variable that counts as a root, or a cell of a
//! block that is never lost or is anchored in turn. No other thread writes an anchor.

use cverify_model::{Expr, Heap, ProcedureId, Scope, VarId};

use crate::memory::Target;
use crate::program::Owner;
use crate::state::State;
use crate::step::{Machine, Update};
use crate::store::{Cell, REST};
use crate::value::{Base, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Anchor {
    Register(VarId),
    Cell(Cell),
    /// The caller is about to find one.
    Returned,
    Lost,
}

/// By the blocks' slots, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Anchors(Vec<(u32, Option<Base>, Anchor)>);

impl Anchors {
    fn get(&self, slot: u32) -> Option<Anchor> {
        self.0.iter().find(|it| it.0 == slot).map(|it| it.2)
    }

    fn set(&mut self, slot: u32, base: Option<Base>, anchor: Anchor) {
        match self.0.binary_search_by_key(&slot, |it| it.0) {
            Ok(at) => self.0[at].2 = anchor,
            Err(at) => self.0.insert(at, (slot, base, anchor)),
        }
    }

    pub fn has(&self, base: Base) -> bool {
        self.0.iter().any(|it| it.1 == Some(base))
    }

    pub fn may_be_lost(&self) -> bool {
        self.0.iter().any(|it| matches!(it.2, Anchor::Lost | Anchor::Returned))
    }

    pub fn join(&mut self, other: &Anchors) {
        for &(slot, base, anchor) in &other.0 {
            self.set(slot, base, if self.get(slot).is_none_or(|own| own == anchor) { anchor } else { Anchor::Lost });
        }
    }

    pub fn is_within(&self, other: &Anchors) -> bool {
        self.0.iter().all(|&(slot, _, anchor)| other.get(slot).is_some_and(|it| it == anchor || it == Anchor::Lost))
    }
}

fn points_into(value: &Value, block: Base) -> bool {
    value.width == cverify_model::POINTER_BITS && value.only_symbol().is_some_and(|symbol| symbol.base == block)
}

impl Machine<'_> {
    /// Restores the invariant after these updates, which these assignments have made, or after the view has changed.
    pub fn tend_anchors(&self, state: &mut State, updates: &[Update], assignments: &[(VarId, Expr)]) {
        let (program, Some(heap)) = (self.rely.program, &self.rely.program.model.heap) else { return };
        let owned = Value::exactly(Heap::OWNED as u64, 2);
        let written = || {
            updates
                .iter()
                .flat_map(|it| if let Update::Cells { address, .. } = it { &address.targets[..] } else { &[] })
        };
        for update in updates {
            match update {
                Update::Cells { address, value, .. } if address.variable == heap.blocks && value.meets(&owned) => {
                    for target in address
                        .targets
                        .iter()
                        .filter(|it| state.anchors.get(it.first.slot).is_none())
                        .collect::<Vec<_>>()
                    {
                        let base =
                            if let Owner::Base(base) = program.owner(target.first.slot) { Some(base) } else { None };
                        state.anchors.set(target.first.slot, base.filter(|_| target.is_exact()), Anchor::Returned);
                    }
                }
                Update::Array(array, _) if *array == heap.blocks => state.anchors.set(u32::MAX, None, Anchor::Lost),
                _ => {}
            }
        }
        for (slot, base, anchor) in state.anchors.0.clone() {
            let Some(block) = base.filter(|_| anchor != Anchor::Lost) else {
                state.anchors.set(slot, base, Anchor::Lost);
                continue;
            };
            let status = Cell { slot, variable: heap.blocks, offset: 0 };
            if written().any(|it| it.holds(status))
                && !self.rely.read(state, &Target { is_born: true, ..Target::of(status) }).0.meets(&owned)
            {
                state.anchors.0.retain(|it| it.0 != slot);
                continue;
            }
            let is_assigned = |id: VarId| {
                updates.iter().any(|it| matches!(it, Update::Register(own, _) | Update::Array(own, _) if *own == id))
            };
            let is_kept = match anchor {
                Anchor::Register(register) => !is_assigned(register),
                Anchor::Cell(cell) => {
                    let is_touched = written()
                        .any(|it| it.holds(cell) || it.holds(Cell { variable: heap.blocks, offset: 0, ..cell }));
                    !is_touched
                        && !is_assigned(cell.variable)
                        && (!updates.is_empty() || self.can_hold(state, cell, slot))
                }
                Anchor::Returned | Anchor::Lost => false,
            };
            // A cell outlasts a register.
            let mut stored = written().filter(|it| it.is_exact() && !(is_kept && matches!(anchor, Anchor::Cell(_))));
            let better = stored.find(|it| self.anchors(state, it.first, block, slot)).map(|it| Anchor::Cell(it.first));
            let is_copy = |&&(id, value): &&(VarId, Expr)| {
                value.as_var().map(Anchor::Register) == Some(anchor)
                    && program.is_root[id]
                    && updates.iter().any(|it| matches!(it, Update::Register(own, _) if *own == id))
            };
            let next = better.or(is_kept.then_some(anchor)).or_else(|| self.find_anchor(state, block, slot));
            let next = next.or_else(|| assignments.iter().find(is_copy).map(|&(copy, _)| Anchor::Register(copy)));
            state.anchors.set(slot, base, next.unwrap_or(Anchor::Lost));
        }
    }

    /// The variables of a call are gone.
    pub fn drop_frame(&self, state: &mut State, procedure: ProcedureId) {
        for (slot, base, anchor) in state.anchors.0.clone() {
            if let (Anchor::Register(variable) | Anchor::Cell(Cell { variable, .. }), Some(block)) = (anchor, base)
                && self.rely.program.model.variables[variable].scope == Scope::Local(procedure)
            {
                state.anchors.set(slot, base, self.find_anchor(state, block, slot).unwrap_or(Anchor::Returned));
            }
        }
    }

    fn find_anchor(&self, state: &State, block: Base, slot: u32) -> Option<Anchor> {
        let cells =
            state.store.entries().flat_map(|(_, entry)| &entry.cells).filter(|(_, value)| points_into(value, block));
        let mut registers = state
            .registers
            .values
            .iter()
            .filter(|(id, value)| self.rely.program.is_root[*id] && points_into(value, block));
        let cell = cells.map(|&(cell, _)| cell).find(|&cell| self.anchors(state, cell, block, slot));
        cell.map(Anchor::Cell).or_else(|| registers.next().map(|&(id, _)| Anchor::Register(id)))
    }

    fn anchors(&self, state: &State, cell: Cell, block: Base, slot: u32) -> bool {
        let is_sure =
            cell.offset != REST && state.store.entry(cell.slot).is_some_and(|it| !it.is_doubtful || cell.slot == slot);
        is_sure
            && self.settled(state, cell).is_some_and(|value| points_into(&value, block))
            && self.can_hold(state, cell, slot)
    }

    /// Whether what the cell points to is not lost, whatever becomes of the block in `slot`.
    fn can_hold(&self, state: &State, mut cell: Cell, slot: u32) -> bool {
        let (program, Some(heap)) = (self.rely.program, &self.rely.program.model.heap) else { return false };
        for _ in 0..=state.anchors.0.len() {
            let is_single = !matches!(program.owner(cell.slot), Owner::Base(base) if !base.is_single());
            if !is_single || self.settled(state, cell).is_none() {
                return false;
            }
            if program.is_root[cell.variable] {
                return true;
            }
            let status =
                self.settled(state, Cell { variable: heap.blocks, offset: 0, ..cell }).and_then(|it| it.only());
            match (
                status.map(u128::from).filter(|_| heap.regions.contains(&cell.variable) && cell.slot != slot),
                state.anchors.get(cell.slot),
            ) {
                (Some(Heap::ROOT), _) | (Some(Heap::OWNED), Some(Anchor::Register(_))) => return true,
                (Some(Heap::OWNED), Some(Anchor::Cell(holder))) => cell = holder,
                _ => return false,
            }
        }
        false
    }
}
