//! LTL: a search of the product with the automaton of violations, for its sink or for a fair accepting component.
//!
//! The product grows in rounds, each as large as all before it and followed by a search for components. That stops
//! soon after the first cycle is there, at no more than twice the cost of one search. Half of a round goes breadth
//! first, which gives short runs; the other half goes depth first, which closes long cycles.

use std::collections::VecDeque;

use cverify_model::{Budget, Ltl, Outcome, Query, Run, System};

use super::graph::{Arc, Graph, NOBODY, Path};
use super::{Space, with_space};
use crate::automaton::Automaton;
use crate::explicit::machine::Code;
use crate::explicit::outcome::GiveUp;
use crate::explicit::reduction::Reductions;
use crate::explicit::table::Table;
use crate::tuning::explicit::FIRST_LTL_ROUND;

pub fn check(system: &System, formula: &Ltl, reductions: Reductions, budget: &Budget) -> Result<Outcome, GiveUp> {
    let automaton = &Automaton::violations(formula, budget)?;
    let reductions = if formula.uses_next() { Reductions::NONE } else { reductions };
    with_space(system, &Query::Ltl(formula.clone()), reductions, budget, |space| {
        space.require_room(automaton)?;
        let atoms = automaton.atoms.iter().map(|&atom| space.machine.evaluator.compile(atom)).collect();
        let (pairs, graph, pending) = (Table::new(1), Graph::default(), VecDeque::new());
        match (Product { space, automaton, atoms, pairs, graph, pending }).search(formula.uses_next())? {
            Some(run) => Ok(Outcome::violated(run)),
            None if space.is_sampled => Err(GiveUp::Sampled),
            None => Ok(Outcome::holds()),
        }
    })
}

struct Product<'a, 'b> {
    space: &'b mut Space<'a>,
    automaton: &'b Automaton,
    atoms: Vec<Code>,
    /// The automaton's state above the system's.
    pairs: Table,
    graph: Graph,
    pending: VecDeque<u32>,
}

impl Product<'_, '_> {
    fn search(&mut self, counts_steps: bool) -> Result<Option<Run>, GiveUp> {
        (0..self.space.initial).for_each(|state| _ = self.node(state, 0));
        let mut round = FIRST_LTL_ROUND;
        while !self.pending.is_empty() && !self.space.is_hopeless() {
            for turn in 0..round {
                let next = if turn < round / 2 { self.pending.pop_front() } else { self.pending.pop_back() };
                let Some(node) = next else { break };
                if self.expand(node)? {
                    return Ok(Some(self.run_to_sink(node, counts_steps)));
                }
            }
            if let Some((stem, cycle)) = self.find_lasso()? {
                let start = stem.first().unwrap_or(&cycle[0]).0;
                return Ok(Some(self.space.run(start, &stem, &cycle)));
            }
            self.space.budget.report(&format!("explicit: {} states", self.space.states.len()));
            round = self.pairs.len() as usize;
        }
        Ok(None)
    }

    fn node(&mut self, state: u32, obligations: usize) -> u32 {
        let (node, is_new) = self.pairs.insert(&[(obligations as u64) << 32 | u64::from(state)]);
        self.pending.extend(is_new.then_some(node));
        node
    }

    fn state(&self, node: u32) -> u32 {
        self.pairs.row(node)[0] as u32
    }

    fn obligations(&self, node: u32) -> usize {
        (self.pairs.row(node)[0] >> 32) as usize
    }

    /// Returns whether reading the node's state takes the automaton to its sink.
    fn expand(&mut self, node: u32) -> Result<bool, GiveUp> {
        let (state, automaton) = (self.state(node), self.automaton);
        let Space { machine, states, .. } = self.space;
        let bits = self.atoms.iter().rev().map(|&atom| machine.evaluator.value(atom, states.row(state)));
        let letter = bits.fold(0, |letter, bit| letter << 1 | bit);
        self.space.require_set_data()?;
        let mut arcs = Vec::new();
        for (transition, code) in (0..=u16::MAX).zip(&automaton.states[self.obligations(node)]) {
            if !code.guard.admits(letter) {
                continue;
            }
            if Some(code.to) == automaton.sink {
                return Ok(true);
            }
            self.space.expand(state)?;
            for at in 0..self.space.graph.arcs(state).len() {
                let Arc { to, mover, .. } = self.space.graph.arcs(state)[at];
                arcs.push(Arc { to: self.node(to, code.to), mover, transition });
            }
        }
        self.space.machine.work += 4 * arcs.len() as u64;
        self.graph.set_arcs(node, &arcs);
        Ok(false)
    }

    /// The shortest path from an initial node to one that is wanted, and that node.
    fn stem(&self, is_wanted: impl Fn(u32) -> bool) -> Option<(Path, u32)> {
        self.graph.path_to(0..self.space.initial, |_| true, is_wanted)
    }

    fn project(&self, path: Path) -> Path {
        path.into_iter().map(|(from, arc)| (self.state(from), Arc { to: self.state(arc.to), ..arc })).collect()
    }

    fn run_to_sink(&mut self, last: u32, counts_steps: bool) -> Run {
        let stem = self.project(self.stem(|node| node == last).expect("every node has been reached").0);
        let repeats = stem.last().filter(|(_, arc)| counts_steps && arc.mover == NOBODY);
        let start = stem.first().map_or(last, |&(first, _)| first);
        self.space.run(start, &stem, &repeats.into_iter().copied().collect())
    }

    /// A stem and a cycle of the system.
    fn find_lasso(&self) -> Result<Option<(Path, Path)>, GiveUp> {
        let marks = |from, arc: Arc| Some(self.automaton.states[self.obligations(from)][arc.transition as usize].marks);
        let (nodes, own) = (self.pairs.len(), (self.automaton.all_marks(), marks));
        let cycles = self.space.fair_cycles(&self.graph, nodes, |node| self.state(node), own)?;
        Ok(cycles.iter().filter(|cycles| (0..nodes).any(|node| cycles.contains(node))).find_map(|cycles| {
            let (stem, entry) = self.stem(|node| cycles.contains(node))?;
            Some((self.project(stem), self.project(cycles.cycle(entry))))
        }))
    }
}
