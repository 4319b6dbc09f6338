//! `cverify task`: verifies a task of SV-COMP, or validates a witness for one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cverify::load::{DataModel, InputError};
use cverify::report::{self, Report, TextStyle};
use cverify::svcomp::{self, Task, Validation, Witness};
use cverify::verify::{self, Decision, Options};
use cverify::{Budget, Model};

use super::arguments::Widths;
use super::destination::{self, Kind};
use super::limits::Limits;
use super::{Status, output, stop_behind};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// A task definition (.yml), or C files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The property [default: the task's only one]
    #[arg(long, value_name = "FILE.prp")]
    property: Option<PathBuf>,
    /// The widths of `long` and of pointers [default: the task's; lp64 for C files]
    #[arg(long, value_name = "MODEL", ignore_case = true)]
    data_model: Option<Widths>,
    /// Write a witness of the verdict, in format 2.0
    #[arg(long, value_name = "FILE.yml")]
    witness: Option<PathBuf>,
    /// Check this witness instead. The exit status is 0 if it is confirmed, and 1 if it is refuted
    #[arg(long, value_name = "FILE.yml", conflicts_with = "witness")]
    validate: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let data_model =
        arguments.data_model.map(|it| if it == Widths::Ilp32 { DataModel::Ilp32 } else { DataModel::Lp64 });
    let task = Task::read(&arguments.files, arguments.property.as_deref(), data_model)?;
    let inputs = Vec::from_iter(task.files.iter().chain(&arguments.files).chain(&arguments.property).cloned());
    destination::check(&inputs, [(arguments.witness.as_deref(), Kind::Witness)])?;
    let (budget, options) = (arguments.limits.budget(), Options { abandons_threads: true, ..task.options() });
    let status = match &arguments.validate {
        Some(path) => validate(task, path, options, &arguments.limits, &budget),
        None => decide(task, options, &arguments, &budget),
    };
    if status.as_ref().is_err_and(|error| stop_behind(error).is_some()) {
        output::print("Result: unknown\n")?;
    }
    status
}

fn show(task: &Task, model: &Model, decision: &Decision) -> Result<Report> {
    if let Some((span, what)) = &decision.unsupported {
        return Err(InputError::at_line(model.file_of(*span), span.line, what).into());
    }
    let report = Report::new(&task.files, model, std::slice::from_ref(decision));
    let style = TextStyle { colour: output::has_colour(&std::io::stdout()), ..TextStyle::default() };
    output::print(&report::text(&report, &style)).map(|()| report)
}

fn unwrapped(error: svcomp::Error) -> anyhow::Error {
    match error {
        svcomp::Error::Load(error) => error.into(),
        svcomp::Error::Internal(error) => error.into(),
    }
}

fn decide(task: Task, options: Options, arguments: &Arguments, budget: &Budget) -> Result<Status> {
    let (task, options, model, decision) = arguments.limits.supervise(budget, move |budget| {
        let loaded = task.load(budget)?;
        let decision = verify::verify_program(&loaded, &options, budget)?.0.swap_remove(0);
        Ok((task, options, loaded.model, decision))
    })?;
    let status = show(&task, &model, &decision)?.answer().into();
    output::print(&format!("Result: {}\n", task.property.result(&decision)))?;
    let Some(path) = &arguments.witness else { return Ok(status) };
    let text = arguments.limits.supervise(budget, move |budget| {
        let witness = svcomp::witness_of(&task, &model, &decision, &options, budget).map_err(unwrapped)?;
        Ok(witness.map(|witness| witness.to_yaml(&task)).map_err(String::from))
    });
    match text.or_else(|error| stop_behind(&error).map(|stop| Err(stop.to_string())).ok_or(error))? {
        Ok(text) => output::write_file(path, &text)?,
        Err(why) => output::diagnose("warning", &format!("{} is not written: {why}", path.display())),
    }
    Ok(status)
}

fn validate(task: Task, path: &Path, options: Options, limits: &Limits, budget: &Budget) -> Result<Status> {
    let (witness, warnings) = Witness::read(path, &task)?;
    for warning in warnings {
        output::diagnose("warning", &warning);
    }
    let (is_of_violation, subject) = (matches!(witness, Witness::Violation(_)), task.clone());
    let work = move |budget: &Budget| svcomp::validate(&subject, &witness, &options, budget).map_err(unwrapped);
    let Validation { is_confirmed, model, decision } = limits.supervise(budget, work)?;
    // That no run of the witness fails says nothing of the program's other runs.
    if is_of_violation && is_confirmed == Some(false) {
        output::print("No run that the witness describes violates the property at its target.\n")?;
    } else {
        show(&task, &model, &decision)?;
    }
    let (word, status) = match is_confirmed {
        Some(true) => (format!("confirmed {}", task.property.result(&decision)), Status::Success),
        Some(false) => (format!("refuted {}", if is_of_violation { "false" } else { "true" }), Status::Violated),
        None => ("unknown".into(), Status::Unknown),
    };
    output::print(&format!("Result: {word}\n")).map(|()| status)
}
