//! JUnit XML, as CI servers read it: a suite for each run, and a case for each result.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Answer, PropertyResult, Run, TextStyle};
use crate::source::printable;

pub fn junit(runs: &[Run]) -> String {
    let mut report = Report::new("cverify");
    for run in runs {
        let mut suite = TestSuite::new(printable(&run.name));
        suite.add_test_cases(cases(run)).set_time(Duration::from_secs_f64(run.seconds));
        let assumptions = run.report.iter().flat_map(|report| &report.assumptions);
        suite.system_out = paragraph(assumptions.map(|assumption| format!("assumption: {assumption}"))).map(Into::into);
        report.add_test_suite(suite);
    }
    report.set_time(Duration::from_secs_f64(runs.iter().map(|run| run.seconds).sum()));
    report.to_string().expect("a string takes any text")
}

fn paragraph(lines: impl Iterator<Item = impl AsRef<str>>) -> Option<String> {
    lines.map(|line| printable(line.as_ref())).reduce(|text, line| text + "\n" + &line)
}

fn cases(run: &Run) -> Vec<TestCase> {
    let Some(report) = &run.report else {
        let details = paragraph(run.error.iter().flat_map(|error| error.lines()));
        return vec![case(run, "can be checked", run.seconds, Answer::Unknown, &run.summary(), details)];
    };
    if run.expected != Answer::Holds {
        let failure = if report.answer() == Answer::Unknown { Answer::Unknown } else { Answer::Violated };
        let answer = if run.is_as_expected() { Answer::Holds } else { failure };
        let details = paragraph(super::text(report, &TextStyle::default()).lines());
        return vec![case(run, &format!("is {}", run.expected.name()), run.seconds, answer, &run.summary(), details)];
    }
    let of_result = |result: &PropertyResult| {
        let has_sites = report.results.iter().filter(|it| it.property == result.property).count() > 1;
        let site = result.site().filter(|_| has_sites).map(|step| format!(" at {}", step.at.place()));
        let warnings = result.warnings.iter().map(|warning| format!("warning: {warning}"));
        let steps = result.trace.iter().flat_map(|trace| trace.lines(&TextStyle::default()));
        let name = format!("{}{}", result.property, site.unwrap_or_default());
        case(
            run,
            &name,
            result.seconds,
            report.outstanding_of(result),
            &result.sentence(),
            paragraph(warnings.chain(result.help()).chain(steps)),
        )
    };
    report.results.iter().map(of_result).collect()
}

/// An unknown verdict is an error, not a skipped test: it must not pass for a proof.
fn case(run: &Run, name: &str, seconds: f64, answer: Answer, message: &str, details: Option<String>) -> TestCase {
    let mut case = TestCase::new(printable(name), TestCaseStatus::success());
    case.set_classname(printable(&run.name)).set_time(Duration::from_secs_f64(seconds));
    if answer == Answer::Holds {
        case.system_out = details.map(Into::into);
    } else {
        let kind = if answer == Answer::Unknown { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        case.status = TestCaseStatus::non_success(kind);
        case.status.set_message(printable(message)).set_description(details.unwrap_or_default());
    }
    case
}
