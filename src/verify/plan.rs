//! Which engines get a job, in which order, and with how much of the processor.

use super::Engine;
use super::engines::{self as engine, Strategy};
use super::job::Job;

#[derive(Clone, Copy)]
pub struct Entry {
    pub strategy: Strategy,
    /// The work that it gets before all engines start, if it decides small programs quickly.
    pub opening: Option<u64>,
    pub share: Share,
}

/// Of the processor, while more engines run than there are cores. The value is the thread's niceness.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Share {
    Large = 0,
    Medium = 2,
    Small = 6,
    /// It also stops after [`BRIEF_WORK`], since it would seldom win later and would go on taking memory.
    Brief = 9,
}

pub const BRIEF_WORK: u64 = 1_500_000;

pub fn plan(job: &Job) -> Vec<Entry> {
    use Share::{Brief, Large, Medium, Small};
    let alone = |strategies: &[Strategy]| strategies.iter().map(|&strategy| (strategy, 0, Large)).collect();
    let mut rows: Vec<(Strategy, u64, Share)> = match job.options.engine {
        Engine::Cegar => alone(&[engine::RANKED_CALLS, engine::SUMMARIES, engine::CROWDS, engine::CEGAR]),
        Engine::Bmc => alone(&[engine::BOUNDED]),
        Engine::Symbolic => alone(&[engine::SYMBOLIC]),
        Engine::Explicit => alone(&[engine::EXPLICIT]),
        Engine::Paths => alone(&[engine::PATHS, engine::SHAPES]),
        Engine::Guided => alone(&[engine::GUIDED]),
        // Threads suit explicit states best, which get about a core, and inputs suit symbolic paths.
        Engine::Auto if job.model.is_concurrent() => vec![
            (engine::LOCK_SETS, 20_000, Large),
            (engine::EXPLICIT, 200_000, Large),
            (engine::SIMULATION, 10_000, Large),
            (engine::CROWDS, 0, Medium),
            (engine::CEGAR, 0, Small),
            (engine::BOUNDED, 0, Small),
            (engine::PATHS, 0, Brief),
            (engine::ACCELERATION, 0, Brief),
            (engine::SYMBOLIC, 0, if job.is_safety() { Brief } else { Small }),
        ],
        Engine::Auto => vec![
            (engine::PATHS, 25_000, Medium),
            (engine::EXPLICIT, 15_000, Medium),
            (engine::SIMULATION, 5_000, Medium),
            (engine::SHAPES, 0, Large),
            (engine::RANKED_CALLS, 0, Large),
            (engine::SUMMARIES, 0, Large),
            (engine::CEGAR, 0, Large),
            (engine::BOUNDED, 0, Medium),
            (engine::ACCELERATION, 0, Medium),
            (engine::SYMBOLIC, 0, if job.is_safety() { Small } else { Medium }),
        ],
    };
    if job.options.engine == Engine::Auto && job.options.is_driver && (engine::GUIDED.suits)(job) {
        rows.retain(|&(strategy, _, share)| strategy.name != engine::SIMULATION.name && share != Brief);
        // The guided search finds the faults, which leaves the processor to the engines that prove.
        rows.iter_mut().filter(|row| row.0.name == engine::CEGAR.name).for_each(|row| row.2 = Medium);
        rows.insert(0, (engine::GUIDED, 50_000, Large));
    }
    // Only refinement leaves a proof, or can use one.
    if job.options.engine == Engine::Auto
        && job.is_safety()
        && (job.options.keep_proofs || job.options.earlier_proof.is_some())
    {
        rows.insert(0, (engine::CEGAR, 2_000_000, Small));
    }
    let entry = |(strategy, opening, share)| Entry { strategy, opening: (opening > 0).then_some(opening), share };
    rows.into_iter().filter(|(strategy, ..)| (strategy.suits)(job)).map(entry).collect()
}
