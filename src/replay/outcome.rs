//! How a native run ended, against how the saved one does.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::saved::{Ending, SavedRun, Statement};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The binary took every step of the schedule and ended as the saved run does.
    pub is_reproduced: bool,
    /// An assertion failed, the error function was called or the threads deadlocked, expected or not.
    pub has_failed: bool,
    /// What happened, in a sentence.
    pub account: String,
}

impl Outcome {
    /// `report` is what the runtime wrote: a word, then the thread, its file and line, and the steps taken.
    pub(super) fn new(run: &SavedRun, files: &[String], report: &str, status: ExitStatus) -> Outcome {
        let mut words = report.split(' ');
        let word = words.next().unwrap_or_default();
        let [thread, file, line, taken] = words.filter_map(|number| number.parse().ok()).collect::<Vec<usize>>()[..]
        else {
            let account = match status.signal() {
                Some(libc::SIGALRM) => "time ran out".into(),
                _ => format!("the program stopped with {status}"),
            };
            return Outcome { is_reproduced: false, has_failed: false, account };
        };
        let (file, last) = (files.get(file).map_or("?", String::as_str), &run.last);
        let is_last = (thread, file) == (last.thread.into(), &last.file)
            && (last.lines.0..=last.lines.1).contains(&(line as u32));
        let place = format!("{file}:{line}");
        let ending = match word {
            "failed" => Ok(Ending::Failure),
            "arrived" => Ok(Ending::Arrival),
            "ended" => Ok(Ending::Completion),
            "deadlocked" => Ok(Ending::Deadlock),
            "dropped" => Err(format!("an assumption is false at {place}")),
            "blocked" => Err(format!("thread {thread} has to wait at {place}")),
            "unsupported" => Err(format!("{place} does something that is not modelled")),
            _ => Err(format!("the schedule cannot be followed past {place}")),
        };
        let missed = run.schedule.get(taken).map(|step| {
            let Statement { thread, file, lines: (line, _) } = &step.at;
            format!(", before thread {thread} has taken step {} of the schedule at {file}:{line}", taken + 1)
        });
        Outcome {
            is_reproduced: ending == Ok(run.ending) && (is_last || run.ending != Ending::Failure) && missed.is_none(),
            has_failed: matches!(ending, Ok(Ending::Failure | Ending::Deadlock)),
            account: ending.map_or_else(|why| why, |it| it.describe(thread, &place)) + &missed.unwrap_or_default(),
        }
    }
}
