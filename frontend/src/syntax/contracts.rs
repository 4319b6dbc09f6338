//! Turns contracts, in ACSL-style comments or in CBMC's syntax, into C that checks them or stands in for a call.
//!
//! For a function `f` it writes [`AT_CALL`]`f`, which takes the place of `f` at its calls, and [`ALONE`]`f`, which calls
//! `f` with any arguments that the precondition allows. The translation decides what becomes of them.

mod cbmc;
mod clauses;
pub mod loops;

use std::ops::Range;
use std::path::Path;

use super::edits::{Edit, Edits};
use super::files::Files;
use super::lexer::{self, Annotation, Lexed};
use super::outline::{Outline, is_attribute, is_inline, is_qualifier, is_tag_keyword, is_type_keyword};
use super::preprocess;
use super::token::{Token, spelled};
use crate::error::{Error, Problem};
use crate::ir::Span;
use crate::options::{Contracts, Options};
use clauses::{Contract, has_clause};

pub const AT_CALL: &str = "__cverify_contract_";
pub const ALONE: &str = "__cverify_prove_";
/// The function whose result, a [`Usage`], the translation fills in. Its argument says whether there is an `assigns`.
pub const USAGE: &str = "__cverify_usage";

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
    fn read(outline: &Outline, start: usize, span: Span) -> Result<Head, Problem> {
        let (refuse, mut open) = (|why: &str| Problem::new(span, why), start);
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

fn assume(clause: &str) -> String {
    format!("__VERIFIER_assume(({}) ? 1 : 0);", clause.replace("__CPROVER_is_fresh", "__CPROVER_make_fresh"))
}

fn check(clause: &str, what: &str) -> String {
    format!("if (!({clause})) {{ __cverify_fail_if(1, \"assert\", \"{what}\"); __cverify_exit(); }}")
}

const WATCH: &str = "_Bool __cverify_watch_begin(void), __cverify_watch_end(_Bool);
    void __cverify_watch_allow(_Bool, const void *, __typeof__(sizeof 0));";

/// With `is_enforced`, a call assumes the precondition and always runs the body.
fn functions(head: &Head, contract: &Contract, is_enforced: bool) -> String {
    let Head { name, result, rest, arguments } = head;
    let Contract { requires, ensures, assigns, old_values, .. } = contract;
    let each =
        |clauses: &[String], write: &dyn Fn(&str) -> String| clauses.iter().map(|it| write(it)).collect::<String>();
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
    let demanded = if is_enforced { each(requires, &assume) } else { demanded };
    let overwritten = for_ranges(&|start, bytes| format!("__cverify_havoc({start}, {bytes});"));
    let (allowed, assumed, has_assigns) =
        (each(requires, &assume), each(ensures, &assume), u8::from(assigns.is_some()));
    let [check, split, trust] = [Usage::Check, Usage::Split, Usage::Trust].map(|usage| usage as u8);
    let usage =
        if is_enforced { format!("({USAGE}({has_assigns}), {check})") } else { format!("{USAGE}({has_assigns})") };
    let give = when_result("return __cverify_result;");
    format!(
        "int {USAGE}(int); {WATCH}
        static void {ALONE}{name}{rest} {{ {allowed} {locals} {checked} }}
        static {result} {AT_CALL}{name}{rest} {{
          int __cverify_use = {usage}; _Bool __cverify_runs;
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

/// The contracts in comments, each with the token that it stands before and its offset in the text.
fn commented(text: &[u8], lexed: &Lexed) -> Result<Vec<(Contract, usize, Span, usize)>, Problem> {
    let mut contracts = Vec::new();
    for group in lexed.annotations.chunk_by(|first, second| first.before == second.before) {
        let Some(first) = group.iter().position(|part| has_clause(&words(text, part))) else { continue };
        let (group, span) = (&group[first..], group[first].span);
        let clauses: Vec<_> =
            group.iter().flat_map(|part| words(text, part)).map(|word| Token { span, ..word }).collect();
        contracts.push((Contract::read(&clauses)?, group[0].before, span, group[0].inside.start));
    }
    Ok(contracts)
}

/// For the contracts among `lexed`, the tokens of `text`.
pub fn generate(path: &Path, text: &[u8], lexed: &Lexed, options: &Options, files: &mut Files) -> Result<Edits, Error> {
    let (is_ignored, mut edits) = (options.contracts == Contracts::Ignored, Edits::default());
    if is_ignored && !lexed.tokens.iter().any(|token| cbmc::is_clause(token.text)) {
        return Ok(edits);
    }
    let locate = |problem: Problem| problem.in_files(&files.names());
    let outline = Outline::new(&lexed.tokens).map_err(locate)?;
    let mut contracts = if is_ignored { Vec::new() } else { commented(text, lexed).map_err(locate)? };
    let mut removed = Vec::new();
    for (clauses, subject) in cbmc::find(&outline) {
        let span = outline.span(clauses.start);
        if !is_ignored {
            contracts.push((cbmc::read(&outline, clauses.clone()), subject, span, 0));
        }
        removed.push(clauses.clone());
        edits.add(Edit { replaced: clauses, text: String::new(), span });
    }
    edits.drops_clauses = is_ignored;
    let (mut copied, mut has_macros, mut named) = (0, false, Vec::new());
    for (contract, subject, span, offset) in contracts {
        // The macros as they are where the contract stands.
        for line in text[copied..offset.max(copied)].split_inclusive(|byte| *byte == b'\n') {
            if line.starts_with(b"#define ") || line.starts_with(b"#undef ") {
                edits.source.extend(b"\n".iter().chain(line));
                has_macros = true;
            }
        }
        copied = offset.max(copied);
        if matches!(outline.text(subject), b"for" | b"while" | b"do") {
            for edit in loops::edits(&outline, subject, &removed, &contract, span) {
                edits.add(edit);
            }
            continue;
        }
        let (head, end) = (Head::read(&outline, subject, span).map_err(locate)?, lexed.tokens.len());
        // A declaration and the definition may both state it.
        if offset > 0 || !named.contains(&head.name) {
            edits.add(Edit {
                replaced: end..end,
                text: functions(&head, &contract, options.enforced.contains(&head.name)),
                span,
            });
        }
        named.push(head.name);
    }
    if has_macros {
        edits.source = preprocess::run(path, Some(&edits.source), options, files)?;
    }
    Ok(edits)
}
