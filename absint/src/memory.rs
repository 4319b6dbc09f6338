//! Which cells an index means, and what a thread reads there.

use cverify_model::{BLOCK_BITS, OFFSET_BITS, POINTER_BITS, VarId};
use smallvec::SmallVec;

use crate::number::mask;
use crate::program::{Owner, Program, STARTED};
use crate::protocol::{BY_ADDRESS, BY_BLOCK, BY_NUMBER, BY_THREAD, Ways};
use crate::rely::Rely;
use crate::state::{State, value_of};
use crate::store::{Cell, REST};
use crate::value::{Base, Symbol, ThreadId, Value};

/// The cells of one owner from `first` up to the offset `last`.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub first: Cell,
    pub last: u64,
    /// The owner is one thing, not several.
    pub is_single: bool,
    /// The owner is born wherever this is the target.
    pub is_born: bool,
}

impl Target {
    pub fn of(cell: Cell) -> Target {
        Target { first: cell, last: cell.offset, is_single: true, is_born: false }
    }

    pub fn is_exact(&self) -> bool {
        self.is_single && self.first.offset == self.last && self.last != REST
    }

    pub fn holds(&self, cell: Cell) -> bool {
        cell.rest() == self.first.rest() && (self.first.offset..=self.last).contains(&cell.offset)
    }
}

#[derive(Clone, Debug)]
pub struct Address {
    pub variable: VarId,
    pub targets: SmallVec<[Target; 2]>,
    pub ways: Ways,
}

impl Address {
    pub fn of_scalar(variable: VarId, program: &Program) -> Address {
        let target = Target::of(Cell { slot: program.slot_of(variable), variable, offset: 0 });
        Address { variable, targets: SmallVec::from_slice(&[target]), ways: 0 }
    }

    pub fn of_array(variable: VarId, program: &Program) -> Address {
        let mut whole = Address { ways: BY_NUMBER | BY_ADDRESS, ..Address::of_scalar(variable, program) };
        whole.targets[0].last = REST;
        whole
    }

    pub fn exact(&self) -> Option<Cell> {
        if let [only] = self.targets[..] { only.is_exact().then_some(only.first) } else { None }
    }
}

pub fn started(thread: ThreadId, program: &Program) -> Cell {
    Cell { slot: program.slot(Owner::Base(Base::Thread(thread))), variable: STARTED, offset: 0 }
}

impl Rely<'_> {
    pub fn slot(&self, base: Base) -> u32 {
        self.program.slot(Owner::Base(if base == Base::Me { Base::Thread(self.thread) } else { base }))
    }

    pub fn address(&self, variable: VarId, index: &Value) -> Address {
        let mut address = Address { variable, targets: SmallVec::new(), ways: 0 };
        let as_pointer = index.number.and_then(|number| self.program.as_pointer(number));
        let mut number = index.number.filter(|_| as_pointer.is_none());
        for symbol in index.symbols().iter().copied().chain(as_pointer) {
            let Symbol { base, offset, is_born } = symbol;
            if !base.is_block() && offset.only() != Some(0) {
                let numbers = Value::symbol(symbol, index.width).numbers();
                number = Some(number.map_or(numbers, |number| number.join(numbers)));
                continue;
            }
            let (range, is_single) = (offset.read(false), base.is_single() && base != Base::Me);
            let first = Cell { slot: self.slot(base), variable, offset: range.low as u64 };
            address.targets.push(Target { first, last: range.high as u64, is_single, is_born });
            address.ways |= if base.is_block() { BY_BLOCK } else { BY_THREAD };
        }
        if let Some(range) = number.map(|number| number.read(false)) {
            let (low, last) = (range.low.max(0) as u64, range.high.min(REST.into()) as u64);
            let first = Cell { slot: self.program.slot_of(variable), variable, offset: low };
            address.targets.push(Target { last, ..Target::of(first) });
            // Null lies in the first block and the error codes in the last, neither of which a symbol names.
            let spans_block = |shift: u32| last >> shift > 0 && low >> shift < mask(BLOCK_BITS);
            let is_address = (index.width == BLOCK_BITS && spans_block(0))
                || (index.width == POINTER_BITS && spans_block(OFFSET_BITS));
            address.ways |= if last > 0 { BY_NUMBER } else { 0 } | if is_address { BY_ADDRESS } else { 0 };
        }
        address
    }

    pub fn synchronises(&self, target: &Target) -> bool {
        target.is_single && self.protocol.borrow().synchronises(target.first.variable, self.program)
    }

    /// The value, and whether another thread may have written it.
    pub fn read(&self, state: &State, target: &Target) -> (Value, bool) {
        let (Target { first, last, .. }, program) = (*target, self.program);
        if self.synchronises(target) {
            let own = state.section.synchronised.iter().filter(|known| target.holds(known.cell));
            let seen = state.view.knowledge.0.iter().filter(|known| target.holds(known.cell));
            return match target.is_exact() {
                true => (
                    own.clone()
                        .next()
                        .or(state.view.knowledge.find(first))
                        .map_or_else(|| program.initial(first), |it| it.value.clone()),
                    true,
                ),
                false => (
                    own.chain(seen).fold(program.initial_within(first, last), |all, known| all.join(&known.value)),
                    true,
                ),
            };
        }
        if let Some(value) = value_of(&state.section.current, first).filter(|_| target.is_exact()) {
            return (value.clone(), true);
        }
        let stored = match state.store.entry(first.slot) {
            None => program.initial_within(first, last),
            Some(entry) => {
                let own = &entry.cells[entry.range(first, last)];
                let rest = match own.len() as u64 > last - first.offset {
                    true => own[0].1.clone(),
                    false if entry.has_rest(first) => entry.get(first.rest(), &|cell| program.initial(cell)),
                    false => program.initial_within(first, last),
                };
                let born = own.iter().fold(rest, |all, (_, value)| all.join(value));
                if entry.is_doubtful && !target.is_born {
                    born.join(&program.initial_within(first, last))
                } else {
                    born
                }
            }
        };
        match self.written(first, last, &state.view.visible) {
            Some(written) => (stored.join(&written), true),
            None => (stored, false),
        }
    }
}
