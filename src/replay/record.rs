//! From a run of the model to inputs and a schedule in terms of the source.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cverify_frontend::Options;
use cverify_model::interpreter::{Interpreter, State};
use cverify_model::{Access, Action, Check, FileId, LocationKind, Mark, Model, Move, Span, Transition, Value, Witness};

use super::saved::{Ending, Input, Number, Operation, SCHEMA, SavedRun, Source, Statement, Step};
use super::{ReplayError, failed};

#[derive(Clone, Copy, Default)]
struct Progress {
    statement_has_step: bool,
    section_has_step: bool,
}

struct Recorder<'a> {
    interpreter: Interpreter<'a>,
    state: State,
    /// Where statements start.
    lines: BTreeSet<(FileId, u32)>,
    progress: Vec<Progress>,
    inputs: Vec<Input>,
    schedule: Vec<Step>,
}

impl SavedRun {
    /// `last` is the thread whose next statement the run is about, where no assertion fails and the program goes on.
    pub fn new(
        model: &Model,
        program: &Options,
        witness: &Witness,
        last: usize,
        shows: Vec<String>,
    ) -> Result<SavedRun, ReplayError> {
        if let Some(repetition) = witness.repetitions.iter().max_by_key(|it| it.more) {
            return Err(ReplayError(format!("the run is too long to save: a loop repeats {} times", repetition.more)));
        }
        let interpreter = Interpreter::new(model);
        let state = interpreter.start(&witness.initial).ok_or("it starts wrongly").map_err(failed("save the run"))?;
        let line = |mark: &Mark| if let Mark::Line(file, line) = *mark { Some((file, line)) } else { None };
        let lines = model.marks.iter().filter_map(line).collect();
        let (progress, inputs, schedule) = Default::default();
        let mut recorder = Recorder { interpreter, state, lines, progress, inputs, schedule };
        witness.moves.iter().try_for_each(|step| recorder.make(step))?;
        let Recorder { interpreter, state, .. } = &recorder;
        let (ending, thread) = match interpreter.fault(state, Check::Assert) {
            Some((thread, _)) if thread == last => (Ending::Failure, thread),
            _ if interpreter.has_ended(state) => (Ending::Completion, witness.moves.last().map_or(0, |it| it.thread)),
            _ if interpreter.is_deadlocked(state) => (Ending::Deadlock, last),
            _ => (Ending::Arrival, last),
        };
        let span = interpreter.location(state, thread).map(|location| location.span).unwrap_or_default();
        Ok(SavedRun {
            schema: SCHEMA,
            shows,
            directory: PathBuf::new(),
            program: Options { deadline: None, ..program.clone() },
            sources: model.files.iter().filter_map(|path| Source::read(path)).collect(),
            ending,
            last: recorder.statement(thread, span),
            inputs: recorder.inputs,
            schedule: recorder.schedule,
            witness: witness.into(),
        })
    }
}

impl Recorder<'_> {
    /// A compiler may give a statement's code any of its lines, so it takes all of them up to the next statement.
    fn statement(&self, thread: usize, span: Span) -> Statement {
        let in_file = |found: Option<&(FileId, u32)>| found.filter(|it| it.0 == span.file).map(|it| it.1);
        let first = in_file(self.lines.range(..=(span.file, span.line)).next_back()).unwrap_or(1);
        let next = in_file(self.lines.range((span.file, span.line + 1)..).next());
        Statement {
            thread: thread as u16,
            file: self.interpreter.model.files.get(span.file.index()).cloned().unwrap_or_default(),
            lines: (first, next.map_or(i32::MAX as u32, |next| next - 1)),
        }
    }

    fn make(&mut self, step: &Move) -> Result<(), ReplayError> {
        let (thread, model) = (step.thread, self.interpreter.model);
        let transition = self.interpreter.check(&self.state, step).map_err(failed("save the run"))?;
        let location = self.interpreter.location(&self.state, thread).expect("the move was checked");
        let at = self.statement(thread, transition.span);
        for (input, value) in transition.inputs.iter().zip(&step.inputs) {
            if let (Some(source), Value::Scalar(bits)) = (input.source.clone().filter(|name| !name.is_empty()), value) {
                self.inputs.push(Input { at: at.clone(), source, value: Number(*bits) });
            }
        }
        let operations = self.operations(thread, &location.accesses, transition);
        self.interpreter.step(&mut self.state, step).map_err(failed("save the run"))?;

        self.progress.resize(self.state.threads.len(), Progress::default());
        let progress = &mut self.progress[thread];
        progress.statement_has_step &= !model.starts_statement(location);
        for operation in operations.into_iter().filter(|_| !progress.section_has_step).collect::<Vec<_>>() {
            let previous = self.schedule.iter().rev().find(|step| step.at.thread == at.thread);
            let continues = progress.statement_has_step && previous.is_some_and(|step| step.at == at);
            self.schedule.push(Step { at: at.clone(), operation, continues });
            *progress = Progress { statement_has_step: true, section_has_step: true };
        }
        progress.section_has_step &= self.state.threads[thread].atomic > 0;
        if self.interpreter.location(&self.state, thread).is_none_or(|next| next.kind == LocationKind::ThreadEnd) {
            self.schedule.push(Step { at, operation: Operation::Exit, continues: false });
        }
        Ok(())
    }

    /// What other threads can observe of the thread's next move.
    fn operations(&self, thread: usize, accesses: &[Access], transition: &Transition) -> Vec<Operation> {
        let happens =
            |access: &&Access| self.interpreter.evaluate(&self.state, thread, access.condition, &[]).scalar() == 1;
        let made: Vec<_> = accesses.iter().filter(|access| !access.ordering.is_fence).filter(happens).collect();
        let is_atomic = |access: &&Access| access.atomic || self.state.threads[thread].atomic > 0;
        if matches!(transition.action, Action::Spawn { .. }) || made.iter().any(is_atomic) {
            return vec![Operation::Atomic];
        }
        let kinds = [(Operation::Read, false), (Operation::Write, true)];
        kinds.into_iter().filter(|kind| made.iter().any(|access| access.writes == kind.1)).map(|kind| kind.0).collect()
    }
}
