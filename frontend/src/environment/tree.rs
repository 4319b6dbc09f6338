//! Whether the models fit a kernel tree: that it is prepared, its version, and its configuration.

use super::Table;
use crate::error::Error;
use crate::options::{Options, PreprocessorFlag};

/// Settings that change what the kernel's primitives are, each with the value that the models need.
const SETTINGS: [(&str, bool); 3] = [("CONFIG_X86", true), ("CONFIG_SMP", true), ("CONFIG_PREEMPT_RT", false)];

fn version(text: &str) -> Vec<u32> {
    text.split('.').map_while(|part| part.parse().ok()).take(2).collect()
}

fn defined<'t>(header: &'t str, name: &str) -> Option<&'t str> {
    header.lines().find_map(|line| line.strip_prefix("#define ")?.strip_prefix(name)?.strip_prefix(' '))
}

/// `options` are those of one file.
pub fn check_tree(options: &Options, table: &Table) -> Result<(), Error> {
    let folders = options.preprocessor.iter().filter_map(|flag| match flag {
        PreprocessorFlag::Include(folder) => Some(folder),
        _ => None,
    });
    let read = |name: &str| folders.clone().find_map(|folder| std::fs::read_to_string(folder.join(name)).ok());
    let generated = ["generated/autoconf.h", "generated/uapi/linux/version.h", "generated/asm-offsets.h"].map(read);
    let [Some(configuration), Some(release), Some(_)] = generated else {
        return Err(Error::unplaced(
            "the kernel tree is not prepared: its generated headers are missing. Configure it, as with `make defconfig`, \
             and run `make modules_prepare` there",
        ));
    };
    let code: u32 = defined(&release, "LINUX_VERSION_CODE").and_then(|code| code.parse().ok()).unwrap_or(0);
    let (found, [oldest, newest]) = (vec![code >> 16, code >> 8 & 0xff], &table.kernels);
    if found < version(oldest) || found > version(newest) {
        return Err(Error::unplaced(format!(
            "this is Linux {}.{}, and the models fit {oldest} to {newest}. Use the headers of one of those, or widen \
             `kernels` in a --kernel-table that has rows for what differs",
            found[0], found[1]
        )));
    }
    match SETTINGS.iter().find(|(name, needed)| defined(&configuration, name).is_some() != *needed) {
        Some((name, needed)) => Err(Error::unplaced(format!(
            "the models need a kernel that is configured {} {name}. Prepare a tree from x86's defconfig or allmodconfig",
            if *needed { "with" } else { "without" }
        ))),
        None => Ok(()),
    }
}
