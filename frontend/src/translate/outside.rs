//! Pointers that come from outside the program.
//!
//! One may have any bits, and a comparison sees them all. Where it is first followed or moved it is null or leads to
//! memory, so that a test for null is enough to guard it.

use cverify_model::Expr;

use super::pointers::{self, block};
use super::solver::{SiteId, Target};
use super::sum::is_between;
use super::translator::Translator;
use super::{Facts, walk};
use crate::ir;

pub const OUTSIDE_POINTERS: &str =
    "a pointer from outside the program is null, or leads to memory of its own with any contents";

/// Linux maps nothing below this address, and error codes lie as near on the other side.
const UNMAPPED: i64 = 1 << 16;

/// Whether the program could tell that such memory has high addresses only.
pub fn are_read_as_numbers(facts: &Facts) -> bool {
    let has = |expr: &ir::Expr, wanted| facts.points_to.sites_of(expr).any(|site| site == wanted);
    let mut found = facts.program.pointer_bits == 32;
    for expr in facts.program.functions.iter().flat_map(walk::expressions) {
        walk::visit(expr, &mut |expr| match expr {
            ir::Expr::ToInteger(pointer) => found |= has(pointer, SiteId::OUTSIDE),
            ir::Expr::Binary(_, left, right) => {
                found |= [(left, right), (right, left)]
                    .iter()
                    .any(|it| has(it.0, SiteId::OUTSIDE) && has(it.1, SiteId::NUMERIC));
            }
            _ => {}
        });
    }
    found
}

impl Translator<'_> {
    /// `pointer` is the value of `base`, which is about to be followed or moved.
    pub fn trust_outside(&mut self, base: &ir::Expr, pointer: Expr) {
        if !self.runs || !self.facts.options.checks_memory || self.facts.program.is_driver {
            return;
        }
        let targets = self.facts.points_to.targets(base);
        // What has been moved may be null with an offset.
        let is_unmoved = |target: &Target| target.site != SiteId::NUMERIC && *target == Target::start_of(target.site);
        if !targets.iter().any(|target| target.site == SiteId::OUTSIDE) || !targets.iter().all(is_unmoved) {
            return;
        }
        // No move leads from another block to null.
        let is_far =
            Expr::bool(self.layout.shows_outside).and(!is_between(pointers::offset(pointer), -UNMAPPED, UNMAPPED - 1));
        self.builder.assume(Expr::any([!pointer.is_nonzero(), block(pointer).is_nonzero(), is_far]));
    }
}
