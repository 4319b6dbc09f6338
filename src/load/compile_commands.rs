//! Takes each file's flags from a compilation database, as CMake, Meson, Bear or the kernel's scripts write one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Command, InputError};
use crate::source::read_text;

#[derive(Deserialize, Serialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// What is checked together: the files of a kernel module, or one file.
pub struct Unit {
    /// Its first file, from the database's folder.
    pub name: String,
    pub files: Vec<String>,
    pub is_kernels: bool,
    /// The text of a database with just its entries.
    pub database: String,
}

/// The file, and its entries with folders that start at the working one.
fn read(database: &Path) -> Result<(PathBuf, Vec<Entry>), InputError> {
    let database = if database.is_dir() { database.join("compile_commands.json") } else { database.into() };
    let text = read_text(&database).map_err(|cause| InputError::unreadable(&database, &cause))?;
    let mut entries: Vec<Entry> =
        serde_json::from_str(&text).map_err(|error| InputError::in_json(&database.to_string_lossy(), &error))?;
    for entry in &mut entries {
        entry.directory = database.with_file_name("").join(&entry.directory);
    }
    Ok((database, entries))
}

/// Those with a C file at or below one of the `paths`, or all, in the order of their names.
pub fn units(database: &Path, paths: &[PathBuf]) -> Result<Vec<Unit>, InputError> {
    let (database, entries) = read(database)?;
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    let (home, here) = (real(&database).with_file_name(""), real(Path::new(".")));
    let mut groups: BTreeMap<String, BTreeMap<PathBuf, Entry>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for entry in entries.into_iter().filter(|entry| entry.file.extension().is_some_and(|it| it == "c")) {
        let (file, directory) = (real(&entry.directory.join(&entry.file)), real(&entry.directory));
        if seen.insert(file.clone()) {
            let key = entry.module().unwrap_or_else(|| file.to_string_lossy().into());
            groups.entry(key).or_default().insert(file, Entry { directory, ..entry });
        }
    }
    let starts: BTreeSet<&Path> =
        groups.values().flat_map(BTreeMap::values).map(|entry| &*entry.directory).chain([&*home, &*here]).collect();
    let mut wanted = Vec::new();
    for path in paths {
        let meant = starts.iter().map(|start| real(&start.join(path)));
        let meant: Vec<_> = meant.filter(|it| seen.iter().any(|file| file.starts_with(it))).collect();
        // The working folder goes first, so that `.` is not every folder of the database.
        match meant.iter().find(|it| **it == real(path)).or(meant.first()) {
            Some(found) => wanted.push(found.clone()),
            None => {
                return Err(InputError::new(format!(
                    "{} has no C file at or below {}",
                    database.display(),
                    path.display()
                )));
            }
        }
    }
    let is_wanted = |file: &PathBuf| paths.is_empty() || wanted.iter().any(|path| file.starts_with(path));
    let unit = |group: &BTreeMap<PathBuf, Entry>| {
        let from =
            |folder: &Path, file: &PathBuf| file.strip_prefix(folder).unwrap_or(file).to_string_lossy().into_owned();
        Some(Unit {
            name: from(&home, group.keys().next()?),
            files: group.keys().map(|file| from(&here, file)).collect(),
            is_kernels: group.values().any(|entry| entry.definition("__KERNEL__").is_some()),
            database: serde_json::to_string(&Vec::from_iter(group.values())).ok()?,
        })
    };
    let mut units: Vec<Unit> = groups.values().filter(|group| group.keys().any(is_wanted)).filter_map(unit).collect();
    units.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(units)
}

/// The command of each file, from the first entry for it.
pub fn commands(database: &Path, files: &[PathBuf]) -> Result<Vec<Command>, InputError> {
    let (database, entries) = read(database)?;
    let name = database.to_string_lossy();
    let flags_of = |file: &PathBuf| {
        let wanted = file.canonicalize().map_err(|cause| InputError::unreadable(file, &cause))?;
        let is_wanted = |entry: &&Entry| entry.directory.join(&entry.file).canonicalize().is_ok_and(|it| it == wanted);
        // A kernel's database has tens of thousands of entries, so those with the file's name go first.
        let namesakes = entries.iter().filter(|entry| entry.file.file_name() == wanted.file_name());
        let entry = namesakes.chain(&entries).find(is_wanted);
        let entry = entry.ok_or_else(|| InputError::new(format!("{name} has no entry for {}", file.display())))?;
        entry.compilation(format!("{name}: the entry for {}", file.display()))
    };
    files.iter().map(flags_of).collect()
}

impl Entry {
    fn words(&self) -> Option<Vec<String>> {
        self.arguments.clone().or_else(|| shlex::split(self.command.as_ref()?))
    }

    /// What follows the macro's name in its `-D`.
    fn definition(&self, name: &str) -> Option<String> {
        self.words()?.iter().find_map(|word| Some(word.strip_prefix("-D")?.strip_prefix(name)?.into()))
    }

    /// Tells a kernel module from all others. Code that is built in has a path for it, since its names repeat.
    fn module(&self) -> Option<String> {
        Some(self.definition("KBUILD_MODNAME=")? + &self.definition("KBUILD_MODFILE=").unwrap_or_default())
    }

    fn compilation(&self, origin: String) -> Result<Command, InputError> {
        let words = self.words();
        let words = words
            .ok_or_else(|| InputError::new(format!("{origin} has neither `arguments` nor a well-quoted `command`")))?;
        // A launcher such as ccache may stand before the compiler.
        let commands = words.iter().take(2).take_while(|word| !word.starts_with(['-', '@']) && !word.ends_with(".c"));
        let compiler = commands.last().cloned().unwrap_or_default();
        Ok(Command {
            origin,
            compiler,
            words: words.get(1..).unwrap_or_default().into(),
            folder: self.directory.clone(),
        })
    }
}
