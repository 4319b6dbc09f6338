//! Splits C text into tokens that know their place.
//!
//! The input is bytes: comments and literals may be in any encoding. Of the directives, line markers move the place,
//! pragmas are recorded, and any other is noted so that the caller knows to run the preprocessor.

use super::files::Files;
use super::pragmas::Pragmas;
use super::token::{Kind, Settings, Token};
use crate::ir::Span;

/// A comment that starts with `@`.
pub struct Annotation {
    pub span: Span,
    pub inside: std::ops::Range<usize>,
    /// The index of the token that follows it.
    pub before: usize,
}

#[derive(Default)]
pub struct Lexed<'a> {
    pub annotations: Vec<Annotation>,
    pub tokens: Vec<Token<'a>>,
    /// The text has a directive or a line splice that only a preprocessor can resolve.
    pub needs_preprocessor: bool,
    /// It has a `#line` directive or a line marker.
    pub is_renumbered: bool,
    pub defines_ndebug: bool,
    pub pragmas: Pragmas,
}

/// Lexes `text`, which starts at line 1 of `file`. Line markers are obeyed if `markers` is given, and else ignored.
pub fn lex<'a>(text: &'a [u8], file: u32, markers: Option<&mut Files>) -> Lexed<'a> {
    let start = if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    let lexed = Lexed::default();
    let mut lexer =
        Lexer { text, at: start, file, line: 1, line_start: start, in_system_header: false, markers, lexed };
    lexer.run();
    lexer.lexed
}

/// Tokens that no file has, to stand at `span`.
pub fn glue<'a>(text: &'a str, span: Span, settings: Settings) -> impl Iterator<Item = Token<'a>> {
    lex(text.as_bytes(), 0, None).tokens.into_iter().map(move |token| Token { span, settings, ..token })
}

struct Lexer<'a, 'f> {
    text: &'a [u8],
    at: usize,
    file: u32,
    line: u32,
    line_start: usize,
    in_system_header: bool,
    markers: Option<&'f mut Files>,
    lexed: Lexed<'a>,
}

const PUNCTUATORS: [&[u8]; 22] = [
    b"...", b"<<=", b">>=", b"->", b"++", b"--", b"<<", b">>", b"<=", b">=", b"==", b"!=", b"&&", b"||", b"+=", b"-=",
    b"*=", b"/=", b"%=", b"&=", b"|=", b"^=",
];
const DIGRAPHS: [(&[u8], &[u8]); 4] = [(b"<:", b"["), (b":>", b"]"), (b"<%", b"{"), (b"%>", b"}")];

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

impl<'a> Lexer<'a, '_> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    /// A marker may name line 0, which to a span is no place.
    fn span(&self, start: usize) -> Span {
        Span { file: self.file, line: self.line.max(1), column: (start - self.line_start + 1) as u32 }
    }

    fn at_line_end(&self) -> bool {
        self.at >= self.text.len() || matches!(self.peek(0), b'\n' | b'\r')
    }

    fn run(&mut self) {
        let mut first_on_line = true;
        while self.at < self.text.len() {
            match (self.peek(0), self.peek(1)) {
                (b'\n' | b'\r', _) => {
                    self.step();
                    first_on_line = true;
                }
                (b' ' | b'\t' | 0x0b | 0x0c | 0x1a, _) => self.at += 1,
                (b'/', b'/') => self.comment(Self::skip_line, 0),
                (b'/', b'*') if self.text[self.at + 2..].windows(2).any(|pair| pair == b"*/") => {
                    self.comment(Self::block_comment, 2)
                }
                (b'#', _) | (b'%', b':') if first_on_line => self.directive(),
                _ => {
                    first_on_line = false;
                    self.token();
                }
            }
        }
    }

    /// Moves past one byte, counting lines whichever way they end.
    fn step(&mut self) {
        let ends_line = self.peek(0) == b'\n' || (self.peek(0) == b'\r' && self.peek(1) != b'\n');
        self.at += 1;
        if ends_line {
            self.line = self.line.wrapping_add(1);
            self.line_start = self.at;
        }
    }

    fn skip_line(&mut self) {
        while !self.at_line_end() {
            self.at += 1;
        }
        self.lexed.needs_preprocessor |= self.text[..self.at].trim_ascii_end().ends_with(b"\\");
    }

    /// `closer` is the length of what ends it.
    fn comment(&mut self, skip: fn(&mut Self), closer: usize) {
        let (start, is_annotation) = (self.at, self.peek(2) == b'@');
        let span = self.span(start);
        skip(self);
        if is_annotation {
            let (inside, before) = (start + 3..self.at - closer, self.lexed.tokens.len());
            self.lexed.annotations.push(Annotation { span, inside, before });
        }
    }

    fn block_comment(&mut self) {
        self.at += 2;
        while (self.peek(0), self.peek(1)) != (b'*', b'/') {
            self.step();
        }
        self.at += 2;
    }

    fn token(&mut self) {
        let start = self.at;
        let span = self.span(start);
        let kind = self.scan();
        let mut text = &self.text[start..self.at];
        if let Some((_, plain)) = DIGRAPHS.iter().find(|(digraph, _)| *digraph == text) {
            text = plain;
        }
        self.lexed.needs_preprocessor |= kind == Kind::Stray && text.trim_ascii_end().ends_with(b"\\");
        self.lexed.tokens.push(Token { kind, text, span, settings: self.lexed.pragmas.settings });
    }

    fn scan(&mut self) -> Kind {
        match (self.peek(0), self.peek(1)) {
            (b'"' | b'\'', _) => self.literal(),
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number(),
            (b'\\', b'u' | b'U') => self.word(),
            (byte, _) if is_word_byte(byte) => self.word(),
            (b'/', b'*') => {
                self.at = self.text.len();
                Kind::Stray
            }
            (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~', _) => {
                self.at += 1;
                Kind::Punctuator
            }
            (byte, _) => {
                let rest = &self.text[self.at..];
                let mut long = PUNCTUATORS.iter().chain(DIGRAPHS.iter().map(|(digraph, _)| digraph));
                self.at += long.find(|known| rest.starts_with(known)).map_or(1, |known| known.len());
                if b".<>-+=!&|*/%^:".contains(&byte) { Kind::Punctuator } else { Kind::Stray }
            }
        }
    }

    fn word(&mut self) -> Kind {
        let start = self.at;
        while is_word_byte(self.peek(0)) || (self.peek(0) == b'\\' && matches!(self.peek(1), b'u' | b'U')) {
            self.at += 1;
        }
        let is_prefix = matches!(&self.text[start..self.at], b"L" | b"u" | b"U" | b"u8");
        if is_prefix && matches!(self.peek(0), b'"' | b'\'') { self.literal() } else { Kind::Word }
    }

    fn number(&mut self) -> Kind {
        loop {
            match (self.peek(0), self.peek(1)) {
                (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => self.at += 2,
                (b'\'', next) if next.is_ascii_hexdigit() => self.at += 1,
                (byte, _) if is_word_byte(byte) || byte == b'.' => self.at += 1,
                _ => return Kind::Number,
            }
        }
    }

    fn literal(&mut self) -> Kind {
        let quote = self.peek(0);
        self.at += 1;
        while !self.at_line_end() {
            let byte = self.peek(0);
            self.at += 1;
            if byte == quote {
                return if quote == b'"' { Kind::String } else { Kind::Character };
            }
            if byte == b'\\' && !self.at_line_end() {
                self.at += 1;
            }
        }
        Kind::Stray
    }

    fn directive(&mut self) {
        let start = self.at;
        self.skip_line();
        let whole = &self.text[start..self.at];
        let body = whole[if whole[0] == b'#' { 1 } else { 2 }..].trim_ascii();
        let (name, rest) = body.split_at(body.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let is_marker = rest.trim_ascii().first().is_some_and(u8::is_ascii_digit);
        match name {
            b"" | b"line" if is_marker => {
                self.lexed.is_renumbered = true;
                self.line_marker(rest.trim_ascii());
            }
            b"pragma" => {
                let words = lex(body, 0, None).tokens;
                self.lexed.needs_preprocessor |= words.iter().any(|word| word.text.starts_with(b"/*"));
                let span = self.span(start);
                // IAR's other way to say where the next variable lies.
                if let [_, Token { text: b"location", .. }, _, address @ Token { kind: Kind::Number, .. }] = words[..] {
                    let glue = |text| glue(text, span, self.lexed.pragmas.settings);
                    self.lexed
                        .tokens
                        .extend(glue("__attribute__((at(").chain([Token { span, ..address }]).chain(glue(")))")));
                }
                self.lexed.pragmas.obey(&words[1..], span, self.in_system_header);
            }
            b"ident" => {}
            _ => {
                self.lexed.needs_preprocessor = true;
                self.lexed.defines_ndebug |=
                    name == b"define" && rest.trim_ascii().split(u8::is_ascii_whitespace).next() == Some(b"NDEBUG");
            }
        }
    }

    fn line_marker(&mut self, marker: &[u8]) {
        let Some(files) = self.markers.as_deref_mut() else { return };
        let parts = lex(marker, 0, None).tokens;
        if let Ok(line) = parts[0].spelling().parse::<u32>() {
            // The marker names the line after its own.
            self.line = line.wrapping_sub(1);
        }
        if let Some(name) = parts.get(1).filter(|part| part.kind == Kind::String) {
            self.file = files.intern_marked(&super::literal::narrow(name.text));
            self.in_system_header = parts[2..].iter().any(|flag| flag.text == b"3");
        }
    }
}
