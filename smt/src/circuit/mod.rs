//! A formula without arrays as a boolean circuit, solved by a MiniSat-style solver.
//!
//! Z3 spends far longer on turning an unrolled program into clauses than most such formulas take to solve.

mod clauses;
mod gates;
mod incremental;
mod netlist;
mod search;
mod words;

use cverify_model::{Budget, Expr, Stop, Value};
use rustc_hash::FxHashMap;

use crate::tuning::WORK_PER_SAT_QUERY;
use crate::{Solution, Solved};
use words::Word;

pub use gates::{Gates, Wire};
pub use incremental::Incremental;
pub use netlist::Netlist;
pub use words::{Words, blast};

/// `work` limits the search.
pub fn solve(formula: Expr, budget: &Budget, work: Option<u64>) -> Result<Solved, Stop> {
    let mut netlist = Netlist::default();
    budget.spend(WORK_PER_SAT_QUERY)?;
    if !netlist.build(formula, budget, |_, _| ())? {
        return Ok(Solved::Unknown);
    }
    let solved = clauses::satisfy(&netlist.gates.all, netlist.words[&formula][0], budget, work)?;
    Ok(solved.map(|values| solution(netlist.words, values)))
}

fn solution(mut words: FxHashMap<Expr, Word>, values: Vec<bool>) -> Solution {
    words.retain(|expr, _| expr.is_free_leaf());
    Solution::of_leaves(move |leaf| {
        let number = |word: &Word| word.iter().rev().fold(0, |high, bit| high << 1 | u128::from(values[bit.gate()]));
        words.get(&leaf).map_or_else(|| Value::zero(leaf.sort()), |word| Value::Scalar(number(word)))
    })
}
