//! Takes each file's include paths and macros from a compilation database, as CMake, Meson or Bear write one.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{DataModel, InputError, PreprocessorFlag, ProgramOptions};
use crate::source::read_text;

/// Flags that change what a program means, in ways that cverify does not model.
const UNMODELLED: [&str; 6] =
    ["-funsigned-char", "-fno-signed-char", "-fshort-enums", "-fshort-wchar", "-fpack-struct", "-mbig-endian"];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The flags of each of the program's files, from the first entry for it.
pub fn flags(database: &Path, program: &ProgramOptions) -> Result<Vec<Vec<PreprocessorFlag>>, InputError> {
    let database = if database.is_dir() { &database.join("compile_commands.json") } else { database };
    let name = database.to_string_lossy();
    let text = read_text(database).map_err(|cause| InputError::unreadable(database, &cause))?;
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| InputError::in_json(&name, &error))?;
    let folder = |entry: &Entry| database.with_file_name("").join(&entry.directory);
    let flags_of = |file: &PathBuf| {
        let wanted = file.canonicalize().map_err(|cause| InputError::unreadable(file, &cause))?;
        let is_wanted = |entry: &&Entry| folder(entry).join(&entry.file).canonicalize().is_ok_and(|it| it == wanted);
        let entry = entries.iter().find(is_wanted);
        let entry = entry.ok_or_else(|| InputError::new(format!("{name} has no entry for {}", file.display())))?;
        let words = entry.arguments.clone().or_else(|| shlex::split(entry.command.as_ref()?));
        let flags = words.ok_or("has neither `arguments` nor a well-quoted `command`".to_string());
        let flags = flags.and_then(|words| preprocessor_flags(words, &folder(entry), program.data_model));
        flags.map_err(|problem| InputError::new(format!("{name}: the entry for {} {problem}", file.display())))
    };
    program.files.iter().map(flags_of).collect()
}

fn preprocessor_flags(words: Vec<String>, folder: &Path, model: DataModel) -> Result<Vec<PreprocessorFlag>, String> {
    let (mut flags, mut system) = (Vec::new(), Vec::new());
    let mut words = expand(words, folder)?.into_iter().skip(1);
    while let Some(word) = words.next() {
        if UNMODELLED.iter().any(|flag| word.starts_with(flag)) {
            return Err(format!("has {word}, which cverify does not model"));
        }
        match (&*word, model) {
            ("-m32", DataModel::Lp64) => return Err("has -m32: add --data-model ilp32".into()),
            ("-m64", DataModel::Ilp32) => return Err("has -m64, which contradicts --data-model ilp32".into()),
            _ => {}
        }
        let options = ["-I", "-D", "-U", "-iquote", "-isystem", "-idirafter", "-include-pch", "-include", "-imacros"];
        let Some(option) = options.into_iter().find(|option| word.starts_with(option)) else { continue };
        let joined = Some(word[option.len()..].to_string()).filter(|value| !value.is_empty());
        let value = joined.or_else(|| words.next()).ok_or_else(|| format!("ends with {option}"))?;
        let path = folder.join(&value);
        match option {
            "-D" => flags.push(PreprocessorFlag::Define(value)),
            "-U" => flags.push(PreprocessorFlag::Undefine(value)),
            "-I" | "-iquote" => flags.push(PreprocessorFlag::Include(path)),
            "-isystem" | "-idirafter" => system.push(PreprocessorFlag::Include(path)),
            "-include-pch" => {}
            _ => flags.push(PreprocessorFlag::Prefix(if path.is_file() { path } else { value.into() })),
        }
    }
    Ok([flags, system].concat())
}

/// The words with those of response files and of `-Wp,` in their place.
fn expand(words: Vec<String>, folder: &Path) -> Result<Vec<String>, String> {
    let mut expanded = Vec::new();
    for word in words.into_iter().filter(|word| !matches!(&**word, "-Xclang" | "-Xpreprocessor")) {
        if let Some(file) = word.strip_prefix('@') {
            let text =
                read_text(&folder.join(file)).map_err(|cause| format!("has {word}, which is unreadable: {cause}"))?;
            let inner =
                shlex::split(&text.replace('\r', "")).filter(|inner| !inner.iter().any(|it| it.starts_with('@')));
            expanded.extend(inner.ok_or_else(|| format!("has {word}, which is badly quoted or names another"))?);
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            expanded.extend(list.split(',').map(String::from));
        } else {
            expanded.push(word);
        }
    }
    Ok(expanded)
}
