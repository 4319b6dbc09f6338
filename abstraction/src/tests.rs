//! Each abstraction against the states that the reference interpreter reaches, on random systems and models.

use std::collections::BTreeSet;

use cverify_checker::explicit;
use cverify_checker::testing::{Case, Logic, Shape, holds, model_satisfies};
use cverify_flatten::testing::random_model;
use cverify_flatten::{Options, Question, flatten};
use cverify_model::interpreter::Interpreter;
use cverify_model::{
    Budget, Check, Expr, LocationId, Move, NodeKind, Query, Sort, Specification, System, Value, VarId,
};
use fastrand::Rng;
use indexmap::IndexSet;

use crate::*;

/// Every way to give values to the sorts. A random system's arrays have two cells.
fn all_values(sorts: impl Iterator<Item = Sort>) -> Vec<Vec<Value>> {
    sorts.fold(vec![Vec::new()], |tuples, sort| {
        let value = |bits: u128| match sort {
            Sort::Array { index, element } => {
                Expr::constant(bits, sort).store(Expr::bits(1, index), Expr::bits(bits >> element, element))
            }
            _ => Expr::constant(bits, sort),
        };
        let values = (0..1 << (sort.width() << u32::from(sort.is_array()))).flat_map(|bits| value(bits).closed_value());
        values.flat_map(|value| tuples.iter().map(move |tuple| [tuple.clone(), vec![value.clone()]].concat())).collect()
    })
}

/// The control of each reachable state, with the truth of the conditions there.
fn reachable(system: &System, conditions: &[Expr]) -> BTreeSet<(Vec<LocationId>, Vec<bool>)> {
    let model = system.to_model();
    let interpreter = Interpreter::new(&model);
    let arbitrary = VarId::enumerate(&system.variables).filter(|(_, variable)| variable.initial.is_none());
    let start = |values| interpreter.start(&Vec::from_iter(arbitrary.clone().map(|it| it.0).zip(values))).unwrap();
    let mut states: IndexSet<_> = all_values(arbitrary.clone().map(|it| it.1.sort)).into_iter().map(start).collect();
    let mut seen = Vec::new();
    while let Some(state) = states.get_index(seen.len()).cloned() {
        for thread in 0..state.threads.len() {
            for (transition, code) in interpreter.transitions(&state, thread) {
                for inputs in all_values(code.inputs.iter().map(|input| input.sort)) {
                    let mut next = state.clone();
                    states.extend(interpreter.step(&mut next, &Move { thread, transition, inputs }).map(|()| next));
                }
            }
        }
        let control = state.threads.iter().map(|thread| thread.stack[0].location).collect();
        seen.push((control, conditions.iter().map(|&condition| interpreter.holds(&state, condition)).collect()));
    }
    seen.into_iter().collect()
}

/// About half of the comparisons in the system's guards.
fn random_predicates(rng: &mut Rng, system: &System) -> Vec<Expr> {
    system.edges().flat_map(|edge| edge.guard.atoms()).filter(|atom| !atom.has_inputs() && rng.bool()).collect()
}

#[test]
fn the_boolean_program_has_every_run_and_no_other_when_it_is_exact() {
    let (shape, budget) = (Shape { most_processes: 2, ..Shape::default() }, Budget::default());
    let (mut exact, mut guessing) = (0, 0);
    for seed in 0..120 {
        let case = Case::random(seed, [Logic::Safety, Logic::Ctl][seed as usize % 2], &shape);
        let mut abstractor = Abstractor::new(&case.system, &case.query, &budget);
        abstractor.add_predicates(random_predicates(&mut Rng::with_seed(seed), &case.system));
        for _round in 0..2 {
            let program = abstractor.boolean_program().unwrap();
            // The interpreter tries every choice.
            if program.predicates.len() > 6 || program.system.edges().any(|edge| edge.inputs.len() > 3) {
                break;
            }
            let Some(answer) = holds(&program.system, &program.query, 60) else { break };
            let variables = Vec::from_iter(VarId::range(program.predicates.len()).map(|it| program.system.var(it)));
            let real = reachable(&case.system, &Vec::from_iter(program.predicates));
            let abstracted = reachable(&program.system, &variables);
            assert!(real.is_subset(&abstracted), "{case}");
            assert!(case.holds || !answer || !case.query.is_universal(), "{case}");
            let Some(missing) = program.guessed else {
                // Predicates that start arbitrary do so independently; the query leaves out the impossible starts.
                assert!(real == abstracted || program.system.variables.iter().any(|it| it.initial.is_none()), "{case}");
                assert!(answer == case.holds || matches!(case.query, Query::Safety(_)), "{case}");
                exact += 1;
                break;
            };
            abstractor.add_predicates(missing.into_iter().take(2).collect());
            guessing += 1;
        }
    }
    assert!(exact > 30 && guessing > 30, "{exact} exact and {guessing} guessing");
}

#[test]
fn the_invariants_of_an_exploration_cover_the_reachable_states() {
    let (budget, mut proved) = (Budget::default(), 0);
    for seed in 0..200 {
        let case = Case::random(seed, Logic::Safety, &Shape::default());
        let (system, Query::Safety(goal)) = (&case.system, &case.query) else { unreachable!() };
        let (rng, mut precision) = (&mut Rng::with_seed(seed), Precision::default());
        let scalars = VarId::range(system.variables.len()).map(|it| system.var(it)).filter(|it| !it.sort().is_array());
        for term in random_predicates(rng, system).into_iter().chain(scalars.filter(|_| seed % 2 == 0)) {
            precision.add((rng.u8(..4) == 0).then(|| rng.usize(..3)), term);
        }
        let blocks = Blocks::new(system, *goal, &budget).unwrap();
        let exploration = explore(&blocks, &precision, &Background::default(), &mut Image::new(&budget)).unwrap();
        let Reachability::Safe(invariants) = exploration.finding else { continue };
        assert!(case.holds, "{case}");
        let cut_points = cut_points(system, *goal);
        // A block that ends the program is left out where nothing can fail after it.
        let is_cut_point = |(process, &node): (usize, &LocationId)| {
            cut_points[process][node] && system.processes[process].nodes[node].kind != NodeKind::ProgramEnd
        };
        for (control, truths) in reachable(system, &Vec::from_iter(invariants.iter().map(|it| it.condition))) {
            let is_covered = invariants.iter().zip(truths).any(|(it, is_true)| it.control == control && is_true);
            assert!(is_covered || !control.iter().enumerate().all(is_cut_point), "{control:?}\n{case}");
        }
        proved += 1;
    }
    assert!(proved > 50, "{proved} proved");
}

#[test]
fn what_counting_proves_holds_for_up_to_three_threads() {
    let (options, mut proved) = (Options { replicate: true, cuts_are_errors: true, ..Options::default() }, [0; 3]);
    for seed in 0..100 {
        let questions = [(Question::Faults(Check::Assert), Check::Assert), (Question::Race, Check::Race)];
        let ((question, check), budget) = (&questions[usize::from(seed % 4 == 0)], Budget::default());
        let flat = flatten(&random_model(seed, None), question, &options, &budget).unwrap();
        let Query::Safety(goal) = flat.query else { unreachable!() };
        // With so few bits, two or three threads saturate a number.
        let bits = [None, Some(1), Some(2)][seed as usize % 3];
        let Some(counted) = counter_abstraction(&flat, goal, bits, &budget).unwrap() else { continue };
        if explicit::check(&counted, &flat.query, &Default::default(), &budget.with_work(50_000)).claim() == Ok(true) {
            for (threads, proved) in (1..).zip(&mut proved) {
                let model = random_model(seed, Some(threads));
                let Some(is_safe) = model_satisfies(&model, &Specification::Check(*check), 1500) else { break };
                assert!(is_safe, "seed {seed} with {threads} threads");
                *proved += 1;
            }
        }
    }
    assert!(proved[0] > 25 && proved[2] > 10, "{proved:?} proved and compared");
}
