//! Steps that keep a shape's meaning: dropping what cannot be reached, and moving concrete nodes into trees.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::grammar::{Cell, Counts, Field, Node, Precision, Shape, counts_of, reachable};

/// A tree, by the concrete node and field from which it hangs.
pub struct Tree<'a> {
    holder: usize,
    starts: &'a BTreeSet<usize>,
    pub counts: Counts,
}

#[derive(PartialEq)]
enum Owner {
    ConcreteNode(usize, Field),
    Tree,
}

impl Shape {
    pub fn trees(&self) -> Vec<Tree<'_>> {
        let (counts, nodes) = (self.counts(), self.concrete_nodes.iter().enumerate());
        let slots = nodes.flat_map(|(holder, node)| node.children.values().map(move |starts| (holder, starts)));
        slots.map(|(holder, starts)| Tree { holder, starts, counts: counts_of(&counts, starts) }).collect()
    }

    /// The concrete nodes to which one points, itself or by way of a tree. `leads_to` says whether a tree's pointers to
    /// a concrete node count, and `leads_back` whether the way up from such a pointer does.
    fn successors(
        &self,
        from: usize,
        trees: &[Tree],
        leads_to: impl Fn(&Tree, usize) -> bool,
        leads_back: impl Fn(&Tree) -> bool,
    ) -> Vec<usize> {
        let node = &self.concrete_nodes[from];
        let mut successors: Vec<usize> = node.references().map(|(_, to)| to).collect();
        for tree in trees {
            if tree.holder == from {
                successors.extend((0..self.concrete_nodes.len()).filter(|&to| leads_to(tree, to)));
            } else if leads_to(tree, from) && node.has_referrer() && leads_back(tree) {
                successors.push(tree.holder);
            }
        }
        successors
    }

    /// Whether, in every heap of the shape, each block that `is_owned` can be reached from the concrete nodes `kept`
    /// through blocks that are owned or kept. Only owned blocks of a tree may have pointers.
    pub fn reaches_all(&self, kept: &BTreeSet<usize>, pointed_to: &[usize], is_owned: impl Fn(&Node) -> bool) -> bool {
        let trees = self.trees();
        let mut reached = BTreeSet::new();
        let mut pending: Vec<usize> = kept.iter().chain(pointed_to).copied().collect();
        while let Some(at) = pending.pop() {
            if (kept.contains(&at) || is_owned(&self.concrete_nodes[at])) && reached.insert(at) {
                let surely = |tree: &Tree, to: usize| tree.counts[to].0 > 0;
                pending.extend(self.successors(at, &trees, surely, |tree| self.leads_up(tree, at)));
            }
        }
        let owns_any =
            |tree: &Tree| reachable(&self.grammar, tree.starts).iter().any(|&at| is_owned(&self.grammar[at]));
        self.nodes_where(&is_owned).all(|at| reached.contains(&at))
            && trees.iter().all(|tree| reached.contains(&tree.holder) || !owns_any(tree))
    }

    /// Whether each block on the tree's way to the concrete node points to its parent.
    fn leads_up(&self, tree: &Tree, target: usize) -> bool {
        let counts = self.counts();
        let mut on_the_way = reachable(&self.grammar, tree.starts).into_iter().filter(|&at| counts[at][target].1 > 0);
        on_the_way.all(|at| self.grammar[at].cells.values().any(|cell| matches!(cell, Cell::Parent(_))))
    }

    /// Keeps the concrete nodes that may be reached, in the order in which a search from the variables meets them.
    pub fn renumber(&mut self, is_kept: impl Fn(&Node) -> bool) {
        let trees = self.trees();
        let mut kept: Vec<usize> = self.nodes_where(is_kept).collect();
        kept.sort_by_key(|&at| self.concrete_nodes[at].origin);
        let mut order: IndexSet<usize> = self.roots.iter().filter_map(Cell::target).chain(kept).collect();
        let mut next = 0;
        while let Some(&at) = order.get_index(next) {
            next += 1;
            order.extend(self.successors(at, &trees, |tree, to| tree.counts[to].1 > 0, |_| true));
        }
        self.concrete_nodes = order.iter().map(|&at| self.concrete_nodes[at].clone()).collect();
        let nodes = self.concrete_nodes.iter_mut().chain(&mut self.grammar);
        for cell in nodes.flat_map(|node| node.cells.values_mut()).chain(&mut self.roots) {
            if let Cell::ConcreteNode(at, offset) = *cell {
                // Only a nonterminal that is no longer used can point to a concrete node that is gone.
                *cell = order.get_index_of(&at).map_or(Cell::Any, |new| Cell::ConcreteNode(new, offset));
            }
        }
    }

    /// Moves into a tree, and leaves empty, each concrete node that `may_move` and has one pointer from above.
    pub fn fold(&mut self, precision: Precision, may_move: impl Fn(&Node) -> bool) {
        let mut free: Vec<usize> = self.nodes_where(|node| node.is_allocated() && may_move(node)).collect();
        free.retain(|&at| self.roots.iter().all(|root| root.target() != Some(at)));
        loop {
            let trees = self.trees();
            let found = free.iter().find_map(|&at| Some((at, self.owner(at, &trees, precision)?)));
            let Some((at, owner)) = found else { return };
            free.retain(|&other| other != at);
            self.move_into_tree(at, owner);
        }
    }

    /// Where the concrete node can hang, if every other pointer to it can be said as one that leads up.
    fn owner(&self, at: usize, trees: &[Tree], precision: Precision) -> Option<Owner> {
        let node = &self.concrete_nodes[at];
        let others = self.concrete_nodes.iter().enumerate().filter(|&(other, _)| other != at);
        let incoming =
            others.flat_map(|(other, from)| from.references().filter(|it| it.1 == at).map(move |it| (other, it.0)));
        let mut incoming: Vec<(usize, Field)> = incoming.collect();
        let rank = |field: Field| if precision.prefers_late_fields { -field.offset } else { field.offset };
        let owner = match trees.iter().filter(|tree| tree.counts[at].1 > 0).collect::<Vec<_>>()[..] {
            [] => {
                let leads_down = |&(from, field): &(usize, Field)| {
                    node.references().all(|(back, to)| to != from || rank(back) >= rank(field))
                };
                let (from, field) = incoming.iter().copied().filter(leads_down).min_by_key(|it| rank(it.1))?;
                incoming.retain(|&other| other != (from, field));
                incoming.iter().all(|other| other.0 != from).then_some(Owner::ConcreteNode(from, field))?
            }
            [tree] if tree.holder != at && tree.counts[at] == (1, 1) => Owner::Tree,
            _ => return None,
        };
        let can_refer_back = |&(from, _): &(usize, Field)| {
            node.references().filter(|it| it.1 == from).count() == 1
                && trees.iter().all(|tree| tree.counts[from].1 == 0)
        };
        let stays_unique = |(_, to): (Field, usize)| {
            to == at
                || matches!(owner, Owner::ConcreteNode(from, _) if from == to)
                || !self.concrete_nodes[to].has_referrer()
        };
        (incoming.iter().all(can_refer_back) && node.references().all(stays_unique)).then_some(owner)
    }

    fn move_into_tree(&mut self, moved: usize, owner: Owner) {
        let empty = Node::new(self.concrete_nodes[moved].origin);
        let mut node = std::mem::replace(&mut self.concrete_nodes[moved], empty);
        for cell in node.cells.values_mut() {
            *cell = match (&*cell, &owner) {
                (&Cell::ConcreteNode(to, offset), _) if to == moved => Cell::This(offset),
                (&Cell::ConcreteNode(to, offset), &Owner::ConcreteNode(from, _)) if to == from => Cell::Parent(offset),
                (&Cell::Referrer(offset), _) => Cell::Parent(offset),
                _ => continue,
            };
        }
        let nonterminal = BTreeSet::from([self.grammar.len()]);
        let concrete_nodes = self.concrete_nodes.iter_mut().enumerate().map(|(at, from)| (Some(at), from));
        for (at, from) in concrete_nodes.chain(self.grammar.iter_mut().map(|from| (None, from))) {
            for (&field, cell) in &mut from.cells {
                let Cell::ConcreteNode(to, offset) = *cell else { continue };
                let is_owner = at.is_none_or(|at| owner == Owner::ConcreteNode(at, field));
                if to == moved && is_owner {
                    *cell = Cell::Child(offset);
                    from.children.insert(field, nonterminal.clone());
                } else if to == moved {
                    *cell = Cell::Referrer(offset);
                }
            }
        }
        self.grammar.push(node);
    }
}
