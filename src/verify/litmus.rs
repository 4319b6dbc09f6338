//! Decides a litmus test.

use std::time::Instant;

use cverify_model::{Budget, Span, Trace, TraceStep};
use cverify_weak::explain::{self, Label};
use cverify_weak::graph::{Graph, INITIAL, Kind};
use cverify_weak::litmus::{Execution, GaveUp, Goal, search};
use cverify_weak::repair::{Case, Repair};

use super::finding::Finding;
use super::graphs::suggestion;
use super::judge::judge_litmus;
use super::{Decision, MemoryModel, share};
use crate::load::Litmus;
use crate::tuning::WORK_FOR_A_SUGGESTION;

/// It is violated if the state of its last clause is reachable or, where that is asked, if it has a data race.
pub fn verify_litmus(litmus: &Litmus, memory: MemoryModel, budget: &Budget) -> Decision {
    let started = Instant::now();
    let finding =
        Finding { engine: "litmus", ..find(litmus, memory, litmus.goal, budget).unwrap_or_else(Finding::unknown) };
    let name = if litmus.goal == Goal::Race { "race" } else { &litmus.test.clause };
    Decision { time: started.elapsed(), ..Decision::new(name, finding) }
}

fn find(litmus: &Litmus, memory: MemoryModel, goal: Goal, budget: &Budget) -> Result<Finding, GaveUp> {
    let site = |execution: &Execution, event: usize| {
        (execution.graph.events[event].thread != INITIAL).then(|| litmus.span(execution.notes[event].1))
    };
    let sites =
        |execution: &Execution| (0..execution.notes.len()).map(|event| site(execution, event)).collect::<Vec<_>>();
    let found = search(&litmus.test, memory, goal, &|_| None, budget)?;
    let mut finding = judge_litmus(found.as_ref(), memory);
    let Some(execution) = found.filter(|_| finding.is_violated()) else { return Ok(finding) };
    let mut trace = tell(litmus, &execution, &sites(&execution));
    let extra = &share(budget, 2).with_work(WORK_FOR_A_SUGGESTION);
    if memory != MemoryModel::Sequential
        && matches!(search(&litmus.test, MemoryModel::Sequential, goal, &|_| None, extra), Ok(None))
    {
        trace.notes.push(super::agenda::HOLDS_UNDER_SC.into());
        let case = |it: Execution| Case { sites: sites(&it), graph: it.graph, race: it.race };
        let search_with = |repair: &Repair| {
            let repaired = |it: &Execution| Some(repair.applied_to(&it.graph, &sites(it)).0);
            search(&litmus.test, memory, goal, &repaired, extra).map(|found| found.map(case))
        };
        trace.notes.extend(
            Repair::find(memory, case(execution), search_with).map(|repair| suggestion(&repair, &litmus.model)),
        );
    }
    finding.trace = Some(trace);
    Ok(finding)
}

/// Thread after thread, with what each access reads or writes.
fn tell(litmus: &Litmus, Execution { graph, notes, race }: &Execution, sites: &[Option<Span>]) -> Trace {
    let Graph { events, .. } = graph;
    let label = |event: usize| Label {
        location: events[event].location.map(|it| litmus.test.locations[it].0.clone()).unwrap_or_default(),
        value: litmus.test.show(notes[event].0),
        place: sites[event].map(|span| litmus.model.place(span)).unwrap_or_default(),
    };
    let labels: Vec<Label> = (0..events.len()).map(label).collect();
    let step = |((event, label), site): ((&cverify_weak::graph::Event, &Label), &Option<Span>)| {
        let name =
            if event.kind == Kind::Read { format!("read of {}", label.location) } else { label.location.clone() };
        let values = Vec::from_iter((event.kind != Kind::Fence).then(|| (name, label.value.clone())));
        Some(TraceStep {
            thread: event.thread,
            function: format!("P{}", event.thread),
            span: (*site)?,
            values,
            ..TraceStep::default()
        })
    };
    let finding = race.map_or("an execution ends in that state".into(), |race| explain::race(graph, &labels, race));
    let mut trace = Trace::of_execution(events.iter().zip(&labels).zip(sites).filter_map(step).collect(), finding);
    trace.notes = explain::reordering(graph, &labels);
    let steps =
        Vec::from_iter((0..sites.len()).map(|event| sites[event].map(|_| sites[..event].iter().flatten().count())));
    cverify_weak::picture::draw(&mut trace, graph, &labels, &steps, *race);
    trace
}
