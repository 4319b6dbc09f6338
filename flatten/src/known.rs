//! Conditional constant propagation over a graph that may be built as it is explored.
//!
//! Invariant: what is known at a node is true on every run that reaches it along the edges visited so far.

use std::collections::BTreeSet;
use std::rc::Rc;

use cverify_model::expr::Substitution;
use cverify_model::{BinaryOp, Edge, EdgeId, Expr, Kind, LocationId, Process, Sort, VarId};
use rustc_hash::FxHashMap;

use crate::tuning::MAX_MEETS;

/// The scalar variables with a constant value: a persistent trie, since neighbouring nodes differ in few.
#[derive(Clone, Default)]
pub enum Known {
    #[default]
    Nothing,
    Value(Expr),
    Branch(Rc<[Known; FAN_OUT]>),
}

const DIGIT_BITS: u32 = 4;
const FAN_OUT: usize = 1 << DIGIT_BITS;
const DIGITS: u32 = 6;

fn digits(variable: VarId) -> impl Iterator<Item = usize> {
    assert!(variable.0 >> (DIGITS * DIGIT_BITS) == 0, "more variables than the limit on nodes allows");
    (0..DIGITS).rev().map(move |digit| (variable.0 >> (digit * DIGIT_BITS)) as usize % FAN_OUT)
}

impl Known {
    pub fn get(&self, variable: VarId) -> Option<Expr> {
        let leaf = digits(variable).try_fold(self, |tree, digit| match tree {
            Known::Branch(children) => Some(&children[digit]),
            _ => None,
        });
        if let Known::Value(value) = leaf? { Some(*value) } else { None }
    }

    /// Records the value if it is a scalar constant, and forgets the variable otherwise.
    pub fn set(&mut self, variable: VarId, value: Option<Expr>) {
        let value = value.filter(|value| value.as_const().is_some());
        if self.get(variable) == value {
            return;
        }
        let mut tree = self;
        for digit in digits(variable) {
            if matches!(tree, Known::Nothing) {
                *tree = Known::Branch(Rc::default());
            }
            let Known::Branch(children) = tree else { unreachable!("values are at the last level") };
            tree = &mut Rc::make_mut(children)[digit];
        }
        *tree = value.map_or(Known::Nothing, Known::Value);
    }

    fn is(&self, other: &Known) -> bool {
        match (self, other) {
            (Known::Nothing, Known::Nothing) => true,
            (Known::Value(own), Known::Value(theirs)) => own == theirs,
            (Known::Branch(own), Known::Branch(theirs)) => Rc::ptr_eq(own, theirs),
            _ => false,
        }
    }

    /// Keeps what `other` agrees with.
    pub fn meet(&mut self, other: &Known) {
        if let Some(met) = Meets::default().of(self, other) {
            *self = met;
        }
    }

    pub fn simplify(&self, expr: Expr) -> Expr {
        if matches!(self, Known::Nothing) { expr } else { expr.substitute_variables(|variable| self.get(variable)) }
    }

    /// The edge's guard here, and what is known where it is true. `None` if it never is.
    fn assume(&self, guard: Expr) -> Option<(Expr, Known)> {
        let guard = self.simplify(guard);
        let (mut known, mut has_learnt) = (self.clone(), false);
        for (leaf, value) in guard.conjuncts().into_iter().filter_map(value_in) {
            if let Some(variable) = leaf.as_var() {
                known.set(variable, Some(value));
                has_learnt = true;
            }
        }
        let there = if has_learnt { known.simplify(guard) } else { guard };
        (!there.is_false()).then_some((guard, known))
    }

    /// What is known after the edge; `None` if it cannot be taken. Only `tracked` variables keep a value.
    pub fn after(&self, edge: &Edge, tracked: impl Fn(VarId) -> bool) -> Option<Known> {
        let (guard, before) = self.assume(edge.guard)?;
        let mut known = before.clone();
        let mut values = Substitution::new(|leaf: Expr| before.get(leaf.as_var()?));
        for &(variable, value) in &edge.assignments {
            known.set(variable, (tracked(variable) && !value.sort().is_array()).then(|| values.apply(value)));
        }
        guard
            .variables()
            .into_iter()
            .filter(|&variable| !tracked(variable))
            .for_each(|variable| known.set(variable, None));
        Some(known)
    }

    /// Puts the constants into the edge. Returns whether it can be taken.
    pub fn specialise(&self, edge: &mut Edge) -> bool {
        let Some((guard, before)) = self.assume(edge.guard) else { return false };
        edge.guard = guard;
        let mut values = Substitution::new(|leaf: Expr| before.get(leaf.as_var()?));
        edge.assignments.iter_mut().for_each(|(_, value)| *value = values.apply(*value));
        true
    }
}

/// Meets of subtrees, by their addresses. Neighbouring nodes share most of theirs, so without this each round of a loop
/// would compare, and copy, every variable at every node.
#[derive(Default)]
struct Meets(FxHashMap<[*const Known; 2], Meet>);

struct Meet {
    /// Keeps the addresses from being used again, and the trees from being changed in place.
    _operands: [Known; 2],
    result: Option<Known>,
}

impl Meets {
    /// What of `own` the other agrees with, unless that is all of it.
    fn of(&mut self, own: &Known, other: &Known) -> Option<Known> {
        let (ours, theirs) = match (own, other) {
            (Known::Nothing, _) => return None,
            _ if own.is(other) => return None,
            (Known::Branch(ours), Known::Branch(theirs)) => (ours, theirs),
            _ => return Some(Known::Nothing),
        };
        let key = [ours.as_ptr(), theirs.as_ptr()];
        if let Some(known) = self.0.get(&key) {
            return known.result.clone();
        }
        let mut children: Option<[Known; FAN_OUT]> = None;
        for (digit, (child, their_child)) in ours.iter().zip(theirs.iter()).enumerate() {
            if let Some(met) = self.of(child, their_child) {
                children.get_or_insert_with(|| (**ours).clone())[digit] = met;
            }
        }
        // A copy of the other's tree would be a stranger to the next node's meet.
        let is_theirs = |children: &[Known]| children.iter().zip(theirs.iter()).all(|(one, other)| one.is(other));
        let result = children.map(|it| if is_theirs(&it) { other.clone() } else { Known::Branch(Rc::new(it)) });
        if self.0.len() >= MAX_MEETS {
            self.0.clear();
        }
        self.0.insert(key, Meet { _operands: [own.clone(), other.clone()], result: result.clone() });
        result
    }
}

/// The leaf to which a condition gives a value, with that value.
pub fn value_in(condition: Expr) -> Option<(Expr, Expr)> {
    let (leaf, value) = match condition.kind() {
        Kind::Binary(BinaryOp::Eq, leaf, value) if value.as_const().is_some() => (leaf, value),
        Kind::Not(leaf) if leaf.sort() == Sort::Bool => (leaf, Expr::bool(false)),
        _ => (condition, Expr::bool(true)),
    };
    leaf.is_free_leaf().then_some((leaf, value))
}

pub trait Graph {
    /// Nodes of lower rank are visited first; a topological order makes for the fewest visits.
    type Rank: Ord;
    type Error;

    fn rank(&self, node: LocationId) -> Self::Rank;
    fn outgoing(&mut self, node: LocationId) -> Result<Vec<EdgeId>, Self::Error>;
    /// The edge's target and what is known there, if the edge can be taken.
    fn follow(&self, edge: EdgeId, known: &Known) -> Option<(LocationId, Known)>;
}

/// What is known at each node that can be reached from node 0. The table may be shorter than the graph.
pub fn solve<G: Graph>(graph: &mut G, start: Known) -> Result<Vec<Option<Known>>, G::Error> {
    let (mut table, mut meets) = (vec![Some(start)], Meets::default());
    let mut pending = BTreeSet::from([(graph.rank(LocationId(0)), LocationId(0))]);
    while let Some((_, node)) = pending.pop_first() {
        let here = table[node].clone().expect("a pending node has been reached");
        for edge in graph.outgoing(node)? {
            let Some((target, known)) = graph.follow(edge, &here) else { continue };
            if table.len() <= target.index() {
                table.resize(target.index() + 1, None);
            }
            let changed = match &mut table[target] {
                Some(old) => meets.of(old, &known).map(|met| *old = met).is_some(),
                unreached => unreached.replace(known).is_none(),
            };
            if changed {
                pending.insert((graph.rank(target), target));
            }
        }
    }
    Ok(table)
}

/// Puts a solution's constants into a process, and drops the edges that cannot be taken.
pub fn apply(table: &[Option<Known>], process: &mut Process) {
    let known_at = |node: LocationId| table.get(node.index())?.as_ref();
    process.edges.retain_mut(|edge| known_at(edge.from).is_some_and(|known| known.specialise(edge)));
    for (node, known) in process.nodes.iter_mut().zip(table) {
        let Some(known) = known else { continue };
        node.accesses.iter_mut().for_each(|access| access.map_expressions(&mut |expr| known.simplify(expr)));
    }
}
