//! k-induction (Sheeran, Singh and Stålmarck) over the blocks of one process, strengthened by inductive invariants:
//! no run fails within k blocks, and from a state inside the invariants none passes k blocks and fails in the next.

use std::collections::BTreeMap;

use cverify_abstraction::cut_points;
use cverify_model::{Budget, Expr, Goal, Invariant, LocationId, NodeKind, ProcessId, Sort, Stop, System};
use cverify_smt::{Executor, Flow, Prover, State, Symbols};

use crate::tuning::proofs::{DEEPEST, WORK_A_STEP};

/// The k that excludes every error, given that the invariants are inductive.
pub fn depth_of_proof(system: &System, invariants: &[Invariant], budget: &Budget) -> Result<Option<usize>, Stop> {
    if system.processes.len() != 1 {
        return Ok(None);
    }
    let cuts = cut_points(system, Goal::Error).remove(0);
    let mut unrolling = Unrolling { executor: Executor::new(system, Symbols::default()), cuts, invariants };
    let mut prover = Prover::new(budget);
    let mut base = BTreeMap::from([(LocationId(0), Flow::new(State::initial(system)))]);
    let mut step = unrolling.anywhere();
    for depth in 0..=DEEPEST {
        if prover.refutes(unrolling.advance(&mut step), Some(WORK_A_STEP))? {
            return Ok(Some(depth));
        }
        if !prover.refutes(unrolling.advance(&mut base), Some(WORK_A_STEP))? {
            break;
        }
    }
    Ok(None)
}

struct Unrolling<'a> {
    executor: Executor<'a>,
    cuts: Vec<bool>,
    invariants: &'a [Invariant],
}

impl Unrolling<'_> {
    fn anywhere(&mut self) -> BTreeMap<LocationId, Flow> {
        let (state, place) = (State::arbitrary(self.executor.system), self.executor.symbols.fresh(Sort::Bits(32)));
        let start = |Invariant { control, .. }: &Invariant| {
            let is_here = place.equals(Expr::bits(control[0].0.into(), 32));
            Some((control[0], self.executor.assume(Flow::new(state.clone()), is_here)?))
        };
        self.invariants.iter().filter_map(start).collect()
    }

    /// Takes one more block, and gives the condition that it fails.
    fn advance(&mut self, flows: &mut BTreeMap<LocationId, Flow>) -> Expr {
        let nodes = &self.executor.system.processes[0].nodes;
        let mut fails = Expr::bool(false);
        for (node, flow) in std::mem::take(flows) {
            let known =
                self.invariants.iter().filter(|it| it.control == [node]).map(|it| flow.state.evaluate(it.condition));
            let known = Expr::all(known);
            let Some(flow) = self.executor.assume(flow, known) else { continue };
            for (to, flow) in self.executor.block(ProcessId(0), node, flow, &|node| self.cuts[node]) {
                if nodes[to].kind == NodeKind::Error {
                    fails = fails.or(self.executor.condition(&flow));
                } else {
                    self.executor.gather(flows, to, flow);
                }
            }
        }
        fails
    }
}
