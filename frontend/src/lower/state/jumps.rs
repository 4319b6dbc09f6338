//! Labels, jumps, and what must happen when a jump leaves or enters a block.
//!
//! Each declaration that needs something done at the end of its block is a node of a tree, whose parent is the
//! declaration before it that is still in scope. A point in the code is a node; a jump undoes the nodes from its source
//! up to the common ancestor and enters those down to its target.

use rustc_hash::FxHashMap;

use super::value::Value;
use crate::ir::{BlockId, Expr, ObjectId, TempId, Text};
use crate::lower::types::Type;

#[derive(Clone)]
pub enum Obligation {
    Leave(ObjectId),
    /// A variable-length array.
    Free(Expr),
    /// A `cleanup` function and its argument.
    Call(Value, Value),
}

pub struct Owed {
    pub obligation: Obligation,
    pub parent: Option<usize>,
    /// The serial number of its block.
    pub block: usize,
    /// For an object with a label before it in its block: whether a jump back there has kept it alive.
    pub kept: Option<TempId>,
}

/// Where a jump may go.
#[derive(Clone, Copy)]
pub struct Target {
    pub block: BlockId,
    pub owed: Option<usize>,
    /// How many blocks had been opened when it was made.
    pub serial: usize,
}

pub struct OpenBlock<'a> {
    pub serial: usize,
    pub owed: Option<usize>,
    /// The labels declared with `__label__`.
    pub labels: FxHashMap<&'a str, usize>,
}

pub struct Label<'a> {
    pub name: &'a str,
    pub target: Option<Target>,
    /// The offset of the first `&&label`.
    pub address_taken: Option<usize>,
    /// It is a label of the function around this one.
    pub outer: Option<OuterLabel>,
}

#[derive(Clone)]
pub struct OuterLabel {
    pub address: Value,
    /// For `longjmp`.
    pub buffer: Value,
}

pub enum Destination {
    Label(usize),
    Computed(Expr),
    /// For a jump out of a nested function, which comes from any later point in the scope.
    FromNested(usize),
}

/// A `goto` from the end of a block.
pub struct Goto {
    pub from: Target,
    pub offset: usize,
    pub to: Destination,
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
    pub tree: Vec<Owed>,
    pub owed: Option<usize>,
    pub open: Vec<OpenBlock<'a>>,
    /// For each block, how many had been opened when it closed.
    pub closed_at: Vec<usize>,
    pub labels: Vec<Label<'a>>,
    function_labels: FxHashMap<&'a str, usize>,
    pub gotos: Vec<Goto>,
    /// Labels that wait for the next statement.
    pub unplaced: Vec<Text>,
    pub breaks: Vec<Target>,
    pub continues: Vec<Target>,
    pub switches: Vec<Switch>,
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

    pub fn ancestors(&self, node: Option<usize>) -> impl Iterator<Item = &Owed> {
        std::iter::successors(node.map(|node| &self.tree[node]), |owed| owed.parent.map(|parent| &self.tree[parent]))
    }

    pub fn has_cleanups(&self) -> bool {
        self.ancestors(self.owed).any(|owed| matches!(owed.obligation, Obligation::Call(..)))
    }

    pub fn label(&mut self, name: &'a str) -> usize {
        let local = self.open.iter().rev().find_map(|block| block.labels.get(name));
        local.or(self.function_labels.get(name)).copied().unwrap_or_else(|| {
            let label = self.new_label(name);
            self.function_labels.insert(name, label);
            label
        })
    }

    fn new_label(&mut self, name: &'a str) -> usize {
        self.labels.push(Label { name, target: None, address_taken: None, outer: None });
        self.labels.len() - 1
    }

    pub fn declare_local_label(&mut self, name: &'a str) {
        let label = self.new_label(name);
        self.open.last_mut().and_then(|block| block.labels.insert(name, label));
    }

    /// The labels whose address is taken, each with the offset where it first is.
    pub fn addressed_labels(&self) -> Vec<(usize, usize)> {
        self.labels.iter().enumerate().filter_map(|(label, entry)| Some((label, entry.address_taken?))).collect()
    }

    /// Blocks take their serial numbers when they open, and one more is spent when they close.
    pub fn contains(&self, block: usize, target: Target) -> bool {
        block < target.serial && target.serial <= self.closed_at[block]
    }
}

/// What code that is thrown away must not change.
pub struct Mark {
    owed: Option<usize>,
    gotos: usize,
    unplaced: Vec<Text>,
    switches: Vec<Switch>,
}
