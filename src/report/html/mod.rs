//! The HTML report: one file that holds the results as JSON and the script that shows them.
//!
//! Users' text reaches the page only inside the JSON, and the script sets it only as text. `page/data.d.ts` declares
//! the JSON's shape.

mod graph;
mod index;
mod rounds;

use std::collections::{BTreeMap, BTreeSet};

use cverify_model::{FileId, LockEventKind, Model, Scope, Span, Trace, Value};
use serde_json::{Value as Json, json};

pub use self::index::index;
use crate::source::read_source;
use crate::verify::{Decision, Tally};

/// ES modules, each after those that it imports. They become one script when their `import` lines are left out.
const MODULES: [&str; 8] = [
    include_str!("page/dom.js"),
    include_str!("page/rows.js"),
    include_str!("page/source.js"),
    include_str!("page/trace.js"),
    include_str!("page/rounds.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/main.js"),
];

/// The page for the decisions on a model, with the text of the model's source files.
pub fn render(model: &Model, decisions: &[Decision], not_run: &[String]) -> String {
    let results: Vec<Json> = decisions.iter().map(|decision| result(model, decision)).collect();
    let data = json!({
        "files": files(model),
        "functions": graph::functions(model),
        "assumptions": model.assumptions,
        "not_run": not_run,
        "results": results,
    });
    let script: Vec<&str> =
        MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import ")).collect();
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/style.css"),
        // Only a `<` can end a script element, and in JSON it stands only inside strings.
        data = data.to_string().replace('<', "\\u003c"),
        script = script.join("\n"),
    )
}

/// Every file by name, and with its text if the user's code stands in it.
fn files(model: &Model) -> Vec<Json> {
    let own = model.procedures.iter().filter(|procedure| !procedure.library);
    let spans = own.flat_map(|procedure| &procedure.locations).map(|location| location.span);
    let shown: BTreeSet<FileId> = spans.filter(|span| span.line > 0).map(|span| span.file).collect();
    let file = |(id, name): (FileId, &String)| json!({ "name": name, "text": shown.contains(&id).then(|| read_source(name)).flatten() });
    FileId::enumerate(&model.files).map(file).collect()
}

fn place(span: Span) -> [u32; 2] {
    [span.file.0, span.line]
}

fn result(model: &Model, decision: &Decision) -> Json {
    let traces: Vec<Json> = decision.trace.iter().chain(&decision.other_sites).map(|it| trace(model, it)).collect();
    let invariants: Vec<Json> = decision.invariants.iter().map(|(span, text)| json!([place(*span), text])).collect();
    json!({
        "property": decision.property,
        "verdict": super::Answer::from(&decision.verdict),
        "evidence": decision.evidence.map(|basis| super::Evidence::from(basis).to_string()),
        "engine": decision.engine,
        "reason": decision.reason,
        "notes": decision.trace.iter().flat_map(|trace| &trace.notes).collect::<Vec<_>>(),
        "warnings": decision.warnings,
        "sites": decision.sites.as_ref().map(sites),
        "statistics": decision.statistics,
        "seconds": decision.time.as_secs_f64(),
        "traces": traces,
        "rounds": rounds::describe(&decision.rounds),
        "invariants": invariants,
    })
}

fn sites(tally: &Tally) -> Json {
    let open: Vec<Json> = tally.open.iter().map(|(span, what)| json!([place(*span), what])).collect();
    json!({"proved": tally.proved, "open": open})
}

fn trace(model: &Model, trace: &Trace) -> Json {
    let mut owners: BTreeMap<&str, Vec<Scope>> = BTreeMap::new();
    model.variables.iter().for_each(|variable| owners.entry(&variable.name).or_default().push(variable.scope));
    let is_global = |name: &str, function: &str| {
        let scopes = owners.get(name).or_else(|| owners.get(name.rsplit_once('[')?.0)).map_or(&[][..], Vec::as_slice);
        let shadows = |scope: &Scope| matches!(scope, Scope::Local(owner) if model.procedures[*owner].name == function);
        scopes.contains(&Scope::Global) && !scopes.iter().any(shadows)
    };
    let mut number = 0;
    let steps = trace.steps.iter().map(|step| {
        number += step.omitted_before + 1;
        let values = step.values.iter().map(|(name, value)| json!([name, value, is_global(name, &step.function)]));
        let inputs = step.inputs.iter().filter_map(|(source, value)| match value {
            Value::Scalar(bits) => Some(format!("{source} gives {bits:#x}")),
            Value::Array(_) => None,
        });
        let locks = step.locks.iter().map(|(kind, name)| json!([name, *kind != LockEventKind::Release]));
        json!({
            "number": number,
            "thread": step.thread,
            "function": step.function,
            "depth": step.depth,
            "place": place(step.span),
            "values": values.collect::<Json>(),
            "inputs": inputs.collect::<Json>(),
            "locks": locks.collect::<Json>(),
            "fired": step.fired,
            "repeats": step.repeats.map(|repeats| super::Repeats::from(repeats).to_string()),
        })
    });
    json!({ "steps": steps.collect::<Json>(), "loopStart": trace.loop_start, "finding": trace.finding })
}
