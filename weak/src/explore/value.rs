//! Values that are numbers wherever they can be, and terms over the run's inputs elsewhere.

use std::hash::BuildHasher;

use cverify_model::expr::{mask, signed};
use cverify_model::{BinaryOp, Expr, Kind, Sort, VarId};
use cverify_smt::Solved;
use rustc_hash::FxBuildHasher;

use super::machine::{Halt, Machine};
use super::program::Storage;
use crate::tuning::{LARGEST_REEVALUATED, MOST_INDICES, REMEMBERED};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Val {
    Known(u128),
    /// Also any array.
    Open(Expr),
}

/// With one more than the position of the last read that it comes from, or 0.
pub type Tainted = (Val, u32);

impl Val {
    pub fn of(expr: Expr) -> Val {
        let closed = || expr.closed_value().map(|value| value.scalar());
        (!expr.sort().is_array()).then(|| expr.as_const().or_else(closed)).flatten().map_or(Val::Open(expr), Val::Known)
    }

    pub fn expr(self, sort: Sort) -> Expr {
        match self {
            Val::Known(bits) => Expr::constant(bits, sort),
            Val::Open(expr) => expr,
        }
    }
}

impl Machine<'_> {
    /// It raises `self.taint` to the last read that the value comes from.
    #[inline]
    pub fn value(&mut self, expr: Expr) -> Val {
        match expr.kind() {
            Kind::Const(bits) => Val::Known(bits),
            Kind::Var(variable) => self.variable(variable, expr.sort()),
            _ if expr.size() <= LARGEST_REEVALUATED || !self.attempt.hypotheses.is_empty() => self.compute(expr),
            _ => self.remember(expr),
        }
    }

    fn remember(&mut self, expr: Expr) -> Val {
        let (slot, step) = (FxBuildHasher.hash_one(expr) as usize % REMEMBERED, self.attempt.step);
        let (value, taint) = match self.remembered[slot] {
            Some((known, then, value)) if (known, then) == (expr, step) => value,
            _ => {
                let value = self.tainted(|this| this.compute(expr));
                self.remembered[slot] = Some((expr, step, value));
                value
            }
        };
        self.attempt.taint = self.attempt.taint.max(taint);
        value
    }

    pub fn tainted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, u32) {
        let outer = std::mem::take(&mut self.attempt.taint);
        let result = work(self);
        (result, std::mem::replace(&mut self.attempt.taint, outer))
    }

    fn compute(&mut self, expr: Expr) -> Val {
        let unary = |this: &mut Self, of: Expr, apply: &dyn Fn(u128) -> u128| match this.value(of) {
            Val::Known(bits) => Val::Known(apply(bits) & mask(expr.width())),
            Val::Open(open) => Val::of(expr.map_operands(|_| open)),
        };
        match expr.kind() {
            Kind::Const(_) | Kind::Var(_) => self.value(expr),
            Kind::Input(number) => self.input(number, expr.sort()),
            Kind::Thread => Val::Known(self.attempt.thread as u128),
            Kind::Not(of) => unary(self, of, &|bits| !bits),
            Kind::Extract(of, low) => unary(self, of, &|bits| bits >> low),
            Kind::ZeroExtend(of) => unary(self, of, &|bits| bits),
            Kind::SignExtend(of) => unary(self, of, &|bits| signed(bits, of.width()) as u128),
            Kind::Binary(op, left, right) => self.binary(op, left, right),
            Kind::Ite(condition, then, otherwise) => match self.value(condition) {
                Val::Known(truth) => self.value(if truth == 1 { then } else { otherwise }),
                Val::Open(open) => {
                    let then = self.supposing(open, then);
                    Val::of(open.ite(then, self.supposing(!open, otherwise)))
                }
            },
            Kind::Select(array, index) => {
                let at = self.value(index);
                self.element(array, at, index.sort())
            }
            Kind::Store(..) | Kind::Filled(_) => {
                Val::Open(expr.map_operands(|part| self.value(part).expr(part.sort())))
            }
            Kind::Symbol(_) | Kind::At(_) | Kind::Terminated => {
                self.decline("a step looks at where threads are", expr.sort())
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Val {
        let is_logical = left.sort() == Sort::Bool && matches!(op, BinaryOp::And | BinaryOp::Or);
        match self.value(left) {
            Val::Known(truth) if is_logical && (truth == 1) == (op == BinaryOp::Or) => Val::Known(truth),
            Val::Open(open) if is_logical => {
                Val::of(Expr::binary(op, open, self.supposing(if op == BinaryOp::And { open } else { !open }, right)))
            }
            first => match (first, self.value(right)) {
                (Val::Known(first), Val::Known(second)) => Val::Known(op.apply(first, second, right.width())),
                (first, second) => Val::of(Expr::binary(op, first.expr(left.sort()), second.expr(right.sort()))),
            },
        }
    }

    /// The value matters only if the hypothesis is true.
    fn supposing(&mut self, hypothesis: Expr, expr: Expr) -> Expr {
        self.attempt.hypotheses.push(hypothesis);
        let value = self.value(expr);
        self.attempt.hypotheses.pop();
        value.expr(expr.sort())
    }

    #[inline]
    fn variable(&mut self, variable: VarId, sort: Sort) -> Val {
        match self.program.storage[variable] {
            Storage::Memory(..) if sort.is_array() => self.decline("a shared array is used as a whole", sort),
            Storage::Memory(owner, part) => self.load(owner, 0, part),
            storage => {
                let (value, taint) = self.state.registers[self.register(storage)];
                self.attempt.taint = self.attempt.taint.max(taint);
                value
            }
        }
    }

    pub fn element(&mut self, array: Expr, index: Val, sort: Sort) -> Val {
        match array.kind() {
            Kind::Var(variable) => {
                if let Storage::Memory(owner, part) = self.program.storage[variable] {
                    let index = self.concrete(index, sort);
                    return self.load(owner, index, part);
                }
            }
            Kind::Ite(condition, then, otherwise) => {
                let chosen = if self.is_true(condition) { then } else { otherwise };
                return self.element(chosen, index, sort);
            }
            Kind::Store(before, at, element) => {
                let is_same = Val::of(self.value(at).expr(sort).equals(index.expr(sort)));
                return if self.branch(is_same) { self.value(element) } else { self.element(before, index, sort) };
            }
            _ => {}
        }
        Val::of(self.value(array).expr(array.sort()).select(index.expr(sort)))
    }

    fn input(&mut self, number: u32, sort: Sort) -> Val {
        if let Some(known) = self.attempt.inputs.iter().find(|it| (it.0, it.1) == (number, sort)) {
            return known.2;
        }
        // Trying both values of a bit is far cheaper than the solver.
        let value = if sort.width() == 1 && !sort.is_array() {
            Val::Known(self.choose(2) as u128)
        } else {
            self.state.symbols += 1;
            Val::Open(Expr::symbol(self.state.symbols, sort))
        };
        self.attempt.inputs.push((number, sort, value));
        value
    }

    pub fn is_true(&mut self, condition: Expr) -> bool {
        let value = self.value(condition);
        self.branch(value)
    }

    /// Takes each side that the path allows, in turn.
    pub fn branch(&mut self, condition: Val) -> bool {
        let condition = match condition {
            Val::Known(truth) => return truth == 1,
            Val::Open(condition) => condition,
        };
        if let Some(&known) = self.state.path.iter().find(|&&it| it == condition || it == !condition) {
            return known == condition;
        }
        const BOTH: u128 = 2;
        let sides = self.recall(|this| match !this.solve(Some(condition)).is_unsat() {
            true if !this.solve(Some(!condition)).is_unsat() => BOTH,
            may_be_true => may_be_true.into(),
        });
        let truth = if sides == BOTH { self.choose(2) == 0 } else { sides == 1 };
        self.attempt.is_conditional |= sides == BOTH;
        self.state.path.push(if truth { condition } else { !condition });
        truth
    }

    /// Takes each value that an index can have, in turn.
    pub fn concrete(&mut self, index: Val, sort: Sort) -> u128 {
        let index = match index {
            Val::Known(bits) => return bits,
            Val::Open(index) => index,
        };
        if !self.attempt.hypotheses.clone().into_iter().all(|it| self.branch(Val::Open(it))) {
            return 0;
        }
        for _ in 0..MOST_INDICES {
            let value = self.recall(|this| this.solve(None).solution().map_or(0, |solution| solution.scalar(index)));
            if self.branch(Val::of(index.equals(Expr::constant(value, sort)))) || self.attempt.halt.is_some() {
                return value;
            }
        }
        self.decline("an index into shared memory can have too many values", sort);
        0
    }

    pub fn solve(&mut self, condition: Option<Expr>) -> Solved {
        if self.attempt.halt.is_some() {
            return Solved::Unknown;
        }
        let assumptions: Vec<Expr> = self.state.path.iter().copied().chain(condition).collect();
        let solver = self.solver.get_or_insert_with(|| cverify_smt::Solver::new(self.budget));
        solver.solve(&assumptions).unwrap_or_else(|stop| {
            self.attempt.halt = Some(Halt::Stopped(stop));
            Solved::Unknown
        })
    }

    /// Gives the step up, and with it the proof.
    pub fn decline(&mut self, why: &str, sort: Sort) -> Val {
        if self.attempt.halt.is_none() {
            self.attempt.halt = Some(Halt::Impossible);
            self.doubt(why);
        }
        Val::of(Expr::zero(sort))
    }
}
