//! Saved counterexamples and generated tests, run on the binary that gcc builds.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod common;

use std::process::Command;

use common::{Ended, Folder};
use cverify::replay::SavedRun;

impl Folder {
    fn with_program(program: &str) -> Folder {
        Folder::with(&[("a.c", program)])
    }

    /// Gives all that was printed.
    fn expect(&self, arguments: &str, status: i32, text: &str) -> String {
        let Ended { status: found, out, err } = self.run(arguments);
        let printed = out + &err;
        assert!(found == status && printed.contains(text), "cverify {arguments} gave {found}:\n{printed}");
        printed
    }

    fn refute_and_replay(&self, arguments: &str, status: i32, text: &str) -> String {
        self.expect(&format!("{arguments} --save-trace run.json"), 1, "violated");
        self.expect("replay run.json", status, &format!("run.json: reproduced: {text}"))
    }
}

#[test]
fn the_three_bluetooth_faults_happen_natively() {
    let project = Folder::with_program(include_str!("../c-examples/bluetooth.c"));
    for (version, adders, stoppers) in [(1, 1, 1), (2, 2, 1), (3, 1, 2)] {
        let flags = format!("-DVERSION={version} -DADDERS={adders} -DSTOPPERS={stoppers}");
        let printed = project.refute_and_replay(&format!("a.c --check assert {flags}"), 1, "thread ");
        let assertion = include_str!("../c-examples/bluetooth.c").lines().position(|line| line.contains("assert(!"));
        assert!(printed.contains(&format!("fails at a.c:{}\n", assertion.unwrap() + 1)), "{printed}");
    }
}

const INPUTS: &str = r#"#include <stdio.h>
    #include <stdlib.h>
    long sensor(void);
    int main(int argc, char **argv) {
      int roll = rand();
      printf("rolled %d\n", roll);
      if (roll == 77 && sensor() == -5000000000 && argc == 3 && !malloc(1) && getchar() == 'q')
        reach_error();
      return 0;
    }"#;

#[test]
fn every_kind_of_input_is_forced() {
    let printed = Folder::with_program(INPUTS).refute_and_replay("a.c --check assert", 1, "thread 0 fails at a.c:8");
    assert!(printed.contains("rolled 77"), "{printed}");
}

#[test]
fn output_runs_natively() {
    let program = r#"#include <stdio.h>
        int main(void) {
          FILE *log = fopen("log", "w");
          if (log && fputs("text", log) >= 0 && fclose(log) == 0)
            reach_error();
        }"#;
    Folder::with_program(program).refute_and_replay("a.c --check assert", 1, "thread 0 fails at a.c:5");
}

#[test]
fn what_scanf_reads_is_forced() {
    let program = r#"#include <stdio.h>
        int main(void) {
          long first; char sign; short second;
          const char *format = "%hd";
          if (scanf("%ld %c", &first, &sign) == 2 && scanf(format, &second) == 1)
            if (first == 1L << 40 && sign == '-' && second == -7) reach_error();
        }"#;
    Folder::with_program(program).refute_and_replay("a.c --check assert", 1, "thread 0 fails at a.c:6");
}

#[test]
fn a_changed_source_is_reported_and_still_run() {
    let project = Folder::with_program(INPUTS);
    std::fs::create_dir(project.path("saved")).unwrap();
    project.expect("a.c --check assert --save-trace saved/run.json", 1, "violated");
    project.write("a.c", INPUTS.replace("77", "78"));
    let printed = project.expect("replay saved/run.json", 3, "not reproduced: the program ends");
    assert!(printed.contains("a.c has changed"), "{printed}");
}

#[test]
fn a_saved_run_keeps_the_flags_of_a_compilation_database() {
    let project = Folder::with_program("int main(void) {\n if (LIMIT == 3)\n  reach_error();\n}\n");
    project.write("compile_commands.json", r#"[{"directory": ".", "file": "a.c", "command": "cc -DLIMIT=3 a.c"}]"#);
    project.refute_and_replay("a.c --compile-commands . --check assert", 1, "thread 0 fails at a.c:3");
    project.expect("tests a.c --compile-commands . --out tests", 0, "0 unknown");
    project.expect("replay tests/test-1.json", 1, "test-1.json: reproduced");
}

#[test]
fn a_line_is_reached_in_a_file_with_any_name() {
    let project = Folder::with_program("");
    project.write(
        "-größe \"1\".c",
        "static int half(int x) {\n if (x == 42)\n  return 21;\n return 0;\n}
        int main(void) { return half(__VERIFIER_nondet_int()); }",
    );
    let arguments = r#"'./-größe "1".c' --spec 'AG !reach(3)'"#;
    project.refute_and_replay(arguments, 0, "thread 0 reaches ./-größe \"1\".c:3");
}

#[test]
fn a_switch_can_fall_inside_a_statement() {
    let program = "#include <pthread.h>
        int count;
        _Atomic int done;
        void __VERIFIER_atomic_finish(void) { done++; }
        void *work(void *unused) { count++; __VERIFIER_atomic_finish(); return 0; }
        int main(void) {
          pthread_t thread;
          pthread_create(&thread, 0, work, 0);
          work(0);
          pthread_join(thread, 0);
          if (done == 2 && count == 1) reach_error();
        }";
    Folder::with_program(program).refute_and_replay("a.c --check assert", 1, "thread 0 fails at a.c:11");
}

#[test]
fn a_deadlock_happens_natively() {
    let program = "#include <pthread.h>
        pthread_mutex_t a, b;
        void both(pthread_mutex_t *first, pthread_mutex_t *second) {
          pthread_mutex_lock(first);
          pthread_mutex_lock(second);
          pthread_mutex_unlock(second);
          pthread_mutex_unlock(first);
        }
        void *other(void *unused) { both(&b, &a); return 0; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, other, 0); both(&a, &b); }";
    Folder::with_program(program).refute_and_replay("a.c --check deadlock", 1, "the threads deadlock");
}

#[test]
fn damaged_runs_are_refused() {
    let project = Folder::with_program(INPUTS);
    project.expect("a.c --check assert --save-trace run.json", 1, "violated");
    let text = project.read("run.json");
    let error = SavedRun::from_json(&text.replace("\"schema\": 1", "\"schema\": 2")).unwrap_err();
    assert_eq!(error.to_string(), "its schema is 2, and this cverify reads 1");
    let (mut random, mut refused) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..1_000 {
        let mut bytes = text.clone().into_bytes();
        bytes[random.usize(..text.len())] = random.choice(*b"\"-9[]{},x").unwrap();
        refused += usize::from(SavedRun::from_json(&String::from_utf8_lossy(&bytes)).map(|run| run.witness()).is_err());
    }
    assert!(refused > 300, "{refused}");
    project.write("run.json", &text[..text.len() / 2]);
    project.expect("replay run.json", 2, "this is not a saved run");
}

#[test]
fn generated_tests_take_every_feasible_branch() {
    let project = Folder::with_program(include_str!("../c-examples/producer_consumer.c"));
    let printed = project.expect("tests a.c --out tests --timeout 600", 0, "0 unknown");
    let unreachable: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("unreachable: branch ")).collect();
    assert_eq!(unreachable, ["a.c:47:9 true", "a.c:58:3 false"]);
    assert!(!printed.contains("lock at a.c:16, then another thread at a.c:24"), "{printed}");

    let tests: Vec<_> = printed.lines().filter_map(|line| Some(line.split_once(": covers")?.0)).collect();
    assert!(tests.len() <= 6, "{printed}");
    project.expect(&format!("replay {} --coverage build", tests.join(" ")), 0, "reproduced");
    let arguments = ["--stdout", "--branch-probabilities", "--branch-counts", "build/unit0.gcda"];
    let listing = Ended::from(Command::new("gcov").args(arguments).current_dir(&project.0).output().unwrap()).out;
    let (mut line, mut branches, mut missed) = ("", 0, Vec::new());
    for row in listing.lines() {
        line = row.split(':').nth(1).map_or(line, str::trim);
        branches += usize::from(row.starts_with("branch"));
        missed.extend((row.contains("taken 0") || row.contains("never") && row.starts_with("branch")).then_some(line));
    }
    assert_eq!((branches, missed), (18, vec!["47", "58"]), "{listing}");
}

#[test]
fn operands_and_cases_are_goals_of_their_own() {
    let program = "int main(void) {
          int x = __VERIFIER_nondet_int();
          switch (x) { case 1000: case 2000: return 1; }
          return x > 500 && x > 400;
        }";
    let printed = Folder::with_program(program).expect(
        "tests a.c --out tests",
        0,
        "tests: 4; goals: 6 covered, 1 proved unreachable",
    );
    assert!(printed.contains("unreachable: branch a.c:4:29 false"), "{printed}");
}
