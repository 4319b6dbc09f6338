//! Decides a model's properties: chooses strategies, and has the judge turn their evidence into verdicts.

mod absint;
mod agenda;
mod commutativity;
mod counterexamples;
mod coverage;
mod decision;
mod deepen;
mod finding;
mod goal;
mod goals;
mod graphs;
mod guided;
mod job;
mod judge;
mod litmus;
mod modular;
mod nets;
mod obligation;
mod options;
mod plan;
mod portfolio;
mod schedule;
mod shorten;
mod sites;
mod strategies;
mod vacuity;
mod weak_memory;

use std::sync::Arc;
use std::time::Instant;

pub use cverify_checker::explicit::Reductions;
use cverify_model::{Budget, DeadEnds, Model};
use cverify_petri::Net;
pub use cverify_refine::SavedProof;

use agenda::Agenda;
use coverage::Coverage;
pub use coverage::never_called;
pub use cverify_weak::MemoryModel;
pub use decision::Decision;
use job::Shared;
pub use judge::{Basis, Verdict};
pub use litmus::verify_litmus;
pub use modular::verify_modular;
use nets::SharedNet;
pub(crate) use obligation::is_invariant;
pub use options::{Engine, Options};

pub use sites::Tally;

use crate::load::Loaded;
use crate::nets::Origin;

/// The stack that a thread needs to load and verify, since expressions and formulas are walked recursively. Only the
/// pages that are touched cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// A fault of cverify's own, such as two engines that disagree.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InternalError(pub(crate) String);

/// One decision for each of the model's properties, in their order. When the budget stops, the rest are unknown.
/// A violated `memory` or `overflow` follows them if a run makes an invalid access or divides by zero, and no property
/// says so.
pub fn verify(model: &Model, options: &Options, budget: &Budget) -> Result<Vec<Decision>, InternalError> {
    verify_net(model, &Origin::default(), options, budget)
}

/// Like [`verify`], for a model that may not say everything about its net.
pub fn verify_net(
    model: &Model,
    origin: &Origin,
    options: &Options,
    budget: &Budget,
) -> Result<Vec<Decision>, InternalError> {
    tidily(options, || {
        let model = &Arc::new(model.clone());
        decide(model, origin, options, Shared::of(model), budget)
    })
}

/// Like [`verify`], with the user's functions that no run enters. A kernel module is not proved if its probe never
/// succeeds, or if it has callbacks that the environment does not call.
pub fn verify_program(
    loaded: &Loaded,
    options: &Options,
    budget: &Budget,
) -> Result<(Vec<Decision>, Vec<String>), InternalError> {
    tidily(options, || {
        let model = &Arc::new(loaded.model.clone());
        let shared = &Shared::of(model);
        let mut decisions = decide(model, &loaded.origin, options, shared.clone(), budget)?;
        let not_run = Coverage { loaded, model, options, shared, budget }.review(&mut decisions)?;
        Ok((decisions, not_run))
    })
}

/// Frees the expressions of the search afterwards. Only decisions and text may come out of the work.
fn tidily<T>(options: &Options, work: impl FnOnce() -> T) -> T {
    if options.abandons_threads {
        return work();
    }
    // SAFETY: the only expressions in a decision are those of its proof, which are kept. Every thread that gets any is
    // started by `portfolio::spawn`.
    unsafe { cverify_model::expr::scratch(work) }
}

fn decide(
    model: &Arc<Model>,
    origin: &Origin,
    options: &Options,
    mut shared: Shared,
    budget: &Budget,
) -> Result<Vec<Decision>, InternalError> {
    model.validate().map_err(|invalid| InternalError(invalid.to_string()))?;
    let mut options = options.clone();
    if model.dead_ends == DeadEnds::Stop && (plan::has_net_strategies(options.engine) || !origin.is_exact()) {
        match Net::of_model(model) {
            Some(net) => shared.net = Some(Arc::new(SharedNet::new(model, net, origin.clone(), &options, budget)?)),
            // A fluent over token counts. Diagrams over bits would follow an unbounded place until its counter wraps.
            None => (options.engine, options.compare) = (Engine::Explicit, None),
        }
    }
    let mut agenda = Agenda::new(model, &options, &shared);
    schedule::work_through(&mut agenda, budget)?;
    agenda.conclude(budget)
}

/// A budget with one in `parts` of the time that is left.
pub(crate) fn share(budget: &Budget, parts: u32) -> Budget {
    let now = Instant::now();
    budget.deadline().map_or_else(|| budget.clone(), |end| budget.until(now + end.duration_since(now) / parts))
}
