//! What the caller gets for each property. It holds no expression that the search has not kept.

use std::collections::BTreeMap;
use std::time::Duration;

use cverify_model::{Check, Round, Span, Trace};

#[cfg(doc)]
use super::Options;
use super::finding::{Finding, Obstacle};
use super::{Basis, SavedProof, Tally, Verdict};

/// The verdict on one property.
#[derive(Clone, Debug)]
pub struct Decision {
    pub property: String,
    pub verdict: Verdict,
    /// Unless the verdict is unknown.
    pub evidence: Option<Basis>,
    pub engine: &'static str,
    /// With [`Options::compare`], all the strategies that came to this verdict.
    pub agreeing: Vec<&'static str>,
    /// Why the verdict is unknown, or what a violated check found.
    pub reason: Option<String>,
    /// The place and nature of a construct that is not modelled, where a run gets there and none violates the property.
    pub unsupported: Option<(Span, String)>,
    /// A counterexample, or the witness of a true existential formula.
    pub trace: Option<Trace>,
    /// With [`Options::all_sites`], a counterexample for each other site that fails.
    pub other_sites: Vec<Trace>,
    /// That list may be incomplete.
    pub may_have_more: bool,
    /// The property holds on every run that this check, which is violated, has no fault in.
    pub holds_but_for: Option<Check>,
    /// For a built-in check that is unknown: its sites, or those of the invalid accesses that stand in its way.
    pub sites: Option<Tally>,
    /// For an unknown verdict: how far each engine has got.
    pub progress: BTreeMap<String, String>,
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
        Decision::new(property, Finding::unknown(reason))
    }

    /// Takes back a verdict that does not say enough.
    pub(super) fn withdraw(&mut self, why: &str) {
        let reason = format!("{} {why}", if self.verdict == Verdict::Holds { "it holds" } else { "it fails" });
        (self.verdict, self.reason) = (Verdict::Unknown(reason.clone()), Some(reason));
        (self.evidence, self.trace, self.invariants) = (None, None, Vec::new());
    }

    pub(super) fn new(property: &str, mut finding: Finding) -> Decision {
        finding.warnings.dedup();
        let found = finding.trace.as_ref().and_then(|trace| trace.finding.clone());
        Decision {
            property: property.into(),
            verdict: (*finding.ruling).clone(),
            evidence: finding.ruling.basis(),
            engine: finding.engine,
            reason: finding.why_unknown().cloned().or(found).or(finding.explanation),
            agreeing: finding.agreeing,
            unsupported: if let Some(Obstacle::Unsupported(span, what)) = finding.obstacle {
                Some((span, what))
            } else {
                None
            },
            trace: finding.trace,
            other_sites: Vec::new(),
            may_have_more: false,
            holds_but_for: None,
            sites: None,
            progress: finding.progress,
            rounds: finding.rounds,
            invariants: finding.invariants,
            proof: finding.proof,
            warnings: finding.warnings,
            statistics: finding.statistics,
            time: Duration::ZERO,
        }
    }
}
