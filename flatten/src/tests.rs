//! Inlining, and each pass alone after it, against exhaustive search of the model by the reference interpreter.

use cverify_checker::explicit;
use cverify_checker::testing::{holds, model_satisfies, random_ctl, random_ltl};
use cverify_model::Specification;
use cverify_model::expr::Substitution;
use cverify_model::interpreter::{Claim, replay};
use fastrand::Rng;

use crate::testing::{random_model, random_sections};
use crate::*;

const MOST_STATES: usize = 120;

type Pass = fn(&mut Flat);

const PASSES: [(&str, Pass); 10] = [
    ("tidy", tidy::remove_useless_nodes),
    ("slice", slice::remove_irrelevant_variables),
    ("dead assignments", |flat| slice::remove_dead_assignments(flat, &Budget::default()).unwrap()),
    ("merge", |flat| merge::merge_steps(flat, &Budget::default()).unwrap()),
    ("starts", |flat| _ = merge::absorb_starts(flat)),
    ("constants", |flat| constants::propagate(flat, &Budget::default()).unwrap()),
    ("arrays", arrays::split),
    ("intervals", |flat| _ = intervals::decide_comparisons(flat, &Budget::default()).unwrap()),
    ("unroll", |flat| _ = unroll::unroll_counted_loops(flat, &Budget::default()).unwrap()),
    ("all", |flat| flat.simplify(false, &Budget::default()).unwrap()),
];

fn random_question(rng: &mut Rng, model: &Model) -> (Question, Specification) {
    let atoms = [0, 0, 1].map(|global| model.var(VarId(global)).equals(Expr::bits(rng.u128(..3), 2)));
    let (ctl, ltl) = (random_ctl(rng, &atoms, 3, false), random_ltl(rng, &atoms, 2, false).always());
    let bad = atoms[0].and(atoms[2]);
    match rng.u8(..8) {
        0 => (Question::Deadlock, Specification::Check(Check::Deadlock)),
        1 => (Question::Race, Specification::Check(Check::Race)),
        2 => (Question::Never(bad), Specification::Ctl(Ctl::Atom(!bad).ag())),
        3 => (Question::Ctl(ctl.clone()), Specification::Ctl(ctl)),
        4 => (Question::Ltl(ltl.clone()), Specification::Ltl(ltl)),
        _ => (Question::Faults(Check::Assert), Specification::Check(Check::Assert)),
    }
}

/// By trying every value of its leaves.
fn has_no_solution(formula: Expr) -> Result<bool, Stop> {
    let mut leaves = formula.leaves();
    leaves.sort_by_key(|leaf| !leaf.sort().is_array());
    let Some(&leaf) = leaves.first() else { return Ok(formula.is_false()) };
    let values = (0..1 << leaf.sort().width()).map(|it| Expr::constant(it, leaf.sort()));
    let with = |value| Substitution::new(|it| (it == leaf).then_some(value)).apply(formula);
    let is_small = !leaf.sort().is_array() && leaf.sort().width() <= 2;
    Ok(is_small && values.map(with).all(|it| has_no_solution(it) == Ok(true)))
}

#[test]
fn one_interleaving_of_each_class_keeps_the_answer() {
    let (mut answers, budget) = ([0, 0], Budget::default());
    for seed in 0..600 {
        let model = if seed % 2 == 0 { random_model(seed, Some(2)) } else { random_sections(seed) };
        let flat = flatten(&model, &Question::Faults(Check::Assert), &Options::default(), &budget).unwrap();
        let check = |flat: &Flat| explicit::check(&flat.system, &flat.query, &Default::default(), &budget);
        let expected = check(&flat).claim().unwrap();
        for preference in [Preference::Sequential, Preference::Lockstep] {
            let Some(one) = flat.sequentialised(preference, &mut has_no_solution, &budget).unwrap() else { continue };
            let outcome = check(&one);
            assert_eq!(outcome.claim(), Ok(expected), "seed {seed}: {preference:?}");
            answers[usize::from(expected)] += 1;
            if let Some(run) = outcome.run() {
                let witness = flat.witness(&model, &one.run_of_threads(&flat.system, run));
                assert!(
                    replay(&model, &witness, Claim::Violates(Check::Assert)).is_ok(),
                    "seed {seed}: {preference:?}"
                );
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 100), "{answers:?}");
}

#[test]
fn each_pass_keeps_the_answer() {
    let (mut answers, mut changes) = ([0, 0], [0; PASSES.len()]);
    for seed in 0..400 {
        let (rng, options) = (&mut Rng::with_seed(!seed), &Options::default());
        let mut model = random_model(seed, Some([0, 1, 1, 2][rng.usize(..4)]));
        model.fairness.weak = rng.bool();
        let (question, specification) = random_question(rng, &model);
        let Some(expected) = model_satisfies(&model, &specification, MOST_STATES) else { continue };
        let inlined = inline::inline(&model, options, false, &Budget::default()).unwrap();
        let inlined = observe::observe(&model, inlined, &question, options);
        // A system keeps the locals of calls that have returned, and so has more states.
        let Some(found) = holds(&inlined.system, &inlined.query, 2 * MOST_STATES) else { continue };
        assert_eq!(found, expected, "seed {seed}: inlining for {question:?}");
        answers[usize::from(expected)] += 1;
        let before = format!("{:?}", inlined.system);
        for ((name, pass), changes) in PASSES.iter().zip(&mut changes) {
            let mut flat = inlined.clone();
            pass(&mut flat);
            if format!("{:?}", flat.system) != before {
                let found = holds(&flat.system, &flat.query, 20 * MOST_STATES);
                assert_eq!(found, Some(expected), "seed {seed}: {name} for {question:?}");
                *changes += 1;
            }
        }
    }
    let cases = answers[0] + answers[1];
    assert!(answers.iter().all(|&count| count > 60), "{answers:?}");
    assert!(changes.iter().all(|&count| 5 * count > cases), "{changes:?} of {cases}");
}
