//! A trace for the page. What most steps lack is left out, and so are the calls that no step is in.

use std::collections::BTreeMap;

use cverify_model::{Change, Execution, Holding, Owner, Trace, TraceStep};
use cverify_petri::Net;
use serde_json::{Value as Json, json};

use super::place;
use crate::report::Repeats;
use crate::report::build::lock_event;

fn change(Change { owner, variable, cell, name, value }: &Change) -> Json {
    let owner = match owner {
        Owner::Program => String::new(),
        Owner::Thread(thread) => format!("thread {thread}"),
        Owner::Call(call) => call.to_string(),
    };
    json!([owner, variable.0, cell.is_some(), name, value])
}

fn step(step: &TraceStep, number: usize, earlier: &[Holding]) -> Json {
    let values = step.values.iter().map(|(name, value)| format!("{name} = {value}"));
    let effects =
        step.locks.iter().map(lock_event).chain(values).chain(step.repeats.map(|it| Repeats::from(it).to_string()));
    let holding = |it: &Holding| json!([it.lock, it.thread, it.is_shared]);
    let mut described = json!({
        "number": number,
        "thread": step.thread,
        "function": step.function,
        "call": step.call,
        "depth": step.depth,
        "place": place(step.span),
        "effects": effects.collect::<Vec<_>>().join(", "),
        "changes": step.changes.iter().map(change).collect::<Json>(),
        "held": (*step.held != *earlier).then(|| step.held.iter().map(holding).collect::<Json>()),
        "calledBy": step.called_by,
        "fails": step.fails.then_some(true),
        "fired": step.fired,
    });
    described.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    described
}

fn execution(Execution { events, edges }: &Execution) -> Json {
    json!({
        "events": events.iter().map(|it| json!({"thread": it.thread, "text": it.text, "step": it.step})).collect::<Json>(),
        "edges": edges.iter().map(|it| json!([it.relation, it.from, it.to, it.is_critical])).collect::<Json>(),
    })
}

pub fn describe(trace: &Trace, net: Option<&Net>) -> Json {
    let (mut number, mut held, mut calls) = (0, &[][..], BTreeMap::new());
    let mut steps = Vec::new();
    for own in &trace.steps {
        number += own.omitted_before + 1;
        steps.push(step(own, number, std::mem::replace(&mut held, &own.held)));
        let mut next = own.call;
        while let Some(call) = next.filter(|call| !calls.contains_key(call)) {
            next = trace.calls[call].caller;
            calls.insert(call, (trace.calls[call].procedure.0, next));
        }
    }
    json!({
        "steps": steps,
        "calls": calls,
        "start": trace.start.iter().map(change).collect::<Json>(),
        "inputs": trace.inputs.iter().map(|it| json!([place(it.span), format!("{} = {}", it.name, it.value)])).collect::<Json>(),
        "loopStart": trace.loop_start.filter(|_| !trace.stops),
        "stops": trace.stops,
        "finding": trace.finding,
        "notes": trace.notes,
        "execution": trace.execution.as_ref().map(execution),
        "net": net.map(|net| super::net::picture(net, trace)),
    })
}
