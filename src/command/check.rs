//! The main job: decide the properties of a program and report.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use anyhow::Result;
use clap::ValueEnum;
use cverify::load::{self, Contracts, Input, InputError, Litmus, Loaded};
use cverify::report::{self, Answer, CallDepth, Invocation, Report, Run, TextStyle};
use cverify::source::read_text;
use cverify::verify::{self, Decision, Engine, MemoryModel, SavedProof};
use cverify::{Budget, Model, Stop, Verdict};
use cverify_model::Specification;

use super::arguments::{InputArguments, Reduction, reductions};
use super::destination::{self, Format, Kind};
use super::early::Early;
use super::format::FormatArguments;
use super::limits::Limits;
use super::{Status, cache, output, stop_behind};

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    pub input: InputArguments,
    #[command(flatten)]
    search: SearchArguments,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    output: OutputArguments,
    #[arg(long = cache::OPTION, hide = true)]
    cache_folder: Option<PathBuf>,
}

/// What the work ends with.
enum Ended {
    /// With the functions that no run enters.
    Decided(Vec<Decision>, Vec<String>),
    Cached(cache::Entry),
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Search")]
struct SearchArguments {
    /// How to decide; auto chooses and combines the others
    #[arg(long, value_name = "ENGINE", default_value = "auto")]
    engine: Engine,
    /// Run every engine that suits a question to its end, or for about MS milliseconds of counted work, and fail if
    /// two disagree
    #[arg(long, value_name = "MS", require_equals = true, conflicts_with = "engine")]
    compare: Option<Option<u32>>,
    /// What a read may see of other threads' writes [default: c11; lkmm for Linux; sc on one core]
    #[arg(long, value_name = "MODEL")]
    memory_model: Option<MemoryModelName>,
    /// Stop bounded checking at this many steps
    #[arg(long, value_name = "K")]
    bound: Option<usize>,
    /// Look only at runs with at most this many contexts (stretches of steps by one thread)
    #[arg(long, value_name = "K")]
    contexts: Option<NonZeroUsize>,
    /// Report a counterexample with the fewest contexts
    #[arg(long)]
    fewest_contexts: bool,
    /// The reductions that the explicit engine may use, separated by commas [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    reduction: Vec<Reduction>,
    /// Find every site at which a built-in check fails [default for sarif, junit and --report]
    #[arg(long)]
    all_sites: bool,
    /// The most engines to run at once
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the invariants of the safety proofs to this file
    #[arg(long, value_name = "FILE")]
    save_proof: Option<PathBuf>,
    /// Start from the invariants that --save-proof wrote; they are checked again, never trusted
    #[arg(long, value_name = "FILE")]
    load_proof: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum MemoryModelName {
    Sc,
    Tso,
    C11,
    Lkmm,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Output")]
struct OutputArguments {
    #[command(flatten)]
    format: FormatArguments,
    /// Also write a page on which to step through traces and rounds of refinement
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Save the first counterexample's inputs and schedule, for `cverify replay`
    #[arg(long, value_name = "FILE")]
    save_trace: Option<PathBuf>,
    /// Print each round of refinement
    #[arg(long)]
    iterations: bool,
    /// Print the invariants of each proof
    #[arg(long)]
    invariants: bool,
    /// Print each engine's counts and times
    #[arg(long)]
    statistics: bool,
    /// Print every step of a long trace
    #[arg(long)]
    full_trace: bool,
}

impl Arguments {
    fn check_destinations(&self) -> Result<()> {
        let outputs = [
            (self.output.report.as_deref(), Kind::Page),
            (self.output.save_trace.as_deref(), Kind::Trace),
            (self.search.save_proof.as_deref(), Kind::Proof),
        ];
        destination::check(&self.input.files, outputs.into_iter().chain(self.output.format.destinations()))
    }

    /// The folder, and all but the input that a result depends on. `None` if the run is to write what is not kept.
    fn cache(&self, options: &verify::Options) -> Option<(PathBuf, String)> {
        let is_plain =
            self.output.save_trace.is_none() && self.search.save_proof.is_none() && self.search.load_proof.is_none();
        let settings = format!("{options:?} {:?} {}", self.limits.timeout, self.output.report.is_some());
        self.cache_folder.clone().filter(|_| is_plain).map(|folder| (folder, settings))
    }

    fn describe(&self, loaded: Option<&Loaded>, decisions: &[Decision], not_run: Vec<String>) -> Result<cache::Entry> {
        let nothing = Model::default();
        let model = loaded.map_or(&nothing, |loaded| &loaded.model);
        // A violation is certain whatever else a run may reach. In a driver the gap is the kernel model's, and no bad input.
        let is_refuted = decisions.iter().any(|decision| decision.verdict == Verdict::Violated);
        let unsupported = decisions.iter().find_map(|decision| decision.unsupported.as_ref());
        if let Some((span, what)) = unsupported.filter(|_| !is_refuted && !self.input.is_driver()) {
            let reached = InputError::at_line(model.file_of(*span), span.line, what);
            return Err(reached.with_gaps(loaded.map_or(&[], |loaded| &loaded.gaps)).into());
        }
        let call_depth = loaded.filter(|loaded| loaded.has_one_core).map(|_| CallDepth::of(model));
        let mut report = Report { not_run, call_depth, ..Report::new(&self.input.files, model, decisions) };
        report.accept_commented(loaded.map_or(&[], |loaded| &loaded.accepted));
        let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
        let invocation = Invocation { arguments, timeout: self.limits.timeout.0, memory_mib: self.limits.memory };
        report.advise(model, decisions, &invocation);
        let functions = loaded.map_or(&[][..], |loaded| &loaded.functions);
        let page = || report::html::render(model, decisions, &report, functions, &invocation);
        let page = self.output.report.is_some().then(page);
        Ok(cache::Entry { report, page })
    }

    fn options(&self, early: mpsc::Sender<(usize, Decision)>) -> verify::Options {
        let search = &self.search;
        verify::Options {
            engine: search.engine,
            compare: search.compare.map(|limit| limit.map_or(u64::MAX, |milliseconds| 1000 * u64::from(milliseconds))),
            abandons_threads: true,
            is_driver: self.input.is_driver(),
            memory_model: match search.memory_model {
                Some(MemoryModelName::Sc) => MemoryModel::Sequential,
                Some(MemoryModelName::Tso) => MemoryModel::Tso,
                Some(MemoryModelName::Lkmm) => MemoryModel::Lkmm,
                None if self.input.is_driver() => MemoryModel::Lkmm,
                Some(MemoryModelName::C11) | None => MemoryModel::C11,
            },
            assume_defined: self.input.assumes_defined(),
            named_functions: self.input.named_functions(),
            bound: search.bound,
            contexts: search.contexts.map(NonZeroUsize::get),
            fewest_contexts: search.fewest_contexts,
            reductions: reductions(&search.reduction),
            jobs: search.jobs.map(NonZeroUsize::get),
            all_sites: search.all_sites || self.output.format.lists_sites() || self.output.report.is_some(),
            full_traces: self.output.full_trace,
            keep_boolean_programs: self.output.report.is_some() || self.output.iterations,
            keep_proofs: search.save_proof.is_some(),
            earlier_proof: search.load_proof.as_deref().and_then(load_proof).map(Arc::new),
            early: Some(early),
        }
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    arguments.check_destinations()?;
    let (budget, baseline) = (arguments.limits.budget(), arguments.output.format.read_baseline()?);
    if arguments.input.is_run_by_kbuild() && !introduce_to_kbuild(&arguments, &budget)? {
        return Ok(Status::Success);
    }
    // What the work has achieved stays outside it, since it may have to be abandoned.
    let loaded: Arc<OnceLock<Loaded>> = Arc::default();
    let (sender, early) = mpsc::channel();
    let (input, mut options, slot) = (arguments.input.clone(), arguments.options(sender), Arc::clone(&loaded));
    let kept: Arc<OnceLock<PathBuf>> = Arc::default();
    let (cache, place) = (arguments.cache(&options), Arc::clone(&kept));
    // A saved run is one of the model.
    let takes_origin = arguments.output.save_trace.is_none();
    let names_memory_model = arguments.search.memory_model.is_some();
    let is_reworked = options.all_sites || options.fewest_contexts;
    let mut early = Early::new(early, &loaded, arguments.output.live_style(), is_reworked);
    let finished = arguments.limits.supervise_showing(
        &budget,
        || early.fresh_text(),
        move |budget| {
            budget.report("reading the input");
            let prefers_skeleton = options.engine == Engine::Auto && options.compare.is_none();
            let mut input = Input { takes_origin, prefers_skeleton, ..input.input_for_its_properties(budget) };
            if Litmus::is_in(&input) {
                let litmus = Litmus::read(&input)?;
                slot.get_or_init(|| Loaded { model: litmus.model.clone(), ..Loaded::default() });
                let memory = if names_memory_model { options.memory_model } else { litmus.memory_model() };
                return Ok(Ended::Decided(vec![verify::verify_litmus(&litmus, memory, budget)], Vec::new()));
            }
            let ready = load::load(&input)?;
            let loaded @ Loaded { model, .. } = slot.get_or_init(|| ready);
            budget.report("");
            options.all_sites |= !loaded.accepted.is_empty();
            if loaded.has_one_core && !names_memory_model {
                options.memory_model = MemoryModel::Sequential;
            }
            if input.program.contracts == Contracts::Ignored || !loaded.origin.is_exact() {
                let place = cache.map(|(folder, settings)| {
                    place.get_or_init(|| cache::place(&folder, &input.program.files, loaded, &settings))
                });
                if let Some(entry) = place.and_then(|place| cache::read(place)) {
                    return Ok(Ended::Cached(entry));
                }
                let (decisions, not_run) = verify::verify_program(loaded, &options, budget)?;
                return Ok(Ended::Decided(decisions, not_run));
            }
            if model.properties.iter().any(|property| !matches!(property.specification, Specification::Check(_))) {
                return Err(InputError::new("--modular takes built-in checks only, and no temporal formula").into());
            }
            input.program.contracts = Contracts::Summarised;
            Ok(Ended::Decided(
                verify::verify_modular(model, &load::load(&input)?.model, &options, budget)?,
                verify::never_called(loaded),
            ))
        },
    );
    let nothing = Model::default();
    let model = loaded.get().map_or(&nothing, |loaded| &loaded.model);
    let ended = finished.or_else(|error| {
        let stop = stop_behind(&error).ok_or(error)?;
        let mut decisions = undecided(&arguments.input, model, stop, &budget);
        early.fill_in(&mut decisions);
        anyhow::Ok(Ended::Decided(decisions, loaded.get().map(verify::never_called).unwrap_or_default()))
    })?;
    let (entry, decisions) = match ended {
        Ended::Cached(entry) => (entry, Vec::new()),
        Ended::Decided(decisions, not_run) => {
            let entry = arguments.describe(loaded.get(), &decisions, not_run)?;
            // With another share of the memory, or in peace, a later try may get further.
            if let Some(place) = kept.get().filter(|_| matches!(budget.check(), Ok(()) | Err(Stop::Time))) {
                cache::write(place, &entry);
            }
            (entry, decisions)
        }
    };
    let mut runs = [Run::from(entry.report)];
    arguments.output.format.apply_baseline(baseline, &mut runs)?;
    arguments.output.deliver(&runs, &early.printed)?;
    if let Some(path) = &arguments.search.save_proof {
        save_proof(path, &decisions)?;
    }
    if let Some((path, page)) = arguments.output.report.as_ref().zip(entry.page) {
        output::write_file(path, &page)?;
    }
    if let Some(path) = &arguments.output.save_trace {
        super::replay::save(path, &arguments.input.input(&budget).program_with_flags()?, model, &decisions)?;
    }
    let answer = runs[0].report.as_ref().map_or(Answer::Unknown, Report::outstanding);
    // kbuild stops at a checker that fails.
    Ok(if arguments.input.is_run_by_kbuild() && answer != Answer::Violated { Status::Success } else { answer.into() })
}

/// kbuild gives its checker every file, one at a time. Says whether this one is a module, which can be checked alone.
fn introduce_to_kbuild(arguments: &Arguments, budget: &Budget) -> Result<bool> {
    let input = arguments.input.input(budget);
    let is_module = arguments.limits.supervise(budget, move |_| Ok(load::is_module(&input)?))?;
    if !is_module {
        output::diagnose(
            "note",
            &format!("{} has no module_init, and is not checked", arguments.input.files[0].display()),
        );
    }
    Ok(is_module)
}

/// An unknown verdict on each property of the model or, if it was never made, of the command line.
fn undecided(input: &InputArguments, model: &Model, stop: Stop, budget: &Budget) -> Vec<Decision> {
    let (activity, progress) = (budget.progress(), budget.progress_by_engine());
    let reason =
        if activity.is_empty() || !progress.is_empty() { stop.to_string() } else { format!("{stop} while {activity}") };
    let candidates: [Vec<&str>; 2] =
        [model.properties.iter().map(|property| &*property.name).collect(), input.property_names().collect()];
    let names = candidates.into_iter().find(|names| !names.is_empty()).unwrap_or(vec!["all properties"]);
    names.into_iter().map(|name| Decision { progress: progress.clone(), ..Decision::unknown(name, &reason) }).collect()
}

/// A proof that cannot be used costs only the time that it would have saved.
fn load_proof(path: &Path) -> Option<SavedProof> {
    let read = read_text(path).map_err(|error| error.to_string());
    let proof = read.and_then(|text| SavedProof::from_text(&text).ok_or("it is damaged or of another version".into()));
    proof
        .map_err(|why| output::diagnose("warning", &format!("the proof in {} is not used: {why}", path.display())))
        .ok()
}

/// A run that proves nothing leaves an earlier file as it is.
fn save_proof(path: &Path, decisions: &[verify::Decision]) -> Result<()> {
    let mut proof = SavedProof::default();
    for decision in decisions.iter() {
        proof.merge(&decision.proof);
    }
    if proof.is_empty() {
        output::diagnose("warning", &format!("{} is not written: no proof needed an invariant", path.display()));
        return Ok(());
    }
    output::write_file(path, &proof.to_text())
}

impl OutputArguments {
    fn style(&self, colour: bool) -> TextStyle {
        let OutputArguments { iterations, invariants, statistics, full_trace, .. } = *self;
        TextStyle { colour, iterations, invariants, statistics, full_trace }
    }

    /// How to print results as they are decided, if standard output gets text.
    fn live_style(&self) -> Option<TextStyle> {
        self.format.prints_text().then(|| self.style(output::has_colour(&std::io::stdout())))
    }

    /// Standard output has had the results of the `printed` properties.
    fn deliver(&self, runs @ [run]: &[Run; 1], printed: &[String]) -> Result<()> {
        let report = run.report.as_ref().expect("it was made from one");
        self.format.deliver(runs, |format, screen| match (format, screen) {
            (Format::Json, _) => report::json(report),
            (_, None) => report::text(report, &self.style(false)),
            (_, Some(colour)) => {
                let mut rest = report.clone();
                rest.results.retain(|result| !printed.contains(&result.property));
                report::text(&rest, &self.style(colour))
            }
        })
    }
}
