//! The most tokens that some places hold together, from a few rounds of asking whether they stay below a number.

use cverify_model::{Budget, Ctl, Expr, Model, Property, Specification};
use cverify_petri::{MOST_TOKENS, Net, cover};
use serde::Serialize;

use crate::load::Loaded;
use crate::tuning::{BOUNDS_ASKED_AT_ONCE, WORK_FOR_UNBOUNDED_PLACES};
use crate::verify::{InternalError, Options, Verdict, share, verify_net};

#[derive(Clone, Debug, Serialize)]
pub struct Bound {
    pub name: String,
    /// Some reachable marking has so many, and none has more than `at_most`.
    pub at_least: u64,
    pub at_most: Option<u64>,
    pub unbounded: bool,
}

impl Bound {
    pub fn is_known(&self) -> bool {
        self.unbounded || self.at_most == Some(self.at_least)
    }

    /// The numbers to ask about next: the least, and others that split the rest.
    fn guesses(&self) -> Vec<u64> {
        let (least, count) = (self.at_least, BOUNDS_ASKED_AT_ONCE);
        let guess = |step: u64| match self.at_most {
            Some(most) if step + 1 == count => most - 1,
            Some(most) => least + (most - least) * step / (count - 1),
            None => least + (least + 1) * ((1 << (2 * step)) / 4),
        };
        let mut guesses = Vec::from_iter((0..count).map(guess).filter(|&guess| guess <= MOST_TOKENS));
        guesses.dedup();
        guesses
    }
}

/// For each of [`Loaded::sums`], as far as the budget allows.
pub fn bounds(
    Loaded { model, origin, sums, .. }: &Loaded,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Bound>, InternalError> {
    let net = Net::of_model(model).filter(|_| origin.is_exact());
    let coverage = net.map(|net| cover(&net, &budget.with_work(WORK_FOR_UNBOUNDED_PLACES))).unwrap_or_default();
    let is_unbounded = |place| {
        coverage.pump.as_ref().is_some_and(|pump| pump.place == place)
            || coverage.complete.as_ref().is_some_and(|it| it.0[place].is_none())
    };
    let first = |(name, sum): &(String, Expr)| Bound {
        name: name.clone(),
        at_least: sum.substitute_variables(|place| model.variables[place].initial).as_const().unwrap_or(0) as u64,
        at_most: None,
        unbounded: sum.variables().into_iter().any(|place| origin.growing.contains(&place) || is_unbounded(place)),
    };
    let mut bounds = Vec::from_iter(sums.iter().map(first));
    let mut parts = 8;
    while budget.check().is_ok() {
        let open = bounds.iter().enumerate().filter(|(_, bound)| !bound.is_known());
        let asked =
            Vec::from_iter(open.flat_map(|(number, bound)| bound.guesses().into_iter().map(move |it| (number, it))));
        let property = |&(number, guess): &(usize, u64)| {
            let stays_below = Ctl::Atom(sums[number].1.sle(Expr::bits(guess.into(), 64))).ag();
            Property::new(format!("{number}: {guess}"), Specification::Ctl(stays_below))
        };
        let model = Model { properties: asked.iter().map(property).collect(), ..model.clone() };
        // One hard number must not keep the others from being asked about.
        let decisions = verify_net(&model, origin, options, &share(budget, parts))?;
        for (&(number, guess), decision) in asked.iter().zip(&decisions) {
            let bound = &mut bounds[number];
            match decision.verdict {
                Verdict::Holds => bound.at_most = Some(bound.at_most.map_or(guess, |known| known.min(guess))),
                Verdict::Violated => bound.at_least = bound.at_least.max(guess + 1),
                Verdict::Unknown(_) => {}
            }
        }
        if decisions.iter().all(|decision| matches!(decision.verdict, Verdict::Unknown(_)))
            && std::mem::replace(&mut parts, 1) == 1
        {
            break;
        }
    }
    Ok(bounds)
}
