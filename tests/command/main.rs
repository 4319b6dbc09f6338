//! The command as users meet it: each test writes files into a folder of its own and runs cverify there.

#[path = "../common/mod.rs"]
mod common;
mod formats;
mod inputs;
mod kernel;
mod limits;
mod models;
mod nets;
mod outputs;
mod projects;
mod proofs;
mod text;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Lines 5 and 7 can each divide by zero.
const TWO_FAULTS: &str = "\
extern int __VERIFIER_nondet_int(void);
unsigned result;
int main(void) {
  unsigned divisor = __VERIFIER_nondet_int();
  if (__VERIFIER_nondet_int()) result = 6 / divisor;
  else
    result = 8 % divisor;
}
";

const STEPS: &str = "\
int level;
void raise_by(int amount) {
  level += amount;
}
int main(void) {
  raise_by(2);
  raise_by(3);
  return 0;
}
";

const RACE: &str = "\
#include <pthread.h>
int shared;
void *writer(void *unused) {
  shared = 1;
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, writer, 0);
  shared = 2;
  pthread_exit(0);
}
";

struct Folder(TempDir);

#[derive(Debug)]
struct Ended {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for (name, text) in files.iter() {
            folder.write(name, text);
        }
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cverify"));
        command.current_dir(&self.0).args(shlex::split(arguments).unwrap());
        command
    }

    fn run(&self, arguments: &str) -> Ended {
        self.command(arguments).output().unwrap().into()
    }

    /// The message of a run that must be refused.
    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        let ended = self.run(arguments);
        assert_eq!((ended.status, &*ended.out), (2, ""), "{ended:?}");
        ended.err
    }

    /// Each result as `verdict property`.
    #[track_caller]
    fn verdicts(&self, arguments: &str) -> Vec<String> {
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
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    fn verdicts(&self) -> Vec<String> {
        let line = |result: &Value| format!("{} {}", text(&result["verdict"]), text(&result["property"]));
        items(&self.json()["results"]).iter().map(line).collect()
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
