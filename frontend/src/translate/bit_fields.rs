//! Adjacent bit-fields are one memory location (C11 3.14), and a compiler stores to one by rewriting them all.
//!
//! Only another thread can tell. So in a program with threads, such a store first reads the location and then writes
//! it back, which races with any access to a neighbour and can undo a store to one.

use super::walk;
use crate::Target;
use crate::ir::{BinaryOp, Expr, Function, Instruction, MemoryRef, Scalar, TempId};

const WORD_BYTES: i64 = 8;

pub fn widen_stores(function: &mut Function, target: Target) {
    for block in &mut function.blocks {
        for (instruction, span) in std::mem::take(&mut block.instructions) {
            let mut widener = Widener { temporaries: &mut function.temporaries, target, code: Vec::new() };
            match instruction {
                Instruction::Store(place, value) => widener.store(place, value),
                other => widener.code.push(other),
            }
            block.instructions.extend(widener.code.into_iter().map(|instruction| (instruction, span)));
        }
    }
}

struct Widener<'a> {
    temporaries: &'a mut Vec<Scalar>,
    target: Target,
    code: Vec<Instruction>,
}

impl Widener<'_> {
    fn keep(&mut self, value: Expr) -> Expr {
        let scalar = walk::scalar_of(&value, self.temporaries, self.target.pointer_bits());
        let temp = TempId::push(self.temporaries, scalar);
        self.code.push(Instruction::Set(temp, value));
        Expr::Temp(temp)
    }

    /// Evaluates what an address reads, but keeps its members and indices, which the bounds are checked by.
    fn freeze(&mut self, address: &mut Expr) {
        match address {
            Expr::Address(_) | Expr::Int { .. } | Expr::Temp(_) => {}
            Expr::Offset(..) | Expr::Index { .. } => {
                walk::children_mut(address).into_iter().for_each(|it| self.freeze(it))
            }
            _ => *address = self.keep(std::mem::replace(address, Expr::Null)),
        }
    }

    fn store(&mut self, mut field: MemoryRef, value: Expr) {
        let (Some(location), Scalar::Int(width)) = (field.location.take(), field.scalar) else {
            return self.code.push(Instruction::Store(field, value));
        };
        self.freeze(&mut field.address);
        let value = self.keep(value);
        let mut stores = Vec::new();
        for start in location.clone().step_by(WORD_BYTES as usize) {
            let bits = 8 * WORD_BYTES.min(location.end - start) as u32;
            let address = moved(field.address.clone(), start);
            let word = MemoryRef {
                address,
                scalar: Scalar::Int(bits),
                bit_offset: 0,
                notation: Default::default(),
                member: None,
                ..field.clone()
            };
            let old = self.keep(Expr::Load(Box::new(word.clone())));
            let skipped = i64::from(field.bit_offset) - 8 * start;
            let position =
                if self.target.is_big_endian { i64::from(bits) - skipped - i64::from(width) } else { skipped };
            stores.push(Instruction::Store(word, inserted(old, bits, &value, width, position)));
        }
        self.code.extend(stores);
    }
}

fn moved(address: Expr, bytes: i64) -> Expr {
    let (base, bytes) = match address {
        Expr::Offset(base, offset) => (*base, offset + bytes),
        other => (other, bytes),
    };
    if bytes == 0 { base } else { Expr::Offset(Box::new(base), bytes) }
}

/// The word with those bits of the field that fall in it, where the field starts at bit `position` of the word.
fn inserted(word: Expr, bits: u32, field: &Expr, width: u32, position: i64) -> Expr {
    let (low, high) = (position.max(0), (position + i64::from(width)).min(bits.into()));
    if low >= high {
        return word;
    }
    let binary = |op, left, value, bits| Expr::Binary(op, Box::new(left), Box::new(Expr::Int { value, bits }));
    let part = binary(BinaryOp::ShiftRight { signed: false }, field.clone(), (low - position) as u128, width);
    let part =
        binary(BinaryOp::ShiftLeft, Expr::Resize { value: Box::new(part), bits, signed: false }, low as u128, bits);
    let others = ((1 << bits) - 1) ^ ((1 << high) - (1 << low));
    Expr::Binary(BinaryOp::Or, Box::new(binary(BinaryOp::And, word, others, bits)), Box::new(part))
}
