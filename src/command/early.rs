//! Verdicts that are known while the work goes on: printed as they come, and kept in case the work is abandoned.

use std::sync::OnceLock;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use cverify::Verdict;
use cverify::load::Loaded;
use cverify::report::{self, Report, TextStyle};
use cverify::verify::Decision;

/// A run that ends sooner prints its results together, in the order in which they were asked for.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Early<'a> {
    receiver: Receiver<(usize, Decision)>,
    loaded: &'a OnceLock<Loaded>,
    /// `None` if nothing is to be printed.
    style: Option<TextStyle>,
    /// A counterexample may still be replaced, or be joined by others.
    is_reworked: bool,
    started: Instant,
    known: Vec<(usize, Decision)>,
    /// The properties whose results have been handed out as text.
    pub printed: Vec<String>,
}

impl<'a> Early<'a> {
    pub fn new(
        receiver: Receiver<(usize, Decision)>,
        loaded: &'a OnceLock<Loaded>,
        style: Option<TextStyle>,
        is_reworked: bool,
    ) -> Early<'a> {
        Early { receiver, loaded, style, is_reworked, started: Instant::now(), known: Vec::new(), printed: Vec::new() }
    }

    /// A module's proof stands only once it is known not to be empty.
    fn receive(&mut self) {
        let arrived: Vec<_> = self.receiver.try_iter().collect();
        let is_module = self.loaded.get().is_some_and(|loaded| loaded.is_module);
        self.known.extend(arrived.into_iter().filter(|(_, it)| !is_module || it.verdict == Verdict::Violated));
    }

    /// The results that are final and have not been handed out.
    pub fn fresh_text(&mut self) -> String {
        let is_due = self.started.elapsed() >= PATIENCE;
        let (Some(style), Some(loaded), true) = (self.style, self.loaded.get(), is_due) else { return String::new() };
        self.receive();
        let is_fresh = |it: &&Decision| {
            let is_reworked = self.is_reworked
                || !loaded.accepted.is_empty()
                || it.trace.as_ref().is_some_and(|trace| trace.raced.is_some());
            let is_final = it.verdict == Verdict::Holds || (it.verdict == Verdict::Violated && !is_reworked);
            is_final && !self.printed.contains(&it.property)
        };
        let fresh: Vec<_> = self.known.iter().map(|(_, decision)| decision).filter(is_fresh).cloned().collect();
        if fresh.is_empty() {
            return String::new();
        }
        self.printed.extend(fresh.iter().map(|decision| decision.property.clone()));
        let text = report::text(&Report { assumptions: Vec::new(), ..Report::new(&[], &loaded.model, &fresh) }, &style);
        if fresh.last().is_some_and(|last| last.trace.is_some()) { text + "\n" } else { text }
    }

    /// Puts what is known in the place of unknown verdicts.
    pub fn fill_in(&mut self, decisions: &mut Vec<Decision>) {
        self.receive();
        let asked = decisions.len();
        for (index, decision) in self.known.drain(..) {
            if index < asked { decisions[index] = decision } else { decisions.push(decision) }
        }
    }
}
