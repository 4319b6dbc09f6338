//! Emits jumps, with the cleanups and lifetimes of the blocks that they leave and enter.

use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::ir::{BlockId, Expr, Instruction, Terminator};
use crate::lower::state::{Destination, Goto, Label, Mode, Obligation, Owed, Point, Target, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold, text};

/// The value of the first `&&label` in a function; the others follow it.
const FIRST_LABEL_ADDRESS: u128 = 0x100;

impl<'a> Lowering<'a> {
    pub fn close_scope(&mut self) -> Result<()> {
        let jumps = &mut self.body.jumps;
        let block = jumps.open.pop().expect("a scope is open");
        jumps.closed_at[block.serial] = jumps.closed_at.len();
        jumps.closed_at.push(0);
        let inside = jumps.target(self.body.current);
        jumps.owed = block.owed;
        self.body.scopes.pop();
        self.cross(inside, self.body.here())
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
                if let Some(kept) = kept {
                    self.emit(Instruction::Set(kept, Expr::Bool(stays_in_block)));
                }
                if !(stays_in_block && matches!(obligation, Obligation::Leave(_))) {
                    self.settle(obligation)?;
                }
            }
        }
        for entered in entered.into_iter().rev() {
            match entered {
                (Obligation::Leave(object), None) => self.emit(Instruction::Enter(object)),
                (Obligation::Leave(object), Some(kept)) => {
                    self.when(fold::not(Expr::Temp(kept)), |this| this.emit(Instruction::Enter(object)))
                }
                (Obligation::Free(_), _) => {
                    return Err(self.problem("this jumps into the scope of a variable-length array"));
                }
                (Obligation::Call(..), _) => {}
            }
        }
        Ok(())
    }

    pub fn jump(&mut self, to: Target) -> Result<()> {
        self.cross(self.body.here(), to)?;
        self.diverge(Terminator::Goto(to.block));
        Ok(())
    }

    /// A block that goes from the point `from` to `to`.
    pub fn bridge(&mut self, from: Target, to: Target) -> Result<BlockId> {
        if from.owed == to.owed {
            return Ok(to.block);
        }
        let bridge = self.body.new_block();
        self.in_block(bridge, |this| this.cross(from, to).map(|()| this.terminate(Terminator::Goto(to.block))))?;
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
        let entry = &mut self.body.jumps.labels[label];
        if entry.target.replace(target).is_some() || entry.outer.is_some() {
            return Err(self.problem(format!("the label `{}` is defined twice", text(name))));
        }
        if !self.body.library {
            self.body.jumps.unplaced.push(text(name));
        }
        Ok(())
    }

    pub fn label_address(&mut self, name: &'a str) -> Value {
        let label = self.body.jumps.label(name);
        if let Some(outer) = &self.body.jumps.labels[label].outer {
            return outer.address.clone();
        }
        if self.body.mode != Mode::Unevaluated {
            self.body.jumps.labels[label].address_taken.get_or_insert(self.body.offset);
        }
        let address = fold::int(FIRST_LABEL_ADDRESS + label as u128, self.pointer_bits());
        Value::pointer(fold::to_pointer(address))
    }

    pub fn computed_goto(&mut self, address: &'a Node<Expression>) -> Result<()> {
        let address = self.value_as(address, &Type::word(false, self.abi))?;
        self.body.leave_for(Destination::Computed(address));
        Ok(())
    }

    /// Ends the blocks that end in a `goto`, now that all labels are known. The function's body begins at `start`.
    pub fn resolve_gotos(&mut self, start: Point) -> Result<()> {
        let flags: Vec<_> = self.body.jumps.tree.iter().filter_map(|owed| owed.kept).collect();
        self.back_at(start, |this| {
            for kept in flags {
                this.emit(Instruction::Set(kept, Expr::Bool(false)));
            }
        });
        let resume = self.body.current;
        for Goto { from, offset, to } in std::mem::take(&mut self.body.jumps.gotos) {
            self.body.current = from.block;
            self.at(offset, |this| {
                let terminator = match to {
                    Destination::Label(label) => this.goto(from, label)?,
                    Destination::FromNested(label) => this.arrival_from_nested(from, label)?,
                    Destination::Computed(address) => this.dispatch(from, address)?,
                };
                this.terminate(terminator);
                Ok(())
            })?;
        }
        self.body.current = resume;
        let mut addressed = self.body.jumps.addressed_labels().into_iter();
        addressed.try_for_each(|(label, offset)| self.at(offset, |this| this.label_target(label).map(drop)))
    }

    fn goto(&mut self, from: Target, label: usize) -> Result<Terminator> {
        let Some(outer) = self.body.jumps.labels[label].outer.clone() else {
            return Ok(Terminator::Goto(self.bridge(from, self.label_target(label)?)?));
        };
        self.call_library("__cverify_long_jump", vec![outer.buffer, self.int(1)])?;
        Ok(Terminator::Return(None))
    }

    /// The function is defined at `from`. It is not known which later declarations a run has passed when it jumps.
    fn arrival_from_nested(&self, from: Target, label: usize) -> Result<Terminator> {
        let to = self.label_target(label)?;
        let objects = |at: Target| {
            let owed = self.body.jumps.ancestors(at.owed);
            owed.filter(|it| !matches!(it.obligation, Obligation::Call(..))).map(std::ptr::from_ref)
        };
        if !objects(to).all(|it| objects(from).any(|alive| alive == it)) {
            return Err(self.problem("a nested function cannot jump past a declaration after it"));
        }
        Ok(Terminator::Goto(to.block))
    }

    fn dispatch(&mut self, from: Target, value: Expr) -> Result<Terminator> {
        let mut cases = Vec::new();
        for (label, _) in self.body.jumps.addressed_labels() {
            let address = FIRST_LABEL_ADDRESS + label as u128;
            cases.push((address, address, self.bridge(from, self.label_target(label)?)?));
        }
        let default = self.body.new_block();
        let what = "a computed goto to anything but a label of this function";
        self.in_block(default, |this| this.unsupported(what, Type::void()));
        Ok(Terminator::Switch { value, cases, default })
    }

    fn label_target(&self, label: usize) -> Result<Target> {
        let labels = &self.body.jumps.labels;
        let Label { name, target, .. } = labels[label];
        let defined = labels.iter().filter(|label| label.target.is_some()).map(|label| label.name);
        target.ok_or_else(|| self.problem(format!("unknown label `{}`", text(name))).suggesting(name, defined))
    }
}
