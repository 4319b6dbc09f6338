//! The abstract image of one step: which values the terms can have after it.
//!
//! Rewriting with what the source state knows decides most terms. The rest fall into groups that share no leaf. Each
//! group's valuations are enumerated, by cases or by the solver, and remembered under the rewritten group, so that
//! other states, edges and rounds that come to the same question get the answer for nothing.
//!
//! Invariant: the cubes that are returned cover every concrete successor. They are exact unless a limit was reached,
//! which [`Image::sharpen`] reports.

use std::rc::Rc;

use cverify_flatten::value_in;
use cverify_model::{Budget, Expr, Kind, Sort, Stop};
use cverify_smt::{Prover, Solved};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::equalities::split;
use crate::groups::independent_groups;
use crate::tuning::{FIRST_QUERY_LIMIT, FIRST_ROW_LIMIT, LAST_ROW_LIMIT, PRODUCT_FACTOR};
use crate::{Cube, Equalities, cases};

/// The valuations of one group's terms.
struct Table {
    rows: Vec<Cube>,
    is_exact: bool,
}

pub struct Image {
    prover: Prover,
    query_limit: Option<u64>,
    budget: Budget,
    tables: FxHashMap<(Expr, Vec<Expr>), Rc<Table>>,
    constancy: FxHashMap<Expr, Expr>,
    pub(crate) row_limit: usize,
    was_inexact: bool,
    /// The number of solver queries so far.
    pub queries: u64,
}

impl Image {
    pub fn new(budget: &Budget) -> Image {
        Image {
            prover: Prover::new(budget),
            query_limit: Some(FIRST_QUERY_LIMIT),
            budget: budget.clone(),
            tables: FxHashMap::default(),
            constancy: FxHashMap::default(),
            row_limit: FIRST_ROW_LIMIT,
            was_inexact: false,
            queries: 0,
        }
    }

    /// Raises the limits if they have cost precision, and says whether it did.
    pub fn sharpen(&mut self) -> bool {
        if !std::mem::take(&mut self.was_inexact) || self.row_limit >= LAST_ROW_LIMIT {
            return false;
        }
        self.row_limit *= 10;
        self.query_limit = None;
        self.tables.retain(|_, table| table.is_exact);
        true
    }

    /// Whether the condition may be true in a state of which this is known.
    pub fn is_possible(&mut self, equalities: &mut Equalities, condition: Expr) -> Result<bool, Stop> {
        Ok(!self.successors(equalities, condition, &[])?.is_empty())
    }

    /// The values that the terms can have where the guard is true. A bit-vector term gets a value only where it is
    /// computed from constants.
    pub fn successors(&mut self, equalities: &mut Equalities, guard: Expr, terms: &[Expr]) -> Result<Vec<Cube>, Stop> {
        let guard = equalities.rewrite(guard);
        if guard.is_false() || equalities.is_contradictory {
            return Ok(Vec::new());
        }
        self.budget.spend(2 + terms.len() as u64 / 4)?;
        let guards = split(guard);
        let mut terms: Vec<Expr> = terms.iter().map(|&term| equalities.rewrite(term)).collect();
        if !guards.iter().any(|&guard| value_in(guard).is_some()) {
            return self.solve(&equalities.conditions, &guards, &terms);
        }
        let mut informed = equalities.assuming(guards);
        if informed.is_contradictory {
            return Ok(Vec::new());
        }
        for term in terms.iter_mut() {
            *term = informed.rewrite(*term);
        }
        let (old, new): (Vec<Expr>, Vec<Expr>) =
            informed.conditions.iter().partition(|condition| equalities.conditions.contains(condition));
        self.solve(&old, &new, &terms)
    }

    /// `context` is taken to be satisfiable.
    fn solve(&mut self, context: &[Expr], guards: &[Expr], terms: &[Expr]) -> Result<Vec<Cube>, Stop> {
        let mut decided: Cube = vec![None; terms.len()];
        let (mut columns, mut expressions) = (Vec::new(), Vec::new());
        for (column, &term) in terms.iter().enumerate() {
            let finite = self.finite(term);
            if let Some(value) = finite.as_const() {
                decided[column] = decode(value, finite);
            } else {
                columns.push(column);
                expressions.push(finite);
            }
        }
        if columns.is_empty() && guards.is_empty() {
            return Ok(vec![decided]);
        }
        expressions.extend(guards.iter().chain(context));
        let mut tables = Vec::new();
        for group in independent_groups(&expressions) {
            if group[0] >= columns.len() + guards.len() {
                continue;
            }
            let (asked, given) = group.split_at(group.partition_point(|&member| member < columns.len()));
            let mut given: Vec<Expr> = given.iter().map(|&member| expressions[member]).collect();
            given.sort_unstable();
            let table = self.table(Expr::all(given), asked.iter().map(|&member| expressions[member]).collect())?;
            if table.rows.is_empty() {
                return Ok(Vec::new());
            }
            tables.push((asked.iter().map(|&member| columns[member]).collect(), table));
        }
        Ok(self.product(decided, tables))
    }

    fn product(&mut self, decided: Cube, tables: Vec<(Vec<usize>, Rc<Table>)>) -> Vec<Cube> {
        let mut cubes = vec![decided];
        for (columns, table) in tables {
            let fits = cubes.len() * table.rows.len() <= self.row_limit * PRODUCT_FACTOR;
            self.was_inexact |= !fits || !table.is_exact;
            let rows = if fits { &table.rows } else { &vec![agreement(&table.rows)] };
            let fill = |cube: &Cube, row: &Cube| {
                let mut cube = cube.clone();
                columns.iter().zip(row).for_each(|(&column, &value)| cube[column] = value);
                cube
            };
            cubes = cubes.iter().flat_map(|cube| rows.iter().map(move |row| fill(cube, row))).collect();
        }
        cubes
    }

    /// A term with few values: a bit-vector gains a top bit, which is set where it is not computed from constants.
    fn finite(&mut self, term: Expr) -> Expr {
        let Sort::Bits(width) = term.sort() else { return term };
        self.is_constant(term).ite(term.zero_extend(width + 1), Expr::bits(1 << width, width + 1))
    }

    /// When the term is computed from constants alone, conditions aside.
    fn is_constant(&mut self, term: Expr) -> Expr {
        if term.is_closed() || term.sort() == Sort::Bool || term.is_free_leaf() {
            return Expr::bool(term.is_closed() || term.sort() == Sort::Bool);
        }
        if let Some(&known) = self.constancy.get(&term) {
            return known;
        }
        let constant = match term.kind() {
            Kind::Ite(condition, then, otherwise) => condition.ite(self.is_constant(then), self.is_constant(otherwise)),
            kind => kind.operands().fold(Expr::bool(true), |all, operand| all.and(self.is_constant(operand))),
        };
        self.constancy.insert(term, constant);
        constant
    }

    fn table(&mut self, condition: Expr, terms: Vec<Expr>) -> Result<Rc<Table>, Stop> {
        let key = (condition, terms);
        if let Some(table) = self.tables.get(&key) {
            return Ok(table.clone());
        }
        let terms = &key.1;
        let table = match self.valuations(condition, terms)? {
            Ok(rows) => Table { rows: merge_free_columns(rows, terms), is_exact: true },
            Err(samples) => Table { rows: vec![self.implied_values(condition, terms, &samples)?], is_exact: false },
        };
        Ok(self.tables.entry(key).or_insert(Rc::new(table)).clone())
    }

    /// All valuations of the terms under the condition; or some of them, as an error, if a limit is reached.
    pub(crate) fn valuations(&mut self, condition: Expr, terms: &[Expr]) -> Result<Result<Vec<Cube>, Vec<Cube>>, Stop> {
        let decode_row = |row: Vec<u128>| row.into_iter().zip(terms).map(|(bits, &term)| decode(bits, term)).collect();
        if let Some(rows) = cases::valuations(condition, terms) {
            self.budget.spend(20 * rows.len() as u64)?;
            return Ok(Ok(rows.into_iter().map(decode_row).collect()));
        }
        if terms.is_empty() {
            self.queries += 1;
            return Ok(match self.prover.solve(condition, self.query_limit)? {
                Solved::Sat(_) => Ok(vec![Vec::new()]),
                Solved::Unsat => Ok(Vec::new()),
                Solved::Unknown => Err(Vec::new()),
            });
        }
        let mut session = self.prover.session(&[terms, &[condition]].concat(), self.query_limit);
        session.assert(condition);
        let mut rows = Vec::new();
        while rows.len() <= self.row_limit {
            self.queries += 1;
            let row: Vec<u128> = match session.solve()? {
                Solved::Sat(solution) => terms.iter().map(|&term| solution.scalar(term)).collect(),
                Solved::Unsat => return Ok(Ok(rows)),
                Solved::Unknown => break,
            };
            let same = terms.iter().zip(&row).map(|(term, &bits)| term.equals(Expr::constant(bits, term.sort())));
            session.assert(!Expr::all(same));
            rows.push(decode_row(row));
        }
        Ok(Err(rows))
    }

    /// The Cartesian abstraction: each term's value, where the condition allows it only one.
    fn implied_values(&mut self, condition: Expr, terms: &[Expr], samples: &[Cube]) -> Result<Cube, Stop> {
        let nothing = vec![None; terms.len()];
        if samples.is_empty() {
            return Ok(nothing);
        }
        let mut implied = agreement(samples);
        let mut session = self.prover.session(&[terms, &[condition]].concat(), self.query_limit);
        session.assert(condition);
        while implied.iter().any(Option::is_some) {
            self.queries += 1;
            session.assert(!crate::condition_of(crate::facts_of(terms, &implied)));
            let solution = match session.solve()? {
                Solved::Sat(solution) => solution,
                Solved::Unsat => break,
                Solved::Unknown => return Ok(nothing),
            };
            for (value, &term) in implied.iter_mut().zip(terms) {
                *value = value.filter(|&value| u128::from(value) == solution.scalar(term));
            }
        }
        Ok(implied)
    }
}

/// Reads a value of an [`Image::finite`] term.
fn decode(bits: u128, finite: Expr) -> Option<u64> {
    (finite.sort() == Sort::Bool || bits >> (finite.width() - 1) == 0).then_some(bits as u64)
}

/// The least cube that covers all rows, of which there is at least one.
fn agreement(rows: &[Cube]) -> Cube {
    let agreed = |column: usize| rows[0][column].filter(|_| rows.iter().all(|row| row[column] == rows[0][column]));
    (0..rows[0].len()).map(agreed).collect()
}

/// Joins rows that differ only in one predicate's value.
fn merge_free_columns(rows: Vec<Cube>, terms: &[Expr]) -> Vec<Cube> {
    let mut rows: IndexSet<Cube> = rows.into_iter().collect();
    for column in (0..terms.len()).filter(|&column| terms[column].sort() == Sort::Bool) {
        let merge = |row: &Cube| {
            let mut flipped = row.clone();
            flipped[column] = row[column].map(|value| 1 - value);
            flipped[column] = row[column].filter(|_| !rows.contains(&flipped));
            flipped
        };
        rows = rows.iter().map(merge).collect();
    }
    rows.into_iter().collect()
}
