//! Comparisons in terms of predicates (after Ball, Majumdar, Millstein and Rajamani, "Automatic predicate abstraction
//! of C programs").
//!
//! A comparison that is a predicate becomes its variable. Any other becomes `forced || (choice && allowed)`, where
//! `forced` and `allowed` are over the predicates and the comparisons before it, and come from their joint valuations.
//!
//! Invariant: in every state, some choices give each comparison its true value.

use std::rc::Rc;

use cverify_model::{Budget, Expr, Sort, Stop, VarId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::groups::independent_groups;
use crate::precision::split_choice;
use crate::tuning::{LARGEST_SPLIT, MOST_ROWS, MOST_SPLITS_AN_EDGE};
use crate::{Cube, Image};

/// Joint valuations of comparisons, remembered over all edges and rounds.
pub struct Tables {
    image: Image,
    known: FxHashMap<Vec<Expr>, Option<Rc<[Cube]>>>,
}

#[derive(Default)]
pub struct Meanings {
    pub of: IndexMap<Expr, Expr>,
    pub choices: u32,
    /// The comparisons over variables whose values the predicates leave open.
    pub guessed: Vec<Expr>,
}

impl Tables {
    pub fn new(budget: &Budget) -> Tables {
        let mut image = Image::new(budget);
        image.row_limit = MOST_ROWS;
        Tables { image, known: FxHashMap::default() }
    }

    /// `None` if there are too many.
    pub fn rows(&mut self, atoms: &[Expr]) -> Result<Option<Rc<[Cube]>>, Stop> {
        if !self.known.contains_key(atoms) {
            let rows = self.image.valuations(Expr::bool(true), atoms)?.ok().map(Rc::from);
            self.known.insert(atoms.to_vec(), rows);
        }
        Ok(self.known[atoms].clone())
    }

    /// Each atom over the variables of the predicates, which are the first atoms, and over boolean inputs.
    pub fn express(&mut self, atoms: &[Expr], predicates: usize) -> Result<Meanings, Stop> {
        let variable = |number: usize| (atoms[number], Expr::var(VarId::new(number), Sort::Bool));
        let mut meanings = Meanings { of: (0..predicates).map(variable).collect(), ..Meanings::default() };
        for group in independent_groups(atoms).into_iter().filter(|group| group[group.len() - 1] >= predicates) {
            let members: Vec<Expr> = group.iter().map(|&member| atoms[member]).collect();
            let known = group.partition_point(|&member| member < predicates);
            let table = self.rows(&members)?;
            for (column, &atom) in members.iter().enumerate().skip(known) {
                let (forced, allowed) = match &table {
                    Some(rows) => bounds(rows, &members[..=column], &meanings.of),
                    None => self.rough_bounds(atom, &members[..known], &meanings.of)?,
                };
                let mut meaning = forced;
                if forced != allowed {
                    meaning = forced.or(Expr::input(meanings.choices, Sort::Bool).and(allowed));
                    meanings.choices += 1;
                    meanings.guessed.extend((atom.has_variables() || table.is_none()).then_some(atom));
                }
                meanings.of.insert(atom, meaning);
            }
        }
        Ok(meanings)
    }

    /// From all the predicates, or those that share a leaf with the atom, or those that have no other leaf.
    fn rough_bounds(&mut self, atom: Expr, all: &[Expr], of: &IndexMap<Expr, Expr>) -> Result<(Expr, Expr), Stop> {
        let own = atom.leaves();
        let shares = |predicate: &Expr| predicate.leaves().iter().any(|leaf| own.contains(leaf));
        let is_within = |predicate: &Expr| predicate.leaves().iter().all(|leaf| own.contains(leaf));
        for is_related in [&(|_: &Expr| true) as &dyn Fn(&Expr) -> bool, &shares, &is_within] {
            let related: Vec<Expr> = all.iter().copied().filter(is_related).chain([atom]).collect();
            if let Some(rows) = self.rows(&related)? {
                return Ok(bounds(&rows, &related, of));
            }
        }
        Ok((Expr::bool(false), Expr::bool(true)))
    }
}

/// When the last atom must be true and when it may be, in terms of the others. Equal if they decide it.
fn bounds(rows: &[Cube], atoms: &[Expr], meanings: &IndexMap<Expr, Expr>) -> (Expr, Expr) {
    let column = atoms.len() - 1;
    let earlier: Vec<Expr> = atoms[..column].iter().map(|atom| meanings[atom]).collect();
    let with = |value: u64| -> IndexSet<&[Option<u64>]> {
        rows.iter().filter(|row| row[column] == Some(value)).map(|row| &row[..column]).collect()
    };
    let (can_fail, can_hold) = (with(0), with(1));
    let forced = separate(&can_hold, &can_fail, &earlier);
    (forced, if can_hold.is_disjoint(&can_fail) { forced } else { !separate(&can_fail, &can_hold, &earlier) })
}

/// A short formula that is true on the rows that are only `inside` and false on all that are `outside`.
fn separate(inside: &IndexSet<&[Option<u64>]>, outside: &IndexSet<&[Option<u64>]>, atoms: &[Expr]) -> Expr {
    let covers = |cube: &Cube, row: &[Option<u64>]| cube.iter().zip(row).all(|(own, it)| own.is_none() || own == it);
    let mut cubes: Vec<Cube> = Vec::new();
    for row in inside.difference(outside) {
        if cubes.iter().any(|cube| covers(cube, row)) {
            continue;
        }
        let mut cube = row.to_vec();
        for column in (0..cube.len()).rev() {
            let value = cube[column].take();
            cube[column] = value.filter(|_| outside.iter().any(|row| covers(&cube, row)));
        }
        cubes.push(cube);
    }
    Expr::any(cubes.iter().map(|cube| crate::condition_of(crate::facts_of(atoms, cube))))
}

/// Moves choices out of comparisons, so that `(c ? 1 : x) == 1` becomes `c || x == 1`.
pub fn lift_choices(condition: Expr, predicates: &IndexSet<Expr>, done: &mut FxHashMap<Expr, Expr>) -> Expr {
    if let Some(&result) = done.get(&condition) {
        return result;
    }
    let result = if is_connective(condition) {
        condition.map_operands(|operand| lift_choices(operand, predicates, done))
    } else if predicates.contains(&condition) || condition.size() > LARGEST_SPLIT || done.len() > MOST_SPLITS_AN_EDGE {
        condition
    } else {
        let cases = split_choice(condition).map(|cases| cases.map(|case| lift_choices(case, predicates, done)));
        cases.map_or(condition, |[choice, then, otherwise]| choice.ite(then, otherwise))
    };
    done.insert(condition, result);
    result
}

pub fn is_connective(expr: Expr) -> bool {
    expr.size() > 1 && expr.kind().operands().all(|operand| operand.sort() == Sort::Bool)
}
