//! What the readers of PNML and of property sets share.

use cverify_model::text::{MAX_NESTING, TextError};
use roxmltree::{Document, Node};

pub type Read<T> = Result<T, TextError>;

/// Parses a document whose root has this name.
pub fn parse<'a>(text: &'a str, root: &str) -> Read<Document<'a>> {
    refuse_deep_nesting(text)?;
    let document = Document::parse(text).map_err(|error| {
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
