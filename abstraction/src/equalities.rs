//! What an abstract state says, in a form that decides most of an edge by rewriting alone.

use cverify_flatten::value_in;
use cverify_model::{BinaryOp, Expr, Kind};
use rustc_hash::FxHashMap;

/// Invariant: the facts that it was made from are equivalent to the known values of leaves and `conditions`.
#[derive(Default)]
pub struct Equalities {
    /// Leaves and conditions with their values.
    known: FxHashMap<Expr, Expr>,
    rewritten: FxHashMap<Expr, Expr>,
    /// Over the leaves whose values are not known.
    pub(crate) conditions: Vec<Expr>,
    pub(crate) is_contradictory: bool,
}

impl Equalities {
    /// From terms with their values.
    pub fn new(facts: impl IntoIterator<Item = (Expr, u64)>) -> Equalities {
        let mut equalities = Equalities::default();
        let mut conditions = Vec::new();
        for (term, value) in facts {
            let value = Expr::constant(value.into(), term.sort());
            if term.is_free_leaf() {
                equalities.bind(term, value);
            } else {
                conditions.push(term.equals(value));
            }
        }
        equalities.add(conditions);
        equalities
    }

    /// What is known once these conditions are true as well.
    pub fn assuming(&self, conditions: Vec<Expr>) -> Equalities {
        let mut more =
            Equalities { known: self.values(), is_contradictory: self.is_contradictory, ..Equalities::default() };
        more.add(self.conditions.iter().copied().chain(conditions).collect());
        more
    }

    /// The leaves whose values are known, with those values.
    pub fn values(&self) -> FxHashMap<Expr, Expr> {
        self.known.iter().filter(|(known, _)| known.is_free_leaf()).map(|(&leaf, &value)| (leaf, value)).collect()
    }

    /// The conditions that are left once known values are put in.
    pub fn residue(&self) -> Expr {
        Expr::all(self.conditions.iter().copied()).and(Expr::bool(!self.is_contradictory))
    }

    fn bind(&mut self, known: Expr, value: Expr) {
        self.is_contradictory |= self.known.insert(known, value).is_some_and(|earlier| earlier != value);
    }

    fn add(&mut self, mut conditions: Vec<Expr>) {
        loop {
            conditions = conditions.into_iter().flat_map(|condition| split(self.rewrite(condition))).collect();
            self.rewritten.clear();
            let values: Vec<_> = conditions.iter().filter_map(|&condition| value_in(condition)).collect();
            if values.is_empty() {
                break;
            }
            for (leaf, value) in values.into_iter() {
                self.bind(leaf, value);
            }
        }
        for &condition in &conditions {
            match condition.kind() {
                Kind::Const(_) => self.is_contradictory = true,
                Kind::Not(denied) => self.bind(denied, Expr::bool(false)),
                _ => self.bind(condition, Expr::bool(true)),
            }
        }
        self.conditions = conditions;
    }

    /// An expression that is equal to `expr` in every state of which this is known.
    pub fn rewrite(&mut self, expr: Expr) -> Expr {
        if expr.is_closed() {
            return expr;
        }
        if expr.is_free_leaf() {
            return self.known.get(&expr).copied().unwrap_or(expr);
        }
        if let Some(&done) = self.rewritten.get(&expr) {
            return done;
        }
        let rebuilt = match expr.kind() {
            Kind::Ite(condition, then, otherwise) => match self.rewrite(condition) {
                decided if decided.is_true() => self.rewrite(then),
                decided if decided.is_false() => self.rewrite(otherwise),
                open => open.ite(self.rewrite(then), self.rewrite(otherwise)),
            },
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => match self.rewrite(left) {
                decided if decided == Expr::bool(op == BinaryOp::Or) => decided,
                open => Expr::binary(op, open, self.rewrite(right)),
            },
            _ => expr.map_operands(|operand| self.rewrite(operand)),
        };
        let result = self.known.get(&rebuilt).copied().unwrap_or(rebuilt);
        self.rewritten.insert(expr, result);
        result
    }
}

/// The conjuncts, without a walk for the commonest cases.
pub(crate) fn split(condition: Expr) -> Vec<Expr> {
    match condition.kind() {
        Kind::Const(1) => Vec::new(),
        Kind::Binary(BinaryOp::And, ..) | Kind::Not(_) => condition.conjuncts(),
        _ => vec![condition],
    }
}
