//! Safety of several processes, by rounds of round-robin scheduling (the lazy sequentialisation of Inverso, Tomasco,
//! Fischer, La Torre and Parlato, 2014).
//!
//! Each process is unrolled once, alone, with a fresh symbol for whatever it reads that another may write ([`thread`]).
//! A schedule then says how far each process gets in each round, and ties those symbols to the memory of that moment
//! ([`schedule`]). Every prefix of a run is a schedule too, so only the last state is tested. Rounds and iterations
//! grow together; a proof needs as many rounds as the unrolled program has ways to switch.

mod schedule;
mod thread;

use cverify_analysis::{FlowGraph, Loops};
use cverify_model::{Budget, Goal, Outcome, Stop, System};
use cverify_smt::{Executor, Symbols};

use super::effort::{Effort, Questions, Search};
use super::unroll::Depth;
use super::{Options, cut_short, solver_gave_up};
use crate::tuning::bounded::FIRST_FREE_VISITS_OF_THREADS;
use schedule::Schedule;
use thread::{Sharing, Thread};

pub fn check(system: &System, goal: Goal, options: &Options, budget: &Budget) -> Result<Outcome, Stop> {
    let Some(sharing) = Sharing::of(system, goal) else {
        return Ok(Outcome::unknown("bounded checking of threads cannot compare whole arrays"));
    };
    let loops: Vec<Loops> = system.processes.iter().map(FlowGraph::loops).collect();
    let mut depth = Depth::first(options.bound, FIRST_FREE_VISITS_OF_THREADS);
    let (mut effort, mut rounds) = (Effort::new(), 2);
    for attempt in 0.. {
        let mut executor = Executor::new(system, Symbols::default());
        let (threads, extent) = Thread::unroll_all(&mut executor, &sharing, &loops, depth, budget)?;
        let enough = enough_rounds(&threads);
        rounds = enough.min(rounds);
        budget.report(&format!("bmc: {rounds} rounds of scheduling, {} iterations of each loop", depth.iterations));
        let schedule = Schedule::new(&mut executor, &sharing, &threads, rounds, options.bound, budget)?;
        let finish = |mut outcome: Outcome| {
            outcome.statistics = vec![("laps", depth.iterations as u64), ("rounds of scheduling", rounds as u64)];
            Ok(outcome)
        };
        let next = depth.next(extent);
        let questions = Questions {
            is_faulty: schedule.violates(&mut executor, goal),
            is_cut_off: schedule.is_cut_off(),
            visits: extent.visits * rounds,
            is_deepest: next.is_none(),
            can_prove: rounds == enough,
        };
        let is_whole = match effort.ask(&questions, budget)? {
            Search::Fault(solution) => return finish(Outcome::violated(schedule.run(system, &solution))),
            Search::TooHard => return Ok(solver_gave_up()),
            Search::NoFault { is_whole } => is_whole,
        };
        match next {
            _ if is_whole && rounds == enough => return finish(Outcome::holds()),
            Some(next) if !is_whole && (attempt % 2 == 0 || rounds == enough) => depth = next,
            None if rounds == enough => break,
            // Few faults need many rounds, so a proof that is near is tried at once.
            None if rounds >= 3 && enough <= 4 * rounds => rounds = enough,
            _ => rounds += rounds.div_ceil(3),
        }
    }
    Ok(cut_short(options))
}

/// Rounds that hold every interleaving. Each round but the first begins with a switch back to an earlier process, and
/// every switch has a process other than the longest on one side.
fn enough_rounds(threads: &[Thread]) -> usize {
    let segments: Vec<usize> = threads.iter().map(|thread| thread.segments).collect();
    let (all, longest) = (segments.iter().sum::<usize>(), segments.iter().copied().max().unwrap_or(0));
    let is_outermost = segments.first() == Some(&longest) || segments.last() == Some(&longest);
    all.min((all - longest) * if is_outermost { 1 } else { 2 } + 1).max(1)
}
