//! A program and a property, from a task definition or from the command line, and what the competition presumes of them.

use std::path::{Path, PathBuf};

use cverify_model::{Budget, FaultKind, Mark, Model};
use serde::{Deserialize, Serialize};

use super::Property;
use super::property::Claim;
use crate::load::{self, DataModel, Input, InputError, LoadError, Loaded, ProgramOptions, has_extension};
use crate::verify::{MemoryModel, Options};

#[derive(Clone, Debug)]
pub struct Task {
    pub files: Vec<PathBuf>,
    pub property: Property,
    pub data_model: DataModel,
}

/// The expected verdicts are not read.
#[derive(Deserialize)]
struct Definition {
    input_files: Files,
    #[serde(default)]
    properties: Vec<Listed>,
    options: Option<Language>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "input_files is a name or a list of names")]
enum Files {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

#[derive(Deserialize)]
struct Listed {
    property_file: PathBuf,
}

#[derive(Deserialize)]
struct Language {
    language: String,
    data_model: Option<Widths>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Widths {
    Ilp32,
    Lp64,
}

impl From<Widths> for DataModel {
    fn from(widths: Widths) -> DataModel {
        if widths == Widths::Ilp32 { DataModel::Ilp32 } else { DataModel::Lp64 }
    }
}

impl Task {
    /// `files` are C files or one task definition. A property or a data model that is given comes before the definition's.
    pub fn read(files: &[PathBuf], property: Option<&Path>, data_model: Option<DataModel>) -> Result<Task, InputError> {
        let property = property.map(Property::read).transpose()?;
        let is_definition = |path: &PathBuf| has_extension(path, "yml") || has_extension(path, "yaml");
        let path = match files {
            [path] if is_definition(path) => path,
            _ if files.iter().any(is_definition) => {
                return Err(InputError::new("give one task definition, or C files"));
            }
            _ => {
                let property = property.ok_or_else(|| InputError::new("C files need a --property"))?;
                return Ok(Task { files: files.into(), property, data_model: data_model.unwrap_or(DataModel::Lp64) });
            }
        };
        let (definition, name): (Definition, _) = (InputError::parse_yaml(path)?, path.display());
        if let Some(Language { language, .. }) = definition.options.as_ref().filter(|it| it.language != "C") {
            return Err(InputError::new(format!("{name} is a task in {language}, not in C")));
        }
        let beside = |file: &PathBuf| path.with_file_name("").join(file);
        let listed = Vec::from_iter(definition.properties.iter().map(|it| beside(&it.property_file)));
        let readable = Vec::from_iter(listed.iter().filter(|file| Property::read(file).is_ok()));
        let property = match (property, &readable[..], listed.first()) {
            (Some(given), ..) => given,
            (None, &[only], _) | (None, &[], Some(only)) => Property::read(only)?,
            (None, ..) => {
                let mut error =
                    InputError::new(format!("{name} does not have exactly one property: choose with --property"));
                error.notes.extend(readable.iter().map(|file| format!("  --property {}", file.display())));
                return Err(error);
            }
        };
        let files = match &definition.input_files {
            Files::One(file) => vec![beside(file)],
            Files::Many(files) => files.iter().map(beside).collect(),
        };
        let stated = definition.options.and_then(|it| it.data_model).map(DataModel::from);
        let unstated = || InputError::new(format!("{name} has no data_model: give --data-model"));
        Ok(Task { files, property, data_model: data_model.or(stated).ok_or_else(unstated)? })
    }

    pub(super) fn input(&self, budget: &Budget) -> Input {
        let program = ProgramOptions {
            files: self.files.clone(),
            data_model: self.data_model,
            entry: Some(self.property.entry.clone()).filter(|entry| entry != "main"),
            malloc_may_fail: false,
            pure_externals: true,
            assume_defined: true,
            deadline: budget.deadline(),
            ..ProgramOptions::default()
        };
        let statements = vec![self.property.statement()];
        Input { program: program.without_optional_faults(), statements, names_data_model: true, ..Input::default() }
    }

    pub fn load(&self, budget: &Budget) -> Result<Loaded, LoadError> {
        self.load_from(&self.input(budget))
    }

    pub(super) fn load_from(&self, input: &Input) -> Result<Loaded, LoadError> {
        let mut loaded = load::load(input)?;
        match &self.property.claim {
            Claim::NoCall(name) => allow_other_error_function(&mut loaded.model, name),
            // The competition's property is about signed results that do not fit. A division by zero and a shift
            // past the width have no result, and conversions are exempt.
            Claim::NoOverflow => {
                for location in loaded.model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations) {
                    location.faults.retain(|fault| match fault.kind {
                        FaultKind::Overflow => {
                            !["the shift count", "the conversion"].iter().any(|it| fault.message.starts_with(it))
                        }
                        kind => kind != FaultKind::Division,
                    });
                }
                loaded.model.assumptions.push("no run divides by zero or shifts past the width".into());
            }
            _ => {}
        }
        Ok(loaded)
    }

    pub fn options(&self) -> Options {
        Options { memory_model: MemoryModel::Sequential, assume_defined: true, ..Options::default() }
    }
}

/// `error-call` covers two functions, and the property names one.
fn allow_other_error_function(model: &mut Model, name: &str) {
    let other = if name == "reach_error" { "__VERIFIER_error" } else { "reach_error" };
    let Some(mark) = model.find_mark(&Mark::Call(other.into())) else { return };
    let locations = model.procedures.iter_mut().flat_map(|procedure| &mut procedure.locations);
    for location in locations.filter(|location| location.marks.contains(&mark)) {
        location.faults.retain(|fault| fault.kind != FaultKind::ErrorCall || !fault.message.starts_with(other));
    }
}
