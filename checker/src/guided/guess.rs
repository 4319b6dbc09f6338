//! Whether a violation rests on what the model has only guessed.
//!
//! The run is made again with a term for each guessed value and for no other, so a term is a taint. It rests on a guess
//! if it holds a guessed event, or if a fault on it, or a branch that counts, has a condition with a term.

use std::sync::Arc;

use cverify_model::{Expr, Model, Span, Value, Witness};
use fastrand::Rng;

use super::inputs::{Hints, Recipe, Source};
use super::machine::{Code, Machine, Scalar, Slot};
use super::solve::index_of;

fn guess_in(condition: Scalar) -> Option<usize> {
    condition.term?.leaves().first().copied().map(index_of)
}

/// What was guessed. `site` is that of the fault at the end of the run, if that is the violation. `counts` says of a
/// branch's place whether the violation rests on it.
pub fn guess_behind(
    model: &Arc<Model>,
    witness: &Witness,
    site: Option<Span>,
    counts: impl Fn(Span) -> bool,
) -> Option<String> {
    let first = model.transitions().flat_map(|step| &step.inputs).find_map(|input| input.guess())?;
    if !witness.repetitions.is_empty() {
        return Some(first.into());
    }
    let (code, hints) = (&Code::new(model), &Hints::default());
    let mut machine = Machine::new(code, Source::new(&Recipe::default(), hints, Rng::with_seed(0)), false);
    witness.initial.iter().for_each(|(variable, value)| *machine.slot(*variable) = value.into());
    model.processes.iter().for_each(|&procedure| machine.start_thread(procedure, Vec::new(), 0));
    let mut guesses: Vec<&str> = Vec::new();
    let tainted_fault = |machine: &mut Machine, thread: usize, site: Option<Span>| {
        let (location, ..) = machine.visit(thread).filter(|it| site.is_none_or(|site| site == it.0.span))?;
        let conditions = location.faults.iter().map(|fault| machine.scalar(fault.condition));
        conditions.filter(|condition| condition.bits == 1).find_map(guess_in)
    };
    for step in &witness.moves {
        // What follows such a fault, as the value that is read out of bounds, rests on the guess too.
        if let Some(number) = tainted_fault(&mut machine, step.thread, None) {
            return Some(guesses[number].into());
        }
        let procedure = machine.threads[step.thread].stack.last()?.procedure;
        machine.given.clear();
        let transition = &model.procedures[procedure].transitions[step.transition];
        for (input, value) in transition.inputs.iter().zip(&step.inputs) {
            machine.given.push(match (input.guess_with(value), value) {
                (Some(what), _) if input.is_guessed_event() || input.is_change() => return Some(what.into()),
                (Some(what), Value::Scalar(bits)) => {
                    guesses.push(what);
                    Slot::Scalar(Scalar { bits: *bits, term: Some(Expr::symbol(guesses.len() as u64 - 1, input.sort)) })
                }
                _ => value.into(),
            });
        }
        machine.visit(step.thread);
        if code.outgoing[procedure][transition.from].len() > 1
            && counts(transition.span)
            && let Some(number) = guess_in(machine.scalar(transition.guard))
        {
            return Some(guesses[number].into());
        }
        machine.execute(procedure, step.transition, 0);
        machine.pins.clear();
    }
    let mut threads = 0..machine.threads.len();
    threads.find_map(|thread| tainted_fault(&mut machine, thread, Some(site?))).map(|number| guesses[number].into())
}
