//! C statements that run whenever a run passes a [`Landmark`].

use std::cmp::Reverse;
use std::ops::Range;

use super::edits::{Edit, Edits};
use super::landmarks::{Landmark, LandmarkKind};
use super::lexer;
use super::outline::Outline;
use super::token::{Kind, Token, spelled};

/// In a probe's code: the truth of the condition, the value that a `switch` tests, or the result of the call.
pub const PROBED_VALUE: &str = "__cverify_probed_value";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probe {
    pub landmark: Landmark,
    /// For a call: the code runs after it, and not between its arguments and its body.
    pub is_on_return: bool,
    pub code: String,
    /// What the code needs at the start of the file.
    pub declarations: &'static str,
}

impl Probe {
    /// Some tokens, and what goes before and after them.
    fn wrapping(&self) -> (Range<usize>, String, String) {
        let (tokens, code) = (self.landmark.tokens.clone(), &self.code);
        let passing = |tokens, start: &str, end: &str| {
            (
                tokens,
                format!("({{ __auto_type {PROBED_VALUE} = {start}"),
                format!("{end}; {{ {code} }} {PROBED_VALUE}; }})"),
            )
        };
        let always = if tokens.is_empty() { "1" } else { "" };
        match &self.landmark.kind {
            LandmarkKind::Statement { is_in_block: true } => (tokens, format!("{{ {code} }}"), String::new()),
            LandmarkKind::Statement { is_in_block: false } => (tokens, format!("{{ {{ {code} }}"), "}".into()),
            LandmarkKind::Loop => (tokens, format!("({{ {code} 0; }}), {always}"), String::new()),
            LandmarkKind::Branch => passing(tokens, &format!("!!({always}"), ")"),
            LandmarkKind::Switch(_) => passing(tokens, "+(", ")"),
            LandmarkKind::Call { .. } if self.is_on_return => passing(tokens, "", ""),
            LandmarkKind::Call { last_argument: Some(argument), .. } => passing(argument.clone(), "", ""),
            LandmarkKind::Call { last_argument: None, .. } => (tokens, format!("(({{ {code} 0; }}),"), ")".into()),
        }
    }

    /// Among probes around the same tokens.
    fn depth(&self) -> u8 {
        match &self.landmark.kind {
            LandmarkKind::Statement { .. } => 0,
            LandmarkKind::Loop => 1,
            LandmarkKind::Branch | LandmarkKind::Switch(_) => 2,
            LandmarkKind::Call { .. } if self.is_on_return => 4,
            LandmarkKind::Call { last_argument, .. } => {
                if last_argument.is_some() {
                    3
                } else {
                    5
                }
            }
        }
    }
}

pub(super) fn add<'a>(probes: impl Iterator<Item = &'a Probe>, tokens: &[Token], edits: &mut Edits) {
    let mut wrappings = Vec::from_iter(probes.map(|probe| (probe.wrapping(), probe)));
    // The file may have changed since its landmarks were found.
    wrappings.retain(|((around, ..), _)| around.start < tokens.len() && around.end <= tokens.len());
    wrappings.sort_by_key(|((around, ..), probe)| (Reverse(around.len()), probe.depth()));
    let mut insert = |at: usize, text: &str, beside: usize| {
        edits.add(Edit { replaced: at..at, text: text.into(), span: tokens[beside].span });
    };
    if let Some((_, probe)) = wrappings.first() {
        insert(0, probe.declarations, 0);
    }
    // At one place, what ends there comes first, from the inside out.
    for ((around, _, after), _) in wrappings.iter().rev().filter(|it| !it.0.0.is_empty()) {
        insert(around.end, after, around.start);
    }
    for ((around, before, after), _) in &wrappings {
        insert(around.start, &format!("{before} {}", if around.is_empty() { after } else { "" }), around.start);
    }
}

/// The text in parentheses, if it can be nothing but an expression without side effects. `\result` is the probed value.
pub fn pure_expression(text: &str) -> Result<String, &'static str> {
    let text = text.replace("\\result", PROBED_VALUE);
    let lexed = lexer::lex(text.as_bytes(), 0, None);
    let is_plain = !lexed.tokens.is_empty() && !lexed.needs_preprocessor && !lexed.is_renumbered;
    let outline = Outline::new(&lexed.tokens).ok().filter(|_| is_plain).ok_or("it is not a C expression")?;
    for (index, token) in lexed.tokens.iter().enumerate() {
        let is_call = token.kind == Kind::Word && token.text != b"sizeof" && outline.text(index + 1) == b"(";
        if super::token::is_assignment(token.text) || is_call || matches!(token.text, b"++" | b"--") {
            return Err("it assigns or calls");
        }
        if matches!(token.text, b";" | b"{")
            || (token.text.starts_with(b"__cverify") && token.text != PROBED_VALUE.as_bytes())
        {
            return Err("it is not a C expression");
        }
    }
    Ok(format!("({})", spelled(&lexed.tokens)))
}
