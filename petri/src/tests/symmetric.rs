//! Classes of markings, the skeleton and the search without expansion against the expansion, on random coloured nets.

use std::collections::BTreeSet;
use std::sync::Arc;

use cverify_checker::testing::{self, Case};
use cverify_model::{Budget, Expr, Goal, Query};
use fastrand::Rng;

use super::coloured::term;
use super::searches::{assert_right, random_queries};
use crate::*;

const MOST_MARKINGS: usize = 400;

fn label(tag: &str, inside: &str) -> String {
    format!("<{tag}><structure>{inside}</structure></{tag}>")
}

/// Places 0 to 2 hold sites, and place 3 pairs of them.
fn text(sites: u32, markings: [String; 4], transitions: &str) -> String {
    let site = r#"<usersort declaration="site"/>"#;
    let variables = ["x", "y"].map(|it| format!(r#"<variabledecl id="{it}">{site}</variabledecl>"#)).concat();
    let declarations = format!(
        r#"<declarations><namedsort id="site"><finiteintrange start="1" end="{sites}"/></namedsort>{variables}</declarations>"#
    );
    let place = |(number, marking): (usize, &String)| {
        let sort =
            label("type", &if number == 3 { format!("<productsort>{site}{site}</productsort>") } else { site.into() });
        let marking = if marking.is_empty() { String::new() } else { label("hlinitialMarking", marking) };
        format!(r#"<place id="p{number}">{sort}{marking}</place>"#)
    };
    let places = String::from_iter(markings.iter().enumerate().map(place));
    format!(
        r#"<pnml><net id="n" type="symmetricnet">{}{places}{transitions}</net></pnml>"#,
        label("declaration", &declarations)
    )
}

const X: &str = r#"<variable refvariable="x"/>"#;
const Y: &str = r#"<variable refvariable="y"/>"#;
const ALL: &str = r#"<all><usersort declaration="site"/></all>"#;
const FIRST: &str = r#"<finiteintrangeconstant value="1"><usersort declaration="site"/></finiteintrangeconstant>"#;

fn transition(name: &str, guard: Option<String>, arcs: &[(usize, bool, String)]) -> String {
    let arc = |(place, is_output, tokens): &(usize, bool, String)| {
        let (source, target) =
            if *is_output { (name.into(), format!("p{place}")) } else { (format!("p{place}"), name.to_owned()) };
        format!(r#"<arc source="{source}" target="{target}">{}</arc>"#, label("hlinscription", tokens))
    };
    let guard = guard.map_or(String::new(), |guard| label("condition", &guard));
    format!(r#"<transition id="{name}">{guard}</transition>{}"#, String::from_iter(arcs.iter().map(arc)))
}

fn random_text(rng: &mut Rng) -> String {
    let kind = rng.u8(..4);
    let site = |rng: &mut Rng| match (kind, rng.u8(..6)) {
        (0, 0 | 1) => term("successor", &[X]),
        (1, 0) => FIRST.into(),
        (_, choice) => [X, Y][usize::from(choice % 2)].into(),
    };
    let random = |number| {
        let mut arcs = Vec::new();
        for is_output in [false, true].repeat(rng.usize(1..3)) {
            let place = if number == 0 && !is_output { 0 } else { rng.usize(..4) };
            let tokens = match (place, rng.u8(..12)) {
                (3, _) => term("tuple", &[&site(rng), &site(rng)]),
                (_, 0) => term("subtract", &[ALL, X]),
                (_, 1) => term("subtract", &[ALL, X, Y]),
                _ => site(rng),
            };
            arcs.push((place, is_output, tokens));
        }
        transition(&format!("t{number}"), (rng.u8(..3) == 0).then(|| term("inequality", &[X, Y])), &arcs)
    };
    let transitions = String::from_iter((0..4).map(random));
    text(rng.u32(3..5), [ALL.into(), String::new(), String::new(), String::new()], &transitions)
}

/// The expansion, with its colours and its number of markings.
fn random_nets(count: u64) -> impl Iterator<Item = (u64, String, Net, Arc<Coloured>, usize)> {
    (0..count).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        loop {
            let text = random_text(rng);
            let (net, coloured) = read_net(&text, MOST_EXPANDED_ARCS).unwrap();
            let mut census = Census::new(&net, None).unwrap();
            if census.finish(&Budget::default().with_work(400)).is_ok() && (8..MOST_MARKINGS).contains(&census.classes)
            {
                let markings = testing::count_states(&net.to_system(), MOST_MARKINGS).unwrap();
                assert_eq!(census.markings, markings.into());
                return (seed, text, net, coloured.unwrap().into(), markings);
            }
        }
    })
}

/// The same for the expansion and for the skeleton.
fn queries(seed: u64, net: &Net) -> [Query; 5] {
    let rng = &mut Rng::with_seed(seed);
    let mut vocabulary = Vocabulary::new(net.clone());
    let atoms =
        [format!("p{} > {}", rng.u8(..4), rng.u8(..2)), format!("enabled(t{})", rng.u8(..4)), "p1 <= p2".into()];
    random_queries(rng, &atoms.map(|atom| vocabulary.condition(&atom).unwrap()))
}

fn case(seed: u64, net: &Net, query: Query) -> Case {
    let system = net.to_system();
    Case { seed, holds: testing::holds(&system, &query, MOST_MARKINGS).unwrap(), system, query }
}

#[test]
fn classes_have_all_markings_and_the_same_answers() {
    let (mut all, mut classes, mut orders, budget) = (0, 0, BTreeSet::new(), &Budget::default());
    for (seed, _, net, coloured, markings) in random_nets(60) {
        let Some(group) = Group::of(&net, &coloured, &[], budget).unwrap() else { continue };
        let mut census = Census::new(&net, Some(&group)).unwrap();
        census.finish(budget).unwrap();
        assert_eq!(census.markings, markings.into(), "seed {seed}");
        (all, classes) = (all + markings, classes + census.classes);
        orders.insert(group.order().to_string());
        // This one tells a site from the others.
        let of_one = Query::Ltl(
            cverify_model::Ltl::Atom(net.tokens(cverify_model::VarId(0)).is_nonzero()).eventually().always(),
        );
        for query in queries(seed, &net).into_iter().chain([of_one]) {
            let Some(group) = Group::of(&net, &coloured, &query.atoms(), budget).unwrap() else { continue };
            let outcome = search(&net, Rules::Symmetric(&group), &query, None, seed, budget).outcome;
            assert_right(&net, &case(seed, &net, query), &outcome);
        }
    }
    assert!(3 * classes < all, "{classes} classes of {all} markings");
    assert_eq!(Vec::from_iter(orders), ["2", "24", "3", "4", "6"]);
}

#[test]
fn the_classes_of_graphs_are_their_shapes() {
    // Any two sites can be joined, once. There are 156 graphs on six unnamed nodes (OEIS A000088), and 2^15 on named ones.
    let (pair, back) = (term("tuple", &[X, Y]), term("tuple", &[Y, X]));
    let join = transition("join", Some(term("inequality", &[X, Y])), &[(3, false, pair), (3, false, back)]);
    let markings = [String::new(), String::new(), String::new(), term("tuple", &[ALL, ALL])];
    let (net, coloured) = read_net(&text(6, markings, &join), MOST_EXPANDED_ARCS).unwrap();
    let group = Group::of(&net, &coloured.unwrap().into(), &[], &Budget::default()).unwrap();
    let mut census = Census::new(&net, group.as_ref()).unwrap();
    census.finish(&Budget::default()).unwrap();
    assert_eq!((census.classes, census.markings), (156, (1u32 << 15).into()));
}

#[test]
fn a_net_that_is_not_expanded_has_the_same_answers() {
    let (mut proved, budget) = (0, &Budget::default());
    for (seed, text, net, coloured, _) in random_nets(60) {
        let (skeleton, unexpanded) = read_net(&text, 0).unwrap();
        let unexpanded = unexpanded.filter(|it| it.refusal.is_some()).unwrap();
        for (query, own) in queries(seed, &net).into_iter().zip(queries(seed, &skeleton)) {
            let case = case(seed, &net, query);
            let Answer { outcome, instance } =
                search(&skeleton, Rules::Coloured(&unexpanded), &own, None, seed, budget);
            assert_right(
                instance.as_ref().unwrap_or(&skeleton),
                &Case { query: own.clone(), system: case.system.clone(), ..case },
                &outcome,
            );
            let (Query::Safety(goal @ Goal::State(_)), Query::Safety(own)) = (&case.query, own) else { continue };
            let excludes = |net: &Net, coloured: &Coloured, bad: Expr| {
                matches!(Equation::new(net, &coloured.skeleton(net)).exclude(bad, budget), Ok(Exclusion::Proved { .. }))
            };
            let is_proved =
                excludes(&net, &coloured, net.meets(*goal)) | excludes(&skeleton, &unexpanded, skeleton.meets(own));
            assert!(case.holds || !is_proved, "{case}");
            proved += usize::from(is_proved);
        }
    }
    assert!(proved > 3, "{proved} proved");
}
