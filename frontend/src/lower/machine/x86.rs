//! x86's atomic instructions, fences and counters, in AT&T syntax.

use cverify_model::Order;

use super::assembly::{Failure, Machine, Step};
use super::template::Argument;
use crate::ir::{BinaryOp, Expr, Instruction};
use crate::lower::state::{Lvalue, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, fold};

const SIZED: &str = "mov xchg xadd cmpxchg add sub and or xor inc dec neg not bts btr btc cmp test";

/// The mnemonic without the letter for a size, and that size.
fn split_size(name: &str) -> (&str, Option<u32>) {
    let sized = [('b', 8), ('w', 16), ('l', 32), ('q', 64)].into_iter().find_map(|(letter, bits)| {
        name.strip_suffix(letter).filter(|stem| SIZED.split(' ').any(|it| it == *stem)).map(|stem| (stem, Some(bits)))
    });
    sized.unwrap_or((name, None))
}

fn condition(machine: &Machine, name: &str) -> Step<Expr> {
    match name {
        "e" | "z" | "ne" | "nz" => machine.flag(false, name.len() == 1),
        "c" | "nc" => machine.flag(true, name.len() == 1),
        _ => Err(Failure::Unknown),
    }
}

impl Lowering<'_> {
    pub fn x86(&mut self, machine: &mut Machine, name: &str, given: &[Argument]) -> Step {
        let is_locked = std::mem::take(&mut machine.is_locked);
        match (name, given) {
            ("lock", []) => machine.is_locked = true,
            ("rep" | "pause", []) => {}
            ("ud2", []) => self.trap("an undefined instruction is executed"),
            // It spreads the carry over a register.
            ("sbb" | "sbbl" | "sbbq", [from, to]) if from == to && !machine.is_memory(to) => {
                let mask = fold::negate(self.int_of(machine.flag(true, true)?).expr);
                machine.knows[0] = false;
                self.put(machine, to, Value { ty: Type::int(), expr: mask })?
            }
            ("mfence", []) => self.fence(Order::Sequential),
            ("lfence", []) => self.fence(Order::ReadBarrier),
            ("sfence", []) => self.fence(Order::WriteBarrier),
            // A locked instruction that changes nothing on the stack is the quicker fence.
            ("addl" | "addq" | "orl" | "orq", [Argument::Number(0), Argument::Word(at)])
                if is_locked && at.ends_with("sp)") =>
            {
                self.fence(Order::Sequential)
            }
            ("rdtsc" | "rdtscp" | "cpuid", []) => {
                let outputs =
                    machine.operands.iter().enumerate().filter(|(_, it)| it.constraint.starts_with(['=', '+']));
                outputs
                    .map(|it| Argument::Operand(it.0))
                    .try_for_each(|output| self.put_input(machine, &output, name))?
            }
            (_, [to]) if name.starts_with("set") => {
                self.put(machine, to, Value::bool(condition(machine, &name[3..])?))?
            }
            ("jmp", [label]) => self.branch_if(machine, Expr::Bool(true), label)?,
            (_, [label]) if name.starts_with('j') => self.branch_if(machine, condition(machine, &name[1..])?, label)?,
            ("xchg" | "xchgb" | "xchgw" | "xchgl" | "xchgq", [memory, register]) if machine.is_memory(memory) => {
                self.x86_update(machine, name, Some(register), memory, true)?
            }
            (_, [from, to]) => self.x86_update(machine, name, Some(from), to, is_locked || name.starts_with("xchg"))?,
            (_, [to]) => self.x86_update(machine, name, None, to, is_locked)?,
            _ => return Err(Failure::Unknown),
        }
        Ok(())
    }

    fn x86_update(
        &mut self,
        machine: &mut Machine,
        name: &str,
        from: Option<&Argument>,
        to: &Argument,
        is_locked: bool,
    ) -> Step {
        let (name, bits) = split_size(name);
        let register = from
            .into_iter()
            .chain([to])
            .filter(|it| !machine.is_memory(it))
            .find_map(|it| self.operand_type(machine, it).ok());
        let like = register.filter(|_| !name.starts_with("bt")).map_or_else(|| self.operand_type(machine, to), Ok);
        let ty = self.sized_like(if bits.is_some() { like.unwrap_or(Type::int()) } else { like? }, bits);
        if let ("mov", Some(from)) = (name, from) {
            // Every plain move is ordered so on x86.
            let value = match machine.is_memory(from) {
                true => self.place_of(machine, from, &ty, Some(Order::Acquire)).map(|place| self.load(place))?,
                false => self.get(machine, from, &ty)?,
            };
            let place = self.place_of(machine, to, &ty, Some(Order::Release))?;
            return Ok(self.store(place, value)?);
        }
        let operand = self.get(machine, from.unwrap_or(&Argument::Number(1)), &ty)?;
        let mut place = self.place_of(machine, to, &ty, is_locked.then_some(Order::Sequential))?;
        if name.starts_with("bt") && machine.is_memory(to) && !matches!(from, Some(Argument::Number(_))) {
            // The bit's number may lead past the first word.
            let signed = Type::from(crate::lower::types::Integer::with_bits(self.fixed_bits(&ty)?, true, self.abi));
            let (number, by) = (
                self.convert(operand.clone(), &signed)?,
                self.typed_number(self.fixed_bits(&ty)?.ilog2().into(), signed)?,
            );
            let words = self.compute(BinaryOp::ShiftRight { signed: true }, number, by)?;
            place.address =
                self.advance(Value { ty: ty.clone().pointer(), expr: place.address }, words, false, None)?.expr;
        }
        if is_locked {
            self.emit(Instruction::AtomicBegin);
        }
        self.x86_operation(machine, name, from, place, operand)?;
        if is_locked {
            self.emit(Instruction::AtomicEnd);
        }
        Ok(())
    }

    fn x86_operation(
        &mut self,
        machine: &mut Machine,
        name: &str,
        from: Option<&Argument>,
        place: Lvalue,
        operand: Value,
    ) -> Step {
        let (old, ty) = (self.freeze(self.load(place.clone())), operand.ty.clone());
        let [zero, one, ones] = [0, 1, -1].map(|number| self.get(machine, &Argument::Number(number), &ty));
        let new = match (name, from) {
            ("xchg", Some(register)) => {
                return self.store(place, operand).map_err(Into::into).and_then(|()| self.put(machine, register, old));
            }
            ("cmpxchg", Some(_)) => {
                let accumulator = machine.in_register('a')?;
                let is_equal = fold::equal(old.expr.clone(), self.get(machine, &accumulator, &ty)?.expr);
                self.set_zero(machine, is_equal);
                self.when(Expr::Temp(machine.zero), |this| this.store(place, operand))?;
                return self.put(machine, &accumulator, old);
            }
            ("bts" | "btr" | "btc", Some(_)) => {
                let last = self.typed_number(u128::from(self.fixed_bits(&ty)?) - 1, ty)?;
                let number = self.compute(BinaryOp::And, operand, last)?;
                let bit = self.compute(BinaryOp::ShiftLeft, one?, number)?;
                let before = self.compute(BinaryOp::And, old.clone(), bit.clone())?;
                let was_set = self.truth(before.clone())?;
                self.emit(Instruction::Set(machine.carry, was_set));
                machine.knows[1] = true;
                let new = if name == "bts" {
                    self.compute(BinaryOp::Or, old, bit)
                } else {
                    self.compute(BinaryOp::Xor, old, if name == "btr" { before } else { bit })
                }?;
                return Ok(self.store(place, new)?);
            }
            ("not", None) => {
                let new = self.compute(BinaryOp::Xor, old, ones?)?;
                return Ok(self.store(place, new)?);
            }
            ("add" | "xadd", Some(_)) | ("inc", None) => self.compute(BinaryOp::Add, old.clone(), operand)?,
            ("sub" | "cmp", Some(_)) | ("dec", None) => self.compute(BinaryOp::Subtract, old.clone(), operand)?,
            ("neg", None) => self.compute(BinaryOp::Subtract, zero?, old.clone())?,
            ("and" | "test", Some(_)) => self.compute(BinaryOp::And, old.clone(), operand)?,
            ("or", Some(_)) => self.compute(BinaryOp::Or, old.clone(), operand)?,
            ("xor", Some(_)) => self.compute(BinaryOp::Xor, old.clone(), operand)?,
            _ => return Err(Failure::Unknown),
        };
        let is_zero = fold::not(self.truth(new.clone())?);
        self.set_zero(machine, is_zero);
        if !matches!(name, "cmp" | "test") {
            self.store(place, new)?;
        }
        from.filter(|_| name == "xadd").map_or(Ok(()), |register| self.put(machine, register, old))
    }

    /// The outputs that are conditions, as `=@ccz` asks for.
    pub fn flag_outputs(&mut self, machine: &Machine) -> Step {
        for operand in &machine.operands {
            if let Some(name) = operand.constraint.strip_prefix("=@cc") {
                self.store(operand.place.clone(), Value::bool(condition(machine, name)?))?;
            }
        }
        Ok(())
    }
}
