//! Fits the kernel's own headers to the models, before they are parsed.
//!
//! - A function that a model replaces loses its body, so that it links to the model as an external one would.
//! - A struct that the models keep state in gets one more member, as it would from a debugging option.
//! - The flag of `WARN_ONCE` and its kin reads as either value, so it is neither state of the driver's nor a race.
//! - The declarations and inline functions that nothing names are dropped. They are most of the text.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{Files, SHIPPED};
use super::lexer::lex;
use super::outline::{Outline, is_attribute, is_inline};
use super::token::Token;
use crate::error::Problem;

/// Starts the tags of the structs that hold the state of a kernel's struct, whose tag follows.
const STATE: &str = "__cverify_state_";

/// Ends the allocators' names from 6.10 on, behind macros with the old names.
pub const PROFILED: &str = "_noprof";

/// What the models need of the headers.
pub struct Models<'m> {
    pub replaces: &'m dyn Fn(&str) -> bool,
    /// The names that they may use.
    pub words: FxHashSet<&'m str>,
    /// Defines the [`STATE`] structs.
    pub state: &'static [u8],
}

/// A declaration or definition at file scope.
struct Item<'t> {
    tokens: Range<usize>,
    body: Option<usize>,
    /// Of a function or an `extern` variable in the kernel's headers, which matters only if something names it.
    name: Option<&'t [u8]>,
}

fn item<'t>(outline: &Outline<'t>, start: usize, files: &Files) -> Item<'t> {
    let (mut end, mut is_plain) = (start, true);
    let body = loop {
        end = outline.find(end, &[b";", b"{", b"=", b","]);
        let after_parameters = outline.before(end) == b")" && !is_attribute(outline.before(outline.partner(end - 1)));
        match outline.text(end) {
            b"{" if is_plain && after_parameters => break Some(end),
            b"{" | b"=" | b"," => (end, is_plain) = (outline.skip(end), false),
            _ => break None,
        }
    };
    let first = (start..end).map(|index| outline.text(index)).find(|word| *word != b"__extension__");
    let is_optional = is_plain && first != Some(b"typedef") && files.is_kernel_header(outline.span(end).file);
    // An assembler name would be taken for the declared one.
    let declarator_end = outline.find(start, &[b"asm", b"__asm__", b";", b"{"]).min(end);
    let name = outline.declared_name(start, declarator_end).filter(|_| is_optional).map(|name| outline.text(name));
    Item { tokens: start..outline.skip(end).min(outline.tokens.len()), body, name }
}

pub fn fit<'t>(tokens: &'t mut [Token<'t>], models: &Models, files: &mut Files) -> Result<Vec<Token<'t>>, Problem> {
    for token in tokens.iter_mut() {
        token.text = token.text.strip_suffix(PROFILED.as_bytes()).unwrap_or(token.text);
    }
    let tokens = &*tokens;
    let outline = Outline::new(tokens)?;
    let next = |last: &Item| (last.tokens.end < tokens.len()).then(|| item(&outline, last.tokens.end, files));
    let mut items: Vec<_> = std::iter::successors(Some(item(&outline, 0, files)), next).collect();
    let is_replaced = |name: &[u8]| str::from_utf8(name).is_ok_and(models.replaces);
    let mut replaced = FxHashSet::default();
    let mut unnamed: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
    let (mut pending, mut kept) = (Vec::new(), vec![false; items.len()]);
    for (index, item) in items.iter().enumerate() {
        match item.name {
            Some(name) if !str::from_utf8(name).is_ok_and(|name| models.words.contains(name)) => {
                unnamed.entry(name).or_default().push(index)
            }
            _ => pending.push(index),
        }
    }
    while let Some(index) = pending.pop() {
        kept[index] = true;
        let item = &mut items[index];
        if let Some((name, body)) = item.name.zip(item.body).filter(|(name, _)| is_replaced(name)) {
            item.tokens.end = body;
            replaced.insert(name);
        }
        pending.extend(tokens[item.tokens.clone()].iter().filter_map(|token| unnamed.remove(token.text)).flatten());
    }

    let state = lex(models.state, files.intern(format!("{SHIPPED}linux/state.h")), None).tokens;
    let tags = state.iter().filter_map(|token| Some((token.text.strip_prefix(STATE.as_bytes())?, token.text)));
    let stateful: FxHashMap<_, _> = tags.collect();
    let mut fitted: Vec<Token> = state;
    for item in items.iter().zip(kept).filter_map(|(item, is_kept)| is_kept.then_some(item)) {
        let own = &tokens[item.tokens.clone()];
        let Some(last) = own.last() else { continue };
        if item.name.is_some_and(|name| replaced.contains(name)) {
            let is_storage = |token: &&Token| token.text == b"static" || is_inline(token.text);
            fitted.extend(own.iter().filter(|token| !is_storage(token)).chain([&Token { text: b";", ..*last }]));
        } else if files.is_kernel_header(last.span.file) {
            add_state(&outline, item.tokens.clone(), &stateful, &mut fitted);
        } else {
            fitted.extend(own);
        }
    }
    Ok(forget_once_flags(&fitted))
}

/// Each use of a local in the section of such flags, or of that of `dev_err_once` and its kin, becomes a fresh object. Users
/// may clear the first kind at any time.
fn forget_once_flags<'t>(tokens: &[Token<'t>]) -> Vec<Token<'t>> {
    const SECTIONS: [&[u8]; 2] = [b"\".data.once\"", b"\".data..once\""];
    let either = lex(b"(_Bool){__cverify_was_done_once()}", 0, None).tokens;
    let (mut rewritten, mut flags) = (Vec::with_capacity(tokens.len()), Vec::<(&[u8], usize)>::new());
    let (mut depth, mut is_declaring) = (0, false);
    for token in tokens {
        is_declaring |=
            depth > 0 && token.text == b"__print_once" && rewritten.last().is_some_and(|it: &Token| it.text == b"bool");
        match token.text {
            b"{" => depth += 1,
            b"}" => {
                flags.retain(|flag| flag.1 < depth);
                depth = depth.saturating_sub(1);
            }
            text if SECTIONS.contains(&text) => is_declaring = depth > 0,
            b")" => {}
            name if std::mem::take(&mut is_declaring) => flags.extend(name.starts_with(b"__").then_some((name, depth))),
            name if flags.iter().any(|flag| flag.0 == name) => {
                rewritten.extend(either.iter().map(|it| Token { text: it.text, kind: it.kind, ..*token }));
                continue;
            }
            _ => {}
        }
        rewritten.push(*token);
    }
    rewritten
}

/// Copies a declaration. A struct that has only a typedef's name gets that as its tag, by which the models know it.
fn add_state<'t>(
    outline: &Outline<'t>,
    item: Range<usize>,
    stateful: &FxHashMap<&[u8], &'t [u8]>,
    fitted: &mut Vec<Token<'t>>,
) {
    let (open, tokens) = (outline.find(item.start, &[b"{", b";"]), outline.tokens);
    let close = outline.partner(open);
    let is_anonymous = outline.before(open) == b"struct";
    let tag = if is_anonymous { close + 1 } else { open.saturating_sub(1) };
    let Some(&state) = stateful.get(outline.text(tag)).filter(|_| close > open) else {
        return fitted.extend(&tokens[item]);
    };
    // A flexible array must stay last, or its elements would lie over the state.
    let ends_member = |&at: &usize| matches!(outline.text(at), b";" | b"{");
    let last = (open..close - 1).rfind(ends_member).map_or(close, |at| at + 1);
    let is_flexible = (last..close).any(|at| outline.text(at) == b"[" && matches!(outline.text(at + 1), b"]" | b"0"));
    let at = if is_flexible { last } else { close };
    fitted.extend(tokens[item.start..open].iter().chain(is_anonymous.then(|| &tokens[tag])).chain(&tokens[open..at]));
    let member: [&[u8]; 3] = [b"struct", state, b"cverify"];
    fitted.extend(member.map(|text| Token { text, ..tokens[tag] }));
    fitted.push(Token { text: b";", ..tokens[close] });
    fitted.extend(&tokens[at..item.end]);
}
