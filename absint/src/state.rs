//! The abstract state of one thread in one call.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use cverify_model::{Expr, VarId};
use smallvec::SmallVec;

use crate::bound::Name;
use crate::guarantee::Known;
use crate::leaks::Anchors;
use crate::number::Number;
use crate::program::Program;
use crate::rely::{Rely, View};
use crate::store::{Cell, Merge, Merges, Store};
use crate::value::{Base, ThreadId, Value};

/// A register has the value that the expression has.
#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
    pub register: VarId,
    pub expr: Expr,
    pub reads: SmallVec<[VarId; 4]>,
    /// It reads what another thread may write once this step or section is over.
    pub is_fleeting: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// In order. One that is left out has its initial value, or is dead.
    pub values: Vec<(VarId, Value)>,
    /// They carry what a test of a copy shows back to the original.
    pub definitions: Vec<Rc<Definition>>,
}

impl Registers {
    pub fn find(&self, register: VarId) -> Option<&Value> {
        self.values.binary_search_by_key(&register, |(id, _)| *id).ok().map(|at| &self.values[at].1)
    }

    pub fn get<'a>(&'a self, register: VarId, program: &'a Program) -> &'a Value {
        self.find(register).unwrap_or_else(|| program.initial_register(register))
    }

    pub fn set(&mut self, register: VarId, value: Value, program: &Program) {
        match (self.values.binary_search_by_key(&register, |(id, _)| *id), value == *program.initial_register(register))
        {
            (Ok(at), true) => drop(self.values.remove(at)),
            (Ok(at), false) => self.values[at].1 = value,
            (Err(at), false) => self.values.insert(at, (register, value)),
            (Err(_), true) => {}
        }
    }

    pub fn definition(&self, register: VarId) -> Option<Expr> {
        self.definitions.iter().find(|it| it.register == register).map(|it| it.expr)
    }

    pub fn paired<'a>(&'a self, other: &'a Registers) -> impl Iterator<Item = VarId> {
        self.values.iter().chain(other.values.iter().filter(|(id, _)| self.find(*id).is_none())).map(|(id, _)| *id)
    }
}

/// The step or the atomic section that the thread is in the middle of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub depth: u32,
    /// The synchronising cells that it has written, in order. The view is still that from before.
    pub synchronised: Vec<Known>,
    /// The other cells whose values it knows whatever other threads have written.
    pub current: Vec<(Cell, Value)>,
    /// What it may leave in those that it has written.
    pub written: Vec<(Cell, Value)>,
    /// The threads that start when it ends, with their arguments.
    pub children: Vec<(ThreadId, Vec<Value>)>,
}

pub fn value_of(cells: &[(Cell, Value)], cell: Cell) -> Option<&Value> {
    cells.iter().find(|(known, _)| *known == cell).map(|(_, value)| value)
}

/// Gives the cell the value that `change` makes of its old one.
pub fn update(cells: &mut Vec<(Cell, Value)>, cell: Cell, change: impl FnOnce(Option<&Value>) -> Value) {
    match cells.iter_mut().find(|(known, _)| *known == cell) {
        Some((_, value)) => *value = change(Some(value)),
        None => cells.push((cell, change(None))),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub view: Rc<View>,
    pub registers: Registers,
    pub store: Store,
    pub section: Section,
    /// The store is still as the thread inherited it.
    pub is_pristine: bool,
    /// The blocks of its own making that the registers of its callers may point to, in order.
    pub pinned: Vec<Base>,
    pub anchors: Anchors,
    /// What the numbers of names can be.
    pub ranges: BTreeMap<Name, Number>,
    /// In the state in which a call ends: what it returns.
    pub results: Vec<Value>,
}

impl State {
    /// Whether they hold the same shares, and are in the middle of the same thing.
    pub fn is_joinable(&self, other: &State) -> bool {
        let (own, theirs) = (&self.section, &other.section);
        (own.depth, &own.synchronised) == (theirs.depth, &theirs.synchronised)
            && own.children.iter().map(|(id, _)| id).eq(theirs.children.iter().map(|(id, _)| id))
            && (self.view == other.view || self.view.knowledge.shares().eq(other.view.knowledge.shares()))
    }

    /// For joinable states.
    pub fn combine(&self, other: &State, rely: &Rely, merge: Merge) -> State {
        self.combine_by(other, rely, merge, &|_| merge)
    }

    /// `merge` is for the values that no variable holds.
    pub fn combine_by(&self, other: &State, rely: &Rely, merge: Merge, merges: Merges) -> State {
        let (program, mut state) = (rely.program, self.clone());
        for register in self.registers.paired(&other.registers) {
            let (own, theirs) = (self.registers.get(register, program), other.registers.get(register, program));
            let value = merges(register)(&self.bounded_like(own, theirs), &other.bounded_like(theirs, own));
            state.registers.set(register, value, program);
        }
        state.registers.definitions.retain(|it| other.registers.definitions.contains(it));
        state.view = rely.join(&self.view, &other.view);
        state.store = self.store.combine(&other.store, &|cell| program.initial(cell), merges);
        let (own, theirs) = (&mut state.section, &other.section);
        own.current
            .retain_mut(|(cell, value)| value_of(&theirs.current, *cell).map(|it| *value = merge(value, it)).is_some());
        for (cell, value) in &theirs.written {
            update(&mut own.written, *cell, |old| old.map_or_else(|| value.clone(), |old| merge(old, value)));
        }
        let arguments = own.children.iter_mut().flat_map(|(_, arguments)| arguments);
        arguments.chain(&mut state.results).zip(other.passed()).for_each(|(own, theirs)| *own = merge(own, theirs));
        state.is_pristine &= other.is_pristine;
        state.pin(other.pinned.iter().copied());
        state.anchors.join(&other.anchors);
        let merged = |own: Number, theirs: Number| merge(&own.into(), &theirs.into()).numbers();
        state.ranges.retain(|name, own| other.ranges.get(name).map(|&theirs| *own = merged(*own, theirs)).is_some());
        state
    }

    fn passed(&self) -> impl Iterator<Item = &Value> {
        self.section.children.iter().flat_map(|(_, arguments)| arguments).chain(&self.results)
    }

    /// Drops all that rests on the name.
    pub fn forget(&mut self, name: Name) {
        let (Section { current, written, children, .. }, without) =
            (&mut self.section, |value: &Value| value.forgetting(|it| it == name));
        let cells = current.iter_mut().chain(written).map(|it| &mut it.1);
        let arguments = children.iter_mut().flat_map(|it| &mut it.1);
        for value in self.registers.values.iter_mut().map(|it| &mut it.1).chain(cells).chain(arguments) {
            *value = without(value);
        }
        self.store = self.store.map_values(|value| value.bound().is_some_and(|it| it.name == name), without);
        self.ranges.remove(&name);
    }

    /// The value, with what the range of its name says of it.
    pub fn capped(&self, value: Value) -> Value {
        let known = value.bound().and_then(|bound| Some((bound, *self.ranges.get(&bound.name)?)));
        known.map(|(bound, range)| value.capped(bound, range)).unwrap_or(value)
    }

    /// A number that a length has been cut down to is bounded by that length too, which a join must not lose.
    fn bounded_like<'v>(&self, value: &'v Value, other: &Value) -> Cow<'v, Value> {
        let least = other.bound().and_then(|bound| Some((bound, self.ranges.get(&bound.name)?.read(false).low)));
        least.and_then(|(like, least)| value.below(like, least)).map_or(Cow::Borrowed(value), Cow::Owned)
    }

    /// What is known of a value with a bound is known of all others with that name.
    pub fn learn_range(&mut self, value: &Value) {
        if let Some((name, range)) = value.range_of_name() {
            let known = self.ranges.entry(name).or_insert(range);
            *known = known.meet(range).unwrap_or(*known);
        }
    }

    pub fn pin(&mut self, blocks: impl Iterator<Item = Base>) {
        self.pinned.extend(blocks);
        self.pinned.sort_unstable();
        self.pinned.dedup();
    }

    pub fn is_within(&self, other: &State, program: &Program) -> bool {
        let (own, theirs) = (&self.registers, &other.registers);
        let is_covered = |own: Option<&Value>, theirs: Option<&Value>| {
            own.zip(theirs).is_some_and(|(own, theirs)| own.is_within(theirs))
        };
        let is_within = |own: &Value, theirs: &Value| self.bounded_like(own, theirs).is_within(theirs);
        own.paired(theirs).all(|register| is_within(own.get(register, program), theirs.get(register, program)))
            && theirs.definitions.iter().all(|it| own.definitions.contains(it))
            && self.is_pristine >= other.is_pristine
            && self.is_joinable(other)
            && self.passed().zip(other.passed()).all(|(own, theirs)| own.is_within(theirs))
            && (self.view == other.view
                || (self.view.visible.is_subset(&other.view.visible)
                    && self.view.knowledge.is_within(&other.view.knowledge, program)))
            && other
                .section
                .current
                .iter()
                .all(|(cell, value)| is_covered(value_of(&self.section.current, *cell), Some(value)))
            && self
                .section
                .written
                .iter()
                .all(|(cell, value)| is_covered(Some(value), value_of(&other.section.written, *cell)))
            && self.pinned.iter().all(|block| other.pinned.contains(block))
            && self.anchors.is_within(&other.anchors)
            && other.ranges.iter().all(|(name, &theirs)| self.ranges.get(name).is_some_and(|own| own.is_within(theirs)))
            && self.store.is_within(&other.store, &|cell| program.initial(cell))
    }
}
