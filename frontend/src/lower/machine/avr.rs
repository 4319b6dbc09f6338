//! What avr-libc's headers write in assembly: masks, sleeping, and reads of program memory.

use super::assembly::{Failure, Machine, Step};
use super::template::Argument::{self, Word};
use crate::lower::Lowering;
use crate::lower::state::Lvalue;
use crate::lower::types::Type;

fn is_status(register: &Argument) -> bool {
    matches!(register, Argument::Number(0x3f)) || *register == Word("__sreg__".into())
}

impl Lowering<'_> {
    pub fn avr(&mut self, machine: &mut Machine, name: &str, given: &[Argument]) -> Step {
        match (name, given) {
            ("sleep" | "wdr", []) => {}
            ("cli" | "sei", []) => {
                _ = self.call_processor("__cverify_set_mask", vec![self.int((name == "cli").into())])?
            }
            ("in", [to @ Argument::Operand(_), register]) if is_status(register) => {
                let status = self.status_register()?;
                self.put(machine, to, self.load(status))?
            }
            ("out", [register, from @ Argument::Operand(_)]) if is_status(register) => {
                let (value, status) = (self.get(machine, from, &Type::char())?, self.status_register()?);
                self.store(status, value)?
            }
            // Constants in program memory are objects like any other. The first byte stands for the whole result.
            ("lpm", [Word(part), Word(_)]) if matches!(&**part, "%b0" | "%c0" | "%d0") => {}
            ("lpm", [to, Word(from)])
                if (*to == Argument::Operand(0) || *to == Word("%a0".into())) && from.starts_with('z') =>
            {
                let address = self.get(machine, &machine.in_register('z')?, &Type::void().pointer())?;
                let result = machine.operands[0].place.clone();
                self.store(result.clone(), self.load(Lvalue::new(result.ty, address.expr)))?
            }
            _ => return Err(Failure::Unknown),
        }
        Ok(())
    }
}
