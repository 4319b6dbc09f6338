//! The functions that cverify itself gives meaning to: the competition's `__VERIFIER_*`, and the `__cverify_*` from
//! which the library's models are built.

use cverify_model::float::Function;
use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::ir::{BlockProperty, Expr, FaultKind, Instruction, Lifetime, PROBED, Scalar, Terminator, WaitKind};
use crate::lower::state::{Operand, Value};
use crate::lower::types::{Float, Integer, Rank, Type};
use crate::lower::{Lowering, Result};
use crate::target::Target;

const INPUT: &str = "__VERIFIER_nondet_";

pub fn is_error_function(name: &str) -> bool {
    matches!(name, "reach_error" | "__VERIFIER_error")
}

/// Programs define these two only so that they link.
pub fn ignores_definition(name: &str) -> bool {
    matches!(name, "__VERIFIER_atomic_begin" | "__VERIFIER_atomic_end")
}

/// Whether the name has a meaning where the program gives it no body.
pub fn is_intrinsic(name: &str) -> bool {
    name.starts_with(INPUT) || name == "__VERIFIER_assume" || is_error_function(name) || ignores_definition(name)
}

/// Whether a direct call becomes the intrinsic's effect, with no function to enter.
pub fn is_lowered_in_place(name: &str, is_defined: bool) -> bool {
    ignores_definition(name) || (!is_defined && is_intrinsic(name) && !is_error_function(name))
}

/// The type of an input function that the program does not declare.
pub fn input_type(name: &str, abi: Target) -> Option<Type> {
    let integer = |rank, signed| Integer { rank, signed }.into();
    Some(match name.strip_prefix(INPUT)? {
        "bool" | "_Bool" => Type::bool(),
        "char" => Type::char(),
        "uchar" | "u8" => integer(Rank::Char, false),
        "short" => integer(Rank::Short, true),
        "ushort" | "u16" => integer(Rank::Short, false),
        "uint" | "unsigned" | "u32" => integer(Rank::Int, false),
        "long" => integer(Rank::Long, true),
        "ulong" => integer(Rank::Long, false),
        "longlong" | "loff_t" => integer(Rank::LongLong, true),
        "ulonglong" | "u64" => integer(Rank::LongLong, false),
        "int128" => integer(Rank::Int128, true),
        "uint128" => integer(Rank::Int128, false),
        "size_t" => Type::word(false, abi),
        "float" => Float::Single.into(),
        "double" => Float::Double.into(),
        "pointer" => Type::void().pointer(),
        "pchar" | "charp" => Type::char().pointer(),
        _ => Type::int(),
    })
}

impl<'a> Lowering<'a> {
    fn thread_number(&self, expr: Expr) -> Value {
        Value { ty: Integer::with_bits(32, false, self.abi).into(), expr }
    }

    pub fn error_call(&mut self, name: &str) {
        self.fault(FaultKind::ErrorCall, Expr::Bool(true), &format!("{name} is called"), false);
    }

    /// One of the names that [`is_intrinsic`] accepts, declared to return `result`.
    pub fn intrinsic(&mut self, name: &str, result: &Type, mut arguments: Vec<Value>) -> Result<Value> {
        match name {
            "__VERIFIER_atomic_begin" => self.emit(Instruction::AtomicBegin),
            "__VERIFIER_atomic_end" => self.emit(Instruction::AtomicEnd),
            "__VERIFIER_assume" => {
                let condition = arguments.pop().ok_or_else(|| self.problem("`__VERIFIER_assume` needs a condition"))?;
                let condition = self.truth(condition)?;
                self.emit(Instruction::Assume(condition));
            }
            _ if is_error_function(name) => {
                self.error_call(name);
                self.diverge(Terminator::ExitProgram);
            }
            // Old programs declare the boolean input as `int`.
            "__VERIFIER_nondet_bool" => {
                return self.arbitrary(Type::bool(), name).and_then(|input| self.convert(input, result));
            }
            _ => return self.arbitrary(result.clone(), name),
        }
        Ok(Value::void())
    }

    /// The `__cverify_` intrinsic of this name, if there is one.
    pub fn primitive(&mut self, name: &str, arguments: &'a [Node<Expression>]) -> Result<Option<Value>> {
        let (pointer, size) = (Type::void().pointer(), Type::word(false, self.abi));
        let instruction = match (name, arguments) {
            ("atomic_when", [condition]) => self.wait(condition, WaitKind::Blocking)?,
            ("atomic_when_or_spuriously", [condition]) => self.wait(condition, WaitKind::Spurious)?,
            ("idle_until", [condition]) => self.wait(condition, WaitKind::Idle)?,
            ("idle_until_or_spuriously", [condition]) => self.wait(condition, WaitKind::IdleOrSpurious)?,
            ("pass", [given, keeps]) => {
                Instruction::Pass { pointer: self.value_as(given, &pointer)?, keeps: self.constant(keeps)? != 0 }
            }
            ("awaits", [thread, lock]) => Instruction::Awaits {
                thread: self.pure(|this| this.value_as(thread, &this.thread_number(Expr::Thread).ty))?,
                lock: self.pure(|this| this.value_as(lock, &pointer))?,
            },
            ("reveal", [value]) => Instruction::Reveal(self.value(value)?.expr),
            ("probed", []) => Instruction::Entering(PROBED.into()),
            ("keeps_lock", []) => Instruction::KeepsLock,
            ("binds_again", []) => Instruction::BindsAgain,
            ("other_bindings", []) => Instruction::OtherBindings,
            ("optionally", []) => Instruction::Optionally,
            ("free", [block]) => Instruction::Free { pointer: self.value_as(block, &pointer)?, stack: false },
            ("copy" | "copy_disjoint", [to, from, bytes]) => Instruction::Copy {
                disjoint: name != "copy" && self.options.checks_memory,
                to: self.value_as(to, &pointer)?,
                from: self.value_as(from, &pointer)?,
                bytes: self.value_as(bytes, &size)?,
            },
            ("fill", [to, byte, bytes]) => Instruction::Fill {
                to: self.value_as(to, &pointer)?,
                byte: self.value_as(byte, &Type::char())?,
                bytes: self.value_as(bytes, &size)?,
            },
            ("havoc", [to]) => Instruction::Havoc { to: self.value_as(to, &pointer)?, bytes: None },
            ("havoc", [to, bytes]) => {
                Instruction::Havoc { to: self.value_as(to, &pointer)?, bytes: Some(self.value_as(bytes, &size)?) }
            }
            ("acquired", [lock, exclusive]) => Instruction::Acquired {
                lock: self.value_as(lock, &pointer)?,
                exclusive: self.constant(exclusive)? != 0,
            },
            ("released", [lock]) => Instruction::Released { lock: self.value_as(lock, &pointer)? },
            ("assumption", [text]) => Instruction::Assumption(self.literal_text(text)?.into()),
            _ => return self.compound_primitive(name, arguments),
        };
        self.emit(instruction);
        Ok(Some(Value::void()))
    }

    /// The primitives that give a value, end a block or take several instructions.
    fn compound_primitive(&mut self, name: &str, arguments: &'a [Node<Expression>]) -> Result<Option<Value>> {
        let (pointer, size) = (Type::void().pointer(), Type::word(false, self.abi));
        match (name, arguments) {
            ("thread", []) => return Ok(Some(self.thread_number(Expr::Thread))),
            ("checks_memory", []) => return Ok(Some(self.int(self.options.checks_memory.into()))),
            ("setting", [name, default]) => {
                let default = self.constant(default)?;
                return Ok(Some(self.int(self.setting(&self.literal_text(name)?, default) as i32)));
            }
            ("guess", [what, like]) => {
                let (what, ty) = (self.literal_text(what)?, self.value(like)?.ty);
                return self.arbitrary(ty, &format!("{}{what}", cverify_model::Input::GUESS)).map(Some);
            }
            ("choose", [source]) => {
                let source = self.literal_text(source)?;
                return self.arbitrary(Type::bool(), &source).map(Some);
            }
            ("changes", [what, member]) => {
                let what = self.literal_text(what)?;
                if let Operand::Lvalue(place) = self.operand(member)? {
                    self.mark_changing(place, &what);
                }
                return Ok(Some(Value::void()));
            }
            ("sqrt", [number]) => {
                let number = self.value(number)?;
                let float = number.ty.float().ok_or_else(|| self.problem("this must be a floating-point number"))?;
                return Ok(Some(Value {
                    expr: self.operate_on(Function::Root, float, number.expr, float.bits(self.abi)),
                    ..number
                }));
            }
            ("is_big_endian", []) => return Ok(Some(self.int(self.abi.is_big_endian.into()))),
            ("checks_uninit", []) => return Ok(Some(self.int(self.options.checks_uninit.into()))),
            ("checks_races", []) => return Ok(Some(self.int(self.options.checks_races.into()))),
            ("malloc_may_fail", []) => return Ok(Some(self.int(self.options.malloc_may_fail.into()))),
            ("block_size", [block]) => {
                return Ok(Some(Value {
                    expr: Expr::Block(BlockProperty::Size, Box::new(self.value_as(block, &pointer)?)),
                    ty: size,
                }));
            }
            ("alloc" | "alloc_kept", [bytes, zeroed]) => {
                let (bytes, zeroed) = (self.value_as(bytes, &size)?, self.constant(zeroed)? != 0);
                let expr = self.allocate(bytes, zeroed, if name == "alloc" { Lifetime::Heap } else { Lifetime::Kept });
                return Ok(Some(Value { ty: pointer, expr }));
            }
            ("alloc_filled", [bytes]) => {
                let bytes = self.value_as(bytes, &size)?;
                return Ok(Some(Value { ty: pointer, expr: self.allocate(bytes, false, Lifetime::Filled) }));
            }
            ("spawn" | "spawn_any", [_, _, _]) => {
                let parts = arguments.iter().map(|part| self.value_as(part, &pointer)).collect::<Result<Vec<_>>>()?;
                return Ok(Some(if name == "spawn" { self.spawn(parts) } else { self.spawn_any(parts)? }));
            }
            ("fail_if", [condition, kind, message]) => {
                let (condition, kind) = (self.condition(condition)?, self.fault_kind(kind)?);
                self.fault(kind, condition, &self.literal_text(message)?, false);
            }
            ("exit", []) => self.diverge(Terminator::ExitProgram),
            ("exit_thread", []) => self.diverge(Terminator::ExitThread),
            ("unsupported", [what]) => return Ok(Some(self.unsupported(&self.literal_text(what)?, Type::void()))),
            ("run_destructors", []) => self.run_destructors()?,
            _ => return Ok(None),
        }
        Ok(Some(Value::void()))
    }

    fn wait(&mut self, condition: &'a Node<Expression>, kind: WaitKind) -> Result<Instruction> {
        Ok(Instruction::Wait(self.pure(|this| this.condition(condition))?, kind))
    }

    fn fault_kind(&self, kind: &Node<Expression>) -> Result<FaultKind> {
        Ok(match self.literal_text(kind)?.as_str() {
            "assert" => FaultKind::Assert,
            "error-call" => FaultKind::ErrorCall,
            "memory" => FaultKind::Memory,
            "overflow" => FaultKind::Overflow,
            "locking" => FaultKind::Locking,
            "abort" => FaultKind::Abort,
            other => return Err(self.problem(format!("there is no kind of fault called {other:?}"))),
        })
    }

    /// `parts` are the function and its arguments.
    pub fn spawn(&mut self, mut parts: Vec<Expr>) -> Value {
        let (function, result) = (parts.remove(0), self.body.temporary(Scalar::Int(32)));
        self.emit(Instruction::Spawn { result: Some(result), function, arguments: parts });
        self.thread_number(Expr::Temp(result))
    }

    /// Starts a background thread that may start one thread after another, for ever.
    pub fn spawn_any(&mut self, parts: Vec<Expr>) -> Result<Value> {
        let spawner = self.new_function("__cverify_spawn_any".into(), self.body.place(), Type::void(), |this| {
            let receive = |part: &Expr| match (part, this.hidden_parameter()) {
                // A known function stays known, so that the points-to analysis need not find it again.
                (Expr::Function(_), _) => part.clone(),
                (_, parameter) => parameter,
            };
            let received = parts.iter().map(receive).collect();
            this.forever(|this| {
                this.emit(Instruction::Statement);
                this.emit(Instruction::Optionally);
                this.spawn(received);
                Ok(())
            })
        })?;
        self.spawn([vec![Expr::Function(spawner)], parts].concat());
        Ok(Value::void())
    }
}
