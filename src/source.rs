//! Users' files as text.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use cverify_model::Span;

/// The largest file that is read as text.
const MAX_FILE_MIB: u64 = 512;

/// The contents of a file, in UTF-8 or in the encoding that its byte-order mark names. Other bytes become U+FFFD.
pub fn read_text(path: &Path) -> io::Result<String> {
    let (file, limit) = (File::open(path)?, MAX_FILE_MIB << 20);
    let mut bytes = Vec::new();
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {MAX_FILE_MIB} MiB")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The text on one line, with a space for each character that a terminal would act on or XML cannot hold.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The lines of a model's files, each file read when it is first needed.
pub struct Sources<'a> {
    files: &'a [String],
    lines: Vec<OnceCell<Vec<String>>>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a [String]) -> Sources<'a> {
        Sources { files, lines: vec![OnceCell::new(); files.len()] }
    }

    /// `None` if the span is no place or its file cannot be read.
    pub fn line(&self, span: Span) -> Option<&str> {
        let lines = self.lines.get(span.file.index())?.get_or_init(|| {
            // A `#line` directive or a saved model can name anything, and reading a pipe would block.
            let path = Some(Path::new(&self.files[span.file])).filter(|path| path.is_file());
            path.and_then(|path| read_text(path).ok()).unwrap_or_default().lines().map(String::from).collect()
        });
        lines.get(span.line.checked_sub(1)? as usize).map(String::as_str)
    }
}
