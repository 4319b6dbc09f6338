//! Decisions in the user's terms. A [`Report`] is plain data and is the JSON format; the other formats render it.

mod advice;
mod baseline;
mod build;
mod call_depth;
pub mod html;
mod junit;
mod overview;
mod run;
mod sarif;
mod steps;
mod text;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use advice::{Advice, Invocation};
pub use baseline::{Accepted, Baseline};
pub use junit::junit;
pub use overview::overview;
pub use run::{Run, page_name, summary};
pub use sarif::sarif;
pub use text::{TextStyle, text};

pub use call_depth::CallDepth;

/// The version of the JSON format. Fields may be added without changing it.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    /// As the user named them.
    pub files: Vec<String>,
    pub assumptions: Vec<String>,
    /// The functions of the user's files that no run enters.
    #[serde(default)]
    pub not_run: Vec<String>,
    /// For firmware.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_depth: Option<CallDepth>,
    /// One for each property, and one more for each further site at which a built-in check fails.
    pub results: Vec<PropertyResult>,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Holds,
    #[default]
    Unknown,
    Violated,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PropertyResult {
    pub property: String,
    pub verdict: Answer,
    pub engine: String,
    /// What a verdict other than unknown rests on.
    #[serde(default)]
    pub evidence: Option<Evidence>,
    /// Under `--compare`, all the engines that came to the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agreeing: Vec<String>,
    /// Why the verdict is unknown, or what a violated check found.
    pub reason: Option<String>,
    /// For a counterexample that needs weak memory: which read sees which write, and what would mend it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// A counterexample, or the witness of a true existential formula.
    pub trace: Option<Trace>,
    /// For a built-in check that is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sites: Option<Sites>,
    /// For an unknown verdict: how far each engine got, what seems to be in the way, and what to try.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub progress: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub obstacles: Vec<OpenSite>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<Advice>,
    /// For a race: the model's name of the memory location, which is the same in every run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raced_on: Option<String>,
    /// For an unknown property that holds on every run without such a fault: the check that reports the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds_but_for: Option<String>,
    /// For the first finding of a check: the search for further sites did not come to an end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_have_more: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<Accepted>,
    pub iterations: Vec<Iteration>,
    pub invariants: Vec<Invariant>,
    pub warnings: Vec<String>,
    pub statistics: IndexMap<String, u64>,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sites {
    pub proved: usize,
    pub open: Vec<OpenSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenSite {
    #[serde(flatten)]
    pub at: Position,
    /// What is not ruled out there.
    pub what: String,
}

impl std::fmt::Display for Sites {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} of {} proved", self.proved, text::count(self.proved + self.open.len(), "site"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub kind: String,
    /// Whether code other than the engine's has confirmed it.
    pub checked: bool,
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}, {}",
            self.kind,
            if self.checked { "checked apart from the engine" } else { "on the engine's word" }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// The index of a lasso's first repeated step.
    pub loop_start: Option<usize>,
    /// No step repeats: the state after the last one stays.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stops: bool,
    /// The globals that matter, or a net's places, before the first step.
    #[serde(default)]
    pub start: IndexMap<String, String>,
    #[serde(default)]
    pub inputs: Vec<TraceInput>,
}

/// A value that a run takes from outside, or reads before anything has written it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceInput {
    #[serde(flatten)]
    pub at: Position,
    pub name: String,
    pub value: String,
}

/// Line 0 stands for no place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The text of the line, without its indentation and shortened if it is long.
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub thread: usize,
    pub function: String,
    /// The number of calls below this one.
    pub depth: usize,
    #[serde(flatten)]
    pub at: Position,
    /// What changed, with its new value.
    pub values: IndexMap<String, String>,
    /// The environment, if it has just called the function.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub called_by: Option<String>,
    /// It is the fault, a side of the race, or a wait that never ends.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fails: bool,
    /// The net transition that fired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fired: Option<String>,
    /// What the step did to locks, as in `acquires m`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locks: Vec<String>,
    /// How many steps a very long trace leaves out just before this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omitted_before: Option<NonZeroUsize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeats>,
}

/// So many steps, which end with this one, now happen so many times again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repeats {
    pub steps: usize,
    pub times: u64,
}

impl From<(usize, u128)> for Repeats {
    fn from((steps, times): (usize, u128)) -> Repeats {
        Repeats { steps, times: u64::try_from(times).unwrap_or(u64::MAX) }
    }
}

impl std::fmt::Display for Repeats {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let steps = if self.steps == 1 { "step repeats".into() } else { format!("{} steps repeat", self.steps) };
        write!(out, "the last {steps} {} more times", self.times)
    }
}

/// One abstraction that was checked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Iteration {
    /// The lines of the abstract counterexample; empty when there was none.
    pub path: Vec<u32>,
    pub spurious: bool,
    /// The statements of the path that contradict each other.
    pub conflict: Vec<Position>,
    pub new_predicates: Vec<String>,
    pub ranking_functions: Vec<String>,
    /// The one that was checked, under `--iterations` or `--report`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boolean_program: Option<String>,
    pub statistics: IndexMap<String, u64>,
    pub seconds: f64,
}

/// A condition that holds whenever a run is at a place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invariant {
    #[serde(flatten)]
    pub at: Position,
    pub condition: String,
}

impl Answer {
    pub fn name(self) -> &'static str {
        match self {
            Answer::Holds => "holds",
            Answer::Unknown => "unknown",
            Answer::Violated => "violated",
        }
    }
}

impl Report {
    /// The worst of the verdicts.
    pub fn answer(&self) -> Answer {
        self.results.iter().map(|result| result.verdict).max().unwrap_or(Answer::Holds)
    }
}

impl PropertyResult {
    /// The last step of a counterexample that has a place in the source.
    pub fn site(&self) -> Option<&Step> {
        let counterexample = self.trace.as_ref().filter(|_| self.verdict == Answer::Violated)?;
        counterexample.steps.iter().rfind(|step| step.at.line > 0)
    }

    /// The property, its verdict and the reason.
    fn sentence(&self) -> String {
        let verb = if self.verdict == Answer::Holds { "" } else { "is " };
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let sites = self.sites.as_ref().map(|sites| format!(" ({sites})")).unwrap_or_default();
        let notes: String = self.notes.iter().map(|note| format!("; {note}")).collect();
        format!("{} {verb}{}{sites}{reason}{notes}", self.property, self.verdict.name())
    }

    /// For an unknown verdict, a line for each engine, obstacle and thing to try.
    fn help(&self) -> Vec<String> {
        let progress = self.progress.iter().map(|(engine, text)| format!("{engine} got as far as: {text}"));
        let obstacles = self.obstacles.iter().map(|it| format!("{}: {}", it.at.place(), it.what));
        let advice = self.advice.iter().map(|it| format!("{}: {}", it.purpose, it.command));
        progress.chain(obstacles).chain(advice).collect()
    }

    /// What became of the abstraction of one round.
    fn outcome_of(&self, round: usize) -> &'static str {
        let (Iteration { path, spurious, .. }, is_last) = (&self.iterations[round], round + 1 == self.iterations.len());
        let is_refutation = is_last && self.verdict == Answer::Violated && self.trace.is_some();
        match (path.is_empty(), spurious) {
            (true, true) => "the abstraction is too coarse to decide",
            (false, true) => "spurious counterexample",
            (_, false) if is_refutation => "real counterexample",
            (true, false) if is_last && self.verdict == Answer::Violated => "the abstraction refutes the property",
            (true, false) => "no counterexample",
            (false, false) => "counterexample",
        }
    }

    /// For a property on which no engine has reported.
    #[doc(hidden)]
    pub fn unknown(property: &str, reason: &str) -> PropertyResult {
        PropertyResult {
            property: property.into(),
            verdict: Answer::Unknown,
            engine: "none".into(),
            reason: Some(reason.into()),
            ..PropertyResult::default()
        }
    }
}

impl Position {
    /// `file:line`, or nothing for no place.
    pub fn place(&self) -> String {
        if self.line == 0 { String::new() } else { format!("{}:{}", self.file, self.line) }
    }
}

/// A value as indented JSON, with a final newline.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only strings as keys") + "\n"
}
