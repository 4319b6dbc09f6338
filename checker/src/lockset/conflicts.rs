//! Compares the accesses to each variable, two at a time.

use cverify_model::{Budget, Expr, Model, ProcedureId, VarId};

use super::found::{Found, Record};
use super::threads::Kinds;

pub fn rule_out(model: &Model, found: &Found, budget: &Budget) -> Result<(), String> {
    let unique = found.threads.unique();
    let announces = |array: VarId| {
        let variable = &model.variables[array];
        variable.initial == Some(Expr::zero(variable.sort)) && !found.misuse.announcements.contains(&array)
    };
    // The other's thread has not begun yet, or is past that access for good.
    let is_without = |one: &Record, existing: &Option<Kinds>, other: &Record| {
        let is_over = |&(kind, array): &(ProcedureId, VarId)| {
            kind == other.kind && announces(array) && !other.announced.contains(&array)
        };
        existing.as_ref().is_some_and(|existing| one.kind == other.kind || !existing.contains(&other.kind))
            || (unique.contains(&other.kind) && one.awaited.iter().any(is_over))
    };
    for (&variable, records) in &found.accesses {
        let existing = |record: &Record| {
            unique.contains(&record.kind).then(|| found.threads.existing(record.kind, &record.started))
        };
        let records: Vec<_> = records.iter().map(|(record, place)| (record, existing(record), place.span)).collect();
        for (position, (first, with_first, here)) in records.iter().enumerate() {
            budget.spend(1 + position as u64 / 64).map_err(|stop| stop.to_string())?;
            for (second, with_second, there) in &records[..=position] {
                let is_harmless = !(first.writes || second.writes)
                    || (first.atomic && second.atomic)
                    || first.index.zip(second.index).is_some_and(|(mine, theirs)| mine != theirs)
                    || is_without(first, with_first, second)
                    || is_without(second, with_second, first)
                    || first.excludes(second, &found.misuse);
                if !is_harmless {
                    let (name, here, there) =
                        (&model.variables[variable].name, model.place(*here), model.place(*there));
                    return Err(format!("no lock is seen to protect {name} at both {there} and {here}"));
                }
            }
        }
    }
    Ok(())
}
