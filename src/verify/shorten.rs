//! Makes a counterexample to a safety property easier to read: fewer switches between threads, and fewer steps.
//!
//! It drops or joins contexts as long as the interpreter confirms that the run still fails at the same place.

use cverify_model::{Move, Trace, Witness};

use super::job::Job;

/// The most steps that all trials together may replay.
const MAX_REPLAYED_STEPS: usize = 40_000;
/// What starting a replay costs, in steps.
const STEPS_PER_TRIAL: usize = 100;

pub fn with_fewer_switches(job: &Job, mut trace: Trace) -> Trace {
    let place = |trace: &Trace| trace.steps.last().map(|step| step.span);
    let mut trials = MAX_REPLAYED_STEPS / (trace.witness.moves.len() + STEPS_PER_TRIAL);
    let mut at = 0;
    while at + 1 < contexts(&trace.witness.moves).len() {
        let simpler = variants(&contexts(&trace.witness.moves), at).into_iter().find_map(|moves| {
            trials = trials.checked_sub(1)?;
            let witness = Witness { initial: trace.witness.initial.clone(), moves, lasso: None };
            job.replay(&witness).ok().filter(|shorter| place(shorter) == place(&trace))
        });
        match simpler {
            Some(simpler) => (trace, at) = (simpler, at.saturating_sub(1)),
            None if trials == 0 => break,
            None => at += 1,
        }
    }
    trace
}

fn contexts(moves: &[Move]) -> Vec<&[Move]> {
    moves.chunk_by(|one, next| one.thread == next.thread).collect()
}

/// Runs with fewer contexts: without the one at `at`, or with it next to its thread's following one.
fn variants(contexts: &[&[Move]], at: usize) -> Vec<Vec<Move>> {
    let mut order = contexts.to_vec();
    let Some(next) = (at + 1..order.len()).find(|&later| order[later][0].thread == order[at][0].thread) else {
        order.remove(at);
        return vec![order.concat()];
    };
    let mut postponed = order.clone();
    postponed[at..next].rotate_left(1);
    order[at + 1..=next].rotate_right(1);
    vec![order.concat(), postponed.concat()]
}
