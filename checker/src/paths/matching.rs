//! Recognises a state that was seen before: the same live values and constraints, up to the names of symbols.

use cverify_model::expr::Substitution;
use cverify_model::{Budget, Expr, Sort, Stop};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::unknowns;
use super::data::{Datum, Scalar};
use super::live::LiveValues;
use super::machine::{Call, Machine, State};
use crate::tuning::paths::{MAX_EXPRESSION_SIZE, MAX_KEY_WORDS, MAX_MATCHED_DEPTH, MAX_STORED_WORDS};

pub struct Matcher {
    liveness: LiveValues,
    seen: FxHashSet<Box<[Expr]>>,
    stored_words: usize,
}

impl Matcher {
    pub fn new(liveness: LiveValues) -> Matcher {
        Matcher { liveness, seen: FxHashSet::default(), stored_words: 0 }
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
        key.extend(slice.conditions());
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
        for top in &state.threads {
            (top.depth <= MAX_MATCHED_DEPTH).then_some(())?;
            key.push(number(top.depth as usize));
            for Call { procedure, location, call } in top.calls() {
                key.extend([procedure.index(), location.index(), call.map_or(0, |call| call.index())].map(number));
            }
        }
        let mut values = self.liveness.values(machine, state).into_iter();
        values.try_for_each(|(copy, datum)| write_datum(datum, machine.model.variables[copy.variable].sort, key))
    }
}

fn write_datum(datum: &Datum, sort: Sort, key: &mut Vec<Expr>) -> Option<()> {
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
