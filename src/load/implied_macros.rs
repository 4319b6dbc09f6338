//! The compiler flags that matter only by the macros that they define.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use cverify_frontend::{PreprocessorFlag, Processor, Target};

/// They choose the instruction set. Which extensions imply which is left to the host's compiler.
const MACHINE: &str = "-march=* -mtune=* -mcpu=* -msse* -mssse3 -mmmx -m3dnow* -mavx* -mfma* -mbmi* -maes -mpclmul -mpopcnt \
    -mcx16 -m80387 -mfpmath=sse -mgeneral-regs-only -mapx* -mf16c -mlzcnt -msha -mcrc32 -mrdrnd -mrdseed -mmovbe -madx -mxsave*";

const NO_PIC: &str = "!__PIC__ !__pic__ !__PIE__ !__pie__";
const NO_PROTECTOR: &str = "!__SSP__ !__SSP_ALL__ !__SSP_STRONG__ !__SSP_EXPLICIT__";
const NO_IEC_559: &str =
    "!__STDC_IEC_559__ !__STDC_IEC_559_COMPLEX__ !__STDC_IEC_60559_BFP__ !__STDC_IEC_60559_COMPLEX__";
const FAST_MATH: &str = "__FAST_MATH__=1 __FINITE_MATH_ONLY__=1 __ASSOCIATIVE_MATH__=1 __RECIPROCAL_MATH__=1 \
    __NO_MATH_ERRNO__=1 __NO_SIGNED_ZEROS__=1 __NO_TRAPPING_MATH__=1 __GCC_IEC_559=0 __GCC_IEC_559_COMPLEX=0";

/// The flags of a group override each other. Each has lists of `NAME=VALUE` to define and `!NAME` to undefine.
type Group = &'static [(&'static str, &'static [&'static str])];

const GROUPS: [Group; 14] = [
    &[
        ("-O0", &["!__OPTIMIZE__ !__OPTIMIZE_SIZE__ __NO_INLINE__=1"]),
        ("-Os -Oz", &["__OPTIMIZE__=1 __OPTIMIZE_SIZE__=1 !__NO_INLINE__"]),
        ("-Ofast", &["__OPTIMIZE__=1 !__OPTIMIZE_SIZE__ !__NO_INLINE__", FAST_MATH, NO_IEC_559]),
        ("-O*", &["__OPTIMIZE__=1 !__OPTIMIZE_SIZE__ !__NO_INLINE__"]),
    ],
    &[("-fno-inline", &["__NO_INLINE__=1"]), ("-finline", &[])],
    // These two groups are for the front end, and gcc has no macros for them.
    &[
        ("-ftoplevel-reorder", &["__CVERIFY_REORDERED__=1"]),
        ("-fno-toplevel-reorder", &["!__CVERIFY_REORDERED__ __CVERIFY_IN_ORDER__=1"]),
    ],
    &[("-ffp-contract=off", &["__CVERIFY_UNFUSED__=1"]), ("-ffp-contract=on -ffp-contract=fast*", &[])],
    &[("-pthread", &["_REENTRANT=1"])],
    &[
        ("-fpic", &[NO_PIC, "__PIC__=1 __pic__=1"]),
        ("-fPIC", &[NO_PIC, "__PIC__=2 __pic__=2"]),
        ("-fpie", &["__PIC__=1 __pic__=1 __PIE__=1 __pie__=1"]),
        ("-fPIE", &["__PIC__=2 __pic__=2 __PIE__=2 __pie__=2"]),
        ("-fno-pic -fno-PIC -fno-pie -fno-PIE", &[NO_PIC]),
    ],
    &[
        ("-ffreestanding -fno-hosted", &["__STDC_HOSTED__=0 !_STDC_PREDEF_H !__STDC_ISO_10646__", NO_IEC_559]),
        ("-fhosted -fno-freestanding", &["__STDC_HOSTED__=1"]),
    ],
    &[
        ("-fstack-protector", &[NO_PROTECTOR, "__SSP__=1"]),
        ("-fstack-protector-all", &[NO_PROTECTOR, "__SSP_ALL__=2"]),
        ("-fstack-protector-strong", &[NO_PROTECTOR, "__SSP_STRONG__=3"]),
        ("-fstack-protector-explicit", &[NO_PROTECTOR, "__SSP_EXPLICIT__=4"]),
        ("-fno-stack-protector", &[NO_PROTECTOR]),
    ],
    &[
        ("-fcf-protection -fcf-protection=full", &["__CET__=3"]),
        ("-fcf-protection=branch", &["__CET__=1"]),
        ("-fcf-protection=return", &["__CET__=2"]),
        ("-fcf-protection=none", &["!__CET__"]),
    ],
    &[("-fexceptions", &["__EXCEPTIONS=1"]), ("-fno-exceptions", &["!__EXCEPTIONS"])],
    &[("-ffast-math", &[FAST_MATH, NO_IEC_559]), ("-fno-fast-math", &[])],
    &[("-fno-math-errno", &["__NO_MATH_ERRNO__=1"]), ("-fmath-errno", &["!__NO_MATH_ERRNO__ !__FAST_MATH__"])],
    &[
        ("-fno-trapping-math", &["__NO_TRAPPING_MATH__=1"]),
        ("-ftrapping-math", &["!__NO_TRAPPING_MATH__ !__FAST_MATH__"]),
    ],
    &[
        ("-mcmodel=small", &[]),
        ("-mcmodel=kernel", &["!__code_model_small__ __code_model_kernel__=1"]),
        ("-mcmodel=medium", &["!__code_model_small__ __code_model_medium__=1"]),
        ("-mcmodel=large", &["!__code_model_small__ __code_model_large__=1"]),
    ],
];

const SANITIZERS: [(&str, &str); 3] = [
    ("address", "__SANITIZE_ADDRESS__"),
    ("kernel-address", "__SANITIZE_ADDRESS__"),
    ("thread", "__SANITIZE_THREAD__"),
];

#[derive(Default)]
pub struct Implied {
    chosen: [&'static [&'static str]; GROUPS.len()],
    sanitizers: Vec<PreprocessorFlag>,
    machine: Vec<String>,
}

fn matches(flag: &str, list: &str) -> bool {
    list.split_whitespace()
        .any(|known| known.strip_suffix('*').map_or(flag == known, |prefix| flag.starts_with(prefix)))
}

/// Whether the list has the flag or its opposite. A name that ends in `*` is a prefix.
pub fn is_listed(flag: &str, list: &str) -> bool {
    matches(&flag.replacen("-fno-", "-f", 1).replacen("-mno-", "-m", 1), list)
}

impl Implied {
    /// Says whether the flag is one of these.
    pub fn obey(&mut self, flag: &str) -> bool {
        for (group, chosen) in GROUPS.iter().zip(&mut self.chosen) {
            if let Some((_, macros)) = group.iter().find(|(names, _)| matches(flag, names)) {
                *chosen = macros;
                return true;
            }
        }
        if let Some((option @ ("-fsanitize" | "-fno-sanitize"), list)) = flag.split_once('=') {
            for (_, name) in SANITIZERS.iter().filter(|known| list.split(',').any(|it| it == known.0 || it == "all")) {
                self.sanitizers.push(change(&if option == "-fsanitize" {
                    format!("{name}=1")
                } else {
                    format!("!{name}")
                }));
            }
            return true;
        }
        let is_machine = is_listed(flag, MACHINE);
        self.machine.extend(is_machine.then(|| flag.to_string()));
        is_machine
    }

    /// The kernel is read without the macros of any extension. An error continues a sentence about the flags.
    pub fn finish(self, target: Target, is_kernel: bool) -> Result<Vec<PreprocessorFlag>, String> {
        let listed = self.chosen.into_iter().flatten().flat_map(|list| list.split_whitespace());
        let mut changes: Vec<_> = listed.map(change).chain(self.sanitizers).collect();
        let is_default = |flag: &String| {
            matches!(&**flag, "-mtune=generic" | "-march=x86-64") && target.processor == Processor::X86_64
        };
        if !is_kernel && !self.machine.iter().all(is_default) {
            let (plain, with_flags) = host_macros(target, &[])
                .zip(host_macros(target, &self.machine))
                .ok_or_else(|| format!("has {}, whose macros the host's `cc` cannot tell", self.machine.join(" ")))?;
            changes.extend(plain.difference(&with_flags).map(|(name, _)| PreprocessorFlag::Undefine(name.clone())));
            changes.extend(with_flags.difference(&plain).map(|(name, value)| change(&format!("{name}={value}"))));
        }
        Ok(changes)
    }
}

pub fn change(text: &str) -> PreprocessorFlag {
    text.strip_prefix('!')
        .map_or_else(|| PreprocessorFlag::Define(text.into()), |name| PreprocessorFlag::Undefine(name.into()))
}

/// The names and values that the host's compiler predefines with these flags, if it is one for x86 and takes them.
fn host_macros(target: Target, flags: &[String]) -> Option<BTreeSet<(String, String)>> {
    let width = if target.processor == Processor::I386 { "-m32" } else { "-m64" };
    let mut command = Command::new("cc");
    command.arg(width).args(flags).args(["-nostdinc", "-dM", "-E", "-x", "c", "-"]).stdin(Stdio::null());
    let output = command.output().ok().filter(|output| output.status.success())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let definitions = text.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    Some(definitions.map(|(name, value)| (name.into(), value.into())).collect())
}

#[cfg(all(test, target_arch = "x86_64", target_env = "gnu"))]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn flags_define_what_they_do_for_gcc() {
        let plain: BTreeMap<_, _> = host_macros(Target::default(), &[]).unwrap().into_iter().collect();
        // Other versions and distributions have other defaults.
        if plain["__GNUC__"] != "12" || plain.contains_key("__SSP_STRONG__") || !plain.contains_key("__PIE__") {
            return;
        }
        let single = GROUPS
            .iter()
            .copied()
            .flatten()
            .flat_map(|(names, _)| names.split(' '))
            .filter(|it| !it.ends_with("kernel") && !it.ends_with("reorder") && !it.contains("contract"));
        let several =
            ["-O2 -fno-inline", "-Ofast -O1", "-fPIC -fno-pie", "-fsanitize=undefined,address", "-mavx2 -mno-sse4.2"];
        for line in single.chain(several) {
            let flags: Vec<_> = line.split(' ').map(|flag| flag.replace('*', "2")).collect();
            let (mut implied, mut macros) = (Implied::default(), plain.clone());
            assert!(flags.iter().all(|flag| implied.obey(flag)));
            for change in implied.finish(Target::default(), false).unwrap() {
                match change {
                    PreprocessorFlag::Define(text) => {
                        macros.extend(text.split_once('=').map(|(a, b)| (a.into(), b.into())))
                    }
                    PreprocessorFlag::Undefine(name) => drop(macros.remove(&name)),
                    _ => unreachable!(),
                }
            }
            let (ours, expected) = (macros.into_iter().collect(), host_macros(Target::default(), &flags).unwrap());
            assert_eq!(expected.symmetric_difference(&ours).next(), None, "{line}");
        }
    }
}
