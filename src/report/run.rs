//! Named runs of cverify with their expected verdicts, as a project has several.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::text::count;
use super::{Answer, Report, TextStyle, text};
use crate::source::printable;

/// Has either a report or an error.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub name: String,
    /// What the worst of the verdicts should be.
    pub expected: Answer,
    pub seconds: f64,
    pub report: Option<Report>,
    pub error: Option<String>,
    /// The error is a fault of cverify's own.
    #[serde(default)]
    pub crashed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_baseline: bool,
}

impl From<Report> for Run {
    fn from(report: Report) -> Run {
        let seconds = report.results.iter().map(|result| result.seconds).sum();
        let (name, expected) = (report.files.join(" "), Answer::Holds);
        Run { name, expected, seconds, report: Some(report), error: None, crashed: false, has_baseline: false }
    }
}

impl Run {
    pub fn answer(&self) -> Option<Answer> {
        self.report.as_ref().map(Report::answer)
    }

    pub fn is_as_expected(&self) -> bool {
        let outstanding = self.report.as_ref().map(Report::outstanding);
        let is_new = self.lists_findings() && outstanding == Some(Answer::Violated);
        !is_new && [self.answer(), outstanding].contains(&Some(self.expected))
    }

    /// Whether its findings are accepted one by one, so that an expected verdict covers no other.
    pub(super) fn lists_findings(&self) -> bool {
        self.has_baseline
            || self.report.iter().flat_map(|report| &report.results).any(|result| result.accepted.is_some())
    }

    pub fn page_name(&self) -> String {
        page_name(&self.name)
    }

    /// The outcome in one line.
    pub(super) fn summary(&self) -> String {
        match self.answer() {
            Some(Answer::Violated)
                if self.lists_findings() && self.expected == Answer::Violated && !self.is_as_expected() =>
            {
                "a finding is new".into()
            }
            Some(answer) => format!("{}, expected {}", answer.name(), self.expected.name()),
            None => self.error.iter().flat_map(|error| error.lines()).take(1).collect(),
        }
    }
}

/// The file of a run's HTML report. It needs no escape in a link.
pub fn page_name(run: &str) -> String {
    let stem = Path::new(run).file_stem().unwrap_or_default().to_string_lossy();
    format!(
        "{:.60}-{:.8}.html",
        stem.replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "-"),
        super::sarif::digest(&[run])
    )
}

impl Report {
    /// Makes relative paths start at `folder`, in which the check ran.
    #[doc(hidden)]
    pub fn rebase(&mut self, folder: &Path) {
        let positions = self.results.iter_mut().flat_map(|result| {
            let steps = result.trace.iter_mut().flat_map(|trace| &mut trace.steps).map(|step| &mut step.at);
            let conflicts = result.iterations.iter_mut().flat_map(|iteration| &mut iteration.conflict);
            let sites = result.sites.iter_mut().flat_map(|sites| &mut sites.open).map(|site| &mut site.at);
            steps.chain(conflicts).chain(sites).chain(result.invariants.iter_mut().map(|invariant| &mut invariant.at))
        });
        for file in positions.map(|position| &mut position.file).chain(&mut self.files) {
            *file = folder.join(&file).to_string_lossy().into();
        }
    }
}

/// The report of each run that is not as expected, the warnings of the others, then a table of them all.
pub fn summary(runs: &[Run], style: &TextStyle) -> String {
    let mut out = String::new();
    for run in runs.iter().filter(|run| !run.is_as_expected()) {
        let body = run.report.as_ref().map_or_else(|| run.error.clone().unwrap_or_default(), |it| text(it, style));
        out += &format!("{}\n{}\n\n", style.paint("1", &format!("== {} ==", printable(&run.name))), body.trim_end());
    }
    for run in runs.iter().filter(|run| run.is_as_expected()) {
        for result in run.report.iter().flat_map(|report| &report.results) {
            let line = |warning| format!("warning: {}, {}: {warning}", run.name, result.property);
            out.extend(result.warnings.iter().map(|warning| printable(&line(warning)).to_string() + "\n\n"));
        }
    }
    let width = runs.iter().map(|run| run.name.chars().count()).max().unwrap_or(0).max("check".len());
    out += &style.paint("1", &format!("{:6}{:width$}  {:8}  {:8}  {:>8}", "", "check", "verdict", "expected", "time"));
    for run in runs {
        let mark = if run.is_as_expected() { style.paint("32", "ok  ") } else { style.paint("1;31", "FAIL") };
        let (name, verdict) = (printable(&run.name), run.answer().map_or("error", Answer::name));
        out += &format!("\n{mark}  {name:width$}  {verdict:8}  {:8}  {:6.2} s", run.expected.name(), run.seconds);
    }
    let passed = runs.iter().filter(|run| run.is_as_expected()).count();
    out + &format!("\n\n{passed} of {} as expected\n", count(runs.len(), "check"))
}
