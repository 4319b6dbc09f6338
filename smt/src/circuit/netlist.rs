//! Expressions as one circuit, in which each is built once.

use cverify_model::{Budget, Expr, Kind, Stop};
use rustc_hash::FxHashMap;

use super::gates::{Circuit, Wire};
use super::words::{Word, blast};
use crate::tuning::{GATES_PER_WORK, MOST_GATES};
use crate::walk::BottomUp;

/// It knows nothing of arrays: each distinct read of one, and each comparison of two, may give anything.
#[derive(Default)]
pub struct Netlist {
    pub(super) gates: Circuit,
    pub(super) words: FxHashMap<Expr, Word>,
}

impl Netlist {
    /// Whether the expression's bits are inputs of the circuit.
    pub fn is_input(expr: Expr) -> bool {
        let has_array = || expr.kind().operands().any(|operand| operand.sort().is_array());
        !expr.sort().is_array() && (expr.is_free_leaf() || has_array())
    }

    pub fn input(&mut self) -> Wire {
        self.gates.input()
    }

    /// Those of an expression that has been built, or of a part of one.
    pub fn bits(&self, expr: Expr) -> Option<&[Wire]> {
        self.words.get(&expr).map(Vec::as_slice)
    }

    /// Shows `on_new` each part that it builds, and says whether the circuit has room for them all.
    pub fn build(&mut self, root: Expr, budget: &Budget, mut on_new: impl FnMut(Expr, &[Wire])) -> Result<bool, Stop> {
        let size = |this: &Netlist| (this.gates.all.len() / GATES_PER_WORK + this.words.len()) as u64;
        let (mut parts, mut paid) = (BottomUp::of(root), size(self));
        while let Some(expr) = parts.next(&self.words) {
            let word = match expr.kind() {
                _ if expr.sort().is_array() => Word::new(),
                _ if Netlist::is_input(expr) => (0..expr.width()).map(|_| self.gates.input()).collect(),
                kind => {
                    blast(&mut self.gates, expr, &Vec::from_iter(Kind::operands(kind).map(|it| &self.words[&it][..])))
                }
            };
            on_new(expr, &word);
            self.words.insert(expr, word);
            if size(self) > paid + 512 {
                budget.spend(size(self) - std::mem::replace(&mut paid, size(self)))?;
            }
            if self.gates.all.len() > MOST_GATES {
                return Ok(false);
            }
        }
        budget.spend(size(self) - paid).map(|()| true)
    }
}
