//! A trace as a table: a lane for each thread, the source indented by call depth, and the values that changed.

use std::collections::BTreeMap;

use super::text::{TextStyle, count};
use super::{Position, Step, Trace, TraceInput};
use crate::source::printable;

/// A long trace shows this many steps at its start, before its end, and on each side of its loop's start.
const FIRST_STEPS: usize = 20;
const LAST_STEPS: usize = 80;
/// With more threads than this, one column names the thread.
const MAX_LANES: usize = 8;
const MAX_INDENTED_CALLS: usize = 10;
const MAX_CODE_COLUMNS: usize = 72;
const MAX_VALUES: usize = 8;
const MAX_INPUTS: usize = 12;
const MAX_INPUT_COLUMNS: usize = 100;
const MAX_PLACES: usize = 30;

impl Step {
    /// The statement, or the transition that fired.
    pub(super) fn code(&self) -> String {
        self.fired.as_ref().map_or_else(|| self.at.source.clone(), |transition| format!("fire {transition}"))
    }

    pub(super) fn call(&self) -> Option<String> {
        self.called_by.as_ref().map(|caller| format!("{caller} calls {}", self.function))
    }

    /// What the step did to locks and values.
    pub(super) fn effects(&self, most_values: usize) -> String {
        let values = self.values.iter().take(most_values).map(|(name, value)| format!("{name} = {value}"));
        let more = (self.values.len() > most_values).then(|| format!("and {} more", self.values.len() - most_values));
        self.locks.iter().cloned().chain(values).chain(more).collect::<Vec<_>>().join(", ")
    }
}

impl Trace {
    /// For each step, its index in the whole run.
    pub(super) fn positions(&self) -> Vec<usize> {
        let mut omitted = 0;
        let position = |(index, step): (usize, &Step)| {
            omitted += step.omitted_before.map_or(0, usize::from);
            index + omitted
        };
        self.steps.iter().enumerate().map(position).collect()
    }

    /// Its size and shape, as in `12 steps in 3 contexts`.
    pub fn outline(&self) -> String {
        let contexts = self.steps.chunk_by(|step, next| step.thread == next.thread).count();
        let positions = self.positions();
        let length = positions.last().map_or(0, |last| last + 1);
        let size = match self.loop_start.and_then(|start| positions.get(start)) {
            _ if self.stops => format!("{}, after which nothing moves", count(length, "step")),
            Some(&start) => format!("a stem of {} and a loop of {}", count(start, "step"), length - start),
            None => count(length, "step"),
        };
        let repeated: u128 =
            self.steps.iter().flat_map(|step| step.repeats).map(|it| it.steps as u128 * u128::from(it.times)).sum();
        let size = if repeated > 0 { format!("{size} and {repeated} repeated ones") } else { size };
        if contexts > 1 && length == self.steps.len() { format!("{size} in {contexts} contexts") } else { size }
    }

    pub(super) fn repeated_from(&self) -> Option<usize> {
        self.loop_start.filter(|_| !self.stops)
    }

    pub(super) fn input_lines(&self, style: &TextStyle) -> Vec<String> {
        let (most, columns) = if style.full_trace { (usize::MAX, usize::MAX) } else { (MAX_INPUTS, MAX_INPUT_COLUMNS) };
        let line = |input: &TraceInput| {
            let (place, value) = (short_place(&input.at), &input.value);
            let value = if value.chars().count() > columns { format!("{value:.columns$}...") } else { value.clone() };
            printable(&format!("{} = {value} ({place})", input.name))
        };
        let rest = self.inputs.len().checked_sub(most).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| format!("and {rest} more (--full-trace lists them)"));
        self.inputs.iter().take(most).map(line).chain(rest).collect()
    }

    /// For a net: the places with tokens after so many steps.
    fn marking(&self, title: &str, steps: usize, style: &TextStyle) -> Option<String> {
        self.steps.first()?.fired.as_ref().filter(|_| self.steps.iter().all(|step| step.omitted_before.is_none()))?;
        let mut tokens = self.start.clone();
        tokens.extend(self.steps[..steps].iter().flat_map(|step| step.values.clone()));
        let mut marked =
            Vec::from_iter(tokens.iter().filter(|it| it.1 != "0").map(|(place, count)| format!("{place} = {count}")));
        if marked.len() > MAX_PLACES && !style.full_trace {
            let rest = format!("and {} more", marked.len() - MAX_PLACES);
            marked.splice(MAX_PLACES.., [rest]);
        }
        Some(printable(&format!("{title}: {}", if marked.is_empty() { "no tokens".into() } else { marked.join(", ") })))
    }

    /// The inputs, and the table with a row a step.
    pub fn lines(&self, style: &TextStyle) -> Vec<String> {
        let is_shown = |index: usize| {
            let is_near_loop = self.loop_start.is_some_and(|start| index.abs_diff(start) < FIRST_STEPS);
            let is_short = self.steps.len() <= 2 * LAST_STEPS;
            style.full_trace
                || is_short
                || index < FIRST_STEPS
                || index + LAST_STEPS >= self.steps.len()
                || is_near_loop
        };
        let positions = self.positions();
        let shown = (0..self.steps.len()).filter(|&index| is_shown(index));
        let shown: Vec<(usize, &Step)> = shown.map(|index| (positions[index], &self.steps[index])).collect();
        let loop_start = self.repeated_from().and_then(|start| positions.get(start).copied());
        let table = Table::new(self, &shown);
        let labels = std::iter::once("Inputs:").chain(std::iter::repeat(""));
        let mut lines =
            Vec::from_iter(labels.zip(self.input_lines(style)).map(|(label, line)| format!("{label:9}{line}")));
        lines.extend(table.legend().into_iter().chain(self.marking("Initial marking", 0, style)));
        let mut previous: Option<(usize, &Step)> = None;
        for &(index, step) in &shown {
            let omitted = previous.map_or(0, |(last, _)| index - last - 1);
            if omitted > 0 {
                lines.push(style.paint("2", &format!("... {} (--full-trace shows them) ...", count(omitted, "step"))));
            }
            if loop_start == Some(index) {
                lines.push(style.paint("1", "Loop, repeated for ever:"));
            }
            let continues = previous.is_some_and(|(_, it)| (it.thread, &it.function) == (step.thread, &step.function));
            lines.extend(step.call().map(|call| table.remark(index, step, &call, style)));
            lines.push(table.row(index, step, continues && omitted == 0 && step.called_by.is_none(), style));
            lines.extend(step.repeats.map(|repeats| style.paint("1", &format!("... {repeats} ..."))));
            previous = Some((index, step));
        }
        lines.extend(self.marking("Last marking", self.steps.len(), style));
        if self.stops {
            lines.push(style.paint("1", "Nothing moves again: this state stays for ever."));
        }
        lines
    }
}

struct Table<'a> {
    /// For each thread, its first step's index and function.
    threads: BTreeMap<usize, (usize, &'a str)>,
    number: usize,
    place: usize,
    function: usize,
    code: usize,
}

fn indented_code(step: &Step) -> String {
    let code = format!("{}{}", "  ".repeat(step.depth.min(MAX_INDENTED_CALLS)), printable(&step.code()));
    if code.chars().count() > MAX_CODE_COLUMNS { format!("{code:.*}...", MAX_CODE_COLUMNS - 3) } else { code }
}

/// The place without its folders, which every row would repeat.
fn short_place(at: &Position) -> String {
    printable(at.place().rsplit('/').next().unwrap_or_default())
}

impl<'a> Table<'a> {
    fn new(trace: &'a Trace, shown: &[(usize, &Step)]) -> Table<'a> {
        let mut threads = BTreeMap::new();
        for (index, step) in trace.positions().into_iter().zip(&trace.steps) {
            threads.entry(step.thread).or_insert((index, &*step.function));
        }
        let widest =
            |cell: fn(&Step) -> String| shown.iter().map(|(_, step)| cell(step).chars().count()).max().unwrap_or(0);
        Table {
            threads,
            number: shown.last().map_or(0, |(last, _)| last + 1).to_string().len() + 2,
            place: widest(|step| short_place(&step.at)),
            function: widest(|step| if step.fired.is_some() { String::new() } else { step.function.clone() }),
            code: widest(indented_code),
        }
    }

    fn legend(&self) -> Option<String> {
        let threads = self.threads.iter().map(|(thread, (_, function))| format!("T{thread} {}", printable(function)));
        (self.threads.len() > 1).then(|| format!("Threads: {}", threads.collect::<Vec<_>>().join(", ")))
    }

    fn lanes(&self, index: usize, moving: usize) -> String {
        let width = self.threads.keys().last().map_or(0, |last| last.to_string().len()) + 1;
        let lane = |(&thread, &(first, _)): (&usize, &(usize, &str))| match thread == moving {
            true => format!("{:width$}", format!("T{thread}")),
            false => format!("{:width$}", if first < index { "|" } else { "" }),
        };
        let lanes = self.threads.iter().filter(|&(&thread, _)| self.threads.len() <= MAX_LANES || thread == moving);
        if self.threads.len() > 1 { lanes.map(lane).collect::<Vec<_>>().join(" ") } else { String::new() }
    }

    /// A line in the step's lane that is no step.
    fn remark(&self, index: usize, step: &Step, text: &str, style: &TextStyle) -> String {
        let cells = [" ".repeat(self.number), self.lanes(index, step.thread), printable(text)];
        style.paint("2", &cells.into_iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("  "))
    }

    /// A step that `continues` in the function and thread of the one before does not name the function again.
    fn row(&self, index: usize, step: &Step, continues: bool, style: &TextStyle) -> String {
        let function = if continues || step.fired.is_some() { "" } else { &step.function };
        let effects = printable(&step.effects(if style.full_trace { usize::MAX } else { MAX_VALUES }));
        let number = format!("{}{}", if step.fails { "! " } else { "" }, index + 1);
        let cells = [
            style.paint(if step.fails { "1;31" } else { "2" }, &format!("{number:>0$}", self.number)),
            style.paint(&format!("{}", 32 + step.thread % 5), &self.lanes(index, step.thread)),
            style.paint("2", &format!("{:1$}", short_place(&step.at), self.place)),
            format!("{:1$}", printable(function), self.function),
            format!("{:1$}", indented_code(step), self.code),
            style.paint("36", &effects),
        ];
        cells.into_iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("  ").trim_end().into()
    }
}
