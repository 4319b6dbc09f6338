//! The values of the IR's expressions.

use super::points_to::Origin;
use cverify_model::{Expr, FaultKind, OFFSET_BITS};

use super::integers::as_moved_pointer;
use super::operators::{self, number};
use super::order::may_differ;
use super::pattern::MAX_BYTES;
use super::pointers::{self, bytes};
use super::solver::SiteId;
use super::sum::is_between;
use super::translator::Translator;
use super::walk;
use crate::ir::{self, BinaryOp, BlockProperty, Scalar};

/// In bytes. Shorter moves take more steps to wrap an offset than a block's number does to repeat.
const LONG_MOVE: i64 = 1 << 20;

fn is_truth_value(expr: &ir::Expr) -> bool {
    matches!(walk::constant(expr), Some(0 | 1))
}

impl Translator<'_> {
    pub fn value(&mut self, expr: &ir::Expr) -> Expr {
        let (points_to, word) = (self.facts.points_to, self.facts.program.pointer_bits);
        match expr {
            ir::Expr::Bool(value) => Expr::bool(*value),
            ir::Expr::Int { value, bits } => Expr::bits(*value, *bits),
            ir::Expr::Null => pointers::null(),
            ir::Expr::Address(object) => {
                points_to.object_site(*object).map_or(pointers::null(), |site| self.start_of(site))
            }
            ir::Expr::Function(function) => self.start_of(points_to.function_site(*function)),
            ir::Expr::Temp(temp) => self.builder.recall(self.temporary(*temp)),
            ir::Expr::Load(place) => self.load(place),
            ir::Expr::Not(operand) => !self.value(operand),
            ir::Expr::Negate(operand) => -self.value(operand),
            ir::Expr::Binary(op, left, right) => self.binary(*op, left, right),
            ir::Expr::Select(condition, then, otherwise) => {
                let condition = self.value(condition);
                // A comparison that only gives a number is no branch.
                if ![then, otherwise].iter().all(|arm| is_truth_value(arm)) {
                    self.require_written(condition, "a value that is branched on");
                }
                let then = self.when(condition, |this| this.value(then));
                condition.ite(then, self.when(!condition, |this| this.value(otherwise)))
            }
            ir::Expr::Resize { value, bits, signed } => self.value(value).resize(*bits, *signed),
            ir::Expr::Offset(base, offset) => {
                let pointer = self.value(base);
                self.moved(base, pointer, bytes(*offset), Expr::bool(false), Expr::bool(offset.abs() > LONG_MOVE))
            }
            ir::Expr::Index { base, index, stride, .. } => {
                let (pointer, index) = (self.value(base), self.value(index));
                self.require_written(index, "an index");
                let by = index.resize(OFFSET_BITS, true) * bytes(*stride as i64);
                let exceeds = |limit: i64| {
                    let most = (limit as u64 / (*stride).max(1)) as i64;
                    !is_between(index, -most, most)
                };
                let is_far = exceeds(MAX_BYTES);
                // An `int` index would bring this fault to every access, and needs many long moves to wrap.
                let is_long = if is_far.is_false() && !index.is_closed() { is_far } else { exceeds(LONG_MOVE) };
                self.moved(base, pointer, by, is_far, is_long)
            }
            ir::Expr::Expected(index, expected) => {
                let (index, expected) = (self.value(index), super::operators::number(*expected, word));
                self.require_written(index, "an index");
                if self.runs {
                    let reason = "a member that keeps the offset of another has a value that no assignment to it gives";
                    self.builder.give_up(!index.equals(expected), reason);
                }
                expected
            }
            ir::Expr::Distance(to, from) => {
                let (first, second) = (self.value(to), self.value(from));
                let is_null = |pointer: Expr| !pointer.is_nonzero();
                let has_one_null = is_null(first).xor(is_null(second));
                let may_differ = may_differ(self.facts, Scalar::Pointer, to, from);
                let are_objects =
                    !self.facts.program.is_driver && !points_to.is_number(to) && !points_to.is_number(from);
                let are_apart = Expr::any([
                    pointers::are_apart(first, second).and(Expr::bool(may_differ)),
                    has_one_null.and(Expr::bool(are_objects)),
                ]);
                if self.runs {
                    self.builder.require(!are_apart, || "pointers into different objects are subtracted".into());
                }
                (pointers::offset(first) - pointers::offset(second)).resize(word, true)
            }
            ir::Expr::ToInteger(pointer) if points_to.is_number(pointer) => {
                let pointer = self.value(pointer);
                if self.layout.encoding.borrows {
                    self.layout.encoding.pack(pointer).0
                } else {
                    pointer.extract(0, word)
                }
            }
            ir::Expr::ToInteger(pointer) => {
                self.take_for_granted(
                    "an address that is cast to an integer has the upper bits of one fixed memory layout",
                );
                let pointer = self.value(pointer);
                self.pack(pointer)
            }
            ir::Expr::ToPointer(integer) if points_to.is_number(integer) => {
                self.layout.encoding.numeric(self.value(integer))
            }
            ir::Expr::ToPointer(integer) => match as_moved_pointer(self.facts, integer) {
                Some((pointer, by)) => pointers::displaced(self.value(pointer), bytes(by)),
                None => {
                    let integer = self.value(integer);
                    self.unpack(integer)
                }
            },
            ir::Expr::Block(property, block) => self.block_property(*property, block).resize(word, false),
            ir::Expr::IsOwn(pointer, count) => self.is_own(pointer, *count),
            ir::Expr::Thread if self.facts.structure.threaded => Expr::thread(),
            ir::Expr::Thread => number(0, 32),
        }
    }

    fn block_property(&mut self, property: BlockProperty, block: &ir::Expr) -> Expr {
        let (points_to, pointer) = (self.facts.points_to, self.value(block));
        let is_outside = points_to.may_point_to(block, SiteId::OUTSIDE);
        let flag = |condition: Expr| condition.ite(bytes(1), bytes(0));
        let is_writable = |site| points_to.object_of(site).is_none_or(|object| !object.read_only);
        let is_literal = |site| matches!(points_to.site(site).origin, Origin::Object(it) if self.facts.program.literals.contains(&it));
        // A block from outside may have any size.
        let foreign = match property {
            BlockProperty::Offset => return pointers::offset(pointer),
            BlockProperty::Number => return pointers::block(pointer),
            BlockProperty::Size => bytes(if is_outside { self.largest_block() } else { 0 }),
            BlockProperty::IsOnHeap => bytes(0),
            BlockProperty::IsLive | BlockProperty::IsWritable => flag(pointer.is_nonzero().and(Expr::bool(is_outside))),
        };
        points_to.sites_where(block, |site| !site.is_foreign()).into_iter().fold(foreign, |otherwise, site| {
            let own = match property {
                BlockProperty::IsLive => flag(self.is_live(pointer, site)),
                BlockProperty::IsWritable => flag(Expr::bool(is_writable(site) && !is_literal(site))),
                BlockProperty::IsOnHeap => flag(Expr::bool(points_to.is_on_heap(site))),
                _ => self.size_of(pointer, site),
            };
            self.points_into(pointer, site, None).ite(own, otherwise)
        })
    }

    /// The pointer after a move. That is a fault where the offset could wrap round and seem to be in bounds again: by
    /// one far move, or by several long ones.
    fn moved(&mut self, base: &ir::Expr, pointer: Expr, by: Expr, is_far: Expr, is_long: Expr) -> Expr {
        self.trust_moved_outside(base, pointer);
        let (mut moved, encoding) = (pointers::displaced(pointer, by), self.layout.encoding);
        // A narrow address that is a plain number wraps as that number does.
        if encoding.narrow && self.facts.points_to.may_point_to(base, SiteId::NUMERIC) {
            moved = pointers::block(pointer)
                .is_nonzero()
                .ite(moved, encoding.numeric(moved.extract(0, self.facts.program.pointer_bits)));
        }
        if self.runs && !self.facts.points_to.is_number(base) {
            let ends_far = is_long.and(!is_between(pointers::offset(moved), -MAX_BYTES, MAX_BYTES));
            let is_lost = is_far.or(ends_far).and(pointers::is_program_block(moved));
            self.builder.fault(FaultKind::Memory, is_lost, || "a pointer is moved far out of its object".into());
        }
        moved
    }

    fn binary(&mut self, op: BinaryOp, left: &ir::Expr, right: &ir::Expr) -> Expr {
        let (first, second) = (self.value(left), self.value(right));
        if matches!(op, BinaryOp::Less { .. } | BinaryOp::LessOrEqual { .. }) {
            return self.compare(op, [left, right], [first, second]);
        }
        let result = operators::binary(op, first, second);
        if op == BinaryOp::Equal { result.or(self.is_reused([left, right], [first, second])) } else { result }
    }

    pub fn scalar_of(&self, expr: &ir::Expr) -> Scalar {
        walk::scalar_of(expr, &self.function.temporaries, self.facts.program.pointer_bits)
    }

    /// A pointer as an integer of C's width.
    pub fn pack(&mut self, pointer: Expr) -> Expr {
        let (integer, is_exact) = self.integer_of(pointer);
        self.stop_tracing(pointer);
        if self.runs {
            let reason = format!(
                "a pointer has no {}-bit number, since there are too many blocks or too large ones",
                integer.width()
            );
            self.builder.give_up(!is_exact, &reason);
        }
        integer
    }
}
