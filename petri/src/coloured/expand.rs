//! Expands a coloured net into a place/transition net, but only as far as tokens can get.
//!
//! A colour on a place is possible if the initial marking has it, or if a binding gives it whose guard holds and whose inputs
//! are all possible.
//!
//! Invariant: every binding that some reachable marking enables is among those found.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::VarId;
use cverify_model::text::TextError;
use indexmap::IndexSet;

use super::bindings::{Binder, Flow, Wanted};
use super::term::{Bag, Colour, TooLarge};
use super::{Colouring, instance_name};
use crate::net::{ArcKind, Family, MOST_TOKENS, Net, Place, Transition};
use crate::tuning::{MOST_COLOURS, MOST_EXPANSION_WORK};

pub enum Refusal {
    TooLarge(TextError),
    Invalid(TextError),
}

/// By transition, then by the colours of its variables.
type Bindings = Vec<BTreeMap<Vec<Colour>, Flow>>;

/// Also gives the possible colours of each place.
fn possible_bindings(binder: &Binder, most_arcs: usize) -> Result<(Bindings, Vec<Bag>), Refusal> {
    let net = binder.net;
    let mut possible = Vec::from_iter(
        net.places.iter().map(|it| Bag::from_iter(it.1.keys().map(|colour| (colour.clone(), u64::MAX)))),
    );
    let (mut found, mut arcs, mut next) = (vec![BTreeMap::new(); net.transitions.len()], 0, 0);
    let mut pending = BTreeSet::from_iter(0..net.transitions.len());
    while let Some(&transition) = pending.range(next..).next().or(pending.first()) {
        pending.remove(&transition);
        next = transition + 1;
        let mut given = Vec::new();
        let wanted = Wanted { transition, tokens: &possible, salt: None, limit: MOST_EXPANSION_WORK };
        let searched = binder.search(&wanted, &mut |binding| {
            if let std::collections::btree_map::Entry::Vacant(entry) =
                found[transition].entry(binder.key(transition, binding))
            {
                let flow: &Flow = entry.insert(binder.flow(transition, binding)?);
                arcs += flow.values().flatten().filter(|&&weight| weight > 0).count().max(1);
                given.extend(flow.keys().filter(|(place, colour)| !possible[*place].contains_key(colour)).cloned());
            }
            if arcs <= most_arcs { Ok(true) } else { Err(TooLarge) }
        });
        searched.map_err(|TooLarge| {
            let limits = format!(
                "{most_arcs} arcs, {MOST_COLOURS} colours in a term and {MOST_EXPANSION_WORK} tries at bindings"
            );
            Refusal::TooLarge(TextError::new(
                net.transitions[transition].offset,
                format!("the net expands past the limits of {limits}"),
            ))
        })?;
        let grown = BTreeSet::from_iter(given.iter().map(|instance| instance.0));
        let takes = |it: &usize| {
            net.transitions[*it].arcs.iter().any(|arc| arc.kind == ArcKind::Input && grown.contains(&arc.place))
        };
        pending.extend((0..net.transitions.len()).filter(takes));
        for (place, colour) in given {
            _ = possible[place].insert(colour, u64::MAX)
        }
    }
    Ok((found, possible))
}

/// `names` has the coloured net's places and transitions. Also gives the place and the colour of each new place.
pub fn expand(names: &Net, net: &Colouring, most_arcs: usize) -> Result<(Net, IndexSet<(usize, Colour)>), Refusal> {
    let binder = Binder::new(net);
    let (found, possible) = possible_bindings(&binder, most_arcs)?;
    let mut instances = IndexSet::from_iter(
        possible.into_iter().enumerate().flat_map(|(place, all)| all.into_keys().map(move |it| (place, it))),
    );
    // Places of one colour belong together, as the parts of one process do.
    instances.sort_by(|left, right| (&left.1, left.0).cmp(&(&right.1, right.0)));
    let family = |id: &String, name: &String| Family { id: id.clone(), name: name.clone(), members: Vec::new() };
    let mut result = Net {
        name: names.name.clone(),
        coloured_places: names.places.iter().map(|it| family(&it.id, &it.name)).collect(),
        coloured_transitions: names.transitions.iter().map(|it| family(&it.id, &it.name)).collect(),
        ..Net::default()
    };
    let too_many = |offset| {
        Refusal::Invalid(TextError::new(offset, format!("this gives more than {MOST_TOKENS} tokens of a colour")))
    };
    for (place, colour) in &instances {
        let tokens = net.places[*place].1.get(colour).copied().unwrap_or(0);
        (tokens <= MOST_TOKENS).then_some(()).ok_or_else(|| too_many(0))?;
        result.coloured_places[*place].members.push(result.places.len());
        result.places.push(Place::new(instance_name(&names.places[*place].name, &net.colours.name(colour)), tokens));
    }
    for (number, (own, bindings)) in names.transitions.iter().zip(&found).enumerate() {
        for (key, flow) in bindings {
            let mut transition = Transition { span: own.span, ..Transition::new(binder.name(number, &own.name, key)) };
            for (instance, &[taken, given]) in flow {
                let arc =
                    || net.transitions[number].arcs.iter().find(|it| it.place == instance.0).map_or(0, |it| it.offset);
                (taken.max(given) <= MOST_TOKENS).then_some(()).ok_or_else(|| too_many(arc()))?;
                let place = VarId::new(instances.get_index_of(instance).expect("every colour on an arc is possible"));
                transition.connect(ArcKind::Input, place, taken);
                transition.connect(ArcKind::Output, place, given);
            }
            result.coloured_transitions[number].members.push(result.transitions.len());
            result.transitions.push(transition);
        }
    }
    // One that has no binding stays, as a dead transition.
    for own in names.transitions.iter().zip(&found).filter(|it| it.1.is_empty()).map(|it| it.0) {
        let (mut transition, empty) =
            (Transition { span: own.span, ..Transition::new(&own.name) }, format!("{}(no binding)", own.name));
        transition.connect(ArcKind::Input, VarId::push(&mut result.places, Place::new(empty, 0)), 1);
        result.transitions.push(transition);
    }
    Ok((result, instances))
}
