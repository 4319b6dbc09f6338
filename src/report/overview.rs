//! What a scan has found: a line for each finding, and counts for the rest.

use indexmap::IndexMap;

use super::text::count;
use super::{Answer, PropertyResult, Run, TextStyle};
use crate::source::printable;

/// For each property, the runs in which it holds, is unknown and is violated.
pub(super) fn verdicts(runs: &[Run]) -> IndexMap<&str, [usize; 3]> {
    let mut table: IndexMap<&str, [usize; 3]> = IndexMap::new();
    for report in runs.iter().flat_map(|run| &run.report) {
        let verdicts: IndexMap<&str, Answer> = report.results.iter().map(|it| (&*it.property, it.verdict)).collect();
        for (property, verdict) in verdicts {
            table.entry(property).or_default()[verdict as usize] += 1;
        }
    }
    table
}

pub(super) fn findings(run: &Run) -> impl Iterator<Item = &PropertyResult> {
    run.report.iter().flat_map(|report| &report.results).filter(|result| result.verdict == Answer::Violated)
}

/// The place, the property and what was found.
pub(super) fn describe(run: &Run, finding: &PropertyResult) -> String {
    let place = finding.site().map_or(run.name.clone(), |step| step.at.place());
    format!("{place}: {}: {}", finding.property, finding.reason.as_deref().unwrap_or("violated"))
}

pub(super) fn totals(runs: &[Run]) -> String {
    let with = |answer| runs.iter().filter(|run| run.answer() == answer && !run.crashed).count();
    let all = || runs.iter().flat_map(findings);
    format!(
        "Scanned {}: {} proved, {} with findings, {} unknown, {} refused, {} crashed. {}, {} of them accepted.",
        count(runs.len(), "unit"),
        with(Some(Answer::Holds)),
        with(Some(Answer::Violated)),
        with(Some(Answer::Unknown)),
        with(None),
        runs.iter().filter(|run| run.crashed).count(),
        count(all().count(), "finding"),
        all().filter(|finding| finding.accepted.is_some()).count(),
    )
}

pub fn overview(runs: &[Run], style: &TextStyle) -> String {
    let (totals, table) = (totals(runs), verdicts(runs));
    let new = runs
        .iter()
        .flat_map(|run| findings(run).filter(|it| it.accepted.is_none()).map(|it| printable(&describe(run, it))));
    let failed = runs
        .iter()
        .filter(|run| run.report.is_none())
        .map(|run| printable(&format!("{}: {}", run.name, run.summary())));
    let mut sections = vec![totals];
    for (title, lines) in [("Findings:", Vec::from_iter(new)), ("Not checked:", failed.collect())] {
        sections.extend((!lines.is_empty()).then(|| format!("{}\n  {}", style.paint("1", title), lines.join("\n  "))));
    }
    let width = table.keys().map(|name| name.chars().count()).max().unwrap_or(0);
    let heading = style.paint("1", &format!("{:width$}  {:>8}  {:>8}  {:>8}", "", "holds", "unknown", "violated"));
    let row = |(name, [holds, unknown, violated]): (&&str, &[usize; 3])| {
        format!("\n{:width$}  {holds:8}  {unknown:8}  {violated:8}", printable(name))
    };
    sections.extend((!table.is_empty()).then(|| heading + &table.iter().map(row).collect::<String>()));
    sections.join("\n\n") + "\n"
}
