//! The page that leads to the reports of a scan. It has no script, and users' text is escaped.

use std::cmp::Reverse;

use quick_xml::escape::escape;

use crate::report::overview::{describe, findings, totals, verdicts};
use crate::report::{Answer, Run};

pub fn index(runs: &[Run], has_page: impl Fn(&Run) -> bool) -> String {
    let counts = |(name, [holds, unknown, violated]): (&str, [usize; 3])| {
        format!("<tr><th>{}</th><td>{holds}</td><td>{unknown}</td><td>{violated}</td></tr>\n", escape(name))
    };
    let mut worst_first: Vec<&Run> = runs.iter().collect();
    worst_first.sort_by_key(|run| Reverse((run.report.as_ref().map(|it| it.outstanding()), run.answer())));
    format!(
        include_str!("page/index.html"),
        totals = escape(totals(runs)),
        counts = verdicts(runs).into_iter().map(counts).collect::<String>(),
        rows = worst_first.into_iter().map(|run| row(run, has_page(run))).collect::<String>(),
    )
}

fn row(run: &Run, has_page: bool) -> String {
    let (name, verdict) = (escape(&run.name), run.answer().map_or("error", Answer::name));
    let name = if has_page && run.report.is_some() {
        format!("<a href=\"{}\">{name}</a>", run.page_name())
    } else {
        name.into()
    };
    let results = run.report.iter().flat_map(|report| &report.results);
    let mut notes: Vec<String> = findings(run)
        .map(|it| format!("{}{}", describe(run, it), if it.accepted.is_some() { " (accepted)" } else { "" }))
        .collect();
    if notes.is_empty() {
        let open = results.filter(|result| result.verdict == Answer::Unknown);
        notes.extend(
            open.map(|it| {
                format!("{}: {}", it.property, it.sites.as_ref().map_or("unknown".into(), ToString::to_string))
            }),
        );
    }
    notes.extend(run.report.is_none().then(|| run.summary()));
    let notes: Vec<_> = notes.iter().map(escape).collect();
    format!(
        "<tr><td class=\"{verdict}\">{verdict}</td><td>{name}</td><td>{:.1} s</td><td>{}</td></tr>\n",
        run.seconds,
        notes.join("<br>")
    )
}
