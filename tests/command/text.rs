//! What people read.

use super::*;

#[test]
fn a_counterexample_shows_lines_calls_and_changed_values() {
    let ended = Folder::with(&[("steps.c", STEPS)]).run("steps.c --spec 'AG level <= 5' --spec 'AG level != 2'");
    assert_eq!((ended.status, &*ended.err), (1, ""));
    assert!(ended.out.starts_with("holds     AG level <= 5\nviolated  AG level != 2\n"), "{}", ended.out);
    let row = |line: &str| ended.out.lines().find(|row| row.contains(line)).unwrap();
    assert!(row("steps.c:3").ends_with("level = 2"));
    assert_eq!(row("steps.c:3").find("level +="), row("steps.c:6").find("raise_by(2)").map(|column| column + 2));
    assert!(!ended.out.contains('\x1b'));
}

#[test]
fn threads_have_lanes() {
    let out = Folder::with(&[("race.c", RACE)]).run("race.c --check race").out;
    assert_contains(&out, "Threads: T0 main, T1 writer");
    assert_contains(&out, "|  T1  race.c:4");
}

#[test]
fn a_lasso_is_a_stem_and_a_loop() {
    let program = "int on;\nint main(void) {\n  on = 1;\n  for (;;)\n    on = !on;\n}\n";
    let out = Folder::with(&[("blink.c", program)]).run("blink.c --ltl 'F G on'").out;
    let (stem, lap) = out.split_once("Loop, repeated for ever:").unwrap();
    assert_contains(stem, "a stem of");
    assert!(lap.contains("on = 0") && lap.contains("on = 1") && !lap.contains("blink.c:3"), "{out}");
}

#[test]
fn a_long_trace_loses_its_middle_unless_asked_for() {
    let folder = Folder::with(&[("long.c", "int n;\nint main(void) {\n  while (n < 200)\n    n++;\n}\n")]);
    let short = folder.run("long.c --spec 'AG n < 200'").out;
    assert!(short.contains("--full-trace") && short.contains("n = 200") && !short.contains("n = 100"), "{short}");
    assert_contains(&folder.run("long.c --spec 'AG n < 200' --full-trace").out, "n = 100");
}

#[test]
fn a_very_long_trace_keeps_its_ends_and_its_numbers() {
    let folder = Folder::with(&[("long.c", "int n;\nint main(void) {\n  while (n < 40000)\n    n++;\n}\n")]);
    let question = "long.c --spec 'AG n < 40000' --engine explicit";
    // The entry, then a test and an increment for each iteration.
    let text = folder.run(question).out;
    for part in ["Counterexample, 80001 steps", "... 79901 steps", "80001  long.c:4"] {
        assert_contains(&text, part);
    }
    let report = folder.run(&format!("{question} --format json")).json();
    let steps = items(&report["results"][0]["trace"]["steps"]);
    assert_eq!((steps.len(), &steps[25_000]["omitted_before"]), (50_000, &30_001.into()));
    assert_eq!(steps[49_999]["values"]["n"], "40000");
    assert_contains(&folder.run(&format!("{question} --full-trace")).out, "n = 20000");
}

#[test]
fn a_very_long_lasso_keeps_the_start_of_its_loop() {
    let source = "int n;\nint main(void) {\n  while (n < 40000)\n    n++;\n  while (1)\n    n = n == 70000 ? 40001 : n + 1;\n}\n";
    let folder = Folder::with(&[("long.c", source)]);
    let run = |flags| folder.run(&format!("long.c --ltl 'F G n != 50000' --engine explicit {flags}")).out;
    let (short, full) = (run(""), run("--full-trace"));
    // Columns are as wide as the rows that are shown.
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let all: std::collections::BTreeSet<String> = full.lines().map(words).collect();
    let after_mark = |text: &str| text.lines().skip_while(|line| !line.contains("Loop, repeated")).nth(1).map(words);
    assert!(after_mark(&short).is_some() && after_mark(&short) == after_mark(&full), "{short}");
    for line in short.lines().filter(|line| !line.contains("--full-trace") && !line.contains("main")) {
        assert!(all.contains(&words(line)), "{line}");
    }
}

#[test]
fn rounds_show_paths_contradictions_and_predicates() {
    let folder = Folder::with(&[("driver.c", include_str!("../../c-examples/driver.c"))]);
    let out = folder.run("driver.c --spec 'AG !reach(10)' --engine cegar --iterations").out;
    for part in ["Round 1: spurious", "contradiction", "if (!locked)", "new predicates", "no counterexample"] {
        assert_contains(&out, part);
    }
}

#[test]
fn unchecked_faults_are_assumptions_and_vacuity_is_a_warning() {
    let folder = Folder::with(&[("divide.c", TWO_FAULTS)]);
    let out = folder.run("divide.c --ltl 'G (result > 9 -> F result == 0)' --assume-defined").out;
    assert_contains(&out, "warning:");
    assert_contains(&out, "no run divides by zero");
    assert!(!folder.run("divide.c --check overflow").out.contains("Assumptions"));
}

#[test]
fn errors_point_at_their_place() {
    let folder = Folder::with(&[("steps.c", STEPS), ("bad.c", "int main(void) {\n\treturn missing;\n}\n")]);
    let expected = "error: --spec: unknown name `levle`; did you mean `level`?\n |\n | AG (1 < levle)\n |         ^\n";
    assert_eq!(folder.refusal("steps.c --spec 'AG (1 < levle)'"), expected);
    let expected = "error: bad.c:2:9: unknown name `missing`\n  |\n2 |  return missing;\n  |         ^\n";
    assert_eq!(folder.refusal("bad.c"), expected);
    assert_contains(&folder.refusal("steps.c --spec 'AG !reach(1)'"), "the nearest is on line 3");
    assert_contains(&folder.refusal("steps.c --ltl 'F call(raise_bi)'"), "did you mean `raise_by`?");
    assert_contains(&folder.refusal("steps.c --ltl 'AG level'"), "is CTL's");
    assert_contains(&folder.refusal("steps.c --check racy"), "race");
    assert_contains(&folder.refusal("steps.c --timeout 0"), "positive");
    assert_contains(&folder.refusal("absent.c"), "cannot read absent.c");
}

#[test]
fn an_excerpt_of_a_long_line_is_shortened() {
    let terms = "1 + ".repeat(100);
    let folder = Folder::with(&[("long.c", &format!("int main(void) {{ return {terms}missing + {terms}1; }}\n"))]);
    let message = folder.refusal("long.c");
    let [.., excerpt, caret] = message.lines().collect::<Vec<_>>()[..] else { panic!("{message}") };
    assert!(excerpt.len() < 160 && excerpt.find("missing") == caret.find('^'), "{message}");
}

#[test]
fn slips_on_the_command_line_are_explained() {
    let folder = Folder::with(&[("steps.c", STEPS)]);
    assert_contains(&folder.refusal("modle steps.c"), "did you mean `model`?");
    assert_contains(&folder.refusal("check steps.c"), "needs no command");
    assert_contains(&folder.refusal("run steps.c"), "use `cverify steps.c`");
    assert_contains(&folder.refusal("cverify.toml"), "use `cverify run cverify.toml`");
    assert_contains(&folder.run("steps.c --ctl 'level == 0'").out, "the initial state alone");
}

#[test]
fn a_reachable_construct_that_is_not_modelled_is_an_error() {
    let program = "int main(void) {\n  __asm__(\"syscall\" ::: \"memory\");\n}\n";
    assert_contains(&Folder::with(&[("asm.c", program)]).refusal("asm.c --check assert"), "asm.c:2:3: ");
}

#[test]
fn the_version_names_z3_and_shells_get_completions() {
    let folder = Folder::with(&[]);
    assert_contains(&folder.run("--version").out, "(Z3 ");
    assert_contains(&folder.run("completions bash").out, "--fewest-contexts");
}

#[test]
fn each_half_of_a_threads_first_statement_is_a_step() {
    let folder = Folder::with(&[("lost.c", include_str!("../../c-examples/core/lost_update.c"))]);
    let out = folder.run("lost.c -DBUG --check assert").out;
    assert_eq!(out.matches("count = 1").count(), 2, "{out}");
}
