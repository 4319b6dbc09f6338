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
mod target;

use std::path::{Path, PathBuf};

use cverify_frontend::Translation;
use cverify_model::{Check, Expr, Model, Specification};

pub(crate) use c::landmarks;
pub use c::{environment, is_module};
pub use comments::Acceptance;
pub use compile_commands::{Unit, units};
pub use cverify_frontend::{
    Contracts, DataModel, Dialect, Gap, Options as ProgramOptions, PreprocessorFlag, Target, ThreadCount, UserFunction,
};
pub use error::{InputError, LoadError, Position};
use flags::Flags;
pub use litmus::Litmus;
pub use net::Tokens;
pub use requirements::Statement;
use requirements::{Fragment, Requirements, Written};

use crate::nets::Origin;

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
    /// The user has asked for the program's data model, so a target with another is an error.
    pub names_data_model: bool,
    /// If none is a property, the properties are those that the files state and the default checks.
    pub statements: Vec<Statement>,
    /// For a net: property sets of the Model Checking Contest.
    pub property_sets: Vec<PathBuf>,
    /// Those are about bounds, and go into [`Loaded::sums`].
    pub asks_bounds: bool,
    /// For a net: other initial markings of places.
    pub tokens: Vec<Tokens>,
    /// The caller heeds [`Loaded::origin`], so the model need not say everything about a net.
    pub takes_origin: bool,
    /// With that: it can do without a coloured net's expansion, which is then made only if it is small or the statements need it.
    pub prefers_skeleton: bool,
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
        let commands = match &self.compile_commands {
            Some(database) => compile_commands::commands(database, &program.files)?,
            None => vec![Command::default(); program.files.len()],
        };
        let tree = self.kernel.as_ref().map(|tree| kernel_tree::flags(tree, first)).transpose()?;
        let all = commands.iter().map(|command| self.flags_of(command, tree.clone()));
        let (targets, all): (Vec<_>, Vec<_>) = all.collect::<Result<_, _>>()?;
        if let Some(other) = (0..all.len()).find(|&it| (targets[it], all[it].dialect) != (targets[0], all[0].dialect)) {
            let (first, other) = (first.display(), program.files[other].display());
            return Err(InputError::new(format!(
                "{first} and {other} are compiled with flags that give C's types or arithmetic different meanings"
            )));
        }
        program.dialect = all[0].dialect;
        program.target = Some(targets[0]).filter(|target| *target != program.data_model.into());
        program.file_flags = all.into_iter().map(|flags| flags.preprocessor).collect();
        Ok(program)
    }

    /// What a file's command and the command line come to, after the flags of a kernel's `tree`.
    fn flags_of(&self, command: &Command, tree: Option<Flags>) -> Result<(Target, Flags), InputError> {
        const OWN: &str = "the command line";
        let refuse = |origin: &str| {
            let origin = if origin.is_empty() { OWN } else { origin }.to_owned();
            move |problem| InputError::new(format!("{origin} {problem}"))
        };
        let (program, here) = (&self.program, Path::new(""));
        let theirs = flags::expand(&command.words, &command.folder).map_err(refuse(&command.origin))?;
        let own = flags::expand(&self.compiler_flags, here).map_err(refuse(OWN))?;
        let mut choice = target::Choice::of_compiler(&command.compiler);
        choice.read(&theirs);
        choice.read(&own);
        let named = self.names_data_model.then_some(program.data_model);
        let target = choice.target(program.abi(), named).map_err(refuse(&command.origin))?;
        if program.linux && (!target.is_x86() || target.is_bare) {
            return Err(InputError::new("the model of Linux is for x86 only"));
        }
        let dialect =
            if target == program.abi() && program.target.is_none() { program.dialect } else { choice.dialect(target) };
        let preprocessor = choice.macros(target).iter().map(|it| implied_macros::change(it)).collect();
        let mut flags = tree.unwrap_or(Flags { dialect, preprocessor });
        flags.extend(theirs, &command.folder, target).map_err(refuse(&command.origin))?;
        let names_tree = own.iter().any(|flag| flag == "-nostdinc")
            || flags.preprocessor.contains(&PreprocessorFlag::NoStandardHeaders);
        if program.linux && !names_tree {
            flags.dialect = Dialect::LINUX;
        }
        flags.extend(own, here, target).map_err(refuse(OWN))?;
        Ok((target, flags))
    }
}

/// How a file is compiled.
#[derive(Clone, Default)]
struct Command {
    /// Where that is said, to start a sentence with.
    origin: String,
    compiler: String,
    words: Vec<String>,
    folder: PathBuf,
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
    /// All that is not modelled in the code that the entry leads to.
    pub gaps: Vec<Gap>,
    /// It is firmware, whose handlers and tasks share a processor.
    pub has_one_core: bool,
    pub origin: Origin,
    /// With [`Input::asks_bounds`]: the tokens to find bounds for, by name.
    pub sums: Vec<(String, Expr)>,
}

/// A kind of input, once its files have been read. It gives atoms over data their meaning.
trait Language {
    /// Whether the text is a valid atom.
    fn accepts(&self, atom: &str) -> bool;

    /// The checks to make when the user names no property.
    fn default_checks(&self) -> Vec<Check>;

    fn has_one_core(&self) -> bool {
        false
    }

    /// Why the input cannot be asked this.
    fn refusal(&self, _: Check) -> Option<String> {
        None
    }

    /// The model, and a condition for each atom. Properties that the model has are kept unless the user names some.
    fn translate(self: Box<Self>, atoms: &[Fragment]) -> Result<Translation, LoadError>;
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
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
    let mut extras = net::Extras::default();
    let other = input.net_or_model();
    let is_net = other.is_some_and(|file| has_extension(file, "pnml"));
    let for_nets = [
        ("cverify bounds", input.asks_bounds),
        ("--formulas", !input.property_sets.is_empty()),
        ("--tokens", !input.tokens.is_empty()),
    ];
    let examinations = input.statements.iter().map(|it| (it.text(), matches!(it, Statement::Examination(_))));
    if let Some((name, _)) = for_nets.into_iter().chain(examinations).find(|&(_, is_asked)| is_asked && !is_net) {
        return Err(InputError::new(format!("{name} needs a Petri net, in a .pnml file")).into());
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
            (net, extras) = net::read(file, input)?;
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
    let has_one_core = language.has_one_core();
    let Translation { mut model, atoms: conditions, functions, is_module, gaps } =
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
        extras.complete(&mut model)?;
    }
    let net::Extras { origin, sums, .. } = extras;
    Ok(Loaded { model, predicates, functions, is_module, accepted, gaps, has_one_core, origin, sums })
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
