//! GNU C's nested functions, which lang-c parses as a marked declaration and a block.

use super::{Context, Rewriter, marker};
use crate::error::Problem;
use crate::syntax::outline::is_attribute;

impl Rewriter<'_> {
    /// Where the body opens, if a function is defined at `start`.
    fn nested_body(&self, start: usize) -> Option<usize> {
        let outline = &self.outline;
        let is_specifier = matches!(outline.text(start), b"auto" | b"inline" | b"__inline__");
        if !outline.may_start_type(start) && !is_specifier {
            return None;
        }
        let body = outline.find(start, &[b";", b"=", b"{"]);
        if (outline.text(body), outline.before(body)) != (b"{", b")") {
            return None;
        }
        let parameters = outline.partner(body - 1);
        let follows_name = outline.is_word(parameters - 1) || outline.before(parameters) == b")";
        (follows_name && !is_attribute(outline.before(parameters))).then_some(body)
    }

    /// Rewrites the function that is defined at `start`, if one is, and returns the index after it.
    pub(super) fn nested_function(&mut self, start: usize) -> Result<Option<usize>, Problem> {
        let Some(body) = self.nested_body(start) else { return Ok(None) };
        self.sequence(start..body, Context::Inner)?;
        self.insert(&format!("__attribute__(({})) ;", marker::NESTED));
        self.group(body, Context::Block).map(Some)
    }
}
