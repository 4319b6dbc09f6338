//! A C compiler's flags. Each is obeyed, known not to change what a program means, or refused.

use std::path::Path;

use cverify_frontend::{Dialect, PreprocessorFlag, Target};

use super::implied_macros::{self, Implied};
use crate::source::read_text;

/// Flags whose value may be the next word, and that say nothing about the program.
const IGNORED_WITH_VALUE: &str = "-o -MF -MT -MQ -MJ -L -l --param -include-pch -mllvm -T -z -u";

/// Diagnostics, outputs, linking, optimisation, hardening and instrumentation. `-fX` covers `-fno-X`, and `-mX` covers
/// `-mno-X`. A name that ends in `*` is a prefix. Those that define macros are in [`implied_macros`].
const HARMLESS: &str = "-c -S -E -v -w -H -pipe -p -pg -s -shared -static* -rdynamic -pie -no-pie -nostdlib -nostartfiles \
    -nodefaultlibs -save-temps* -pedantic* -Q* -W* -g* -M* --coverage --arch=x86* -no-canonical-prefixes \
    --specs=* -specs=* -frtti -fthreadsafe-statics -fcyclomatic-complexity -fcallgraph-info* \
    -fplt -fcommon -flto* -ffat-lto-objects -fuse-* -fvisibility* -fsemantic-interposition \
    -fdiagnostics-* -fcolor-diagnostics -fansi-escape-codes -fmessage-length* -fmax-errors* -ferror-limit* -fsyntax-only \
    -fmacro-prefix-map* -fdebug-* -ffile-prefix-map* -fcanonical-* -fverbose-asm -fdump-* -frecord-* -fident -fpch-* \
    -fvar-tracking* -fdwarf2-* -femit-* -feliminate-* -fstack-* -fconserve-stack -fsanitize* -fasan-* \
    -fprofile-* -ftest-coverage -fcoverage-* -finstrument-* -fpatchable-* -fzero-* -ftrivial-auto-var-init* -fharden* \
    -fstrict-aliasing -fstrict-flex-arrays* -fstrict-volatile-bitfields -fdelete-null-pointer-checks -fbuiltin* \
    -fasynchronous-unwind-tables -funwind-tables -fomit-frame-pointer \
    -ffunction-sections -fdata-sections -falign-* -fmin-function-alignment* -fjump-tables -fallow-store-data-races \
    -freorder-* -fipa-* -fpartial-inlining -finline* -fkeep-* -funroll-* -ftree-* -fvect* -fslp-* -fgcse* -fschedule-* \
    -foptimize-* -fmerge-* -funit-at-a-time -fpeel-loops -fsplit-* -fmove-* -fivopts -fgraphite* \
    -fplugin* -frandomize-layout-* -fdollars-in-identifiers -fasm -fpermissive \
    -faddrsig -fintegrated-as -ftls-model* -fwrapv-pointer -fdefer-pop -ffixed-* -fanalyzer* \
    -mfp-ret-in-387 -mpreferred-stack-boundary* -mstack-* -mskip-rax-setup -mred-zone -mretpoline* \
    -mindirect-branch* -mfunction-return* -mharden-sls* -mfentry -mrecord-mcount -mnop-mcount \
    -maccumulate-outgoing-args -momit-leaf-frame-pointer -mlittle-endian -mregparm* -mglobal-merge";

/// Those that [`super::target`] reads, and those that only choose instructions or calling conventions.
const OF_OTHER_PROCESSORS: &str = "-march=* -mcpu=* -mtune=* -mmcu=* -mthumb* -marm -mfpu=* -mfloat-abi=* -mcmse \
    -mabi=aapcs* -mabi=lp64* -mabi=ilp32* -mcmodel=* -munaligned-access -mstrict-align -mlong-calls -mrelax \
    -mcall-prologues -msave-restore -msmall-data-limit* -mgeneral-regs-only -mbranch-protection* -moutline-atomics \
    -mslow-flash-data -mpure-code -mdiv -mexplicit-relocs -mfix-* -mapcs* -msched-prolog -mimplicit-it* -mdouble=32 \
    -mlong-double=32 -mshort-calls -mword-relocations -msingle-pic-base -mpic-* -misa-spec=*";

/// Starts the exceptions to [`HARMLESS`]: they add calls, move members or give two objects one address. The kernel is
/// written to mean the same under them.
const HARMLESS_IN_THE_KERNEL: [&str; 5] =
    ["-finstrument-functions", "-fsanitize-coverage", "-fplugin", "-frandomize-layout", "-fmerge-all-constants"];

/// The options of the linker and the assembler that change what a name means, or what runs first.
const RENAMING: [&str; 7] = ["wrap", "defsym", "e", "entry", "init", "fini", "allow-multiple-definition"];

const STANDARDS: [&str; 9] = ["89", "90", "99", "11", "1x", "17", "18", "2x", "23"];

/// What the flags for one file come to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flags {
    pub preprocessor: Vec<PreprocessorFlag>,
    pub dialect: Dialect,
}

fn is_harmless(flag: &str, is_kernel: bool) -> bool {
    let passed_on =
        flag.strip_prefix("-Wl,").or(flag.strip_prefix("-Wa,")).into_iter().flat_map(|list| list.split(','));
    let mut options = passed_on.filter(|option| option.starts_with('-')).filter_map(|option| option.split('=').next());
    implied_macros::is_listed(flag, HARMLESS)
        && !options.any(|option| RENAMING.contains(&option.trim_start_matches('-')))
        && (is_kernel || !HARMLESS_IN_THE_KERNEL.iter().any(|start| flag.starts_with(start)))
}

impl Flags {
    /// Obeys further flags, from [`expand`], whose paths start at `folder`. An error continues a sentence about them.
    pub fn extend(&mut self, words: Vec<String>, folder: &Path, target: Target) -> Result<(), String> {
        let is_kernel = words.iter().any(|word| word == "-D__KERNEL__");
        let (mut words, mut macros, earlier) = (words.into_iter(), Implied::default(), self.preprocessor.len());
        while let Some(word) = words.next() {
            let mut value = |option: &str| {
                let joined = word.strip_prefix(option)?;
                let joined = if option.starts_with("--") { joined.strip_prefix('=') } else { Some(joined) };
                match joined.filter(|joined| !joined.is_empty()) {
                    Some(joined) => Some(Ok(joined.to_string())),
                    None => (word == option).then(|| words.next().ok_or(format!("ends with {option}"))),
                }
            };
            if IGNORED_WITH_VALUE.split(' ').filter(|_| word != "-undef").find_map(&mut value).transpose()?.is_some() {
                continue;
            }
            if let Some(option) = ["-Xlinker", "-Xassembler"].into_iter().find_map(&mut value) {
                self.other(&format!("-Wl,{}", option?), is_kernel)?;
            } else if let Some(flag) = preprocessor_flag(folder, &mut value) {
                self.preprocessor.push(flag?);
            } else if let Some(triple) = ["--target", "-target"].into_iter().find_map(&mut value) {
                triple?;
            } else if let Some(language) = value("-x").transpose()? {
                if !matches!(&*language, "c" | "cpp-output") {
                    return Err(format!("is for the language {language}, and not for C"));
                }
            } else {
                match &*word {
                    "-m32" | "-m64" | "-mx32" | "-mbig-endian" => {}
                    _ if !target.is_x86() && implied_macros::is_listed(&word, OF_OTHER_PROCESSORS) => {}
                    "-nostdinc" => self.preprocessor.push(PreprocessorFlag::NoStandardHeaders),
                    "-ansi" => self.preprocessor.push(PreprocessorFlag::Standard("c90".into())),
                    _ if macros.obey(&word) => _ = self.dialect.obey(&word),
                    _ => self.other(&word, is_kernel)?,
                }
            }
        }
        // A `-D` or `-U` wins over what a flag implies, wherever it stands.
        self.preprocessor.splice(earlier..earlier, macros.finish(target, is_kernel)?);
        Ok(())
    }

    fn other(&mut self, word: &str, is_kernel: bool) -> Result<(), String> {
        let standard = word.strip_prefix("-std=").or(word.strip_prefix("--std="));
        let is_known = |name: &&str| STANDARDS.contains(&name.trim_start_matches("gnu").trim_start_matches('c'));
        if let Some(standard) = standard.filter(is_known) {
            self.preprocessor.push(PreprocessorFlag::Standard(standard.replace("23", "2x")));
        } else if word.starts_with('-') && !self.dialect.obey(word) && !is_harmless(word, is_kernel) {
            return Err(format!("has {word}, which cverify does not model"));
        }
        Ok(())
    }
}

type Value = Option<Result<String, String>>;
type Make = fn(&Path, String) -> PreprocessorFlag;

fn preprocessor_flag(folder: &Path, mut value: impl FnMut(&str) -> Value) -> Option<Result<PreprocessorFlag, String>> {
    let header: Make = |folder, name| {
        let path = folder.join(&name);
        PreprocessorFlag::Prefix(if path.is_file() { path } else { name.into() })
    };
    let options: [(&str, Make); 7] = [
        ("-D --define-macro", |_, definition| PreprocessorFlag::Define(definition)),
        ("-U --undefine-macro", |_, name| PreprocessorFlag::Undefine(name)),
        ("-I --include-directory", |folder, path| PreprocessorFlag::Include(folder.join(path))),
        ("-iquote", |folder, path| PreprocessorFlag::Quote(folder.join(path))),
        ("-isystem", |folder, path| PreprocessorFlag::System(folder.join(path))),
        ("-idirafter --include-directory-after", |folder, path| PreprocessorFlag::After(folder.join(path))),
        ("-include -imacros --include --imacros", header),
    ];
    let found = options.into_iter().find_map(|(names, make)| Some((names.split(' ').find_map(&mut value)?, make)));
    found.map(|(text, make)| Ok(make(folder, text?)))
}

/// The words with those of response files and of `-Wp,` in their place.
pub fn expand(words: &[String], folder: &Path) -> Result<Vec<String>, String> {
    let mut expanded = Vec::new();
    for word in words.iter().filter(|word| !matches!(word.as_str(), "-Xclang" | "-Xpreprocessor")) {
        if let Some(file) = word.strip_prefix('@') {
            let text =
                read_text(&folder.join(file)).map_err(|cause| format!("has {word}, which is unreadable: {cause}"))?;
            let inner =
                shlex::split(&text.replace('\r', "")).filter(|inner| !inner.iter().any(|it| it.starts_with('@')));
            expanded.extend(inner.ok_or_else(|| format!("has {word}, which is badly quoted or names another"))?);
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            expanded.extend(list.split(',').map(String::from));
        } else {
            expanded.push(word.clone());
        }
    }
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(line: &str) -> Result<Flags, String> {
        let mut flags = Flags::default();
        flags
            .extend(expand(&shlex::split(line).unwrap(), Path::new("/top"))?, Path::new("/top"), Target::default())
            .map(|()| flags)
    }

    #[test]
    fn the_last_flag_about_a_switch_wins() {
        let dialect = flags("-fwrapv -funsigned-char -fno-wrapv -fshort-wchar").unwrap().dialect;
        assert_eq!(dialect, Dialect { unsigned_char: true, short_wchar: true, ..Dialect::default() });
    }

    #[test]
    fn values_are_joined_or_apart() {
        use PreprocessorFlag::{Define, Include, Quote};
        let expected = [Define("A=1".into()), Include("/top/inc".into()), Quote("/top/q".into()), Define("B".into())];
        let found = flags("-o -DOUT -D A=1 -Iinc -iquote q --define-macro=B -Wp,-MMD,x.d -c a.c").unwrap();
        assert_eq!(found.preprocessor, expected);
    }

    #[test]
    fn what_is_not_known_to_be_harmless_is_refused() {
        for flag in [
            "-fms-extensions",
            "-mthumb",
            "-std=c++17",
            "-fpack-struct=2",
            "-fopenmp",
            "-Wl,--wrap=read",
            "-finstrument-functions",
        ] {
            assert!(flags(flag).unwrap_err().contains(flag));
        }
    }
}
