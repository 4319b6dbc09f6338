//! The locals that may be read before they are written, and so may hold an uninitialised pointer.
//!
//! They are those that are live where their scope is entered. Any use of a local's address counts as a read.

use cverify_analysis::FlowGraph;
use rustc_hash::FxHashSet;

use super::walk;
use crate::ir::{Expr, Function, Instruction, ObjectId, Program, Shape};

pub fn holders(program: &Program) -> FxHashSet<ObjectId> {
    let mut found = FxHashSet::default();
    program.functions.iter().for_each(|function| live_on_entering(program, function, &mut found));
    found
}

fn live_on_entering(program: &Program, function: &Function, found: &mut FxHashSet<ObjectId>) {
    let is_candidate = |object: ObjectId| {
        let object = &program.objects[object];
        let is_number = matches!(program.shapes[object.shape], Shape::Integer { .. } | Shape::Enum { .. });
        object.owner().is_some() && !object.name.is_empty() && !is_number
    };
    let read = |live: &mut FxHashSet<ObjectId>, expr: &Expr| {
        for part in walk::nodes([expr]) {
            if let Expr::Address(object) = *part {
                live.extend(is_candidate(object).then_some(object));
            }
        }
    };
    let (order, mut at_start) = (function.reverse_postorder(), vec![FxHashSet::default(); function.blocks.len()]);
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for id in order.iter().rev() {
            let block = &function.blocks[*id];
            let next = walk::successors(&block.terminator.0).into_iter();
            let mut live: FxHashSet<_> = next.flat_map(|next| &at_start[*next]).copied().collect();
            walk::tested(&block.terminator.0).into_iter().for_each(|value| read(&mut live, value));
            for (instruction, _) in block.instructions.iter().rev() {
                let overwritten = overwritten(program, instruction);
                if let Some(object) = overwritten {
                    live.remove(&object);
                }
                let operands = walk::operands(instruction).into_iter().skip(usize::from(overwritten.is_some()));
                operands.for_each(|operand| read(&mut live, operand));
                if let Instruction::Enter(object) = instruction {
                    found.extend(live.take(object));
                }
            }
            has_grown |= live.len() > at_start[*id].len();
            at_start[*id] = live;
        }
    }
}

/// The object that the instruction writes as a whole.
fn overwritten(program: &Program, instruction: &Instruction) -> Option<ObjectId> {
    let (address, bytes) = match instruction {
        Instruction::Store(place, _) if place.scalar == crate::ir::Scalar::Pointer => {
            (&place.address, i64::from(program.pointer_bits / 8))
        }
        Instruction::Copy { to, bytes, .. } | Instruction::Fill { to, bytes, .. } => (to, walk::constant(bytes)?),
        _ => return None,
    };
    let Expr::Address(object) = *address else { return None };
    (program.objects[object].bytes as i64 == bytes).then_some(object)
}
