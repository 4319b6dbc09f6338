//! The files that are read: their names, and whose they are.

use std::path::Path;

use indexmap::IndexMap;

use crate::error::Error;
use crate::options::Options;

/// The largest file, before and after preprocessing.
pub(super) const MAX_BYTES: u64 = 64 << 20;

/// Starts the names of the files that cverify ships.
pub const SHIPPED: &str = "<cverify>/";

/// The headers that kbuild puts before every file, and so before any other of the kernel's.
const KERNEL_PREFIXES: [&str; 2] = ["include/linux/kconfig.h", "include/generated/autoconf.h"];

/// The names of the files that spans refer to.
#[derive(Clone, Default)]
pub struct Files {
    /// Each with whether it is one of the kernel's headers.
    names: IndexMap<String, bool>,
    /// Prefixes of the paths that the preprocessor prints, and what to show in their place.
    pub(super) aliases: Vec<(String, String)>,
    /// The top folders of the kernel's tree, if the program is a driver.
    kernel_roots: Option<Vec<String>>,
}

impl Files {
    pub fn new(options: &Options) -> Files {
        Files { kernel_roots: options.linux.then(Vec::new), ..Files::default() }
    }

    pub fn intern(&mut self, name: String) -> u32 {
        if let Some(known) = self.names.get_index_of(&name) {
            return known as u32;
        }
        let plain = |path: &str| path.split('/').filter(|part| *part != ".").collect::<Vec<_>>().join("/");
        let is_kernels = self.kernel_roots.as_mut().is_some_and(|roots| {
            let name = plain(&name);
            roots.extend(KERNEL_PREFIXES.iter().find_map(|prefix| name.strip_suffix(prefix)).map(String::from));
            let mut inside = roots.iter().filter_map(|root| name.strip_prefix(root));
            inside.any(|path| path.starts_with("include/") || path.starts_with("arch/x86/include/"))
        });
        self.names.insert_full(name, is_kernels).0 as u32
    }

    /// Whether the kernel's own headers were read, in place of the shipped ones.
    pub fn has_kernel_headers(&self) -> bool {
        self.kernel_roots.as_ref().is_some_and(|roots| !roots.is_empty())
    }

    pub(super) fn is_kernel_header(&self, file: u32) -> bool {
        self.names.get_index(file as usize).is_some_and(|(_, is_kernels)| *is_kernels)
    }

    /// Whether the file is not the user's.
    pub fn is_library(&self, file: u32) -> bool {
        self.is_shipped(file) || self.is_kernel_header(file)
    }

    pub(super) fn intern_marked(&mut self, path: &[u8]) -> u32 {
        let path = String::from_utf8_lossy(path);
        let mut aliased =
            self.aliases.iter().filter_map(|(from, to)| Some(format!("{to}{}", path.strip_prefix(from)?)));
        let name = aliased.next().unwrap_or_else(|| path.to_string());
        self.intern(name)
    }

    pub fn is_shipped(&self, file: u32) -> bool {
        self.names.get_index(file as usize).is_some_and(|(name, _)| name.starts_with(SHIPPED))
    }

    pub fn name(&self, file: u32) -> &str {
        self.names.get_index(file as usize).expect("the file was interned").0
    }

    pub fn names(&self) -> Vec<String> {
        self.names.keys().cloned().collect()
    }
}

pub(super) fn too_large(path: &Path) -> Error {
    Error::unplaced(format!("{} comes to more than {} MiB, which is the limit", path.display(), MAX_BYTES >> 20))
}
