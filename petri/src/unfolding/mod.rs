//! A complete finite prefix of a safe net's unfolding (Esparza, Römer and Vogler, 2002).
//!
//! Events are added in an adequate order of their histories. One whose history leads to a marking that an earlier one has led to
//! is a cut-off, and nothing follows it. Independent firings are never interleaved, so the prefix can be far smaller than
//! the state space.
//!
//! Invariant: every reachable marking is that of a configuration without cut-offs.

mod query;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use cverify_model::{Budget, Stop, VarId};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::net::{ArcKind, Net};
use crate::tuning::MOST_CONDITIONS;

/// A token on a place.
pub struct Condition {
    pub place: VarId,
    /// The event that gives it, unless it is there from the start.
    pub producer: Option<usize>,
}

/// A firing.
pub struct Event {
    pub transition: usize,
    pub preset: Vec<usize>,
    pub is_cut_off: bool,
    /// The length of the longest chain of events that ends with it.
    depth: usize,
}

/// Events come after their causes.
#[derive(Default)]
pub struct Prefix {
    pub conditions: Vec<Condition>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoPrefix {
    #[error("an unfolding needs a net without inhibitor arcs, capacities and `fire` atoms")]
    Inhibited,
    #[error("an unfolding needs a safe net, and `{0}` can hold two tokens")]
    Unsafe(String),
    #[error("the unfolding has more than {MOST_CONDITIONS} conditions")]
    TooLarge,
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// A possible event. The first three fields are the adequate order: of the history, its size, its transitions, and those of
/// each level of its Foata normal form.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Extension {
    size: usize,
    transitions: Vec<usize>,
    levels: Vec<(usize, Vec<usize>)>,
    transition: usize,
    preset: Vec<usize>,
}

struct Unfolder<'a> {
    net: &'a Net,
    budget: &'a Budget,
    /// By transition. `None` for one that needs two tokens on a place, and so never fires.
    inputs: Vec<Option<Vec<VarId>>>,
    /// By place: the transitions that take from it, and its conditions that follow no cut-off.
    takers: Vec<Vec<usize>>,
    instances: Vec<Vec<usize>>,
    /// By condition: the earlier ones that can hold together with it.
    concurrent: Vec<FixedBitSet>,
    prefix: Prefix,
    extensions: BinaryHeap<Reverse<Extension>>,
}

impl Unfolder<'_> {
    fn are_concurrent(&self, one: usize, other: usize) -> bool {
        self.concurrent[one.max(other)].contains(one.min(other))
    }

    fn propose(&mut self, transition: usize, preset: Vec<usize>) -> Result<(), Stop> {
        let Prefix { conditions, events } = &self.prefix;
        let (mut history, mut pending) = (BTreeSet::new(), preset.clone());
        while let Some(condition) = pending.pop() {
            let cause = conditions[condition].producer.filter(|&cause| history.insert(cause));
            pending.extend(cause.iter().flat_map(|&cause| &events[cause].preset));
        }
        let mut levels = vec![Vec::new(); history.iter().map(|&it| events[it].depth).max().unwrap_or(0)];
        for &it in &history {
            levels[events[it].depth - 1].push(events[it].transition);
        }
        levels.push(vec![transition]);
        for level in &mut levels {
            level.sort_unstable();
        }
        let (mut transitions, size) = (levels.concat(), history.len() + 1);
        transitions.sort_unstable();
        let levels = levels.into_iter().map(|level| (level.len(), level)).collect();
        self.extensions.push(Reverse(Extension { size, transitions, levels, transition, preset }));
        self.budget.spend(1 + size as u64 / 4)
    }

    /// Completes `chosen` to presets of the transition, with conditions that are older than its first.
    fn complete(&mut self, transition: usize, missing: &[VarId], chosen: &mut Vec<usize>) -> Result<(), Stop> {
        let Some((&place, rest)) = missing.split_first() else { return self.propose(transition, chosen.clone()) };
        self.budget.spend(1 + self.instances[place].len() as u64 / 64)?;
        let fits = |&it: &usize| it < chosen[0] && chosen.iter().all(|&other| self.are_concurrent(it, other));
        for condition in Vec::from_iter(self.instances[place].iter().copied().filter(fits)) {
            chosen.push(condition);
            self.complete(transition, rest, chosen)?;
            chosen.pop();
        }
        Ok(())
    }

    /// Adds the tokens that an event gives, or the first ones.
    fn give(&mut self, producer: Option<usize>, tokens: Vec<(VarId, u64)>) -> Result<(), NoPrefix> {
        let (event, count) = (producer.map(|it| &self.prefix.events[it]), self.prefix.conditions.len());
        let (preset, is_cut_off) = event.map_or((&[][..], false), |event| (&event.preset[..], event.is_cut_off));
        self.budget.spend(1 + count as u64 / 128)?;
        let mut beside =
            FixedBitSet::from_iter((0..count).filter(|&it| preset.iter().all(|&own| self.are_concurrent(it, own))));
        for (place, weight) in tokens {
            let id = self.prefix.conditions.len();
            // What takes nothing can fire again.
            let repeats = producer.is_some_and(|it| self.prefix.events[it].preset.is_empty());
            if weight > 1 || repeats || beside.ones().any(|it| self.prefix.conditions[it].place == place) {
                return Err(NoPrefix::Unsafe(self.net.places[place].name.clone()));
            }
            (id < MOST_CONDITIONS).then_some(()).ok_or(NoPrefix::TooLarge)?;
            self.prefix.conditions.push(Condition { place, producer });
            self.concurrent.push(beside.clone());
            beside.grow_and_insert(id);
            if !is_cut_off {
                self.instances[place].push(id);
                for transition in self.takers[place].clone() {
                    let others =
                        Vec::from_iter(self.inputs[transition].iter().flatten().copied().filter(|&it| it != place));
                    self.complete(transition, &others, &mut vec![id])?;
                }
            }
        }
        Ok(())
    }

    /// How the marking after these transitions differs from the first.
    fn change(&self, transitions: &[usize]) -> Vec<(VarId, i64)> {
        let mut change: BTreeMap<VarId, i64> = BTreeMap::new();
        for (&place, effect) in transitions.iter().flat_map(|&it| &self.net.transitions[it].rule.effects) {
            *change.entry(place).or_default() += effect;
        }
        change.into_iter().filter(|it| it.1 != 0).collect()
    }
}

pub fn unfold(net: &Net, budget: &Budget) -> Result<Prefix, NoPrefix> {
    if net.monotone_places().contains(&false) {
        return Err(NoPrefix::Inhibited);
    }
    let arcs = |transition: usize, wanted| {
        net.transitions[transition].arcs().filter(move |it| it.0 == wanted).map(|it| (it.1, it.2))
    };
    let inputs =
        |transition| arcs(transition, ArcKind::Input).map(|(place, weight)| (weight == 1).then_some(place)).collect();
    let (inputs, lists): (Vec<Option<Vec<_>>>, _) =
        ((0..net.transitions.len()).map(inputs).collect(), vec![Vec::new(); net.places.len()]);
    let (concurrent, prefix, extensions) = Default::default();
    let mut unfolder =
        Unfolder { net, budget, inputs, takers: lists.clone(), instances: lists, concurrent, prefix, extensions };
    for transition in 0..net.transitions.len() {
        match unfolder.inputs[transition].as_deref() {
            Some([]) => unfolder.propose(transition, Vec::new())?,
            places => places.into_iter().flatten().for_each(|&place| unfolder.takers[place].push(transition)),
        }
    }
    unfolder
        .give(None, VarId::enumerate(&net.places).map(|(id, it)| (id, it.tokens)).filter(|it| it.1 > 0).collect())?;
    let mut reached = FxHashSet::from_iter([Vec::new()]);
    while let Some(Reverse(Extension { transitions, levels, transition, preset, .. })) = unfolder.extensions.pop() {
        let (is_cut_off, id) = (!reached.insert(unfolder.change(&transitions)), unfolder.prefix.events.len());
        unfolder.prefix.events.push(Event { transition, preset, is_cut_off, depth: levels.len() });
        unfolder.give(Some(id), arcs(transition, ArcKind::Output).collect())?;
    }
    Ok(unfolder.prefix)
}
