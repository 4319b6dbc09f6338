//! Accelerates loops that count: 32 squarings stand for 2^32 iterations.
//!
//! The control states in play become the vertices of a graph whose edges are relations. Vertices are eliminated, inner
//! ones first, as when an automaton is turned into a regular expression; the relation from a vertex to itself is closed
//! transitively by squaring. Every cycle of control then shows in the closure at its vertex that was eliminated last,
//! so a state lies on a cycle exactly when a closure relates it to itself. Monitor bits record the fairness conditions
//! met on the way.

use std::collections::BTreeMap;

use cverify_analysis::FlowGraph;
use cverify_model::LocationId;

use super::cycles::cyclic_parts;
use super::layout::MONITOR_BITS;
use super::{BitSpace, Move, number};
use crate::symbolic::bdd::{Bdd, Bit};
use crate::symbolic::meter::Fallible;
use crate::symbolic::space::{Arc, Condition, Direction, Region, Shortcut, Space, StateSet};
use crate::tuning::symbolic::{MOST_VERTICES, STEPS_FOR_A_COMPONENT};

/// A node of the product with a node for each process.
struct Vertex {
    node: usize,
    control: Vec<LocationId>,
    /// The states in play here.
    states: Bdd,
    /// All states with this control.
    place: Bdd,
}

/// A move, or the repetition of an ended state, along an arc of the product.
struct Link<'a> {
    from: usize,
    to: usize,
    arc: usize,
    step: Option<&'a Move>,
}

/// Relations between different vertices, or from one to itself.
type Relations = BTreeMap<(usize, usize), Bdd>;

pub struct Loops<'a> {
    space: &'a BitSpace<'a>,
    arcs: &'a [Arc<Bdd>],
    conditions: &'a [Condition<Bdd>],
    /// Outer ones first.
    vertices: Vec<Vertex>,
}

/// What becomes of the `written` bits in one or more iterations from a vertex back to it.
struct Closure {
    node: usize,
    relation: Bdd,
    written: Vec<Bit>,
}

impl<'a> Loops<'a> {
    /// `None` where acceleration is needless or hopeless.
    pub fn new(
        space: &'a BitSpace,
        arcs: &'a [Arc<Bdd>],
        in_play: &Region<Bdd>,
        conditions: &'a [Condition<Bdd>],
    ) -> Fallible<Option<Self>> {
        let layout = &space.layout;
        if !layout.has_wide_words || conditions.len() > MONITOR_BITS as usize {
            return Ok(None);
        }
        let mut vertices = Vec::new();
        for (node, states) in in_play.0.iter().enumerate() {
            let mut rest = states.clone();
            while !rest.is_empty() {
                if vertices.len() == MOST_VERTICES {
                    return Ok(None);
                }
                let values = rest.least(layout.size);
                let control = layout.control.iter().map(|bits| LocationId(number(bits, &values) as u32)).collect();
                let bits = layout.control.iter().flatten();
                let place = space.manager.valuation(bits.map(|&bit| (bit, values[bit as usize])))?;
                vertices.push(Vertex { node, control, states: rest.and(&place)?, place: place.clone() });
                rest = rest.minus(&place)?;
            }
        }
        let positions: Vec<Vec<usize>> = space.system.processes.iter().map(FlowGraph::positions).collect();
        vertices.sort_by_cached_key(|vertex: &Vertex| {
            let rank = |(&node, positions): (&LocationId, &Vec<usize>)| Some((*positions.get(node.index())?, node));
            (vertex.control.iter().zip(&positions).map(rank).collect::<Vec<_>>(), vertex.node)
        });
        Ok(Some(Loops { space, arcs, conditions, vertices }))
    }

    pub fn shortcuts(&self) -> Fallible<Vec<Shortcut<Bdd>>> {
        let mut closures = Vec::new();
        for component in self.components()? {
            self.attempt(&component, &mut closures)?;
        }
        let shortcut = |closure: Closure| -> Fallible<Shortcut<Bdd>> {
            let written = self.space.manager.cube(closure.written)?;
            Ok((closure.node, Box::new(move |states, direction| states.image(&closure.relation, &written, direction))))
        };
        closures.into_iter().map(shortcut).collect()
    }

    /// For each of the product's `nodes`, the states that a closure relates to themselves, with all conditions met.
    pub fn cyclic(&self, nodes: usize) -> Fallible<Option<Region<Bdd>>> {
        let (manager, mut closures) = (&self.space.manager, Vec::new());
        for component in self.components()? {
            if self.attempt(&component, &mut closures)?.is_none() {
                return Ok(None);
            }
        }
        let monitors = |value| manager.valuation(self.monitors().map(|bit| (bit, value)));
        let mut cyclic = Region(vec![self.space.empty(); nodes]);
        for Closure { node, relation, written } in closures {
            let unchanged = manager.unchanged(written.iter().copied().filter(|&bit| bit >= MONITOR_BITS))?;
            let written = manager.cube(written)?;
            let meeting_all = monitors(true)?.image(&relation.and(&unchanged)?, &written, Direction::Backward)?;
            cyclic.add(node, &meeting_all.and(&monitors(false)?)?.exists(&monitors(true)?)?)?;
        }
        Ok(Some(cyclic))
    }

    fn attempt(&self, component: &[Link], closures: &mut Vec<Closure>) -> Fallible<Option<()>> {
        let meter = &self.space.meter;
        meter.attempt(STEPS_FOR_A_COMPONENT + meter.steps() / 4, || self.eliminate(component, closures))
    }

    fn monitors(&self) -> std::ops::Range<Bit> {
        0..self.conditions.len() as Bit
    }

    /// The links that some state in play can take, inside each strongly connected component.
    fn components(&self) -> Fallible<Vec<Vec<Link<'a>>>> {
        let numbers: BTreeMap<_, _> =
            self.vertices.iter().enumerate().map(|(index, vertex)| ((vertex.node, &vertex.control), index)).collect();
        let mut links = Vec::new();
        for (from, vertex) in self.vertices.iter().enumerate() {
            for (index, arc) in self.arcs.iter().enumerate().filter(|(_, arc)| arc.from == vertex.node) {
                let sources = vertex.states.and(&arc.allowed)?;
                for step in self.space.moves.iter().map(Some).chain([None]) {
                    let mut control = vertex.control.clone();
                    let arrivals = match step {
                        None => sources.and(&self.space.stuttering)?,
                        Some(step) => {
                            let edge = self.space.system.edge(step.process, step.edge);
                            if std::mem::replace(&mut control[step.process], edge.to) != edge.from {
                                continue;
                            }
                            sources.image(&step.relation, &step.written, Direction::Forward)?
                        }
                    };
                    let to = numbers.get(&(arc.to, &control)).filter(|_| !arrivals.is_empty());
                    links.extend(to.map(|&to| Link { from, to, arc: index, step }));
                }
            }
        }
        Ok(cyclic_parts(links, |link| (link.from, link.to)))
    }

    fn written_by(&self, link: &Link) -> Vec<Bit> {
        let written =
            |step: &Move| self.space.layout.written(step.process, self.space.system.edge(step.process, step.edge));
        link.step.map(written).unwrap_or_default()
    }

    /// The link as a relation that says what becomes of all the `written` bits.
    fn relation(&self, link: &Link, written: &[Bit]) -> Fallible<Bdd> {
        let manager = &self.space.manager;
        let own = self.written_by(link);
        let others = written.iter().copied().filter(|bit| *bit >= MONITOR_BITS && !own.contains(bit));
        let sources = self.vertices[link.from].place.and(&self.arcs[link.arc].allowed)?;
        let step = link.step.map_or(&self.space.stuttering, |step| &step.relation);
        let mut relation = sources.and(step)?.and(&manager.unchanged(others)?)?;
        for (bit, condition) in self.monitors().zip(self.conditions) {
            let by_mover = link.step.is_some_and(|step| Some(step.process) == condition.mover);
            let met = manager.current(bit)?.or(&condition.states[link.arc])?.or(&manager.constant(by_mover))?;
            relation = relation.minus(&manager.next(bit)?.xor(&met)?)?;
        }
        Ok(relation)
    }

    /// Adds the closures of one component. Those of inner loops stay if it is stopped half-way.
    fn eliminate(&self, links: &[Link], closures: &mut Vec<Closure>) -> Fallible<()> {
        let mut written: Vec<Bit> =
            links.iter().flat_map(|link| self.written_by(link)).chain(self.monitors()).collect();
        written.sort_unstable();
        written.dedup();
        let cube = self.space.manager.cube(written.iter().copied())?;
        // What the loops only read keeps the values that it has in play: `x += y` is easy when y is known.
        let parameters = (links.iter().map(|link| &self.vertices[link.from].states))
            .try_fold(self.space.empty(), |all, states| all.or(&states.exists(&cube)?))?;
        let mut relations = Relations::new();
        for link in links {
            add(&mut relations, (link.from, link.to), self.relation(link, &written)?.and(&parameters)?)?;
        }
        while let Some(vertex) = relations.keys().map(|&(from, to)| from.max(to)).max() {
            let iterations =
                relations.remove(&(vertex, vertex)).map(|iteration| close(iteration, &cube)).transpose()?;
            let (touching, rest): (Relations, _) =
                relations.into_iter().partition(|&((from, to), _)| from == vertex || to == vertex);
            relations = rest;
            let node = self.vertices[vertex].node;
            closures.extend(iterations.clone().map(|relation| Closure { node, relation, written: written.clone() }));
            for (&(from, _), entry) in touching.iter().filter(|((_, to), _)| *to == vertex) {
                let entry = iterations
                    .as_ref()
                    .map_or(Ok(entry.clone()), |iterations| entry.or(&entry.then(iterations, &cube)?))?;
                for (&(_, to), exit) in touching.iter().filter(|((from, _), _)| *from == vertex) {
                    add(&mut relations, (from, to), entry.then(exit, &cube)?)?;
                }
            }
        }
        Ok(())
    }
}

fn add(relations: &mut Relations, ends: (usize, usize), relation: Bdd) -> Fallible<()> {
    if !relation.is_empty() {
        let union = relations.get(&ends).map_or(Ok(relation.clone()), |known| known.or(&relation))?;
        relations.insert(ends, union);
    }
    Ok(())
}

/// The transitive closure, by iterative squaring.
fn close(mut relation: Bdd, written: &Bdd) -> Fallible<Bdd> {
    loop {
        let doubled = relation.or(&relation.then(&relation, written)?)?;
        if doubled == relation {
            return Ok(relation);
        }
        relation = doubled;
    }
}
