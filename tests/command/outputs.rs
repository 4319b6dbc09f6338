//! Which files an output may replace, and what the outputs owe.

use super::{Folder, STEPS, assert_contains, items};

const THREE_ASSERTIONS: &str = "\
#include <assert.h>
extern int __VERIFIER_nondet_int(void);
static void put(int level) {
  assert(level != 13);
}
int main(void) {
  put(__VERIFIER_nondet_int());
  put(__VERIFIER_nondet_int());
  int mode = __VERIFIER_nondet_int();
  assert(mode != 1);
  assert(mode != 2);
}
";

#[test]
fn a_file_of_another_kind_is_never_replaced() {
    let kept = [("a.c", STEPS), ("notes", "to do"), ("commands.json", "[]"), ("set.xml", "<property-set/>")];
    let folder = Folder::with(&kept);
    folder.write("b.c", STEPS);
    folder.write("cverify.toml", "version = 1\n[[check]]\nname = 'b'\nfiles = ['b.c']\n");
    let options = ["--report", "--save-trace", "--save-proof", "-o", "--format json -o", "--format junit -o"];
    for (name, text) in kept {
        let commands = options.map(|option| format!("{option} {name} b.c"));
        for command in commands.into_iter().chain([format!("model -o {name} b.c"), format!("run -o {name}")]) {
            assert_contains(&folder.refusal(&command), "so it is not replaced");
        }
        assert_eq!(folder.read(name), text);
    }
    folder.write("out/test-1.json", "{\"mine\": 1}");
    assert_contains(&folder.refusal("tests b.c --out out"), "so it is not replaced");
}

#[test]
fn an_earlier_output_is_replaced_whatever_its_name() {
    let project = "version = 1\n[[check]]\nname = 'a'\nfiles = ['a.c']\ntimeout = 'none'\n";
    let folder = Folder::with(&[("a.c", THREE_ASSERTIONS), ("b.c", STEPS), ("cverify.toml", project)]);
    let formats = ["text", "json", "sarif", "junit"];
    let mut commands = vec!["a.c --report".to_string(), "a.c --save-trace".into()];
    commands.extend(formats.iter().flat_map(|it| [format!("a.c --format {it} -o"), format!("run --format {it} -o")]));
    commands.extend(["text", "boolean", "pnml", "dot", "aut"].map(|form| format!("model b.c --emit {form} -o")));
    for (number, command) in commands.iter().enumerate() {
        for _ in 0..2 {
            let ended = folder.run(&format!("{command} file{number}"));
            assert!(ended.status < 2, "{command}: {ended:?}");
        }
    }
}

#[test]
fn output_paths_are_checked_before_the_input_is_read() {
    let folder = Folder::with(&[("a.c", "not C"), ("folder/file", "")]);
    for option in ["--output", "--report", "--save-trace", "--save-proof"] {
        assert_contains(&folder.refusal(&format!("a.c {option} missing/out")), "cannot write missing/out");
        assert_contains(&folder.refusal(&format!("a.c {option} folder")), "it is a folder");
    }
    assert_contains(&folder.refusal("a.c --output out --report ./out"), "named for two outputs");
}

#[test]
fn each_failing_assertion_is_one_result() {
    let folder = Folder::with(&[("a.c", THREE_ASSERTIONS)]);
    let log = folder.run("a.c --check assert --format sarif --timeout none");
    let line = |result: &serde_json::Value| result["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64();
    let mut lines: Vec<_> = items(&log.json()["runs"][0]["results"]).iter().filter_map(line).collect();
    lines.sort_unstable();
    assert_eq!(lines, [4, 10, 11]);
    assert!(log.out.contains("\"text\": \"}}\"") && !log.out.contains("\"text\": \"}\""));
}

#[test]
fn a_report_does_not_cost_the_verdict() {
    let cubes = "\
#include <assert.h>
extern unsigned __VERIFIER_nondet_uint(void);
int main(void) {
  unsigned n = __VERIFIER_nondet_uint(), i = 0, cube = 0, step = 1, growth = 6;
  while (i < n) i++, cube += step, step += growth, growth += 6;
  assert(cube == i * i * i);
}";
    let folder = Folder::with(&[("a.c", cubes)]);
    assert_eq!(folder.verdicts("a.c --check assert --engine cegar --report a.html --timeout 60"), ["holds assert"]);
    assert_contains(&folder.read("a.html"), "cverify report");
}
