//! Intervals of machine integers: integer intervals whose members are read modulo the width, so that wrapping is exact.

use std::collections::BTreeSet;

use cverify_model::expr::signed;
use cverify_model::{BinaryOp, Edge, Expr, Kind, Notation, Sort, VarId, Variable};

use crate::tuning::MAX_TREE_SIZE;

/// Wider values are not tracked, so that sums and products of bounds fit.
const MAX_WIDTH: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    const ANY: Interval = Interval { low: i128::MIN, high: i128::MAX };

    pub fn point(value: i128) -> Interval {
        Interval { low: value, high: value }
    }

    pub fn of_type(width: u32, is_signed: bool) -> Interval {
        match (width > MAX_WIDTH, is_signed) {
            (true, _) => Interval::ANY,
            (_, true) => Interval { low: -1 << (width - 1), high: (1 << (width - 1)) - 1 },
            (_, false) => Interval { low: 0, high: (1 << width) - 1 },
        }
    }

    /// The same bits as signed or unsigned numbers; the whole type if they would not be one interval.
    pub fn read(self, width: u32, is_signed: bool) -> Interval {
        let whole = Interval::of_type(width, is_signed);
        let Some(span) = self.high.checked_sub(self.low).filter(|_| width <= MAX_WIDTH) else { return whole };
        let low = whole.low + (self.low.wrapping_sub(whole.low) & ((1 << width) - 1));
        low.checked_add(span).filter(|&high| high <= whole.high).map_or(whole, |high| Interval { low, high })
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Takes in `new`. A bound that has to move goes on to the next threshold, but not past `limit`.
    pub fn widened(self, new: Interval, thresholds: &BTreeSet<i128>, limit: Interval) -> Interval {
        let below = || thresholds.range(..=new.low).next_back().map_or(limit.low, |&it| it.max(limit.low));
        let above = || thresholds.range(new.high..).next().map_or(limit.high, |&it| it.min(limit.high));
        Interval {
            low: if new.low < self.low { below() } else { self.low },
            high: if new.high > self.high { above() } else { self.high },
        }
    }

    fn meet(self, other: Interval) -> Option<Interval> {
        Some(Interval { low: self.low.max(other.low), high: self.high.min(other.high) }).filter(|it| it.low <= it.high)
    }

    fn only_value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// For an operation that is monotone in each operand.
    pub fn corners(self, other: Interval, op: fn(i128, i128) -> Option<i128>) -> Interval {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let values = corners.map(|(left, right)| op(left, right).map_or(Interval::ANY, Interval::point));
        values.into_iter().reduce(Interval::hull).unwrap_or(Interval::ANY)
    }
}

/// For each variable, the interval of its value or of all its elements, in the variable's own notation.
#[derive(Clone)]
pub struct Bounds<'a> {
    variables: &'a [Variable],
    pub intervals: Vec<Interval>,
    /// What the guard of the edge at hand says of its inputs, the latest last.
    inputs: Vec<(u32, Interval)>,
}

pub fn is_signed(variable: &Variable) -> bool {
    variable.notation == Notation::Signed && variable.sort != Sort::Bool
}

impl<'a> Bounds<'a> {
    pub fn initial(variables: &'a [Variable]) -> Bounds<'a> {
        let mut bounds = Bounds { variables, intervals: Vec::new(), inputs: Vec::new() };
        for id in VarId::range(variables.len()) {
            let interval = variables[id].initial.map_or(Interval::ANY, |initial| bounds.of(initial));
            bounds.intervals.push(bounds.fitted(id, interval));
        }
        bounds
    }

    pub fn fitted(&self, variable: VarId, interval: Interval) -> Interval {
        interval.read(self.variables[variable].sort.width(), is_signed(&self.variables[variable]))
    }

    pub fn join(&mut self, other: &Bounds) {
        self.intervals.iter_mut().zip(&other.intervals).for_each(|(own, theirs)| *own = own.hull(*theirs));
        self.inputs.retain(|known| other.inputs.contains(known));
    }

    /// `None` if the edge cannot be taken.
    pub fn after(mut self, edge: &Edge) -> Option<Self> {
        self.assume(edge.guard)?;
        Some(self.assigned(edge))
    }

    /// After the edge's assignments, whatever its guard says.
    pub fn assigned(mut self, edge: &Edge) -> Self {
        let values: Vec<Interval> = edge.assignments.iter().map(|&(_, value)| self.of(value)).collect();
        for (variable, value) in edge.writes().zip(values) {
            self.intervals[variable] = self.fitted(variable, value);
        }
        self.inputs.clear();
        self
    }

    fn reading(&self, expr: Expr, is_signed: bool) -> Interval {
        self.of(expr).read(expr.width(), is_signed)
    }

    pub fn truth(&self, condition: Expr) -> Option<bool> {
        self.reading(condition, false).only_value().map(|value| value == 1)
    }

    /// Holds a number congruent to the value, or to each element.
    pub fn of(&self, expr: Expr) -> Interval {
        let width = expr.width();
        match expr.kind() {
            _ if width > MAX_WIDTH || expr.size() > MAX_TREE_SIZE => Interval::ANY,
            Kind::Const(value) => Interval::point(signed(value, width)),
            Kind::Var(variable) => self.intervals[variable],
            Kind::Input(number) => self.inputs.iter().rfind(|it| it.0 == number).map_or(Interval::ANY, |it| it.1),
            Kind::Not(of) => Interval::point(-1).corners(self.of(of), i128::checked_sub),
            Kind::ZeroExtend(of) => self.reading(of, false),
            Kind::SignExtend(of) => self.reading(of, true),
            Kind::Extract(of, 0) | Kind::Select(of, _) | Kind::Filled(of) => self.of(of),
            Kind::Extract(of, low) if of.width() <= MAX_WIDTH => {
                self.reading(of, false).corners(Interval::point(1 << low), i128::checked_div)
            }
            Kind::Store(array, _, element) => self.either(array, element),
            Kind::Ite(condition, then, otherwise) => match self.truth(condition) {
                Some(truth) => self.of(if truth { then } else { otherwise }),
                None => self.either(then, otherwise),
            },
            Kind::Binary(op, left, right) if !left.sort().is_array() && left.width() <= MAX_WIDTH => {
                self.binary(op, left, right).unwrap_or(Interval::ANY)
            }
            _ => Interval::ANY,
        }
    }

    fn either(&self, first: Expr, second: Expr) -> Interval {
        let (width, first, second) = (first.width(), self.of(first), self.of(second));
        let hulls = [true, false].map(|is_signed| first.read(width, is_signed).hull(second.read(width, is_signed)));
        hulls.into_iter().min_by_key(|hull| hull.high - hull.low).unwrap_or(Interval::ANY)
    }

    fn binary(&self, op: BinaryOp, left: Expr, right: Expr) -> Option<Interval> {
        use BinaryOp::*;
        let (first, second) = (self.of(left), self.of(right));
        let readings = |is_signed| (first.read(left.width(), is_signed), second.read(right.width(), is_signed));
        let (a, b) = readings(matches!(op, SDiv | SRem | Slt | AShr));
        let up_to = |high| Some(Interval { low: 0, high });
        let shift = right.as_const().filter(|&by| by < left.width().into()).map(|by| Interval::point(1 << by));
        match op {
            Float(operation) => up_to(1).filter(|_| operation.function.is_comparison()),
            Add => Some(first.corners(second, i128::checked_add)),
            Sub => Some(first.corners(second, i128::checked_sub)),
            Mul => Some(first.corners(second, i128::checked_mul)),
            Shl => Some(first.corners(shift?, i128::checked_mul)),
            LShr | AShr => Some(a.corners(shift?, i128::checked_div_euclid)),
            UDiv | SDiv => (b.low > 0).then(|| a.corners(b, i128::checked_div)),
            URem | SRem if b.only_value().is_some_and(|by| by > 0 && a.low / by == a.high / by) => {
                Some(Interval { low: a.low % b.low, high: a.high % b.low })
            }
            URem | SRem => {
                (b.low > 0).then(|| Interval { low: a.low.clamp(1 - b.high, 0), high: a.high.clamp(0, b.high - 1) })
            }
            Concat => {
                let upper = a.corners(Interval::point(1 << right.width()), i128::checked_mul);
                Some(upper.corners(b, i128::checked_add))
            }
            And if left.sort() == Sort::Bool => Some(Interval { low: a.low.min(b.low), high: a.high.min(b.high) }),
            Or if left.sort() == Sort::Bool => Some(Interval { low: a.low.max(b.low), high: a.high.max(b.high) }),
            And => up_to(a.high.min(b.high)),
            Or | Xor => up_to((a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1),
            Ult | Slt => (a.high < b.low || a.low >= b.high).then(|| Interval::point((a.high < b.low).into())),
            Eq if a.only_value().is_some() && a == b => Some(Interval::point(1)),
            Eq => [(a, b), readings(true)].iter().any(|(a, b)| a.meet(*b).is_none()).then(|| Interval::point(0)),
        }
    }

    /// Narrows to the states in which the condition is true. `None` if there are none.
    pub fn assume(&mut self, condition: Expr) -> Option<()> {
        for conjunct in condition.conjuncts() {
            match self.truth(conjunct) {
                Some(truth) => truth.then_some(())?,
                None if conjunct.size() <= MAX_TREE_SIZE => self.assume_literal(conjunct)?,
                None => {}
            }
        }
        Some(())
    }

    fn assume_literal(&mut self, literal: Expr) -> Option<()> {
        let (atom, truth) = if let Kind::Not(atom) = literal.kind() { (atom, false) } else { (literal, true) };
        match atom.kind() {
            Kind::Var(_) => self.confine(atom, Interval::point(truth.into()), false),
            Kind::Binary(BinaryOp::And | BinaryOp::Or, left, right) if atom.size() < 24 => {
                let cases = [left, right].map(|case| {
                    let mut narrowed = self.clone();
                    narrowed.assume(if truth { case } else { !case }).map(|()| narrowed)
                });
                *self = cases.into_iter().flatten().reduce(|mut both, other| {
                    both.join(&other);
                    both
                })?;
                Some(())
            }
            Kind::Binary(_, left, _) if left.sort().is_array() || left.width() > MAX_WIDTH => Some(()),
            Kind::Binary(op @ (BinaryOp::Ult | BinaryOp::Slt), left, right) => {
                let (small, large, gap) = if truth { (left, right, 1) } else { (right, left, 0) };
                let is_signed = op == BinaryOp::Slt;
                let (least, most) = (self.reading(small, is_signed).low, self.reading(large, is_signed).high);
                self.confine(small, Interval { low: least, high: most - gap }, is_signed)?;
                self.confine(large, Interval { low: least + gap, high: most }, is_signed)
            }
            Kind::Binary(BinaryOp::Eq, left, right) => {
                let sides = [(left, right), (right, left)].into_iter().flat_map(|pair| [(pair, true), (pair, false)]);
                sides.into_iter().try_for_each(|((own, other), is_signed)| {
                    let (Interval { low, high }, other) =
                        (self.reading(own, is_signed), self.reading(other, is_signed));
                    let is = |end| i128::from(other.only_value() == Some(end));
                    self.confine(
                        own,
                        if truth { other } else { Interval { low: low + is(low), high: high - is(high) } },
                        is_signed,
                    )
                })
            }
            _ => Some(()),
        }
    }

    /// Narrows to the states in which the term, read as said, lies in the interval.
    fn confine(&mut self, term: Expr, allowed: Interval, is_signed: bool) -> Option<()> {
        let allowed = self.reading(term, is_signed).meet(allowed)?;
        self.confine_modulo(term, allowed)
    }

    fn confine_modulo(&mut self, term: Expr, allowed: Interval) -> Option<()> {
        match term.kind() {
            Kind::Var(variable) => {
                self.intervals[variable] = self.intervals[variable].meet(self.fitted(variable, allowed))?
            }
            Kind::Input(number) => self.inputs.push((number, allowed)),
            Kind::ZeroExtend(of) => self.confine(of, allowed.read(term.width(), false), false)?,
            Kind::SignExtend(of) => self.confine(of, allowed.read(term.width(), true), true)?,
            Kind::Binary(BinaryOp::Add, base, offset) if offset.as_const().is_some() => {
                self.confine_modulo(base, allowed.corners(self.of(offset), i128::checked_sub))?;
            }
            _ => {}
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use cverify_model::{Scope, Value};

    fn term(rng: &mut Rng, depth: u32) -> Expr {
        use BinaryOp::*;
        if depth == 0 {
            let variable = Expr::var(VarId::new(rng.usize(..2)), Sort::Bits(4));
            return if rng.u8(..3) == 0 { Expr::bits(rng.u128(..), 4) } else { variable };
        }
        let (left, right) = (term(rng, depth - 1), term(rng, 0));
        match rng.usize(..17) {
            0 => left.sign_extend(7).extract(rng.u32(..4), 4),
            1 => left.concat(right).zero_extend(9).extract(rng.u32(..6), 4),
            2 => condition(rng, 0).ite(left, right),
            3 => !left,
            op => Expr::binary(
                [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr][op - 4],
                left,
                right,
            ),
        }
    }

    fn condition(rng: &mut Rng, depth: u32) -> Expr {
        let (left, right) = (term(rng, depth), term(rng, 0));
        let extend = [|it: Expr| it, |it: Expr| it.zero_extend(6), |it: Expr| it.sign_extend(6)][rng.usize(..3)];
        let atom =
            Expr::binary([BinaryOp::Eq, BinaryOp::Ult, BinaryOp::Slt][rng.usize(..3)], extend(left), extend(right));
        match rng.u8(..6) {
            0 => atom.or(condition(rng, 0)),
            1 => !atom.and(condition(rng, 0)),
            2 | 3 => !atom,
            _ => atom,
        }
    }

    #[test]
    fn every_value_that_the_conditions_allow_is_inside_its_interval() {
        let variables = [Notation::Signed, Notation::Unsigned].map(|notation| Variable {
            notation,
            initial: None,
            ..Variable::new("v", Sort::Bits(4), Scope::Global)
        });
        let mut rng = Rng::with_seed(1);
        for round in 0..1500 {
            let known = Expr::all([0, 0, round % 2].map(|depth| condition(&mut rng, depth)));
            let (asked, mut bounds) = (term(&mut rng, 1 + round % 2), Bounds::initial(&variables));
            let interval = bounds.assume(known).map(|()| bounds.reading(asked, false));
            for state in 0..256 {
                let mut leaf = |leaf: Expr| Value::Scalar((state >> (4 * leaf.as_var().unwrap().0)) & 15);
                if known.holds(&mut leaf) {
                    let value = Interval::point(asked.evaluate(&mut leaf).scalar() as i128);
                    assert!(interval.and_then(|it| it.meet(value)).is_some(), "{asked:?} at {state} given {known:?}");
                }
            }
        }
    }
}
