//! Keeps the limits on time and memory, whatever the work does.
//!
//! The work runs on a thread of its own. The main thread watches the clock, the memory and the signals, and stops the
//! work's budget when it has to. Work that does not end soon after that is abandoned, and dies with the process.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cverify::source::printable;
use cverify::verify::STACK_BYTES;
use cverify::{Budget, Stop};
use cverify_frontend::affordable_stack;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::{Crashed, memory, output};

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// How long stopped work may take to hand in what it has.
const GRACE: Duration = Duration::from_millis(400);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const PROGRESS_COLUMNS: usize = 78;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Give up after this long, and report what was decided; `none` lifts the limit
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = timeout)]
    pub timeout: Timeout,
    /// Give up at this much memory [default: three quarters of the machine's]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    pub memory: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Timeout(pub Option<Duration>);

fn timeout(text: &str) -> Result<Timeout, &'static str> {
    let limit = (text != "none").then(|| seconds(text)).transpose();
    limit.map(Timeout).map_err(|_| "expected a positive number of seconds, or `none`")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (f64::MIN_POSITIVE..1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a positive number of seconds")
}

/// A flag that Ctrl-C, or a request to terminate, sets from now on.
pub fn interruption() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&flag)).context("cannot catch signals")?;
    }
    Ok(flag)
}

impl Limits {
    /// A budget whose time starts now.
    pub fn budget(&self) -> Budget {
        self.timeout.0.map_or_else(Budget::default, |timeout| Budget::default().until(Instant::now() + timeout))
    }

    /// The result of the work, or an error that is a [`Stop`] if the work had to be abandoned.
    pub fn supervise<T: Send + 'static>(
        &self,
        budget: &Budget,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.supervise_showing(budget, String::new, work)
    }

    /// Meanwhile prints what `news` has, each time that it is asked.
    pub fn supervise_showing<T: Send + 'static>(
        &self,
        budget: &Budget,
        mut news: impl FnMut() -> String,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let interrupted = interruption()?;
        let (sender, receiver) = mpsc::channel();
        let shared = budget.clone();
        let thread = std::thread::Builder::new().name("work".into()).stack_size(affordable_stack(STACK_BYTES));
        thread.spawn(move || drop(sender.send(work(&shared)))).context("cannot start a thread")?;

        let most_bytes = self.memory.map_or_else(memory::default_limit, |mebibytes| u64::from(mebibytes) << 20);
        let mut progress = ProgressLine::new();
        let mut stopped_at = None;
        loop {
            match receiver.recv_timeout(WATCH_INTERVAL) {
                // Ctrl-C also kills the preprocessor, which is no fault of the input.
                Ok(Err(_)) if interrupted.load(Ordering::Relaxed) => return Err(Stop::Interrupted.into()),
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => return Err(Crashed.into()),
                Err(RecvTimeoutError::Timeout) => progress.update(budget),
            }
            let text = news();
            if !text.is_empty() {
                progress.clear();
                output::print(&text)?;
            }
            let resident = memory::resident();
            if resident > most_bytes || memory::is_exhausted() {
                budget.stop(Stop::Memory);
            } else if interrupted.load(Ordering::Relaxed) {
                budget.stop(Stop::Interrupted);
            }
            if let Err(stop) = budget.check() {
                let is_overdue = stopped_at.get_or_insert_with(Instant::now).elapsed() >= GRACE;
                if is_overdue || resident > most_bytes.saturating_add(most_bytes / 20) {
                    return Err(stop.into());
                }
            }
        }
    }
}

/// One line on a terminal that says how far the work has got. It is gone once dropped.
pub struct ProgressLine {
    started: Instant,
    drawn: Option<Instant>,
    is_wanted: bool,
}

impl ProgressLine {
    pub fn new() -> ProgressLine {
        ProgressLine { started: Instant::now(), drawn: None, is_wanted: output::is_screen(&io::stderr()) }
    }

    pub fn update(&mut self, budget: &Budget) {
        if self.is_wanted && self.drawn.unwrap_or(self.started).elapsed() >= PROGRESS_INTERVAL {
            let line = format!("{} s  {}", self.started.elapsed().as_secs(), printable(&budget.progress()));
            let _ = write!(io::stderr(), "\r{line:.PROGRESS_COLUMNS$}\x1b[K");
            self.drawn = Some(Instant::now());
        }
    }

    fn clear(&mut self) {
        if self.drawn.take().is_some() {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.clear();
    }
}
