//! Drives the HTML report in Chromium and in Firefox. Each page gets `browser_test.js`, runs the test that is named
//! there, and goes on to the next page.

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod values;

use std::path::Path;
use std::sync::LazyLock;

use browser::Browser;
use common::Folder;
use cverify::load::{Input, PreprocessorFlag, Statement, load};
use cverify::report::{Invocation, Report, html};
use cverify::verify::{Decision, Engine, MemoryModel, Options, verify};
use cverify::{Budget, Check, Model};
use cverify_model::{Round, Span};
use serde_json::{Value as Json, json};

const PROGRAMS: &str = "tests/html_report/programs";

/// A test's name and the command whose page it runs on.
const COMMANDS: [(&str, &str); 17] = [
    ("addresses", "sites.c --check memory"),
    ("headingFollowsSite", "sites.c --check memory -DUNUSED=7"),
    ("inputsAndSites", "inputs.c --check assert"),
    ("framesAndRace", "account.c --check race"),
    ("locksByName", "locks.c --env linux --check locking,assert"),
    ("locksThroughPointers", "c-examples/threads/lock_order.c --check deadlock -DGATED=0"),
    ("stateAfterGap", "gap.c --check assert --engine explicit"),
    ("net", "relay.pnml --check deadlock"),
    ("netThatStops", "relay.pnml --ltl 'G F ready > 0'"),
    ("programThatStops", "c-examples/driver.c --ltl 'G F locked'"),
    ("unknownInTime", "collatz.c --check assert --timeout 2"),
    ("unknownAtBound", "c-examples/core/deep_bug.c --spec 'AG !reach(overrun)' --engine bmc --bound 5"),
    ("lastRound", "c-examples/temporal/parity.c --check termination -DSTEP=2 --engine cegar"),
    (
        "earlyReturn",
        "c-examples/drivers/ring.c --env linux --thread ring_read:2 --irq ring_interrupt -DFAULT=2 --check race",
    ),
    ("warning", "c-examples/driver.c --spec 'locked == 0'"),
    ("executionGraph", "c-examples/weak/message_passing.c --check assert -DBUG=1"),
    ("driver", "c-examples/drivers/mailbox.c --env linux --check locking -DFAULT=2 --timeout 10"),
];

/// Violated examples, whose values are compared with the interpreter's at every step.
const EXAMPLES: [(&str, &str, Check); 8] = [
    ("tests/html_report/programs/account.c", "", Check::Race),
    ("tests/html_report/programs/inputs.c", "", Check::Assert),
    ("c-examples/core/lost_update.c", "BUG", Check::Assert),
    ("c-examples/threads/lock_order.c", "GATED=0", Check::Deadlock),
    ("c-examples/temporal/parity.c", "STEP=2", Check::Termination),
    ("c-examples/drivers/mailbox.c", "FAULT=1", Check::Deadlock),
    ("c-examples/drivers/mailbox.c", "FAULT=2", Check::Locking),
    ("c-examples/drivers/panel.c", "FAULT=1", Check::Memory),
];

type Page = (&'static str, String, Json);

fn decide(file: &str, definition: &str, checks: &[Check], engine: Engine) -> (Model, Vec<Decision>) {
    let mut input = Input { statements: checks.iter().copied().map(Statement::Check).collect(), ..Input::default() };
    input.program.files = vec![file.into()];
    input.program.linux = file.contains("drivers/");
    input.program.preprocessor.extend((!definition.is_empty()).then(|| PreprocessorFlag::Define(definition.into())));
    let options =
        Options { engine, is_driver: input.program.linux, memory_model: MemoryModel::Sequential, ..Options::default() };
    let model = load(&input).unwrap().model;
    let decisions = verify(&model, &options, &Budget::default()).unwrap();
    (model, decisions)
}

fn render(model: &Model, decisions: &[Decision]) -> String {
    html::render(model, decisions, &Report::new(&[], model, decisions), &[], &Invocation::default())
}

/// At 10,000 steps and 200 rounds.
fn large() -> Page {
    let (model, mut decisions) =
        decide(&format!("{PROGRAMS}/count.c"), "", &[Check::Assert, Check::Termination], Engine::Explicit);
    let increment = Span { line: 6, ..Span::default() };
    let round = |number: usize| Round {
        path: vec![increment; number + 1],
        spurious: true,
        conflict: vec![increment],
        new_predicates: vec![format!("count < {number}")],
        boolean_program: Some((0..=number).map(|predicate| format!("bool b{predicate};\n")).collect()),
        ..Round::default()
    };
    decisions[0].rounds = (0..200).map(round).collect();
    decisions[0].invariants = vec![(increment, "count <= 5000".into())];
    ("large", render(&model, &decisions), Json::Null)
}

fn of_command((test, command): (&'static str, &str)) -> Page {
    let (folder, root) = (Folder::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (file, options) = command.split_once(' ').unwrap();
    let name = file.rsplit('/').next().unwrap();
    folder.write(
        name,
        std::fs::read(if file == name { root.join(PROGRAMS).join(file) } else { root.join(file) }).unwrap(),
    );
    let ended = folder.run(&format!("{name} {options} --report page.html"));
    assert_eq!(ended.err, "", "{command}");
    (test, folder.read("page.html"), Json::Null)
}

fn of_example((file, definition, check): (&str, &str, Check)) -> Page {
    let (model, decisions) = decide(file, definition, &[check], Engine::Auto);
    let trace = decisions[0].trace.as_ref().unwrap_or_else(|| panic!("{file} is not violated"));
    ("valuesAreTheInterpreters", render(&model, &decisions), values::expected(&model, trace))
}

static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    let make = || [large()].into_iter().chain(COMMANDS.map(of_command)).chain(EXAMPLES.map(of_example)).collect();
    std::thread::Builder::new().stack_size(cverify::verify::STACK_BYTES).spawn(make).unwrap().join().unwrap()
});

fn run(browser: Browser, pages: &[Page], width: u32) {
    let script = include_str!("../../src/report/html/page/browser_test.js")
        .replace("</script", "<\\/script")
        .replace("<!--", "<\\!--");
    let folder = Folder::with(&[]);
    for (number, (test, page, expected)) in pages.iter().enumerate() {
        let next = (number + 1 < pages.len()).then(|| format!("{}.html", number + 1));
        let task = json!({"test": test, "next": next, "expected": expected});
        let task = format!(r#"<script id="task" type="application/json">{task}</script>"#);
        folder.write(&format!("{number}.html"), format!(r#"{page}{task}<script type="module">{script}</script>"#));
    }
    browser.verdict(&folder.path("0.html"), width).into_iter().for_each(|verdict| assert_eq!(verdict, "passed"));
}

fn run_all(browser: Browser) {
    run(browser, &PAGES, 1280);
    let (_, page, _) = PAGES.iter().find(|page| page.0 == "driver").unwrap();
    assert!(page.len() < 10_000_000);
    run(browser, &[("narrowWindow", page.clone(), Json::Null)], 700);
}

#[test]
fn the_report_works_in_chromium() {
    run_all(Browser::Chromium);
}

#[test]
fn the_report_works_in_firefox() {
    run_all(Browser::Firefox);
}
