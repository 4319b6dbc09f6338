//! RISC-V's atomic instructions, fences and the machine mode's mask.

use cverify_model::Order;

use super::assembly::{Failure, Machine, Step};
use super::template::Argument::{self, Word};
use crate::ir::BinaryOp;
use crate::lower::types::Type;
use crate::lower::{Lowering, fold};

impl Lowering<'_> {
    pub fn riscv(&mut self, machine: &mut Machine, name: &str, given: &[Argument]) -> Step {
        match (name, given) {
            ("wfi" | "pause" | "fence.i", []) => {}
            ("fence", [Word(before), Word(after)])
                if before.trim_start_matches(['i', 'o']) == "r" || !after.contains('r') =>
            {
                let orders = (before.contains('w'), before.contains('r'), after.contains('w'));
                self.fence(match orders {
                    (false, _, true) if after.contains('r') => Order::Acquire,
                    (true, true, _) => Order::Release,
                    (true, false, _) => Order::WriteBarrier,
                    _ => Order::ReadBarrier,
                })
            }
            ("fence", _) => self.fence(Order::Sequential),
            ("rdcycle" | "rdcycleh" | "rdtime" | "rdtimeh" | "rdinstret", [to]) => self.put_input(machine, to, name)?,
            ("csrr", [to, Word(register)]) => {
                self.control_register(machine, 's', Some(to), register, &Argument::Number(0))?
            }
            (_, [Word(register), from]) if name.starts_with("csr") => {
                self.control_register(machine, name[3..].chars().next().unwrap_or(' '), None, register, from)?
            }
            (_, [to, Word(register), from]) if name.starts_with("csrr") => {
                self.control_register(machine, name[4..].chars().next().unwrap_or(' '), Some(to), register, from)?
            }
            ("mv" | "li", [to, from]) => {
                self.get(machine, from, &self.operand_type(machine, to)?).and_then(|it| self.put(machine, to, it))?
            }
            ("bnez" | "beqz", [left, label]) => {
                self.riscv(machine, &name[..3], &[left.clone(), Argument::Number(0), label.clone()])?
            }
            ("bne" | "beq", [left, right, label]) => {
                let ty = self.operand_type(machine, left)?;
                let is_equal = fold::equal(self.get(machine, left, &ty)?.expr, self.get(machine, right, &ty)?.expr);
                self.branch_if(machine, if name == "beq" { is_equal } else { fold::not(is_equal) }, label)?
            }
            (_, [.., register, memory]) if machine.is_memory(memory) => {
                self.riscv_atomic(machine, name, given, register, memory)?
            }
            _ => return Err(Failure::Unknown),
        }
        Ok(())
    }

    /// Only `mstatus` has a meaning. Any other reads as any value, so each source of interrupts may be enabled.
    fn control_register(
        &mut self,
        machine: &Machine,
        how: char,
        to: Option<&Argument>,
        register: &str,
        from: &Argument,
    ) -> Step {
        let word = Type::word(false, self.abi);
        let value = self.get(machine, from, &word)?;
        let old = match register {
            "mstatus" => self.call_processor("__cverify_change_mstatus", vec![self.int(how as i32), value])?,
            "mepc" | "satp" | "sstatus" if fold::constant(&value.expr) != Some(0) => return Err(Failure::Unknown),
            _ => self.arbitrary(word, register)?,
        };
        to.map_or(Ok(()), |to| self.put(machine, to, old))
    }

    fn riscv_atomic(
        &mut self,
        machine: &Machine,
        name: &str,
        given: &[Argument],
        register: &Argument,
        memory: &Argument,
    ) -> Step {
        let mut parts = name.split('.');
        let (stem, bits) = (
            parts.next().unwrap_or(name),
            match parts.next() {
                Some("w") => 32,
                Some("d") => 64,
                _ => return Err(Failure::Unknown),
            },
        );
        let order = match parts.next() {
            None => Order::Relaxed,
            Some("aq") => Order::Acquire,
            Some("rl") => Order::Release,
            Some(_) => Order::Sequential,
        };
        // A word is extended with its sign.
        let like = self.operand_type(machine, register).ok().filter(|it| self.fixed_bits(it).ok() == Some(bits));
        let ty = like.unwrap_or(crate::lower::types::Integer::with_bits(bits, true, self.abi).into());
        let place = self.place_of(machine, memory, &ty, Some(order))?;
        let operators = [
            ("amoswap", None),
            ("amoadd", Some(BinaryOp::Add)),
            ("amoand", Some(BinaryOp::And)),
            ("amoor", Some(BinaryOp::Or)),
            ("amoxor", Some(BinaryOp::Xor)),
        ];
        let result = match (stem, given.len(), operators.iter().find(|it| it.0 == stem)) {
            ("lr", 2, _) => self.load_exclusive(place)?,
            ("sc", 3, _) => self.get(machine, register, &ty).and_then(|value| self.store_exclusive(place, value))?,
            (_, 3, Some(&(_, op))) => {
                self.get(machine, register, &ty).and_then(|value| self.update_atomically(place, op, value))?
            }
            _ => return Err(Failure::Unknown),
        };
        self.put(machine, &given[0], result)
    }
}
