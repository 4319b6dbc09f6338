//! Recognises a state that was seen before: the same live values and constraints, up to the names of symbols.

use cverify_model::expr::Substitution;
use cverify_model::{Action, Budget, Expr, Procedure, Stop, VarId};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::unknowns;
use super::data::{Datum, Scalar};
use super::machine::{Frame, Machine, Slot, State};

/// States past these sizes seldom come again, and cost much to compare.
const MAX_KEY_WORDS: usize = 4000;
const MAX_EXPRESSION_SIZE: u32 = 300;
const MAX_STORED_WORDS: usize = 60_000_000;

pub struct Matcher {
    /// By procedure and location, found when first needed.
    live: Vec<Option<Vec<FixedBitSet>>>,
    observed: FixedBitSet,
    globals: FixedBitSet,
    seen: FxHashSet<Box<[Expr]>>,
    stored_words: usize,
}

impl Matcher {
    pub fn new(machine: &Machine, observed: impl IntoIterator<Item = VarId>) -> Matcher {
        let of = |ids: Vec<usize>| {
            let mut set = FixedBitSet::with_capacity(machine.slots.len());
            set.extend(ids);
            set
        };
        let globals = (0..machine.slots.len()).filter(|&id| matches!(machine.slots[id], Slot::Global(_)));
        Matcher {
            live: vec![None; machine.model.procedures.len()],
            observed: of(observed.into_iter().map(VarId::index).collect()),
            globals: of(globals.collect()),
            seen: FxHashSet::default(),
            stored_words: 0,
        }
    }

    /// Remembers the state, and drops its constraints on symbols that no live value has.
    pub fn has_seen(&mut self, machine: &Machine, state: &mut State, budget: &Budget) -> Result<bool, Stop> {
        let mut key = Vec::new();
        let is_whole = self.write_values(machine, state, &mut key).is_some();
        budget.spend(2 + key.len() as u64 / 4)?;
        if !is_whole {
            return Ok(false);
        }
        let slice = state.constraints.slice(key.iter().filter(|word| word.has_symbols()).flat_map(|&it| unknowns(it)));
        state.constraints.keep(&slice);
        key.extend(slice.ranges.iter().map(|(unknown, values)| values.to_expr(*unknown)));
        key.extend(slice.relations.iter().map(|relation| relation.condition));
        let size: u64 = key.iter().filter(|word| word.has_symbols()).map(|word| u64::from(word.size())).sum();
        if size > MAX_KEY_WORDS as u64 {
            return Ok(false);
        }
        budget.spend(size / 4)?;
        let mut names = FxHashMap::default();
        let mut renaming = Substitution::new(|symbol: Expr| {
            let next = names.len() as u64;
            Some(*names.entry(symbol).or_insert_with(|| Expr::symbol(next, symbol.sort())))
        });
        let key: Box<[Expr]> = key.into_iter().map(|word| renaming.apply(word)).collect();
        if self.stored_words > MAX_STORED_WORDS {
            return Ok(self.seen.contains(&key));
        }
        let words = key.len();
        let is_new = self.seen.insert(key);
        self.stored_words += if is_new { words } else { 0 };
        Ok(!is_new)
    }

    /// Control comes first and each list has its length, so that equal keys mean equal states.
    fn write_values(&mut self, machine: &Machine, state: &State, key: &mut Vec<Expr>) -> Option<()> {
        let number = |value: usize| Expr::bits(value as u128, 64);
        key.extend(state.atomic.map_or([0, 0], |(thread, depth)| [thread, depth as usize]).map(number));
        let mut globals = self.observed.clone();
        for top in &state.threads {
            key.push(number(top.depth as usize));
            for frame in top.stack() {
                let call = frame.caller.as_ref().map_or(0, |(_, call)| call.index());
                key.extend([frame.procedure.index(), frame.location.index(), call].map(number));
                let mut live = self.live_at(machine, frame).clone();
                globals.union_with(&live);
                live.union_with(&self.observed);
                for id in live.difference(&self.globals) {
                    if let Slot::Local(owner, at) = machine.slots[id]
                        && owner == frame.procedure
                    {
                        write_datum(&frame.locals[at], machine.model.variables[id].sort, key)?;
                    }
                }
                (key.len() <= MAX_KEY_WORDS).then_some(())?;
            }
        }
        globals.ones().try_for_each(|id| match machine.slots[id] {
            Slot::Global(at) => write_datum(state.global(at), machine.model.variables[id].sort, key),
            Slot::Local(..) => Some(()),
        })
    }

    fn live_at(&mut self, machine: &Machine, frame: &Frame) -> &FixedBitSet {
        let procedure = &machine.model.procedures[frame.procedure];
        &self.live[frame.procedure].get_or_insert_with(|| liveness(procedure, &self.globals))[frame.location]
    }
}

fn write_datum(datum: &Datum, sort: cverify_model::Sort, key: &mut Vec<Expr>) -> Option<()> {
    let is_small = |scalar| matches!(scalar, Scalar::Known(_)) || scalar.to_expr(sort).size() <= MAX_EXPRESSION_SIZE;
    match datum {
        Datum::Array(memory) if key.len() + 2 * memory.cells.size() > MAX_KEY_WORDS => return None,
        _ if !datum.scalars().all(is_small) => return None,
        Datum::Scalar(scalar) => key.push(scalar.to_expr(sort)),
        Datum::Array(memory) => {
            (memory.base.size() <= MAX_EXPRESSION_SIZE).then_some(())?;
            key.extend([memory.base, Expr::bits(memory.cells.size() as u128, 64)]);
            for (&index, cell) in &memory.cells {
                key.extend([Expr::constant(index, memory.index_sort()), cell.to_expr(memory.element_sort())]);
            }
        }
    }
    Some(())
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
