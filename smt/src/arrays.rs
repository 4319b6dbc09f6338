//! Reads arrays through their stores and choices, so that constants travel through memory and a formula over arrays
//! becomes one over bit-vectors alone.

use cverify_model::{ArrayValue, BinaryOp, Expr, Kind, Value};
use rustc_hash::FxHashMap;

use crate::tuning::MOST_ALTERNATIVES;
use crate::walk::BottomUp;
use crate::{Solution, Symbols};

#[derive(Default)]
pub struct Reader {
    known: FxHashMap<(Expr, Expr), Expr>,
}

impl Reader {
    /// The cell, in terms of stored elements and of `base(leaf, index)` for arrays that are leaves.
    pub fn read(&mut self, array: Expr, index: Expr, base: &mut dyn FnMut(Expr, Expr) -> Expr) -> Expr {
        if let Kind::Ite(condition, then, otherwise) = index.kind()
            && index.is_choice_of_constants(MOST_ALTERNATIVES)
        {
            return condition.ite(self.read(array, then, base), self.read(array, otherwise, base));
        }
        let mut overwrites = Vec::new();
        let mut current = array;
        let mut value = loop {
            let is_elsewhere = matches!(current.kind(), Kind::Store(_, at, _) if at.surely_differs(index));
            if (!is_elsewhere || current == array)
                && let Some(&known) = self.known.get(&(current, index))
            {
                break known;
            }
            let found = match current.kind() {
                Kind::Filled(element) => break element,
                Kind::Store(_, at, element) if at == index => break element,
                Kind::Store(before, at, element) => {
                    overwrites.extend((!is_elsewhere).then(|| (current, at.equals(index), element)));
                    current = before;
                    continue;
                }
                Kind::Ite(condition, then, otherwise) => {
                    condition.ite(self.read(then, index, base), self.read(otherwise, index, base))
                }
                _ => base(current, index),
            };
            self.known.insert((current, index), found);
            break found;
        };
        for (stored, hits, element) in overwrites.into_iter().rev() {
            value = hits.ite(element, value);
            self.known.insert((stored, index), value);
        }
        self.known.insert((array, index), value);
        value
    }

    /// Like [`Expr::select`], but follows an index that is one of a few constants to the stored elements.
    pub fn select(&mut self, array: Expr, index: Expr) -> Expr {
        if index.is_choice_of_constants(MOST_ALTERNATIVES) {
            self.read(array, index, &mut Expr::select)
        } else {
            array.select(index)
        }
    }
}

/// The cells that a formula reads of arrays that are leaves, by Ackermann's reduction: a read gives what the first
/// read at an equal index gave, or else a symbol of its own.
pub struct Cells {
    symbols: Symbols,
    reads: FxHashMap<Expr, Reads>,
}

#[derive(Default)]
struct Reads {
    /// Each index with its symbol, in the order of reading.
    all: Vec<(Expr, Expr)>,
    /// Those whose index is no constant.
    varying: Vec<(Expr, Expr)>,
}

impl Cells {
    /// Above the symbols of any engine.
    const FIRST_SYMBOL: u64 = 0xce11 << 48;

    fn read(&mut self, array: Expr, index: Expr) -> Expr {
        let own = self.symbols.fresh(cverify_model::Sort::Bits(array.width()));
        let reads = self.reads.entry(array).or_default();
        let earlier = if index.is_closed() { &reads.varying } else { &reads.all };
        let value = earlier.iter().rev().fold(own, |later, &(at, symbol)| at.equals(index).ite(symbol, later));
        reads.all.push((index, own));
        reads.varying.extend((!index.is_closed()).then_some((index, own)));
        value
    }

    /// Extends a solution of the formula without arrays to the arrays.
    pub fn restore(self, scalars: Solution) -> Solution {
        Solution::of_leaves(move |leaf| {
            if !leaf.sort().is_array() {
                return scalars.value(leaf);
            }
            let mut array = ArrayValue::filled(0);
            // Backward, since the first read of a cell decides it.
            for &(index, symbol) in self.reads.get(&leaf).into_iter().flat_map(|reads| &reads.all).rev() {
                array.set(scalars.scalar(index), scalars.scalar(symbol));
            }
            Value::from(array)
        })
    }
}

/// An equisatisfiable formula without arrays. `None` if it compares whole arrays, or would need more than
/// `most_reads` steps of reading.
pub fn eliminate(formula: Expr, most_reads: usize) -> Option<(Expr, Cells)> {
    let mut cells = Cells { symbols: Symbols::starting_at(Cells::FIRST_SYMBOL), reads: FxHashMap::default() };
    let mut reader = Reader::default();
    let mut done: FxHashMap<Expr, Expr> = FxHashMap::default();
    let mut compared = 0;
    let mut parts = BottomUp::of(formula);
    while let Some(expr) = parts.next(&done) {
        let rewritten = match expr.kind() {
            Kind::Binary(BinaryOp::Eq, left, _) if left.sort().is_array() => return None,
            Kind::Select(array, index) => reader.read(done[&array], done[&index], &mut |leaf, index| {
                compared += cells.reads.get(&leaf).map_or(0, |reads| reads.varying.len());
                cells.read(leaf, index)
            }),
            _ => expr.map_operands(|operand| done[&operand]),
        };
        done.insert(expr, rewritten);
        if reader.known.len() + compared > most_reads {
            return None;
        }
    }
    Some((done[&formula], cells))
}
