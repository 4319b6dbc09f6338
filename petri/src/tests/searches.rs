//! Search on the fly, simplification, reduction for formulas and any number of tokens against the naive evaluator.

use cverify_checker::explicit::{self, Reductions};
use cverify_checker::testing::{self, Case, random_ctl, random_ltl, random_starred};
use cverify_model::interpreter::{Claim, replay};
use cverify_model::{Budget, Expr, Goal, Outcome, Query, VarId};
use fastrand::Rng;

use super::random::{MOST_MARKINGS, case, random_net, random_safe_net};
use crate::*;

/// Automata that share few transitions, whose chains can be merged.
fn random_chains(rng: &mut Rng) -> Net {
    let place = |number| Place::new(format!("p{number}"), u64::from(number % 5 == 0));
    let mut net = Net { places: (0..10).map(place).collect(), ..Net::default() };
    for number in 0..rng.u32(9..13) {
        let (mut transition, from) = (Transition::new(format!("t{number}")), number % 10);
        for from in [from].into_iter().chain((rng.u8(..5) == 0).then(|| (from / 5 * 5 + 5 + rng.u32(..5)) % 10)) {
            let to = if rng.u8(..4) == 0 { rng.u32(..5) } else { (from + 1) % 5 };
            transition.connect(ArcKind::Input, VarId(from), 1);
            transition.connect(ArcKind::Output, VarId(from / 5 * 5 + to), 1);
        }
        net.transitions.push(transition);
    }
    net
}

fn linear_atom(rng: &mut Rng, net: &Net) -> Expr {
    let [first, second] = [(); 2].map(|()| net.tokens(VarId::new(rng.usize(..net.places.len()))));
    match rng.u8(..5) {
        0 => net.is_enabled(&net.transitions[rng.usize(..net.transitions.len())]),
        1 => (first - second).slt(Expr::bits(rng.u128(..2), 64)),
        2 => (first + second).equals(Expr::bits(rng.u128(..3), 64)),
        _ => Expr::bits(rng.u128(..4) / 3, 64).slt(first),
    }
}

pub(super) fn random_queries(rng: &mut Rng, atoms: &[Expr]) -> [Query; 5] {
    let next = rng.u8(..3) == 0;
    [
        Query::Safety(Goal::Deadlock),
        Query::Safety(Goal::State(atoms[0].and(!atoms[1]))),
        Query::Ctl(random_ctl(rng, atoms, 4, next)),
        Query::Ctl(random_starred(rng, atoms, 2, next)),
        Query::Ltl(random_ltl(rng, atoms, 3, next)),
    ]
}

fn cases(seeds: u64) -> impl Iterator<Item = (Net, Case)> {
    (0..seeds).flat_map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let net = [random_net, random_safe_net, random_chains][seed as usize % 3](rng);
        let atoms = [(); 2].map(|()| linear_atom(rng, &net));
        random_queries(rng, &atoms).map(|query| (net.clone(), case(seed, net.to_system(), query)))
    })
}

/// The verdict is right, and the run, if there is one, replays as the judge would have it.
pub(super) fn assert_right(net: &Net, case: &Case, outcome: &Outcome) {
    assert_eq!(outcome.claim(), Ok(case.holds), "{case}");
    let claim = match &case.query {
        Query::Ctl(_) => Claim::IsRun,
        Query::Ltl(formula) => Claim::Refutes(formula),
        &Query::Safety(goal) => Claim::Reaches(net.meets(goal)),
    };
    assert!(case.holds || outcome.run().is_some() || matches!(claim, Claim::IsRun), "{case}");
    if let Some(run) = outcome.run() {
        let witness = net.repeating(run, &case.query.atoms()).unwrap_or(run.clone()).to_witness();
        assert_eq!(replay(&net.to_model("net.pnml"), &witness, claim).err(), None, "{case}{run:?}");
    }
}

#[test]
fn search_on_the_fly_decides_every_logic() {
    for (net, case) in cases(300) {
        assert_right(
            &net,
            &case,
            &search(&net, Rules::Plain, &case.query, None, case.seed, &Budget::default()).outcome,
        );
    }
}

#[test]
fn reduction_keeps_every_formula() {
    let mut shrunk = 0;
    for (net, case) in cases(600) {
        let reduced = reduce(&net, &case.query, &Budget::default()).unwrap();
        let outcome = search(&reduced.net, Rules::Plain, &reduced.query, None, 0, &Budget::default()).outcome;
        assert_right(&net, &case, &outcome.map_run(|run| reduced.expand(&net, run)));
        let is_temporal = !matches!(case.query, Query::Safety(_));
        shrunk += usize::from(is_temporal && case.seed % 3 == 2 && reduced.net.places.len() < 8);
    }
    assert!(shrunk > 200, "{shrunk} shrunk");
}

#[test]
fn true_facts_simplify_a_query_to_one_with_the_same_answer() {
    let mut decided = 0;
    for (net, case) in cases(240) {
        let (mut facts, budget) = (Facts::new(&net), &Budget::default());
        facts.terminates = terminates(&net, &Slack::default(), budget).ok();
        let simplified = loop {
            let simplified = facts.simplify(&case.query);
            if simplified.wishes.is_empty() {
                break simplified;
            }
            for (&condition, wish) in &simplified.wishes {
                let is_never =
                    |it| testing::holds(&case.system, &Query::Safety(Goal::State(it)), MOST_MARKINGS).unwrap();
                assert!(is_never(condition.xor(wish.simpler)), "{case}");
                facts.reachable.insert(condition, !is_never(condition));
            }
        };
        assert!(simplified.verdict.is_none_or(|holds| holds == case.holds), "{case}");
        decided += usize::from(simplified.verdict.is_some() && !matches!(case.query, Query::Safety(_)));
        assert_right(
            &net,
            &case,
            &search(&net, Rules::Plain, &simplified.query, simplified.violations, 0, budget).outcome,
        );
    }
    assert!(decided > 150, "{decided} decided");
}

#[test]
fn random_runs_reach_just_what_is_reachable() {
    for (net, case) in cases(150) {
        let Query::Safety(goal) = case.query else { continue };
        let conditions = [(net.meets(goal), true)];
        let mut walker = Walker::new(&net, Rules::Plain, &conditions).unwrap();
        (1..100).for_each(|number| walker.walk(number, &Budget::default()).unwrap());
        match walker.sightings.pop() {
            Some((_, Sighting::Reached(answer))) => assert_right(&net, &case, &answer.unwrap().outcome),
            _ => assert!(case.holds, "{case}"),
        }
    }
}

#[test]
fn the_step_graph_keeps_deadlock() {
    let (mut all, mut kept, budget) = (0, 0, &Budget::default());
    let reductions = Reductions { stubborn: true, covering: true, ..Reductions::NONE };
    for (_, case) in cases(150).filter(|it| it.1.query == Query::Safety(Goal::Deadlock)) {
        case.assert_decided(&explicit::check(
            &case.system,
            &case.query,
            &explicit::Options { reductions, workers: 1, is_for_proofs: false },
            budget,
        ));
        all += testing::count_states(&case.system, MOST_MARKINGS).unwrap();
        kept += explicit::count_reduced(&case.system, reductions, budget).unwrap() as usize;
    }
    assert!(4 * kept < 3 * all, "{kept} of {all}");
}

#[test]
fn an_answer_for_any_number_of_tokens_is_that_of_the_instances() {
    let (mut proved, mut larger) = (0, 0);
    for (net, case) in cases(240) {
        let Query::Safety(goal) = case.query else { continue };
        let instance = |extra| {
            let mut net = net.clone();
            net.places[0].tokens += extra;
            net
        };
        let holds = |extra| testing::holds(&instance(extra).to_system(), &case.query, 4 * MOST_MARKINGS);
        let Ok(answer) = for_any_tokens(&net, &[VarId(0)], goal, &Budget::default().with_work(40_000)) else {
            continue;
        };
        let failing = answer.instance.as_ref().map(|it| it.places[0].tokens - net.places[0].tokens);
        assert!((0..failing.unwrap_or(4)).all(|extra| holds(extra) != Some(false)), "{case}");
        answer.instance.iter().for_each(|it| {
            assert_right(
                it,
                &Case { holds: false, ..super::random::case(0, net.to_system(), case.query.clone()) },
                &answer.outcome,
            )
        });
        proved += usize::from(answer.outcome.claim() == Ok(true));
        larger += usize::from(failing > Some(0));
    }
    assert!(proved > 60 && larger > 10, "{proved} proved, and {larger} fail only with more tokens");
}

#[test]
fn the_parameterised_graph_has_every_marking_of_an_instance() {
    for seed in 0..150 {
        let (mut net, budget) = (random_net(&mut Rng::with_seed(seed)), &Budget::default());
        let graph = ParameterisedGraph::new(&net, &[VarId(0)], 1 + seed % 2, budget).unwrap().unwrap();
        net.places[0].tokens += seed % 4;
        let stray = Query::Safety(Goal::State(!graph.suspects(&net, Expr::bool(true))));
        assert_ne!(testing::holds(&net.to_system(), &stray, 4 * MOST_MARKINGS), Some(false), "seed {seed}");
    }
}
