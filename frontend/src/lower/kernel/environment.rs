//! Asks [`crate::environment`] for what a driver uses and nothing defines, and links the text that it writes.

use lang_c::ast::Initializer;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::environment::{Driver, Environment, Module, Static, Wanted, words};
use crate::error::Problem;
use crate::ir::{Span, Terminator};
use crate::lower::library::intrinsics;
use crate::lower::state::{Binding, HOOK, MODULE_EXIT, MODULE_INIT, Mode, Provenance, SymbolId, Value};
use crate::lower::types::{Kind, Type, function_type};
use crate::lower::{Lowering, Result, text};

impl<'a> Lowering<'a> {
    /// Whether the kernel's conventions say what this undefined function or variable is. With the shipped headers, they
    /// do not speak for what the user declares.
    pub fn is_derived(&self, symbol: SymbolId) -> bool {
        let entry = &self.symbols[symbol];
        let has_type = match (entry.ty.signature(), &entry.ty.kind) {
            (Some(signature), _) => signature.parameters.is_some(),
            (_, Kind::Record(record)) => record.layout().get().is_some(),
            _ if entry.ty.pointee().is_some() => true,
            _ => self.kernel.as_ref().is_some_and(|kernel| kernel.table.variable(entry.name).is_some()),
        };
        has_type && self.is_kernels(symbol)
    }

    pub(super) fn is_kernels(&self, symbol: SymbolId) -> bool {
        let entry = &self.symbols[symbol];
        self.kernel.is_some()
            && entry.definition.is_none()
            && !intrinsics::is_intrinsic(entry.name)
            && !entry.name.starts_with(HOOK)
            && (self.files.has_kernel_headers() || self.files.is_library(self.symbols.span(symbol).file))
    }

    /// Puts off an undefined symbol until the next round. Says whether there will be one for it.
    pub fn want(&mut self, symbol: SymbolId) -> bool {
        let is_derived = self.is_derived(symbol);
        self.kernel.as_mut().is_some_and(|kernel| {
            let is_new = is_derived && !kernel.asked.contains(&symbol);
            kernel.wanted.extend(is_new.then_some(symbol));
            is_new
        })
    }

    /// Whether the row of a variadic function uses the further arguments.
    pub fn is_read_by_row(&self, name: &str) -> bool {
        let row = self.kernel.as_ref().map(|kernel| kernel.table.function(name)).unwrap_or_default();
        row.before.iter().chain(&row.effect).any(|code| code.contains("va_start"))
    }

    /// Whether the C of a row is the whole body of this probe.
    pub fn is_written_out(&self, symbol: SymbolId) -> bool {
        let name = self.symbols[symbol].name;
        name.ends_with("probe") && self.kernel.as_ref().is_some_and(|it| it.table.function(name).before.is_some())
    }

    /// A fresh object, as the kernel would make it, behind a pointer of type `ty`.
    pub fn kernel_object(&mut self, tag: &str, ty: &Type) -> Result<Value> {
        let name = self.library.keep(format!("cverify_new_{tag}"));
        let maker = self.symbol_named(name, &function_type(ty.clone(), Some(Vec::new()), false), true);
        self.call_symbol(maker, None, Vec::new())
    }

    /// Writes and links the module's life.
    pub fn begin_environment(&mut self) -> Result<()> {
        let statics = self.symbols.entries.iter().filter_map(|symbol| {
            let (initializer, linked) = (symbol.initializer()?, &self.symbols.units[symbol.place.0]);
            let is_list = matches!(initializer.node, Initializer::List(_)) && linked.provenance == Provenance::User;
            is_list.then(|| Static {
                name: symbol.name,
                ty: symbol.ty.clone(),
                initializer: linked.unit.tokens(initializer.span),
            })
        });
        let [has_init, has_exit] = [MODULE_INIT, MODULE_EXIT].map(|name| self.defined_function(name).is_ok());
        let module = Module { has_init, has_exit, statics: statics.collect(), exported: self.exported() };
        self.write(|environment, driver| environment.begin(driver, &module))
    }

    /// The functions with external linkage. Where several files are given, they are taken for the whole module.
    fn exported(&self) -> Vec<(&'a str, Type)> {
        let is_exported = |name: &str| {
            let marker = format!("__addressable_{name}");
            let is_marker = |other: &str| other.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with(&marker);
            self.options.files.len() == 1 || self.symbols.entries.iter().any(|other| is_marker(other.name))
        };
        let functions = self.symbols.iter().filter(|(id, symbol)| {
            symbol.function_definition().is_some()
                && symbol.external
                && self.files.has_kernel_headers()
                && !self.has_callers()
                && self.is_users(*id)
                && ![MODULE_INIT, MODULE_EXIT].contains(&symbol.name)
                && is_exported(symbol.name)
        });
        functions.map(|(_, symbol)| (symbol.name, symbol.ty.clone())).collect()
    }

    /// Lowers all that is referred to, with as many rounds of the environment as that takes.
    pub fn drain_with_environment(&mut self) -> Result<()> {
        loop {
            self.drain()?;
            let Some(kernel) = self.kernel.as_mut().filter(|kernel| !kernel.wanted.is_empty()) else { return Ok(()) };
            let describe = |symbol: &SymbolId| {
                let entry = &self.symbols[*symbol];
                let parameters = entry.parameters.iter().map(|name| text(name.unwrap_or_default())).collect();
                (*symbol, Wanted { name: text(entry.name), ty: entry.ty.clone(), parameters, noreturn: entry.noreturn })
            };
            let all: Vec<_> = kernel.wanted.iter().map(describe).collect();
            let only_objects = all.iter().all(|(_, wanted)| wanted.is_object());
            let (symbols, wanted): (Vec<_>, Vec<_>) =
                all.into_iter().filter(|(_, it)| only_objects || !it.is_object()).unzip();
            kernel.asked.extend(&symbols);
            kernel.wanted.retain(|symbol| !kernel.asked.contains(symbol));
            self.write(|environment, driver| environment.supply(driver, &wanted))?;
            self.symbols.pending.extend(symbols);
        }
    }

    fn write(&mut self, round: impl FnOnce(&mut Environment, &Driver) -> String) -> Result<()> {
        let Some(mut kernel) = self.kernel.take() else { return Ok(()) };
        let (mut tags, mut typedefs) = (FxHashMap::default(), Vec::new());
        for scope in self.user_scopes().rev() {
            let is_complete = |ty: &Type| ty.complete_record().is_some();
            tags.extend(scope.tags.iter().filter(|(_, ty)| is_complete(ty)).map(|(tag, ty)| (*tag, ty.clone())));
            typedefs.extend(scope.names.iter().filter_map(|(name, binding)| match binding {
                Binding::Typedef(ty) if is_complete(ty) && ty.tag().is_none() => Some((*name, ty.clone())),
                _ => None,
            }));
        }
        typedefs.sort_by_key(|(name, _)| *name);
        // A second binding would put the small drivers for the shipped headers out of the explicit engine's reach.
        let probes =
            self.setting("CVERIFY_PROBES", if self.files.has_kernel_headers() { 2 } else { 1 }).clamp(1, 16) as u32;
        let driver = Driver {
            table: kernel.table,
            usage: &kernel.usage,
            abi: self.abi,
            tags: &tags,
            typedefs: &typedefs,
            probes,
            are_probes_chosen: self.setting("CVERIFY_PROBES", 0) != 0,
        };
        let first_line = kernel.environment.text.lines().count();
        let text = round(&mut kernel.environment, &driver);
        // The variables of the text are named after tags, and a typedef of that name is not meant.
        let is_typedef = |name: &&str| self.is_typedef(name) && !text.contains(&format!("struct {name} *{name}"));
        let typedefs: Vec<_> = words(&text).collect::<FxHashSet<_>>().into_iter().filter(is_typedef).collect();
        self.kernel = Some(kernel);
        let unit = self.library.generated(&text, first_line as u32, &typedefs, &mut self.files);
        let linked = unit.and_then(|unit| self.link(unit, Provenance::Generated));
        linked.map_err(|problem| Problem::new(Span::default(), self.misfit(&problem)))
    }

    /// The value of a macro such as `CVERIFY_CALLERS`. The shipped headers pass it on as an enumerator.
    pub fn setting(&self, name: &str, default: i128) -> i128 {
        match self.user_binding(&format!("__cverify_{name}")) {
            Some(Binding::Constant(_, value)) => *value,
            _ => self.options.defined(name).and_then(|value| value.parse().ok()).unwrap_or(default),
        }
    }

    fn misfit(&self, problem: &Problem) -> String {
        let (Span { file, line, .. }, message) = (problem.span, &problem.message);
        let file = self.files.name(file);
        let text = self.kernel.as_ref().filter(|_| file.ends_with("environment.c")).map(|it| &it.environment.text);
        let place = match text.and_then(|text| text.lines().nth((line as usize).checked_sub(1)?)) {
            Some(line) => format!("`{}`", line.trim()),
            None => format!("{file}:{line}"),
        };
        format!("the model of the kernel does not fit these headers at {place}: {message}")
    }

    /// Gives a model that cannot be typed against the driver's headers a body that says so. Most are never called.
    pub fn excuse(&mut self, symbol: SymbolId, problem: Problem) -> Result<()> {
        let entry = &self.symbols[symbol];
        let (Some(id), Some(signature), true) = (entry.function, entry.ty.signature(), self.sees_driver(entry.place.0))
        else {
            return Err(problem);
        };
        let reason = self.misfit(&problem);
        self.build_function(id, text(entry.name), entry.place, signature.result.clone(), |this| {
            this.diverge(Terminator::Unsupported(reason.into()));
            Ok(())
        })
    }

    /// Whether a unit is typed in the driver's file scope, behind its own.
    pub fn sees_driver(&self, unit: usize) -> bool {
        match self.symbols.units[unit].provenance {
            Provenance::User => false,
            Provenance::Library(file) => self.library.is_kernel_model(file),
            Provenance::Generated => true,
        }
    }

    /// Whether the code that is being lowered can run, and is about a driver.
    pub fn gathers_usage(&self) -> bool {
        self.kernel.is_some() && matches!(self.body.mode, Mode::Run | Mode::Static)
    }
}
