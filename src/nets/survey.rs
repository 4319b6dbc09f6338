//! A net's number of markings, its bounds, its dead transitions and whether it is live.

use std::collections::BTreeMap;

use cverify_checker::symbolic::{Halt, StateSpace};
use cverify_model::{Budget, Expr};
use cverify_petri::{Net, Pump};

use num_bigint::BigUint;
use serde::Serialize;

use super::{Boundedness, rounds, state_space};

/// What was not found out is `None`. Numbers that may be huge are in decimal.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Survey {
    #[serde(skip)]
    pub markings: Option<BigUint>,
    /// Pairs of a reachable marking and a transition that is enabled in it.
    pub firings: Option<String>,
    pub bounded: Option<bool>,
    /// The most tokens of each place, if there is a most.
    pub bounds: Option<BTreeMap<String, Option<u64>>>,
    pub unbounded: Option<Growth>,
    pub dead_transitions: Option<Vec<String>>,
    pub deadlock: Option<bool>,
    /// Whether every transition can still fire some time after any reachable marking.
    pub live: Option<bool>,
    /// Why something was not found out.
    #[serde(skip)]
    pub obstacle: Option<String>,
}

/// After the `stem`, the `lap` can fire again and again, and adds to `place` each time.
#[derive(Clone, Debug, Serialize)]
pub struct Growth {
    pub place: String,
    pub stem: Vec<String>,
    pub lap: Vec<String>,
}

pub fn survey(net: &Net, budget: &Budget) -> Survey {
    let (system, mut survey) = (net.to_system(), Survey::default());
    let (mut space, mut boundedness) = (state_space(&system), Boundedness::default());
    let mut obstacle = None;
    for work in rounds(budget) {
        if obstacle.is_none() && survey.unbounded.is_none() {
            match space.explore(&budget.with_work(work.saturating_mul(16))) {
                Ok(()) => {
                    survey.obstacle = survey.read(net, &mut space, budget).err().map(|halt| halt.to_string());
                    return survey;
                }
                Err(Halt::Budget(_)) => {}
                Err(halt) => obstacle = Some(halt.to_string()),
            }
        }
        _ = boundedness.examine(net, &budget.with_work(work));
        survey.note(net, &boundedness);
        let is_settled = boundedness.bounds().is_some() || boundedness.coverage.complete.is_some();
        if is_settled && (obstacle.is_some() || survey.unbounded.is_some()) {
            break;
        }
    }
    Survey { obstacle: budget.check().err().map(|stop| stop.to_string()).or(obstacle), ..survey }
}

impl Survey {
    fn set_bounds(&mut self, net: &Net, bounds: impl Iterator<Item = Option<u64>>) {
        self.bounds = Some(net.places.iter().map(|place| place.name.clone()).zip(bounds).collect());
    }

    fn set_dead(&mut self, net: &Net, fires: &[bool]) {
        let dead = net.transitions.iter().zip(fires).filter(|(_, fires)| !**fires);
        self.dead_transitions = Some(dead.map(|(transition, _)| transition.name.clone()).collect());
        self.live = fires.contains(&false).then_some(false);
    }

    /// What can be said without the state space.
    fn note(&mut self, net: &Net, boundedness: &Boundedness) {
        let names = |run: &[usize]| run.iter().map(|&transition| net.transitions[transition].name.clone()).collect();
        if let Some(Pump { stem, cycle, place }) = &boundedness.coverage.pump {
            self.unbounded =
                Some(Growth { place: net.places[*place].name.clone(), stem: names(stem), lap: names(cycle) });
        }
        if let Some((bounds, fires)) = &boundedness.coverage.complete {
            self.set_bounds(net, bounds.iter().copied());
            self.set_dead(net, fires);
        }
        let is_known = self.unbounded.is_some() || self.bounds.is_some() || boundedness.bounds().is_some();
        self.bounded = is_known.then_some(self.unbounded.is_none());
    }

    fn read(&mut self, net: &Net, space: &mut StateSpace, budget: &Budget) -> Result<(), Halt> {
        self.markings = Some(space.count(Expr::bool(true), budget)?);
        self.bounded = Some(true);
        self.set_bounds(net, space.bounds(budget)?.into_iter().map(Some));
        let enabled: Vec<Expr> = net.transitions.iter().map(|transition| net.is_enabled(transition)).collect();
        let firings: Vec<BigUint> = enabled.iter().map(|&it| space.count(it, budget)).collect::<Result<_, _>>()?;
        self.firings = Some(firings.iter().sum::<BigUint>().to_string());
        self.set_dead(net, &firings.iter().map(|count| *count != BigUint::ZERO).collect::<Vec<_>>());
        self.deadlock = Some(space.has_dead_end(budget)?);
        let mut is_live = self.live.is_none() && (self.deadlock == Some(false) || enabled.is_empty());
        for condition in enabled {
            is_live = is_live && space.stays_possible(condition, budget)?;
        }
        self.live = Some(is_live);
        Ok(())
    }
}
