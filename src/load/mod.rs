//! From files and the user's statements about them to a model with properties.

mod c;
mod comments;
mod compile_commands;
mod error;
mod flags;
mod implied_macros;
mod kernel_tree;
mod lines;
mod litmus;
mod net;
mod requirements;
mod saved_model;

use std::path::{Path, PathBuf};

use cverify_frontend::Translation;
use cverify_model::{Check, Expr, Model, Specification};

pub use c::{environment, is_module};
pub use comments::Acceptance;
pub use compile_commands::{Unit, units};
pub use cverify_frontend::{
    Contracts, DataModel, Dialect, Options as ProgramOptions, PreprocessorFlag, ThreadCount, UserFunction,
};
pub use error::{InputError, LoadError, Position};
use flags::Flags;
pub use litmus::Litmus;
pub use requirements::Statement;
use requirements::{Fragment, Requirements, Written};

/// What to check, and against what.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The files, and how to read them if they are C. A name that ends in `.model` is a model saved as text.
    pub program: ProgramOptions,
    /// A compilation database, or its folder, with the flags of each file.
    pub compile_commands: Option<PathBuf>,
    /// A prepared Linux tree or a package of its headers, against which the files are a module.
    pub kernel: Option<PathBuf>,
    /// A compiler's flags for all files. They come after those of the database or the tree.
    pub compiler_flags: Vec<String>,
    /// If none is a property, the properties are those that the files state and the default checks.
    pub statements: Vec<Statement>,
    /// For a net: property sets of the Model Checking Contest.
    pub property_sets: Vec<PathBuf>,
    /// Whether the scheduler is weakly fair. By default it is for C.
    pub weak_fairness: Option<bool>,
    /// Conditions on a state to read besides the properties, as hints for abstraction.
    pub predicates: Vec<String>,
}

impl Input {
    /// Whether the files are C, and not a net or a saved model.
    pub fn is_c(&self) -> bool {
        self.net_or_model().is_none()
    }

    fn net_or_model(&self) -> Option<&PathBuf> {
        self.program.files.iter().find(|file| has_extension(file, "model") || has_extension(file, "pnml"))
    }

    /// [`Input::program`] with the flags of the database, the kernel's tree and the command line.
    pub fn program_with_flags(&self) -> Result<ProgramOptions, InputError> {
        let mut program = self.program.clone();
        let Some(first) = program.files.first().filter(|_| self.is_c()) else { return Ok(program) };
        let mut all = match (&self.compile_commands, &self.kernel) {
            (Some(database), _) => compile_commands::flags(database, &program)?,
            (_, Some(tree)) => vec![kernel_tree::flags(tree, first)?; program.files.len()],
            _ => vec![Flags { dialect: program.dialect, preprocessor: Vec::new() }; program.files.len()],
        };
        let names_tree = self.compiler_flags.iter().any(|flag| flag == "-nostdinc");
        for flags in &mut all {
            if program.linux && !names_tree && !flags.preprocessor.contains(&PreprocessorFlag::NoStandardHeaders) {
                flags.dialect = Dialect::LINUX;
            }
            let obeyed = flags.extend(&self.compiler_flags, Path::new(""), program.data_model, None);
            obeyed.map_err(|problem| InputError::new(format!("the command line {problem}")))?;
        }
        if let Some(other) = all.iter().position(|flags| flags.dialect != all[0].dialect) {
            let (first, other) = (first.display(), program.files[other].display());
            return Err(InputError::new(format!(
                "{first} and {other} are compiled with flags that give C's types or arithmetic different meanings"
            )));
        }
        program.dialect = all[0].dialect;
        program.file_flags = all.into_iter().map(|flags| flags.preprocessor).collect();
        Ok(program)
    }
}

/// A model with its properties.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub model: Model,
    /// One for each of [`Input::predicates`].
    pub predicates: Vec<Expr>,
    /// Those that the C files define.
    pub functions: Vec<UserFunction>,
    /// Whether the program is a kernel module that is loaded, served and unloaded, with no entry points named.
    pub is_module: bool,
    /// The findings that comments in the files accept.
    pub accepted: Vec<Acceptance>,
}

/// A kind of input, once its files have been read. It gives atoms over data their meaning.
trait Language {
    /// Whether the text is a valid atom.
    fn accepts(&self, atom: &str) -> bool;

    /// The checks to make when the user names no property.
    fn default_checks(&self) -> Vec<Check>;

    /// Why the input cannot be asked this.
    fn refusal(&self, _: Check) -> Option<String> {
        None
    }

    /// The model, and a condition for each atom. Properties that the model has are kept unless the user names some.
    fn translate(self: Box<Self>, atoms: &[Fragment]) -> Result<Translation, LoadError>;
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Reads the files and the statements. It recurses on their nesting, so call it on a thread with a large stack.
pub fn load(input: &Input) -> Result<Loaded, LoadError> {
    if Litmus::is_in(input) {
        return Err(InputError::new("a litmus test can only be checked; it has no model").into());
    }
    let files = &input.program.files;
    let names_property = input.statements.iter().any(Statement::is_property) || !input.property_sets.is_empty();
    let (mut written, mut accepted) = (Vec::new(), Vec::new());
    let mut of_sets = Vec::new();
    let other = input.net_or_model();
    let is_net = other.is_some_and(|file| has_extension(file, "pnml"));
    if !is_net && !input.property_sets.is_empty() {
        return Err(InputError::new("--formulas needs a Petri net, in a .pnml file").into());
    }
    let program = &input.program;
    let names_functions = program.entry.is_some() || !program.threads.is_empty() || !program.interrupts.is_empty();
    let language: Box<dyn Language> = match other {
        Some(_) if names_functions => return Err(InputError::new("--entry, --thread and --irq need C files").into()),
        Some(file) if files.len() > 1 => {
            return Err(InputError::new(format!("{} cannot be combined with other files", file.display())).into());
        }
        Some(file) if is_net => {
            let net;
            (net, of_sets) = net::read(file, &input.property_sets)?;
            Box::new(net)
        }
        Some(file) => Box::new(saved_model::SavedModel::read(file)?),
        None => {
            for file in files {
                written.extend(comments::statements(file, &mut accepted)?);
            }
            written.retain(|it| !names_property || matches!(it.statement, Statement::Fluent(_)));
            let checks: Vec<_> = checks(written.iter().map(|it| &it.statement).chain(&input.statements)).collect();
            let is_checked = |check| {
                checks.contains(&check) || (checks.is_empty() && !names_property && Check::DEFAULT.contains(&check))
            };
            Box::new(c::read(input, is_checked)?)
        }
    };
    written.extend(input.statements.iter().cloned().map(Written::as_option));
    if !names_property && checks(written.iter().map(|it| &it.statement)).next().is_none() {
        written.extend(language.default_checks().into_iter().map(Statement::Check).map(Written::as_option));
    }
    // A run ends at a broken contract and callers go on from contracts, so every other check rests on `assert`.
    let asked: Vec<_> = checks(written.iter().map(|it| &it.statement)).collect();
    if let Some(why) = asked.iter().find_map(|&check| language.refusal(check)) {
        return Err(InputError::new(why).into());
    }
    let has_contracts = other.is_none() && input.program.contracts != Contracts::Ignored;
    if has_contracts && !asked.is_empty() && !asked.contains(&Check::Assert) {
        written.push(Written::as_option(Statement::Check(Check::Assert)));
    }

    let requirements = Requirements::parse(&written, &input.predicates, &|atom| language.accepts(atom))?;
    let Translation { mut model, atoms: conditions, functions, is_module } =
        language.translate(&requirements.data_atoms())?;
    if names_property {
        model.properties.clear();
    }
    model.fairness.weak = input.weak_fairness.unwrap_or(model.fairness.weak);
    let predicates = requirements.add_to(&mut model, conditions)?;
    if program.assume_defined {
        assume_defined(&mut model);
    }
    if is_net {
        model.properties.extend(of_sets);
        cverify_petri::settle_fluents(&mut model);
    }
    Ok(Loaded { model, predicates, functions, is_module, accepted })
}

/// Lists the faults that drop a run and that no property is about.
fn assume_defined(model: &mut Model) {
    let kinds = [
        (Check::Access, Check::Memory, "no run makes an invalid memory access (--assume-defined)"),
        (Check::Division, Check::Overflow, "no run divides by zero (--assume-defined)"),
    ];
    let is_asked = |check| model.properties.iter().any(|it| it.specification == Specification::Check(check));
    let unasked =
        kinds.into_iter().filter(|&(part, whole, _)| model.has_faults(part) && !is_asked(part) && !is_asked(whole));
    model.assumptions.extend(unasked.map(|(.., sentence)| sentence.to_string()).collect::<Vec<_>>());
}

fn checks<'a>(statements: impl Iterator<Item = &'a Statement>) -> impl Iterator<Item = Check> {
    statements.filter_map(|statement| if let Statement::Check(check) = statement { Some(*check) } else { None })
}
