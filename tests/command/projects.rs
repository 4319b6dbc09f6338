//! `cverify run`.

use super::*;

const PROJECT: &str = r#"
version = 1

[defaults]
timeout = 120

[[check]]
name = "levels"
files = ["steps.c"]
spec = ["AG level <= 5"]
ltl = ["F level == 5"]

[[check]]
name = "known race"
files = ["race.c"]
check = ["race"]
expect = "violated"

[[check]]
name = "too low"
files = ["steps.c"]
flags = ["--engine", "explicit"]
spec = ["AG level < 5"]
"#;

fn project(toml: &str) -> Folder {
    Folder::with(&[("sub/cverify.toml", toml), ("sub/steps.c", STEPS), ("sub/race.c", RACE)])
}

fn names(ended: &Ended) -> Vec<String> {
    items(&ended.json()["checks"]).iter().map(|check| text(&check["name"]).into()).collect()
}

#[test]
fn the_summary_shows_what_was_not_expected() {
    let ended = project(PROJECT).run("run sub");
    assert_eq!(ended.status, 1, "{ended:?}");
    assert!(ended.out.starts_with("== too low ==\nviolated  AG level < 5\n"), "{}", ended.out);
    assert_contains(&ended.out, "ok    known race  violated  violated");
    assert_contains(&ended.out, "FAIL  too low     violated  holds");
    assert!(ended.out.ends_with("2 of 3 checks as expected\n"));
}

#[test]
fn shards_divide_the_checks() {
    let folder = project(PROJECT);
    let shard = |shard: &str| folder.run(&format!("run sub/cverify.toml --format json --shard {shard}"));
    assert_eq!(names(&shard("1/2")), ["levels", "too low"]);
    assert_eq!((names(&shard("2/2")), shard("2/2").status), (vec!["known race".to_string()], 0));
    assert!(names(&shard("4/4")).is_empty());
    assert_contains(&folder.refusal("run sub --shard 0/2"), "from 1 to N");
    assert_contains(&folder.refusal("run sub --only level"), "did you mean `levels`?");
}

#[test]
fn sarif_paths_start_at_the_working_folder_and_expected_violations_are_suppressed() {
    let log = project(PROJECT).run("run sub --only 'known race' --format sarif").json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "sub/race.c");
    assert_eq!(result["suppressions"][0]["kind"], "external");
}

#[test]
fn a_check_that_cannot_run_does_not_hide_the_others() {
    let folder = project(&PROJECT.replace("race.c", "gone.c"));
    let ended = folder.run("run sub --format junit --output out.xml");
    assert_eq!(ended.status, 2);
    assert_contains(&ended.out, "cannot read gone.c");
    assert_contains(&folder.read("out.xml"), r#"name="cverify" tests="4" failures="1" errors="1""#);
}

#[test]
fn a_faulty_file_is_refused_at_its_place() {
    let refusal = |from: &str, to: &str| project(&PROJECT.replace(from, to)).refusal("run sub");
    assert_contains(&refusal("version = 1", "version = 2"), "cverify.toml:2:11: this cverify reads only version 1");
    assert_contains(&refusal("version = 1", ""), "must start with `version = 1`");
    assert_contains(&refusal("ltl =", "lt ="), "cverify.toml:11:1: unknown field `lt`");
    assert_contains(&refusal("too low", "levels"), "an earlier check has this name");
    assert_contains(&refusal("--engine", "--output"), "give it to `cverify run`");
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let ended = project(&format!("\u{feff}{}", PROJECT.replace('\n', "\r\n"))).run("run sub --only levels");
    assert_eq!(ended.status, 0, "{ended:?}");
}

#[test]
fn the_summary_shows_the_warnings_of_a_passing_check() {
    let ended =
        project(&PROJECT.replace("F level == 5", "G (level == 9 -> F level == 0)")).run("run sub --only levels");
    assert_eq!(ended.status, 0, "{ended:?}");
    assert!(ended.out.starts_with("warning: levels, G (level == 9"), "{}", ended.out);
}
