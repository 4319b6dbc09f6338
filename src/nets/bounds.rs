//! The most tokens that some places hold together, from random runs and then from rounds of asking whether they
//! stay below a number.

use cverify_model::{Budget, Ctl, Expr, Model, Property, Specification};
use cverify_petri::{MOST_TOKENS, Net, Sighting, Walker, cover};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::load::Loaded;
use crate::tuning::{BOUNDS_ASKED_AT_ONCE, WORK_FOR_HIGHER_BOUNDS, WORK_FOR_UNBOUNDED_PLACES};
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
    let net = Net::of_model(model).ok_or_else(|| InternalError("bounds are asked of what is no net".into()))?;
    let coverage =
        if origin.is_exact() { cover(&net, &budget.with_work(WORK_FOR_UNBOUNDED_PLACES)) } else { Default::default() };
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
    let exceeds = |&(number, guess): &(usize, u64)| Expr::bits(guess.into(), 64).slt(sums[number].1);
    let mut walks = 1..;
    // Each number that a run passes gives the next runs a higher one to aim at.
    while budget.check().is_ok() {
        let asked = questions(&bounds, usize::MAX);
        let conditions = Vec::from_iter(asked.iter().map(|it| (exceeds(it), false)));
        let (Ok(mut walker), turn) =
            (Walker::new(&net, origin.rules(), &conditions), budget.with_work(WORK_FOR_HIGHER_BOUNDS))
        else {
            break;
        };
        _ = walks.find(|&number| walker.is_done() || walker.walk(number, &turn).is_err());
        let passed = FxHashSet::from_iter(
            walker.sightings.iter().filter(|it| matches!(it.1, Sighting::Reached(_))).map(|it| it.0),
        );
        for &(number, guess) in asked.iter().filter(|it| passed.contains(&exceeds(it))) {
            bounds[number].at_least = guess + 1;
        }
        if passed.is_empty() {
            break;
        }
    }
    // The highest count that they have seen is most often the bound.
    for is_wide in (0..).map(|round| round > 0).take_while(|_| budget.check().is_ok()) {
        let asked = questions(&bounds, if is_wide { usize::MAX } else { 1 });
        let property = |it| Property::new(format!("{it:?}"), Specification::Ctl(Ctl::Atom(!exceeds(it)).ag()));
        let model = Model { properties: asked.iter().map(property).collect(), ..model.clone() };
        // One hard number must not keep the others from being asked about.
        let decisions = verify_net(&model, origin, options, &share(budget, 2))?;
        for (&(number, guess), decision) in asked.iter().zip(&decisions) {
            let bound = &mut bounds[number];
            match decision.verdict {
                Verdict::Holds => bound.at_most = Some(bound.at_most.map_or(guess, |known| known.min(guess))),
                Verdict::Violated => bound.at_least = bound.at_least.max(guess + 1),
                Verdict::Unknown(_) => {}
            }
        }
        if is_wide && decisions.iter().all(|decision| matches!(decision.verdict, Verdict::Unknown(_))) {
            break;
        }
    }
    Ok(bounds)
}

/// The number of each open bound, with each of its first so many guesses.
fn questions(bounds: &[Bound], most: usize) -> Vec<(usize, u64)> {
    let open = bounds.iter().enumerate().filter(|(_, bound)| !bound.is_known());
    open.flat_map(|(number, bound)| bound.guesses().into_iter().take(most).map(move |guess| (number, guess))).collect()
}
