//! The end of the entry function's locals.
//!
//! They end when it returns, but that is only said where it can be seen: by exit handlers, destructors and threads that
//! go on, and by the search for leaks, to which a block that only they pointed to is lost.

use cverify_analysis::FlowGraph;

use super::walk;
use crate::ir::{Block, BlockId, Function, Instruction, ObjectId, Program, Terminator};

pub fn end_locals(program: &mut Program, locals: &[ObjectId], checks_leaks: bool) {
    let is_threaded = walk::spawns(program);
    let start = &mut program.functions[program.start];
    let is_return =
        |(instruction, _): &(Instruction, _)| matches!(instruction, Instruction::Leaving(name) if *name == start.name);
    let found = BlockId::enumerate(&start.blocks)
        .find_map(|(id, block)| Some((id, block.instructions.iter().position(is_return)?)));
    let Some((block, position)) = found else { return };
    let is_last = !is_followed(start, block, position, is_threaded);
    if is_last && !checks_leaks {
        return;
    }
    // Where the program ends with this return, no other thread runs after it.
    let alone = (is_last && is_threaded).then_some(Instruction::AtomicBegin);
    let ending = alone.into_iter().chain(locals.iter().map(|&local| Instruction::Leave(local)));
    let instructions = &mut start.blocks[block].instructions;
    let span = instructions[position].1;
    // The return is a step of its own, so what comes before it is seen while the program still runs.
    let at = position + usize::from(!checks_leaks);
    instructions.splice(at..at, ending.map(|instruction| (instruction, span)));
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
