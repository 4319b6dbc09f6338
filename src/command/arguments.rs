//! The arguments that say what to read, which the subcommands share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum, ValueHint};
use cverify::load::{Contracts, DataModel, Input, PreprocessorFlag, ProgramOptions, Statement, ThreadCount, Tokens};
use cverify::verify::Reductions;
use cverify::{Budget, Check};
use cverify_petri::Examination;

/// The most threads that one `--thread` starts.
const MAX_THREADS: u32 = 1000;

#[derive(Clone, Args)]
pub struct InputArguments {
    /// C files to link together, a Petri net (.pnml), or a saved model (.model)
    #[arg(value_name = "FILE", required = true, help_heading = None)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    statements: InOrder<Statement>,
    /// For a net: a reachability, CTL or LTL property set of the Model Checking Contest
    #[arg(long, value_name = "FILE.xml", help_heading = "Properties")]
    formulas: Vec<PathBuf>,
    /// For a net: start a place with N tokens, with N or more (`N..`), or with one or more (`any`)
    #[arg(long, value_name = "PLACE=N|N..|any", help_heading = "Properties")]
    tokens: Vec<Tokens>,
    /// Whether a thread that stays able to move does move in the end [default: weak for C, none for nets]
    #[arg(long, value_name = "KIND", help_heading = "Properties")]
    fairness: Option<Fairness>,
    #[command(flatten)]
    preprocessor: InOrder<PreprocessorFlag>,
    #[command(flatten)]
    program: ProgramArguments,
}

#[derive(Clone, Args)]
#[command(next_help_heading = "C programs")]
struct ProgramArguments {
    /// Take each file's flags from this compilation database. -include, -std=, -f... and -m... can also be given here
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    #[arg(long = super::compiler_flags::OPTION, hide = true)]
    compiler_flags: Vec<String>,
    /// Read the files as a module for this prepared Linux tree or linux-headers package; implies --env linux
    #[arg(long, value_name = "DIR", conflicts_with = "compile_commands")]
    kernel: Option<PathBuf>,
    /// Add rows to the table of the kernel's functions and callbacks
    #[arg(long = "kernel-table", value_name = "FILE.toml")]
    kernel_tables: Vec<PathBuf>,
    /// The processor and the system, such as aarch64-linux-gnu, thumbv7m-none-eabi or avr [default: x86_64-linux-gnu]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The widths of `long` and of pointers [default: the target's]
    #[arg(long, value_name = "MODEL")]
    data_model: Option<Widths>,
    /// Whether allocation can return null
    #[arg(long, value_name = "MODE", default_value = "may-fail")]
    malloc: Malloc,
    /// Start at this function, with arbitrary arguments, instead of main
    #[arg(long, value_name = "F")]
    entry: Option<String>,
    /// Once the entry has returned, run F in one thread, in N threads or in any number
    #[arg(long = "thread", value_name = "F[:N|:any]", value_parser = thread)]
    threads: Vec<(String, ThreadCount)>,
    /// Run F as an interrupt handler, any number of times
    #[arg(long = "irq", value_name = "F")]
    interrupts: Vec<String>,
    /// Use the shipped model of an operating system
    #[arg(long = "env", value_name = "NAME")]
    environment: Option<Environment>,
    /// Refuse a reachable function that has no body, instead of assuming what it does
    #[arg(long)]
    strict: bool,
    /// Treat F as having no body, also if it is static or the library's
    #[arg(long = "stub", value_name = "F", value_delimiter = ',')]
    stubs: Vec<String>,
    /// What a function without a body may do
    #[arg(long, value_name = "KIND", default_value = "any")]
    externals: Externals,
    /// Drop a run at an invalid access or a division by zero that no asked check covers, instead of reporting it
    #[arg(long)]
    assume_defined: bool,
    /// Check each function against the contract in its comment, and use the contract at its calls
    #[arg(long)]
    modular: bool,
    /// Assume F's precondition at its calls, as a harness for it needs; implies --modular
    #[arg(long = "enforce-contract", value_name = "F")]
    enforced: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Fairness {
    Weak,
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Widths {
    Lp64,
    Ilp32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Malloc {
    MayFail,
    NeverFails,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Externals {
    /// Return any value, write through the pointers and call the callbacks that its arguments lead to
    Any,
    /// Only return a value
    Pure,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Environment {
    Linux,
    Freertos,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Reduction {
    None,
    Merge,
    Stubborn,
    Sleep,
    Symmetry,
    Covering,
    /// The persistent step graph: stubborn sets and covering steps together
    Steps,
}

/// All, if none is named.
pub fn reductions(named: &[Reduction]) -> Reductions {
    use Reduction::*;
    let [merge, stubborn, sleep, symmetry, covering, steps] =
        [Merge, Stubborn, Sleep, Symmetry, Covering, Steps].map(|one| named.is_empty() || named.contains(&one));
    Reductions { merge, stubborn: stubborn || steps, sleep, symmetry, covering: covering || steps }
}

fn thread(text: &str) -> Result<(String, ThreadCount), String> {
    let (function, count) = text.split_once(':').unwrap_or((text, "1"));
    match count.parse() {
        Ok(count @ 1..=MAX_THREADS) => Ok((function.into(), ThreadCount::Exactly(count))),
        _ if count == "any" => Ok((function.into(), ThreadCount::Any)),
        _ => Err(format!("expected `any` or a number from 1 to {MAX_THREADS} after the colon")),
    }
}

impl InputArguments {
    /// What to load. The model has the faults of every built-in check, asked for or not.
    pub fn input(&self, budget: &Budget) -> Input {
        let arguments = self.program.clone();
        let program = ProgramOptions {
            files: self.files.clone(),
            preprocessor: self.preprocessor.0.clone(),
            data_model: if arguments.data_model == Some(Widths::Ilp32) { DataModel::Ilp32 } else { DataModel::Lp64 },
            malloc_may_fail: arguments.malloc == Malloc::MayFail,
            strict: arguments.strict,
            pure_externals: arguments.externals == Externals::Pure,
            assume_defined: arguments.assume_defined,
            contracts: if arguments.modular || !arguments.enforced.is_empty() {
                Contracts::Checked
            } else {
                Contracts::Ignored
            },
            enforced: arguments.enforced,
            linux: self.is_driver(),
            freertos: arguments.environment == Some(Environment::Freertos),
            stubs: arguments.stubs,
            kernel_tables: arguments.kernel_tables,
            entry: arguments.entry,
            threads: arguments.threads,
            interrupts: arguments.interrupts,
            deadline: budget.deadline(),
            ..ProgramOptions::default()
        };
        let weak_fairness = self.fairness.map(|fairness| fairness == Fairness::Weak);
        let (statements, compile_commands) = (self.statements.0.clone(), arguments.compile_commands);
        Input {
            program,
            compile_commands,
            kernel: arguments.kernel,
            compiler_flags: arguments
                .target
                .iter()
                .map(|it| format!("--target={it}"))
                .chain(arguments.compiler_flags)
                .collect(),
            names_data_model: arguments.data_model.is_some(),
            statements,
            property_sets: self.formulas.clone(),
            tokens: self.tokens.clone(),
            weak_fairness,
            ..Input::default()
        }
    }

    /// A smaller model, which is of no use for a built-in check that was not asked for.
    pub fn input_for_its_properties(&self, budget: &Budget) -> Input {
        let input = self.input(budget);
        Input { program: input.program.without_optional_faults(), ..input }
    }

    pub fn assumes_defined(&self) -> bool {
        self.program.assume_defined
    }

    /// Those of `--thread` and `--irq`.
    pub fn named_functions(&self) -> Vec<String> {
        self.program.threads.iter().map(|(name, _)| name).chain(&self.program.interrupts).cloned().collect()
    }

    pub fn is_driver(&self) -> bool {
        self.program.environment == Some(Environment::Linux) || self.program.kernel.is_some() || self.is_run_by_kbuild()
    }

    /// Whether kbuild has started cverify as its checker, to which alone it passes `--arch`.
    pub fn is_run_by_kbuild(&self) -> bool {
        self.program.compiler_flags.iter().any(|flag| flag.starts_with("--arch="))
    }

    /// The properties that the command line names.
    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.statements.0.iter().filter(|statement| statement.is_property()).map(Statement::text)
    }
}

/// The values of options that repeat, and whose order among each other matters.
trait Family: Clone + Send + Sync + 'static {
    fn options() -> Vec<Arg>;
}

/// The values of a family's options, in the order of the command line.
#[derive(Clone)]
struct InOrder<T>(Vec<T>);

impl<T: Family> FromArgMatches for InOrder<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut values = Vec::new();
        for option in T::options() {
            let id = option.get_id().as_str();
            values.extend(
                matches.indices_of(id).into_iter().flatten().zip(matches.get_many::<T>(id).into_iter().flatten()),
            );
        }
        values.sort_by_key(|&(index, _)| index);
        Ok(InOrder(values.into_iter().map(|(_, value)| value.clone()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|update| self.0.extend(update.0))
    }
}

impl<T: Family> Args for InOrder<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::options().into_iter().map(|option| option.action(ArgAction::Append)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl Family for Statement {
    fn options() -> Vec<Arg> {
        let option =
            |name, value, help| Arg::new(name).long(name).value_name(value).help(help).help_heading("Properties");
        let text = |statement: fn(String) -> Statement| StringValueParser::new().map(statement);
        let check = {
            let all =
                || Check::ALL.map(Statement::Check).into_iter().chain(Examination::ALL.map(Statement::Examination));
            let names = Check::ALL.map(Check::name).into_iter().chain(Examination::ALL.map(Examination::name));
            PossibleValuesParser::new(names)
                .map(move |name| all().find(|it| it.text() == name).expect("a possible value"))
        };
        vec![
            option("spec", "CTL", "A property in CTL or CTL*, such as 'AG (busy -> AF !busy)'")
                .alias("ctl")
                .value_parser(text(Statement::Ctl)),
            option("ltl", "LTL", "A property in LTL, such as 'G (call(open) -> F call(close))'")
                .value_parser(text(Statement::Ltl)),
            option("check", "LIST", "Built-in properties [default, with no property at all: the first eight]")
                .value_delimiter(',')
                .value_parser(check),
            option("fluent", "NAME = START, STOP", "An atom that is true from where START holds to where STOP does")
                .value_parser(text(Statement::Fluent)),
            option("fair", "ATOM", "Keep only the runs on which this is true infinitely often")
                .value_parser(text(Statement::Fair)),
        ]
    }
}

impl Family for PreprocessorFlag {
    fn options() -> Vec<Arg> {
        let option =
            |id, short, value, help| Arg::new(id).short(short).value_name(value).help(help).help_heading("C programs");
        vec![
            option("include", 'I', "DIR", "Look for headers in this folder")
                .value_hint(ValueHint::DirPath)
                .value_parser(clap::builder::PathBufValueParser::new().map(PreprocessorFlag::Include)),
            option("define", 'D', "NAME[=VALUE]", "Define a macro")
                .value_parser(StringValueParser::new().map(PreprocessorFlag::Define)),
            option("undefine", 'U', "NAME", "Undefine a macro")
                .value_parser(StringValueParser::new().map(PreprocessorFlag::Undefine)),
        ]
    }
}
