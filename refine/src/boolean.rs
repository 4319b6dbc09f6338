//! Boolean programs for people to read: each variable is named after its predicate.

use cverify_abstraction::boolean_program;
use cverify_flatten::{self as flatten, FlattenError, Question, flatten};
use cverify_model::text::{Printer, print_model};
use cverify_model::{Abstraction, Budget, Expr, Ltl, Model, Stop, System};

/// The boolean program of a model, with a variable for each comparison in the predicates, which are atoms as a
/// property has them. Calls are inlined, and each thread is a process.
pub fn boolean_model(model: &Model, predicates: &[Expr], budget: &Budget) -> Result<Model, FlattenError> {
    let observed = predicates.iter().map(|&predicate| Ltl::Atom(predicate).always());
    let question = Question::Ltl(observed.fold(Ltl::Atom(Expr::bool(true)), Ltl::and));
    let flat = flatten(model, &question, &flatten::Options { exact_steps: true, ..Default::default() }, budget)?;
    Ok(abstracted(&flat.system, &flat.query.atoms(), budget)?)
}

/// The boolean program of a round of refinement.
pub fn boolean_text(Abstraction { system, predicates }: &Abstraction, budget: &Budget) -> Result<String, Stop> {
    Ok(print_model(&abstracted(system, predicates, budget)?, &|_| None))
}

fn abstracted(system: &System, predicates: &[Expr], budget: &Budget) -> Result<Model, Stop> {
    let printer = Printer::new(&system.variables);
    Ok(boolean_program(system, predicates, &|predicate| printer.expression(predicate), budget)?.system.to_model())
}
