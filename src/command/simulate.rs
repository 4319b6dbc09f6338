//! `cverify simulate`: one run of the model, step by step.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cverify::load::ProgramOptions;
use cverify::replay::SavedRun;
use cverify::report::{self, TextStyle, Trace};
use cverify::source::printable;
use cverify::{Budget, Check, Model};
use cverify_model::Specification;
use cverify_model::interpreter::{Claim, Walk, random_walk, renumbered, replay};
use serde::Serialize;

use super::arguments::InputArguments;
use super::format::TextOrJson;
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
    /// Follow the run that --save-trace wrote. Give the files, options and properties with which it was saved
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "steps"])]
    along: Option<PathBuf>,
    /// The form of the run
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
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
        TextOrJson::Json => report::json(&simulation),
        TextOrJson::Text => {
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
    let input = arguments.input.input_for_its_properties(budget);
    let model = cverify::load::load(&input)?.model;
    let walk = match &arguments.along {
        Some(path) => follow(&model, path, &input.program_with_flags()?)?,
        None => random_walk(&model, arguments.seed, arguments.steps, budget),
    };
    let violated = walk.violated.map(|check| check.name());
    Ok(Simulation { schema: report::SCHEMA, trace: Trace::new(&model, &walk.trace), violated, ending: walk.ending })
}

fn follow(model: &Model, path: &Path, program: &ProgramOptions) -> Result<Walk> {
    let saved = SavedRun::read(path)?;
    let shown = model.properties.iter().find(|property| saved.shows.contains(&property.name));
    let claim = match shown.map(|property| &property.specification) {
        Some(Specification::Check(Check::Termination)) | None => None,
        Some(Specification::Check(check)) => Some(Claim::Violates(*check)),
        Some(Specification::Ctl(formula)) => formula.as_invariant().map(|kept| Claim::Reaches(!kept)),
        Some(Specification::Ltl(formula)) => formula.as_invariant().map(|kept| Claim::Reaches(!kept)),
    };
    // Another version of cverify may have numbered the transitions of the same program otherwise.
    let is_same_program = saved.changed_sources().next().is_none()
        && (&saved.program.files, &saved.program.preprocessor) == (&program.files, &program.preprocessor);
    let witness = if is_same_program { renumbered(model, saved.witness()) } else { saved.witness() };
    let trace = replay(model, &witness, claim.unwrap_or(Claim::IsRun)).with_context(|| {
        format!("{} was saved with other sources, options or properties than these", path.display())
    })?;
    let violated = if let Some(Claim::Violates(check)) = claim { Some(check) } else { None };
    Ok(Walk { ending: trace.finding.clone().unwrap_or("the saved run ends".into()), violated, trace })
}
