//! Every method against the naive evaluator, on random nets.

use cverify_checker::symbolic::StateSpace;
use cverify_checker::testing::{self, Case, random_ctl, random_ltl, random_starred};
use cverify_model::{BinaryOp, Budget, Expr, Goal, Query, System, VarId};
use fastrand::Rng;

use super::{exclude, markings};
use crate::*;

pub(super) const MOST_MARKINGS: usize = 150;

pub(super) fn random_net(rng: &mut Rng) -> Net {
    loop {
        let place = |number| Place::new(format!("p{number}"), [0, 0, 0, 1, 1, 3][rng.usize(..6)]);
        let mut net = Net { name: "net".into(), places: (0..7).map(place).collect(), ..Net::default() };
        let has_flag = rng.u8(..5) == 0;
        for number in 0..rng.usize(2..9) {
            let mut transition = Transition::new(format!("t{number}"));
            let arcs = [(ArcKind::Input, 1), (ArcKind::Output, 1), (ArcKind::Input, 4), (ArcKind::Output, 4)];
            for (kind, odds) in arcs.into_iter().chain([(ArcKind::Inhibitor, 10)]) {
                if rng.u8(..odds) == 0 {
                    transition.connect(kind, VarId(rng.u32(..6)), 1 + u64::from(rng.u8(..8) == 0));
                }
            }
            transition.rule.resets.extend((has_flag && rng.bool()).then(|| (VarId(6), rng.u64(..3))));
            net.transitions.push(transition);
        }
        if testing::count_states(&net.to_system(), MOST_MARKINGS).is_some_and(|count| count > 3) {
            return net;
        }
    }
}

pub(super) fn random_atom(rng: &mut Rng, net: &Net) -> Expr {
    let [first, second] = [(); 2].map(|()| net.tokens(VarId(rng.u32(..7))));
    let constant = Expr::bits(rng.u128(..4), 64);
    match rng.u8(..7) {
        0 => net.is_enabled(&net.transitions[rng.usize(..net.transitions.len())]),
        1 => (first - second).slt(constant),
        2 => (first - second).ult(constant),
        3 => (first + second * Expr::bits(2, 64)).equals(constant),
        4 => Expr::binary(BinaryOp::URem, first * second, Expr::bits(2, 64)).is_nonzero(),
        _ => constant.slt(first),
    }
}

pub(super) fn case(seed: u64, system: System, query: Query) -> Case {
    Case { seed, holds: testing::holds(&system, &query, MOST_MARKINGS).unwrap(), system, query }
}

#[test]
fn saturation_decides_ctl_and_ltl_on_one_state_space() {
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let net = random_net(rng);
        let atoms: Vec<Expr> = (0..3).map(|_| random_atom(rng, &net)).collect();
        let mut system = net.to_system();
        system.fairness.recurring.extend((seed % 4 == 0).then(|| random_atom(rng, &net)));
        let mut space = StateSpace::new(&system).unwrap();
        let mut queries = vec![Query::Safety(Goal::Deadlock), Query::Safety(Goal::State(atoms[0].and(atoms[1])))];
        for _ in 0..3 {
            queries.push(Query::Ctl(random_ctl(rng, &atoms, 3, true)));
            queries.push(Query::Ctl(random_starred(rng, &atoms, 2, seed % 4 != 0)));
            queries.push(Query::Ltl(random_ltl(rng, &atoms, 3, true)));
        }
        for query in queries {
            let outcome = space.check(&query, &Budget::default());
            case(seed, system.clone(), query).assert_decided(&outcome);
        }
    }
}

#[test]
fn reduction_and_the_state_equation_keep_safety() {
    let (mut shrunk, mut proved) = (0, 0);
    for seed in 0..400 {
        let (rng, budget) = (&mut Rng::with_seed(seed), &Budget::default());
        let net = random_net(rng);
        let goal = if seed % 3 == 0 { Goal::Deadlock } else { Goal::State(random_atom(rng, &net)) };
        let case = case(seed, net.to_system(), Query::Safety(goal));
        let reduced = reduce(&net, &case.query, budget).unwrap();
        let outcome = StateSpace::new(&reduced.net.to_system()).unwrap().check(&reduced.query, budget);
        case.assert_decided(&outcome.map_run(|run| reduced.expand(&net, run)));
        shrunk += usize::from(reduced.net.transitions.len() < net.transitions.len());
        if matches!(exclude(&net, goal), Exclusion::Proved { .. }) {
            assert!(case.holds, "{case}");
            proved += 1;
        }
    }
    assert!(shrunk > 200 && proved > 40, "{shrunk} shrunk and {proved} proved");
}

#[test]
fn counts_and_bounds_agree() {
    for seed in 0..100 {
        let (net, budget) = (random_net(&mut Rng::with_seed(seed)), &Budget::default());
        let count = testing::count_states(&net.to_system(), MOST_MARKINGS);
        assert_eq!(Some(markings(&net)), count.map(Into::into), "seed {seed}");
        let bounds = StateSpace::new(&net.to_system()).unwrap().bounds(budget).unwrap();
        let coverage = cover(&net, budget);
        assert_eq!(coverage.pump, None, "seed {seed}");
        assert_eq!(coverage.complete.unwrap().0, bounds.iter().copied().map(Some).collect::<Vec<_>>(), "seed {seed}");
        let structural = structural_bounds(&net, budget).unwrap().unwrap_or(bounds.clone());
        assert!(bounds.iter().zip(structural).all(|(&exact, structural)| exact <= structural), "seed {seed}");
        let narrow = net.narrowed(&bounds).to_system();
        assert!(narrow.counter_rules().is_some(), "seed {seed}");
        assert_eq!(testing::count_states(&narrow, MOST_MARKINGS), count, "seed {seed}");
    }
}

#[test]
fn a_net_survives_its_model_and_pnml() {
    let arcs = |net: &Net| -> Vec<Vec<_>> { net.transitions.iter().map(|it| it.arcs().collect()).collect() };
    let places = |net: &Net| -> Vec<_> { net.places.iter().map(|it| (it.name.clone(), it.tokens)).collect() };
    for seed in 0..40 {
        let mut net = random_net(&mut Rng::with_seed(seed));
        net.places[0] = Place::new("<a> & \"b\"", net.places[0].tokens);
        let modelled = Net::of_model(&net.to_model("net.pnml")).unwrap();
        assert_eq!((&modelled.places, markings(&modelled)), (&net.places, markings(&net)));
        let read = read_pnml(&write_pnml(&net)).unwrap();
        assert_eq!((places(&read), arcs(&read)), (places(&net), arcs(&net)));
    }
}

#[test]
fn any_text_gives_a_net_or_an_error_with_its_place() {
    let saved = r#"<!DOCTYPE pnml [<!ENTITY two "2"><!ENTITY node "<place id='é'/>">]>
        <pnml><net id="n"><page id="a">&node;<referencePlace id="r" ref="p"/><transition id="t" priority="1"/>
        <place id="p"><capacity><value>&two;</value></capacity><name><text>naïve</text></name></place></page>
        <arc source="t" target="r" weight="2"/><arc source="é" target="t" type="read"/></net></pnml>"#;
    let pieces =
        "<|>|/>|</|\"|'|&|;|=|0|-1|2147483647|é|\u{feff}|\0|\r|\n|&two;|&node;|&#0;|<!--|<![CDATA[|<?|<!ENTITY";
    let (pieces, rng): (Vec<&str>, _) = (pieces.split('|').collect(), &mut Rng::with_seed(0));
    let (originals, mut nets) = ([String::new(), saved.into(), write_pnml(&random_net(rng))], 0);
    for original in originals.iter().cycle().take(30_000) {
        let mut letters: Vec<char> = original.chars().collect();
        for _ in 0..rng.usize(1..if original.is_empty() { 30 } else { 4 }) {
            let [removed, copied] = [4, 80].map(|longest| {
                let start = rng.usize(..=letters.len());
                start..letters.len().min(start + rng.usize(..longest))
            });
            let piece = pieces[rng.usize(..pieces.len())].chars().collect();
            letters.splice(removed, if rng.u8(..4) == 0 { letters[copied].to_vec() } else { piece });
        }
        let text = String::from_iter(letters);
        match read_pnml(&text) {
            Ok(net) => nets += net.to_model("net.pnml").validate().map(|()| 1).expect(&text),
            Err(error) => assert!(text.is_char_boundary(error.offset), "{error:?} in {text:?}"),
        }
    }
    assert!(nets > 400, "{nets} nets");
}

/// Three automata of three states, with transitions that move one or two of them.
pub(super) fn random_safe_net(rng: &mut Rng) -> Net {
    let places = (0..9).map(|number| Place::new(format!("p{number}"), u64::from(number % 3 == 0))).collect();
    let transition = |number| {
        let (mut transition, first) = (Transition::new(format!("t{number}")), rng.u32(..3));
        for automaton in (first..).take(rng.usize(1..3)) {
            for kind in [ArcKind::Input, ArcKind::Output] {
                transition.connect(kind, VarId(automaton % 3 * 3 + rng.u32(..3)), 1);
            }
        }
        transition
    };
    Net { places, transitions: (0..12).map(transition).collect(), ..Net::default() }
}

#[test]
fn a_prefix_has_just_the_reachable_markings() {
    let (mut proved, mut refused) = (0, 0);
    for seed in 0..400 {
        let (rng, budget) = (&mut Rng::with_seed(seed), &Budget::default());
        let net = if seed % 4 == 0 { random_net(rng) } else { random_safe_net(rng) };
        let is_safe = cover(&net, budget).complete.unwrap().0.iter().all(|&bound| bound <= Some(1));
        let prefix = match unfold(&net, budget) {
            Ok(prefix) => prefix,
            Err(why) => {
                assert!(why == NoPrefix::Inhibited || !is_safe, "seed {seed}: {why}");
                refused += 1;
                continue;
            }
        };
        let kept = prefix.events.iter().filter(|event| !event.is_cut_off).count();
        assert!(is_safe && markings(&net) > kept.into(), "seed {seed}");
        let marked = Expr::all((0..3).map(|first| net.tokens(VarId((3 * first + rng.u32(..3)).min(6))).is_nonzero()));
        for goal in [Goal::Deadlock, Goal::State(marked), Goal::State(random_atom(rng, &net))] {
            let case = case(seed, net.to_system(), Query::Safety(goal));
            case.assert_decided(&prefix.check(&net, goal, budget));
            proved += usize::from(case.holds);
        }
    }
    assert!(proved > 200 && refused > 20, "{proved} proved and {refused} refused");
}
