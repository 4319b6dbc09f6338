//! Expressions compiled to operations on machine words, which read a packed state in place.

use cverify_analysis::classes::Classes;
use cverify_model::expr::{Value, mask};
use cverify_model::{BinaryOp, Expr, Kind, Sort, VarId};
use rustc_hash::FxHashMap;

use super::arrays::Arrays;
use super::layout::{Field, Slot};
use crate::tuning::explicit::WORTH_REMEMBERING;

/// The widest value that a word holds. Wider ones may occur inside an expression only.
pub const WORD_BITS: u32 = u64::BITS;

/// A compiled expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(u32);

#[derive(Clone, Copy)]
enum Op {
    Const(u64),
    Field(Field),
    MaybeUnset(VarId),
    Input(u32),
    Xor(Code, u64),
    /// The conjunction of the range tests between these positions.
    Within(u32, u32),
    Both(Code, Code),
    Either(Code, Code),
    Eq(Code, Code),
    /// With the bit that turns a signed comparison into an unsigned one.
    Less(Code, Code, u64),
    Add(Code, Code, u64),
    Concat(Code, Code, u32),
    Binary(BinaryOp, Code, Code, u32),
    Ite(Code, Code, Code),
    Extract(Code, u32, u64),
    /// With the sign bit and the result's mask.
    SignExtend(Code, u64, u64),
    Select(Code, Code),
    Store(Code, Code, Code),
    Filled(Code),
    Remembered(Code, u32),
    /// With the number of some classes.
    Representative(Code, u32),
    /// Left to the reference evaluator. Its symbols are the numbers of codes.
    Wide(Expr),
}

/// A comparison of a variable with a constant: that it is one of `span + 1` values from `low` on, which wrap at `all`.
#[derive(Clone, Copy)]
struct RangeTest {
    field: Field,
    low: u64,
    span: u64,
    all: u64,
}

#[derive(Default)]
pub struct Evaluator {
    tests: Vec<RangeTest>,
    ops: Vec<Op>,
    compiled: FxHashMap<Expr, Code>,
    slots: Vec<Slot>,
    classes: Vec<Classes>,
    /// The evaluation in which each value was remembered, and the value.
    remembered: Vec<(u64, u64)>,
    evaluation: u64,
    pub arrays: Arrays,
    pub inputs: Vec<u64>,
    /// The first variable that was read while it was unset. Its user clears it.
    pub unset: Option<VarId>,
    /// Whether a cell that was never set has been read, and taken for zero.
    pub has_guessed: bool,
}

impl Evaluator {
    pub fn new(slots: Vec<Slot>) -> Evaluator {
        Evaluator { slots, ..Evaluator::default() }
    }

    pub fn word_of(&mut self, value: &Value) -> u64 {
        match value {
            Value::Scalar(bits) => *bits as u64,
            Value::Array(array) => self.arrays.of_value(array),
        }
    }

    pub fn value_of(&self, word: u64, sort: Sort) -> Value {
        if sort.is_array() { self.arrays.to_value(word).into() } else { Value::Scalar(word.into()) }
    }

    pub fn compile(&mut self, expr: Expr) -> Code {
        if let Some(&code) = self.compiled.get(&expr) {
            return code;
        }
        let op = self.translate(expr);
        let mut code = self.push(op);
        if expr.size() >= WORTH_REMEMBERING {
            code = self.push(Op::Remembered(code, self.remembered.len() as u32));
            self.remembered.push((0, 0));
        }
        self.compiled.insert(expr, code);
        code
    }

    /// Code for the least value of the class that `code` gives.
    pub fn representative(&mut self, code: Code, classes: Classes) -> Code {
        self.classes.push(classes);
        self.push(Op::Representative(code, self.classes.len() as u32 - 1))
    }

    fn push(&mut self, op: Op) -> Code {
        self.ops.push(op);
        Code(self.ops.len() as u32 - 1)
    }

    fn translate(&mut self, expr: Expr) -> Op {
        if let Some(value) = expr.closed_value() {
            return Op::Const(self.word_of(&value));
        }
        if expr.kind().operands().any(|operand| operand.width() > WORD_BITS) {
            return Op::Wide(expr.map_operands(|operand| self.over_codes(operand, &mut FxHashMap::default())));
        }
        if let Some(op) = (expr.sort() == Sort::Bool).then(|| self.conjunction(expr)).flatten() {
            return op;
        }
        let all = mask(expr.width()) as u64;
        let sign = |of: Expr| 1 << (of.width() - 1);
        match expr.kind() {
            Kind::Var(variable) if self.slots[variable].unset.is_some() => Op::MaybeUnset(variable),
            Kind::Var(variable) => Op::Field(self.slots[variable].value),
            Kind::Input(number) => Op::Input(number),
            Kind::Not(of) => Op::Xor(self.compile(of), all),
            Kind::Binary(op, left, right) => {
                let (first, second) = (self.compile(left), self.compile(right));
                match op {
                    BinaryOp::And if expr.sort() == Sort::Bool => Op::Both(first, second),
                    BinaryOp::Or if expr.sort() == Sort::Bool => Op::Either(first, second),
                    BinaryOp::Eq => Op::Eq(first, second),
                    BinaryOp::Ult => Op::Less(first, second, 0),
                    BinaryOp::Slt => Op::Less(first, second, sign(left)),
                    BinaryOp::Add => Op::Add(first, second, all),
                    BinaryOp::Concat => Op::Concat(first, second, right.width()),
                    _ => Op::Binary(op, first, second, right.width()),
                }
            }
            Kind::Ite(test, then, otherwise) => {
                Op::Ite(self.compile(test), self.compile(then), self.compile(otherwise))
            }
            Kind::Extract(of, low) => Op::Extract(self.compile(of), low, all),
            Kind::ZeroExtend(of) => {
                let code = self.compile(of);
                self.ops[code.0 as usize]
            }
            Kind::SignExtend(of) => Op::SignExtend(self.compile(of), sign(of), all),
            Kind::Select(array, index) => Op::Select(self.compile(array), self.compile(index)),
            Kind::Store(array, index, element) => {
                Op::Store(self.compile(array), self.compile(index), self.compile(element))
            }
            Kind::Filled(element) => Op::Filled(self.compile(element)),
            kind => unreachable!("{kind:?} in a system"),
        }
    }

    /// Gathers the conjuncts that are range tests, which most guards consist of.
    fn conjunction(&mut self, condition: Expr) -> Option<Op> {
        let (first, mut rest) = (self.tests.len() as u32, Vec::new());
        let conjuncts = if condition.size() < WORTH_REMEMBERING { condition.conjuncts() } else { Vec::new() };
        for conjunct in conjuncts {
            match self.range_test(conjunct) {
                Some(test) => self.tests.push(test),
                None => rest.push(conjunct),
            }
        }
        let tests = (self.tests.len() as u32 > first).then_some(Op::Within(first, self.tests.len() as u32))?;
        Some(rest.into_iter().fold(tests, |so_far, next| Op::Both(self.push(so_far), self.compile(next))))
    }

    fn range_test(&self, condition: Expr) -> Option<RangeTest> {
        let (comparison, is_negated) =
            if let Kind::Not(of) = condition.kind() { (of, true) } else { (condition, false) };
        let Kind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt), left, right) = comparison.kind() else {
            return None;
        };
        let slot = self.slots[left.as_var().or(right.as_var())?];
        let (constant, all) = (left.as_const().or(right.as_const())? as u64, mask(left.width()) as u64);
        let least = if op == BinaryOp::Slt { all / 2 + 1 } else { 0 };
        // From `low` up to, but without, `end`.
        let (low, end) = match op {
            BinaryOp::Eq => (constant, constant.wrapping_add(1)),
            _ if right.as_const().is_some() => (least, constant),
            _ => (constant.wrapping_add(1), least),
        };
        let (low, end) = if is_negated { (end, low) } else { (low, end) };
        let span = (end.wrapping_sub(low) & all).checked_sub(1)?;
        slot.unset.is_none().then_some(RangeTest { field: slot.value, low, span, all })
    }

    /// Replaces the largest parts that fit a word by symbols.
    fn over_codes(&mut self, expr: Expr, done: &mut FxHashMap<Expr, Expr>) -> Expr {
        if expr.width() <= WORD_BITS {
            return Expr::symbol(self.compile(expr).0.into(), expr.sort());
        }
        done.get(&expr).copied().unwrap_or_else(|| {
            let replaced = expr.map_operands(|operand| self.over_codes(operand, done));
            done.insert(expr, replaced);
            replaced
        })
    }

    #[inline]
    pub fn value(&mut self, code: Code, state: &[u64]) -> u64 {
        self.evaluation += 1;
        self.operand(code, state)
    }

    #[inline]
    pub fn holds(&mut self, code: Code, state: &[u64]) -> bool {
        self.value(code, state) != 0
    }

    /// Whether it is false on data that is set. Reading other data has no consequence.
    pub fn is_surely_false(&mut self, code: Code, state: &[u64]) -> bool {
        let before = (self.unset.take(), std::mem::take(&mut self.has_guessed));
        let is_false = !self.holds(code, state) && self.unset.is_none() && !self.has_guessed;
        (self.unset, self.has_guessed) = before;
        is_false
    }

    /// Spares most leaves a call.
    #[inline(always)]
    fn operand(&mut self, code: Code, state: &[u64]) -> u64 {
        match self.ops[code.0 as usize] {
            Op::Const(value) => value,
            Op::Field(field) => field.get(state),
            Op::Within(first, end) => {
                let passes = |test: &RangeTest| test.field.get(state).wrapping_sub(test.low) & test.all <= test.span;
                self.tests[first as usize..end as usize].iter().all(passes).into()
            }
            _ => self.compute(code, state),
        }
    }

    fn compute(&mut self, code: Code, state: &[u64]) -> u64 {
        macro_rules! of {
            ($code:expr) => {
                self.operand($code, state)
            };
        }
        match self.ops[code.0 as usize] {
            Op::Const(_) | Op::Field(_) | Op::Within(..) => unreachable!("a leaf is evaluated as an operand"),
            Op::MaybeUnset(variable) => {
                let slot = self.slots[variable];
                if slot.unset.is_some_and(|unset| unset.get(state) == 1) {
                    self.unset.get_or_insert(variable);
                }
                slot.value.get(state)
            }
            Op::Input(number) => self.inputs[number as usize],
            Op::Xor(of, bits) => of!(of) ^ bits,
            Op::Both(left, right) => u64::from(of!(left) != 0 && of!(right) != 0),
            Op::Either(left, right) => u64::from(of!(left) != 0 || of!(right) != 0),
            Op::Eq(left, right) => u64::from(of!(left) == of!(right)),
            Op::Less(left, right, sign) => u64::from(of!(left) ^ sign < of!(right) ^ sign),
            Op::Add(left, right, all) => of!(left).wrapping_add(of!(right)) & all,
            Op::Concat(upper, lower, width) => of!(upper) << width | of!(lower),
            Op::Binary(op, left, right, width) => op.apply(of!(left).into(), of!(right).into(), width) as u64,
            Op::Ite(test, then, otherwise) => {
                let chosen = if of!(test) != 0 { then } else { otherwise };
                of!(chosen)
            }
            Op::Extract(of, low, all) => of!(of) >> low & all,
            Op::SignExtend(of, sign, all) => (of!(of) ^ sign).wrapping_sub(sign) & all,
            Op::Select(array, index) => {
                let (array, index) = (of!(array), of!(index));
                self.arrays.select(array, index).unwrap_or_else(|| {
                    self.has_guessed = true;
                    0
                })
            }
            Op::Store(array, index, element) => {
                let (array, index, element) = (of!(array), of!(index), of!(element));
                self.arrays.store(array, index, element)
            }
            Op::Filled(element) => {
                let element = of!(element);
                self.arrays.filled(Some(element))
            }
            Op::Remembered(of, slot) => {
                if self.remembered[slot as usize].0 != self.evaluation {
                    self.remembered[slot as usize] = (self.evaluation, of!(of));
                }
                self.remembered[slot as usize].1
            }
            Op::Representative(of, classes) => {
                let value = of!(of);
                self.classes[classes as usize].representative(value)
            }
            Op::Wide(expr) => self.compute_wide(expr, state),
        }
    }

    #[inline(never)]
    fn compute_wide(&mut self, expr: Expr, state: &[u64]) -> u64 {
        let mut part = |symbol: Expr| match symbol.kind() {
            Kind::Symbol(code) => Value::Scalar(self.operand(Code(code as u32), state).into()),
            kind => unreachable!("{kind:?} was not compiled"),
        };
        expr.evaluate(&mut part).scalar() as u64
    }
}

#[cfg(test)]
mod tests;
