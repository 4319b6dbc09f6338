//! Lists what a run takes from outside, with bytes joined into text.

use super::ledger::Write;
use super::names::Names;
use crate::expr::mask;
use crate::{Input, Span, TraceInput};

/// The most values that one line of the list has.
const MAX_JOINED: usize = 256;

/// A value that a step has drawn, or has been the first to read.
pub enum Drawn<'a> {
    Chosen(&'a Input, u128),
    Found(Write),
}

pub struct Item {
    span: Span,
    name: String,
    value: String,
    bits: u128,
    is_byte: bool,
}

/// A chosen value goes by the name of the variable that the step puts it in. A model's own choices count only then.
pub fn items(
    span: Span,
    drawn: &[Drawn],
    writes: &[Write],
    names: &Names,
    width_of: impl Fn(&Write) -> u32,
) -> Vec<Item> {
    let mut free: Vec<&Write> = writes.iter().filter(|write| write.is_told).collect();
    let named = |write: &Write, is_byte: bool| {
        let (change, bits) = (write.change(names)?, write.bits?);
        // Which block a pointer leads to is no input.
        change.value.as_ref().filter(|value| !value.starts_with("block("))?;
        Some(Item { span, name: change.name, value: change.value?, bits, is_byte })
    };
    let item = |drawn: &Drawn| match *drawn {
        Drawn::Found(write) => named(&write, width_of(&write) == 8),
        Drawn::Chosen(input, bits) => {
            let width = input.sort.width();
            let holds_it =
                |write: &&Write| width_of(write) >= width && write.bits.map(|it| it & mask(width)) == Some(bits);
            let holder = free.iter().position(holds_it).filter(|_| width > 1 || input.notation.is_some());
            holder.and_then(|at| named(free.remove(at), width == 8)).or_else(|| {
                let (name, value) = (input.source.clone()?, names.value(bits, width, input.notation?));
                Some(Item { span, name, value, bits, is_byte: width == 8 })
            })
        }
    };
    drawn.iter().filter_map(item).collect()
}

fn indexed(name: &str) -> Option<(&str, u128)> {
    let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, index.parse().ok()?))
}

/// As a string of C, if most of the bytes are text.
fn text(items: &[&Item]) -> Option<String> {
    let bytes: Vec<u8> = items.iter().map(|item| item.is_byte.then_some(item.bits as u8)).collect::<Option<_>>()?;
    let letters = bytes.iter().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count();
    let escaped = bytes.iter().map(|&byte| match byte {
        b'\'' | b'"' | b'\\' | b'\n' | b'\r' | b'\t' | b' '..=b'~' => byte.escape_ascii().to_string(),
        _ => format!("\\{byte:03o}"),
    });
    (2 * letters > bytes.len()).then(|| escaped.collect())
}

fn line(items: &[&Item]) -> TraceInput {
    let (first, last) = (items[0], items[items.len() - 1]);
    let name = match indexed(&first.name).zip(indexed(&last.name)) {
        Some(((array, from), (_, to))) if from < to => format!("{array}[{from}..{to}]"),
        _ => first.name.clone(),
    };
    let value = match text(items) {
        Some(text) if items.len() == 1 => format!("{} '{text}'", first.value),
        Some(text) => format!("\"{text}\""),
        None => items.iter().map(|item| &*item.value).collect::<Vec<_>>().join(", "),
    };
    TraceInput { span: first.span, name, value }
}

/// One line for neighbouring cells of an array, and one for the values that a statement draws again and again.
pub fn join(items: &[Item]) -> Vec<TraceInput> {
    let mut groups: indexmap::IndexMap<(&str, Option<Span>), Vec<&Item>> = indexmap::IndexMap::new();
    for item in items {
        let key = indexed(&item.name).map_or((&*item.name, Some(item.span)), |(array, _)| (array, None));
        groups.entry(key).or_default().push(item);
    }
    let index = |item: &Item| indexed(&item.name).map(|it| it.1);
    let mut lines = Vec::new();
    for group in groups.values_mut() {
        group.sort_by_key(|item| index(item));
        let runs = group.chunk_by(|one, next| index(one).map(|it| it + 1) == index(next));
        lines.extend(runs.flat_map(|run| run.chunks(MAX_JOINED)).map(line));
    }
    lines
}

#[test]
fn bytes_are_joined_into_text_in_the_order_of_their_indices() {
    let cell = |(index, bits): (u32, u8)| Item {
        span: Span::default(),
        name: format!("line[{index}]"),
        value: bits.to_string(),
        bits: bits.into(),
        is_byte: true,
    };
    let lines = join(&[(1, b'"'), (0, b'{'), (2, 0), (7, 200), (8, 1), (10, b'a')].map(cell));
    let told: Vec<String> = lines.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    assert_eq!(told, [r#"line[0..2] = "{\"\000""#, "line[7..8] = 200, 1", "line[10] = 97 'a'"]);
}
