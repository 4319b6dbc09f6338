//! What the readers of PNML and of property sets share.

use cverify_model::text::{MAX_NESTING, TextError};
use roxmltree::{Document, Node, ParsingOptions};

use crate::net::MOST_TOKENS;

/// The most text that a document's entities may stand for.
const MAX_EXPANSION_MIB: usize = 64;
/// The parser expands at most so many entities for one reference in the document.
const EXPANSIONS_PER_REFERENCE: usize = 256;

pub type Read<T> = Result<T, TextError>;

/// Parses a document whose root has this name.
pub fn parse<'a>(text: &'a str, root: &str) -> Read<Document<'a>> {
    refuse_deep_nesting(text)?;
    check_declarations(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let place = error.pos();
        let line: usize = text.split_inclusive('\n').take(place.row as usize - 1).map(str::len).sum();
        let column: usize = text[line..].chars().take(place.col as usize - 1).map(char::len_utf8).sum();
        let message = error.to_string().replace(&format!(" at {place}"), "");
        TextError::new(line + column, format!("this is not well-formed XML: {message}"))
    })?;
    match document.root_element() {
        found if name(found) == root => Ok(document),
        found => Err(error(found, format!("expected <{root}>, found <{}>", name(found)))),
    }
}

/// The parser expands a DOCTYPE's internal entities whatever their size, loads nothing external, and skips the rest.
fn check_declarations(text: &str) -> Read<()> {
    let values = |keyword| text.match_indices(keyword).filter_map(|(at, _)| Some((at, first_literal(&text[at..])?)));
    if let Some((at, _)) = values("<!ATTLIST").next() {
        return Err(TextError::new(at, "a DOCTYPE's default values of attributes are not supported"));
    }
    if let Some((at, _)) = values("<!ENTITY").find(|(_, value)| value.matches('<').count() > MAX_NESTING) {
        return Err(TextError::new(at, format!("an entity has more than {MAX_NESTING} tags")));
    }
    let Some((at, longest)) = values("<!ENTITY").max_by_key(|(_, value)| value.len()) else { return Ok(()) };
    let nests = values("<!ENTITY").any(|(_, value)| value.contains('&'));
    let expansions = text.matches('&').count() * if nests { EXPANSIONS_PER_REFERENCE } else { 1 };
    if expansions.saturating_mul(longest.len()) > MAX_EXPANSION_MIB << 20 {
        return Err(TextError::new(
            at,
            format!("the entities may stand for more than {MAX_EXPANSION_MIB} MiB of text"),
        ));
    }
    Ok(())
}

/// The first quoted text in the declaration that starts here.
fn first_literal(declaration: &str) -> Option<&str> {
    let start = 1 + declaration[1..].find(['"', '\'', '<', '>'])?;
    let quote = declaration[start..].chars().next().filter(|mark| matches!(mark, '"' | '\''))?;
    declaration[start + 1..].split(quote).next()
}

/// The parser recurses on elements.
fn refuse_deep_nesting(text: &str) -> Read<()> {
    use quick_xml::events::Event;
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0usize);
    while depth <= MAX_NESTING {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
    Err(TextError::new(reader.buffer_position() as usize, format!("elements nest deeper than {MAX_NESTING} levels")))
}

pub fn error(node: Node, message: impl Into<String>) -> TextError {
    TextError::new(node.range().start, message)
}

/// Without its namespace, on which editors do not agree.
pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn elements<'a, 'b>(node: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(Node::is_element)
}

pub fn child<'a, 'b>(node: Node<'a, 'b>, wanted: &str) -> Option<Node<'a, 'b>> {
    elements(node).find(|&child| name(child) == wanted)
}

/// An element's own text, trimmed.
pub fn text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|part| part.text()).collect::<String>().trim().into()
}

/// A label's text, wherever the editor keeps it.
pub fn label(node: Node, wanted: &str) -> Option<String> {
    let Some(label) = child(node, wanted) else { return node.attribute(wanted).map(|text| text.trim().into()) };
    let holder = child(label, "text").or_else(|| child(label, "value")).unwrap_or(label);
    Some(label.attribute("value").map_or_else(|| text(holder), String::from)).filter(|text| !text.is_empty())
}

pub fn number(node: Node, wanted: &str) -> Read<Option<u64>> {
    let Some(text) = label(node, wanted) else { return Ok(None) };
    // PIPE writes the colour of its plain tokens before their number.
    match text.strip_prefix("Default,").unwrap_or(&text).trim().parse() {
        Ok(number @ 0..=MOST_TOKENS) => Ok(Some(number)),
        _ => Err(error(
            child(node, wanted).unwrap_or(node),
            format!("the {wanted} is `{text}`; expected a whole number from 0 to {MOST_TOKENS}"),
        )),
    }
}

pub fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Read<&'a str> {
    node.attribute(wanted).ok_or_else(|| error(node, format!("this <{}> has no `{wanted}`", name(node))))
}
