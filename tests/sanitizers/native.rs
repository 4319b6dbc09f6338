//! The oracle: what a program does when gcc builds it.

use std::path::Path;
use std::process::{Command, Output};

#[derive(Debug)]
pub enum Outcome {
    Checksum(u32),
    Fault { check: &'static str, evidence: String },
}

/// What a sanitizer says, and the check that covers it.
const REPORTS: [(&str, &str); 13] = [
    ("ERROR: AddressSanitizer: ", "memory"),
    ("ERROR: LeakSanitizer: detected memory leaks", "memory"),
    ("out of bounds for type", "memory"),
    ("with insufficient space for an object", "memory"),
    ("null pointer", "memory"),
    ("misaligned address", "memory"),
    ("signed integer overflow", "overflow"),
    ("negation of", "overflow"),
    ("division of", "overflow"),
    ("division by zero", "overflow"),
    ("shift exponent", "overflow"),
    ("left shift of negative value", "overflow"),
    ("places cannot be represented", "overflow"),
];

fn build_and_run(file: &Path, flags: &[&str], environment: (&str, &str)) -> Result<Output, String> {
    let executable = file.with_extension("");
    // Without its builtins gcc leaves the library calls for the sanitizer to see.
    let mut gcc = Command::new("gcc");
    let built = gcc.args(["-w", "-fno-builtin"]).args(flags).arg(file).arg("-o").arg(&executable).output().unwrap();
    if !built.status.success() {
        return Err(String::from_utf8_lossy(&built.stderr).into_owned());
    }
    Ok(Command::new(executable).env_clear().envs([environment]).output().unwrap())
}

fn checksum(run: &Output) -> Result<u32, String> {
    let printed = String::from_utf8_lossy(&run.stdout).trim().parse().ok();
    printed.filter(|_| run.status.success()).ok_or_else(|| format!("no checksum and no known report: {run:?}"))
}

pub fn run(file: &Path) -> Result<Outcome, String> {
    let flags =
        ["-fsanitize=address,undefined,bounds-strict", "-fno-sanitize-recover=all", "-ftrivial-auto-var-init=zero"];
    let options = "detect_stack_use_after_return=1:malloc_fill_byte=0:symbolize=0";
    let sanitized = build_and_run(file, &flags, ("ASAN_OPTIONS", options))?;
    for line in String::from_utf8_lossy(&sanitized.stderr).lines() {
        if let Some(&(_, check)) = REPORTS.iter().find(|(text, _)| line.contains(text)) {
            return Ok(Outcome::Fault { check, evidence: line.into() });
        }
    }
    // gcc has no sanitizer for unwritten memory, so a second build fills it differently. glibc's cache would not.
    let tunables = ("GLIBC_TUNABLES", "glibc.malloc.perturb=1:glibc.malloc.tcache_count=0");
    let filled = build_and_run(file, &["-ftrivial-auto-var-init=pattern"], tunables)?;
    Ok(match (checksum(&sanitized)?, checksum(&filled)?) {
        (one, other) if one == other => Outcome::Checksum(one),
        (one, other) => Outcome::Fault { check: "uninit", evidence: format!("the checksum is {one} or {other}") },
    })
}
