//! Proofs for lists and trees of any size: symbolic execution that, at loop heads, folds the blocks to which no
//! variable points into a tree grammar, after the forest automata of Habermehl, Holík, Rogalewicz, Šimáček and Vojnar.
//!
//! Invariant: every state in which a run reaches a loop head is, up to the numbers of its blocks, an instance of a
//! stored summary. A fault in a summary may be spurious, so this only proves.

mod fold;
mod grammar;
mod layout;
mod summary;
mod unfold;

use std::collections::BTreeSet;

use cverify_analysis::FlowGraph;
use cverify_model::{Budget, Expr, Kind, LocationId, LocationKind, Model, ProcedureId, Stop, VarId};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::data::Scalar;
use super::live::LiveValues;
use super::machine::{Machine, State};
use super::oracle::{Feasibility, Oracle};
use super::{Answer, SearchGoal};
use crate::tuning::shapes::{MAX_CALL_DEPTH, MAX_SUMMARIES};
use grammar::Precision;
use layout::Layout;
use summary::{GaveUp, Outline, Summariser, Summary};
use unfold::Folded;

/// Tried side by side, the earlier ones with more of the work, each until it meets a fault.
const PRECISIONS: [Precision; 4] = [
    Precision { values: 8, tells_contents: false, heights: 0, prefers_late_fields: false },
    Precision { values: 20, tells_contents: true, heights: 0, prefers_late_fields: false },
    Precision { values: 40, tells_contents: false, heights: 24, prefers_late_fields: false },
    Precision { values: 8, tells_contents: false, heights: 0, prefers_late_fields: true },
];

/// A symbolic state and the blocks that it holds only as a grammar.
type Configuration = (State, Folded);

pub fn prove(model: &Model, goal: &SearchGoal, budget: &Budget) -> Answer {
    let observed = goal.state.map(|bad| bad(&[]));
    let layout = match Layout::of(model, observed) {
        Ok(layout) => layout,
        Err(why) => return Answer::Unknown(why.into()),
    };
    let machine = Machine::new(model);
    let analysis = |precision| {
        let summariser = Summariser::new(&machine, &layout, LiveValues::new(&machine, goal), precision, goal.leaks);
        Analysis {
            machine: &machine,
            layout: &layout,
            goal,
            observed,
            budget,
            summariser,
            precision,
            oracle: Oracle::new(budget),
            loop_heads: model.procedures.iter().map(FlowGraph::loop_heads).collect(),
            accesses: FxHashMap::default(),
            summaries: IndexMap::default(),
            changed: BTreeSet::new(),
            work: 0,
        }
    };
    let mut analyses: Vec<Analysis> = PRECISIONS.into_iter().map(analysis).collect();
    let mut reason = "";
    while let Some(next) = (0..analyses.len()).min_by_key(|&at| analyses[at].work << at.min(2)) {
        match analyses[next].advance() {
            Ok(()) if analyses[next].changed.is_empty() => return Answer::Absent,
            Ok(()) => {}
            Err(GaveUp::Stopped(stop)) => return Answer::Unknown(stop.to_string()),
            Err(GaveUp::Imprecise(why)) => {
                analyses.remove(next);
                reason = why;
            }
        }
    }
    Answer::Unknown(reason.into())
}

struct Analysis<'a> {
    machine: &'a Machine<'a>,
    layout: &'a Layout,
    goal: &'a SearchGoal<'a>,
    observed: Option<Expr>,
    budget: &'a Budget,
    summariser: Summariser<'a>,
    precision: Precision,
    oracle: Oracle,
    loop_heads: Vec<Vec<bool>>,
    /// By place: the arrays of the heap that are read or written there, with the index, inner accesses first.
    accesses: FxHashMap<(ProcedureId, LocationId), Vec<(VarId, Expr)>>,
    summaries: IndexMap<Outline, Summary, FxBuildHasher>,
    changed: BTreeSet<usize>,
    work: u64,
}

impl Analysis<'_> {
    /// Explores from the start, or from one summary that has changed. The proof is whole when none is left.
    fn advance(&mut self) -> Result<(), GaveUp> {
        match self.changed.pop_first() {
            None => self.explore((self.machine.start(), Folded::default())),
            Some(_) if self.summaries.len() > MAX_SUMMARIES => Err(GaveUp::Imprecise("the heap takes too many shapes")),
            Some(next) => self.explore(self.summariser.instantiate(&self.summaries[next])),
        }
    }

    fn spend(&mut self, work: u64) -> Result<(), Stop> {
        self.work += work;
        self.budget.spend(work)
    }

    /// Follows every path from the state to its next loop head.
    fn explore(&mut self, start: Configuration) -> Result<(), GaveUp> {
        let mut pending = vec![start];
        while let Some((state, folded)) = pending.pop() {
            self.spend(4)?;
            if let Some(cases) = self.unfold_what_is_accessed(&state, &folded)? {
                pending.extend(cases);
                continue;
            }
            self.examine(&state)?;
            if self.machine.has_ended(&state) {
                continue;
            }
            let candidates = self.machine.candidates(&state);
            if self.goal.leaks && self.machine.may_stop(&state, &candidates) {
                self.summariser.summarise(&state, &folded)?;
            }
            for candidate in candidates {
                let mut next = state.clone();
                match self.oracle.ask(&state.constraints, candidate.guard, true)? {
                    Feasibility::Feasible(sample) => next.constraints.sample = sample,
                    Feasibility::Infeasible => continue,
                    Feasibility::Undecided => return Err(GaveUp::Imprecise("the solver gave up on a path")),
                }
                self.machine.step(&mut next, 0, candidate.transition, Some(candidate.guard));
                let frame = &next.threads[0];
                if self.loop_heads[frame.procedure][frame.location] && !self.machine.has_ended(&next) {
                    self.store(&next, &folded)?;
                } else {
                    pending.push((next, folded.clone()));
                }
            }
        }
        Ok(())
    }

    fn store(&mut self, state: &State, folded: &Folded) -> Result<(), GaveUp> {
        let mut summary = self.summariser.summarise(state, folded)?;
        self.spend(40 + 20 * summary.shape.size() as u64)?;
        let outline = summary.outline();
        if let Some(old) = self.summaries.get(&outline) {
            summary.shape.include(&old.shape, self.precision);
            if summary.shape == old.shape {
                return Ok(());
            }
        }
        self.changed.insert(self.summaries.insert_full(outline, summary).0);
        Ok(())
    }

    /// The cases of the first folded block that the next step would touch a pointer to, if there is one.
    fn unfold_what_is_accessed(
        &mut self,
        state: &State,
        folded: &Folded,
    ) -> Result<Option<Vec<Configuration>>, GaveUp> {
        let (machine, frame) = (self.machine, &state.threads[0]);
        let accesses = self.accesses.entry((frame.procedure, frame.location)).or_insert_with(|| {
            let steps = machine.outgoing[frame.procedure][frame.location].iter();
            let of_steps = steps.flat_map(|&step| machine.transition(frame, step).expressions());
            let of_faults = machine.location(frame).faults.iter().map(|fault| fault.condition);
            heap_accesses(of_steps.chain(of_faults).chain(self.observed))
        });
        for &(array, index) in accesses.iter() {
            let Scalar::Known(index) = machine.view(state, 0).scalar(index) else {
                return Err(GaveUp::Imprecise("an address is not fixed"));
            };
            if let Some(link) = folded.link_at(machine.model, array, index) {
                return Ok(Some(folded.unfold(link, state, machine, self.layout)));
            }
        }
        Ok(None)
    }

    fn examine(&mut self, state: &State) -> Result<(), GaveUp> {
        let frame = &state.threads[0];
        let location = self.machine.location(frame);
        if frame.depth > MAX_CALL_DEPTH || matches!(location.kind, LocationKind::Unsupported(_)) {
            return Err(GaveUp::Imprecise("recursion, or something that is not modelled"));
        }
        for bad in self.goal.faults_at(location).chain(self.observed) {
            let bad = self.machine.view(state, 0).scalar(bad).to_expr(bad.sort());
            if !bad.is_false() && !matches!(self.oracle.ask(&state.constraints, bad, true)?, Feasibility::Infeasible) {
                return Err(GaveUp::Imprecise("the shapes of the heap do not rule out a fault"));
            }
        }
        Ok(())
    }
}

fn heap_accesses(expressions: impl Iterator<Item = Expr>) -> Vec<(VarId, Expr)> {
    let mut accesses = BTreeSet::new();
    for expr in expressions {
        expr.visit(|part| {
            if let Kind::Select(array, index) | Kind::Store(array, index, _) = part.kind() {
                accesses.extend(layout::own_array(array).map(|array| (index, array)));
            }
            true
        });
    }
    // Expressions are ordered by size, so an index comes after those inside it.
    accesses.into_iter().map(|(index, array)| (array, index)).collect()
}
