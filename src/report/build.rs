//! Makes a report from a model and the decisions on it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use cverify_model::{Ctl, LockEventKind, Ltl, Model, Round, Span, Specification, TraceStep};
use indexmap::IndexMap;

use super::{
    Answer, Evidence, Invariant, Iteration, OpenSite, Position, PropertyResult, Repeats, Report, SCHEMA, Sites, Step,
    Trace, TraceInput,
};
use crate::source::{Sources, printable};
use crate::verify::{Basis, Decision, Tally, Verdict};

/// Generated code can have lines of any length, and each step repeats its line.
const MAX_SOURCE_CHARACTERS: usize = 200;

impl Report {
    /// `files` are those that the user named.
    pub fn new(files: &[PathBuf], model: &Model, decisions: &[Decision]) -> Report {
        let builder = Builder::new(model);
        Report {
            schema: SCHEMA,
            files: files.iter().map(|file| file.to_string_lossy().into()).collect(),
            assumptions: model.assumptions.clone(),
            not_run: Vec::new(),
            call_depth: None,
            results: decisions.iter().flat_map(|decision| builder.results(decision)).collect(),
        }
    }
}

impl Trace {
    pub fn new(model: &Model, trace: &cverify_model::Trace) -> Trace {
        Builder::new(model).trace(trace)
    }
}

impl From<&Verdict> for Answer {
    fn from(verdict: &Verdict) -> Answer {
        match verdict {
            Verdict::Holds => Answer::Holds,
            Verdict::Violated => Answer::Violated,
            Verdict::Unknown(_) => Answer::Unknown,
        }
    }
}

impl From<Basis> for Evidence {
    fn from(basis: Basis) -> Evidence {
        Evidence { kind: basis.kind.into(), checked: basis.is_checked }
    }
}

pub(super) fn lock_event((kind, name): &(LockEventKind, String)) -> String {
    match kind {
        LockEventKind::Acquire => format!("acquires {name}"),
        LockEventKind::AcquireShared => format!("acquires {name} for reading"),
        LockEventKind::Release => format!("releases {name}"),
    }
}

fn counts(statistics: &[(&'static str, u64)]) -> IndexMap<String, u64> {
    statistics.iter().map(|&(name, count)| (name.into(), count)).collect()
}

fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

pub(super) struct Builder<'a> {
    model: &'a Model,
    sources: Sources<'a>,
}

impl<'a> Builder<'a> {
    pub fn new(model: &'a Model) -> Builder<'a> {
        Builder { model, sources: Sources::new(&model.files) }
    }

    fn results(&self, decision: &Decision) -> Vec<PropertyResult> {
        let invariant =
            |(span, condition): &(Span, String)| Invariant { at: self.position(*span), condition: condition.clone() };
        let mut first = PropertyResult {
            property: decision.property.clone(),
            verdict: (&decision.verdict).into(),
            evidence: decision.evidence.map(Evidence::from),
            agreeing: decision.agreeing.iter().map(|&name| name.into()).collect(),
            engine: decision.engine.into(),
            reason: decision.reason.clone(),
            notes: decision.trace.iter().flat_map(|trace| trace.notes.clone()).collect(),
            trace: decision.trace.as_ref().map(|trace| self.trace(trace)),
            sites: decision.sites.as_ref().map(|tally| self.sites(tally)),
            progress: if decision.evidence.is_none() { decision.progress.clone() } else { Default::default() },
            obstacles: Vec::new(),
            advice: Vec::new(),
            raced_on: decision.trace.as_ref().and_then(|trace| self.raced_on(trace)),
            holds_but_for: decision.holds_but_for.map(|check| check.name().into()),
            may_have_more: decision.may_have_more,
            accepted: None,
            iterations: decision.rounds.iter().map(|round| self.iteration(round)).collect(),
            invariants: decision.invariants.iter().map(invariant).collect(),
            warnings: decision.warnings.clone(),
            statistics: counts(&decision.statistics),
            seconds: seconds(decision.time),
        };
        if self.is_about_the_start(&decision.property) {
            first.warnings.push("without a temporal operator, the formula is about the initial state alone".into());
        }
        let others = decision.other_sites.iter().map(|trace| PropertyResult {
            verdict: Answer::Violated,
            engine: decision.engine.into(),
            evidence: Some(Evidence { kind: "run".into(), checked: true }),
            reason: trace.finding.clone(),
            notes: trace.notes.clone(),
            trace: Some(self.trace(trace)),
            raced_on: self.raced_on(trace),
            ..PropertyResult::unknown(&decision.property, "")
        });
        std::iter::once(first).chain(others).collect()
    }

    fn raced_on(&self, trace: &cverify_model::Trace) -> Option<String> {
        Some(self.model.variables[trace.raced?].name.clone())
    }

    fn sites(&self, tally: &Tally) -> Sites {
        let open = tally.open.iter().map(|(span, what)| OpenSite { at: self.position(*span), what: what.clone() });
        Sites { proved: tally.proved, open: open.collect() }
    }

    fn is_about_the_start(&self, name: &str) -> bool {
        let mut named = self.model.properties.iter().filter(|property| property.name == name);
        named.any(|it| matches!(it.specification, Specification::Ctl(Ctl::Atom(_)) | Specification::Ltl(Ltl::Atom(_))))
    }

    pub fn position(&self, span: Span) -> Position {
        let source = self.sources.line(span).unwrap_or_default().trim();
        Position {
            file: self.model.files.get(span.file.index()).cloned().unwrap_or_default(),
            line: span.line,
            column: span.column,
            source: printable(&format!("{source:.MAX_SOURCE_CHARACTERS$}")),
        }
    }

    fn trace(&self, trace: &cverify_model::Trace) -> Trace {
        let input = |it: &cverify_model::TraceInput| TraceInput {
            at: self.position(it.span),
            name: it.name.clone(),
            value: it.value.clone(),
        };
        Trace {
            steps: trace.steps.iter().map(|step| self.step(step)).collect(),
            loop_start: trace.loop_start,
            stops: trace.stops,
            start: trace.start.iter().filter_map(|it| Some((it.name.clone(), it.value.clone()?))).collect(),
            inputs: trace.inputs.iter().map(input).collect(),
        }
    }

    fn step(&self, step: &TraceStep) -> Step {
        Step {
            thread: step.thread,
            function: step.function.clone(),
            depth: step.depth,
            at: self.position(step.span),
            values: step.values.iter().cloned().collect(),
            called_by: step.called_by.clone(),
            fails: step.fails,
            fired: step.fired.clone(),
            locks: step.locks.iter().map(lock_event).collect(),
            omitted_before: NonZeroUsize::new(step.omitted_before),
            repeats: step.repeats.map(Repeats::from),
        }
    }

    fn iteration(&self, round: &Round) -> Iteration {
        Iteration {
            path: round.path.iter().map(|span| span.line).collect(),
            spurious: round.spurious,
            conflict: round.conflict.iter().map(|&span| self.position(span)).collect(),
            new_predicates: round.new_predicates.clone(),
            ranking_functions: round.ranking_functions.clone(),
            boolean_program: round.boolean_program.clone(),
            statistics: counts(&round.statistics),
            seconds: seconds(round.time),
        }
    }
}
