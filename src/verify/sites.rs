//! The sites of a built-in check, and which of them the abstract interpreter has left open.
//!
//! A site is a line at which a fault can happen or a thread can wait; for `race` it is a memory location.

use std::collections::{BTreeMap, BTreeSet};

use cverify_absint::{Place, Sites};
use cverify_flatten::Question;
use cverify_model::{
    Check, Expr, Kind, Location, LocationId, LocationKind, Model, ProcedureId, Span, TransitionId, VarId,
};

use super::job::Job;

/// How far a check has got that is not proved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub proved: usize,
    /// Each with what may go wrong there.
    pub open: Vec<(Span, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    Line(Span),
    Memory(VarId),
}

impl Site {
    fn at(location: &Location) -> Site {
        Site::Line(Span { column: 0, ..location.span })
    }
}

/// Every site, and for an open one its place and what may go wrong.
pub type Survey = BTreeMap<Site, Option<(Span, String)>>;

fn places(model: &Model) -> impl Iterator<Item = (Place, &Location)> {
    ProcedureId::enumerate(&model.procedures)
        .flat_map(|(id, procedure)| LocationId::enumerate(&procedure.locations).map(move |(at, it)| ((id, at), it)))
}

/// Whether the model has no site for the question, whatever its runs do.
pub fn has_none(model: &Model, question: &Question) -> bool {
    match question {
        Question::Faults(check) => !model.has_faults(*check),
        Question::Race => !model.is_concurrent() || model.locations().flat_map(|at| &at.accesses).all(|it| it.atomic),
        Question::Deadlock => {
            model.locations().all(|at| at.kind != LocationKind::Waiting)
                && (!model.is_concurrent() || model.locations().all(|at| at.kind != LocationKind::Idle))
        }
        _ => false,
    }
}

/// `None` for a question that is not about sites. `found` is about the job's model, or one with more faults and accesses.
pub fn survey(job: &Job, found: &Sites) -> Option<Survey> {
    let (model, question) = (&*job.model, &job.question);
    let mut survey = Survey::new();
    let mut note = |site: Site, location: &Location, is_open: bool, what: &dyn Fn() -> String| {
        let known = survey.entry(site).or_default();
        *known = known.take().or_else(|| is_open.then(|| (location.span, what())));
    };
    let marks = if let Question::Never(bad) = question { marks_in(*bad)? } else { Vec::new() };
    let first_leak = found.leaks.iter().min_by_key(|(id, at)| model.procedures[*id].locations[*at].span.line == 0);
    for (place, location) in places(model) {
        let (site, is_reached) = (Site::at(location), found.reached.contains(&place));
        let is_ignored = job.ignored_sites.contains(&location.span) && !model.procedures[place.0].library;
        match question {
            Question::Faults(check) => {
                for (index, fault) in location.faults.iter().enumerate().filter(|(_, it)| check.is_violated_by(it.kind))
                {
                    let is_open = found.faults.contains(&(place, index)) && !fault.condition.is_false() && !is_ignored;
                    note(site, location, is_open, &|| fault.message.clone());
                }
            }
            Question::Race => {
                for (index, access) in location.accesses.iter().enumerate().filter(|(_, it)| !it.atomic) {
                    let is_open = found.races.contains_key(&(place, index));
                    note(Site::Memory(access.variable), location, is_open, &|| {
                        format!("a data race on {}", access.name)
                    });
                }
            }
            Question::Deadlock if location.kind == LocationKind::Waiting || found.deadlocks.contains(&place) => {
                note(site, location, found.deadlocks.contains(&place), &|| "a thread waits for ever".into());
            }
            Question::WaitCycle if location.awaited.is_some() => {
                note(site, location, found.wait_cycles.contains(&place), &|| "threads wait for each other".into());
            }
            Question::Leak if first_leak == Some(&place) => {
                note(site, location, true, &|| "a heap block is lost".into())
            }
            Question::Never(_) if location.marks.iter().any(|mark| marks.contains(mark)) => {
                note(site, location, is_reached, &|| "a run gets here".into());
            }
            Question::Ctl(_) | Question::Ltl(_) | Question::StateSpace => return None,
            _ => {}
        }
        // Anything may follow.
        if let (LocationKind::Unsupported(what), true) = (&location.kind, is_reached) {
            note(site, location, true, &|| what.clone());
        }
    }
    Some(survey)
}

/// If the condition says just that some thread is at one of these marks.
pub fn marks_in(condition: Expr) -> Option<Vec<cverify_model::MarkId>> {
    match condition.kind() {
        Kind::At(mark) => Some(vec![mark]),
        Kind::Binary(cverify_model::BinaryOp::Or, left, right) => Some([marks_in(left)?, marks_in(right)?].concat()),
        _ => condition.is_false().then(Vec::new),
    }
}

pub fn open(survey: &Survey) -> impl Iterator<Item = Site> {
    survey.iter().filter(|(_, open)| open.is_some()).map(|(site, _)| *site)
}

impl Tally {
    /// Of several questions together, without the sites that other engines have `proved`.
    pub fn of(surveys: impl IntoIterator<Item = (Survey, BTreeSet<Site>)>) -> Tally {
        let mut all = Survey::new();
        for (survey, proved) in surveys {
            for (site, open) in survey {
                let known = all.entry(site).or_default();
                *known = known.take().or(open.filter(|_| !proved.contains(&site)));
            }
        }
        let (count, mut open) = (all.len(), Vec::from_iter(all.into_values().flatten()));
        open.sort();
        Tally { proved: count - open.len(), open }
    }
}

/// The model with the same runs, without the steps that none takes and the faults and races that none has.
pub fn reduced(model: &Model, found: &Sites, keeps_accesses: bool) -> Model {
    let mut model = model.clone();
    for (id, procedure) in ProcedureId::range(model.procedures.len()).zip(&mut model.procedures) {
        for (at, location) in LocationId::range(procedure.locations.len()).zip(&mut procedure.locations) {
            let (mut faults, mut accesses) = (0.., 0..);
            location.faults.retain(|_| faults.next().is_some_and(|index| found.faults.contains(&((id, at), index))));
            location.accesses.retain(|_| {
                accesses.next().is_some_and(|index| keeps_accesses || found.races.contains_key(&((id, at), index)))
            });
        }
        for (step, transition) in TransitionId::range(procedure.transitions.len()).zip(&mut procedure.transitions) {
            transition.guard = transition.guard.and(Expr::bool(found.taken.contains(&(id, step))));
        }
    }
    model
}

/// The model in which the check can fail at just this site.
pub fn only_at(model: &Model, check: Check, site: Site) -> Model {
    let mut model = model.clone();
    for location in model.procedures.iter_mut().flat_map(|it| &mut it.locations).filter(|it| Site::at(it) != site) {
        for fault in location.faults.iter_mut().filter(|fault| check.is_violated_by(fault.kind)) {
            fault.condition = Expr::bool(false);
        }
    }
    model
}

/// The model in which no access to these variables is a race.
pub fn without_races_on(model: &Model, variables: &BTreeSet<VarId>) -> Model {
    let mut model = model.clone();
    let accesses = model.procedures.iter_mut().flat_map(|it| &mut it.locations).flat_map(|it| &mut it.accesses);
    for access in accesses.filter(|access| variables.contains(&access.variable)) {
        (access.atomic, access.relaxed, access.intended) = (true, true, true);
    }
    model
}
