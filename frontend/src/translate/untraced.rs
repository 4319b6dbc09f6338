//! Heap blocks whose address is kept where the search for lost blocks cannot follow it: in bytes or a 32-bit integer.
//!
//! From then on such a block is never taken for lost. It was not if it is freed in the end; a program that ends
//! without freeing it gets no verdict.

use cverify_model::{Expr, Heap, POINTER_BITS};

use super::Facts;
use super::layout::Layout;
use super::operators::number;
use super::translator::Translator;
use super::walk;
use crate::ir::{Function, FunctionId, Instruction, Scalar, TempId};

/// Whether some variable that is no root may hold the address of a block that can be lost.
pub fn may_happen(facts: &Facts, layout: &Layout) -> bool {
    let (points_to, narrow) = (facts.points_to, layout.encoding.narrow);
    let is_owned = |site: super::solver::SiteId| layout.sites[site].owned;
    let in_memory = facts.cells.classes.iter().any(|class| {
        let is_traced = class.only_pointers || (!narrow && class.cells.width * 8 == i64::from(POINTER_BITS));
        !is_traced && class.held(points_to).any(is_owned)
    });
    let is_integer = |scalar| narrow && matches!(scalar, Scalar::Int(bits) if bits >= facts.program.pointer_bits);
    // A temporary matters only if it outlives its statement's other holders, as a result does.
    let in_result = |(id, function): (FunctionId, &Function)| {
        let holds = |temp: &TempId| {
            is_integer(function.temporaries[*temp]) && points_to.held_by_temporary(id, *temp).any(is_owned)
        };
        walk::instructions(function).any(|it| matches!(it, Instruction::Call { result: Some(temp), .. } if holds(temp)))
    };
    in_memory || FunctionId::enumerate(&facts.program.functions).any(in_result)
}

impl Translator<'_> {
    fn change_state(&mut self, pointer: Expr, from: u128, to: u128, count_by: i64) {
        let Some(count) = self.layout.untraced else { return };
        let has_changed = self.relist(pointer, from, to);
        self.when(has_changed, |this| {
            this.builder.assign(count, this.builder.read(count) + number(count_by, count.width()));
        });
    }

    /// The pointer is about to be kept as bits.
    pub fn stop_tracing(&mut self, pointer: Expr) {
        if self.runs && self.layout.untraced.is_some() {
            self.take_for_granted(
                "a heap block whose address is kept in bytes or in an integer is not lost on a run that never ends",
            );
            self.change_state(pointer, Heap::OWNED, Heap::ROOT, 1);
        }
    }

    /// A block that could have been lost is about to be freed.
    pub fn resume_tracing(&mut self, pointer: Expr) {
        self.change_state(pointer, Heap::ROOT, Heap::OWNED, -1);
    }

    pub fn require_all_traced(&mut self) {
        if let Some(count) = self.layout.untraced {
            let reason = "the loss of a heap block whose address is kept in bytes or in an integer is not modelled";
            self.builder.give_up(self.builder.read(count).is_nonzero(), reason);
        }
    }
}
