//! Runs every `// cverify ARGUMENTS => VERDICT FACT...` line of the files in `c-examples/`.
//!
//! Facts of the deciding result are `last_line=N`, `contexts=N`, `lasso`, `iterations>=N` and `reason=TEXT`. Facts of
//! the run are `assumes=TEXT`, among the assumptions, and `says=TEXT`, on standard error.
//! Lines that start with `// with headers: ` get `--kernel`, with the folder of a distribution's kernel headers.
//!
//! Unless a line names its engine or is about a driver, all strategies must also agree on it.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use cverify::report::Report;
use libtest_mimic::{Arguments, Trial};

/// Only ends a run that would hang: each example takes a small part of this.
const PATIENCE: &str = "--timeout=120";
/// The milliseconds of work that each strategy gets, before the usual ones go on.
const COMPARISON: &str = "--compare=50";

/// With these there is no comparison. On a driver it would take most strategies all their work just to start.
const ALONE: [&str; 3] = ["--engine", "--env linux", "--kernel"];

struct Case {
    file: PathBuf,
    line: usize,
    arguments: String,
    expectation: String,
}

fn c_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let files = paths.into_iter().flat_map(|path| if path.is_dir() { c_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "c")).collect()
}

fn cases(file: &Path, headers: Option<&Path>) -> Vec<Case> {
    let text = fs::read_to_string(file).unwrap();
    let case = |(line, number): (&str, usize)| {
        let real = line.strip_prefix("// with headers: cverify ").zip(headers);
        let real = real.map(|(rest, headers)| format!("--kernel {} {rest}", headers.display()));
        let (arguments, expectation) = real.as_deref().or(line.strip_prefix("// cverify "))?.rsplit_once("=> ")?;
        Some(Case { file: file.into(), line: number, arguments: arguments.into(), expectation: expectation.into() })
    };
    text.lines().zip(1..).filter_map(case).collect()
}

impl Case {
    fn run(&self) -> Result<(), String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cverify"));
        command.current_dir(self.file.parent().unwrap()).arg(self.file.file_name().unwrap()).arg(PATIENCE);
        command.args(ALONE.iter().all(|option| !self.arguments.contains(option)).then_some(COMPARISON));
        let output = command.args(shlex::split(&self.arguments).unwrap()).arg("--format=json").output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        let report: Report = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let verdicts = ["holds", "violated", "error", "unknown"];
        let verdict = output.status.code().and_then(|code| verdicts.get(code as usize).copied()).unwrap_or("a crash");
        let mut words = self.expectation.split_whitespace();
        if words.next() != Some(verdict) || (verdict != "error" && report.answer().name() != verdict) {
            let reasons: Vec<_> = report.results.iter().filter_map(|result| result.reason.as_ref()).collect();
            return Err(format!("got {verdict} {reasons:?} {log}"));
        }
        words.find(|fact| !is_true(fact, &report, &log)).map_or(Ok(()), |fact| Err(format!("not {fact}")))
    }
}

fn is_true(fact: &str, report: &Report, log: &str) -> bool {
    let (name, value) = fact.split_once('=').unwrap_or((fact, ""));
    let deciding = || report.results.iter().find(|result| result.verdict == report.answer()).unwrap();
    let steps = || deciding().trace.as_ref().map_or(&[][..], |trace| &trace.steps);
    match name {
        "says" => log.contains(value),
        "assumes" => report.assumptions.iter().any(|assumption| assumption.contains(value)),
        "reason" => deciding().reason.as_ref().is_some_and(|reason| reason.contains(value)),
        "last_line" => steps().last().is_some_and(|step| step.at.line.to_string() == value),
        "contexts" => steps().chunk_by(|step, next| step.thread == next.thread).count().to_string() == value,
        "lasso" => deciding().trace.as_ref().is_some_and(|trace| trace.loop_start.is_some()),
        "iterations>" => deciding().iterations.len() >= value.parse().unwrap(),
        _ => panic!("unknown fact {fact}"),
    }
}

fn main() -> ExitCode {
    let headers = common::kernel_headers();
    let cases = c_files(Path::new("c-examples")).into_iter().flat_map(|file| cases(&file, headers.as_deref()));
    let trial = |case: Case| Trial::test(format!("{}:{}", case.file.display(), case.line), move || Ok(case.run()?));
    libtest_mimic::run(&Arguments::from_args(), cases.map(trial).collect()).exit_code()
}
