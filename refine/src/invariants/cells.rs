//! Guesses about the cells of arrays at an arbitrary index: whatever the program does at a counter is guessed of that
//! index, for the indices that some counter has passed or that a loop covers.

use cverify_model::{BinaryOp, Expr, Kind, Sort};
use cverify_smt::{Clause, parts};
use indexmap::IndexSet;

use super::candidates::{Candidates, variants};
use super::guesses::Guesses;
use crate::quantity::Quantity;
use crate::tuning::invariants::{MOST_CELLS, MOST_FLAGS, MOST_RANGES};

impl Candidates<'_> {
    pub fn cell_guesses(&self, relation: usize, index: Expr) -> Guesses {
        let parameters = &self.problem.horn.relations[relation];
        // After the last error that reads a cell, the index is dead.
        if !parameters.contains(&index) {
            return Guesses::default();
        }
        let fits = |expr: &Expr| self.problem.can_express(relation, *expr);
        let (accesses, counters) = self.accesses(index.sort());
        let is_counter = |leaf: &Expr| counters.contains(leaf);
        let at_index = |expr: &Expr| {
            let counter = expr.leaves().into_iter().find(is_counter)?;
            Some(expr.substitute(|leaf| (leaf == counter).then_some(index))).filter(|it| !it.is_closed() && fits(it))
        };
        let number = |term| self.problem.number(term);
        let cell = |term: Expr| Quantity { term, ..term.kind().operands().next().map_or(number(term), number) };
        let cells: IndexSet<Expr> = accesses.iter().filter_map(at_index).take(MOST_CELLS).collect();
        let numbers: Vec<Quantity> = cells.iter().map(|&it| cell(it)).chain(self.numbers(parameters)).collect();
        let mut shapes = self.shapes(&numbers);
        shapes.bounds.retain(|bound| bound.terms().any(|term| cells.contains(&term)));

        let reads_array = |expr: &Expr| expr.leaves().iter().any(|leaf| leaf.sort().is_array());
        let (of_cells, limits): (IndexSet<Expr>, IndexSet<Expr>) =
            self.tests.iter().filter_map(at_index).partition(reads_array);
        let is_flag = |test: &&Expr| fits(test) && !reads_array(test) && !test.leaves().iter().any(is_counter);
        let flags = self.tests.iter().filter(is_flag).take(MOST_FLAGS).flat_map(|&flag| [flag, !flag]);
        let excuses: Vec<Expr> = flags.chain([Expr::bool(false)]).collect();
        for claim in of_cells.into_iter().take(MOST_CELLS).flat_map(variants) {
            shapes.fixed.extend(excuses.iter().map(|excuse| excuse.or(claim)));
        }
        shapes.fixed.extend(self.safe.iter().filter_map(at_index));

        let is_natural = !number(index).is_negative();
        let mut ranges = IndexSet::new();
        for counter in parameters.iter().filter(|it| is_counter(it)).map(|&it| number(it)) {
            ranges.insert(is_natural.and(number(index).less_than(counter)));
        }
        for limit in limits {
            if let Kind::Binary(BinaryOp::Slt | BinaryOp::Ult, left, _) = limit.kind() {
                let within = if left.leaves().contains(&index) { limit } else { !limit };
                ranges.insert(is_natural.and(within));
            }
        }
        let mut guesses = Guesses::default();
        ranges.into_iter().take(MOST_RANGES).for_each(|range| guesses.add_case(range, shapes.clone()));
        guesses
    }

    /// The cells that the clauses read or write at counters of this sort, and those counters.
    fn accesses(&self, sort: Sort) -> (IndexSet<Expr>, IndexSet<Expr>) {
        let horn = &self.problem.horn;
        let mut stepping = IndexSet::new();
        for head in horn.clauses.iter().flat_map(|clause| &clause.head) {
            let pairs = horn.relations[head.relation].iter().zip(&head.arguments);
            let steps = |&(own, new): &(&Expr, &Expr)| own.sort() == sort && own != new && new.leaves().contains(own);
            stepping.extend(pairs.filter(steps).map(|(&counter, _)| counter));
        }
        let (mut accesses, mut counters) = (IndexSet::new(), IndexSet::new());
        for part in horn.clauses.iter().rev().flat_map(Clause::expressions).flat_map(parts) {
            if let Kind::Select(array, at) | Kind::Store(array, at, _) = part.kind()
                && let Some(array) = array.leaves().into_iter().find(|leaf| leaf.sort() == array.sort())
                && array.width() <= 64
            {
                counters.extend(at.leaves().into_iter().filter(|leaf| stepping.contains(leaf)));
                accesses.insert(array.select(at));
            }
        }
        (accesses, counters)
    }
}
