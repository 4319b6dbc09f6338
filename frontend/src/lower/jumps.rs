//! Labels, jumps, and what must happen when a jump leaves or enters a block.
//!
//! Each declaration that needs something done at the end of its block is a node of a tree, whose parent is the
//! declaration before it that is still in scope. A point in the code is a node; a jump undoes the nodes from its source
//! up to the common ancestor and enters those down to its target.

use lang_c::ast::Expression;
use lang_c::span::Node;
use rustc_hash::FxHashMap;

use super::body::{Mode, Point, Value};
use super::scope::Scope;
use super::types::Type;
use super::{Lowering, Result, fold, text};
use crate::ir::{BlockId, Expr, Instruction, ObjectId, Scalar, TempId, Terminator, Text};

/// The value of the first `&&label` in a function; the others follow it.
const FIRST_LABEL_ADDRESS: u128 = 0x100;

#[derive(Clone)]
pub enum Obligation {
    Leave(ObjectId),
    /// A variable-length array.
    Free(Expr),
    /// A `cleanup` function and its argument.
    Call(Value, Value),
}

struct Owed {
    obligation: Obligation,
    parent: Option<usize>,
    /// The serial number of its block.
    block: usize,
    /// For an object with a label before it in its block: whether a jump back there has kept it alive.
    kept: Option<TempId>,
}

/// Where a jump may go.
#[derive(Clone, Copy)]
pub struct Target {
    pub block: BlockId,
    owed: Option<usize>,
    /// How many blocks had been opened when it was made.
    serial: usize,
}

struct OpenBlock<'a> {
    serial: usize,
    owed: Option<usize>,
    /// The labels declared with `__label__`.
    labels: FxHashMap<&'a str, usize>,
}

struct Label<'a> {
    name: &'a str,
    target: Option<Target>,
    /// The offset of the first `&&label`.
    address_taken: Option<usize>,
}

enum Destination {
    Label(usize),
    Computed(Expr),
}

/// A `goto` from the end of a block.
struct Goto {
    from: Target,
    offset: usize,
    to: Destination,
}

pub struct Switch {
    /// The point of the dispatch.
    pub from: Target,
    pub ty: Type,
    pub cases: Vec<(u128, u128, BlockId)>,
    pub default: Option<BlockId>,
}

#[derive(Default)]
pub struct Jumps<'a> {
    tree: Vec<Owed>,
    owed: Option<usize>,
    open: Vec<OpenBlock<'a>>,
    /// For each block, how many had been opened when it closed.
    closed_at: Vec<usize>,
    labels: Vec<Label<'a>>,
    function_labels: FxHashMap<&'a str, usize>,
    gotos: Vec<Goto>,
    /// Labels that wait for the next statement.
    pub unplaced: Vec<Text>,
    pub breaks: Vec<Target>,
    pub continues: Vec<Target>,
    pub switches: Vec<Switch>,
}

/// What code that is thrown away must not change.
pub struct Mark {
    owed: Option<usize>,
    gotos: usize,
    unplaced: Vec<Text>,
    switches: Vec<Switch>,
}

impl<'a> Jumps<'a> {
    pub fn set_aside(&mut self) -> Mark {
        let (unplaced, switches) = (std::mem::take(&mut self.unplaced), std::mem::take(&mut self.switches));
        Mark { owed: self.owed, gotos: self.gotos.len(), unplaced, switches }
    }

    pub fn take_back(&mut self, mark: Mark) {
        self.gotos.truncate(mark.gotos);
        (self.owed, self.unplaced, self.switches) = (mark.owed, mark.unplaced, mark.switches);
    }

    pub fn target(&self, block: BlockId) -> Target {
        Target { block, owed: self.owed, serial: self.closed_at.len() }
    }

    fn ancestors(&self, node: Option<usize>) -> impl Iterator<Item = &Owed> {
        std::iter::successors(node.map(|node| &self.tree[node]), |owed| owed.parent.map(|parent| &self.tree[parent]))
    }

    pub fn has_cleanups(&self) -> bool {
        self.ancestors(self.owed).any(|owed| matches!(owed.obligation, Obligation::Call(..)))
    }

    fn label(&mut self, name: &'a str) -> usize {
        let local = self.open.iter().rev().find_map(|block| block.labels.get(name));
        local.or(self.function_labels.get(name)).copied().unwrap_or_else(|| {
            let label = self.new_label(name);
            self.function_labels.insert(name, label);
            label
        })
    }

    fn new_label(&mut self, name: &'a str) -> usize {
        self.labels.push(Label { name, target: None, address_taken: None });
        self.labels.len() - 1
    }

    pub fn declare_local_label(&mut self, name: &'a str) {
        let label = self.new_label(name);
        self.open.last_mut().and_then(|block| block.labels.insert(name, label));
    }

    /// Blocks take their serial numbers when they open, and one more is spent when they close.
    fn contains(&self, block: usize, target: Target) -> bool {
        block < target.serial && target.serial <= self.closed_at[block]
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn open_scope(&mut self) {
        let jumps = &mut self.body.jumps;
        jumps.open.push(OpenBlock { serial: jumps.closed_at.len(), owed: jumps.owed, labels: FxHashMap::default() });
        jumps.closed_at.push(usize::MAX);
        self.body.scopes.push(Scope::default());
    }

    pub(super) fn close_scope(&mut self) -> Result<()> {
        let jumps = &mut self.body.jumps;
        let block = jumps.open.pop().expect("a scope is open");
        jumps.closed_at[block.serial] = jumps.closed_at.len();
        jumps.closed_at.push(0);
        let inside = jumps.target(self.body.current);
        jumps.owed = block.owed;
        self.body.scopes.pop();
        self.cross(inside, self.body.jumps.target(self.body.current))
    }

    pub(super) fn owe(&mut self, obligation: Obligation) {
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

    pub(super) fn run_cleanups(&mut self) -> Result<()> {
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
                kept.into_iter().for_each(|kept| self.emit(Instruction::Set(kept, Expr::Bool(stays_in_block))));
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

    pub(super) fn jump(&mut self, to: Target) -> Result<()> {
        self.cross(self.body.jumps.target(self.body.current), to)?;
        self.diverge(Terminator::Goto(to.block));
        Ok(())
    }

    /// A block that goes from the point `from` to `to`.
    pub(super) fn bridge(&mut self, from: Target, to: Target) -> Result<BlockId> {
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
    pub(super) fn landing(&mut self) -> Target {
        let block = self.body.new_block();
        self.fall_into(block);
        self.body.jumps.target(block)
    }

    pub(super) fn define_label(&mut self, name: &'a str) -> Result<()> {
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

    pub(super) fn label_address(&mut self, name: &'a str) -> Value {
        let label = self.body.jumps.label(name);
        if self.body.mode != Mode::Unevaluated {
            self.body.jumps.labels[label].address_taken.get_or_insert(self.body.offset);
        }
        let address = fold::int(FIRST_LABEL_ADDRESS + label as u128, self.pointer_bits());
        Value { ty: Type::void().pointer(), expr: fold::to_pointer(address) }
    }

    pub(super) fn goto(&mut self, name: &'a str) {
        let label = self.body.jumps.label(name);
        self.leave_for(Destination::Label(label));
    }

    pub(super) fn computed_goto(&mut self, address: &'a Node<Expression>) -> Result<()> {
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
    pub(super) fn resolve_gotos(&mut self, start: Point) -> Result<()> {
        let flags: Vec<_> = self.body.jumps.tree.iter().filter_map(|owed| owed.kept).collect();
        self.back_at(start, |this| {
            flags.into_iter().for_each(|kept| this.emit(Instruction::Set(kept, Expr::Bool(false))))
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
