//! Splits a formula into tokens and settles, from left to right, which are the formula's and which an atom's.

use crate::text::TextError;
use crate::text::scanner::quoted_length;

const SYMBOLS: [&str; 13] = ["<->", "->", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "::", "[]", "<>"];
const INFIX_WORDS: [&str; 8] = ["U", "R", "W", "before", "after", "between", "and", "until"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A name, a literal, a prefix operator of C or a selection of a member.
    Operand,
    /// A binary operator of C.
    Arithmetic,
    /// Temporal prefixes, such as `AG`, `[]` or `GF`.
    Temporal,
    /// What ends an atom: a binary connective, a word of a scope, a comma, a closing bracket or the end.
    Boundary,
    /// A bracket, with the index of the token that closes it.
    Open(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub offset: usize,
    pub text: &'a str,
    pub role: Role,
}

/// Whether the word is a run of temporal prefixes and quantifiers, with no quantifier directly after another.
pub fn is_temporal_prefix(word: &str) -> bool {
    let is_spelt = word.bytes().all(|letter| b"AEGFX".contains(&letter));
    let is_doubled = |pair: &[u8]| pair.iter().all(|letter| b"AE".contains(letter));
    !word.is_empty() && is_spelt && !word.as_bytes().windows(2).any(is_doubled)
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

fn is_value(text: &str) -> bool {
    text.starts_with(|letter| is_word_letter(letter) || "\"'`".contains(letter))
}

/// The last token is empty and stands for the end. `is_expression` says whether a text is a valid atom.
pub fn tokenize<'a>(text: &'a str, is_expression: &dyn Fn(&str) -> bool) -> Result<Vec<Token<'a>>, TextError> {
    let mut tokens = split(text)?;
    let mut open: Vec<(usize, usize)> = Vec::new();
    // The first token of the postfix expression that is being read, and whether one has just ended.
    let (mut chain, mut after_operand) = (0, false);
    for index in 0..tokens.len() - 1 {
        let (token, next) = (tokens[index], tokens[index + 1]);
        let is_member =
            index > 0 && tokens[index - 1].role == Role::Operand && matches!(tokens[index - 1].text, "." | "->" | "::");
        if !after_operand && !is_member {
            chain = index;
        }
        let selects_member = || {
            after_operand
                && is_value(next.text)
                && is_expression(&text[tokens[chain].offset..next.offset + next.text.len()])
        };
        let role = match token.text {
            "(" | "[" | "{" => {
                open.push((index, chain));
                Role::Open(index)
            }
            ")" | "]" | "}" => {
                let opening = open
                    .pop()
                    .filter(|&(at, _)| ["()", "[]", "{}"].contains(&&*[tokens[at].text, token.text].concat()));
                let (at, outer) = opening
                    .ok_or_else(|| TextError::new(token.offset, format!("this `{}` closes nothing", token.text)))?;
                (tokens[at].role, chain) = (Role::Open(index), outer);
                Role::Boundary
            }
            "->" if selects_member() => Role::Operand,
            "->" | "<->" | "&&" | "||" | "," => Role::Boundary,
            "[]" | "<>" => Role::Temporal,
            "." | "::" => Role::Operand,
            _ if is_member => Role::Operand,
            word if after_operand && INFIX_WORDS.contains(&word) => Role::Boundary,
            word if !after_operand && is_temporal_prefix(word) && is_applied(&tokens[index..], is_expression) => {
                Role::Temporal
            }
            word if after_operand && !is_value(word) => Role::Arithmetic,
            _ => Role::Operand,
        };
        tokens[index].role = role;
        after_operand = matches!(token.text, ")" | "]" | "}") || (role == Role::Operand && is_value(token.text));
    }
    match open.pop() {
        Some((at, _)) => Err(TextError::new(tokens[at].offset, format!("this `{}` is never closed", tokens[at].text))),
        None => Ok(tokens),
    }
}

/// Whether the first token, which is spelt like a temporal prefix, has an operand, and so is no variable.
fn is_applied(tokens: &[Token], is_expression: &dyn Fn(&str) -> bool) -> bool {
    let (word, next) = (tokens[0].text, tokens[1].text);
    let starts_operand = |text: &str| is_value(text) || matches!(text, "(" | "!" | "~" | "[]" | "<>");
    match next {
        "-" | "+" | "*" | "&" => !is_expression(word),
        _ if INFIX_WORDS.contains(&next) => !(is_expression(word) && starts_operand(tokens[2].text)),
        _ => starts_operand(next),
    }
}

fn split(text: &str) -> Result<Vec<Token<'_>>, TextError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let length = match first {
            '"' | '\'' | '`' => {
                quoted_length(rest).ok_or_else(|| TextError::new(offset, "this quotation never ends"))?
            }
            _ if is_word_letter(first) => rest.len() - rest.trim_start_matches(is_word_letter).len(),
            _ => {
                SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(first.len_utf8(), |symbol| symbol.len())
            }
        };
        tokens.push(Token { offset, text: &rest[..length], role: Role::Operand });
        rest = rest[length..].trim_start();
    }
    tokens.push(Token { offset: text.trim_end().len(), text: "", role: Role::Boundary });
    Ok(tokens)
}
