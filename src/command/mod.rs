//! The command line: one file for each subcommand, over shared arguments, limits and output.

mod arguments;
mod batch;
mod bounds;
mod cache;
mod check;
mod compiler_flags;
mod destination;
mod early;
mod format;
mod limits;
mod memory;
mod merge;
mod model;
mod output;
mod project;
mod replay;
mod results;
mod run;
mod scan;
mod simulate;
mod states;
mod task;
mod tests;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use cverify::Stop;
use cverify::load::LoadError;
use cverify::report::Answer;
use cverify::states::NoAnswer;
use cverify::verify::InternalError;
use cverify_model::text::nearest_name;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

const EXAMPLES: &str = "\
Examples:
  cverify driver.c                                    make the built-in checks
  cverify driver.c --spec 'AG !reach(10)'             prove that line 10 is never reached
  cverify queue.c --ltl 'G (call(put) -> F call(get))'
  cverify a.c b.c -DN=3 --check race,deadlock --timeout 60 --format sarif
  cverify drivers/iio/adc/mcp3422.c --env linux --compile-commands compile_commands.json
  cverify ring.c --env linux --thread ring_read:2 --irq ring_interrupt
  cverify scan compile_commands.json drivers/hwmon --report html

Exit status: 0 all properties hold, 1 one is violated, 2 bad usage or input, 3 one is unknown, 4 internal error.";

/// Proves or refutes CTL, LTL and built-in properties of C programs and Petri nets.
#[derive(Parser)]
#[command(name = "cverify", after_help = EXAMPLES, arg_required_else_help = true, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Print the model of a program
    Model(model::Arguments),
    /// Count the reachable states; for a net, also find its bounds, its dead transitions and whether it is live
    States(states::Arguments),
    /// Find the most tokens of each place of a net, or of the sums in a contest's file
    Bounds(bounds::Arguments),
    /// Generate inputs and schedules that cover a program's branches and lock orders
    Tests(tests::Arguments),
    /// Build the program with gcc and run saved counterexamples or generated tests on it
    Replay(replay::Arguments),
    /// Run the named checks of a cverify.toml
    Run(run::Arguments),
    /// Check each kernel module, or each file, of a compilation database on its own
    Scan(scan::Arguments),
    /// Join the results of the shards of a scan or a run
    Merge(merge::Arguments),
    /// Verify a task of SV-COMP, or validate a witness for one
    Task(task::Arguments),
    /// Walk a program's model at random, and print the steps
    Simulate(simulate::Arguments),
    /// Print a script that completes cverify's options in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    Violated = 1,
    BadInput = 2,
    Unknown = 3,
    InternalError = 4,
}

impl From<Answer> for Status {
    fn from(answer: Answer) -> Status {
        match answer {
            Answer::Holds => Status::Success,
            Answer::Violated => Status::Violated,
            Answer::Unknown => Status::Unknown,
        }
    }
}

/// The work panicked, and the panic hook has said where.
#[derive(Debug, thiserror::Error)]
#[error("this is a fault of cverify's own; please report it with the command and its input")]
struct Crashed;

pub fn main() -> Status {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        let is_captured = backtrace.status() == std::backtrace::BacktraceStatus::Captured;
        let frames = if is_captured { format!("\n{backtrace}") } else { String::new() };
        output::diagnose("internal error", &format!("{panic}{frames}"));
    }));
    let result = std::panic::catch_unwind(dispatch).unwrap_or_else(|_| Err(Crashed.into()));
    result.unwrap_or_else(|error| {
        let (label, status) = if error.is::<InternalError>() || error.is::<Crashed>() {
            ("internal error", Status::InternalError)
        } else if stop_behind(&error).is_some() {
            ("stopped", Status::Unknown)
        } else {
            ("error", Status::BadInput)
        };
        output::diagnose(label, &format!("{error:#}"));
        status
    })
}

/// The limit that an error stands for, if it is one.
fn stop_behind(error: &anyhow::Error) -> Option<Stop> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(LoadError::Stopped(stop)), _) | (_, Some(NoAnswer::Stopped(stop))) => Some(*stop),
        _ => error.downcast_ref().copied(),
    }
}

/// A first argument that is no command counts as a file, which would give a puzzling error where a command was meant.
fn refuse_mistaken_command(grammar: &clap::Command, files: &[PathBuf]) -> Result<()> {
    let Some(first) = files.first() else { return Ok(()) };
    let word = first.to_string_lossy();
    ensure!(!word.ends_with(".toml"), "{word} is a project file: use `cverify run {word}`");
    ensure!(!word.ends_with(".yml"), "{word} may be a task of SV-COMP: use `cverify task {word}`");
    if first.exists() {
        return Ok(());
    }
    ensure!(word != "check", "checking needs no command: use `cverify FILE...`");
    let near = nearest_name(&word, grammar.get_subcommands().map(clap::Command::get_name));
    near.map_or(Ok(()), |near| bail!("there is no file or command `{word}`; did you mean `{near}`?"))
}

/// `CVERIFY_LOG` is a level such as `info`, or a list of `crate=level`.
fn start_log() -> Result<()> {
    let Ok(wanted) = std::env::var("CVERIFY_LOG") else { return Ok(()) };
    let targets: Targets = wanted.parse().context("CVERIFY_LOG is no level, such as `info` or `debug`")?;
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_timer(uptime()).with_target(false);
    tracing_subscriber::registry().with(lines).with(targets).init();
    Ok(())
}

fn dispatch() -> Result<Status> {
    start_log()?;
    let version = format!("{} (Z3 {})", env!("CARGO_PKG_VERSION"), cverify_smt::z3_version());
    let mut grammar = CommandLine::command().version(&*version.leak());
    let line =
        CommandLine::from_arg_matches(&grammar.clone().get_matches_from(compiler_flags::wrapped(std::env::args_os())))?;
    match line.command {
        None => refuse_mistaken_command(&grammar, &line.check.input.files).and_then(|()| check::run(line.check)),
        Some(Command::Model(arguments)) => model::run(arguments),
        Some(Command::States(arguments)) => states::run(arguments),
        Some(Command::Bounds(arguments)) => bounds::run(arguments),
        Some(Command::Tests(arguments)) => tests::run(arguments),
        Some(Command::Replay(arguments)) => replay::run(arguments),
        Some(Command::Run(arguments)) => run::run(arguments),
        Some(Command::Scan(arguments)) => scan::run(arguments),
        Some(Command::Merge(arguments)) => merge::run(arguments),
        Some(Command::Task(arguments)) => task::run(arguments),
        Some(Command::Simulate(arguments)) => simulate::run(arguments),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar, "cverify", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Status::Success)
        }
    }
}
