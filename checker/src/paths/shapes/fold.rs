//! Steps that keep a shape's meaning: dropping what cannot be reached, and moving concrete nodes into trees.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::grammar::{Cell, Counts, Field, Node, Origin, Precision, Shape, counts_of, reachable};

/// A tree, by the concrete node and field from which it hangs.
struct Tree<'a> {
    concrete_node: usize,
    starts: &'a BTreeSet<usize>,
    counts: Counts,
}

enum Owner {
    ConcreteNode(usize, Field),
    Tree,
}

impl Shape {
    fn trees(&self) -> Vec<Tree<'_>> {
        let counts = self.counts();
        let slots = self
            .concrete_nodes
            .iter()
            .enumerate()
            .flat_map(|(concrete_node, node)| node.children.values().map(move |it| (concrete_node, it)));
        slots
            .map(|(concrete_node, starts)| Tree { concrete_node, starts, counts: counts_of(&counts, starts) })
            .collect()
    }

    fn rooted(&self) -> impl Iterator<Item = usize> + '_ {
        self.roots.iter().filter_map(|cell| {
            if let Cell::ConcreteNode(concrete_node, _) = cell { Some(*concrete_node) } else { None }
        })
    }

    /// Whether, in every heap of the shape, each block that `is_owned` can be reached from the concrete nodes `kept` through
    /// blocks that are owned or kept. Only owned blocks of a tree may have pointers.
    pub fn reaches_all(&self, kept: &BTreeSet<usize>, pointed_to: &[usize], is_owned: impl Fn(&Node) -> bool) -> bool {
        let trees = self.trees();
        let mut reached = BTreeSet::new();
        let mut pending: Vec<usize> = kept.iter().chain(pointed_to).copied().collect();
        while let Some(concrete_node) = pending.pop() {
            if !(kept.contains(&concrete_node) || is_owned(&self.concrete_nodes[concrete_node]))
                || !reached.insert(concrete_node)
            {
                continue;
            }
            pending.extend(self.concrete_nodes[concrete_node].references().map(|(_, next)| next));
            for tree in &trees {
                if tree.concrete_node == concrete_node {
                    pending.extend((0..self.concrete_nodes.len()).filter(|&next| tree.counts[next].0 > 0));
                } else if tree.counts[concrete_node].0 > 0
                    && self.concrete_nodes[concrete_node].has_referrer()
                    && self.leads_up(tree, concrete_node)
                {
                    pending.push(tree.concrete_node);
                }
            }
        }
        let owns_any =
            |tree: &Tree| reachable(&self.grammar, tree.starts).iter().any(|&at| is_owned(&self.grammar[at]));
        (0..self.concrete_nodes.len())
            .all(|concrete_node| reached.contains(&concrete_node) || !is_owned(&self.concrete_nodes[concrete_node]))
            && trees.iter().all(|tree| reached.contains(&tree.concrete_node) || !owns_any(tree))
    }

    /// Whether each block on the tree's way to the concrete node points to its parent.
    fn leads_up(&self, tree: &Tree, concrete_node: usize) -> bool {
        let counts = self.counts();
        let mut on_the_way =
            reachable(&self.grammar, tree.starts).into_iter().filter(|&at| counts[at][concrete_node].1 > 0);
        on_the_way.all(|at| self.grammar[at].cells.values().any(|cell| matches!(cell, Cell::Parent(_))))
    }

    /// Keeps the concrete nodes that may be reached, in the order in which a search from the variables meets them.
    pub fn renumber(&mut self, is_kept: impl Fn(&Node) -> bool) {
        let trees = self.trees();
        let mut kept: Vec<usize> = (0..self.concrete_nodes.len())
            .filter(|&concrete_node| is_kept(&self.concrete_nodes[concrete_node]))
            .collect();
        kept.sort_by_key(|&concrete_node| self.concrete_nodes[concrete_node].origin);
        let mut order: IndexSet<usize> = self.rooted().chain(kept).collect();
        let mut next = 0;
        while let Some(&concrete_node) = order.get_index(next) {
            next += 1;
            order.extend(self.concrete_nodes[concrete_node].references().map(|(_, other)| other));
            for tree in &trees {
                if tree.concrete_node == concrete_node {
                    order.extend((0..self.concrete_nodes.len()).filter(|&other| tree.counts[other].1 > 0));
                } else if tree.counts[concrete_node].1 > 0 && self.concrete_nodes[concrete_node].has_referrer() {
                    order.insert(tree.concrete_node);
                }
            }
        }
        self.concrete_nodes = order.iter().map(|&concrete_node| self.concrete_nodes[concrete_node].clone()).collect();
        let nodes = self.concrete_nodes.iter_mut().chain(&mut self.grammar);
        for cell in nodes.flat_map(|node| node.cells.values_mut()).chain(&mut self.roots) {
            if let Cell::ConcreteNode(concrete_node, offset) = *cell {
                // Only a nonterminal that is no longer used can point to a concrete node that is gone.
                *cell = order.get_index_of(&concrete_node).map_or(Cell::Any, |new| Cell::ConcreteNode(new, offset));
            }
        }
    }

    /// Moves into a tree each concrete node that `may_move` and that has one pointer from above. Such a concrete node is left empty.
    pub fn fold(&mut self, precision: Precision, may_move: impl Fn(&Node) -> bool) {
        let rooted: BTreeSet<usize> = self.rooted().collect();
        let is_free = |&concrete_node: &usize| {
            !rooted.contains(&concrete_node) && matches!(self.concrete_nodes[concrete_node].origin, Origin::Site(_))
        };
        let mut free: Vec<usize> = (0..self.concrete_nodes.len())
            .filter(is_free)
            .filter(|&concrete_node| may_move(&self.concrete_nodes[concrete_node]))
            .collect();
        loop {
            let trees = self.trees();
            let found = free
                .iter()
                .find_map(|&concrete_node| Some((concrete_node, self.owner(concrete_node, &trees, precision)?)));
            let Some((concrete_node, owner)) = found else { return };
            free.retain(|&other| other != concrete_node);
            self.move_into_tree(concrete_node, owner);
        }
    }

    /// Where the concrete node can hang, if every other pointer to it can be said as one that leads up.
    fn owner(&self, concrete_node: usize, trees: &[Tree], precision: Precision) -> Option<Owner> {
        let node = &self.concrete_nodes[concrete_node];
        let others = self.concrete_nodes.iter().enumerate().filter(|&(other, _)| other != concrete_node);
        let incoming = others.flat_map(|(other, from)| {
            from.references().filter(|it| it.1 == concrete_node).map(move |it| (other, it.0))
        });
        let mut incoming: Vec<(usize, Field)> = incoming.collect();
        let rank = |field: Field| if precision.prefers_late_fields { -field.offset } else { field.offset };
        let owner = match trees.iter().filter(|tree| tree.counts[concrete_node].1 > 0).collect::<Vec<_>>()[..] {
            [] => {
                let leads_down = |&(from, field): &(usize, Field)| {
                    node.references().all(|(back, to)| to != from || rank(back) >= rank(field))
                };
                let (from, field) = incoming.iter().copied().filter(leads_down).min_by_key(|it| rank(it.1))?;
                incoming.retain(|&other| other != (from, field));
                incoming.iter().all(|other| other.0 != from).then_some(Owner::ConcreteNode(from, field))?
            }
            [tree] if tree.concrete_node != concrete_node && tree.counts[concrete_node] == (1, 1) => Owner::Tree,
            _ => return None,
        };
        let can_refer_back = |&(from, _): &(usize, Field)| {
            node.references().filter(|it| it.1 == from).count() == 1
                && trees.iter().all(|tree| tree.counts[from].1 == 0)
        };
        let stays_unique = |(_, to): (Field, usize)| {
            to == concrete_node
                || matches!(owner, Owner::ConcreteNode(from, _) if from == to)
                || !self.concrete_nodes[to].has_referrer()
        };
        (incoming.iter().all(can_refer_back) && node.references().all(stays_unique)).then_some(owner)
    }

    fn move_into_tree(&mut self, concrete_node: usize, owner: Owner) {
        let empty = Node::new(self.concrete_nodes[concrete_node].origin);
        let mut node = std::mem::replace(&mut self.concrete_nodes[concrete_node], empty);
        for cell in node.cells.values_mut() {
            *cell = match (&*cell, &owner) {
                (&Cell::ConcreteNode(to, offset), _) if to == concrete_node => Cell::This(offset),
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
                let is_owner = at.is_none_or(|at| matches!(owner, Owner::ConcreteNode(concrete_node, own) if (concrete_node, own) == (at, field)));
                if to == concrete_node && is_owner {
                    *cell = Cell::Child(offset);
                    from.children.insert(field, nonterminal.clone());
                } else if to == concrete_node {
                    *cell = Cell::Referrer(offset);
                }
            }
        }
        self.grammar.push(node);
    }
}
