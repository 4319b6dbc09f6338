//! Checks a witness by verifying the program with the witness written into it.
//!
//! An invariant becomes one more way to violate the property. The waypoints of a violation become a counter of segments:
//! a run ends where it leaves the witness, and a fault counts only at the target and in the last segment.

use std::collections::BTreeMap;
use std::path::Path;

use cverify_frontend::{Landmark, LandmarkKind, PROBED_VALUE, Probe, pure_expression};
use cverify_model::{Budget, Check, Expr, FaultKind, Model, Span};

use super::witness::{Action, Invariant, InvariantKind, Location, Waypoint, WaypointKind};
use super::{Error, Task, Witness};
use crate::load::{self, InputError, LoadError, Statement};
use crate::verify::{Decision, Options, Verdict, verify};

const SEGMENT: &str = "__cverify_segment";
const DECLARATIONS: &str = "unsigned __cverify_segment;";

pub struct Validation {
    /// `None` if that is not known.
    pub is_confirmed: Option<bool>,
    /// The program with the witness written into it, and the verdict on that.
    pub model: Model,
    pub decision: Decision,
}

pub fn validate(task: &Task, witness: &Witness, options: &Options, budget: &Budget) -> Result<Validation, Error> {
    let landmarks = load::landmarks(&task.input(budget))?;
    Validator { task, landmarks: &landmarks, options }.validate(witness, budget)
}

pub(super) struct Validator<'a> {
    pub task: &'a Task,
    pub landmarks: &'a [Landmark],
    pub options: &'a Options,
}

fn refuse(location: &Location, why: &str) -> LoadError {
    InputError::new(format!("the witness is invalid at {location}: {why}")).into()
}

fn expression(text: &str, location: &Location) -> Result<String, LoadError> {
    pure_expression(text).map_err(|why| refuse(location, &format!("`{text}` cannot be used, since {why}")))
}

fn is_statement(kind: &LandmarkKind) -> bool {
    matches!(kind, LandmarkKind::Statement { .. })
}

impl Validator<'_> {
    pub fn validate(&self, witness: &Witness, budget: &Budget) -> Result<Validation, Error> {
        let unsupported = || LoadError::from(InputError::new("this property has no witnesses in format 2.0"));
        let (fault, fault_name) = self.task.property.fault().ok_or_else(unsupported)?;
        let mut input = self.task.input(budget);
        let (model, targets) = match witness {
            Witness::Correctness(invariants) => {
                let probes = invariants.iter().map(|it| self.assertion(it, fault_name));
                input.program.probes = probes.collect::<Result<_, _>>()?;
                (self.task.load_from(&input)?.model, None)
            }
            Witness::Violation(segments) => {
                input.program.probes = self.monitor(segments)?;
                input
                    .predicates
                    .extend((!input.program.probes.is_empty()).then(|| format!("{SEGMENT} == {}", segments.len() - 1)));
                // A leak has no statement to be the target.
                if fault == FaultKind::Memory {
                    input.statements = vec![Statement::Check(Check::Access)];
                }
                let targets = self.targets(&segments.iter().flatten().last().expect("it has a target").location)?;
                let mut loaded = self.task.load_from(&input)?;
                restrict(&mut loaded.model, fault, Expr::all(loaded.predicates), &targets);
                (loaded.model, Some(targets))
            }
        };
        let decision = verify(&model, self.options, budget)?.swap_remove(0);
        let site = decision.trace.as_ref().and_then(|trace| trace.fault_site);
        let is_confirmed = match (&decision.verdict, targets) {
            (Verdict::Unknown(_), _) => None,
            (verdict, None) => Some(*verdict == Verdict::Holds),
            (Verdict::Holds, Some(_)) => Some(false),
            // A fault in the library may have been reached from another statement.
            (_, Some(targets)) => site.is_some_and(|site| is_at(&targets, &model.files, site)).then_some(true),
        };
        Ok(Validation { is_confirmed, model, decision })
    }

    /// With their numbers. The witness may have been made in another folder.
    fn on_line<'s>(&'s self, location: &'s Location) -> impl Iterator<Item = (usize, &'s Landmark)> {
        let named = Path::new(&location.file_name);
        let likeness =
            |file: &&std::path::PathBuf| file.iter().rev().zip(named.iter().rev()).take_while(|(a, b)| a == b).count();
        let file = self.task.files.iter().max_by_key(likeness).filter(|file| likeness(file) > 0);
        self.landmarks.iter().enumerate().filter(move |(_, it)| it.line == location.line && Some(&it.path) == file)
    }

    fn find(&self, location: &Location, what: &str, suits: fn(&LandmarkKind) -> bool) -> Result<usize, LoadError> {
        let is_meant = |it: &Landmark| suits(&it.kind) && location.column.is_none_or(|column| column == it.column);
        let found = self.on_line(location).find(|(_, it)| is_meant(it));
        found.map(|(number, _)| number).ok_or_else(|| refuse(location, &format!("there is no {what} there")))
    }

    /// A target may be an expression inside a statement, and without a column any statement of its line.
    fn targets(&self, location: &Location) -> Result<Vec<Landmark>, LoadError> {
        let mut found = Vec::from_iter(self.on_line(location).map(|(_, it)| it.clone()));
        if let Some(column) = location.column {
            let starts = found.iter().filter(|it| is_statement(&it.kind) || matches!(it.kind, LandmarkKind::Branch));
            let start = starts.map(|it| it.column).filter(|&it| it <= column).max();
            found.retain(|it| start.is_none_or(|start| it.column == start));
        }
        if found.is_empty() { Err(refuse(location, "there is no statement there")) } else { Ok(found) }
    }

    fn probe(&self, number: usize, is_on_return: bool, code: String) -> Probe {
        Probe { landmark: self.landmarks[number].clone(), is_on_return, code, declarations: DECLARATIONS }
    }

    fn assertion(&self, Invariant { kind, location, value, .. }: &Invariant, fault: &str) -> Result<Probe, LoadError> {
        let number = match kind {
            InvariantKind::LoopInvariant => self.find(location, "loop", |kind| *kind == LandmarkKind::Loop)?,
            InvariantKind::LocationInvariant => self.find(location, "statement", is_statement)?,
        };
        let message = format!("the witness's invariant at line {} does not hold", location.line);
        let failure = format!("__cverify_fail_if(1, \"{fault}\", \"{message}\"); __cverify_exit();");
        Ok(self.probe(number, false, format!("if (!{}) {{ {failure} }}", expression(value, location)?)))
    }

    /// A waypoint to follow must be passed the first time that its segment comes to its place.
    fn monitor(&self, segments: &[Vec<Waypoint>]) -> Result<Vec<Probe>, LoadError> {
        let mut code = BTreeMap::<(usize, bool), BTreeMap<usize, String>>::new();
        for (segment, waypoints) in segments.iter().enumerate() {
            for waypoint in waypoints.iter().filter(|it| it.kind != WaypointKind::Target) {
                let (number, is_passed) = self.condition(waypoint)?;
                let cases = code.entry((number, waypoint.kind == WaypointKind::FunctionReturn)).or_default();
                cases.entry(segment).or_default().push_str(&match waypoint.action {
                    Action::Avoid => format!("if ({is_passed}) __cverify_exit();"),
                    Action::Follow => format!("if (!({is_passed})) __cverify_exit(); {SEGMENT} = {};", segment + 1),
                });
            }
        }
        let probes = code.into_iter().map(|((number, is_on_return), cases)| {
            let cases: String = cases.iter().map(|(segment, code)| format!("case {segment}: {code} break;")).collect();
            self.probe(number, is_on_return, format!("switch ({SEGMENT}) {{ {cases} }}"))
        });
        Ok(probes.collect())
    }

    /// The waypoint's landmark, and when a run that is there passes it.
    fn condition(&self, Waypoint { kind, constraint, location, .. }: &Waypoint) -> Result<(usize, String), LoadError> {
        let number = match kind {
            WaypointKind::Assumption | WaypointKind::Target => self.find(location, "statement", is_statement),
            WaypointKind::Branching => {
                self.find(location, "branch", |kind| matches!(kind, LandmarkKind::Branch | LandmarkKind::Switch(_)))
            }
            _ => self.find(location, "call", |kind| matches!(kind, LandmarkKind::Call { .. })),
        }?;
        let condition = match (kind, &self.landmarks[number].kind, constraint.as_ref().map(|it| it.value.trim())) {
            (WaypointKind::FunctionEnter, ..) => "1".into(),
            (.., None) => return Err(refuse(location, "the waypoint has no constraint")),
            (_, LandmarkKind::Branch, Some("true" | "True")) => PROBED_VALUE.into(),
            (_, LandmarkKind::Branch, Some("false" | "False")) => format!("!{PROBED_VALUE}"),
            (_, LandmarkKind::Branch, _) => return Err(refuse(location, "a branch is `true` or `false`")),
            (_, LandmarkKind::Switch(cases), Some("default")) => {
                let misses = |(low, high): &(String, String)| {
                    format!("(({low}) > {PROBED_VALUE} || {PROBED_VALUE} > ({high})) && ")
                };
                cases.iter().map(misses).collect::<String>() + "1"
            }
            (_, LandmarkKind::Switch(_), Some(value)) => format!("{PROBED_VALUE} == {}", expression(value, location)?),
            (.., Some(value)) => expression(value, location)?,
        };
        Ok((number, condition))
    }
}

fn is_at(targets: &[Landmark], files: &[String], span: Span) -> bool {
    let covers = |file: &String| targets.iter().any(|target| target.covers(file, span.line, span.column));
    files.get(span.file.index()).is_some_and(covers)
}

/// Leaves of the faults of this kind only those that the witness describes. Any other ends its run.
fn restrict(model: &mut Model, kind: FaultKind, is_last_segment: Expr, targets: &[Landmark]) {
    for procedure in &mut model.procedures {
        let mut failures = Vec::new();
        for location in &mut procedure.locations {
            let counts = Expr::bool(procedure.library || is_at(targets, &model.files, location.span));
            let mut failure = Expr::bool(false);
            for fault in location.faults.iter_mut().filter(|fault| fault.kind == kind) {
                failure = failure.or(fault.condition);
                fault.condition = Expr::all([counts, is_last_segment, fault.condition]);
            }
            location.faults.retain(|fault| !fault.condition.is_false());
            failures.push(failure);
        }
        for transition in &mut procedure.transitions {
            transition.guard = transition.guard.and(!failures[transition.from.index()]);
        }
    }
}
