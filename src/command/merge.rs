//! `cverify merge`: the shards of a `scan` or a `run` as one result.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cverify::load::InputError;
use cverify::report::SCHEMA;
use cverify::source::read_text;

use super::format::FormatArguments;
use super::results::Results;
use super::{Status, destination, scan};

#[derive(clap::Args)]
pub struct Arguments {
    /// What each shard has written with --format json
    #[arg(value_name = "FILE.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: FormatArguments,
    /// Write an index.html into this folder, which holds the shards' HTML reports
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    destination::check(&arguments.files, arguments.format.destinations())?;
    let mut shards = arguments.files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?;
    shards.sort_by_key(|results| results.shard);
    let (command, count) = (shards[0].command, shards[0].shard.map_or(shards.len(), |(_, count)| count));
    let is_alike = |it: &Results| it.command == command && it.shard.is_none_or(|(_, own)| own == count);
    ensure!(shards.iter().all(is_alike), "the files are not shards of one command");
    // A shard that is missing would pass for one without findings.
    for index in (1..=count).filter(|_| shards[0].shard.is_some()) {
        match shards.iter().filter(|it| it.shard == Some((index, count))).count() {
            0 => bail!("shard {index}/{count} is missing"),
            1 => {}
            _ => bail!("shard {index}/{count} is given twice"),
        }
    }
    arguments.report.iter().try_for_each(|folder| scan::prepare_pages(folder))?;
    let mut numbered: Vec<_> = shards.into_iter().flat_map(|results| results.checks.into_iter().enumerate()).collect();
    numbered.sort_by_key(|&(position, _)| position);
    let all = Results::new(command, (1, 1), numbered.into_iter().map(|(_, check)| check).collect());
    all.deliver(&arguments.format, arguments.format.read_baseline()?, arguments.report.as_deref())
}

fn read(file: &Path) -> Result<Results> {
    let text = read_text(file).map_err(|cause| InputError::unreadable(file, &cause))?;
    let results: Results =
        serde_json::from_str(&text).map_err(|error| InputError::in_json(&file.to_string_lossy(), &error))?;
    ensure!(
        results.schema == SCHEMA,
        "{} is of version {}, and this cverify reads {SCHEMA}",
        file.display(),
        results.schema
    );
    Ok(results)
}
