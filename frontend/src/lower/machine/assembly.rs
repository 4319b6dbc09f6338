//! Inline assembly in a program that is no Linux driver.
//!
//! Each operand in a register becomes a variable, and the instructions that the processor's module knows are lowered
//! on those. Assembly with any other is held to what it tells the compiler: if that says that it only writes its
//! outputs, they are guesses, and otherwise it is not modelled.

use cverify_model::{Input, Order, Ordering};
use lang_c::ast::Expression;
use lang_c::span::Node;

use super::template::{self, Argument, Line};
use crate::environment::words;
use crate::ir::{Atomicity, BinaryOp, BlockId, Expr, Instruction, Scalar, TempId, Terminator};
use crate::lower::state::{Lvalue, Mode, Value};
use crate::lower::types::{Integer, Type};
use crate::lower::{Lowering, Result, fold};
use crate::target::Processor;

/// Whatever its operands say, assembly with one of these may leave the function, mask interrupts or switch stacks.
const FAR_REACHING: &str = "syscall sysenter int int3 ud2 hlt call callq jmp ret svc swi bkpt bl blx bx ecall ebreak mret \
    jal jalr rcall icall reti cpsid cpsie msr csrw csrs csrc csrrw csrrs csrrc cli sei sti push pop";

/// Why an instruction was not lowered.
pub enum Failure {
    Unknown,
    Problem(crate::error::Problem),
}

impl From<crate::error::Problem> for Failure {
    fn from(problem: crate::error::Problem) -> Failure {
        Failure::Problem(problem)
    }
}

pub type Step<T = ()> = std::result::Result<T, Failure>;

pub struct Operand {
    pub constraint: String,
    /// The memory itself, or the variable that stands for the register.
    pub place: Lvalue,
    pub is_memory: bool,
    /// Where a register goes at the end.
    output: Option<Lvalue>,
}

/// One statement's operands and flags.
pub struct Machine {
    pub operands: Vec<Operand>,
    pub zero: TempId,
    pub carry: TempId,
    /// Which of the two the instructions so far have set.
    pub knows: [bool; 2],
    /// x86's prefix has come.
    pub is_locked: bool,
    /// Each with its block and the number of its line.
    labels: Vec<(String, BlockId, usize)>,
    line: usize,
}

impl Machine {
    pub fn is_memory(&self, argument: &Argument) -> bool {
        matches!(argument, Argument::At(_)) || matches!(argument, Argument::Operand(it) if self.operands[*it].is_memory)
    }

    /// The zero flag or the carry flag, or its opposite.
    pub fn flag(&self, is_carry: bool, is_set: bool) -> Step<Expr> {
        let flag = Expr::Temp(if is_carry { self.carry } else { self.zero });
        self.knows[usize::from(is_carry)].then(|| if is_set { flag } else { fold::not(flag) }).ok_or(Failure::Unknown)
    }

    /// The operand that a constraint ties to this register.
    pub fn in_register(&self, letter: char) -> Step<Argument> {
        let is_it = |it: &Operand| it.constraint.trim_start_matches(['=', '+', '&']).chars().eq([letter]);
        self.operands.iter().position(is_it).map(Argument::Operand).ok_or(Failure::Unknown)
    }
}

impl<'a> Lowering<'a> {
    /// `asm` with these arguments: the template, then a constraint and an operand in turn.
    pub fn assembly(&mut self, arguments: &'a [Node<Expression>]) -> Result<()> {
        let text = arguments.first().map(|template| self.literal_text(template)).transpose()?.unwrap_or_default();
        let is_idle = || words(&text).all(|word| ["nop", "rep", "pause", "mfence", "lfence", "sfence"].contains(&word));
        if self.kernel.is_some() && (text.contains(['%', '.']) || !is_idle()) {
            return self.kernel_assembly(&text, &arguments[1..]);
        }
        let (mut names, mut pairs, mut is_confined) = (Vec::new(), Vec::new(), true);
        for pair in arguments.get(1..).unwrap_or_default().chunks_exact(2) {
            let constraint = self.literal_text(&pair[0])?;
            let (name, constraint) =
                constraint.strip_prefix('[').and_then(|it| it.split_once(']')).unwrap_or(("", &constraint));
            match constraint {
                "clobber" => is_confined &= self.literal_text(&pair[1])? != "memory",
                "goto" => is_confined = false,
                _ => {
                    names.push(name.to_owned());
                    pairs.push((constraint.to_owned(), &pair[1]));
                }
            }
        }
        let lines = template::parse(&text, &names);
        let (zero, carry) = (self.body.temporary(Scalar::Bool), self.body.temporary(Scalar::Bool));
        let operands = self.machine_operands(pairs, &names)?;
        let mut machine =
            Machine { operands, zero, carry, knows: [false; 2], is_locked: false, labels: Vec::new(), line: 0 };
        if self.aside(Mode::Unevaluated, |this| Ok(this.execute(&mut machine, &lines)))?.0.is_ok() {
            if let Err(Failure::Problem(problem)) = self.execute(&mut machine, &lines) {
                return Err(problem);
            }
        } else {
            // On AVR, code that puts the status register back has masked interrupts only for itself.
            let restores = text.contains("out __SREG__");
            let reaches_far = words(&text.to_lowercase())
                .any(|word| FAR_REACHING.split_whitespace().any(|it| it == word) && !(restores && word == "cli"));
            if !is_confined || reaches_far || machine.operands.is_empty() {
                self.unsupported("this inline assembly", Type::void());
                return Ok(());
            }
            for operand in machine.operands.iter().filter(|it| it.constraint.starts_with(['=', '+'])) {
                let guess = self.arbitrary(
                    operand.place.ty.unqualified(),
                    &format!("{}an output of inline assembly", Input::GUESS),
                )?;
                self.store(operand.place.clone(), guess)?;
            }
        }
        for Operand { place, output, .. } in machine.operands {
            output.map_or(Ok(()), |output| self.store(output, self.load(place)))?;
        }
        Ok(())
    }

    fn machine_operands(
        &mut self,
        pairs: Vec<(String, &'a Node<Expression>)>,
        names: &[String],
    ) -> Result<Vec<Operand>> {
        let mut operands: Vec<Operand> = Vec::new();
        for (constraint, expression) in pairs {
            let letters = constraint.trim_start_matches(['=', '+', '&', '%']);
            let is_memory =
                matches!(letters, "m" | "o" | "Q" | "Qo" | "Ump") || (letters == "A" && self.abi.is_riscv());
            let tied = letters
                .parse()
                .ok()
                .or_else(|| names.iter().position(|it| !it.is_empty() && *letters == format!("[{it}]")));
            let (place, output) = if is_memory || constraint.starts_with(['=', '+']) {
                let place = match self.operand(expression)? {
                    given if given.ty().is_aggregate() || matches!(given, crate::lower::state::Operand::Lvalue(_)) => {
                        given.into_place()
                    }
                    given => self.read(given).and_then(|value| self.register_with(value))?,
                };
                let place = self.freeze_place(place);
                match (is_memory, constraint.starts_with('+')) {
                    (true, _) => (place, None),
                    (false, true) => (self.register_with(self.load(place.clone()))?, Some(place)),
                    // Until an instruction writes it, it holds what it happens to.
                    (false, false) => {
                        let garbage = self.arbitrary(place.ty.unqualified(), "")?;
                        (self.register_with(garbage)?, Some(place))
                    }
                }
            } else {
                let value = self.value(expression)?;
                let same = operands.iter().position(|it| {
                    letters.len() == 1
                        && "abcdSD".contains(letters)
                        && self.abi.is_x86()
                        && it.constraint.ends_with(letters)
                });
                match tied.or(same).and_then(|tied| operands.get(tied)).map(|it| (it.place.clone(), it.is_memory)) {
                    Some((register, _)) => self.store(register.clone(), value).map(|()| (register, None))?,
                    None => (
                        Lvalue {
                            constant: fold::constant(&value.expr).map(|_| value.expr.clone()),
                            ..self.register_with(value)?
                        },
                        None,
                    ),
                }
            };
            operands.push(Operand { constraint, place, is_memory, output });
        }
        Ok(operands)
    }

    fn register_with(&mut self, value: Value) -> Result<Lvalue> {
        let register = self.scratch_object(&value.ty)?;
        self.store(register.clone(), value).map(|()| register)
    }

    fn execute(&mut self, machine: &mut Machine, lines: &[Line]) -> Step {
        let labelled = lines
            .iter()
            .enumerate()
            .filter_map(|(at, line)| if let Line::Label(name) = line { Some((name, at)) } else { None });
        machine.labels = labelled.map(|(name, at)| (name.clone(), self.body.new_block(), at)).collect();
        (machine.knows, machine.is_locked) = ([false; 2], false);
        for (at, line) in lines.iter().enumerate() {
            machine.line = at;
            match (line, self.abi.processor) {
                (Line::Label(_), _) => {
                    self.fall_into(machine.labels.iter().find(|it| it.2 == at).expect("it is listed").1)
                }
                (Line::Instruction(name, _), _) if matches!(&**name, "nop" | ".syntax" | ".align" | ".p2align") => {}
                (Line::Instruction(name, given), Processor::Avr) => self.avr(machine, name, given)?,
                (Line::Instruction(name, given), _) if self.abi.is_x86() => self.x86(machine, name, given)?,
                (Line::Instruction(name, given), _) if self.abi.is_arm() => {
                    self.arm_instruction(machine, name, given)?
                }
                (Line::Instruction(name, given), _) => self.riscv(machine, name, given)?,
            }
        }
        self.flag_outputs(machine)
    }

    /// Goes to a label of the same statement if the condition holds. `1b` and `1f` are the nearest `1:` on either side.
    pub fn branch_if(&mut self, machine: &Machine, condition: Expr, label: &Argument) -> Step {
        let Argument::Word(name) = label else { return Err(Failure::Unknown) };
        let named = |name: Option<&str>| Vec::from_iter(machine.labels.iter().filter(|it| Some(&*it.0) == name));
        let earlier = named(name.strip_suffix('b')).into_iter().rfind(|it| it.2 < machine.line);
        let later = named(name.strip_suffix('f')).into_iter().find(|it| it.2 > machine.line);
        let (target, next) =
            (earlier.or(later).or(named(Some(name)).pop()).ok_or(Failure::Unknown)?.1, self.body.new_block());
        self.terminate(Terminator::Branch(condition, target, next));
        self.body.current = next;
        Ok(())
    }

    /// The type of a register, or of the memory that the operand's type says.
    pub fn operand_type(&self, machine: &Machine, argument: &Argument) -> Step<Type> {
        let ty = match argument {
            Argument::Operand(number) => Some(&machine.operands[*number].place.ty),
            Argument::At(number) => machine.operands[*number].place.ty.pointee(),
            _ => None,
        };
        ty.filter(|ty| ty.scalar(self.abi).is_some() && ty.float().is_none())
            .map(Type::unqualified)
            .ok_or(Failure::Unknown)
    }

    /// `like` if it has these bits, which keeps a pointer one, and else an unsigned integer.
    pub fn sized_like(&self, like: Type, bits: Option<u32>) -> Type {
        let differs = |bits: &u32| self.fixed_bits(&like).ok() != Some(*bits);
        bits.filter(differs).map_or(like.clone(), |bits| Integer::with_bits(bits, false, self.abi).into())
    }

    /// Memory is accessed as `ty`, and with `order` atomically.
    pub fn place_of(
        &mut self,
        machine: &Machine,
        argument: &Argument,
        ty: &Type,
        order: Option<Order>,
    ) -> Step<Lvalue> {
        let address = match *argument {
            Argument::Operand(number) if !machine.is_memory(argument) => {
                return Ok(machine.operands[number].place.clone());
            }
            Argument::Operand(number) => machine.operands[number].place.address.clone(),
            Argument::At(number) => self.get(machine, &Argument::Operand(number), &Type::void().pointer())?.expr,
            _ => return Err(Failure::Unknown),
        };
        let mut place = Lvalue::new(ty.clone(), address);
        (place.ty.qualifiers.volatile, place.ty.qualifiers.atomic) = (true, order.is_some());
        place.order = order.filter(|it| *it != Order::Sequential).map(|it| Atomicity::Ordered(it.into()));
        Ok(place)
    }

    /// A frozen value of type `ty`.
    pub fn get(&mut self, machine: &Machine, argument: &Argument, ty: &Type) -> Step<Value> {
        let value = match argument {
            Argument::Number(number) => {
                self.typed_number(*number as u128, Integer::with_bits(64, true, self.abi).into())?
            }
            Argument::Word(name)
                if matches!(&**name, "wzr" | "xzr" | "zero" | "x0" | "__zero_reg__")
                    && (name != "x0" || self.abi.is_riscv()) =>
            {
                self.int(0)
            }
            _ => {
                self.operand_type(machine, argument)
                    .or_else(|it| if machine.is_memory(argument) { Ok(Type::void()) } else { Err(it) })?;
                let place = self.place_of(machine, argument, ty, None)?;
                self.read(crate::lower::state::Operand::Lvalue(place))?
            }
        };
        let value = self.convert(value, ty)?;
        Ok(self.freeze(value))
    }

    pub fn put(&mut self, machine: &Machine, argument: &Argument, value: Value) -> Step {
        if matches!(argument, Argument::Word(name) if matches!(&**name, "wzr" | "xzr" | "zero")) {
            return Ok(());
        }
        let place = self.place_of(machine, argument, &value.ty, None)?;
        Ok(self.store(place, value)?)
    }

    /// A wrapping operation on two values of one type.
    pub fn compute(&mut self, op: BinaryOp, left: Value, right: Value) -> Step<Value> {
        let (ty, integer) =
            (left.ty.clone(), Type::from(Integer::with_bits(self.fixed_bits(&left.ty)?, false, self.abi)));
        let expr = fold::binary(op, self.convert(left, &integer)?.expr, self.convert(right, &integer)?.expr);
        let result = self.convert(Value { ty: integer, expr }, &ty)?;
        Ok(self.freeze(result))
    }

    /// Sets the zero flag, and forgets the carry.
    pub fn set_zero(&mut self, machine: &mut Machine, is_zero: Expr) {
        self.emit(Instruction::Set(machine.zero, is_zero));
        machine.knows = [true, false];
    }

    /// A function of the model of a processor that has no operating system.
    pub fn call_processor(&mut self, name: &'static str, arguments: Vec<Value>) -> Step<Value> {
        if !self.options.has_one_core() {
            return Err(Failure::Unknown);
        }
        if self.body.mode == Mode::Unevaluated { Ok(self.int(0)) } else { Ok(self.call_library(name, arguments)?) }
    }

    /// Gives a register any value, as a counter or an identification does.
    pub fn put_input(&mut self, machine: &Machine, to: &Argument, source: &str) -> Step {
        let input = self.arbitrary(self.operand_type(machine, to)?, source)?;
        self.put(machine, to, input)
    }

    /// Gives the old value. Without an operator it swaps.
    pub fn update_atomically(&mut self, place: Lvalue, op: Option<BinaryOp>, operand: Value) -> Step<Value> {
        self.emit(Instruction::AtomicBegin);
        let old = self.freeze(self.load(place.clone()));
        let new = op.map_or(Ok(operand.clone()), |op| self.compute(op, old.clone(), operand))?;
        self.store(place, new)?;
        self.emit(Instruction::AtomicEnd);
        Ok(old)
    }

    pub fn load_exclusive(&mut self, place: Lvalue) -> Step<Value> {
        let acquires = Value::bool(Expr::Bool(!matches!(order_of(&place), Order::Relaxed | Order::Release)));
        let value = self.freeze(self.load(place));
        self.call_library("__cverify_reserve", vec![value.clone(), acquires])?;
        Ok(value)
    }

    /// Gives the status: 0 if it has stored. It is a weak compare-and-exchange with what was loaded, whose read stands
    /// for that load and so has its order.
    pub fn store_exclusive(&mut self, place: Lvalue, value: Value) -> Step<Value> {
        let reservation = self.call_library("__cverify_end_reservation", Vec::new())?;
        let (seen, status) =
            (self.call_library("__cverify_reserved_value", Vec::new())?, self.scratch_object(&Type::int())?);
        self.store(status.clone(), self.int(1))?;
        let (own, acquiring) = match order_of(&place) {
            Order::Relaxed => (Order::Relaxed, Order::Acquire),
            Order::Release => (Order::Release, Order::AcquireRelease),
            order => (order, order),
        };
        for (kind, order) in [(1, own), (2, acquiring)] {
            let ordering = Ordering { on_failure: Order::Relaxed, ..order.into() };
            let place = Lvalue { order: place.order.map(|_| Atomicity::Ordered(ordering)), ..place.clone() };
            self.when(fold::equal(reservation.expr.clone(), self.int(kind).expr), |this| {
                let has_stored = this.compare_and_swap(place, &seen, &value, Expr::Bool(true))?.1;
                this.store(status.clone(), this.int_of(fold::not(has_stored)))
            })?;
        }
        Ok(self.freeze(self.load(status)))
    }
}

fn order_of(place: &Lvalue) -> Order {
    match place.order {
        Some(Atomicity::Ordered(ordering)) => ordering.order,
        _ => Order::Sequential,
    }
}
