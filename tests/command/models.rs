//! `cverify model` and `cverify simulate`.

use super::*;

#[test]
fn a_saved_model_gives_the_same_verdicts() {
    let folder = Folder::with(&[("race.c", RACE)]);
    assert_eq!(folder.run("model race.c --output race.model").status, 0);
    for properties in
        ["", "--spec 'EF shared == 1' --spec 'AG !reach(10)' --ltl 'F G shared == 2' --ltl 'F return(writer)'"]
    {
        assert_eq!(
            folder.verdicts(&format!("race.model {properties}")),
            folder.verdicts(&format!("race.c {properties}"))
        );
    }
    assert_eq!(folder.run("model race.model").out, folder.read("race.model"));
}

#[test]
fn a_saved_model_keeps_its_properties_and_can_still_be_checked_for_others() {
    let folder = Folder::with(&[("a.c", "int big = 2147483647;\nint main(void) { big++; }\n")]);
    folder.run("model a.c --fluent 'Wrapped = big < 0, false' --ltl 'F G Wrapped' --output a.model");
    assert_eq!(folder.verdicts("a.model"), ["holds F G Wrapped"]);
    assert_eq!(folder.verdicts("a.model --check overflow"), ["violated overflow"]);
}

#[test]
fn a_model_of_the_first_format_keeps_its_meaning() {
    let model = r#"cverify model 1; file "a.c"; process main;
        module main() { start A; A: fault overflow "division by zero"; -> B when false; B program_end: }
        property "assert": check assert;"#;
    let folder = Folder::with(&[("a.model", model)]);
    assert_eq!(folder.verdicts("a.model"), ["unknown assert", "violated overflow"]);
    assert_contains(&folder.refusal("a.model --check uninit"), "format 1");
}

#[test]
fn a_saved_model_keeps_weak_orders_and_waits() {
    let folder = Folder::with(&[
        ("order.c", include_str!("../../c-examples/defaults/weak_order.c")),
        ("cycle.c", include_str!("../../c-examples/defaults/wait_cycle.c")),
    ]);
    folder.run("model order.c -DEXPECTED=1 -DORDER=__ATOMIC_RELAXED --check assert --output order.model");
    assert_eq!(folder.verdicts("order.model"), ["violated assert"]);
    assert_eq!(folder.verdicts("order.model --memory-model sc"), ["holds assert"]);
    folder.run("model cycle.c -DCASE=1 --check deadlock --output cycle.model");
    assert_eq!(folder.verdicts("cycle.model"), ["violated deadlock"]);
}

#[test]
fn the_state_in_which_a_model_ends_is_checked_too() {
    let model = |locations: &str| format!("cverify model 1; process main; module main() {{ start A; {locations} }}");
    let last = model("A: -> B; B program_end reach(done): fault assert \"it fails\";");
    let folder = Folder::with(&[("last.model", &last), ("first.model", &model("A program_end:"))]);
    assert_eq!(folder.verdicts("last.model --check assert"), ["violated assert"]);
    assert_eq!(folder.verdicts("last.model --spec 'AG !reach(done)'"), ["violated AG !reach(done)"]);
    assert_eq!(folder.verdicts("first.model --spec 'AG false'"), ["violated AG false"]);
}

#[test]
fn a_thread_that_never_moves_has_reached_its_first_location() {
    let model = "cverify model 1; process main;
        module main() { start A; A: -> B spawn child(); B program_end: }
        module child() { start A; A reach(first): -> B; B thread_end: }";
    let folder = Folder::with(&[("a.model", model)]);
    assert_eq!(folder.verdicts("a.model --spec 'AG !reach(first)'"), ["violated AG !reach(first)"]);
}

#[test]
fn a_damaged_model_is_refused_at_its_place() {
    let folder =
        Folder::with(&[("a.model", "cverify model 1;\nglobal x: i32 = y;\n"), ("b.model", "cverify model 3;")]);
    assert_contains(&folder.refusal("a.model"), "a.model:2:17: unknown name `y`");
    assert_contains(&folder.refusal("b.model"), "format 3");
}

#[test]
fn the_boolean_program_has_a_variable_for_each_predicate() {
    let folder = Folder::with(&[("driver.c", include_str!("../../c-examples/driver.c"))]);
    let variables = |arguments: &str| {
        let out = folder.run(&format!("model driver.c --emit boolean {arguments}")).out;
        out.lines().filter(|line| line.starts_with("global")).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(variables("--predicate 'locked == 1'"), ["global `locked == 1`: bool = false;"]);
    assert!(variables("--spec 'AG !reach(10)'").iter().any(|line| line.contains("seen") && line.contains("packets")));
}

#[test]
fn a_simulation_repeats_for_its_seed_and_stops_at_a_fault() {
    let folder = Folder::with(&[("a.c", TWO_FAULTS)]);
    let runs: Vec<Ended> = (0..12).map(|seed| folder.run(&format!("simulate a.c --seed {seed}"))).collect();
    assert_eq!(runs[3].out, folder.run("simulate a.c --seed 3").out);
    assert!(runs.iter().any(|run| run.status == 0) && runs.iter().any(|run| run.status == 1));
    for run in runs {
        assert_contains(&run.out, if run.status == 0 { "the program has ended" } else { "overflow is violated" });
    }
}

#[test]
fn a_simulation_follows_a_saved_trace() {
    let folder = Folder::with(&[("race.c", RACE), ("steps.c", STEPS)]);
    let checked = folder.run("race.c --check race --save-trace run.json --format json").json();
    let followed = folder.run("simulate race.c --check race --along run.json --format json").json();
    assert_eq!(followed["trace"], checked["results"][0]["trace"]);
    assert_contains(&folder.refusal("simulate steps.c --check race --along run.json"), "other sources");
}
