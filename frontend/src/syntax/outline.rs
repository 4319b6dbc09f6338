//! What can be told about tokens without parsing them: which brackets pair up, and which names may be typedefs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::token::{Kind, Token};
use crate::error::Problem;
use crate::ir::Span;

/// The deepest nesting of brackets. The parser's time is quadratic in it.
const MAX_NESTING: usize = 1_000;

pub struct Outline<'a> {
    pub tokens: &'a [Token<'a>],
    partners: Vec<u32>,
    /// Every name that some `typedef` declares, in whatever scope.
    typedefs: FxHashSet<&'a [u8]>,
}

pub fn is_tag_keyword(word: &[u8]) -> bool {
    matches!(word, b"struct" | b"union" | b"enum")
}

pub fn is_type_keyword(word: &[u8]) -> bool {
    let is_integer = matches!(word, b"char" | b"short" | b"int" | b"long" | b"signed" | b"unsigned" | b"__int128");
    is_integer || matches!(word, b"void" | b"float" | b"double" | b"_Bool") || is_tag_keyword(word)
}

pub fn is_inline(word: &[u8]) -> bool {
    matches!(word, b"inline" | b"__inline" | b"__inline__")
}

pub fn is_qualifier(word: &[u8]) -> bool {
    matches!(
        word,
        b"const" | b"volatile" | b"restrict" | b"__const" | b"__restrict" | b"__restrict__" | b"register" | b"_Atomic"
    )
}

pub fn is_attribute(word: &[u8]) -> bool {
    matches!(word, b"__attribute__" | b"__attribute")
}

/// Also the other specifiers that take an operand.
pub fn is_typeof(word: &[u8]) -> bool {
    matches!(word, b"typeof" | b"__typeof" | b"__typeof__" | b"__typeof_unqual" | b"__typeof_unqual__" | b"_BitInt")
}

impl<'a> Outline<'a> {
    pub fn new(tokens: &'a [Token<'a>]) -> Result<Self, Problem> {
        let predefined: [&[u8]; 3] = [b"__builtin_va_list", b"__int128_t", b"__uint128_t"];
        let mut outline =
            Outline { tokens, partners: pair_brackets(tokens)?, typedefs: predefined.into_iter().collect() };
        for index in (0..tokens.len()).filter(|&index| tokens[index].text == b"typedef") {
            outline.note_typedefs(index + 1);
        }
        Ok(outline)
    }

    /// The token's text, which is empty outside the input.
    pub fn text(&self, index: usize) -> &'a [u8] {
        self.tokens.get(index).map_or(b"", |token| token.text)
    }

    /// The text of the token before `index`.
    pub fn before(&self, index: usize) -> &'a [u8] {
        self.text(index.wrapping_sub(1))
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Word)
    }

    pub fn span(&self, index: usize) -> Span {
        self.tokens[index.min(self.tokens.len() - 1)].span
    }

    /// The bracket that pairs with this one; any other token is its own partner.
    pub fn partner(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| partner as usize)
    }

    /// The index after this token, or after the whole group if it opens one.
    pub fn skip(&self, index: usize) -> usize {
        self.partner(index).max(index) + 1
    }

    /// The first of `wanted` from `index` on that is in no inner group, or else the end of the enclosing group.
    pub fn find(&self, mut index: usize, wanted: &[&[u8]]) -> usize {
        while index < self.tokens.len() && self.partner(index) >= index && !wanted.contains(&self.text(index)) {
            index = self.skip(index);
        }
        index
    }

    /// The parts of a list, between the separators that are in no inner group.
    pub fn split(&self, Range { mut start, end }: Range<usize>, separator: &[u8]) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        while start < end {
            let next = self.find(start, &[separator]);
            parts.push(start..next);
            start = next + 1;
        }
        parts
    }

    /// The index after the unary expression that starts at `index`.
    pub fn unary_end(&self, mut index: usize) -> usize {
        let is_cast =
            |at: usize| self.text(at) == b"(" && self.may_start_type(at + 1) && self.text(self.skip(at)) != b"{";
        while matches!(self.text(index), b"*" | b"&" | b"+" | b"-" | b"!" | b"~" | b"++" | b"--") || is_cast(index) {
            index = self.skip(index);
        }
        if index >= self.tokens.len() || self.partner(index) < index {
            return index;
        }
        index = self.skip(index);
        loop {
            index = match self.text(index) {
                b"." | b"->" if self.is_word(index + 1) => index + 2,
                b"[" | b"(" | b"{" | b"++" | b"--" => self.skip(index),
                _ => return index,
            };
        }
    }

    /// The index after the statement that starts at `index`.
    pub fn statement_end(&self, index: usize) -> usize {
        match self.text(index) {
            b"{" => self.skip(index),
            b"for" | b"while" | b"switch" => self.statement_end(self.skip(index + 1)),
            b"if" => match self.statement_end(self.skip(index + 1)) {
                end if self.text(end) == b"else" => self.statement_end(end + 1),
                end => end,
            },
            b"do" => self.find(self.statement_end(index + 1), &[b";"]) + 1,
            _ if self.is_word(index) && self.text(index + 1) == b":" => self.statement_end(index + 2),
            _ => self.find(index, &[b";"]) + 1,
        }
    }

    pub fn skip_attributes(&self, mut index: usize) -> usize {
        while is_attribute(self.text(index)) {
            index = self.skip(index + 1);
        }
        index
    }

    pub fn may_be_typedef(&self, index: usize) -> bool {
        self.typedefs.contains(self.text(index))
    }

    /// Whether the name stands before a colon somewhere, as a label does.
    pub fn may_be_label(&self, index: usize) -> bool {
        let name = self.text(index);
        self.tokens.windows(3).any(|near| near[1].text == name && near[2].text == b":" && near[0].text != b"?")
    }

    pub fn may_start_type(&self, index: usize) -> bool {
        let word = self.text(index);
        is_type_keyword(word) || is_qualifier(word) || is_typeof(word) || self.may_be_typedef(index)
    }

    fn note_typedefs(&mut self, mut index: usize) {
        loop {
            let end = self.find(index, &[b",", b";", b"typedef"]);
            if let Some(name) = self.declared_name(index, end) {
                self.typedefs.insert(self.text(name));
            }
            if self.text(end) != b"," {
                return;
            }
            index = end + 1;
        }
    }

    /// The last word of a declaration that lies outside its parameter lists, bounds and bodies.
    pub fn declared_name(&self, mut index: usize, end: usize) -> Option<usize> {
        let mut name = None;
        while index < end {
            let word = self.text(index);
            if is_attribute(word) || is_typeof(word) || (word == b"_Atomic" && self.text(index + 1) == b"(") {
                index = self.skip(index + 1);
            } else if is_tag_keyword(word) {
                index = self.skip(self.skip_attributes(index + 1));
                if self.text(index) == b":" || self.before(index) == b":" {
                    index = self.find(index, &[b"{", b";"]).min(end);
                }
            } else if word == b"(" && (name.is_none() || self.groups_declarator(index)) {
                return self.declared_name(index + 1, self.partner(index));
            } else {
                if self.is_word(index) && !is_type_keyword(word) && !is_qualifier(word) {
                    name = Some(index);
                }
                index = self.skip(index);
            }
        }
        name
    }

    /// Whether the parenthesis holds a declarator, as in `T (*name)(int)`, rather than parameters.
    fn groups_declarator(&self, open: usize) -> bool {
        let first = self.skip_attributes(open + 1);
        matches!(self.text(first), b"*" | b"(")
            || matches!(self.text(self.skip(open)), b"(" | b"[")
            || (self.is_word(first) && !self.may_start_type(first) && self.may_be_typedef(open.wrapping_sub(1)))
    }
}

fn pair_brackets(tokens: &[Token]) -> Result<Vec<u32>, Problem> {
    let mut partners: Vec<u32> = (0..tokens.len() as u32).collect();
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let refuse = |message: String| Err(Problem::new(token.span, message));
        match (token.kind, token.text) {
            (Kind::Stray, [b'/', b'*', ..]) => return refuse("this comment never ends".into()),
            (Kind::Stray, [_, _, ..] | b"\"" | b"'") => return refuse("this literal has no closing quote".into()),
            (Kind::Stray, stray) => return refuse(format!("stray `{}` in the program", stray.escape_ascii())),
            (_, b"(" | b"[" | b"{") if open.len() == MAX_NESTING => {
                return refuse(format!("brackets nest more than {MAX_NESTING} deep, which is the limit"));
            }
            (_, b"(" | b"[" | b"{") => open.push(index),
            (_, b")" | b"]" | b"}") => {
                let Some(start) = open.pop() else { return refuse(format!("unmatched `{}`", token.spelling())) };
                let opener = tokens[start];
                if !matches!((opener.text, token.text), (b"(", b")") | (b"[", b"]") | (b"{", b"}")) {
                    let (found, opened, line) = (token.spelling(), opener.spelling(), opener.span.line);
                    return refuse(format!("`{found}` does not close the `{opened}` of line {line}"));
                }
                partners.swap(start, index);
            }
            _ => {}
        }
    }
    match open.pop().map(|start| tokens[start]) {
        Some(opener) => Err(Problem::new(opener.span, format!("this `{}` is never closed", opener.spelling()))),
        None => Ok(partners),
    }
}
