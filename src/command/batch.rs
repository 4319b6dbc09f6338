//! Many checks at once, each in a process of its own, so that each has its own limits and a crash costs one result.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::num::NonZeroUsize;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cverify::report::{self, Answer, PropertyResult, Report, Run};
use cverify::{Budget, Stop};

use super::limits::{ProgressLine, interruption};
use super::results::Shard;
use super::{Status, cache, memory};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
const BAR_COLUMNS: usize = 20;

pub struct NamedCheck {
    pub name: String,
    pub expected: Answer,
    /// For cverify, in the folder in which the checks run.
    pub options: Vec<String>,
    pub files: Vec<String>,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Run every Nth check, starting with the Ith; `cverify merge` joins the JSON of all N
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    pub shard: Shard,
    /// The most checks to run at once [default: the number of processors]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Keep results in this folder, and redo only the checks that have changed [default: cverify's in the user's cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Redo every check, and keep no result
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("expected I/N, with I from 1 to N")
}

impl Arguments {
    pub fn own_share<T>(&self, all: Vec<T>) -> Vec<T> {
        all.into_iter().skip(self.shard.0 - 1).step_by(self.shard.1).collect()
    }

    /// The outcome of each check, in their order.
    pub fn execute(&self, checks: &[NamedCheck], folder: &Path, all_sites: bool) -> Result<Vec<Run>> {
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let jobs = jobs.min(checks.len()).max(1);
        let mut shared =
            vec![format!("--memory={}", (memory::default_limit() >> 20).min(u32::MAX.into()) / jobs as u64)];
        shared.extend(all_sites.then(|| "--all-sites".into()));
        let cache = if self.no_cache { None } else { cache::open(self.cache.as_deref())? };
        shared.extend(cache.map(|folder| format!("--{}={}", cache::OPTION, folder.display())));
        execute(checks, folder, &shared, jobs)
    }
}

fn execute(checks: &[NamedCheck], folder: &Path, shared: &[String], jobs: usize) -> Result<Vec<Run>> {
    let interrupted = interruption()?;
    let mut outcomes: Vec<Option<Run>> = vec![None; checks.len()];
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
        let done = checks.len() - waiting.len() - names.len();
        let bar = "#".repeat(BAR_COLUMNS * done / checks.len());
        budget.report(&format!("[{bar:BAR_COLUMNS$}] {done} of {}, {}", checks.len(), names.join(", ")));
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

fn never_run(check: &NamedCheck) -> Run {
    let results = vec![PropertyResult::unknown("all properties", &Stop::Interrupted.to_string())];
    let report = Report { schema: report::SCHEMA, files: check.files.clone(), results, ..Report::default() };
    Run { name: check.name.clone(), expected: check.expected, ..report.into() }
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

    fn outcome(&mut self, check: &NamedCheck, folder: &Path, exit: ExitStatus) -> io::Result<Run> {
        let mut report: Option<Report> = serde_json::from_str(&contents(&mut self.output)?).ok();
        report.take_if(|report| exit.code() != Some(Status::from(report.outstanding()) as i32));
        for report in report.iter_mut() {
            report.rebase(folder);
        }
        let crashed = report.is_none() && !matches!(exit.code(), Some(0 | 2));
        let log = contents(&mut self.log)?;
        let error = if log.is_empty() { format!("error: the check gave no report ({exit})") } else { log };
        let seconds = self.started.elapsed().as_millis() as f64 / 1000.0;
        let error = report.is_none().then_some(error);
        Ok(Run {
            name: check.name.clone(),
            expected: check.expected,
            seconds,
            report,
            error,
            crashed,
            has_baseline: false,
        })
    }
}

fn contents(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
