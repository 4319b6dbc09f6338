//! The macros that gcc predefines on x86 Linux, for either data model, so that the host's own do not matter.

use crate::options::{Options, PreprocessorFlag};
use crate::target::DataModel;

/// Starts the names of those that the kernel's own flags take away.
const NOT_IN_THE_KERNEL: [&str; 6] = ["__PI", "__pi", "__SSE", "__MMX", "__FLT16", "__code_model"];

fn section(heading: &str) -> impl Iterator<Item = &'static str> {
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

/// Each is `NAME=VALUE`, and a later one replaces an earlier.
pub fn predefined(options: &Options) -> Vec<&'static str> {
    let (is_32_bit, standard) = (options.data_model == DataModel::Ilp32, standard(options));
    let mut macros: Vec<_> = section("[all]").chain(section(if is_32_bit { "[ilp32]" } else { "[lp64]" })).collect();
    if options.linux {
        macros.retain(|definition| !NOT_IN_THE_KERNEL.iter().any(|start| definition.starts_with(start)));
    } else if !options.preprocessor.contains(&PreprocessorFlag::NoStandardHeaders) {
        macros.extend(section("[glibc]"));
    }
    if standard.starts_with("gnu") {
        macros.extend(["linux=1", "unix=1"].into_iter().chain(is_32_bit.then_some("i386=1")));
    } else {
        macros.push("__STRICT_ANSI__=1");
    }
    macros.push(if is_c90(options) { "__GNUC_GNU_INLINE__=1" } else { "__GNUC_STDC_INLINE__=1" });
    macros.extend(options.dialect.macros());
    macros
}
