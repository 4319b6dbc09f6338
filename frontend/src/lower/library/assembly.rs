//! Inline assembly that has no instructions to speak of.

use cverify_model::Order;
use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::lower::types::Type;
use crate::lower::{Lowering, Result};

/// Instructions that do nothing under sequential consistency.
const IDLE_INSTRUCTIONS: [&str; 7] = ["nop", "rep", "pause", "yield", "mfence", "lfence", "sfence"];

impl<'a> Lowering<'a> {
    /// `asm` with these arguments: the template, then a constraint and an operand in turn.
    pub fn assembly(&mut self, arguments: &'a [Node<Expression>]) -> Result<()> {
        let template = arguments.first().map(|template| self.literal_text(template)).transpose()?.unwrap_or_default();
        let mut words = template.split([' ', '\t', '\n', ';']).filter(|word| !word.is_empty());
        if !words.all(|word| IDLE_INSTRUCTIONS.contains(&word)) {
            if self.kernel.is_some() {
                return self.kernel_assembly(&template, &arguments[1..]);
            }
            self.unsupported("inline assembly", Type::void());
            return Ok(());
        }
        for (instruction, order) in
            [("mfence", Order::Sequential), ("lfence", Order::ReadBarrier), ("sfence", Order::WriteBarrier)]
        {
            self.fence(if template.contains(instruction) { order } else { Order::Relaxed });
        }
        let (mut outputs, mut copies) = (Vec::new(), Vec::new());
        for pair in arguments.get(1..).unwrap_or_default().chunks_exact(2) {
            let constraint = self.literal_text(&pair[0])?;
            // With no instruction, nothing is clobbered and no label is gone to.
            if constraint == "clobber" || constraint == "goto" {
                continue;
            }
            if constraint.starts_with(['=', '+']) {
                let place = self.place(&pair[1]).map(|place| self.freeze_place(place))?;
                // With no instruction to write it, a register that is only an output holds what it happens to.
                outputs.push(Some(place).filter(|_| constraint.starts_with('=') && !constraint.ends_with('m')));
                continue;
            }
            let input = self.value(&pair[1])?;
            match constraint.parse().ok().and_then(|tied: usize| outputs.get_mut(tied)?.take()) {
                Some(output) => copies.push((output, self.snapshot(input)?)),
                None if constraint == "m" => {}
                None => self.discard(input),
            }
        }
        copies.into_iter().try_for_each(|(output, input)| self.store(output, input))?;
        outputs.into_iter().flatten().try_for_each(|output| {
            let garbage = self.arbitrary(output.ty.unqualified(), "asm")?;
            self.store(output, garbage)
        })
    }
}
