//! From syntax trees to the IR, typing as it goes.
//!
//! The file-scope declarations of every unit are read first, which makes [`symbols::Symbol`]s but no IR. A function or
//! variable enters the IR when code that is being lowered first refers to it, starting from the entry, and a library
//! file is linked when a name that it defines is needed. So what nothing uses costs only its parsing.

mod aliases;
mod assembly;
mod assign;
mod atomics;
mod atoms;
mod attributes;
mod body;
mod branches;
mod builtins;
mod call;
mod constants;
mod constructors;
mod convert;
mod dead_code;
pub(crate) mod declarator;
mod expression;
mod externals;
mod floats;
mod fold;
mod function;
mod harness;
mod initializer;
mod intrinsics;
mod jumps;
mod kernel;
mod kernel_assembly;
mod kernel_print;
mod literals;
mod locals;
mod namesakes;
mod operators;
mod order;
mod precision;
mod print;
mod records;
mod rounding;
mod scan;
mod scope;
mod sections;
mod shapes;
mod specifiers;
mod start;
mod statement;
mod symbols;
pub mod types;
mod unknown;
mod usage;

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::environment::Table;
use crate::error::{Error, Problem};
use crate::ir::{self, FunctionId, Object, ObjectId, Span, Text};
use crate::native::{NativeProgram, Undefined};
use crate::options::Options;
use crate::syntax::{Files, Library, Unit};
use crate::target::DataModel;
use body::{Body, Mode};
pub use branches::BRANCH_LABEL;
use scope::Scope;
use symbols::{Symbol, SymbolId};

type Result<T> = std::result::Result<T, Problem>;

/// A translation unit and its file scope.
struct Linked<'a> {
    unit: &'a Unit,
    scope: Scope<'a>,
    provenance: Provenance,
}

#[derive(Clone, Copy, PartialEq)]
enum Provenance {
    User,
    /// With its number there.
    Library(usize),
    Generated,
}

pub struct Lowering<'a> {
    options: &'a Options,
    model: DataModel,
    library: &'a Library,
    /// For a driver.
    kernel: Option<kernel::Kernel<'a>>,
    files: Files,
    units: Vec<Linked<'a>>,
    symbols: Vec<Symbol<'a>>,
    /// The symbols with external linkage, by name and by whether they are functions.
    externals: FxHashMap<(&'a str, bool), SymbolId>,
    /// Symbols that are in the IR but still lack their body or initial value.
    pending: VecDeque<SymbolId>,
    /// The hooks that are called and that no linked file defines so far.
    waiting_hooks: Vec<SymbolId>,
    /// The IR only shows what a native build needs, and that runs the library's models as they are written.
    is_for_compiler: bool,
    undefined: BTreeMap<String, Undefined>,
    startup: start::Startup,
    remarks: attributes::Remarks<'a>,
    /// What `function::name` may mean in a property.
    named_locals: atoms::NamedLocals,
    shapes: shapes::Shapes,
    objects: Vec<Object>,
    /// What the `const` objects start with.
    constants: FxHashMap<ObjectId, initializer::InitialValues>,
    strings: FxHashMap<(u32, Vec<u32>), ObjectId>,
    functions: Vec<Option<ir::Function>>,
    body: Body<'a>,
}

impl<'a> Lowering<'a> {
    pub fn new(options: &'a Options, library: &'a Library, table: Option<&'a Table>, files: Files) -> Self {
        Lowering {
            options,
            model: options.data_model,
            library,
            kernel: table.map(kernel::Kernel::new),
            files,
            units: Vec::new(),
            symbols: Vec::new(),
            externals: FxHashMap::default(),
            pending: VecDeque::new(),
            waiting_hooks: Vec::new(),
            is_for_compiler: false,
            undefined: BTreeMap::new(),
            startup: start::Startup::default(),
            remarks: attributes::Remarks::default(),
            named_locals: atoms::NamedLocals::default(),
            shapes: shapes::Shapes::default(),
            objects: Vec::new(),
            constants: FxHashMap::default(),
            strings: FxHashMap::default(),
            functions: Vec::new(),
            body: Body::outside_functions(0, 0, Mode::Unevaluated),
        }
    }

    /// Reads the file-scope declarations of the user's units.
    pub fn declare(&mut self, units: &'a [Unit]) -> std::result::Result<(), Error> {
        units.iter().try_for_each(|unit| self.link(unit, Provenance::User)).map_err(|problem| self.locate(problem))
    }

    /// Lowers all that the entry and the atoms refer to.
    pub fn finish(mut self, atoms: &'a [Unit]) -> std::result::Result<ir::Program, Error> {
        let entry = self.entry().map_err(|problem| self.locate(problem))?;
        self.contracts().map_err(|problem| self.locate(problem))?;
        self.drain().map_err(|problem| self.locate(problem))?;
        let lowered =
            atoms.iter().enumerate().map(|(index, atom)| self.atom(atom).map_err(|problem| problem.in_atom(index)));
        let atoms: Vec<_> = lowered.collect::<std::result::Result<_, _>>()?;
        let start = self.start(entry).map_err(|problem| self.locate(problem))?;
        self.refuse_thread_locals(&atoms)?;
        Ok(ir::Program {
            pointer_bits: self.model.pointer_bits(),
            dead_code: self.dead_code(),
            is_driver: self.kernel.is_some(),
            is_module: self.lives_as_module(entry) && !self.has_callers(),
            defined: self.defined_by_user(),
            files: self.files.names(),
            entry: entry.and_then(|entry| self.symbols[entry.0].function),
            shapes: self.shapes.into_table(),
            objects: self.objects,
            literals: self.strings.into_values().collect(),
            functions: self.functions.into_iter().map(|function| function.expect("the queue was drained")).collect(),
            start,
            atoms,
        })
    }

    /// Lowers the program to find out what it needs.
    pub fn native(mut self) -> std::result::Result<NativeProgram, Error> {
        self.is_for_compiler = true;
        self.entry().and_then(|entry| self.start(entry)).map_err(|problem| self.locate(problem))?;
        let units = self.options.by_file().map(|(path, own)| crate::syntax::preprocessed(path, &own, &mut self.files));
        let units = units.collect::<std::result::Result<_, _>>()?;
        let linked = self
            .units
            .iter()
            .filter_map(|it| if let Provenance::Library(file) = it.provenance { Some(file) } else { None });
        let library = linked.map(|file| self.library.preprocessed(file, &mut self.files)).collect();
        Ok(NativeProgram { units, library, undefined: self.undefined, files: self.files.names() })
    }

    /// Lowers the program to find out what the kernel around it must do.
    pub fn environment(mut self) -> std::result::Result<String, Error> {
        self.entry().and_then(|entry| self.start(entry)).map_err(|problem| self.locate(problem))?;
        Ok(self.kernel.map(|kernel| kernel.environment.text).unwrap_or_default())
    }

    pub fn is_module(&self) -> bool {
        self.defined_function(kernel::MODULE_INIT).is_ok()
    }

    fn locate(&self, problem: Problem) -> Error {
        problem.in_files(&self.files.names())
    }

    fn unit(&self) -> &'a Unit {
        self.units[self.body.unit].unit
    }

    /// The place of what is being lowered.
    fn span(&self) -> Span {
        self.unit().span(self.body.offset)
    }

    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.span(), message)
    }

    /// Runs `work` with instructions and errors placed at `offset`.
    fn at<T>(&mut self, offset: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.offset, offset);
        let result = work(self);
        self.body.offset = outer;
        result
    }

    /// Runs `work` in another function, or outside any, and comes back.
    fn within<T>(&mut self, body: Body<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body, body);
        let result = work(self);
        self.body = outer;
        result
    }

    fn reserve_function(&mut self) -> FunctionId {
        self.functions.push(None);
        FunctionId::new(self.functions.len() - 1)
    }

    fn pointer_bits(&self) -> u32 {
        self.model.pointer_bits()
    }
}

/// A name of the syntax tree, as the user wrote it.
fn text(name: &str) -> Text {
    crate::syntax::spelling(name).into()
}
