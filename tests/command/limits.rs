//! Running out of time or memory, being interrupted, and output that fails.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;

/// Nobody knows whether every Collatz sequence reaches 1.
const COLLATZ: &str = "\
extern unsigned long __VERIFIER_nondet_ulong(void);
int main(void) {
  unsigned long n = __VERIFIER_nondet_ulong();
  while (n > 1 && n < 1ul << 62) n = n % 2 ? 3 * n + 1 : n / 2;
}
";

#[test]
fn a_timeout_keeps_what_was_decided() {
    let ended = Folder::with(&[("a.c", COLLATZ)]).run("a.c --check termination,race --timeout 2 --format json");
    assert_eq!((ended.status, ended.verdicts()), (3, vec!["unknown termination".into(), "holds race".into()]));
    assert_contains(&ended.out, "time limit");
}

#[test]
fn a_result_appears_while_another_is_open() {
    let folder = Folder::with(&[("a.c", COLLATZ)]);
    let mut child = folder.command("a.c --check termination,race").stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let is_running = child.try_wait().unwrap().is_none();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((&*first, is_running), ("holds     race", true));
}

#[test]
fn two_gigabytes_of_address_space_are_enough() {
    let folder = Folder::with(&[("a.c", RACE)]);
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2000000; exec \"$0\" a.c --check race --format json", env!("CARGO_BIN_EXE_cverify")]);
    assert_eq!(Ended::from(shell.current_dir(&folder.0).output().unwrap()).verdicts(), ["violated race"]);
}

#[test]
fn running_out_of_memory_gives_unknown() {
    let ended = Folder::with(&[("a.c", COLLATZ)]).run("a.c --check termination --memory 1");
    assert_eq!(ended.status, 3);
    assert_contains(&ended.out, "memory limit");
}

#[test]
fn work_that_ignores_its_budget_is_abandoned() {
    let folder = Folder::with(&[]);
    let mut command = folder.command("/dev/stdin --check race --timeout 0.1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _never_closed = child.stdin.take();
    let ended = Ended::from(child.wait_with_output().unwrap());
    assert_eq!(ended.status, 3);
    assert_contains(&ended.out, "the time limit was reached (0.1 s) while reading the input");
}

#[test]
fn an_interrupted_run_still_reports() {
    let folder = Folder::with(&[]);
    let mut child =
        folder.command("/dev/stdin --check termination").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so once it is written the work has begun and the signal is caught.
    child.stdin.take().unwrap().write_all(format!("{COLLATZ}{}", " ".repeat(1 << 18)).as_bytes()).unwrap();
    // SAFETY: the child has not been reaped, so the number is still its own.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
    let ended = Ended::from(child.wait_with_output().unwrap());
    assert_eq!(ended.status, 3);
    assert_contains(&ended.out, "interrupted");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::with(&[("steps.c", STEPS)]);
    let ended = Ended::from(folder.command("steps.c --spec 'AG level < 5'").stdout(writer).output().unwrap());
    assert_eq!((ended.status, &*ended.err), (1, ""));
}

#[test]
fn a_failed_run_leaves_an_earlier_output_and_no_other_file() {
    let folder = Folder::with(&[("race.c", RACE), ("out.json", "earlier")]);
    let run = |arguments| Ended::from(folder.command(arguments).env("TMPDIR", folder.0.path()).output().unwrap());
    assert_eq!(run("race.c --spec 'AG (' --output out.json").status, 2);
    assert_eq!(folder.read("out.json"), "earlier");
    assert_contains(&run("race.c --check race --output absent/out.json").err, "cannot write absent/out.json");
    assert_eq!(run("race.c --check race --format json --output out.json").status, 1);
    assert_contains(&folder.read("out.json"), "\"violated\"");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
}

#[test]
fn a_missing_preprocessor_is_explained() {
    let folder = Folder::with(&[("race.c", RACE)]);
    let ended = Ended::from(folder.command("race.c").env("PATH", folder.0.path()).output().unwrap());
    assert_eq!(ended.status, 2);
    assert_contains(&ended.err, "Install gcc or clang");
}
