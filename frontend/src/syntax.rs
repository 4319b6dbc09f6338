//! From files to syntax trees: preprocessing, lexing, the token rewrite and lang-c.

pub mod contracts;
mod dialects;
mod edits;
mod embedded;
mod files;
mod fusing;
mod kernel;
pub mod landmarks;
mod lexer;
pub mod literal;
mod macros;
mod outline;
pub mod pragmas;
mod preprocess;
mod print;
pub mod probes;
mod rewrite;
mod token;
mod unit;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use crate::error::Error;
use crate::options::Options;
pub use embedded::{Library, cache_folder, shipped_tables};
pub use files::{Files, SHIPPED};
use files::{MAX_BYTES, too_large};
pub use kernel::{Models, PROFILED};
use lexer::Lexed;
pub use print::quoted;
pub use rewrite::marker;
pub use unit::Unit;

impl Unit {
    /// `models` are given for a driver.
    pub fn read(path: &Path, options: &Options, models: Option<&Models>, files: &mut Files) -> Result<Unit, Error> {
        Unit::from_text(path, &read_limited(path)?, options, models, files)
    }

    /// The model of FreeRTOS, which is read with the program's flags since it needs the program's configuration.
    pub fn freertos(options: &Options, files: &mut Files) -> Result<Unit, Error> {
        Unit::from_text(Path::new(&format!("{SHIPPED}freertos.c")), &embedded::freertos(), options, None, files)
    }

    fn from_text(
        path: &Path,
        text: &[u8],
        options: &Options,
        models: Option<&Models>,
        files: &mut Files,
    ) -> Result<Unit, Error> {
        with_tokens(path, text, options, files, |text, lexed, files| {
            let mut edits = contracts::generate(path, text, &lexed, options, files)?;
            probes::add(options.probes.iter().filter(|probe| probe.landmark.path == path), &lexed.tokens, &mut edits);
            let fusing = fusing::Fusing::of(&lexed.tokens, &lexed.pragmas);
            let mut tokens =
                dialects::translate(edits.apply(lexed.tokens), options).map_err(|it| it.in_files(&files.names()))?;
            let parsed = match models.filter(|_| files.has_kernel_headers() && !tokens.is_empty()) {
                Some(models) => kernel::fit(&mut tokens, models, files).and_then(|fitted| Unit::parse(&fitted)),
                None => Unit::parse(&tokens),
            };
            let mut unit = parsed.map_err(|problem| problem.in_files(&files.names()))?;
            unit.namings = lexed.pragmas.namings;
            unit.is_reordered = macros::reorders(options);
            unit.fusing = fusing;
            unit.is_c90 = macros::is_c90(options);
            unit.omissions.extend(edits.omission());
            if lexed.pragmas.has_openmp {
                unit.omissions.push("#pragma omp is ignored, as it is by gcc without -fopenmp".into());
            }
            if macros::is_defined_by_flag("NDEBUG", options) || lexed.defines_ndebug {
                unit.omissions.push("NDEBUG is defined: assert is compiled out, and checks nothing".into());
            }
            Ok(unit)
        })
    }
}

/// A name of the tree as the user wrote it.
pub fn spelling(name: &str) -> Cow<'_, str> {
    let Some(digits) = name.strip_prefix(marker::ENCODED_NAME) else { return name.into() };
    let byte = |start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
    let bytes: Vec<u8> = (0..digits.len()).step_by(2).filter_map(byte).collect();
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The file as the parser sees it, in a form that a compiler takes.
pub fn preprocessed(path: &Path, options: &Options, files: &mut Files) -> Result<Vec<u8>, Error> {
    with_tokens(path, &read_limited(path)?, options, files, |_, lexed, files| {
        Ok(print::text(&lexed.tokens, &lexed.pragmas.namings, files))
    })
}

/// Those of one file, in the order of its text.
pub fn landmarks(path: &Path, options: &Options, files: &mut Files) -> Result<Vec<landmarks::Landmark>, Error> {
    let written = read_limited(path)?;
    with_tokens(path, &written, options, files, |_, lexed, files| landmarks::find(path, &written, &lexed.tokens, files))
}

fn with_tokens<T>(
    path: &Path,
    text: &[u8],
    options: &Options,
    files: &mut Files,
    work: impl FnOnce(&[u8], Lexed, &mut Files) -> Result<T, Error>,
) -> Result<T, Error> {
    let file = files.intern(path.display().to_string());
    let plain = lexer::lex(text, file, None);
    let is_needed = preprocess::is_needed(path, &plain, options);
    // A pipe cannot be read again.
    let copy = (!path.is_file()).then_some(text);
    let output = is_needed.then(|| preprocess::run(path, copy, options, files)).transpose()?;
    let (seen, defines_ndebug) = (output.as_deref().unwrap_or(text), plain.defines_ndebug);
    let mut lexed = if is_needed || plain.is_renumbered { lexer::lex(seen, file, Some(files)) } else { plain };
    lexed.defines_ndebug = defines_ndebug;
    let stale = is_needed.then(|| lexed.pragmas.stale_macros(text)).flatten();
    match lexed.pragmas.refused.take().or(stale) {
        Some(problem) => Err(problem.in_files(&files.names())),
        None => work(seen, lexed, files),
    }
}

fn read_limited(path: &Path) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut text))
        .map_err(|error| Error::unplaced(format!("cannot read {}: {error}", path.display())))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(too_large(path));
    }
    if matches!(
        text[..],
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, 0, ..] | [_, 0, _, 0, ..] | [0, 0, 0xfe, 0xff, ..]
    ) {
        let message = format!("{} is in UTF-16 or UTF-32, which gcc does not read: save it as UTF-8", path.display());
        return Err(Error::unplaced(message));
    }
    Ok(text)
}
