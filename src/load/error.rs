//! Why an input was refused, with the text at fault.

use std::fmt;
use std::path::Path;

use annotate_snippets::AnnotationKind::Primary;
use annotate_snippets::{Group, Level, Renderer, Snippet};
use cverify_model::text::TextError;
use cverify_model::{Span, Stop};

use super::Gap;
use crate::source::{Sources, printable};

/// Why there is no model.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Input(#[from] InputError),
    /// A limit was reached, so the input may well be fine.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// Prints as a compiler's diagnostic does: the message, the place, and the line with a caret under the fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct InputError {
    pub message: String,
    pub place: Option<Position>,
    /// Lines that follow the excerpt.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// A file, or the option that held the text.
    pub origin: String,
    /// From 1. An option's text has none.
    pub line: Option<u32>,
    /// In characters, from 1.
    pub column: usize,
    /// The whole line, where it could be read.
    pub text: Option<String>,
}

/// Those of what follows this start of a file.
pub fn line_and_column(before: &str) -> (u32, usize) {
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
    (before.matches('\n').count() as u32 + 1, column)
}

impl InputError {
    pub fn new(message: impl Into<String>) -> InputError {
        InputError { message: message.into(), place: None, notes: Vec::new() }
    }

    pub fn unreadable(path: &Path, cause: &std::io::Error) -> InputError {
        InputError::new(format!("cannot read {}: {cause}", path.display()))
    }

    /// An error at a byte `offset` of `text`, which is the contents of the file `origin`.
    pub fn in_text(origin: &str, text: &str, offset: usize, message: impl Into<String>) -> InputError {
        let offset = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let ((line, column), text) = (line_and_column(&text[..offset]), text[start..].lines().next().map(String::from));
        let place = Position { origin: origin.into(), line: Some(line), column, text };
        InputError { message: message.into(), place: Some(place), notes: Vec::new() }
    }

    /// What `parse` makes of the text of the file at `path`, or why it could not be read or parsed.
    pub(crate) fn parse_file<T>(
        path: &Path,
        read: fn(&Path) -> std::io::Result<String>,
        parse: impl FnOnce(&str) -> Result<T, TextError>,
    ) -> Result<T, InputError> {
        let text = read(path).map_err(|cause| InputError::unreadable(path, &cause))?;
        parse(&text).map_err(|error| InputError::in_text(&path.to_string_lossy(), &text, error.offset, error.message))
    }

    /// An error in the JSON of a file.
    pub fn in_json(file: &str, error: &serde_json::Error) -> InputError {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(without_place, _)| without_place);
        InputError::in_file(file, error.line() as u32, error.column().max(1), message)
    }

    /// The contents of a YAML file.
    pub(crate) fn parse_yaml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, InputError> {
        InputError::parse_file(path, crate::source::read_lines, |text| {
            serde_norway::from_str(text).map_err(|error| {
                let (offset, message) = (error.location().map_or(0, |it| it.index()), error.to_string());
                TextError { offset, message: message.split(" at line ").next().unwrap_or_default().into() }
            })
        })
    }

    /// An error at the first word of a line.
    pub fn at_line(file: &str, line: u32, message: impl Into<String>) -> InputError {
        let mut error = InputError::in_file(file, line, 1, message);
        if let Some(Position { column, text: Some(text), .. }) = &mut error.place {
            *column += text.chars().take_while(|letter| letter.is_whitespace()).count();
        }
        error
    }

    /// Adds the remedy for this place, and lists the other places that are not modelled.
    pub fn with_gaps(mut self, gaps: &[Gap]) -> InputError {
        let is_here =
            |gap: &&Gap| self.place.as_ref().is_some_and(|it| it.origin == gap.file && it.line == Some(gap.line));
        let (here, others): (Vec<_>, Vec<_>) = gaps.iter().partition(is_here);
        self.notes.extend(here.first().map(|gap| format!("help: {}", gap.remedy)));
        self.notes.extend((!others.is_empty()).then(|| "A run may also get to these:".into()));
        self.notes
            .extend(others.iter().map(|gap| format!("  {}:{}: {}; {}", gap.file, gap.line, gap.what, gap.remedy)));
        self
    }

    /// An error at a line and a column of a file, which is read for the excerpt.
    pub fn in_file(file: &str, line: u32, column: usize, message: impl Into<String>) -> InputError {
        let text = Sources::new(&[file.into()]).line(Span { line, ..Span::default() }).map(String::from);
        InputError {
            message: message.into(),
            place: Some(Position { origin: file.into(), line: Some(line), column, text }),
            notes: Vec::new(),
        }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_excerpt(out)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n{}", printable(note)))
    }
}

impl InputError {
    fn write_excerpt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(Position { origin, line, column, text }) = &self.place else { return out.write_str(&self.message) };
        match line {
            Some(line) => write!(out, "{origin}:{line}:{column}: {}", self.message)?,
            None => write!(out, "{origin}: {}", self.message)?,
        }
        let Some(text) = text else { return Ok(()) };
        let before = printable(&text.chars().take(column.saturating_sub(1)).collect::<String>()).len();
        let snippet =
            Snippet::source(printable(text)).line_start(line.unwrap_or(1) as usize).line_numbering(line.is_some());
        let excerpt = Group::with_level(Level::ERROR).element(snippet.annotation(Primary.span(before..before)));
        write!(out, "\n{}", Renderer::plain().render(&[excerpt]))
    }
}
