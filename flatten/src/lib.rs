//! From a model and one question to the smallest [`System`] that answers it alike.
//!
//! Inlining expands calls and threads, up to bounds. The question becomes edges and variables. Then passes that each
//! keep the answer run until the system stops shrinking. Every run of the system maps back to a run of the model
//! ([`Flat::witness`]); every run of the model that passes no [`BoundReached`] has an equivalent in the system.

mod arrays;
mod commute;
mod constants;
mod contexts;
mod inline;
mod intervals;
mod known;
mod lift;
mod merge;
mod observe;
mod sharing;
mod slice;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;
mod tidy;
mod tuning;
mod unroll;
mod wait_cycle;

use std::collections::BTreeSet;

use cverify_model::{
    BoundReached, Budget, Check, Ctl, Expr, Ltl, Model, ProcessId, Query, Span, Stop, System, VarId, Variable,
};
use tuning::MAX_ROUNDS;

pub use commute::{Preference, Refutes};
pub use known::value_in;
pub use merge::is_total;

/// The most nodes that inlining may make.
const MAX_NODES: usize = 600_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// No fault violates this check.
    Faults(Check),
    /// No reachable state makes this atom true.
    Never(Expr),
    /// No state has a thread that waits while none can move.
    Deadlock,
    /// No threads wait in a cycle for each other's locks or ends.
    WaitCycle,
    Race,
    Leak,
    Ctl(Ctl),
    Ltl(Ltl),
    /// Nothing is asked and nothing may be left out: for counting or exporting states.
    StateSpace,
}

impl Question {
    /// For the log.
    pub fn name(&self) -> &'static str {
        match self {
            Question::Faults(check) => check.name(),
            Question::Never(_) => "reachability",
            Question::Deadlock | Question::WaitCycle => "deadlock",
            Question::Race => "race",
            Question::Leak => "leak",
            Question::Ctl(_) => "CTL",
            Question::Ltl(_) => "LTL",
            Question::StateSpace => "states",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Options {
    /// The most calls of one procedure on a stack, for recursion that constants do not end.
    pub depth: u32,
    /// The most threads that one thread starts in one procedure, for loops that constants do not end.
    pub threads: u32,
    /// Instead of that bound, let a process and its replica stand for any number of such threads.
    pub replicate: bool,
    /// The most contexts of a run.
    pub contexts: Option<u32>,
    /// Make each cut an `Error` node, so that a safety query that holds covers every run of the model.
    pub cuts_are_errors: bool,
    /// Keep each of the model's steps a step of its own.
    pub exact_steps: bool,
    /// Places whose faults are not to count, such as those that are known already.
    pub ignored_sites: BTreeSet<Span>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            depth: 2,
            threads: 2,
            replicate: false,
            contexts: None,
            cuts_are_errors: false,
            exact_steps: false,
            ignored_sites: BTreeSet::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlattenError {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("inlining the program's calls gives more than {MAX_NODES} locations")]
    TooLarge,
    #[error("the formula counts steps, and a thread's first step may block or fail")]
    InexactSteps,
}

#[derive(Clone, Debug)]
pub struct Flat {
    pub system: System,
    pub query: Query,
    /// Pairs of processes with the same code. Each pair stands for any number of threads, each with its own `locals`.
    pub replicated: Vec<[ProcessId; 2]>,
    /// For each variable, the model's global that gives it its initial value.
    sources: Vec<Option<Source>>,
    /// Variables whose values matter in every state, besides those of the query.
    pinned: Vec<VarId>,
    /// For each spawned process, the variable that says that it has been started.
    started: Vec<Option<VarId>>,
    /// Its model is another system, and the procedure of each origin is the process that takes it there.
    is_sequentialised: bool,
}

#[derive(Clone, Copy, Debug)]
struct Source {
    variable: VarId,
    cell: Option<u128>,
}

pub fn flatten(model: &Model, question: &Question, options: &Options, budget: &Budget) -> Result<Flat, FlattenError> {
    let inlined = inline::inline(model, options, *question == Question::Leak, budget)?;
    let mut flat = observe::observe(model, inlined, question, options);
    tracing::debug!(question = question.name(), edges = flat.system.edges().count(), "inlined");
    let counts_steps = match question {
        Question::Ctl(formula) => formula.uses_next(),
        Question::Ltl(formula) => formula.uses_next(),
        _ => false,
    };
    let exact_steps = counts_steps || options.exact_steps || *question == Question::StateSpace;
    if exact_steps && !merge::absorb_starts(&mut flat) && counts_steps {
        return Err(FlattenError::InexactSteps);
    }
    flat.simplify(exact_steps, budget)?;
    if let Some(most) = options.contexts {
        contexts::limit(&mut flat, most, options.cuts_are_errors);
    }
    Ok(flat)
}

impl Flat {
    fn simplify(&mut self, exact_steps: bool, budget: &Budget) -> Result<(), Stop> {
        let (mut before, mut has_used_intervals) = ((0, 0, 0), false);
        for _ in 0..MAX_ROUNDS {
            tidy::remove_useless_nodes(self);
            slice::remove_irrelevant_variables(self);
            if !exact_steps {
                merge::merge_steps(self, budget)?;
            }
            slice::remove_dead_assignments(self, budget)?;
            let size = self.size();
            tracing::debug!(variables = size.0, edges = size.1, "sliced and merged");
            let is_settled = size == before && !unroll::unroll_counted_loops(self, budget)?;
            if is_settled
                && (std::mem::replace(&mut has_used_intervals, true) || !intervals::decide_comparisons(self, budget)?)
            {
                break;
            }
            before = size;
            constants::propagate(self, budget)?;
            arrays::split(self);
        }
        tidy::remove_useless_nodes(self);
        slice::remove_irrelevant_variables(self);
        name_uniquely(&mut self.system.variables);
        Ok(())
    }

    fn size(&self) -> (usize, usize, u64) {
        let expressions = self.system.edges().flat_map(|edge| edge.expressions());
        (self.system.variables.len(), self.system.edges().count(), expressions.map(|it| u64::from(it.size())).sum())
    }

    /// The places where the system's runs stop and the model's go on. Whether a run gets there is not known.
    pub fn cuts(&self) -> BTreeSet<(BoundReached, Span)> {
        let nodes = self.system.processes.iter().flat_map(|process| &process.nodes);
        nodes.filter_map(|node| Some((node.cut.clone()?, node.span))).collect()
    }

    /// The variable that says that a spawned process has been started.
    pub fn started(&self, process: ProcessId) -> Option<VarId> {
        self.started[process]
    }

    fn with_replica(&self, process: ProcessId) -> impl Iterator<Item = ProcessId> + use<> {
        [process].into_iter().chain(self.replicated.iter().find(|pair| pair[0] == process).map(|pair| pair[1]))
    }

    fn add_variable(&mut self, variable: Variable, source: Option<Source>) -> VarId {
        self.sources.push(source);
        VarId::push(&mut self.system.variables, variable)
    }

    /// What the query and fairness look at.
    fn observations(&self) -> Vec<Expr> {
        [self.query.atoms(), self.system.fairness.recurring.clone()].concat()
    }

    /// For each variable, whether its value matters in every state.
    fn observed(&self) -> Vec<bool> {
        let mut observed = vec![false; self.system.variables.len()];
        let of_heap = self.system.heap.iter().flat_map(|heap| heap.variables());
        let of_query = self.observations().into_iter().flat_map(Expr::variables);
        of_query.chain(of_heap).chain(self.pinned.iter().copied()).for_each(|variable| observed[variable] = true);
        observed
    }

    /// Rewrites every expression of the system and of the query.
    fn map_expressions(&mut self, map: &mut dyn FnMut(Expr) -> Expr) {
        for process in &mut self.system.processes {
            process.edges.iter_mut().for_each(|edge| edge.map_expressions(map));
            process.nodes.iter_mut().flat_map(|node| &mut node.accesses).for_each(|access| access.map_expressions(map));
        }
        self.system.fairness.recurring.iter_mut().for_each(|atom| *atom = map(*atom));
        self.query = self.query.map_atoms(map);
    }

    /// Every expression that is not an edge's: those of the query, of fairness and of accesses.
    fn expressions_outside_edges(&self) -> Vec<Expr> {
        let accesses = self.system.processes.iter().flat_map(|process| process.access_expressions());
        accesses.chain(self.observations()).collect()
    }
}

fn name_uniquely(variables: &mut [Variable]) {
    let mut uses = rustc_hash::FxHashMap::<String, usize>::default();
    for variable in variables {
        let count = uses.entry(variable.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            variable.name += &format!("#{count}");
        }
    }
}
