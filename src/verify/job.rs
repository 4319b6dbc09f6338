//! One question about a model, with the flat systems that the engines share and the judge of their evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cverify_analysis::CallGraph;
use cverify_checker::guided::guess_behind;
use cverify_flatten::{self as flatten, Flat, FlattenError, Question, flatten};
use cverify_model::interpreter::{Claim, Rejection, replay_keeping};
use cverify_model::text::Printer;
use cverify_model::{Budget, Check, Expr, Ltl, Model, Outcome, Query, Span, Trace, Verdict, Witness};

use super::Options;
use super::finding::{Finding, Obstacle};
use super::guided::{SharedSearch, is_built_in};

type Slot = Arc<Mutex<Option<Result<Arc<Flat>, FlattenError>>>>;

pub struct Job {
    pub model: Arc<Model>,
    pub question: Question,
    pub options: Options,
    /// Places whose faults are known already.
    pub ignored_sites: BTreeSet<Span>,
    pub search: SharedSearch,
    flats: Mutex<BTreeMap<flatten::Options, Slot>>,
    lean: OnceLock<Option<Model>>,
}

impl Job {
    pub fn new(model: &Arc<Model>, question: Question, options: &Options, search: &SharedSearch) -> Job {
        let (model, options, search) = (model.clone(), options.clone(), search.clone());
        Job {
            model,
            question,
            options,
            ignored_sites: BTreeSet::new(),
            search,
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
        Job::new(&self.model, question, &self.options, &self.search)
    }

    pub fn is_safety(&self) -> bool {
        !matches!(self.question, Question::Ctl(_) | Question::Ltl(_))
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
        let slot = self.flats.lock().unwrap_or_else(PoisonError::into_inner).entry(bounds.clone()).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_none_or(|earlier| matches!(earlier, Err(FlattenError::Stopped(_)))) {
            *slot = Some(flatten(&self.model, &self.question, bounds, budget).map(Arc::new));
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

    /// A violation, if the interpreter confirms the witness.
    pub fn judge_witness(&self, witness: &Witness) -> Finding {
        match self.replay(witness) {
            Ok(trace) => {
                self.doubt(&trace).unwrap_or(Finding { trace: Some(trace), ..Finding::new(Verdict::Violated) })
            }
            Err(Rejection::Unsupported(span, what)) => {
                let reason = format!("{}: {what}", self.model.place(span));
                Finding::blocked(Obstacle::Unsupported(span, what), reason)
            }
            Err(why) => Finding::faulty(format!("the interpreter rejected an engine's run: {why}")),
        }
    }

    /// Where a run shows the verdict only by a result that is not computed, or by what a driver's environment has guessed.
    fn doubt(&self, trace: &Trace) -> Option<Finding> {
        let (site, is_driver) = (trace.fault_site, self.options.is_driver);
        let is_assertion = matches!(self.question, Question::Faults(Check::Assert | Check::ErrorCall));
        let is_at_site = |span: Span| site.is_some_and(|site| (site.file, site.line) == (span.file, span.line));
        let is_conditional = || self.model.transitions().any(|step| is_at_site(step.span) && !step.guard.is_true());
        // In a driver, a bare `BUG()` that a run gets to and a property of the user's are reported all the same.
        if is_driver && (!is_built_in(&self.question) || (is_assertion && !is_conditional())) {
            return None;
        }
        let counts = |branch| !is_driver || (is_assertion && is_at_site(branch));
        let guess = guess_behind(&self.model, &trace.witness, site, counts)?;
        let place = self.model.place(trace.steps.last()?.span);
        let finding = trace.finding.as_deref().unwrap_or("a run decides the property");
        let reason = format!("{place}: perhaps {finding}, but that rests on a guess at {guess}");
        Some(Finding::blocked(Obstacle::Guess, reason))
    }

    /// The outcome in the model's terms. The caller answers for the cuts of `flat`.
    pub fn judge(&self, flat: &Flat, outcome: Outcome) -> Finding {
        let is_ctl = matches!(flat.query, Query::Ctl(_));
        let mut finding = match (&outcome.verdict, &outcome.run) {
            (Verdict::Violated, None) if !is_ctl => Finding::faulty("an engine gave no run for a violation".into()),
            (Verdict::Unknown(_), _) | (_, None) => Finding::new(outcome.verdict),
            (_, Some(run)) => match self.judge_witness(&flat.witness(&self.model, run)) {
                confirmed if confirmed.is_decided() => Finding { verdict: outcome.verdict, ..confirmed },
                rejected => rejected,
            },
        };
        finding.is_from_every_start = flat.system.variables.iter().all(|variable| variable.initial.is_some());
        if self.options.keep_proofs {
            finding.proof = cverify_refine::SavedProof::of(&flat.system, &outcome.invariants);
        }
        let printer = Printer::new(&flat.system.variables);
        for invariant in outcome.invariants.iter().filter(|invariant| !invariant.condition.is_true()) {
            // With threads, a condition holds at one combination of places, and at no single line.
            if let ([process], [node]) = (&flat.system.processes[..], &invariant.control[..])
                && process.nodes[*node].span.line > 0
                && invariant.condition != Expr::bool(false)
            {
                finding.invariants.push((process.nodes[*node].span, printer.expression(invariant.condition)));
            }
        }
        let mut rounds = outcome.rounds;
        // Merged edges do not say which statement fails; the replayed trace does.
        if let (Query::Safety(_), Some(last), Some(trace)) = (&flat.query, rounds.last_mut(), &finding.trace) {
            last.path.extend(trace.steps.last().map(|step| step.span));
            last.path.dedup_by_key(|span| (span.file, span.line));
        }
        Finding { explanation: outcome.explanation, rounds, statistics: outcome.statistics, ..finding }
    }
}
