//! Options, comments and compilation databases.

use super::*;

const LIMIT: &str = "int level = LIMIT;\nint main(void) { return 0; }\n";

#[test]
fn results_come_in_the_order_asked_for() {
    let arguments = "steps.c --ltl 'F level == 5' --check race,assert --spec 'EF level == 1' --check race";
    let expected = ["holds F level == 5", "holds race", "holds assert", "violated EF level == 1"];
    assert_eq!(Folder::with(&[("steps.c", STEPS)]).verdicts(arguments), expected);
}

#[test]
fn macros_are_defined_and_undefined_in_order() {
    let folder = Folder::with(&[("limit.c", LIMIT)]);
    assert_eq!(folder.run("limit.c -DLIMIT=1 -U LIMIT -D LIMIT=2 --spec 'level == 2'").status, 0);
    assert_contains(&folder.refusal("limit.c -DLIMIT=1 -ULIMIT --spec level"), "LIMIT");
}

#[test]
fn strict_refuses_a_function_without_a_body() {
    let folder = Folder::with(&[("a.c", "int probe(void);\nint main(void) { return probe(); }\n")]);
    assert_contains(&folder.run("a.c").out, "probe has no body");
    assert_contains(&folder.refusal("a.c --strict"), "probe");
}

#[test]
fn fluents_are_checked_before_use() {
    let folder = Folder::with(&[("steps.c", STEPS)]);
    let inside = "steps.c --fluent 'Inside = call(raise_by), return(raise_by)'";
    assert_eq!(folder.run(&format!("{inside} --ltl 'G (reach(3) -> Inside) && G (reach(7) -> !Inside)'")).status, 0);
    assert_contains(&folder.refusal("steps.c --fluent 'Inside = call(raise_by)'"), "NAME = START, STOP");
    assert_contains(&folder.refusal("steps.c --fluent 'level = true, false'"), "in use");
    assert_contains(&folder.refusal("steps.c --fluent 'Loop = Loop, false'"), "defined before");
    assert_contains(&folder.refusal("steps.c --fluent 'Late = F level, false'"), "temporal");
}

#[test]
fn comments_state_properties_that_move_with_the_code() {
    let program = "\
        /* cverify: check assert\n * cverify: ltl F level == 2 */\n\
        const char *not_a_comment = \"// cverify: spec false\";\n\
        int level;\n\
        int main(void) {\n  level = 1;\n  // cverify: spec AG (reach(here) -> level == 1)\n  level = 2;\n}\n";
    let folder = Folder::with(&[("a.c", program), ("moved.c", &format!("\n\n{program}"))]);
    let expected = ["holds assert", "holds F level == 2", "holds AG (reach(here) -> level == 1) at a.c:7"];
    assert_eq!(folder.verdicts("a.c"), expected);
    assert_eq!(folder.run("./moved.c").status, 0);
    assert_eq!(folder.verdicts("a.c --check race"), ["holds race"]);
}

#[test]
fn a_formula_in_a_comment_adds_to_the_default_checks() {
    let folder = Folder::with(&[("a.c", &format!("{TWO_FAULTS}// cverify: spec AG result < 9"))]);
    let verdicts = folder.verdicts("a.c --assume-defined");
    assert!(verdicts[0] == "holds AG result < 9" && verdicts.contains(&"violated overflow".into()), "{verdicts:?}");
}

#[test]
fn a_documentation_comment_can_state_a_property() {
    let folder = Folder::with(&[("a.c", &format!("//! cverify: check race\n/*! cverify: check assert */\n{STEPS}"))]);
    assert_eq!(folder.verdicts("a.c"), ["holds race", "holds assert"]);
}

#[test]
fn an_error_in_a_comment_has_its_place() {
    let folder =
        Folder::with(&[("a.c", &format!("{STEPS}// cverify: spec AG levle\n")), ("b.c", "// cverify: sepc x")]);
    assert_contains(&folder.refusal("a.c"), "a.c:10:21: unknown name `levle`");
    assert_contains(&folder.refusal("b.c"), "b.c:1:13: expected one of `spec`");
}

#[test]
fn files_as_people_save_them_give_the_same_lines() {
    let folder = Folder::with(&[]);
    let commented = format!("{STEPS}// cverify: spec AG !reach(7)");
    let variants = [
        ("crlf.c", format!("{commented}\n").replace('\n', "\r\n").into_bytes()),
        ("größe ü.c", format!("\u{feff}{commented}").into_bytes()),
        ("-latin.c", [b"/* caf\xe9 */", commented.as_bytes()].concat()),
    ];
    for (name, contents) in variants {
        folder.write(name, contents);
        let report = folder.run(&format!("--format json -- '{name}'")).json();
        let last = items(&report["results"][0]["trace"]["steps"]).last().unwrap();
        assert_eq!((text(&last["file"]), &last["line"], text(&last["source"])), (name, &7.into(), "raise_by(3);"));
    }
}

#[test]
fn a_compilation_database_gives_each_file_its_own_flags() {
    let database = r#"[
        {"directory": ".", "file": "../main.c", "command": "cc -I ../include \"-DOWN=1 + 1\" -c ../main.c"},
        {"directory": "..", "file": "other.c", "arguments": ["cc", "-include", "include/limit.h", "@flags.txt"]},
        {"directory": "..", "file": "odd.c", "arguments": ["cc", "-fms-extensions"]}]"#;
    let folder = Folder::with(&[
        ("build/compile_commands.json", database),
        ("include/limit.h", "#define LIMIT 10\n"),
        ("flags.txt", "-DOWN=5\r\n"),
        ("main.c", "#include <limit.h>\nint other(void), sum;\nint main(void) { sum = LIMIT + OWN + other(); }\n"),
        ("other.c", "int other(void) { return LIMIT * OWN; }\n"),
        ("odd.c", ""),
        ("unlisted.c", ""),
        ("broken.json", "[\n {\"file\": 3}]"),
    ]);
    assert_eq!(
        folder.verdicts("main.c other.c --compile-commands build --spec 'AF sum == 62'"),
        ["holds AF sum == 62"]
    );
    assert_contains(&folder.refusal("odd.c --compile-commands build"), "-fms-extensions");
    assert_contains(&folder.refusal("unlisted.c --compile-commands build"), "no entry for unlisted.c");
    assert_contains(&folder.refusal("main.c --compile-commands broken.json"), "broken.json:2:");
}

#[test]
fn a_modular_proof_does_not_rest_on_an_unchecked_contract() {
    let program = "\
        /*@ ensures \\result == 1;\n    assigns \\nothing; */\n\
        int divisor(void) { return 0; }\n\
        int main(void) { return 6 / divisor(); }\n";
    let ended = Folder::with(&[("a.c", program)]).run("a.c --modular --check overflow");
    assert_eq!(ended.status, 1, "{ended:?}");
    assert_contains(&ended.out, "divisor breaks its postcondition");
    assert_contains(&ended.out, "unknown   overflow");
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with(&[("a.c", STEPS)]);
    for option in ["--output", "--report", "--save-trace", "--save-proof"] {
        assert_contains(&folder.refusal(&format!("a.c {option} ./a.c")), "./a.c is an input");
    }
    assert_eq!(folder.read("a.c"), STEPS);
}

#[test]
fn a_models_constant_keeps_its_value_however_large() {
    let model = "cverify model 1; constant BIG = 18446744073709551615; process main; module main() { start A; A: }";
    assert_eq!(Folder::with(&[("a.model", model)]).verdicts("a.model --spec 'BIG > 0'"), ["holds BIG > 0"]);
}
