//! The choice of a format and a destination for results.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cverify::report::{self, Run};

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
}

/// The formats of a command that gives no verdicts.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

impl FormatArguments {
    pub fn destination(&self) -> (Option<&Path>, Kind) {
        (self.output.as_deref(), Kind::Results(self.format))
    }

    /// Whether the format has a result for each site at which a check fails.
    pub fn lists_sites(&self) -> bool {
        matches!(self.format, Format::Sarif | Format::Junit)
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
