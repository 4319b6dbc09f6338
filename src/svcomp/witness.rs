//! Witnesses in format 2.0 (Ayaziová, Beyer, Lingsch-Rosenfeld, Spiessl and Strejček, "Software verification witnesses
//! 2.0", 2024).

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cverify_frontend::Landmark;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Task;
use super::task::Widths;
use crate::load::{DataModel, InputError};
use crate::source::sha256;

const VERSION: &str = "2.0";

#[derive(Clone, Debug)]
pub enum Witness {
    /// Each segment ends with its one waypoint to follow, and the last with the target.
    Violation(Vec<Vec<Waypoint>>),
    Correctness(Vec<Invariant>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waypoint {
    #[serde(rename = "type")]
    pub(super) kind: WaypointKind,
    pub(super) action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) constraint: Option<Constraint>,
    pub(super) location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum WaypointKind {
    Assumption,
    Branching,
    FunctionEnter,
    FunctionReturn,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Follow,
    Avoid,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Constraint {
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Format {
    CExpression,
    AcslExpression,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invariant {
    #[serde(rename = "type")]
    pub(super) kind: InvariantKind,
    pub(super) location: Location,
    pub(super) value: String,
    pub(super) format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum InvariantKind {
    LoopInvariant,
    LocationInvariant,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Location {
    pub file_name: String,
    pub line: u32,
    /// Without one, the first place on the line that suits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

impl Location {
    pub fn of(landmark: &Landmark) -> Location {
        Location { file_name: landmark.path.display().to_string(), line: landmark.line, column: Some(landmark.column) }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file_name, self.line)?;
        self.column.map_or(Ok(()), |column| write!(out, ":{column}"))
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    entry_type: EntryKind,
    metadata: Metadata,
    content: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum EntryKind {
    ViolationSequence,
    InvariantSet,
}

#[derive(Serialize, Deserialize)]
struct Item {
    #[serde(skip_serializing_if = "Option::is_none")]
    segment: Option<Vec<Wrapped>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invariant: Option<Invariant>,
}

#[derive(Serialize, Deserialize)]
struct Wrapped {
    waypoint: Waypoint,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    format_version: String,
    uuid: String,
    creation_time: String,
    producer: Producer,
    task: Subject,
}

#[derive(Serialize, Deserialize)]
struct Producer {
    name: String,
    version: String,
}

#[derive(Serialize, Deserialize)]
struct Subject {
    input_files: Vec<String>,
    input_file_hashes: BTreeMap<String, String>,
    specification: String,
    data_model: Widths,
    language: String,
}

impl Witness {
    /// Also gives a warning for each way in which the witness says that it is about another task.
    pub fn read(path: &Path, task: &Task) -> Result<(Witness, Vec<String>), InputError> {
        let entries: Vec<Entry> = InputError::parse_yaml(path)?;
        let refuse =
            |why: &str| InputError::new(format!("{} is no witness in format {VERSION}: {why}", path.display()));
        let first = entries.first().ok_or_else(|| refuse("it has no entry"))?;
        if let Some(other) = entries.iter().find(|it| it.metadata.format_version != VERSION) {
            return Err(refuse(&format!("its version is {}", other.metadata.format_version)));
        }
        let (subject, kind) = (&first.metadata.task, first.entry_type);
        let is_known = |file: &&PathBuf| {
            sha256(file).is_some_and(|hash| subject.input_file_hashes.values().any(|it| it.eq_ignore_ascii_case(&hash)))
        };
        let strangers = task.files.iter().filter(|file| !is_known(file));
        let mut warnings =
            Vec::from_iter(strangers.map(|it| format!("the witness has no hash that is {}'s", it.display())));
        if DataModel::from(subject.data_model) != task.data_model {
            warnings.push("the witness is for another data model".into());
        }
        if entries.len() > 1 && entries.iter().any(|it| it.entry_type == EntryKind::ViolationSequence) {
            return Err(refuse("a violation has one entry"));
        }
        let items = entries.into_iter().flat_map(|entry| entry.content);
        if kind == EntryKind::InvariantSet {
            let invariants = items.map(|item| item.invariant).collect::<Option<_>>();
            return Ok((Witness::Correctness(invariants.ok_or_else(|| refuse("an item is no invariant"))?), warnings));
        }
        let waypoints = |item: Item| Vec::from_iter(item.segment.into_iter().flatten().map(|it| it.waypoint));
        let segments = Vec::from_iter(items.map(waypoints));
        let is_followed = |it: &Waypoint| it.action == Action::Follow;
        if !segments.iter().all(|it| it.iter().position(is_followed).is_some_and(|at| at + 1 == it.len())) {
            return Err(refuse("each segment must end with its only waypoint to follow"));
        }
        let from_target = segments.iter().flatten().skip_while(|it| it.kind != WaypointKind::Target);
        if from_target.count() != 1 {
            return Err(refuse("the last waypoint, and no other, must be the target"));
        }
        Ok((Witness::Violation(segments), warnings))
    }

    /// Only the time of its creation differs between two runs.
    pub fn to_yaml(&self, task: &Task) -> String {
        let segment = |waypoints: &Vec<Waypoint>| Item {
            segment: Some(waypoints.iter().map(|it| Wrapped { waypoint: it.clone() }).collect()),
            invariant: None,
        };
        let invariant = |it: &Invariant| Item { segment: None, invariant: Some(it.clone()) };
        let (entry_type, content) = match self {
            Witness::Violation(segments) => (EntryKind::ViolationSequence, segments.iter().map(segment).collect()),
            Witness::Correctness(invariants) => (EntryKind::InvariantSet, invariants.iter().map(invariant).collect()),
        };
        let name = |file: &PathBuf| file.display().to_string();
        let task = Subject {
            input_files: task.files.iter().map(name).collect(),
            input_file_hashes: task.files.iter().map(|file| (name(file), sha256(file).unwrap_or_default())).collect(),
            specification: task.property.text.clone(),
            data_model: if task.data_model == DataModel::Ilp32 { Widths::Ilp32 } else { Widths::Lp64 },
            language: "C".into(),
        };
        let digest = Sha256::digest(format!("{self:?}{:?}{}", task.input_file_hashes, task.specification));
        let metadata = Metadata {
            format_version: VERSION.into(),
            uuid: uuid::Builder::from_random_bytes(std::array::from_fn(|at| digest[at])).into_uuid().to_string(),
            creation_time: chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
            producer: Producer { name: "cverify".into(), version: env!("CARGO_PKG_VERSION").into() },
            task,
        };
        serde_norway::to_string(&[Entry { entry_type, metadata, content }]).expect("it has only strings as keys")
    }
}
