//! SARIF 2.1.0, the OASIS format for the results of static analysis.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use cverify_model::Check;
use indexmap::IndexMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Accepted, Answer, Position, PropertyResult, Report, Run, Step, TextStyle, Trace};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Viewers refuse longer flows, so a longer trace gives its end.
const MAX_FLOW_STEPS: usize = 1000;

/// One log for all the runs. Paths below `root` are relative to it.
pub fn sarif(runs: &[Run], root: &Path) -> String {
    let mut log = Log { root, rules: IndexMap::new(), fingerprints: BTreeMap::new() };
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    for run in runs {
        let mut notify = |level: &str, text: &str| {
            notifications.push(json!({"level": level, "message": message(&format!("{}: {text}", run.name))}));
        };
        if run.report.is_none() || (run.expected != Answer::Holds && !run.is_as_expected()) {
            notify("error", &run.summary());
        }
        let Some(report) = &run.report else { continue };
        report.assumptions.iter().for_each(|assumption| notify("note", &format!("assumption: {assumption}")));
        report.not_run.iter().for_each(|function| notify("note", &format!("never run: {function}")));
        report.results.iter().flat_map(|result| &result.warnings).for_each(|warning| notify("warning", warning));
        for (result, fingerprint) in report.results.iter().zip(report.fingerprints(root)) {
            let mut value = log.result(run, report, result);
            if let Some(fingerprint) = fingerprint {
                value["partialFingerprints"]["cverifyFinding/v1"] = fingerprint.into();
            }
            results.push(value);
        }
    }
    let rules: Vec<&Value> = log.rules.values().collect();
    super::json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "cverify", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": runs.iter().all(|run| run.report.is_some()),
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    }))
}

struct Log<'a> {
    root: &'a Path,
    rules: IndexMap<String, Value>,
    /// How often each fingerprint has been given out.
    fingerprints: BTreeMap<String, usize>,
}

fn describe(check: Check) -> &'static str {
    match check {
        Check::ErrorCall => "reach_error is never called",
        Check::Assert => "No assertion fails",
        Check::Memory => "Every access and every free is valid, and no heap block is lost",
        Check::Overflow => "No signed overflow, division by zero or shift out of range",
        Check::Race => "No data race",
        Check::Deadlock => "No deadlock",
        Check::Locking => "Locks are released by their holders, and nothing sleeps in atomic context",
        Check::Uninit => "No value that was never written is branched on, indexed by or handed out",
        Check::Access => "Every access and every free is valid",
        Check::Leak => "No heap block is lost",
        Check::Abort => "abort is never called",
        Check::Wrap => "unsigned arithmetic never wraps round",
        Check::Conversion => "no implicit conversion changes an integer's value",
        Check::Division => "No division by zero",
        Check::Termination => "Every fair run ends",
    }
}

/// A single brace would start or end a placeholder (SARIF 2.1.0, 3.11.5).
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

/// A digest that ignores white space.
pub(super) fn digest(parts: &[&str]) -> String {
    let squeezed: String = parts.join("\0").split_whitespace().collect();
    format!("{:.16x}", Sha256::digest(squeezed))
}

impl Log<'_> {
    fn result(&mut self, run: &Run, report: &Report, result: &PropertyResult) -> Value {
        let check = Check::named(&result.property);
        let id = check.map_or_else(|| format!("formula-{}", digest(&[&result.property])), |check| check.name().into());
        let description = message(check.map_or(&*result.property, |check| describe(check)));
        let rule =
            json!({"id": id, "shortDescription": description, "fullDescription": description, "help": description});
        let (index, _) = self.rules.insert_full(id.clone(), rule);
        let (kind, level) = match result.verdict {
            Answer::Holds => ("pass", "none"),
            Answer::Unknown => ("open", "none"),
            Answer::Violated => ("fail", "error"),
        };
        let site = result.site();
        let file = site.map(|step| &step.at.file).or(report.files.first()).map_or("", String::as_str);
        let whole_file =
            json!({"physicalLocation": {"artifactLocation": self.artifact(file), "region": {"startLine": 1}}});
        let mut value = json!({
            "ruleId": id,
            "ruleIndex": index,
            "kind": kind,
            "level": level,
            "message": message(&[vec![result.sentence()], result.help()].concat().join("\n")),
            "locations": [site.map_or(whole_file, |step| self.location(step))],
            "partialFingerprints": {"cverifySite/v1": self.fingerprint(&id, file, site)},
            "properties": {"check": run.name, "verdict": result.verdict, "engine": result.engine, "evidence": result.evidence},
        });
        if let Some(trace) = result.trace.as_ref().filter(|trace| !trace.steps.is_empty()) {
            value["codeFlows"] = json!([self.flow(trace)]);
        }
        let open =
            result.sites.iter().flat_map(|sites| &sites.open).chain(&result.obstacles).map(|it| (&it.at, &*it.what));
        let failing =
            result.trace.iter().flat_map(|trace| &trace.steps).filter(|step| step.fails && Some(*step) != site);
        let other = if result.raced_on.is_some() { "the other access" } else { "this thread waits too" };
        let related = open.chain(failing.map(|step| (&step.at, other))).filter(|(at, _)| at.line > 0).enumerate();
        let related = Vec::from_iter(related.map(
            |(id, (at, what))| json!({"id": id, "physicalLocation": self.physical(at), "message": message(what)}),
        ));
        if !related.is_empty() {
            value["relatedLocations"] = related.into();
        }
        let is_expected =
            run.expected == Answer::Violated && result.verdict == Answer::Violated && !run.lists_findings();
        let suppression = match &result.accepted {
            Some(Accepted::Comment { why }) => Some(("inSource", &**why)),
            Some(Accepted::Baseline) => Some(("external", "the baseline lists this finding")),
            None => is_expected.then_some(("external", "the project expects this verdict")),
        };
        if let Some((kind, why)) = suppression {
            value["suppressions"] = json!([{"kind": kind, "justification": why}]);
        }
        value
    }

    /// Leaves out the line's number and the trace, so that it survives edits elsewhere and a change of engine.
    fn fingerprint(&mut self, rule: &str, file: &str, site: Option<&Step>) -> String {
        let (function, source) = site.map_or(("", ""), |step| (&step.function, &step.at.source));
        let digest = digest(&[rule, &uri(self.root, file), function, source]);
        let copies = self.fingerprints.entry(digest.clone()).or_default();
        *copies += 1;
        format!("{digest}:{copies}")
    }

    fn flow(&self, trace: &Trace) -> Value {
        let skipped = trace.steps.len().saturating_sub(MAX_FLOW_STEPS);
        let positions = trace.positions();
        let mut threads: BTreeMap<usize, Vec<Value>> = BTreeMap::new();
        for (index, step) in trace.steps.iter().enumerate().skip(skipped) {
            let loop_note = if trace.repeated_from() == Some(index) { "the loop starts here" } else { "" };
            let repeats = step.repeats.map(|repeats| repeats.to_string()).unwrap_or_default();
            let parts =
                [loop_note.into(), step.call().unwrap_or_default(), step.code(), step.effects(usize::MAX), repeats];
            let text: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            let mut location = self.location(step);
            location["message"] = message(&if text.is_empty() { step.function.clone() } else { text.join(" | ") });
            let entry = json!({"executionOrder": positions[index], "nestingLevel": step.depth, "location": location});
            threads.entry(step.thread).or_default().push(entry);
        }
        let flows = threads.iter().map(|(thread, steps)| json!({"id": format!("thread {thread}"), "locations": steps}));
        let omission = if skipped > 0 { format!(", without the first {}", positions[skipped]) } else { String::new() };
        let inputs: String =
            trace.input_lines(&TextStyle::default()).iter().map(|input| format!("; {input}")).collect();
        json!({"message": message(&(trace.outline() + &omission + &inputs)), "threadFlows": flows.collect::<Vec<_>>()})
    }

    fn location(&self, step: &Step) -> Value {
        let mut location = json!({"logicalLocations": [{"name": step.function, "kind": "function"}]});
        if step.at.line > 0 {
            location["physicalLocation"] = self.physical(&step.at);
        }
        location
    }

    fn physical(&self, at: &Position) -> Value {
        json!({"artifactLocation": self.artifact(&at.file), "region": {"startLine": at.line, "startColumn": at.column.max(1)}})
    }

    fn artifact(&self, file: &str) -> Value {
        let uri = uri(self.root, file);
        if uri.starts_with("file:") { json!({"uri": uri}) } else { json!({"uri": uri, "uriBaseId": "%SRCROOT%"}) }
    }
}

/// A relative reference for a file below `root`, and a `file:` URI for any other.
pub(super) fn uri(root: &Path, file: &str) -> String {
    let mut path = PathBuf::new();
    for component in root.join(file).components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    let (scheme, path) = path.strip_prefix(root).map_or(("file://", &*path), |below| ("", below));
    let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    format!("{scheme}{}", path.as_os_str().as_bytes().iter().map(encode).collect::<String>())
}
