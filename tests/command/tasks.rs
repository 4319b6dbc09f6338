//! SV-COMP's tasks, properties and witnesses.

use serde_json::json;

use super::*;

const COUNT: &str = "\
#define LIMIT 3
extern int __VERIFIER_nondet_int(void); void reach_error(void);
int twice(int value) { return 2 * value; }
int main(void) {
  int steps = 0, /* größer */   goal = __VERIFIER_nondet_int();
  while (steps < LIMIT && __VERIFIER_nondet_int()) steps++;
  switch (goal) { case 1 ... 2: steps = -steps; break; default: goal = twice(goal > 9 ? 0 : goal); }
  do steps++; while (0);
  if (goal == 8 && steps == 3)   reach_error();
  if (goal == 1) reach_error();
}
";

const EVEN: &str = "\
extern int __VERIFIER_nondet_int(void); void reach_error(void);
int main(void) {
  unsigned up = 0, down = 0;
  for (; __VERIFIER_nondet_int(); up++) down--;
  if (up + down != 0) reach_error();
}
";

fn checks(formulas: &[&str]) -> String {
    formulas.iter().map(|formula| format!("CHECK( init(main()), LTL({formula}) )\n")).collect()
}

fn folder(source: &str) -> Folder {
    Folder::with(&[
        ("a.c", source),
        ("reach.prp", &checks(&["G ! call(reach_error())"])),
        ("memory.prp", &checks(&["G valid-free", "G valid-deref", "G valid-memtrack"])),
        ("overflow.prp", &checks(&["G ! overflow"])),
        ("end.prp", &checks(&["F end"])),
        ("race.prp", &checks(&["G ! data-race"])),
        ("other.prp", &checks(&["G ! call(other())"])),
    ])
}

#[track_caller]
fn result(folder: &Folder, arguments: &str) -> String {
    let ended = folder.run(&format!("task {arguments}"));
    ended.out.lines().last().and_then(|it| it.strip_prefix("Result: ")).unwrap_or_else(|| panic!("{ended:?}")).into()
}

fn witness(kind: &str, content: &[Value]) -> String {
    let task = json!({"input_files": ["a.c"], "input_file_hashes": {}, "specification": "", "data_model": "LP64", "language": "C"});
    let producer = json!({"name": "test", "version": "1"});
    let metadata =
        json!({"format_version": "2.0", "uuid": "", "creation_time": "", "producer": producer, "task": task});
    json!([{"entry_type": kind, "metadata": metadata, "content": content}]).to_string()
}

fn location(place: &str) -> Value {
    let mut numbers = place.split(':').map(|it| it.parse::<u32>().unwrap());
    json!({"file_name": "elsewhere/a.c", "line": numbers.next(), "column": numbers.next()})
}

/// Each waypoint is `ACTION TYPE LINE[:COLUMN] [CONSTRAINT]`.
fn violation(waypoints: &[&str]) -> String {
    let waypoint = |text: &&str| {
        let words = Vec::from_iter(text.splitn(4, ' '));
        let constraint = words.get(3).map(|value| json!({"value": value}));
        json!({"waypoint": {"action": words[0], "type": words[1], "location": location(words[2]), "constraint": constraint}})
    };
    let segments = waypoints.split_inclusive(|it| it.starts_with("follow"));
    witness(
        "violation_sequence",
        &Vec::from_iter(segments.map(|it| json!({"segment": Vec::from_iter(it.iter().map(waypoint))}))),
    )
}

fn invariant(kind: &str, place: &str, value: &str) -> String {
    let invariant = json!({"type": kind, "location": location(place), "value": value, "format": "c_expression"});
    witness("invariant_set", &[json!({"invariant": invariant})])
}

const VALIDATE: &str = "a.c --property reach.prp --validate w.yml";

#[test]
fn each_property_gets_the_competitions_answer() {
    let main = |body: &str| {
        format!(
            "#include <stdlib.h>\nvoid *kept; int n; void other(void), __VERIFIER_error(void);\nint main(void) {{ {body} }}"
        )
    };
    for (body, property, expected) in [
        ("char *p = malloc(1); *p = 0; free(p);", "memory", "true"),
        ("kept = malloc(1);", "memory", "true"),
        ("char *p = malloc(1); exit(0);", "memory", "true"),
        ("char *p = malloc(1); return 0;", "memory", "false(valid-memtrack)"),
        ("char *p = malloc(1); p[1] = 0;", "memory", "false(valid-deref)"),
        ("char *p = malloc(1); free(p); free(p);", "memory", "false(valid-free)"),
        ("free(&n);", "memory", "false(valid-free)"),
        ("n = rand() + 1;", "overflow", "false(no-overflow)"),
        ("n = 1 / (rand() & 1);", "overflow", "true"),
        ("n = 1u >> (rand() & 63);", "overflow", "true"),
        ("n = 1e10 + (rand() & 1);", "overflow", "true"),
        ("n = 3 << (rand() & 31);", "overflow", "false(no-overflow)"),
        ("n = (-rand() - 1) / -1;", "overflow", "false(no-overflow)"),
        ("while (n == 0) {}", "end", "false(termination)"),
        ("other();", "other", "false(unreach-call)"),
        ("if (n) other();", "other", "true"),
        ("__VERIFIER_error();", "reach", "true"),
    ] {
        assert_eq!(result(&folder(&main(body)), &format!("a.c --property {property}.prp")), expected, "{body}");
    }
    assert_eq!(result(&folder(RACE), "a.c --property race.prp"), "false(no-data-race)");
}

#[test]
fn a_definition_gives_the_files_the_data_model_and_the_only_property() {
    let folder = folder("");
    folder.write("tasks/b.c", "void reach_error(void);\nint main(void) { if (sizeof(long) == 4) reach_error(); }");
    let definition = |more: &str| {
        let properties =
            format!("properties:\r\n  - property_file: ../reach.prp\r\n    expected_verdict: true\r\n{more}");
        folder.write(
            "tasks/b.yml",
            format!("\u{feff}input_files: b.c\r\n{properties}options: {{language: C, data_model: ILP32}}"),
        );
    };
    definition("");
    assert_eq!(result(&folder, "tasks/b.yml"), "false(unreach-call)");
    assert_eq!(result(&folder, "tasks/b.yml --data-model LP64"), "true");
    assert_contains(&folder.refusal("task tasks/b.yml --witness tasks/b.yml"), "is an input");
    assert_contains(&folder.refusal("tasks/b.yml"), "cverify task tasks/b.yml");
    definition("  - property_file: ../end.prp\r\n");
    assert_contains(&folder.refusal("task tasks/b.yml"), "--property tasks/../end.prp");
    definition("  - [\r\n");
    assert_contains(&folder.refusal("task tasks/b.yml"), "tasks/b.yml:");
    folder.write("BARE.YML", "input_files: tasks/b.c");
    assert_contains(&folder.refusal("task BARE.YML --property reach.prp"), "has no data_model");
    folder.write("clean.prp", checks(&["G valid-memcleanup"]));
    assert_contains(&folder.refusal("task a.c --property clean.prp"), "cverify checks only");
}

#[test]
fn a_violation_is_confirmed_only_if_a_run_keeps_to_its_waypoints() {
    let folder = folder(COUNT);
    let (again, leave) = ("follow branching 6:3 true", "follow branching 6 false");
    for (waypoints, is_right) in [
        (&["follow target 9:34"][..], true),
        (&["follow target 8"], false),
        (&["follow function_return 5:62 \\result == 4", again, again, leave, "follow target 9"], true),
        (&["follow function_return 5:62 \\result == 1", "follow target 9"], false),
        (&["follow function_return 5:62 \\result == 1", "follow target 10:18"], true),
        (&[again, leave, "follow target 9"], false),
        (&["avoid assumption 6:52 steps == 1", "follow target 9"], false),
        (&["avoid assumption 6:52 steps == 2", "follow target 9"], true),
        (
            &[
                "follow branching 7:3 default",
                "follow branching 7:87 false",
                "follow function_enter 7:97",
                "follow target 9",
            ],
            true,
        ),
        (&["follow function_enter 7", "follow branching 7:87 false", "follow target 9"], false),
        (&["follow branching 7:3 default", "follow target 10"], false),
        (
            &[
                "avoid branching 7:3 2",
                "follow assumption 8:6 steps < 0",
                "follow branching 8:15 false",
                "follow target 10",
            ],
            true,
        ),
    ] {
        folder.write("w.yml", violation(waypoints));
        let expected = if is_right { "confirmed false(unreach-call)" } else { "refuted false" };
        assert_eq!(result(&folder, VALIDATE), expected, "{waypoints:?}");
    }
}

#[test]
fn a_proof_is_confirmed_only_if_its_invariants_and_the_property_hold() {
    let folder = folder(EVEN);
    for (kind, place, value, expected) in [
        ("loop_invariant", "4:3", "up == -down", "confirmed true"),
        ("loop_invariant", "4", "up < 5", "refuted true"),
        ("location_invariant", "4:3", "up == 0", "confirmed true"),
        ("location_invariant", "4:41", "up == 0", "refuted true"),
    ] {
        folder.write("w.yml", invariant(kind, place, value));
        assert_eq!(result(&folder, VALIDATE), expected, "{value}");
    }
    folder.write("a.c", COUNT);
    folder.write("w.yml", invariant("loop_invariant", "6", "steps >= 0"));
    let ended = folder.run(&format!("task {VALIDATE}"));
    assert!(ended.status == 1 && ended.out.ends_with("Result: refuted true\n"), "{ended:?}");
    assert_contains(&ended.err, "no hash that is a.c's");
}

#[test]
fn a_witness_that_is_no_witness_of_the_program_is_refused() {
    let folder = folder(EVEN);
    for (text, message) in [
        (invariant("loop_invariant", "5", "1"), "there is no loop there"),
        (invariant("loop_invariant", "4", "(up = 0) == 0"), "it assigns or calls"),
        (invariant("loop_invariant", "4", "1) return 0; if (1"), "it is not a C expression"),
        (invariant("loop_invariant", "4", "sideways > 0"), "sideways"),
        (violation(&["follow branching 5 maybe", "follow target 5"]), "`true` or `false`"),
        (violation(&["follow branching 5 true"]), "must be the target"),
        (violation(&["follow target 5"]).replace("2.0", "2.1"), "its version is 2.1"),
        ("<graphml/>".into(), "w.yml:1"),
    ] {
        folder.write("w.yml", text);
        assert_contains(&folder.refusal(&format!("task {VALIDATE}")), message);
    }
}

#[test]
fn a_written_witness_has_the_inputs_at_their_saved_columns() {
    let folder = folder(&COUNT.replace("  if (goal == 1) reach_error();\n", ""));
    assert_eq!(result(&folder, "a.c --property reach.prp --witness w.yml"), "false(unreach-call)");
    let written: Value = serde_norway::from_str(&folder.read("w.yml")).unwrap();
    let waypoints = Vec::from_iter(items(&written[0]["content"]).iter().map(|it| &it["segment"][0]["waypoint"]));
    let places =
        Vec::from_iter(waypoints.iter().map(|it| format!("{}:{}", it["location"]["line"], it["location"]["column"])));
    assert_eq!(places, ["5:62", "6:49", "6:49", "6:49", "9:34"]);
    assert_eq!(waypoints[3]["constraint"]["value"], "\\result == 0");
    assert_eq!(result(&folder, VALIDATE), "confirmed false(unreach-call)");

    folder.write("a.c", EVEN);
    assert_eq!(result(&folder, "a.c --property reach.prp --witness w.yml"), "true");
    assert_contains(&folder.read("w.yml"), "type: loop_invariant");
    assert_eq!(result(&folder, VALIDATE), "confirmed true");

    let ended = folder.run("task a.c --property end.prp --witness none.yml");
    assert_contains(&ended.err, "none.yml is not written");
    assert!(!folder.path("none.yml").exists());
}
