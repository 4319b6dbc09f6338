//! The macros that gcc predefines for each target, so that the host's own do not matter.

use crate::options::{Options, PreprocessorFlag};
use crate::target::{Processor, Profile, Target};

mod sizes;

/// Starts the names of those that the kernel's own flags take away.
const NOT_IN_THE_KERNEL: [&str; 6] = ["__PI", "__pi", "__SSE", "__MMX", "__FLT16", "__code_model"];

fn section(heading: &'static str) -> impl Iterator<Item = &'static str> {
    let lines = include_str!("macros.txt").lines().skip_while(move |line| *line != heading);
    lines.skip(1).take_while(|line| !line.starts_with('['))
}

/// As `-std=` names it.
pub fn standard(options: &Options) -> &str {
    let named = options.preprocessor.iter().rev().find_map(|flag| match flag {
        PreprocessorFlag::Standard(name) => Some(&**name),
        _ => None,
    });
    named.unwrap_or(if options.linux { "gnu11" } else { "gnu17" })
}

pub fn is_c90(options: &Options) -> bool {
    ["89", "90"].iter().any(|year| standard(options).ends_with(year))
}

pub fn is_c23(options: &Options) -> bool {
    standard(options).ends_with("2x")
}

/// Whether `-ftoplevel-reorder` is on, as `-O` has it. That flag and its opposite arrive as macros.
pub fn reorders(options: &Options) -> bool {
    let is_defined = |name| is_defined_by_flag(name, options);
    is_defined("__CVERIFY_REORDERED__") || (is_defined("__OPTIMIZE__") && !is_defined("__CVERIFY_IN_ORDER__"))
}

pub fn name(definition: &str) -> &str {
    definition.split(['=', '(']).next().unwrap_or(definition)
}

/// Whether the flags leave this macro defined.
pub fn is_defined_by_flag(wanted: &str, options: &Options) -> bool {
    let last = options.preprocessor.iter().rev().find_map(|flag| match flag {
        PreprocessorFlag::Define(definition) if name(definition) == wanted => Some(true),
        PreprocessorFlag::Undefine(name) if name == wanted => Some(false),
        _ => None,
    });
    last == Some(true)
}

/// Those of C23, which gcc 12 lacks, as macros.
pub fn keywords(options: &Options) -> impl Iterator<Item = &'static str> {
    section("[c23]").filter(|_| is_c23(options))
}

/// The sections that describe the processor.
fn of_processor(target: Target) -> &'static [&'static str] {
    match target.processor {
        Processor::X86_64 | Processor::X32 => &["[x86]", "[x86-64]", "[atomics]"],
        Processor::I386 => &["[x86]", "[i386]", "[atomics]"],
        Processor::Aarch64 => &["[aarch64]", "[atomics]"],
        Processor::Arm => &["[arm]", "[armv7-a]", "[thumb-2]", "[atomics]"],
        Processor::CortexM(Profile::V6) => &["[arm]", "[cortex-m]", "[armv6-m]", "[thumb-1]"],
        Processor::CortexM(Profile::V7) => &["[arm]", "[cortex-m]", "[armv7-m]", "[thumb-2]"],
        Processor::CortexM(Profile::V7Dsp) => &["[arm]", "[cortex-m]", "[armv7e-m]", "[thumb-2]"],
        Processor::CortexM(Profile::V8Base) => &["[arm]", "[cortex-m]", "[armv8-m.base]", "[thumb-1]"],
        Processor::CortexM(Profile::V8Main) => &["[arm]", "[cortex-m]", "[armv8-m.main]", "[thumb-2]"],
        Processor::Riscv32 | Processor::Riscv64 if target.is_bare => &["[riscv]", "[riscv soft]"],
        Processor::Riscv32 | Processor::Riscv64 => &["[riscv]", "[riscv double]", "[atomics]"],
        Processor::Avr => &["[avr]"],
    }
}

/// Each is `NAME=VALUE`, and a later one replaces an earlier.
pub fn predefined(options: &Options) -> Vec<String> {
    let (target, standard) = (options.abi(), standard(options));
    let has_glibc =
        !target.is_bare && !options.linux && !options.preprocessor.contains(&PreprocessorFlag::NoStandardHeaders);
    let optional = [("[not x86]", !target.is_x86()), ("[linux]", !target.is_bare), ("[glibc]", has_glibc)];
    let chosen = optional.iter().filter(|it| it.1).map(|it| &it.0);
    let mut macros: Vec<_> =
        ["[all]"].iter().chain(of_processor(target)).chain(chosen).flat_map(|it| section(it)).collect();
    macros.extend(keywords(options));
    macros.retain(|definition| !options.linux || !NOT_IN_THE_KERNEL.iter().any(|start| definition.starts_with(start)));
    if !standard.starts_with("gnu") {
        macros.push("__STRICT_ANSI__=1");
    } else if !target.is_bare {
        macros
            .extend(["linux=1", "unix=1"].into_iter().chain((target.processor == Processor::I386).then_some("i386=1")));
    }
    macros.push(if is_c90(options) { "__GNUC_GNU_INLINE__=1" } else { "__GNUC_STDC_INLINE__=1" });
    let sizes = sizes::macros(target, &macros);
    macros.into_iter().map(String::from).chain(sizes).chain(options.dialect.macros().map(String::from)).collect()
}
