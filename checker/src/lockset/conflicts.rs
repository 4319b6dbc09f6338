//! Compares the accesses to each variable, two at a time.

use std::collections::BTreeSet;

use cverify_model::{Access, BLOCK_BITS, Budget, Expr, Model, OFFSET_BITS, POINTER_BITS, ProcedureId, VarId};

use super::flow::{Flow, Found};
use super::state::{Cell, Manner, State};
use super::threads::Kinds;

/// Variables that some write uses against the rules.
#[derive(Default)]
pub struct Misuse {
    pub locks: BTreeSet<(VarId, Manner)>,
    /// A thread may set another's element.
    pub announcements: BTreeSet<VarId>,
}

/// A cell, in terms that mean the same to any thread that makes an access to the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    variable: VarId,
    /// The index, if all threads agree on it. For a scalar, any constant.
    fixed: Option<Expr>,
    /// The index less that of the access.
    relative: Option<Expr>,
}

impl Name {
    fn is_same(&self, other: &Name) -> bool {
        let agree = |mine: Option<Expr>, theirs| mine.is_some() && mine == theirs;
        self.variable == other.variable && (agree(self.fixed, other.fixed) || agree(self.relative, other.relative))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Protection {
    cell: Name,
    manner: Manner,
    saw_zero: Vec<Name>,
}

/// An access, with what is known when it is made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    kind: ProcedureId,
    writes: bool,
    atomic: bool,
    index: Option<u128>,
    protections: Vec<Protection>,
    started: Kinds,
    announced: BTreeSet<VarId>,
    awaited: BTreeSet<(ProcedureId, VarId)>,
}

impl Record {
    /// `None` if it does not happen, or is to a block that no other thread knows.
    pub fn new(kind: ProcedureId, access: &Access, state: &State, flow: &Flow) -> Option<Record> {
        let mut knowledge = state.knowledge.clone();
        if !knowledge.assume(access.condition) {
            return None;
        }
        let index = access.index.map(|index| knowledge.rewrite(index));
        if let Some(address) = index.filter(|index| index.width() == POINTER_BITS)
            && let [only] = address.split_offset().0.extract(OFFSET_BITS, BLOCK_BITS).leaves()[..]
            && state.situation.fresh.contains(&only)
        {
            return None;
        }
        let name = |cell: &Cell| {
            let own = cell.index.map(|own| knowledge.rewrite(own));
            let relative =
                own.zip(index).filter(|(own, index)| own.sort() == index.sort()).map(|(own, index)| own - index);
            let fixed = own.map_or(Some(Expr::bool(true)), |own| flow.is_fixed(own).then_some(own));
            Name { variable: cell.variable, fixed, relative: relative.filter(|distance| flow.is_fixed(*distance)) }
        };
        let protections = state.situation.holds.iter().map(|hold| Protection {
            cell: name(&hold.cell),
            manner: hold.manner,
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

    fn excludes(&self, other: &Record, misuse: &Misuse) -> bool {
        let is_sound = |it: &&Protection| !misuse.locks.contains(&(it.cell.variable, it.manner));
        let waited_for =
            |later: &Protection, earlier: &Protection| later.saw_zero.iter().any(|cell| cell.is_same(&earlier.cell));
        let theirs = || other.protections.iter().filter(is_sound);
        self.protections
            .iter()
            .filter(is_sound)
            .any(|mine| theirs().any(|theirs| waited_for(mine, theirs) && waited_for(theirs, mine)))
    }
}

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
