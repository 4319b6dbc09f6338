mod data;
mod nets;
mod threads;

use cverify_model::interpreter::iterations_until_repetition;
use cverify_model::{Evidence, Outcome};

use super::*;
use crate::testing::{self, Case, Logic, Shape};

/// A larger number in this variable makes a longer test.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CVERIFY_TEST_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn combinations() -> impl Iterator<Item = Reductions> {
    (0..16).map(|bits| {
        let [merge, stubborn, sleep, symmetry] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Reductions { merge, stubborn, sleep, symmetry, covering: true }
    })
}

/// Adds the iterations after which dead variables repeat.
fn close_loop(system: &System, outcome: &mut Outcome) {
    let (Evidence::Counterexample(run) | Evidence::Exhaustive { run: Some(run), .. }) = &mut outcome.evidence else {
        return;
    };
    let Some(mut lasso) = run.lasso else { return };
    match iterations_until_repetition(&system.to_model(), &run.to_witness()) {
        Some(iterations) => {
            let cycle = run.steps[lasso.start..].to_vec();
            lasso.start += iterations * cycle.len();
            (0..iterations).for_each(|_| run.steps.extend(cycle.clone()));
        }
        None => lasso.recurrent = true,
    }
    run.lasso = Some(lasso);
}

fn assert_right(case: &Case, reductions: Reductions) {
    let mut outcome =
        check(&case.system, &case.query, &Options { reductions, workers: 1, is_for_proofs: false }, &Budget::default());
    close_loop(&case.system, &mut outcome);
    let has_arbitrary_array = case.system.variables.iter().any(|it| it.sort.is_array() && it.initial.is_none());
    if has_arbitrary_array { case.assert_sound(&outcome) } else { case.assert_decided(&outcome) }
}

#[test]
fn safety_agrees_with_the_naive_answer_under_every_combination_of_reductions() {
    for seed in seeds(50) {
        let case = Case::random(seed, Logic::Safety, &Shape { most_processes: 4, ..Shape::default() });
        combinations().for_each(|reductions| assert_right(&case, reductions));
    }
}

#[test]
fn several_workers_find_just_what_one_does() {
    let mut large = 0;
    for seed in seeds(300) {
        let case = Case::random(seed, Logic::Safety, &Shape { most_processes: 4, arrays: false, ..Shape::default() });
        let reductions = Reductions { stubborn: false, sleep: seed % 2 == 0, ..Reductions::default() };
        let [one, many] = [1, 3].map(|workers| {
            check(&case.system, &case.query, &Options { reductions, workers, is_for_proofs: false }, &Budget::default())
        });
        assert_eq!(format!("{one:?}"), format!("{many:?}"), "seed {seed}");
        large += usize::from(stored(&one) > 40);
    }
    assert!(large >= 10, "{large}");
}

#[test]
fn ltl_agrees_with_the_naive_answer() {
    for seed in seeds(50) {
        let case = Case::random(seed, Logic::Ltl, &Shape { inexact_fairness: true, ..Shape::default() });
        combinations().take(4).for_each(|reductions| assert_right(&case, reductions));
    }
}

#[test]
fn ctl_agrees_with_the_naive_answer() {
    for seed in seeds(100) {
        let case = Case::random(seed, Logic::Ctl, &Shape { inexact_fairness: true, ..Shape::default() });
        combinations().take(2).for_each(|reductions| assert_right(&case, reductions));
    }
}

#[test]
fn ctl_star_agrees_with_the_naive_answer() {
    for seed in seeds(100) {
        let case = Case::random(seed, Logic::Starred, &Shape { inexact_fairness: true, ..Shape::default() });
        combinations().take(2).for_each(|reductions| assert_right(&case, reductions));
    }
}

#[test]
fn random_runs_are_real_and_find_most_shallow_faults() {
    let (mut faulty, mut found) = (0, 0);
    for case in seeds(40).map(|seed| Case::random(seed, Logic::Safety, &Shape::default())) {
        let Query::Safety(goal) = case.query else { unreachable!() };
        let outcome = simulate(&case.system, goal, &Budget::default().with_work(2000));
        case.assert_sound(&outcome);
        faulty += usize::from(!case.holds);
        found += usize::from(outcome.claim() == Ok(false));
    }
    assert!(found * 10 >= faulty * 9, "{found} of {faulty}");
}

#[test]
fn counts_the_states_of_the_reference_interpreter() {
    for seed in seeds(30) {
        let Case { system, .. } = Case::random(seed, Logic::Ctl, &Shape { arrays: false, ..Shape::default() });
        let mut highest = 0;
        let count = explore(&system, Some(&mut |_, _, to| highest = highest.max(to)), &Budget::default()).unwrap();
        assert_eq!(Some(count.states as usize), testing::count_states(&system, usize::MAX), "seed {seed}");
        assert_eq!(count.initial.max(highest + 1), count.states);
    }
}

fn stored(outcome: &Outcome) -> u64 {
    outcome.statistics.iter().find(|(name, _)| *name == "states").expect("states are counted").1
}

/// The verdict without reductions is the expected one. Returns the states stored without and with all reductions.
fn assert_reductions_agree(seed: u64, system: System, query: Query, variants: &[Reductions]) -> [u64; 2] {
    let ask = |reductions| {
        check(
            &system,
            &query,
            &Options { reductions, workers: 1, is_for_proofs: false },
            &Budget::default().with_work(2000),
        )
    };
    let (plain, reduced) = (ask(Reductions::NONE), ask(Reductions::default()));
    if !plain.is_decided() {
        return [0, 0];
    }
    let case = Case { seed, system, query, holds: plain.claim() == Ok(true) };
    for &reductions in variants.iter() {
        assert_right(&case, reductions);
    }
    if case.holds { [stored(&plain), stored(&reduced)] } else { [0, 0] }
}
