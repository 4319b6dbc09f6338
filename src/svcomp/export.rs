//! The witness of a verdict. What it says beyond the verdict is validated first, and left out unless that confirms it.

use std::time::Instant;

use cverify_frontend::{Landmark, LandmarkKind, pure_expression};
use cverify_model::expr::signed;
use cverify_model::interpreter::Interpreter;
use cverify_model::{Budget, Input, Model, Notation, Span, Trace, Value};
use indexmap::IndexMap;

use super::validate::{Validation, Validator};
use super::witness::{Action, Constraint, Format, Invariant, InvariantKind, Location, Waypoint, WaypointKind};
use super::{Error, Task, Witness};
use crate::load;
use crate::tuning::{MOST_WAYPOINTS, SHORTEST_VALIDATION};
use crate::verify::{Decision, Options, Verdict};

/// The inner error says why the verdict has none.
pub fn witness_of(
    task: &Task,
    model: &Model,
    decision: &Decision,
    options: &Options,
    budget: &Budget,
) -> Result<Result<Witness, &'static str>, Error> {
    let fault = decision.trace.as_ref().and_then(|trace| Some((trace, trace.fault_site?)));
    match decision.verdict {
        Verdict::Unknown(_) => return Ok(Err("there is no verdict")),
        _ if task.property.fault().is_none() => return Ok(Err("format 2.0 has none for this property")),
        Verdict::Holds if decision.invariants.is_empty() => return Ok(Ok(Witness::Correctness(Vec::new()))),
        Verdict::Violated if fault.is_none() => return Ok(Err("format 2.0 cannot describe a leak")),
        Verdict::Violated if model.is_concurrent() => return Ok(Err("format 2.0 cannot describe threads")),
        _ => {}
    }
    let landmarks = load::landmarks(&task.input(budget))?;
    let exporter = Exporter { model, landmarks: &landmarks };
    let (full, bare) = match fault.filter(|_| decision.verdict == Verdict::Violated) {
        Some((trace, site)) => {
            let Some(target) = exporter.target(site) else { return Ok(Err("the fault lies in a header")) };
            let segments = exporter.inputs(trace).into_iter().chain([target.clone()]).map(|it| vec![it]);
            (Witness::Violation(segments.collect()), Witness::Violation(vec![vec![target]]))
        }
        None => (Witness::Correctness(exporter.invariants(&decision.invariants)), Witness::Correctness(Vec::new())),
    };
    let patience = budget.until(Instant::now() + decision.time.max(SHORTEST_VALIDATION));
    match (Validator { task, landmarks: &landmarks, options }).validate(&full, &patience) {
        Ok(Validation { is_confirmed: Some(true), .. }) => Ok(Ok(full)),
        Err(Error::Internal(error)) => Err(error.into()),
        Ok(Validation { decision, .. }) => {
            tracing::info!(verdict = ?decision.verdict, reason = decision.reason, "the full witness is not confirmed");
            Ok(Ok(bare))
        }
        Err(Error::Load(error)) => {
            tracing::info!(%error, "the full witness cannot be checked");
            Ok(Ok(bare))
        }
    }
}

struct Exporter<'a> {
    model: &'a Model,
    landmarks: &'a [Landmark],
}

impl Exporter<'_> {
    fn around(&self, span: Span) -> impl Iterator<Item = &Landmark> {
        self.landmarks.iter().filter(move |it| it.covers(self.model.file_of(span), span.line, span.column))
    }

    fn target(&self, site: Span) -> Option<Waypoint> {
        let location = Location::of(
            self.around(site).find(|it| !matches!(it.kind, LandmarkKind::Loop | LandmarkKind::Call { .. }))?,
        );
        Some(Waypoint { kind: WaypointKind::Target, action: Action::Follow, constraint: None, location })
    }

    /// The results of the calls of input functions. Where a clause has two calls of one, the validator is left to choose.
    fn inputs(&self, trace: &Trace) -> Vec<Waypoint> {
        let (interpreter, mut waypoints) = (Interpreter::new(self.model), Vec::new());
        let mut state = interpreter.start(&trace.witness.initial).expect("the run has been replayed");
        let mut calls = IndexMap::new();
        for step in &trace.witness.moves {
            let Ok(transition) = interpreter.check(&state, step) else { break };
            for (input, value) in transition.inputs.iter().zip(&step.inputs) {
                let Some((source, constraint)) = input.source.as_ref().zip(result_is(input, value)) else { continue };
                let call =
                    calls.entry((transition.span, source)).or_insert_with(|| self.only_call(transition.span, source));
                waypoints.extend(call.map(|call| Waypoint {
                    kind: WaypointKind::FunctionReturn,
                    action: Action::Follow,
                    constraint: Some(Constraint { value: constraint, format: Some(Format::AcslExpression) }),
                    location: Location::of(call),
                }));
            }
            if waypoints.len() >= MOST_WAYPOINTS || interpreter.step(&mut state, step).is_err() {
                break;
            }
        }
        waypoints
    }

    fn only_call(&self, span: Span, function: &str) -> Option<&Landmark> {
        let mut calls =
            self.around(span).filter(|it| matches!(&it.kind, LandmarkKind::Call { name, .. } if name == function));
        calls.next().filter(|_| calls.next().is_none())
    }

    /// A loop that is inlined several times has a condition for each, and one of them holds.
    fn invariants(&self, conditions: &[(Span, String)]) -> Vec<Invariant> {
        let mut loops = IndexMap::<_, (&Landmark, Vec<String>)>::new();
        for (span, condition) in conditions {
            let Some(head) = self.around(*span).find(|it| it.kind == LandmarkKind::Loop) else { continue };
            let owner = self.model.procedures.iter().find(|it| it.locations.iter().any(|at| at.span == *span));
            let cases = &mut loops.entry((&head.path, head.line, head.column)).or_insert((head, Vec::new())).1;
            let case = in_scope(condition, owner.map_or("", |it| &it.name));
            cases.extend((!cases.contains(&case)).then_some(case));
        }
        let invariant = |(head, cases): (&Landmark, Vec<String>)| Invariant {
            kind: InvariantKind::LoopInvariant,
            location: Location::of(head),
            value: if cases.len() == 1 { cases.concat() } else { format!("({})", cases.join(") || (")) },
            format: Format::CExpression,
        };
        loops.into_values().filter(|(_, cases)| !cases.contains(&String::new())).map(invariant).collect()
    }
}

fn result_is(input: &Input, value: &Value) -> Option<String> {
    let &Value::Scalar(bits) = value else { return None };
    let number = match input.notation.filter(|_| input.sort.width() <= 64)? {
        Notation::Unsigned if bits > i32::MAX as u128 => format!("{bits}U"),
        Notation::Unsigned => bits.to_string(),
        Notation::Signed => match signed(bits, input.sort.width()) {
            lowest if lowest == i64::MIN.into() => format!("({} - 1)", lowest + 1),
            number => number.to_string(),
        },
        Notation::Pointer | Notation::Float(_) => return None,
    };
    Some(format!("\\result == {number}"))
}

/// The conjuncts that are C in this function: over its locals and the globals, and without the printer's own types.
fn in_scope(condition: &str, function: &str) -> String {
    let (mut conjuncts, mut open) = (Vec::<String>::new(), false);
    for part in condition.replace(&format!("{function}::"), "").split(" && ") {
        match conjuncts.last_mut().filter(|_| open) {
            Some(last) => *last += &format!(" && {part}"),
            None => conjuncts.push(part.into()),
        }
        open = conjuncts.last().is_some_and(|it| it.matches('(').count() > it.matches(')').count());
    }
    let is_foreign = |text: &str| ["::", "_t)", "$"].iter().any(|foreign| text.contains(foreign));
    conjuncts.retain(|it| !is_foreign(it) && pure_expression(it).is_ok());
    conjuncts.join(" && ")
}
