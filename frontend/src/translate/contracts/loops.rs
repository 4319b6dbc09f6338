//! Cuts a loop at its invariants, where arbitrary bytes can stand for all that it writes.

use std::collections::BTreeSet;

use cverify_analysis::FlowGraph;

use super::{Effects, size_of, walk, written};
use crate::ir::{
    Block, BlockId, Expr, Function, FunctionId, Instruction, ObjectId, Program, RESERVED, Scalar, Terminator,
};
use crate::syntax::contracts::loops::{BEGIN, FORGET, IS_CUT};

/// The name and the arguments, if it is a call of one of the markers.
fn marker(program: &Program, instruction: &Instruction) -> Option<(&'static str, Vec<i64>)> {
    let Instruction::Call { callee: Expr::Function(callee), arguments, .. } = instruction else { return None };
    let name = [BEGIN, IS_CUT, FORGET].into_iter().find(|name| **name == *program.functions[*callee].name)?;
    Some((name, arguments.iter().filter_map(walk::constant).collect()))
}

/// The function with just the blocks of the loop of this number, less the calls that belong to contracts.
fn body(program: &Program, function: &Function, number: i64) -> Function {
    let has = |block: &Block, name| {
        block.instructions.iter().any(|(it, _)| marker(program, it).is_some_and(|it| it.0 == name && it.1[0] == number))
    };
    let mut body = function.clone();
    let heads: Vec<_> =
        BlockId::enumerate(&body.blocks).filter(|(_, block)| has(block, IS_CUT)).map(|it| it.0).collect();
    // An outer loop comes back only through the beginning.
    body.blocks
        .iter_mut()
        .filter(|block| has(block, BEGIN))
        .for_each(|block| block.terminator.0 = Terminator::ExitThread);
    let (after, before) = (body.reached_from(heads.iter().copied()), body.leading_to(heads));
    for (index, block) in body.blocks.iter_mut().enumerate() {
        let is_own = |callee: &Expr| matches!(callee, Expr::Function(it) if ["__cverify_watch", "__cverify_loop"].iter().any(|start| program.functions[*it].name.starts_with(start)));
        block.instructions.retain(|(it, _)| after[index] && before[index] && !walk::callee(it).is_some_and(is_own));
    }
    body
}

/// The objects to forget and the functions to watch, if the loop can be cut.
fn frame(
    program: &Program,
    id: FunctionId,
    number: i64,
    has_assigns: bool,
) -> Option<(BTreeSet<ObjectId>, BTreeSet<FunctionId>)> {
    let body = body(program, &program.functions[id], number);
    let (mut effects, mut callees, mut objects) = (Effects::default(), Vec::new(), BTreeSet::new());
    effects.add(program, &body, &mut callees);
    let entered: BTreeSet<_> = walk::entered(&body).collect();
    let mut writes_elsewhere = false;
    for instruction in walk::instructions(&body) {
        let Some((to, _)) = written(instruction, program.pointer_bits) else { continue };
        let is_scratch =
            |it: ObjectId| program.objects[it].name.is_empty() || program.objects[it].name.starts_with(RESERVED);
        match walk::root(to) {
            Some(object) if entered.contains(&object) || is_scratch(object) => {}
            Some(_) if matches!(instruction, Instruction::Store(place, _) if place.scalar == Scalar::Pointer) => {
                return None;
            }
            Some(object) => _ = objects.insert(object),
            None => writes_elsewhere = true,
        }
    }
    let called: Vec<_> = callees.into_iter().map(|callee| Effects::of(program, callee)).collect();
    writes_elsewhere |= called.iter().any(|it| it.writes_outside);
    let is_opaque = effects.is_opaque || called.iter().any(|it| it.is_opaque || it.functions.contains(&id));
    let watched = called.into_iter().flat_map(|it| it.functions).chain([id]).filter(|_| has_assigns);
    (!is_opaque && (has_assigns || !writes_elsewhere)).then(|| (objects, watched.collect()))
}

/// Replaces the markers, and returns the functions whose writes must be watched.
pub fn cut(program: &mut Program, may_cut: bool) -> BTreeSet<FunctionId> {
    let mut watched = BTreeSet::new();
    for id in FunctionId::range(program.functions.len()) {
        let markers = || walk::instructions(&program.functions[id]).filter_map(|it| marker(program, it));
        if markers().next().is_none() {
            continue;
        }
        let loops = markers().filter(|it| it.0 == IS_CUT && may_cut);
        let frames: Vec<_> =
            loops.filter_map(|(_, it)| Some((it[0], frame(program, id, it[0], it[1] == 1)?))).collect();
        let mut blocks = program.functions[id].blocks.clone();
        for block in &mut blocks {
            for (instruction, span) in std::mem::take(&mut block.instructions) {
                let Some((name, arguments)) = marker(program, &instruction) else {
                    block.instructions.push((instruction, span));
                    continue;
                };
                let objects = frames.iter().find(|it| it.0 == arguments[0]).map(|it| &it.1.0);
                if let Instruction::Call { result: Some(result), .. } = instruction {
                    block
                        .instructions
                        .push((Instruction::Set(result, Expr::Int { value: objects.is_some().into(), bits: 8 }), span));
                }
                let forget = |&it: &ObjectId| {
                    (Instruction::Havoc { to: Expr::Address(it), bytes: Some(size_of(program, it)) }, span)
                };
                block.instructions.extend(objects.filter(|_| name == FORGET).into_iter().flatten().map(forget));
            }
        }
        program.functions[id].blocks = blocks;
        watched.extend(frames.into_iter().flat_map(|it| it.1.1));
    }
    watched
}
