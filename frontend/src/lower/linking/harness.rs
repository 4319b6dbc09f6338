//! How code without a `main` is run: a chosen entry, threads and interrupt handlers, or a kernel module's life.

use crate::environment::{LOAD, UNLOAD};
use crate::error::Problem;
use crate::ir::{Expr, Instruction, Lifetime, Span};
use crate::lower::state::{Lvalue, MODULE_INIT, SymbolId, Value};
use crate::lower::tree::parameter_names;
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, text};
use crate::options::ThreadCount;

/// The size of the fresh object behind a pointer to bytes, or to a type without a size.
const BUFFER_BYTES: u64 = 4096;
const MAX_THREADS: u32 = 1000;

fn unplaced(problem: Problem) -> Problem {
    Problem { span: Span::default(), ..problem }
}

impl Lowering<'_> {
    /// Whether the options name functions that run after the entry.
    pub fn has_callers(&self) -> bool {
        !self.options.threads.is_empty() || !self.options.interrupts.is_empty()
    }

    /// The function that the first thread runs. Threads and handlers can do without one.
    pub fn choose_entry(&self) -> Result<Option<SymbolId>> {
        if let Some(name) = &self.options.entry {
            return self.defined_function(name).map(Some).map_err(unplaced);
        }
        let module = self.defined_function(MODULE_INIT).ok().filter(|_| self.options.linux);
        match self.defined_function("main").or_else(|missing| module.ok_or(missing)) {
            Err(_) if self.has_callers() || self.files.has_kernel_headers() => Ok(None),
            Err(missing) => {
                let module = if self.options.linux { " and no module_init" } else { "" };
                let message = format!("{}{module}: say what runs with --entry, --thread or --irq", missing.message);
                Err(Problem::new(Span::default(), message))
            }
            found => found.map(Some),
        }
    }

    /// Whether this is an ordinary program, which ends when its entry returns.
    pub fn is_whole_program(&self, entry: SymbolId) -> bool {
        self.options.entry.is_none()
            && !self.has_callers()
            && self.handlers.symbols.is_empty()
            && self.symbols[entry].name == "main"
    }

    /// The first thread's work in all other cases.
    pub fn run_harness(&mut self, entry: Option<SymbolId>) -> Result<()> {
        if self.lives_as_module(entry) {
            let loaded = self.call_library(LOAD, Vec::new())?;
            let loaded = self.truth(loaded)?;
            // The named functions do not pin the module as an open file does, so with them it stays loaded.
            return self.when(loaded, |this| match this.has_callers() {
                true => this.start_callers(true, true),
                false => this.call_library(UNLOAD, Vec::new()).map(drop),
            });
        }
        let Some(entry) = entry else { return self.start_callers(true, true) };
        let name = self.symbols[entry].name;
        let arguments = if name == "main" { self.main_arguments(entry)? } else { self.any_arguments(entry)? };
        // The `main` of firmware never returns.
        self.start_callers(false, name == "main")?;
        self.call_entry_point(entry, arguments)?;
        self.start_callers(true, name != "main")?;
        self.finish_thread()
    }

    /// The result goes to a caller outside the program, so what it leads to is not lost.
    fn call_entry_point(&mut self, function: SymbolId, arguments: Vec<Value>) -> Result<()> {
        let result = self.call_symbol(function, None, arguments)?;
        let address_bytes = Type::void().pointer().bytes(self.abi);
        let bytes = result.ty.bytes(self.abi).filter(|&bytes| Some(bytes) >= address_bytes);
        if let Some(bytes) = bytes.filter(|_| self.options.checks_leaks && self.symbols[function].name != "main") {
            let kept = self.allocate(self.word(bytes), false, Lifetime::Kept);
            self.store(Lvalue::new(result.ty.unqualified(), kept), result)?;
        }
        self.call_library("__cverify_on_return", Vec::new()).map(drop)
    }

    /// A module without an init is a library for others.
    pub fn lives_as_module(&self, entry: Option<SymbolId>) -> bool {
        self.options.linux
            && self.options.entry.is_none()
            && self.defined_function(MODULE_INIT).ok() == entry
            && (entry.is_some() || !self.has_callers())
    }

    fn start_callers(&mut self, with_threads: bool, with_handlers: bool) -> Result<()> {
        let threads = if with_threads { &self.options.threads[..] } else { &[] };
        if with_handlers {
            self.start_handlers()?;
        }
        let handlers = if with_handlers && !self.options.has_one_core() { &self.options.interrupts[..] } else { &[] };
        if threads.is_empty() && handlers.is_empty() {
            return Ok(());
        }
        self.emit(Instruction::AtomicBegin);
        for (name, count) in threads {
            let thread = self.thread_around(name, |this, function, arguments| {
                this.call_entry_point(function, arguments)?;
                this.finish_thread()
            })?;
            match *count {
                ThreadCount::Exactly(count @ ..=MAX_THREADS) => {
                    (0..count).for_each(|_| _ = self.spawn(vec![thread.clone()]))
                }
                ThreadCount::Exactly(_) => {
                    let message =
                        format!("at most {MAX_THREADS} threads can run `{name}`; {name}:any covers every number");
                    return Err(Problem::new(Span::default(), message));
                }
                ThreadCount::Any => _ = self.spawn_any(vec![thread])?,
            }
        }
        for name in handlers {
            let thread = self.thread_around(name, |this, handler, arguments| {
                this.serve_interrupts(handler, arguments, ["__cverify_irq_enter", "__cverify_irq_exit"], &[])
            })?;
            self.spawn(vec![thread]);
        }
        self.emit(Instruction::AtomicEnd);
        Ok(())
    }

    /// A thread's first function, which makes arguments for the user's function `name` and does `work` with them.
    fn thread_around(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self, SymbolId, Vec<Value>) -> Result<()>,
    ) -> Result<Expr> {
        let function = self.defined_function(name).map_err(unplaced)?;
        let (name, place) = (format!("__cverify_run_{name}"), self.symbols[function].place);
        let thread = self.new_function(name.into(), place, Type::void(), |this| {
            let arguments = this.any_arguments(function)?;
            work(this, function, arguments)
        })?;
        Ok(Expr::Function(thread))
    }

    /// Each run of a handler gets the same objects, as it would the same device, and new values for the rest.
    /// The two `models` are called around it, with `given`.
    pub fn serve_interrupts(
        &mut self,
        handler: SymbolId,
        first: Vec<Value>,
        models: [&'static str; 2],
        given: &[Value],
    ) -> Result<()> {
        self.forever(|this| {
            this.emit(Instruction::Optionally);
            this.call_library(models[0], given.into())?;
            let renew = |argument: Value| match argument.ty.pointee() {
                Some(_) => Ok(argument),
                None => this.arbitrary(argument.ty, "an argument of the handler"),
            };
            let arguments = first.into_iter().map(renew).collect::<Result<_>>()?;
            this.call_symbol(handler, None, arguments)?;
            this.call_library(models[1], given.into()).map(drop)
        })
    }

    fn finish_thread(&mut self) -> Result<()> {
        self.call_library("__cverify_finish_thread", vec![self.int(0)]).map(drop)
    }

    /// A fresh object with any contents for each pointer to data, and any value for each other parameter.
    pub fn any_arguments(&mut self, function: SymbolId) -> Result<Vec<Value>> {
        let Some((definition, signature)) = self.symbols[function].function_definition() else { return Ok(Vec::new()) };
        let (name, unit) = (text(self.symbols[function].name), self.symbols.unit(function));
        let head = unit.tokens(definition.node.declarator.span);
        let parameters = signature.parameters.iter().flatten().zip(parameter_names(&definition.node));
        let argument = |(ty, parameter): (&Type, Option<&str>)| {
            let is_used = |parameter: &&str| {
                // An integer that the head names twice is the bound of another parameter.
                let is_bound = ty.integer().is_some() && head.iter().filter(|token| **token == *parameter).count() > 1;
                is_bound
                    || self.program.startup.observed.contains(&text(parameter))
                    || unit.mentions(definition.node.statement.span, &format!(" {parameter} "))
            };
            let Some(parameter) = parameter.filter(is_used).map(text) else {
                return if ty.is_aggregate() { self.arbitrary(ty.clone(), "") } else { self.convert(self.int(0), ty) };
            };
            let Some(pointee) = ty.pointee().filter(|pointee| pointee.signature().is_none()) else {
                return self.arbitrary(ty.clone(), &format!("{name}::{parameter}"));
            };
            if let Some(tag) = pointee.tag().filter(|_| self.files.has_kernel_headers()) {
                return self.kernel_object(tag, ty);
            }
            let bytes = pointee.bytes(self.abi).filter(|&bytes| bytes > 1).unwrap_or(BUFFER_BYTES);
            let assumption = format!("{name}: {parameter} points to a fresh object of {bytes} bytes with any contents");
            self.emit(Instruction::Assumption(assumption.into()));
            Ok(Value { ty: ty.clone(), expr: self.allocate(self.word(bytes), false, Lifetime::Kept) })
        };
        parameters.map(argument).collect()
    }
}
