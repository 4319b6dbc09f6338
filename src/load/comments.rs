//! Statements in the comments of a C file, such as `// cverify: ltl G (call(open) -> F call(close))`.

use std::path::Path;

use cverify_model::Check;
use cverify_model::text::{TextError, read_check};

use super::error::{InputError, line_and_column};
use super::requirements::{Origin, Statement, Written};
use crate::source::read_text;

const PREFIX: &str = "cverify:";
const WORDS: [&str; 6] = ["spec", "ltl", "check", "fair", "fluent", "accept"];

/// `// cverify: accept memory the buffer is padded`
#[derive(Clone, Debug)]
pub struct Acceptance {
    pub file: String,
    /// That of the comment, or the next if the comment has its line to itself.
    pub line: u32,
    pub check: Check,
    pub why: String,
}

pub fn statements(path: &Path, accepted: &mut Vec<Acceptance>) -> Result<Vec<Written>, InputError> {
    // A pipe can be read only once, and that is the front end's turn.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Ok(Vec::new());
    }
    let text = read_lines(path).map_err(|cause| InputError::unreadable(path, &cause))?;
    if !text.contains(PREFIX) {
        return Ok(Vec::new());
    }
    let file = path.to_string_lossy();
    let offset_of = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
    let refuse = |error: TextError| InputError::in_text(&file, &text, error.offset, error.message);
    let mut written = Vec::new();
    for line in comments(&text).flat_map(str::lines) {
        let Some(rest) = line.trim_start_matches(['/', '*', '!', ' ', '\t']).strip_prefix(PREFIX) else { continue };
        let rest = rest.trim();
        let (word, body) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        let body = body.trim_start();
        let statements = match word {
            "spec" => vec![Statement::Ctl(body.into())],
            "ltl" => vec![Statement::Ltl(body.into())],
            "fair" => vec![Statement::Fair(body.into())],
            "fluent" => vec![Statement::Fluent(body.into())],
            "accept" => {
                let (name, why) = body.split_once([' ', '\t', ':']).unwrap_or((body, ""));
                let (before, check) = (&text[..offset_of(word)], read_check(offset_of(name), name).map_err(refuse)?);
                let start = before.rsplit('\n').next().unwrap_or_default().trim_start();
                let is_alone = start.trim_start_matches(['/', '*', '!', ' ', '\t']).starts_with(PREFIX);
                let line = line_and_column(before).0 + u32::from(is_alone);
                accepted.push(Acceptance { file: file.to_string(), line, check, why: why.trim().into() });
                continue;
            }
            "check" => {
                let check = |name: &str| read_check(offset_of(name), name).map(Statement::Check);
                body.split(',').map(str::trim).map(check).collect::<Result<_, _>>().map_err(refuse)?
            }
            _ => {
                let message = format!("expected one of `{}` after `{PREFIX}`", WORDS.join("`, `"));
                return Err(refuse(TextError::new(offset_of(word), message)));
            }
        };
        let (line, column) = line_and_column(&text[..offset_of(body)]);
        let origin = Origin::Comment { file: file.to_string(), line, column };
        written.extend(statements.into_iter().map(|statement| Written { statement, origin: origin.clone() }));
    }
    Ok(written)
}

/// The text of a C file, in which a lone carriage return ends a line too.
pub fn read_lines(path: &Path) -> std::io::Result<String> {
    Ok(read_text(path)?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The insides of the comments, which string and character literals cannot start.
pub fn comments(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find(['/', '"', '\''])?..];
            let delimiters = [("//", "\n"), ("/*", "*/")].into_iter().find(|(open, _)| rest.starts_with(open));
            if let Some((open, close)) = delimiters {
                let inside = &rest[open.len()..];
                let comment;
                (comment, rest) = inside.split_once(close).unwrap_or((inside, ""));
                return Some(comment);
            }
            rest = rest.strip_prefix('/').unwrap_or_else(|| after_literal(rest));
        }
    })
}

/// What follows the literal at the start of `text`. One that is not closed ends with its line.
fn after_literal(text: &str) -> &str {
    let mut letters = text.chars();
    let quote = letters.next();
    while let Some(letter) = letters.next().filter(|&letter| Some(letter) != quote && letter != '\n') {
        if letter == '\\' {
            letters.next();
        }
    }
    letters.as_str()
}
