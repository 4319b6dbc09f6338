//! Everything that leaves the process: results, diagnostics and files.

use std::fs::Permissions;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cverify::source::printable;
use tempfile::NamedTempFile;

/// Writes to standard output. A reader that has gone away is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes `label: message` to standard error.
pub fn diagnose(label: &str, message: &str) {
    let (bold, plain) = if has_colour(&io::stderr()) { ("\x1b[1;31m", "\x1b[0m") } else { ("", "") };
    let _ = writeln!(io::stderr(), "{bold}{label}:{plain} {message}");
}

/// Whether the stream is a terminal that understands escape sequences.
pub fn is_screen(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb")
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    is_screen(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The lines as text, with nothing in them that a terminal would act on.
pub fn lines(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// Writes a file whole or not at all.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        // A device or a pipe must be written, not replaced.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return std::fs::write(path, text);
        }
        let (target, mut draft) = draft(path)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(&target).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The file that a path leads to, so that a link keeps leading there, and an empty file beside it that can take its place.
pub fn draft(path: &Path) -> io::Result<(PathBuf, NamedTempFile)> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let (folder, name) = target.parent().zip(target.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    let folder = folder.canonicalize()?;
    let draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(&folder)?;
    Ok((folder.join(name), draft))
}
