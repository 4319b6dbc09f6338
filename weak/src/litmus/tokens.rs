//! The words and signs of a litmus test.

use super::SyntaxError;

const SIGNS: [&str; 13] = ["/\\", "\\/", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "=>", "++", "--"];
/// Deeper nesting is refused, so that nothing overflows the stack.
const DEEPEST: u32 = 200;

pub struct Tokens<'a> {
    text: &'a str,
    /// Where the next one starts.
    pub offset: usize,
    depth: u32,
    /// In a thread's code, `(*` is most often a parenthesis and a dereference.
    pub is_in_code: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        Tokens { text, offset: 0, depth: 0, is_in_code: false }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn skip_line(&mut self) {
        self.offset += self.rest().find(['\n', '\r']).unwrap_or(self.rest().len());
    }

    fn skip_blanks(&mut self) {
        loop {
            self.offset = self.text.len() - self.rest().trim_start().len();
            let rest = self.rest();
            let is_comment = |after: &str| {
                !self.is_in_code
                    || after.starts_with(|it: char| it.is_whitespace() || it == '*')
                        && !after.trim_start_matches('*').starts_with(char::is_alphabetic)
            };
            let end = match rest.strip_prefix("(*") {
                Some(after) if is_comment(after) => after.find("*)").map(|at| at + 4),
                _ => rest.strip_prefix("/*").and_then(|after| after.find("*/")).map(|at| at + 4),
            };
            match end {
                Some(end) => self.offset += end,
                None if rest.starts_with("//") => self.skip_line(),
                None => return,
            }
        }
    }

    /// Empty at the end.
    pub fn peek(&mut self) -> &'a str {
        self.skip_blanks();
        let rest = self.rest();
        let word = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len());
        let sign = SIGNS
            .iter()
            .find(|sign| rest.starts_with(**sign))
            .map_or(rest.chars().next().map_or(0, char::len_utf8), |sign| sign.len());
        &rest[..if word > 0 { word } else { sign }]
    }

    /// The one after the next.
    pub fn second(&mut self) -> &'a str {
        let start = self.place();
        self.next();
        let second = self.peek();
        self.offset = start;
        second
    }

    pub fn place(&mut self) -> usize {
        self.skip_blanks();
        self.offset
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.offset += token.len();
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && !self.next().is_empty()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), SyntaxError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&mut self, what: &str) -> SyntaxError {
        let found = if self.peek().is_empty() { "the end of the file".into() } else { format!("`{}`", self.peek()) };
        self.error(format!("expected {what}, not {found}"))
    }

    pub fn error(&mut self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { offset: self.place(), message: message.into() }
    }

    pub fn is_at_name(&mut self) -> bool {
        self.peek().starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
    }

    pub fn name(&mut self) -> Result<&'a str, SyntaxError> {
        if self.is_at_name() { Ok(self.next()) } else { Err(self.expected("a name")) }
    }

    pub fn is_at_number(&mut self) -> bool {
        self.peek().starts_with(|it: char| it.is_ascii_digit())
    }

    pub fn number(&mut self) -> Result<i64, SyntaxError> {
        let digits = self.peek().trim_end_matches(['u', 'U', 'l', 'L']);
        let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |digits| i64::from_str_radix(digits, 16));
        number.map_err(|_| self.expected("a number")).inspect(|_| _ = self.next())
    }

    /// Each call that may recurse begins with this, and ends with [`Tokens::leave`].
    pub fn enter(&mut self) -> Result<(), SyntaxError> {
        self.depth += 1;
        if self.depth > DEEPEST { Err(self.error(format!("this is nested more than {DEEPEST} deep"))) } else { Ok(()) }
    }

    pub fn leave<T>(&mut self, levels: u32, result: T) -> Result<T, SyntaxError> {
        self.depth -= levels;
        Ok(result)
    }
}
