//! A token, with its place and the pragmas that are in force there.

use std::borrow::Cow;

use crate::ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    String,
    Character,
    Punctuator,
    /// A byte that starts no token, or an unterminated literal or comment.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub span: Span,
    pub settings: Settings,
}

impl Token<'_> {
    pub fn spelling(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.text)
    }
}

/// What the pragmas before a token say about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The largest member alignment that `#pragma pack` allows; 0 is no limit.
    pub pack: u8,
    /// Whether signed arithmetic wraps, if `#pragma GCC optimize` says.
    pub wraps: Option<bool>,
    pub big_endian: bool,
}

pub fn spelled(tokens: &[Token]) -> String {
    tokens.iter().map(Token::spelling).collect::<Vec<_>>().join(" ")
}

/// Whether the spelling is that of an assignment operator.
pub fn is_assignment(word: &[u8]) -> bool {
    word.ends_with(b"=") && !matches!(word, b"==" | b"!=" | b"<=" | b">=")
}
