//! The end of the entry function's locals.
//!
//! Where nothing runs after the entry, its return and the program's end are one step, and so its locals never end:
//! ending the program then loses no block. Exit handlers, destructors and threads that go on see them dead.

use cverify_analysis::FlowGraph;

use super::walk;
use crate::ir::{Block, BlockId, Function, Instruction, ObjectId, Program, Terminator};

pub fn end_locals(program: &mut Program, locals: &[ObjectId], always: bool) {
    let is_threaded = walk::spawns(program);
    let start = &mut program.functions[program.start];
    let is_return =
        |(instruction, _): &(Instruction, _)| matches!(instruction, Instruction::Leaving(name) if *name == start.name);
    let found = BlockId::enumerate(&start.blocks)
        .find_map(|(id, block)| Some((id, block.instructions.iter().position(is_return)?)));
    let Some((block, position)) = found else { return };
    if always || is_followed(start, block, position, is_threaded) {
        let instructions = &mut start.blocks[block].instructions;
        let span = instructions[position].1;
        // The return is a step of its own, so what comes before it is seen while the program still runs.
        let at = position + usize::from(!always);
        instructions.splice(at..at, locals.iter().map(|&local| (Instruction::Leave(local), span)));
    }
}

/// Whether any of the user's code can run after this instruction of the first function.
fn is_followed(start: &Function, block: BlockId, position: usize, is_threaded: bool) -> bool {
    let runs_more = |code: &Block, from: usize| {
        code.instructions[from..].iter().any(|(it, _)| walk::callee(it).is_some())
            || (is_threaded && matches!(code.terminator.0, Terminator::Return(_)))
    };
    let code = &start.blocks[block];
    let later = start.reached_from(walk::successors(&code.terminator.0).into_iter().copied());
    runs_more(code, position) || start.blocks.iter().zip(later).any(|(code, is_later)| is_later && runs_more(code, 0))
}
