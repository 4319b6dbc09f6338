//! JUnit XML, as CI servers read it: a suite for each run, and a case for each result.

use std::fmt::Write;

use quick_xml::escape::escape;

use super::{Answer, PropertyResult, Run, TextStyle};
use crate::source::printable;

struct Case {
    name: String,
    seconds: f64,
    /// The element, `failure` or `error`, and its message.
    problem: Option<(&'static str, String)>,
    details: Vec<String>,
}

pub fn junit(runs: &[Run]) -> String {
    let suites: Vec<Vec<Case>> = runs.iter().map(cases).collect();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let _ = writeln!(xml, "<testsuites name=\"cverify\" {}>", totals(&suites.iter().flatten().collect::<Vec<_>>()));
    for (run, cases) in runs.iter().zip(&suites) {
        let suite = text(&run.name);
        let _ = writeln!(xml, "  <testsuite name=\"{suite}\" {}>", totals(&cases.iter().collect::<Vec<_>>()));
        for Case { name, seconds, problem, details } in cases {
            let _ = write!(xml, "    <testcase classname=\"{suite}\" name=\"{}\" time=\"{seconds:.3}\">", text(name));
            let details = paragraph(details);
            let _ = match problem {
                Some((kind, message)) => write!(xml, "<{kind} message=\"{}\">{details}</{kind}>", text(message)),
                None if details.is_empty() => Ok(()),
                None => write!(xml, "<system-out>{details}</system-out>"),
            };
            xml += "</testcase>\n";
        }
        let assumptions = run.report.iter().flat_map(|report| &report.assumptions);
        let assumptions: Vec<String> = assumptions.map(|assumption| format!("assumption: {assumption}")).collect();
        if !assumptions.is_empty() {
            let _ = writeln!(xml, "    <system-out>{}</system-out>", paragraph(&assumptions));
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn text(plain: &str) -> String {
    escape(printable(plain)).into()
}

fn paragraph(lines: &[String]) -> String {
    lines.iter().map(|line| text(line)).collect::<Vec<_>>().join("\n")
}

fn totals(cases: &[&Case]) -> String {
    let count = |kind| cases.iter().filter(|case| case.problem.as_ref().is_some_and(|it| it.0 == kind)).count();
    let seconds = cases.iter().fold(0.0, |sum, case| sum + case.seconds);
    let (failures, errors) = (count("failure"), count("error"));
    format!("tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{seconds:.3}\"", cases.len())
}

fn cases(run: &Run) -> Vec<Case> {
    match &run.report {
        Some(report) if run.expected == Answer::Holds => {
            let has_sites = |name: &str| report.results.iter().filter(|it| it.property == name).count() > 1;
            report.results.iter().map(|result| case(result, has_sites(&result.property))).collect()
        }
        Some(report) => {
            let kind = if report.answer() == Answer::Unknown { "error" } else { "failure" };
            vec![Case {
                name: format!("is {}", run.expected.name()),
                seconds: run.seconds,
                problem: (!run.is_as_expected()).then(|| (kind, run.summary())),
                details: super::text(report, &TextStyle::default()).lines().map(String::from).collect(),
            }]
        }
        None => vec![Case {
            name: "can be checked".into(),
            seconds: run.seconds,
            problem: Some(("error", run.summary())),
            details: run.error.iter().flat_map(|error| error.lines()).map(String::from).collect(),
        }],
    }
}

/// An unknown verdict is an error, not a skipped test: it must not pass for a proof.
fn case(result: &PropertyResult, names_site: bool) -> Case {
    let site = result.site().filter(|_| names_site).map(|step| format!(" at {}", step.at.place()));
    let warnings = result.warnings.iter().map(|warning| format!("warning: {warning}"));
    let steps = result.trace.iter().flat_map(|trace| trace.lines(&TextStyle::default()));
    Case {
        name: format!("{}{}", result.property, site.unwrap_or_default()),
        seconds: result.seconds,
        problem: match result.verdict {
            Answer::Holds => None,
            Answer::Unknown => Some(("error", result.sentence())),
            Answer::Violated => Some(("failure", result.sentence())),
        },
        details: warnings.chain(steps).collect(),
    }
}
