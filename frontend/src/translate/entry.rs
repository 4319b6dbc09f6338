//! The end of the entry function's locals.
//!
//! Where nothing runs after the entry, its return and the program's end are one step, and so its locals never end:
//! ending the program then loses no block. Exit handlers, destructors and threads that go on see them dead.

use super::walk;
use crate::ir::{BlockId, Function, Instruction, ObjectId, Program, Terminator};

pub fn end_locals(program: &mut Program, locals: &[ObjectId]) {
    let is_threaded =
        program.functions.iter().flat_map(walk::instructions).any(|it| matches!(it, Instruction::Spawn { .. }));
    let start = &mut program.functions[program.start.index()];
    let is_return =
        |(instruction, _): &(Instruction, _)| matches!(instruction, Instruction::Leaving(name) if *name == start.name);
    let found = BlockId::enumerate(&start.blocks)
        .find_map(|(id, block)| Some((id, block.instructions.iter().position(is_return)?)));
    let Some((block, position)) = found else { return };
    if is_followed(start, block, position, is_threaded) {
        let instructions = &mut start.blocks[block.index()].instructions;
        let span = instructions[position].1;
        instructions.splice(position + 1..position + 1, locals.iter().map(|&local| (Instruction::Leave(local), span)));
    }
}

/// Whether any of the user's code can run after this instruction of the first function.
fn is_followed(start: &Function, block: BlockId, position: usize, is_threaded: bool) -> bool {
    let (mut seen, mut pending) = (vec![false; start.blocks.len()], vec![(block, position)]);
    while let Some((block, position)) = pending.pop() {
        let code = &start.blocks[block.index()];
        let mut instructions = code.instructions[position..].iter();
        if instructions.any(|(it, _)| matches!(it, Instruction::Call { .. } | Instruction::Spawn { .. }))
            || (is_threaded && matches!(code.terminator.0, Terminator::Return(_)))
        {
            return true;
        }
        let next = walk::successors(&code.terminator.0).into_iter();
        pending.extend(next.filter(|next| !std::mem::replace(&mut seen[next.index()], true)).map(|&next| (next, 0)));
    }
    false
}
