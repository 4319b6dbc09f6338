//! `cverify model`: prints the model of a program.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cverify::Budget;
use cverify::load::{Input, Loaded, environment, load};
use cverify::source::Sources;
use cverify::states::{aldebaran, net_of};
use cverify::verify::{Engine, Options, verify};
use cverify_model::text::print_model;
use cverify_petri::{ParameterisedGraph, unfold, write_dot, write_markings, write_pnml, write_prefix};

use super::arguments::InputArguments;
use super::destination::{self, Kind};
use super::limits::Limits;
use super::{Status, output};

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// The form to print
    #[arg(long, value_name = "FORM", default_value = "text")]
    emit: Form,
    /// For the boolean program: a condition to keep a variable for
    #[arg(long = "predicate", value_name = "CONDITION")]
    predicates: Vec<String>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// The transition model, which cverify reads back from a .model file
    Text,
    /// The boolean program for the given predicates, or for those with which a property is decided
    Boolean,
    /// A Petri net of the program's control and synchronisation
    Pnml,
    /// That net, drawn for Graphviz
    Dot,
    /// A complete prefix of that net's unfolding, drawn for Graphviz
    Unfolding,
    /// For a net: its markings, with "at least" where there may be any number of tokens, drawn for Graphviz
    Markings,
    /// The graph of reachable states, in Aldebaran format
    Aut,
    /// For --env linux: the C that is generated to stand for the kernel around the driver
    Environment,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let (limits, path) = (arguments.limits.clone(), arguments.output.clone());
    let kind = match arguments.emit {
        Form::Text | Form::Boolean => Kind::Model,
        Form::Pnml => Kind::Pnml,
        Form::Dot | Form::Unfolding | Form::Markings => Kind::Dot,
        Form::Aut => Kind::Aut,
        Form::Environment => Kind::Environment,
    };
    destination::check(&arguments.input.files, [(path.as_deref(), kind)])?;
    let text = limits.supervise(&limits.budget(), move |budget| emit(&arguments, budget))?;
    path.map_or_else(|| output::print(&text), |path| output::write_file(&path, &text)).map(|()| Status::Success)
}

fn emit(arguments: &Arguments, budget: &Budget) -> Result<String> {
    let input = arguments.input.input(budget);
    let model = || load(&input).map(|loaded| loaded.model);
    match arguments.emit {
        Form::Text => {
            let model = model()?;
            let sources = Sources::new(&model.files);
            Ok(print_model(&model, &|span| sources.line(span)))
        }
        Form::Pnml => Ok(write_pnml(&net_of(&model()?, budget)?)),
        Form::Dot => Ok(write_dot(&net_of(&model()?, budget)?)),
        Form::Unfolding => {
            let net = net_of(&model()?, budget)?;
            let prefix = unfold(&net, budget);
            budget.check()?;
            Ok(write_prefix(&net, &prefix?))
        }
        Form::Markings => {
            let Loaded { model, origin, .. } = load(&Input { takes_origin: !input.tokens.is_empty(), ..input })?;
            let net = net_of(&model, budget)?;
            let graph = ParameterisedGraph::new(&net, &origin.growing, 1, budget)?;
            Ok(write_markings(&net, &graph.context("the net has too many markings to draw")?))
        }
        Form::Aut => Ok(aldebaran(&model()?, budget)?),
        Form::Environment => {
            ensure!(
                input.program.linux && input.is_c(),
                "only C files that are read with --env linux have an environment"
            );
            Ok(environment(&input)?)
        }
        Form::Boolean => boolean_program(arguments, budget),
    }
}

fn boolean_program(arguments: &Arguments, budget: &Budget) -> Result<String> {
    let input = Input { predicates: arguments.predicates.clone(), ..arguments.input.input(budget) };
    let Loaded { model, predicates, .. } = load(&input)?;
    if arguments.input.property_names().next().is_none() || !predicates.is_empty() {
        let program = cverify_refine::boolean_model(&model, &predicates, budget);
        budget.check()?;
        return Ok(print_model(&program?, &|_| None));
    }
    ensure!(model.properties.len() == 1, "each property has a boolean program of its own: name only one");
    let decide = |options: Options| {
        anyhow::Ok(verify(&model, &Options { abandons_threads: true, ..options }, budget)?.remove(0))
    };
    // Guessed invariants are predicates that refinement alone may never find.
    let proof = decide(Options { engine: Engine::Cegar, keep_proofs: true, ..Options::default() })?.proof;
    let (engine, earlier_proof) = (Engine::CegarSymbolic, Some(proof.into()));
    let mut decision = decide(Options { engine, earlier_proof, keep_boolean_programs: true, ..Options::default() })?;
    budget.check()?;
    let reason = decision.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    let last = decision.rounds.pop().and_then(|round| round.boolean_program);
    last.with_context(|| format!("no abstraction was made for `{}`{reason}", decision.property))
}
