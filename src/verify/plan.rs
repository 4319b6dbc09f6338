//! Which strategies get a job, in which order, and with how much of the processor.

use Share::{Brief, Large, Medium, Small};
use cverify_flatten::Question;

use super::job::Job;
use super::strategies::{self as program, Strategy};
use super::{Engine, nets};
use crate::tuning::{FIRST_NET_ROUND, QUICK_GRAPH_WORK};

#[derive(Clone, Copy)]
pub struct Entry {
    pub strategy: Strategy,
    /// The work that it gets in the quick pass, if it decides small programs at once.
    pub quick_work: Option<u64>,
    pub share: Share,
}

/// Of the processor, while more engines run than there are cores. The value is the thread's niceness.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Share {
    Large = 0,
    Medium = 2,
    Small = 6,
    /// It also stops after a fixed amount of work, since it would seldom win later and would go on taking memory.
    Brief = 9,
}

/// A strategy, its work in the quick pass, and its share.
type Row = (Strategy, u64, Share);

const FOR_PROGRAMS: [Strategy; 21] = [
    program::ABSINT,
    program::RECURSION_RANKING,
    program::SUMMARIES,
    program::COUNTER_ABSTRACTION,
    program::CEGAR,
    program::PDR,
    program::BOXES,
    program::THREE_VALUED,
    program::CEGAR_SYMBOLIC,
    program::CEGAR_BOUNDED,
    program::BOUNDED,
    program::SYMBOLIC,
    program::EXPLICIT,
    program::PATHS,
    program::EXECUTION,
    program::COMMUTATIVITY,
    program::LOCKSTEP,
    program::SHAPES,
    program::LOCK_SETS,
    program::SIMULATION,
    program::ACCELERATION,
];

/// First those that only look up what has been found, then those that give the shortest runs. A net has only quick passes,
/// each longer than the last.
const FOR_NETS: [Row; 10] = [
    (nets::STATE_SPACE, FIRST_NET_ROUND, Large),
    (nets::REDUCED_STATE_SPACE, FIRST_NET_ROUND, Large),
    (nets::SIMULATION, FIRST_NET_ROUND, Large),
    (nets::STATE_EQUATION, FIRST_NET_ROUND, Large),
    (nets::SEARCH, FIRST_NET_ROUND / 4, Large),
    (nets::LOCAL, FIRST_NET_ROUND, Large),
    (nets::SYMMETRY, FIRST_NET_ROUND / 4, Large),
    (nets::PUMPING, FIRST_NET_ROUND, Large),
    (nets::UNFOLDING, FIRST_NET_ROUND, Large),
    (nets::ANY_TOKENS, 16 * FIRST_NET_ROUND, Large),
];

/// Whether the strategies for nets serve this choice. Any other takes a net as a program.
pub fn has_net_strategies(engine: Engine) -> bool {
    engine == Engine::Auto || FOR_NETS.iter().any(|row| row.0.chosen_by.contains(&engine))
}

pub fn plan(job: &Job) -> Vec<Entry> {
    let engine = job.options.engine;
    let rows = if job.shared.net.is_none() && engine == Engine::Auto { automatic(job) } else { everything(job) };
    // Each question would build a prefix of its own, where the others share a state space.
    let is_default = |row: &Row| engine == Engine::Auto && row.0.name != nets::UNFOLDING.name;
    entries(job, rows.into_iter().filter(|row| is_default(row) || row.0.chosen_by.contains(&engine)))
}

/// Every strategy that suits the job, whichever was chosen.
pub fn comparison(job: &Job) -> Vec<Entry> {
    entries(job, everything(job))
}

fn everything(job: &Job) -> Vec<Row> {
    let graphs = (program::GRAPHS, QUICK_GRAPH_WORK, Large);
    // The others know only interleavings.
    if job.options.engine == Engine::Graphs {
        return vec![graphs];
    }
    let alone = FOR_PROGRAMS.into_iter().chain([program::GUIDED]).map(|strategy| (strategy, 0, Large));
    if job.shared.net.is_some() { FOR_NETS.into() } else { alone.chain([graphs]).collect() }
}

fn entries(job: &Job, rows: impl IntoIterator<Item = Row>) -> Vec<Entry> {
    let entry = |(strategy, work, share)| Entry { strategy, quick_work: (work > 0).then_some(work), share };
    rows.into_iter().filter(|(strategy, ..)| (strategy.suits)(job)).map(entry).collect()
}

fn automatic(job: &Job) -> Vec<Row> {
    if (program::INSPECTION.suits)(job) {
        return vec![(program::INSPECTION, 1, Large)];
    }
    // Threads suit explicit states best, which get about a core, and inputs suit symbolic paths.
    let mut rows = match job.model.is_concurrent() {
        true => vec![
            (program::LOCK_SETS, 20_000, Large),
            (program::EXPLICIT, 200_000, Large),
            (program::SIMULATION, 10_000, Large),
            (program::ABSINT, 200_000, Large),
            (program::COUNTER_ABSTRACTION, 0, Medium),
            (program::COMMUTATIVITY, 100_000, Medium),
            (program::LOCKSTEP, 0, Medium),
            (program::CEGAR, 0, Small),
            (program::THREE_VALUED, 0, Small),
            (program::BOUNDED, 0, Small),
            (program::PATHS, 0, Brief),
            (program::ACCELERATION, 0, Brief),
            (program::SYMBOLIC, 0, if job.is_safety() { Brief } else { Small }),
        ],
        false => vec![
            (program::PATHS, 25_000, Medium),
            (program::EXPLICIT, 15_000, Medium),
            (program::SIMULATION, 5_000, Medium),
            (program::EXECUTION, 100_000, Large),
            (program::ABSINT, 50_000, Large),
            (program::BOXES, 100_000, Large),
            (program::GUIDED, 0, Large),
            (program::SHAPES, 0, Large),
            (program::RECURSION_RANKING, 0, Large),
            (program::SUMMARIES, 0, Large),
            (program::CEGAR, 0, Large),
            (program::PDR, 0, Large),
            (program::THREE_VALUED, 0, Large),
            (program::BOUNDED, 0, Medium),
            (program::ACCELERATION, 0, Medium),
            (program::SYMBOLIC, 0, if job.is_safety() { Small } else { Medium }),
        ],
    };
    // They would inline ever deeper, and take the processor from the summaries.
    if job.is_recursive() {
        rows.retain(|row| ![program::PDR.name, program::BOXES.name].contains(&row.0.name));
    }
    // An order of the locks rules out a cycle at once, where a search must try the ways to hold them.
    if matches!(job.question, Question::WaitCycle) {
        rows.sort_by_key(|row| row.0.name != program::ABSINT.name);
    }
    if job.options.is_driver && (program::GUIDED.suits)(job) {
        let searches = [program::SIMULATION.name, program::GUIDED.name];
        rows.retain(|&(strategy, _, share)| !searches.contains(&strategy.name) && share != Brief);
        // The guided search finds the faults, which leaves the processor to the engines that prove.
        rows.iter_mut().filter(|row| row.0.chosen_by.contains(&Engine::Cegar)).for_each(|row| row.2 = Medium);
        rows.insert(0, (program::GUIDED, 50_000, Large));
    }
    // Only this one leaves a proof.
    if job.options.keep_proofs || job.options.earlier_proof.is_some() {
        rows.insert(0, (program::CEGAR, 2_000_000, Small));
    }
    rows
}
