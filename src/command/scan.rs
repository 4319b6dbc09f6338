//! `cverify scan`: every module of a compilation database, or every file that belongs to none, on its own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cverify::load::{self, Unit};
use cverify::report::{Answer, page_name};

use super::batch::{self, NamedCheck};
use super::destination::{self, Kind};
use super::format::FormatArguments;
use super::results::{INDEX, Maker, Results};
use super::{Status, limits};

#[derive(clap::Args)]
pub struct Arguments {
    /// A compile_commands.json, or its folder
    database: PathBuf,
    /// Only what has a file at or below one of these, which start at the working folder or the database's [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Options of `cverify FILE` for every check
    #[arg(last = true, value_name = "OPTION")]
    options: Vec<String>,
    /// The time for each check
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = limits::seconds)]
    timeout: std::time::Duration,
    /// The memory for each check [default: an equal share of three quarters of the machine's]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
    #[command(flatten)]
    batch: batch::Arguments,
    #[command(flatten)]
    format: FormatArguments,
    /// Also write an HTML report for each check, and an index.html, into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let is_own = |option: &&String| {
        ["--output", "-o", "--format", "--report", "--baseline"].iter().any(|it| option.starts_with(it))
    };
    if let Some(option) = arguments.options.iter().find(is_own) {
        anyhow::bail!("{option} is for `cverify scan` itself: put it before the `--`");
    }
    let units = load::units(&arguments.database, &arguments.paths)?;
    ensure!(!units.is_empty(), "{} has no entry for a C file", arguments.database.display());
    destination::check(std::slice::from_ref(&arguments.database), arguments.format.destinations())?;
    arguments.report.iter().try_for_each(|folder| prepare_pages(folder))?;
    let baseline = arguments.format.read_baseline()?;
    // Each check gets a database of its own, since a kernel's takes longer to read than a driver takes to prove.
    let databases = tempfile::tempdir().context("cannot make a temporary folder")?;
    let units = arguments.batch.own_share(units).into_iter().enumerate();
    let checks = units.map(|(number, unit)| arguments.check(unit, &databases.path().join(format!("{number}.json"))));
    let checks = arguments.batch.execute(&checks.collect::<Result<Vec<_>>>()?, Path::new(""), true)?;
    Results::new(Maker::Scan, arguments.batch.shard, checks).deliver(
        &arguments.format,
        baseline,
        arguments.report.as_deref(),
    )
}

pub fn prepare_pages(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    destination::check(&[], [(Some(&*folder.join(INDEX)), Kind::Page)])
}

impl Arguments {
    fn check(&self, unit: Unit, database: &Path) -> Result<NamedCheck> {
        std::fs::write(database, unit.database).context("cannot write a temporary file")?;
        let mut options = vec![
            format!("--compile-commands={}", database.display()),
            format!("--timeout={}", self.timeout.as_secs_f64()),
        ];
        options.extend(self.memory.map(|mebibytes| format!("--memory={mebibytes}")));
        options.extend(unit.is_kernels.then(|| "--env=linux".into()));
        options.extend(
            self.report.iter().map(|folder| format!("--report={}", folder.join(page_name(&unit.name)).display())),
        );
        options.extend(self.options.iter().cloned());
        Ok(NamedCheck { name: unit.name, expected: Answer::Holds, options, files: unit.files })
    }
}
