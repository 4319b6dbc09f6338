//! Results that are kept for a later `run` or `scan`.
//!
//! The key is the model itself, with the sources, the options and the program that is running. So no change to a header or
//! a flag can leave a stale verdict, and a result that is kept costs only the time to read the files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use cverify::load::Loaded;
use cverify::report::Report;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::output;

/// By which a check is told the folder.
pub const OPTION: &str = "cache-folder";
/// An entry that has not been used for so long is deleted.
const LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
/// It names the format, which only the program that wrote an entry ever reads.
const SUFFIX: &str = "cverify-result-1";

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub report: Report,
    pub page: Option<String>,
}

/// The folder for the entries of this very program. `None` if the user has named none, and has no cache to write to.
pub fn open(named: Option<&Path>) -> Result<Option<PathBuf>> {
    let open = |root: &Path| -> io::Result<PathBuf> {
        let mut program = Sha256::new();
        io::copy(&mut File::open(std::env::current_exe()?)?, &mut program)?;
        let folder = std::path::absolute(root)?.join(format!("results-{:.16x}", program.finalize()));
        fs::create_dir_all(&folder)?;
        forget_old_entries(root).map(|()| folder)
    };
    match named {
        Some(root) => open(root).map(Some).with_context(|| format!("cannot keep results in {}", root.display())),
        None => Ok(cverify_frontend::cache_folder().and_then(|root| open(&root).ok())),
    }
}

fn forget_old_entries(root: &Path) -> io::Result<()> {
    let folders = fs::read_dir(root)?.flatten().filter(|it| it.file_name().to_string_lossy().starts_with("results-"));
    for entry in folders.flat_map(|folder| fs::read_dir(folder.path())).flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
        if entry.path().extension().is_some_and(|it| it == SUFFIX) && age.is_some_and(|age| age > LIFE) {
            // Another process may have been faster.
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// Where the result for this input is, or will be. `settings` spells out all else that it depends on.
pub fn place(folder: &Path, files: &[PathBuf], loaded: &Loaded, settings: &str) -> PathBuf {
    let Loaded { model, functions, is_module, origin, .. } = loaded;
    let mut key = Sha256::new();
    key.update(format!("{files:?} {settings} {functions:?} {is_module} {origin:?}"));
    key.update(Sha256::digest(cverify_model::text::print_model(model, &|_| None)));
    for file in model.files.iter().map(Path::new).chain(files.iter().map(PathBuf::as_path)) {
        key.update(Sha256::digest(fs::read(file).unwrap_or_default()));
    }
    folder.join(format!("{:x}.{SUFFIX}", key.finalize()))
}

pub fn read(place: &Path) -> Option<Entry> {
    let entry = serde_json::from_slice(&fs::read(place).ok()?).ok()?;
    _ = File::open(place).and_then(|file| file.set_modified(SystemTime::now()));
    Some(entry)
}

/// A result that cannot be kept is only worked out again.
pub fn write(place: &Path, entry: &Entry) {
    _ = serde_json::to_string(entry).map(|text| output::write_file(place, &text));
}
