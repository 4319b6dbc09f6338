//! The guesses for one relation: the strongest conditions, of some fixed shapes, that admit every state seen so far.

use std::collections::BTreeSet;
use std::rc::Rc;

use cverify_analysis::intervals::Interval;
use cverify_model::{Expr, Value};
use cverify_smt::has_products;
use indexmap::IndexSet;

use super::affine::Affine;
use crate::quantity::Quantity;

/// `plus - minus <= limit`. The limit is the first value seen, and then widens to the thresholds.
#[derive(Clone)]
pub struct Bound {
    plus: Option<Quantity>,
    minus: Option<Quantity>,
    limit: Option<i128>,
    thresholds: Rc<BTreeSet<i128>>,
}

#[derive(Clone, Default)]
pub struct Shapes {
    pub fixed: Vec<Expr>,
    pub bounds: Vec<Bound>,
    pub equations: Vec<Affine>,
}

/// Guesses about the states in which `when` is true.
struct Case {
    when: Expr,
    is_reached: bool,
    shapes: Shapes,
}

#[derive(Default)]
pub struct Guesses {
    cases: Vec<Case>,
    abandoned: IndexSet<Expr>,
}

impl Guesses {
    pub fn fixed(fixed: Vec<Expr>) -> Guesses {
        let case = Case { when: Expr::bool(true), is_reached: true, shapes: Shapes { fixed, ..Shapes::default() } };
        Guesses { cases: vec![case], ..Guesses::default() }
    }

    pub fn add_case(&mut self, when: Expr, shapes: Shapes) {
        self.cases.push(Case { when, is_reached: false, shapes });
    }

    pub fn conditions(&self) -> Vec<Expr> {
        let mut conditions = IndexSet::new();
        for Case { when, is_reached, shapes } in &self.cases {
            if !is_reached {
                conditions.insert(!*when);
                continue;
            }
            let equations = shapes.equations.iter().flat_map(Affine::conditions);
            let all =
                equations.chain(shapes.bounds.iter().filter_map(Bound::condition)).chain(shapes.fixed.iter().copied());
            let new: Vec<Expr> = all.filter(|it| !conditions.contains(it)).map(|it| when.implies(it)).collect();
            conditions.extend(new);
        }
        conditions.into_iter().filter(|it| !it.is_true() && !self.abandoned.contains(it)).collect()
    }

    /// Weakens the guesses until the point satisfies them. Gives the work that this took.
    /// A point that was found without regard to products does not count against guesses that have some.
    pub fn admit(&mut self, parameters: &[Expr], point: &[Value], regards_products: bool) -> u64 {
        let value = |expr: Expr| {
            let position = |leaf| parameters.iter().position(|&it| it == leaf).expect("a guess is over the parameters");
            expr.evaluate(&mut |leaf| point[position(leaf)].clone()).scalar()
        };
        let mut work = 1;
        for Case { is_reached, shapes, .. } in self.cases.iter_mut().filter(|case| value(case.when) == 1) {
            *is_reached = true;
            shapes.fixed.retain(|&condition| value(condition) == 1 || (!regards_products && has_products(condition)));
            shapes.bounds.retain_mut(|bound| bound.admit(&value));
            shapes.equations.iter_mut().for_each(|equations| equations.admit(&value));
            work += 1 + (shapes.fixed.len() + shapes.bounds.len()) as u64 / 8;
        }
        work
    }

    pub fn abandon(&mut self, condition: Expr) {
        self.cases.iter_mut().for_each(|case| case.is_reached |= condition == !case.when);
        self.abandoned.insert(condition);
    }
}

impl Bound {
    pub fn new(plus: Option<Quantity>, minus: Option<Quantity>, thresholds: Rc<BTreeSet<i128>>) -> Bound {
        Bound { plus, minus, limit: None, thresholds }
    }

    pub fn terms(&self) -> impl Iterator<Item = Expr> {
        self.plus.iter().chain(&self.minus).map(|number| number.term)
    }

    /// False once no threshold is high enough.
    fn admit(&mut self, value: &dyn Fn(Expr) -> u128) -> bool {
        let read = |side: Option<Quantity>| side.map_or(0, |number| number.read(value(number.term)));
        let seen = read(self.plus) - read(self.minus);
        let any = Interval { low: i128::MIN, high: i128::MAX };
        let allowed = Interval { high: self.limit.unwrap_or(seen), ..any };
        let widened = allowed.widened(Interval::point(seen), &self.thresholds, any);
        self.limit = (widened != any).then_some(widened.high);
        self.limit.is_some()
    }

    fn condition(&self) -> Option<Expr> {
        Some(match (self.plus, self.minus, self.limit?) {
            (Some(plus), None, limit) => !plus.constant(limit)?.less_than(plus),
            (None, Some(minus), limit) => !minus.less_than(minus.constant(-limit)?),
            (Some(plus), Some(minus), 0) => !minus.less_than(plus),
            (Some(plus), Some(minus), -1) => plus.less_than(minus),
            (plus, minus, limit) => {
                let width = plus?.term.width().max(minus?.term.width()) + 3;
                (plus?.resized(width) - minus?.resized(width)).sle(Expr::bits(limit as u128, width))
            }
        })
    }
}
