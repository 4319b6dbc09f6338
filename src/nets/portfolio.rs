//! Decides all properties of a net together. In each round every method gets a counted share of work on every open
//! property, three times that of the round before, so an easy property never waits for a hard one and runs repeat.

use std::time::{Duration, Instant};

use cverify_checker::explicit;
use cverify_checker::symbolic::{Halt, NO_SHORT_RUN, StateSpace};
use cverify_model::interpreter::{Claim, replay};
use cverify_model::{
    Budget, Check, Expr, Goal, Kind, Ltl, Model, Outcome, Property, Query, Specification, System, Trace, Verdict,
};
use cverify_petri::Net;

use super::methods::{Method, shared_space};
use super::{Boundedness, FIRST_ROUND, rounds};
use crate::verify::{Decision, Engine, InternalError, Options};

/// A verdict stands without a run. The methods look for one until the rounds have this much work.
const WORK_FOR_A_RUN: u64 = 10 * FIRST_ROUND;

struct Question<'a> {
    property: &'a Property,
    query: Query,
    /// The property is `EF p`, and the query `AG !p`.
    is_negated: bool,
    /// Those that more work could help.
    methods: Vec<Method>,
    answer: Option<(Method, Outcome)>,
    trace: Option<Trace>,
    /// Why the first method gave up for good.
    obstacle: Option<String>,
    time: Duration,
}

struct Portfolio<'a> {
    model: &'a Model,
    search: explicit::Options,
    /// With places as narrow as their known bounds allow.
    net: Net,
    boundedness: Boundedness,
    space: StateSpace<'a>,
    /// `None` while more work could build the shared state space.
    exploration: Option<Result<(), String>>,
}

pub fn decide(model: &Model, net: &Net, options: &Options, budget: &Budget) -> Result<Vec<Decision>, InternalError> {
    let system = System { fairness: model.fairness.clone(), ..net.to_system() };
    let (space, boundedness) = (shared_space(&system), Boundedness::default());
    let search = explicit::Options { reductions: options.reductions };
    let mut portfolio = Portfolio { model, search, net: net.clone(), boundedness, space, exploration: None };
    let mut questions: Vec<_> =
        model.properties.iter().map(|property| Question::new(property, options.engine)).collect();
    // Verdicts come first, and then the runs that they lack.
    for wants_runs in [false, true] {
        for work in rounds(budget).take_while(|&work| !wants_runs || work <= WORK_FOR_A_RUN) {
            let open: Vec<_> =
                questions.iter_mut().enumerate().filter(|(_, question)| question.is_open(wants_runs)).collect();
            if open.is_empty() {
                break;
            }
            let sharing = open.iter().filter(|(_, question)| question.methods.contains(&Method::Shared)).count();
            portfolio.prepare(net, work, sharing as u64, budget);
            for (index, question) in open {
                portfolio.advance(question, wants_runs, work, budget)?;
                if let Some(early) = options.early.as_ref().filter(|_| question.answer.is_some()) {
                    let _ = early.send((index, question.decision(budget)));
                }
            }
        }
    }
    Ok(questions.iter().map(|question| question.decision(budget)).collect())
}

impl<'a> Question<'a> {
    fn new(property: &'a Property, engine: Engine) -> Question<'a> {
        // A net never ends: a dead marking is a deadlock.
        let plain = &mut |atom: Expr| atom.substitute(|it| (it.kind() == Kind::Terminated).then(|| Expr::bool(false)));
        let never = |bad| Query::Safety(Goal::State(bad));
        let mut is_negated = false;
        let query = match &property.specification {
            Specification::Check(Check::Deadlock) => Query::Safety(Goal::Deadlock),
            Specification::Check(Check::Termination) => Query::Ltl(endless()),
            Specification::Check(_) => never(Expr::bool(false)),
            Specification::Ltl(formula) => match formula.as_invariant() {
                Some(good) => never(!plain(good)),
                None => Query::Ltl(formula.map_atoms(plain)),
            },
            Specification::Ctl(formula) => {
                is_negated = formula.as_reachability().is_some();
                let bad = formula.as_reachability().or(formula.as_invariant().map(|good| !good));
                bad.map(&mut *plain).map_or_else(|| Query::Ctl(formula.map_atoms(plain)), never)
            }
        };
        let methods = Method::all_for(&query, engine);
        Question {
            property,
            query,
            is_negated,
            methods,
            answer: None,
            trace: None,
            obstacle: None,
            time: Duration::ZERO,
        }
    }

    fn is_open(&self, wants_run: bool) -> bool {
        // Where a CTL formula has no run that could show it, the explanation names a subformula instead.
        let lacks_run = |(_, outcome): &(Method, Outcome)| outcome.explanation.as_deref() == Some(NO_SHORT_RUN);
        !self.methods.is_empty() && self.answer.as_ref().is_none_or(|answer| wants_run && lacks_run(answer))
    }

    /// Replays the run at once, so that no work is left when the time is up.
    fn accept(&mut self, model: &Model, method: Method, outcome: Outcome) -> Result<(), InternalError> {
        let fault = |what| {
            InternalError(format!("{method:?} finds `{}` {:?}, but {what}", self.property.name, outcome.verdict))
        };
        if let Some((earlier, known)) = self.answer.as_ref().filter(|(_, known)| known.verdict != outcome.verdict) {
            return Err(fault(format!("{earlier:?} finds it {:?}", known.verdict)));
        }
        let claim = match &self.query {
            Query::Safety(Goal::State(bad)) => Claim::Reaches(*bad),
            Query::Safety(_) => Claim::Violates(Check::Deadlock),
            Query::Ltl(formula) => Claim::Refutes(formula),
            Query::Ctl(_) => Claim::IsRun,
        };
        let trace = outcome.run.as_ref().map(|run| replay(model, &run.to_witness(), claim)).transpose();
        self.trace = trace.map_err(|why| fault(why.to_string()))?;
        self.answer = Some((method, outcome));
        Ok(())
    }

    fn decision(&self, budget: &Budget) -> Decision {
        let Some((method, outcome)) = &self.answer else {
            let stop = budget.check().err().map(|stop| stop.to_string());
            let why = stop.into_iter().chain(self.obstacle.clone()).collect::<Vec<_>>().join("; ");
            let unknown = Decision::new(self.property.name.clone(), Verdict::Unknown(why.clone()));
            return Decision { reason: Some(why), time: self.time, ..unknown };
        };
        let (verdict, reason) = match (outcome.verdict.clone(), self.is_negated) {
            (Verdict::Holds, true) => (Verdict::Violated, Some("no reachable marking satisfies the condition".into())),
            (_, true) => (Verdict::Holds, outcome.explanation.clone()),
            (verdict, false) => {
                (verdict, outcome.explanation.clone().or(self.trace.as_ref().and_then(|it| it.finding.clone())))
            }
        };
        let (engine, trace, statistics, time) =
            (method.name(), self.trace.clone(), outcome.statistics.clone(), self.time);
        Decision { engine, reason, trace, statistics, time, ..Decision::new(self.property.name.clone(), verdict) }
    }
}

/// The formula that every fair run refutes.
fn endless() -> Ltl {
    Ltl::Atom(Expr::bool(false)).eventually()
}

impl Portfolio<'_> {
    /// A round's work on what the questions share.
    fn prepare(&mut self, whole: &Net, work: u64, sharing: u64, budget: &Budget) {
        if self.exploration.is_none() && sharing > 0 {
            self.exploration = match self.space.explore(&budget.with_work(work.saturating_mul(4 + 2 * sharing))) {
                Err(Halt::Budget(_)) => None,
                finished => Some(finished.map_err(|halt| halt.to_string())),
            };
        }
        if self.exploration == Some(Ok(())) {
            self.net = self.space.bounds(budget).map_or(whole.clone(), |bounds| whole.narrowed(&bounds));
        } else if self.boundedness.coverage.pump.is_none()
            && self.boundedness.examine(whole, &budget.with_work(work)).is_ok()
        {
            self.net = self.boundedness.bounds().map_or(whole.clone(), |bounds| whole.narrowed(bounds));
            if let Some(pump) = &self.boundedness.coverage.pump {
                let place = &whole.places[pump.place].name;
                self.exploration = Some(Err(format!("the net is unbounded: `{place}` can hold any number of tokens")));
            }
        }
    }

    fn advance(
        &mut self,
        question: &mut Question,
        wants_run: bool,
        work: u64,
        budget: &Budget,
    ) -> Result<(), InternalError> {
        let started = Instant::now();
        for method in question.methods.clone() {
            if !question.is_open(wants_run) || budget.check().is_err() {
                break;
            }
            let share = budget.with_work(if method == Method::Shared { work.saturating_mul(4) } else { work });
            let has_other_methods = question.methods.len() > 1;
            let outcome = match (method, &self.exploration) {
                (Method::Shared, None) => continue,
                (Method::Pump, _) if self.boundedness.coverage.pump.is_none() => {
                    // It must not keep the question open once the other methods have given up.
                    question.methods.retain(|&other| other != method || has_other_methods);
                    continue;
                }
                (Method::Reduced, Some(Ok(()))) if question.methods.contains(&Method::Shared) => continue,
                (Method::Shared, Some(Err(obstacle))) => Outcome::unknown(obstacle),
                (Method::Shared, _) => self.space.check(&question.query, &share),
                _ => method.run(&self.net, &self.model.fairness, &question.query, &self.search, &share),
            };
            match outcome.verdict {
                Verdict::Unknown(_) if share.check().is_err() => {}
                Verdict::Unknown(why) => {
                    question.methods.retain(|&other| other != method);
                    if method != Method::Equation {
                        question.obstacle.get_or_insert(why);
                    }
                }
                _ => question.accept(self.model, method, outcome)?,
            }
        }
        question.time += started.elapsed();
        Ok(())
    }
}
