//! `cverify run`: a project's checks, each in a process of its own, so that each has its own limits.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::num::NonZeroUsize;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cverify::report::{self, Answer, PropertyResult, Report, Run, TextStyle};
use cverify::{Budget, Stop};
use cverify_model::text::TextError;
use serde_json::json;

use super::destination::{self, Format};
use super::format::FormatArguments;
use super::limits::{ProgressLine, interruption};
use super::project::{self, NamedCheck};
use super::{Status, memory};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's file, or its folder
    #[arg(value_name = "FILE", default_value = "cverify.toml")]
    project: PathBuf,
    /// Run only the check of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Run every Nth check, starting with the Ith
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: (usize, usize),
    /// The most checks to run at once [default: the number of processors]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    format: FormatArguments,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("expected I/N, with I from 1 to N")
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let given = &arguments.project;
    let path = if given.is_dir() { given.join("cverify.toml") } else { given.clone() };
    let is_source = path.extension().is_some_and(|extension| extension == "c");
    ensure!(!is_source, "`run` takes a project file: to check C, use `cverify {}`", path.display());
    let checks = select(project::read(&path)?, &arguments)?;
    destination::check(std::slice::from_ref(&path), [arguments.format.destination()])?;
    let jobs = arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let jobs = jobs.min(checks.len()).max(1);
    let mut shared = vec![format!("--memory={}", (memory::default_limit() >> 20).min(u32::MAX.into()) / jobs as u64)];
    shared.extend(arguments.format.lists_sites().then(|| "--all-sites".into()));
    let finished = execute(&checks, &path.with_file_name(""), &shared, jobs)?;

    let (runs, statuses): (Vec<Run>, Vec<Status>) = finished.into_iter().unzip();
    arguments.format.deliver(&runs, |format, screen| match format {
        Format::Json => report::json(&json!({"schema": report::SCHEMA, "checks": runs})),
        _ => report::summary(&runs, &TextStyle { colour: screen == Some(true), ..TextStyle::default() }),
    })?;
    let by_gravity = [Status::InternalError, Status::BadInput, Status::Violated, Status::Unknown];
    Ok(by_gravity.into_iter().find(|status| statuses.contains(status)).unwrap_or(Status::Success))
}

fn select(mut checks: Vec<NamedCheck>, arguments: &Arguments) -> Result<Vec<NamedCheck>> {
    if let Some(name) = arguments.only.iter().find(|name| !checks.iter().any(|check| check.name == **name)) {
        return Err(TextError::unknown(0, "check", name, checks.iter().map(|check| &*check.name)).into());
    }
    checks.retain(|check| arguments.only.is_empty() || arguments.only.contains(&check.name));
    let (index, count) = arguments.shard;
    Ok(checks.into_iter().skip(index - 1).step_by(count).collect())
}

/// The outcome of each check, in their order.
fn execute(checks: &[NamedCheck], folder: &Path, shared: &[String], jobs: usize) -> Result<Vec<(Run, Status)>> {
    let interrupted = interruption()?;
    let mut outcomes: Vec<Option<(Run, Status)>> = vec![None; checks.len()];
    let mut waiting = checks.iter().enumerate();
    let mut running: Vec<(usize, Process)> = Vec::new();
    let (mut progress, budget) = (ProgressLine::new(), Budget::default());
    loop {
        if interrupted.load(Ordering::Relaxed) {
            for (_, process) in running.iter() {
                process.interrupt();
            }
        } else {
            for (index, check) in waiting.by_ref().take(jobs - running.len()) {
                running.push((index, Process::start(check, folder, shared).context("cannot start a check")?));
            }
        }
        let names: Vec<&str> = running.iter().map(|&(index, _)| &*checks[index].name).collect();
        if names.is_empty() {
            break;
        }
        budget.report(&format!("{} of {} done: {}", outcomes.iter().flatten().count(), checks.len(), names.join(", ")));
        progress.update(&budget);
        std::thread::sleep(POLL_INTERVAL);
        for (index, process) in &mut running {
            if let Some(exit) = process.child.try_wait()? {
                outcomes[*index] = Some(process.outcome(&checks[*index], folder, exit)?);
            }
        }
        running.retain(|&(index, _)| outcomes[index].is_none());
    }
    Ok(outcomes.into_iter().zip(checks).map(|(outcome, check)| outcome.unwrap_or_else(|| never_run(check))).collect())
}

fn never_run(check: &NamedCheck) -> (Run, Status) {
    let results = vec![PropertyResult::unknown("all properties", &Stop::Interrupted.to_string())];
    let report = Report { schema: report::SCHEMA, files: check.files.clone(), results, ..Report::default() };
    (Run { name: check.name.clone(), expected: check.expected, ..report.into() }, Status::Unknown)
}

/// A check that is running. Its output goes to files without names, which nothing has to remove.
struct Process {
    child: Child,
    started: Instant,
    output: File,
    log: File,
}

impl Process {
    fn start(check: &NamedCheck, folder: &Path, shared: &[String]) -> io::Result<Process> {
        let (output, log) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(std::env::current_exe()?);
        command.args(shared).args(&check.options).args(["--format=json", "--"]).args(&check.files);
        command.current_dir(Path::new(".").join(folder));
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(log.try_clone()?);
        // SAFETY: `prctl` is safe between fork and exec. It ends the child if this process is killed.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                Ok(())
            })
        };
        Ok(Process { child: command.spawn()?, started: Instant::now(), output, log })
    }

    /// Asks for what has been decided so far.
    fn interrupt(&self) {
        // SAFETY: the child has not been reaped, so the number is still its own.
        unsafe { libc::kill(self.child.id() as libc::pid_t, libc::SIGTERM) };
    }

    fn outcome(&mut self, check: &NamedCheck, folder: &Path, exit: ExitStatus) -> io::Result<(Run, Status)> {
        let mut report: Option<Report> = serde_json::from_str(&contents(&mut self.output)?).ok();
        report.take_if(|report| exit.code() != Some(Status::from(report.answer()) as i32));
        for report in report.iter_mut() {
            report.rebase(folder);
        }
        let status = match report.as_ref().map(Report::answer) {
            Some(answer) if answer == check.expected => Status::Success,
            Some(Answer::Unknown) => Status::Unknown,
            Some(_) => Status::Violated,
            None if matches!(exit.code(), Some(0 | 2)) => Status::BadInput,
            None => Status::InternalError,
        };
        let log = contents(&mut self.log)?;
        let error = if log.is_empty() { format!("error: the check gave no report ({exit})") } else { log };
        let seconds = self.started.elapsed().as_millis() as f64 / 1000.0;
        let error = report.is_none().then_some(error);
        Ok((Run { name: check.name.clone(), expected: check.expected, seconds, report, error }, status))
    }
}

fn contents(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
