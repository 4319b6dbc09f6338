//! The choice of a format and a destination for results.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cverify::report::{self, Baseline, Run};

use super::destination::{Format, Kind};
use super::output;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct FormatArguments {
    /// The form of the results
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Format,
    /// Write the results in that form to this file, and as text to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Accept the findings that this file lists, so that only a new one fails
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all of today's findings, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
}

/// The formats of a command that gives no verdicts.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

impl FormatArguments {
    pub fn destinations(&self) -> [(Option<&Path>, Kind); 2] {
        [(self.output.as_deref(), Kind::Results(self.format)), (self.write_baseline.as_deref(), Kind::Baseline)]
    }

    /// Whether there is to be a result for each site at which a check fails.
    pub fn lists_sites(&self) -> bool {
        matches!(self.format, Format::Sarif | Format::Junit) || self.baseline.is_some() || self.write_baseline.is_some()
    }

    pub fn read_baseline(&self) -> Result<Option<Baseline>> {
        Ok(self.baseline.as_deref().map(Baseline::read).transpose()?)
    }

    /// Marks the accepted findings.
    pub fn apply_baseline(&self, mut baseline: Option<Baseline>, runs: &mut [Run]) -> Result<()> {
        if let Some(path) = &self.write_baseline {
            output::write_file(path, &Baseline::text_of(runs, path)?)?;
            baseline = Some(Baseline::read(path)?);
        }
        if let Some(baseline) = baseline {
            baseline.accept(runs);
        }
        Ok(())
    }

    pub fn prints_text(&self) -> bool {
        self.output.is_some() || self.format == Format::Text
    }

    /// Writes the results. `own` renders text and JSON, which differ between commands. For standard output, and for no
    /// file, it is told whether to use colour.
    pub fn deliver(&self, runs: &[Run], own: impl Fn(Format, Option<bool>) -> String) -> Result<()> {
        let render = |format, colour| match format {
            Format::Sarif => Ok(report::sarif(runs, &std::env::current_dir().context("no working folder")?)),
            Format::Junit => Ok(report::junit(runs)),
            Format::Text | Format::Json => anyhow::Ok(own(format, colour)),
        };
        let shown = if self.output.is_some() { Format::Text } else { self.format };
        output::print(&render(shown, Some(output::has_colour(&io::stdout())))?)?;
        self.output.as_ref().map_or(Ok(()), |path| output::write_file(path, &render(self.format, None)?))
    }
}
