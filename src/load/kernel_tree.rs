//! The flags with which kbuild compiles a module against a prepared tree or a distribution's headers.

use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::{Dialect, InputError, PreprocessorFlag};
use crate::source::read_text;

/// As the top Makefile lists them, each with whether it lies among the generated files.
const FOLDERS: [(&str, bool); 8] = [
    ("arch/x86/include", false),
    ("arch/x86/include/generated", true),
    ("include", false),
    ("include", true),
    ("arch/x86/include/uapi", false),
    ("arch/x86/include/generated/uapi", true),
    ("include/uapi", false),
    ("include/generated/uapi", true),
];
const PREFIXES: [&str; 3] = ["compiler-version.h", "kconfig.h", "compiler_types.h"];

/// The sources of the tree that was built in `tree`. Where they lie apart, its Makefile only includes theirs.
fn sources(tree: &Path) -> Option<PathBuf> {
    let makefile = read_text(&tree.join("Makefile")).unwrap_or_default();
    let included = makefile.lines().filter_map(|line| line.strip_prefix("include ")?.trim().strip_suffix("/Makefile"));
    let mut candidates = [tree.into(), tree.join("source")].into_iter().chain(included.map(|path| tree.join(path)));
    candidates.find(|folder| folder.join("include/linux/kconfig.h").is_file())
}

/// `first` is the module's first file, which names it.
pub fn flags(tree: &Path, first: &Path) -> Result<Flags, InputError> {
    let sources = sources(tree).ok_or_else(|| {
        InputError::new(format!(
            "{} is no Linux tree. Name the top folder of one, or of a linux-headers package, such as \
             /lib/modules/$(uname -r)/build",
            tree.display()
        ))
    })?;
    let folder =
        |(path, is_generated)| PreprocessorFlag::Include(if is_generated { tree } else { &sources }.join(path));
    let prefix = |name| PreprocessorFlag::Prefix(sources.join("include/linux").join(name));
    let name = first.file_stem().unwrap_or_default().to_string_lossy().replace(|it: char| !it.is_alphanumeric(), "_");
    let defined = [
        "__KERNEL__".to_string(),
        "MODULE".into(),
        format!("KBUILD_BASENAME=\"{name}\""),
        format!("KBUILD_MODNAME=\"{name}\""),
        format!("__KBUILD_MODNAME=kmod_{name}"),
    ];
    let mut preprocessor = vec![PreprocessorFlag::NoStandardHeaders];
    preprocessor.extend(FOLDERS.map(folder).into_iter().chain(PREFIXES.map(prefix)));
    preprocessor.extend(defined.map(PreprocessorFlag::Define));
    let unsigned_char = read_text(&sources.join("Makefile")).is_ok_and(|text| text.contains("-funsigned-char"));
    Ok(Flags { preprocessor, dialect: Dialect { unsigned_char, ..Dialect::LINUX } })
}
