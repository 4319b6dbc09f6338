//! The commands that the manual shows, with the lines that it says they print.

use super::*;

/// In a `console` block, each line after a command must start a line of its output, and `...` stands for any others.
fn run_page(page: &str) {
    let root = env!("CARGO_MANIFEST_DIR");
    let page = fs::read_to_string(format!("{root}/docs/{page}")).unwrap();
    let blocks = Vec::from_iter(page.split("```console\n$ cverify ").skip(1).filter_map(|it| it.split_once("```")));
    assert!(!blocks.is_empty());
    for (block, _) in blocks {
        let (arguments, shown) = block.split_once('\n').unwrap();
        let ended = Ended::from(Folder::with(&[]).command(arguments).current_dir(root).output().unwrap());
        let mut printed = ended.out.lines();
        for line in shown.lines().filter(|line| *line != "...") {
            assert!(printed.any(|it| it.starts_with(line)), "cverify {arguments} lacks {line:?}: {ended:?}");
        }
    }
}

#[test]
fn verifying_firmware() {
    run_page("firmware.md");
}

#[test]
fn tasks_of_the_competition() {
    run_page("sv-comp.md");
}

#[test]
fn petri_nets() {
    run_page("nets.md");
}

#[test]
fn coming_from_cbmc() {
    run_page("cbmc.md");
}
