//! Many files at once: scans, shards, the cache, and findings that are accepted.

use super::*;

const SAFE: &str = "int main(void) { return 0; }\n";
const RACES: &str = "#include <pthread.h>
int first, second;
void *work(void *unused) {
  first = 1;
  second = 1;
  return unused;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
}
";

fn tree() -> Folder {
    let folder = Folder::with(&[("a/safe.c", SAFE), ("a/divides.c", TWO_FAULTS), ("b/broken.c", "int main( {\n")]);
    let entry = |file| serde_json::json!({"directory": folder.path(""), "file": file, "arguments": ["cc", "-c", file]});
    folder.write(
        "compile_commands.json",
        Value::from_iter(["a/safe.c", "a/divides.c", "b/broken.c"].map(entry)).to_string(),
    );
    folder
}

#[test]
fn a_scan_sums_up_and_a_refused_file_hides_no_finding() {
    let folder = tree();
    let ended = folder.run("scan . --no-cache --report pages --format sarif --output all.sarif");
    assert_eq!(ended.status, 1, "{ended:?}");
    assert_contains(
        &ended.out,
        "Scanned 3 units: 1 proved, 1 with findings, 0 unknown, 1 refused, 0 crashed. 2 findings",
    );
    assert_contains(&ended.out, "divides.c:7: overflow: ");
    assert_contains(&folder.read("pages/index.html"), "divides.c");
    assert_contains(&folder.read("all.sarif"), "cverifyFinding/v1");
    assert_eq!(folder.run("scan . a/safe.c --no-cache").status, 0);
    assert_contains(&folder.refusal("scan . elsewhere --no-cache"), "elsewhere");
}

#[test]
fn shards_merge_into_the_whole_and_none_may_be_missing() {
    let folder = tree();
    for shard in 1..=2 {
        folder.run(&format!("scan . --no-cache --shard {shard}/2 --format json --output {shard}.json"));
    }
    let (merged, whole) = (folder.run("merge 2.json 1.json"), folder.run("scan . --no-cache"));
    assert_eq!((merged.status, merged.out), (whole.status, whole.out));
    assert_contains(&folder.refusal("merge 1.json"), "shard 2/2 is missing");
    assert_contains(&folder.refusal("merge 1.json 1.json 2.json"), "given twice");
    assert_contains(&folder.refusal("merge a/safe.c"), "safe.c:1:");
}

#[test]
fn a_kept_result_is_used_until_a_header_changes() {
    let folder = tree();
    folder.write("a/safe.c", "#include \"limit.h\"\n#include <assert.h>\nint main(void) { assert(LIMIT < 5); }\n");
    folder.write("a/limit.h", "#define LIMIT 4\n");
    let scan = || folder.run("scan . a/safe.c --cache kept --format json");
    assert_eq!(scan().status, 0);
    let results = fs::read_dir(folder.path("kept")).unwrap().flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap());
    let [entry] = &results.map(|it| it.unwrap().path()).collect::<Vec<_>>()[..] else { panic!("not one entry") };
    fs::write(entry, fs::read_to_string(entry).unwrap().replace("\"warnings\":[]", "\"warnings\":[\"kept\"]")).unwrap();
    assert_contains(&scan().out, "\"kept\"");
    folder.write("a/limit.h", "#define LIMIT 5\n");
    assert_eq!(scan().status, 1);
}

#[test]
fn a_baseline_survives_moved_lines_and_a_new_finding_fails() {
    let folder = Folder::with(&[("a.c", TWO_FAULTS)]);
    assert_eq!(folder.run("a.c --check overflow --write-baseline known").status, 0);
    assert_eq!(folder.read("known").lines().count(), 3);
    folder.write("a.c", format!("\n\n{TWO_FAULTS}"));
    assert_eq!(folder.run("a.c --check overflow --baseline known").status, 0);
    let known = folder.read("known");
    folder.write("known", &known[..known.trim_end().rfind('\n').unwrap()]);
    let ended = folder.run("a.c --check overflow --baseline known");
    assert_eq!((ended.status, ended.out.matches("accepted ").count()), (1, 1), "{ended:?}");
    folder.write("known", "cverify baseline 1\nnonsense\n");
    assert_contains(&folder.refusal("a.c --baseline known"), "known:2:");
}

#[test]
fn each_racing_location_is_reported_and_a_comment_accepts_one() {
    let folder = Folder::with(&[("a.c", RACES)]);
    assert_eq!(folder.verdicts("a.c --check race"), ["violated race"; 2]);
    let once = RACES.replace("first = 1;", "first = 1; // cverify: accept race both store the same");
    folder.write("a.c", &once);
    assert_eq!(folder.run("a.c --check race").status, 1);
    folder.write("a.c", once.replace("  second = 1;", "  // cverify: accept race so do these\n  second = 1;"));
    assert_eq!(folder.run("a.c --check race").status, 0);
}

#[test]
fn an_unknown_check_lists_its_open_sites() {
    let source = "#include <assert.h>\nunsigned __VERIFIER_nondet_uint(void);\nint main(void) {\n\
                  unsigned x = __VERIFIER_nondet_uint() % 100;\nassert(x < 100);\nassert(x * x != 50);\n}\n";
    let folder = Folder::with(&[("a.c", source)]);
    let sites = &folder.run("a.c --check assert --engine absint --format json").json()["results"][0]["sites"];
    assert_eq!(items(&sites["open"]).iter().map(|site| &site["line"]).collect::<Vec<_>>(), [6]);
}
