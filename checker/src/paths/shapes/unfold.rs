//! Takes one block out of a tree, from the top or from the bottom, in every way that the grammar allows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cverify_model::expr::{mask, signed};
use cverify_model::{BLOCK_BITS, Model, OFFSET_BITS, Sort, Value, VarId};

use super::grammar::{Cell, Field, Node, Origin, fixpoint, reachable};
use super::layout::Layout;
use crate::paths::data::{Datum, Scalar};
use crate::paths::machine::{Machine, State};

/// A field of a concrete node.
type Link = (usize, Field);

/// The blocks that a state's arrays leave out.
#[derive(Clone, Default)]
pub struct Folded {
    /// The number of each concrete node.
    pub blocks: Vec<u32>,
    pub grammar: Rc<[Node]>,
    /// The fields that hold a [`Cell::Child`], with its nonterminals, or a [`Cell::Referrer`].
    pub links: BTreeMap<Link, (Cell, BTreeSet<usize>)>,
}

/// A pointer may stand before its block, as on the way to an enclosing struct. It keeps the block's number there.
pub fn split_address(address: u128) -> (u32, i64) {
    ((address >> OFFSET_BITS) as u32, signed(address & mask(OFFSET_BITS), OFFSET_BITS) as i64)
}

fn address(block: u32, offset: i64) -> u128 {
    (u128::from(block) << OFFSET_BITS) | (offset as u128 & mask(OFFSET_BITS))
}

fn is_by_block(model: &Model, array: VarId) -> bool {
    matches!(model.variables[array].sort, Sort::Array { index: BLOCK_BITS, .. })
}

/// The block and field of a cell of one of the heap's arrays.
pub fn locate(model: &Model, array: VarId, index: u128) -> (u32, Field) {
    let (block, offset) = if is_by_block(model, array) { (index as u32, 0) } else { split_address(index) };
    (block, Field { offset, array })
}

impl Folded {
    pub fn link_at(&self, model: &Model, array: VarId, index: u128) -> Option<Link> {
        let (block, field) = locate(model, array, index);
        Some((self.blocks.iter().position(|&known| known == block)?, field))
            .filter(|link| self.links.contains_key(link))
    }

    pub fn unfold(&self, link: Link, state: &State, machine: &Machine, layout: &Layout) -> Vec<(State, Folded)> {
        let mut cases = Vec::new();
        let mut add = |change: &dyn Fn(&mut Writer)| {
            let (mut state, mut folded) = (state.clone(), self.clone());
            change(&mut Writer { machine, layout, state: &mut state, folded: &mut folded });
            cases.push((state, folded));
        };
        let (cell, starts) = &self.links[&link];
        if matches!(cell, Cell::Child(_)) {
            for &top in starts.iter() {
                add(&|writer| writer.take_top(link, top));
            }
            return cases;
        }
        let refers = |&at: &usize| self.grammar[at].references().any(|(_, to)| to == link.0);
        for (&tree, (_, starts)) in &self.links {
            for bottom in reachable(&self.grammar, starts).into_iter().filter(refers) {
                if starts.contains(&bottom) {
                    add(&|writer| writer.take_top(tree, bottom));
                }
                let (grammar, starts) = self.above(bottom, starts);
                if !starts.is_empty() {
                    add(&|writer| writer.take_bottom(tree, bottom, &grammar, &starts));
                }
            }
        }
        cases
    }

    /// The grammar with nonterminals added for the trees in which the next concrete node takes the place of `bottom`,
    /// which each tree has at most once; and those of them that stand for `starts`.
    fn above(&self, bottom: usize, starts: &BTreeSet<usize>) -> (Rc<[Node]>, BTreeSet<usize>) {
        let is_above = fixpoint(&self.grammar, false, |node, known| node.below().any(|at| at == bottom || known[at]));
        let mut grammar = self.grammar.to_vec();
        // For each nonterminal above: its copies, for the concrete node as its child and for it further down.
        let mut copies: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut unfinished = Vec::new();
        for (at, node) in self.grammar.iter().enumerate() {
            for (&field, below) in &node.children {
                let Cell::Child(offset) = node.cells[&field] else { unreachable!("only a child has nonterminals") };
                if below.contains(&bottom) {
                    let mut last = node.clone();
                    last.children.remove(&field);
                    last.cells.insert(field, Cell::ConcreteNode(self.blocks.len(), offset));
                    copies.entry(at).or_default().push(grammar.len());
                    grammar.push(last);
                }
                if below.iter().any(|&child| is_above[child]) {
                    copies.entry(at).or_default().push(grammar.len());
                    unfinished.push((grammar.len(), field));
                    grammar.push(node.clone());
                }
            }
        }
        let copies_of = |old: &BTreeSet<usize>| old.iter().filter_map(|at| copies.get(at)).flatten().copied().collect();
        for (copy, field) in unfinished {
            grammar[copy].children.entry(field).and_modify(|below| *below = copies_of(below));
        }
        (grammar.into(), copies_of(starts))
    }
}

/// Puts blocks into a state's arrays.
pub struct Writer<'a> {
    pub machine: &'a Machine<'a>,
    pub layout: &'a Layout,
    pub state: &'a mut State,
    pub folded: &'a mut Folded,
}

impl Writer<'_> {
    /// A new concrete node. It gets its number as an allocation would.
    pub fn add_block(&mut self, origin: Origin) -> usize {
        self.folded.blocks.push(match origin {
            Origin::Fixed(block) => block,
            Origin::Site(tag) => {
                let counter = self.layout.counters[&tag];
                let Scalar::Known(count) = self.machine.view(self.state, 0).scalar(self.machine.model.var(counter))
                else {
                    unreachable!("a path fixes whether an allocation succeeds")
                };
                self.machine.write(self.state, 0, counter, Datum::Scalar(Scalar::Known(count + 1)));
                (count as u32) << self.layout.tag_bits | tag
            }
        });
        self.folded.blocks.len() - 1
    }

    /// The value of a cell that needs no block around it. `sort` may be that of an array of such values.
    pub fn value(&mut self, cell: &Cell, sort: Sort) -> Scalar {
        let sort = if sort.is_array() { Sort::Bits(sort.width()) } else { sort };
        match cell {
            Cell::Number(bits) => Scalar::Known(*bits),
            Cell::ConcreteNode(at, offset) => Scalar::Known(address(self.folded.blocks[*at], *offset)),
            Cell::Any => Scalar::Open(self.state.fresh(sort)),
            Cell::Within(values) => {
                let symbol = self.state.fresh(sort);
                let (least, _) = values.intervals().next().expect("a path's ranges are not empty");
                self.state.constraints.sample.set(symbol, Value::Scalar(least));
                self.state.constraints.add(values.to_expr(symbol));
                Scalar::Open(symbol)
            }
            _ => unreachable!("{cell:?} is relative to a block"),
        }
    }

    fn set(&mut self, (at, field): Link, cell: &Cell) {
        let (model, block) = (self.machine.model, self.folded.blocks[at]);
        let index = if is_by_block(model, field.array) { block.into() } else { address(block, field.offset) };
        let value = self.value(cell, model.variables[field.array].sort);
        let mut memory = self.machine.view(self.state, 0).array(model.var(field.array));
        Rc::make_mut(&mut memory).store(Scalar::Known(index), value);
        self.machine.write(self.state, 0, field.array, Datum::Array(memory));
        self.folded.links.remove(&(at, field));
    }

    /// Gives a concrete node the cells of `node`. Without a concrete `parent`, the block above it is in a tree.
    pub fn fill(&mut self, at: usize, node: &Node, parent: Option<usize>) {
        for (&field, cell) in &node.cells {
            let link = (at, field);
            match (cell, parent) {
                (&Cell::This(offset), _) => self.set(link, &Cell::ConcreteNode(at, offset)),
                (&Cell::Parent(offset), Some(parent)) => self.set(link, &Cell::ConcreteNode(parent, offset)),
                (&Cell::Parent(offset) | &Cell::Referrer(offset), _) => {
                    self.folded.links.insert(link, (Cell::Referrer(offset), BTreeSet::new()));
                }
                (Cell::Child(_), _) => {
                    _ = self.folded.links.insert(link, (cell.clone(), node.children[&field].clone()))
                }
                _ => self.set(link, cell),
            }
        }
    }

    fn take(&mut self, nonterminal: usize, parent: Option<usize>) -> usize {
        let node = self.folded.grammar[nonterminal].clone();
        let at = self.add_block(node.origin);
        for (link, (cell, _)) in self.folded.links.clone() {
            if let (Cell::Referrer(offset), true) = (cell, node.references().any(|(_, to)| to == link.0)) {
                self.set(link, &Cell::ConcreteNode(at, offset));
            }
        }
        self.fill(at, &node, parent);
        at
    }

    fn take_top(&mut self, tree: Link, top: usize) {
        let Cell::Child(offset) = self.folded.links[&tree].0 else { unreachable!("a tree hangs from a child") };
        let at = self.take(top, Some(tree.0));
        self.set(tree, &Cell::ConcreteNode(at, offset));
    }

    fn take_bottom(&mut self, tree: Link, bottom: usize, grammar: &Rc<[Node]>, starts: &BTreeSet<usize>) {
        self.take(bottom, None);
        self.folded.grammar = grammar.clone();
        self.folded.links.entry(tree).and_modify(|(_, old)| old.clone_from(starts));
    }
}
