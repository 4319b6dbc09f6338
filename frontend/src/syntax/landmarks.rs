//! The statements, conditions and calls of a file, at the lines and columns that they have in the file as it is saved.
//!
//! They are found among the preprocessed tokens. The preprocessor keeps lines but not columns, so each line's tokens are
//! aligned with the written ones. What a macro expands to is at the macro's name.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::files::Files;
use super::lexer;
use super::outline::{Outline, is_attribute, is_typeof};
use super::token::{Token, spelled};
use crate::error::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LandmarkKind {
    /// Or a declaration. It is at its first token.
    Statement { is_in_block: bool },
    /// The moment before each test of a loop's condition. It is at the loop's first keyword.
    Loop,
    /// The truth of a condition. It is at `if`, `for`, `while`, `do` or `?`.
    Branch,
    /// With the lowest and the highest value of each `case`.
    Switch(Vec<(String, String)>),
    /// It is at the closing parenthesis.
    Call {
        /// The word before the arguments.
        name: String,
        /// The argument that is evaluated last among those that hold a call or a branch.
        last_argument: Option<Range<usize>>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landmark {
    pub kind: LandmarkKind,
    pub path: PathBuf,
    /// Whatever `#line` says. The column counts characters from 1.
    pub line: u32,
    pub column: u32,
    /// The file, and the lines and columns in it, that the model gives to the clause in which it stands: a statement
    /// without those inside it.
    pub clause: (Arc<str>, RangeInclusive<(u32, u32)>),
    /// The statement, the condition or the call.
    pub(super) tokens: Range<usize>,
}

impl Landmark {
    /// Whether a place of the model lies in its clause.
    pub fn covers(&self, file: &str, line: u32, column: u32) -> bool {
        self.clause.1.contains(&(line, column)) && *self.clause.0 == *file
    }
}

/// `seen` is what preprocessing has made of `written`.
pub(super) fn find(path: &Path, written: &[u8], seen: &[Token], files: &mut Files) -> Result<Vec<Landmark>, Error> {
    let outline = Outline::new(seen).map_err(|problem| problem.in_files(&files.names()))?;
    let mut finder = Finder { outline: &outline, found: Vec::new(), clause: 0..0, cases: Vec::new() };
    let mut at = 0;
    while at < seen.len() {
        if outline.text(at) == b"{" && matches!(outline.before(at), b")" | b";") {
            finder.statement(at, true);
        }
        at = outline.skip(at);
    }
    finder.found.sort_by_key(|it| it.at);
    let places = saved_places(written, files.intern(path.display().to_string()), seen, files);
    let names = Vec::from_iter(files.names().into_iter().map(Arc::<str>::from));
    let landmark = |Found { kind, at, tokens, clause }| {
        let ((line, column), first, last) = (places[at]?, outline.span(clause.start), outline.span(clause.end - 1));
        let clause = (names[first.file as usize].clone(), (first.line, first.column)..=(last.line, last.column));
        Some(Landmark { kind, path: path.into(), line, column, clause, tokens })
    };
    Ok(finder.found.into_iter().filter_map(landmark).collect())
}

/// For each seen token, unless it comes from another file.
fn saved_places(written: &[u8], file: u32, seen: &[Token], files: &mut Files) -> Vec<Option<(u32, u32)>> {
    fn by_line(tokens: &[Token]) -> FxHashMap<(u32, u32), Vec<usize>> {
        let mut lines = FxHashMap::<_, Vec<_>>::default();
        for (index, token) in tokens.iter().enumerate() {
            lines.entry((token.span.file, token.span.line)).or_default().push(index);
        }
        lines
    }
    let (saved, numbered) = (lexer::lex(written, file, None).tokens, lexer::lex(written, file, Some(files)).tokens);
    let text = written.strip_prefix(b"\xef\xbb\xbf").unwrap_or(written);
    let lines = Vec::from_iter(text.split(|&byte| byte == b'\n').map(|line| Some(line).filter(|it| !it.is_ascii())));
    let place = |index: usize| {
        let span = saved[index].span;
        let before = lines.get(span.line as usize - 1).and_then(|&line| line?.get(..span.column as usize - 1));
        (span.line, before.map_or(span.column, |it| String::from_utf8_lossy(it).chars().count() as u32 + 1))
    };
    let (written_lines, mut places) = (by_line(&numbered), vec![None; seen.len()]);
    for (line, now) in by_line(seen) {
        let Some(then) = written_lines.get(&line) else { continue };
        let old = Vec::from_iter(then.iter().map(|&it| numbered[it].text));
        let new = Vec::from_iter(now.iter().map(|&it| seen[it].text));
        for (tag, from, to) in capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|it| it.as_tag_tuple()) {
            for (offset, index) in to.enumerate() {
                let origin = from.start + if tag == DiffTag::Equal { offset } else { 0 };
                places[now[index]] = Some(place(then[origin.min(then.len() - 1)]));
            }
        }
    }
    places
}

struct Found {
    kind: LandmarkKind,
    at: usize,
    tokens: Range<usize>,
    clause: Range<usize>,
}

struct Finder<'a> {
    outline: &'a Outline<'a>,
    found: Vec<Found>,
    clause: Range<usize>,
    /// Those of the innermost `switch`, so far.
    cases: Vec<(String, String)>,
}

impl Finder<'_> {
    fn note(&mut self, kind: LandmarkKind, at: usize, tokens: Range<usize>) {
        self.found.push(Found { kind, at, tokens, clause: self.clause.clone() });
    }

    /// Gives the index after it.
    fn statement(&mut self, start: usize, is_in_block: bool) -> usize {
        let outline = self.outline;
        if start >= outline.tokens.len() || outline.partner(start) < start {
            return start;
        }
        let (word, head_end) = (outline.text(start), outline.skip(start + 1));
        let (end, clause_end) = match word {
            b"{" => {
                let mut at = start + 1;
                while at < outline.partner(start) {
                    at = self.statement(at, true);
                }
                (outline.skip(start), start + 1)
            }
            b"if" | b"while" | b"for" | b"switch" if outline.text(start + 1) == b"(" => {
                (self.controlled(start), head_end)
            }
            b"do" => {
                let keyword = self.statement(start + 1, false);
                let end = outline.skip(keyword + 1);
                if outline.text(keyword) == b"while" && outline.text(keyword + 1) == b"(" {
                    self.clause = keyword..end;
                    self.expression(keyword + 2..end - 1);
                    for (kind, at) in
                        [(LandmarkKind::Loop, start), (LandmarkKind::Branch, start), (LandmarkKind::Branch, keyword)]
                    {
                        self.note(kind, at, keyword + 2..end - 1);
                    }
                }
                (end + 1, start + 1)
            }
            _ if word == b"case" || (outline.is_word(start) && outline.text(start + 1) == b":") => {
                let colon = self.label(start);
                return if outline.text(colon) == b":" { self.statement(colon + 1, is_in_block) } else { colon };
            }
            _ => {
                let semicolon = outline.find(start, &[b";"]);
                let end = semicolon + usize::from(outline.text(semicolon) == b";");
                self.clause = start..end;
                self.expression(start..semicolon);
                (end, end)
            }
        };
        self.clause = start..clause_end;
        let end = end.min(outline.tokens.len());
        self.note(LandmarkKind::Statement { is_in_block }, start, start..end);
        end
    }

    /// Gives the index of its colon.
    fn label(&mut self, start: usize) -> usize {
        let (outline, mut colon) = (self.outline, self.outline.find(start, &[b":", b"?"]));
        while outline.text(colon) == b"?" {
            colon = outline.find(outline.find(colon + 1, &[b":"]) + 1, &[b":", b"?"]);
        }
        if outline.text(start) == b"case" && outline.text(colon) == b":" {
            let dots = outline.find(start, &[b"...", b":"]);
            let (low, high) = if outline.text(dots) == b"..." { (dots, dots + 1) } else { (colon, start + 1) };
            self.cases.push((spelled(&outline.tokens[start + 1..low]), spelled(&outline.tokens[high..colon])));
        }
        colon
    }

    /// A statement with a keyword and a head in parentheses. Gives the index after it.
    fn controlled(&mut self, start: usize) -> usize {
        let (outline, word) = (self.outline, self.outline.text(start));
        let (mut condition, body) = (start + 2..outline.partner(start + 1), outline.skip(start + 1));
        self.clause = start..body;
        self.expression(condition.clone());
        if word == b"switch" {
            let outer = std::mem::take(&mut self.cases);
            let end = self.statement(body, false);
            let cases = std::mem::replace(&mut self.cases, outer);
            self.clause = start..body;
            self.note(LandmarkKind::Switch(cases), start, condition);
            return end;
        }
        if word == b"for" {
            let first = outline.find(condition.start, &[b";"]) + 1;
            condition = first..outline.find(first, &[b";"]);
        }
        if word != b"if" {
            self.note(LandmarkKind::Loop, start, condition.clone());
        }
        self.note(LandmarkKind::Branch, start, condition);
        let end = self.statement(body, false);
        if word == b"if" && outline.text(end) == b"else" { self.statement(end + 1, false) } else { end }
    }

    /// Also a list of expressions, or a declaration.
    fn expression(&mut self, range: Range<usize>) {
        let (outline, mut at) = (self.outline, range.start);
        // Where the operand of a `?` would start, and where a callee would.
        let (mut condition, mut postfix) = (at, None);
        while at < range.end {
            let (word, close) = (outline.text(at), outline.partner(at));
            if word == b"?" && outline.text(at + 1) != b":" {
                self.note(LandmarkKind::Branch, at, condition..at);
            }
            match word {
                _ if super::token::is_assignment(word) || matches!(word, b"?" | b":" | b"," | b";" | b"return") => {
                    (condition, postfix) = (at + 1, None);
                }
                _ if is_attribute(word) || is_typeof(word) => at += 1,
                b"(" if outline.text(at + 1) == b"{" => {
                    let clause = self.clause.clone();
                    self.statement(at + 1, true);
                    self.clause = clause;
                }
                b"(" if postfix.is_some() => self.call(postfix.unwrap_or(at), at),
                b"(" | b"[" | b"{" => {
                    self.expression(at + 1..close);
                    postfix = postfix.or((word == b"(" && !outline.may_start_type(at + 1)).then_some(at));
                }
                b"." | b"->" => at += 1,
                _ => postfix = (outline.is_word(at) && word != b"sizeof" && !outline.may_start_type(at)).then_some(at),
            }
            at = outline.skip(at);
        }
    }

    fn call(&mut self, start: usize, open: usize) {
        let (outline, close, mut last_argument) = (self.outline, self.outline.partner(open), None);
        // As in gcc, they are evaluated from right to left.
        for argument in outline.split(open + 1..close, b",").into_iter().rev() {
            let known = self.found.len();
            self.expression(argument.clone());
            last_argument = if self.found.len() > known { Some(argument) } else { last_argument };
        }
        let name = outline.tokens[open - 1].spelling().into();
        self.note(LandmarkKind::Call { name, last_argument }, close, start..close + 1);
    }
}
