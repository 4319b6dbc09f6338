//! The HTML report: one file that holds the results as JSON and the script that shows them.
//!
//! Users' text reaches the page only inside the JSON, and the script sets it only as text. `page/data.d.ts` declares
//! the JSON's shape.

mod graph;
mod index;
mod net;
mod rounds;
mod trace;

use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use cverify_model::{FileId, Model, Span};
use cverify_petri::Net;
use serde_json::{Value as Json, json};

pub use self::index::index;
use super::{Invocation, OpenSite, Position, PropertyResult, Report};
use crate::load::UserFunction;
use crate::source::read_source;
use crate::verify::Decision;

/// ES modules, each after those that it imports. They become one script when their `import` lines are left out.
const MODULES: [&str; 15] = [
    include_str!("page/dom.js"),
    include_str!("page/address.js"),
    include_str!("page/rows.js"),
    include_str!("page/source.js"),
    include_str!("page/state.js"),
    include_str!("page/trace.js"),
    include_str!("page/net.js"),
    include_str!("page/execution.js"),
    include_str!("page/rounds.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/overview.js"),
    include_str!("page/lists.js"),
    include_str!("page/views.js"),
    include_str!("page/main.js"),
];

/// The page for a report, with the text of the model's source files. The report must have been made from these decisions.
pub fn render(
    model: &Model,
    decisions: &[Decision],
    report: &Report,
    functions: &[UserFunction],
    run: &Invocation,
) -> String {
    let (net, mut results) = (Net::of_model(model), report.results.as_slice());
    let describe = |decision: &Decision| {
        let own = results.split_off(..=decision.other_sites.len()).expect("each site has a result");
        result(model, net.as_ref(), decision, &own[0])
    };
    let data = json!({
        "command": run.command(),
        "version": env!("CARGO_PKG_VERSION"),
        "time": SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
        "files": files(model),
        "graphs": graph::functions(model),
        "functions": functions.iter().map(|it| json!([it.name, it.is_exposed])).collect::<Json>(),
        "procedures": model.procedures.iter().map(|it| &*it.name).collect::<Json>(),
        "environment": model.environment,
        "assumptions": report.assumptions,
        "notRun": report.not_run,
        "results": decisions.iter().map(describe).collect::<Json>(),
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

fn result(model: &Model, net: Option<&Net>, decision: &Decision, result: &PropertyResult) -> Json {
    let noted = |at: &Position, text: &str| json!([[model.files.iter().position(|it| *it == at.file), at.line], text]);
    let listed = |sites: &[OpenSite]| sites.iter().map(|site| noted(&site.at, &site.what)).collect::<Json>();
    json!({
        "property": result.property,
        "verdict": result.verdict,
        "evidence": result.evidence.as_ref().map(ToString::to_string),
        "engine": result.engine,
        "reason": result.reason,
        "warnings": result.warnings,
        "sites": result.sites.as_ref().map(|sites| json!({"proved": sites.proved, "open": listed(&sites.open)})),
        "progress": result.progress,
        "obstacles": listed(&result.obstacles),
        "advice": result.advice,
        "statistics": decision.statistics,
        "seconds": result.seconds,
        "traces": decision.trace.iter().chain(&decision.other_sites).map(|it| trace::describe(it, net)).collect::<Json>(),
        "rounds": rounds::describe(&decision.rounds, |round| result.outcome_of(round)),
        "invariants": result.invariants.iter().map(|it| noted(&it.at, &it.condition)).collect::<Json>(),
    })
}
