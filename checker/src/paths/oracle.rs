//! Whether a path can go on under one more condition: by its sample, by ranges, by a guess, and only then by Z3.

use cverify_model::expr::mask;
use cverify_model::{Budget, Expr, Kind, Sort, Stop, Value};

use super::constraints::{Constraints, Sample, unknowns};
use super::ranges::solutions;
use crate::answers::Answers;
use crate::tuning::paths::{MAX_GUESSES, MAX_SIZE_TO_GUESS, MAX_UNKNOWNS_TO_GUESS, WORK_PER_QUERY};

pub enum Feasibility {
    /// With a sample that satisfies the constraints and the condition.
    Feasible(Sample),
    Infeasible,
    Undecided,
}

pub struct Oracle {
    budget: Budget,
    answers: Answers,
}

impl Oracle {
    pub fn new(budget: &Budget) -> Oracle {
        Oracle { budget: budget.clone(), answers: Answers::new(budget) }
    }

    /// Without the solver, unless `is_thorough`.
    pub fn ask(&mut self, constraints: &Constraints, condition: Expr, is_thorough: bool) -> Result<Feasibility, Stop> {
        if constraints.sample.satisfies(condition) {
            return Ok(Feasibility::Feasible(constraints.sample.clone()));
        }
        let conjuncts = condition.conjuncts();
        if conjuncts.iter().chain([&condition]).any(|&part| part.is_false() || constraints.decide(part) == Some(false))
        {
            return Ok(Feasibility::Infeasible);
        }
        let slice = constraints.slice(unknowns(condition));
        self.budget.spend(3 + constraints.relation_count() as u64 / 16 + slice.unknowns.len() as u64)?;
        if slice.relations.iter().any(|relation| conjuncts.contains(&!relation.condition)) {
            return Ok(Feasibility::Infeasible);
        }
        let mut query: Vec<Expr> = slice.conditions().chain([condition]).collect();
        query.reverse();
        let key = Expr::all(query.iter().copied());
        if !self.answers.known.contains_key(&key) {
            if let Some(sample) = self.guess(constraints, &conjuncts, &query)? {
                return Ok(Feasibility::Feasible(sample));
            }
            if is_thorough {
                self.answers.solve(key, &query, &slice.unknowns, WORK_PER_QUERY)?;
            }
        }
        let Some(answer) = self.answers.known.get(&key) else { return Ok(Feasibility::Undecided) };
        let Some(values) = answer else { return Ok(Feasibility::Infeasible) };
        let mut sample = constraints.sample.clone();
        for (unknown, value) in values.iter() {
            sample.set(*unknown, value.clone());
        }
        let is_sound = query.iter().all(|&part| sample.satisfies(part));
        Ok(if is_sound { Feasibility::Feasible(sample) } else { Feasibility::Undecided })
    }

    /// Mends each false conjunct by changing one unknown.
    fn guess(&self, constraints: &Constraints, conjuncts: &[Expr], query: &[Expr]) -> Result<Option<Sample>, Stop> {
        let size: u64 = query.iter().map(|part| u64::from(part.size())).sum();
        let mut sample = constraints.sample.clone();
        for (position, &conjunct) in conjuncts.iter().enumerate() {
            if sample.satisfies(conjunct) {
                continue;
            }
            if size > MAX_SIZE_TO_GUESS {
                return Ok(None);
            }
            self.budget.spend(5 + size / 8)?;
            let required = || conjuncts[..=position].iter().rev().chain(&query[1..]);
            let mut changed = candidates(constraints, &sample, conjunct).into_iter().map(|(unknown, value)| {
                let mut changed = sample.clone();
                changed.set(unknown, Value::Scalar(value));
                changed
            });
            let Some(mended) = changed.find(|changed| required().all(|&part| changed.satisfies(part))) else {
                return Ok(None);
            };
            sample = mended;
        }
        Ok(Some(sample))
    }
}

/// Values for single unknowns that may make the condition true.
fn candidates(constraints: &Constraints, sample: &Sample, condition: Expr) -> Vec<(Expr, u128)> {
    if let Some((unknown, values)) = solutions(condition) {
        let possible = constraints.range_of(unknown).intersect(&values);
        let mut ends: Vec<u128> = possible.intervals().flat_map(|(low, high)| [low, high]).collect();
        // Small numbers make readable counterexamples.
        ends.sort_by_key(|&end| cverify_model::expr::signed(end, unknown.width()).unsigned_abs());
        return ends.into_iter().take(MAX_GUESSES).map(|end| (unknown, end)).collect();
    }
    let mut values = vec![1, 0];
    for atom in condition.atoms() {
        if let Kind::Binary(_, left, right) = atom.kind()
            && matches!(left.sort(), Sort::Bits(_))
        {
            let sides = [right, left].map(|side| sample.value(side).scalar());
            values.extend(sides.into_iter().flat_map(|side| [side, side.wrapping_add(1), side.wrapping_sub(1)]));
        }
    }
    values.truncate(MAX_GUESSES);
    let mut scalars: Vec<Expr> = unknowns(condition).into_iter().filter(|it| !it.sort().is_array()).collect();
    // The newest unknowns have the fewest constraints.
    scalars.sort_unstable_by(|one, other| other.cmp(one));
    let with_values = |unknown: Expr| values.iter().map(move |value| (unknown, value & mask(unknown.width())));
    scalars.into_iter().take(MAX_UNKNOWNS_TO_GUESS).flat_map(with_values).collect()
}
