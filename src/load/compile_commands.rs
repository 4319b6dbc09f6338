//! Takes each file's flags from a compilation database, as CMake, Meson, Bear or the kernel's scripts write one.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::flags::{self, Flags};
use super::{InputError, ProgramOptions};
use crate::source::read_text;

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The flags of each of the program's files, from the first entry for it.
pub fn flags(database: &Path, program: &ProgramOptions) -> Result<Vec<Flags>, InputError> {
    let database = if database.is_dir() { &database.join("compile_commands.json") } else { database };
    let name = database.to_string_lossy();
    let text = read_text(database).map_err(|cause| InputError::unreadable(database, &cause))?;
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| InputError::in_json(&name, &error))?;
    let folder = |entry: &Entry| database.with_file_name("").join(&entry.directory);
    let flags_of = |file: &PathBuf| {
        let wanted = file.canonicalize().map_err(|cause| InputError::unreadable(file, &cause))?;
        let is_wanted = |entry: &&Entry| folder(entry).join(&entry.file).canonicalize().is_ok_and(|it| it == wanted);
        // A kernel's database has tens of thousands of entries, so those with the file's name go first.
        let namesakes = entries.iter().filter(|entry| entry.file.file_name() == wanted.file_name());
        let entry = namesakes.chain(&entries).find(is_wanted);
        let entry = entry.ok_or_else(|| InputError::new(format!("{name} has no entry for {}", file.display())))?;
        let flags = entry.flags(&folder(entry), program);
        flags.map_err(|problem| InputError::new(format!("{name}: the entry for {} {problem}", file.display())))
    };
    program.files.iter().map(flags_of).collect()
}

impl Entry {
    fn flags(&self, folder: &Path, program: &ProgramOptions) -> Result<Flags, String> {
        let words = self.arguments.clone().or_else(|| shlex::split(self.command.as_ref()?));
        let words = words.ok_or("has neither `arguments` nor a well-quoted `command`")?;
        // A launcher such as ccache may stand before the compiler.
        let commands = words.iter().take(2).take_while(|word| !word.starts_with(['-', '@']) && !word.ends_with(".c"));
        let implied = commands.last().map(|compiler| flags::implied_by(compiler)).transpose()?.flatten();
        let mut flags = Flags::default();
        flags.extend(words.get(1..).unwrap_or_default(), folder, program.data_model, implied).map(|()| flags)
    }
}
