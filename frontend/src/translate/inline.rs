//! Keeps what a run can reach, and gives library code a copy for each call site.
//!
//! The points-to analysis does not tell calls apart, so one shared `memcpy` or `malloc` would blur all their callers.
//! Library functions are therefore inlined; thread trampolines and the user's allocation wrappers are cloned.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk;
use crate::ir::{
    Block, BlockId, Expr, Function, FunctionId, Instruction, Object, ObjectId, Program, Scalar, Span, Storage, TempId,
    Terminator,
};
use crate::tuning::WRAPPER_INSTRUCTIONS;

pub struct Expanded {
    /// The static objects that library code names itself.
    pub library_statics: FxHashSet<ObjectId>,
    /// The entry is now part of the first function.
    pub entry_locals: Vec<ObjectId>,
}

pub fn expand(program: &mut Program) -> Expanded {
    let originals = std::mem::take(&mut program.functions);
    let mut locals = vec![Vec::new(); originals.len()];
    for (id, object) in ObjectId::enumerate(&program.objects) {
        if let Some(function) = object.owner() {
            locals[function].push(id);
        }
    }
    let mut expander = Expander {
        originals: &originals,
        locals,
        objects: &mut program.objects,
        pointer_bits: program.pointer_bits,
        entry: program.entry,
        instances: Vec::new(),
        shared: FxHashMap::default(),
        callers: Vec::new(),
        wrappers: FxHashMap::default(),
        seen_statics: FxHashSet::default(),
        library_statics: FxHashSet::default(),
        entry_locals: FxHashMap::default(),
    };
    program.start = expander.shared_instance(program.start);
    program.atoms.iter_mut().for_each(|atom| expander.link(atom));
    while let Some(&instance) = expander.instances.get(program.functions.len()) {
        program.functions.push(expander.build(instance, FunctionId::new(program.functions.len())));
    }
    for atom in &mut program.atoms {
        walk::rewrite(atom, &mut |expr| rename_object(expr, &expander.entry_locals));
    }
    if let Some(entry) = program.entry.take() {
        let start = &mut program.functions[program.start];
        (start.name, start.span) = (originals[entry].name.clone(), originals[entry].span);
        start.library = false;
    }
    let mut entry_locals: Vec<_> = expander.entry_locals.into_values().collect();
    entry_locals.sort_unstable();
    Expanded { library_statics: expander.library_statics, entry_locals }
}

/// A function of the original program, and how it came to be copied.
#[derive(Clone, Copy)]
struct Origin {
    function: FunctionId,
    /// An index into [`Expander::callers`].
    caller: Option<usize>,
    /// The user's call, at which library code stands.
    span: Option<Span>,
}

struct Expander<'a> {
    originals: &'a [Function],
    locals: Vec<Vec<ObjectId>>,
    objects: &'a mut Vec<Object>,
    pointer_bits: u32,
    entry: Option<FunctionId>,
    /// The functions of the result, built in this order.
    instances: Vec<Origin>,
    shared: FxHashMap<FunctionId, FunctionId>,
    callers: Vec<Origin>,
    wrappers: FxHashMap<FunctionId, Option<usize>>,
    seen_statics: FxHashSet<ObjectId>,
    library_statics: FxHashSet<ObjectId>,
    entry_locals: FxHashMap<ObjectId, ObjectId>,
}

/// A function being built, with the copy that each of its blocks belongs to.
struct Host {
    id: FunctionId,
    function: Function,
    origins: Vec<usize>,
}

fn rename_object(expr: &mut Expr, names: &FxHashMap<ObjectId, ObjectId>) {
    if let Expr::Address(object) = expr {
        *object = names.get(object).copied().unwrap_or(*object);
    }
}

impl Expander<'_> {
    fn shared_instance(&mut self, function: FunctionId) -> FunctionId {
        let origin = Origin { function, caller: None, span: None };
        *self.shared.entry(function).or_insert_with(|| FunctionId::push(&mut self.instances, origin))
    }

    /// Points an expression, and the initialisers that it leads to, at the functions of the result.
    fn link(&mut self, expr: &mut Expr) {
        let mut pending = Vec::new();
        self.link_one(expr, &mut pending);
        while let Some(object) = pending.pop() {
            for index in 0..self.objects[object].initial_values().len() {
                let mut value = std::mem::replace(&mut self.objects[object].initial_values_mut()[index].1, Expr::Null);
                self.link_one(&mut value, &mut pending);
                self.objects[object].initial_values_mut()[index].1 = value;
            }
        }
    }

    fn link_one(&mut self, expr: &mut Expr, pending: &mut Vec<ObjectId>) {
        walk::rewrite(expr, &mut |expr| match expr {
            Expr::Function(function) => *function = self.shared_instance(*function),
            Expr::Address(object) if self.seen_statics.insert(*object) => pending.push(*object),
            _ => {}
        });
    }

    fn build(&mut self, origin: Origin, id: FunctionId) -> Function {
        let original = &self.originals[origin.function];
        let function = Function {
            name: original.name.clone(),
            parameters: Vec::new(),
            temporaries: Vec::new(),
            blocks: Vec::new(),
            span: origin.span.unwrap_or(original.span),
            ..*original
        };
        let mut host = Host { id, function, origins: Vec::new() };
        let names = self.append(&mut host, origin);
        host.function.parameters =
            original.parameters.iter().map(|(object, scalar)| (names[object], *scalar)).collect();
        let mut block = 0;
        while block < host.function.blocks.len() {
            self.expand_block(&mut host, block);
            block += 1;
        }
        host.function
    }

    /// Copies a function's blocks, temporaries and locals into the host, and returns the locals' new names.
    fn append(&mut self, host: &mut Host, origin: Origin) -> FxHashMap<ObjectId, ObjectId> {
        let original = &self.originals[origin.function];
        let mut names = FxHashMap::default();
        for &local in &self.locals[origin.function] {
            let mut copy = Object { storage: Storage::Automatic(host.id), ..self.objects[local].clone() };
            if original.library {
                (copy.name, copy.span) = ("".into(), origin.span.unwrap_or(copy.span));
            }
            names.insert(local, ObjectId::push(self.objects, copy));
        }
        let (first_temp, first_block) = (host.function.temporaries.len() as u32, host.function.blocks.len() as u32);
        let mut rename = |expr: &mut Expr| match expr {
            Expr::Temp(temp) => temp.0 += first_temp,
            Expr::Address(object) if original.library && !names.contains_key(object) => {
                self.library_statics.insert(*object);
            }
            _ => rename_object(expr, &names),
        };
        for mut block in original.blocks.iter().cloned() {
            if original.library {
                block.instructions.retain(|(it, _)| !matches!(it, Instruction::Statement | Instruction::Label(_)));
            }
            walk::expressions_mut(&mut block).for_each(|expr| walk::rewrite(expr, &mut rename));
            for (instruction, span) in &mut block.instructions {
                *span = origin.span.unwrap_or(*span);
                walk::defined_mut(instruction).into_iter().for_each(|temp| temp.0 += first_temp);
                if let Instruction::Enter(object) | Instruction::Initialised(object) | Instruction::Leave(object) =
                    instruction
                {
                    *object = names.get(object).copied().unwrap_or(*object);
                }
            }
            let (terminator, span) = &mut block.terminator;
            *span = origin.span.unwrap_or(*span);
            walk::successors_mut(terminator).into_iter().for_each(|next| next.0 += first_block);
            host.function.blocks.push(block);
        }
        host.function.temporaries.extend(&original.temporaries);
        host.origins.resize(host.function.blocks.len(), self.callers.len());
        self.callers.push(origin);
        names
    }

    fn is_being_copied(&self, function: FunctionId, caller: usize) -> bool {
        let mut chain = std::iter::successors(Some(self.callers[caller]), |origin| Some(self.callers[origin.caller?]));
        chain.any(|origin| origin.function == function)
    }

    /// Links a block up to its first inlined call; what follows that goes into a new block.
    fn expand_block(&mut self, host: &mut Host, block: usize) {
        let caller = host.origins[block];
        let mut rest = std::mem::take(&mut host.function.blocks[block].instructions).into_iter();
        while let Some((mut instruction, span)) = rest.next() {
            let is_call = matches!(instruction, Instruction::Call { .. });
            let mut operands = walk::operands_mut(&mut instruction);
            let target = match operands.first() {
                Some(Expr::Function(function)) if !self.is_being_copied(*function, caller) => Some(*function),
                _ => None,
            };
            operands.iter_mut().skip(1).for_each(|operand| self.link(operand));
            drop(operands);
            let origin = target.map(|function| {
                let span = self.originals[function].library.then_some(span);
                Origin { function, caller: Some(caller), span }
            });
            let is_entry = host.id.0 == 0 && target.is_some() && target == self.entry;
            match (origin, &mut instruction) {
                (Some(origin), Instruction::Call { result, arguments, .. }) if origin.span.is_some() || is_entry => {
                    let call = Call { result: *result, arguments: std::mem::take(arguments), span };
                    return self.inline(host, block, rest.collect(), origin, call);
                }
                (Some(origin), Instruction::Call { callee, .. } | Instruction::Spawn { function: callee, .. })
                    if origin.span.is_some() || (is_call && self.wrapper_size(origin.function).is_some()) =>
                {
                    *callee = Expr::Function(FunctionId::push(&mut self.instances, origin));
                }
                _ => walk::operands_mut(&mut instruction).into_iter().take(1).for_each(|operand| self.link(operand)),
            }
            host.function.blocks[block].instructions.push((instruction, span));
        }
        walk::tested_mut(&mut host.function.blocks[block].terminator.0).into_iter().for_each(|value| self.link(value));
    }

    fn inline(&mut self, host: &mut Host, block: usize, rest: Vec<(Instruction, Span)>, origin: Origin, call: Call) {
        let callee = &self.originals[origin.function];
        let first = host.function.blocks.len();
        let names = self.append(host, origin);
        let after = BlockId::new(host.function.blocks.len());
        for index in first..after.index() {
            self.redirect_return(&mut host.function, index, callee.result, call.result, after);
        }
        let mut locals: Vec<_> = self.locals[origin.function].iter().map(|local| names[local]).collect();
        let declared: FxHashSet<_> = walk::entered(callee).filter_map(|object| names.get(&object)).collect();
        let mut before: Vec<_> =
            locals.iter().filter(|it| !declared.contains(it)).map(|it| Instruction::Enter(*it)).collect();
        for (&(parameter, scalar), argument) in callee.parameters.iter().zip(call.arguments) {
            let given = walk::scalar_of(&argument, &host.function.temporaries, self.pointer_bits);
            let value = walk::converted(argument, given, scalar, self.pointer_bits);
            before.push(Instruction::Store(walk::whole(names[&parameter], scalar), value));
        }
        let mut following = Vec::new();
        // A property may name the user's calls, not the library's own.
        if !callee.library || !self.originals[self.callers[host.origins[block]].function].library {
            before.insert(0, Instruction::Entering(callee.name.clone()));
            following.push(Instruction::Leaving(callee.name.clone()));
        }
        if !callee.library {
            (self.entry_locals, self.entry) = (names, None);
            locals.clear();
            let status = call.result.filter(|_| *callee.name == *"main");
            following.extend(status.map(|status| Instruction::Reveal(Expr::Temp(status))));
        }
        following.splice(0..0, locals.into_iter().map(Instruction::Leave));
        let span = if callee.library { call.span } else { callee.span };
        let spanned = |instructions: Vec<Instruction>| instructions.into_iter().map(move |it| (it, span));
        let calling = &mut host.function.blocks[block];
        calling.instructions.extend(spanned(before));
        let terminator = std::mem::replace(&mut calling.terminator, (Terminator::Goto(BlockId::new(first)), span));
        host.function.blocks.push(Block { instructions: spanned(following).chain(rest).collect(), terminator });
        host.origins.push(host.origins[block]);
    }

    fn redirect_return(
        &self,
        host: &mut Function,
        block: usize,
        gives: Option<Scalar>,
        result: Option<TempId>,
        after: BlockId,
    ) {
        let Block { instructions, terminator: (terminator, span) } = &mut host.blocks[block];
        let Terminator::Return(value) = terminator else { return };
        let instruction = match (value.take().zip(gives), result) {
            (Some((value, given)), Some(result)) => {
                let wanted = host.temporaries[result];
                Some(Instruction::Set(result, walk::converted(value, given, wanted, self.pointer_bits)))
            }
            // The loads in an ignored result still happen.
            (Some((value, given)), None) => Some(Instruction::Set(TempId::push(&mut host.temporaries, given), value)),
            (None, result) => result.map(|result| Instruction::Choose { result, source: "".into(), notation: None }),
        };
        instructions.extend(instruction.map(|instruction| (instruction, *span)));
        *terminator = Terminator::Goto(after);
    }

    /// How many instructions a clone of the function costs, if it is a small one that returns memory it allocates.
    fn wrapper_size(&mut self, id: FunctionId) -> Option<usize> {
        if let Some(&known) = self.wrappers.get(&id) {
            return known;
        }
        self.wrappers.insert(id, None);
        let function = &self.originals[id];
        let mut size = if function.library { 1 } else { walk::instructions(function).count() };
        if function.result != Some(Scalar::Pointer) || size > WRAPPER_INSTRUCTIONS {
            return None;
        }
        let mut allocates = false;
        for instruction in walk::instructions(function) {
            let inner = match instruction {
                Instruction::Allocate { .. } => Some(0),
                Instruction::Call { callee: Expr::Function(callee), .. } if *callee == id => return None,
                Instruction::Call { callee: Expr::Function(callee), .. } => self.wrapper_size(*callee),
                _ => None,
            };
            allocates |= inner.is_some();
            size += inner.unwrap_or(0);
        }
        let size = (allocates && size <= WRAPPER_INSTRUCTIONS).then_some(size);
        self.wrappers.insert(id, size);
        size
    }
}

struct Call {
    result: Option<TempId>,
    arguments: Vec<Expr>,
    span: Span,
}
