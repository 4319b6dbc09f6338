//! Explores the execution graphs of a model, depth first and in little memory.
//!
//! Threads run one after another, each for as long as it can. A read takes in turn every write that the graph has and the
//! memory model allows. To see a write that comes later it must *wait*: its thread sleeps until the cell is written again,
//! and may then take only a new write. So each graph in which program order and reads-from have no cycle is built once.
//! As in dynamic partial-order reduction, a read waits only if going on showed a write that does not depend on it.
//!
//! Invariant: below a node that is *covered*, the search meets all that the other threads can do without that node's step,
//! or else a write for which the step must wait.

mod commit;
mod export;
mod history;
mod loops;
mod machine;
mod memory;
mod program;
mod rest;
mod sequential;
mod state;
mod value;

use std::collections::BTreeSet;

use cverify_model::{Budget, Check, FaultKind, MarkId, Model, Order, Span, Stop, VarId};
use smallvec::SmallVec;

use crate::MemoryModel;
use crate::run::Run;
use crate::tuning::{FIRST_LAPS, MOST_THREADS, REMEMBERED, STEPS_BETWEEN_CHECKS, WORK_PER_LAP};
use history::Nature;
use machine::{Attempt, Decision, Halt, Machine};
use program::Program;
use state::{Checkpoint, State, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    Fault(FaultKind, Span),
    Mark(MarkId),
    Race(VarId),
    Deadlock,
    Leak,
}

/// What is looked for besides races and deadlocks.
#[derive(Clone, Default)]
pub struct Watched {
    pub marks: Vec<MarkId>,
    pub checks: Vec<Check>,
}

impl Watched {
    fn has(&self, kind: FaultKind) -> bool {
        self.checks.iter().any(|check| check.is_violated_by(kind))
    }

    fn has_leaks(&self) -> bool {
        self.checks.contains(&Check::Memory) || self.checks.contains(&Check::Leak)
    }
}

#[derive(Default)]
pub struct Findings {
    /// One run for each.
    pub found: Vec<(Violation, Run)>,
    pub unsupported: Option<(Span, String)>,
    pub executions: u64,
    /// Some graph is not sequentially consistent.
    pub is_reordered: bool,
    /// The bound on loops, and whether it has cut a run off.
    pub laps: u32,
    is_cut: bool,
    /// Why some graphs may have been missed.
    doubt: Option<String>,
    has_open_wait: bool,
    /// Repetitions of the writes at these sites were left out. That is right unless the variable has a race, or the
    /// site is among those whose writes another thread overwrites without knowing them.
    repeated: BTreeSet<(VarId, u64)>,
    contended: BTreeSet<u64>,
}

impl Findings {
    fn has(&self, violation: Violation) -> bool {
        self.found.iter().any(|it| it.0 == violation)
    }
}

/// A thread's step, with the alternative that is being explored.
struct Node {
    thread: usize,
    before: Checkpoint,
    decisions: Vec<Decision>,
    /// Those that any alternative has read.
    cells: SmallVec<[usize; 4]>,
    must_wait: bool,
    is_waiting: bool,
    /// If it is not covered, waiting at an earlier read will do.
    can_retract: bool,
    /// Whether the alternative sees the last writes, and then whether it does so whatever the inputs are.
    is_latest: Option<bool>,
    is_covered: bool,
    /// Whether all that see the last writes are covered, once there is one.
    are_all_covered: Option<bool>,
}

#[derive(Clone, Copy)]
enum Next {
    Schedule,
    Attempt,
    /// With whether what lies below is covered.
    Back(bool),
}

pub struct Search {
    model: Model,
    memory: MemoryModel,
    has_leaks: bool,
    /// The violations that are not looked for.
    ignored: Vec<Violation>,
    program: Program,
    state: State,
    nodes: Vec<Node>,
    /// `None` once it has ended.
    next: Option<Next>,
    /// Since a round was last given up.
    work: u64,
    pub findings: Findings,
}

/// Whether the model says how each of its atomic accesses is ordered.
pub fn has_known_orders(model: &Model) -> bool {
    let mut orderings = model.locations().flat_map(|at| &at.accesses).map(|access| access.ordering);
    model.processes.len() <= MOST_THREADS
        && orderings.all(|it| it.order != Order::Unknown && it.on_failure != Order::Unknown)
}

impl Search {
    /// The model must have [known orders](has_known_orders).
    pub fn new(model: &Model, memory: MemoryModel, watched: &Watched, budget: &Budget) -> Result<Search, Stop> {
        let faults =
            model.locations().flat_map(|at| &at.faults).map(|fault| fault.kind).filter(|&kind| !watched.has(kind));
        let marks = MarkId::range(model.marks.len()).filter(|mark| !watched.marks.contains(mark)).map(Violation::Mark);
        let faults = BTreeSet::from_iter(faults).into_iter().map(|kind| Violation::Fault(kind, Span::default()));
        let (model, has_leaks) = (program::sliced(model, watched), watched.has_leaks());
        let ignored = faults.chain(marks).chain((!has_leaks).then_some(Violation::Leak)).collect();
        let (program, findings) =
            (Program::new(&model, &watched.marks, budget)?, Findings { laps: FIRST_LAPS, ..Findings::default() });
        let (state, nodes) = Default::default();
        Ok(Search {
            model,
            memory,
            has_leaks,
            ignored,
            program,
            state,
            nodes,
            next: Some(Next::Schedule),
            work: 0,
            findings,
        })
    }

    /// Goes on until it finds another violation, and says whether it has.
    pub fn advance(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let Search { model, memory, program, state, nodes, findings, .. } = self;
        let (known, attempt) = (findings.found.len(), Attempt::default());
        let mut machine = Machine {
            model,
            memory: *memory,
            program,
            state,
            nodes,
            findings,
            attempt,
            remembered: vec![None; REMEMBERED],
            solver: None,
            budget,
            work: 0,
        };
        while let Some(next) = self.next.filter(|_| machine.findings.found.len() == known) {
            if machine.work >= STEPS_BETWEEN_CHECKS {
                self.work += machine.work;
                budget.spend(std::mem::take(&mut machine.work))?;
            }
            self.next = match next {
                // It can prove nothing any more, and the next round does all that is left of it.
                _ if machine.findings.is_cut && self.work > u64::from(machine.findings.laps) * WORK_PER_LAP => {
                    self.work = 0;
                    machine.deepen()
                }
                Next::Schedule => Some(machine.schedule(self.has_leaks)?),
                Next::Attempt => Some(machine.try_alternative()?),
                Next::Back(is_covered) => machine.go_back(is_covered),
            };
        }
        Ok(self.findings.found.len() > known)
    }

    pub fn seems_endless(&self) -> bool {
        self.findings.laps << u32::from(self.findings.is_cut) > 2 * FIRST_LAPS
    }

    /// Why a search that has ended proves nothing about such violations.
    pub fn doubt(&self, is_asked: impl Fn(Violation) -> bool) -> Option<String> {
        let findings = &self.findings;
        let racing = findings
            .repeated
            .iter()
            .find(|it| findings.contended.contains(&it.1) || findings.has(Violation::Race(it.0)));
        let others = [
            racing.map(|&(it, _)| {
                format!("a loop writes {} again and again, while another thread may too", self.model.variables[it].name)
            }),
            (findings.has_open_wait && is_asked(Violation::Deadlock))
                .then(|| "whether a thread waits depends on an input".into()),
            (self.program.has_stray_shadow && is_asked(Violation::Fault(FaultKind::Uninit, Span::default())))
                .then(|| "two shared variables that may be uninitialised have one name".into()),
            self.ignored.iter().any(|&it| is_asked(it)).then(|| "no property asks for that".into()),
        ];
        findings.doubt.clone().or(others.into_iter().flatten().next())
    }
}

impl Machine<'_> {
    fn schedule(&mut self, has_leaks: bool) -> Result<Next, Stop> {
        if self.state.threads.is_empty() {
            self.state.registers.extend(self.program.counters.iter().map(|&value| (value, 0)));
            self.model.processes.iter().for_each(|&process| _ = self.add_thread(process, &[]));
        }
        let last = self.state.moves.last().map(|step| step.thread);
        let Some(thread) = last.into_iter().chain(0..self.state.threads.len()).find(|&it| self.state.can_run(it))
        else {
            self.attempt.halt = None;
            self.attempt.decisions.clear();
            self.check_at_rest(has_leaks);
            if let Some(Halt::Stopped(stop)) = self.attempt.halt {
                return Err(stop);
            }
            self.findings.executions += 1;
            return Ok(Next::Back(true));
        };
        let can_retract = self.state.threads[thread].can_retract && last == Some(thread);
        let (decisions, cells, must_wait, is_waiting, is_latest, is_covered, are_all_covered) = Default::default();
        let before = self.state.checkpoint();
        self.nodes.push(Node {
            thread,
            before,
            decisions,
            cells,
            must_wait,
            is_waiting,
            can_retract,
            is_latest,
            is_covered,
            are_all_covered,
        });
        Ok(Next::Attempt)
    }

    fn try_alternative(&mut self) -> Result<Next, Stop> {
        let top = self.nodes.len() - 1;
        let Node { thread, before, can_retract, .. } = self.nodes[top];
        self.state.restore(before);
        self.begin(thread);
        self.thread().can_retract = can_retract;
        self.attempt.decisions = std::mem::take(&mut self.nodes[top].decisions);
        let outcome = self.run();
        let (node, attempt) = (&mut self.nodes[top], &mut self.attempt);
        node.decisions = std::mem::take(&mut attempt.decisions);
        for touch in attempt.touches.iter().filter(|touch| touch.seen.is_some()) {
            node.cells.extend((!node.cells.contains(&touch.cell)).then_some(touch.cell));
            node.can_retract &= touch.nature == Nature::Unseen;
        }
        node.is_latest = (!attempt.is_stale && !attempt.is_optional && outcome != Err(Halt::Shown))
            .then_some(!attempt.is_conditional);
        let is_trivial = node.cells.is_empty() && node.decisions.is_empty() && !attempt.is_optional;
        match outcome {
            Err(Halt::Stopped(stop)) => return Err(stop),
            Err(Halt::Stuck) if !self.thread().can_retract => self.thread().status = Status::Stuck,
            Err(_) => return Ok(Next::Back(false)),
            Ok(()) => {}
        }
        self.nodes.truncate(top + usize::from(!is_trivial || top == 0));
        Ok(Next::Schedule)
    }

    fn go_back(&mut self, is_covered: bool) -> Option<Next> {
        let Some(node) = self.nodes.last_mut() else { return self.deepen() };
        if let Some(is_unconditional) = node.is_latest.take() {
            node.is_covered |= is_covered && is_unconditional;
            node.are_all_covered = Some(is_covered && node.are_all_covered != Some(false));
        }
        while node.decisions.pop_if(|last| last.taken + 1 == last.count).is_some() {}
        if let Some(last) = node.decisions.last_mut() {
            last.taken += 1;
            return Some(Next::Attempt);
        }
        let is_covered = node.is_waiting || node.is_covered || node.are_all_covered == Some(true);
        if node.is_waiting || !(node.must_wait || (!is_covered && !node.can_retract)) {
            self.nodes.pop();
            return Some(Next::Back(is_covered));
        }
        node.is_waiting = true;
        self.state.restore(node.before);
        self.state.save(node.thread);
        let thread = &mut self.state.threads[node.thread];
        (thread.status, thread.can_retract) =
            (Status::Asleep(node.cells.clone(), self.state.history.events.len()), false);
        Some(Next::Schedule)
    }

    fn deepen(&mut self) -> Option<Next> {
        std::mem::take(&mut self.findings.is_cut).then_some(())?;
        self.nodes.clear();
        (*self.state, self.findings.laps) = (State::default(), self.findings.laps.saturating_mul(2));
        Some(Next::Schedule)
    }
}
