//! ARM's atomic instructions, barriers and masks, in 32 and 64 bits.

use cverify_model::Order;

use super::assembly::{Failure, Machine, Step};
use super::template::Argument::{self, Word};
use crate::ir::{BinaryOp, Expr};
use crate::lower::types::Type;
use crate::lower::{Lowering, fold};

/// What an access to memory does.
#[derive(Clone, Copy)]
enum Access {
    Load(Order),
    Store(Order),
    LoadExclusive(Order),
    StoreExclusive(Order),
    /// Of ARMv8.1: with no operator it swaps.
    Update(Option<BinaryOp>, Order),
    CompareAndSwap(Order),
}

fn access(name: &str) -> Option<Access> {
    let ordered = |stem| match name.strip_prefix(stem)? {
        "" => Some(Order::Relaxed),
        "a" => Some(Order::Acquire),
        "l" => Some(Order::Release),
        "al" => Some(Order::Sequential),
        _ => None,
    };
    let updates = [
        ("swp", None),
        ("ldadd", Some(BinaryOp::Add)),
        ("ldset", Some(BinaryOp::Or)),
        ("ldeor", Some(BinaryOp::Xor)),
        ("ldclr", Some(BinaryOp::And)),
    ];
    // An acquiring load never passes a releasing store here, which is what C's sequential order asks.
    Some(match name {
        "ldr" => Access::Load(Order::Relaxed),
        "str" => Access::Store(Order::Relaxed),
        "ldapr" => Access::Load(Order::Acquire),
        "ldar" | "lda" => Access::Load(Order::Sequential),
        "stlr" | "stl" => Access::Store(Order::Sequential),
        "ldrex" | "ldxr" => Access::LoadExclusive(Order::Relaxed),
        "ldaex" | "ldaxr" => Access::LoadExclusive(Order::Acquire),
        "strex" | "stxr" => Access::StoreExclusive(Order::Relaxed),
        "stlex" | "stlxr" => Access::StoreExclusive(Order::Release),
        _ => updates
            .into_iter()
            .find_map(|(stem, op)| Some(Access::Update(op, ordered(stem)?)))
            .or(ordered("cas").map(Access::CompareAndSwap))?,
    })
}

fn operator(name: &str) -> Option<BinaryOp> {
    Some(match name {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Subtract,
        "and" | "bic" => BinaryOp::And,
        "orr" => BinaryOp::Or,
        "eor" => BinaryOp::Xor,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub fn arm_instruction(&mut self, machine: &mut Machine, name: &str, given: &[Argument]) -> Step {
        let conditional = [("eq", true), ("ne", false)]
            .into_iter()
            .find_map(|(suffix, is_set)| Some((name.strip_suffix(suffix)?, is_set)));
        if let Some((stem, is_set)) = conditional.filter(|_| name != "teq") {
            let condition = machine.flag(false, is_set)?;
            return match (stem, given) {
                ("b" | "b.", [label]) => self.branch_if(machine, condition, label),
                _ => self.when(condition, |this| this.arm_instruction(machine, stem, given)),
            };
        }
        match (name, given) {
            // A wait may end at any time, since a debugger can end it.
            (
                "yield" | "wfi" | "wfe" | "sev" | "sevl" | "isb" | "prfm" | "pld" | "pldw" | "it" | "itt" | "ite"
                | "ittt",
                _,
            ) => {}
            ("dmb" | "dsb", [Word(scope)]) if scope.ends_with("ld") => self.fence(Order::Acquire),
            ("dmb" | "dsb", [Word(scope)]) if scope.ends_with("st") => self.fence(Order::WriteBarrier),
            ("dmb" | "dsb", _) => self.fence(Order::Sequential),
            ("clrex", []) => _ = self.call_library("__cverify_end_reservation", Vec::new())?,
            ("cpsid" | "cpsie", [Word(which)]) => {
                let model = if which == "f" && self.abi.is_cortex_m() {
                    "__cverify_set_fault_mask"
                } else {
                    "__cverify_set_mask"
                };
                if which.contains('i') || self.abi.is_cortex_m() {
                    self.call_processor(model, vec![self.int((name == "cpsid").into())])?;
                }
            }
            ("msr", [Word(register), Argument::Number(bits)]) if matches!(&**register, "daifset" | "daifclr") => {
                if bits & 2 != 0 {
                    self.call_processor("__cverify_set_mask", vec![self.int((register == "daifset").into())])?;
                }
            }
            ("msr", [Word(register), from]) => {
                let model = match &**register {
                    "primask" => "__cverify_set_mask",
                    "faultmask" => "__cverify_set_fault_mask",
                    "basepri" => "__cverify_set_base_priority",
                    "basepri_max" => "__cverify_raise_base_priority",
                    _ => return Err(Failure::Unknown),
                };
                let value = self.get(machine, from, &Type::int())?;
                self.call_processor(model, vec![value])?;
            }
            ("mrs", [to, Word(register)]) => {
                let model = match &**register {
                    "primask" => "__cverify_mask",
                    "faultmask" => "__cverify_fault_mask",
                    "basepri" | "basepri_max" => "__cverify_base_priority",
                    "ipsr" => "__cverify_exception",
                    // These show the mask among other bits.
                    "cpsr" | "daif" | "xpsr" => return Err(Failure::Unknown),
                    _ => return self.put_input(machine, to, register),
                };
                let value = self.call_processor(model, Vec::new())?;
                self.put(machine, to, value)?
            }
            ("b", [label]) => self.branch_if(machine, Expr::Bool(true), label)?,
            ("cbz" | "cbnz", [register, label]) => {
                let value = self.get(machine, register, &self.operand_type(machine, register)?)?;
                let is_set = self.truth(value)?;
                self.branch_if(machine, if name == "cbz" { fold::not(is_set) } else { is_set }, label)?
            }
            ("cmp" | "teq", [left, right]) => {
                let ty = self.operand_type(machine, left)?;
                let is_equal = fold::equal(self.get(machine, left, &ty)?.expr, self.get(machine, right, &ty)?.expr);
                self.set_zero(machine, is_equal);
            }
            ("mov", [to, from]) => {
                self.get(machine, from, &self.operand_type(machine, to)?).and_then(|it| self.put(machine, to, it))?
            }
            (_, [.., memory]) if machine.is_memory(memory) => self.arm_access(machine, name, given)?,
            (_, [to, left, right] | [to @ left, right]) => {
                let (stem, ty) = (name.strip_suffix('s').unwrap_or(name), self.operand_type(machine, to)?);
                let (left, mut right) = (self.get(machine, left, &ty)?, self.get(machine, right, &ty)?);
                if stem == "bic" && ty.integer().is_some() {
                    right.expr = fold::not(right.expr);
                }
                let result = self.compute(
                    operator(stem).filter(|_| ty.integer().is_some()).ok_or(Failure::Unknown)?,
                    left,
                    right,
                )?;
                if stem != name {
                    let is_set = self.truth(result.clone())?;
                    self.set_zero(machine, fold::not(is_set));
                }
                self.put(machine, to, result)?
            }
            _ => return Err(Failure::Unknown),
        }
        Ok(())
    }

    fn arm_access(&mut self, machine: &Machine, name: &str, given: &[Argument]) -> Step {
        let sized = [("", None), ("b", Some(8)), ("h", Some(16))].into_iter();
        let (access, bits) = { sized }
            .find_map(|(letter, bits)| Some((access(name.strip_suffix(letter)?)?, bits)))
            .ok_or(Failure::Unknown)?;
        let [.., register, memory] = given else { return Err(Failure::Unknown) };
        let ty = self
            .sized_like(self.operand_type(machine, register).or_else(|_| self.operand_type(machine, memory))?, bits);
        let (Access::Load(order)
        | Access::Store(order)
        | Access::LoadExclusive(order)
        | Access::StoreExclusive(order)
        | Access::Update(_, order)
        | Access::CompareAndSwap(order)) = access;
        let place = self.place_of(machine, memory, &ty, Some(order))?;
        match (access, given) {
            (Access::Load(_), [to, _]) => self.put(machine, to, self.load(place)),
            (Access::Store(_), [from, _]) => {
                self.get(machine, from, &ty).and_then(|value| Ok(self.store(place, value)?))
            }
            (Access::LoadExclusive(_), [to, _]) => {
                self.load_exclusive(place).and_then(|value| self.put(machine, to, value))
            }
            (Access::StoreExclusive(_), [status, from, _]) => {
                let value = self.get(machine, from, &ty)?;
                self.store_exclusive(place, value).and_then(|result| self.put(machine, status, result))
            }
            (Access::Update(op, _), [from, to, _]) if self.pointer_bits() == 64 => {
                let mut operand = self.get(machine, from, &ty)?;
                if op == Some(BinaryOp::And) && ty.integer().is_some() {
                    operand.expr = fold::not(operand.expr);
                }
                self.update_atomically(place, op, operand).and_then(|old| self.put(machine, to, old))
            }
            (Access::CompareAndSwap(_), [expected, desired, _]) => {
                let (seen, desired) = (self.get(machine, expected, &ty)?, self.get(machine, desired, &ty)?);
                let old = self.compare_and_swap(place, &seen, &desired, Expr::Bool(true))?.0;
                self.put(machine, expected, old)
            }
            _ => Err(Failure::Unknown),
        }
    }
}
