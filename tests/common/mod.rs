//! What the test binaries share: folders to run cverify in, models of C text, seeds and the kernel's headers.
#![allow(dead_code, reason = "each binary uses a part")]

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use cverify::Model;
use cverify::load::{Input, LoadError, ProgramOptions, load};
use serde_json::Value;
use tempfile::TempDir;

/// A temporary folder, in which cverify runs.
pub struct Folder(pub TempDir);

#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cverify"));
        command.current_dir(&self.0).args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.command(arguments).output().unwrap().into()
    }

    /// The message of a run that must be refused.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        let ended = self.run(arguments);
        assert_eq!((ended.status, &*ended.out), (2, ""), "{ended:?}");
        ended.err
    }

    /// Each result as `verdict property`.
    #[track_caller]
    pub fn verdicts(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("--format json {arguments}")).verdicts()
    }
}

impl From<std::process::Output> for Ended {
    fn from(output: std::process::Output) -> Ended {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ended { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ended {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        let line = |result: &Value| format!("{} {}", text(&result["verdict"]), text(&result["property"]));
        items(&self.json()["results"]).iter().map(line).collect()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The model of one C file with this text.
pub fn load_source(source: &str, input: Input) -> Result<Model, LoadError> {
    let folder = Folder::with(&[("program.c", source)]);
    let program = ProgramOptions { files: vec![folder.path("program.c")], ..input.program };
    Ok(load(&Input { program, ..input })?.model)
}

/// Those of `CVERIFY_SEEDS`, or else the usual ones.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("CVERIFY_SEEDS") else { return usual };
    let (first, end) = range.split_once("..").expect("CVERIFY_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Written past the test harness, which hides what a passing test prints.
pub fn say_skipped(what: &str) {
    _ = writeln!(std::io::stderr(), "SKIPPED {what}");
}

/// The folder of Debian's linux-headers-6.12-amd64, which `.ci/run` installs. Without it the caller's test is skipped.
pub fn kernel_headers() -> Option<PathBuf> {
    let folders = fs::read_dir("/usr/src").into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_package = |folder: &PathBuf| {
        let name = folder.file_name().unwrap().to_string_lossy();
        name.starts_with("linux-headers-6.12.") && name.ends_with("-amd64")
    };
    let found = folders.filter(is_package).max();
    if found.is_none() {
        say_skipped("a test of real kernel headers: install linux-headers-6.12-amd64");
    }
    found
}
