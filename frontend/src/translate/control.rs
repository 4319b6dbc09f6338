//! Translates a function's blocks, each after those that lead to it.
//!
//! A step goes on from block to block. Where the ways of one step meet again they are merged, so that a library call or
//! a conditional expression stays one step; where different steps meet, and at the head of a loop, there is a location.

use cverify_analysis::FlowGraph;
use cverify_model::{Action, Expr, LocationId, LocationKind, Procedure};

use super::step::Step;
use super::translator::{Translator, model_span};
use super::walk;
use crate::ir::{Block, BlockId, Instruction, Terminator};
use crate::tuning::COPIES;

/// How runs enter a block.
#[derive(Clone)]
enum Entrance {
    Steps(Vec<Step>),
    LoopHead(LocationId),
}

fn first_span(block: &Block) -> cverify_model::Span {
    model_span(block.instructions.first().map_or(block.terminator.1, |(_, span)| *span))
}

impl Translator<'_> {
    pub fn procedure(mut self) -> Procedure {
        let blocks = &self.function.blocks;
        self.prologue();
        let order = self.function.reverse_postorder();
        let mut entrances = vec![Entrance::Steps(Vec::new()); blocks.len()];
        let mut seen = vec![false; blocks.len()];
        for &block in &order {
            seen[block] = true;
            for &next in walk::successors(&blocks[block].terminator.0) {
                if seen[next] && matches!(entrances[next], Entrance::Steps(_)) {
                    let head = self.builder.location(LocationKind::Plain);
                    self.builder.procedure.locations[head].span = first_span(&blocks[next]);
                    entrances[next] = Entrance::LoopHead(head);
                }
            }
        }
        self.go_to(BlockId(0), &mut entrances);
        for id in order {
            let block = &blocks[id];
            self.builder.span = first_span(block);
            let steps = match &mut entrances[id] {
                Entrance::LoopHead(head) => vec![Step::new(*head)],
                Entrance::Steps(steps) => self.meet(std::mem::take(steps), block),
            };
            for step in steps {
                self.builder.step = step;
                self.block(block, &mut entrances);
            }
        }
        let owner = self.facts.procedures[self.id].unwrap_or_default();
        self.temporaries.finish(self.builder.procedure, &self.builder.settings, owner, &mut self.output.model)
    }

    /// The steps with which a block is translated.
    fn meet(&mut self, mut steps: Vec<Step>, block: &Block) -> Vec<Step> {
        let mut instructions = block.instructions.iter().map(|(instruction, _)| instruction);
        let only_passes_on = block.instructions.is_empty() && matches!(block.terminator.0, Terminator::Goto(_));
        if steps.len() <= 1 || (only_passes_on && steps.len() <= COPIES) {
            return steps;
        }
        if !matches!(instructions.clone().next(), Some(Instruction::Statement | Instruction::Label(_))) {
            let mut merged: Vec<Step> = Vec::new();
            for step in steps {
                if !merged.iter_mut().rev().take(COPIES).any(|known| known.absorb(&step)) {
                    merged.push(step);
                }
            }
            steps = merged;
            let ends_step = |it: &Instruction| matches!(it, Instruction::Statement) || walk::callee(it).is_some();
            let may_copy =
                steps.len() <= COPIES && steps.iter().all(Step::begins_atomic) && !instructions.any(ends_step);
            if steps.len() == 1 || may_copy {
                return steps;
            }
        }
        let location = self.builder.location(LocationKind::Plain);
        for step in steps {
            self.builder.step = step;
            self.builder.finish(location, Action::None);
        }
        vec![Step::new(location)]
    }

    fn block(&mut self, block: &Block, entrances: &mut [Entrance]) {
        for (instruction, span) in &block.instructions {
            self.builder.move_to(model_span(*span));
            self.instruction(instruction, *span);
            if self.builder.is_dead() {
                return;
            }
        }
        let (terminator, span) = &block.terminator;
        if !matches!(terminator, Terminator::Goto(_)) {
            self.builder.move_to(model_span(*span));
        }
        match terminator {
            Terminator::Goto(next) => self.go_to(*next, entrances),
            Terminator::Branch(condition, then, otherwise) => {
                let condition = self.tested(condition);
                self.branch([(condition, *then), (!condition, *otherwise)], entrances);
            }
            Terminator::Switch { value, cases, default } => {
                let value = self.tested(value);
                let constant = |number| Expr::bits(number, value.width());
                let is_in = |&(low, high, block): &(u128, u128, BlockId)| {
                    let in_range = || (value - constant(low)).ule(constant(high.wrapping_sub(low)));
                    (if low == high { value.equals(constant(low)) } else { in_range() }, block)
                };
                let cases: Vec<_> = cases.iter().map(is_in).collect();
                let otherwise = Expr::all(cases.iter().map(|(condition, _)| !*condition));
                self.branch(cases.into_iter().chain([(otherwise, *default)]), entrances);
            }
            Terminator::Return(value) => self.epilogue(value.as_ref()),
            Terminator::ExitThread => {
                self.operation(Self::leave_frame);
                self.operation(Self::end_thread);
                self.end(LocationKind::ThreadEnd);
            }
            Terminator::ExitProgram => self.end(LocationKind::ProgramEnd),
            Terminator::Unsupported(reason) => self.end(LocationKind::Unsupported(reason.to_string())),
        }
    }

    fn tested(&mut self, value: &crate::ir::Expr) -> Expr {
        self.operation(|this| {
            let value = this.value(value);
            this.require_written(value, "a value that is branched on");
            this.builder.check_branch(value);
            this.builder.sequence_point();
            value
        })
    }

    fn branch(&mut self, ways: impl IntoIterator<Item = (Expr, BlockId)>, entrances: &mut [Entrance]) {
        let before = self.builder.step.clone();
        for (condition, next) in ways {
            self.builder.step = before.clone();
            self.builder.restrict(condition);
            self.go_to(next, entrances);
        }
    }

    fn go_to(&mut self, next: BlockId, entrances: &mut [Entrance]) {
        match &mut entrances[next] {
            _ if self.builder.is_dead() => {}
            Entrance::LoopHead(head) => self.builder.finish(*head, Action::None),
            Entrance::Steps(steps) => steps.push(self.builder.step.clone()),
        }
    }
}
