//! The token game of a coloured net that is not expanded. Colours and bindings get numbers when a run first meets them.
//!
//! In a stored marking, the skeleton's places come first, and hold tokens only where transitions reset them.
//! Invariant: the skeleton's marking has each place's total, and the right value of each flag that a condition reads.

use std::collections::BTreeSet;

use cverify_model::{EdgeId, Expr, Run, VarId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::bindings::{Binder, Wanted};
use super::term::{Bag, Colour, TooLarge};
use super::{Coloured, instance_name};
use crate::game::{Halt, Move, Tokens};
use crate::net::{ArcKind, Net, Place, Transition};
use crate::tuning::{MOST_INSTANCES, MOST_TRIES, TICKS_PER_TRY};

/// Instances, each with the tokens that a move takes from it and gives to it.
type Arcs = Vec<(usize, [u64; 2])>;

pub struct Firings<'a> {
    coloured: &'a Coloured,
    skeleton: &'a Net,
    binder: Binder<'a>,
    /// By place.
    bags: Vec<Bag>,
    instances: IndexSet<(usize, Colour), FxBuildHasher>,
    /// By transition and binding.
    moves: IndexMap<(usize, Vec<Colour>), Arcs, FxBuildHasher>,
    /// The transitions whose flags are read.
    flagged: BTreeSet<usize>,
}

impl From<TooLarge> for Halt {
    fn from(_: TooLarge) -> Halt {
        Halt::TooLarge
    }
}

impl<'a> Firings<'a> {
    /// At the initial marking. Its flags are right once anything has been [set](Firings::set).
    pub fn new(coloured: &'a Coloured, skeleton: &'a Net, conditions: &[Expr]) -> Firings<'a> {
        let net = &coloured.colouring;
        let bags = Vec::from_iter(net.places.iter().map(|place| place.1.clone()));
        let instances =
            bags.iter().enumerate().flat_map(|(place, bag)| bag.keys().map(move |it| (place, it.clone()))).collect();
        let read = conditions.iter().flat_map(|it| it.variables()).filter_map(|it| it.index().checked_sub(bags.len()));
        let flagged = read.filter(|&transition| transition < net.transitions.len()).collect();
        Firings { coloured, skeleton, binder: Binder::new(net), bags, instances, moves: IndexMap::default(), flagged }
    }

    fn flag(&self, transition: usize) -> u32 {
        (self.bags.len() + transition) as u32
    }

    fn slot(&self, instance: usize) -> u32 {
        (self.skeleton.places.len() + instance) as u32
    }

    fn count(&self, instance: usize) -> u64 {
        let (place, colour) = &self.instances[instance];
        self.bags[*place].get(colour).copied().unwrap_or(0)
    }

    /// The slots of a stored marking that may hold tokens.
    pub fn marking(&self, tokens: &Tokens) -> Vec<(u32, u32)> {
        let reset = (0..).zip(tokens.marking.iter().copied()).skip(self.flag(self.skeleton.transitions.len()) as usize);
        reset.chain((0..self.instances.len()).map(|it| (self.slot(it), self.count(it) as u32))).collect()
    }

    /// The slots that a move changes, with their new tokens. False if those are too many.
    pub fn changes(&self, step: Move, tokens: &Tokens, changes: &mut Vec<(u32, u32)>) -> bool {
        let ((transition, _), flow) = self.moves.get_index(step as usize).expect("a move has been found");
        changes.clone_from(&tokens.wiring.resets[*transition]);
        flow.iter().filter(|it| it.1[0] != it.1[1]).all(|&(instance, [taken, given])| {
            let count = u32::try_from((self.count(instance) - taken).saturating_add(given));
            count.map(|count| changes.push((self.slot(instance), count))).is_ok()
        })
    }

    pub fn set(&mut self, changes: &[(u32, u32)], tokens: &mut Tokens) -> Result<(), Halt> {
        let mut changed = BTreeSet::new();
        for &(slot, count) in changes {
            let Some(instance) = (slot as usize).checked_sub(self.skeleton.places.len()) else {
                tokens.set(&[(slot, count)]);
                continue;
            };
            let (place, colour) = &self.instances[instance];
            let bag = &mut self.bags[*place];
            let before = if count == 0 { bag.remove(colour) } else { bag.insert(colour.clone(), count.into()) };
            let total = u64::from(tokens.marking[*place]) + u64::from(count) - before.unwrap_or(0);
            tokens.set(&[(*place as u32, total.try_into().map_err(|_| Halt::TooLarge)?)]);
            tokens.ticks += 2 * TICKS_PER_TRY;
            changed.insert(*place);
        }
        for transition in self.flagged.clone() {
            let mut inputs =
                self.binder.net.transitions[transition].arcs.iter().filter(|arc| arc.kind == ArcKind::Input);
            if changes.is_empty() || inputs.any(|arc| changed.contains(&arc.place)) {
                tokens.set(&[(self.flag(transition), 1)]);
                let candidates = Vec::from_iter((tokens.missing[transition] == 0).then_some(transition as u32));
                let is_enabled = !self.find(&candidates, tokens.ticks, 1, tokens)?.is_empty();
                tokens.set(&[(self.flag(transition), is_enabled.into())]);
            }
        }
        Ok(())
    }

    /// Enabled bindings of these transitions: all, or so many.
    pub fn find(
        &mut self,
        transitions: &[u32],
        salt: u64,
        most: usize,
        tokens: &mut Tokens,
    ) -> Result<Vec<Move>, Halt> {
        let (Firings { binder, bags, instances, moves, .. }, mut found) = (self, Vec::new());
        let started = binder.tries.get();
        for transition in transitions.iter().map(|&it| it as usize) {
            if found.len() == most {
                break;
            }
            let wanted = Wanted { transition, tokens: bags, salt: Some(salt), limit: started + MOST_TRIES };
            binder.search(&wanted, &mut |binding| {
                let flow = binder.flow(transition, binding)?;
                if flow.iter().all(|((place, colour), it)| bags[*place].get(colour).unwrap_or(&0) >= &it[0]) {
                    let entry = moves.entry((transition, binder.key(transition, binding)));
                    found.push(entry.index() as Move);
                    entry.or_insert_with(|| flow.into_iter().map(|it| (instances.insert_full(it.0).0, it.1)).collect());
                }
                Ok(found.len() < most)
            })?;
        }
        tokens.ticks += TICKS_PER_TRY * (binder.tries.get() - started + 8);
        let fits = instances.len() + tokens.marking.len() <= MOST_INSTANCES && moves.len() <= MOST_INSTANCES / 4;
        if fits { Ok(found) } else { Err(Halt::TooLarge) }
    }

    /// The part of the expansion that a run uses, after the skeleton's places, and the run in that net.
    pub fn instance(&self, now: &Tokens, mut run: Run) -> Result<(Net, Run), Halt> {
        let (instances, moves, flagged) = (self.instances.clone(), self.moves.clone(), self.flagged.clone());
        let mut again = Firings { instances, moves, flagged, ..Firings::new(self.coloured, self.skeleton, &[]) };
        let (mut tokens, mut net) = (now.clone(), Net { places: self.skeleton.places.clone(), ..Net::default() });
        tokens.set(&Vec::from_iter((0..).zip(net.places.iter().map(|place| place.tokens as u32))));
        again.set(&[], &mut tokens)?;
        net.places.iter_mut().zip(&tokens.marking).for_each(|(place, &count)| place.tokens = count.into());
        let (mut places, mut transitions, mut changes) = (IndexMap::<usize, VarId>::new(), IndexMap::new(), Vec::new());
        for step in &mut run.steps {
            let ((number, key), flow) = self.moves.get_index(step.edge.index()).expect("a move has been found");
            let own = &self.skeleton.transitions[*number];
            let mut transition =
                Transition { span: own.span, ..Transition::new(self.binder.name(*number, &own.name, key)) };
            for &(instance, [taken, given]) in flow {
                let (total, colour) = &self.instances[instance];
                let place = *places.entry(instance).or_insert_with(|| {
                    let name = instance_name(&self.skeleton.places[*total].name, &self.binder.net.colours.name(colour));
                    VarId::push(&mut net.places, Place::new(name, again.count(instance)))
                });
                for place in [place, VarId::new(*total)] {
                    transition.connect(ArcKind::Input, place, taken);
                    transition.connect(ArcKind::Output, place, given);
                }
            }
            again.changes(step.edge.0, &tokens, &mut changes);
            again.set(&changes, &mut tokens)?;
            let flags =
                self.flagged.iter().map(|&it| VarId(self.flag(it))).map(|flag| (flag, tokens.marking[flag].into()));
            transition.rule.resets = own.rule.resets.clone().into_iter().chain(flags).collect();
            let entry = transitions.entry((step.edge, transition.rule.resets.clone()));
            step.edge = EdgeId::new(entry.index());
            entry.or_insert(transition);
        }
        Ok((Net { transitions: transitions.into_values().collect(), ..net }, run))
    }
}
