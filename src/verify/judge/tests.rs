use std::sync::Arc;

use cverify_model::text::read_model;
use cverify_model::{Loop, Ltl, VarId};

use super::*;
use crate::verify::Options;
use crate::verify::job::Shared;

/// `count` climbs for ever, and `done` is never set.
const CLIMBING: &str = r#"cverify model 1;
file "climb.c";
global count: i32 = 0;
global done: i32 = 0;
process main;
module main() {
  start L0;
  L0 at 1:1:
    -> L1;
  L1 at 2:1:
    -> L1 when count != 7 do count := count + 2;
    -> L2 when count == 7 do done := 1;
  L2 at 3:1 program_end:
}
"#;

fn ask(question: impl Fn(Expr) -> Question) -> (Job, Arc<Flat>) {
    let model = Arc::new(read_model(CLIMBING).unwrap());
    let job = Job::new(&model, question(model.var(VarId(1)).is_nonzero()), &Options::default(), &Shared::of(&model));
    let flat = job.flat(&job.bounds(0), &Budget::default()).unwrap();
    (job, flat)
}

fn verdict(job: &Job, subject: Subject, outcome: &Outcome) -> Verdict {
    (*judge(job, subject, outcome.clone(), "a test", &Budget::default()).ruling).clone()
}

#[test]
fn a_proof_stands_only_with_every_run_and_with_invariants_that_check() {
    let (job, flat) = ask(Question::Never);
    let mut proof = cverify_refine::safety::check(&flat.system, &flat.query, &Default::default(), &Budget::default());
    assert_eq!(verdict(&job, Subject::Exact(&flat), &proof), Verdict::Holds);
    assert_eq!(verdict(&job, Subject::OverApproximation, &proof), Verdict::Holds);
    assert!(matches!(verdict(&job, Subject::CutOff(&flat), &proof), Verdict::Unknown(_)));
    let Evidence::Inductive(tampered) = &mut proof.evidence else { panic!("{proof:?}") };
    tampered.invariants.iter_mut().for_each(|invariant| invariant.condition = Expr::bool(true));
    assert!(matches!(verdict(&job, Subject::Exact(&flat), &proof), Verdict::Unknown(why) if why.contains("confirmed")));
    assert!(matches!(verdict(&job, Subject::Exact(&flat), &Outcome::exhaustive(false, None)), Verdict::Unknown(_)));
}

#[test]
fn a_lasso_that_repeats_no_state_needs_a_recurrent_set_that_checks() {
    let (job, flat) = ask(|done| Question::Ltl(Ltl::Atom(done).eventually()));
    let mut found = cverify_refine::temporal::check(&flat.system, &flat.query, &Budget::default());
    assert_eq!(verdict(&job, Subject::Exact(&flat), &found), Verdict::Violated);
    assert_eq!(verdict(&job, Subject::CutOff(&flat), &found), Verdict::Violated);
    assert!(matches!(verdict(&job, Subject::OverApproximation, &found), Verdict::Unknown(_)));
    let Evidence::Recurrent(run, set) = &mut found.evidence else { panic!("{found:?}") };
    for recurrent in [true, false] {
        let lasso = run.lasso.map(|lasso| Loop { recurrent, ..lasso });
        let bare = Outcome::violated(Run { lasso, ..run.clone() });
        assert!(matches!(verdict(&job, Subject::Exact(&flat), &bare), Verdict::Unknown(_)));
    }
    // An odd count gets to 7.
    set.parts.iter_mut().for_each(|part| part.condition = Expr::bool(true));
    assert!(matches!(verdict(&job, Subject::Exact(&flat), &found), Verdict::Unknown(why) if why.contains("recurrent")));
}

#[test]
fn engines_that_disagree_are_an_internal_error_with_both_answers() {
    let finding = |engine, holds| Finding { engine, ..ruled(holds, "a test", false) };
    let error = crate::verify::portfolio::agreed(finding("cegar", true), [finding("bmc", false)]).unwrap_err();
    assert_eq!(error.to_string(), "the engines disagree: cegar says holds, bmc says violated");
}
