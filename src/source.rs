//! Users' files as text.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use cverify_model::Span;
use sha2::{Digest, Sha256};

/// The largest file that is read as text.
const MAX_FILE_MIB: u64 = 512;

/// The contents of a file, in UTF-8 or in the encoding that its byte-order mark names. Other bytes become U+FFFD.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

/// The same for a name from a `#line` directive or a saved model, which can be anything: reading a pipe would block.
pub fn read_source(name: &str) -> Option<String> {
    Some(Path::new(name)).filter(|path| path.is_file()).and_then(|path| read_lines(path).ok())
}

/// The same with `\n` for every kind of line end.
pub fn read_lines(path: &Path) -> io::Result<String> {
    Ok(read_text(path)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The contents of an XML file, in the encoding that its byte-order mark or else its declaration names.
pub fn read_xml(path: &Path) -> io::Result<String> {
    let bytes = read_bytes(path)?;
    let label = match quick_xml::Reader::from_reader(&bytes[..]).read_event() {
        Ok(quick_xml::events::Event::Decl(declaration)) => declaration.encoding().and_then(Result::ok).map(Vec::from),
        _ => None,
    };
    let label = label.unwrap_or(b"UTF-8".into());
    let unknown =
        || io::Error::other(format!("its encoding `{}` is not known", printable(&String::from_utf8_lossy(&label))));
    let encoding = encoding_rs::Encoding::for_label_no_replacement(&label).ok_or_else(unknown)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Ok(encoding.output_encoding().decode(&bytes).0.into_owned())
}

/// In hexadecimal. `None` if it is no file that can be read again.
pub fn sha256(path: &Path) -> Option<String> {
    let mut hash = Sha256::new();
    io::copy(&mut path.is_file().then(|| File::open(path))?.ok()?, &mut hash).ok()?;
    Some(format!("{:x}", hash.finalize()))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, MAX_FILE_MIB << 20);
    let mut bytes = Vec::new();
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {MAX_FILE_MIB} MiB")));
    }
    Ok(bytes)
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
        let read = || read_source(&self.files[span.file]).unwrap_or_default().lines().map(String::from).collect();
        let lines = self.lines.get(span.file.index())?.get_or_init(read);
        lines.get(span.line.checked_sub(1)? as usize).map(String::as_str)
    }
}
