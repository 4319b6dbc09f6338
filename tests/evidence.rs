//! What stands between an engine's answer and a verdict: the interpreter's replay, and the warnings of vacuity.

mod common;

use cverify::load::{Input, Statement, load};
use cverify::verify::{Decision, Options, verify};
use cverify::{Budget, Check, Model, Verdict};
use cverify_model::interpreter::{Claim, IllegalMove, Rejection, replay};
use cverify_model::{Specification, Value, Witness};

const DECLARATIONS: &str =
    "extern int __VERIFIER_nondet_int(void); extern void reach_error(void), __VERIFIER_assume(int);";

fn decide(source: &str, statement: Statement) -> (Model, Decision) {
    let input = Input { statements: vec![statement], ..Input::default() };
    let model = common::load_source(&format!("{DECLARATIONS}\n{source}"), input).unwrap();
    let decision =
        verify(&model, &Options { jobs: Some(1), ..Options::default() }, &Budget::default()).unwrap().remove(0);
    (model, decision)
}

#[test]
fn the_interpreter_rejects_a_tampered_trace() {
    let source = "int main(void) {\n int x = __VERIFIER_nondet_int();\n x += 2;\n if (x == 9)\n reach_error();\n }";
    let (model, decision) = decide(source, Statement::Check(Check::ErrorCall));
    let genuine = decision.trace.unwrap().witness;
    let judge = |tamper: &dyn Fn(&mut Witness)| {
        let mut witness = genuine.clone();
        tamper(&mut witness);
        replay(&model, &witness, Claim::Violates(Check::ErrorCall)).err()
    };
    let last = genuine.moves.len();
    assert_eq!(judge(&|_| {}), None);
    assert_eq!(judge(&|witness| _ = witness.moves.pop()), Some(Rejection::NotShown));
    assert_eq!(judge(&|witness| _ = witness.moves.remove(0)), Some(Rejection::Move(1, IllegalMove::Elsewhere)));
    assert_eq!(judge(&|witness| witness.moves[0].thread = 1), Some(Rejection::Move(1, IllegalMove::NotScheduled)));
    let other_input = |witness: &mut Witness| {
        witness.moves.iter_mut().flat_map(|step| &mut step.inputs).for_each(|input| *input = Value::Scalar(8));
    };
    assert_eq!(judge(&other_input), Some(Rejection::Move(last, IllegalMove::Guard)));
}

#[test]
fn the_interpreter_rejects_a_lasso_that_does_not_close() {
    let source = "int on, done;\nint main(void) {\n while (1)\n on = !on;\n }";
    let (model, decision) = decide(source, Statement::Ltl("F done".into()));
    let Specification::Ltl(formula) = &model.properties[0].specification else { panic!("the property is LTL") };
    let mut witness = decision.trace.unwrap().witness;
    assert!(replay(&model, &witness, Claim::Refutes(formula)).is_ok());
    witness.moves.pop();
    witness.lasso.as_mut().unwrap().recurrent = false;
    assert_eq!(replay(&model, &witness, Claim::Refutes(formula)).err(), Some(Rejection::NoRepetition));
    witness.lasso = None;
    assert_eq!(replay(&model, &witness, Claim::Refutes(formula)).err(), Some(Rejection::NotShown));
}

#[test]
fn a_vacuous_proof_has_a_warning() {
    let warnings = |body: &str, formula: &str| {
        let (_, decision) =
            decide(&format!("int asked, told;\nint main(void) {{ {body} }}"), Statement::Ctl(formula.into()));
        assert_eq!(decision.verdict, Verdict::Holds);
        decision.warnings
    };
    let response = "AG (asked -> AF told)";
    assert_eq!(warnings("asked = 1; told = 1;", response), [""; 0]);
    assert_eq!(warnings("told = 1;", response), ["the property holds vacuously: `asked` is never true"]);
}

#[test]
fn an_accelerated_loop_is_checked_iteration_for_iteration() {
    let source =
        "int main(void) { for (unsigned n = 0; __VERIFIER_nondet_int(); n++) if (n == 1u << 31) reach_error(); }";
    let (model, decision) = decide(source, Statement::Check(Check::ErrorCall));
    let witness = decision.trace.unwrap().witness;
    let with_times = |change: i128| {
        let mut changed = witness.clone();
        let longest = changed.repetitions.iter_mut().max_by_key(|it| it.more).unwrap();
        longest.more = longest.more.wrapping_add_signed(change);
        replay(&model, &changed, Claim::Violates(Check::ErrorCall))
    };
    assert!(with_times(0).is_ok());
    assert!(with_times(-1).is_err());
    // After another 2^32 iterations the counter is the same, but the run would have ended on the way.
    assert!(with_times(1 << 32).is_err());
}

#[test]
fn a_nets_verdicts_reach_a_caller_that_may_stop_waiting() {
    let statements = vec![Statement::Check(Check::Deadlock), Statement::Ctl("AG coins < 2".into())];
    let mut input = Input { statements, ..Input::default() };
    input.program.files = vec!["c-examples/nets/vending.pnml".into()];
    let (sender, early) = std::sync::mpsc::channel();
    let options = Options { early: Some(sender), ..Options::default() };
    verify(&load(&input).unwrap().model, &options, &Budget::default()).unwrap();
    let mut verdicts = [None, None];
    for (index, decision) in early.try_iter() {
        verdicts[index] = Some(decision.verdict);
    }
    assert_eq!(verdicts, [Some(Verdict::Holds), Some(Verdict::Violated)]);
}
