//! Compares the predefined macros and the shipped headers' constants with the host's, since a missing or wrong one changes the program.

#![cfg(all(target_arch = "x86_64", target_env = "gnu"))]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use cverify_frontend::{DataModel, Options, PreprocessorFlag, Program};
use tempfile::TempDir;

const INCLUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../c-models/include");
/// Reserved names that programs test.
const TESTED: [&str; 10] = [
    "_POSIX",
    "_XOPEN",
    "_SC_",
    "_PC_",
    "_CS_",
    "__BYTE_ORDER",
    "__BIG_ENDIAN",
    "__LITTLE_ENDIAN",
    "__WORDSIZE",
    "__GLIBC__",
];
/// Of C23, which gcc 12 lacks.
const NEWER_THAN_HOST: [&str; 1] = ["stdckdint.h"];
/// These go with types that the headers lack: processors' registers and sets, and wider floats.
const LEFT_OUT: [&str; 12] = [
    "REG_",
    "NGREG",
    "FP_XSTATE",
    "CPU_",
    "HUGE_VAL_F",
    "CMPLXF32",
    "CMPLXF64",
    "CMPLXF128",
    "SNAN",
    "MAXFLOAT",
    "PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP",
    "PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP",
];

fn output(command: &mut Command) -> String {
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ended.stderr));
    String::from_utf8(ended.stdout).unwrap()
}

fn compile(source: &str, flags: &[&str], folder: &Path) -> String {
    fs::write(folder.join("probe.c"), source).unwrap();
    output(Command::new("cc").current_dir(folder).args(["-std=gnu11", "-w", "probe.c"]).args(flags))
}

/// Each macro in capitals, with what follows its name.
fn macros(source: &str, flags: &[&str], folder: &Path) -> BTreeMap<String, String> {
    let text = compile(source, &[flags, &["-E", "-dM"]].concat(), folder);
    let definitions = text.lines().filter_map(|line| {
        let definition = line.strip_prefix("#define ")?;
        let (name, rest) = definition.split_at(definition.find([' ', '('])?);
        (name == name.to_uppercase()).then(|| (name.into(), rest.into()))
    });
    definitions.collect()
}

/// The value, the size and the signedness of those that are integer constants.
fn constants(source: &str, names: &[&String], flags: &[&str], folder: &Path) -> BTreeMap<String, String> {
    let show = r#"#define ORDERED(it) typeof(_Generic((it) + 0, float _Complex: 0.0f, default: (it) + 0))
    #define SHOW(name, it) if (__builtin_classify_type(it) == 1 && __builtin_constant_p(it)) \
        __builtin_printf(name " %lld %d %d\n", (long long)(it), (int)sizeof((it) + 0), (ORDERED(it))-1 < (ORDERED(it))1);"#;
    let lines: String = names.iter().map(|name| format!("SHOW(\"{name}\", {name})\n")).collect();
    compile(&format!("{source}{show}\nint main(void) {{\n{lines}}}\n"), flags, folder);
    let text = output(&mut Command::new(folder.join("a.out")));
    text.lines().filter_map(|line| line.split_once(' ')).map(|(name, value)| (name.into(), value.into())).collect()
}

fn headers() -> Vec<String> {
    let inside = |prefix: &'static str| {
        let entries = fs::read_dir(Path::new(INCLUDE).join(prefix)).unwrap();
        entries.map(move |entry| format!("{prefix}{}", entry.unwrap().file_name().display()))
    };
    inside("")
        .chain(inside("sys/"))
        .filter(|name| name.ends_with(".h") && !NEWER_THAN_HOST.contains(&&**name))
        .collect()
}

fn is_compared(name: &str) -> bool {
    let is_public = !name.starts_with('_') || TESTED.iter().any(|start| name.starts_with(start));
    is_public && !name.starts_with("__WORDSIZE_") && !LEFT_OUT.iter().any(|start| name.starts_with(start))
}

#[test]
fn the_headers_define_the_hosts_constants() {
    let scratch = TempDir::new().unwrap();
    let (folder, mut faults) = (scratch.path(), Vec::new());
    for feature in ["-U_GNU_SOURCE", "-D_GNU_SOURCE"] {
        let (host, ours) = ([feature], [feature, "-nostdinc", "-I", INCLUDE]);
        let sources: Vec<String> = headers().iter().map(|header| format!("#include <{header}>\n")).collect();
        let all = sources.concat();
        let (theirs, shipped) = (macros(&all, &host, folder), macros(&all, &ours, folder));
        // Another version of glibc has other names, but the same values.
        for source in sources.iter().filter(|_| theirs["__GLIBC_MINOR__"] == shipped["__GLIBC_MINOR__"]) {
            let defined = macros(source, &ours, folder);
            let missing =
                macros(source, &host, folder).into_keys().filter(|it| is_compared(it) && !defined.contains_key(it));
            faults.extend(missing.map(|name| format!("{feature} {} lacks {name}", source.trim())));
        }
        let is_value = |rest: &String| rest.starts_with(' ') && !rest.trim().is_empty() && !rest.contains('{');
        let common = theirs.iter().filter(|(name, rest)| is_value(rest) && shipped.get(*name).is_some_and(is_value));
        let names: Vec<_> =
            common.map(|(name, _)| name).filter(|name| is_compared(name) && !name.contains("_INIT")).collect();
        let values = constants(&all, &names, &ours, folder);
        let expected = constants(&all, &names, &host, folder);
        assert!(expected.len() > 500);
        for (name, value) in expected.iter().filter(|(name, value)| values.get(*name) != Some(value)) {
            faults.push(format!("{feature} {name} is {:?}, not {value}", values.get(name)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// What each predefined name that either side knows expands to, as a program sees it.
#[test]
fn the_predefined_macros_are_gccs() {
    let scratch = TempDir::new().unwrap();
    let folder = scratch.path();
    let host = macros("", &[], folder);
    // Other versions and distributions have other defaults.
    if host["__VERSION__"] != " \"12.2.0\"" || host.contains_key("__SSP_STRONG__") || !host.contains_key("__PIE__") {
        return;
    }
    let printed = ["-m64", "-m32"].map(|width| compile("", &[width, "-E", "-dM"], folder)).concat();
    let theirs = printed.lines().filter_map(|line| line.split([' ', '(']).nth(1));
    let listed = include_str!("../src/syntax/macros.txt").lines().filter(|line| line.starts_with('_'));
    let names = theirs.chain(listed.filter_map(|line| line.split(['=', '(']).next()));
    let mut source = "#define QUOTE(...) #__VA_ARGS__\n#define SHOW(it) QUOTE(it)\nint main(void) {\n".to_string();
    for name in names.chain(["__STRICT_ANSI__", "__GNUC_GNU_INLINE__"]) {
        source += &format!("SHOW({name}(1)) \"{name}\";\n");
    }
    source += "}\n";
    let shown = |text: &str| -> Vec<String> {
        text.lines().filter(|line| line.starts_with('"')).map(|line| line.replace(' ', "")).collect()
    };
    for (data_model, width) in [(DataModel::Lp64, "-m64"), (DataModel::Ilp32, "-m32")] {
        for standard in ["gnu17", "c99", "gnu89"] {
            let expected = shown(&compile(&source, &[width, &format!("-std={standard}"), "-E", "-P"], folder));
            let preprocessor =
                (standard != "gnu17").then(|| PreprocessorFlag::Standard(standard.into())).into_iter().collect();
            let options =
                Options { files: vec![folder.join("probe.c")], data_model, preprocessor, ..Options::default() };
            let ours = shown(&String::from_utf8_lossy(&Program::read(&options).unwrap().native().unwrap().units[0]));
            assert!(expected.len() > 700 && ours.len() == expected.len());
            expected.iter().zip(ours).for_each(|(expected, ours)| assert_eq!(*expected, ours, "{width} {standard}"));
        }
    }
}
