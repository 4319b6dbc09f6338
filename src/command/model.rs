//! `cverify model`: prints the model of a program.

use std::path::PathBuf;

use anyhow::Result;
use cverify::Budget;
use cverify::source::Sources;
use cverify_model::text::print_model;

use super::arguments::InputArguments;
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The form to print
    #[arg(long, value_name = "FORM", default_value = "text")]
    emit: Form,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// The transition model, which cverify reads back from a .model file
    Text,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let (limits, path) = (arguments.limits.clone(), arguments.output.clone());
    let text = limits.supervise(&limits.budget(), move |budget| emit(&arguments, budget))?;
    output::deliver(path.as_deref(), &text).map(|()| Status::Success)
}

fn emit(arguments: &Arguments, budget: &Budget) -> Result<String> {
    match arguments.emit {
        Form::Text => {
            let model = arguments.input.load(budget)?.model;
            let sources = Sources::new(&model.files);
            Ok(print_model(&model, &|span| sources.line(span)))
        }
    }
}
