//! `cverify replay`: runs saved counterexamples and generated tests natively.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cverify::load::{Input, ProgramOptions};
use cverify::replay::{Harness, Mode, SavedRun};
use cverify::source::printable;
use cverify::verify::Decision;
use cverify::{Model, Stop, Verdict};

use super::{Status, limits, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// Runs that --save-trace or `cverify tests` wrote
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Run under gdb, which stops where the run ends
    #[arg(long)]
    gdb: bool,
    /// Build in this folder and keep it, with counts for gcov
    #[arg(long, value_name = "DIR")]
    coverage: Option<PathBuf>,
    /// Give up on a run after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = limits::seconds)]
    timeout: Duration,
}

/// Saves the first counterexample, or else the first witness of a true formula.
pub fn save(path: &Path, program: &ProgramOptions, model: &Model, decisions: &[Decision]) -> Result<()> {
    let traced = decisions.iter().filter_map(|decision| Some((decision, decision.trace.as_ref()?)));
    let (reordered, ordinary): (Vec<_>, Vec<_>) = traced.partition(|(_, trace)| trace.is_reordered);
    let Some((decision, trace)) =
        ordinary.into_iter().min_by_key(|(decision, _)| decision.verdict != Verdict::Violated)
    else {
        let why = if reordered.is_empty() {
            "no result has a trace"
        } else {
            "no schedule can force a run that needs weak memory"
        };
        output::diagnose("warning", &format!("{why}, so {} was not written", path.display()));
        return Ok(());
    };
    let last = trace.steps.last().map_or(0, |step| step.thread);
    let run = SavedRun::new(model, program, &trace.witness, last, vec![decision.property.clone()])?;
    output::write_file(path, &run.to_json(path)?)
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let interrupted = limits::interruption()?;
    let scratch = tempfile::TempDir::with_prefix("cverify-").context("cannot make a folder to build in")?;
    let folder = std::path::absolute(arguments.coverage.as_deref().unwrap_or(scratch.path()))?;
    let mut runs = Vec::new();
    for file in &arguments.files {
        let run = SavedRun::read(file)?;
        let directory = file.canonicalize()?.with_file_name(&run.directory);
        runs.push((file, directory, run));
    }
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mode = if arguments.gdb { Mode::Debugger } else { Mode::Plain(arguments.timeout) };
    let (mut any_failed, mut all_reproduced) = (false, true);
    for group in runs.chunk_by(|one, other| (&one.1, &one.2.program) == (&other.1, &other.2.program)) {
        let (file, directory, first) = &group[0];
        let is_c = Input { program: first.program.clone(), ..Input::default() }.is_c();
        ensure!(is_c, "{} is no run of a C program: follow it with `cverify simulate --along`", file.display());
        std::env::set_current_dir(directory).with_context(|| format!("cannot find {}", directory.display()))?;
        let harness = Harness::build(&first.program, &folder, arguments.coverage.is_some())?;
        for (file, _, run) in group {
            for source in run.changed_sources() {
                output::diagnose(
                    "warning",
                    &format!("{} has changed since {} was saved", printable(source), file.display()),
                );
            }
            let outcome = harness.run(run, mode)?;
            if interrupted.load(Ordering::Relaxed) && !arguments.gdb {
                return Err(Stop::Interrupted.into());
            }
            let verdict = if outcome.is_reproduced { "reproduced" } else { "not reproduced" };
            output::print(&format!("{}: {verdict}: {}\n", file.display(), printable(&outcome.account)))?;
            any_failed |= outcome.has_failed;
            all_reproduced &= outcome.is_reproduced;
        }
    }
    Ok(match (any_failed, all_reproduced) {
        (true, _) => Status::Violated,
        (_, true) => Status::Success,
        _ => Status::Unknown,
    })
}
