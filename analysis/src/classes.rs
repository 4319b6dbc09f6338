//! Which values of an input, or of an arbitrary variable, a search has to try.
//!
//! A value is followed through every copy. Where all its uses compare it with constants or take a remainder, the
//! constants cut its range into intervals, and in each the first few values stand for all: values of one interval and
//! one residue give bisimilar states. Where all mask it, the bits that they keep are enough. Any other use needs every
//! value that the guard lets through. If those are too many, a sample is tried, and the search can no longer prove anything.

use std::collections::BTreeSet;

use cverify_model::expr::{mask, signed};
use cverify_model::{BinaryOp, Edge, Expr, Kind, Sort, System, Value, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tuning::{MAX_CLAMP, MAX_SAMPLES, MAX_VALUES};

/// The period of a value of which every bit matters.
const APERIODIC: u128 = 1 << 64;

#[derive(Clone, Debug)]
pub struct Choice {
    pub values: Vec<u64>,
    /// Every other value behaves like one of these.
    pub is_exact: bool,
}

/// Sets of values that behave alike, so that a state need only hold the least of each.
#[derive(Clone)]
pub struct Classes {
    /// In ascending order.
    least: Vec<u64>,
    /// That of all values that are not listed, where the classes are no intervals.
    rest: Option<u64>,
}

impl Classes {
    pub fn highest(&self) -> u64 {
        self.least[self.least.len() - 1]
    }

    #[inline]
    pub fn representative(&self, value: u64) -> u64 {
        self.least.binary_search(&value).map_or_else(|above| self.rest.unwrap_or(self.least[above - 1]), |_| value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Equals(u64),
    Order(u64),
    Period(u128),
    /// Only these bits matter.
    Mask(u64),
    /// Into this variable.
    Copy(Expr),
}

const WHOLE: Use = Use::Period(APERIODIC);

/// The uses of each leaf.
#[derive(Default)]
pub struct Survey {
    uses: FxHashMap<Expr, Vec<Use>>,
    seen: FxHashSet<(Expr, Use)>,
}

impl Survey {
    /// Of expressions of which every bit matters.
    pub fn of(expressions: &[Expr]) -> Survey {
        let mut survey = Survey::default();
        for &expr in expressions.iter() {
            survey.note(expr, WHOLE);
        }
        survey
    }

    /// Values of each leaf that stand for all, if every one is a flag or is only compared with constants.
    pub fn representatives(&self) -> Option<FxHashMap<Expr, Vec<u64>>> {
        let values = |(&leaf, uses): (&Expr, &Vec<Use>)| {
            let width = Some(leaf.width()).filter(|&width| width <= u64::BITS && !leaf.sort().is_array())?;
            let demand = Some(self.demand(width, uses)).filter(|demand| demand.period == 1 || width == 1)?;
            let Choice { values, is_exact } = demand.choose(width, &|_| true);
            is_exact.then_some((leaf, values))
        };
        self.uses.iter().map(values).collect()
    }

    fn edge(&mut self, edge: &Edge) {
        self.note(edge.guard, WHOLE);
        edge.assignments
            .iter()
            .for_each(|&(variable, value)| self.note(value, Use::Copy(Expr::var(variable, value.sort()))));
    }

    fn note(&mut self, expr: Expr, how: Use) {
        use BinaryOp::*;
        if expr.is_closed() || !self.seen.insert((expr, how)) {
            return;
        }
        let period = |period: u128| Use::Period(if period == 0 { APERIODIC } else { period.min(APERIODIC) });
        if let Some((subject, end, otherwise)) = as_clamp(expr) {
            (0..=end).for_each(|start| self.note(subject, Use::Order(start)));
            return self.note(otherwise, how);
        }
        match expr.kind() {
            Kind::Var(_) | Kind::Input(_) | Kind::Symbol(_) => self.uses.entry(expr).or_default().push(how),
            Kind::ZeroExtend(of) | Kind::SignExtend(of) | Kind::Filled(of) => self.note(of, how),
            Kind::Ite(whole, one, other) | Kind::Store(one, whole, other) => {
                for (part, how) in [(whole, WHOLE), (one, how), (other, how)].into_iter() {
                    self.note(part, how);
                }
            }
            Kind::Select(array, index) => {
                self.note(array, how);
                self.note(index, WHOLE);
            }
            Kind::Extract(of, low) => self.note(of, period(1 << (low + expr.width()).min(64))),
            Kind::Binary(op, left, right) => {
                let how = match (op, left.as_const(), right.as_const()) {
                    (Eq, Some(constant), _) | (Eq, _, Some(constant)) => Use::Equals(constant as u64),
                    (Ult | Slt, Some(constant), _) => Use::Order((constant as u64).wrapping_add(1)),
                    (Ult | Slt, _, Some(constant)) => Use::Order(constant as u64),
                    (URem, _, Some(divisor)) => period(divisor),
                    (SRem, _, Some(divisor)) => period(signed(divisor, right.width()).unsigned_abs()),
                    (And, _, Some(bits)) => u64::try_from(bits).map_or(WHOLE, Use::Mask),
                    (And | Or | Xor, ..) if matches!(how, Use::Mask(_)) => how,
                    _ => WHOLE,
                };
                self.note(left, how);
                self.note(right, how);
            }
            kind => kind.operands().for_each(|operand| self.note(operand, WHOLE)),
        }
    }

    fn demand(&self, width: u32, direct: &[Use]) -> Demand {
        let all = mask(width);
        let (mut points, mut starts) = (BTreeSet::new(), BTreeSet::from([0, all / 2 + 1, all + 1]));
        let (mut period, mut is_ordered, mut bits) = (1, false, Some(0));
        let (mut pending, mut followed) = (direct.to_vec(), FxHashSet::default());
        while let Some(how) = pending.pop() {
            match how {
                Use::Equals(constant) => _ = points.insert(u128::from(constant) & all),
                Use::Order(start) => _ = starts.insert(u128::from(start) & all),
                Use::Period(other) => period = common_multiple(period, other),
                Use::Mask(kept) => period = common_multiple(period, 1 << (u64::BITS - kept.leading_zeros())),
                Use::Copy(to) if followed.insert(to) => pending.extend(self.uses_of(to)),
                Use::Copy(_) => {}
            }
            is_ordered |= matches!(how, Use::Order(_) | Use::Period(_) | Use::Mask(_));
            bits = match how {
                Use::Copy(_) => bits,
                // A bit past the width may be an extended sign.
                Use::Mask(kept) if u128::from(kept) > all => {
                    bits.map(|bits| bits | kept & all as u64 | 1 << (width - 1))
                }
                Use::Mask(kept) => bits.map(|bits| bits | kept),
                _ => None,
            };
        }
        Demand { points, starts, period, is_ordered, bits }
    }

    fn uses_of(&self, leaf: Expr) -> &[Use] {
        self.uses.get(&leaf).map_or(&[], Vec::as_slice)
    }
}

/// For `x < end ? f(x) : otherwise` with a small `end`: once the values below `end` are told apart, `f` needs no more.
fn as_clamp(expr: Expr) -> Option<(Expr, u64, Expr)> {
    let Kind::Ite(condition, then, otherwise) = expr.kind() else { return None };
    let Kind::Binary(BinaryOp::Ult, left, right) = condition.kind() else { return None };
    let (subject, end, below, above) = match (left.as_const(), right.as_const()) {
        (None, Some(end)) => (left, end, then, otherwise),
        (Some(last), None) => (right, last.checked_add(1)?, otherwise, then),
        _ => return None,
    };
    let subject = if let Kind::ZeroExtend(of) = subject.kind() { of } else { subject };
    (end <= MAX_CLAMP && below.leaves() == [subject]).then_some((subject, end as u64, above))
}

pub struct Choices<'a> {
    system: &'a System,
    survey: Survey,
}

impl<'a> Choices<'a> {
    /// `watched` are the expressions, besides the edges', whose values matter.
    pub fn new(system: &'a System, watched: &[Expr]) -> Choices<'a> {
        let mut survey = Survey::of(watched);
        system.edges().for_each(|edge| survey.edge(edge));
        Choices { system, survey }
    }

    pub fn of_variable(&self, variable: VarId) -> Choice {
        let width = self.system.variables[variable].sort.width();
        self.survey.demand(width, &[Use::Copy(self.system.var(variable))]).choose(width, &|_| true)
    }

    /// For scalar inputs. That of an array is of no use.
    pub fn of_inputs(&self, edge: &Edge) -> Vec<Choice> {
        let mut survey = Survey::default();
        survey.edge(edge);
        let conjuncts = edge.guard.conjuncts();
        let choice = |(number, &sort): (u32, &Sort)| {
            let input = Expr::input(number, sort);
            let alone = conjuncts.iter().filter(|part| !part.has_variables() && part.leaves() == [input]);
            let bounds = Expr::all(alone.copied().filter(|&part| !sort.is_array() && only_compares(part, input)));
            self.survey
                .demand(sort.width(), survey.uses_of(input))
                .choose(sort.width(), &|value| bounds.holds(&mut |_| Value::Scalar(value)))
        };
        (0..).zip(&edge.inputs).map(choice).collect()
    }

    /// The classes of a variable's values, if it is only compared with constants.
    pub fn classes(&self, variable: VarId) -> Option<Classes> {
        let Sort::Bits(width) = self.system.variables[variable].sort else { return None };
        let demand = self.survey.demand(width, &[Use::Copy(self.system.var(variable))]);
        if demand.period > 1 {
            return None;
        }
        let Choice { values: least, is_exact } = demand.choose(width, &|_| true);
        let rest = least.iter().copied().find(|&value| !demand.is_ordered && !demand.points.contains(&value.into()));
        (is_exact && least.len() as u128 <= mask(width)).then_some(Classes { least, rest })
    }
}

/// What all the uses of a value can tell about it.
struct Demand {
    /// The constants that it is tested to equal.
    points: BTreeSet<u128>,
    /// Where the outcome of some comparison by order changes.
    starts: BTreeSet<u128>,
    period: u128,
    is_ordered: bool,
    /// The bits that matter, if every use is a mask.
    bits: Option<u64>,
}

impl Demand {
    /// `admits` is constant on each interval.
    fn choose(&self, width: u32, admits: &dyn Fn(u128) -> bool) -> Choice {
        let (all, period) = (mask(width), self.period);
        let (mut points, mut starts) = (self.points.clone(), self.starts.clone());
        if !self.is_ordered {
            points.extend((0..=all).find(|other| !points.contains(other)));
            let values = points.into_iter().filter(|&value| admits(value)).map(|value| value as u64);
            return Choice { values: values.collect(), is_exact: true };
        }
        if let Some(bits) = self.bits.filter(|bits| 1 << bits.count_ones() <= MAX_VALUES) {
            let next = |value: &u64| Some(value.wrapping_sub(bits) & bits).filter(|&next| next != 0);
            return Choice { values: std::iter::successors(Some(0), next).collect(), is_exact: true };
        }
        starts.extend(points.iter().flat_map(|&point| [point, point + 1]));
        let intervals = starts.iter().copied().zip(starts.iter().copied().skip(1)).filter(|&(start, _)| admits(start));
        let intervals: Vec<(u128, u128)> = intervals.collect();
        if intervals.iter().map(|(start, end)| period.min(end - start)).sum::<u128>() <= MAX_VALUES {
            let values = intervals.into_iter().flat_map(|(start, end)| start..end.min(start + period));
            return Choice { values: values.map(|value| value as u64).collect(), is_exact: true };
        }
        Choice { values: sample(&intervals, width), is_exact: false }
    }
}

fn only_compares(condition: Expr, input: Expr) -> bool {
    Survey::of(&[condition]).uses_of(input).iter().all(|how| matches!(how, Use::Equals(_) | Use::Order(_)))
}

fn common_multiple(one: u128, other: u128) -> u128 {
    let (mut divisor, mut rest) = (one, other);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (one / divisor).saturating_mul(other).min(APERIODIC)
}

/// The ends of the intervals, the nearest to zero first.
fn sample(intervals: &[(u128, u128)], width: u32) -> Vec<u64> {
    let near_ends = |&(start, end): &(u128, u128)| (start..end).take(if start == 0 { 3 } else { 1 }).chain([end - 1]);
    let mut values: Vec<u128> = intervals.iter().flat_map(near_ends).collect();
    values.sort_by_key(|&value| (signed(value, width).unsigned_abs(), value));
    values.dedup();
    values.into_iter().take(MAX_SAMPLES).map(|value| value as u64).collect()
}
