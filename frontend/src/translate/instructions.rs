//! Translates one instruction.

use cverify_model::{Awaited, Expr, Input, LocationKind, LockEvent, LockEventKind, Mark, Notation, Sort};

use super::operators::sort_of;
use super::outside::OUTSIDE_POINTERS;
use super::pattern::Pattern;
use super::translator::Translator;
use super::{line_mark, names, pointers};
use crate::ir::{self, Instruction, Scalar, Span, TempId, WaitKind};

impl Translator<'_> {
    pub fn instruction(&mut self, instruction: &Instruction, span: Span) {
        match instruction {
            Instruction::Statement => {
                let mark = self.mark_id(&line_mark(span));
                self.builder.begin_statement(mark);
            }
            Instruction::Label(label) => {
                let mark = self.mark_id(&Mark::Label(label.to_string()));
                self.builder.labels.extend(mark);
            }
            Instruction::Entering(name) => self.mark(Mark::Call(name.to_string())),
            Instruction::Leaving(name) => {
                self.builder.sequence_point();
                self.mark(Mark::Return(name.to_string()))
            }
            Instruction::SequencePoint => self.builder.sequence_point(),
            Instruction::Initialised(object) => _ = self.initialising.remove(object),
            Instruction::Awaits { thread, lock } => self.awaits(thread, lock),
            Instruction::Copy { to, from, bytes, .. } => self.copy(instruction, to, from, bytes),
            Instruction::Fill { to, byte, bytes } => self.fill(instruction, to, Some(byte), Some(bytes)),
            Instruction::Havoc { to, bytes } => self.fill(instruction, to, None, bytes.as_ref()),
            Instruction::Call { result, callee, arguments } => self.call(*result, callee, arguments, false),
            Instruction::Spawn { result, function, arguments } => self.call(*result, function, arguments, true),
            Instruction::AtomicBegin => self.builder.begin_atomic(),
            Instruction::AtomicEnd => self.builder.end_atomic(),
            Instruction::Wait(condition, kind) => self.wait(condition, *kind),
            Instruction::Optionally => {
                self.builder.begin_waiting(LocationKind::Idle);
                self.builder.finish_optionally(self.builder.step.clone(), false);
            }
            Instruction::Acquired { lock, exclusive: true } => self.lock_event(LockEventKind::Acquire, lock, span),
            Instruction::Acquired { lock, exclusive: false } => {
                self.lock_event(LockEventKind::AcquireShared, lock, span)
            }
            Instruction::Released { lock } => self.lock_event(LockEventKind::Release, lock, span),
            Instruction::OtherBindings => self.stand_in_for_bindings(),
            Instruction::Assumption(text) => self.take_for_granted(text),
            _ if self.facts.options.has_one_core() && self.access_in_parts(instruction) => {}
            _ => self.operation(|this| this.single_operation(instruction)),
        }
    }

    fn single_operation(&mut self, instruction: &Instruction) {
        let points_to = self.facts.points_to;
        match instruction {
            Instruction::Set(temp, value) => {
                let value = self.value(value);
                self.builder.set(self.temporary(*temp), value);
            }
            Instruction::Choose { result, source, notation } => self.choose(*result, source, *notation),
            Instruction::Store(place, value) => self.store(place, |this| this.value(value)),
            Instruction::Aligned { address, alignment } => {
                let address = self.start_address(address);
                self.check_alignment(&address, Pattern::exact(0, 1), *alignment as i64);
            }
            Instruction::Changes { .. } => {}
            Instruction::KeepsLock => self.require_no_lasting_lock(),
            Instruction::BindsAgain => self.require_bindings_covered(),
            Instruction::Reveal(value) => {
                let value = self.value(value);
                self.require_written(value, "a value that is handed out of the program");
            }
            Instruction::Enter(object) => {
                self.initialising.insert(*object);
                points_to.object_site(*object).into_iter().for_each(|site| _ = self.begin_life(site, false))
            }
            Instruction::Leave(object) => points_to.object_site(*object).into_iter().for_each(|site| self.leave(site)),
            Instruction::Allocate { result, bytes, zeroed, .. } => {
                let pointer = self.allocate(points_to.allocation_site(instruction), bytes, *zeroed);
                self.builder.set(self.temporary(*result), pointer);
            }
            Instruction::Free { pointer, stack } => self.free(pointer, *stack),
            Instruction::Hand { pointer, reason } => self.hand_over(pointer, reason),
            Instruction::Pass { pointer, keeps: false } => self.require_live(pointer),
            Instruction::Pass { pointer, keeps: true } => self.exempt_from_leaks(pointer),
            Instruction::Fence(order) => self.fence(*order),
            Instruction::Assume(condition) => {
                let condition = self.value(condition);
                self.builder.assume(condition);
            }
            Instruction::Fault { kind, condition, message, fatal } => {
                let condition = self.value(condition);
                self.builder.fault(*kind, condition, || message.to_string());
                self.builder.assume(!condition.and(Expr::bool(*fatal)));
            }
            _ => unreachable!("{instruction:?} is more than one operation"),
        }
    }

    fn choose(&mut self, result: TempId, source: &str, notation: Option<Notation>) {
        let (scalar, named) = (self.function.temporaries[result], (!source.is_empty()).then(|| source.to_string()));
        let value = if scalar == Scalar::Pointer && named.is_some() {
            let number = self.builder.input(Input {
                sort: Sort::Bits(self.facts.program.pointer_bits),
                source: named,
                notation,
            });
            let pointer = self.layout.encoding.numeric(number);
            self.builder.assume(!pointers::is_program_block(pointer));
            self.take_for_granted(OUTSIDE_POINTERS);
            pointer
        } else {
            self.builder.input(Input { sort: sort_of(scalar), source: named, notation })
        };
        self.builder.set(self.temporary(result), value);
    }

    fn wait(&mut self, condition: &ir::Expr, kind: WaitKind) {
        let is_idle = matches!(kind, WaitKind::Idle | WaitKind::IdleOrSpurious);
        self.builder.begin_waiting(if is_idle { LocationKind::Idle } else { LocationKind::Waiting });
        self.builder.begin_atomic();
        self.builder.share();
        // A wait cannot depend on an input, so one for what the kernel changes may end at any time instead.
        self.awaited_changes = Some(Vec::new());
        let condition = self.value(condition);
        let changes = self.awaited_changes.take().unwrap_or_default();
        let unguarded = self.builder.step.clone().with_inputs(changes.first().cloned());
        let is_spurious = matches!(kind, WaitKind::Spurious | WaitKind::IdleOrSpurious) || !changes.is_empty();
        let may_pass_anyway = is_spurious && !self.builder.is_dead() && !condition.is_true();
        self.builder.restrict(condition);
        if may_pass_anyway {
            self.builder.finish_optionally(unguarded, true);
        }
    }

    fn awaits(&mut self, thread: &ir::Expr, lock: &ir::Expr) {
        if self.facts.structure.threaded {
            self.builder.begin_waiting(LocationKind::Waiting);
            let (thread, address) = self.observed(|this| (this.value(thread), this.value(lock)));
            let lock = (!matches!(lock, ir::Expr::Null)).then_some(address);
            self.builder.source().awaited = Some(Awaited { thread, lock });
        }
    }

    fn lock_event(&mut self, kind: LockEventKind, lock: &ir::Expr, span: Span) {
        if self.builder.step.lock.is_some() {
            self.builder.split();
        }
        let name = names::lock(self.facts.program, self.facts.points_to, lock, span);
        let lock = self.operation(|this| this.value(lock));
        self.builder.step.lock = Some(LockEvent { kind, lock, name });
    }
}
