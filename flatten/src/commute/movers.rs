//! Whether two steps of different processes may change places.

use cverify_model::expr::Substitution;
use cverify_model::{Budget, Edge, Expr, Kind, Sort, Stop};
use rustc_hash::FxHashMap;

/// Says whether a formula surely has no solution.
pub type Refutes<'a> = &'a mut dyn FnMut(Expr) -> Result<bool, Stop>;

pub struct Movers<'a> {
    refutes: Refutes<'a>,
    budget: Budget,
    refuted: FxHashMap<Expr, bool>,
}

impl<'a> Movers<'a> {
    pub fn new(refutes: Refutes<'a>, budget: &Budget) -> Movers<'a> {
        Movers { refutes, budget: budget.clone(), refuted: FxHashMap::default() }
    }

    /// Whether all that `first` and then `second` can do, they can do in the other order, with the same inputs.
    pub fn can_swap(&mut self, first: &Edge, second: &Edge) -> Result<bool, Stop> {
        self.budget.spend(2)?;
        let disturbs = |one: &Edge, other: &Edge| {
            let read = other.reads();
            one.writes().any(|variable| read.contains(&variable) || other.assigned(variable).is_some())
        };
        if !disturbs(first, second) && !disturbs(second, first) {
            return Ok(true);
        }
        let difference = difference(first, second);
        if let Some(known) = difference.as_const().map(|it| it == 0).or(self.refuted.get(&difference).copied()) {
            return Ok(known);
        }
        let is_refuted = (self.refutes)(difference)?;
        self.refuted.insert(difference, is_refuted);
        Ok(is_refuted)
    }
}

/// The two can be taken in this order, and in the other they cannot, or leave another state.
fn difference(first: &Edge, second: &Edge) -> Expr {
    let (mut second, shift) = (Edge { origin: Vec::new(), ..second.clone() }, first.inputs.len() as u32);
    let mut apart = Substitution::new(|leaf: Expr| match leaf.kind() {
        Kind::Input(number) => Some(Expr::input(shift + number, leaf.sort())),
        _ => None,
    });
    second.map_expressions(&mut |expr| apart.apply(expr));
    let unused_input = shift + second.inputs.len() as u32;
    let is_enabled = |one: &Edge, other: &Edge| one.guard.and(one.before(other.guard));
    let differences = (unused_input..).zip(first.assignments.iter().chain(&second.assignments));
    let differences = differences.map(|(input, &(variable, value))| {
        let whole = Expr::var(variable, value.sort());
        let part = match value.sort() {
            Sort::Array { index, .. } => whole.select(Expr::input(input, Sort::Bits(index))),
            _ => whole,
        };
        !first.before(second.before(part)).equals(second.before(first.before(part)))
    });
    is_enabled(first, &second).and(Expr::any(differences).or(!is_enabled(&second, first)))
}
