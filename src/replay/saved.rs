//! The file that holds a run.

use std::path::{Path, PathBuf};

use cverify_frontend::Options;
use cverify_model::{ArrayValue, Loop, Move, TransitionId, Value, VarId, Witness};
use serde::{Deserialize, Serialize};

use super::{ReplayError, failed};
use crate::source::{read_text, sha256};

pub(super) const SCHEMA: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedRun {
    pub(super) schema: u32,
    /// The property that the run violates, or the goals that a test covers.
    pub shows: Vec<String>,
    /// Where the paths below start, seen from the folder of the saved file.
    pub directory: PathBuf,
    pub program: Options,
    pub(super) sources: Vec<Source>,
    pub(super) inputs: Vec<Input>,
    pub(super) schedule: Vec<Step>,
    pub(super) ending: Ending,
    pub(super) last: Statement,
    pub(super) witness: SavedWitness,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    pub path: String,
    pub sha256: String,
}

/// A thread at a statement, which may take several lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Statement {
    pub thread: u16,
    pub file: String,
    pub lines: (u32, u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    pub at: Statement,
    pub source: String,
    pub value: Number,
}

/// Something that another thread can observe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    pub at: Statement,
    pub operation: Operation,
    /// The thread's step before this one was part of the same execution of the statement.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Operation {
    Read,
    Write,
    /// An atomic access or section, which includes each operation on a lock and starting a thread.
    Atomic,
    /// The thread ends.
    Exit,
}

/// What happens after the last step of the schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    /// An assertion fails, or the error function is called.
    Failure,
    /// A thread comes to a statement.
    Arrival,
    /// The program ends.
    Completion,
    /// Every thread that is left waits for ever.
    Deadlock,
}

impl Ending {
    /// In words, for the last thread and its place.
    pub fn describe(self, thread: usize, place: &str) -> String {
        match self {
            Ending::Failure => format!("thread {thread} fails at {place}"),
            Ending::Arrival => format!("thread {thread} reaches {place}"),
            Ending::Completion => "the program ends".into(),
            Ending::Deadlock => "the threads deadlock".into(),
        }
    }
}

/// Unsigned bits, in a string since JSON's readers round large numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Number(pub u128);

impl From<Number> for String {
    fn from(number: Number) -> String {
        number.0.to_string()
    }
}

impl TryFrom<String> for Number {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Number, Self::Error> {
        text.parse().map(Number)
    }
}

/// The same run on the model. A move is a thread, a transition and its inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedWitness {
    initial: Vec<(u32, SavedValue)>,
    moves: Vec<(usize, u32, Vec<SavedValue>)>,
    lasso: Option<(usize, bool)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum SavedValue {
    Scalar(Number),
    Array { default: Number, cells: Vec<(Number, Number)> },
}

impl From<&Value> for SavedValue {
    fn from(value: &Value) -> SavedValue {
        match value {
            Value::Scalar(bits) => SavedValue::Scalar(Number(*bits)),
            Value::Array(array) => SavedValue::Array {
                default: Number(array.default_element()),
                cells: array.cells().map(|(index, element)| (Number(index), Number(element))).collect(),
            },
        }
    }
}

impl From<&SavedValue> for Value {
    fn from(value: &SavedValue) -> Value {
        match value {
            SavedValue::Scalar(bits) => Value::Scalar(bits.0),
            SavedValue::Array { default, cells } => {
                let mut array = ArrayValue::filled(default.0);
                for (index, element) in cells.iter() {
                    array.set(index.0, element.0);
                }
                array.into()
            }
        }
    }
}

impl From<&Witness> for SavedWitness {
    fn from(witness: &Witness) -> SavedWitness {
        let saved = |step: &Move| (step.thread, step.transition.0, step.inputs.iter().map(Into::into).collect());
        SavedWitness {
            initial: witness.initial.iter().map(|(variable, value)| (variable.0, value.into())).collect(),
            moves: witness.moves.iter().map(saved).collect(),
            lasso: witness.lasso.map(|lasso| (lasso.start, lasso.recurrent)),
        }
    }
}

impl Source {
    /// `None` if it is no file that can be read again.
    pub fn read(path: &str) -> Option<Source> {
        Some(Source { path: path.into(), sha256: sha256(Path::new(path))? })
    }
}

impl SavedRun {
    pub fn read(path: &Path) -> Result<SavedRun, ReplayError> {
        let reading = format!("read {}", path.display());
        let text = read_text(path).map_err(failed(&reading))?;
        SavedRun::from_json(&text).map_err(failed(reading))
    }

    pub fn from_json(text: &str) -> Result<SavedRun, ReplayError> {
        #[derive(Deserialize)]
        struct Header {
            schema: u32,
        }
        let damaged = |error| ReplayError(format!("this is not a saved run: {error}"));
        match serde_json::from_str::<Header>(text).map_err(damaged)?.schema {
            SCHEMA => serde_json::from_str(text).map_err(damaged),
            other => Err(ReplayError(format!("its schema is {other}, and this cverify reads {SCHEMA}"))),
        }
    }

    /// The text of a file at `path`, with an input or a step on each line.
    pub fn to_json(&self, path: &Path) -> Result<String, ReplayError> {
        let directory = way_back(path).map_err(failed(format!("write {}", path.display())))?;
        let value = serde_json::to_value(SavedRun { directory, ..self.clone() }).map_err(failed("save the run"))?;
        let fields = value.as_object().into_iter().flatten().map(|(name, value)| match value.as_array() {
            Some(items) if !items.is_empty() => {
                let lines: Vec<_> = items.iter().map(|item| format!("    {item}")).collect();
                format!("  \"{name}\": [\n{}\n  ]", lines.join(",\n"))
            }
            _ => format!("  \"{name}\": {value}"),
        });
        Ok(format!("{{\n{}\n}}\n", fields.collect::<Vec<_>>().join(",\n")))
    }

    /// The run on the model that it was saved from.
    pub fn witness(&self) -> Witness {
        let SavedWitness { initial, moves, lasso } = &self.witness;
        let moves = moves.iter().map(|(thread, transition, inputs)| Move {
            thread: *thread,
            transition: TransitionId(*transition),
            inputs: inputs.iter().map(Into::into).collect(),
        });
        Witness {
            initial: initial.iter().map(|(variable, value)| (VarId(*variable), value.into())).collect(),
            moves: moves.collect(),
            lasso: lasso.map(|(start, recurrent)| Loop { start, recurrent }),
            repetitions: Vec::new(),
        }
    }

    /// How the run ends, in words.
    pub fn expectation(&self) -> String {
        let Statement { thread, file, lines: (line, _) } = &self.last;
        self.ending.describe(usize::from(*thread), &format!("{file}:{line}"))
    }

    /// The files that are not what they were when the run was saved, looked for from the current directory.
    pub fn changed_sources(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().filter(|then| Source::read(&then.path).as_ref() != Some(then)).map(|then| &*then.path)
    }
}

/// From the folder of `file` to the current directory.
fn way_back(file: &Path) -> std::io::Result<PathBuf> {
    let from = std::path::absolute(file)?.with_file_name("").canonicalize()?;
    let to = std::env::current_dir()?;
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let way: PathBuf = from.iter().skip(shared).map(|_| "..".as_ref()).chain(to.iter().skip(shared)).collect();
    Ok(if way.as_os_str().is_empty() { ".".into() } else { way })
}
