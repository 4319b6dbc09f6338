//! CBMC's clauses, which follow a function's parameters or a loop's head.

use std::ops::Range;

use super::clauses::Contract;
use crate::syntax::outline::Outline;
use crate::syntax::token::spelled;

fn keyword(word: &[u8]) -> &[u8] {
    word.strip_prefix(b"__CPROVER_").unwrap_or_default()
}

pub fn is_clause(word: &[u8]) -> bool {
    matches!(keyword(word), b"requires" | b"ensures" | b"assigns" | b"frees" | b"loop_invariant" | b"decreases")
}

/// Each run of clauses, with the start of the declaration or the loop that it belongs to.
pub fn find(outline: &Outline) -> Vec<(Range<usize>, usize)> {
    let starts_clause = |at| is_clause(outline.text(at)) && outline.text(at + 1) == b"(";
    let (mut found, mut at) = (Vec::new(), 1);
    while at < outline.tokens.len() {
        let start = at;
        while starts_clause(at) {
            at = outline.skip(at + 1);
        }
        if at > start {
            found.push((start..at, subject(outline, start)));
        }
        at += 1;
    }
    found
}

fn subject(outline: &Outline, clauses: usize) -> usize {
    let mut start = outline.partner(clauses - 1);
    match (outline.text(start), outline.before(start)) {
        (b"do", _) => return start,
        (_, b"while") if outline.before(start - 1) == b"}" && outline.before(outline.partner(start - 2)) == b"do" => {
            return outline.partner(start - 2) - 1;
        }
        (_, b"for" | b"while") => return start - 1,
        _ => {}
    }
    while start > 0 && !matches!(outline.before(start), b";" | b"}" | b"{") {
        start = outline.partner(start - 1);
    }
    start
}

fn expression(outline: &Outline, range: Range<usize>, contract: &mut Contract) -> String {
    let (mut words, mut at) = (Vec::new(), range.start);
    while at < range.end {
        words.push(match keyword(outline.text(at)) {
            b"return_value" => "__cverify_result".into(),
            b"old" | b"loop_entry" => {
                let operand = at + 1..outline.skip(at + 1).min(range.end);
                at = operand.end - 1;
                contract.keep(&spelled(&outline.tokens[operand]))
            }
            _ => outline.tokens[at].spelling().into_owned(),
        });
        at += 1;
    }
    words.join(" ")
}

/// The start and the size of a part of memory.
fn target(outline: &Outline, range: Range<usize>) -> (String, String) {
    let operands =
        || outline.split(range.start + 2..range.end - 1, b",").into_iter().map(|it| spelled(&outline.tokens[it]));
    let first = || operands().next().unwrap_or_default();
    let (size, offset) =
        (|| format!("__CPROVER_OBJECT_SIZE({})", first()), || format!("__CPROVER_POINTER_OFFSET({})", first()));
    match keyword(outline.text(range.start)) {
        b"object_whole" | b"POINTER_OBJECT" => (format!("(char *)({}) - {}", first(), offset()), size()),
        b"object_from" => (first(), format!("{} - {}", size(), offset())),
        b"object_upto" => (first(), operands().nth(1).unwrap_or_default()),
        word => {
            let place = if word == b"typed_target" { first() } else { spelled(&outline.tokens[range.clone()]) };
            (format!("&({place})"), format!("sizeof({place})"))
        }
    }
}

/// Groups of `condition: targets`, where the condition may be left out.
fn read_assigns(outline: &Outline, inside: Range<usize>, contract: &mut Contract) {
    let mut ranges = Vec::new();
    for group in outline.split(inside, b";") {
        let colon = Some(outline.find(group.start, &[b":", b";"])).filter(|&colon| colon < group.end);
        let condition = colon.map_or("1".into(), |colon| spelled(&outline.tokens[group.start..colon]));
        for part in outline.split(colon.map_or(group.start, |colon| colon + 1)..group.end, b",") {
            let (start, bytes) = target(outline, part);
            let start = contract.keep(&format!("({condition}) ? (void *)({start}) : (void *)0"));
            ranges.push((start, contract.keep(&format!("({condition}) ? (__CPROVER_size_t)({bytes}) : 0"))));
        }
    }
    contract.assigns.get_or_insert_default().extend(ranges);
}

pub fn read(outline: &Outline, clauses: Range<usize>) -> Contract {
    let (mut contract, mut at) = (Contract::default(), clauses.start);
    while at < clauses.end {
        let (word, inside) = (keyword(outline.text(at)), at + 2..outline.partner(at + 1));
        at = inside.end + 1;
        match word {
            b"assigns" => read_assigns(outline, inside, &mut contract),
            b"frees" | b"decreases" => {}
            _ => {
                let condition = expression(outline, inside, &mut contract);
                match word {
                    b"requires" => contract.requires.push(condition),
                    b"ensures" => contract.ensures.push(condition),
                    _ => contract.invariants.push(condition),
                }
            }
        }
    }
    contract
}
