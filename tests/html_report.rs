//! Drives the HTML report in a headless browser, at 10,000 steps and 200 rounds.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use cverify::report::html;
use cverify::verify::{Engine, Options, verify};
use cverify_frontend::Program;
use cverify_model::{Budget, Check, Property, Round, Span, Specification};

const PROGRAM: &str = r#"#include <assert.h>
#include <pthread.h>
int count; /* </script><img src=x> <!-- &amp; */
void *work(void *unused) {
  while (count < 5000)
    count++;
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  while (__VERIFIER_nondet_bool()) {}
  pthread_join(thread, 0);
  assert(count != 5000);
}
"#;

fn page(source: &Path) -> String {
    let options = cverify_frontend::Options { files: vec![source.into()], ..Default::default() };
    let mut model = Program::read(&options).unwrap().translate(&[]).unwrap().model;
    let property = |check: Check| Property::new(check.name(), Specification::Check(check));
    model.properties = vec![property(Check::Assert), property(Check::Termination)];
    let options = Options { engine: Engine::Explicit, ..Options::default() };
    let mut decisions = verify(&model, &options, &Budget::default()).unwrap();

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
    html::render(&model, &decisions, &[])
}

fn browser() -> Option<PathBuf> {
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).find(|path| path.is_file())
}

#[test]
fn the_report_works_in_a_browser() {
    let Some(browser) = browser() else {
        return common::say_skipped("the browser test: neither chromium nor google-chrome is on PATH");
    };
    let folder = common::Folder::with(&[("count.c", PROGRAM)]);
    let (source, report) = (folder.path("count.c"), folder.path("report.html"));
    let test = include_str!("../src/report/html/page/browser_test.js")
        .replace("</script", "<\\/script")
        .replace("<!--", "<\\!--");
    std::fs::write(&report, format!("{}<script type=\"module\">{test}</script>", page(&source))).unwrap();

    let mut command = Command::new(browser);
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    command.args(["--disable-background-networking", "--disable-component-update", "--window-size=1400,900"]);
    // SAFETY: `geteuid` has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        command.arg("--no-sandbox");
    }
    command.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let output = command.arg("--dump-dom").arg(&report).output().unwrap();
    let document = String::from_utf8_lossy(&output.stdout);
    let title = document.split_once("<title>").and_then(|(_, rest)| Some(rest.split_once("</title>")?.0));
    assert_eq!(title, Some("passed"), "{}", String::from_utf8_lossy(&output.stderr));
}
