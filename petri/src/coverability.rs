//! Karp and Miller's coverability tree, which tells the places that have no bound.
//!
//! A run from a marking to a greater one can be repeated, so what grew becomes "as many as wanted". Places that
//! inhibit or are reset must be equal in the two markings; if one of those grows for ever, the search does not end.

use cverify_model::{Budget, Stop, VarId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::net::{Net, Transition};

/// As many tokens as wanted.
pub(crate) const OMEGA: u64 = u64::MAX;

/// Evidence that a net is unbounded: after `stem`, the transitions of `cycle` can fire for ever and fill `place`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pump {
    pub stem: Vec<usize>,
    pub cycle: Vec<usize>,
    pub place: VarId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub pump: Option<Pump>,
    /// If the search ended: each place's bound, where it has one, and whether each transition can ever fire.
    pub complete: Option<(Vec<Option<u64>>, Vec<bool>)>,
}

struct Tree<'a> {
    net: &'a Net,
    is_monotone: Vec<bool>,
    /// Each marking with its parent and the transition from there.
    nodes: IndexMap<Vec<u64>, Option<(usize, usize)>, FxBuildHasher>,
    /// The nodes with an unbounded place.
    limits: Vec<usize>,
    pump: Option<Pump>,
}

/// Says what it has found when the budget stops.
pub fn cover(net: &Net, budget: &Budget) -> Coverage {
    let nodes = IndexMap::from_iter([(net.places.iter().map(|place| place.tokens).collect(), None)]);
    let mut tree = Tree { net, is_monotone: net.monotone_places(), nodes, limits: Vec::new(), pump: None };
    let complete = tree.grow(budget).ok().map(|fires| {
        let greatest = |place| tree.nodes.keys().map(|marking: &Vec<u64>| marking[place]).max();
        ((0..net.places.len()).map(|place| greatest(place).filter(|&most| most != OMEGA)).collect(), fires)
    });
    Coverage { pump: tree.pump, complete }
}

pub(crate) fn fire(transition: &Transition, marking: &[u64]) -> Option<Vec<u64>> {
    let rule = &transition.rule;
    let mut tests = rule.tests.iter().map(|(&place, test)| (marking[place], test));
    if !tests.all(|(tokens, test)| test.at_least <= tokens && test.below.is_none_or(|limit| tokens < limit)) {
        return None;
    }
    let mut next = marking.to_vec();
    for (&place, &effect) in rule.effects.iter().filter(|(place, _)| marking[**place] != OMEGA) {
        next[place] = next[place].saturating_add_signed(effect);
    }
    rule.resets.iter().for_each(|(&place, &value)| next[place] = value);
    Some(next)
}

impl Tree<'_> {
    fn marking(&self, node: usize) -> &[u64] {
        self.nodes.get_index(node).expect("a node of the tree").0
    }

    fn covers(&self, greater: &[u64], less: &[u64]) -> bool {
        let mut places = greater.iter().zip(less).zip(&self.is_monotone);
        places.all(|((greater, less), &is_monotone)| greater == less || (is_monotone && greater > less))
    }

    /// The transitions from the root to a node.
    fn path(&self, node: usize) -> Vec<usize> {
        let mut path: Vec<_> = std::iter::successors(self.nodes[node], |it| self.nodes[it.0]).map(|it| it.1).collect();
        path.reverse();
        path
    }

    /// Returns, for each transition, whether it fired.
    fn grow(&mut self, budget: &Budget) -> Result<Vec<bool>, Stop> {
        let mut fires = vec![false; self.net.transitions.len()];
        let mut node = 0;
        while node < self.nodes.len() {
            budget.spend(1 + fires.len() as u64 / 32)?;
            for (number, transition) in self.net.transitions.iter().enumerate() {
                let Some(next) = fire(transition, self.marking(node)) else { continue };
                fires[number] = true;
                budget.spend(1 + (next.len() + self.limits.len()) as u64 / 32)?;
                if !self.nodes.contains_key(&next)
                    && !self.limits.iter().any(|&it| self.covers(self.marking(it), &next))
                {
                    self.add(node, number, next, budget)?;
                }
            }
            node += 1;
        }
        Ok(fires)
    }

    fn add(&mut self, parent: usize, transition: usize, mut marking: Vec<u64>, budget: &Budget) -> Result<(), Stop> {
        let ancestors: Vec<usize> = std::iter::successors(Some(parent), |&it| Some(self.nodes[it]?.0)).collect();
        budget.spend(ancestors.len() as u64 / 16)?;
        for ancestor in ancestors {
            if !self.covers(&marking, self.marking(ancestor)) {
                continue;
            }
            for (place, tokens) in marking.iter_mut().enumerate() {
                if *tokens == self.marking(ancestor)[place] {
                    continue;
                }
                *tokens = OMEGA;
                if self.pump.is_none() {
                    let (stem, mut run) = (self.path(ancestor), self.path(parent));
                    run.push(transition);
                    self.pump = Some(Pump { cycle: run.split_off(stem.len()), stem, place: VarId::new(place) });
                }
            }
        }
        if !self.nodes.contains_key(&marking) {
            self.limits.extend(marking.contains(&OMEGA).then_some(self.nodes.len()));
            self.nodes.insert(marking, Some((parent, transition)));
        }
        Ok(())
    }
}
