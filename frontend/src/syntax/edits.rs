//! C that is written into a file's tokens, which keep their places.

use std::ops::Range;

use super::lexer;
use super::token::{Kind, Token};
use crate::ir::Span;

const SEPARATOR: &str = "__cverify_next_edit";

/// C that replaces some of a file's tokens.
pub struct Edit {
    pub replaced: Range<usize>,
    pub text: String,
    pub span: Span,
}

/// Those at one place stay in the order in which they were added.
#[derive(Default)]
pub struct Edits {
    /// Each edit's place among the tokens and in the file.
    places: Vec<(Range<usize>, Span)>,
    /// The texts, each after a [`SEPARATOR`].
    pub source: Vec<u8>,
    /// CBMC's clauses are only taken out.
    pub drops_clauses: bool,
}

impl Edits {
    pub fn add(&mut self, Edit { replaced, text, span }: Edit) {
        self.source.extend(format!(" {SEPARATOR} {text}").bytes());
        self.places.push((replaced, span));
    }

    pub fn omission(&self) -> Option<String> {
        self.drops_clauses.then(|| "contracts and loop invariants are ignored without --modular".into())
    }

    pub fn apply<'a>(&'a self, tokens: Vec<Token<'a>>) -> Vec<Token<'a>> {
        if self.places.is_empty() {
            return tokens;
        }
        let texts = lexer::lex(&self.source, 0, None).tokens;
        let texts = texts.split(|token| token.kind == Kind::Word && token.text == SEPARATOR.as_bytes()).skip(1);
        let mut edits: Vec<_> = self.places.iter().zip(texts).collect();
        edits.sort_by_key(|((replaced, _), _)| (replaced.start, replaced.end));
        let (mut edited, mut copied) = (Vec::new(), 0);
        for ((replaced, span), text) in edits {
            edited.extend(&tokens[copied..replaced.start.max(copied)]);
            edited.extend(text.iter().map(|token| Token { span: *span, ..*token }));
            copied = replaced.end.max(copied);
        }
        edited.extend(&tokens[copied..]);
        edited
    }
}
