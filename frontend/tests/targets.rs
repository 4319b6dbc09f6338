//! Compares each target's layouts and macros with clang's, which says what it has in assembly.

mod common;

use std::fmt::Write;
use std::fs;
use std::process::Command;

use cverify_frontend::{Options, Program, Target};
use cverify_model::{Check, Value};
use fastrand::Rng;
use tempfile::TempDir;

const TRIPLES: &str = "x86_64-linux-gnu x86_64-linux-gnux32 i686-linux-gnu aarch64-linux-gnu aarch64_be-linux-gnu \
    armv7a-linux-gnueabi armebv7a-linux-gnueabi thumbv6m-none-eabi thumbv7m-none-eabi thumbv7em-none-eabi \
    thumbv8m.base-none-eabi thumbv8m.main-none-eabi riscv32-unknown-elf riscv64-linux-gnu avr";
/// Compared by their values. One that is not defined counts as -1.
const MACROS: &str = "__SIZEOF_INT__ __SIZEOF_LONG__ __SIZEOF_POINTER__ __SIZEOF_DOUBLE__ __SIZEOF_LONG_DOUBLE__ \
    __SIZEOF_WCHAR_T__ __SIZEOF_SIZE_T__ __BIGGEST_ALIGNMENT__ __BYTE_ORDER__ __CHAR_UNSIGNED__ __INT_MAX__ __LONG_MAX__ \
    __SIZE_MAX__ __WCHAR_MAX__ __INTPTR_MAX__ __UINT32_MAX__ __DBL_MANT_DIG__ __LDBL_MANT_DIG__ __LDBL_MAX_EXP__ __LP64__ \
    __linux__ __x86_64__ __i386__ __aarch64__ __arm__ __thumb__ __thumb2__ __ARMEB__ __ARMEL__ __AARCH64EB__ __ARM_ARCH \
    __ARM_ARCH_PROFILE __ARM_ARCH_ISA_THUMB __ARM_ARCH_6M__ __ARM_ARCH_7M__ __ARM_ARCH_7EM__ __ARM_ARCH_8M_BASE__ \
    __ARM_ARCH_8M_MAIN__ __ARM_EABI__ __riscv __riscv_xlen __riscv_atomic __riscv_float_abi_double __AVR__";
const TYPES: [&str; 11] = [
    "char",
    "short",
    "int",
    "long",
    "long long",
    "float",
    "double",
    "long double",
    "void *",
    "double _Complex",
    "enum e",
];

/// A random struct, and the numbers that describe it.
fn record(number: usize, random: &mut Rng, has_bit_fields: bool, text: &mut String, facts: &mut Vec<String>) {
    let packed = if random.u8(..6) == 0 { "__attribute__((packed))" } else { "" };
    write!(text, "struct {packed} s{number} {{ char first;").unwrap();
    for member in 0..random.usize(1..6) {
        let (integer, width) = (TYPES[random.usize(..5)], random.u8(1..=8));
        match random.u8(if has_bit_fields { 0..6 } else { 3..6 }) {
            0 => write!(text, "{integer} m{member} : {width};"),
            1 => write!(text, "long m{member} : {};", width * 4),
            2 => write!(text, "{integer} : {};", width / 2),
            _ => {
                facts.push(format!("__builtin_offsetof(struct s{number}, m{member})"));
                write!(text, "{} m{member}[{}];", TYPES[random.usize(..TYPES.len())], width % 2 + 1)
            }
        }
        .unwrap();
    }
    text.push_str("};\n");
    facts.extend(["sizeof", "_Alignof"].map(|operator| format!("{operator}(struct s{number})")));
}

fn probes(triple: &str) -> (String, Vec<String>) {
    let (mut text, mut random) = (String::from("enum e { ONLY };\n"), Rng::with_seed(1));
    let mut facts: Vec<_> = ["sizeof 1.0L", "(char)200", "sizeof(1 + (unsigned short)1) + ((unsigned short)0 - 1 < 0)"]
        .map(String::from)
        .into();
    for name in MACROS.split_whitespace() {
        writeln!(text, "#ifndef {name}\n#define {name} -1\n#endif").unwrap();
        facts.push(name.into());
    }
    // For AVR the reference is gcc, which lets a bit-field cross any boundary and, unlike clang 15, does not align `short`.
    text.push_str(if triple == "avr" { "#define short int\n" } else { "" });
    (0..60).for_each(|number| record(number, &mut random, triple != "avr", &mut text, &mut facts));
    (text, facts)
}

/// The values of the facts, from the immediate operands of assembly.
fn clangs(triple: &str, text: &str, facts: &[String], folder: &TempDir) -> Option<Vec<String>> {
    let halves =
        facts.iter().flat_map(|fact| [0, 16, 32, 48].map(|shift| format!("(long long)({fact}) >> {shift} & 0x7fff")));
    let lines: String = halves.map(|part| format!("__asm__(\"/* fact %0 */\" : : \"i\"((int)({part})));\n")).collect();
    let file = folder.path().join("probe.c");
    fs::write(&file, format!("{text}void probe(void) {{\n{lines}}}\n")).unwrap();
    let run = |name| {
        Command::new(name)
            .args([&format!("--target={triple}"), "-w", "-fno-integrated-as", "-S", "-o-"])
            .arg(&file)
            .output()
            .ok()
    };
    let output = ["clang", "clang-15", "clang-16"].into_iter().find_map(run)?;
    assert!(output.status.success(), "{triple}: {}", String::from_utf8_lossy(&output.stderr));
    let listing = String::from_utf8(output.stdout).unwrap();
    Some(
        listing
            .lines()
            .filter_map(|line| {
                Some(line.split_once("fact ")?.1.split(' ').next()?.trim_start_matches(['$', '#']).into())
            })
            .collect(),
    )
}

#[test]
fn layouts_and_macros_are_clangs() {
    let folder = TempDir::new().unwrap();
    for triple in TRIPLES.split_whitespace() {
        let (mut text, facts) = probes(triple);
        let Some(values) = clangs(triple, &text, &facts, &folder) else {
            return eprintln!("skipped: clang is not installed");
        };
        assert_eq!(values.len(), 4 * facts.len(), "{triple}");
        text.push_str("void reach_error(void);\nint main(void) {\n");
        for (fact, parts) in facts.iter().zip(values.chunks(4)) {
            let differs = parts
                .iter()
                .zip([0, 16, 32, 48])
                .map(|(part, shift)| format!("((long long)({fact}) >> {shift} & 0x7fff) != {part}"));
            writeln!(text, "if ({}) reach_error();", Vec::from_iter(differs).join(" || ")).unwrap();
        }
        let (file, target) = (folder.path().join("compare.c"), Target::named(triple).unwrap());
        fs::write(&file, text.clone() + "}\n").unwrap();
        let options =
            Options { files: vec![file], target: Some(target), dialect: target.dialect(), ..Options::default() };
        let model = Program::read(&options).unwrap().translate(&[]).unwrap().model;
        if let Err(failure) = common::run(&model, &[Check::Assert], Value::zero) {
            let line: usize = failure.split(':').nth(1).unwrap().parse().unwrap();
            panic!("{triple}: {}", text.lines().nth(line - 1).unwrap());
        }
    }
}
