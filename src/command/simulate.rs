//! `cverify simulate`: one run of the model, step by step.

use std::io;

use anyhow::Result;
use cverify::Budget;
use cverify::report::{self, TextStyle, Trace};
use cverify::source::printable;
use cverify_model::interpreter::random_walk;
use serde::Serialize;

use super::arguments::InputArguments;
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// Make the random choices from this seed
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Stop after this many transitions of the model
    #[arg(long, value_name = "N", default_value = "200")]
    steps: usize,
    /// The form of the run
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Format,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Simulation {
    schema: u32,
    trace: Trace,
    /// The built-in check that the last state violates.
    violated: Option<&'static str>,
    /// Why the run goes no further.
    ending: String,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let (limits, format) = (arguments.limits.clone(), arguments.format);
    let simulation = limits.supervise(&limits.budget(), move |budget| simulate(&arguments, budget))?;
    output::print(&match format {
        Format::Json => report::json(&simulation),
        Format::Text => {
            let style =
                TextStyle { colour: output::has_colour(&io::stdout()), full_trace: true, ..TextStyle::default() };
            let check = simulation.violated.map(|check| format!("{check} is violated: ")).unwrap_or_default();
            let ending = format!("After {}: {check}{}.\n", simulation.trace.outline(), printable(&simulation.ending));
            [simulation.trace.lines(&style), vec![ending]].concat().join("\n")
        }
    })?;
    Ok(if simulation.violated.is_some() { Status::Violated } else { Status::Success })
}

fn simulate(arguments: &Arguments, budget: &Budget) -> Result<Simulation> {
    let model = arguments.input.load(budget)?.model;
    let walk = random_walk(&model, arguments.seed, arguments.steps, budget);
    let violated = walk.violated.map(|check| check.name());
    Ok(Simulation { schema: report::SCHEMA, trace: Trace::new(&model, &walk.trace), violated, ending: walk.ending })
}
