//! The values of a state that a run may yet read.

use cverify_model::{Action, Expr, Procedure, VarId};
use fixedbitset::FixedBitSet;

use super::Quarry;
use super::data::Datum;
use super::machine::{Machine, Slot, State};

/// A variable; for a local, in the call at this depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub variable: VarId,
    pub depth: u32,
}

pub struct Liveness {
    /// By procedure and location, found when first needed.
    live: Vec<Option<Vec<FixedBitSet>>>,
    observed: FixedBitSet,
    globals: FixedBitSet,
}

impl Liveness {
    pub fn new(machine: &Machine, quarry: &Quarry) -> Liveness {
        let empty = FixedBitSet::with_capacity(machine.slots.len());
        let (mut observed, mut globals) = (empty.clone(), empty);
        let of_heap = machine.model.heap.iter().filter(|_| quarry.leaks).flat_map(|heap| heap.variables());
        observed.extend(quarry.observed.iter().copied().chain(of_heap).map(VarId::index));
        globals.extend((0..machine.slots.len()).filter(|&id| matches!(machine.slots[id], Slot::Global(_))));
        Liveness { live: vec![None; machine.model.procedures.len()], observed, globals }
    }

    /// Which variables these are depends on the calls and locations alone.
    pub fn values<'s>(&mut self, machine: &Machine, state: &'s State) -> Vec<(Instance, &'s Datum)> {
        let mut values = Vec::new();
        let mut globals = self.observed.clone();
        for frame in state.threads.iter().flat_map(|top| top.stack()) {
            let procedure = &machine.model.procedures[frame.procedure];
            let live =
                &self.live[frame.procedure].get_or_insert_with(|| liveness(procedure, &self.globals))[frame.location];
            globals.union_with(live);
            let own = machine.locals_of[frame.procedure].iter().zip(&frame.locals);
            let own = own.filter(|(variable, _)| live[variable.index()] || self.observed[variable.index()]);
            values.extend(own.map(|(&variable, datum)| (Instance { variable, depth: frame.depth }, datum)));
        }
        for id in globals.ones() {
            if let Slot::Global(at) = machine.slots[id] {
                values.push((Instance { variable: VarId::new(id), depth: 0 }, state.global(at)));
            }
        }
        values
    }
}

/// At each location, the variables that the procedure may read before it writes them. A call or return reads every global.
fn liveness(procedure: &Procedure, globals: &FixedBitSet) -> Vec<FixedBitSet> {
    let read_by = |expressions: Vec<Expr>| expressions.into_iter().flat_map(Expr::variables).map(VarId::index);
    let mut live = vec![FixedBitSet::with_capacity(globals.len()); procedure.locations.len()];
    for (location, live) in procedure.locations.iter().zip(&mut live) {
        let accesses = location.accesses.iter().flat_map(|access| access.index.into_iter().chain([access.condition]));
        live.extend(read_by(location.faults.iter().map(|fault| fault.condition).chain(accesses).collect()));
    }
    for step in &procedure.transitions {
        live[step.from].extend(read_by(step.expressions().collect()));
        if matches!(step.action, Action::Call { .. } | Action::Return { .. }) {
            live[step.from].union_with(globals);
        }
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for step in procedure.transitions.iter().rev().filter(|step| !matches!(step.action, Action::Return { .. })) {
            let mut before = live[step.to].clone();
            step.writes().for_each(|variable| before.remove(variable.index()));
            changed |= !before.is_subset(&live[step.from]);
            live[step.from].union_with(&before);
        }
    }
    live
}
