//! From syntax trees to the IR, typing as it goes.
//!
//! The file-scope declarations of every unit are read first, which makes [`state::Symbol`]s but no IR. A function or
//! variable enters the IR when code that is being lowered first refers to it, starting from the entry, and a library
//! file is linked when a name that it defines is needed. So what nothing uses costs only its parsing.

mod declarations;
mod expressions;
mod fold;
mod kernel;
mod library;
mod linking;
mod machine;
mod state;
mod statements;
mod tree;
pub mod types;

use rustc_hash::FxHashSet;

use crate::environment::Table;
use crate::error::{Error, Problem};
use crate::ir::{self, Span, Text};
use crate::native::NativeProgram;
use crate::options::Options;
use crate::syntax::{Files, Library, Unit};
use crate::target::Target;
pub use machine::handlers::HANDLER;
use machine::handlers::Handlers;
use state::{Body, Kernel, MODULE_INIT, Mode, Place, Program, Provenance, SymbolTable, TypeTable};

/// Starts a branch's label, which goes on with `FILE:LINE:COLUMN` and the way taken. No label of C's has a blank.
pub const BRANCH_LABEL: &str = "branch ";

type Result<T> = std::result::Result<T, Problem>;

pub struct Lowering<'a> {
    options: &'a Options,
    abi: Target,
    library: &'a Library,
    /// For a driver.
    kernel: Option<Kernel<'a>>,
    /// The IR only shows what a native build needs, and that runs the library's models as they are written.
    is_for_compiler: bool,
    /// On one core.
    handlers: Handlers,
    excess: expressions::excess::Excess,
    /// Some file names a function that installs a handler for a signal.
    handles_signals: bool,
    /// Some file has one of CBMC's names for a `static` function.
    names_file_locals: bool,
    /// The functions whose bodies in the user's files give way to models.
    replaced: FxHashSet<&'a str>,
    files: Files,
    symbols: SymbolTable<'a>,
    types: TypeTable<'a>,
    program: Program,
    body: Body<'a>,
}

impl<'a> Lowering<'a> {
    pub fn new(options: &'a Options, library: &'a Library, table: Option<&'a Table>, files: Files) -> Self {
        Lowering {
            options,
            abi: options.abi(),
            library,
            kernel: table.map(Kernel::new),
            is_for_compiler: false,
            handlers: Handlers::default(),
            excess: expressions::excess::Excess::of(options),
            handles_signals: false,
            names_file_locals: false,
            replaced: FxHashSet::default(),
            files,
            symbols: SymbolTable::default(),
            types: TypeTable::default(),
            program: Program::default(),
            body: Body::outside_functions((0, 0), Mode::Unevaluated),
        }
    }

    /// Reads the file-scope declarations of the user's units.
    pub fn declare(&mut self, units: &'a [Unit]) -> std::result::Result<(), Error> {
        self.handles_signals = units.iter().any(|unit| unit.may_name(" sigaction ") || unit.may_name(" signal "));
        for unit in units {
            self.excess.obey_attributes(unit);
        }
        self.names_file_locals = Self::names_file_locals(units);
        self.replaced = units[self.options.files.len()..].iter().flat_map(|model| self.exported_by(model)).collect();
        let linked = units.iter().try_for_each(|unit| self.link(unit, Provenance::User));
        linked.and_then(|()| self.check_named_functions()).map_err(|problem| self.locate(problem))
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
        self.unwind_long_jumps();
        Ok(ir::Program {
            pointer_bits: self.abi.pointer_bits(),
            target: self.abi,
            dead_code: self.dead_code(),
            is_driver: self.kernel.is_some(),
            is_module: self.lives_as_module(entry) && !self.has_callers(),
            defined: self.defined_by_user(),
            gaps: self.gaps(),
            files: self.files.names(),
            entry: entry.and_then(|entry| self.symbols[entry].function),
            shapes: self.types.shapes.into_table(),
            objects: self.program.objects,
            called_in_place: self.program.calls_in_place.into_iter().filter(|it| it.1 > 0).map(|it| it.0).collect(),
            members_passed: self.program.members_passed,
            literals: self.program.strings.into_values().collect(),
            functions: self
                .program
                .functions
                .into_iter()
                .map(|function| function.expect("the queue was drained"))
                .collect(),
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
            .symbols
            .units
            .iter()
            .filter_map(|it| if let Provenance::Library(file) = it.provenance { Some(file) } else { None });
        let library = linked.map(|file| self.library.preprocessed(file, &mut self.files)).collect();
        Ok(NativeProgram { units, library, undefined: self.symbols.undefined, files: self.files.names() })
    }

    /// Lowers the program to find out what the kernel around it must do.
    pub fn environment(mut self) -> std::result::Result<String, Error> {
        self.entry().and_then(|entry| self.start(entry)).map_err(|problem| self.locate(problem))?;
        Ok(self.kernel.map(|kernel| kernel.environment.text).unwrap_or_default())
    }

    pub fn is_module(&self) -> bool {
        self.defined_function(MODULE_INIT).is_ok()
    }

    fn locate(&self, problem: Problem) -> Error {
        problem.in_files(&self.files.names())
    }

    fn unit(&self) -> &'a Unit {
        self.symbols.units[self.body.unit].unit
    }

    fn provenance(&self) -> Provenance {
        self.symbols.units[self.body.unit].provenance
    }

    /// The place of what is being lowered.
    fn span(&self) -> Span {
        self.unit().span(self.body.offset)
    }

    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.span(), message)
    }

    fn problem_at(&self, offset: usize, message: impl Into<String>) -> Problem {
        Problem::new(self.unit().span(offset), message)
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

    /// Runs `work` at `place`, in no function.
    fn outside<T>(&mut self, place: Place, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Body::outside_functions(place, mode), work)
    }

    fn pointer_bits(&self) -> u32 {
        self.abi.pointer_bits()
    }
}

/// A name of the syntax tree, as the user wrote it.
fn text(name: &str) -> Text {
    crate::syntax::spelling(name).into()
}
