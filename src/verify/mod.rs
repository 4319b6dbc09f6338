//! Decides a model's properties: chooses engines, and turns their answers into verdicts.

mod agenda;
mod counterexamples;
mod coverage;
mod deepen;
mod engines;
mod finding;
mod goal;
mod goals;
mod guided;
mod job;
mod modular;
mod obligation;
mod plan;
mod portfolio;
mod schedule;
mod shorten;
mod vacuity;
mod weak_memory;

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

pub use cverify_checker::explicit::Reductions;
use cverify_model::{Budget, DeadEnds, Model, Round, Span, Trace, Verdict};
pub use cverify_refine::SavedProof;

use agenda::Agenda;
use coverage::Coverage;
pub use coverage::never_called;
use guided::SharedSearch;
pub use modular::verify_modular;

use crate::load::Loaded;

/// The stack that a thread needs to load and verify, since expressions and formulas are walked recursively. Only the
/// pages that are touched cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// What a read may see of other threads' writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryModel {
    /// Relaxed atomics and racing plain accesses may be reordered. A property that they could change is not proved.
    #[default]
    Weak,
    Sequential,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Chooses and combines the others.
    #[default]
    Auto,
    Cegar,
    Bmc,
    Symbolic,
    Explicit,
    /// Symbolic execution, one path at a time.
    Paths,
    /// Concolic execution and fuzzing, which find faults and prove nothing.
    Guided,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub engine: Engine,
    /// The model is a driver with a kernel around it: large, and with faults that lie deep in its runs.
    pub is_driver: bool,
    pub memory_model: MemoryModel,
    /// Drop the runs with an invalid access or a division by zero that no property is about, and do not look for them.
    pub assume_defined: bool,
    /// The functions that the user named as threads or handlers. Nothing is proved if one of them never runs.
    pub named_functions: Vec<String>,
    /// The most steps of bounded checking.
    pub bound: Option<usize>,
    /// The most contexts of a run.
    pub contexts: Option<usize>,
    pub fewest_contexts: bool,
    /// Those of the explicit engine.
    pub reductions: Reductions,
    /// The most engines that run at once; by default, all that suit the question.
    pub jobs: Option<usize>,
    /// Whether each round of refinement keeps its boolean program.
    pub keep_boolean_programs: bool,
    /// Whether decisions keep their proofs, and an engine that gives proofs goes first.
    pub keep_proofs: bool,
    /// A proof from an earlier run, to take guesses from.
    pub earlier_proof: Option<Arc<SavedProof>>,
    /// Whether a violated built-in check goes on to find every site that fails.
    pub all_sites: bool,
    /// Whether a trace of more than 50,000 steps keeps its middle.
    pub full_traces: bool,
    /// Gets each verdict with its index among the decisions as soon as it is known, for a caller that may stop waiting.
    /// Further sites and fewer contexts are looked for later.
    pub early: Option<Sender<(usize, Decision)>>,
}

impl Options {
    /// The steps that a trace keeps at each end. Millions of them would cost more to report than they did to find.
    pub(crate) fn kept_steps(&self) -> Option<usize> {
        // The search for fewer contexts counts those of the trace.
        (!self.full_traces && !self.fewest_contexts).then_some(25_000)
    }
}

/// The verdict on one property.
#[derive(Clone, Debug)]
pub struct Decision {
    pub property: String,
    pub verdict: Verdict,
    pub engine: &'static str,
    /// Why the verdict is unknown, or what a violated check found.
    pub reason: Option<String>,
    /// The place and nature of a construct that is not modelled, where a run gets there and none violates the property.
    pub unsupported: Option<(Span, String)>,
    /// A counterexample, or the witness of a true existential formula.
    pub trace: Option<Trace>,
    /// With [`Options::all_sites`], a counterexample for each other site that fails.
    pub other_sites: Vec<Trace>,
    pub rounds: Vec<Round>,
    /// For a proof, conditions in C's notation with the places where they hold.
    pub invariants: Vec<(Span, String)>,
    /// With [`Options::keep_proofs`], what a later run can start from.
    pub proof: SavedProof,
    /// Such as that the property holds vacuously.
    pub warnings: Vec<String>,
    pub statistics: Vec<(&'static str, u64)>,
    pub time: Duration,
}

impl Decision {
    /// For a property on which no engine has reported.
    pub fn unknown(property: &str, reason: &str) -> Decision {
        Decision { reason: Some(reason.into()), ..Decision::new(property.into(), Verdict::Unknown(reason.into())) }
    }

    /// Takes back a verdict that does not say enough.
    fn withdraw(&mut self, why: &str) {
        let reason = format!("{} {why}", if self.verdict == Verdict::Holds { "it holds" } else { "it fails" });
        (self.verdict, self.reason) = (Verdict::Unknown(reason.clone()), Some(reason));
        (self.trace, self.invariants) = (None, Vec::new());
    }

    /// A verdict with nothing to go with it.
    pub(crate) fn new(property: String, verdict: Verdict) -> Decision {
        let (reason, unsupported, trace, other_sites, rounds, invariants, proof, warnings, statistics, time) =
            Default::default();
        let engine = "auto";
        Decision {
            property,
            verdict,
            engine,
            reason,
            unsupported,
            trace,
            other_sites,
            rounds,
            invariants,
            proof,
            warnings,
            statistics,
            time,
        }
    }
}

/// A fault of cverify's own, such as two engines that disagree.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InternalError(pub(crate) String);

/// One decision for each of the model's properties, in their order. When the budget stops, the rest are unknown.
/// A violated `memory` or `overflow` follows them if a run makes an invalid access or divides by zero, and no property
/// says so.
pub fn verify(model: &Model, options: &Options, budget: &Budget) -> Result<Vec<Decision>, InternalError> {
    decide(&Arc::new(model.clone()), options, &SharedSearch::default(), budget)
}

/// Like [`verify`], with the user's functions that no run enters. A kernel module is not proved if its probe never
/// succeeds, or if it has callbacks that the environment does not call.
pub fn verify_program(
    loaded: &Loaded,
    options: &Options,
    budget: &Budget,
) -> Result<(Vec<Decision>, Vec<String>), InternalError> {
    let (model, search) = (&Arc::new(loaded.model.clone()), &SharedSearch::default());
    let mut decisions = decide(model, options, search, budget)?;
    let not_run = Coverage { loaded, model, search, budget }.review(&mut decisions)?;
    Ok((decisions, not_run))
}

fn decide(
    model: &Arc<Model>,
    options: &Options,
    search: &SharedSearch,
    budget: &Budget,
) -> Result<Vec<Decision>, InternalError> {
    model.validate().map_err(|invalid| InternalError(invalid.to_string()))?;
    let mut options = options.clone();
    if model.dead_ends == DeadEnds::Stop && matches!(options.engine, Engine::Auto | Engine::Symbolic | Engine::Explicit)
    {
        if let Some(net) = cverify_petri::Net::of_model(model) {
            let mut decisions = crate::nets::decide(model, &net, &options, budget)?;
            let mut vacuity = vacuity::Vacuity::new(model, &options);
            for (property, decision) in model.properties.iter().zip(&mut decisions) {
                vacuity.review(property, decision, budget)?;
            }
            return Ok(decisions);
        }
        // A fluent over token counts. Diagrams over bits would follow an unbounded place until its counter wraps.
        options.engine = Engine::Explicit;
    }
    let mut agenda = Agenda::new(model, &options, search);
    schedule::work_through(&mut agenda, budget)?;
    agenda.conclude(budget)
}

/// A budget with one in `parts` of the time that is left.
fn share(budget: &Budget, parts: u32) -> Budget {
    let now = Instant::now();
    budget.deadline().map_or_else(|| budget.clone(), |end| budget.until(now + end.duration_since(now) / parts))
}
