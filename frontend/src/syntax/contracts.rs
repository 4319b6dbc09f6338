//! Turns ACSL-style contracts in comments into C functions that check them or stand in for a call.
//!
//! For a function `f` it writes [`AT_CALL`]`f`, which takes the place of `f` at its calls, and [`ALONE`]`f`, which calls
//! `f` with any arguments that the precondition allows. The translation decides what becomes of them.

mod clauses;

use std::ops::Range;
use std::path::Path;

use super::files::Files;
use super::lexer::{self, Annotation, Lexed};
use super::outline::{Outline, is_attribute, is_inline, is_qualifier, is_tag_keyword, is_type_keyword};
use super::preprocess;
use super::token::{Kind, Token, spelled};
use crate::error::{Error, Problem};
use crate::ir::Span;
use crate::options::Options;
use clauses::{Contract, has_clause};

pub const AT_CALL: &str = "__cverify_contract_";
pub const ALONE: &str = "__cverify_prove_";
/// The function whose result, a [`Usage`], the translation fills in. Its argument says whether there is an `assigns`.
pub const USAGE: &str = "__cverify_usage";
const SEPARATOR: &str = "__cverify_next_contract";

/// What a call does with its contract, once it has checked the precondition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// Runs the body, and checks the rest.
    Check,
    /// Either does that and goes no further, or summarises.
    Split,
    /// Makes arbitrary what may be assigned, and assumes the postcondition.
    Summarise,
    /// Does what a function without a body does, and assumes the postcondition.
    Trust,
}

/// What comes before a function's body.
struct Head {
    name: String,
    /// What stands before the name, and after it.
    result: String,
    rest: String,
    arguments: String,
}

impl Head {
    fn read(outline: &Outline, annotation: &Annotation) -> Result<Head, Problem> {
        let refuse = |why: &str| Problem::new(annotation.span, why);
        let (start, mut open) = (annotation.before, annotation.before);
        while outline.text(open) != b"(" || is_attribute(outline.before(open)) {
            if matches!(outline.text(open), b"" | b";" | b"{" | b"}" | b"=") {
                return Err(refuse("a contract must stand just before a function"));
            }
            open = outline.skip(open);
        }
        if open < start + 2 || !outline.is_word(open - 1) || outline.text(open + 1) == b"*" {
            return Err(refuse("a contract must stand just before a function, whose result type needs no brackets"));
        }
        let (mut result, mut at) = (Vec::new(), outline.skip_attributes(start));
        while at < open - 1 {
            let is_dropped =
                matches!(outline.text(at), b"static" | b"extern" | b"_Noreturn") || is_inline(outline.text(at));
            result.extend((!is_dropped).then_some(outline.tokens[at]));
            at = outline.skip_attributes(at + 1);
        }
        let (close, mut names) = (outline.partner(open), Vec::new());
        let is_parameter = |part: &Range<usize>| (outline.text(part.start), part.start + 1) != (b"void", close);
        for Range { start: at, end } in outline.split(open + 1..close, b",").into_iter().filter(is_parameter) {
            let is_name = |&index: &usize| {
                let word = outline.text(index);
                let is_tag = is_tag_keyword(outline.before(index));
                let ends_type = matches!(outline.text(index + 1), b"," | b")" | b"[") && index > at;
                outline.is_word(index) && ends_type && !is_tag && !is_type_keyword(word) && !is_qualifier(word)
            };
            let name =
                (at..end).find(is_name).ok_or_else(|| refuse("a function with a contract must name each parameter"))?;
            names.push(outline.tokens[name].spelling());
        }
        let (name, rest) = (outline.tokens[open - 1].spelling().into(), spelled(&outline.tokens[open..=close]));
        Ok(Head { name, result: spelled(&result), rest, arguments: names.join(", ") })
    }
}

fn functions(head: &Head, contract: &Contract) -> String {
    let Head { name, result, rest, arguments } = head;
    let Contract { requires, ensures, assigns, old_values } = contract;
    let each =
        |clauses: &[String], write: &dyn Fn(&str) -> String| clauses.iter().map(|it| write(it)).collect::<String>();
    let assume = |clause: &str| format!("__VERIFIER_assume(({clause}) ? 1 : 0);");
    let check = |clause: &str, what: &str| {
        format!("if (!({clause})) {{ __cverify_fail_if(1, \"assert\", \"{what}\"); __cverify_exit(); }}")
    };
    let has_result = result != "void";
    let when_result = |text: &str| if has_result { text.to_string() } else { String::new() };
    let for_ranges = |write: &dyn Fn(&str, &str) -> String| {
        assigns.iter().flatten().map(|(start, bytes)| write(start, bytes)).collect::<String>()
    };
    let (watch, verdict) = match assigns {
        None => Default::default(),
        Some(_) => (
            "_Bool __cverify_mine = __cverify_watch_begin();".to_string()
                + &for_ranges(&|start, bytes| format!("__cverify_watch_allow(__cverify_mine, {start}, {bytes});")),
            check(
                "!__cverify_watch_end(__cverify_mine)",
                &format!("{name} writes what its assigns clause does not name"),
            ),
        ),
    };
    let call = format!("{} {name}({arguments});", when_result("__cverify_result ="));
    let promised = each(ensures, &|clause| check(clause, &format!("{name} breaks its postcondition")));
    let checked = format!("{watch} {call} {verdict} {promised}");
    let locals = format!("{old_values} {}", when_result(&format!("__typeof__({name}({arguments})) __cverify_result;")));
    let demanded = each(requires, &|clause| check(clause, &format!("a call of {name} breaks its precondition")));
    let overwritten = for_ranges(&|start, bytes| format!("__cverify_havoc({start}, {bytes});"));
    let (allowed, assumed, has_assigns) =
        (each(requires, &assume), each(ensures, &assume), u8::from(assigns.is_some()));
    let [check, split, trust] = [Usage::Check, Usage::Split, Usage::Trust].map(|usage| usage as u8);
    let give = when_result("return __cverify_result;");
    format!(
        "int {USAGE}(int); _Bool __cverify_watch_begin(void), __cverify_watch_end(_Bool);
        void __cverify_watch_allow(_Bool, const void *, __typeof__(sizeof 0));
        static void {ALONE}{name}{rest} {{ {allowed} {locals} {checked} }}
        static {result} {AT_CALL}{name}{rest} {{
          int __cverify_use = {USAGE}({has_assigns}); _Bool __cverify_runs;
          {demanded} {locals}
          if (__cverify_use == {check} || (__cverify_use == {split} && __cverify_runs)) {{
            {checked} __VERIFIER_assume(__cverify_use == {check});
          }} else {{
            if (__cverify_use == {trust}) {{ {call} }} else {{ {overwritten} }}
            {assumed}
          }}
          {give}
        }}\n"
    )
}

fn words<'a>(text: &'a [u8], annotation: &Annotation) -> Vec<Token<'a>> {
    let tokens = lexer::lex(&text[annotation.inside.clone()], 0, None).tokens;
    tokens.into_iter().filter(|word| word.text != b"@").collect()
}

/// The text of the functions for the contracts among `lexed`, the tokens of `text`, and the place of each contract.
pub fn generate(
    path: &Path,
    text: &[u8],
    lexed: &Lexed,
    options: &Options,
    files: &mut Files,
) -> Result<(Vec<u8>, Vec<Span>), Error> {
    let locate = |problem: Problem| problem.in_files(&files.names());
    let outline = Outline::new(&lexed.tokens).map_err(locate)?;
    let (mut source, mut spans, mut copied, mut has_macros) = (Vec::new(), Vec::new(), 0, false);
    for group in lexed.annotations.chunk_by(|first, second| first.before == second.before) {
        let Some(first) = group.iter().position(|part| has_clause(&words(text, part))) else { continue };
        let group = &group[first..];
        let clauses = group.iter().flat_map(|part| words(text, part));
        let clauses: Vec<_> = clauses.map(|word| Token { span: group[0].span, ..word }).collect();
        let contract = Contract::read(&clauses).map_err(locate)?;
        // The macros as they are where the contract stands.
        for line in text[copied..group[0].inside.start].split_inclusive(|byte| *byte == b'\n') {
            if line.starts_with(b"#define ") || line.starts_with(b"#undef ") {
                source.extend(line);
                has_macros = true;
            }
        }
        copied = group[0].inside.start;
        source.extend(
            format!("{SEPARATOR} {}", functions(&Head::read(&outline, &group[0]).map_err(locate)?, &contract)).bytes(),
        );
        spans.push(group[0].span);
    }
    if has_macros {
        source = preprocess::run(path, Some(&source), options, files)?;
    }
    Ok((source, spans))
}

/// The tokens of what [`generate`] gave, each at its contract.
pub fn tokens<'a>(source: &'a [u8], spans: &[Span]) -> Vec<Token<'a>> {
    let tokens = lexer::lex(source, 0, None).tokens;
    let contracts = tokens.split(|token| token.kind == Kind::Word && token.text == SEPARATOR.as_bytes()).skip(1);
    contracts.zip(spans).flat_map(|(tokens, &span)| tokens.iter().map(move |token| Token { span, ..*token })).collect()
}
