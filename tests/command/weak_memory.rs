//! What a user is told of a violation that needs weak memory, and litmus tests as input.

use super::*;

const BUFFERING: &str = include_str!("../../c-examples/weak/report_store_buffering.c");
const PASSING: &str = include_str!("../../c-examples/weak/message_passing.c");
const LITMUS: &str = include_str!("../../c-examples/weak/message_passing.litmus");

fn notes(folder: &Folder, arguments: &str) -> String {
    let report = folder.run(&format!("{arguments} --format json")).json();
    items(&report["results"][0]["notes"]).iter().map(|note| text(note).to_owned() + "\n").collect()
}

#[test]
fn a_stale_read_is_explained_and_the_weakest_order_suggested() {
    let folder = Folder::with(&[("a.c", PASSING), ("b.c", BUFFERING)]);
    let told = notes(&folder, "a.c -DBUG=1 --check assert");
    assert_contains(&told, "and sees its first value, 0, not the ");
    assert_contains(&told, "before its write of ready at a.c:16\n");
    assert_contains(&told, "it holds under sequential consistency");
    assert!(told.ends_with("it holds with memory_order_release at a.c:16 (checked)\n"), "{told}");
    assert_eq!(notes(&folder, "b.c --check assert").matches("memory_order_seq_cst at").count(), 4);

    let ended = folder.run("b.c --check assert --format sarif --output b.sarif --report b.html --save-trace b.json");
    for shown in [&ended.out, &folder.read("b.sarif"), &folder.read("b.html")] {
        assert_contains(
            shown,
            "nothing orders thread 1's write of left_wants at b.c:18 before its read of right_wants",
        );
    }
    assert_contains(&ended.err, "no schedule can force");
    assert!(!folder.path("b.json").exists());
}

#[test]
fn a_saved_model_keeps_its_orders_and_fences() {
    let folder = Folder::with(&[("a.c", PASSING)]);
    for (flags, verdict) in [("-DFENCES=1", "holds assert"), ("-DFENCES=1 -DBUG=2", "violated assert")] {
        folder.write("a.model", folder.run(&format!("model a.c --check assert {flags}")).out);
        assert_eq!(folder.verdicts("a.model"), [verdict]);
    }
}

#[test]
fn a_litmus_test_is_decided_under_the_model_of_its_dialect() {
    let folder = Folder::with(&[("a.litmus", LITMUS), ("bad.litmus", &LITMUS.replace("smp_wmb", "smp_wbm"))]);
    let clause = r"exists (1:r0=1 /\ 1:r1=0)";
    assert_eq!(folder.verdicts("a.litmus"), [format!("violated {clause}")]);
    assert_eq!(folder.verdicts("a.litmus --memory-model tso"), [format!("holds {clause}")]);
    assert_eq!(folder.verdicts("a.litmus --check race"), ["holds race"]);
    assert_contains(&notes(&folder, "a.litmus"), "it holds with smp_rmb() before the access at a.litmus:17 (checked)");
    assert_contains(&folder.refusal("bad.litmus"), "bad.litmus:10:2: ");
    assert_contains(&folder.refusal("a.litmus --check assert"), "states its own property");
    assert_contains(&folder.refusal("model a.litmus"), "can only be checked");
}
