//! `cverify bounds`: the most tokens of a net's places.

use anyhow::Result;
use cverify::load::{Input, load};
use cverify::nets::{Bound, bounds};
use cverify::report::{self, SCHEMA};
use cverify::verify::Options;
use serde_json::json;

use super::arguments::InputArguments;
use super::format::TextOrJson;
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The form of the results
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(Arguments { format, input, limits }: Arguments) -> Result<Status> {
    let found = limits.supervise(&limits.budget(), move |budget| {
        let loaded =
            load(&Input { asks_bounds: true, takes_origin: true, prefers_skeleton: true, ..input.input(budget) })?;
        Ok(bounds(&loaded, &Options { abandons_threads: true, ..Options::default() }, budget)?)
    })?;
    let line = |bound @ Bound { name, at_least, .. }: &Bound| match bound.at_most {
        _ if bound.unbounded => format!("{name}: any number"),
        Some(most) if most == *at_least => format!("{name}: {most}"),
        Some(most) => format!("{name}: unknown, from {at_least} to {most}"),
        None => format!("{name}: unknown, at least {at_least}"),
    };
    output::print(&match format {
        TextOrJson::Text => output::lines(&Vec::from_iter(found.iter().map(line))),
        TextOrJson::Json => report::json(&json!({"schema": SCHEMA, "bounds": found})),
    })?;
    Ok(if found.iter().all(Bound::is_known) { Status::Success } else { Status::Unknown })
}
