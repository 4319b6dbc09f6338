//! The part of an execution graph that is worth drawing: the accesses to what several threads use, and the fences.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Dependence, Event, Execution, Order, Trace};

use crate::explain::{Label, shortest_cycle};
use crate::graph::{Graph, INITIAL, Kind};
use crate::tuning::EVENTS_DRAWN;

fn text(graph: &Graph, labels: &[Label], event: usize) -> String {
    let (Label { location, value, .. }, event) = (&labels[event], &graph.events[event]);
    let order = if event.order == Order::Plain { String::new() } else { format!(" ({})", event.order.name()) };
    match event.kind {
        _ if event.thread == INITIAL => format!("{location} = {value}"),
        Kind::Read => format!("read {location} = {value}{order}"),
        Kind::Write => format!("write {location} = {value}{order}"),
        Kind::Fence => format!("fence{order}"),
    }
}

/// Gives the trace its picture, and marks the sides of the race. `steps` has the trace's step for each event.
pub fn draw(trace: &mut Trace, graph: &Graph, labels: &[Label], steps: &[Option<usize>], race: Option<(usize, usize)>) {
    let (events, cycle) = (&graph.events, shortest_cycle(graph).unwrap_or_default());
    let critical: BTreeSet<_> = cycle.iter().copied().zip(cycle.iter().copied().cycle().skip(1)).chain(race).collect();
    let mut users: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for event in events.iter().filter(|event| event.thread != INITIAL) {
        users.entry(event.location.unwrap_or(usize::MAX)).or_default().insert(event.thread);
    }
    let is_shown = |&id: &usize| match events[id].location.filter(|_| events[id].kind != Kind::Fence) {
        Some(location) => !labels[id].location.is_empty() && users.get(&location).is_some_and(|it| it.len() > 1),
        None => steps[id].is_some(),
    };
    let latest = (0..events.len()).rev().filter(is_shown).take(EVENTS_DRAWN);
    let mut drawn: BTreeSet<usize> = latest.chain(critical.iter().flat_map(|&(from, to)| [from, to])).collect();
    let sources: Vec<_> = drawn.iter().filter_map(|&id| events[id].source.filter(is_shown)).collect();
    drawn.retain(|&id| events[id].thread != INITIAL);
    let drawn = Vec::from_iter(drawn.into_iter().chain(sources).collect::<BTreeSet<_>>());

    let mut pairs: Vec<(&str, usize, usize)> = race.iter().map(|&(first, second)| ("race", first, second)).collect();
    for &id in &drawn {
        let next = drawn.iter().find(|&&later| later > id && events[later].thread == events[id].thread);
        pairs.extend(next.filter(|_| events[id].thread != INITIAL).map(|&next| ("po", id, next)));
        pairs.extend(events[id].source.filter(|_| events[id].kind == Kind::Read).map(|source| ("rf", source, id)));
    }
    for &(from, to) in critical.iter().filter(|&&pair| Some(pair) != race) {
        let relation = match (events[from].kind, events[to].kind) {
            _ if events[from].thread == events[to].thread => "po",
            (Kind::Read, _) => "fr",
            (_, Kind::Write) => "co",
            _ => "rf",
        };
        pairs.extend((!pairs.contains(&(relation, from, to))).then_some((relation, from, to)));
    }
    let edge = |(relation, from, to)| {
        let is_critical = critical.contains(&(from, to));
        Some(Dependence {
            relation,
            from: drawn.binary_search(&from).ok()?,
            to: drawn.binary_search(&to).ok()?,
            is_critical,
        })
    };
    let event = |&id: &usize| Event {
        thread: Some(events[id].thread).filter(|&thread| thread != INITIAL),
        text: text(graph, labels, id),
        step: steps[id],
    };
    trace.execution = Some(Execution {
        events: drawn.iter().map(event).collect(),
        edges: pairs.into_iter().filter_map(edge).collect(),
    });
    for step in race.into_iter().flat_map(|(first, second)| [steps[first], steps[second]]).flatten() {
        trace.steps[step].fails = true;
    }
}
