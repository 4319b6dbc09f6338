//! The values of a model's expressions in a symbolic state. Only open values build expressions.

use std::rc::Rc;

use cverify_model::expr::{mask, signed};
use cverify_model::{BinaryOp, Expr, Kind, Sort, VarId};

use super::data::{Datum, Memory, Scalar};
use super::machine::{Slot, View};
use crate::tuning::paths::WORTH_REMEMBERING;

impl View<'_> {
    fn read(&self, variable: VarId) -> &Datum {
        match self.machine.slots[variable] {
            Slot::Global(at) => self.state.global(at),
            Slot::Local(_, at) => &self.state.threads[self.thread].locals[at],
        }
    }

    fn input(&self, number: u32, sort: Sort) -> Expr {
        Expr::symbol(self.state.position.symbols + u64::from(number), sort)
    }

    /// The truth of an open condition, where the path has fixed it.
    fn decide(&self, open: Expr) -> Option<bool> {
        let is_given = |case: Expr| !self.given.is_empty() && case.conjuncts().iter().all(|it| self.given.contains(it));
        if is_given(open) || is_given(!open) { Some(is_given(open)) } else { self.state.constraints.decide(open) }
    }

    pub fn condition(&self, expr: Expr) -> Scalar {
        match self.scalar(expr) {
            Scalar::Open(open) => self.decide(open).map_or(Scalar::Open(open), |truth| Scalar::Known(truth.into())),
            known => known,
        }
    }

    pub fn datum(&self, expr: Expr) -> Datum {
        if expr.sort().is_array() { Datum::Array(self.array(expr)) } else { Datum::Scalar(self.scalar(expr)) }
    }

    pub fn scalar(&self, expr: Expr) -> Scalar {
        if expr.size() < WORTH_REMEMBERING {
            return self.compute(expr);
        }
        let known = self.machine.values.borrow().get(&expr).copied();
        known.filter(|it| it.0 == self.number).map(|it| it.1).unwrap_or_else(|| {
            let value = self.compute(expr);
            self.machine.values.borrow_mut().insert(expr, (self.number, value));
            value
        })
    }

    fn compute(&self, expr: Expr) -> Scalar {
        use Scalar::{Known, Open};
        let View { machine, state, .. } = self;
        let unary = |of: Expr, known: &dyn Fn(u128) -> u128| match self.scalar(of) {
            Known(bits) => Known(known(bits) & mask(expr.width())),
            Open(open) => machine.constants.settle(expr.map_operands(|_| open)),
        };
        match expr.kind() {
            Kind::Const(bits) => Known(bits),
            Kind::Not(of) => unary(of, &|bits| !bits),
            Kind::Extract(of, low) => unary(of, &|bits| bits >> low),
            Kind::ZeroExtend(of) => unary(of, &|bits| bits),
            Kind::SignExtend(of) => unary(of, &|bits| signed(bits, of.width()) as u128),
            Kind::Binary(_, left, right) if left.sort().is_array() => {
                Scalar::of(self.array(left).whole().equals(self.array(right).whole()))
            }
            Kind::Binary(op, left, right) => match (op, self.scalar(left)) {
                (BinaryOp::And, Known(0)) => Known(0),
                (BinaryOp::Or, Known(1)) if left.sort() == Sort::Bool => Known(1),
                (_, first) => match (first, self.scalar(right)) {
                    (Known(first), Known(second)) => Known(op.apply(first, second, right.width())),
                    (Open(first), Open(second)) => machine.constants.settle(Expr::binary(op, first, second)),
                    (_, second) => {
                        Scalar::of(Expr::binary(op, first.to_expr(left.sort()), second.to_expr(right.sort())))
                    }
                },
            },
            Kind::Ite(condition, then, otherwise) => match self.condition(condition) {
                Known(truth) => self.scalar(if truth == 1 { then } else { otherwise }),
                Open(condition) => {
                    let [then, otherwise] = [then, otherwise].map(|arm| self.scalar(arm).to_expr(expr.sort()));
                    Scalar::of(condition.ite(then, otherwise))
                }
            },
            Kind::Select(array, index) => self.array(array).select(self.scalar(index)),
            Kind::Var(variable) => match self.read(variable) {
                Datum::Scalar(scalar) => *scalar,
                Datum::Array(_) => unreachable!("sorts are validated"),
            },
            Kind::Input(number) => Open(self.input(number, expr.sort())),
            Kind::Thread => Known(self.thread as u128),
            Kind::At(mark) => {
                Known((!state.has_returned && machine.location(&state.threads[0]).marks.contains(&mark)).into())
            }
            Kind::Terminated => Known(machine.has_ended(state).into()),
            _ => unreachable!("{expr:?} in a valid model"),
        }
    }

    pub fn array(&self, expr: Expr) -> Rc<Memory> {
        match expr.kind() {
            Kind::Store(array, index, element) => {
                let mut memory = self.array(array);
                Rc::make_mut(&mut memory).store(self.scalar(index), self.scalar(element));
                memory
            }
            Kind::Ite(condition, then, otherwise) => match self.condition(condition) {
                Scalar::Known(truth) => self.array(if truth == 1 { then } else { otherwise }),
                Scalar::Open(condition) => {
                    Rc::new(Memory::of(condition.ite(self.array(then).whole(), self.array(otherwise).whole())))
                }
            },
            Kind::Filled(element) => {
                Rc::new(Memory::of(expr.map_operands(|_| self.scalar(element).to_expr(element.sort()))))
            }
            Kind::Input(number) => Rc::new(Memory::of(self.input(number, expr.sort()))),
            _ => match expr.as_var().map(|variable| self.read(variable)) {
                Some(Datum::Array(memory)) => memory.clone(),
                _ => unreachable!("sorts are validated"),
            },
        }
    }
}
