//! One core: a thread that a handler or a task has pre-empted does not move.
//!
//! The models of the processor and of a scheduler keep the two [`TURNS`]. Here each step that another thread could tell
//! from waiting gets their test as a guard. The thread's next access stays visible meanwhile, so it can race.

use cverify_model::{Access, Action, Expr, Location, LocationId, LocationKind, Model, Order, Procedure, Scope, VarId};

use crate::ir::TURNS;

/// For each location, whether every way to it has begun an atomic section and not ended it.
fn surely_atomic(procedure: &Procedure) -> Vec<bool> {
    let (outgoing, mut least) = (procedure.outgoing(), vec![u32::MAX; procedure.locations.len()]);
    let mut pending = vec![(procedure.entry, 0)];
    while let Some((location, depth)) = pending.pop() {
        if depth < least[location] {
            least[location] = depth;
            pending.extend(outgoing[location].iter().map(|&step| &procedure.transitions[step]).filter_map(|step| {
                match step.action {
                    Action::AtomicBegin => Some((step.to, depth + 1)),
                    Action::AtomicEnd => Some((step.to, depth.saturating_sub(1))),
                    Action::Return { .. } => None,
                    _ => Some((step.to, depth)),
                }
            }));
        }
    }
    least.into_iter().map(|depth| depth > 0).collect()
}

pub fn take_turns(model: &mut Model) {
    let named = |name| VarId::enumerate(&model.variables).find(|(_, it)| it.name == name).map(|it| it.0);
    let [Some(stopped), Some(runs_as)] = TURNS.map(named) else { return };
    if model.transitions().flat_map(|step| &step.assignments).all(|it| it.0 != stopped) {
        return;
    }
    let has_turn = !model.var(stopped).and(model.var(runs_as)).is_nonzero();
    // The unknown order keeps away the engine for weak memory, which knows no guard that waits between two accesses.
    let (writes, relaxed, intended, continues) = Default::default();
    let (condition, ordering, name) = (Expr::bool(true), Order::Unknown.into(), "the scheduler".into());
    let test = Access {
        variable: stopped,
        index: None,
        condition,
        writes,
        atomic: true,
        relaxed,
        intended,
        ordering,
        continues,
        name,
    };
    let is_global: Vec<_> = model.variables.iter().map(|it| it.scope == Scope::Global).collect();
    for procedure in &mut model.procedures {
        let (outgoing, is_atomic) = (procedure.outgoing(), surely_atomic(procedure));
        for id in LocationId::range(outgoing.len()).filter(|&id| !is_atomic[id] && !outgoing[id].is_empty()) {
            let (location, steps) =
                (&procedure.locations[id], || outgoing[id].iter().map(|&step| &procedure.transitions[step]));
            let reads =
                location.expressions().chain(steps().flat_map(|step| step.expressions())).flat_map(Expr::variables);
            let is_seen = { reads.chain(steps().flat_map(|step| step.writes())) }.any(|it| is_global[it])
                || !location.faults.is_empty()
                || steps().any(|step| {
                    matches!(step.action, Action::AtomicBegin | Action::Spawn { .. })
                        || procedure.locations[step.to].kind == LocationKind::ProgramEnd
                });
            if !is_seen {
                continue;
            }
            let is_total =
                !steps().any(|step| step.guard.has_inputs()) && Expr::any(steps().map(|step| step.guard)).is_true();
            let location = &mut procedure.locations[id];
            location.accesses.push(test.clone());
            location.faults.iter_mut().for_each(|fault| fault.condition = fault.condition.and(has_turn));
            if location.kind == LocationKind::Plain && is_total {
                location.kind = LocationKind::Waiting;
            } else if location.kind == LocationKind::Plain {
                // A false guard there drops the run, so a thread that starves must be able to wait just before it.
                let gate = Location {
                    span: location.span,
                    kind: LocationKind::Waiting,
                    accesses: vec![test.clone()],
                    ..Location::default()
                };
                procedure.precede(id, gate).guard = has_turn;
            }
            for &step in &outgoing[id] {
                procedure.transitions[step].guard = procedure.transitions[step].guard.and(has_turn);
            }
        }
    }
}
