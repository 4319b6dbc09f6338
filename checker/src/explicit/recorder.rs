//! Builds a run step by step, and writes each value that is chosen late into the input that it came from.

use cverify_model::{Run, Value, VarId};
use rustc_hash::FxHashMap;

use super::machine::{Machine, Taken};

pub struct Recorder {
    pub run: Run,
    /// The step and the input that last left each variable unset.
    sources: FxHashMap<VarId, (usize, usize)>,
}

impl Recorder {
    pub fn new(machine: &Machine, initial: &[u64]) -> Recorder {
        Recorder {
            run: Run { initial: machine.initial_values(initial), ..Run::default() },
            sources: Default::default(),
        }
    }

    pub fn step(&mut self, (step, postponed): Taken) {
        let position = self.run.steps.len();
        self.sources.extend(postponed.into_iter().enumerate().filter_map(|(at, to)| Some((to?, (position, at)))));
        self.run.steps.push(step);
    }

    pub fn choose(&mut self, variable: VarId, value: u64) {
        let origin = match self.sources.get(&variable) {
            Some(&(step, input)) => Some(&mut self.run.steps[step].inputs[input]),
            None => self.run.initial.iter_mut().find(|(id, _)| *id == variable).map(|(_, initial)| initial),
        };
        *origin.expect("an unset variable has an origin") = Value::Scalar(value.into());
    }
}
