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
use crate::ir::{self, Instruction};

pub const OUTSIDE_POINTERS: &str =
    "a pointer from outside the program is null, or leads to memory of its own with any contents";

/// Linux maps nothing below this address, and error codes lie as near on the other side.
const UNMAPPED: i64 = 1 << 16;

/// What a program could tell of such pointers, so that it must not be taken for granted.
#[derive(Clone, Copy, Default)]
pub struct Sight {
    /// Whether their addresses are high.
    addresses: bool,
    /// What one is once it has been moved.
    moves: bool,
    /// It keeps null with an offset, which the points-to analysis does not tell from one of them.
    moved_null: bool,
}

fn is_moved_null(facts: &Facts, value: &ir::Expr) -> bool {
    match value {
        ir::Expr::Select(_, then, otherwise) => is_moved_null(facts, then) || is_moved_null(facts, otherwise),
        ir::Expr::Offset(..) | ir::Expr::Index { .. } => facts.points_to.sites_of(value).next().is_none(),
        _ => false,
    }
}

impl Sight {
    pub fn of(facts: &Facts) -> Sight {
        let mut sight = Sight { addresses: facts.program.pointer_bits < 64, ..Sight::default() };
        let is_numeric = |expr| facts.points_to.may_point_to(expr, SiteId::NUMERIC);
        for function in &facts.program.functions {
            let mut see = |pointer: &ir::Expr| {
                for target in facts.points_to.targets(pointer).into_iter().filter(|it| it.site == SiteId::OUTSIDE) {
                    sight.addresses = true;
                    sight.moves |= target != Target::start_of(SiteId::OUTSIDE);
                }
            };
            for expr in walk::nodes(walk::expressions(function)) {
                match expr {
                    ir::Expr::ToInteger(pointer) => see(pointer),
                    ir::Expr::Binary(_, left, right) => {
                        [(left, right), (right, left)]
                            .into_iter()
                            .filter(|it| is_numeric(it.1))
                            .for_each(|it| see(it.0));
                    }
                    _ => {}
                }
            }
            let stored = walk::instructions(function).flat_map(|instruction| match instruction {
                Instruction::Set(_, value) | Instruction::Store(_, value) => std::slice::from_ref(value),
                Instruction::Call { arguments, .. } => arguments,
                _ => &[],
            });
            let returned = function.blocks.iter().flat_map(|block| walk::tested(&block.terminator.0));
            sight.moved_null |= stored.chain(returned).any(|value| is_moved_null(facts, value));
        }
        sight
    }
}

impl Translator<'_> {
    /// As [`Self::trust_outside`], for a pointer that is about to be moved.
    pub fn trust_moved_outside(&mut self, base: &ir::Expr, pointer: Expr) {
        if !self.layout.sight.moves {
            self.trust_outside(base, pointer);
        }
    }

    /// `pointer` is the value of `base`, which is about to be followed.
    pub fn trust_outside(&mut self, base: &ir::Expr, pointer: Expr) {
        let sight = self.layout.sight;
        if !self.runs || !self.facts.options.checks_memory || self.facts.program.is_driver || sight.moved_null {
            return;
        }
        let targets = self.facts.points_to.targets(base);
        // What has been moved may be null with an offset.
        let is_unmoved = |target: &Target| target.site != SiteId::NUMERIC && *target == Target::start_of(target.site);
        if !targets.iter().any(|target| target.site == SiteId::OUTSIDE) || !targets.iter().all(is_unmoved) {
            return;
        }
        // No move leads from another block to null.
        let is_far = Expr::bool(sight.addresses).and(!is_between(pointers::offset(pointer), -UNMAPPED, UNMAPPED - 1));
        self.builder.assume(Expr::any([!pointer.is_nonzero(), block(pointer).is_nonzero(), is_far]));
    }
}
