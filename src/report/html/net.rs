//! The picture of a net, or of the part of a large one that a run touches last.

use std::collections::BTreeSet;

use cverify_model::{Trace, VarId};
use cverify_petri::{ArcKind, Net, Transition};
use rust_sugiyama::configure::{Config, RankingType};
use serde_json::{Value as Json, json};

/// More arcs would be neither readable nor laid out in a moment.
const MOST_ARCS: usize = 240;
/// In pixels.
const LETTER: f64 = 7.0;
const NODE: f64 = 44.0;
const GAP: f64 = 22.0;

fn part<'a>(net: &'a Net, trace: &Trace) -> Vec<&'a Transition> {
    if net.transitions.iter().flat_map(Transition::arcs).count() <= MOST_ARCS {
        return net.transitions.iter().collect();
    }
    let fired: indexmap::IndexSet<&String> = trace.steps.iter().rev().filter_map(|step| step.fired.as_ref()).collect();
    let (mut arcs, named) = (0, |name: &String| net.transitions.iter().find(|it| it.name == *name));
    let fits = |transition: &&Transition| {
        arcs += transition.arcs().count();
        arcs <= MOST_ARCS
    };
    let mut part = Vec::from_iter(fired.into_iter().filter_map(named).take_while(fits));
    part.reverse();
    part
}

/// The middle of each node, with unconnected parts side by side.
fn lay_out(names: &[&str], edges: &[(u32, u32)]) -> Vec<(f64, f64)> {
    let width = |name: &str| (name.chars().count() as f64 * LETTER).max(NODE);
    let nodes: Vec<_> = (0..).zip(names).map(|(id, name)| (id, (width(name), NODE))).collect();
    let config =
        Config { vertex_spacing: GAP, dummy_vertices: false, ranking_type: RankingType::Up, ..Config::default() };
    let (mut middles, mut left) = (vec![(0.0, 0.0); names.len()], 0.0);
    for (part, ..) in rust_sugiyama::from_vertices_and_edges(&nodes, edges, &config) {
        let sides =
            |sign: f64| part.iter().map(|&(id, (x, _))| sign * x + width(names[id]) / 2.0).fold(f64::MIN, f64::max);
        let top = part.iter().map(|(_, (_, y))| y.abs()).fold(f64::MAX, f64::min);
        for &(id, (x, y)) in &part {
            middles[id] = ((left + sides(-1.0) + x).round(), (y.abs() - top).round());
        }
        left += sides(-1.0) + sides(1.0) + GAP;
    }
    middles
}

pub fn picture(net: &Net, trace: &Trace) -> Json {
    let transitions = part(net, trace);
    let touched: BTreeSet<VarId> = transitions.iter().flat_map(|it| it.arcs()).map(|arc| arc.1).collect();
    let (places, mut arcs, mut edges) = (Vec::from_iter(touched), Vec::new(), BTreeSet::new());
    for (own, transition) in (places.len() as u32..).zip(&transitions) {
        for (kind, place, weight) in transition.arcs() {
            let node = places.partition_point(|&it| it < place) as u32;
            let (from, to) = if kind == ArcKind::Output { (own, node) } else { (node, own) };
            arcs.push(json!([from, to, weight, kind == ArcKind::Inhibitor]));
            // Cycles are cut where the tokens start, so that they flow downwards.
            let edge = if net.places[place].tokens > 0 { (node, own) } else { (from, to) };
            edges.extend((!edges.contains(&(edge.1, edge.0))).then_some(edge));
        }
    }
    let names = places.iter().map(|&place| &*net.places[place].name).chain(transitions.iter().map(|it| &*it.name));
    let names: Vec<&str> = names.collect();
    let middles = lay_out(&names, &Vec::from_iter(edges));
    let node = |(id, (name, (x, y))): (usize, (&&str, (f64, f64)))| json!({"name": name, "x": x, "y": y, "place": places.get(id).map(|it| it.0)});
    json!({
        "nodes": names.iter().zip(middles).enumerate().map(node).collect::<Json>(),
        "arcs": arcs,
        "omitted": net.transitions.len() - transitions.len(),
    })
}
