//! Emits jumps, with the cleanups and lifetimes of the blocks that they leave and enter.

use lang_c::ast::Expression;
use lang_c::span::Node;
use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Expr, Instruction, Scalar, Terminator};
use crate::lower::state::{Destination, Goto, Label, Mode, Obligation, OpenBlock, Owed, Point, Scope, Target, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold, text};

/// The value of the first `&&label` in a function; the others follow it.
const FIRST_LABEL_ADDRESS: u128 = 0x100;

impl<'a> Lowering<'a> {
    pub fn open_scope(&mut self) {
        let jumps = &mut self.body.jumps;
        jumps.open.push(OpenBlock { serial: jumps.closed_at.len(), owed: jumps.owed, labels: FxHashMap::default() });
        jumps.closed_at.push(usize::MAX);
        self.body.scopes.push(Scope::default());
    }

    pub fn close_scope(&mut self) -> Result<()> {
        let jumps = &mut self.body.jumps;
        let block = jumps.open.pop().expect("a scope is open");
        jumps.closed_at[block.serial] = jumps.closed_at.len();
        jumps.closed_at.push(0);
        let inside = jumps.target(self.body.current);
        jumps.owed = block.owed;
        self.body.scopes.pop();
        self.cross(inside, self.body.jumps.target(self.body.current))
    }

    pub fn owe(&mut self, obligation: Obligation) {
        let (jumps, is_object) = (&self.body.jumps, matches!(obligation, Obligation::Leave(_)));
        // What the function's outermost block declares lives until it returns.
        let lives_on = jumps.open.len() == 1 && is_object;
        let Some(block) = jumps.open.last().filter(|_| !lives_on).map(|block| block.serial) else { return };
        let follows_label = jumps.labels.iter().filter_map(|label| label.target).any(|at| jumps.contains(block, at));
        let kept = (is_object && follows_label).then(|| self.body.temporary(Scalar::Bool));
        let jumps = &mut self.body.jumps;
        jumps.tree.push(Owed { obligation, parent: jumps.owed, block, kept });
        jumps.owed = Some(jumps.tree.len() - 1);
    }

    pub fn run_cleanups(&mut self) -> Result<()> {
        let all: Vec<_> = self.body.jumps.ancestors(self.body.jumps.owed).map(|owed| owed.obligation.clone()).collect();
        all.into_iter().filter(|owed| matches!(owed, Obligation::Call(..))).try_for_each(|owed| self.settle(owed))
    }

    fn settle(&mut self, obligation: Obligation) -> Result<()> {
        match obligation {
            Obligation::Leave(object) => self.emit(Instruction::Leave(object)),
            Obligation::Free(pointer) => self.emit(Instruction::Free { pointer, stack: true }),
            Obligation::Call(function, argument) => self.call_pointer(function, vec![argument]).map(drop)?,
        }
        Ok(())
    }

    /// Emits what lies between two points.
    fn cross(&mut self, from: Target, to: Target) -> Result<()> {
        let (mut source, mut target, mut entered) = (from.owed, to.owed, Vec::new());
        // A parent's index is below its child's, so the higher of the two is never the common ancestor.
        while let Some(node) = source.max(target).filter(|_| source != target) {
            let Owed { ref obligation, parent, block, kept } = self.body.jumps.tree[node];
            let obligation = obligation.clone();
            let stays_in_block = [from, to].iter().all(|point| self.body.jumps.contains(block, *point));
            if source < target {
                target = parent;
                entered.push((obligation, kept.filter(|_| stays_in_block)));
            } else {
                source = parent;
                // An object outlives a jump back over its declaration (C11 6.2.4).
                for kept in kept.into_iter() {
                    self.emit(Instruction::Set(kept, Expr::Bool(stays_in_block)));
                }
                if !(stays_in_block && matches!(obligation, Obligation::Leave(_))) {
                    self.settle(obligation)?;
                }
            }
        }
        for (obligation, kept) in entered.into_iter().rev() {
            match obligation {
                Obligation::Leave(object) => match kept {
                    None => self.emit(Instruction::Enter(object)),
                    Some(kept) => self.when(fold::not(Expr::Temp(kept)), |this| {
                        this.emit(Instruction::Enter(object));
                        Ok(())
                    })?,
                },
                Obligation::Free(_) => return Err(self.problem("this jumps into the scope of a variable-length array")),
                Obligation::Call(..) => {}
            }
        }
        Ok(())
    }

    pub fn jump(&mut self, to: Target) -> Result<()> {
        self.cross(self.body.jumps.target(self.body.current), to)?;
        self.diverge(Terminator::Goto(to.block));
        Ok(())
    }

    /// A block that goes from the point `from` to `to`.
    pub fn bridge(&mut self, from: Target, to: Target) -> Result<BlockId> {
        if from.owed == to.owed {
            return Ok(to.block);
        }
        let bridge = self.body.new_block();
        let resume = std::mem::replace(&mut self.body.current, bridge);
        self.cross(from, to)?;
        self.terminate(Terminator::Goto(to.block));
        self.body.current = resume;
        Ok(bridge)
    }

    /// Starts a block that jumps can reach.
    pub fn landing(&mut self) -> Target {
        let block = self.body.new_block();
        self.fall_into(block);
        self.body.jumps.target(block)
    }

    pub fn define_label(&mut self, name: &'a str) -> Result<()> {
        if self.body.mode != Mode::Run {
            return Ok(());
        }
        let (label, target) = (self.body.jumps.label(name), self.landing());
        if self.body.jumps.labels[label].target.replace(target).is_some() {
            return Err(self.problem(format!("the label `{}` is defined twice", text(name))));
        }
        if !self.body.library {
            self.body.jumps.unplaced.push(text(name));
        }
        Ok(())
    }

    pub fn label_address(&mut self, name: &'a str) -> Value {
        let label = self.body.jumps.label(name);
        if self.body.mode != Mode::Unevaluated {
            self.body.jumps.labels[label].address_taken.get_or_insert(self.body.offset);
        }
        let address = fold::int(FIRST_LABEL_ADDRESS + label as u128, self.pointer_bits());
        Value { ty: Type::void().pointer(), expr: fold::to_pointer(address) }
    }

    pub fn goto(&mut self, name: &'a str) {
        let label = self.body.jumps.label(name);
        self.leave_for(Destination::Label(label));
    }

    pub fn computed_goto(&mut self, address: &'a Node<Expression>) -> Result<()> {
        let address = self.value_as(address, &Type::word(false, self.model))?;
        self.leave_for(Destination::Computed(address));
        Ok(())
    }

    fn leave_for(&mut self, to: Destination) {
        let from = self.body.jumps.target(self.body.current);
        self.body.jumps.gotos.push(Goto { from, offset: self.body.offset, to });
        self.body.current = self.body.new_block();
    }

    /// Ends the blocks that end in a `goto`, now that all labels are known. The function's body begins at `start`.
    pub fn resolve_gotos(&mut self, start: Point) -> Result<()> {
        let flags: Vec<_> = self.body.jumps.tree.iter().filter_map(|owed| owed.kept).collect();
        self.back_at(start, |this| {
            for kept in flags.into_iter() {
                this.emit(Instruction::Set(kept, Expr::Bool(false)));
            }
        });
        let resume = self.body.current;
        for Goto { from, offset, to } in std::mem::take(&mut self.body.jumps.gotos) {
            self.body.current = from.block;
            self.at(offset, |this| {
                let terminator = match to {
                    Destination::Label(label) => Terminator::Goto(this.bridge(from, this.label_target(label)?)?),
                    Destination::Computed(address) => this.dispatch(from, address)?,
                };
                this.terminate(terminator);
                Ok(())
            })?;
        }
        self.body.current = resume;
        let mut taken =
            self.body.jumps.labels.iter().enumerate().filter_map(|(label, entry)| Some((label, entry.address_taken?)));
        match taken.find(|&(label, _)| self.body.jumps.labels[label].target.is_none()) {
            Some((label, offset)) => self.at(offset, |this| this.label_target(label).map(drop)),
            None => Ok(()),
        }
    }

    fn dispatch(&mut self, from: Target, value: Expr) -> Result<Terminator> {
        let mut cases = Vec::new();
        for label in 0..self.body.jumps.labels.len() {
            if self.body.jumps.labels[label].address_taken.is_some() {
                let address = FIRST_LABEL_ADDRESS + label as u128;
                cases.push((address, address, self.bridge(from, self.label_target(label)?)?));
            }
        }
        let default = self.body.new_block();
        let resume = std::mem::replace(&mut self.body.current, default);
        self.unsupported("a computed goto to anything but a label of this function", Type::void());
        self.body.current = resume;
        Ok(Terminator::Switch { value, cases, default })
    }

    fn label_target(&self, label: usize) -> Result<Target> {
        let labels = &self.body.jumps.labels;
        let Label { name, target, .. } = labels[label];
        let defined = labels.iter().filter(|label| label.target.is_some()).map(|label| label.name);
        target.ok_or_else(|| self.problem(format!("unknown label `{}`", text(name))).suggesting(name, defined))
    }
}
