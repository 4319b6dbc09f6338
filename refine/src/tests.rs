use cverify_abstraction::Blocks;
use cverify_checker::testing::{Case, Logic, Shape};
use cverify_flatten::{self as flatten, Flat, Question, flatten};
use cverify_model::text::{print_model, read_model};
use cverify_model::{Budget, Check, Expr, Goal, Model, Query, Verdict};

use crate::induction::depth_of_proof;
use crate::invariants::{Loops, Method};
use crate::proof::check_inductive;
use crate::{Options, Rejection, SavedProof, boolean_model, by_summaries, check, check_proof};

/// The loop leaves the lock held, since it goes round again whenever it gives the lock up.
const DRIVER: &str = r#"cverify model 1;
file "driver.c";
global locked: i32 = 0;
global packets: i32 = 1;
global seen: i32 = 0;
process main;
module main() {
  start L0;
  L0 at 3:1:
    -> L1;
  L1 at 4:3:
    -> L2 when packets != seen;
    -> L3 when packets == seen;
  L2 at 5:5:
    -> L1 do locked := 1, seen := packets;
    -> L1 do locked := 0, seen := packets, packets := packets + 1;
  L3 at 9:3:
    fault assert "not locked" when locked == 0;
    -> L4;
  L4 at 10:1 program_end:
}
"#;

fn flat(model: &Model) -> Flat {
    flatten(model, &Question::Faults(Check::Assert), &flatten::Options::default(), &Budget::default()).unwrap()
}

fn sequential_cases() -> impl Iterator<Item = (Case, Goal)> {
    let cases =
        (0..150).map(|seed| Case::random(seed, Logic::Safety, &Shape { most_processes: 1, ..Shape::default() }));
    cases.filter_map(|case| match case.query {
        Query::Safety(goal @ (Goal::Error | Goal::State(_))) => Some((case, goal)),
        _ => None,
    })
}

#[test]
fn refinement_agrees_with_exhaustive_search() {
    let mut undecided = Vec::new();
    for seed in 0..150 {
        let case = Case::random(seed, Logic::Safety, &Shape::default());
        let outcome = check(&case.system, &case.query, &Options::default(), &Budget::default());
        case.assert_sound(&outcome);
        if let Verdict::Unknown(reason) = outcome.verdict {
            assert!(!reason.contains("confirmed"), "{reason}\n{case}");
            undecided.push(seed);
        }
    }
    assert!(undecided.len() <= 3, "{undecided:?}");
}

#[test]
fn guesses_are_inductive_and_induction_proves_only_what_holds() {
    let (budget, mut proofs) = (Budget::default(), 0);
    for (case, goal) in sequential_cases() {
        let blocks = Blocks::new(&case.system, goal, &budget).unwrap();
        let mut loops = Loops::of(&blocks).unwrap();
        let method = [Method::Templates, Method::Cases, Method::Tables][case.seed as usize % 3];
        if loops.problem.strengthen(method, &budget).unwrap() {
            assert!(case.holds, "{case}");
            assert_eq!(check_proof(&case.system, goal, &loops.invariants(), &budget), Ok(()), "{case}");
        }
        if goal == Goal::Error {
            assert_eq!(check_inductive(&case.system, &loops.invariants(), &budget), Ok(()), "{case}");
            let depth = depth_of_proof(&case.system, &loops.invariants(), &budget).unwrap();
            assert!(depth.is_none() || case.holds, "{case}");
            proofs += usize::from(depth.is_some());
        }
    }
    assert!(proofs >= 5, "{proofs}");
}

#[test]
fn summaries_prove_only_what_holds() {
    let mut proofs = 0;
    for (case, goal) in sequential_cases().filter(|(case, _)| case.seed < 80) {
        let question = if let Goal::State(bad) = goal { Question::Never(bad) } else { Question::Faults(Check::Assert) };
        let outcome = by_summaries(&case.system.to_model(), &question, &Budget::default().with_work(20_000));
        let is_asked_alike = goal == Goal::Error || case.system.to_model().locations().all(|it| it.faults.is_empty());
        assert!(outcome.verdict != Verdict::Holds || case.holds || !is_asked_alike, "{case}");
        proofs += usize::from(outcome.verdict == Verdict::Holds);
    }
    assert!(proofs >= 5, "{proofs}");
}

#[test]
fn the_checker_rejects_invariants_that_are_weakened_strengthened_or_missing() {
    let (Flat { system, query, .. }, budget) = (flat(&read_model(DRIVER).unwrap()), Budget::default());
    let invariants = check(&system, &query, &Options::default(), &budget).invariants;
    assert_eq!(check_proof(&system, Goal::Error, &invariants, &budget), Ok(()));
    let with = |at: usize, condition: Expr| {
        let mut changed = invariants.clone();
        changed[at].condition = condition;
        check_proof(&system, Goal::Error, &changed, &budget)
    };
    let head = invariants.len() - 1;
    let locked = Expr::var(
        cverify_model::VarId::new(system.variables.iter().position(|it| it.name == "locked").unwrap()),
        cverify_model::Sort::Bits(32),
    );
    assert_eq!(with(head, Expr::bool(true)), Err(Rejection::Step));
    assert_eq!(with(head, invariants[head].condition.or(!locked.is_nonzero())), Err(Rejection::Step));
    assert_eq!(with(head, invariants[head].condition.and(!locked.is_nonzero())), Err(Rejection::Step));
    assert_eq!(with(0, Expr::bool(false)), Err(Rejection::Start));
    assert_eq!(check_proof(&system, Goal::Error, &invariants[..head], &budget), Err(Rejection::Step));
    assert_eq!(check_proof(&system, Goal::State(locked.is_nonzero()), &invariants, &budget).ok(), None);
}

#[test]
fn rounds_name_the_contradiction_and_what_removes_it() {
    let Flat { system, query, .. } = flat(&read_model(DRIVER).unwrap());
    let outcome = check(&system, &query, &Options::default(), &Budget::default());
    let lines = |spans: &[cverify_model::Span]| spans.iter().map(|span| span.line).collect::<Vec<_>>();
    let describe = |it: &cverify_model::Round| {
        format!("path {:?}, conflict {:?}, new {:?}", lines(&it.path), lines(&it.conflict), it.new_predicates)
    };
    insta::assert_snapshot!(outcome.rounds.iter().map(describe).collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_boolean_program_relates_its_predicates() {
    let model = read_model(DRIVER).unwrap();
    let [locked, packets, seen] = [0, 1, 2].map(|number| model.var(cverify_model::VarId(number)));
    let program = boolean_model(&model, &[locked.is_nonzero(), packets.equals(seen)], &Budget::default()).unwrap();
    insta::assert_snapshot!(print_model(&program, &|_| None));
}

#[test]
fn a_saved_proof_reads_back_and_no_part_of_it_panics() {
    let Flat { system, query, .. } = flat(&read_model(DRIVER).unwrap());
    let proof = SavedProof::of(&system, &check(&system, &query, &Options::default(), &Budget::default()).invariants);
    let text = proof.to_text();
    assert!(!proof.is_empty());
    assert_eq!(SavedProof::from_text(&text).unwrap().conditions_for(&system), proof.conditions_for(&system));
    for end in 0..text.len() {
        let conditions = SavedProof::from_text(&text[..end]).map_or(Vec::new(), |it| it.conditions_for(&system));
        assert!(conditions.iter().all(|it| proof.conditions_for(&system).contains(it)));
    }
}
