//! Values that satisfy a query.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use cverify_model::expr::{Substitution, mask};
use cverify_model::{ArrayValue, Expr, Sort, System, Value, VarId};
use rustc_hash::FxHashMap;
use z3::DeclKind;
use z3::ast::{Ast, BV};

use crate::encode::{free_constant, numeral};
use crate::native::NativeModel;

type Leaves = Box<dyn FnMut(Expr) -> Option<Expr>>;

/// A value for every leaf, also those that the query left open. It outlives later uses of its solver.
pub struct Solution {
    values: RefCell<Substitution<Leaves>>,
}

impl Solution {
    pub(crate) fn new(model: NativeModel, indices: Rc<RefCell<Vec<BV>>>) -> Solution {
        Solution::of_leaves(move |leaf| match leaf.sort() {
            Sort::Array { index, .. } => array_value(&model, leaf, index, &indices.borrow()).into(),
            _ => Value::Scalar(model.scalar(&free_constant(leaf))),
        })
    }

    /// The solution that gives each leaf this value.
    pub fn of_leaves(mut value: impl FnMut(Expr) -> Value + 'static) -> Solution {
        let mut known = FxHashMap::default();
        let leaves: Leaves =
            Box::new(move |leaf| Some(*known.entry(leaf).or_insert_with(|| value(leaf).to_expr(leaf.sort()))));
        Solution { values: RefCell::new(Substitution::new(leaves)) }
    }

    pub fn value(&self, expr: Expr) -> Value {
        self.values.borrow_mut().apply(expr).closed_value().expect("every leaf has a value")
    }

    /// The bits of a boolean or a bit-vector.
    pub fn scalar(&self, expr: Expr) -> u128 {
        self.value(expr).scalar()
    }

    pub fn holds(&self, condition: Expr) -> bool {
        self.scalar(condition) == 1
    }

    /// The values of the variables that start arbitrary, for a run that began in [`State::initial`](crate::State).
    pub fn initial_values(&self, system: &System) -> Vec<(VarId, Value)> {
        let arbitrary = VarId::enumerate(&system.variables).filter(|(_, variable)| variable.start().is_none());
        arbitrary.map(|(id, _)| (id, self.value(system.var(id)))).collect()
    }
}

/// Z3 mostly gives stores into a constant array. Any other base is asked for each cell that a formula can see.
fn array_value(model: &NativeModel, leaf: Expr, index_width: u32, indices: &[BV]) -> ArrayValue {
    let mut cells = BTreeMap::new();
    let mut term = model.evaluate(&free_constant(leaf));
    while term.safe_decl().is_ok_and(|operation| operation.kind() == DeclKind::Store) {
        let [before, index, element] = &term.children()[..] else { break };
        cells.entry(model.scalar(index)).or_insert_with(|| model.scalar(element));
        term = before.clone();
    }
    let base = term.as_array().expect("an array's value is an array");
    let element_at = |index| model.scalar(&base.select(&numeral(index, index_width)));
    if !term.safe_decl().is_ok_and(|operation| operation.kind() == DeclKind::ConstArray) {
        for index in indices.iter().filter(|index| index.get_size() == index_width) {
            cells.entry(model.scalar(index)).or_insert_with_key(|&index| element_at(index));
        }
    }
    let unseen = (0..=mask(index_width)).rev().find(|index| !cells.contains_key(index));
    let mut array = ArrayValue::filled(unseen.map_or(0, element_at));
    for (index, element) in cells.into_iter() {
        array.set(index, element);
    }
    array
}
