//! What the explorer looks up about a model at each step.

use cverify_analysis::allocations::allocation_counters;
use cverify_analysis::{FlowGraph, Liveness, VarSet};
use cverify_model::{
    Action, Budget, Expr, Location, LocationId, LocationKind, MarkId, Model, ProcedureId, Scope, Stop, TransitionId,
    VarId,
};

use super::Watched;
use super::value::Val;
use crate::run::shadow_of;
use crate::tuning::MOST_CELLS;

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
    /// It is a large array that is freed all at once.
    pub is_written_whole: Vec<bool>,
    /// The first values of the registers.
    pub counters: Vec<Val>,
    pub own: Vec<Val>,
    pub locals: Vec<Vec<Val>>,
    pub places: Vec<Vec<Place>>,
    /// Some shadow could not be told from that of another variable of the same name.
    pub has_stray_shadow: bool,
}

/// The model without the faults that nobody asks about, and without the values that then cannot matter. A spin loop often
/// keeps one, such as what it read last.
pub fn sliced(model: &Model, watched: &Watched) -> Model {
    let mut model = model.clone();
    for location in model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations) {
        location.faults.retain(|fault| watched.has(fault.kind));
    }
    let (places, guards) =
        (model.locations().flat_map(Location::expressions), model.transitions().map(|step| step.guard));
    let heap = model.heap.iter().filter(|_| watched.has_leaks()).flat_map(|heap| heap.variables());
    let shared = model.locations().flat_map(|at| &at.accesses).map(|access| access.variable);
    let is_relevant = model.sources_of(places.chain(guards).chain(shared.chain(heap).map(|it| model.var(it))));
    let parameters: Vec<_> = model.procedures.iter().map(|procedure| procedure.parameters.clone()).collect();
    for step in model.procedures.iter_mut().flat_map(|procedure| &mut procedure.transitions) {
        step.assignments.retain(|&(variable, _)| is_relevant[variable]);
        if let Action::Call { procedure, arguments, .. } = &mut step.action {
            let unused = arguments.iter_mut().zip(&parameters[*procedure]).filter(|(_, it)| !is_relevant[**it]);
            unused.for_each(|(argument, _)| *argument = Expr::zero(argument.sort()));
        }
    }
    model
}

impl Program {
    pub fn new(model: &Model, watched: &[MarkId], budget: &Budget) -> Result<Program, Stop> {
        let (count, counters) = (model.variables.len(), allocation_counters(model));
        let mut program = Program {
            storage: Vec::new(),
            shadows: shadow_of(model),
            is_shared: vec![false; count],
            is_written_whole: vec![false; count],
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
            let variable = &model.variables[access.variable];
            let is_large = variable.sort.is_array() && variable.length.is_none_or(|length| length > MOST_CELLS);
            program.is_shared[access.variable] = true;
            program.is_written_whole[access.variable] |= is_large && access.writes && access.index.is_none();
        }
        for procedure in ProcedureId::range(model.procedures.len()) {
            program.places.push(program.places_of(model, procedure, watched, budget)?);
        }
        Ok(program)
    }

    fn places_of(
        &self,
        model: &Model,
        id: ProcedureId,
        watched: &[MarkId],
        budget: &Budget,
    ) -> Result<Vec<Place>, Stop> {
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
            let registers =
                || live[at].iter().map(|it| self.storage[it]).chain((0..self.own.len()).map(Storage::Thread)).collect();
            let watched = location.marks.iter().copied().filter(|mark| watched.contains(mark)).collect();
            Place { outgoing, is_local, live: heads[at].then(registers), watched }
        };
        Ok(LocationId::enumerate(&procedure.locations).zip(procedure.outgoing()).map(place).collect())
    }
}

fn opens_group(action: &Action) -> bool {
    matches!(action, Action::AtomicBegin | Action::Spawn { .. })
}
