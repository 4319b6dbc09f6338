//! Checks the base case and the step of k-induction, one sequence of cut points at a time.

use cverify_abstraction::cut_points;
use cverify_model::{Budget, Expr, Goal, InductiveProof, LocationId, NodeKind, ProcessId};
use cverify_smt::{Executor, Flow, State, Symbols};

use super::implication::{Implications, Rejection};

/// No run fails in its first `depth` blocks, and none from inside the invariants passes as many and fails in the next.
pub fn check(proof: &InductiveProof, depth: usize, budget: &Budget) -> Result<(), Rejection> {
    let (system @ cverify_model::System { processes, .. }, Goal::Error) = (&proof.system, proof.goal) else {
        return Err(Rejection::Goal);
    };
    let [process] = &processes[..] else { return Err(Rejection::Goal) };
    let cuts = cut_points(system, Goal::Error).remove(0);
    let (mut executor, mut implications) = (Executor::new(system, Symbols::default()), Implications::new(budget));
    let anywhere = proof.invariants.iter().map(|it| (it.control[0], Flow::new(State::arbitrary(system)), 0, false));
    let mut paths = Vec::from_iter(anywhere.chain([(LocationId(0), Flow::new(State::initial(system)), 0, true)]));
    while let Some((node, flow, passed, is_base)) = paths.pop() {
        budget.spend(1)?;
        let known = proof.invariants.iter().filter(|it| it.control == [node]);
        let known = Expr::all(known.map(|it| flow.state.evaluate(it.condition)));
        let Some(flow) = executor.assume(flow, known) else { continue };
        for (to, flow) in executor.block(ProcessId(0), node, flow, &|node| cuts[node]) {
            if process.nodes[to].kind == NodeKind::Error && (is_base || passed == depth) {
                implications.require(executor.condition(&flow), Expr::bool(false), Rejection::Goal)?;
            } else if passed + usize::from(is_base) < depth {
                paths.push((to, flow, passed + 1, is_base));
            }
        }
    }
    Ok(())
}
