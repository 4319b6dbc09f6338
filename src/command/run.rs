//! `cverify run`: a project's checks, against their expected verdicts.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cverify_model::text::TextError;

use super::batch::{self, NamedCheck};
use super::format::FormatArguments;
use super::results::{Maker, Results};
use super::{Status, destination, project};

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's file, or its folder
    #[arg(value_name = "FILE", default_value = "cverify.toml")]
    project: PathBuf,
    /// Run only the check of this name
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    batch: batch::Arguments,
    #[command(flatten)]
    format: FormatArguments,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let given = &arguments.project;
    let path = if given.is_dir() { given.join("cverify.toml") } else { given.clone() };
    let is_source = path.extension().is_some_and(|extension| extension == "c");
    ensure!(!is_source, "`run` takes a project file: to check C, use `cverify {}`", path.display());
    let checks = arguments.batch.own_share(select(project::read(&path)?, &arguments)?);
    destination::check(std::slice::from_ref(&path), arguments.format.destinations())?;
    let baseline = arguments.format.read_baseline()?;
    let checks = arguments.batch.execute(&checks, &path.with_file_name(""), arguments.format.lists_sites())?;
    Results::new(Maker::Run, arguments.batch.shard, checks).deliver(&arguments.format, baseline, None)
}

fn select(mut checks: Vec<NamedCheck>, arguments: &Arguments) -> Result<Vec<NamedCheck>> {
    if let Some(name) = arguments.only.iter().find(|name| !checks.iter().any(|check| check.name == **name)) {
        return Err(TextError::unknown(0, "check", name, checks.iter().map(|check| &*check.name)).into());
    }
    checks.retain(|check| arguments.only.is_empty() || arguments.only.contains(&check.name));
    Ok(checks)
}
