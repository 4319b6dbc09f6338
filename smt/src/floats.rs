//! Floating point for the solvers: ranges first, and bits only where those do not decide.
//!
//! Rounding is monotone, so an operation's results lie between those at the corners of its operands' ranges. The
//! comparisons that a conjunction makes narrow the ranges of their operands. Invariant: under what has been assumed, a
//! term's value lies in its range.

use cverify_model::float::{Format, Function, Operation};
use cverify_model::{BinaryOp, Budget, Expr, Kind, Sort, Stop};
use rustc_hash::FxHashMap;

use crate::tuning::{DEEPEST_RANGE, MOST_FLOAT_CASES, MOST_RANGE_STEPS, MOST_SPLIT_FLOATS, MOST_STEPS_FOR_PIECES};
use crate::walk::has_part;

fn is_float(expr: Expr) -> bool {
    matches!(expr.kind(), Kind::Binary(BinaryOp::Float(_), ..))
}

/// The outermost operation as integer ones, if it is on floating-point numbers.
pub fn expansion(expr: Expr) -> Option<Expr> {
    let Kind::Binary(BinaryOp::Float(operation), left, right) = expr.kind() else { return None };
    Some(operation.expanded(left, right))
}

pub fn has_floats(formula: Expr) -> bool {
    has_part(formula, is_float)
}

/// The disjunction without those of its cases that ranges refute.
pub fn without_refuted_cases(formula: Expr, budget: &Budget) -> Result<Expr, Stop> {
    if !has_floats(formula) {
        return Ok(formula);
    }
    let denied = Some((!formula).conjuncts()).filter(|cases| cases.len() <= MOST_FLOAT_CASES).unwrap_or(vec![!formula]);
    let mut left = Expr::bool(false);
    for case in denied.into_iter().map(|it| !it) {
        left = if pieces_refute(case, budget)? { left } else { left.or(case) };
    }
    Ok(left)
}

/// Whether ranges show that a formula with floating point in it has no solution.
fn ranges_refute(formula: Expr) -> bool {
    has_floats(formula) && !Ranges { steps: MOST_RANGE_STEPS, ..Ranges::default() }.may_hold(formula, 0)
}

/// The same, if need be for each of many small pieces of the unknowns' ranges. Where an unknown occurs several times, a
/// term's range is too wide by an amount that shrinks with the piece.
fn pieces_refute(formula: Expr, budget: &Budget) -> Result<bool, Stop> {
    let unknowns = float_unknowns(formula);
    if unknowns.is_empty() || unknowns.len() > MOST_SPLIT_FLOATS {
        return Ok(ranges_refute(formula));
    }
    let (mut pieces, mut steps) = (vec![vec![ANY; unknowns.len()]], 0);
    while let Some(mut piece) = pieces.pop() {
        let assumed = unknowns.iter().copied().zip(piece.iter().copied()).collect();
        let mut ranges = Ranges { assumed, steps: MOST_RANGE_STEPS, ..Ranges::default() };
        let may_hold = ranges.may_hold(formula, 0);
        steps += MOST_RANGE_STEPS - ranges.steps;
        budget.spend(1 + (MOST_RANGE_STEPS - ranges.steps) as u64 / 4)?;
        if !may_hold {
            continue;
        }
        let widest = (0..piece.len()).max_by_key(|&at| piece[at].count(unknowns[at].1)).expect("there is an unknown");
        let Some([lower, upper]) = piece[widest].halves(unknowns[widest].1).filter(|_| steps < MOST_STEPS_FOR_PIECES)
        else {
            return Ok(false);
        };
        piece[widest] = upper;
        pieces.push(piece.clone());
        piece[widest] = lower;
        pieces.push(piece);
    }
    Ok(true)
}

/// Those that are operands of arithmetic.
fn float_unknowns(formula: Expr) -> Vec<(Expr, Format)> {
    let mut unknowns = Vec::new();
    formula.visit(|part| {
        if let Kind::Binary(BinaryOp::Float(Operation { function, format, .. }), left, right) = part.kind()
            && matches!(function, Function::Add | Function::Subtract | Function::Multiply | Function::Divide)
        {
            for unknown in [left, right].map(|operand| (operand, format)) {
                let is_new = is_followed(format) && unknown.0.is_free_leaf() && !unknowns.contains(&unknown);
                unknowns.extend(is_new.then_some(unknown));
            }
        }
        !part.is_closed()
    });
    unknowns
}

/// Of a `float` or a `double`. It has no number if `low > high`.
#[derive(Clone, Copy, Debug)]
struct Range {
    low: f64,
    high: f64,
    may_be_nan: bool,
}

const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };
const NONE: Range = Range { low: f64::INFINITY, high: f64::NEG_INFINITY, may_be_nan: false };

impl Range {
    fn of(number: f64) -> Range {
        if number.is_nan() { Range { may_be_nan: true, ..NONE } } else { Range { low: number, high: number, ..NONE } }
    }

    fn join(self, other: Range) -> Range {
        let may_be_nan = self.may_be_nan || other.may_be_nan;
        let numbers = [self, other].map(|it| if it.low <= it.high { it } else { NONE });
        Range { low: numbers[0].low.min(numbers[1].low), high: numbers[0].high.max(numbers[1].high), may_be_nan }
    }

    fn meet(self, other: Range) -> Range {
        let may_be_nan = self.may_be_nan && other.may_be_nan;
        Range { low: self.low.max(other.low), high: self.high.min(other.high), may_be_nan }
    }

    /// The places of its ends in the order of the format's numbers, where both zeros have place 0.
    fn places(self, format: Format) -> [i128; 2] {
        [self.low, self.high].map(|end| format.nearest(end.abs()) as i128 * if end < 0.0 { -1 } else { 1 })
    }

    fn count(self, format: Format) -> i128 {
        let [low, high] = self.places(format);
        (high - low + 1).max(0) + i128::from(self.may_be_nan)
    }

    /// Two that cover it, unless it has one value.
    fn halves(self, format: Format) -> Option<[Range; 2]> {
        let [low, high] = self.places(format);
        let at = |place: i128| number(format, place.unsigned_abs()).copysign(place as f64);
        let middle = (low + high).div_euclid(2);
        (self.count(format) > 1).then(|| match self.may_be_nan {
            true => [Range { may_be_nan: false, ..self }, Range::of(f64::NAN)],
            false => [Range { high: at(middle), ..self }, Range { low: at(middle + 1), ..self }],
        })
    }

    /// Its ends, and the two zeros if it has them: between these every operation is monotone.
    fn corners(self) -> impl Iterator<Item = f64> {
        [self.low, self.high, -0.0, 0.0].into_iter().filter(move |&it| self.low <= it && it <= self.high)
    }
}

fn is_followed(format: Format) -> bool {
    matches!(format, Format::Single | Format::Double)
}

fn number(format: Format, bits: u128) -> f64 {
    if format == Format::Single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// The comparison that is true exactly when the condition is false.
fn failed_comparison(condition: Expr) -> Option<(Operation, Expr, Expr)> {
    let Kind::Binary(BinaryOp::Eq, result, zero) = condition.kind() else { return None };
    let Kind::Binary(BinaryOp::Float(operation), left, right) = result.kind() else { return None };
    let is_one = operation.function.is_comparison() && is_followed(operation.format) && zero.as_const() == Some(0);
    is_one.then_some((operation, left, right))
}

#[derive(Clone, Default)]
struct Ranges {
    assumed: FxHashMap<(Expr, Format), Range>,
    truths: FxHashMap<Expr, bool>,
    /// Worked out under fewer assumptions, perhaps.
    known: FxHashMap<(Expr, Format), Range>,
    steps: usize,
}

impl Ranges {
    /// Runs `work` with a further assumption. `None` if that cannot hold.
    fn given<T>(&mut self, condition: Expr, depth: u32, work: impl FnOnce(&mut Ranges) -> T) -> Option<T> {
        self.steps = self.steps.saturating_sub(self.assumed.len() + self.truths.len());
        let (assumed, truths) = (self.assumed.clone(), self.truths.clone());
        let mut inner = Ranges { assumed, truths, known: FxHashMap::default(), steps: self.steps };
        let result = inner.may_hold(condition, depth + 1).then(|| work(&mut inner));
        self.steps = inner.steps;
        result
    }

    fn is_spent(&mut self, depth: u32) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps == 0 || depth > DEEPEST_RANGE
    }

    /// Assumes the condition.
    fn may_hold(&mut self, condition: Expr, depth: u32) -> bool {
        let (mut conjuncts, mut disjunctions) = (condition.conjuncts(), Vec::new());
        // What is learned of small terms narrows the larger ones that are made of them.
        conjuncts.sort_by_key(|conjunct| conjunct.size());
        for conjunct in conjuncts {
            if self.is_spent(depth) {
                return true;
            }
            let (atom, truth) = if let Kind::Not(atom) = conjunct.kind() { (atom, false) } else { (conjunct, true) };
            match (self.truths.insert(atom, truth), failed_comparison(atom)) {
                (Some(earlier), _) if earlier != truth => return false,
                _ if conjunct.is_false() => return false,
                (_, Some(comparison)) if !self.may_compare(comparison, !truth, depth) => return false,
                (None, None) => disjunctions.push(conjunct),
                _ => {}
            }
        }
        disjunctions.into_iter().all(|whole| match (whole.kind(), (!whole).conjuncts()) {
            (Kind::Ite(test, then, otherwise), _) if whole.sort() == Sort::Bool => {
                [test.and(then), (!test).and(otherwise)].into_iter().any(|it| self.given(it, depth, |_| ()).is_some())
            }
            (_, cases) => cases.len() < 2 || cases.into_iter().any(|it| self.given(!it, depth, |_| ()).is_some()),
        })
    }

    fn may_compare(&mut self, (operation, left, right): (Operation, Expr, Expr), truth: bool, depth: u32) -> bool {
        let Operation { function, format, .. } = operation;
        let (first, second) = (self.range(left, format, depth), self.range(right, format, depth));
        let (numbers, nan) = (Range { may_be_nan: false, ..ANY }, Range::of(f64::NAN));
        // The ranges of two numbers of which the first is the smaller. Within a `float`'s, a step of a `double` is enough.
        let ordered = |small: Range, large: Range, is_strict: bool| {
            let (high, low) =
                if is_strict { (large.high.next_down(), small.low.next_up()) } else { (large.high, small.low) };
            (Range { high, ..numbers }, Range { low, ..numbers })
        };
        let (for_left, for_right) = match (function, truth) {
            (Function::Equal, true) => (second.meet(numbers), first.meet(numbers)),
            (Function::Equal, false) if left == right => (nan, nan),
            (Function::Equal, false) => (ANY, ANY),
            (_, true) => ordered(first, second, function == Function::Less),
            (_, false) => {
                let (for_right, for_left) = ordered(second, first, function != Function::Less);
                let unless_nan = |own: Range, other: Range| if other.may_be_nan { ANY } else { own.join(nan) };
                (unless_nan(for_left, second), unless_nan(for_right, first))
            }
        };
        [(left, first.meet(for_left)), (right, second.meet(for_right))].into_iter().all(|(term, range)| {
            self.assumed.insert((term, format), range);
            self.known.insert((term, format), range);
            range.may_be_nan || range.low <= range.high
        })
    }

    fn range(&mut self, term: Expr, format: Format, depth: u32) -> Range {
        if let Some(&known) = self.known.get(&(term, format)) {
            return known;
        }
        let range = if self.is_spent(depth) { ANY } else { self.compute(term, format, depth + 1) };
        let range = range.meet(self.assumed.get(&(term, format)).copied().unwrap_or(ANY));
        self.known.insert((term, format), range);
        range
    }

    fn compute(&mut self, term: Expr, format: Format, depth: u32) -> Range {
        let has_mask = |mask: Expr, bits: u128| mask.as_const() == Some(bits);
        match term.kind() {
            Kind::Const(bits) => Range::of(number(format, bits)),
            Kind::Extract(of, 0) | Kind::ZeroExtend(of) if of.width().min(term.width()) >= format.width() => {
                self.range(of, format, depth)
            }
            Kind::Ite(test, then, otherwise) => {
                let [then, otherwise] = [(test, then), (!test, otherwise)].map(|(test, side)| {
                    let outside = self.range(side, format, depth);
                    // Only a clamp is worth the cost of a case.
                    let is_clamp = failed_comparison(test).or(failed_comparison(!test)).is_some();
                    if is_clamp { self.clamped(test, side, format, outside, depth) } else { outside }
                });
                then.join(otherwise)
            }
            Kind::Binary(BinaryOp::Xor, of, mask) if has_mask(mask, format.sign_bit()) => {
                let range = self.range(of, format, depth);
                Range { low: -range.high, high: -range.low, ..range }
            }
            Kind::Binary(BinaryOp::And, of, mask) if has_mask(mask, format.sign_bit() - 1) => {
                let range = self.range(of, format, depth);
                range.corners().map(|it| Range::of(it.abs())).fold(range.meet(Range::of(f64::NAN)), Range::join)
            }
            Kind::Binary(BinaryOp::Float(operation), left, right) if operation.format == format => {
                self.result(operation, left, right, depth)
            }
            _ => ANY,
        }
    }

    /// The range of one side of a choice, given the comparison that chooses it.
    fn clamped(&mut self, test: Expr, side: Expr, format: Format, outside: Range, depth: u32) -> Range {
        let (comparison, truth) =
            failed_comparison(test).map_or((failed_comparison(!test), true), |it| (Some(it), false));
        let Some(comparison @ (operation, left, right)) = comparison else { return outside };
        let mut local = Ranges { steps: 3, ..Ranges::default() };
        for operand in [left, right] {
            local.known.insert((operand, operation.format), self.range(operand, operation.format, depth));
        }
        match local.may_compare(comparison, truth, depth) {
            true => local.known.get(&(side, format)).map_or(outside, |range| range.meet(outside)),
            false => NONE,
        }
    }

    fn result(&mut self, operation: Operation, left: Expr, right: Expr, depth: u32) -> Range {
        let Operation { function, format, .. } = operation;
        let source = match function {
            Function::From(source) if is_followed(source) => source,
            Function::Add | Function::Subtract | Function::Multiply | Function::Divide | Function::Root => format,
            Function::FromSigned | Function::FromUnsigned => {
                let (narrow, is_signed) = match left.kind() {
                    Kind::ZeroExtend(of) => (of, false),
                    Kind::SignExtend(of) if function == Function::FromSigned => (of, true),
                    _ => (left, function == Function::FromSigned),
                };
                let high = f64::from(narrow.width() - u32::from(is_signed)).exp2();
                let high = number(format, format.nearest(high));
                return Range { low: if is_signed { -high } else { 0.0 }, high, may_be_nan: false };
            }
            _ => return ANY,
        };
        let first = self.range(left, source, depth);
        let second = if function.is_unary() { Range::of(0.0) } else { self.range(right, source, depth) };
        let pairs = first.corners().flat_map(|x| second.corners().map(move |y| (x, y)));
        let pairs = pairs.filter(|(x, y)| left != right || function != Function::Multiply || x == y);
        let results = pairs.map(|(x, y)| number(format, operation.apply(source.nearest(x), source.nearest(y), 128)));
        // Next to a corner that gives a NaN, the results may be anything.
        let range = results.map(|it| if it.is_nan() { ANY } else { Range::of(it) }).fold(NONE, Range::join);
        Range { may_be_nan: range.may_be_nan || first.may_be_nan || second.may_be_nan, ..range }
    }
}

#[cfg(test)]
mod tests {
    use cverify_model::float::Nans;
    use cverify_model::{Value, VarId};
    use fastrand::Rng;

    use super::*;
    use crate::{Answer, Solver, solve_once};

    fn single(function: Function, left: Expr, right: Expr) -> Expr {
        Operation { function, format: Format::Single, nans: Nans::X86 }.of(left, right)
    }

    fn constant(number: f32) -> Expr {
        Expr::bits(number.to_bits().into(), 32)
    }

    fn variable(number: u32) -> Expr {
        Expr::var(VarId(number), Sort::Bits(32))
    }

    fn term(rng: &mut Rng, values: &[u128], depth: u32) -> Expr {
        use Function::*;
        if depth == 0 {
            let near = Expr::bits(values[rng.usize(..2)].wrapping_add(rng.u128(..3)).wrapping_sub(1), 32);
            return [variable(0), variable(1), near, Expr::bits(Format::Single.random(rng), 32)][rng.usize(..4)];
        }
        let (left, right) = (term(rng, values, depth - 1), term(rng, values, 0));
        match rng.usize(..8) {
            0 => single(Less, left, right).is_nonzero().ite(left, right),
            1 => left.xor(constant(-0.0)),
            2 => left.and(!constant(-0.0)),
            function => single([Add, Subtract, Multiply, Divide, Root][function - 3], left, right),
        }
    }

    #[test]
    fn ranges_refute_nothing_that_has_a_solution() {
        let mut rng = Rng::with_seed(1);
        for round in 0..20_000 {
            let values = [(); 2].map(|()| Format::Single.random(&mut rng));
            let facts = [0, 0, 0, 0, 0, 0, 1, 2].map(|depth| {
                let function = [Function::Less, Function::LessOrEqual, Function::Equal][rng.usize(..3)];
                let fact = single(function, term(&mut rng, &values, depth), term(&mut rng, &values, 0)).is_nonzero();
                if fact.holds(&mut |leaf| Value::Scalar(values[leaf.as_var().unwrap().index()])) { fact } else { !fact }
            });
            assert!(!ranges_refute(Expr::all(facts)), "{facts:?} at {values:x?}");
            let is_refuted =
                round % 10 == 0 && pieces_refute(Expr::all(facts), &Budget::default().with_work(5_000)) == Ok(true);
            assert!(!is_refuted, "{facts:?} at {values:x?}");
        }
    }

    #[test]
    fn ranges_bound_a_quotient_of_bounded_numbers() {
        let at_most = |left, right| single(Function::LessOrEqual, left, right).is_nonzero();
        let within = |it, low, high| at_most(constant(low), it).and(at_most(it, constant(high)));
        let given = within(variable(0), -8.0, 8.0).and(within(variable(1), 0.5, 4.0));
        let quotient = single(Function::Divide, variable(0), variable(1));
        assert!(ranges_refute(given.and(!within(quotient, -16.0, 16.0))));
        assert!(!ranges_refute(given.and(!within(quotient, -16.0, 15.9))));
    }

    #[test]
    fn pieces_bound_a_term_that_has_its_unknown_twice() {
        let (x, at_most) = (variable(0), |left, right| single(Function::LessOrEqual, left, right).is_nonzero());
        // Its highest value is 0.25, at 0.5.
        let hump = single(Function::Subtract, x, single(Function::Multiply, x, x));
        let reaches =
            |height| Expr::all([at_most(constant(0.0), x), at_most(x, constant(1.0)), at_most(constant(height), hump)]);
        assert!(!ranges_refute(reaches(0.26)));
        assert_eq!(
            [0.26, 0.25].map(|height| pieces_refute(reaches(height), &Budget::default())),
            [Ok(true), Ok(false)]
        );
    }

    #[test]
    fn both_solvers_agree_with_the_evaluator() {
        let (mut rng, budget) = (Rng::with_seed(2), Budget::default());
        let is_tried = |it: &Operation| it.nans == Nans::X86 && it.least_width() <= 64 && it.format != Format::Half;
        for operation in Operation::all().filter(is_tried) {
            let (width, mut z3) = (operation.least_width(), Solver::new(&budget));
            let source = if let Function::From(source) = operation.function { source } else { operation.format };
            let operands = [0, 1].map(|number| Expr::var(VarId(number), Sort::Bits(width)));
            for _ in 0..3 {
                let values = operands.map(|_| Expr::bits(source.random(&mut rng), width));
                let differs = !operation.of(operands[0], operands[1]).equals(operation.of(values[0], values[1]));
                let formula = Expr::all([operands[0].equals(values[0]), operands[1].equals(values[1]), differs]);
                assert_eq!(z3.check(&[formula]), Ok(Answer::Unsat), "{formula:?}");
                assert!(solve_once(formula, &budget, None).unwrap().is_unsat(), "{formula:?}");
            }
        }
    }
}
