//! The results of many checks: their JSON, which shards hand on, and their exit status.

use std::path::Path;

use anyhow::Result;
use cverify::report::{self, Answer, Baseline, Run, TextStyle};
use serde::{Deserialize, Serialize};

use super::destination::Format;
use super::format::FormatArguments;
use super::{Status, output};

/// The Ith of N, counting from 1.
pub type Shard = (usize, usize);

/// The file of an HTML report's folder that leads to the others.
pub const INDEX: &str = "index.html";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Maker {
    #[default]
    Run,
    Scan,
}

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub schema: u32,
    #[serde(default)]
    pub command: Maker,
    pub shard: Option<Shard>,
    pub checks: Vec<Run>,
}

impl Results {
    pub fn new(command: Maker, shard: Shard, checks: Vec<Run>) -> Results {
        Results { schema: report::SCHEMA, command, shard: Some(shard), checks }
    }

    /// `pages` is the folder of the checks' HTML reports.
    pub fn deliver(
        mut self,
        format: &FormatArguments,
        baseline: Option<Baseline>,
        pages: Option<&Path>,
    ) -> Result<Status> {
        format.apply_baseline(baseline, &mut self.checks)?;
        format.deliver(&self.checks, |format, screen| {
            let style = TextStyle { colour: screen == Some(true), ..TextStyle::default() };
            match (format, self.command) {
                (Format::Json, _) => report::json(&self),
                (_, Maker::Run) => report::summary(&self.checks, &style),
                (_, Maker::Scan) => report::overview(&self.checks, &style),
            }
        })?;
        if let Some(folder) = pages.filter(|_| self.shard == Some((1, 1))) {
            let has_page = |run: &Run| folder.join(run.page_name()).exists();
            output::write_file(&folder.join(INDEX), &report::html::index(&self.checks, has_page))?;
        }
        // In a whole tree some file is always refused, which must not hide a finding.
        let by_gravity = match self.command {
            Maker::Run => [Status::InternalError, Status::BadInput, Status::Violated, Status::Unknown],
            Maker::Scan => [Status::InternalError, Status::Violated, Status::BadInput, Status::Unknown],
        };
        let statuses: Vec<Status> = self.checks.iter().map(status).collect();
        Ok(by_gravity.into_iter().find(|status| statuses.contains(status)).unwrap_or(Status::Success))
    }
}

fn status(run: &Run) -> Status {
    match run.report.as_ref().map(report::Report::outstanding) {
        _ if run.is_as_expected() => Status::Success,
        Some(Answer::Unknown) => Status::Unknown,
        Some(_) => Status::Violated,
        None if run.crashed => Status::InternalError,
        None => Status::BadInput,
    }
}
