//! The ways to the kernel's own headers.

use std::process::Command;

use super::common::kernel_headers;
use super::*;

/// Line 7 fails, since kbuild makes `char` unsigned.
const MODULE: &str = "\
#include <linux/module.h>
char level(void);
static int unused(void) { return 0; }
static int __init start(void)
{
	if (level() > 127)
		BUG();
	return 0;
}
module_init(start);
MODULE_LICENSE(\"GPL\");
MODULE_DESCRIPTION(\"A test\");
";
const LEVEL: &str = "#include <linux/module.h>\nchar level(void);\nchar level(void) { return LEVEL; }\n";

/// Runs kbuild on the module in the folder.
fn kbuild(folder: &Folder, headers: &std::path::Path, arguments: &[&str]) -> Ended {
    let mut make = Command::new("make");
    make.env_remove("MAKEFLAGS").arg("-C").arg(headers).arg(format!("M={}", folder.0.path().display()));
    make.args(arguments).output().unwrap().into()
}

#[test]
fn a_module_of_two_files_is_linked_and_its_dead_functions_are_named() {
    let Some(headers) = kernel_headers() else { return };
    let folder = Folder::with(&[("module.c", MODULE), ("level.c", LEVEL)]);
    let run = |level| {
        folder.run(&format!(
            "module.c level.c --kernel {} -DLEVEL={level} --check assert --format json",
            headers.display()
        ))
    };
    assert_eq!(run(200).verdicts(), ["violated assert"]);
    assert_eq!(run(100).verdicts(), ["holds assert"]);
    assert_eq!(run(100).json()["not_run"], serde_json::json!(["unused"]));
}

#[test]
fn kbuild_runs_it_as_a_checker_and_its_preprocessed_file_keeps_the_lines() {
    let Some(headers) = kernel_headers() else { return };
    // What a function without a body gives is only a guess.
    let module = MODULE.replace("char level(void);", "static char level(void) { return -1; }");
    let folder = Folder::with(&[("module.c", &module), ("Kbuild", "obj-m := module.o\n")]);
    let checker = format!("CHECK={} --env linux --check assert", env!("CARGO_BIN_EXE_cverify"));
    let checked = kbuild(&folder, &headers, &["C=2", &checker, "module.o"]);
    assert_ne!(checked.status, 0, "{checked:?}");
    assert_contains(&checked.out, "violated  assert");

    assert_eq!(kbuild(&folder, &headers, &["module.i"]).status, 0);
    let report = folder.run("module.i --env linux --check assert --format json").json();
    let last = items(&report["results"][0]["trace"]["steps"]).last().unwrap();
    assert!(text(&last["file"]).ends_with("module.c") && last["line"] == 7, "{last}");
}

#[test]
fn every_model_can_be_typed_against_the_headers() {
    let Some(headers) = kernel_headers() else { return };
    let mut names = Vec::new();
    for entry in fs::read_dir("c-models/linux").unwrap().map(|entry| entry.unwrap().path()) {
        let source = entry.extension().filter(|it| *it == "c").map(|_| fs::read_to_string(&entry).unwrap());
        let heads = source.iter().flat_map(|source| source.lines()).filter(|line| line.contains(") {"));
        let heads = heads.filter(|line| !line.starts_with([' ', '/']) && !line.starts_with("static"));
        names.extend(heads.filter_map(|line| Some(line.split_once('(')?.0.rsplit([' ', '*']).next()?.to_string())));
    }
    assert!(names.len() > 500, "{names:?}");
    // A file of its own names them all, since the headers declare only some.
    let declarations: String = names.iter().map(|name| format!("void {name}();\n")).collect();
    let calls =
        format!("{declarations}void (*const all[])() = {{{}}};\nvoid any(int i) {{ all[i](); }}\n", names.join(", "));
    let misfits = |included: &str| {
        let includes: String = included.split(' ').map(|name| format!("#include <linux/{name}.h>\n")).collect();
        let folder = Folder::with(&[("headers.c", &includes), ("calls.c", &calls)]);
        let ended = folder.run(&format!("model headers.c calls.c --entry any --kernel {}", headers.display()));
        assert_eq!(ended.status, 0, "{}", ended.err);
        ended.out.lines().filter(|line| line.contains("does not fit")).map(String::from).collect::<Vec<_>>()
    };
    let most = "acpi cdev debugfs i2c interrupt kthread miscdevice mm module regmap seq_file slab spi/spi uio vmalloc";
    assert_eq!(misfits(&format!("{most} usb")), [""; 0]);
    assert!(misfits(most).iter().any(|line| line.contains("struct urb")));
}

#[test]
fn the_environment_is_printed_as_c() {
    let Some(headers) = kernel_headers() else { return };
    let folder = Folder::with(&[("module.c", MODULE)]);
    let ended = folder.run(&format!("model module.c --kernel {} --emit environment", headers.display()));
    assert_contains(&ended.out, "char level(void) {");
    assert_contains(&ended.out, "init_module()");
}

#[test]
fn a_tree_that_is_not_prepared_gets_advice() {
    let folder = Folder::with(&[("module.c", MODULE), ("tree/include/linux/kconfig.h", "")]);
    assert_contains(&folder.refusal("module.c --kernel tree"), "make modules_prepare");
    assert_contains(&folder.refusal("module.c --kernel ."), "is no Linux tree");
}

#[test]
fn a_kernel_that_the_models_do_not_fit_is_refused() {
    let folder = Folder::with(&[
        ("module.c", MODULE),
        ("tree/include/linux/kconfig.h", ""),
        ("tree/include/generated/autoconf.h", ""),
        ("tree/include/generated/asm-offsets.h", ""),
        ("tree/include/generated/uapi/linux/version.h", "#define LINUX_VERSION_CODE 267008\n"),
    ]);
    assert_contains(&folder.refusal("module.c --kernel tree"), "4.19");
}
