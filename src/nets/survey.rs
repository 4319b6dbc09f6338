//! A net's number of markings, its bounds, its dead transitions and whether it is live.

use std::collections::BTreeMap;

use cverify_checker::symbolic::{Halt, StateSpace};
use cverify_model::{Budget, Expr};
use cverify_petri::{Census, Group, Net, ParameterisedGraph, Pump};

use num_bigint::BigUint;
use serde::Serialize;

use super::{Boundedness, Origin, rounds, state_space};
use crate::tuning::WORK_FOR_CLASSES;

/// What was not found out is `None`. Numbers that may be huge are in decimal.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Survey {
    #[serde(skip)]
    pub markings: Option<BigUint>,
    /// For a coloured net: the classes of symmetric markings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<String>,
    /// With any number of tokens: the nodes and the arcs of the parameterised reachability graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameterised: Option<GraphSize>,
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

#[derive(Clone, Debug, Serialize)]
pub struct GraphSize {
    pub nodes: usize,
    pub arcs: usize,
}

/// After the `stem`, the `lap` can fire again and again, and adds to `place` each time.
#[derive(Clone, Debug, Serialize)]
pub struct Growth {
    pub place: String,
    pub stem: Vec<String>,
    pub lap: Vec<String>,
}

pub fn survey(net: &Net, origin: &Origin, budget: &Budget) -> Survey {
    if let Some(refusal) = origin.unexpanded().and_then(|coloured| coloured.refusal.as_ref()) {
        return Survey { obstacle: Some(refusal.message.clone()), ..Survey::default() };
    }
    if !origin.growing.is_empty() {
        let graph = ParameterisedGraph::new(net, &origin.growing, 1, budget).map_err(|stop| stop.to_string());
        let graph = graph.and_then(|graph| graph.ok_or("the parameterised graph is too large".into()));
        let parameterised =
            graph.as_ref().ok().map(|graph| GraphSize { nodes: graph.nodes.len(), arcs: graph.arcs.len() });
        return Survey { bounded: Some(false), parameterised, obstacle: graph.err(), ..Survey::default() };
    }
    let group =
        origin.coloured.as_ref().map(|coloured| Group::of(net, coloured, &[], &budget.with_work(WORK_FOR_CLASSES)));
    let (is_asymmetric, group) = (matches!(group, Some(Ok(None))), group.and_then(Result::ok).flatten());
    let (mut census, mut survey) = (Census::new(net, group.as_ref()).ok(), Survey::default());
    survey.explore(net, &mut census, group.is_some(), budget);
    if let Some(census) = census.as_mut().filter(|_| group.is_some() && survey.markings.is_some()) {
        survey.classes = census.finish(&budget.with_work(WORK_FOR_CLASSES)).ok().map(|()| census.classes.to_string());
    }
    Survey {
        classes: survey.classes.or(survey.markings.as_ref().filter(|_| is_asymmetric).map(BigUint::to_string)),
        ..survey
    }
}

impl Survey {
    /// Decision diagrams, a count of one marking at a time and the search for a growing place take turns.
    fn explore(&mut self, net: &Net, census: &mut Option<Census>, is_by_classes: bool, budget: &Budget) {
        let system = net.to_system();
        let (mut space, mut boundedness, mut counted_at) = (state_space(&system), Boundedness::default(), None);
        for work in rounds(budget) {
            if self.obstacle.is_none() && self.unbounded.is_none() {
                match space.explore(&budget.with_work(work.saturating_mul(12))) {
                    Ok(()) => {
                        return self.obstacle = self.read(net, &mut space, budget).err().map(|halt| halt.to_string());
                    }
                    // Once the markings are counted, the diagrams get two more rounds for the rest.
                    Err(Halt::Budget(_)) if counted_at.is_none_or(|then| work < 4 * then) => {}
                    Err(Halt::Budget(_)) => self.obstacle = Some("the decision diagrams are too large".into()),
                    Err(halt) => self.obstacle = Some(halt.to_string()),
                }
            }
            if counted_at.is_none() {
                _ = boundedness.examine(net, &budget.with_work(work));
                self.note(net, &boundedness);
                census.take_if(|_| self.unbounded.is_some());
                match census.as_mut().map(|census| census.finish(&budget.with_work(work.saturating_mul(6)))) {
                    Some(Ok(())) => counted_at = Some(work),
                    Some(Err(cverify_petri::Halt::Stopped(_))) => {}
                    _ => *census = None,
                }
                census
                    .iter()
                    .filter(|_| counted_at.is_some())
                    .for_each(|census| self.count(net, census, is_by_classes));
            }
            let is_settled =
                census.is_none() && (boundedness.bounds().is_some() || boundedness.coverage.complete.is_some());
            if (is_settled || counted_at.is_some()) && (self.obstacle.is_some() || self.unbounded.is_some()) {
                break;
            }
        }
        self.obstacle = budget.check().err().map(|stop| stop.to_string()).or(self.obstacle.take());
    }

    fn count(&mut self, net: &Net, census: &Census, is_by_classes: bool) {
        (self.markings, self.bounded, self.deadlock) =
            (Some(census.markings.clone()), Some(true), Some(census.has_deadlock));
        if !is_by_classes {
            self.set_bounds(net, census.bounds.iter().map(|&bound| Some(bound.into())));
            self.set_dead(net, &Vec::from_iter(census.firings.iter().map(|&count| count > 0)));
            self.firings = Some(census.firings.iter().sum::<u64>().to_string());
        }
        self.live = self.live.or((census.has_deadlock && !net.transitions.is_empty()).then_some(false));
    }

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
