//! The address of a freed block may be handed out again.
//!
//! Blocks never share a number, so reuse shows only where a program could tell: on some runs, a pointer into a freed
//! block compares equal to one at the same offset of a block that was allocated after that.

use cverify_model::{BLOCK_BITS, Expr, Model, Scope, Sort};

use super::layout::{declare, declare_arbitrary, hidden};
use super::operators::number;
use super::pointers::{block, offset};
use super::solver::SiteId;
use super::translator::Translator;
use super::{Facts, walk};
use crate::ir::{self, BinaryOp, Scalar};

const CLOCK_BITS: u32 = 32;

#[derive(Clone, Copy)]
pub struct Reuse {
    /// Arbitrary, and the same for a whole run.
    happens: Expr,
    /// How many blocks have been freed.
    clock: Expr,
    /// For each block, one more than the clock at its allocation, and at its end; 0 before those.
    born: Expr,
    died: Expr,
}

/// Whether one operand may point into a freed block, and the other into another heap block.
fn may_tell(facts: &Facts, left: &ir::Expr, right: &ir::Expr) -> bool {
    let is_heap = |site: &SiteId| facts.points_to.is_on_heap(*site);
    let one_way = |old, new| {
        let mut freed = facts.points_to.sites_of(old).filter(is_heap).filter(|site| facts.escapes[*site].dangles);
        let is_later =
            |old: SiteId, new: SiteId| facts.escapes[new].follows_free && (old != new || facts.escapes[new].repeats);
        freed.any(|old| facts.points_to.sites_of(new).filter(is_heap).any(|new| is_later(old, new)))
    };
    one_way(left, right) || one_way(right, left)
}

impl Reuse {
    /// `None` if the program cannot tell.
    pub fn new(facts: &Facts, model: &mut Model) -> Option<Reuse> {
        let can_tell = walk::nodes(facts.program.functions.iter().flat_map(walk::expressions))
            .any(|expr| matches!(expr, ir::Expr::Binary(BinaryOp::Equal, left, right) if may_tell(facts, left, right)));
        let times = Sort::Array { index: BLOCK_BITS, element: CLOCK_BITS };
        can_tell.then(|| Reuse {
            happens: declare_arbitrary(model, "addresses.reused", Sort::Bool),
            clock: declare(model, hidden("addresses.clock", Sort::Bits(CLOCK_BITS), Scope::Global)),
            born: declare(model, hidden("addresses.born", times, Scope::Global)),
            died: declare(model, hidden("addresses.died", times, Scope::Global)),
        })
    }
}

impl Translator<'_> {
    /// Notes the time at which a heap block is allocated or freed.
    pub fn stamp(&mut self, pointer: Expr, is_freed: bool) {
        let Some(Reuse { clock, born, died, .. }) = self.layout.reuse else { return };
        let (now, times) = (self.builder.read(clock) + number(1, CLOCK_BITS), if is_freed { died } else { born });
        self.builder.assign(times, self.builder.read(times).store(block(pointer), now));
        if is_freed {
            self.builder.assign(clock, now);
        }
    }

    /// Whether two different pointers, or the integers made of them, are one address.
    pub fn is_reused(&self, operands: [&ir::Expr; 2], values: [Expr; 2]) -> Expr {
        let Some(reuse) = self.layout.reuse.filter(|_| may_tell(self.facts, operands[0], operands[1])) else {
            return Expr::bool(false);
        };
        let [first, second] = match self.scalar_of(operands[1]) {
            Scalar::Pointer => values,
            Scalar::Int(bits) if bits >= self.facts.program.pointer_bits => {
                values.map(|integer| self.unpack(integer.extract(0, self.facts.program.pointer_bits)))
            }
            _ => return Expr::bool(false),
        };
        let time = |times, pointer| self.builder.read(times).select(block(pointer));
        let follows =
            |old, new| time(reuse.died, old).is_nonzero().and(time(reuse.died, old).ult(time(reuse.born, new)));
        reuse.happens.and(follows(first, second).or(follows(second, first))).and(offset(first).equals(offset(second)))
    }
}
