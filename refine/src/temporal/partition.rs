//! The abstraction: the states at each place are divided into cells, and a link says that an arc may lead from one
//! cell to another.
//!
//! Invariant: every reachable state lies in just one cell, and every step between reachable states has a link.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{Expr, Stop};
use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::invariants::Ranges;
use super::machine::{Arc, Machine};
use crate::oracle::Oracle;

pub type Cells = BTreeSet<usize>;

#[derive(Clone)]
pub struct Cell {
    pub place: usize,
    /// Their conjunction tells the cell from the others of its place.
    pub literals: Vec<Expr>,
    /// What is true in those of its states that are reachable.
    pub ranges: Ranges,
    /// The literals and the ranges.
    pub condition: Expr,
    pub links: Vec<Link>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub arc: usize,
    pub to: usize,
    /// That the arc is taken and leads into the cell.
    pub condition: Expr,
}

pub struct Partition<'a> {
    pub machine: &'a Machine<'a>,
    /// In breadth-first order.
    pub cells: Vec<Cell>,
}

impl Cell {
    pub fn definition(&self) -> Expr {
        self.literals.iter().fold(Expr::bool(true), |so_far, &literal| so_far.and(literal))
    }

    fn with(&self, literal: Expr) -> Cell {
        Cell {
            literals: [&self.literals[..], &[literal]].concat(),
            condition: self.condition.and(literal),
            ..self.clone()
        }
    }
}

impl<'a> Partition<'a> {
    /// One cell for each place.
    pub fn new(machine: &'a Machine<'a>) -> Partition<'a> {
        let link = |from, arc: usize| Link { from, arc, to: machine.arcs[arc].to, condition: machine.arcs[arc].guard };
        let cell = |place: usize| Cell {
            place,
            literals: Vec::new(),
            ranges: Ranges::default(),
            condition: Expr::bool(true),
            links: machine.places[place].arcs.iter().map(|&arc| link(place, arc)).collect(),
        };
        Partition { machine, cells: (0..machine.places.len()).map(cell).collect() }
    }

    pub fn all(&self) -> Cells {
        (0..self.cells.len()).collect()
    }

    pub fn initial(&self) -> Cells {
        (0..self.cells.len()).take_while(|&cell| self.cells[cell].place == 0).collect()
    }

    pub fn arc(&self, link: &Link) -> &'a Arc {
        &self.machine.arcs[link.arc]
    }

    /// That the link is taken.
    pub fn step(&self, link: &Link) -> Expr {
        self.cells[link.from].condition.and(link.condition)
    }

    /// The links that stay inside a set.
    pub fn links_within(&self, cells: &Cells) -> Vec<Link> {
        cells
            .iter()
            .flat_map(|&cell| &self.cells[cell].links)
            .filter(|link| cells.contains(&link.to))
            .copied()
            .collect()
    }

    /// The targets, and the cells from which links lead to them through `within`.
    pub fn leading_to(&self, mut targets: Cells, within: &Cells) -> Cells {
        let mut sources = vec![Vec::new(); self.cells.len()];
        within.iter().flat_map(|&cell| &self.cells[cell].links).for_each(|link| sources[link.to].push(link.from));
        let mut pending: Vec<usize> = targets.iter().copied().collect();
        while let Some(cell) = pending.pop() {
            pending.extend(sources[cell].iter().filter(|&&source| targets.insert(source)));
        }
        targets
    }

    /// The sources, and the cells to which links lead from them through `within`.
    pub fn reached_from(&self, mut sources: Cells, within: &Cells) -> Cells {
        let mut pending: Vec<usize> = sources.iter().copied().collect();
        while let Some(cell) = pending.pop() {
            let targets = self.cells[cell].links.iter().map(|link| link.to);
            pending.extend(targets.filter(|target| within.contains(target) && sources.insert(*target)));
        }
        sources
    }

    /// Cuts each listed cell into the part where all its literals are true, and a part for each that is the first to
    /// be false. Then drops the links that cannot be taken and the cells that cannot be reached.
    pub fn split(&mut self, cuts: &BTreeMap<usize, Vec<Expr>>, oracle: &mut Oracle) -> Result<(), Stop> {
        let mut parts = Vec::new();
        for (number, cell) in self.cells.iter().enumerate() {
            let (mut rest, mut own) = (cell.clone(), Vec::new());
            for &literal in cuts.get(&number).into_iter().flatten() {
                if oracle.may_hold(rest.condition.and(!literal))? && oracle.may_hold(rest.condition.and(literal))? {
                    own.push(rest.with(!literal));
                    rest = rest.with(literal);
                }
            }
            own.push(rest);
            parts.push(own);
        }
        let parts_of = |cell: usize| (0..parts[cell].len()).map(move |part| (cell, part));
        let mut reached: IndexSet<(usize, usize)> = self.initial().into_iter().flat_map(parts_of).collect();
        let mut cells = Vec::new();
        while let Some(&(whole, part)) = reached.get_index(cells.len()) {
            let mut cell = parts[whole][part].clone();
            for link in std::mem::take(&mut cell.links) {
                let arc = self.arc(&link);
                for (whole, part) in parts_of(link.to) {
                    let is_whole = parts[whole].len() == 1;
                    let condition = if is_whole {
                        link.condition
                    } else {
                        arc.guard.and(arc.after(parts[whole][part].definition()))
                    };
                    if oracle.may_hold(cell.condition.and(condition))? {
                        let to = reached.insert_full((whole, part)).0;
                        cell.links.push(Link { from: cells.len(), arc: link.arc, to, condition });
                    }
                }
            }
            cells.push(cell);
        }
        self.cells = cells;
        Ok(())
    }
}

/// The links of each strongly connected component that has any; one that another leads to comes first.
pub fn components(links: &[Link]) -> Vec<Vec<Link>> {
    let graph: DiGraphMap<usize, ()> = links.iter().map(|link| (link.from, link.to)).collect();
    let groups = tarjan_scc(&graph);
    let numbered = groups.iter().enumerate().flat_map(|(number, cells)| cells.iter().map(move |&cell| (cell, number)));
    let group_of: BTreeMap<usize, usize> = numbered.collect();
    let mut components = vec![Vec::new(); groups.len()];
    for link in links.iter().filter(|link| group_of[&link.from] == group_of[&link.to]) {
        components[group_of[&link.from]].push(*link);
    }
    components.retain(|links| !links.is_empty());
    components
}
