//! A cursor over model text that skips space and comments.

use super::{TextError, names};
use crate::{Notation, Sort};

pub type Read<T> = Result<T, TextError>;

/// Longest first.
const SYMBOLS: [&str; 10] = ["->", ":=", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||"];

/// A name, and which of the things with that name is meant.
pub struct Name {
    pub offset: usize,
    pub text: String,
    /// As [`names::spell_copy`] gives it.
    pub spelling: String,
}

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    /// Always at a token or at the end.
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        let mut scanner = Scanner { text, offset: 0 };
        scanner.advance(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn advance(&mut self, bytes: usize) {
        let mut rest = self.rest()[bytes..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
        }
        self.offset = self.text.len() - rest.len();
    }

    /// The next token; empty at the end.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else { return rest };
        let length = match first {
            '"' | '`' => quoted_length(rest).unwrap_or(1),
            '$' | '0'..='9' => rest.len() - rest[1..].trim_start_matches(char::is_alphanumeric).len(),
            _ if SYMBOLS.iter().any(|symbol| rest.starts_with(symbol)) => 2,
            _ => names::name_length(rest).max(first.len_utf8()),
        };
        &rest[..length]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.advance(token.len());
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.peek() == token;
        if is_there {
            self.advance(token.len());
        }
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Read<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&self) -> Read<()> {
        if self.rest().is_empty() { Ok(()) } else { Err(self.expected("an operator")) }
    }

    pub fn expected(&self, what: &str) -> TextError {
        match self.peek() {
            "" => TextError::new(self.offset, format!("expected {what}, but the text ends")),
            found => TextError::new(self.offset, format!("expected {what}, found `{found}`")),
        }
    }

    /// The value that the table gives the next word, if it lists it.
    pub fn eat_listed<T: Clone>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(word, _)| self.eat(word)).map(|(_, value)| value.clone())
    }

    /// Decimal, octal or hexadecimal, as in C.
    pub fn number<T: TryFrom<u128>>(&mut self) -> Read<T> {
        let token = self.peek();
        let value = match token.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16),
            None => u128::from_str_radix(token, if token.starts_with('0') { 8 } else { 10 }),
        };
        let value = value.ok().and_then(|value| T::try_from(value).ok());
        let value = value.ok_or_else(|| self.expected("a number in range"))?;
        self.take();
        Ok(value)
    }

    pub fn is_at_number(&self) -> bool {
        self.rest().starts_with(|letter: char| letter.is_ascii_digit())
    }

    pub fn string(&mut self) -> Read<String> {
        self.quoted('"').ok_or_else(|| self.expected("a string"))
    }

    pub fn quoted(&mut self, mark: char) -> Option<String> {
        let mut letters = self.peek().strip_prefix(mark)?.strip_suffix(mark)?.chars();
        let mut text = String::new();
        while let Some(letter) = letters.next() {
            text.push(match (letter, (letter == '\\').then(|| letters.next()).flatten()) {
                (_, Some('n')) => '\n',
                (_, Some('r')) => '\r',
                (plain, None) | (_, Some(plain)) => plain,
            });
        }
        self.take();
        Some(text)
    }

    pub fn name(&mut self) -> Read<Name> {
        let offset = self.offset;
        let text = match self.quoted('`') {
            Some(text) => text,
            None if names::name_length(self.rest()) > 0 => self.take().into(),
            None => return Err(self.expected("a name")),
        };
        let copy = if self.eat("#") { self.number()? } else { 1 };
        Ok(Name { offset, spelling: names::spell_copy(&text, copy), text })
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn is_at_type(&self) -> bool {
        self.peek() == "bool" || names::scalar_type(self.peek()).is_some()
    }

    pub fn type_name(&mut self) -> Read<(Sort, Notation)> {
        if self.eat("bool") {
            return Ok((Sort::Bool, Notation::Unsigned));
        }
        let (element, notation) = self.scalar_type()?;
        if !self.eat("[") {
            return Ok((Sort::Bits(element), notation));
        }
        let (index, _) = self.scalar_type()?;
        self.expect("]")?;
        Ok((Sort::Array { index, element }, notation))
    }

    fn scalar_type(&mut self) -> Read<(u32, Notation)> {
        let found = names::scalar_type(self.peek()).ok_or_else(|| self.expected("a type such as `i32`"))?;
        self.take();
        Ok(found)
    }

    /// Moves past the next `end` that is outside braces, and returns the text before it.
    pub fn skip_past(&mut self, end: &str) -> Read<&'a str> {
        let (start, mut depth) = (self.offset, 0usize);
        while depth > 0 || self.peek() != end {
            match self.take() {
                "" => return Err(self.expected(&format!("`{end}`"))),
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        let skipped = &self.text[start..self.offset];
        self.take();
        Ok(skipped)
    }
}

/// The length of the text from the quotation mark that it starts with to the matching one on the same line.
pub fn quoted_length(text: &str) -> Option<usize> {
    let mut letters = text.char_indices().take_while(|&(_, letter)| letter != '\n');
    let (_, mark) = letters.next()?;
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if letter == mark {
            return Some(at + 1);
        }
    }
    None
}
