//! Makes a counterexample to a safety property easier to read: fewer switches between threads, and fewer steps.
//!
//! It drops iterations, as a rule callbacks that play no part, and drops or joins contexts, as long as the interpreter
//! confirms that the run still fails at the same place.

use std::cmp::Reverse;
use std::ops::Range;

use cverify_model::{Action, LocationKind, Model, Move, ProcedureId, Trace, Witness};

use super::job::Job;
use super::judge::rests_on_guess;
use crate::tuning::{MAX_REPLAYED_STEPS, MAX_STEPS_FOR_ITERATIONS, STEPS_PER_TRIAL};

pub fn with_fewer_switches(job: &Job, trace: Trace) -> Trace {
    // A net has one thread, and its run may be that of another model.
    if trace.is_reordered || job.shared.net.is_some() || !trace.witness.repetitions.is_empty() {
        return trace;
    }
    // Without a write that is dropped, a read may get what the model has only guessed.
    let shorter = with_joined_contexts(job, without_idle_iterations(job, trace.clone()));
    if shorter.guess.is_some() && rests_on_guess(job, &shorter) { trace } else { shorter }
}

fn with_joined_contexts(job: &Job, mut trace: Trace) -> Trace {
    let mut trials = MAX_REPLAYED_STEPS / (trace.witness.moves.len() + STEPS_PER_TRIAL);
    let mut at = 0;
    while at + 1 < contexts(&trace.witness.moves).len() {
        let simpler = variants(&contexts(&trace.witness.moves), at).into_iter().find_map(|moves| {
            trials = trials.checked_sub(1)?;
            let witness = Witness::finite(trace.witness.initial.clone(), moves);
            job.replay(&witness).ok().filter(|shorter| (place(shorter), shorter.raced) == (place(&trace), trace.raced))
        });
        match simpler {
            Some(simpler) => (trace, at) = (simpler, at.saturating_sub(1)),
            None if trials == 0 => break,
            None => at += 1,
        }
    }
    trace
}

fn place(trace: &Trace) -> Option<cverify_model::Span> {
    trace.steps.last().map(|step| step.span)
}

/// It tries to drop many at once, and fewer where that fails, so that a long run soon gets cheap to replay.
fn without_idle_iterations(job: &Job, mut trace: Trace) -> Trace {
    let (mut steps, mut kept, mut at_once) = (MAX_STEPS_FOR_ITERATIONS, 0, usize::MAX);
    loop {
        // Thread by thread, and from the last, since that leaves the earlier ones where they are.
        let mut all = iterations(&job.model, &trace.witness.moves);
        all.sort_by_key(|(thread, moves)| Reverse((*thread, moves.start)));
        let untried = all.get(kept..).unwrap_or_default();
        let of_thread = untried.iter().take_while(|it| it.0 == untried[0].0);
        let dropped: Vec<_> = of_thread.take(at_once).collect();
        let left = steps.checked_sub(trace.witness.moves.len() + STEPS_PER_TRIAL);
        let (Some(&&(thread, _)), Some(left)) = (dropped.first(), left) else { return trace };
        let (mut witness, mut positions) = (trace.witness.clone(), 0..);
        let is_dropped = |at: usize| dropped.iter().any(|(_, moves)| moves.contains(&at));
        witness.moves.retain(|step| positions.next().is_some_and(|at| step.thread != thread || !is_dropped(at)));
        steps = left;
        match job
            .replay(&witness)
            .ok()
            .filter(|shorter| shorter.finding == trace.finding && place(shorter) == place(&trace))
        {
            Some(shorter) => (trace, at_once) = (shorter, at_once.saturating_mul(2)),
            None if dropped.len() > 1 => at_once = dropped.len() / 2,
            None => (kept, at_once) = (kept + 1, usize::MAX),
        }
    }
}

/// For each step that is optional or ends an idle wait: its thread, and the moves from there until that thread is back at the
/// same place, or to the end.
fn iterations(model: &Model, moves: &[Move]) -> Vec<(usize, Range<usize>)> {
    let mut stacks: Vec<Vec<ProcedureId>> = model.processes.iter().map(|&process| vec![process]).collect();
    let mut places = Vec::new();
    for step in moves {
        let Some(&procedure) = stacks[step.thread].last() else { break };
        let transition = &model.procedures[procedure].transitions[step.transition];
        let begins =
            transition.optional || model.procedures[procedure].locations[transition.from].kind == LocationKind::Idle;
        places.push(((step.thread, stacks[step.thread].len(), procedure, transition.from), begins));
        match transition.action {
            Action::Call { procedure, .. } => stacks[step.thread].push(procedure),
            Action::Return { .. } => _ = stacks[step.thread].pop(),
            Action::Spawn { procedure, .. } => stacks.push(vec![procedure]),
            _ => {}
        }
    }
    let iteration = |(start, (place, _)): (usize, &(_, bool))| {
        let end = (start + 1..places.len()).find(|&later| places[later].0 == *place);
        (moves[start].thread, start..end.unwrap_or(moves.len()))
    };
    places.iter().enumerate().filter(|(_, (_, begins))| *begins).map(iteration).collect()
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
