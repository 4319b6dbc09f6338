//! The values of a state that a run may yet read.

use cverify_analysis::{Liveness, VarSet};
use cverify_model::{Budget, VarId};

use super::SearchGoal;
use super::data::Datum;
use super::machine::{Machine, Slot, State};

/// A variable; for a local, in the call at this depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub variable: VarId,
    pub depth: u32,
}

pub struct LiveValues {
    /// By procedure and location, found when first needed.
    live: Vec<Option<Vec<VarSet>>>,
    observed: VarSet,
    globals: VarSet,
}

impl LiveValues {
    pub fn new(machine: &Machine, goal: &SearchGoal) -> LiveValues {
        let of_heap = machine.model.heap.iter().filter(|_| goal.leaks).flat_map(|heap| heap.variables());
        LiveValues {
            live: vec![None; machine.model.procedures.len()],
            observed: goal.observed.iter().copied().chain(of_heap).collect(),
            globals: VarId::range(machine.slots.len())
                .filter(|&it| matches!(machine.slots[it], Slot::Global(_)))
                .collect(),
        }
    }

    /// Which variables these are depends on the calls and locations alone.
    pub fn values<'s>(&mut self, machine: &Machine, state: &'s State) -> Vec<(Instance, &'s Datum)> {
        let mut values = Vec::new();
        let mut globals = self.observed.clone();
        for frame in state.threads.iter().flat_map(|top| top.stack()) {
            let procedure = &machine.model.procedures[frame.procedure];
            let live = &self.live[frame.procedure].get_or_insert_with(|| {
                let liveness = Liveness::of_procedure(procedure, &self.globals, &|_| true);
                liveness.solve(procedure.entry, &Budget::default()).expect("the budget has no limit")
            })[frame.location];
            globals.include(live);
            let own = machine.locals_of[frame.procedure].iter().zip(&frame.locals);
            let own = own.filter(|&(&variable, _)| live.contains(variable) || self.observed.contains(variable));
            values.extend(own.map(|(&variable, datum)| (Instance { variable, depth: frame.depth }, datum)));
        }
        for variable in globals.iter() {
            if let Slot::Global(at) = machine.slots[variable] {
                values.push((Instance { variable, depth: 0 }, state.global(at)));
            }
        }
        values
    }
}
