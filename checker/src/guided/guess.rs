//! Whether a violation rests on what the environment has only guessed.
//!
//! The run is made again with a term for each guessed value and for no other, so a term is a taint. It rests on a guess if
//! it holds a guessed event, or if a fault on it has a condition with a term.

use cverify_model::{Expr, FaultKind, Kind, Span, Value, Witness};
use fastrand::Rng;

use super::inputs::{Hints, Recipe, Source};
use super::machine::{Code, Machine, Scalar, Slot};

/// What was guessed. `site` is that of the fault at the end of the run, if that is the violation.
pub fn guess_behind(code: &Code, witness: &Witness, site: Option<Span>) -> Option<String> {
    let (model, hints) = (&code.model, &Hints::default());
    let mut machine = Machine::new(code, Source::new(&Recipe::default(), Rng::with_seed(0)), false);
    witness.initial.iter().for_each(|(variable, value)| *machine.slot(*variable) = value.into());
    model.processes.iter().for_each(|&procedure| machine.start_thread(procedure, Vec::new(), 0));
    let mut guesses: Vec<&str> = Vec::new();
    let tainted_fault = |machine: &mut Machine, thread: usize, site: Option<Span>| {
        let (location, ..) = machine.visit(thread).filter(|it| site.is_none_or(|site| site == it.0.span))?;
        let faults = location.faults.iter().filter(|fault| fault.kind != FaultKind::Assert);
        let met = faults.map(|fault| machine.scalar(fault.condition, hints)).filter(|condition| condition.bits == 1);
        met.flat_map(|condition| condition.term).flat_map(Expr::leaves).find_map(|leaf| match leaf.kind() {
            Kind::Symbol(number) => Some(number as usize),
            _ => None,
        })
    };
    for step in &witness.moves {
        // What follows such a fault, as the value that is read out of bounds, rests on the guess too.
        if let Some(number) = tainted_fault(&mut machine, step.thread, None) {
            return Some(guesses[number].into());
        }
        let procedure = machine.threads[step.thread].stack.last()?.procedure;
        machine.given.clear();
        for (input, value) in model.procedures[procedure].transitions[step.transition].inputs.iter().zip(&step.inputs) {
            machine.given.push(match (input.guess(), value) {
                (Some(what), _) if input.is_guessed_event() => return Some(what.into()),
                (Some(what), Value::Scalar(bits)) => {
                    guesses.push(what);
                    Slot::Scalar(Scalar { bits: *bits, term: Some(Expr::symbol(guesses.len() as u64 - 1, input.sort)) })
                }
                _ => value.into(),
            });
        }
        machine.visit(step.thread);
        machine.execute(procedure, step.transition, 0, hints);
        machine.pins.clear();
    }
    let mut threads = 0..machine.threads.len();
    threads.find_map(|thread| tainted_fault(&mut machine, thread, Some(site?))).map(|number| guesses[number].into())
}
