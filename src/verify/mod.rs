//! Decides a model's properties: chooses engines, and turns their answers into verdicts.

use std::time::Duration;

use cverify_model::{Budget, Model, Round, Span, Trace, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Chooses and combines the others.
    #[default]
    Auto,
    Cegar,
    Bmc,
    Symbolic,
    Explicit,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub engine: Engine,
    /// The most steps of bounded checking.
    pub bound: Option<usize>,
    /// The most contexts of a run.
    pub contexts: Option<usize>,
    pub fewest_contexts: bool,
    /// The most engines that run at once; by default, all that suit the question.
    pub jobs: Option<usize>,
    /// Whether each round of refinement keeps its boolean program.
    pub keep_boolean_programs: bool,
    /// Whether a violated built-in check goes on to find every site that fails.
    pub all_sites: bool,
}

/// The verdict on one property.
#[derive(Clone, Debug)]
pub struct Decision {
    pub property: String,
    pub verdict: Verdict,
    pub engine: &'static str,
    /// Why the verdict is unknown, or what a violated check found.
    pub reason: Option<String>,
    /// A counterexample, or the witness of a true existential formula.
    pub trace: Option<Trace>,
    /// With [`Options::all_sites`], a counterexample for each other site that fails.
    pub other_sites: Vec<Trace>,
    pub rounds: Vec<Round>,
    /// For a proof, conditions in C's notation with the places where they hold.
    pub invariants: Vec<(Span, String)>,
    /// Such as that the property holds vacuously.
    pub warnings: Vec<String>,
    pub statistics: Vec<(&'static str, u64)>,
    pub time: Duration,
}

/// A fault of cverify's own, such as two engines that disagree.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InternalError(String);

/// One decision for each of the model's properties, in their order. When the budget stops, the rest are unknown.
pub fn verify(model: &Model, _options: &Options, _budget: &Budget) -> Result<Vec<Decision>, InternalError> {
    model.validate().map_err(|invalid| InternalError(invalid.to_string()))?;
    let undecided = |property: &cverify_model::Property| Decision {
        property: property.name.clone(),
        verdict: Verdict::Unknown("no engine is connected".into()),
        engine: "auto",
        reason: Some("no engine is connected".into()),
        trace: None,
        other_sites: Vec::new(),
        rounds: Vec::new(),
        invariants: Vec::new(),
        warnings: Vec::new(),
        statistics: Vec::new(),
        time: Duration::ZERO,
    };
    Ok(model.properties.iter().map(undecided).collect())
}
