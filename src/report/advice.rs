//! What the reader of an `unknown` can do: the limit that was hit, the loop or threads in the way, and commands to try.

use std::time::{Duration, Instant};

use cverify_model::interpreter::random_walk;
use cverify_model::{Budget, Check, DeadEnds, Model, Span, Specification, Stop};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::build::Builder;
use super::{Answer, OpenSite, PropertyResult, Report};
use crate::verify::Decision;

/// The random runs that look for a loop to blame. The user's time is up, so they are few and short.
const WALKS: u64 = 8;
const WALK_STEPS: usize = 2000;
const WALK_TIME: Duration = Duration::from_millis(150);
/// A line that one run passes so often is in a loop that matters.
const LAPS: usize = 4;
/// Options whose files a second command should not replace.
const OUTPUTS: [&str; 7] =
    ["--report", "--output", "--format", "--save-trace", "--save-proof", "--write-baseline", "--cache-folder"];
const PROPERTIES: [&str; 4] = ["--check", "--spec", "--ctl", "--ltl"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    pub purpose: String,
    pub command: String,
}

/// How cverify was run.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// Without the program's name.
    pub arguments: Vec<String>,
    pub timeout: Option<Duration>,
    pub memory_mib: Option<u32>,
}

impl Invocation {
    /// As a shell takes it.
    pub fn command(&self) -> String {
        let is_plain =
            |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_=,.:/+@%".contains(it));
        let quoted = self.arguments.iter().map(|word| match is_plain(word) {
            true => word.into(),
            false => shlex::try_quote(word).unwrap_or_default(),
        });
        ["cverify".into()].into_iter().chain(quoted).collect::<Vec<_>>().join(" ")
    }

    fn value(&self, option: &str) -> Option<&str> {
        let following = self.arguments.iter().skip(1).map(|word| &**word).chain([""]);
        let values =
            self.arguments.iter().zip(following).filter_map(|(word, next)| match word.strip_prefix(option)? {
                "" => Some(next),
                rest => rest.strip_prefix('='),
            });
        values.last()
    }

    /// The command without these options and their values, and with these words.
    fn changed(&self, dropped: &[&str], added: &[&str]) -> String {
        let (mut arguments, mut words) = (Vec::new(), self.arguments.iter());
        while let Some(word) = words.next().filter(|word| *word != "--") {
            let option = word.split('=').next().unwrap_or_default();
            match dropped.contains(&option) || OUTPUTS.contains(&option) {
                true if option == word => _ = words.next(),
                true => {}
                false => arguments.push(word.clone()),
            }
        }
        arguments.extend(added.iter().map(|&word| word.into()).chain(words.cloned()));
        Invocation { arguments, ..Invocation::default() }.command()
    }

    /// The same with the largest constant of a `-D` halved.
    fn smaller(&self) -> Option<(String, String)> {
        let constant = |(at, word): (usize, &String)| {
            let (name, value) = word.strip_prefix("-D")?.split_once('=')?;
            Some((value.parse::<u64>().ok().filter(|&value| value > 3)?, at, name.to_owned()))
        };
        let (value, at, name) = self.arguments.iter().enumerate().filter_map(constant).max()?;
        let mut smaller = self.clone();
        smaller.arguments[at] = format!("-D{name}={}", value / 2);
        Some((format!("if {name} is a size, make it smaller"), smaller.changed(&[], &[])))
    }
}

/// The first of the lines that are passed most often, with the number of times.
fn most_passed(spans: impl Iterator<Item = Span>) -> Option<(usize, Span)> {
    let mut counts: IndexMap<Span, usize> = IndexMap::new();
    spans.filter(|span| span.line > 0).for_each(|span| *counts.entry(span).or_default() += 1);
    counts.into_iter().rev().map(|(span, count)| (count, span)).max_by_key(|it| it.0).filter(|it| it.0 >= LAPS)
}

/// What random runs show of where the states come from.
fn sample(model: &Model) -> Vec<(Span, String)> {
    let budget = Budget::default().until(Instant::now() + WALK_TIME);
    let walks = (0..WALKS)
        .take_while(|_| budget.check().is_ok())
        .map(|seed| random_walk(model, seed, WALK_STEPS, &budget).trace);
    let (mut longest, mut crowd) = (None, None);
    for trace in walks {
        longest = longest.max(most_passed(trace.steps.iter().map(|step| step.span)));
        let mut threads: IndexMap<usize, &cverify_model::TraceStep> = IndexMap::new();
        trace.steps.iter().for_each(|step| _ = threads.entry(step.thread).or_insert(step));
        let alike = |first: &&cverify_model::TraceStep| {
            (
                threads.values().filter(|other| other.function == first.function).count(),
                first.span,
                first.function.clone(),
            )
        };
        crowd = crowd.max(threads.values().map(alike).max().filter(|it| it.0 > 2));
    }
    let longest =
        longest.map(|(laps, span)| (span, format!("the busiest loop: a random run passes here {laps} times")));
    let crowd = crowd
        .map(|(count, span, function)| (span, format!("{count} threads of a random run interleave in {function}")));
    longest.into_iter().chain(crowd).collect()
}

impl Report {
    /// Completes the unknown results. The report must have been made from these decisions.
    pub fn advise(&mut self, model: &Model, decisions: &[Decision], invocation: &Invocation) {
        let (builder, sampled) = (Builder::new(model), std::cell::LazyCell::new(|| sample(model)));
        let is_program =
            model.dead_ends == DeadEnds::Stutter && !model.processes.is_empty() && model.environment.is_none();
        for result in self.results.iter_mut().filter(|result| result.verdict == Answer::Unknown) {
            let is_slow = result.names(Stop::Time) || result.names(Stop::Memory);
            let rounds = decisions.iter().filter(|it| it.property == result.property).flat_map(|it| &it.rounds);
            let unrolled = rounds.filter_map(|round| most_passed(round.path.iter().copied())).max();
            let unrolled =
                unrolled.map(|(laps, span)| (span, format!("refinement has unrolled this loop {laps} times")));
            let sampled = (is_slow && is_program).then(|| sampled.iter()).into_iter().flatten().cloned();
            let sampled = sampled.filter(|(_, what)| unrolled.is_none() || !what.contains("loop"));
            let obstacles = unrolled.clone().into_iter().chain(sampled);
            result.obstacles = obstacles.map(|(span, what)| OpenSite { at: builder.position(span), what }).collect();
            result.advice = advice(result, model, invocation, is_slow);
            let time = invocation.timeout.map(|limit| (Stop::Time, format!("{} s", limit.as_secs_f64())));
            for (stop, limit) in
                time.into_iter().chain(invocation.memory_mib.map(|it| (Stop::Memory, format!("{it} MiB"))))
            {
                result.reason =
                    result.reason.take().map(|it| it.replacen(&stop.to_string(), &format!("{stop} ({limit})"), 1));
            }
        }
    }
}

impl PropertyResult {
    fn names(&self, cause: impl ToString) -> bool {
        self.reason.as_ref().is_some_and(|reason| reason.contains(&cause.to_string()))
    }
}

/// The option that asks for just this property.
fn alone<'a>(model: &Model, name: &'a str) -> Option<[&'a str; 2]> {
    let option = match model.properties.iter().find(|it| it.name == name)?.specification {
        Specification::Check(_) => Check::named(name).map(|_| "--check")?,
        Specification::Ctl(_) => "--ctl",
        Specification::Ltl(_) => "--ltl",
    };
    Some([option, name])
}

/// The likeliest first.
fn advice(result: &PropertyResult, model: &Model, run: &Invocation, is_slow: bool) -> Vec<Advice> {
    let mut advice = Vec::new();
    let mut add = |applies: bool, purpose: &str, dropped: &[&str], added: &[&str]| {
        advice.extend(applies.then(|| (purpose.to_owned(), run.changed(dropped, added))));
    };
    let times =
        |option: &str, factor: u64| Some(run.value(option)?.parse::<u64>().ok()?.saturating_mul(factor).to_string());
    if let Some(check) = &result.holds_but_for {
        add(true, "mend this fault first", &PROPERTIES, &["--check", check]);
    }
    let (sc, defined) = (["--memory-model", "sc"], "--assume-defined");
    add(result.names("--memory-model sc"), "if no access is reordered on the target", &sc[..1], &sc);
    add(result.names(defined), "take for granted that no access is invalid", &[], &[defined]);
    if let Some(bound) = times("--bound", 10) {
        add(!is_slow, "look deeper", &["--bound"], &["--bound", &bound]);
    }
    let is_limited = run.value("--contexts").is_some();
    add(is_limited && result.names("contexts"), "cover every schedule", &["--contexts"], &[]);
    add(run.value("--engine").is_some_and(|it| it != "auto"), "let all engines try", &["--engine", "--bound"], &[]);
    let is_named =
        Check::named(&result.property).is_some() || run.arguments.iter().any(|it| it.ends_with(&result.property));
    if let Some(only) = alone(model, &result.property).filter(|_| is_named && model.properties.len() > 1) {
        add(is_slow, "give all the time to this property", &PROPERTIES, &only);
    }
    let has_schedules = is_slow && model.is_concurrent() && !is_limited;
    add(
        has_schedules && model.environment.is_none(),
        "look for a fault that needs few switches",
        &[],
        &["--contexts", "3"],
    );
    let has_callers = model.environment.is_some() && run.arguments.iter().all(|it| !it.contains("CVERIFY_CALLERS"));
    add(has_schedules && has_callers, "let one process call the driver at a time", &[], &["-DCVERIFY_CALLERS=1"]);
    let is_unrolled = result.obstacles.iter().any(|it| it.what.contains("loop")) && run.value("--engine").is_none();
    add(is_unrolled, "see what refinement learns about the loop", &[], &["--engine", "cegar", "--iterations"]);
    add(result.names(Stop::Memory), "keep one engine in memory at a time", &["--jobs", "-j"], &["--jobs", "1"]);
    if let Some(limit) = run.timeout.filter(|_| result.names(Stop::Time)) {
        add(true, "allow more time", &["--timeout"], &["--timeout", &(limit.as_secs().max(1) * 10).to_string()]);
    }
    advice.extend(run.smaller().filter(|_| is_slow));
    advice.into_iter().map(|(purpose, command)| Advice { purpose, command }).collect()
}

#[test]
fn a_changed_command_loses_the_option_and_the_outputs_in_either_spelling() {
    let words = ["--timeout=2", "--report", "a.html", "--spec", "AG !reach(3)", "--bound", "5", "--", "my file.c"];
    let run = Invocation { arguments: words.map(String::from).into(), ..Invocation::default() };
    assert_eq!((run.value("--timeout"), run.value("--bound"), run.value("--engine")), (Some("2"), Some("5"), None));
    let changed = run.changed(&["--timeout"], &["--timeout", "20"]);
    assert_eq!(changed, "cverify --spec 'AG !reach(3)' --bound 5 --timeout 20 'my file.c'");
}
