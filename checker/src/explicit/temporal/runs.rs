//! The runs that satisfy a path formula of CTL*, from every state at once (Emerson and Lei, 1987): the state graph,
//! labelled with the formula's operands, in product with the formula's automaton.

use cverify_model::Connective;
use fixedbitset::FixedBitSet;

use super::Space;
use super::graph::{Arc, Cycles, Graph, Path};
use crate::automaton::Automaton;
use crate::explicit::outcome::GiveUp;

/// A node is a state's number, plus the number of states for each state of the automaton before its own.
pub struct Runs<'a> {
    space: &'a Space<'a>,
    automaton: Automaton,
    graph: Graph,
    nodes: u32,
    /// Where a finite run has shown enough, and where the automaton can go on.
    shown: FixedBitSet,
    alive: FixedBitSet,
}

impl<'a> Runs<'a> {
    /// `operands` has the states in which each of the formula's holds.
    pub fn satisfying(space: &'a Space, path: &cverify_model::Path, operands: &[&FixedBitSet]) -> Result<Self, GiveUp> {
        let (automaton, count) = (Automaton::violations(&!path.shape().clone(), space.budget)?, space.states.len());
        space.require_room(&automaton)?;
        let nodes = u32::try_from(count as usize * automaton.states.len()).map_err(|_| GiveUp::TooManyConditions)?;
        let [mut shown, mut alive] = [(); 2].map(|()| FixedBitSet::with_capacity(nodes as usize));
        let mut graph = Graph::default();
        for state in 0..count {
            space.budget.spend(1 + automaton.states.len() as u64 / 4)?;
            let mut truth = |node: Connective<bool>| match node {
                Connective::Constant(value) => value,
                Connective::Operand(number) => operands[number][state as usize],
                Connective::Not(inner) => !inner,
                Connective::And(left, right) => left && right,
                Connective::Or(left, right) => left || right,
            };
            let bits = automaton.atoms.iter().rev().map(|&atom| cverify_model::Path::fold(atom, &mut truth));
            let letter = bits.fold(0, |letter, bit| letter << 1 | u64::from(bit));
            for (node, transitions) in (state..nodes).step_by(count as usize).zip(&automaton.states) {
                let mut arcs = Vec::new();
                for (transition, code) in (0..=u16::MAX).zip(transitions).filter(|it| it.1.guard.admits(letter)) {
                    alive.insert(node as usize);
                    shown.extend((Some(code.to) == automaton.sink).then_some(node as usize));
                    let lifted = |arc: &Arc| Arc { to: code.to as u32 * count + arc.to, transition, ..*arc };
                    arcs.extend(space.graph.arcs(state).iter().map(lifted));
                }
                graph.set_arcs(node, &arcs);
            }
        }
        Ok(Runs { space, automaton, graph, nodes, shown, alive })
    }

    fn cycles(&self) -> Result<Vec<Cycles<'_>>, GiveUp> {
        let count = self.space.states.len();
        let marks =
            move |from, arc: Arc| Some(self.automaton.states[(from / count) as usize][arc.transition as usize].marks);
        Ok(self.space.fair_cycles(
            &self.graph,
            self.nodes,
            move |node| node % count,
            (self.automaton.all_marks(), marks),
        )?)
    }

    /// The states from which one starts, if a state that `is_open` may lead anywhere.
    pub fn starts(&self, is_open: impl Fn(u32) -> bool) -> Result<FixedBitSet, GiveUp> {
        let (cycles, count, mut ends) = (self.cycles()?, self.space.states.len(), self.shown.clone());
        let lasts = |&node: &usize| is_open(node as u32 % count) || cycles.iter().any(|it| it.contains(node as u32));
        ends.extend(self.alive.ones().filter(lasts));
        let reached = self.graph.predecessors(self.nodes).spread_back(|_| true, ends);
        let mut starts = FixedBitSet::with_capacity(count as usize);
        starts.extend(reached.ones().take_while(|&node| node < count as usize));
        Ok(starts)
    }

    /// The stem and the cycle, which may be empty, of one that starts in this state.
    pub fn one_from(&self, state: u32) -> Result<(Path, Path), GiveUp> {
        let (cycles, count) = (self.cycles()?, self.space.states.len());
        let cycle_at = |node| cycles.iter().find(|it| it.contains(node)).filter(|_| !self.shown[node as usize]);
        let is_end = |node| self.shown[node as usize] || cycle_at(node).is_some();
        let (stem, end) =
            self.graph.path_to(state..state + 1, |_| true, is_end).expect("a label has a run that shows it");
        let project = |path: Path| {
            path.into_iter().map(|(from, arc)| (from % count, Arc { to: arc.to % count, ..arc })).collect()
        };
        Ok((project(stem), project(cycle_at(end).map_or(Path::new(), |it| it.cycle(end)))))
    }
}
