//! The abstraction: the states at each cut point are divided into regions, which are the abstract states. A
//! may-transition says that a block may lead from one region to another.
//!
//! Invariant: every reachable state lies in just one region, and every step between reachable states has a transition.

use std::collections::{BTreeMap, BTreeSet};

use cverify_analysis::intervals::Interval;
use cverify_model::{Expr, Stop};
use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::machine::{Block, Machine};
use crate::graph::reached;
use crate::oracle::Oracle;
use crate::quantity::Quantity;

pub type Regions = BTreeSet<usize>;

/// A quantity that is not listed may have any value.
pub type Ranges = BTreeMap<Quantity, Interval>;

#[derive(Clone)]
pub struct Region {
    pub point: usize,
    /// Their conjunction tells the region from the others at its cut point.
    pub literals: Vec<Expr>,
    /// What is true in those of its states that are reachable.
    pub ranges: Ranges,
    /// The literals and the ranges.
    pub condition: Expr,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Copy)]
pub struct Transition {
    pub from: usize,
    pub block: usize,
    pub to: usize,
    /// That the block is taken and leads into the region.
    pub condition: Expr,
}

pub struct Partition<'a> {
    pub machine: &'a Machine<'a>,
    /// In breadth-first order.
    pub regions: Vec<Region>,
}

impl Region {
    pub fn definition(&self) -> Expr {
        self.literals.iter().fold(Expr::bool(true), |so_far, &literal| so_far.and(literal))
    }

    fn with(&self, literal: Expr) -> Region {
        Region {
            literals: [&self.literals[..], &[literal]].concat(),
            condition: self.condition.and(literal),
            ..self.clone()
        }
    }
}

impl<'a> Partition<'a> {
    /// One region for each cut point.
    pub fn new(machine: &'a Machine<'a>) -> Partition<'a> {
        let transition = |from, block: usize| Transition {
            from,
            block,
            to: machine.blocks[block].to,
            condition: machine.blocks[block].guard,
        };
        let region = |point: usize| Region {
            point,
            literals: Vec::new(),
            ranges: Ranges::default(),
            condition: Expr::bool(true),
            transitions: machine.points[point].blocks.iter().map(|&block| transition(point, block)).collect(),
        };
        Partition { machine, regions: (0..machine.points.len()).map(region).collect() }
    }

    pub fn all(&self) -> Regions {
        (0..self.regions.len()).collect()
    }

    pub fn initial(&self) -> Regions {
        (0..self.regions.len()).take_while(|&region| self.regions[region].point == 0).collect()
    }

    pub fn block(&self, transition: &Transition) -> &'a Block {
        &self.machine.blocks[transition.block]
    }

    pub fn leaving(&self, regions: &Regions) -> impl Iterator<Item = &Transition> {
        regions.iter().flat_map(|&region| &self.regions[region].transitions)
    }

    /// The [`components`] inside a set.
    pub fn loops(&self, within: &Regions) -> Vec<Vec<Transition>> {
        components(&self.leaving(within).filter(|it| within.contains(&it.to)).copied().collect::<Vec<_>>())
    }

    /// The targets, and the regions from which transitions lead to them through `within`.
    pub fn leading_to(&self, targets: Regions, within: &Regions) -> Regions {
        reached(targets, self.leaving(within).map(|it| (it.to, it.from)))
    }

    /// The sources, and the regions to which transitions lead from them through `within`, which holds the sources.
    pub fn reached_from(&self, sources: Regions, within: &Regions) -> Regions {
        reached(sources, self.leaving(within).filter(|it| within.contains(&it.to)).map(|it| (it.from, it.to)))
    }

    /// Splits each listed region into the part where all its literals are true, and a part for each that is the
    /// first to be false. Then drops the transitions that cannot be taken and the regions that cannot be reached.
    pub fn split(&mut self, splits: &BTreeMap<usize, Vec<Expr>>, oracle: &mut Oracle) -> Result<(), Stop> {
        let mut parts = Vec::new();
        for (number, region) in self.regions.iter().enumerate() {
            let (mut rest, mut own) = (region.clone(), Vec::new());
            for &literal in splits.get(&number).into_iter().flatten() {
                if oracle.may_divide(rest.condition, !literal)? {
                    own.push(rest.with(!literal));
                    rest = rest.with(literal);
                }
            }
            own.push(rest);
            parts.push(own);
        }
        let parts_of = |region: usize| (0..parts[region].len()).map(move |part| (region, part));
        let mut reached: IndexSet<(usize, usize)> = self.initial().into_iter().flat_map(parts_of).collect();
        let mut regions = Vec::new();
        while let Some(&(whole, part)) = reached.get_index(regions.len()) {
            let mut region = parts[whole][part].clone();
            for transition in std::mem::take(&mut region.transitions) {
                let block = self.block(&transition);
                for (whole, part) in parts_of(transition.to) {
                    let is_whole = parts[whole].len() == 1;
                    let condition = if is_whole {
                        transition.condition
                    } else {
                        block.guard.and(block.after(parts[whole][part].definition()))
                    };
                    if oracle.may_hold(region.condition.and(condition))? {
                        let to = reached.insert_full((whole, part)).0;
                        region.transitions.push(Transition { from: regions.len(), to, condition, ..transition });
                    }
                }
            }
            regions.push(region);
        }
        self.regions = regions;
        Ok(())
    }
}

pub fn sources(transitions: &[Transition]) -> Regions {
    transitions.iter().map(|transition| transition.from).collect()
}

/// The transitions of each strongly connected component that has any; one that another leads to comes first.
pub fn components(transitions: &[Transition]) -> Vec<Vec<Transition>> {
    let graph: DiGraphMap<usize, ()> = transitions.iter().map(|transition| (transition.from, transition.to)).collect();
    let groups = tarjan_scc(&graph);
    let numbered =
        groups.iter().enumerate().flat_map(|(number, regions)| regions.iter().map(move |&region| (region, number)));
    let group_of: BTreeMap<usize, usize> = numbered.collect();
    let mut components = vec![Vec::new(); groups.len()];
    for transition in transitions.iter().filter(|transition| group_of[&transition.from] == group_of[&transition.to]) {
        components[group_of[&transition.from]].push(*transition);
    }
    components.retain(|transitions| !transitions.is_empty());
    components
}
