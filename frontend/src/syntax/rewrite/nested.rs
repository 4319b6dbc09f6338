//! GNU C's nested functions, which lang-c does not parse.

use super::{Rewriter, marker};
use crate::syntax::outline::is_attribute;

impl Rewriter<'_> {
    /// Drops the function that is defined at `start`, if one is, and returns the index after it. One that anything
    /// may name leaves a mark, by which the function around it is refused once that is needed.
    pub(super) fn nested_function(&mut self, start: usize) -> Option<usize> {
        let outline = &self.outline;
        if !outline.may_start_type(start) && !matches!(outline.text(start), b"auto" | b"inline" | b"__inline__") {
            return None;
        }
        let body = outline.find(start, &[b";", b"=", b"{"]);
        if (outline.text(body), outline.before(body)) != (b"{", b")") {
            return None;
        }
        let parameters = outline.partner(body - 1);
        let follows_name = outline.is_word(parameters - 1) || outline.before(parameters) == b")";
        if !follows_name || is_attribute(outline.before(parameters)) {
            return None;
        }
        let (name, end) = (outline.declared_name(start, body)?, outline.skip(body));
        let mut others = outline.tokens[..start].iter().chain(&outline.tokens[end..]);
        if others.any(|token| token.text == outline.text(name)) {
            self.replace(name, &format!("int __attribute__(({0})) {0}", marker::NESTED));
        }
        self.insert(";");
        Some(end)
    }
}
