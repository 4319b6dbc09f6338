//! One question about a model, with the flat systems that its strategies share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cverify_analysis::CallGraph;
use cverify_flatten::{self as flatten, Flat, FlattenError, Question, flatten};
use cverify_model::interpreter::{Claim, Rejection, replay_keeping};
use cverify_model::{Budget, Check, Expr, Ltl, Model, Span, Trace, Witness};

use super::absint::Analysis;
use super::finding::Finding;
use super::graphs::Exploration;
use super::guided::SharedSearch;
use super::nets::SharedNet;
use super::{Engine, Options, sites};

/// What the jobs about one model have in common.
#[derive(Clone)]
pub struct Shared {
    pub search: SharedSearch,
    pub analysis: Arc<Analysis>,
    pub graphs: Arc<Exploration>,
    /// Present if the strategies for nets are to be used.
    pub net: Option<Arc<SharedNet>>,
}

impl Shared {
    pub fn of(model: &Arc<Model>) -> Shared {
        Shared {
            search: SharedSearch::default(),
            analysis: Arc::new(Analysis::of(model)),
            graphs: Arc::new(Exploration::of(model)),
            net: None,
        }
    }
}

type Slot = Arc<Mutex<Option<Result<Arc<Flat>, FlattenError>>>>;

pub struct Job {
    pub model: Arc<Model>,
    pub question: Question,
    pub options: Options,
    /// Places whose faults are known already.
    pub ignored_sites: BTreeSet<Span>,
    pub shared: Shared,
    /// An answer that a run could show counts only with one.
    pub needs_run: bool,
    /// The guided search has had its turn at a question that includes this one.
    pub is_searched: bool,
    /// What the strategies said that gave up for good in a quick pass.
    pub given_up: Mutex<Vec<Finding>>,
    /// By their bounds, and whether the closed sites are left out.
    flats: Mutex<BTreeMap<(flatten::Options, bool), Slot>>,
    lean: OnceLock<Option<Model>>,
}

impl Job {
    pub fn new(model: &Arc<Model>, question: Question, options: &Options, shared: &Shared) -> Job {
        let (model, options, shared) = (model.clone(), options.clone(), shared.clone());
        Job {
            model,
            question,
            options,
            ignored_sites: BTreeSet::new(),
            shared,
            needs_run: false,
            is_searched: false,
            given_up: Mutex::default(),
            flats: Mutex::default(),
            lean: OnceLock::new(),
        }
    }

    /// For engines that slice nothing: the model without what only another question needs.
    pub fn lean_model(&self) -> &Model {
        if self.question == Question::Faults(Check::Uninit) {
            return &self.model;
        }
        self.lean.get_or_init(|| cverify_frontend::without_shadows(&self.model)).as_ref().unwrap_or(&self.model)
    }

    /// Another question, or the same one afresh, about the same model.
    pub fn asking(&self, question: Question) -> Job {
        Job::new(&self.model, question, &self.options, &self.shared)
    }

    pub fn is_safety(&self) -> bool {
        !matches!(self.question, Question::Ctl(_) | Question::Ltl(_))
    }

    pub fn is_built_in(&self) -> bool {
        self.is_safety() && !matches!(self.question, Question::Never(_) | Question::StateSpace)
    }

    pub fn is_recursive(&self) -> bool {
        CallGraph::of(&self.model).has_recursion()
    }

    pub fn asks_for_termination(&self) -> bool {
        self.question == Question::Ltl(Ltl::Atom(Expr::terminated()).eventually())
    }

    /// The bounds on recursion and threads at a level of deepening, with cuts as errors.
    pub fn bounds(&self, level: u32) -> flatten::Options {
        flatten::Options {
            depth: 2 << level,
            threads: (2 + level % 2) << (level / 2),
            replicate: false,
            contexts: self.options.contexts.map(|most| u32::try_from(most).unwrap_or(u32::MAX)),
            cuts_are_errors: self.is_safety(),
            exact_steps: self.options.bound.is_some() || !self.options.reductions.merge,
            ignored_sites: self.ignored_sites.clone(),
        }
    }

    /// The first engine to ask for a system makes it, and the others wait.
    pub fn flat(&self, bounds: &flatten::Options, budget: &Budget) -> Result<Arc<Flat>, FlattenError> {
        // An engine that the user has named, or that is compared with others, decides alone.
        let is_helped = self.options.engine == Engine::Auto && self.options.compare.is_none() && self.is_safety();
        let found = self.shared.analysis.finest().filter(|_| is_helped);
        let key = (bounds.clone(), found.is_some());
        let slot = self.flats.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_none_or(|earlier| matches!(earlier, Err(FlattenError::Stopped(_)))) {
            let reduced = found.map(|found| sites::reduced(&self.model, &found, self.question != Question::Race));
            *slot =
                Some(flatten(reduced.as_ref().unwrap_or(&self.model), &self.question, bounds, budget).map(Arc::new));
        }
        slot.clone().expect("it has just been filled")
    }

    pub fn replay(&self, witness: &Witness) -> Result<Trace, Rejection> {
        let claim = match &self.question {
            Question::Faults(check) => Claim::ViolatesElsewhere(*check, &self.ignored_sites),
            Question::Never(bad) => Claim::Reaches(*bad),
            Question::Deadlock | Question::WaitCycle => Claim::Violates(Check::Deadlock),
            Question::Race => Claim::Violates(Check::Race),
            Question::Leak => Claim::Violates(Check::Leak),
            Question::Ltl(formula) => Claim::Refutes(formula),
            Question::Ctl(_) | Question::StateSpace => Claim::IsRun,
        };
        replay_keeping(&self.model, witness, claim, self.options.kept_steps())
    }
}
