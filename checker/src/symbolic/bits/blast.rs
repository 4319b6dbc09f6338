//! Expressions as BDDs over the bits of a layout. An array is never a value here: reads are pushed down to its cells.

use std::rc::Rc;

use cverify_model::{BinaryOp, Expr, Kind, Sort};
use cverify_smt::{Words, blast};
use rustc_hash::FxHashMap;

use super::gates::BddGates;
use super::layout::{Cells, Layout, whole_range};
use crate::symbolic::bdd::{Bdd, Bit, Manager};
use crate::symbolic::meter::{Fallible, Halt};
use crate::symbolic::space::StateSet;

/// Least significant bit first.
type Word = Vec<Bdd>;

/// `Kind::Symbol(n)` stands for the node that process `n` is at.
pub struct Blaster<'a> {
    manager: &'a Manager,
    layout: &'a Layout,
    inputs: &'a [Cells],
    /// The value of each bit, to evaluate in one state with the inputs left open.
    state: Option<&'a [bool]>,
    known: FxHashMap<Expr, Rc<Word>>,
}

impl<'a> Blaster<'a> {
    pub fn new(manager: &'a Manager, layout: &'a Layout, inputs: &'a [Cells], state: Option<&'a [bool]>) -> Self {
        Blaster { manager, layout, inputs, state, known: FxHashMap::default() }
    }

    pub fn condition(&mut self, expr: Expr) -> Fallible<Bdd> {
        Ok(self.word(expr)?[0].clone())
    }

    /// That the cells hold the value, where `bit` gives the function that stands for each of their bits.
    pub fn holds(&mut self, cells: &Cells, value: Expr, bit: impl Fn(Bit) -> Fallible<Bdd>) -> Fallible<Bdd> {
        let mut all = self.manager.constant(true);
        for (index, cell) in cells.iter().enumerate() {
            let target: Word = cell.iter().map(|&it| bit(it)).collect::<Fallible<_>>()?;
            let value = match value.sort() {
                Sort::Array { index: width, .. } => value.select(Expr::bits(index as u128, width)),
                _ => value,
            };
            let operands = [&target[..], &self.word(value)?];
            let same = BddGates::apply(self.manager, &operands, |gates, it| gates.binary(BinaryOp::Eq, it[0], it[1]))?;
            all = all.and(&same[0])?;
        }
        Ok(all)
    }

    fn word(&mut self, expr: Expr) -> Fallible<Rc<Word>> {
        if let Some(word) = self.known.get(&expr) {
            return Ok(word.clone());
        }
        let word = Rc::new(self.compute(expr)?);
        self.known.insert(expr, word.clone());
        Ok(word)
    }

    fn padded(&self, mut word: Word, width: u32) -> Word {
        word.resize(width as usize, self.manager.constant(false));
        word
    }

    fn read(&self, cell: &[Bit], leaf: Expr) -> Fallible<Word> {
        let bit = |&bit: &Bit| match self.state {
            Some(state) if !leaf.has_inputs() => Ok(self.manager.constant(state[bit as usize])),
            _ => self.manager.current(bit),
        };
        Ok(self.padded(cell.iter().map(bit).collect::<Fallible<_>>()?, leaf.width()))
    }

    fn compute(&mut self, expr: Expr) -> Fallible<Word> {
        match expr.kind() {
            Kind::Var(variable) => return self.read(&self.layout.variables[variable][0], expr),
            Kind::Input(number) => return self.read(&self.inputs[number as usize][0], expr),
            Kind::Symbol(process) => return self.read(&self.layout.control[process as usize], expr),
            Kind::Select(array, index) => return self.select(array, index),
            Kind::Binary(BinaryOp::Eq, left, right) if left.sort().is_array() => return self.same_cells(left, right),
            Kind::Ite(condition, then, otherwise) => match self.condition(condition)? {
                always if always.is_true() => return Ok(self.word(then)?.to_vec()),
                never if never.is_empty() => return Ok(self.word(otherwise)?.to_vec()),
                _ => {}
            },
            _ => {}
        }
        let operands: Vec<Rc<Word>> = expr.kind().operands().map(|it| self.word(it)).collect::<Fallible<_>>()?;
        let operands: Vec<&[Bdd]> = operands.iter().map(|word| &word[..]).collect();
        BddGates::apply(self.manager, &operands, |gates, wires| blast(gates, expr, wires))
    }

    fn same_cells(&mut self, left: Expr, right: Expr) -> Fallible<Word> {
        let (Some(cells), Sort::Array { index, .. }) = (whole_range(left.sort()), left.sort()) else {
            return Err(Halt::Declined("the program compares whole arrays".into()));
        };
        let indices = (0..cells).map(|at| Expr::bits(at.into(), index));
        Ok(vec![self.condition(Expr::all(indices.map(|at| left.select(at).equals(right.select(at)))))?])
    }

    fn select(&mut self, array: Expr, index: Expr) -> Fallible<Word> {
        let cells = match array.kind() {
            Kind::Store(before, at, element) => {
                return self.compute(at.equals(index).ite(element, before.select(index)));
            }
            Kind::Ite(condition, then, otherwise) => {
                return self.compute(condition.ite(then.select(index), otherwise.select(index)));
            }
            Kind::Var(variable) => &self.layout.variables[variable],
            Kind::Input(number) => {
                let cells = &self.inputs[number as usize];
                let is_inside = index.as_const().is_some_and(|index| index < cells.len() as u128);
                if !is_inside && whole_range(array.sort()).is_none() {
                    return Err(Halt::Declined("the program reads arbitrary memory of unknown size".into()));
                }
                cells
            }
            _ => unreachable!("{array:?} as an array of a system"),
        };
        let mut element = self.padded(Vec::new(), array.width());
        for (at, cell) in cells.iter().enumerate() {
            let is_here = self.condition(index.equals(Expr::bits(at as u128, index.width())))?;
            if !is_here.is_empty() {
                let bits = self.read(cell, array)?.into_iter().zip(element);
                element = bits.map(|(own, other)| is_here.ite(&own, &other)).collect::<Fallible<_>>()?;
            }
        }
        Ok(element)
    }
}
