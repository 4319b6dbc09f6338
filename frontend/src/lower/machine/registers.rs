//! The registers at fixed addresses that say which interrupts can come. Accesses to them go to the processor's model.
//!
//! The addresses are those of the ARMv7-M Architecture Reference Manual, B3.2 to B3.4, and of AVR's `SREG`.

use std::ops::Range;

use crate::ir::{BinaryOp, Expr, Instruction};
use crate::lower::state::{Lvalue, Mode, OnWrite, Value};
use crate::lower::types::{Integer, Length, Type};
use crate::lower::{Lowering, Result, fold};
use crate::target::Processor;

pub const STATUS: &str = "__cverify_status";
pub const LINES: &str = "__cverify_lines";
pub const PRIORITIES: &str = "__cverify_priorities";
pub const TICK_CONTROL: &str = "__cverify_control_tick";

struct Register {
    addresses: Range<i64>,
    /// The model's variable and the byte in it. Without one, a read gives any value.
    kept_in: Option<(&'static str, i64)>,
    on_write: Option<OnWrite>,
}

const CORTEX_M: [Register; 6] = [
    Register { addresses: 0xe000_e010..0xe000_e014, kept_in: None, on_write: Some(OnWrite::Call(TICK_CONTROL)) },
    Register { addresses: 0xe000_e100..0xe000_e140, kept_in: Some((LINES, 0)), on_write: Some(OnWrite::Set) },
    Register { addresses: 0xe000_e180..0xe000_e1c0, kept_in: Some((LINES, 0)), on_write: Some(OnWrite::Clear) },
    Register { addresses: 0xe000_e400..0xe000_e5f0, kept_in: Some((PRIORITIES, 16)), on_write: None },
    Register {
        addresses: 0xe000_ed04..0xe000_ed08,
        kept_in: None,
        on_write: Some(OnWrite::Call("__cverify_control_interrupts")),
    },
    Register { addresses: 0xe000_ed18..0xe000_ed24, kept_in: Some((PRIORITIES, 4)), on_write: None },
];

/// The number that an address starts from, and the constant offsets from there.
fn numeric(address: &Expr) -> Option<(i64, i64)> {
    match address {
        Expr::ToPointer(number) => Some((fold::constant(number)? as i64, 0)),
        Expr::Offset(base, bytes) => numeric(base).map(|(root, offset)| (root, offset + bytes)),
        Expr::Index { base, index, stride, .. } => {
            let bytes = (fold::constant(index).unwrap_or(0) as i32 as i64).saturating_mul(*stride as i64);
            numeric(base).map(|(root, offset)| (root, offset.saturating_add(bytes)))
        }
        _ => None,
    }
}

fn rebased(address: Expr, root: Expr) -> Expr {
    match address {
        Expr::Offset(base, bytes) => fold::offset(rebased(*base, root), bytes as u64),
        Expr::Index { base, index, stride, .. } => {
            Expr::Index { base: Box::new(rebased(*base, root)), index, stride, length: None }
        }
        _ => root,
    }
}

impl Lowering<'_> {
    fn model_variable(&mut self, name: &'static str) -> Result<Expr> {
        let symbol = self.symbol_named(name, &Type::char().array(Length::Unknown), true);
        self.symbol_address(symbol)
    }

    pub fn status_register(&mut self) -> Result<Lvalue> {
        let mut ty = Type::from(Integer::with_bits(8, false, self.abi));
        ty.qualifiers.volatile = true;
        Ok(Lvalue::new(ty, self.model_variable(STATUS)?))
    }

    /// The place in the model that a scalar at a constant address stands for, or else the place itself.
    pub fn processor_register(&mut self, mut place: Lvalue) -> Result<Lvalue> {
        let is_wanted = place.ty.integer().is_some() && self.body.mode == Mode::Run;
        let Some((root, offset)) = numeric(&place.address).filter(|_| is_wanted) else { return Ok(place) };
        let status = if self.options.defined("__AVR_XMEGA__").is_some() { 0x3f } else { 0x5f };
        if self.abi.processor == Processor::Avr && root + offset == status && place.ty.bytes(self.abi) == Some(1) {
            return self.status_register();
        }
        let register =
            CORTEX_M.iter().find(|it| self.abi.is_cortex_m() && it.addresses.contains(&root.saturating_add(offset)));
        let Some(Register { addresses, kept_in, on_write }) = register else { return Ok(place) };
        if let Some((name, start)) = *kept_in {
            let moved = fold::offset(self.model_variable(name)?, (root - addresses.start + start) as u64);
            (place.address, place.ty.qualifiers.volatile) = (rebased(place.address, moved), true);
            self.program.controlled.insert(name);
        }
        Ok(Lvalue { on_write: *on_write, ..place })
    }

    pub fn write_register(&mut self, place: Lvalue, effect: OnWrite, value: Value) -> Result<()> {
        let (place, value) = (self.freeze_place(place), self.freeze(value));
        if let OnWrite::Call(model) = effect {
            self.program.controlled.insert(model);
            self.store(place.clone(), value.clone())?;
            // A bit-field, or a part of the word, leaves the other bits unknown.
            let is_whole = place.bit_field.is_none() && place.ty.bytes(self.abi) == Some(4);
            let value = if is_whole { value } else { self.arbitrary(Type::int(), "")? };
            return self.call_library(model, vec![value]).map(drop);
        }
        self.emit(Instruction::AtomicBegin);
        let old = self.load(place.clone());
        let (old, is_set) = (self.convert(old, &value.ty)?.expr, matches!(effect, OnWrite::Set));
        let new = if is_set {
            fold::binary(BinaryOp::Or, old, value.expr)
        } else {
            fold::binary(BinaryOp::And, old, fold::not(value.expr))
        };
        self.store(place, Value { ty: value.ty, expr: new })?;
        self.emit(Instruction::AtomicEnd);
        Ok(())
    }
}
