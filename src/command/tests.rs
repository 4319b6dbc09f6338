//! `cverify tests`: writes inputs and schedules that cover a program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cverify::load;
use cverify::replay::SavedRun;
use cverify::testgen::{self, Suite};

use super::arguments::InputArguments;
use super::destination::{self, Kind};
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The folder for test-1.json, test-2.json and so on. Tests that were there are replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(Arguments { out, input, limits }: Arguments) -> Result<Status> {
    ensure!(input.property_names().next().is_none(), "tests cover a program, and take no property");
    let budget = limits.budget();
    let mut input = input.input_for_its_properties(&budget);
    ensure!(input.is_c(), "tests are generated for C programs only");
    input.program.branch_labels = true;
    input.statements = vec![load::Statement::Check(cverify::Check::Assert)];
    let program = input.program_with_flags()?;
    let path = |index: usize| out.join(format!("test-{}.json", index + 1));
    let check = |index| destination::check(&[], [(Some(&*path(index)), Kind::Trace)]);
    std::fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
    check(0)?;
    let suite = limits.supervise(&budget, move |budget| Ok(testgen::generate(load::load(&input)?.model, budget)?))?;

    (1..suite.tests.len()).try_for_each(check)?;
    let mut lines = Vec::new();
    for (index, test) in suite.tests.iter().enumerate() {
        let run = SavedRun::new(&suite.model, &program, &test.witness, test.last, test.covers.clone())?;
        output::write_file(&path(index), &run.to_json(&path(index))?)?;
        lines.push(format!("{}: covers {}, {}", path(index).display(), test.covers.len(), run.expectation()));
    }
    for stale in (suite.tests.len()..).map(path).take_while(|path| SavedRun::read(path).is_ok()) {
        std::fs::remove_file(&stale).with_context(|| format!("cannot remove {}", stale.display()))?;
    }
    lines.extend(summary(&suite, &out));
    output::print(&output::lines(&lines))?;
    Ok(if suite.unknown.is_empty() { Status::Success } else { Status::Unknown })
}

fn summary(suite: &Suite, out: &Path) -> Vec<String> {
    let Suite { tests, covered, unreachable, unknown, .. } = suite;
    let mut lines: Vec<_> = unreachable.iter().map(|goal| format!("unreachable: {goal}")).collect();
    lines.extend(unknown.iter().map(|(goal, reason)| format!("unknown: {goal}: {reason}")));
    let (tests, unreachable, unknown) = (tests.len(), unreachable.len(), unknown.len());
    lines
        .push(format!("tests: {tests}; goals: {covered} covered, {unreachable} proved unreachable, {unknown} unknown"));
    lines.push(format!("run them with: cverify replay {}", out.join("test-*.json").display()));
    lines
}
