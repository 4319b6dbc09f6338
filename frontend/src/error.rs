//! Why a program was refused.

use std::fmt;

use crate::ir::Span;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    pub place: Position,
    pub message: String,
    /// A known name that is close to an unknown one.
    pub suggestion: Option<String>,
}

/// Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    Nowhere,
    Source {
        file: String,
        line: u32,
        column: u32,
    },
    /// In one of the expressions given to [`crate::Program::translate`].
    Atom {
        index: usize,
        column: u32,
    },
    /// The deadline passed, so the input may well be fine.
    Deadline,
}

impl Error {
    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Error { place: Position::Nowhere, message: message.into(), suggestion: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Position::Source { file, line, column } = &self.place {
            write!(out, "{file}:{line}:{column}: ")?;
        }
        write!(out, "{}", self.message)?;
        self.suggestion.iter().try_for_each(|name| write!(out, "; did you mean `{name}`?"))
    }
}

/// An error whose file is still a number. Line 0 is no place at all.
#[derive(Debug)]
pub(crate) struct Problem {
    pub span: Span,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Problem { span, message: message.into(), suggestion: None }
    }

    /// Suggests the candidate nearest to `name`, if one is near enough to be what was meant.
    pub fn suggesting<'a>(mut self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let distance = |candidate: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase());
        let scored = candidates.into_iter().filter(|&other| other != name).map(|other| (distance(other), other));
        self.suggestion = scored.min().filter(|&(edits, _)| edits * 3 <= name.len()).map(|(_, near)| near.to_string());
        self
    }

    pub fn in_files(self, files: &[String]) -> Error {
        let Span { file, line, column } = self.span;
        let place = match files.get(file as usize) {
            Some(file) if line > 0 => Position::Source { file: file.clone(), line, column },
            _ => Position::Nowhere,
        };
        Error { place, message: self.message, suggestion: self.suggestion }
    }

    pub fn in_atom(self, index: usize) -> Error {
        Error {
            place: Position::Atom { index, column: self.span.column },
            message: self.message,
            suggestion: self.suggestion,
        }
    }
}
