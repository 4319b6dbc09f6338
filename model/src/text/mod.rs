//! Expressions, formulas and whole models as text, and back.
//!
//! Expressions come in two dialects. People read and write C's, with its promotions. Model files use one that looks
//! the same but converts nothing silently, so that reading one back gives the expression that was printed.

mod declarations;
mod expression;
pub mod formula;
mod names;
mod print_model;
mod printer;
mod read_model;
mod read_procedure;
mod scanner;
mod term;
#[cfg(test)]
mod tests;

pub use expression::AtomReader;
pub use print_model::print_model;
pub use printer::Printer;
pub use read_model::read_model;

use crate::Check;

/// The number in a model file's first line.
const VERSION: u128 = 2;

/// The deepest nesting of an expression or a formula that is read.
pub const MAX_NESTING: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    C,
    Exact,
}

/// Why a text was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct TextError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

impl TextError {
    pub fn new(offset: usize, message: impl Into<String>) -> TextError {
        TextError { offset, message: message.into() }
    }

    /// Says that there is no `what` of this name, and suggests the nearest of the names that there are.
    pub fn unknown<'a>(offset: usize, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> TextError {
        let hint = nearest_name(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        TextError::new(offset, format!("unknown {what} `{}`{hint}", name.trim_matches('`')))
    }

    /// The same error in a longer text, where the refused part starts at `start`.
    pub fn shifted(self, start: usize) -> TextError {
        TextError { offset: self.offset + start, ..self }
    }
}

/// The check of this name, which stands at `offset`.
pub fn read_check(offset: usize, name: &str) -> Result<Check, TextError> {
    Check::named(name).ok_or_else(|| TextError::unknown(offset, "check", name, Check::ALL.map(Check::name)))
}

/// The known name nearest to `name`, if one is near enough to be what was meant.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lowered, most_edits) = (name.to_lowercase(), name.len() / 3);
    let plausible = known.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= most_edits);
    let scored = plausible.map(|other| (strsim::damerau_levenshtein(&lowered, &other.to_lowercase()), other));
    scored.min().filter(|&(edits, _)| edits <= most_edits).map(|(_, near)| near)
}
