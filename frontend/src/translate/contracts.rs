//! Puts contracts to use: sends calls through them, and decides for which functions a contract may replace the body.
//!
//! A function that touches no memory through a pointer is checked once, from any state that its precondition allows.
//! Any other is checked in each state in which it is called, so that no aliasing is assumed away.

mod loops;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::walk;
use crate::ir::{
    Block, BlockId, Expr, Function, FunctionId, Instruction, Object, ObjectId, Program, Scalar, Span, TempId,
    Terminator,
};
use crate::options::Contracts;
use crate::syntax::contracts::{ALONE, AT_CALL, USAGE, Usage};

/// What a function does, with all that it calls.
#[derive(Default)]
struct Effects {
    functions: BTreeSet<FunctionId>,
    statics: BTreeSet<ObjectId>,
    uses_pointers: bool,
    writes_outside: bool,
    /// It does what arbitrary bytes cannot stand for: it stores pointers, allocates, locks, or calls who knows what.
    is_opaque: bool,
}

/// The address that an instruction writes to, and how many bytes.
fn written(instruction: &Instruction, word: u32) -> Option<(&Expr, Expr)> {
    let constant = |bytes: u32| Expr::Int { value: bytes.into(), bits: word };
    match instruction {
        Instruction::Store(place, _) => {
            let bits = if let Scalar::Int(bits) = place.scalar { bits } else { word };
            Some((&place.address, constant((place.bit_offset + bits).div_ceil(8))))
        }
        Instruction::Copy { to, bytes, .. } | Instruction::Fill { to, bytes, .. } => Some((to, bytes.clone())),
        Instruction::Havoc { to, bytes } => Some((to, bytes.clone().unwrap_or(constant(1)))),
        _ => None,
    }
}

fn is_local(program: &Program, address: &Expr) -> bool {
    walk::root(address).is_some_and(|object| program.objects[object].owner().is_some())
}

impl Effects {
    fn of(program: &Program, root: FunctionId) -> Effects {
        let (mut effects, mut pending) = (Effects::default(), vec![root]);
        while let Some(id) = pending.pop() {
            if effects.functions.insert(id) {
                effects.add(program, &program.functions[id], &mut pending);
            }
        }
        effects
    }

    fn add(&mut self, program: &Program, function: &Function, callees: &mut Vec<FunctionId>) {
        let mut addresses = Vec::new();
        for place in walk::loads(walk::expressions(function)) {
            addresses.push(&place.address);
            self.uses_pointers |= place.scalar == Scalar::Pointer && !is_local(program, &place.address);
        }
        for instruction in walk::instructions(function) {
            let outside =
                written(instruction, program.pointer_bits).map(|(to, _)| to).filter(|to| !is_local(program, to));
            self.writes_outside |= outside.is_some();
            self.is_opaque |= function.library && outside.and_then(walk::root).is_some();
            addresses.extend(outside);
            match instruction {
                Instruction::Call { callee: Expr::Function(callee), .. } => callees.push(*callee),
                Instruction::Call { .. } | Instruction::Spawn { .. } => {
                    self.is_opaque = true;
                    callees
                        .extend(FunctionId::range(program.functions.len()).filter(|it| !self.functions.contains(it)));
                }
                Instruction::Store(place, _) => self.is_opaque |= outside.is_some() && place.scalar == Scalar::Pointer,
                Instruction::Copy { from, .. } => {
                    self.is_opaque |= outside.is_some();
                    addresses.push(from);
                }
                Instruction::Allocate { .. } | Instruction::Free { .. } | Instruction::Wait(..) => {
                    self.is_opaque = true
                }
                _ => {}
            }
        }
        for address in addresses.into_iter().filter(|address| !is_local(program, address)) {
            self.uses_pointers |= walk::root(address).is_none();
            self.statics.extend(walk::root(address));
        }
    }
}

/// A function with a contract.
struct Subject {
    name: String,
    at_call: FunctionId,
    alone: FunctionId,
    /// `None` unless the user gave it a body.
    body: Option<FunctionId>,
    has_assigns: bool,
}

fn calls(function: &Function) -> impl Iterator<Item = (FunctionId, &[Expr])> {
    walk::instructions(function).filter_map(|instruction| match instruction {
        Instruction::Call { callee: Expr::Function(callee), arguments, .. } => Some((*callee, &arguments[..])),
        _ => None,
    })
}

fn named<'a>(program: &'a Program, name: &'a str) -> impl Iterator<Item = FunctionId> + 'a {
    FunctionId::range(program.functions.len()).filter(move |&id| *program.functions[id].name == *name)
}

fn subjects(program: &Program) -> Vec<Subject> {
    let subject = |(at_call, function): (FunctionId, &Function)| {
        let name = function.name.strip_prefix(AT_CALL)?;
        let call_of = |name: &str| calls(function).find(|(callee, _)| *program.functions[*callee].name == *name);
        let alone_name = format!("{ALONE}{name}");
        let alone = named(program, &alone_name).find(|it| program.functions[*it].span == function.span)?;
        let body = call_of(name).map(|(body, _)| body).filter(|body| !program.functions[*body].library);
        let has_assigns = walk::constant(call_of(USAGE)?.1.first()?) == Some(1);
        Some(Subject { name: name.into(), at_call, alone, body, has_assigns })
    };
    FunctionId::enumerate(&program.functions).filter_map(subject).collect()
}

pub fn apply(program: &mut Program, mode: Contracts) {
    if mode == Contracts::Ignored {
        return;
    }
    let threaded = walk::spawns(program);
    let mut watched = loops::cut(program, mode == Contracts::Summarised && !threaded);
    let subjects = subjects(program);
    let changing = changing_statics(program);
    let in_contracts: BTreeSet<_> = subjects.iter().flat_map(|it| statics_named_by(program, it.at_call)).collect();
    let modelled = subjects.iter().filter(|it| it.body.is_none()).flat_map(|it| named(program, &it.name));
    let modelled: BTreeSet<_> = modelled.collect();
    let (mut proofs, mut redirected) = (Vec::new(), FxHashMap::default());
    let mut usages = Vec::new();
    for subject in &subjects {
        let Some(body) = subject.body else {
            let stubs = named(program, &subject.name).filter(|it| program.functions[*it].library);
            redirected.extend(stubs.map(|stub| (stub, subject.at_call)));
            usages.push(if subject.has_assigns { Usage::Summarise } else { Usage::Trust });
            continue;
        };
        let (effects, function) = (Effects::of(program, body), &program.functions[body]);
        let mut scalars = function.parameters.iter().map(|(_, scalar)| *scalar).chain(function.result);
        let is_closed = !effects.uses_pointers && !effects.is_opaque && scalars.all(|scalar| scalar != Scalar::Pointer);
        let is_described = !effects.is_opaque
            && function.result != Some(Scalar::Pointer)
            && (subject.has_assigns || (!effects.writes_outside && effects.functions.is_disjoint(&modelled)));
        usages.push(match mode == Contracts::Summarised && is_described && !threaded && Some(body) != program.entry {
            true if is_closed => Usage::Summarise,
            true => Usage::Split,
            false => Usage::Check,
        });
        if is_closed && Some(body) != program.entry {
            proofs.push((subject.alone, &(&effects.statics | &in_contracts) & &changing));
        }
        watched.extend(effects.functions.into_iter().filter(|_| subject.has_assigns));
        redirected.extend((Some(body) != program.entry).then_some((body, subject.at_call)));
    }
    let stand_ins: Vec<_> =
        redirected.iter().filter(|(callee, _)| watched.contains(*callee)).map(|(_, at_call)| *at_call).collect();
    watched.extend(stand_ins);
    for function in watched {
        watch(program, function);
    }
    redirect(program, &redirected);
    subjects.iter().zip(usages).for_each(|(subject, usage)| settle(program, subject, usage));
    for (alone, statics) in proofs {
        prove_alone(program, alone, &statics);
    }
}

fn statics_named_by(program: &Program, function: FunctionId) -> BTreeSet<ObjectId> {
    let mut effects = Effects::default();
    effects.add(program, &program.functions[function], &mut Vec::new());
    effects.statics
}

/// The user's static objects that some run may write.
fn changing_statics(program: &Program) -> BTreeSet<ObjectId> {
    let mut objects = BTreeSet::new();
    for function in &program.functions {
        objects.extend(walk::exposed_by(function));
        objects.extend(walk::instructions(function).filter_map(|it| walk::root(written(it, program.pointer_bits)?.0)));
    }
    for (_, value) in program.objects.iter().flat_map(|object| object.initial_values()) {
        walk::exposed_in(value, false, &mut objects);
    }
    objects.retain(|object| !program.objects[*object].name.is_empty());
    objects
}

fn redirect(program: &mut Program, redirected: &FxHashMap<FunctionId, FunctionId>) {
    let mut send = |expr: &mut Expr| {
        if let Expr::Function(callee) = expr {
            *callee = redirected.get(callee).copied().unwrap_or(*callee);
        }
    };
    let is_generated = |function: &Function| function.name.starts_with(AT_CALL) || function.name.starts_with(ALONE);
    let blocks = program.functions.iter_mut().filter(|it| !is_generated(it)).flat_map(|function| &mut function.blocks);
    let initial_values = program.objects.iter_mut().flat_map(Object::initial_values_mut).map(|(_, value)| value);
    blocks.flat_map(walk::expressions_mut).chain(initial_values).for_each(|expr| walk::rewrite(expr, &mut send));
}

fn settle(program: &mut Program, subject: &Subject, usage: Usage) {
    let asking: Vec<_> = named(program, USAGE).collect();
    let bits = program.target.int_bits();
    program.functions[subject.alone].library = true;
    let function = &mut program.functions[subject.at_call];
    function.library = true;
    for (instruction, _) in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        if let Instruction::Call { result: Some(result), callee: Expr::Function(callee), .. } = instruction
            && asking.contains(callee)
        {
            *instruction = Instruction::Set(*result, Expr::Int { value: usage as u128, bits });
        }
    }
    if subject.body.is_none() {
        let assumption = Instruction::Assumption(format!("{} has no body: it keeps its contract", subject.name).into());
        function.blocks[0].instructions.insert(0, (assumption, function.span));
    }
}

fn call(function: FunctionId, arguments: impl Into<Vec<Expr>>) -> Instruction {
    Instruction::Call { result: None, callee: Expr::Function(function), arguments: arguments.into() }
}

fn size_of(program: &Program, object: ObjectId) -> Expr {
    Expr::Int { value: program.objects[object].bytes.into(), bits: program.pointer_bits }
}

/// Tells the check of `assigns` what a function writes, and which objects it makes.
fn watch(program: &mut Program, id: FunctionId) {
    let hook = |name| named(program, name).next();
    let (Some(on_write), Some(on_birth)) = (hook("__cverify_watch_write"), hook("__cverify_watch_birth")) else {
        return;
    };
    let (function, word) = (&program.functions[id], program.pointer_bits);
    if function.name.starts_with("__cverify_watch") {
        return;
    }
    let mut exposed = BTreeSet::from_iter(walk::exposed_by(function));
    exposed.retain(|&object| program.objects[object].owner().is_some());
    let birth = |&object: &ObjectId| call(on_birth, [Expr::Address(object), size_of(program, object)]);
    let mut blocks = function.blocks.clone();
    for block in &mut blocks {
        for (instruction, span) in std::mem::take(&mut block.instructions) {
            let is_users = |to: &Expr| !(is_local(program, to) || (function.library && walk::root(to).is_some()));
            let write = written(&instruction, word)
                .filter(|(to, _)| is_users(to))
                .map(|(to, bytes)| call(on_write, [to.clone(), bytes]));
            if write.is_some() && matches!(instruction, Instruction::Havoc { bytes: None, .. }) {
                let name = &function.name;
                let text =
                    format!("{name} keeps to an assigns clause that allows the first byte that it is pointed to");
                block.instructions.push((Instruction::Assumption(text.into()), span));
            }
            let born = match &instruction {
                Instruction::Enter(object) if exposed.contains(object) => Some(birth(object)),
                Instruction::Allocate { result, bytes, .. } => {
                    Some(call(on_birth, [Expr::Temp(*result), bytes.clone()]))
                }
                _ => None,
            };
            block.instructions.extend(write.into_iter().chain([instruction]).chain(born).map(|it| (it, span)));
        }
    }
    blocks[0].instructions.splice(..0, exposed.iter().map(|object| (birth(object), function.span)));
    program.functions[id].blocks = blocks;
}

/// Lets a run check one function from an arbitrary state, instead of starting the program.
fn prove_alone(program: &mut Program, alone: FunctionId, statics: &BTreeSet<ObjectId>) {
    let span: Span = program.functions[alone].span;
    let forget = |&it: &ObjectId| Instruction::Havoc { to: Expr::Address(it), bytes: Some(size_of(program, it)) };
    let proof = statics.iter().map(forget).chain([call(alone, [])]).map(|instruction| (instruction, span)).collect();
    let start = &mut program.functions[program.start];
    let (choice, moved) = (TempId::push(&mut start.temporaries, Scalar::Bool), BlockId::new(start.blocks.len()));
    for next in start.blocks.iter_mut().flat_map(|block| walk::successors_mut(&mut block.terminator.0)) {
        *next = if next.index() == 0 { moved } else { *next };
    }
    let choose = Instruction::Choose { result: choice, source: "".into(), notation: None };
    let fork = Terminator::Branch(Expr::Temp(choice), BlockId(moved.0 + 1), moved);
    let first =
        std::mem::replace(&mut start.blocks[0], Block { instructions: vec![(choose, span)], terminator: (fork, span) });
    start.blocks.extend([first, Block { instructions: proof, terminator: (Terminator::ExitProgram, span) }]);
}
