//! C to model.
//!
//! [`Program::read`] preprocesses and parses. [`Program::translate`] types what the entry can reach, lowers it to the
//! [`ir`], and makes a model of that.

mod environment;
mod error;
pub mod ir;
mod lower;
mod native;
mod options;
mod syntax;
mod target;
mod translate;
mod tuning;

use cverify_model::{Expr, Model};
use environment::Table;
pub use error::{Error, Position};
pub use ir::Gap;
use lower::Lowering;
pub use lower::{BRANCH_LABEL, HANDLER};
pub use native::{INTRINSICS, NativeProgram, Undefined, bind_to_this_thread};
pub use options::{Contracts, Options, PreprocessorFlag, ThreadCount};
use rustc_hash::FxHashSet;
pub use syntax::cache_folder;
pub use syntax::landmarks::{Landmark, LandmarkKind};
pub use syntax::probes::{PROBED_VALUE, Probe, pure_expression};
pub use syntax::quoted;
use syntax::{Files, Library, Models, Unit};
pub use target::{DataModel, Dialect, Processor, Profile, Target};
pub use translate::{shadowed, without_shadows};

/// The parser and the passes after it recurse on the program's nesting. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 1 << 30;

/// Under a limit on the address space, as `ulimit -v` sets, a stack gets the share of it that it would have of 16 GiB.
pub fn affordable_stack(bytes: usize) -> usize {
    const AMPLE: u128 = 16 << 30;
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only writes to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (bytes as u128 * AMPLE.min(limit.rlim_cur.into()) / AMPLE) as usize
}

/// Parsed C files.
pub struct Program {
    options: Options,
    files: Files,
    units: Vec<Unit>,
    /// For a driver.
    table: Option<Table>,
}

/// A model without properties, and a boolean expression over it for each atom that was asked for.
#[derive(Default)]
pub struct Translation {
    pub model: Model,
    pub atoms: Vec<Expr>,
    pub functions: Vec<UserFunction>,
    /// Whether it is a kernel module that is loaded, served and unloaded, with no entry points named.
    pub is_module: bool,
    /// All that is not modelled in the code that the entry leads to.
    pub gaps: Vec<Gap>,
}

/// A function that the user's files define.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserFunction {
    pub name: String,
    /// Whether the model has a call of it. A run may still never get there.
    pub is_called: bool,
    /// Code outside the program could call it, since its address is taken or it is not `static`.
    pub is_exposed: bool,
}

impl Program {
    pub fn read(options: &Options) -> Result<Program, Error> {
        if options.files.is_empty() {
            return Err(Error::unplaced("no C file was given"));
        }
        on_big_stack(|| {
            let table = options.linux.then(|| Table::read(&options.kernel_tables)).transpose()?;
            let mut files = Files::new(options);
            let units = read_units(options, table.as_ref(), &mut files)?;
            Ok(Program { options: options.clone(), files, units, table })
        })
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Whether `atom` is a valid C expression in a property. It tells `pointer->member` from an implication.
    pub fn accepts(&self, atom: &str) -> bool {
        on_big_stack(|| self.lowered(&[atom.to_string()], |mut lowering, atoms| Ok(lowering.accepts(&atoms[0]))))
            .unwrap_or(false)
    }

    /// `atoms` are C expressions without side effects, over globals, enumerators and `function::local`.
    pub fn translate(self, atoms: &[String]) -> Result<Translation, Error> {
        on_big_stack(|| {
            let program = self.lowered(atoms, |lowering, atoms| lowering.finish(atoms))?;
            let options = self.options.clone();
            std::thread::scope(|scope| {
                // Freeing the trees of the kernel's headers takes a while.
                scope.spawn(|| drop(self));
                Ok(translate::translate(program, &options))
            })
        })
    }

    /// The IR, with `atoms` as its [`ir::Program::atoms`], handed to `next` on a stack that is deep enough for it.
    pub fn lower<T: Send>(&self, atoms: &[String], next: impl FnOnce(ir::Program) -> T + Send) -> Result<T, Error> {
        on_big_stack(|| self.lowered(atoms, |lowering, atoms| lowering.finish(atoms).map(next)))
    }

    /// The C that stands for the kernel around a driver, apart from the hand-written models.
    pub fn environment(&self) -> Result<String, Error> {
        on_big_stack(|| self.lowered(&[], |lowering, _| lowering.environment()))
    }

    /// Whether the files define a module's init function.
    pub fn is_module(&self) -> bool {
        on_big_stack(|| self.lowered(&[], |lowering, _| Ok(lowering.is_module()))).unwrap_or(true)
    }

    /// Reads the files again, for a C compiler.
    pub fn native(&self) -> Result<NativeProgram, Error> {
        on_big_stack(|| self.lowered(&[], |lowering, _| lowering.native()))
    }

    fn lowered<T>(
        &self,
        atoms: &[String],
        work: impl for<'a> FnOnce(Lowering<'a>, &'a [Unit]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (library, parsed): (_, Vec<_>);
        library = Library::new(&self.options);
        let mut lowering = Lowering::new(&self.options, &library, self.table.as_ref(), self.files.clone());
        lowering.declare(&self.units)?;
        let parse = |(index, atom): (usize, &String)| {
            Unit::atom(atom, |name| lowering.is_typedef(name)).map_err(|problem| problem.in_atom(index))
        };
        parsed = atoms.iter().enumerate().map(parse).collect::<Result<_, _>>()?;
        work(lowering, &parsed)
    }
}

/// The places in the files that a witness can name.
pub fn landmarks(options: &Options) -> Result<Vec<Landmark>, Error> {
    on_big_stack(|| {
        let (mut files, mut all) = (Files::new(options), Vec::new());
        for (path, own) in options.by_file() {
            all.extend(syntax::landmarks(path, &own, &mut files)?);
        }
        Ok(all)
    })
}

/// `table` is given for a driver.
fn read_units(options: &Options, table: Option<&Table>, files: &mut Files) -> Result<Vec<Unit>, Error> {
    let Some(table) = table else {
        let mut units =
            options.by_file().map(|(path, own)| Unit::read(path, &own, None, files)).collect::<Result<Vec<_>, _>>()?;
        if let Some((_, first)) = options.by_file().next().filter(|_| options.freertos) {
            units.push(Unit::freertos(&first, files)?);
        }
        return Ok(units);
    };
    let library = Library::new(options);
    let replaces = |name: &str| library.definer(name).is_some() || table.replaces(name);
    let (texts, state) = library.kernel_texts();
    let mut words: FxHashSet<&str> = table.code().flat_map(environment::words).collect();
    texts.for_each(|text| words.extend(environment::words(text)));
    let models = Models { replaces: &replaces, words, state };
    let read = |(path, own): (&std::path::PathBuf, Options)| {
        if own.names_kernel_tree() {
            environment::check_tree(&own, table)?;
        }
        Unit::read(path, &own, Some(&models), files)
    };
    options.by_file().map(read).collect()
}

impl Drop for Program {
    /// Dropping a tree recurses too.
    fn drop(&mut self) {
        let units = std::mem::take(&mut self.units);
        _ = on_big_stack(|| {
            drop(units);
            Ok(())
        });
    }
}

fn on_big_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(affordable_stack(STACK_BYTES)).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|error| Error::unplaced(format!("cannot start the front end's thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
