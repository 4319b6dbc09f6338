//! A parsed translation unit, and what to say of one that does not parse.

use lang_c::ast::TranslationUnit;
use lang_c::driver::{Config, SyntaxError, parse_preprocessed};

use super::lexer::glue;
use super::outline::Outline;
use super::pragmas::Naming;
use super::rewrite::{Origin, Rewritten, marker};
use super::token::{Kind, Settings, Token};
use super::{lexer, literal, rewrite};
use crate::error::Problem;
use crate::ir::Span;

/// The offsets in its tree refer to its rewritten text.
pub struct Unit {
    pub tree: TranslationUnit,
    text: String,
    pub(super) origins: Vec<Origin>,
    literals: Vec<Box<[u8]>>,
    pub namings: Vec<Naming>,
    /// What a reader may expect to count, and gcc leaves out. The report lists it.
    pub omissions: Vec<String>,
    /// gcc drops its unused `static` variables, and emits the others last and backwards.
    pub is_reordered: bool,
    pub is_c90: bool,
    pub fusing: super::fusing::Fusing,
}

impl Unit {
    /// Parses an expression as the only statement of a function. `function::local` becomes a [`marker::LOCAL`] call.
    pub fn atom(text: &str, is_typedef: impl Fn(&str) -> bool) -> Result<Unit, Problem> {
        let expression = lexer::lex(text.as_bytes(), 0, None).tokens;
        Outline::new(&expression)?;
        let end = Span { file: 0, line: 1, column: text.len() as u32 + 1 };
        let glue = |text| glue(text, end, Settings::default());
        let mut tokens = Vec::new();
        for name in expression.iter().filter(|token| token.kind == Kind::Word && is_typedef(&token.spelling())) {
            tokens.extend(glue("typedef int").chain([*name]).chain(glue(";")));
        }
        // An expression's place is that of the parentheses around it.
        let start = Span { column: 1, ..end };
        tokens.extend(glue("void __cverify_atom(void) { (").map(|token| Token { span: start, ..token }));
        let mut rest = expression.as_slice();
        while let Some((first, others)) = rest.split_first() {
            rest = match others {
                [one, two, local, others @ ..] if (one.text, two.text) == (b":", b":") => {
                    tokens.push(Token { text: marker::LOCAL.as_bytes(), ..*first });
                    tokens.extend(glue("(").chain([*first]).chain(glue(",")).chain([*local]).chain(glue(")")));
                    others
                }
                _ => {
                    tokens.push(*first);
                    others
                }
            };
        }
        tokens.extend(glue("); }"));
        Unit::parse(&tokens)
    }

    pub(super) fn parse(tokens: &[Token]) -> Result<Unit, Problem> {
        let Rewritten { text, origins, literals, omissions } = rewrite::rewrite(tokens)?;
        let parsed =
            parse_preprocessed(&Config::with_gcc(), text).map_err(|error| explain(&error, &origins, tokens))?;
        let (tree, text) = (parsed.unit, parsed.source);
        Ok(Unit {
            tree,
            text,
            origins,
            literals,
            omissions,
            namings: Vec::new(),
            is_reordered: false,
            is_c90: false,
            fusing: Default::default(),
        })
    }

    pub fn span(&self, offset: usize) -> Span {
        origin(&self.origins, offset).map(|origin| origin.span).unwrap_or_default()
    }

    /// Whether the rewrite made up the token at `offset`.
    pub fn is_inserted(&self, offset: usize) -> bool {
        origin(&self.origins, offset).is_none_or(|origin| origin.offset as usize != offset)
    }

    pub fn settings(&self, offset: usize) -> Settings {
        origin(&self.origins, offset).map(|origin| origin.settings).unwrap_or_default()
    }

    /// Whether the name may occur anywhere, also as an assembler label.
    pub fn may_name(&self, name: &str) -> bool {
        self.text.contains(name) || self.literals.iter().any(|literal| literal::narrow(literal) == name.as_bytes())
    }

    /// A literal as written, given what stands for it in the tree.
    pub fn literal(&self, placeholder: &str) -> &[u8] {
        let index = placeholder.trim_matches(['"', '\'']).parse::<usize>().ok();
        index.and_then(|index| self.literals.get(index)).map_or(b"\"\"", |literal| literal)
    }

    pub fn mentions(&self, span: lang_c::span::Span, text: &str) -> bool {
        self.text[span.start..span.end].contains(text)
    }

    pub fn tokens(&self, span: lang_c::span::Span) -> Vec<&str> {
        self.text[span.start..span.end].split_whitespace().collect()
    }
}

fn origin(origins: &[Origin], offset: usize) -> Option<&Origin> {
    origins.get(origins.partition_point(|origin| origin.offset as usize <= offset).saturating_sub(1))
}

fn explain(error: &SyntaxError, origins: &[Origin], tokens: &[Token]) -> Problem {
    // lang-c reads a whole word before it refuses it, and then points at the blank after it.
    let span = origin(origins, error.offset).map(|origin| origin.span).unwrap_or_default();
    let Some(index) = tokens.iter().rposition(|token| token.span == span) else {
        return Problem::new(span, "syntax error");
    };
    let found = tokens[index].spelling();
    if error.offset >= error.source.len() {
        return Problem::new(span, format!("syntax error: the input ends too early, after `{found}`"));
    }
    if let Some(problem) = (index.saturating_sub(1)..=index).find_map(|name| unknown_type(tokens, name)) {
        return problem;
    }
    match [";", ")", "]", ":", "}"].iter().find(|wanted| error.expected.contains(**wanted)) {
        Some(wanted) => Problem::new(span, format!("syntax error: expected `{wanted}` before `{found}`")),
        None => Problem::new(span, format!("syntax error: unexpected `{found}`")),
    }
}

/// Two names in a row where a declaration may start.
fn unknown_type(tokens: &[Token], index: usize) -> Option<Problem> {
    let (earlier, [name, next, ..]) = tokens.split_at(index) else { return None };
    let starts =
        |before: &Token| matches!(before.text, b";" | b"{" | b"}" | b"(" | b"," | b"static" | b"const" | b"extern");
    let is_unknown = earlier.last().is_none_or(starts)
        && (name.kind, next.kind, name.span.line) == (Kind::Word, Kind::Word, next.span.line)
        && !Outline::new(tokens).ok()?.may_start_type(index)
        && !matches!(name.text, b"return" | b"else" | b"goto" | b"case" | b"static" | b"extern" | b"typedef");
    let words = earlier.iter().filter_map(|token| str::from_utf8(token.text).ok());
    let problem = Problem::new(name.span, format!("unknown type name `{}`", name.spelling()));
    is_unknown.then(|| problem.suggesting(&name.spelling(), words))
}
