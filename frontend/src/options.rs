//! What to read and how to understand it.

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::Probe;
use crate::target::{DataModel, Dialect, Target};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Linked together. `reach(10)` means a line of the first.
    pub files: Vec<PathBuf>,
    /// In the order given, as a compiler takes them.
    pub preprocessor: Vec<PreprocessorFlag>,
    /// Flags for single files, in the order of `files`. They come before those for all.
    pub file_flags: Vec<Vec<PreprocessorFlag>>,
    pub data_model: DataModel,
    /// Without one, it is x86 Linux in the data model.
    pub target: Option<Target>,
    pub dialect: Dialect,
    pub malloc_may_fail: bool,
    /// A reachable function without a body is an error, not an assumption.
    pub strict: bool,
    /// A function without a body only returns a value.
    pub pure_externals: bool,
    /// Runs with an invalid access or a division by zero are of no interest, unless a check asks for them.
    pub assume_defined: bool,
    /// An uninitialised pointer leads to memory outside the program, and is not invalid.
    pub trusts_uninitialised_pointers: bool,
    /// Use the model of the kernel's driver API.
    pub linux: bool,
    /// Use the model of FreeRTOS.
    pub freertos: bool,
    /// Functions that count as having no body.
    pub stubs: Vec<String>,
    /// Further rows for the table of the kernel's functions and structs.
    pub kernel_tables: Vec<PathBuf>,
    /// Start here, not at `main`.
    pub entry: Option<String>,
    /// Started once the entry has returned.
    pub threads: Vec<(String, ThreadCount)>,
    /// Functions that run as interrupt handlers.
    pub interrupts: Vec<String>,
    /// Whether signed overflow and shifts out of range are faults of the model. Without them it is smaller.
    pub overflow_faults: bool,
    /// Whether the model shows the invalid accesses that take bookkeeping, such as one into an earlier life of a local.
    pub checks_memory: bool,
    /// Whether it shows lost blocks too.
    pub checks_leaks: bool,
    /// Whether it knows which bits were never written.
    pub checks_uninit: bool,
    /// Whether the model has the accesses that matter only to races, such as that of `free`.
    pub checks_races: bool,
    /// Whether unsigned arithmetic that wraps is a fault, and whether an implicit conversion that changes a value is.
    pub checks_wrap: bool,
    pub checks_conversions: bool,
    /// Whether each way out of a condition or `switch` gets a label that starts with [`crate::BRANCH_LABEL`].
    pub branch_labels: bool,
    pub contracts: Contracts,
    /// The functions whose preconditions are assumed at their calls, not checked.
    pub enforced: Vec<String>,
    #[serde(skip)]
    pub probes: Vec<Probe>,
    /// When to stop the preprocessor, if it is still running.
    #[serde(skip)]
    pub deadline: Option<Instant>,
}

impl Options {
    pub fn abi(&self) -> Target {
        self.target.unwrap_or(self.data_model.into())
    }

    /// For a smaller model. Loading turns on again what the properties need.
    pub fn without_optional_faults(self) -> Options {
        let [overflow_faults, checks_memory, checks_leaks, checks_uninit, checks_races] = [false; 5];
        Options { overflow_faults, checks_memory, checks_leaks, checks_uninit, checks_races, ..self }
    }

    /// Whether handlers and tasks take turns on one processor.
    pub fn has_one_core(&self) -> bool {
        self.abi().is_bare || self.freertos
    }

    /// Whether the flags lead to a kernel's own headers, in place of the shipped ones.
    pub(crate) fn names_kernel_tree(&self) -> bool {
        self.linux && self.preprocessor.contains(&PreprocessorFlag::NoStandardHeaders)
    }

    /// The value that the flags leave this macro with.
    pub(crate) fn defined(&self, name: &str) -> Option<&str> {
        let last = self.file_flags.iter().flatten().chain(&self.preprocessor).rev().find_map(|flag| match flag {
            PreprocessorFlag::Define(text) if text == name => Some(Some("1")),
            PreprocessorFlag::Define(text) => text.strip_prefix(name)?.strip_prefix('=').map(Some),
            PreprocessorFlag::Undefine(text) if text == name => Some(None),
            _ => None,
        });
        last.flatten()
    }

    /// Each file, with the options that its own flags give.
    pub(crate) fn by_file(&self) -> impl Iterator<Item = (&PathBuf, Options)> {
        self.files.iter().enumerate().map(|(index, path)| {
            let flags = self.file_flags.get(index).into_iter().flatten().chain(&self.preprocessor);
            (path, Options { preprocessor: flags.cloned().collect(), ..self.clone() })
        })
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            files: Vec::new(),
            preprocessor: Vec::new(),
            file_flags: Vec::new(),
            data_model: DataModel::Lp64,
            target: None,
            dialect: Dialect::default(),
            malloc_may_fail: true,
            strict: false,
            linux: false,
            freertos: false,
            stubs: Vec::new(),
            kernel_tables: Vec::new(),
            entry: None,
            threads: Vec::new(),
            interrupts: Vec::new(),
            overflow_faults: true,
            checks_memory: true,
            checks_leaks: true,
            checks_uninit: true,
            pure_externals: false,
            assume_defined: false,
            trusts_uninitialised_pointers: false,
            checks_races: true,
            checks_wrap: false,
            checks_conversions: false,
            contracts: Contracts::Ignored,
            enforced: Vec::new(),
            branch_labels: false,
            probes: Vec::new(),
            deadline: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PreprocessorFlag {
    /// `-I`
    Include(PathBuf),
    /// `-D`: `NAME` or `NAME=VALUE`.
    Define(String),
    /// `-U`
    Undefine(String),
    /// `-include`: a header that is read before the file.
    Prefix(PathBuf),
    /// `-iquote`
    Quote(PathBuf),
    /// `-isystem`
    System(PathBuf),
    /// `-idirafter`
    After(PathBuf),
    /// `-nostdinc`
    NoStandardHeaders,
    /// `-std=`
    Standard(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThreadCount {
    Exactly(u32),
    Any,
}

/// What becomes of the contracts in comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contracts {
    Ignored,
    /// Bodies run, and breaking a contract violates `assert`.
    Checked,
    /// Likewise, but a caller goes on from the contract wherever that can describe the body.
    Summarised,
}
