//! The kernel's inline assembly that no model replaces, because it stands in a macro or in the driver.
//!
//! x86's atomic exchanges mean what they do. Anything else is over-approximated from its operands: each output gets any
//! value, a clobber of memory overwrites what the pointers among the inputs lead to, and `asm goto` takes any way out.

use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::environment::words;
use crate::ir::{BinaryOp, Instruction};
use crate::lower::state::{Lvalue, Value};
use crate::lower::tree::identifier;
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold};

const EFAULT: i32 = 14;

#[derive(Default)]
struct Operands<'a> {
    /// Each with its constraint.
    outputs: Vec<(String, Lvalue)>,
    inputs: Vec<(String, Value)>,
    labels: Vec<&'a str>,
    clobbers_memory: bool,
}

impl Operands<'_> {
    fn output(&self, fits: impl Fn(&str) -> bool) -> Option<Lvalue> {
        self.outputs.iter().find(|(constraint, _)| fits(constraint)).map(|(_, place)| place.clone())
    }
}

impl<'a> Lowering<'a> {
    /// `operands` are a constraint and an operand in turn.
    pub fn kernel_assembly(&mut self, template: &str, operands: &'a [Node<Expression>]) -> Result<()> {
        let operands = self.assembly_operands(operands)?;
        let exchange = words(template).find_map(|word| {
            ["cmpxchg", "xchg", "xadd"].into_iter().find(|it| word.trim_end_matches(['b', 'w', 'l', 'q']) == *it)
        });
        if let Some((operation, memory)) = exchange.zip(operands.output(|it| it == "+m")) {
            self.emit(Instruction::AtomicBegin);
            self.exchange_instruction(operation, memory, &operands)?;
            self.emit(Instruction::AtomicEnd);
            return Ok(());
        }
        if !operands.outputs.is_empty() || !operands.labels.is_empty() {
            let assumption = format!(
                "the assembly in {} gives its outputs any values, and goes to any of its labels",
                self.body.name
            );
            self.emit(Instruction::Assumption(assumption.into()));
        }
        for (_, input) in operands.inputs.iter().filter(|_| operands.clobbers_memory) {
            if input.ty.pointee().is_some_and(|it| !it.qualifiers.constant && it.signature().is_none()) {
                self.emit(Instruction::Havoc { to: input.expr.clone(), bytes: None });
            }
        }
        // `get_user` and `put_user` call a routine that gives 0 or -EFAULT in the first output.
        let is_user_access = ["call __get_user", "call __put_user"].iter().any(|call| template.starts_with(call));
        for (index, (_, output)) in operands.outputs.into_iter().enumerate() {
            let value = if is_user_access && index == 0 {
                let fails = self.any_truth("asm")?;
                Value { ty: Type::int(), expr: fold::select(fails, self.int(-EFAULT).expr, self.int(0).expr) }
            } else {
                self.arbitrary(output.ty.unqualified(), "asm")?
            };
            self.store(output, value)?;
        }
        for label in operands.labels {
            let is_taken = self.any_truth("asm")?;
            self.when(is_taken, |this| this.body.goto(label));
        }
        Ok(())
    }

    fn assembly_operands(&mut self, pairs: &'a [Node<Expression>]) -> Result<Operands<'a>> {
        let mut operands = Operands::default();
        for pair in pairs.chunks_exact(2) {
            let named = self.literal_text(&pair[0])?;
            let constraint = named.strip_prefix('[').and_then(|it| it.split_once(']')).map_or(&*named, |it| it.1);
            match (constraint.to_owned(), identifier(&pair[1])) {
                // It only tells the compiler that the assembly makes a call.
                (_, Some("current_stack_pointer")) => {}
                (constraint, Some(label)) if constraint == "goto" => operands.labels.push(label),
                (constraint, _) if constraint == "clobber" => {
                    operands.clobbers_memory |= self.literal_text(&pair[1])? == "memory"
                }
                (constraint, _) if constraint.starts_with(['=', '+']) => {
                    let place = self.place(&pair[1])?;
                    operands.outputs.push((constraint, self.freeze_place(place)));
                }
                (constraint, _) if constraint == "m" || constraint == "i" => {}
                (constraint, _) => {
                    let input = self.value(&pair[1])?;
                    operands.inputs.push((constraint, self.freeze(input)));
                }
            }
        }
        Ok(operands)
    }

    fn exchange_instruction(&mut self, operation: &str, memory: Lvalue, operands: &Operands) -> Result<()> {
        let register = operands.output(|it| !it.contains('m') && !it.contains('@') && !it.contains("qm"));
        let register = register.ok_or_else(|| self.problem("this exchange has no register"))?;
        // The macros cast the address to that of an integer, which would hide that it holds a pointer.
        let fits = register.ty.bytes(self.abi) == memory.ty.bytes(self.abi);
        let memory = if fits { Lvalue { ty: register.ty.unqualified(), ..memory } } else { memory };
        let tied =
            operands.inputs.iter().find(|(constraint, _)| constraint.starts_with(|it: char| it.is_ascii_digit()));
        let given = tied.map_or_else(|| self.load(register.clone()), |(_, value)| value.clone());
        let given = self.convert(given, &memory.ty)?;
        let (given, old) = (self.freeze(given), self.freeze(self.load(memory.clone())));
        match operation {
            "xchg" => self.store(memory, given)?,
            "xadd" => {
                self.store(memory, Value { expr: fold::binary(BinaryOp::Add, old.expr.clone(), given.expr), ..given })?
            }
            _ => {
                let new = operands.inputs.iter().find(|(constraint, _)| constraint.contains(['r', 'q']));
                let new = new.ok_or_else(|| self.problem("this exchange has no new value"))?.1.clone();
                let is_equal = fold::equal(old.expr.clone(), given.expr);
                self.when(is_equal.clone(), |this| this.store(memory, new))?;
                if let Some(flag) = operands.output(|it| it.contains('@') || it.contains("qm")) {
                    self.store(flag, self.int_of(is_equal))?;
                }
            }
        }
        self.store(register, old)
    }
}
