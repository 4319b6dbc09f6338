//! Finds how a model numbers its blocks, and checks that no step can tell two blocks of one allocation site apart but
//! by comparing them for equality. Only then may blocks be renumbered.

use std::collections::BTreeMap;

use cverify_model::expr::mask;
use cverify_model::{
    Action, BLOCK_BITS, BinaryOp, Expr, Kind, Model, Notation, OFFSET_BITS, POINTER_BITS, Procedure, Sort, Transition,
    VarId, Variable,
};
use rustc_hash::FxHashMap;

/// A site gives its blocks the numbers `counter << tag_bits | tag`.
pub struct Layout {
    pub tag_bits: u32,
    /// By tag.
    pub counters: BTreeMap<u32, VarId>,
    /// Some step lowers a pointer as one integer, so a negative offset may have borrowed from the block's number.
    pub may_borrow: bool,
}

pub fn holds_pointers(variable: &Variable) -> bool {
    variable.notation == Notation::Pointer && variable.sort.width() == POINTER_BITS
}

/// Indexed by address or by block.
pub fn is_heap_array(sort: Sort) -> bool {
    matches!(sort, Sort::Array { index: POINTER_BITS | BLOCK_BITS, .. })
}

/// The array of the heap of which this is an update.
pub fn own_array(array: Expr) -> Option<VarId> {
    match array.kind() {
        Kind::Var(variable) => is_heap_array(array.sort()).then_some(variable),
        Kind::Store(before, ..) => own_array(before),
        Kind::Ite(_, then, otherwise) => own_array(then).filter(|&own| own_array(otherwise) == Some(own)),
        _ => None,
    }
}

/// The counter, the tag and its width, if the expression is the number of a new block.
fn allocation(model: &Model, expr: Expr) -> Option<(VarId, u32, u32)> {
    let Kind::Binary(BinaryOp::Concat, count, tag) = expr.kind() else { return None };
    let counter = if let Kind::ZeroExtend(counter) = count.kind() { counter } else { count }.as_var()?;
    (expr.width() == BLOCK_BITS && model.variables[counter].hidden).then_some((
        counter,
        tag.as_const()? as u32,
        tag.width(),
    ))
}

impl Layout {
    /// `observed` is a further condition that is evaluated in every state.
    pub fn of(model: &Model, observed: Option<Expr>) -> Result<Layout, &'static str> {
        let mut layout = Layout { tag_bits: 0, counters: BTreeMap::new(), may_borrow: false };
        let mut is_regular = true;
        for step in model.transitions() {
            let mut note = |part| {
                if let Some((counter, tag, tag_bits)) = allocation(model, part) {
                    is_regular &= step.assignments.iter().any(|&(to, value)| to == counter && steps_by_one(to, value));
                    is_regular &= *layout.counters.entry(tag).or_insert(counter) == counter;
                    is_regular &= [0, tag_bits].contains(&std::mem::replace(&mut layout.tag_bits, tag_bits));
                }
                true
            };
            step.expressions().for_each(|expr| expr.visit(&mut note));
        }
        if layout.counters.is_empty() {
            return Err("no place allocates more than one block");
        }
        let mut checker = Opacity { model, layout: &layout, known: FxHashMap::default(), may_borrow: false };
        let faults = model.locations().flat_map(|location| &location.faults).map(|fault| fault.condition);
        let is_opaque = faults.chain(observed).all(|condition| checker.carries(condition).is_some())
            && model.procedures.iter().all(|it| it.transitions.iter().all(|step| checker.step(it, step).is_some()));
        layout.may_borrow = checker.may_borrow;
        if is_regular && is_opaque { Ok(layout) } else { Err("the program looks at the bits of pointers") }
    }

    /// The tag of a block that a site allocates.
    pub fn tag_of(&self, block: u32) -> Option<u32> {
        Some(block & mask(self.tag_bits) as u32).filter(|tag| self.counters.contains_key(tag))
    }

    pub fn is_counter(&self, variable: VarId) -> bool {
        self.counters.values().any(|&counter| counter == variable)
    }
}

/// Perhaps only under a condition, as when the allocation may fail.
fn steps_by_one(counter: VarId, value: Expr) -> bool {
    match value.kind() {
        Kind::Ite(_, then, otherwise) => [(then, otherwise), (otherwise, then)]
            .iter()
            .any(|&(a, b)| steps_by_one(counter, a) && b.as_var() == Some(counter)),
        _ => value.split_offset() == (Expr::var(counter, value.sort()), 1),
    }
}

struct Opacity<'a> {
    model: &'a Model,
    layout: &'a Layout,
    known: FxHashMap<Expr, Option<bool>>,
    may_borrow: bool,
}

impl Opacity<'_> {
    fn step(&mut self, procedure: &Procedure, step: &Transition) -> Option<()> {
        self.carries(step.guard)?;
        for &(to, value) in &step.assignments {
            match self.layout.is_counter(to) {
                true => steps_by_one(to, value).then_some(())?,
                false => self.assignment(to, value)?,
            }
        }
        let model = self.model;
        let receivers: Vec<&[VarId]> = match &step.action {
            Action::Call { procedure, .. } => vec![&model.procedures[*procedure].parameters],
            Action::Return { values } if !values.is_empty() => {
                let calls = model.transitions().filter_map(|call| match &call.action {
                    Action::Call { procedure: callee, results, .. }
                        if std::ptr::eq(&model.procedures[*callee], procedure) =>
                    {
                        Some(&results[..])
                    }
                    _ => None,
                });
                calls.collect()
            }
            _ => Vec::new(),
        };
        let mut passed = receivers.into_iter().flat_map(|receivers| receivers.iter().zip(step.action.operands()));
        passed.try_for_each(|(&to, &value)| self.assignment(to, value))
    }

    fn assignment(&mut self, to: VarId, value: Expr) -> Option<()> {
        let stays_itself = !is_heap_array(value.sort()) || own_array(value) == Some(to);
        (stays_itself && (!self.carries(value)? || holds_pointers(&self.model.variables[to]))).then_some(())
    }

    /// Whether the value holds a block's number, as a pointer or as such. `None` if it depends on one in another way.
    fn carries(&mut self, expr: Expr) -> Option<bool> {
        if let Some(&known) = self.known.get(&expr) {
            return known;
        }
        let carries = self.find(expr);
        self.known.insert(expr, carries);
        carries
    }

    fn find(&mut self, expr: Expr) -> Option<bool> {
        let is_counter = |term: Expr| term.as_var().is_some_and(|variable| self.layout.is_counter(variable));
        match expr.kind() {
            _ if allocation(self.model, expr).is_some() => Some(true),
            _ if is_counter(expr) => None,
            Kind::Var(variable) => Some(holds_pointers(&self.model.variables[variable])),
            // C has no limit on the number of allocations, so a test of the model's limit may always pass.
            Kind::Binary(op, left, right) if op.is_comparison() && is_counter(left) && right.is_closed() => Some(false),
            Kind::Binary(op, left, right) => self.binary(op, left, right),
            Kind::Extract(of, low) if self.carries(of)? => {
                let block_start = of.width() - BLOCK_BITS;
                let is_block = (low, expr.width()) == (block_start, BLOCK_BITS);
                // No block of the program has the top bit.
                let is_alike = low == of.width() - 1 || low + expr.width() <= block_start + self.layout.tag_bits;
                (is_block || is_alike).then_some(is_block)
            }
            Kind::Select(array, index) => self.index(array, index).and(self.carries(array)),
            Kind::Store(array, index, element) => {
                self.index(array, index).and(Some(self.carries(array)? | self.carries(element)?))
            }
            Kind::Ite(condition, then, otherwise) => {
                self.carries(condition).and(Some(self.carries(then)? | self.carries(otherwise)?))
            }
            kind => kind.operands().all(|operand| self.carries(operand) == Some(false)).then_some(false),
        }
    }

    fn index(&mut self, array: Expr, index: Expr) -> Option<()> {
        (!self.carries(index)? || own_array(array).is_some()).then_some(())
    }

    fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Option<bool> {
        let is_in_null_block =
            |limit: Expr| limit.width() == POINTER_BITS && limit.as_const().is_some_and(|it| it >> OFFSET_BITS == 0);
        let is_static = |value: Expr| {
            value.as_const().is_some_and(|it| self.layout.tag_of((it >> (value.width() - BLOCK_BITS)) as u32).is_none())
        };
        match (op, self.carries(left)?, self.carries(right)?) {
            (_, _, _) if left.sort().is_array() => None,
            (_, false, false) | (BinaryOp::Eq, true, true) => Some(false),
            (BinaryOp::Eq, true, false) => is_static(right).then_some(false),
            (BinaryOp::Ult, true, false) => is_in_null_block(right).then_some(false),
            (BinaryOp::Ult, false, true) => is_in_null_block(left).then_some(false),
            (BinaryOp::Add | BinaryOp::Sub, true, false) | (BinaryOp::Add, false, true) => {
                self.may_borrow |= op == BinaryOp::Sub || !is_in_null_block(right);
                (left.width() == POINTER_BITS).then_some(true)
            }
            (BinaryOp::Concat, true, false) => {
                ((left.width(), right.width()) == (BLOCK_BITS, OFFSET_BITS)).then_some(true)
            }
            _ => None,
        }
    }
}
