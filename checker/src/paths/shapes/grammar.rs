//! A heap as materialised blocks, the concrete nodes, from which hang trees of other blocks, given by a grammar.
//!
//! A block in a tree has one pointer to it from above. It may point to itself, to the block above, and to concrete
//! nodes. A concrete node may point back to the one block in a tree that points to it. That covers singly and doubly
//! linked lists, circular ones, trees, and any nesting of them.

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::VarId;

use crate::paths::ranges::Ranges;

#[derive(Clone, Copy, Debug)]
pub struct Precision {
    /// A variable or field that has had more values than this becomes arbitrary.
    pub values: usize,
    /// Blocks with different data below them are kept apart.
    pub tells_contents: bool,
    /// Trees lower than this are kept apart by their height.
    pub heights: usize,
    /// Of two pointers that undo each other, the one at the higher offset leads down the tree.
    pub prefers_late_fields: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field {
    pub offset: i64,
    pub array: VarId,
}

/// A pointer has an offset into its block.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    Any,
    Number(u128),
    Within(Ranges),
    ConcreteNode(usize, i64),
    This(i64),
    Parent(i64),
    Child(i64),
    /// In a concrete node: to the one block in a tree that has a [`Cell::ConcreteNode`] for it.
    Referrer(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// A block whose number the program knows.
    Fixed(u32),
    /// One of the blocks of the site with this tag.
    Site(u32),
}

/// A concrete node, or a nonterminal of the grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub origin: Origin,
    pub cells: BTreeMap<Field, Cell>,
    /// For each [`Cell::Child`], the nonterminals that it may be. Every nonterminal derives some finite tree.
    pub children: BTreeMap<Field, BTreeSet<usize>>,
}

/// For each concrete node, the least and the most pointers to it in a tree; 2 stands for more too.
pub type Counts = Vec<(u8, u8)>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// The values of the variables.
    pub roots: Vec<Cell>,
    pub concrete_nodes: Vec<Node>,
    pub grammar: Vec<Node>,
}

impl Cell {
    /// The concrete node that it points to.
    pub fn target(&self) -> Option<usize> {
        if let Cell::ConcreteNode(target, _) = self { Some(*target) } else { None }
    }
}

impl Node {
    pub fn new(origin: Origin) -> Node {
        Node { origin, cells: BTreeMap::new(), children: BTreeMap::new() }
    }

    pub fn is_allocated(&self) -> bool {
        matches!(self.origin, Origin::Site(_))
    }

    /// The fields that point to concrete nodes, each with its target.
    pub fn references(&self) -> impl Iterator<Item = (Field, usize)> + '_ {
        self.cells.iter().filter_map(|(&field, cell)| Some((field, cell.target()?)))
    }

    pub fn has_referrer(&self) -> bool {
        self.cells.values().any(|cell| matches!(cell, Cell::Referrer(_)))
    }

    pub fn below(&self) -> impl Iterator<Item = usize> + '_ {
        self.children.values().flatten().copied()
    }
}

pub fn reachable(grammar: &[Node], starts: &BTreeSet<usize>) -> BTreeSet<usize> {
    let (mut reached, mut pending) = (starts.clone(), Vec::from_iter(starts.iter().copied()));
    while let Some(node) = pending.pop() {
        pending.extend(grammar[node].below().filter(|&child| reached.insert(child)));
    }
    reached
}

/// Applies `update` to each nonterminal's value until none changes.
pub fn fixpoint<T: Clone + PartialEq>(grammar: &[Node], start: T, update: impl Fn(&Node, &[T]) -> T) -> Vec<T> {
    let mut values = vec![start; grammar.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (at, node) in grammar.iter().enumerate() {
            let value = update(node, &values);
            changed |= values[at] != value;
            values[at] = value;
        }
    }
    values
}

/// The counts of a tree that starts with any of these nonterminals.
pub fn counts_of(counts: &[Counts], starts: &BTreeSet<usize>) -> Counts {
    let widest =
        |one: Counts, other: Counts| one.iter().zip(other).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).collect();
    starts.iter().map(|&start| counts[start].clone()).reduce(widest).expect("a child has a nonterminal")
}

impl Shape {
    pub fn size(&self) -> usize {
        self.concrete_nodes.len() + self.grammar.len()
    }

    /// The numbers of the concrete nodes that pass the test.
    pub fn nodes_where(&self, test: impl Fn(&Node) -> bool) -> impl Iterator<Item = usize> {
        (0..self.concrete_nodes.len()).filter(move |&at| test(&self.concrete_nodes[at]))
    }

    /// For each nonterminal.
    pub fn counts(&self) -> Vec<Counts> {
        fixpoint(&self.grammar, vec![(2, 0); self.concrete_nodes.len()], |node, counts| {
            let mut sum = vec![(0, 0); self.concrete_nodes.len()];
            let own = node.references().map(|(_, to)| (to, (1, 1)));
            let below = node.children.values().flat_map(|it| counts_of(counts, it).into_iter().enumerate());
            for (to, (least, most)) in own.chain(below) {
                sum[to] = (2.min(sum[to].0 + least), 2.min(sum[to].1 + most));
            }
            sum
        })
    }

    /// Adds the trees of a shape with the same concrete nodes.
    pub fn include(&mut self, other: &Shape, precision: Precision) {
        let shift = self.grammar.len();
        let shifted = |starts: &BTreeSet<usize>| starts.iter().map(|start| start + shift).collect::<BTreeSet<_>>();
        for node in &other.grammar {
            let children = node.children.iter().map(|(&field, starts)| (field, shifted(starts))).collect();
            self.grammar.push(Node { children, ..node.clone() });
        }
        for (own, theirs) in self.concrete_nodes.iter_mut().zip(&other.concrete_nodes) {
            own.children.iter_mut().for_each(|(field, starts)| starts.extend(shifted(&theirs.children[field])));
        }
        self.merge(precision);
    }

    /// Merges the nonterminals of each tree that look alike, and puts them in a fixed order. This is the only step that
    /// adds heaps, and it leaves finitely many grammars.
    pub fn merge(&mut self, precision: Precision) {
        let counts = self.counts();
        let contents = fixpoint(&self.grammar, BTreeSet::new(), |node, below| {
            let data =
                node.cells.iter().filter(|(_, cell)| precision.tells_contents && matches!(cell, Cell::Number(_)));
            let own = data.map(|(&field, cell)| (field.offset, cell.clone()));
            own.chain(node.below().flat_map(|child| below[child].iter().cloned())).collect()
        });
        let heights = fixpoint(&self.grammar, precision.heights, |node, heights| {
            let lowest = node.children.values().filter_map(|starts| starts.iter().map(|&start| heights[start]).min());
            lowest.max().map_or(0, |height| precision.heights.min(height + 1))
        });
        let old = std::mem::take(&mut self.grammar);
        let look = |at: usize| {
            let below: Vec<Counts> = old[at].children.values().map(|starts| counts_of(&counts, starts)).collect();
            (old[at].origin, &old[at].cells, below, &contents[at], heights[at])
        };
        for starts in self.concrete_nodes.iter_mut().flat_map(|node| node.children.values_mut()) {
            let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            for at in reachable(&old, starts).into_iter() {
                classes.entry(look(at)).or_default().push(at);
            }
            let numbered = (self.grammar.len()..).zip(classes.values());
            let new: BTreeMap<usize, usize> =
                numbered.flat_map(|(new, class)| class.iter().map(move |&at| (at, new))).collect();
            for class in classes.values() {
                let mut merged = Node { children: BTreeMap::new(), ..old[class[0]].clone() };
                for (&field, below) in class.iter().flat_map(|&at| &old[at].children) {
                    merged.children.entry(field).or_default().extend(below.iter().map(|child| new[child]));
                }
                self.grammar.push(merged);
            }
            *starts = starts.iter().map(|start| new[start]).collect();
        }
    }
}
