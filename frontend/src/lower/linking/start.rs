//! What the first thread does around the entry function (C11 5.1.2.2).

use crate::ir::{BinaryOp, Block, FunctionId, Instruction, Terminator};
use crate::lower::state::{Mode, SymbolId, Value};
use crate::lower::tree::parameter_names;
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold};
use crate::syntax::contracts::{ALONE, AT_CALL};

/// The most command-line arguments, as on Linux with its usual stack limit.
const MAX_ARGUMENTS: u128 = 1 << 18;

/// How many of the first strings of the array called `name` these tokens may read.
fn strings_read(tokens: &[&str], name: &str) -> u128 {
    let read_at = |position: usize| {
        let is_address = tokens[..position].iter().rfind(|token| **token != "(") == Some(&"&");
        match (&tokens[..position], &tokens[position + 1..]) {
            ([.., "(", "void", ")"], [";", ..]) => 0,
            (_, ["[", index, "]", ..]) if !is_address => {
                index.parse().map_or(MAX_ARGUMENTS, |it: u16| u128::from(it) + 1)
            }
            _ => MAX_ARGUMENTS,
        }
    };
    (0..tokens.len()).filter(|&position| tokens[position] == name).map(read_at).max().unwrap_or(0)
}

impl Lowering<'_> {
    /// Finds the entry function and asks for its body.
    pub fn entry(&mut self) -> Result<Option<SymbolId>> {
        let entry = self.choose_entry()?;
        self.program.startup.entry = entry;
        self.outside((0, 0), Mode::Run, |this| entry.map(|entry| this.function_of(entry)));
        Ok(entry)
    }

    /// Asks for the functions that were written for contracts, which no code refers to yet.
    pub fn contracts(&mut self) -> Result<()> {
        let generated =
            self.symbols.iter().filter(|(_, it)| it.name.starts_with(AT_CALL) || it.name.starts_with(ALONE));
        let mut wanted: Vec<_> = generated.map(|(symbol, _)| symbol).collect();
        if self.options.contracts != crate::Contracts::Ignored {
            for name in ["__cverify_watch_write", "__cverify_watch_birth"] {
                wanted.push(self.library_function(name)?);
            }
        }
        self.outside((0, 0), Mode::Run, |this| wanted.into_iter().for_each(|symbol| _ = this.function_of(symbol)));
        Ok(())
    }

    /// Builds the function that the first thread runs, and completes the program.
    pub fn start(&mut self, entry: Option<SymbolId>) -> Result<FunctionId> {
        self.begin_environment()?;
        self.find_handlers(entry)?;
        let place = entry.map_or((0, 0), |entry| self.symbols[entry].place);
        let start = self.new_function("__cverify_start".into(), place, Type::void(), |this| {
            if this.kernel.is_some() {
                this.call_library(crate::environment::PREPARE, Vec::new())?;
            }
            this.run_constructors()?;
            let Some(main) = entry.filter(|&entry| this.is_whole_program(entry)) else {
                return this.run_harness(entry);
            };
            let arguments = this.main_arguments(main)?;
            this.call_symbol(main, None, arguments)?;
            this.call_library("__cverify_on_exit", Vec::new())?;
            this.run_destructors()?;
            this.diverge(Terminator::ExitProgram);
            Ok(())
        })?;
        self.drain_with_environment()?;
        std::mem::take(&mut self.symbols.waiting_hooks).into_iter().try_for_each(|hook| self.stand_in(hook))?;
        let first = &mut self.program.functions[start.index()].as_mut().expect("it was built above").blocks[0];
        if let Some(unsupported) = self.program.startup.unsupported.take() {
            *first = Block { instructions: Vec::new(), terminator: unsupported };
        }
        first.instructions.splice(..0, self.program.startup.instructions.drain(..));
        Ok(start)
    }

    fn library_function(&mut self, name: &'static str) -> Result<SymbolId> {
        let function = self.implicit_function(name);
        self.resolve(function)
    }

    pub fn call_library(&mut self, name: &'static str, arguments: Vec<Value>) -> Result<Value> {
        let function = self.library_function(name)?;
        self.call_symbol(function, None, arguments)
    }

    /// `argc` is any positive number. Of `argv` and `envp` only what the body may read is built, since that takes a loop.
    pub fn main_arguments(&mut self, entry: SymbolId) -> Result<Vec<Value>> {
        let Some((definition, signature)) = self.symbols[entry].function_definition() else {
            return Ok(Vec::new());
        };
        let names = parameter_names(&definition.node);
        let mut arguments: Vec<Value> = Vec::new();
        for (index, (ty, name)) in signature.parameters.iter().flatten().zip(names).enumerate() {
            let needed = name.map_or(0, |name| strings_read(&self.unit().tokens(definition.node.statement.span), name));
            let argument = match (index, ty.pointee()) {
                (0, None) => self.count("argc", 1)?,
                (_, Some(_)) if needed > 0 => {
                    let count = if index == 1 {
                        arguments[0].clone()
                    } else {
                        self.count("the number of environment variables", 0)?
                    };
                    self.call_library("__cverify_arguments", vec![count, self.int(needed as i32)])?
                }
                (_, Some(_)) => self.int(0),
                _ => self.arbitrary(ty.clone(), "an argument of main")?,
            };
            arguments.push(argument);
        }
        Ok(arguments)
    }

    fn count(&mut self, source: &str, least: u128) -> Result<Value> {
        let count = self.arbitrary(Type::int(), source)?;
        let at_most = |low, high| fold::binary(BinaryOp::LessOrEqual { signed: true }, low, high);
        let (bits, most) = (self.abi.int_bits(), MAX_ARGUMENTS.min(fold::mask(self.abi.int_bits() - 1)));
        let (above, below) =
            (at_most(fold::int(least, bits), count.expr.clone()), at_most(count.expr.clone(), fold::int(most, bits)));
        self.emit(Instruction::Assume(fold::and(above, below)));
        Ok(count)
    }
}
