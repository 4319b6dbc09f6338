//! Named runs of cverify with their expected verdicts, as a project has several.

use std::path::Path;

use serde::Serialize;

use super::text::count;
use super::{Answer, Report, TextStyle, text};
use crate::source::printable;

/// Has either a report or an error.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub name: String,
    /// What the worst of the verdicts should be.
    pub expected: Answer,
    pub seconds: f64,
    pub report: Option<Report>,
    pub error: Option<String>,
}

impl From<Report> for Run {
    fn from(report: Report) -> Run {
        let seconds = report.results.iter().map(|result| result.seconds).sum();
        Run { name: report.files.join(" "), expected: Answer::Holds, seconds, report: Some(report), error: None }
    }
}

impl Run {
    pub fn answer(&self) -> Option<Answer> {
        self.report.as_ref().map(Report::answer)
    }

    pub fn is_as_expected(&self) -> bool {
        self.answer() == Some(self.expected)
    }

    /// The outcome in one line.
    pub(super) fn summary(&self) -> String {
        match self.answer() {
            Some(answer) => format!("{}, expected {}", answer.name(), self.expected.name()),
            None => self.error.iter().flat_map(|error| error.lines()).take(1).collect(),
        }
    }
}

impl Report {
    /// Makes relative paths start at `folder`, in which the check ran.
    #[doc(hidden)]
    pub fn rebase(&mut self, folder: &Path) {
        let positions = self.results.iter_mut().flat_map(|result| {
            let steps = result.trace.iter_mut().flat_map(|trace| &mut trace.steps).map(|step| &mut step.at);
            let conflicts = result.iterations.iter_mut().flat_map(|iteration| &mut iteration.conflict);
            steps.chain(conflicts).chain(result.invariants.iter_mut().map(|invariant| &mut invariant.at))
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
