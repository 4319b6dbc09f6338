//! JSON, SARIF and JUnit. `tests/sarif-schema.sh` checks SARIF against its schema.

use serde_json::json;

use super::*;

#[test]
fn json_has_the_documented_fields() {
    let ended = Folder::with(&[("steps.c", STEPS)]).run("steps.c --spec 'AG !reach(7)' --check race --format json");
    let report = ended.json();
    assert_eq!((ended.status, &report["schema"], &report["assumptions"]), (1, &json!(1), &json!([])));
    let [violated, holds] = items(&report["results"]) else { panic!("{report}") };
    assert_eq!((holds.get("trace"), holds.get("reason")), (Some(&Value::Null), Some(&Value::Null)));
    assert_eq!(violated["trace"].get("loop_start"), Some(&Value::Null));
    let step = items(&violated["trace"]["steps"]).iter().find(|step| step["line"] == 3).unwrap();
    let expected = json!({"thread": 0, "function": "raise_by", "depth": 1, "file": "steps.c", "line": 3, "column": 3,
        "source": "level += amount;", "values": {"level": "2"}});
    assert_eq!(*step, expected);
}

fn sarif_results(folder: &Folder, arguments: &str) -> Vec<Value> {
    items(&folder.run(&format!("{arguments} --format sarif")).json()["runs"][0]["results"]).to_vec()
}

#[test]
fn sarif_has_a_result_for_each_site_with_a_fingerprint_that_survives_edits() {
    let folder = Folder::with(&[]);
    let sites = |source: &str| {
        folder.write("src/a b.c", source);
        let results = sarif_results(&folder, &format!("'{}/./src/a b.c' --check overflow", folder.0.path().display()));
        let site = |result: &Value| {
            let place = &result["locations"][0]["physicalLocation"];
            assert_eq!((text(&place["artifactLocation"]["uri"]), text(&result["ruleId"])), ("src/a%20b.c", "overflow"));
            (place["region"]["startLine"].as_u64().unwrap(), result["partialFingerprints"].to_string())
        };
        results.iter().map(site).collect::<std::collections::BTreeMap<_, _>>()
    };
    let (before, after) = (sites(TWO_FAULTS), sites(&format!("\n\n{}", TWO_FAULTS.replace("  ", "\t"))));
    assert!(before.keys().eq(&[5, 7]) && after.keys().eq(&[7, 9]), "{before:?} {after:?}");
    assert!(before.values().eq(after.values()));
    assert_ne!(before[&5], before[&7]);
}

#[test]
fn sarif_has_a_flow_for_each_thread() {
    let results = sarif_results(&Folder::with(&[("race.c", RACE)]), "race.c --check race,assert");
    assert_eq!((text(&results[0]["kind"]), text(&results[1]["kind"])), ("fail", "pass"));
    let flows = items(&results[0]["codeFlows"][0]["threadFlows"]);
    assert!(flows.iter().map(|flow| text(&flow["id"])).eq(["thread 0", "thread 1"]));
    let steps = flows.iter().flat_map(|flow| items(&flow["locations"]));
    let mut order: Vec<u64> = steps.map(|step| step["executionOrder"].as_u64().unwrap()).collect();
    order.sort();
    assert!(order.iter().copied().eq(0..order.len() as u64));
}

#[test]
fn junit_counts_its_cases_and_keeps_source_text_as_text() {
    let source = TWO_FAULTS.replace("8 % divisor;", "8 % divisor; /* ]]></failure> & \x01 */");
    let folder = Folder::with(&[("a&b.c", &source)]);
    let ended = folder
        .run("'a&b.c' --check overflow --spec 'AG (result < 9 && 1)' --assume-defined --format junit --output out.xml");
    assert_contains(&ended.out, "violated  overflow");
    let xml = folder.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let totals = ["tests", "failures", "errors"].map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(totals, ["3", "2", "0"]);
    let case = |name| document.descendants().find(|node| node.attribute("name") == Some(name)).unwrap();
    assert_eq!(case("AG (result < 9 && 1)").first_element_child(), None);
    let failure = case("overflow at a&b.c:7").first_element_child().unwrap();
    assert!(failure.has_tag_name("failure"));
    assert_contains(failure.text().unwrap(), "]]></failure> &");
}

#[test]
fn the_page_lists_unchecked_faults_as_assumptions() {
    let folder = Folder::with(&[("a.c", TWO_FAULTS)]);
    assert_eq!(folder.run("a.c --check assert --assume-defined --report a.html").status, 0);
    assert!(folder.read("a.html").contains("no run divides by zero"));
}
