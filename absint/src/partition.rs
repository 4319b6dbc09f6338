//! Keeps apart the states at a location that later steps are likely to tell apart (Mauborgne and Rival, ESOP 2005).
//!
//! Each state has three keys, from coarse to fine: what it knows of other threads and of its own context; where its
//! pointers lead, and its place in short counted loops and in constant tables; and the signs of its other values, which
//! tell failure from success.
//! The more states a location has, the coarser the key by which a new one is joined.

use std::hash::{BuildHasher, Hash, Hasher};

use cverify_model::Scope;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::evaluate::{Evaluator, Facts};
use crate::number::Number;
use crate::program::Owner;
use crate::progress::{Advancing, Counter, Widening};
use crate::rely::Rely;
use crate::state::State;
use crate::store::{Cell, Merge};
use crate::tuning::{
    DEEPEST_CONTEXT, JOINS_BEFORE_WIDENING, JOINS_IN_A_TURN, JOINS_OF_THE_UNWRITTEN, MOST_ENTRIES, Precision,
    WIDENINGS_TO_THRESHOLDS,
};
use crate::value::{Base, Value};
use crate::variant;

/// The values of the loop counters that are known, and a few steps from a known bound.
pub fn constant_counters(rely: &Rely, counters: &[Counter], state: &State) -> impl Iterator<Item = u64> {
    counters.iter().filter_map(move |counter| {
        let value = state.registers.get(counter.variable, rely.program).only()?;
        let mut evaluator = Evaluator::new(rely, state, Facts::new());
        let mut known =
            |operand| evaluator.value(operand).number.filter(|it| it.only().is_some()).map(|it| it.read(true).low);
        let distance = (known(counter.test[0])? - known(counter.test[1])?).abs();
        (distance < rely.program.precision.iterations.into()).then_some(value)
    })
}

/// Hashes, of which each of the first three takes in those before it.
#[derive(Clone, Copy)]
struct Keys {
    levels: [u64; 3],
    /// That of the pointers alone.
    shape: u64,
    /// That of the context and the counters.
    turn: u64,
    /// It is at a known entry of a table.
    walks: bool,
}

fn keys(rely: &Rely, advancing: &Advancing, state: &State) -> Keys {
    let [mut context, mut pointers, mut signs] = [(); 3].map(|()| FxBuildHasher.build_hasher());
    (state.view.id, state.is_pristine, variant::of(&state.store, rely.program)).hash(&mut context);
    let registers = state.registers.values.iter().map(|(id, value)| (Some(*id), value));
    for (id, value) in registers.chain(state.results.iter().map(|value| (None, value))) {
        let is_context = id.is_some_and(|id| {
            rely.program.model.variables[id].scope == Scope::Thread && rely.program.model.variables[id].hidden
        });
        if is_context && value.only().is_some_and(|depth| depth <= DEEPEST_CONTEXT) {
            (id, value.only()).hash(&mut context);
        }
        for symbol in value.symbols() {
            (id, symbol.base, value.number.is_some()).hash(&mut pointers);
        }
        let sign = |number: Number| (number.contains(0), number.read(true).low < 0, number.read(true).high > 0);
        // A result tells failure from success, and a shadow what was written on the way.
        let matters = id.is_none_or(|id| rely.program.is_shadow[id]);
        (id, value.number.map(sign)).hash(if matters { &mut pointers } else { &mut signs });
    }
    state.anchors.hash(&mut pointers);
    for (slot, entry) in state.store.entries().filter(|(_, entry)| !entry.is_doubtful) {
        let is_live = |(cell, value): &(Cell, Value)| {
            rely.program.is_life[cell.variable] && value.only().is_some_and(|it| it != 0)
        };
        // Else a loop would have a state for each set of its allocations.
        let is_never_freed = || {
            matches!(rely.program.owner(slot), Owner::Base(Base::Made(..) | Base::Summary(_)))
                && !rely.program.freed.borrow().contains(&slot)
        };
        if entry.cells.iter().any(is_live) && !is_never_freed() {
            slot.hash(&mut pointers);
        }
        let generations = entry.cells.iter().filter(|(cell, _)| rely.program.is_generation[cell.variable]);
        generations.for_each(|(_, value)| (slot, value.only()).hash(&mut context));
    }
    let counts: SmallVec<[u64; 2]> = constant_counters(rely, &advancing.counters, state).collect();
    counts.hash(&mut pointers);
    let mut walks = false;
    for &cursor in advancing.cursors.iter() {
        let entry = state.registers.find(cursor).filter(|it| it.is_single());
        entry.hash(&mut pointers);
        walks |= entry.is_some();
    }
    let context = context.finish();
    let shape = pointers.finish();
    let pointers = FxBuildHasher.hash_one((context, shape));
    Keys {
        levels: [context, pointers, FxBuildHasher.hash_one((pointers, signs.finish()))],
        shape,
        turn: FxBuildHasher.hash_one((context, counts)),
        walks,
    }
}

struct Disjunct {
    state: State,
    keys: Keys,
    /// The passes in which it has grown, and the last of them.
    joins: u32,
    pass: u32,
}

#[derive(Default)]
pub struct Partition(Vec<Disjunct>, u32);

impl Partition {
    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.0.iter().map(|it| &it.state)
    }

    pub fn get(&self, index: usize) -> &State {
        &self.0[index].state
    }

    /// One that covers the state, if possible one that is like it.
    pub fn covering(&self, state: &State, rely: &Rely, advancing: &Advancing) -> Option<usize> {
        let keys = keys(rely, advancing, state);
        let among = |level: Option<usize>| {
            self.0.iter().position(|it| {
                level.is_none_or(|level| it.keys.levels[level] == keys.levels[level])
                    && state.is_within(&it.state, rely.program)
            })
        };
        [Some(2), Some(1), Some(0), None].into_iter().find_map(among)
    }

    /// The state with the memory of one that had the same registers under other guarantees.
    pub fn warmed(&self, state: State, rely: &Rely) -> State {
        let variant = variant::of(&state.store, rely.program);
        let is_like = |it: &&State| {
            it.registers.values == state.registers.values
                && it.anchors == state.anchors
                && variant::of(&it.store, rely.program) == variant
                && it.view.knowledge.shares().eq(state.view.knowledge.shares())
        };
        let initial = |cell| rely.program.initial(cell);
        let stores = self.states().filter(is_like).filter(|it| it.is_pristine == state.is_pristine).map(|it| &it.store);
        State {
            store: stores.fold(state.store.clone(), |all, one| all.combine(one, &initial, &|_| &Value::join)),
            ..state
        }
    }

    /// The states that are added from now on have been round the loop once more.
    pub fn begin_pass(&mut self) {
        self.1 += 1;
    }

    /// Widens at the head of a loop. Returns the index of the state that has changed, if one has.
    pub fn add(
        &mut self,
        state: State,
        widening: Option<&Widening>,
        rely: &Rely,
        advancing: &Advancing,
    ) -> Option<usize> {
        let keys = keys(rely, advancing, &state);
        let Precision { by_signs, by_pointers, by_context, .. } = rely.program.precision;
        let by_pointers = if keys.walks { by_pointers.max(MOST_ENTRIES) } else { by_pointers };
        let fits = |it: &Disjunct| it.state.is_joinable(&state);
        let alike = |level: usize| {
            self.0.iter().position(|it| {
                it.keys.levels[level] == keys.levels[level]
                    && fits(it)
                    && (level == 0 || it.state.anchors == state.anchors)
            })
        };
        let count = |level: usize| self.0.iter().filter(|it| it.keys.levels[level] == keys.levels[level]).count();
        // Knowing more of other threads than a state with the same pointers does proves nothing further.
        let is_like = |it: &Disjunct| it.keys.shape == keys.shape && it.keys.levels[0] != keys.levels[0];
        if self.0.iter().any(|it| is_like(it) && state.is_within(&it.state, rely.program)) {
            return None;
        }
        if alike(1).is_none()
            && let Some(index) = self.0.iter().position(|it| is_like(it) && it.state.is_within(&state, rely.program))
        {
            (self.0[index].state, self.0[index].keys) = (state, keys);
            return Some(index);
        }
        // Each turn of an unrolled loop has room of its own, since a join across turns ends the unrolling.
        let in_turn = || self.0.iter().enumerate().filter(|it| it.1.keys.turn == keys.turn);
        let is_full = self.0.len() >= by_context;
        let chosen = alike(2)
            .or_else(|| alike(1).filter(|_| count(1) >= by_signs || self.0.len() >= by_pointers))
            .or_else(|| {
                in_turn().find(|it| fits(it.1)).filter(|_| is_full || in_turn().count() >= by_pointers).map(|it| it.0)
            })
            .or_else(|| alike(0).filter(|_| is_full))
            .or_else(|| self.0.iter().position(fits).filter(|_| self.0.len() >= 2 * by_context));
        let Some(index) = chosen else {
            if self.0.iter().any(|it| it.keys.levels[1] == keys.levels[1] && state.is_within(&it.state, rely.program)) {
                return None;
            }
            self.0.push(Disjunct { state, keys, joins: 0, pass: self.1 });
            return Some(self.0.len() - 1);
        };
        let known = &mut self.0[index];
        if state.is_within(&known.state, rely.program) {
            return None;
        }
        known.joins += u32::from(std::mem::replace(&mut known.pass, self.1) != self.1);
        // What comes to one turn again has been round an outer loop, which widens for itself.
        let is_turn = || {
            known.keys.turn == keys.turn
                && constant_counters(rely, advancing.innermost_counters(), &state).next().is_some()
        };
        let is_due = || known.joins > JOINS_BEFORE_WIDENING && (known.joins > JOINS_IN_A_TURN || !is_turn());
        known.state = match widening.filter(|_| is_due()) {
            Some(widening) => widened(&known.state, &state, widening, known.joins, rely),
            None => known.state.combine(&state, rely, &Value::join),
        };
        Some(index)
    }
}

fn widened(old: &State, new: &State, widening: &Widening, joins: u32, rely: &Rely) -> State {
    let thresholds = if joins > WIDENINGS_TO_THRESHOLDS { &[][..] } else { &widening.thresholds };
    let widen: Merge = &|own, theirs| own.combine(theirs, &|own, theirs| own.widen(theirs, thresholds));
    // Tests alone can move a bound at each turn.
    let grows = |id| joins > JOINS_OF_THE_UNWRITTEN || widening.written.contains(&id);
    old.combine_by(new, rely, widen, &|id| if grows(id) { widen } else { &Value::join })
}
