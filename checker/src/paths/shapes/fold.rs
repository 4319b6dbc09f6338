//! Steps that keep a shape's meaning: dropping what cannot be reached, and moving cuts into trees.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::grammar::{Cell, Counts, Field, Node, Origin, Precision, Shape, counts_of, reachable};

/// A tree, by the cut and field from which it hangs.
struct Tree<'a> {
    cut: usize,
    starts: &'a BTreeSet<usize>,
    counts: Counts,
}

enum Owner {
    Cut(usize, Field),
    Tree,
}

impl Shape {
    fn trees(&self) -> Vec<Tree<'_>> {
        let counts = self.counts();
        let slots =
            self.cuts.iter().enumerate().flat_map(|(cut, node)| node.children.values().map(move |it| (cut, it)));
        slots.map(|(cut, starts)| Tree { cut, starts, counts: counts_of(&counts, starts) }).collect()
    }

    fn rooted(&self) -> impl Iterator<Item = usize> + '_ {
        self.roots.iter().filter_map(|cell| if let Cell::Cut(cut, _) = cell { Some(*cut) } else { None })
    }

    /// Whether, in every heap of the shape, each block that `is_owned` can be reached from the cuts `kept` through
    /// blocks that are owned or kept. Only owned blocks of a tree may have pointers.
    pub fn reaches_all(&self, kept: &BTreeSet<usize>, pointed_to: &[usize], is_owned: impl Fn(&Node) -> bool) -> bool {
        let trees = self.trees();
        let mut reached = BTreeSet::new();
        let mut pending: Vec<usize> = kept.iter().chain(pointed_to).copied().collect();
        while let Some(cut) = pending.pop() {
            if !(kept.contains(&cut) || is_owned(&self.cuts[cut])) || !reached.insert(cut) {
                continue;
            }
            pending.extend(self.cuts[cut].references().map(|(_, next)| next));
            for tree in &trees {
                if tree.cut == cut {
                    pending.extend((0..self.cuts.len()).filter(|&next| tree.counts[next].0 > 0));
                } else if tree.counts[cut].0 > 0 && self.cuts[cut].has_referrer() && self.leads_up(tree, cut) {
                    pending.push(tree.cut);
                }
            }
        }
        let owns_any =
            |tree: &Tree| reachable(&self.grammar, tree.starts).iter().any(|&at| is_owned(&self.grammar[at]));
        (0..self.cuts.len()).all(|cut| reached.contains(&cut) || !is_owned(&self.cuts[cut]))
            && trees.iter().all(|tree| reached.contains(&tree.cut) || !owns_any(tree))
    }

    /// Whether each block on the tree's way to the cut points to its parent.
    fn leads_up(&self, tree: &Tree, cut: usize) -> bool {
        let counts = self.counts();
        let mut on_the_way = reachable(&self.grammar, tree.starts).into_iter().filter(|&at| counts[at][cut].1 > 0);
        on_the_way.all(|at| self.grammar[at].cells.values().any(|cell| matches!(cell, Cell::Parent(_))))
    }

    /// Keeps the cuts that may be reached, in the order in which a search from the variables meets them.
    pub fn renumber(&mut self, is_kept: impl Fn(&Node) -> bool) {
        let trees = self.trees();
        let mut kept: Vec<usize> = (0..self.cuts.len()).filter(|&cut| is_kept(&self.cuts[cut])).collect();
        kept.sort_by_key(|&cut| self.cuts[cut].origin);
        let mut order: IndexSet<usize> = self.rooted().chain(kept).collect();
        let mut next = 0;
        while let Some(&cut) = order.get_index(next) {
            next += 1;
            order.extend(self.cuts[cut].references().map(|(_, other)| other));
            for tree in &trees {
                if tree.cut == cut {
                    order.extend((0..self.cuts.len()).filter(|&other| tree.counts[other].1 > 0));
                } else if tree.counts[cut].1 > 0 && self.cuts[cut].has_referrer() {
                    order.insert(tree.cut);
                }
            }
        }
        self.cuts = order.iter().map(|&cut| self.cuts[cut].clone()).collect();
        let nodes = self.cuts.iter_mut().chain(&mut self.grammar);
        for cell in nodes.flat_map(|node| node.cells.values_mut()).chain(&mut self.roots) {
            if let Cell::Cut(cut, offset) = *cell {
                // Only a nonterminal that is no longer used can point to a cut that is gone.
                *cell = order.get_index_of(&cut).map_or(Cell::Any, |new| Cell::Cut(new, offset));
            }
        }
    }

    /// Moves into a tree each cut that `may_move` and that has one pointer from above. Such a cut is left empty.
    pub fn fold(&mut self, precision: Precision, may_move: impl Fn(&Node) -> bool) {
        let rooted: BTreeSet<usize> = self.rooted().collect();
        let is_free = |&cut: &usize| !rooted.contains(&cut) && matches!(self.cuts[cut].origin, Origin::Site(_));
        let mut free: Vec<usize> =
            (0..self.cuts.len()).filter(is_free).filter(|&cut| may_move(&self.cuts[cut])).collect();
        loop {
            let trees = self.trees();
            let found = free.iter().find_map(|&cut| Some((cut, self.owner(cut, &trees, precision)?)));
            let Some((cut, owner)) = found else { return };
            free.retain(|&other| other != cut);
            self.move_into_tree(cut, owner);
        }
    }

    /// Where the cut can hang, if every other pointer to it can be said as one that leads up.
    fn owner(&self, cut: usize, trees: &[Tree], precision: Precision) -> Option<Owner> {
        let node = &self.cuts[cut];
        let others = self.cuts.iter().enumerate().filter(|&(other, _)| other != cut);
        let incoming =
            others.flat_map(|(other, from)| from.references().filter(|it| it.1 == cut).map(move |it| (other, it.0)));
        let mut incoming: Vec<(usize, Field)> = incoming.collect();
        let rank = |field: Field| if precision.prefers_late_fields { -field.offset } else { field.offset };
        let owner = match trees.iter().filter(|tree| tree.counts[cut].1 > 0).collect::<Vec<_>>()[..] {
            [] => {
                let leads_down = |&(from, field): &(usize, Field)| {
                    node.references().all(|(back, to)| to != from || rank(back) >= rank(field))
                };
                let (from, field) = incoming.iter().copied().filter(leads_down).min_by_key(|it| rank(it.1))?;
                incoming.retain(|&other| other != (from, field));
                incoming.iter().all(|other| other.0 != from).then_some(Owner::Cut(from, field))?
            }
            [tree] if tree.cut != cut && tree.counts[cut] == (1, 1) => Owner::Tree,
            _ => return None,
        };
        let can_refer_back = |&(from, _): &(usize, Field)| {
            node.references().filter(|it| it.1 == from).count() == 1
                && trees.iter().all(|tree| tree.counts[from].1 == 0)
        };
        let stays_unique = |(_, to): (Field, usize)| {
            to == cut || matches!(owner, Owner::Cut(from, _) if from == to) || !self.cuts[to].has_referrer()
        };
        (incoming.iter().all(can_refer_back) && node.references().all(stays_unique)).then_some(owner)
    }

    fn move_into_tree(&mut self, cut: usize, owner: Owner) {
        let empty = Node::new(self.cuts[cut].origin);
        let mut node = std::mem::replace(&mut self.cuts[cut], empty);
        for cell in node.cells.values_mut() {
            *cell = match (&*cell, &owner) {
                (&Cell::Cut(to, offset), _) if to == cut => Cell::This(offset),
                (&Cell::Cut(to, offset), &Owner::Cut(from, _)) if to == from => Cell::Parent(offset),
                (&Cell::Referrer(offset), _) => Cell::Parent(offset),
                _ => continue,
            };
        }
        let nonterminal = BTreeSet::from([self.grammar.len()]);
        let cuts = self.cuts.iter_mut().enumerate().map(|(at, from)| (Some(at), from));
        for (at, from) in cuts.chain(self.grammar.iter_mut().map(|from| (None, from))) {
            for (&field, cell) in &mut from.cells {
                let Cell::Cut(to, offset) = *cell else { continue };
                let is_owner = at.is_none_or(|at| matches!(owner, Owner::Cut(cut, own) if (cut, own) == (at, field)));
                if to == cut && is_owner {
                    *cell = Cell::Child(offset);
                    from.children.insert(field, nonterminal.clone());
                } else if to == cut {
                    *cell = Cell::Referrer(offset);
                }
            }
        }
        self.grammar.push(node);
    }
}
