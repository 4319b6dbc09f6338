//! A formula without arrays as a boolean circuit, solved by a MiniSat-style solver.
//!
//! Z3 spends far longer on turning an unrolled program into clauses than most such formulas take to solve.

mod clauses;
mod gates;
mod words;

use cverify_model::{Budget, Expr, Stop, Value};
use rustc_hash::FxHashMap;

use crate::tuning::{GATES_PER_WORK, MOST_GATES, WORK_PER_SAT_QUERY};
use crate::walk::BottomUp;
use crate::{Solution, Solved};
use gates::Circuit;
use words::Word;

pub use gates::{Gates, Wire};
pub use words::{Words, blast};

/// `work` limits the search.
pub fn solve(formula: Expr, budget: &Budget, work: Option<u64>) -> Result<Solved, Stop> {
    let (mut gates, mut words) = (Circuit::default(), FxHashMap::<Expr, Word>::default());
    let (mut parts, mut paid) = (BottomUp::of(formula), 0);
    while let Some(expr) = parts.next(&words) {
        words.insert(expr, word_of(expr, &words, &mut gates));
        if gates.all.len() > paid + 4096 {
            budget.spend(((gates.all.len() - paid) / GATES_PER_WORK) as u64)?;
            paid = gates.all.len();
            if paid > MOST_GATES {
                return Ok(Solved::Unknown);
            }
        }
    }
    budget.spend(WORK_PER_SAT_QUERY + ((gates.all.len() - paid) / GATES_PER_WORK + words.len()) as u64)?;
    let solved = clauses::satisfy(&gates.all, words[&formula][0], budget, work)?;
    Ok(solved.map(|values| solution(words, values)))
}

fn solution(mut words: FxHashMap<Expr, Word>, values: Vec<bool>) -> Solution {
    words.retain(|expr, _| expr.is_free_leaf());
    Solution::of_leaves(move |leaf| {
        let number = |word: &Word| word.iter().rev().fold(0, |high, bit| high << 1 | u128::from(values[bit.gate()]));
        words.get(&leaf).map_or_else(|| Value::zero(leaf.sort()), |word| Value::Scalar(number(word)))
    })
}

fn word_of(expr: Expr, words: &FxHashMap<Expr, Word>, gates: &mut Circuit) -> Word {
    if expr.is_free_leaf() {
        return (0..expr.width()).map(|_| gates.input()).collect();
    }
    blast(gates, expr, &expr.kind().operands().map(|operand| &words[&operand][..]).collect::<Vec<_>>())
}
