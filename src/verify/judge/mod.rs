//! The judge: the only code that can make a verdict of `holds` or `violated`.
//!
//! An engine hands in evidence, with the kind of system that it is about. The judge checks what can be checked, apart
//! from the engine: the interpreter replays runs, and the proof checker takes invariants, summaries and recurrent sets.
//!
//! Invariant: an answer that needs every run stands only if the system has every run of the model, and one that runs
//! show only if the system has no others.

use std::collections::BTreeMap;
use std::ops::Deref;

use cverify_absint::Sites;
use cverify_checker::guided::guess_behind;
use cverify_flatten::{Flat, Question};
use cverify_model::interpreter::Rejection as FailedReplay;
use cverify_model::text::Printer;
use cverify_model::{
    Budget, Check, Evidence, Expr, InductiveProof, Input, Model, Outcome, Query, Run, Span, System, Trace, Witness,
};
use cverify_petri::Net;
use cverify_refine::proof::{Rejection, check_proof, check_recurrent_set, check_solution};
use cverify_refine::{SavedProof, Summaries};
use cverify_weak::explain::reordering;
use cverify_weak::litmus::Execution;
use cverify_weak::{MemoryModel, axioms};

use super::finding::{Finding, Obstacle};
use super::job::Job;
use super::sites::{self, Site, Survey};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Violated,
    /// With a sentence that says why.
    Unknown(String),
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Basis {
    pub kind: &'static str,
    /// Whether code other than the engine's has confirmed it.
    pub is_checked: bool,
}

/// A verdict that the judge has given. Other code can only say `unknown`.
#[derive(Clone, Debug)]
pub struct Ruling {
    verdict: Verdict,
    basis: Option<Basis>,
}

impl Ruling {
    pub fn unknown(reason: impl ToString) -> Ruling {
        Ruling { verdict: Verdict::Unknown(reason.to_string()), basis: None }
    }

    pub fn basis(&self) -> Option<Basis> {
        self.basis
    }
}

impl Deref for Ruling {
    type Target = Verdict;

    fn deref(&self) -> &Verdict {
        &self.verdict
    }
}

/// What the evidence is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// It has the runs of the model: no run reaches a cut, or that would violate the query.
    Exact(&'a Flat),
    /// It lacks the runs that go past its cuts.
    CutOff(&'a Flat),
    /// The net that the model is, with the atoms of the query and of fairness.
    Net(&'a Net, &'a [Expr]),
    /// Something with every run of the model, and perhaps more.
    OverApproximation,
}

fn ruled(holds: bool, kind: &'static str, is_checked: bool) -> Finding {
    let verdict = if holds { Verdict::Holds } else { Verdict::Violated };
    Finding::new(Ruling { verdict, basis: Some(Basis { kind, is_checked }) })
}

fn unless_rejected(check: Result<(), Rejection>, finding: impl FnOnce() -> Finding) -> Finding {
    match check {
        Ok(()) => finding(),
        Err(Rejection::Stopped(stop)) => stop.into(),
        Err(rejection) => Finding::unknown(format!("the evidence could not be confirmed: {rejection}")),
    }
}

/// Whether the claim stands in every system that has these runs and more.
pub fn is_shown_by_runs(question: &Question, holds: bool) -> bool {
    match question {
        // The step into a cut is none of the model's.
        Question::Ctl(formula) if formula.uses_next() => false,
        Question::Ctl(formula) if holds => formula.is_existential(),
        Question::Ctl(formula) => formula.is_universal(),
        _ => !holds,
    }
}

/// `method` names the argument behind an answer that leaves nothing to check.
pub fn judge(job: &Job, subject: Subject, outcome: Outcome, method: &'static str, budget: &Budget) -> Finding {
    let is_ctl = matches!(job.question, Question::Ctl(_));
    let is_universal = !matches!(&job.question, Question::Ctl(formula) if !formula.is_universal());
    let finding = match (subject, outcome.claim(), &outcome.evidence) {
        (_, Err(why), _) => Finding::unknown(why),
        (Subject::CutOff(_), Ok(holds), _) if !is_shown_by_runs(&job.question, holds) => {
            Finding::unknown("runs that are cut off could change the answer")
        }
        (Subject::OverApproximation, Ok(holds), _) if !holds || !is_universal => {
            Finding::unknown("the abstraction gave no proof")
        }
        (.., Evidence::Inductive(proof)) => {
            unless_rejected(check_proof(proof, budget), || inductive(job, subject, proof))
        }
        (.., Evidence::Counterexample(run)) if run.lasso.is_some_and(|lasso| lasso.recurrent) => {
            Finding::faulty("an engine gave a lasso that does not close, and no recurrent set".into())
        }
        (.., Evidence::Counterexample(run)) => judge_run(job, subject, run),
        (.., Evidence::Recurrent(run, set)) => unless_rejected(check_recurrent_set(set, budget), || {
            judge_run(job, subject, run).confirmed_as(ruled(false, "recurrent set", true))
        }),
        (_, Ok(holds), Evidence::Exhaustive { run: Some(run), .. }) if is_ctl => {
            judge_run(job, subject, run).confirmed_as(ruled(holds, method, false))
        }
        // The shortest run of a net can be too long to show.
        (_, Ok(holds), _) if holds || is_ctl || matches!(subject, Subject::Net(..)) => ruled(holds, method, false),
        _ => Finding::faulty("an engine gave no run for a violation".into()),
    };
    let Outcome { explanation, statistics, mut rounds, .. } = outcome;
    let mut is_from_every_start = false;
    if let Subject::Exact(flat) | Subject::CutOff(flat) = subject {
        is_from_every_start = flat.system.variables.iter().all(|variable| variable.initial.is_some());
        // Merged edges do not say which statement fails; the replayed trace does.
        if let (Query::Safety(_), Some(last), Some(trace)) = (&flat.query, rounds.last_mut(), &finding.trace) {
            last.path.extend(trace.steps.last().map(|step| step.span));
            last.path.dedup_by_key(|span| (span.file, span.line));
        }
    }
    Finding { explanation, statistics, rounds, is_from_every_start, ..finding }
}

/// For a run of one net out of many: with some number of tokens, or with just the bindings that the run fires.
pub fn judge_instance(
    job: &Job,
    net: &Net,
    atoms: &[Expr],
    outcome: Outcome,
    method: &'static str,
    budget: &Budget,
) -> Finding {
    let mut model = Model { properties: job.model.properties.clone(), ..net.to_model(&job.model.files[0]) };
    model.variables.iter_mut().zip(&job.model.variables).for_each(|(own, known)| own.hidden = known.hidden);
    let has_every_transition = job.shared.net.as_ref().is_some_and(|shared| shared.is_expanded());
    let instance = Job::new(&model.into(), job.question.clone(), &job.options, &job.shared);
    let mut finding = judge(&instance, Subject::Net(net, atoms), outcome, method, budget);
    // The search alone says which other bindings are enabled.
    finding.ruling.basis.iter_mut().for_each(|basis| basis.is_checked &= has_every_transition);
    if let Some((found, explanation)) =
        finding.trace.as_mut().and_then(|it| it.finding.as_mut()).zip(finding.explanation.as_ref())
    {
        *found = format!("{found}; {explanation}");
    }
    finding
}

pub fn judge_summaries(Summaries { horn, solution, round }: Summaries, budget: &Budget) -> Finding {
    let proved = || Finding { rounds: vec![round], ..ruled(true, "summaries", true) };
    unless_rejected(check_solution(&horn, &solution, budget), proved)
}

/// The abstract interpreter gives out only what its own checker has confirmed.
pub fn judge_sites(job: &Job, found: &Sites) -> Finding {
    let Some(survey) = sites::survey(job, found) else {
        return Finding::unknown("the question is not about sites");
    };
    let (count, open) = (survey.len(), sites::open(&survey).count());
    let finding = match open {
        0 => ruled(true, "thread-modular invariants", true),
        _ => Finding::unknown(format!("it leaves {open} of {count} sites open")),
    };
    Finding { statistics: vec![("sites", count as u64)], ..finding }
}

/// That the job holds, if each site that is open has a proof of its own.
pub fn judge_by_site(survey: &Survey, proofs: &BTreeMap<Site, Finding>) -> Option<Finding> {
    let own = sites::open(survey).map(|site| proofs.get(&site).filter(|it| it.holds())).collect::<Option<Vec<_>>>()?;
    let is_checked = own.iter().all(|it| it.ruling.basis.is_some_and(|basis| basis.is_checked));
    Some(Finding { engine: own.last()?.engine, ..ruled(true, "a proof for each site", is_checked) })
}

fn judge_run(job: &Job, subject: Subject, run: &Run) -> Finding {
    match subject {
        Subject::Exact(flat) | Subject::CutOff(flat) => judge_witness(job, &flat.witness(&job.model, run)),
        // Engines compare markings without the places that nothing reads, or up to a cap.
        Subject::Net(net, atoms) => judge_witness(job, &net.repeating(run, atoms).as_ref().unwrap_or(run).to_witness()),
        Subject::OverApproximation => Finding::unknown("a run of an abstraction shows nothing"),
    }
}

/// A violation, if the interpreter confirms the witness.
pub fn judge_witness(job: &Job, witness: &Witness) -> Finding {
    let kind = if witness.lasso.is_some() { "lasso" } else { "run" };
    match job.replay(witness) {
        Ok(trace) => doubt(job, &trace).unwrap_or(Finding { trace: Some(trace), ..ruled(false, kind, true) }),
        Err(FailedReplay::Unsupported(span, what)) => Finding::unsupported(&job.model, span, what),
        Err(why) => Finding::faulty(format!("the interpreter rejected an engine's run: {why}")),
    }
}

/// A violation, if the run is an ordinary one, or else if the interpreter and the memory model's axioms both confirm it.
pub fn judge_weak_run(job: &Job, model: &Model, run: &cverify_weak::run::Run) -> Finding {
    if let Some(ordinary) =
        run.interleaved.as_ref().map(|witness| judge_witness(job, witness)).filter(Finding::is_final)
    {
        return ordinary;
    }
    if job.options.memory_model == MemoryModel::Sequential && run.race().is_none() {
        return Finding::unknown("an execution graph violates it, but no interleaving was made of that");
    }
    let (mut trace, labels) = match run.confirm(model, job.options.memory_model) {
        Ok(confirmed) => confirmed,
        Err(why) => return Finding::faulty(format!("an execution graph was rejected: {why}")),
    };
    if let Some(guess) = &trace.guess {
        return Finding::blocked(
            Obstacle::Guess,
            format!("a run under weak memory violates it, but that rests on {}{guess}", Input::GUESS),
        );
    }
    trace.notes = reordering(&run.graph, &labels);
    Finding { trace: Some(trace), ..ruled(false, "execution graph", true) }
}

/// On a search of execution graphs that has ended without a violation.
pub fn judge_exploration(job: &Job, unsupported: Option<(Span, String)>, doubt: Option<String>) -> Finding {
    match (unsupported, doubt) {
        (Some((span, what)), _) => Finding::unsupported(&job.model, span, what),
        (None, Some(why)) => Finding::unknown(why),
        (None, None) => ruled(true, "all execution graphs", false),
    }
}

/// On the result of a whole search of a litmus test.
pub fn judge_litmus(found: Option<&Execution>, memory: MemoryModel) -> Finding {
    let Some(Execution { graph, race, .. }) = found else { return ruled(true, "all execution graphs", false) };
    match graph.is_complete()
        && axioms::is_consistent(graph, memory)
        && race.is_none_or(|it| axioms::is_race(graph, memory, it))
    {
        true => ruled(false, "execution graph", true),
        false => Finding::faulty("an execution breaks an axiom of the memory model".into()),
    }
}

/// The finding on an existential formula, from that on its negation. `None` if the witness is from one of several starts.
pub fn negate(job: &Job, finding: Finding) -> Option<Finding> {
    let has_one_start = job.model.variables.iter().all(|variable| variable.start().is_some());
    let (verdict, explanation) = match *finding.ruling {
        Verdict::Holds => (Verdict::Violated, Some("every run was covered, and none is a witness".into())),
        Verdict::Violated if has_one_start || finding.is_from_every_start => {
            (Verdict::Holds, finding.explanation.clone())
        }
        Verdict::Violated => return None,
        Verdict::Unknown(_) => return Some(finding),
    };
    Some(Finding { ruling: Ruling { verdict, ..finding.ruling }, explanation, ..finding })
}

impl Finding {
    /// The other finding with this one's trace, if that has been replayed.
    fn confirmed_as(self, other: Finding) -> Finding {
        if self.is_decided() { Finding { trace: self.trace, ..other } } else { self }
    }
}

pub fn rests_on_guess(job: &Job, trace: &Trace) -> bool {
    doubt(job, trace).is_some()
}

/// Where a run shows the verdict only by a result that is not computed, or by what a driver's environment has guessed.
fn doubt(job: &Job, trace: &Trace) -> Option<Finding> {
    let (site, is_driver) = (trace.fault_site, job.options.is_driver);
    let is_assertion = matches!(job.question, Question::Faults(Check::Assert | Check::ErrorCall));
    let line = |span: Span| (span.file, span.line);
    let tests: Vec<_> = site.into_iter().chain(enclosing_test(&job.model, trace)).map(line).collect();
    let is_conditional =
        || job.model.transitions().any(|step| tests.contains(&line(step.span)) && !step.guard.is_true());
    // In a driver, a `BUG()` under no condition that a run gets to and a property of the user's are reported all the same,
    // unless memory has changed by a guess.
    if is_driver && (!job.is_built_in() || (is_assertion && !is_conditional())) && !trace.has_change {
        return None;
    }
    // A guess also decides a fault by way of a branch, as when it picks a `case`. Those of other calls seldom do.
    let last = trace.steps.last()?;
    let own = trace.steps.iter().rev().filter(|it| it.thread == last.thread).take_while(|it| it.depth >= last.depth);
    let in_call: Vec<_> = own.filter(|it| it.function == last.function).map(|it| line(it.span)).collect();
    let branches = if is_assertion { &tests } else { &in_call };
    let counts = |branch| !is_driver || (site.is_some() && branches.contains(&line(branch)));
    let guess = guess_behind(&job.model, &trace.witness, site, counts)?;
    let place = job.model.place(last.span);
    let finding = trace.finding.as_deref().unwrap_or("a run decides the property");
    let reason = format!("{place}: perhaps {finding}, but that rests on a guess at {guess}");
    Some(Finding::blocked(Obstacle::Guess, reason))
}

/// The statement that the last one of the trace is nested in, if that has run just before it.
fn enclosing_test(model: &Model, trace: &Trace) -> Option<Span> {
    let last = trace.steps.last()?;
    let mut earlier = trace.steps.iter().rev().filter(|it| it.thread == last.thread && it.depth <= last.depth);
    let test = earlier.find(|it| it.span.line != last.span.line).filter(|it| it.function == last.function)?;
    // The function's own heading encloses everything.
    let is_heading = earlier.find(|it| it.span.line != test.span.line).is_none_or(|it| it.function != last.function);
    // The parts of a macro lie further right than their statement.
    let indent = |of: Span| {
        let on_line = model.locations().map(|at| at.span).filter(|it| (it.file, it.line) == (of.file, of.line));
        on_line.map(|it| it.column).min()
    };
    Some(test.span).filter(|&it| !is_heading && indent(it) < indent(last.span))
}

/// A proof that has been checked, with its invariants where they are over the model's variables alone.
fn inductive(job: &Job, subject: Subject, proof: &InductiveProof) -> Finding {
    let InductiveProof { system, invariants, depth, .. } = proof;
    let mut finding = ruled(true, if depth.is_some() { "k-induction" } else { "invariants" }, true);
    let outline = |it: &System| (it.variables.len(), it.processes.len());
    if !matches!(subject, Subject::Exact(flat) if outline(&flat.system) == outline(system)) {
        return finding;
    }
    if job.options.keep_proofs {
        finding.proof = SavedProof::of(system, invariants);
    }
    // With threads, a condition holds at one combination of places, and at no single line.
    if let [process] = &system.processes[..] {
        let printer = Printer::new(&system.variables);
        let placed = invariants.iter().map(|it| (process.nodes[it.control[0]].span, it.condition));
        let shown = placed.filter(|(span, condition)| span.line > 0 && condition.as_const().is_none());
        finding.invariants = shown.map(|(span, condition)| (span, printer.expression(condition))).collect();
    }
    finding
}

#[cfg(test)]
mod tests;
