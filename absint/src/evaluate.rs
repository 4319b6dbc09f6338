//! Evaluates the expressions of one step on a state, under *facts* about some of their parts.
//!
//! Assuming a condition adds facts, from the whole down to the variables. They take the place of what the state says, so
//! trying both sides of a choice copies no state.

use cverify_model::{BLOCK_BITS, BinaryOp, Expr, Kind, OFFSET_BITS, POINTER_BITS, Sort, VarId};
use rustc_hash::FxHashMap;

use crate::memory::{Address, Target};
use crate::number::Number;
use crate::program::Role;
use crate::protocol::Origin;
use crate::rely::Rely;
use crate::state::State;
use crate::tuning::{LARGEST_REFINED, MOST_CASES, MOST_PARTS, RECENT_VALUES};
use crate::value::{Base, Symbol, Value};

/// The latest about an expression is the best.
pub type Facts = Vec<(Expr, Value)>;

pub struct Evaluator<'a> {
    pub rely: &'a Rely<'a>,
    pub state: &'a State,
    pub facts: Facts,
    /// The variables whose reads other threads may have changed.
    pub disturbed: Vec<VarId>,
    /// The values of large expressions, which rest on so many facts.
    remembered: (FxHashMap<Expr, Value>, usize),
    /// Those of small ones, each under just so many facts, in that order.
    recent: Vec<(Expr, usize, Value)>,
}

fn is_of_bytes(expr: Expr) -> bool {
    matches!(expr.kind(), Kind::Binary(BinaryOp::Concat, upper, lower) if upper.width().min(lower.width()) == 8)
}

fn truth(value: bool) -> Value {
    Value::exactly(value.into(), 1)
}

impl<'a> Evaluator<'a> {
    pub fn new(rely: &'a Rely<'a>, state: &'a State, facts: Facts) -> Evaluator<'a> {
        Evaluator { rely, state, facts, disturbed: Vec::new(), remembered: Default::default(), recent: Vec::new() }
    }

    /// Drops the facts that `work` adds.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.facts.len();
        let result = work(self);
        self.facts.truncate(count);
        self.recent.truncate(self.recent.partition_point(|it| it.1 <= count));
        if self.remembered.1 > count {
            self.remembered = Default::default();
        }
        result
    }

    /// What `work` gives where the condition has this truth, if it can have.
    pub fn given<T>(&mut self, condition: Expr, truth: bool, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.aside(|this| this.assume(condition, truth).then(|| work(this)))
    }

    pub fn truth(&mut self, condition: Expr) -> Option<bool> {
        self.value(condition).only().map(|value| value == 1)
    }

    /// The side of a choice, or of nested ones, that is known to be taken.
    pub fn chosen(&mut self, mut expr: Expr) -> Expr {
        while let Kind::Ite(condition, then, otherwise) = expr.kind()
            && let Some(truth) = self.truth(condition)
        {
            expr = if truth { then } else { otherwise };
        }
        expr
    }

    /// Of an array, that of any element.
    pub fn value(&mut self, expr: Expr) -> Value {
        if let Some(value) = expr.as_const() {
            return self.rely.program.constant(value, expr.width());
        }
        if let Some((_, value)) = self.facts.iter().rev().find(|(known, _)| *known == expr) {
            return value.clone();
        }
        if expr.size() == 1 {
            return self.compute(expr);
        }
        if expr.size() <= LARGEST_REFINED {
            let count = self.facts.len();
            let mut recent = self.recent.iter().rev().take(RECENT_VALUES).take_while(|it| it.1 == count);
            return recent.find(|it| it.0 == expr).map(|it| it.2.clone()).unwrap_or_else(|| {
                let value = self.compute(expr);
                self.recent.push((expr, count, value.clone()));
                value
            });
        }
        self.remembered.0.get(&expr).cloned().unwrap_or_else(|| {
            let value = self.compute(expr);
            self.remembered.0.insert(expr, value.clone());
            self.remembered.1 = self.remembered.1.max(self.facts.len());
            value
        })
    }

    fn compute(&mut self, expr: Expr) -> Value {
        let (width, program) = (expr.width(), self.rely.program);
        program.evaluations.set(program.evaluations.get() + 1);
        match expr.kind() {
            Kind::Var(variable) => match program.roles[variable] {
                Role::Register => self.state.capped(self.state.registers.get(variable, program).clone()),
                Role::Allocations(_) => Value::any(width),
                _ if expr.sort().is_array() => self.read(&Address::of_array(variable, program)),
                _ => self.read(&Address::of_scalar(variable, program)),
            },
            Kind::Thread => match self.rely.protocol.borrow().origin(self.rely.thread.index.into()) {
                Origin::Process(number) => Value::exactly(number as u64, width),
                Origin::Child(..) => Value::symbol(Symbol::new(Base::Thread(self.rely.thread), 0), width),
                Origin::Many(_) => Value::symbol(Symbol::new(Base::Me, 0), width),
            },
            Kind::Const(_) | Kind::Input(_) | Kind::Symbol(_) | Kind::At(_) | Kind::Terminated => Value::any(width),
            Kind::Not(of) => self.value(of).not(),
            Kind::Extract(of, low) => self.value(of).extract(low, width),
            Kind::ZeroExtend(of) => self.value(of).extend(width, false),
            Kind::SignExtend(of) => self.value(of).extend(width, true),
            Kind::Filled(element) => self.value(element),
            Kind::Store(array, _, element) => self.value(array).join(&self.value(element)),
            Kind::Select(array, index) => self.select(array, index),
            Kind::Ite(condition, then, otherwise) => self.choose(expr.size(), condition, [then, otherwise]),
            Kind::Binary(_, left, _) if left.sort().is_array() => Value::any(1),
            Kind::Binary(BinaryOp::Concat, block, offset)
                if (block.width(), offset.width()) == (BLOCK_BITS, OFFSET_BITS) && !is_of_bytes(offset) =>
            {
                self.pointer(block, offset)
            }
            Kind::Binary(BinaryOp::Concat, upper, lower) if width == POINTER_BITS => self.pieced(expr, upper, lower),
            Kind::Binary(op, left, right) => match (self.value(left), op) {
                (first, BinaryOp::And) if first.only() == Some(0) => first,
                (first, BinaryOp::Or) if width == 1 && first.only() == Some(1) => first,
                (first, _) => Value::binary(op, &first, &self.value(right)),
            },
        }
    }

    fn choose(&mut self, size: u32, condition: Expr, sides: [Expr; 2]) -> Value {
        if let Some(truth) = self.truth(condition) {
            return self.value(sides[usize::from(!truth)]);
        }
        let [then, otherwise] = [true, false].map(|truth| {
            let side = sides[usize::from(!truth)];
            let given = if size > LARGEST_REFINED {
                Some(self.value(side))
            } else {
                self.given(condition, truth, |this| this.side(condition, side))
            };
            given.unwrap_or(Value::none(side.width()))
        });
        then.join(&otherwise)
    }

    /// The side of a choice that is taken. A limit that a length has been found to exceed is bounded by that.
    fn side(&mut self, mut condition: Expr, side: Expr) -> Value {
        let value = self.value(side);
        if let Kind::Not(of) = condition.kind() {
            condition = of;
        }
        let (Kind::Binary(BinaryOp::Ult | BinaryOp::Slt, left, right), true) = (condition.kind(), side.is_closed())
        else {
            return value;
        };
        let length = self.value(if left.is_closed() { right } else { left });
        let least = length.bound().zip(length.range_of_name());
        least.and_then(|(like, (_, range))| value.below(like, range.read(false).low)).unwrap_or(value)
    }

    fn pointer(&mut self, block: Expr, offset: Expr) -> Value {
        // Each block of a moved pointer keeps its own offsets.
        if let Kind::Extract(moved, OFFSET_BITS) = block.kind()
            && let whole = self.value(moved)
            && (2..=MOST_PARTS).contains(&whole.part_count())
            && offset.size() <= LARGEST_REFINED
        {
            let of_part = |part| {
                self.aside(|this| {
                    this.facts.push((moved, part));
                    this.pointer(block, offset)
                })
            };
            return whole.parts().map(of_part).fold(Value::none(BLOCK_BITS + OFFSET_BITS), |all, one| all.join(&one));
        }
        let (blocks, program) = (self.value(block), self.rely.program);
        let listed = blocks.number.and_then(|number| number.members(MOST_CASES)).unwrap_or_default();
        let blocks = match !listed.is_empty() && listed.iter().all(|&block| program.is_fixed(block)) {
            true => {
                let fixed = listed.into_iter().map(|block| Symbol::new(Base::Fixed(block as u32), 0));
                Value::of(None, blocks.symbols().iter().copied().chain(fixed).collect(), BLOCK_BITS)
            }
            false => blocks,
        };
        Value::binary(BinaryOp::Concat, &blocks, &self.value(offset))
    }

    /// A word made of bytes may be a pointer. If it is from a table, the entries are looked at one by one.
    fn pieced(&mut self, whole: Expr, upper: Expr, lower: Expr) -> Value {
        let program = self.rely.program;
        let value = Value::binary(BinaryOp::Concat, &self.value(upper), &self.value(lower));
        if let Some(number) = value.only() {
            return program.constant(number.into(), POINTER_BITS);
        }
        let registers = whole
            .variables()
            .into_iter()
            .filter(|&id| program.roles[id] == Role::Register)
            .map(|id| program.model.var(id));
        let mut choices = registers
            .filter_map(|it| Some((it, self.value(it).members(MOST_PARTS)?)))
            .filter(|(_, members)| members.len() > 1);
        let (Some((index, members)), None) = (choices.next(), choices.next()) else { return value };
        let of_entry = |member| {
            let facts = [&self.facts[..], &[(index, member)]].concat();
            Evaluator::new(self.rely, self.state, facts).value(whole)
        };
        members.into_iter().map(of_entry).fold(Value::none(POINTER_BITS), |all, one| all.join(&one))
    }

    fn select(&mut self, array: Expr, index: Expr) -> Value {
        match array.kind() {
            Kind::Var(variable) => {
                let (index, rely) = (self.value(index), self.rely);
                // One member of each entry of a table says nothing of the bytes between them.
                let is_table = rely.program.is_constant[variable] && !index.is_single();
                match is_table.then(|| index.members(MOST_PARTS)).flatten() {
                    Some(entries) => entries
                        .iter()
                        .fold(Value::none(array.width()), |all, it| all.join(&self.read(&rely.address(variable, it)))),
                    None => self.read(&rely.address(variable, &index)),
                }
            }
            // By way of an expression, so that the value is remembered.
            Kind::Store(before, at, element) => {
                match Value::binary(BinaryOp::Eq, &self.value(at), &self.value(index)).only() {
                    Some(1) => self.value(element),
                    Some(_) => self.value(before.select(index)),
                    None => self.value(element).join(&self.value(before.select(index))),
                }
            }
            Kind::Ite(condition, then, otherwise) => {
                self.choose(array.size(), condition, [then, otherwise].map(|it| it.select(index)))
            }
            _ => self.value(array),
        }
    }

    pub fn address(&mut self, variable: VarId, index: Expr) -> Address {
        let index = self.value(index);
        let mut address = self.rely.address(variable, &index);
        self.note_births(&mut address);
        address
    }

    /// An owner is born wherever something points to it.
    pub fn note_births(&self, address: &mut Address) {
        let is_doubtful =
            |target: &&mut Target| self.state.store.entry(target.first.slot).is_some_and(|it| it.is_doubtful);
        for target in address.targets.iter_mut().filter(|target| !target.is_born).filter(is_doubtful) {
            let mut pointers = self.facts.iter().filter_map(|(_, value)| value.only_symbol());
            target.is_born = pointers.any(|symbol| symbol.is_born && self.rely.slot(symbol.base) == target.first.slot);
        }
    }

    /// The cell that the expression reads, if that is all that it does.
    pub fn place(&mut self, expr: Expr) -> Option<Address> {
        let program = self.rely.program;
        let mut address = match expr.kind() {
            Kind::Select(array, index) => self.address(array.as_var()?, index),
            Kind::Var(id)
                if matches!(program.roles[id], Role::Data | Role::Synchronising) && !expr.sort().is_array() =>
            {
                Address::of_scalar(id, program)
            }
            _ => return None,
        };
        self.note_births(&mut address);
        Some(address)
    }

    pub fn read(&mut self, address: &Address) -> Value {
        let (width, mut address) = (self.rely.program.model.variables[address.variable].sort.width(), address.clone());
        if address.ways != 0 && self.rely.protocol.borrow_mut().is_blurred(address.variable, address.ways) {
            self.disturbed.push(address.variable);
            return Value::any(width);
        }
        self.note_births(&mut address);
        let mut all = Value::none(width);
        for target in &address.targets {
            let (value, is_disturbed) = self.rely.read(self.state, target);
            self.disturbed.extend(is_disturbed.then_some(address.variable));
            all = if all.is_none() { value } else { all.join(&value) };
        }
        self.state.capped(all)
    }

    /// The ways in which the condition can be true, each as its facts. They cover it, and may overlap.
    pub fn cases(&mut self, condition: Expr) -> Vec<Facts> {
        let mut cases = Vec::new();
        self.aside(|this| this.split(&mut vec![(condition, true)], &mut cases, &mut { MOST_CASES }));
        cases
    }

    fn split(&mut self, open: &mut Vec<(Expr, bool)>, cases: &mut Vec<Facts>, allowance: &mut usize) {
        while let Some((part, wanted)) = open.pop() {
            match part.kind() {
                Kind::Not(of) => open.push((of, !wanted)),
                Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                    if part.size() <= 8 * LARGEST_REFINED =>
                {
                    if (op == BinaryOp::And) == wanted {
                        // A short test often decides a long list of alternatives.
                        let sides = if left.size() > right.size().saturating_add(LARGEST_REFINED) {
                            [left, right]
                        } else {
                            [right, left]
                        };
                        open.extend(sides.map(|side| (side, wanted)));
                    } else if *allowance == 0 {
                        let true = self.assume(part, wanted) else { return };
                    } else {
                        let [first, second] = [left, right].map(|side| self.truth(side));
                        if first == Some(wanted) || second == Some(wanted) {
                            continue;
                        } else if first.is_none() && second.is_none() {
                            *allowance -= 1;
                            self.aside(|this| {
                                this.split(&mut [&open[..], &[(left, wanted)]].concat(), cases, allowance)
                            });
                            open.extend([(right, wanted), (left, !wanted)]);
                        } else {
                            open.push((if first.is_none() { left } else { right }, wanted));
                        }
                    }
                }
                _ if self.assume(part, wanted) => {}
                _ => return,
            }
        }
        cases.push(self.facts.clone());
    }

    /// Learns the condition's truth, and says whether it can have that.
    pub fn assume(&mut self, condition: Expr, wanted: bool) -> bool {
        use BinaryOp::*;
        match condition.kind() {
            Kind::Not(of) => return self.assume(of, !wanted),
            Kind::Binary(op @ (And | Or), left, right)
                if (op == And) == wanted && condition.size() <= 64 * LARGEST_REFINED =>
            {
                return self.assume(left, wanted) && self.assume(right, wanted);
            }
            _ => {}
        }
        let current = self.value(condition);
        if current.only().is_some() || current.is_none() {
            return current == truth(wanted);
        }
        let is_possible = match condition.kind() {
            _ if condition.size() > 8 * LARGEST_REFINED => true,
            Kind::Binary(And | Or, left, right) => self.either(&[(left, wanted)], &[(left, !wanted), (right, wanted)]),
            Kind::Ite(test, then, otherwise) => {
                self.either(&[(test, true), (then, wanted)], &[(test, false), (otherwise, wanted)])
            }
            Kind::Binary(op @ (Eq | Xor), left, right) if left.sort() == Sort::Bool => {
                let same = (op == Eq) == wanted;
                self.either(&[(left, true), (right, same)], &[(left, false), (right, !same)])
            }
            Kind::Binary(op, left, right) if !left.sort().is_array() => {
                self.sift(condition, wanted) && self.compare(op, [left, right], wanted)
            }
            Kind::Var(_) => return self.refine(condition, &truth(wanted)),
            _ => true,
        };
        self.facts.push((condition, truth(wanted)));
        is_possible
    }

    /// Learns what follows both from the first conditions and from the second.
    fn either(&mut self, first: &[(Expr, bool)], second: &[(Expr, bool)]) -> bool {
        let count = self.facts.len();
        let [first, second] = [first, second].map(|conditions| {
            self.aside(|this| {
                conditions.iter().all(|&(it, wanted)| this.assume(it, wanted)).then(|| this.facts[count..].to_vec())
            })
        });
        match (first, second) {
            (None, None) => return false,
            (Some(only), None) | (None, Some(only)) => self.facts.extend(only),
            (Some(first), Some(second)) => {
                let joined = |(expr, value): &(Expr, Value)| {
                    Some((*expr, value.join(&second.iter().rfind(|it| it.0 == *expr)?.1)))
                };
                self.facts.extend(first.iter().filter_map(joined));
            }
        }
        true
    }

    /// A variable or a cell in the expression that is one of several symbols, with its value.
    pub fn choice_in(&mut self, expr: Expr) -> Option<(Expr, Value)> {
        match expr.kind() {
            _ if expr.is_closed() || expr.sort().is_array() || expr.size() > LARGEST_REFINED => None,
            Kind::Var(_) | Kind::Select(..) => {
                Some((expr, self.value(expr))).filter(|(_, value)| (2..=MOST_PARTS).contains(&value.part_count()))
            }
            kind => kind.operands().find_map(|operand| self.choice_in(operand)),
        }
    }

    /// The same, for a pointer by which the expression reads another.
    pub fn followed_choice(&mut self, expr: Expr) -> Option<(Expr, Value)> {
        match expr.kind() {
            _ if expr.size() > LARGEST_REFINED => None,
            Kind::Select(_, index) if expr.width() == POINTER_BITS => {
                self.choice_in(index).filter(|it| it.1.part_count() <= MOST_CASES)
            }
            Kind::Store(before, _, element) => self.followed_choice(element).or_else(|| self.followed_choice(before)),
            Kind::Ite(_, then, otherwise) => self.followed_choice(then).or_else(|| self.followed_choice(otherwise)),
            _ => None,
        }
    }

    /// Keeps of a pointer that a comparison looks into the blocks for which it can come out as wanted.
    fn sift(&mut self, comparison: Expr, wanted: bool) -> bool {
        let is_plain = |it: Expr| it.is_closed() || matches!(it.kind(), Kind::Var(_) | Kind::Select(..));
        let is_direct =
            matches!(comparison.kind(), Kind::Binary(BinaryOp::Eq, left, right) if is_plain(left) && is_plain(right));
        let Some((pointer, whole)) = (!is_direct).then(|| self.choice_in(comparison)).flatten() else { return true };
        let mut kept = Value::none(whole.width);
        for part in whole.parts() {
            self.aside(|this| {
                this.facts.push((pointer, part.clone()));
                if this.truth(comparison) != Some(!wanted) {
                    kept = kept.join(&part);
                }
            });
        }
        self.narrow(pointer, &whole, kept)
    }

    fn compare(&mut self, op: BinaryOp, operands: [Expr; 2], wanted: bool) -> bool {
        let [left, right] = operands;
        let (first, second) = (self.value(left), self.value(right));
        if first.width > crate::number::MAX_WIDTH {
            return true;
        }
        match (op, wanted) {
            (BinaryOp::Eq, true) => self.narrow(left, &first, first.meet(&second)) && self.refine(right, &first),
            (BinaryOp::Eq, false) if second.is_single() => self.narrow(left, &first, first.without(&second)),
            (BinaryOp::Eq, false) if first.is_single() => self.narrow(right, &second, second.without(&first)),
            (BinaryOp::Eq, false) if first.is_at_most(&second, 0) => self.keep_below(left, right, 1, BinaryOp::Ult),
            (BinaryOp::Eq, false) if second.is_at_most(&first, 0) => self.keep_below(right, left, 1, BinaryOp::Ult),
            (BinaryOp::Eq, false) => true,
            _ => {
                let (small, large) =
                    if wanted { ((left, first), (right, second)) } else { ((right, second), (left, first)) };
                let (is_signed, gap, width) = (op == BinaryOp::Slt, i128::from(wanted), left.width());
                let (least, most) = (small.1.numbers().read(is_signed).low, large.1.numbers().read(is_signed).high);
                least + gap <= most
                    && self.refine(small.0, &Number::between(least, most - gap, width).into())
                    && self.refine(large.0, &Number::between(least + gap, most, width).into())
                    && (large.1.bound.is_none() || self.keep_below(small.0, large.0, gap, op))
            }
        }
    }

    /// Gives an expression the bound of one that a comparison has found to be larger by at least `gap`.
    fn keep_below(&mut self, small: Expr, large: Expr, gap: i128, comparison: BinaryOp) -> bool {
        let (own, limit) = (self.value(small), self.value(large));
        let bound = limit.bound().filter(|_| own.is_read_alike(comparison) && limit.is_read_alike(comparison));
        bound.is_none_or(|bound| {
            self.narrow(small, &own, own.meet(&Value::any(own.width).with_bound(Some(bound.less(gap)))))
        })
    }

    /// Learns that the expression has one of these values, and says whether it can.
    pub fn refine(&mut self, expr: Expr, allowed: &Value) -> bool {
        let current = self.value(expr);
        self.narrow(expr, &current, current.meet(allowed))
    }

    fn narrow(&mut self, expr: Expr, current: &Value, value: Value) -> bool {
        use BinaryOp::*;
        if value.is_none() || value == *current || expr.is_closed() {
            return !value.is_none();
        }
        self.facts.push((expr, value.clone()));
        let (known, bits) = value.numbers().known_bits();
        match expr.kind() {
            _ if expr.size() > LARGEST_REFINED => {
                let chosen = self.chosen(expr);
                chosen == expr || self.refine(chosen, &value)
            }
            Kind::Var(register) => match (self.state.registers.definition(register), value.only()) {
                (Some(condition), Some(truth)) if condition.sort() == Sort::Bool => self.assume(condition, truth == 1),
                (definition, _) => definition.is_none_or(|definition| self.refine(definition, &value)),
            },
            Kind::Not(of) if of.sort() != Sort::Bool => self.refine(of, &value.not()),
            Kind::ZeroExtend(of) | Kind::SignExtend(of) => self.refine(of, &value.extract(0, of.width())),
            Kind::Extract(of, low) => self.narrow_part(of, low, &value),
            Kind::Select(array, index) => array.as_var().is_none_or(|array| self.pass_sentinel(array, index, &value)),
            Kind::Binary(Concat, upper, lower) if (upper.width(), lower.width()) == (BLOCK_BITS, OFFSET_BITS) => {
                self.refine(lower, &value.extract(0, OFFSET_BITS))
            }
            Kind::Binary(Add, left, right) => {
                let [first, second] = [right, left].map(|other| Value::binary(Sub, &value, &self.value(other)));
                self.refine(left, &first) && self.refine(right, &second)
            }
            Kind::Binary(Sub, left, right) => {
                let (first, second) =
                    (Value::binary(Add, &value, &self.value(right)), Value::binary(Sub, &self.value(left), &value));
                let is_natural = self.value(right).is_at_most(&self.value(left), 0);
                self.refine(left, &first)
                    && self.refine(right, &second)
                    && (!is_natural || self.keep_below(right, left, value.numbers().read(false).low, Ult))
            }
            Kind::Binary(And, left, right) if expr.sort() != Sort::Bool => {
                let kept = self.value(right).numbers().known_bits().1;
                self.refine(left, &Number::with_bits(known & (kept | bits), bits, expr.width()).into())
            }
            Kind::Binary(Or, left, right) if expr.sort() != Sort::Bool => {
                let zeros = Number::with_bits(known & !bits, 0, expr.width()).into();
                self.refine(left, &zeros) && self.refine(right, &zeros)
            }
            Kind::Binary(LShr, left, by) if by.as_const().is_some_and(|by| by < expr.width().into()) => {
                let (range, by) = (value.numbers().read(false), by.as_const().unwrap_or(0));
                self.refine(
                    left,
                    &Number::between(range.low << by, (range.high << by) + (1 << by) - 1, expr.width()).into(),
                )
            }
            Kind::Ite(condition, then, otherwise) => {
                let [by_then, by_otherwise] = [(true, then), (false, otherwise)]
                    .map(|(truth, side)| self.given(condition, truth, |this| this.refine(side, &value)) == Some(true));
                match (by_then, by_otherwise) {
                    (true, true) | (false, false) => by_then,
                    _ => self.assume(condition, by_then) && self.refine(if by_then { then } else { otherwise }, &value),
                }
            }
            _ => true,
        }
    }

    /// A cell with this value is not the last that the index can mean, if that has another, as a terminator has.
    fn pass_sentinel(&mut self, array: VarId, index: Expr, value: &Value) -> bool {
        let indices = self.value(index);
        let last = match (indices.only_symbol(), indices.number) {
            _ if indices.is_single() || indices.part_count() != 1 => return true,
            (Some(it), _) => Value::symbol(
                Symbol { offset: Number::exactly(it.offset.read(false).high as u64, OFFSET_BITS), ..it },
                indices.width,
            ),
            (_, number) => Value::exactly(number.map_or(0, |it| it.read(false).high as u64), indices.width),
        };
        !last.is_single()
            || self.read(&self.rely.address(array, &last)).meets(value)
            || self.narrow(index, &indices, indices.without(&last))
    }

    /// The bits of `whole` from `low` up have this value.
    fn narrow_part(&mut self, whole: Expr, low: u32, part: &Value) -> bool {
        let (current, numbers) = (self.value(whole), part.numbers());
        if current.width > crate::number::MAX_WIDTH {
            return true;
        }
        let number = current.number.and_then(|number| number.with_part(low, numbers));
        let narrowed = |&symbol: &Symbol| {
            if symbol.base.is_block() && current.width > OFFSET_BITS && low + part.width <= OFFSET_BITS {
                return symbol.offset.with_part(low, numbers).map(|offset| Symbol { offset, ..symbol });
            }
            Value::symbol(symbol, current.width).extract(low, part.width).meets(part).then_some(symbol)
        };
        let value = Value::of(number, current.symbols().iter().filter_map(narrowed).collect(), current.width);
        let of_part = match (low, value.has_symbols()) {
            (0, true) => part.bound().filter(|_| part.width == OFFSET_BITS),
            (0, false) if value.is_kept_in(part.width) => part.bound(),
            _ => None,
        };
        let own = current.bound().filter(|_| current.has_symbols() == value.has_symbols());
        let bounded = value.clone().with_bound(own).meet(&value.with_bound(of_part));
        self.narrow(whole, &current, bounded)
    }
}
