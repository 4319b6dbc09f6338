//! Boolean programs for people to read: each variable is named after its predicate.

use cverify_abstraction::{Abstractor, BooleanProgram};
use cverify_flatten::{FlattenError, Question, flatten};
use cverify_model::text::print_model;
use cverify_model::{Budget, Expr, Ltl, Model, Round};

use crate::Options;

/// The boolean program of a model, with a variable for each comparison in the predicates, which are atoms as a
/// property has them. Calls are inlined, and each thread is a process.
pub fn boolean_model(model: &Model, predicates: &[Expr], budget: &Budget) -> Result<Model, FlattenError> {
    let observed = predicates.iter().map(|&predicate| Ltl::Atom(predicate).always());
    let question = Question::Ltl(observed.fold(Ltl::Atom(Expr::bool(true)), Ltl::and));
    let flat =
        flatten(model, &question, &cverify_flatten::Options { exact_steps: true, ..Default::default() }, budget)?;
    Ok(Abstractor::new(&flat.system, &flat.query, budget).boolean_program()?.system.to_model())
}

/// The round that checks the program.
pub fn round_of(program: &BooleanProgram, options: &Options) -> Round {
    Round {
        boolean_program: options.keep_boolean_programs.then(|| print_model(&program.system.to_model(), &|_| None)),
        statistics: vec![("predicates", program.predicates.len() as u64)],
        ..Round::default()
    }
}
