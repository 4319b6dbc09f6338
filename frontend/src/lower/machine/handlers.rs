//! Interrupt handlers on one core: which functions are handlers, and whether one can pre-empt another.
//!
//! Each is a thread. Where none can be pre-empted, a run of one is an atomic section, and otherwise it stops all other
//! threads until it returns (see [`crate::ir::TURNS`]).

use super::registers::{LINES, PRIORITIES, STATUS, TICK_CONTROL};
use crate::error::Problem;
use crate::ir::{Expr, FunctionId, Instruction, Span};
use crate::lower::state::{Binding, Mode, SymbolId, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold, text};
use crate::target::Processor;

/// Starts the name of the function that a handler's thread runs.
pub const HANDLER: &str = "__cverify_serve_";
/// The bits of [`crate::ir::TURNS`] below this one are the tasks'.
const FIRST_BIT: usize = 16;

#[derive(Default)]
pub struct Handlers {
    pub symbols: Vec<SymbolId>,
    nest: bool,
}

impl Lowering<'_> {
    fn has_usual_name(&self, symbol: SymbolId) -> bool {
        let entry = &self.symbols[symbol];
        let is_vector = entry.name.strip_prefix("__vector_").is_some_and(|number| number.parse::<u8>().is_ok());
        entry.attributes.is_handler
            || is_vector
            || entry.name.ends_with("_IRQHandler")
            || matches!(entry.name, "SysTick_Handler" | "PendSV_Handler")
    }

    /// Those that the options name, and else those that firmware defines under the usual names. Asks for their bodies.
    pub fn find_handlers(&mut self, entry: Option<SymbolId>) -> Result<()> {
        if !self.options.has_one_core() {
            return Ok(());
        }
        let named = self.options.interrupts.iter().map(|name| self.defined_function(name));
        let mut symbols = named.collect::<Result<Vec<_>>>().map_err(|it| Problem { span: Span::default(), ..it })?;
        if symbols.is_empty() && self.abi.is_bare && entry.is_some_and(|it| self.symbols[it].name == "main") {
            self.drain()?;
            let own = self.symbols.iter().filter(|(id, it)| it.function_definition().is_some() && self.is_users(*id));
            let (usual, others): (Vec<_>, Vec<_>) = own.partition(|(id, _)| self.has_usual_name(*id));
            // libopencm3's names are also those of plain functions, which something calls.
            let is_other = |name: &str| usual.is_empty() && (name.ends_with("_isr") || name == "sys_tick_handler");
            let others = others.iter().filter(|(_, it)| is_other(it.name) && it.external && it.function.is_none());
            symbols = usual.iter().chain(others).map(|it| it.0).collect();
        }
        let functions =
            self.outside((0, 0), Mode::Run, |this| Vec::from_iter(symbols.iter().map(|&it| this.function_of(it))));
        self.drain()?;
        let may_nest = match self.abi.processor {
            Processor::CortexM(_) => {
                self.controls(PRIORITIES, &["NVIC_SetPriority", "__NVIC_SetPriority"])
                    || self.is_used("__cverify_on_external")
                    || symbols.iter().any(|&it| self.symbols[it].name == "NMI_Handler")
            }
            _ => symbols.iter().any(|&it| self.unmasks_at_once(it)) || self.may_unmask(functions),
        };
        let nest = may_nest && symbols.len() > 1;
        if nest && symbols.len() > 64 - FIRST_BIT {
            return Err(Problem::new(
                Span::default(),
                format!("at most {} handlers can nest: name some with --irq", 64 - FIRST_BIT),
            ));
        }
        self.handlers = Handlers { symbols, nest };
        Ok(())
    }

    fn unmasks_at_once(&self, handler: SymbolId) -> bool {
        self.symbols[handler].attributes.unmasks && self.abi.processor == Processor::Avr
    }

    /// Whether the program that has been lowered so far refers to this function or variable.
    fn is_used(&self, name: &str) -> bool {
        let symbols =
            [true, false].into_iter().filter_map(|is_function| self.symbols.externals.get(&(name, is_function)));
        symbols.map(|&it| &self.symbols[it]).any(|it| it.function.is_some() || it.object.is_some())
    }

    /// Whether the program accesses the register, or calls one of the `models` in its place.
    fn controls(&self, register: &str, models: &[&str]) -> bool {
        let is_model = |name: &&str| self.is_used(name) && !self.is_users(self.symbols.externals[&(*name, true)]);
        self.program.controlled.contains(register) || models.iter().any(is_model)
    }

    /// Whether a call of one of the functions can change the mask.
    fn may_unmask(&self, mut pending: Vec<FunctionId>) -> bool {
        let status = self.symbols.externals.get(&(STATUS, false)).and_then(|&it| self.symbols[it].object);
        let mut seen = pending.clone();
        while let Some(function) = pending.pop() {
            let blocks = self.program.functions[function.index()].iter().flat_map(|it| &it.blocks);
            for (instruction, _) in blocks.flat_map(|block| &block.instructions) {
                match instruction {
                    Instruction::Call { callee: Expr::Function(callee), .. } if seen.contains(callee) => {}
                    Instruction::Call { callee: Expr::Function(callee), .. } => {
                        seen.push(*callee);
                        pending.push(*callee);
                    }
                    Instruction::Call { .. } => return status.is_some(),
                    Instruction::Store(place, _) if matches!(place.address, Expr::Address(it) if Some(it) == status) => {
                        return true;
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// Cortex-M's number for the exception, or 0 if its name does not tell.
    fn exception_number(&self, name: &str) -> i32 {
        let system = [
            ("NMI_Handler", 2),
            ("SVC_Handler", 11),
            ("PendSV_Handler", 14),
            ("SysTick_Handler", 15),
            ("sys_tick_handler", 15),
        ];
        let line =
            name.strip_suffix("_IRQHandler").and_then(|stem| match self.user_binding(&format!("{stem}_IRQn"))? {
                Binding::Constant(_, line @ 0..496) => Some(*line as i32 + 16),
                _ => None,
            });
        system.iter().find(|it| it.0 == name).map(|it| it.1).or(line).filter(|_| self.abi.is_cortex_m()).unwrap_or(0)
    }

    /// Puts the processor into its state after a reset, and starts a thread for each handler.
    ///
    /// What the program never enables counts as enabled, since that is then the work of code that is not given.
    pub fn start_handlers(&mut self) -> Result<()> {
        if self.handlers.symbols.is_empty() {
            return Ok(());
        }
        let is_main = self.options.entry.as_ref().is_none_or(|it| it == "main");
        let sets_priorities = self.controls(PRIORITIES, &["NVIC_SetPriority", "__NVIC_SetPriority"]);
        let facts = [
            is_main && !self.abi.is_cortex_m() && self.abi.is_bare && self.is_used("__cverify_set_mask"),
            is_main && self.controls(LINES, &["NVIC_EnableIRQ", "__NVIC_EnableIRQ"]),
            is_main && self.controls(TICK_CONTROL, &["SysTick_Config"]),
            self.handlers.nest && self.abi.is_cortex_m() && !self.options.freertos,
        ];
        self.call_library("__cverify_note_handlers", Vec::new())?;
        self.emit(Instruction::AtomicBegin);
        self.call_library("__cverify_reset", facts.map(|fact| self.int(fact.into())).into())?;
        for (index, handler) in self.handlers.symbols.clone().into_iter().enumerate() {
            let (name, place) = (text(self.symbols[handler].name), self.symbols[handler].place);
            let is_masking = !self.abi.is_cortex_m() && !self.unmasks_at_once(handler);
            let bit = if self.handlers.nest { 1 << (FIRST_BIT + index) } else { 0 };
            let bit = Value {
                ty: crate::lower::types::Integer::with_bits(64, false, self.abi).into(),
                expr: fold::int(bit, 64),
            };
            let number = self.exception_number(&name);
            let thread = self.new_function(format!("{HANDLER}{name}").into(), place, Type::void(), |this| {
                let arguments = this.any_arguments(handler)?;
                let priority = this.call_library(
                    "__cverify_prepare_handler",
                    vec![this.int(number), this.int(sets_priorities.into())],
                )?;
                let given = vec![this.int(number), priority, bit, this.int(is_masking.into())];
                this.serve_interrupts(handler, arguments, ["__cverify_begin_handler", "__cverify_end_handler"], &given)
            })?;
            self.spawn(vec![Expr::Function(thread)]);
        }
        self.emit(Instruction::AtomicEnd);
        Ok(())
    }
}
