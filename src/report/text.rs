//! The report for people.

use indexmap::IndexMap;

use super::{Answer, Iteration, PropertyResult, Report, Sites, Trace};
use crate::source::printable;

/// The most lines of an abstract path that a round shows at each end.
const PATH_END: usize = 20;
const SITES_SHOWN: usize = 10;

/// What the text shows besides verdicts, traces, warnings and assumptions.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextStyle {
    /// Use a terminal's escape sequences.
    pub colour: bool,
    pub iterations: bool,
    pub invariants: bool,
    pub statistics: bool,
    /// Do not leave out the middle of a long trace.
    pub full_trace: bool,
}

impl TextStyle {
    pub(super) fn paint(&self, code: &str, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }

    /// The verdict's name, padded to the width of the longest.
    pub(super) fn verdict(&self, answer: Answer) -> String {
        let code = match answer {
            Answer::Holds => "1;32",
            Answer::Unknown => "1;33",
            Answer::Violated => "1;31",
        };
        self.paint(code, &format!("{:8}", answer.name()))
    }
}

pub fn text(report: &Report, style: &TextStyle) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut shown: Vec<(&Trace, &str)> = Vec::new();
    for result in &report.results {
        if result.accepted.is_some() {
            let place = result.site().map(|step| format!(" at {}", step.at.place())).unwrap_or_default();
            lines.push(printable(&format!("accepted  {}{place}", result.property)));
            let notes = result.reason.iter().cloned().chain(result.warnings.iter().map(|it| format!("warning: {it}")));
            lines.extend(notes.map(|note| format!("{:10}{}", "", printable(&note))));
            continue;
        }
        lines.push(format!("{}  {}", style.verdict(result.verdict), printable(&result.property)));
        let notes = result
            .reason
            .iter()
            .chain(&result.notes)
            .cloned()
            .chain(result.warnings.iter().map(|it| format!("warning: {it}")));
        let agreeing = (!result.agreeing.is_empty()).then(|| format!("agreed by {}", result.agreeing.join(", ")));
        let is_detailed = style.statistics || style.iterations || style.invariants;
        let basis = result.evidence.iter().filter(|_| is_detailed).map(|it| format!("evidence: {it}"));
        lines.extend(notes.chain(agreeing).chain(basis).map(|note| format!("{:10}{}", "", printable(&note))));
        if let Some(sites) = &result.sites {
            let first = report.results.iter().find(|it| it.sites.as_ref() == Some(sites)).unwrap_or(result);
            let is_first = std::ptr::eq(first, result);
            let listed =
                if is_first { open_sites(sites, style) } else { vec![format!("{sites}, as for {}", first.property)] };
            lines.extend(listed.iter().map(|line| format!("{:10}{}", "", printable(line))));
        }
        let mut sections = details(result, style);
        match report.results.iter().find(|it| !it.advice.is_empty() && it.reason == result.reason) {
            Some(first) if !std::ptr::eq(first, result) && !result.advice.is_empty() => {}
            _ => lines.extend(help(result).iter().map(|line| format!("{:10}{}", "", printable(line)))),
        }
        if let Some(trace) = result.trace.as_ref().filter(|trace| !trace.steps.is_empty()) {
            match shown.iter().find(|(earlier, _)| *earlier == trace) {
                Some((_, property)) => lines.push(format!("{:10}by the same run as {}", "", printable(property))),
                None => sections.push(evidence(result, trace, style)),
            }
            shown.push((trace, &result.property));
        }
        for section in &sections {
            lines.push(String::new());
            lines.extend(section.iter().map(|line| format!("  {line}")));
        }
        lines.extend((!sections.is_empty()).then(String::new));
    }
    if lines.last().is_some_and(String::is_empty) {
        lines.pop();
    }
    if !report.not_run.is_empty() {
        lines.extend([String::new(), format!("Never run: {}", printable(&report.not_run.join(", ")))]);
    }
    if let Some(depth) = &report.call_depth {
        lines.extend([String::new(), printable(&format!("Call depth: {depth}"))]);
    }
    if !report.assumptions.is_empty() {
        lines.extend([String::new(), "Assumptions:".into()]);
        lines.extend(report.assumptions.iter().map(|assumption| format!("  - {}", printable(assumption))));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn help(result: &PropertyResult) -> Vec<String> {
    let width = result.progress.keys().map(|engine| engine.len()).max().unwrap_or(0);
    let sections: [(&str, Vec<String>); 3] = [
        ("How far it got:", result.progress.iter().map(|(engine, text)| format!("{engine:width$}  {text}")).collect()),
        ("In the way:", result.obstacles.iter().map(|it| format!("{}  {}", it.at.place(), it.what)).collect()),
        ("To try:", result.advice.iter().flat_map(|it| [format!("# {}", it.purpose), it.command.clone()]).collect()),
    ];
    let filled = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
    filled
        .flat_map(|(title, rows)| [title.into()].into_iter().chain(rows.into_iter().map(|row| format!("  {row}"))))
        .collect()
}

fn open_sites(sites: &Sites, style: &TextStyle) -> Vec<String> {
    let shown = if style.full_trace { sites.open.len() } else { sites.open.len().min(SITES_SHOWN) };
    let rows = sites.open[..shown].iter().map(|site| format!("  {}  {}", site.at.place(), site.what));
    let rest = (shown < sites.open.len())
        .then(|| format!("  and {} more (--full-trace lists them)", sites.open.len() - shown));
    [format!("{sites}; not ruled out:")].into_iter().chain(rows).chain(rest).collect()
}

/// `1 step`, `2 steps`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn evidence(result: &PropertyResult, trace: &Trace, style: &TextStyle) -> Vec<String> {
    let kind = match result.verdict {
        Answer::Holds => "Witness",
        Answer::Unknown => "Run",
        Answer::Violated => "Counterexample",
    };
    let heading = style.paint("1", &format!("{kind}, {}:", trace.outline()));
    std::iter::once(heading).chain(trace.lines(style)).collect()
}

fn details(result: &PropertyResult, style: &TextStyle) -> Vec<Vec<String>> {
    let mut sections = Vec::new();
    if style.iterations {
        let rounds = result.iterations.iter().enumerate();
        sections.extend(rounds.map(|(index, iteration)| round(index + 1, iteration, result.outcome_of(index), style)));
        if result.iterations.is_empty() {
            sections.push(vec![format!("No rounds of refinement: the engine was {}.", result.engine)]);
        }
    }
    if (style.invariants || style.iterations) && !result.invariants.is_empty() {
        let places: Vec<String> = result.invariants.iter().map(|invariant| invariant.at.place()).collect();
        let width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
        let rows = places.iter().zip(&result.invariants).map(|(at, it)| format!("  {at:width$}  {}", it.condition));
        sections
            .push(std::iter::once(style.paint("1", "Invariants:")).chain(rows.map(|row| printable(&row))).collect());
    }
    if style.statistics {
        sections.push(vec![format!("Engine {}: {}", result.engine, figures(result.seconds, &result.statistics))]);
    }
    sections
}

fn figures(seconds: f64, statistics: &IndexMap<String, u64>) -> String {
    let counts = statistics.iter().map(|(name, count)| format!(", {name} {count}"));
    format!("{seconds:.3} s{}", counts.collect::<String>())
}

fn round(number: usize, iteration: &Iteration, finding: &str, style: &TextStyle) -> Vec<String> {
    let mut lines = vec![format!("{} {finding}", style.paint("1", &format!("Round {number}:")))];
    let mut field = |label: &str, values: Vec<String>| {
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        lines.extend(labels.zip(values).map(|(label, value)| format!("  {label:16}{}", printable(&value))));
    };
    let mut path: Vec<String> = iteration.path.iter().map(u32::to_string).collect();
    if path.len() > 3 * PATH_END && !style.full_trace {
        let middle = PATH_END..path.len() - PATH_END;
        let omitted = format!("... {} more ...", middle.len());
        path.splice(middle, [omitted]);
    }
    field("boolean program", iteration.boolean_program.iter().flat_map(|it| it.lines()).map(String::from).collect());
    field("lines", (!path.is_empty()).then(|| path.join(" ")).into_iter().collect());
    field("contradiction", iteration.conflict.iter().map(|at| format!("{}  {}", at.place(), at.source)).collect());
    field("new predicates", iteration.new_predicates.clone());
    field("ranked by", iteration.ranking_functions.clone());
    if style.statistics {
        field("cost", vec![figures(iteration.seconds, &iteration.statistics)]);
    }
    lines
}
