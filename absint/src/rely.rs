//! What one thread must expect of the others, given their guarantees (Jones, 1983; Miné, VMCAI 2014).
//!
//! Two threads never know contradicting things at once. So a thread *sees* just the digests that agree with what it knows of
//! the synchronising cells, and knows of those only what stays true under the digests that it sees. Locks, joins, counts of
//! users and "not started yet" all follow from that.
//!
//! Invariant: a cell has the value that the thread's store gives, or that a digest which it sees has written. A digest
//! that goes out of sight is *absorbed* into the store, unless it is known not to have happened.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::guarantee::{Digest, DigestId, Knowledge, Known, Table};
use crate::number::{Number, mask};
use crate::program::Program;
use crate::protocol::Protocol;
use crate::store::{Cell, REST, Store};
use crate::value::{Base, Symbol, ThreadId, Value};

/// What a thread knows, and the positions of the digests that it sees. Equal views are one object.
#[derive(Debug)]
pub struct View {
    pub id: u32,
    pub knowledge: Knowledge,
    pub visible: FixedBitSet,
}

impl PartialEq for View {
    fn eq(&self, other: &View) -> bool {
        self.id == other.id
    }
}

impl Eq for View {}

/// The view after a step, and the writes that have gone out of sight.
pub struct Closed {
    pub view: Rc<View>,
    pub absorbed: Vec<(Cell, Value)>,
}

/// The view once a cell's value is known better.
#[derive(Clone)]
pub struct Refined {
    pub view: Rc<View>,
    /// If another thread must have written that value: the digests that may have.
    pub sources: Rc<[usize]>,
}

/// All that digests say of one synchronising cell.
struct Column {
    initial: Value,
    befores: IndexMap<(Value, u8), FixedBitSet, FxBuildHasher>,
    afters: IndexMap<Value, FixedBitSet, FxBuildHasher>,
    /// Of a counter: the most that the other threads hold together, or `u64::MAX` if they can be any number.
    held_by_others: Option<u64>,
    /// What [`Column::contradicting`] has found.
    contradictions: RefCell<FxHashMap<(Value, u8), Rc<FixedBitSet>>>,
}

impl Column {
    /// The digests whose threads cannot know what they do while another knows this.
    fn contradicting(&self, known: &Known) -> Rc<FixedBitSet> {
        let find = || {
            let others = self.befores.iter().filter(|((value, share), _)| !known.agrees(value, *share));
            Rc::new(others.fold(FixedBitSet::new(), |all, (_, digests)| &all | digests))
        };
        self.contradictions.borrow_mut().entry((known.value.clone(), known.share)).or_insert_with(find).clone()
    }
}

struct Row {
    id: DigestId,
    thread: ThreadId,
    after: Knowledge,
    /// Those that its thread had before.
    shares: Vec<(Cell, u8)>,
    writes: Vec<(Cell, Value)>,
    /// What is true for ever once it has happened, by column, and the digests that can follow it.
    future: OnceCell<(Vec<Known>, FixedBitSet)>,
}

#[derive(Default)]
struct Caches {
    views: FxHashMap<(Knowledge, FixedBitSet), Rc<View>>,
    closed: FxHashMap<(u32, Vec<Known>), Rc<Closed>>,
    refined: FxHashMap<(u32, Cell, Value), Option<Refined>>,
    joined: FxHashMap<(u32, u32), Rc<View>>,
    digests: FxHashMap<(u32, Vec<Known>), DigestId>,
}

pub struct Rely<'a> {
    pub program: &'a Program<'a>,
    pub protocol: &'a RefCell<Protocol>,
    pub thread: ThreadId,
    pub table: Table,
    rows: Vec<Row>,
    /// The digests of other threads.
    foreign: FixedBitSet,
    columns: IndexMap<Cell, Column, FxBuildHasher>,
    /// The other writes, by the [`Cell::rest`] of their cells: the offset, the digest's position, and the value.
    writes: FxHashMap<Cell, Vec<(u64, usize, Value)>>,
    caches: RefCell<Caches>,
}

/// A value of the writer's, in the terms of the reader.
pub fn translated(value: &Value, writer: ThreadId, reader: ThreadId) -> Value {
    let value = value.forgetting(|name| !name.is_lasting);
    if (writer.is_unique && reader.is_unique) || !value.has_symbols() {
        return value;
    }
    value.map_symbols(|symbol| {
        let own =
            (symbol.base == Base::Thread(reader) && !reader.is_unique).then_some(Symbol { base: Base::Me, ..symbol });
        [if symbol.base == Base::Me { Symbol { base: Base::Thread(writer), ..symbol } } else { symbol }]
            .into_iter()
            .chain(own)
    })
}

impl<'a> Rely<'a> {
    pub fn new(program: &'a Program<'a>, protocol: &'a RefCell<Protocol>, thread: ThreadId, table: &Table) -> Rely<'a> {
        let (count, agreed) = (table.iter().map(|it| it.effects.len()).sum(), protocol.borrow());
        let (rows, columns, writes, caches) = Default::default();
        let foreign = FixedBitSet::with_capacity(count);
        let mut rely = Rely { program, protocol, thread, table: table.clone(), rows, foreign, columns, writes, caches };
        for (&id, effects) in table.iter().flat_map(|guarantee| &guarantee.effects) {
            rely.add(id, &effects.writes, &agreed);
        }
        for (cell, column) in &mut rely.columns {
            let mut others = FixedBitSet::with_capacity(count);
            others.insert_range(..);
            column.befores.values().for_each(|listed| others.difference_with(listed));
            column.befores.entry((column.initial.clone(), 0)).or_default().union_with(&others);
            let holders = table
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some((agreed.thread_at(index), *it.shares.get(cell)?)));
            let held =
                holders.map(
                    |(holder, share)| {
                        if holder.is_unique { u64::from(share) * u64::from(holder != thread) } else { u64::MAX }
                    },
                );
            column.held_by_others = agreed.counts(*cell).then(|| held.fold(0, u64::saturating_add));
        }
        rely
    }

    fn add(&mut self, id: DigestId, data: &BTreeMap<Cell, Value>, agreed: &Protocol) {
        let (digest, position, count, program) =
            (&agreed.digests[id as usize], self.rows.len(), self.foreign.len(), self.program);
        let (writer, reader) = (agreed.thread_at(digest.thread.into()), self.thread);
        self.foreign.set(position, writer != reader || !reader.is_unique);
        let (mut after, mut writes) = (Knowledge::default(), Vec::new());
        let new_column = |cell| Column {
            initial: program.initial(cell),
            befores: Default::default(),
            afters: Default::default(),
            held_by_others: None,
            contradictions: Default::default(),
        };
        let list = |digests: &mut FixedBitSet| {
            digests.grow(count);
            digests.insert(position);
        };
        for known in digest.before.0.iter().filter(|known| agreed.synchronises(known.cell.variable, program)) {
            let (value, share) =
                (translated(&known.value, writer, reader), known.share * u8::from(agreed.counts(known.cell)));
            list(
                self.columns
                    .entry(known.cell)
                    .or_insert_with(|| new_column(known.cell))
                    .befores
                    .entry((value.clone(), share))
                    .or_default(),
            );
            after.0.push(Known::new(known.cell, value, 0));
        }
        let own = digest.writes.iter().map(|(cell, value)| (cell, value, agreed.synchronises(cell.variable, program)));
        for (&cell, value, synchronises) in own.chain(data.iter().map(|(cell, value)| (cell, value, false))) {
            let value = translated(value, writer, reader);
            if synchronises {
                list(
                    self.columns
                        .entry(cell)
                        .or_insert_with(|| new_column(cell))
                        .afters
                        .entry(value.clone())
                        .or_default(),
                );
                after.set(Known::new(cell, value, 0), program);
            } else {
                self.writes.entry(cell.rest()).or_default().push((cell.offset, position, value.clone()));
                writes.push((cell, value));
            }
        }
        let shares = digest
            .before
            .shares()
            .filter(|(cell, _)| agreed.counts(*cell) && agreed.synchronises(cell.variable, program))
            .collect();
        self.rows.push(Row { id, thread: writer, after, shares, writes, future: OnceCell::new() });
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    pub fn view(&self, knowledge: Knowledge, visible: FixedBitSet) -> Rc<View> {
        let views = &mut self.caches.borrow_mut().views;
        let id = views.len() as u32;
        let new =
            |key: &(Knowledge, FixedBitSet)| Rc::new(View { id, knowledge: key.0.clone(), visible: key.1.clone() });
        views.entry((knowledge, visible)).or_insert_with_key(new).clone()
    }

    /// It stands for knowing nothing.
    pub fn ignorant_view(&self) -> Rc<View> {
        Rc::new(View { id: u32::MAX, knowledge: Knowledge::default(), visible: FixedBitSet::new() })
    }

    /// The positions of the digests that are chosen.
    pub fn positions(&self, is_chosen: impl Fn(DigestId) -> bool) -> FixedBitSet {
        let mut positions = FixedBitSet::with_capacity(self.rows.len());
        positions.extend((0..self.rows.len()).filter(|&position| is_chosen(self.rows[position].id)));
        positions
    }

    pub fn digests_in(&self, view: &View) -> impl Iterator<Item = DigestId> {
        view.visible.ones().map(|position| self.rows[position].id)
    }

    /// What the digests may write to the cells from `first` up to the offset `last`.
    pub fn written(&self, first: Cell, last: u64, digests: &FixedBitSet) -> Option<Value> {
        let is_hit = |offset: u64| offset == REST || (first.offset..=last).contains(&offset);
        let writes = self.writes.get(&first.rest())?.iter().filter(|it| digests.contains(it.1) && is_hit(it.0));
        writes.fold(None, |all, (_, _, value)| Some(all.map_or_else(|| value.clone(), |all: Value| all.join(value))))
    }

    fn by_column(&self, knowledge: &Knowledge) -> Vec<Known> {
        let known = |(&cell, column): (&Cell, &Column)| {
            knowledge.find(cell).cloned().unwrap_or_else(|| Known::new(cell, column.initial.clone(), 0))
        };
        self.columns.iter().map(known).collect()
    }

    /// Weakens what is known until none of the digests `among` that agree with it can change it, and returns those.
    fn stabilise(&self, known: &mut [Known], among: &FixedBitSet, is_own: bool) -> FixedBitSet {
        let mut ruled_out: Vec<_> =
            self.columns.values().zip(&*known).map(|(it, known)| it.contradicting(known)).collect();
        loop {
            let (mut agreeing, mut has_grown) = (among.clone(), false);
            for digests in &ruled_out {
                agreeing.difference_with(digests);
            }
            for ((column, known), ruled_out) in self.columns.values().zip(&mut *known).zip(&mut ruled_out) {
                let mut has_changed = false;
                for (value, digests) in &column.afters {
                    if !digests.is_disjoint(&agreeing) && !value.is_within(&known.value) {
                        let held = column.held_by_others.filter(|_| is_own);
                        let value = known
                            .value
                            .join(&held.map_or_else(|| value.clone(), |held| counted(value, known.share, held)));
                        has_changed |= std::mem::replace(&mut known.value, value) != known.value;
                    }
                }
                if has_changed {
                    (*ruled_out, has_grown) = (column.contradicting(known), true);
                }
            }
            if !has_grown {
                return agreeing;
            }
        }
    }

    fn future(&self, position: usize) -> &(Vec<Known>, FixedBitSet) {
        self.rows[position].future.get_or_init(|| {
            let mut known = self.by_column(&self.rows[position].after);
            let later = self.stabilise(&mut known, &self.positions(|_| true), false);
            // A thread of the reader's own class may be the reader.
            for it in &mut known {
                it.value = it.value.join(&translated(&it.value, self.thread, self.thread));
            }
            (known, later)
        })
    }

    /// The thread's digest for a step from this view.
    pub fn digest(&self, view: &View, writes: &[Known]) -> DigestId {
        *self.caches.borrow_mut().digests.entry((view.id, writes.to_vec())).or_insert_with(|| {
            let before = view.knowledge.map(self.program, |it| Known::new(it.cell, it.value.clone(), it.share));
            let writes = writes.iter().map(|known| (known.cell, known.value.clone())).collect();
            self.protocol.borrow_mut().digest(Digest { thread: self.thread.index, before, writes })
        })
    }

    /// Makes the writes, and lets other threads move again.
    pub fn close(&self, view: &View, writes: &[Known]) -> Rc<Closed> {
        let key = (view.id, writes.to_vec());
        if let Some(closed) = self.caches.borrow().closed.get(&key) {
            return closed.clone();
        }
        let mut knowledge = view.knowledge.clone();
        for known in writes {
            knowledge.set(known.clone(), self.program);
        }
        let now = self.by_column(&knowledge);
        let mut stable = now.clone();
        let visible = self.stabilise(&mut stable, &self.foreign, true);
        let mut hidden = view.visible.clone();
        hidden.difference_with(&visible);
        for ((column, now), mut stable) in self.columns.values().zip(&now).zip(stable) {
            let absorbed = column
                .afters
                .iter()
                .filter(|(value, digests)| !value.is_within(&now.base) && !digests.is_disjoint(&hidden));
            stable.base = absorbed.fold(stable.base, |base, (value, _)| base.join(&now.value.meet(value)));
            if stable != *now {
                knowledge.set(stable, self.program);
            }
        }
        let mut absorbed: BTreeMap<Cell, Value> = BTreeMap::new();
        for (cell, value) in hidden.ones().flat_map(|position| self.lasting_writes(position, &knowledge)) {
            absorbed.entry(cell).and_modify(|all| *all = all.join(&value)).or_insert(value);
        }
        let closed = Rc::new(Closed { view: self.view(knowledge, visible), absorbed: absorbed.into_iter().collect() });
        self.caches.borrow_mut().closed.insert(key, closed.clone());
        closed
    }

    /// What can be left of a digest's writes. If its thread has since given up a lock that it held, only what the cells
    /// had then, which lets a lock guard an invariant.
    fn lasting_writes(&self, position: usize, now: &Knowledge) -> Vec<(Cell, Value)> {
        let (row, initial) = (&self.rows[position], |cell| self.program.initial(cell));
        let is_given_up =
            |&&(lock, share): &&(Cell, u8)| now.find(lock).is_some_and(|known| !known.agrees(&known.value, share));
        let Some(&(lock, _)) = row.shares.iter().find(is_given_up).filter(|_| !row.writes.is_empty()) else {
            return row.writes.clone();
        };
        let protocol = self.protocol.borrow();
        let changes_share = |id: &DigestId| {
            let digest = &protocol.digests[*id as usize];
            digest.writes.iter().any(|it| it.0 == lock) && digest.before.find(lock).is_some_and(|known| known.share > 0)
        };
        let effects = &self.table[usize::from(row.thread.index)].effects;
        let stores: Vec<&Store> =
            effects.iter().filter(|(id, _)| changes_share(id)).filter_map(|(_, it)| it.store.as_ref()).collect();
        let lasting = |(cell, value): &(Cell, Value)| {
            let then = stores.iter().filter_map(|store| store.entry(cell.slot)).map(|entry| entry.get(*cell, &initial));
            let then =
                translated(&then.fold(Value::none(value.width), |all, one| all.join(&one)), row.thread, self.thread);
            // A range would grow by one step with each run of the threads.
            let is_plain = cell.offset != REST && then.number.is_none_or(|number| number.only().is_some());
            Some((*cell, if is_plain { value.meet(&then) } else { value.clone() }))
                .filter(|(_, value)| !value.is_none())
        };
        row.writes.iter().filter_map(lasting).collect()
    }

    /// The cell has one of these values right now. `None` if it cannot.
    pub fn refine(&self, view: &View, cell: Cell, value: &Value) -> Option<Refined> {
        let key = (view.id, cell, value.clone());
        if let Some(refined) = self.caches.borrow().refined.get(&key) {
            return refined.clone();
        }
        let refined = self.work_out_refinement(view, cell, value);
        self.caches.borrow_mut().refined.insert(key, refined.clone());
        refined
    }

    fn work_out_refinement(&self, view: &View, cell: Cell, value: &Value) -> Option<Refined> {
        let (mut knowledge, mut visible, mut sources) = (view.knowledge.clone(), view.visible.clone(), Vec::new());
        if let Some((index, _, column)) = self.columns.get_full(&cell) {
            // What would have left the cell with another value for good has not happened.
            for position in view.visible.ones() {
                let after = self.rows[position].after.find(cell).map_or(&column.initial, |known| &known.value);
                visible.set(position, after.meets(value) || self.future(position).0[index].value.meets(value));
            }
            let mut known = self.by_column(&knowledge);
            if visible != view.visible {
                for (column, known) in
                    self.columns.values().zip(&mut known).filter(|(_, known)| known.base != known.value)
                {
                    let seen = column.afters.iter().filter(|(_, digests)| !digests.is_disjoint(&visible));
                    known.value = known.value.meet(&seen.fold(known.base.clone(), |all, (value, _)| all.join(value)));
                }
            }
            // What stays true after each write that can have given it this value is true now.
            if !known[index].base.meets(value) {
                let writers = column.afters.iter().filter(|(written, _)| written.meets(value));
                sources.extend(writers.flat_map(|(_, digests)| digests.intersection(&visible)));
                for (index, known) in known.iter_mut().enumerate().filter(|(_, known)| !known.value.is_single()) {
                    let futures = sources.iter().map(|&source| &self.future(source).0[index].value);
                    known.value =
                        known.value.meet(&futures.fold(Value::none(known.value.width), |all, one| all.join(one)));
                }
            }
            for known in known {
                (!known.value.is_none()).then_some(())?;
                knowledge.set(known, self.program);
            }
        }
        let known = knowledge.get(cell, self.program);
        let value = Some(known.value.meet(value)).filter(|value| !value.is_none())?;
        knowledge.set(Known::new(cell, value, known.share), self.program);
        Some(Refined { view: self.view(knowledge, visible), sources: sources.into() })
    }

    pub fn join(&self, first: &Rc<View>, second: &Rc<View>) -> Rc<View> {
        if first == second {
            return first.clone();
        }
        if let Some(joined) = self.caches.borrow().joined.get(&(first.id, second.id)) {
            return joined.clone();
        }
        let joined = self.view(first.knowledge.join(&second.knowledge, self.program), &first.visible | &second.visible);
        self.caches.borrow_mut().joined.insert((first.id, second.id), joined.clone());
        joined
    }

    /// Drops from a store that is as the thread inherited it the values that were overwritten before any of the
    /// `sources`, if these come after its start.
    pub fn catch_up(&self, store: &mut Store, sources: &[usize], started: Cell) {
        let store_after = |&source: &usize| {
            let Row { id, thread, after, .. } = &self.rows[source];
            after.find(started).filter(|known| known.value.only() == Some(1))?;
            self.table[usize::from(thread.index)].effects[id].store.as_ref()
        };
        let Some(stores) = sources.iter().map(store_after).collect::<Option<Vec<&Store>>>() else { return };
        let unseen =
            |&source: &usize| {
                let mut later = self.future(source).1.clone();
                let writer = self.rows[source].thread;
                later.difference_with(&self.positions(|id| {
                    writer.is_unique && self.table[usize::from(writer.index)].effects.contains_key(&id)
                }));
                later
            };
        let (unseen, initial): (Vec<_>, _) = (sources.iter().map(unseen).collect(), |cell| self.program.initial(cell));
        for (slot, entry) in stores.first().into_iter().flat_map(|first| first.entries()) {
            let Some(entries) =
                stores.iter().map(|it| it.entry(slot).filter(|it| !it.is_doubtful)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            for &(cell, ref value) in
                entry.cells.iter().filter(|(cell, _)| cell.offset != REST && !self.program.is_private(cell.variable))
            {
                let then = entries.iter().zip(sources).zip(&unseen).fold(
                    Value::none(value.width),
                    |all, ((entry, &source), unseen)| {
                        let all =
                            all.join(&translated(&entry.get(cell, &initial), self.rows[source].thread, self.thread));
                        self.written(cell, cell.offset, unseen).map_or(all.clone(), |written| all.join(&written))
                    },
                );
                if store.entry(slot).is_none_or(|own| {
                    own.is_doubtful || !own.get(cell, &initial).born(false).is_within(&then.born(false))
                }) {
                    store.give_birth(slot, &initial);
                    let own = store.entry_mut(slot);
                    own.set(cell, own.get(cell, &initial).meet(&then));
                }
            }
        }
    }
}

/// What of a written value a counter can have, for a thread with this share while the others have at most `held`.
fn counted(value: &Value, share: u8, held: u64) -> Value {
    let (width, least) = (value.width, i128::from(share));
    let most = match held {
        // A run has too few threads for such a counter to wrap.
        u64::MAX => (mask(width) >> u32::from(width >= 32)).into(),
        _ => (least + i128::from(held)).min(mask(width).into()),
    };
    let possible = Value::from(Number::between(least, most.max(least), width));
    if held == u64::MAX && value.numbers().read(false).high > 1 { possible } else { value.meet(&possible) }
}
