//! Repeats a loop's body many times at once, where each iteration adds the same constants to the variables.
//!
//! The body is run from the next two iterations' states side by side. If every variable is linear in the number of the
//! iteration, two values fix each subexpression that is linear too, and say for how many iterations it does not wrap
//! and no comparison changes. For that many the body takes the same path, and by induction adds the same constants.

use rustc_hash::FxHashMap;

use super::{Interpreter, State};
use crate::expr::{mask, signed};
use crate::{BinaryOp, Expr, Kind, Move, Repetition, Scope, Sort, Value, Witness};

/// Keeps the arithmetic on numbers of iterations within `i128`.
const MAX_WIDTH: u32 = 64;
const MAX_ITERATIONS: u128 = u64::MAX as u128;

impl Interpreter<'_> {
    /// The state after the repetition, whose moves have led from `before` to `after`.
    pub(super) fn repeat(&self, before: &State, after: &State, witness: &Witness, it: &Repetition) -> Option<State> {
        let possible =
            self.steady_iterations(before, after, witness.moves.get(it.moves.clone())?, |_, _| Vec::new())?;
        self.extrapolate(before, after, it.more).filter(|_| it.more <= possible)
    }

    /// How many more times the moves that led from `before` to `after` can surely be made, each time adding the same.
    /// What `watched` gives for a state and the thread that moves there keeps its truth all that time.
    pub fn steady_iterations(
        &self,
        before: &State,
        after: &State,
        moves: &[Move],
        watched: impl Fn(&State, usize) -> Vec<Expr>,
    ) -> Option<u128> {
        let (second, third) = (self.extrapolate(before, after, 1)?, self.extrapolate(before, after, 2)?);
        let (mut states, mut most) = ([after.clone(), second.clone()], MAX_ITERATIONS);
        for step in moves {
            let transition = self.check(&states[0], step).ok()?;
            let mut lines = Lines { interpreter: self, states: &states, step, most, known: FxHashMap::default() };
            for expr in transition.expressions().chain(watched(&states[0], step.thread)) {
                lines.of(expr)?;
            }
            most = lines.most;
            states.iter_mut().try_for_each(|state| self.step(state, step)).ok()?;
        }
        (states == [second, third]).then_some(most)
    }

    /// `after`, with what was added since `before` added `times` again. `None` if anything else has changed.
    pub fn extrapolate(&self, before: &State, after: &State, times: u128) -> Option<State> {
        let places = |state: &State| -> Vec<_> {
            let threads = state.threads.iter();
            threads
                .map(|it| {
                    (it.atomic, it.stack.iter().map(|at| (at.procedure, at.location, at.call)).collect::<Vec<_>>())
                })
                .collect()
        };
        (places(before) == places(after)).then_some(())?;
        let mut result = after.clone();
        for (variable, &slot) in self.model.variables.iter().zip(&self.slots) {
            let advance = |old: &Value, new: &mut Value| match (variable.sort, old == new) {
                (_, true) => Some(()),
                (Sort::Bits(width), _) => {
                    let added = new.scalar().wrapping_sub(old.scalar()).wrapping_mul(times);
                    *new = Value::Scalar(new.scalar().wrapping_add(added) & mask(width));
                    Some(())
                }
                _ => None,
            };
            let mut threads = before.threads.iter().zip(&mut result.threads);
            match variable.scope {
                Scope::Global => advance(&before.globals[slot], &mut result.globals[slot])?,
                Scope::Thread => threads.try_for_each(|(old, new)| advance(&old.own[slot], &mut new.own[slot]))?,
                Scope::Local(owner) => threads
                    .flat_map(|(old, new)| old.stack.iter().zip(&mut new.stack))
                    .filter(|(old, _)| old.procedure == owner)
                    .try_for_each(|(old, new)| advance(&old.locals[slot], &mut new.locals[slot]))?,
            }
        }
        Some(result)
    }
}

/// A value in iterations 0 and 1. It is linear modulo its width; a boolean or an array is constant.
#[derive(Clone)]
struct Line([Value; 2]);

impl Line {
    fn is_constant(&self) -> bool {
        self.0[0] == self.0[1]
    }

    /// The first value and the slope of the lowest bits, as integers.
    fn integers(&self, width: u32, is_signed: bool) -> Option<(i128, i128)> {
        let [first, second] = [self.0[0].scalar() & mask(width), self.0[1].scalar()];
        let start = if is_signed { signed(first, width) } else { first as i128 };
        (width <= MAX_WIDTH).then(|| (start, signed(second.wrapping_sub(first) & mask(width), width)))
    }
}

/// The lines of one move's expressions.
struct Lines<'a> {
    interpreter: &'a Interpreter<'a>,
    states: &'a [State; 2],
    step: &'a Move,
    /// The number of iterations for which all of them so far are right.
    most: u128,
    known: FxHashMap<Expr, Line>,
}

impl Lines<'_> {
    fn of(&mut self, expr: Expr) -> Option<Line> {
        if let Some(known) = self.known.get(&expr) {
            return Some(known.clone());
        }
        if let Kind::Ite(condition, then, otherwise) = expr.kind() {
            let taken = if self.of(condition)?.0[0].scalar() == 1 { then } else { otherwise };
            return self.of(taken);
        }
        let operands = expr.kind().operands().map(|operand| self.of(operand)).collect::<Option<Vec<_>>>()?;
        if !operands.iter().all(Line::is_constant) {
            self.require_linear(expr, &operands)?;
        }
        let value = |state| self.interpreter.evaluate(state, self.step.thread, expr, &self.step.inputs);
        let line = Line(self.states.each_ref().map(value));
        self.known.insert(expr, line.clone());
        (self.most > 1).then_some(line)
    }

    /// Some operand is not constant.
    fn require_linear(&mut self, expr: Expr, operands: &[Line]) -> Option<()> {
        match (expr.kind(), operands) {
            (Kind::Not(_) | Kind::Extract(_, 0) | Kind::Binary(BinaryOp::Add | BinaryOp::Sub, ..), _) => {}
            (Kind::Binary(BinaryOp::Mul, ..), [left, right]) if left.is_constant() || right.is_constant() => {}
            (Kind::Binary(BinaryOp::Shl, ..), [_, count]) if count.is_constant() => {}
            (Kind::ZeroExtend(of), [line]) => _ = self.without_wrapping(line, of.width(), false)?,
            (Kind::SignExtend(of), [line]) => _ = self.without_wrapping(line, of.width(), true)?,
            (Kind::Extract(_, low), [line]) => _ = self.without_wrapping(line, low, false)?,
            (Kind::Binary(BinaryOp::Concat, _, lower), [_, line]) => {
                self.without_wrapping(line, lower.width(), false)?;
            }
            (Kind::Binary(BinaryOp::Eq, of, _), [left, right]) => {
                let difference = |at: usize| Value::Scalar(left.0[at].scalar().wrapping_sub(right.0[at].scalar()));
                let (start, slope) = Line([0, 1].map(difference)).integers(of.width(), false)?;
                self.keep_between(start, slope, 1, mask(of.width()) as i128);
            }
            (Kind::Binary(op @ (BinaryOp::Ult | BinaryOp::Slt), of, _), [left, right]) => {
                let left = self.without_wrapping(left, of.width(), op == BinaryOp::Slt)?;
                let right = self.without_wrapping(right, of.width(), op == BinaryOp::Slt)?;
                let (start, far) = (left.0 - right.0, 1 << (MAX_WIDTH + 1));
                let (low, high) = if start < 0 { (-far, -1) } else { (0, far) };
                self.keep_between(start, left.1 - right.1, low, high);
            }
            _ => return None,
        }
        Some(())
    }

    fn without_wrapping(&mut self, line: &Line, width: u32, is_signed: bool) -> Option<(i128, i128)> {
        let (start, slope) = line.integers(width, is_signed)?;
        let low = if is_signed { -1 << (width - 1) } else { 0 };
        self.keep_between(start, slope, low, low + mask(width) as i128);
        Some((start, slope))
    }

    fn keep_between(&mut self, start: i128, slope: i128, low: i128, high: i128) {
        let room = if slope > 0 { high - start } else { start - low };
        if slope != 0 {
            let iterations = if (low..=high).contains(&start) { room / slope.abs() + 1 } else { 0 };
            self.most = self.most.min(iterations as u128);
        }
    }
}
