//! The default checks against gcc and its sanitizers, on generated C programs with and without a planted fault.
//!
//! `CVERIFY_SEEDS=FIRST..END cargo test --release --test sanitizers -- --nocapture` runs other seeds.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod native;
mod program;
mod statements;

use std::collections::BTreeSet;

use common::{Folder, seeds};
use cverify::report::{Answer, Report};
use faults::{FAULTS, Fault};
use native::Outcome;

const FILE: &str = "generated.c";
/// Only ends a run that would hang.
const PATIENCE: &str = "--timeout=120";
/// In so many seeds in a row, each fault is planted once and the other programs are clean.
const ROUND: u64 = FAULTS.len() as u64 + 4;

/// Whether cverify refutes the check `violated`, or else proves every default one. An error is a wrong answer.
fn decides(folder: &Folder, checksum: Option<u32>, violated: Option<&str>) -> Result<bool, String> {
    let mut command = folder.command(FILE);
    command.args([PATIENCE, "--format=json"]).args(checksum.map(|it| format!("-DCHECKSUM={it}u")));
    let output = command.args(violated.map(|check| format!("--check={check}"))).output().unwrap();
    let report: Report =
        serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let mut is_decided = true;
    for result in &report.results {
        let is_faulty = violated == Some(&result.property);
        match result.verdict {
            Answer::Unknown => {
                println!("{} is unknown: {:?}", result.property, result.reason);
                is_decided = false;
            }
            verdict if (verdict == Answer::Violated) == is_faulty => {}
            verdict => return Err(format!("{} is wrongly {verdict:?}: {:?}", result.property, result.reason)),
        }
    }
    let needed = violated.unwrap_or("assert");
    match report.results.iter().any(|result| result.property == needed) {
        true => Ok(is_decided),
        false => Err(format!("{needed} was not checked")),
    }
}

fn compare(folder: &Folder, outcome: &Outcome) -> Result<bool, String> {
    match *outcome {
        Outcome::Checksum(sum) => {
            Ok(decides(folder, Some(sum), None)? & decides(folder, Some(sum ^ 1), Some("assert"))?)
        }
        Outcome::Fault { check, .. } => decides(folder, None, Some(check)),
    }
}

#[test]
fn the_default_checks_agree_with_gcc_and_its_sanitizers() {
    let folder = Folder::with(&[]);
    let (mut confirmed, mut clean, mut compared, mut decided, mut failures) = (BTreeSet::new(), 0, 0, 0, 0);
    for seed in seeds(0..ROUND) {
        let planted: Option<&Fault> = FAULTS.get((seed % ROUND) as usize);
        // The first round is the default, and must be quick without optimisation.
        let statements = if planted.is_some() { 1 } else { 4 } * if seed < ROUND { 1 } else { 4 };
        let source = program::generate(seed, statements, planted);
        folder.write(FILE, &source);
        let outcome =
            native::run(&folder.path(FILE)).unwrap_or_else(|problem| panic!("seed {seed}: {problem}\n{source}"));
        match (&outcome, planted) {
            // The sanitizers miss some faults, so their silence does not make this program clean.
            (Outcome::Checksum(_), Some(fault)) => {
                println!("seed {seed}: gcc does not show the {}", fault.name);
                continue;
            }
            (Outcome::Checksum(_), None) => clean += 1,
            (Outcome::Fault { .. }, Some(fault)) => _ = confirmed.insert(fault.name),
            (Outcome::Fault { evidence, .. }, None) => println!("seed {seed}: a fault was not planted: {evidence}"),
        }
        compared += 1;
        match compare(&folder, &outcome) {
            Ok(true) => decided += 1,
            Ok(false) => println!("seed {seed} is undecided"),
            Err(problem) => {
                println!("seed {seed}: {problem}\ngcc: {outcome:?}\n{source}");
                failures += 1;
            }
        }
    }
    println!("{compared} programs compared, {clean} of them clean; {decided} decided");
    assert_eq!(failures, 0);
    assert!(20 * decided >= 19 * compared, "too many are unknown");
    if seeds(0..ROUND).count() as u64 >= ROUND {
        let missing: Vec<_> = FAULTS.iter().map(|it| it.name).filter(|name| !confirmed.contains(name)).collect();
        assert!(missing.is_empty(), "gcc never showed {missing:?}");
        assert!(10 * clean >= compared, "too few are clean");
    }
}
