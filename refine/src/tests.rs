use cverify_abstraction::Blocks;
use cverify_checker::testing::{Case, Logic, Shape, model_satisfies};
use cverify_checker::{bounded, symbolic};
use cverify_flatten::{self as flatten, Flat, Question, flatten};
use cverify_model::text::{print_model, read_model};
use cverify_model::{
    Budget, Check, Evidence, Expr, Goal, InductiveProof, Model, Outcome, Query, Specification, System,
};
use fastrand::Rng;

use crate::induction::depth_of_proof;
use crate::invariants::{Loops, Method};
use crate::proof::{Rejection, check_proof, check_recurrent_set, check_solution};
use crate::safety::check;
use crate::{Options, SavedProof, boolean_model, cegar, find_summaries, pdr, temporal};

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

fn proof_in(outcome: Outcome) -> InductiveProof {
    let Evidence::Inductive(proof) = outcome.evidence else { panic!("{outcome:?}") };
    *proof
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
        if let Evidence::Inductive(proof) = &outcome.evidence {
            assert_eq!(check_proof(proof, &Budget::default()), Ok(()), "{case}");
        }
        undecided.extend((!outcome.is_decided()).then_some(seed));
    }
    assert!(undecided.len() <= 3, "{undecided:?}");
}

#[test]
fn pdr_agrees_with_exhaustive_search() {
    let (mut proofs, mut runs) = (0, 0);
    for seed in 0..300 {
        let case = Case::random(seed, Logic::Safety, &Shape::default());
        let outcome = pdr::check(&case.system, &case.query, &Budget::default().with_work(200_000));
        case.assert_sound(&outcome);
        if let Evidence::Inductive(proof) = &outcome.evidence {
            assert_eq!(check_proof(proof, &Budget::default()), Ok(()), "{case}");
            proofs += 1;
        }
        runs += usize::from(outcome.run().is_some());
    }
    assert!(proofs >= 50 && runs >= 50 && proofs + runs >= 270, "{proofs} proofs and {runs} runs");
}

/// How many of the cases the engine decides.
fn sweep(logic: Logic, cases: u64, engine: impl Fn(&System, &Query, &Budget) -> Outcome) -> usize {
    let is_decided = |&seed: &u64| {
        let case = Case::random(seed, logic, &Shape { most_processes: 2, ..Shape::default() });
        let outcome = engine(&case.system, &case.query, &Budget::default().with_work(100_000));
        case.assert_sound(&outcome);
        if let Evidence::Recurrent(_, set) = &outcome.evidence {
            assert_eq!(check_recurrent_set(set, &Budget::default()), Ok(()), "{case}");
        }
        outcome.is_decided()
    };
    (0..cases).filter(is_decided).count()
}

#[test]
fn the_loop_on_boolean_programs_agrees_with_exhaustive_search() {
    let unrolling: cegar::Checker = &|it, query, budget| bounded::check_finite(it, query, &Default::default(), budget);
    // Most answers to CTL count only for an exact program, which takes many predicates and which inputs can rule out.
    for (logic, fewest) in [(Logic::Safety, 80), (Logic::Ctl, 60), (Logic::Ltl, 80)] {
        let decided = [(100, &symbolic::check as cegar::Checker), (30, unrolling)].map(|(cases, checker)| {
            sweep(logic, cases, |it, query, budget| cegar::check(it, query, checker, &Options::default(), budget))
        });
        assert!(decided[0] >= fewest && decided[1] >= 15, "{decided:?} decided for {logic:?}");
    }
}

#[test]
fn ctl_agrees_with_the_naive_evaluator() {
    let decided = sweep(Logic::Ctl, 80, temporal::check);
    assert!(decided >= 64, "{decided} decided");
}

#[test]
fn ltl_agrees_with_the_naive_evaluator() {
    let decided = sweep(Logic::Ltl, 80, temporal::check);
    assert!(decided >= 64, "{decided} decided");
}

#[test]
fn guesses_are_inductive_and_induction_proves_only_what_holds() {
    let (budget, mut proofs) = (Budget::default(), 0);
    for (case, goal) in sequential_cases() {
        let blocks = Blocks::new(&case.system, goal, &budget).unwrap();
        let mut loops = Loops::of(&blocks).unwrap();
        let method = [Method::Templates, Method::Cases, Method::Tables][case.seed as usize % 3];
        let is_proved = loops.problem.strengthen(method, &budget).unwrap();
        let mut proof =
            InductiveProof { system: case.system.clone(), goal, invariants: loops.invariants(), depth: None };
        assert!(!is_proved || (case.holds && check_proof(&proof, &budget).is_ok()), "{case}");
        if goal == Goal::Error {
            let depth = depth_of_proof(&case.system, &proof.invariants, &budget).unwrap();
            proof.depth = depth.or(Some(2));
            assert_eq!(check_proof(&proof, &budget).is_ok(), depth.is_some(), "{case}");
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
        let found = find_summaries(&case.system.to_model(), &question, &Budget::default().with_work(20_000));
        let Ok(found) = found else { continue };
        assert_eq!(check_solution(&found.horn, &found.solution, &Budget::default()), Ok(()), "{case}");
        let is_asked_alike = goal == Goal::Error || case.system.to_model().locations().all(|it| it.faults.is_empty());
        assert!(case.holds || !is_asked_alike, "{case}");
        proofs += 1;
    }
    assert!(proofs >= 5, "{proofs}");
}

/// A model of two-bit data in which `p0` runs, and `p1` and `p2` may call each other. At the end of one of them, it is
/// a fault for some variable to have the `forbidden` value.
fn random_calls(rng: &mut Rng, forbidden: u8) -> String {
    let mut text = "cverify model 2;\nglobal g: u2 = 0;\nprocess p0;\n".to_string();
    let asserting = rng.choice([0, 0, 0, 1, 2]).unwrap();
    for number in 0..3 {
        text += &match number {
            0 => "module p0() { local x: u2;".to_string(),
            _ => format!("procedure p{number}(depth: u2, x: u2) -> (u2) {{"),
        };
        text += " local y: u2; start L0;\n";
        for at in 0..2 {
            text += &format!("  L{at}: {}\n", random_statement(rng, number, at));
        }
        text += if number == 0 { "  L2 program_end:" } else { "  L2:" };
        if number == asserting {
            text += &format!(" fault assert \"forbidden\" when {} == {forbidden};", random_variable(rng));
        }
        if number > 0 {
            text += &format!(" -> L2 return ({});", random_value(rng));
        }
        text += "\n}\n";
    }
    text
}

/// Every call but those of `p0` lowers `depth`, which bounds the recursion.
fn random_statement(rng: &mut Rng, procedure: usize, at: usize) -> String {
    let (next, callee, target, value) = (at + 1, rng.u8(1..=2), random_variable(rng), random_value(rng));
    match rng.u8(..8) {
        _ if procedure == 0 => format!("-> L{next} call p{callee}({}, {value}) into {target};", rng.u8(1..4)),
        0..=2 => format!(
            "-> L{next} when depth > 0 call p{callee}(depth - 1, {value}) into {target}; -> L{next} when depth == 0;"
        ),
        3 => format!("-> L{at} when y < 2 do y := y + 1, g := {value}; -> L{next} when y >= 2;"),
        4 => format!("-> L{next} choose $any: u2 when $any < 2 do {target} := $any;"),
        _ => format!("-> L{next} do {target} := {value};"),
    }
}

fn random_variable(rng: &mut Rng) -> &'static str {
    rng.choice(["g", "g", "x", "y"]).unwrap()
}

fn random_value(rng: &mut Rng) -> String {
    let addend = if rng.u8(..4) == 0 { random_variable(rng).to_string() } else { rng.u8(..3).to_string() };
    format!("{} + {addend}", random_variable(rng))
}

#[test]
fn summaries_of_calls_agree_with_exhaustive_search() {
    let (mut safe, mut faulty, mut proved) = (0, 0, 0);
    // Each program is asked about every value, so summaries that miss one that it computes are found out.
    for (seed, forbidden) in (0..12).flat_map(|seed| (0..4).map(move |forbidden| (seed, forbidden))) {
        let text = random_calls(&mut Rng::with_seed(seed), forbidden);
        let model = read_model(&text).unwrap();
        let Some(holds) = model_satisfies(&model, &Specification::Check(Check::Assert), 2000) else { continue };
        safe += usize::from(holds);
        faulty += usize::from(!holds);
        let budget = Budget::default().with_work(50_000);
        if let Ok(found) = find_summaries(&model, &Question::Faults(Check::Assert), &budget) {
            assert!(holds, "seed {seed}: a reachable fault is proved away\n{text}");
            assert_eq!(check_solution(&found.horn, &found.solution, &Budget::default()), Ok(()), "{text}");
            proved += 1;
        }
    }
    assert!(safe >= 20 && faulty >= 10 && 3 * proved >= 2 * safe, "{proved} of {safe} proved, and {faulty} faulty");
}

#[test]
fn the_checker_rejects_invariants_that_are_weakened_strengthened_or_missing() {
    let (Flat { system, query, .. }, budget) = (flat(&read_model(DRIVER).unwrap()), Budget::default());
    let proof = proof_in(check(&system, &query, &Options::default(), &budget));
    let invariants = &proof.invariants;
    assert_eq!(check_proof(&proof, &budget), Ok(()));
    let with = |at: usize, condition: Expr| {
        let mut changed = proof.clone();
        changed.invariants[at].condition = condition;
        check_proof(&changed, &budget)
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
    assert_eq!(
        check_proof(&InductiveProof { invariants: invariants[..head].to_vec(), ..proof.clone() }, &budget),
        Err(Rejection::Step)
    );
    assert_eq!(check_proof(&InductiveProof { goal: Goal::State(locked.is_nonzero()), ..proof }, &budget).ok(), None);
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
    let proof =
        SavedProof::of(&system, &proof_in(check(&system, &query, &Options::default(), &Budget::default())).invariants);
    let text = proof.to_text();
    assert!(!proof.is_empty());
    assert_eq!(SavedProof::from_text(&text).unwrap().conditions_for(&system), proof.conditions_for(&system));
    for end in 0..text.len() {
        let conditions = SavedProof::from_text(&text[..end]).map_or(Vec::new(), |it| it.conditions_for(&system));
        assert!(conditions.iter().all(|it| proof.conditions_for(&system).contains(it)));
    }
}
