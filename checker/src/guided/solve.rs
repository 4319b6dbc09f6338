//! Finds inputs with which a run keeps to its path up to a step, and goes another way there.
//!
//! Only the constraints that share inputs with the new condition are looked at, and the other inputs keep their values.
//! An answer is a guess until its run is made, so constraints may be left out.

use cverify_model::expr::{mask, signed};
use cverify_model::{Budget, Expr, Kind, Stop, Value};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::coverage::Feature;
use super::inputs::Input;
use crate::answers::Answers;
use crate::tuning::guided::{GUESSED_INPUTS, GUESSES, MAX_CONSTRAINTS, WORK_PER_QUERY};

pub struct Goal {
    pub feature: Feature,
    pub condition: Expr,
    /// How many of the path's constraints come before it.
    pub constraints: usize,
    pub step: usize,
}

/// Its terms have a symbol for each input, numbered as the run drew them.
#[derive(Default)]
pub struct Path {
    pub constraints: Vec<Expr>,
    pub goals: Vec<Goal>,
    /// The goals for each feature.
    pub counts: FxHashMap<Feature, u8>,
}

/// New values, by the index of the input.
pub type Changes = Vec<(usize, u128)>;

pub struct Flipper {
    budget: Budget,
    symbols: FxHashMap<Expr, Vec<Expr>>,
    answers: Answers,
    /// The solver's work since this was last taken.
    pub spent: u64,
}

pub fn index_of(symbol: Expr) -> usize {
    if let Kind::Symbol(index) = symbol.kind() { index as usize } else { unreachable!("a term has no other leaves") }
}

impl Flipper {
    pub fn new(budget: &Budget) -> Flipper {
        Flipper { budget: budget.clone(), symbols: FxHashMap::default(), answers: Answers::new(budget), spent: 0 }
    }

    fn symbols(&mut self, term: Expr) -> &[Expr] {
        self.symbols.entry(term).or_insert_with(|| term.leaves())
    }

    /// The solver is asked only if `attempt` is given, which says how often it has been for this goal.
    pub fn flip(
        &mut self,
        path: &Path,
        inputs: &[Input],
        goal: &Goal,
        attempt: Option<u8>,
    ) -> Result<Option<Changes>, Stop> {
        let mut related: IndexSet<Expr, FxBuildHasher> = self.symbols(goal.condition).iter().copied().collect();
        let own = related.len();
        let mut query: IndexSet<Expr, FxBuildHasher> = [goal.condition].into_iter().collect();
        // The second pass takes in what the first has made related.
        for &constraint in (0..2).flat_map(|_| path.constraints[..goal.constraints].iter().rev()) {
            if query.len() < MAX_CONSTRAINTS && self.symbols(constraint).iter().any(|it| related.contains(it)) {
                related.extend(self.symbols(constraint));
                query.insert(constraint);
            }
        }
        self.budget.spend(5 + goal.constraints as u64 / 20)?;
        let (query, related): (Vec<_>, Vec<_>) = (query.into_iter().collect(), related.into_iter().collect());
        match self.guess(&query, &related[..own], inputs)? {
            Some(change) => Ok(Some(vec![change])),
            None => attempt.map_or(Ok(None), |attempt| self.ask(&query, &related, attempt)),
        }
    }

    /// Changes one input to a value near a constant of the condition. Such values are also smaller than the solver's.
    fn guess(&self, query: &[Expr], symbols: &[Expr], inputs: &[Input]) -> Result<Option<(usize, u128)>, Stop> {
        let mut values: IndexSet<u128, FxBuildHasher> = [1, 0].into_iter().collect();
        query[0].visit(|part| {
            let constant = part.as_const().map(|value| signed(value, part.width()) as u128);
            values.extend(constant.into_iter().flat_map(|value| [value, value.wrapping_add(1), value.wrapping_sub(1)]));
            values.len() < GUESSES
        });
        values.insert(u128::MAX);
        for &symbol in symbols.iter().rev().take(GUESSED_INPUTS) {
            let tries = if symbol.width() == 1 { 2 } else { usize::MAX };
            for value in values.iter().take(tries).map(|value| value & mask(symbol.width())) {
                let mut leaf =
                    |leaf: Expr| Value::Scalar(if leaf == symbol { value } else { inputs[index_of(leaf)].value });
                self.budget.spend(1 + u64::from(query[0].size()) / 30)?;
                if query.iter().all(|constraint| constraint.holds(&mut leaf)) {
                    return Ok(Some((index_of(symbol), value)));
                }
            }
        }
        Ok(None)
    }

    fn ask(&mut self, query: &[Expr], symbols: &[Expr], attempt: u8) -> Result<Option<Changes>, Stop> {
        let key = Expr::all(query.iter().copied());
        if !key.is_false() && !self.answers.known.contains_key(&key) {
            let work = WORK_PER_QUERY[usize::from(attempt).min(WORK_PER_QUERY.len() - 1)];
            self.spent += self.answers.solve(key, &[key], symbols, work)?;
        }
        let values = self.answers.known.get(&key).and_then(Option::as_ref);
        Ok(values.map(|values| values.iter().map(|(symbol, value)| (index_of(*symbol), value.scalar())).collect()))
    }
}
