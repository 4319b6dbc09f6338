//! C23's `[[...]]` attributes, as the `__attribute__((...))` that gcc takes them for.

use std::ops::Range;

use super::attributes::{is_meaningful, plain_name};
use crate::error::Problem;
use crate::syntax::lexer::glue;
use crate::syntax::outline::{Outline, is_qualifier, is_tag_keyword, is_type_keyword};
use crate::syntax::token::Token;

/// `None` if there is no such attribute.
pub fn in_gnu_form<'a>(tokens: &'a [Token<'a>]) -> Result<Option<Vec<Token<'a>>>, Problem> {
    if !tokens.windows(2).any(|pair| pair[0].text == b"[" && pair[1].text == b"[") {
        return Ok(None);
    }
    let outline = Outline::new(tokens)?;
    let (mut rewritten, mut index, mut is_of_type) = (Vec::new(), 0, false);
    while let Some(&token) = tokens.get(index) {
        if token.text != b"[" || outline.text(index + 1) != b"[" {
            rewritten.push(token);
            is_of_type = outline.text(index + 1) == b"[" && ends_type(&outline, index);
            index += 1;
            continue;
        }
        let glue = |text| glue(text, token.span, token.settings);
        for Range { start, end } in outline.split(index + 2..outline.partner(index + 1), b",") {
            if let Some(name) = gnu_name(&outline, start).filter(|&name| name < end) {
                let spelling = tokens[name].spelling();
                let word = plain_name(&spelling);
                if is_of_type && is_meaningful(word) {
                    let message =
                        format!("`[[gnu::{word}]]` after a type is not supported: put it first, or after the name");
                    return Err(Problem::new(outline.span(name), message));
                }
                let attribute =
                    if word == "_Noreturn" { glue("noreturn").collect() } else { tokens[name..end].to_vec() };
                rewritten.extend(glue("__attribute__((").chain(attribute).chain(glue("))")));
            }
        }
        index = outline.skip(index);
    }
    Ok(Some(rewritten))
}

/// Where the name is, if the attribute at `start` is one of gcc's. It ignores those of other vendors, and of the
/// standard ones only `noreturn` has a meaning.
fn gnu_name(outline: &Outline, start: usize) -> Option<usize> {
    match outline.text(start) {
        b"gnu" | b"__gnu__" if outline.text(start + 1) == b":" && outline.text(start + 2) == b":" => Some(start + 3),
        b"noreturn" | b"__noreturn__" | b"_Noreturn" => Some(start),
        _ => None,
    }
}

/// An attribute after such a token belongs to the type, and not to the declaration as gcc's own form would.
fn ends_type(outline: &Outline, index: usize) -> bool {
    match outline.text(index) {
        word if is_tag_keyword(word) => false,
        b")" | b"]" | b"*" => true,
        // The end of a function's body or of a block is followed by a declaration.
        b"}" => !matches!(outline.before(outline.partner(index)), b")" | b";" | b"{" | b"}" | b":" | b"else"),
        word => {
            let is_declared = outline.is_word(index.wrapping_sub(1)) || outline.before(index) == b"*";
            is_type_keyword(word)
                || is_qualifier(word)
                || is_tag_keyword(outline.before(index))
                || (outline.may_be_typedef(index) && !is_declared)
        }
    }
}
