//! `setjmp` and `longjmp` (C11 7.13), by returning through each function in between.
//!
//! The model of `longjmp` only notes where the jump goes. While that note is set, every call is followed by a return,
//! until the function that called `setjmp` finds its own anchor in it.

use cverify_analysis::FlowGraph;
use cverify_model::Input;
use rustc_hash::FxHashSet;

use crate::ir::{
    Block, BlockId, Expr, Function, FunctionId, Instruction, MemoryRef, ObjectId, Scalar, Span, TempId, Terminator,
};
use crate::lower::state::{Landing, Lvalue, Mode, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold};

fn callee(instruction: &Instruction) -> Option<&Expr> {
    if let Instruction::Call { callee, .. } = instruction { Some(callee) } else { None }
}

fn add_block(function: &mut Function, span: Span, instructions: Vec<Instruction>, terminator: Terminator) -> BlockId {
    let instructions = instructions.into_iter().map(|it| (it, span)).collect();
    BlockId::push(&mut function.blocks, Block { instructions, terminator: (terminator, span) })
}

impl Lowering<'_> {
    /// The result, if the function is one that returns twice in this way.
    pub fn set_jump(&mut self, name: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let name = name.trim_start_matches("__builtin_").trim_start_matches('_');
        let ("setjmp" | "sigsetjmp", [buffer, ..]) = (name, arguments) else {
            // A native build uses the C library's own.
            let is_native = self.is_for_compiler && matches!(name, "longjmp" | "siglongjmp");
            return Ok(is_native.then(Value::void));
        };
        if self.is_for_compiler || self.body.mode != Mode::Run {
            return Ok(Some(self.int(0)));
        }
        let (anchor, result) = self.anchor();
        let saves_mask = arguments.get(1).cloned().unwrap_or(self.int(0));
        self.call_library(
            "__cverify_set_jump",
            vec![buffer.clone(), Value::pointer(Expr::Address(anchor)), saves_mask],
        )?;
        Ok(Some(self.land(anchor, result, true)))
    }

    /// The anchor and the result of a new [`Landing`].
    pub fn anchor(&mut self) -> (ObjectId, TempId) {
        (self.automatic("".into(), &Type::char()), self.body.temporary(Scalar::Int(self.abi.int_bits())))
    }

    /// Gives 0, and then the value of each jump to the anchor.
    pub fn land(&mut self, anchor: ObjectId, result: TempId, restores_registers: bool) -> Value {
        self.emit(Instruction::Set(result, self.int(0).expr));
        let blocks = (self.body.current, self.landing().block);
        self.program.landings.push(Landing { function: self.body.id, anchor, result, blocks, restores_registers });
        Value { ty: Type::int(), expr: Expr::Temp(result) }
    }

    fn jump_variable(&self, name: &str) -> Option<MemoryRef> {
        let symbol = &self.symbols[*self.symbols.externals.get(&(name, false))?];
        let Expr::Load(place) = self.load(Lvalue::new(symbol.ty.clone(), Expr::Address(symbol.object?))).expr else {
            return None;
        };
        Some(*place)
    }

    /// Those that can call `longjmp`, whose model is the `first`.
    fn jumping_functions(&self, first: FunctionId) -> FxHashSet<FunctionId> {
        let mut jumping = FxHashSet::from_iter([first]);
        loop {
            let jumps = |callee: &Expr| !matches!(callee, Expr::Function(it) if !jumping.contains(it));
            let calls = |function: &Function| {
                function.blocks.iter().flat_map(|it| &it.instructions).filter_map(|it| callee(&it.0)).any(jumps)
            };
            let found = FunctionId::enumerate(&self.program.functions)
                .filter(|(id, it)| !jumping.contains(id) && it.as_ref().is_some_and(calls));
            let found: Vec<_> = found.map(|it| it.0).collect();
            if found.is_empty() {
                return jumping;
            }
            jumping.extend(found);
        }
    }

    /// The block in which `setjmp` returns again. A local that has changed since may have its old value, from a register.
    fn second_return(&self, function: &mut Function, landing: &Landing, [target, value]: &[MemoryRef; 2]) -> BlockId {
        let (span, is_later) =
            (function.blocks[landing.blocks.0.index()].terminator.1, function.reached_from([landing.blocks.1]));
        let later = || function.blocks.iter().zip(&is_later).filter(|it| *it.1).flat_map(|it| &it.0.instructions);
        let mut seen: FxHashSet<_> =
            later().filter_map(|it| if let Instruction::Enter(object) = it.0 { Some(object) } else { None }).collect();
        let changed = later().filter_map(|(instruction, _)| match instruction {
            Instruction::Store(place @ MemoryRef { address: Expr::Address(object), volatile: false, .. }, _) => {
                let is_named =
                    self.program.is_automatic(*object) && !self.program.objects[object.index()].name.is_empty();
                (is_named && seen.insert(*object)).then(|| place.clone())
            }
            _ => None,
        });
        let mut next = landing.blocks.1;
        for place in Vec::from_iter(changed.filter(|_| landing.restores_registers)) {
            let [saved, choice] =
                [place.scalar, Scalar::Int(8)].map(|scalar| TempId::push(&mut function.temporaries, scalar));
            function.blocks[landing.blocks.0.index()]
                .instructions
                .push((Instruction::Set(saved, Expr::Load(Box::new(place.clone()))), span));
            let restored =
                add_block(function, span, vec![Instruction::Store(place, Expr::Temp(saved))], Terminator::Goto(next));
            let source = format!("{}the value, after longjmp, of a local that is not volatile", Input::GUESS).into();
            let is_kept = fold::equal(Expr::Temp(choice), fold::int(0, 8));
            next = add_block(
                function,
                span,
                vec![Instruction::Choose { result: choice, source, notation: None }],
                Terminator::Branch(is_kept, next, restored),
            );
        }
        let arrive = vec![
            Instruction::Store(target.clone(), Expr::Null),
            Instruction::Set(landing.result, Expr::Load(Box::new(value.clone()))),
        ];
        add_block(function, span, arrive, Terminator::Goto(next))
    }

    pub fn unwind_long_jumps(&mut self) {
        let model =
            self.symbols.externals.get(&("__cverify_long_jump", true)).and_then(|&it| self.symbols[it].function);
        let variables = ["__cverify_jump_target", "__cverify_jump_value"].map(|name| self.jump_variable(name));
        let (Some(model), [Some(target), Some(value)]) = (model, variables) else { return };
        let (jumping, note, variables) =
            (self.jumping_functions(model), Expr::Load(Box::new(target.clone())), [target, value]);
        let instructions =
            self.program.functions.iter().flatten().flat_map(|it| &it.blocks).flat_map(|it| &it.instructions);
        let threads = instructions.filter_map(|it| {
            if let Instruction::Spawn { function: Expr::Function(id), .. } = it.0 { Some(id) } else { None }
        });
        let threads: FxHashSet<_> = threads.collect();
        for id in FunctionId::range(self.program.functions.len()).filter(|id| jumping.contains(id) && *id != model) {
            let Some(mut function) = self.program.functions[id.index()].take() else { continue };
            let (span, is_outermost) = (function.span, threads.contains(&id) || *function.name == *"__cverify_start");
            let stranded = Terminator::Unsupported(
                "a longjmp out of a thread or of a signal that comes by itself is not modelled".into(),
            );
            let mut unwind = add_block(
                &mut function,
                span,
                Vec::new(),
                if is_outermost { stranded } else { Terminator::Return(None) },
            );
            for landing in self.program.landings.iter().filter(|it| it.function == id) {
                let (arrival, is_own) = (
                    self.second_return(&mut function, landing, &variables),
                    fold::equal(note.clone(), Expr::Address(landing.anchor)),
                );
                unwind = add_block(&mut function, span, Vec::new(), Terminator::Branch(is_own, arrival, unwind));
            }
            let jumps = |it: &(Instruction, Span)| {
                callee(&it.0).is_some_and(|it| !matches!(it, Expr::Function(it) if !jumping.contains(it)))
            };
            let mut block = 0;
            while block < function.blocks.len() {
                if let Some(call) = function.blocks[block].instructions.iter().position(jumps) {
                    let (after, current) = (BlockId::new(function.blocks.len()), &mut function.blocks[block]);
                    let test = (
                        Terminator::Branch(fold::equal(note.clone(), Expr::Null), after, unwind),
                        current.instructions[call].1,
                    );
                    let rest = Block {
                        instructions: current.instructions.split_off(call + 1),
                        terminator: std::mem::replace(&mut current.terminator, test),
                    };
                    function.blocks.push(rest);
                }
                block += 1;
            }
            self.program.functions[id.index()] = Some(function);
        }
    }
}
