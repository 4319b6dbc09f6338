//! How a native run ended, against how the saved one does.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::saved::{Ending, SavedRun};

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
        let (ending, account) = match word {
            "failed" => (is_last.then_some(Ending::Failure), format!("thread {thread} fails at {file}:{line}")),
            "arrived" => (Some(Ending::Arrival), format!("thread {thread} reaches {file}:{line}")),
            "ended" => (Some(Ending::Completion), "the program ends".into()),
            "deadlocked" => (Some(Ending::Deadlock), "the threads deadlock".into()),
            "dropped" => (None, format!("an assumption is false at {file}:{line}")),
            "blocked" => (None, format!("thread {thread} has to wait at {file}:{line}")),
            "unsupported" => (None, format!("{file}:{line} does something that is not modelled")),
            _ => (None, format!("the schedule cannot be followed past {file}:{line}")),
        };
        let missed = run.schedule.get(taken).map(|step| {
            format!(
                ", before thread {} has taken step {} of the schedule at {}:{}",
                step.at.thread,
                taken + 1,
                step.at.file,
                step.at.lines.0
            )
        });
        Outcome {
            is_reproduced: ending == Some(run.ending) && missed.is_none(),
            has_failed: matches!(word, "failed" | "deadlocked"),
            account: account + &missed.unwrap_or_default(),
        }
    }
}
