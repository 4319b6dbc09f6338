//! What the explorer looks up about a model at each step.

use cverify_analysis::allocations::allocation_counters;
use cverify_analysis::{FlowGraph, Liveness, VarSet};
use cverify_model::{
    Budget, Expr, Location, LocationId, LocationKind, MarkId, Model, ProcedureId, Scope, Stop, TransitionId, VarId,
};

use super::value::Val;
use crate::run::shadow_of;

#[derive(Clone, Copy)]
pub enum Storage {
    /// At this position among the registers of a call, or of a thread.
    Local(usize),
    Thread(usize),
    /// It numbers blocks, and is kept in this register for all threads.
    Counter(usize),
    /// In the cells of this variable: as their value (0), or as the shadow that goes with it (1).
    Memory(VarId, usize),
}

pub struct Place {
    pub outgoing: Vec<TransitionId>,
    /// No other thread can tell when the step is made.
    pub is_local: bool,
    /// At the head of a loop: the registers that may be read later.
    pub live: Option<Vec<Storage>>,
    pub watched: Vec<MarkId>,
}

pub struct Program {
    pub storage: Vec<Storage>,
    pub shadows: Vec<Option<VarId>>,
    /// Whether the model lists any access to it. The others are private, or say which blocks are live.
    pub is_shared: Vec<bool>,
    /// The first values of the registers.
    pub counters: Vec<Val>,
    pub own: Vec<Val>,
    pub locals: Vec<Vec<Val>>,
    pub places: Vec<Vec<Place>>,
    /// Some shadow could not be told from that of another variable of the same name.
    pub has_stray_shadow: bool,
}

impl Program {
    pub fn new(model: &Model, watched: &[MarkId], budget: &Budget) -> Result<Program, Stop> {
        let (count, counters) = (model.variables.len(), allocation_counters(model));
        let mut program = Program {
            storage: Vec::new(),
            shadows: shadow_of(model),
            is_shared: vec![false; count],
            counters: Vec::new(),
            own: Vec::new(),
            locals: vec![Vec::new(); model.procedures.len()],
            places: Vec::new(),
            has_stray_shadow: false,
        };
        for (id, variable) in VarId::enumerate(&model.variables) {
            let add = |registers: &mut Vec<Val>| {
                registers.push(Val::of(variable.start().unwrap_or(model.var(id))));
                registers.len() - 1
            };
            program.storage.push(match variable.scope {
                Scope::Local(procedure) => Storage::Local(add(&mut program.locals[procedure])),
                Scope::Thread => Storage::Thread(add(&mut program.own)),
                Scope::Global if counters.contains_key(&id) => Storage::Counter(add(&mut program.counters)),
                Scope::Global => {
                    let owner = variable.is_shadow().then(|| program.shadows.iter().position(|&it| it == Some(id)));
                    program.has_stray_shadow |= owner == Some(None);
                    owner.flatten().map_or(Storage::Memory(id, 0), |owner| Storage::Memory(VarId::new(owner), 1))
                }
            });
        }
        for access in model.locations().flat_map(|at| &at.accesses) {
            program.is_shared[access.variable] = true;
        }
        for procedure in ProcedureId::range(model.procedures.len()) {
            program.places.push(program.places_of(model, procedure, watched, budget)?);
        }
        Ok(program)
    }

    fn places_of(&self, model: &Model, id: ProcedureId, watched: &[MarkId], budget: &Budget) -> Result<Vec<Place>, Stop> {
        let procedure = &model.procedures[id];
        let is_tracked = |variable: VarId| matches!(self.storage[variable], Storage::Local(_));
        let live = Liveness::of_procedure(procedure, &VarSet::default(), &is_tracked).solve(procedure.entry, budget)?;
        let is_memory = |variable: VarId| matches!(self.storage[variable], Storage::Memory(..));
        let reads_memory = |expr: Expr| expr.variables().into_iter().any(is_memory);
        let heads = procedure.loop_heads();
        let place = |((at, location), outgoing): ((LocationId, &Location), Vec<TransitionId>)| {
            let is_visible = |&step: &TransitionId| {
                let step = &procedure.transitions[step];
                step.expressions().any(reads_memory) || step.writes().any(is_memory) || opens_group(&step.action)
            };
            let is_local = !matches!(location.kind, LocationKind::Waiting | LocationKind::Idle)
                && location.accesses.is_empty()
                && !location.expressions().any(reads_memory)
                && !outgoing.iter().any(is_visible);
            let registers = || live[at].iter().map(|it| self.storage[it]).chain((0..self.own.len()).map(Storage::Thread)).collect();
            let watched = location.marks.iter().copied().filter(|mark| watched.contains(mark)).collect();
            Place { outgoing, is_local, live: heads[at].then(registers), watched }
        };
        Ok(LocationId::enumerate(&procedure.locations).zip(procedure.outgoing()).map(place).collect())
    }
}

fn opens_group(action: &cverify_model::Action) -> bool {
    matches!(action, cverify_model::Action::AtomicBegin | cverify_model::Action::Spawn { .. })
}
